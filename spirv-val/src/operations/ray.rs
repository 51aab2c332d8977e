//! Ray tracing, ray queries and hit objects. Nearly all of it is a table of signatures.

use sinopia_spirv_grammar::{Capability, Op, RayFlags, StorageClass};

use super::signature::Want::{self, Any, Array, Is, Opaque, PointerTo, Transform, VariableIn};
use super::signature::{BOOL, FLOAT, INT, UINT, VEC3};
use crate::context::{Context, Inst, Stages};
use crate::fault::{Check, ensure};
use crate::shape::Shape;

const SCENE: Want = Opaque(Op::TypeAccelerationStructureKHR);
const QUERY: Want = PointerTo(Op::TypeRayQueryKHR);
const INTERSECTION: Want = Want::Constant(Shape::INT32);
const PAYLOAD: Want =
    VariableIn(&[StorageClass::RayPayloadKHR, StorageClass::IncomingRayPayloadKHR]);
const CALLABLE_DATA: Want =
    VariableIn(&[StorageClass::CallableDataKHR, StorageClass::IncomingCallableDataKHR]);
const NV_ATTRIBUTES: Want = VariableIn(&[StorageClass::HitObjectAttributeNV]);
const ATTRIBUTES: Want = VariableIn(&[StorageClass::HitObjectAttributeEXT]);
const TRIANGLE: Want = Array(Shape::FLOAT32.vector(3), Some(3));
const SEGMENT_ENDS: Want = Array(Shape::FLOAT.vector(3), Some(2));
const SEGMENT_RADII: Want = Array(Shape::FLOAT, Some(2));

type Signature = (Want, &'static [Want]);

/// Checks an instruction of the ray extensions; `None` for any other.
pub(super) fn check(cx: &Context, inst: Inst) -> Option<Check> {
    if let Some(((result, operands), stages)) = pipeline(inst.op) {
        let checked = cx.signature(inst, result, operands).and_then(|()| flags(cx, inst));
        return Some(checked.and_then(|()| cx.only_in(inst, stages, inst.op)));
    }
    if let Some((result, operands)) = query(inst.op) {
        return Some(
            object(cx, inst)
                .and_then(|()| cx.signature(inst, result, operands))
                .and_then(|()| flags(cx, inst)),
        );
    }
    hit_object(inst.op).map(|signature| check_hit_object(cx, inst, signature))
}

fn pipeline(op: Op) -> Option<(Signature, Stages)> {
    Some(match op {
        Op::TraceRayKHR => (
            (Any, &[SCENE, INT, INT, INT, INT, INT, VEC3, FLOAT, VEC3, FLOAT, PAYLOAD]),
            Stages::TRACING,
        ),
        Op::ExecuteCallableKHR => {
            ((Any, &[UINT, CALLABLE_DATA]), Stages::TRACING | Stages::CALLABLE)
        }
        Op::ReportIntersectionKHR => ((BOOL, &[FLOAT, UINT]), Stages::INTERSECTION),
        Op::IgnoreIntersectionKHR | Op::TerminateRayKHR => ((Any, &[]), Stages::ANY_HIT),
        Op::ReorderThreadWithHintNV | Op::ReorderThreadWithHintEXT => {
            ((Any, &[INT, INT]), Stages::RAY_GENERATION)
        }
        _ => return None,
    })
}

fn query(op: Op) -> Option<Signature> {
    let result = match op {
        Op::RayQueryInitializeKHR => {
            return Some((Any, &[QUERY, SCENE, INT, INT, VEC3, FLOAT, VEC3, FLOAT]));
        }
        Op::RayQueryGenerateIntersectionKHR => return Some((Any, &[QUERY, FLOAT])),
        Op::RayQueryTerminateKHR | Op::RayQueryConfirmIntersectionKHR => Any,
        Op::RayQueryProceedKHR
        | Op::RayQueryGetIntersectionFrontFaceKHR
        | Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR
        | Op::RayQueryIsSphereHitNV
        | Op::RayQueryIsLSSHitNV => BOOL,
        Op::RayQueryGetIntersectionTypeKHR
        | Op::RayQueryGetRayFlagsKHR
        | Op::RayQueryGetIntersectionInstanceCustomIndexKHR
        | Op::RayQueryGetIntersectionInstanceIdKHR
        | Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        | Op::RayQueryGetIntersectionGeometryIndexKHR
        | Op::RayQueryGetIntersectionPrimitiveIndexKHR
        | Op::RayQueryGetIntersectionClusterIdNV => INT,
        Op::RayQueryGetRayTMinKHR
        | Op::RayQueryGetIntersectionTKHR
        | Op::RayQueryGetIntersectionSphereRadiusNV
        | Op::RayQueryGetIntersectionLSSHitValueNV => FLOAT,
        Op::RayQueryGetIntersectionObjectRayDirectionKHR
        | Op::RayQueryGetIntersectionObjectRayOriginKHR
        | Op::RayQueryGetWorldRayDirectionKHR
        | Op::RayQueryGetWorldRayOriginKHR
        | Op::RayQueryGetIntersectionSpherePositionNV => VEC3,
        Op::RayQueryGetIntersectionBarycentricsKHR => Is(Shape::FLOAT32.vector(2)),
        Op::RayQueryGetIntersectionObjectToWorldKHR
        | Op::RayQueryGetIntersectionWorldToObjectKHR => Transform,
        Op::RayQueryGetIntersectionTriangleVertexPositionsKHR => TRIANGLE,
        Op::RayQueryGetIntersectionLSSPositionsNV => SEGMENT_ENDS,
        Op::RayQueryGetIntersectionLSSRadiiNV => SEGMENT_RADII,
        _ => return None,
    };
    Some((result, &[QUERY, INTERSECTION]))
}

/// The result, and the operands after the hit object.
fn hit_object(op: Op) -> Option<Signature> {
    let operands: &[_] = match op {
        Op::HitObjectRecordEmptyNV | Op::HitObjectRecordEmptyEXT => &[],
        Op::HitObjectExecuteShaderNV
        | Op::HitObjectExecuteShaderEXT
        | Op::HitObjectReorderExecuteShaderEXT => &[PAYLOAD, INT, INT],
        Op::ReorderThreadWithHitObjectNV | Op::ReorderThreadWithHitObjectEXT => &[INT, INT],
        Op::HitObjectSetShaderBindingTableRecordIndexEXT => &[INT],
        Op::HitObjectGetAttributesNV => &[NV_ATTRIBUTES],
        Op::HitObjectGetAttributesEXT => &[ATTRIBUTES],
        Op::HitObjectRecordFromQueryEXT => &[QUERY, INT, ATTRIBUTES, UINT],
        Op::HitObjectRecordMissNV => &[UINT, VEC3, FLOAT, VEC3, FLOAT],
        Op::HitObjectRecordMissEXT | Op::HitObjectRecordMissMotionEXT => {
            &[INT, UINT, VEC3, FLOAT, VEC3, FLOAT, FLOAT]
        }
        Op::HitObjectRecordHitNV => {
            &[SCENE, INT, INT, INT, UINT, UINT, UINT, VEC3, FLOAT, VEC3, FLOAT, NV_ATTRIBUTES]
        }
        Op::HitObjectRecordHitWithIndexNV => {
            &[SCENE, INT, INT, INT, UINT, UINT, VEC3, FLOAT, VEC3, FLOAT, NV_ATTRIBUTES]
        }
        Op::HitObjectTraceRayNV
        | Op::HitObjectTraceRayEXT
        | Op::HitObjectTraceReorderExecuteEXT => {
            &[SCENE, INT, INT, UINT, UINT, UINT, VEC3, FLOAT, VEC3, FLOAT, PAYLOAD, INT, INT]
        }
        Op::HitObjectTraceRayMotionNV
        | Op::HitObjectTraceRayMotionEXT
        | Op::HitObjectTraceMotionReorderExecuteEXT => {
            &[SCENE, INT, INT, UINT, UINT, UINT, VEC3, FLOAT, VEC3, FLOAT, FLOAT, PAYLOAD, INT, INT]
        }
        _ => return hit_object_property(op).map(|result| (result, &[][..])),
    };
    Some((Any, operands))
}

fn hit_object_property(op: Op) -> Option<Want> {
    Some(match op {
        Op::HitObjectIsEmptyNV | Op::HitObjectIsEmptyEXT => BOOL,
        Op::HitObjectIsHitNV | Op::HitObjectIsHitEXT => BOOL,
        Op::HitObjectIsMissNV | Op::HitObjectIsMissEXT => BOOL,
        Op::HitObjectIsSphereHitNV | Op::HitObjectIsLSSHitNV => BOOL,
        Op::HitObjectGetHitKindNV | Op::HitObjectGetHitKindEXT => INT,
        Op::HitObjectGetPrimitiveIndexNV | Op::HitObjectGetPrimitiveIndexEXT => INT,
        Op::HitObjectGetGeometryIndexNV | Op::HitObjectGetGeometryIndexEXT => INT,
        Op::HitObjectGetInstanceIdNV | Op::HitObjectGetInstanceIdEXT => INT,
        Op::HitObjectGetInstanceCustomIndexNV | Op::HitObjectGetInstanceCustomIndexEXT => INT,
        Op::HitObjectGetShaderBindingTableRecordIndexNV
        | Op::HitObjectGetShaderBindingTableRecordIndexEXT => INT,
        Op::HitObjectGetRayFlagsEXT | Op::HitObjectGetClusterIdNV => INT,
        Op::HitObjectGetCurrentTimeNV | Op::HitObjectGetCurrentTimeEXT => FLOAT,
        Op::HitObjectGetRayTMinNV | Op::HitObjectGetRayTMinEXT => FLOAT,
        Op::HitObjectGetRayTMaxNV | Op::HitObjectGetRayTMaxEXT => FLOAT,
        Op::HitObjectGetSphereRadiusNV => FLOAT,
        Op::HitObjectGetObjectRayOriginNV | Op::HitObjectGetObjectRayOriginEXT => VEC3,
        Op::HitObjectGetObjectRayDirectionNV | Op::HitObjectGetObjectRayDirectionEXT => VEC3,
        Op::HitObjectGetWorldRayOriginNV | Op::HitObjectGetWorldRayOriginEXT => VEC3,
        Op::HitObjectGetWorldRayDirectionNV | Op::HitObjectGetWorldRayDirectionEXT => VEC3,
        Op::HitObjectGetSpherePositionNV => VEC3,
        Op::HitObjectGetObjectToWorldNV | Op::HitObjectGetObjectToWorldEXT => Transform,
        Op::HitObjectGetWorldToObjectNV | Op::HitObjectGetWorldToObjectEXT => Transform,
        Op::HitObjectGetShaderRecordBufferHandleNV
        | Op::HitObjectGetShaderRecordBufferHandleEXT => Is(Shape::INT32.vector(2)),
        Op::HitObjectGetIntersectionTriangleVertexPositionsEXT => TRIANGLE,
        Op::HitObjectGetLSSPositionsNV => SEGMENT_ENDS,
        Op::HitObjectGetLSSRadiiNV => SEGMENT_RADII,
        _ => return None,
    })
}

fn check_hit_object(cx: &Context, inst: Inst, (result, operands): Signature) -> Check {
    let name = inst.op.name();
    let kind = if name.ends_with("NV") { Op::TypeHitObjectNV } else { Op::TypeHitObjectEXT };
    cx.signature(inst, result, &[PointerTo(kind)])?;
    cx.operands_fit(inst, 1, operands)?;
    let reorders = name.contains("Reorder");
    // A reordering instruction's operands end with an optional hint and its count of bits.
    ensure!(
        !reorders || inst.args.len() != operands.len(),
        "{name} takes Hint and Bits together, or neither"
    );
    cx.only_in(inst, if reorders { Stages::RAY_GENERATION } else { Stages::TRACING }, inst.op)
}

/// A query is named by its declaration, or as an element of one.
fn object(cx: &Context, inst: Inst) -> Check {
    let id = inst.id(0);
    ensure!(
        matches!(
            cx.op(id),
            Op::Variable | Op::FunctionParameter | Op::AccessChain | Op::InBoundsAccessChain
        ),
        "{} must be a variable, a parameter or an access chain, but {id} is not",
        cx.label(inst, 0)
    );
    Ok(())
}

fn flags(cx: &Context, inst: Inst) -> Check {
    let flags = match inst.op {
        Op::TraceRayKHR => inst.id(1),
        Op::RayQueryInitializeKHR => inst.id(2),
        _ => return Ok(()),
    };
    let forces_two_states = RayFlags(cx.constant_u32(flags).unwrap_or(0))
        .intersects(RayFlags::ForceOpacityMicromap2StateKHR);
    ensure!(
        !forces_two_states || cx.has(Capability::RayTracingOpacityMicromapKHR),
        "the ForceOpacityMicromap2StateKHR ray flag needs the RayTracingOpacityMicromapKHR capability"
    );
    Ok(())
}
