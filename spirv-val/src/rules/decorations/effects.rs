//! What decorations ask of their targets, however they were applied.

use sinopia_spirv_grammar::{
    Capability, Decoration as D, ExtInstSet, FPRoundingMode, MemoryModel, Op, OpenClOp,
    StorageClass as S, Version,
};

use crate::context::{Applied, Contains, Context, Id, Inst, Type, WHOLE};
use crate::fault::{Check, bail, ensure};
use crate::shape::Shape;
use crate::{Rule, operations};

const EXCLUSIVE: &[[D; 2]] = &[
    [D::Block, D::BufferBlock],
    [D::RowMajor, D::ColMajor],
    [D::Restrict, D::Aliased],
    [D::RestrictPointer, D::AliasedPointer],
    [D::Offset, D::OffsetIdEXT],
    [D::ArrayStride, D::ArrayStrideIdEXT],
];

pub(in crate::rules) fn check_module(cx: &Context) {
    for together in cx.decorations.chunk_by(|a, b| a.place() == b.place()) {
        let check = combination(together)
            .and_then(|()| together.iter().try_for_each(|applied| effect(cx, applied)));
        if check.is_err() && !matches!(cx.op(together[0].target), Op::Nop | Op::DecorationGroup) {
            cx.report(cx.def(together[0].target), Rule::Decoration, check);
        }
    }
}

fn may_repeat(kind: D) -> bool {
    match kind {
        D::UserSemantic
        | D::FuncParamAttr
        | D::CacheControlLoadINTEL
        | D::CacheControlStoreINTEL => true,
        D::OffsetIdEXT => false,
        _ => super::takes_ids(kind),
    }
}

/// Checks the decorations of one id or member against each other.
#[inline]
fn combination(together: &[Applied]) -> Check {
    // Core decorations fit a mask, which settles most cases at once.
    let bit = |kind: D| 1u64.unbounded_shl(kind.0);
    let mask = together.iter().fold(0, |mask, applied| mask | bit(applied.kind));
    let clashes = |&[a, b]: &[D; 2]| mask & bit(a) != 0 && mask & bit(b) != 0;
    if together.len() == 1
        || mask.count_ones() as usize == together.len() && !EXCLUSIVE.iter().any(clashes)
    {
        return Ok(());
    }
    let place = |applied: &Applied| match applied.member {
        Some(member) => format!("member {member} of {}", applied.target),
        None => applied.target.to_string(),
    };
    // A repeat ends this, so the list is no longer than the grammar's.
    let mut seen = smallvec::SmallVec::<[D; 8]>::new();
    for applied @ &Applied { kind, .. } in together {
        if may_repeat(kind) {
            continue;
        }
        ensure!(!seen.contains(&kind), "{} has {kind} twice", place(applied));
        for &earlier in EXCLUSIVE.iter().filter(|pair| pair.contains(&kind)).flatten() {
            ensure!(
                !seen.contains(&earlier),
                "{} cannot have both {earlier} and {kind}",
                place(applied)
            );
        }
        seen.push(kind);
    }
    Ok(())
}

#[inline]
fn effect(cx: &Context, applied: &Applied) -> Check {
    let &Applied { target, kind, member, .. } = applied;
    match kind {
        D::Coherent | D::Volatile => {
            ensure!(
                cx.memory_model != MemoryModel::Vulkan,
                "the Vulkan memory model has no {kind} decoration; mark each access instead"
            );
        }
        D::Location | D::Component => location(cx, applied)?,
        _ if member != WHOLE => {}
        D::Block | D::BufferBlock => {
            ensure!(cx.op(target) == Op::TypeStruct, "{kind} is for a structure type")
        }
        D::RelaxedPrecision => ensure!(!cx.is_type(target), "{kind} is not for a type"),
        D::NonWritable | D::NonReadable => access(cx, cx.def(target), kind)?,
        D::Uniform | D::UniformId => {
            ensure!(
                !matches!(cx.type_of(target).op, Op::Nop | Op::TypeVoid),
                "{kind} is for a value, but {target} is none"
            );
            if kind == D::UniformId {
                operations::execution_scope(cx, cx.def(target), Id(applied.value()))?;
            }
        }
        D::NoSignedWrap | D::NoUnsignedWrap => {
            let op = cx.op(target);
            let can_wrap =
                matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical | Op::SNegate);
            ensure!(can_wrap || cx.def(target).is_ext_inst(), "{kind} is not for {op}");
        }
        D::FPRoundingMode => rounding(cx, cx.def(target), FPRoundingMode(applied.value()))?,
        _ => {}
    }
    Ok(())
}

fn location(cx: &Context, applied: &Applied) -> Check {
    let &Applied { target, kind, .. } = applied;
    let ty = match applied.member {
        Some(_) if kind == D::Location => return Ok(()),
        Some(member) => cx.ty(cx.def(target).id(member as usize)),
        None => {
            let pointer = cx.type_of(target);
            let storage = pointer.storage;
            ensure!(
                pointer.is_pointer() && cx.is_memory_object(target),
                "{kind} is for a variable or a member"
            );
            ensure!(!cx.is_vulkan() || has_locations(storage, kind), vuid "Location-06672", "{kind} is not for the {storage} storage class");
            if kind == D::Location {
                return Ok(());
            }
            ensure!(
                matches!(storage, S::Input | S::Output) || cx.op(target) == Op::FunctionParameter,
                "Component is for Input and Output, not {storage}"
            );
            cx.ty(pointer.element)
        }
    };
    if cx.is_vulkan() { component(cx.ty(ty.innermost), applied.value()) } else { Ok(()) }
}

fn has_locations(storage: S, kind: D) -> bool {
    match storage {
        S::Input
        | S::Output
        | S::ShaderRecordBufferKHR
        | S::HitObjectAttributeNV
        | S::HitObjectAttributeEXT => true,
        S::RayPayloadKHR | S::IncomingRayPayloadKHR | S::HitAttributeKHR => true,
        S::CallableDataKHR | S::IncomingCallableDataKHR => true,
        S::TileImageEXT => kind == D::Location,
        _ => false,
    }
}

fn component(ty: &Type, first: u32) -> Check {
    ensure!(ty.is(Shape::NUMBER.or_vector()), vuid "Component-10583", "Component is for numbers and vectors, not {}", ty.id);
    ensure!(first <= 3, vuid "Component-04920", "a location has components 0 to 3, and not {first}");
    let overflows = format_args!("{} does not fit in a location from component {first} on", ty.id);
    if ty.width == 64 {
        ensure!(ty.count <= 2, vuid "Component-07703", "Component is not for 64-bit vectors of more than two components");
        ensure!(first.is_multiple_of(2), vuid "Component-04923", "a 64-bit value starts at component 0 or 2, not {first}");
        ensure!(first + 2 * ty.count <= 4, vuid "Component-04922", "{overflows}");
    } else if matches!(ty.width, 16 | 32) {
        ensure!(ty.count <= 4 - first, vuid "Component-04921", "{overflows}");
    }
    Ok(())
}

/// `NonWritable` and `NonReadable`.
fn access(cx: &Context, target: Inst, kind: D) -> Check {
    let pointer = cx.ty(target.result_type);
    let outer = if target.is_variable() { cx.data_type(target) } else { cx.ty(pointer.element) };
    let held = if outer.is_array() { cx.ty(outer.element) } else { outer };
    let fits = match pointer.storage {
        _ if target.op == Op::RawAccessChainNV => true,
        storage if target.op == Op::BufferPointerEXT => {
            storage != S::Uniform || kind == D::NonReadable
        }
        S::Function | S::Private
            if target.is_variable() && kind == D::NonWritable && cx.version >= Version::V1_4 =>
        {
            true
        }
        S::Uniform | S::StorageBuffer if pointer.op == Op::TypeUntypedPointerKHR => true,
        S::Uniform if cx.is_block(held.id) => true,
        S::StorageBuffer if cx.is_decorated(held.id, D::Block) => true,
        S::UniformConstant if held.holds(Contains::TENSOR) => true,
        _ => held.op == Op::TypeImage && cx.def(held.id).word(5) == 2,
    };
    let also = if kind == D::NonWritable {
        ", or from SPIR-V 1.4 a Function or Private variable"
    } else {
        ""
    };
    ensure!(
        fits,
        "{kind} is for a buffer, storage image or tensor{also}, but {} is none",
        target.result
    );
    Ok(())
}

fn rounding(cx: &Context, target: Inst, mode: FPRoundingMode) -> Check {
    if !cx.is_shader() {
        return kernel_rounding(cx, target);
    }
    ensure!(
        target.op == Op::FConvert,
        "in a shader FPRoundingMode is only for OpFConvert, not {}",
        target.op
    );
    ensure!(
        !cx.is_vulkan() || matches!(mode, FPRoundingMode::RTE | FPRoundingMode::RTZ),
        vuid "FPRoundingMode-04675",
        "Vulkan rounds with RTE or RTZ, not {mode}"
    );
    for (user, index) in cx.users(target.result) {
        if matches!(user.op, Op::FConvert | Op::Name | Op::Decorate | Op::GroupDecorate)
            || cx.is_non_semantic(user)
        {
            continue;
        }
        ensure!(
            user.op == Op::Store && index == Some(1),
            "a conversion with FPRoundingMode can only be stored, but {} uses it",
            user.op
        );
        let pointer = cx.type_of(user.id(0));
        let is_half = cx.ty(pointer.element).is(Shape::FLOAT.bits(16).or_vector());
        ensure!(is_half, "a conversion with FPRoundingMode must be stored as 16-bit floats");
        let storage = pointer.storage;
        let is_outside = matches!(
            storage,
            S::StorageBuffer
                | S::PhysicalStorageBuffer
                | S::Uniform
                | S::PushConstant
                | S::Input
                | S::Output
        );
        ensure!(is_outside, "a conversion with FPRoundingMode cannot be stored to {storage}");
    }
    Ok(())
}

fn kernel_rounding(cx: &Context, target: Inst) -> Check {
    let is_root = cx.ext_inst_set(target) == Some(ExtInstSet::OpenCl)
        && OpenClOp(target.word(1)) == OpenClOp::sqrt;
    match target.op {
        Op::FConvert | Op::ConvertFToS | Op::ConvertFToU | Op::ConvertSToF | Op::ConvertUToF => {
            Ok(())
        }
        op if op == Op::FDiv || is_root => {
            let capability = Capability::RoundedDivideSqrtINTEL;
            ensure!(
                cx.has(capability),
                "FPRoundingMode on {} needs the {capability} capability",
                cx.inst_name(target)
            );
            Ok(())
        }
        op => bail!("FPRoundingMode is for a conversion to or from floats, not {op}"),
    }
}
