//! Vulkan's rules for explicit layout: which memory has one, and which must not.

mod measure;

use rustc_hash::FxHashSet;
use sinopia_layout::Rules;
use sinopia_spirv_grammar::{Capability, Decoration as D, Op, StorageClass as S, Version};
use smallvec::SmallVec;

use self::measure::{Scheme, measure};
use crate::context::{Contains, Context, Id, Inst, Type};
use crate::fault::{Check, ensure};
use crate::{Remedy, Rule};

/// A type that some instruction reads or writes as explicitly laid out memory.
#[derive(Clone, Copy)]
struct Root {
    ty: Id,
    storage: S,
}

pub(super) fn check_module(cx: &Context) {
    if !cx.is_vulkan() || cx.options.skip_block_layout {
        return;
    }
    let mut roots = roots(cx);
    roots.sort_by_key(|&root| rules_of(cx, root) as u8);
    for alike in roots.chunk_by(|&a, &b| rules_of(cx, a) == rules_of(cx, b)) {
        check_roots(cx, alike, rules_of(cx, alike[0]));
    }
}

/// A variable whose type has layout decorations cannot be where the driver chooses the layout.
pub(super) fn ensure_explicit(cx: &Context, storage: S, ty: &Type) -> Check {
    let is_implicit = match storage {
        S::Function | S::Private => cx.version > Version::V1_4,
        S::Workgroup => !cx.is_decorated(ty.id, D::Block),
        S::UniformConstant => true,
        _ => false,
    };
    ensure!(!is_implicit, vuid "None-10684", "{} has offsets, strides or Block, but this variable in {storage} has no explicit layout", ty.id);
    Ok(())
}

fn roots(cx: &Context) -> SmallVec<[Root; 8]> {
    let mut roots = SmallVec::new();
    let mut add = |ty: Id, storage: S| {
        // An array of blocks is one of descriptors, with no layout of its own.
        let ty = Some(cx.ty(ty).innermost)
            .filter(|&inner| cx.is_block(inner) && storage != S::PhysicalStorageBuffer)
            .unwrap_or(ty);
        roots.push(Root { ty, storage });
    };
    for &variable in &cx.globals {
        let (ty, storage) = (cx.data_type(variable), S(variable.word(0)));
        let is_laid_out =
            matches!(storage, S::Uniform | S::StorageBuffer | S::PushConstant | S::Workgroup);
        if is_laid_out && ty.holds(Contains::BLOCK) {
            add(ty.id, storage);
        }
    }
    if cx.has_any(&[Capability::UntypedPointersKHR, Capability::PhysicalStorageBufferAddresses]) {
        for inst in cx.instructions() {
            let (pointer, ty) = match inst.op {
                Op::TypePointer if S(inst.word(0)) == S::PhysicalStorageBuffer => {
                    (cx.ty(inst.result), inst.id(1))
                }
                Op::BufferPointerEXT => (cx.ty(inst.result_type), cx.ty(inst.result_type).element),
                Op::Load => (cx.type_of(inst.id(0)), inst.result_type),
                Op::Store => (cx.type_of(inst.id(0)), cx.type_of(inst.id(1)).id),
                Op::UntypedAccessChainKHR
                | Op::UntypedInBoundsAccessChainKHR
                | Op::UntypedPtrAccessChainKHR
                | Op::UntypedInBoundsPtrAccessChainKHR
                | Op::UntypedArrayLengthKHR => (cx.type_of(inst.id(1)), inst.id(0)),
                _ => continue,
            };
            // Descriptors have a layout only in a heap.
            let is_laid_out = pointer.storage == S::UniformConstant
                || inst.op == Op::BufferPointerEXT
                || !cx.ty(ty).holds(Contains::DESCRIPTOR);
            if is_laid_out
                && (pointer.op == Op::TypeUntypedPointerKHR
                    || !matches!(inst.op, Op::Load | Op::Store))
            {
                add(ty, pointer.storage);
            }
        }
    }
    roots
}

fn rules_of(cx: &Context, Root { ty, storage }: Root) -> Rules {
    let options = cx.options;
    match storage {
        S::Workgroup if options.workgroup_scalar_block_layout => Rules::Scalar,
        S::Workgroup => Rules::Std430,
        _ if options.scalar_block_layout => Rules::Scalar,
        S::Uniform
            if !cx.ty(ty).holds(Contains::BUFFER_BLOCK)
                && !options.uniform_buffer_standard_layout =>
        {
            Rules::Std140
        }
        _ => Rules::Std430,
    }
}

fn check_roots(cx: &Context, roots: &[Root], rules: Rules) {
    let is_relaxed = cx.options.relax_block_layout || cx.options.environment.release() >= 11;
    let faults_under = |rules, is_relaxed| measure(cx, roots, Scheme { rules, is_relaxed });
    let faults = faults_under(rules, is_relaxed);
    if faults.is_empty() {
        return;
    }
    // To name a feature that helps, try each in turn, from the most widely supported.
    let still_wrong = |rules, is_relaxed| {
        faults_under(rules, is_relaxed)
            .into_iter()
            .map(|(root, _)| root.ty)
            .collect::<FxHashSet<_>>()
    };
    let standard = if rules == Rules::Std140 { Rules::Std430 } else { rules };
    let (relaxed, standard, scalar) = (
        still_wrong(rules, true),
        still_wrong(standard, is_relaxed),
        still_wrong(Rules::Scalar, true),
    );
    for (root, fault) in faults {
        let scalar_remedy = match root.storage {
            S::Workgroup => Remedy::feature(
                "workgroupMemoryExplicitLayoutScalarBlockLayout",
                "--workgroup-scalar-block-layout",
            ),
            _ => Remedy::feature("scalarBlockLayout", "--scalar-block-layout"),
        };
        let remedies = [
            (&relaxed, Remedy::feature("VK_KHR_relaxed_block_layout", "--relax-block-layout")),
            (
                &standard,
                Remedy::feature("uniformBufferStandardLayout", "--uniform-buffer-standard-layout"),
            ),
            (&scalar, scalar_remedy),
        ];
        let fault = match remedies.into_iter().find(|(wrong, _)| !wrong.contains(&root.ty)) {
            Some((_, remedy)) => fault.remedy(remedy),
            None => fault,
        };
        cx.report(Inst::NONE, Rule::BlockLayout, Err(fault));
    }
}
