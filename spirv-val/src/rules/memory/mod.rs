//! Variables, pointers and memory instructions (section 3.3.8).

pub(super) mod access;
pub(super) mod chains;
mod operands;
mod pointers;
pub(super) mod variables;

use sinopia_spirv_grammar::StorageClass as S;

pub(crate) use self::operands::{Access, memory_operands};
pub(crate) use self::pointers::ensure_variable_pointers;
use crate::Rule;
use crate::context::{Context, Inst, Stages};
use crate::fault::{Check, ensure_within, standalone};

pub(super) fn check_module(cx: &Context) {
    let limits = &cx.options.limits;
    cx.report(
        Inst::NONE,
        Rule::Limit,
        ensure_within(
            cx.globals.len(),
            limits.global_variables,
            "global variables",
            "--max-global-variables",
        ),
    );
    cx.report(
        Inst::NONE,
        Rule::Limit,
        ensure_within(
            cx.local_variables,
            limits.local_variables,
            "local variables",
            "--max-local-variables",
        ),
    );
    for used in &cx.global_uses {
        let inst = Inst { offset: used.offset, ..Inst::NONE };
        cx.report(inst, Rule::EntryPointLimit, check_stage(cx, inst, cx.type_of(used.id).storage));
    }
    pointers::check_module(cx);
}

/// Some storage classes exist only in some execution models.
#[inline]
fn check_stage(cx: &Context, inst: Inst, storage: S) -> Check {
    let hits = Stages::ANY_HIT | Stages::CLOSEST_HIT;
    let (allowed, vuid) = match storage {
        S::Output if cx.is_vulkan() => {
            (!(Stages::COMPUTE | Stages::RAY_TRACING), Some(standalone!("None-04644")))
        }
        S::Workgroup if cx.is_vulkan() => (Stages::WORKGROUP, Some(standalone!("None-04645"))),
        S::TileImageEXT => (Stages::FRAGMENT, Some(standalone!("None-08720"))),
        S::RayPayloadKHR => (Stages::TRACING, Some(standalone!("RayPayloadKHR-04698"))),
        S::IncomingRayPayloadKHR => {
            (hits | Stages::MISS, Some(standalone!("IncomingRayPayloadKHR-04699")))
        }
        S::HitAttributeKHR => {
            (hits | Stages::INTERSECTION, Some(standalone!("HitAttributeKHR-04701")))
        }
        S::CallableDataKHR => {
            (Stages::TRACING | Stages::CALLABLE, Some(standalone!("CallableDataKHR-04704")))
        }
        S::IncomingCallableDataKHR => {
            (Stages::CALLABLE, Some(standalone!("IncomingCallableDataKHR-04705")))
        }
        S::ShaderRecordBufferKHR => {
            (Stages::RAY_TRACING, Some(standalone!("ShaderRecordBufferKHR-07119")))
        }
        S::HitObjectAttributeNV | S::HitObjectAttributeEXT => (Stages::TRACING, None),
        S::TaskPayloadWorkgroupEXT => (Stages::TASK_EXT | Stages::MESH_EXT, None),
        _ => return Ok(()),
    };
    cx.only_in(inst, allowed, format_args!("the {storage} storage class"))
        .map_err(|fault| fault.maybe_vuid(vuid))
}
