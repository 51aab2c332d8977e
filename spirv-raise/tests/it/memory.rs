//! The passes on pointers, buffers and workgroup memory.

use sinopia_spirv_raise::passes::{
    decompose_buffers, direct_variable_access, explicit_layout, preserve_padding,
    wrap_matrix_addresses,
};
use sinopia_spirv_raise::{Features, Options, RaiseError, Target, Workarounds, run_passes};

use crate::harness::{apply, snapshot};

#[test]
fn a_matrix_at_an_address_is_reached_through_a_struct() {
    snapshot!(
        wrap_matrix_addresses,
        "fn f(%p: ptr<device, array<mat2x3<f32>, 2>>) {
          %first = access %p, 0u; %matrix = load %first; %all = load %p
          return
        }"
    );
    let escaping = "@rules(std140) struct S { m: mat2x2<f32> }
        fn f(%p: ptr<device, S>) -> ptr<device, mat2x2<f32>> { %m = access %p, 0u; return %m }";
    let refused = apply(&wrap_matrix_addresses::PASS, Options::default(), escaping);
    assert!(matches!(refused, Err(RaiseError::MatrixAddressEscapes { .. })));
}

#[test]
fn a_matrix_address_that_was_replaced_does_not_escape() {
    let mut module = "@rules(std140) struct S { m: mat2x2<f32> }
        fn f(%p: ptr<device, S>) {
          %m = access %p, 0u; %x = load %m; %again = access %p, 0u; store %again, %x
          return
        }"
    .parse()
    .unwrap();
    let passes = [crate::passes::simplify::PASS, wrap_matrix_addresses::PASS];
    assert_eq!(run_passes(&mut module, &Options::default(), &passes), Ok(()));
}

#[test]
fn stores_go_around_padding() {
    snapshot!(
        preserve_padding,
        "
        struct Padded { tag: u32, points: array<vec3<f32>, 8> }
        @group(0) @binding(0) var<storage, read_write> $out: Padded
        var<private> $own: Padded
        fn f(%value: Padded) { store $out, %value; store $own, %value; return }"
    );
}

#[test]
fn a_struct_that_doubles_at_each_level_is_refused_and_not_expanded() {
    let mut text = "struct S0 { a: u32, b: vec2<u32> }\n".to_owned();
    text.extend(
        (1..=26).map(|level| format!("struct S{level} {{ a: S{0}, b: S{0} }}\n", level - 1)),
    );
    text += "@group(0) @binding(0) var<storage, read_write> $out: S26\nfn f(%value: S26) { store $out, %value; return }";
    assert!(matches!(
        apply(&preserve_padding::PASS, Options::default(), &text),
        Err(RaiseError::TooLarge { .. })
    ));
}

#[test]
fn functions_are_specialised_on_their_pointers() {
    snapshot!(
        direct_variable_access,
        "
        struct Pair { first: array<u32, 4>, second: u32 }
        @group(0) @binding(0) var<storage> $pair: Pair
        fn read(%p: ptr<storage, u32>) -> u32 { %x = load %p; return %x }
        fn bump(%p: ptr<function, u32>) { store %p, 1u; return }
        fn f(%i: u32) {
          %dynamic = access $pair, 0u, %i
          %a = call read(%dynamic)
          %constant = access $pair, 0u, 2u
          %b = call read(%constant)
          %member = access $pair, 1u
          %c = call read(%member)
          %whole = var 0u
          call bump(%whole)
          %local = var Pair()
          %part = access %local, 1u
          call bump(%part)
          return
        }"
    );
}

#[test]
fn handles_can_be_kept_out_of_parameters() {
    snapshot!(
        direct_variable_access,
        Options { workarounds: Workarounds::NO_HANDLE_PARAMETERS, ..Options::default() },
        "
        @group(0) @binding(0) var $image: texture_2d<f32>
        fn size(%t: texture_2d<f32>) -> vec2<u32> { %s = textureDimensions %t; return %s }
        fn f() { %t = load $image; %s = call size(%t); return }"
    );
}

#[test]
fn specialisation_that_doubles_at_each_call_is_refused() {
    let mut text = "struct S0 { a: u32 }\nfn f0(%p: ptr<private, S0>) { return }\n".to_owned();
    for level in 1..=28 {
        let inner = level - 1;
        text += &format!(
            "struct S{level} {{ a: S{inner}, b: S{inner} }}
            fn f{level}(%p: ptr<private, S{level}>) {{
              %a = access %p, 0u; call f{inner}(%a); %b = access %p, 1u; call f{inner}(%b); return
            }}\n"
        );
    }
    text += "var<private> $root: S28\nfn main() { call f28($root); return }";
    assert!(matches!(
        apply(&direct_variable_access::PASS, Options::default(), &text),
        Err(RaiseError::TooLarge { .. })
    ));
}

#[test]
fn matrices_can_be_passed_by_pointer() {
    snapshot!(
        matrices_by_pointer,
        Options { workarounds: Workarounds::MATRICES_BY_POINTER, ..Options::default() },
        "
        fn det(%scale: f32, %m: mat2x2<f32>) -> f32 { %d = determinant %m; return %d }
        fn f() { %d = call det(1.0f, mat2x2<f32>()); return }"
    );
}

const TIGHT_UNIFORM: &str = "
    struct Tight { color: vec4<f32>, m: mat2x2<f32>, halves: array<f16, 4> }
    @group(0) @binding(0) var<uniform> $u: Tight
    fn f(%i: u32) {
      %color = access $u, 0u
      %a = load %color
      %column = access $u, 1u, %i
      %b = load %column
      %half = access $u, 2u, 3u
      %c = load %half
      return
    }";

#[test]
fn a_uniform_buffer_that_is_not_std140_is_read_by_offsets() {
    snapshot!(decompose_buffers, TIGHT_UNIFORM);
}

#[test]
fn standard_layout_leaves_a_tight_uniform_buffer_whole() {
    snapshot!(
        decompose_buffers,
        Options { features: Features::UNIFORM_STANDARD_LAYOUT, ..Options::default() },
        TIGHT_UNIFORM
    );
}

#[test]
fn views_become_offsets() {
    snapshot!(
        decompose_buffers,
        "
        @group(0) @binding(0) var<storage, read_write> $bytes: buffer
        fn f(%offset: u32) {
          %view: ptr<storage, array<vec2<f32>>, read_write> = bufferArrayView $bytes, %offset, 32u
          %count = arrayLength %view
          %last = access %view, %count
          store %last, vec2<f32>(1.0, 2.0)
          return
        }"
    );
}

#[test]
fn a_view_that_is_larger_than_its_whole_buffer_is_refused() {
    let text = "
        var<workgroup> $bytes: buffer<16>
        fn f() { %view: ptr<workgroup, array<u32, 5>> = bufferView $bytes, 0u; return }";
    let result = apply(&decompose_buffers::PASS, Options::default(), text);
    assert!(matches!(result, Err(RaiseError::BadExtent { value: 16, .. })));
}

#[test]
fn a_large_struct_is_taken_apart_once_however_often_it_is_stored() {
    let members: String = (0..20).map(|index| format!("m{index}: vec3<u32>, ")).collect();
    let stores = "store $out, %value\n".repeat(50);
    let text = format!(
        "struct Wide {{ {members} }}
        @group(0) @binding(0) var<storage, read_write> $out: Wide
        fn f(%value: Wide) {{ {stores} return }}"
    );
    for (pass, once_for_each_member) in
        [(preserve_padding::PASS, "store %"), (explicit_layout::PASS, "= access")]
    {
        let module = apply(&pass, Options::default(), &text).unwrap();
        assert_eq!(module.to_string().matches(once_for_each_member).count(), 20, "{}", pass.name);
    }
}

const SHARED: &str = "
    struct Bins { total: atomic<u32>, rows: array<array<f32, 3>, 100> }
    var<workgroup> $bins: Bins
    var<workgroup> $each: array<vec2<u32>, 64>
    @compute @workgroup_size(8u, 8u, 1u) fn main() { mention $bins; mention $each; return }";

#[test]
fn invocations_share_the_zeroing() {
    snapshot!(zero_workgroup, SHARED);
}

#[test]
fn the_device_zeroes_what_it_can() {
    snapshot!(
        zero_workgroup,
        Options { features: Features::NATIVE_WORKGROUP_ZEROING, ..Options::default() },
        SHARED
    );
}

#[test]
fn accesses_are_combined_and_constant_indices_brought_into_range() {
    snapshot!(combine_access, "
        var<private> $grid: array<mat2x2<f32>, 4>
        fn f(%i: u32) { %m = access $grid, %i; %column = access %m, 7u; %x = access %column, -1i; return }");
}

#[test]
fn narrow_unsigned_indices_are_widened() {
    snapshot!(
        combine_access,
        "var<private> $table: array<u32, 256>
        @group(0) @binding(0) var $samplers: binding_array<sampler, 256>
        fn f(%byte: u8, %short: u16, %signed: i8, %p: ptr<device, u32>) {
          %a = access $table, %byte; %b = access $table, 200u8; %c = access $table, %signed
          %marked = non_uniform %byte; %d = access $samplers, %marked
          %e = offset %p, %short
          return
        }"
    );
}

#[test]
fn dynamically_indexed_values_get_variables() {
    snapshot!(
        spill_indexed_values,
        "
        fn f(%m: mat2x2<f32>, %i: u32) {
          %column = access %m, %i
          %again = access %m, %i, 1u
          %component = access %m, 0u, %i
          %entry = access array<u32, 2>(3, 5), %i
          return
        }"
    );
}

#[test]
fn buffers_that_are_not_structs_are_wrapped() {
    snapshot!(
        wrap_buffers,
        "
        @group(0) @binding(0) var<storage> $list: array<u32>
        var<immediate> $index: u32
        fn f() { %i = load $index; %item = access $list, %i; %n = arrayLength $list; return }"
    );
}

#[test]
fn array_length_is_asked_of_the_struct() {
    snapshot!(
        lower_array_length,
        "
        struct List { count: u32, items: array<u32> }
        @group(0) @binding(0) var<storage> $list: List
        fn f() -> u32 { %items = access $list, 1u; %n = arrayLength %items; return %n }"
    );
}

const SHARED_TYPES: &str = "
    struct Item { weight: f32, count: u32 }
    struct Bag { best: Item, all: array<Item, 8> }
    @group(0) @binding(0) var<storage, read_write> $bag: Bag
    var<private> $own: Bag
    fn f() -> f32 {
      %whole = load $bag
      store $own, %whole
      %best = access $bag, 0u
      %item = load %best
      %last = access $bag, 1u, 7u
      store %last, %item
      %weight = access %item, 0u
      return %weight
    }";

#[test]
fn types_in_buffers_are_forked() {
    snapshot!(explicit_layout, SHARED_TYPES);
}

#[test]
fn later_versions_copy_between_layouts_in_one_instruction() {
    snapshot!(
        explicit_layout,
        Options { target: Target::Vulkan1_2, ..Options::default() },
        SHARED_TYPES
    );
}
