//! The extended instruction sets. In each, an instruction's own operands start at [`FIRST`].

mod clspv;
mod debug_info;
mod debug_source;
mod glsl;
mod graph_debug_info;
mod opencl;

use sinopia_spirv_grammar::{ExtInstSet, Extension, InstructionInfo, Op, Quantifier, Version};

pub(super) use self::clspv::check_clspv_kernels;
pub(super) use self::debug_source::check_debug_sources;
pub(super) use self::graph_debug_info::check_graph_debug_info;
use super::expect::made_of;
use crate::Rule;
use crate::context::{Context, Id, Inst, Type};
use crate::fault::{Check, bail, ensure};
use crate::shape::Shape;

/// The index of the first operand after the set and the instruction's number.
const FIRST: usize = 2;

/// The floats that the sets of mathematical functions take.
const FLOAT: Shape = Shape::IEEE_FLOAT.or(Shape::MICROSCALING_FLOAT);
const FLOATS: Shape = FLOAT.or_vector();

#[inline]
pub(super) fn check(cx: &Context, inst: Inst) -> (Rule, Check) {
    let Some(set) = cx.ext_inst_set(inst) else { return (Rule::ExtendedInstruction, Ok(())) };
    match set {
        _ if inst.op != Op::ExtInst
            && let refused @ Err(_) = forward_references(cx, inst) =>
        {
            (Rule::Id, refused)
        }
        ExtInstSet::Glsl => (Rule::ExtendedInstruction, glsl::check(cx, inst)),
        ExtInstSet::OpenCl => (Rule::ExtendedInstruction, opencl::check(cx, inst)),
        ExtInstSet::OpenClDebugInfo | ExtInstSet::ShaderDebugInfo => {
            (Rule::DebugInfo, debug_info::check(cx, inst, set))
        }
        ExtInstSet::ClspvReflection => (Rule::DebugInfo, clspv::check(cx, inst)),
        _ => (Rule::ExtendedInstruction, Ok(())),
    }
}

/// `OpExtInstWithForwardRefsKHR` is only for where it is needed.
fn forward_references(cx: &Context, inst: Inst) -> Check {
    ensure!(cx.is_non_semantic(inst), "{} is only for non-semantic instruction sets", inst.op);
    let looks_ahead = inst.ids(2).any(|id| cx.def(id).offset >= inst.offset);
    ensure!(looks_ahead, "no operand is defined later, so this must be an OpExtInst");
    Ok(())
}

pub(super) fn import(cx: &Context, inst: Inst) -> Check {
    let Some(set) = cx.imported_set(inst.result) else { return Ok(()) };
    let name = || inst.string(0);
    ensure!(
        !set.is_non_semantic()
            || cx.version >= Version::V1_6
            || cx.has_extension(Extension::SPV_KHR_non_semantic_info),
        "before SPIR-V 1.6, importing {:?} needs the SPV_KHR_non_semantic_info extension",
        name()
    );
    let known = match set {
        ExtInstSet::ShaderDebugInfo => 100..=u32::MAX,
        ExtInstSet::ClspvReflection => 1..=clspv::VERSION,
        ExtInstSet::GraphDebugInfo | ExtInstSet::ArmExperimentalMl => 1..=1,
        _ => return Ok(()),
    };
    let version = version_of(cx, inst.result);
    let is_unused_reflection = || {
        set == ExtInstSet::ClspvReflection
            && !cx.users(inst.result).any(|(user, _)| user.is_ext_inst())
    };
    if version.is_some_and(|version| known.contains(&version)) || is_unused_reflection() {
        return Ok(());
    }
    match version {
        Some(version) => {
            bail!("{:?} asks for version {version}, which this set does not have", name())
        }
        None => bail!("{:?} must end with a version number", name()),
    }
}

/// The number that ends the name of an imported set.
fn version_of(cx: &Context, import: Id) -> Option<u32> {
    // No name that is longer has a version, and every instruction of the set may ask.
    const LONGEST_WORDS: usize = 16;
    Some(cx.def(import))
        .filter(|import| !import.has(LONGEST_WORDS))?
        .string(0)
        .rsplit('.')
        .next()?
        .parse()
        .ok()
}

/// Where an instruction's known operands end. One with more than the grammar lists is from a later
/// version of its set, in which the optional operands may mean something else.
fn known_end(inst: Inst, info: &InstructionInfo) -> usize {
    let count = |quantifier| {
        info.operands.iter().filter(|operand| operand.quantifier == quantifier).count()
    };
    let is_later = inst.args.len() > FIRST + info.operands.len() && count(Quantifier::Any) == 0;
    if is_later { FIRST + count(Quantifier::One) } else { inst.args.len() }
}

/// The definition of `id`, if it is an instruction of the same set as `inst`.
fn sibling<'a>(cx: &Context<'a>, inst: Inst, id: Id) -> Option<Inst<'a>> {
    Some(cx.def(id)).filter(|&def| cx.ext_inst_set(def) == cx.ext_inst_set(inst))
}

/// What a pointer operand points to. An untyped pointer is taken to point to `assumed`.
fn pointee<'c>(cx: &'c Context, inst: Inst, index: usize, assumed: &'c Type) -> Check<&'c Type> {
    let pointer = cx.pointer(inst, index)?;
    Ok(if pointer.element == Id::NONE { assumed } else { cx.ty(pointer.element) })
}

fn text(cx: &Context, inst: Inst, index: usize) -> Check {
    ensure!(cx.op(inst.id(index)) == Op::String, "{} must be an OpString", cx.label(inst, index));
    Ok(())
}

fn number(cx: &Context, inst: Inst, index: usize) -> Check {
    let id = inst.id(index);
    ensure!(
        cx.op(id) == Op::Constant && cx.type_of(id).is(Shape::UINT32),
        "{} must be a 32-bit unsigned OpConstant",
        cx.label(inst, index)
    );
    Ok(())
}

/// The length of a vector in `shape`, or the distance between two.
fn distance(cx: &Context, inst: Inst, shape: Shape) -> Check {
    let first = made_of(cx, inst, FIRST, shape, cx.result(inst, FLOAT)?)?;
    if inst.has(FIRST + 1) { cx.operand_is(inst, FIRST + 1, first.id) } else { Ok(()) }
}
