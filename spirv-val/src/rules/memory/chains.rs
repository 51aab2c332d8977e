//! Instructions that derive, measure and compare pointers.

use sinopia_spirv_grammar::{
    AddressingModel, BuiltIn, Capability as C, Decoration, Op, RawAccessChainOperands as Raw,
    StorageClass as S,
};

use crate::context::{Context, Id, Inst, Type};
use crate::fault::{Check, bail, ensure, ensure_within};
use crate::shape::Shape;

/// Where the operands of an access chain are.
#[derive(Clone, Copy)]
pub(super) struct Chain {
    pub is_untyped: bool,
    pub has_element: bool,
}

impl Chain {
    #[inline]
    pub fn of(op: Op) -> Option<Chain> {
        let (is_untyped, has_element) = match op {
            Op::AccessChain | Op::InBoundsAccessChain => (false, false),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => (false, true),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => (true, false),
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => (true, true),
            _ => return None,
        };
        Some(Chain { is_untyped, has_element })
    }

    pub fn base(self) -> usize {
        usize::from(self.is_untyped)
    }

    pub fn first_index(self) -> usize {
        self.base() + 1 + usize::from(self.has_element)
    }

    /// The type that the first index selects from.
    #[inline]
    pub fn start<'a>(self, cx: &'a Context, inst: Inst) -> &'a Type {
        cx.ty(if self.is_untyped { inst.id(0) } else { cx.type_of(inst.id(0)).element })
    }
}

#[inline(always)]
pub(in crate::rules) fn access_chain(cx: &Context, inst: Inst) -> Check {
    let Some(chain) = Chain::of(inst.op) else { return Ok(()) };
    let result = cx.ty(inst.result_type);
    match (chain.is_untyped, result.op) {
        (false, Op::TypePointer) | (true, Op::TypeUntypedPointerKHR) => {}
        (false, _) => return Err(cx.wrong_result(inst, &"a typed pointer")),
        (true, _) => return Err(cx.wrong_result(inst, &"an untyped pointer")),
    }
    let (base, mut ty) = (cx.pointer(inst, chain.base())?, chain.start(cx, inst));
    if chain.is_untyped {
        untyped_base(cx, inst, ty)?;
    } else if base.op != Op::TypePointer {
        return Err(cx.wrong_operand(inst, 0, &"a typed pointer"));
    }
    ensure!(
        base.storage == result.storage,
        "the result points into {}, but the base into {}",
        result.storage,
        base.storage
    );
    if chain.has_element {
        element(cx, inst, chain, base)?;
    }
    let indexes = chain.first_index()..inst.args.len();
    ensure_within(
        indexes.len(),
        cx.options.limits.access_chain_indexes,
        "indexes",
        "--max-access-chain-indexes",
    )?;
    for index in indexes {
        cx.operand(inst, index, Shape::INT)?;
        let value = cx.constant_value(inst.id(index));
        ensure!(
            value.is_none_or(|value| value >= 0) || !cx.is_logical(base.storage),
            "the index {} is negative",
            inst.id(index)
        );
        ty = step(cx, ty, inst.id(index), value)?;
    }
    ensure!(
        chain.is_untyped || result.element == ty.id,
        "the indexes lead to {}, but the result points to {}",
        ty.id,
        result.element
    );
    Ok(())
}

/// The part of `ty` that an index selects.
#[inline]
pub(super) fn step<'a>(
    cx: &'a Context,
    ty: &Type,
    index: Id,
    value: Option<i128>,
) -> Check<&'a Type> {
    match ty.op {
        Op::TypeStruct => {
            let Some(value) = value else {
                bail!("an index into a structure must be an OpConstant, but {index} is not")
            };
            let member = usize::try_from(value).ok().and_then(|value| cx.members(ty).get(value));
            let Some(&member) = member else {
                bail!("{} has {} members, so none is number {value}", ty.id, ty.count)
            };
            Ok(cx.ty(Id(member)))
        }
        Op::TypeMatrix | Op::TypeNodePayloadArrayAMDX => Ok(cx.ty(ty.element)),
        _ if ty.is_array() || ty.is_vector() || ty.is_cooperative_matrix() => Ok(cx.ty(ty.element)),
        _ => bail!("the index {index} is one too many: {} has no parts", ty.id),
    }
}

pub(super) fn is_block_array(cx: &Context, ty: &Type) -> bool {
    ty.is_array() && cx.is_block(ty.innermost)
}

#[inline(never)]
fn untyped_base(cx: &Context, inst: Inst, ty: &Type) -> Check {
    ensure!(
        cx.is_type(inst.id(0)) && !ty.is_pointer(),
        "the base type must be a type other than a pointer, but {} is not",
        inst.id(0)
    );
    // An array of blocks is an array of descriptors, so it cannot be reinterpreted.
    let base = cx.def(inst.id(1));
    let declared = if base.is_variable() {
        cx.data_type(base)
    } else {
        cx.ty(cx.ty(base.result_type).element)
    };
    if is_block_array(cx, ty) || is_block_array(cx, declared) {
        ensure!(
            ty.id == declared.id,
            "an array of blocks must be indexed as declared, but {} is read as {}",
            base.result,
            ty.id
        );
    }
    Ok(())
}

/// The rules of the chains that first step from one element of an array to another.
#[inline(never)]
fn element(cx: &Context, inst: Inst, chain: Chain, base: &Type) -> Check {
    let (index, storage) = (chain.base() + 1, base.storage);
    if inst.op != Op::InBoundsPtrAccessChain {
        cx.operand(inst, index, Shape::INT)?;
    }
    if cx.is_block(chain.start(cx, inst).id) {
        ensure!(
            cx.constant(inst.id(index)).is_none_or(|element| element == 0),
            "the element must be 0, since the base points to a block"
        );
    }
    let is_laid_out = matches!(
        storage,
        S::Uniform | S::StorageBuffer | S::PhysicalStorageBuffer | S::PushConstant
    ) || storage == S::Workgroup && cx.has(C::WorkgroupMemoryExplicitLayoutKHR);
    let has_stride = cx.is_decorated(base.id, Decoration::ArrayStride)
        || cx.is_decorated(base.id, Decoration::ArrayStrideIdEXT);
    ensure!(
        has_stride || !is_laid_out || !cx.is_shader() || inst.op == Op::InBoundsPtrAccessChain,
        "the base's type, {}, needs an ArrayStride",
        base.id
    );
    if !cx.is_vulkan() || chain.is_untyped {
        return Ok(());
    }
    match storage {
        S::Workgroup => {
            ensure!(cx.has(C::VariablePointers), vuid "Base-07651", "{} in Workgroup needs the VariablePointers capability", inst.op)
        }
        S::StorageBuffer => ensure!(
            cx.has(C::VariablePointersStorageBuffer),
            vuid "Base-07652",
            "{} in StorageBuffer needs the VariablePointersStorageBuffer capability",
            inst.op
        ),
        _ => {
            ensure!(storage == S::PhysicalStorageBuffer, vuid "Base-07650", "{} is not for the {storage} storage class", inst.op)
        }
    }
    Ok(())
}

pub(in crate::rules) fn raw_access_chain(cx: &Context, inst: Inst) -> Check {
    let result = cx.ty(inst.result_type);
    let is_buffer =
        matches!(result.storage, S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform);
    let is_whole = matches!(cx.op(result.element), Op::TypeArray | Op::TypeMatrix | Op::TypeStruct);
    if result.op != Op::TypePointer || !is_buffer || is_whole {
        return Err(cx.wrong_result(inst, &"a pointer to a scalar or vector in a buffer"));
    }
    ensure!(
        cx.op(inst.id(1)) == Op::Constant,
        "the stride must be an OpConstant, but {} is not",
        inst.id(1)
    );
    cx.operand(inst, 1, Shape::INT)?;
    cx.operand(inst, 2, Shape::INT32)?;
    cx.operand(inst, 3, Shape::INT32)?;
    let [per_component, per_element] = [Raw::RobustnessPerComponentNV, Raw::RobustnessPerElementNV]
        .map(|bit| Raw(inst.word(4)).intersects(bit));
    ensure!(
        !per_element || cx.constant(inst.id(1)) != Some(0),
        "robustness per element needs a stride above 0"
    );
    ensure!(
        !(per_component && per_element),
        "robustness is per component or per element, not both"
    );
    ensure!(
        !(per_component || per_element) || result.storage != S::PhysicalStorageBuffer,
        "a physical pointer has no bounds to be robust in"
    );
    Ok(())
}

pub(in crate::rules) fn buffer_pointer(cx: &Context, inst: Inst) -> Check {
    if !matches!(cx.ty(inst.result_type).storage, S::Uniform | S::StorageBuffer) {
        return Err(cx.wrong_result(inst, &"a pointer into Uniform or StorageBuffer"));
    }
    let is_in_heap = super::access::is_in_heap(cx, inst.id(0), BuiltIn::ResourceHeapEXT);
    ensure!(is_in_heap, "{} must point into the ResourceHeapEXT built-in", inst.id(0));
    Ok(())
}

pub(in crate::rules) fn array_length(cx: &Context, inst: Inst) -> Check {
    cx.result(inst, Shape::UINT32.or_bits(64))?;
    let chain = Chain { is_untyped: inst.op == Op::UntypedArrayLengthKHR, has_element: false };
    let (pointer, structure) = (cx.pointer(inst, chain.base())?, chain.start(cx, inst));
    if chain.is_untyped && pointer.op != Op::TypeUntypedPointerKHR {
        return Err(cx.wrong_operand(inst, 1, &"an untyped pointer"));
    }
    let last = cx.members(structure).last();
    ensure!(
        last.is_some_and(|&last| cx.op(Id(last)) == Op::TypeRuntimeArray),
        "{} needs a structure that ends in a runtime array",
        inst.op
    );
    let member = inst.word(chain.first_index());
    ensure!(
        member == structure.count - 1,
        "the runtime array is member {}, not {member}",
        structure.count - 1
    );
    ensure!(
        !(cx.is_vulkan() && pointer.storage == S::Uniform && cx.is_decorated(structure.id, Decoration::Block)),
        vuid "OpArrayLength-11805",
        "a runtime array in a uniform block has no length to ask for"
    );
    Ok(())
}

pub(in crate::rules) fn compare(cx: &Context, inst: Inst) -> Check {
    cx.result(inst, if inst.op == Op::PtrDiff { Shape::INT } else { Shape::BOOL })?;
    let (first, second) = (cx.pointer(inst, 0)?, cx.pointer(inst, 1)?);
    if inst.op == Op::PtrDiff || first.op == Op::TypePointer && second.op == Op::TypePointer {
        cx.operand_is(inst, 1, first.id)?;
    }
    ensure!(
        first.storage == second.storage,
        "a pointer into {} cannot be compared with one into {}",
        first.storage,
        second.storage
    );
    ensure!(
        first.storage != S::PhysicalStorageBuffer,
        "{} is not for PhysicalStorageBuffer pointers; convert them to integers",
        inst.op
    );
    if cx.addressing == AddressingModel::Logical {
        super::ensure_variable_pointers(cx, inst, first.storage)
    } else {
        Ok(())
    }
}
