//! Type declarations (section 3.3.6).

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use sinopia_spirv_grammar::{
    Capability as C, Decoration, Extension, FPEncoding, Op, StorageClass as S,
};

use crate::Rule;
use crate::context::{Contains, Context, Id, Inst, Type};
use crate::fault::{Check, OneOf, bail, ensure, ensure_within, fault};
use crate::scan::STORAGE_16_BIT;
use crate::shape::Shape;

const STORAGE_8_BIT: &[C] = &[
    C::StorageBuffer8BitAccess,
    C::UniformAndStorageBuffer8BitAccess,
    C::StoragePushConstant8,
    C::WorkgroupMemoryExplicitLayout8BitAccessKHR,
];

/// Aggregates and pointers can be declared twice, to be decorated differently; other types cannot.
pub(super) fn check_unique(cx: &Context) {
    let is_unique = |ty: &&Type| {
        !ty.is_array()
            && !ty.is_pointer()
            && !matches!(ty.op, Op::Nop | Op::TypeStruct | Op::TypeNodePayloadArrayAMDX)
    };
    // Most modules have so few that no two hashes of their summaries meet, which spares them the set.
    let mut hashes = [0u64; 32];
    let is_new = |ty: &Type| {
        let hash = FxBuildHasher.hash_one((ty.op, ty.shape, ty.element, ty.count)) as usize;
        let (word, bit) = (&mut hashes[hash / 64 % 32], 1 << (hash % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    };
    if cx.types.iter().filter(is_unique).all(is_new)
        || cx.has_extension(Extension::SPV_VALIDATOR_ignore_type_decl_unique)
    {
        return;
    }
    let mut seen = FxHashSet::default();
    let declarations = cx.types.iter().filter(is_unique).map(|ty| cx.def(ty.id));
    for inst in declarations.filter(|inst| !seen.insert((inst.op, inst.args))) {
        cx.report(inst, Rule::Type, Err(fault!("{} repeats an earlier {}", inst.result, inst.op)));
    }
}

fn needs(is_enabled: bool, what: &str, capabilities: &[C]) -> Check {
    if is_enabled {
        Ok(())
    } else {
        Err(fault!("{what} needs the {} capability", OneOf(capabilities)).rule(Rule::Capability))
    }
}

pub(super) fn int(cx: &Context, inst: Inst) -> Check {
    let (width, signedness) = (inst.word(0), inst.word(1));
    // The Khronos validator lets any signedness pass at other widths, and modules are written to
    // it.
    ensure!(signedness <= 1 || width != 32, "signedness is 0 or 1, not {signedness}");
    ensure!(
        signedness == 0 || width != 32 || !cx.has(C::Kernel),
        "with the Kernel capability, signedness must be 0"
    );
    let has_any_width = cx.has(C::ArbitraryPrecisionIntegersINTEL);
    match width {
        32 => Ok(()),
        0 => bail!("an integer cannot have 0 bits"),
        4 => {
            needs(has_any_width || cx.has(C::Int4TypeINTEL), "a 4-bit integer", &[C::Int4TypeINTEL])
        }
        8 => needs(cx.has(C::Int8) || cx.has_any(STORAGE_8_BIT), "an 8-bit integer", &[C::Int8]),
        16 => {
            let is_enabled = cx.has(C::Int16)
                || stores_16_bit(cx)
                || cx.has_extension(Extension::SPV_AMD_gpu_shader_int16);
            needs(is_enabled, "a 16-bit integer", &[C::Int16])
        }
        64 => needs(cx.has(C::Int64), "a 64-bit integer", &[C::Int64]),
        _ if has_any_width => Ok(()),
        _ => bail!("an integer has 8, 16, 32 or 64 bits, not {width}"),
    }
}

fn stores_16_bit(cx: &Context) -> bool {
    cx.has_any(STORAGE_16_BIT) || cx.has(C::WorkgroupMemoryExplicitLayout16BitAccessKHR)
}

pub(super) fn float(cx: &Context, inst: Inst) -> Check {
    let width = inst.word(0);
    if let Some(encoding) = cx.ty(inst.result).encoding {
        let own = match encoding {
            FPEncoding::BFloat16KHR => 16,
            FPEncoding::Float6E2M3EXT | FPEncoding::Float6E3M2EXT => 6,
            FPEncoding::Float4E2M1EXT => 4,
            _ => 8,
        };
        ensure!(width == own, "{encoding} has {own} bits, not {width}");
        return Ok(());
    }
    let amd =
        [Extension::SPV_AMD_gpu_shader_half_float, Extension::SPV_AMD_gpu_shader_half_float_fetch];
    match width {
        32 => Ok(()),
        16 => {
            let is_enabled = cx.has_any(&[C::Float16, C::Float16Buffer])
                || stores_16_bit(cx)
                || cx.extensions.contains_any(&amd);
            needs(is_enabled, "a 16-bit float", &[C::Float16, C::Float16Buffer])
        }
        64 => needs(cx.has(C::Float64), "a 64-bit float", &[C::Float64]),
        _ => bail!("a float without an encoding has 16, 32 or 64 bits, not {width}"),
    }
}

pub(super) fn vector(cx: &Context, inst: Inst) -> Check {
    let component = cx.ty(inst.id(0));
    let is_gathered = component.is_pointer() && cx.has(C::MaskedGatherScatterINTEL);
    ensure!(
        component.is(Shape::SCALAR) || is_gathered,
        "a vector's components must be scalars, but {} is not",
        inst.id(0)
    );
    if inst.op == Op::TypeVectorIdEXT {
        ensure!(
            cx.has(C::LongVectorEXT) || !component.is(Shape::BOOL),
            "a cooperative vector cannot hold booleans"
        );
        cx.operand(inst, 1, Shape::INT32)?;
        return positive_count(cx, inst.id(1), "a vector's component count");
    }
    match inst.word(1) {
        2..=4 => Ok(()),
        1.. if cx.has(C::LongVectorEXT) => Ok(()),
        8 | 16 => needs(
            cx.has(C::Vector16),
            "a vector of 8 or 16 components",
            &[C::Vector16, C::LongVectorEXT],
        )
        .map_err(|fault| fault.vuid(crate::fault::standalone!("None-12295"))),
        count => bail!(vuid "None-12295", "a vector has 2, 3 or 4 components, not {count}"),
    }
}

pub(super) fn matrix(cx: &Context, inst: Inst) -> Check {
    let column = cx.ty(inst.id(0));
    let is_float_vector = column.op == Op::TypeVector && column.is(Shape::FLOAT.vectors());
    ensure!(is_float_vector, "a matrix's columns must be float vectors, but {} is not", inst.id(0));
    ensure!(
        (2..=4).contains(&inst.word(1)),
        "a matrix has 2, 3 or 4 columns, not {}",
        inst.word(1)
    );
    Ok(())
}

fn ensure_integer_constant(cx: &Context, id: Id, what: &str) -> Check {
    ensure!(
        cx.is_constant(id) && cx.type_of(id).is(Shape::INT),
        "{what} must be an integer constant, but {id} is not"
    );
    Ok(())
}

fn positive_count(cx: &Context, id: Id, what: &str) -> Check {
    ensure_integer_constant(cx, id, what)?;
    ensure!(
        cx.constant_value(id).is_none_or(|count| count > 0),
        "{what} must be at least 1, but {id} is not"
    );
    Ok(())
}

/// A type that another type can hold.
fn part<'a>(cx: &'a Context, id: Id, what: &str) -> Check<&'a Type> {
    ensure!(cx.is_type(id), "{what} must be a type, but {id} is not");
    ensure!(cx.op(id) != Op::TypeVoid, "{what} cannot be void");
    Ok(cx.ty(id))
}

pub(super) fn array(cx: &Context, inst: Inst) -> Check {
    let element = part(cx, inst.id(0), "an array's element")?;
    if cx.is_shader() && cx.is_block(element.id) {
        let has_stride = [Decoration::ArrayStride, Decoration::ArrayStrideIdEXT]
            .map(|kind| cx.is_decorated(inst.result, kind));
        ensure!(has_stride == [false; 2], "an array of blocks cannot have a stride");
    }
    ensure!(
        !(cx.is_vulkan() && element.op == Op::TypeRuntimeArray),
        vuid "OpTypeRuntimeArray-04680",
        "an array's element cannot be a runtime array"
    );
    if inst.op == Op::TypeArray {
        positive_count(cx, inst.id(1), "an array's length")
    } else {
        Ok(())
    }
}

pub(super) fn structure(cx: &Context, inst: Inst) -> Check {
    let (id, ty, limits) = (inst.result, cx.ty(inst.result), &cx.options.limits);
    ensure_within(inst.args.len(), limits.struct_members, "members", "--max-struct-members")?;
    ensure_within(
        ty.depth as usize,
        limits.struct_depth,
        "nested structures",
        "--max-struct-depth",
    )?;
    for (index, member) in inst.ids(0).enumerate() {
        let member = part(cx, member, "a structure's member")?;
        ensure!(
            !member.has_member_with(Decoration::BuiltIn),
            "{} has built-in members, so it cannot be inside another structure",
            member.id
        );
        ensure!(
            !(member.holds(Contains::BLOCK) && cx.is_block(id)),
            "the block {id} cannot hold a block, as {} is or does",
            member.id
        );
        if member.op == Op::TypeRuntimeArray && cx.is_vulkan() {
            ensure!(index + 1 == inst.args.len(), vuid "OpTypeRuntimeArray-04680", "only the last member can be a runtime array");
            ensure!(cx.is_block(id), vuid "OpTypeRuntimeArray-04680", "{id} ends in a runtime array, so it must be a Block or BufferBlock");
        }
    }
    if ty.has_member_with(Decoration::BuiltIn) {
        let plain = (0..ty.count)
            .find(|&member| cx.member_decoration(id, member, Decoration::BuiltIn).is_none());
        plain.map_or(Ok(()), |member| {
            Err(fault!("{id} mixes built-in members with others, such as number {member}"))
        })?;
    }
    if cx.is_vulkan() && !cx.options.before_hlsl_legalization {
        opaque_members(cx, ty)
    } else {
        Ok(())
    }
}

fn opaque_members(cx: &Context, ty: &Type) -> Check {
    let id = ty.id;
    if cx.has(C::DescriptorHeapEXT) {
        ensure!(!ty.holds(Contains::OTHER_OPAQUE) && (!ty.holds(Contains::SAMPLED_IMAGE) || cx.has(C::BindlessTextureNV)), vuid "DescriptorHeapEXT-11482", "{id} holds an opaque type that is no descriptor");
    } else {
        let textures =
            if cx.has(C::BindlessTextureNV) { Contains::empty() } else { Contains::TEXTURE };
        let opaque = textures | Contains::OTHER_OPAQUE;
        ensure!(!ty.holds(opaque), vuid "None-04667", "{id} holds an opaque type, which no structure may in Vulkan");
    }
    Ok(())
}

pub(super) fn pointer(cx: &Context, inst: Inst) -> Check {
    let storage = S(inst.word(0));
    let is_typed = inst.op == Op::TypePointer;
    ensure!(
        !is_typed || cx.is_type(inst.id(1)),
        "a pointer must point to a type, but {} is none",
        inst.id(1)
    );
    if !cx.is_vulkan() {
        return Ok(());
    }
    match storage {
        S::CrossWorkgroup
        | S::Generic
        | S::AtomicCounter
        | S::CodeSectionINTEL
        | S::DeviceOnlyINTEL
        | S::HostOnlyINTEL => {
            bail!(vuid "None-04643", "Vulkan does not have the {storage} storage class")
        }
        _ if is_typed => Ok(()),
        S::Workgroup => {
            let capability = C::WorkgroupMemoryExplicitLayoutKHR;
            needs(cx.has(capability), "an untyped Workgroup pointer", &[capability])
        }
        S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform | S::PushConstant => Ok(()),
        S::UniformConstant | S::Image if cx.has(C::DescriptorHeapEXT) => Ok(()),
        _ => {
            bail!(vuid "OpTypeUntypedPointerKHR-11417", "Vulkan has no untyped pointers into {storage}, which has no explicit layout")
        }
    }
}

pub(super) fn forward_pointer(cx: &Context, inst: Inst) -> Check {
    let (id, pointer, storage) = (inst.id(0), cx.ty(inst.id(0)), S(inst.word(1)));
    ensure!(pointer.is_pointer(), "{id} is declared ahead as a pointer type, but is none");
    ensure!(
        pointer.storage == storage,
        "{id} is declared ahead in {storage}, but points into {}",
        pointer.storage
    );
    let is_to_structure = pointer.op != Op::TypePointer || cx.op(pointer.element) == Op::TypeStruct;
    ensure!(
        is_to_structure,
        "a pointer that is declared ahead must point to a structure, but {id} does not"
    );
    ensure!(
        !cx.is_vulkan() || storage == S::PhysicalStorageBuffer,
        vuid "OpTypeForwardPointer-04711",
        "in Vulkan only PhysicalStorageBuffer pointers can be declared ahead"
    );
    Ok(())
}

pub(super) fn function(cx: &Context, inst: Inst) -> Check {
    ensure!(cx.is_type(inst.id(0)), "a function must return a type, but {} is none", inst.id(0));
    inst.ids(1)
        .try_for_each(|parameter| part(cx, parameter, "a function's parameter").map(drop))?;
    ensure_within(
        inst.args.len() - 1,
        cx.options.limits.function_args,
        "parameters",
        "--max-function-args",
    )
}

pub(super) fn buffer(inst: Inst) -> Check {
    let storage = S(inst.word(0));
    ensure!(
        matches!(storage, S::Uniform | S::StorageBuffer),
        "a buffer is in Uniform or StorageBuffer, not {storage}"
    );
    Ok(())
}
