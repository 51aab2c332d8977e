//! Variables: their storage classes, initialisers and what they can hold.

use sinopia_spirv_grammar::{
    BuiltIn, Capability as C, Class, Decoration as D, Dim, Op, StorageClass as S,
};

use crate::context::{Contains, Context, Id, Inst, Type};
use crate::fault::{Check, bail, ensure};
use crate::rules::block_layout;
use crate::rules::functions::is_imported;
use crate::{Remedy, Rule};

/// What only some variables can hold.
const RESTRICTED: Contains = Contains::BOOL
    .union(Contains::STORAGE_ONLY)
    .union(Contains::LOGICAL_POINTER)
    .union(Contains::COOPERATIVE_MATRIX)
    .union(Contains::ID_VECTOR)
    .union(Contains::LONG_VECTOR)
    .union(Contains::SUB_BYTE_FLOAT);

pub(in crate::rules) fn check(cx: &Context, inst: Inst) -> Check {
    let (pointer, storage, ty) = (cx.ty(inst.result_type), S(inst.word(0)), cx.data_type(inst));
    let is_untyped = inst.op == Op::UntypedVariableKHR;
    if is_untyped {
        untyped(cx, inst, storage)?;
    } else if pointer.op != Op::TypePointer {
        return Err(cx.wrong_result(inst, &"a typed pointer"));
    }
    let is_local = cx.ids.get(inst.result).block != 0;
    ensure!(
        is_local || storage != S::Function,
        "a variable outside a function cannot be in the Function storage class"
    );
    ensure!(
        !is_local || storage == S::Function,
        "a variable in a function must be in the Function storage class, not {storage}"
    );
    ensure!(
        !matches!(storage, S::Generic | S::PhysicalStorageBuffer),
        "no variable can be in the {storage} storage class"
    );
    ensure!(
        pointer.storage == storage,
        "the variable is in {storage}, but its type points into {}",
        pointer.storage
    );
    if let Some(initializer) = inst.ids(1 + usize::from(is_untyped)).next() {
        check_initializer(cx, inst, ty, cx.def(initializer))?;
    }
    if ty.holds(RESTRICTED) {
        contents(cx, inst, storage, ty)?;
    }
    if cx.is_vulkan() && (!is_local || ty.holds(Contains::RUNTIME_ARRAY)) {
        vulkan_type(cx, storage, ty)?;
        runtime_array(cx, storage, ty)?;
    }
    match storage {
        S::TileImageEXT => tile_image(cx, ty)?,
        S::TileAttachmentQCOM => tile_attachment(cx, inst, cx.ty(ty.innermost))?,
        _ => {}
    }
    if cx.is_vulkan() && ty.holds(Contains::LAYOUT | Contains::BLOCK) {
        cx.report(inst, Rule::BlockLayout, block_layout::ensure_explicit(cx, storage, ty));
    }
    if cx.is_vulkan() && !matches!(storage, S::Input | S::Output) {
        let is_invariant =
            cx.is_decorated(inst.result, D::Invariant) || ty.has_member_with(D::Invariant);
        ensure!(!is_invariant, vuid "Invariant-04677", "Invariant is for Input and Output, not {storage}");
    }
    Ok(())
}

fn untyped(cx: &Context, inst: Inst, storage: S) -> Check {
    if cx.op(inst.result_type) != Op::TypeUntypedPointerKHR {
        return Err(cx.wrong_result(inst, &"an untyped pointer"));
    }
    if inst.has(1) {
        ensure!(cx.is_type(inst.id(1)), "the data type must be a type, but {} is not", inst.id(1));
        let is_block = cx.is_decorated(inst.id(1), D::Block);
        ensure!(
            is_block || storage != S::Workgroup || !cx.has(C::WorkgroupMemoryExplicitLayoutKHR),
            vuid "None-10684", "with explicit workgroup layout, an untyped Workgroup variable must hold a Block"
        );
        return Ok(());
    }
    let missing = format_args!("an untyped variable in {storage} needs a data type");
    ensure!(!matches!(storage, S::Function | S::Private | S::Workgroup), "{missing}");
    if cx.is_vulkan() {
        ensure!(storage == S::UniformConstant, vuid "OpUntypedVariableKHR-11167", "{missing}");
        ensure!(is_heap(cx, inst.result), vuid "OpUntypedVariableKHR-11347", "{missing}, unless it is a descriptor heap");
    }
    Ok(())
}

pub(in crate::rules) fn is_heap(cx: &Context, variable: Id) -> bool {
    matches!(
        cx.decoration_value(variable, D::BuiltIn).map(BuiltIn),
        Some(BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT)
    )
}

fn check_initializer(cx: &Context, inst: Inst, ty: &Type, initializer: Inst) -> Check {
    let (id, storage) = (initializer.result, S(inst.word(0)));
    let is_global = initializer.is_variable() && S(initializer.word(0)) != S::Function;
    ensure!(
        cx.is_constant(id) || is_global,
        "an initialiser must be a constant or a global variable, but {id} is neither"
    );
    cx.operand_is(inst, inst.args.len() - 1, ty.id)?;
    if cx.is_vulkan() && storage == S::Workgroup {
        ensure!(initializer.op == Op::ConstantNull, vuid "OpVariable-04734", "a Workgroup variable can only start as OpConstantNull");
    }
    let refused = format_args!("a variable in {storage} cannot have an initialiser");
    let is_own = matches!(storage, S::Output | S::Private | S::Function | S::Workgroup);
    ensure!(is_own || !cx.is_vulkan(), vuid "OpVariable-04651", "{refused}");
    ensure!(
        !matches!(storage, S::Input | S::PushConstant | S::TaskPayloadWorkgroupEXT),
        "{refused}"
    );
    ensure!(!is_imported(cx, inst.result), "an imported variable cannot have an initialiser");
    Ok(())
}

fn contents(cx: &Context, inst: Inst, storage: S, ty: &Type) -> Check {
    let is_private = matches!(storage, S::Function | S::Private);
    if ty.holds(Contains::BOOL) {
        booleans(cx, inst, storage, ty)?;
    }
    if ty.holds(Contains::LOGICAL_POINTER) && !cx.options.relaxes_pointers() {
        let remedy = Remedy::flag("--relax-logical-pointer");
        pointers(cx, storage, ty)
            .map_err(|fault| fault.rule(Rule::LogicalPointer).remedy(remedy))?;
    }
    let is_cooperative = ty.holds(Contains::COOPERATIVE_MATRIX)
        || ty.holds(Contains::ID_VECTOR) && !cx.has(C::LongVectorEXT);
    ensure!(
        is_private || !is_cooperative,
        "a cooperative matrix or vector can only be in Function or Private, not {storage}"
    );
    ensure!(
        is_private || !ty.holds(Contains::SUB_BYTE_FLOAT),
        "a 4- or 6-bit float can only be in Function or Private, not {storage}"
    );
    if cx.is_vulkan() && !is_private {
        long_vectors(cx, storage, ty)?;
    }
    if ty.holds(Contains::STORAGE_ONLY) {
        small_types(cx, storage, ty).map_err(|fault| fault.rule(Rule::SmallType))
    } else {
        Ok(())
    }
}

/// A boolean has no bit pattern, so it cannot be where the application sees it.
fn booleans(cx: &Context, inst: Inst, storage: S, ty: &Type) -> Check {
    match storage {
        S::Input | S::Output => {
            let is_built_in =
                cx.is_decorated(inst.result, D::BuiltIn) || ty.holds(Contains::BUILT_IN_MEMBER);
            ensure!(is_built_in, vuid "Input-07290", "a boolean in {storage} must be a built-in");
        }
        S::Function
        | S::Private
        | S::Workgroup
        | S::CrossWorkgroup
        | S::UniformConstant
        | S::NodePayloadAMDX => {}
        S::RayPayloadKHR
        | S::IncomingRayPayloadKHR
        | S::HitAttributeKHR
        | S::TaskPayloadWorkgroupEXT => {}
        S::CallableDataKHR
        | S::IncomingCallableDataKHR
        | S::HitObjectAttributeNV
        | S::HitObjectAttributeEXT => {}
        _ => bail!("{} holds a boolean, which cannot be in {storage}", ty.id),
    }
    Ok(())
}

fn pointers(cx: &Context, storage: S, ty: &Type) -> Check {
    ensure!(
        !ty.holds(Contains::FIXED_POINTER),
        "a variable can only hold logical pointers into StorageBuffer or Workgroup"
    );
    let needed = if ty.holds(Contains::WORKGROUP_POINTER) {
        C::VariablePointers
    } else {
        C::VariablePointersStorageBuffer
    };
    ensure!(cx.has(needed), "a variable that holds this pointer needs the {needed} capability");
    ensure!(
        matches!(storage, S::Function | S::Private),
        "a logical pointer can only be held in Function or Private, not {storage}"
    );
    Ok(())
}

fn long_vectors(cx: &Context, storage: S, ty: &Type) -> Check {
    let is_buffer = matches!(
        storage,
        S::Uniform | S::StorageBuffer | S::PushConstant | S::ShaderRecordBufferKHR
    );
    ensure!(
        !ty.holds(Contains::LONG_VECTOR) || is_buffer || storage == S::Workgroup,
        vuid "Type-12297",
        "a vector of more than four components cannot be in {storage}"
    );
    ensure!(
        !(ty.holds(Contains::SPEC_SIZED_VECTOR) && (is_buffer || storage == S::Workgroup && cx.is_block(ty.id))),
        vuid "Function-12294",
        "a vector whose size awaits specialisation cannot be in a block"
    );
    Ok(())
}

/// The capability that lets a storage class hold 8- or 16-bit values without arithmetic on them.
pub(super) fn small_access(storage: S, width: u32) -> Option<C> {
    Some(match (storage, width) {
        (S::StorageBuffer | S::PhysicalStorageBuffer, 8) => C::StorageBuffer8BitAccess,
        (S::StorageBuffer | S::PhysicalStorageBuffer, _) => C::StorageBuffer16BitAccess,
        (S::Uniform, 8) => C::UniformAndStorageBuffer8BitAccess,
        (S::Uniform, _) => C::UniformAndStorageBuffer16BitAccess,
        (S::PushConstant, 8) => C::StoragePushConstant8,
        (S::PushConstant, _) => C::StoragePushConstant16,
        (S::Workgroup, 8) => C::WorkgroupMemoryExplicitLayout8BitAccessKHR,
        (S::Workgroup, _) => C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
        (S::Input | S::Output, 16) => C::StorageInputOutput16,
        _ => return None,
    })
}

fn small_types(cx: &Context, storage: S, ty: &Type) -> Check {
    let storage = if storage == S::Uniform && cx.is_decorated(ty.innermost, D::BufferBlock) {
        S::StorageBuffer
    } else {
        storage
    };
    for (part, width, arithmetic) in [
        (Contains::INT8, 8, C::Int8),
        (Contains::INT16, 16, C::Int16),
        (Contains::FLOAT16, 16, C::Float16),
    ] {
        if ty.holds(part) && !cx.has(arithmetic) {
            let Some(access) = small_access(storage, width) else {
                bail!("a {width}-bit value in {storage} needs the {arithmetic} capability");
            };
            ensure!(
                cx.has(access),
                "a {width}-bit value in {storage} needs the {arithmetic} or {access} capability"
            );
        }
    }
    Ok(())
}

/// What Vulkan binds to each storage class.
fn vulkan_type(cx: &Context, storage: S, ty: &Type) -> Check {
    let one = if ty.is_array() { cx.ty(ty.element) } else { ty };
    match storage {
        _ if ty.id == Id::NONE => {}
        S::UniformConstant => {
            let is_handle = matches!(
                one.op,
                Op::TypeImage
                    | Op::TypeSampler
                    | Op::TypeSampledImage
                    | Op::TypeAccelerationStructureKHR
                    | Op::TypeTensorARM
            );
            ensure!(is_handle, vuid "UniformConstant-04655", "{storage} holds an opaque handle or an array of them, not {}", ty.id);
        }
        S::Uniform | S::StorageBuffer => {
            ensure!(one.op == Op::TypeStruct, vuid "Uniform-06807", "{storage} holds a structure or an array of them, not {}", ty.id);
        }
        S::PushConstant => {
            ensure!(ty.op == Op::TypeStruct, vuid "PushConstant-06808", "{storage} holds a structure, not {}", ty.id)
        }
        S::Input | S::Output => {
            ensure!(!ty.holds(Contains::BFLOAT16), vuid "OpTypeFloat-10370", "BFloat16 cannot be in {storage}");
            ensure!(!ty.holds(Contains::FLOAT8), vuid "OpTypeFloat-10823", "an 8-bit float cannot be in {storage}");
        }
        _ => {}
    }
    Ok(())
}

fn tile_image(cx: &Context, ty: &Type) -> Check {
    let image = cx.def(ty.innermost);
    let is_tile = image.op == Op::TypeImage && Dim(image.word(1)) == Dim::TileImageDataEXT;
    ensure!(is_tile, vuid "None-08724", "TileImageEXT holds images of TileImageDataEXT, not {}", ty.id);
    Ok(())
}

fn tile_attachment(cx: &Context, inst: Inst, ty: &Type) -> Check {
    let id = inst.result;
    if ty.op == Op::TypeImage {
        ensure!(Dim(cx.def(ty.id).word(1)) == Dim::Dim2D, vuid "OpTypeImage-10693", "a tile attachment must be a 2D image");
    }
    let is_bound = cx.is_decorated(id, D::DescriptorSet) && cx.is_decorated(id, D::Binding);
    ensure!(is_bound, vuid "TileAttachmentQCOM-10695", "a tile attachment needs a DescriptorSet and a Binding");
    let loads = cx.users(id).filter(|(user, _)| user.op == Op::Load);
    let mut users = loads.flat_map(|(load, _)| cx.users(load.result));
    let is_queried = users.any(|(user, _)| {
        user.class() == Class::Image && user.op.name().starts_with("OpImageQuery")
    });
    ensure!(!is_queried, vuid "TileAttachmentQCOM-10697", "a tile attachment cannot be queried");
    Ok(())
}

fn runtime_array(cx: &Context, storage: S, ty: &Type) -> Check {
    if ty.op == Op::TypeRuntimeArray {
        let is_bound = matches!(storage, S::StorageBuffer | S::Uniform | S::UniformConstant);
        ensure!(is_bound, vuid "OpTypeRuntimeArray-04680", "a variable in {storage} cannot be a runtime array");
        ensure!(
            cx.has(C::RuntimeDescriptorArray),
            vuid "OpTypeRuntimeArray-04680",
            "a variable that is a runtime array needs the RuntimeDescriptorArray capability"
        );
    }
    if cx.members(ty).last().is_some_and(|&last| cx.op(Id(last)) == Op::TypeRuntimeArray) {
        let fits = storage == S::Uniform
            || storage == S::StorageBuffer && cx.is_decorated(ty.id, D::Block);
        ensure!(fits, vuid "OpTypeRuntimeArray-04680", "{} ends in a runtime array, so it must be a storage or uniform buffer's block", ty.id);
    }
    Ok(())
}
