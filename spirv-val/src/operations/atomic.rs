//! Atomic instructions (section 3.3.18).

use sinopia_spirv_grammar::{Capability, Op, StorageClass};

use super::expect::needs;
use super::{scope, semantics};
use crate::context::{Context, Id, Inst, Type};
use crate::fault::{Check, OneOf, ensure};
use crate::shape::Shape;

const IN_VULKAN: &[StorageClass] = &[
    StorageClass::Uniform,
    StorageClass::Workgroup,
    StorageClass::Image,
    StorageClass::StorageBuffer,
    StorageClass::PhysicalStorageBuffer,
    StorageClass::TaskPayloadWorkgroupEXT,
];
const IN_OPENCL: &[StorageClass] = &[
    StorageClass::Function,
    StorageClass::Workgroup,
    StorageClass::CrossWorkgroup,
    StorageClass::Generic,
];

const HALF_VECTOR: Shape = Shape::IEEE_FLOAT.bits(16).vector(2).or_count(4);

pub(super) fn check(cx: &Context, inst: Inst) -> Check {
    result(cx, inst)?;
    let pointer = cx.pointer(inst, 0)?;
    let data = data_type(cx, inst, pointer)?;
    storage(cx, inst, pointer.storage)?;
    capability(cx, inst, data)?;

    let scope = scope::memory_value(cx, inst, inst.id(1))?;
    let equal = semantics::check(cx, inst, 2, scope)?;
    let compares = matches!(inst.op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak);
    if compares {
        semantics::unequal(cx, equal, semantics::check(cx, inst, 3, scope)?)?;
    }
    (3 + usize::from(compares)..inst.args.len())
        .try_for_each(|index| cx.operand_is(inst, index, data.id))?;
    scope::memory_stages(cx, inst, scope)
}

fn result(cx: &Context, inst: Inst) -> Check {
    let shape = match inst.op {
        Op::AtomicStore | Op::AtomicFlagClear => return Ok(()),
        Op::AtomicFlagTestAndSet => Shape::BOOL,
        Op::AtomicExchange | Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT
            if cx.ty(inst.result_type).is(HALF_VECTOR) =>
        {
            return needs(cx, inst, Capability::AtomicFloat16VectorNV);
        }
        Op::AtomicLoad | Op::AtomicExchange => Shape::INT.or(Shape::IEEE_FLOAT),
        Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => Shape::IEEE_FLOAT,
        _ => Shape::INT,
    };
    cx.result(inst, shape).map(drop)
}

/// The type of the memory that is accessed.
fn data_type<'c>(cx: &'c Context, inst: Inst, pointer: &Type) -> Check<&'c Type> {
    let (pointee, is_untyped) = (cx.ty(pointer.element), pointer.element == Id::NONE);
    let (data, shape) = match inst.op {
        Op::AtomicFlagTestAndSet | Op::AtomicFlagClear => (pointee, Shape::INT32),
        Op::AtomicStore => {
            (if is_untyped { cx.type_of(inst.id(3)) } else { pointee }, Shape::NUMBER)
        }
        _ => {
            let holds = is_untyped || pointee.id == inst.result_type;
            cx.operand_meets(inst, 0, holds, format_args!("a pointer to {}", inst.result_type))?;
            return Ok(cx.ty(inst.result_type));
        }
    };
    cx.operand_meets(inst, 0, data.is(shape), format_args!("a pointer to {shape}")).map(|()| data)
}

fn storage(cx: &Context, inst: Inst, storage: StorageClass) -> Check {
    let op = inst.op;
    let is_atomic = IN_VULKAN.contains(&storage)
        || IN_OPENCL.contains(&storage)
        || storage == StorageClass::AtomicCounter;
    ensure!(is_atomic, "{op} cannot access the {storage} storage class");
    if cx.is_shader() {
        ensure!(!cx.is_vulkan() || IN_VULKAN.contains(&storage), vuid "None-04686", "in Vulkan, {op} can access {}, but not {storage}", OneOf(IN_VULKAN));
        ensure!(
            storage != StorageClass::Function,
            "in a shader, {op} cannot access the Function storage class"
        );
    }
    if cx.is_opencl() {
        ensure!(
            IN_OPENCL.contains(&storage),
            "in OpenCL, {op} can access {}, but not {storage}",
            OneOf(IN_OPENCL)
        );
        let has_generic = cx.options.environment != crate::Environment::OpenCl1_2;
        ensure!(
            has_generic || storage != StorageClass::Generic,
            "OpenCL 1.2 has no Generic storage class for {op} to access"
        );
    }
    Ok(())
}

fn capability(cx: &Context, inst: Inst, data: &Type) -> Check {
    let capability = match (inst.op, data.width) {
        _ if data.is_vector() => return Ok(()),
        (Op::AtomicFAddEXT, 16) => Capability::AtomicFloat16AddEXT,
        (Op::AtomicFAddEXT, 32) => Capability::AtomicFloat32AddEXT,
        (Op::AtomicFAddEXT, 64) => Capability::AtomicFloat64AddEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 16) => Capability::AtomicFloat16MinMaxEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 32) => Capability::AtomicFloat32MinMaxEXT,
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, 64) => Capability::AtomicFloat64MinMaxEXT,
        (_, 64) if data.op == Op::TypeInt => Capability::Int64Atomics,
        _ => return Ok(()),
    };
    needs(cx, inst, capability)
}
