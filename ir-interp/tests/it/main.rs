//! Small kernels, with results that are worked out from WGSL's rules.

use sinopia_ir_core::Module;
use sinopia_ir_interp::{Dispatch, Error};

/// A module whose entry point has the given body, in which `%i` is the invocation's index and
/// `%own` points to its word of `$out`.
fn kernel(declarations: &str, invocations: u32, body: &str) -> Module {
    let text = format!(
        "@group(0) @binding(0) var<storage, read_write> $out: array<u32>
        {declarations}
        @compute @workgroup_size({invocations}u, 1u, 1u)
        fn main(@builtin(global_invocation_index) %i: u32) {{
          %own = access $out, %i
          {body}
          return
        }}"
    );
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn run<const N: usize>(dispatch: Dispatch<'_>) -> Result<[u32; N], Error> {
    let mut out = [0; N];
    dispatch.buffer(0, 0, &mut out).run()?;
    Ok(out)
}

#[test]
fn loops_carry_values_and_switches_leave_them() {
    let module = kernel(
        "",
        5,
        "%sum: u32 = loop (%n: u32 = 0u, %total: u32 = 0u) {
           %fresh: ptr<function, u32, read_write> = var
           %old = load %fresh
           store %fresh, 1000u
           switch %n {
             case 1u { continue %total }
             case 3u { exit_switch }
             case default { exit_switch }
           }
           %term = add %n, %old
           %more = add %total, %term
           continue %more
         } continuing (%t: u32) {
           %next = add %n, 1u
           %done = gt %next, %i
           break_if %done, %next, %t, %t
         }
         store %own, %sum",
    );
    assert_eq!(run(Dispatch::new(&module)), Ok([0, 0, 2, 5, 9]));
}

#[test]
fn barriers_order_a_workgroup_and_its_memory_starts_as_zero() {
    let module = kernel(
        "var<workgroup> $tile: array<u32, 3>\nvar<workgroup> $count: atomic<u32>",
        3,
        "%local = rem %i, 3u; %slot = access $tile, %local; store %slot, %i
         %old = atomicAdd $count, 100u
         workgroupBarrier
         %mirror = sub 2u, %local; %other = access $tile, %mirror; %x = load %other
         %total = workgroupUniformLoad $count
         %sum = add %x, %total; store %own, %sum",
    );
    assert_eq!(
        run(Dispatch::new(&module).workgroups([2, 1, 1])),
        Ok([302, 301, 300, 305, 304, 303])
    );
}

#[test]
fn a_barrier_that_some_skip_is_an_error() {
    let module = kernel("", 2, "%first = eq %i, 0u; if %first { workgroupBarrier; exit_if }");
    assert!(matches!(run::<2>(Dispatch::new(&module)), Err(Error::DivergentBarrier { .. })));
}

#[test]
fn subgroups_diverge_and_come_together() {
    let module = kernel(
        "",
        8,
        "%bit = and %i, 1u; %odd = eq %bit, 1u
         %part: u32 = if %odd { %s = subgroupAdd %i; exit_if %s } else { exit_if 100u }
         %scan = subgroupInclusiveAdd %part
         store %own, %scan",
    );
    assert_eq!(
        run(Dispatch::new(&module).subgroup_size(4)),
        Ok([100, 104, 204, 208, 100, 112, 212, 224])
    );
}

#[test]
fn copies_follow_each_layout_and_leave_padding() {
    let module = kernel(
        "@rules(std140) struct Wide { m: mat2x2<f32> }
         struct Padded { a: u32, m: mat2x2<f32> }
         @group(0) @binding(1) var<uniform> $wide: Wide
         @group(0) @binding(2) var<storage, read_write> $padded: Padded",
        1,
        "%w = load $wide; %m = access %w, 0u; %p: Padded = insert Padded(), %m, 1u; store $padded, %p",
    );
    let (wide, mut padded) = ([1f32, 2.0, 0.0, 0.0, 3.0, 4.0, 0.0, 0.0], [9f32; 6]);
    run::<1>(Dispatch::new(&module).input(0, 1, &wide).buffer(0, 2, &mut padded)).unwrap();
    assert_eq!(padded, [0.0, 9.0, 1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn an_index_out_of_bounds_is_clamped_or_refused() {
    let module = kernel("", 1, "%n = arrayLength $out; %p = access $out, %n; store %p, %n");
    assert_eq!(run(Dispatch::new(&module)), Ok([0, 0, 3]));
    let error = run::<3>(Dispatch::new(&module).strict_bounds(true)).unwrap_err();
    assert_eq!(error.to_string(), "in `main`: index 3 is out of bounds for a length of 3");
}

#[test]
fn overrides_size_arrays_and_need_values() {
    let module = kernel(
        "@id(7) override $n: u32\nvar<workgroup> $tile: array<u32, $n>",
        1,
        "%last = access $tile, 99u; store %last, $n; %third = access $tile, 2u; %x = load %third; store %own, %x",
    );
    assert_eq!(run(Dispatch::new(&module).constant("n", 3)), Ok([3]));
    assert_eq!(run(Dispatch::new(&module).constant("7", 4)), Ok([0]));
    assert!(matches!(run::<1>(Dispatch::new(&module)), Err(Error::Override(_))));
    assert_eq!(
        run::<1>(Dispatch::new(&module).constant("m", 1)),
        Err(Error::NoSuchOverride("m".into()))
    );
}

#[test]
fn device_addresses_reach_only_the_buffers_given() {
    let module = kernel(
        "var<immediate> $address: u64",
        2,
        "%a = load $address; %base: ptr<device, u16, read_write> = bitcast %a
         %p = offset %base, %i; store %p, 7u16; printf \"%u\", %i",
    );
    let mut halves = [0u16; 3];
    let report = Dispatch::new(&module)
        .immediates(&[0x1002u64])
        .device_buffer(0x1000, &mut halves)
        .buffer(0, 0, &mut [0u32; 2])
        .run();
    assert_eq!((halves, report.unwrap().printed.len()), ([0, 7, 7], 2));
    let past = Dispatch::new(&module).immediates(&[0x1004u64]).device_buffer(0x1000, &mut halves);
    assert_eq!(run::<2>(past), Err(Error::BadAddress(0x1006)));
}

#[test]
fn calls_may_be_deep_on_a_small_stack() {
    let link = |n: u32| {
        format!(
            "fn f{n}(%x: u32) -> u32 {{ %y = add %x, 1u; %z: u32 = call f{}(%y); return %z }}\n",
            n + 1
        )
    };
    let chain =
        (0..20_000).map(link).collect::<String>() + "fn f20000(%x: u32) -> u32 { return %x }";
    let module = kernel(&chain, 1, "%r = call f0(%i); store %own, %r");
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    assert_eq!(
        thread.spawn(move || run(Dispatch::new(&module))).unwrap().join().unwrap(),
        Ok([20_000])
    );
}

#[test]
fn runaway_shaders_are_stopped() {
    let endless = kernel("", 1, "loop { continue }");
    assert_eq!(run::<1>(Dispatch::new(&endless).max_steps(1000)), Err(Error::TooManySteps));
    let huge = kernel("", 1, "%v: ptr<function, array<u32, 1000000000>, read_write> = var");
    assert_eq!(run::<1>(Dispatch::new(&huge)), Err(Error::TooMuchMemory));
    assert!(matches!(Dispatch::new(&endless).run(), Err(Error::Unbound { .. })));
}

#[test]
fn what_is_printed_counts_as_memory_in_later_workgroups() {
    let nearly_all = sinopia_ir_interp::limits::MAX_MEMORY / 4 - 2000;
    let tile = format!("var<workgroup> $tile: array<u32, {nearly_all}>");
    let module = kernel(&tile, 1, "mention $tile; printf \"%u\", %i");
    let workgroups = |count| run::<1>(Dispatch::new(&module).workgroups([count, 1, 1]));
    assert_eq!((workgroups(2), workgroups(100)), (Ok([0]), Err(Error::TooMuchMemory)));
}
