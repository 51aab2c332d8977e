//! What the validator accepts compiles to valid SPIR-V, or is refused with a reason. These go
//! through every pairing of the types that WGSL lacks with an operation or an address space.

use sinopia::ir::{
    Access, BinaryOp, Builder, Builtin, Literal, Module, Op, Scalar, Type, UnaryOp, Value, builtin,
    typing,
};
use sinopia::{Features, Options, Shader, Target};
use sinopia_harness::khronos::SpirvTools;
use sinopia_harness::or_skip;
use sinopia_harness::vulkan::{self, Device};
use sinopia_ir_interp::Dispatch;
use xtask::testing;

const WIDE: [Scalar; 7] =
    [Scalar::I8, Scalar::U8, Scalar::I16, Scalar::U16, Scalar::I64, Scalar::U64, Scalar::F64];

/// The 8-byte slots of the buffers that the operations read and write.
const SLOTS: usize = 4096;

/// Every overload with up to three operands that takes `ty` first.
fn overloads(module: &Module, ty: Type) -> Vec<(Op, Vec<Type>)> {
    let scalar = ty.scalar().unwrap();
    let mut others = vec![ty, scalar.ty(), Type::matrix(scalar, 3, 3), Type::U32, Type::BOOL];
    others.extend([Scalar::U32, Scalar::I32, Scalar::Bool].map(|other| ty.with_scalar(other)));
    let mut lists = vec![vec![ty]];
    for &second in &others {
        lists.push(vec![ty, second]);
        lists.extend(others.iter().map(|&third| vec![ty, second, third]));
    }
    lists.sort_by_key(|list| list.iter().map(|ty| ty.index()).collect::<Vec<_>>());
    lists.dedup();
    let ops = (UnaryOp::ALL.iter().map(|&op| Op::Unary(op)))
        .chain(BinaryOp::ALL.iter().map(|&op| Op::Binary(op)))
        .chain(Builtin::ALL.iter().map(|&builtin| Op::Builtin(builtin)));
    let all = ops.flat_map(|op| lists.iter().map(move |list| (op, list.clone())));
    all.filter(|(op, list)| builtin::signature(&module.types, *op, list).is_some()).collect()
}

/// Reads operands from one buffer of `i64`s, and writes results to another.
struct Ports {
    input: Value,
    output: Value,
    read: u32,
    /// What each slot of the output is the result of.
    written: Vec<String>,
}

impl Ports {
    fn operand(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        if !ty.is_scalar() {
            let count = if ty.is_matrix() { ty.columns() } else { ty.width() };
            let parts: Vec<_> = (0..count).map(|_| self.operand(b, ty.component())).collect();
            return b.construct(ty, &parts);
        }
        self.read += 1;
        let slot = b.index(self.input, self.read % SLOTS as u32);
        let number = b.load(slot);
        b.convert(ty.scalar().unwrap(), number)
    }

    fn result(&mut self, b: &mut Builder<'_>, value: Value, what: &str) {
        if let Some(count) = b.module.types.length(b.ty(value)).and_then(|length| length.fixed()) {
            return (0..count).for_each(|index| {
                let part = b.index(value, index);
                self.result(b, part, what);
            });
        }
        let (slot, number) =
            (b.index(self.output, self.written.len() as u32), b.convert(Scalar::I64, value));
        b.store(slot, number);
        self.written.push(what.into());
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Operations {
    All,
    /// Those whose results are the same on every device.
    Exact,
}

/// A kernel with every such operation on `ty`, and what each result is.
fn every_operation(ty: Type, which: Operations) -> (Module, Vec<String>) {
    let keep = |op| which == Operations::All || !matches!(op, Op::Builtin(f) if !f.is_const());
    let mut module = Module::new();
    let slots = module.types.array(Type::I64, SLOTS as u32).unwrap();
    let input = module.storage("input", (0, 0), slots, Access::Read).into();
    let output = module.storage("output", (0, 1), slots, Access::ReadWrite).into();
    let mut ports = Ports { input, output, read: 0, written: Vec::new() };
    module.compute("main", [1, 1, 1], |b| {
        for (op, types) in overloads(b.module, ty).into_iter().filter(|(op, _)| keep(*op)) {
            let mut operands: Vec<_> = types.iter().map(|&ty| ports.operand(b, ty)).collect();
            if builtin::signature(&b.module.types, op, &types).unwrap().must_be_const(1) {
                operands[1] = b.value(Literal::from_int(types[1].scalar().unwrap(), 1));
            }
            let value = b.infer(op, &operands);
            ports.result(b, value, &format!("{op} {types:?}"));
        }
        let targets = Scalar::ALL.iter().filter(|scalar| !scalar.is_abstract());
        for to in targets.flat_map(|&scalar| (1..=4).map(move |width| Type::vector(scalar, width)))
        {
            let to = if ty.is_matrix() && to.is_scalar() {
                ty.with_scalar(to.scalar().unwrap())
            } else {
                to
            };
            let is_exact = !to.scalar().unwrap().is_float();
            if which == Operations::Exact && !is_exact {
                continue;
            }
            for op in [Op::Convert, Op::Bitcast] {
                let operand = ports.operand(b, ty);
                if typing::check(b.module, &b.body, op, to, &[operand]).is_ok()
                    && (!to.is_matrix() || !is_exact)
                {
                    let value = b.emit(op, to, &[operand]);
                    ports.result(b, value, &format!("{op} {ty:?} to {to:?}"));
                }
            }
        }
    });
    (module, ports.written)
}

fn compile(module: Module, options: &Options) -> anyhow::Result<Vec<u32>> {
    let words = sinopia::generate(module, options)?;
    testing::validate(&words, options)?;
    Ok(words)
}

#[test]
fn every_operation_on_wide_numbers_compiles() {
    or_skip!(SpirvTools::get());
    let types = WIDE.iter().flat_map(|&scalar| [1, 2, 3].map(|width| Type::vector(scalar, width)));
    for ty in types.chain([Type::matrix(Scalar::F64, 3, 3)]) {
        let (module, _) = every_operation(ty, Operations::All);
        compile(module, &Options::default()).unwrap_or_else(|error| panic!("{ty:?}: {error:#}"));
    }
}

#[test]
fn operations_on_wide_integers_agree_with_the_interpreter() {
    or_skip!(SpirvTools::get());
    let device = or_skip!(Device::get());
    let edges = [0, 1, -1, 2, 7, 127, -128, 32767, -32768, 65, i64::MAX, i64::MIN];
    let mut rng = fastrand::Rng::with_seed(1);
    for scalar in WIDE.into_iter().filter(|scalar| scalar.is_integer()) {
        let (module, results) = every_operation(Type::vector(scalar, 2), Operations::Exact);
        let words = compile(module.clone(), &Options::default()).unwrap();
        for _ in 0..8 {
            let number = |_| rng.choice(edges).filter(|_| rng.u8(..4) > 0).unwrap_or(rng.i64(..));
            let (input, mut expected) = (Vec::from_iter((0..SLOTS).map(number)), vec![0i64; SLOTS]);
            let (from, to) = (device.buffer(&input), device.buffer(&expected));
            Dispatch::new(&module).input(0, 0, &input).buffer(0, 1, &mut expected).run().unwrap();
            let dispatch = device.dispatch(vulkan::Shader::new(&words, "main"), [1; 3]);
            dispatch.bind(0, 0, from.storage()).bind(0, 1, to.storage()).run().unwrap();
            for ((what, found), expected) in results.iter().zip(to.read::<i64>()).zip(expected) {
                assert_eq!(found, expected, "{what}");
            }
        }
    }
}

const DECLARATIONS: &str = "
    struct Small { a: u8, b: vec3<i16>, c: array<u8, 3> }
    struct Large { a: f32, b: mat2x3<f64>, c: vec3<u64> }
    struct Link { next: ptr<device, Small>, n: u32 }
    struct Counter { n: atomic<u64>, x: atomic<f32>, list: array<Small> }
    @rules(std140) struct Wide { m: mat2x2<f32>, list: array<u16, 2, stride(16)> }
    @rules(scalar) struct Tight { a: vec3<f32>, b: vec3<f32>, c: f16 }
    @rules(scalar) struct Nested { a: Tight, b: f16, list: array<Tight, 2, stride(28)>, m: mat3x3<f32> }
    struct Moved { @offset(20) a: vec2<f32>, @offset(64) b: array<f32, 2, stride(12)> }";

const TYPES: &str = "u8; vec3<i8>; vec4<u16>; i64; vec3<f64>; mat3x2<f64>; array<u8, 5>; array<mat2x2<f32>, 2>; \
    array<vec3<u16>>; bool; Small; Large; Link; Counter; Wide; Tight; Nested; Moved; array<Nested, 2>; \
    ptr<device, Large>; array<ptr<device, u8>, 2>; ptr<device, ptr<device, f32>>; atomic<f64>; array<atomic<i64>, 2>; \
    buffer; buffer<256>";

/// Each gives `%p`, a pointer to a `TYPE`, inside a kernel: its declarations, then its code, then
/// the pointer's type.
const PLACES: [(&str, &str, &str); 9] = [
    ("", "%p: ptr<function, TYPE> = var", "ptr<function, TYPE>"),
    ("var<private> $p: TYPE", "", "ptr<private, TYPE>"),
    ("var<workgroup> $p: TYPE", "", "ptr<workgroup, TYPE>"),
    ("var<immediate> $p: TYPE", "", "ptr<immediate, TYPE>"),
    ("@group(0) @binding(0) var<uniform> $p: TYPE", "", "ptr<uniform, TYPE>"),
    (
        "@group(0) @binding(0) var<storage, read_write> $p: TYPE",
        "",
        "ptr<storage, TYPE, read_write>",
    ),
    (
        "@group(0) @binding(0) var<uniform> $all: binding_array<TYPE, 2>",
        "%p = access $all, %i",
        "ptr<uniform, TYPE>",
    ),
    (
        "@group(0) @binding(0) var<storage, read_write> $all: binding_array<TYPE>",
        "%j = non_uniform %i; %p = access $all, %j",
        "ptr<storage, TYPE, read_write>",
    ),
    ("", "%bits: u64 = convert %i; %p: ptr<device, TYPE> = bitcast %bits", "ptr<device, TYPE>"),
];

/// What a function does with `%p` and the index `%i`.
const USES: [&str; 10] = [
    "%v = load %p; %copy = var %v",
    "%v = load %p; workgroupBarrier; store %p, %v",
    "%q = access %p, %i; %v = load %q; %copy = var %v",
    "%q = access %p, 1; %v = load %q; workgroupBarrier; store %q, %v",
    "%q = access %p, 2, %i; %v = load %q; %copy = var %v",
    "%w = load %p; %c = eq %i, 0u; %v = if %c { exit_if %w } else { %x = load %p; exit_if %x }; %copy = var %v",
    "%q = load %p; %v = load %q; %copy = var %v",
    "%q: VIEW = bufferView %p, %i; %v = load %q; %n = bufferLength %p; %copy = var %v",
    "%q: VIEW = bufferView %p, %i; %v = load %q; workgroupBarrier; store %q, %v",
    "%v = atomicLoad %p; %copy = var %v",
];

#[test]
fn every_type_compiles_in_every_place_that_takes_it() {
    or_skip!(SpirvTools::get());
    let relaxed = Features::SCALAR_BLOCK_LAYOUT
        | Features::NATIVE_WORKGROUP_ZEROING
        | Features::VULKAN_MEMORY_MODEL;
    let all_options = [
        Options { optimize: false, ..Options::default() },
        Options {
            target: Target::Vulkan1_3,
            features: relaxed,
            optimize: false,
            ..Options::default()
        },
    ];
    let (mut compiled, mut failures) = (0, Vec::new());
    for (ty, (global, setup, pointer)) in
        TYPES.split("; ").flat_map(|ty| PLACES.map(|place| (ty, place)))
    {
        for code in USES {
            let argument = if setup.is_empty() { "$p" } else { "%p" };
            let text = format!(
                "{DECLARATIONS}\n{global}
                fn use(%p: {pointer}, %i: u32) {{ {code}; return }}
                @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) %i: u32) {{
                  {setup}; call use({argument}, %i); return
                }}"
            );
            let text = text.replace("TYPE", ty).replace("VIEW", &pointer.replace("TYPE", "Link"));
            let Ok(Ok(shader)) = text.parse().map(Shader::new) else { continue };
            for options in &all_options {
                match shader.generate(options).map(|words| testing::validate(&words, options)) {
                    Ok(Ok(())) => compiled += 1,
                    Ok(Err(error)) => failures.push(format!(
                        "{ty} | {global}{setup} | {code} | {:?}\n  {error:#}",
                        options.target
                    )),
                    Err(error) if error.is_internal() => failures.push(format!(
                        "{ty} | {global}{setup} | {code} | {:?}\n  {error}",
                        options.target
                    )),
                    Err(_) => {}
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(compiled > 500, "{compiled}");
}
