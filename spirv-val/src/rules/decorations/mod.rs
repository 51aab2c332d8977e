//! Annotation instructions (section 3.3.3), and what each decoration can be applied to.

mod effects;

use rustc_hash::FxHashSet;
use sinopia_spirv_grammar::{
    BuiltIn, Class, Decoration as D, FPFastMathMode, Op, StorageClass as S,
};

pub(super) use self::effects::check_module;
use super::debug::ensure_member;
use crate::context::{Contains, Context, Id, Inst};
use crate::fault::{Check, OneOf, bail, ensure, fault, standalone};
use crate::shape::Shape;

/// The ids that a decoration is for.
#[derive(Clone, Copy)]
enum Target {
    Any,
    Nothing,
    Structure,
    ArrayOrPointer,
    SpecConstant,
    Variable,
    /// A variable, or a parameter that is a pointer.
    MemoryObject,
}

/// What a decoration is for, and whether it is also for the members of a structure.
#[rustfmt::skip]
#[inline]
fn placement(kind: D) -> (Target, bool) {
    match kind {
        D::RowMajor | D::ColMajor | D::MatrixStride | D::OffsetIdEXT => (Target::Nothing, true),
        D::Block | D::BufferBlock | D::GLSLShared | D::GLSLPacked | D::CPacked => (Target::Structure, false),
        D::ArrayStride => (Target::ArrayOrPointer, false),
        D::SpecId => (Target::SpecConstant, false),
        D::Invariant | D::Location => (Target::Variable, true),
        D::Constant | D::Index | D::Binding | D::DescriptorSet | D::InputAttachmentIndex => (Target::Variable, false),
        D::NoPerspective | D::Flat | D::Patch | D::Centroid | D::Sample | D::Restrict | D::Volatile | D::Coherent
        | D::NonWritable | D::NonReadable | D::Stream | D::Component | D::XfbBuffer | D::XfbStride
        | D::PerPrimitiveEXT => (Target::MemoryObject, true),
        D::Aliased | D::RestrictPointer | D::AliasedPointer => (Target::MemoryObject, false),
        D::Uniform | D::UniformId | D::SaturatedConversion | D::FuncParamAttr | D::FPRoundingMode | D::FPFastMathMode
        | D::LinkageAttributes | D::NoContraction | D::Alignment | D::AlignmentId | D::MaxByteOffset
        | D::MaxByteOffsetId | D::NoSignedWrap | D::NoUnsignedWrap | D::NonUniform | D::CounterBuffer => (Target::Any, false),
        _ => (Target::Any, true),
    }
}

#[inline]
fn takes_ids(kind: D) -> bool {
    // Spares the common decorations a look-up.
    let is_plain = kind.0 < D::AlignmentId.0 && kind != D::UniformId;
    // Its extension has ConditionalINTEL on a plain OpDecorate, though its operand is an id.
    let is_plain = is_plain || kind == D::ConditionalINTEL;
    !is_plain && kind.info().is_some_and(|info| info.takes_ids())
}

pub(super) fn decorate(cx: &Context, inst: Inst) -> Check {
    let (target, kind) = (inst.id(0), D(inst.word(1)));
    let is_group = cx.op(target) == Op::DecorationGroup;
    if inst.op == Op::DecorateId {
        ensure!(!is_group, "OpDecorateId cannot decorate a group");
        ensure!(takes_ids(kind), "{kind} has no id operands, so it takes OpDecorate");
        id_operands(cx, inst, kind, 2)?;
    } else {
        ensure!(!takes_ids(kind), "{kind} has id operands, so it takes OpDecorateId");
    }
    match kind {
        D::GLSLShared | D::GLSLPacked => {
            ensure!(!cx.is_vulkan(), vuid "GLSLShared-04669", "Vulkan does not have {kind}")
        }
        D::FPFastMathMode => {
            super::modes::fast_math_flags(FPFastMathMode(inst.word(2)))?;
            ensure!(
                !cx.is_decorated(target, D::NoContraction),
                "{target} cannot have both {kind} and NoContraction"
            );
        }
        _ => {}
    }
    if is_group {
        return Ok(());
    }
    check_target(cx, target, kind, inst.word(2))?;
    if cx.is_vulkan() { check_storage(cx, target, kind) } else { Ok(()) }
}

#[inline]
fn check_target(cx: &Context, target: Id, kind: D, value: u32) -> Check {
    let op = cx.op(target);
    let is_variable = matches!(op, Op::Variable | Op::UntypedVariableKHR);
    let (fits, expected) = match placement(kind).0 {
        _ if kind == D::BuiltIn && BuiltIn(value) == BuiltIn::WorkgroupSize && cx.is_shader() => {
            (cx.is_constant(target), "a constant, if it is WorkgroupSize")
        }
        _ if kind == D::BuiltIn => (is_variable, "a variable or a member"),
        _ if kind == D::CooperativeMatrixTransposeEXT => (
            cx.def(target).class() == Class::Conversion
                && cx.type_of(target).is_cooperative_matrix(),
            "a conversion of a cooperative matrix",
        ),
        _ if kind == D::UTFEncodedKHR => (
            cx.ty(target).is_array() && cx.ty(cx.ty(target).element).is(Shape::INT.bits(8)),
            "an array type of 8-bit integers",
        ),
        Target::Any => return Ok(()),
        Target::Nothing => (false, "a member of a structure"),
        Target::Structure => (op == Op::TypeStruct, "a structure type"),
        Target::ArrayOrPointer => {
            (cx.ty(target).is_array() || cx.ty(target).is_pointer(), "an array or pointer type")
        }
        Target::SpecConstant => (
            matches!(
                op,
                Op::SpecConstant
                    | Op::SpecConstantTrue
                    | Op::SpecConstantFalse
                    | Op::SpecConstantDataKHR
            ),
            "a scalar specialisation constant",
        ),
        Target::Variable => (is_variable, "a variable"),
        Target::MemoryObject => {
            let is_object = cx.is_memory_object(target) || op == Op::RawAccessChainNV;
            (is_object && cx.type_of(target).is_pointer(), "a variable or a pointer parameter")
        }
    };
    ensure!(fits, "{kind} is for {expected}, but {target} is an {op}");
    Ok(())
}

/// Vulkan ties some decorations to storage classes.
fn check_storage(cx: &Context, target: Id, kind: D) -> Check {
    let (allowed, vuid): (&[S], _) = match kind {
        D::Binding | D::DescriptorSet => (
            &[S::UniformConstant, S::Uniform, S::StorageBuffer, S::TileAttachmentQCOM],
            Some(standalone!("DescriptorSet-06491")),
        ),
        D::Flat | D::NoPerspective | D::Centroid | D::Sample => {
            (&[S::Input, S::Output], Some(standalone!("Flat-04670")))
        }
        D::InputAttachmentIndex => {
            (&[S::UniformConstant], Some(standalone!("InputAttachmentIndex-06678")))
        }
        D::PerVertexKHR => (&[S::Input], Some(standalone!("PerVertexKHR-06777"))),
        D::Index => (&[S::Output], None),
        _ => return Ok(()),
    };
    if allowed.contains(&cx.type_of(target).storage) {
        return Ok(());
    }
    Err(fault!("{kind} is for the {} storage class, which {target} is not in", OneOf(allowed))
        .maybe_vuid(vuid))
}

/// Checks the id parameters of a decoration, which start at operand `first`.
fn id_operands(cx: &Context, inst: Inst, kind: D, first: usize) -> Check {
    let (target, value) = (cx.ty(inst.id(0)), inst.id(first));
    if matches!(kind, D::ArrayStrideIdEXT | D::OffsetIdEXT) {
        cx.operand(inst, first, Shape::INT32)?;
    }
    match kind {
        D::ArrayStrideIdEXT => {
            ensure!(
                target.is_array() && target.holds(Contains::DESCRIPTOR),
                "{kind} is for an array that holds descriptors"
            );
            ensure!(cx.constant(value) != Some(0), "a stride cannot be 0");
        }
        D::OffsetIdEXT if first == 3 => {
            ensure!(
                target.holds(Contains::DESCRIPTOR),
                "{kind} is for a structure that holds descriptors"
            );
        }
        _ => {}
    }
    for id in inst.ids(first) {
        ensure!(
            cx.def(id).offset < cx.def(inst.id(0)).offset,
            "{id} must be defined before {}, which it decorates",
            inst.id(0)
        );
    }
    Ok(())
}

pub(super) fn decorate_member(cx: &Context, inst: Inst) -> Check {
    let kind = D(inst.word(2));
    ensure_member(cx, inst.id(0), inst.word(1))?;
    if inst.op == Op::MemberDecorateIdEXT {
        ensure!(kind == D::OffsetIdEXT, "{} is only for OffsetIdEXT, not {kind}", inst.op);
        id_operands(cx, inst, kind, 3)?;
    }
    ensure!(placement(kind).1, "{kind} is not for the members of a structure");
    Ok(())
}

pub(super) fn group(cx: &Context, inst: Inst) -> Check {
    for (user, _) in cx.users(inst.result) {
        let may_use = matches!(
            user.op,
            Op::Name | Op::Decorate | Op::DecorateId | Op::GroupDecorate | Op::GroupMemberDecorate
        );
        ensure!(
            may_use || cx.is_non_semantic(user),
            "{} cannot use the decoration group {}",
            user.op,
            inst.result
        );
    }
    Ok(())
}

pub(super) fn apply_group(cx: &Context, inst: Inst) -> Check {
    ensure!(cx.op(inst.id(0)) == Op::DecorationGroup, "{} is no decoration group", inst.id(0));
    if inst.op == Op::GroupMemberDecorate {
        return inst
            .rest(1)
            .as_chunks()
            .0
            .iter()
            .try_for_each(|&[structure, member]| ensure_member(cx, Id(structure), member));
    }
    let mut seen = FxHashSet::default();
    for target in inst.ids(1) {
        if cx.op(target) == Op::DecorationGroup {
            bail!("a group cannot be applied to the group {target}");
        }
        ensure!(seen.insert(target), "{target} is listed twice");
    }
    Ok(())
}
