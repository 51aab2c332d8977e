//! One row for each built-in, from Vulkan's chapter "Built-In Variables".
//!
//! A row gives the stages that read and write it, its type, and the numbers of its VUIDs in the
//! order *stage, storage class, type*. A number of 0 means that Vulkan has none.

use sinopia_spirv_grammar::{BuiltIn as B, Capability, ExecutionMode as Mode};

use super::row::{Arrayed, Row, Vuids};
use crate::context::Stages as S;
use crate::operations::signature::Want::{self, Any, Array, Is, Transform};
use crate::operations::signature::{BOOL, FLOAT, INT, VEC3};
use crate::shape::Shape;

const VEC2: Want = Is(Shape::FLOAT32.vector(2));
const VEC4: Want = Is(Shape::FLOAT32.vector(4));
const IVEC2: Want = Is(Shape::INT32.vector(2));
const IVEC3: Want = Is(Shape::INT32.vector(3));
const IVEC4: Want = Is(Shape::INT32.vector(4));
const UVEC2: Want = Is(Shape::UINT32.vector(2));
const UVEC3: Want = Is(Shape::UINT32.vector(3));
const INTS: Want = Array(Shape::INT32, None);
const FLOATS: Want = Array(Shape::FLOAT32, None);
const VEC4S: Want = Array(Shape::FLOAT32.vector(4), None);

const fn floats(count: u32) -> Want {
    Array(Shape::FLOAT32, Some(count))
}

const fn points(count: u32) -> Want {
    Array(Shape::FLOAT32.vector(3), Some(count))
}

const ALL: S = S::all();
const NONE: S = S::empty();
/// The stages that take the vertices of a primitive.
const ASSEMBLED: S = S::any(&[S::TESSELLATION, S::GEOMETRY]);
/// The stages that make vertices.
const PRE_RASTER: S = S::any(&[S::VERTEX, ASSEMBLED, S::MESH]);
/// Those of them that can come last.
const LAST_PRE_RASTER: S = PRE_RASTER.difference(S::TESS_CONTROL);
const PRE_RASTER_NV: S = PRE_RASTER.difference(S::MESH_EXT);
const NV_WORKGROUP: S = S::any(&[S::TASK_NV, S::MESH_NV]);
const HIT: S = S::any(&[S::ANY_HIT, S::CLOSEST_HIT]);
const INSTANCE: S = S::any(&[HIT, S::INTERSECTION]);
const RAY: S = S::any(&[INSTANCE, S::MISS]);
const TILED: S = S::any(&[S::FRAGMENT, S::COMPUTE]);

/// The stages that only one of these capabilities opens to a built-in.
const EARLY: S = S::any(&[S::VERTEX, S::TESS_EVALUATION]);
const LAYER: &[Capability] = &[Capability::ShaderViewportIndexLayerEXT, Capability::ShaderLayer];
const VIEWPORT: &[Capability] =
    &[Capability::ShaderViewportIndexLayerEXT, Capability::ShaderViewportIndex];
const PRIMITIVES: &[Capability] = &[
    Capability::Geometry,
    Capability::Tessellation,
    Capability::MeshShadingEXT,
    Capability::MeshShadingNV,
];

const fn input(stages: S, ty: Want, vuids: [u16; 3]) -> Row {
    Row::new(stages, NONE, ty, vuids)
}

const fn output(stages: S, ty: Want, vuids: [u16; 3]) -> Row {
    Row::new(NONE, stages, ty, vuids)
}

/// `wrong_way` has the VUIDs for an `Input` in a stage that only writes it, and for the reverse.
const fn both(read: S, written: S, ty: Want, vuids: [u16; 3], wrong_way: [u16; 2]) -> Row {
    let row = Row::new(read, written, ty, vuids);
    Row { vuids: Vuids { not_input: wrong_way[0], not_output: wrong_way[1], ..row.vuids }, ..row }
}

/// The VUIDs for a mesh shader's output: its `PerPrimitiveEXT`, its type, and its length alone and
/// in a block.
const fn per_primitive([decoration, ty, length, block_length]: [u16; 4]) -> Arrayed {
    Arrayed::PerPrimitive { decoration, ty, length, block_length }
}

const fn indices(
    component: Shape,
    mode: Mode,
    [stage, mode_vuid, storage, ty, length]: [u16; 5],
) -> Row {
    output(S::MESH_EXT, Array(component, None), [stage, storage, ty])
        .mode(mode, mode_vuid)
        .arrayed(Arrayed::Indices { length })
}

/// `None` for the built-ins of OpenCL kernels, on which Vulkan is silent.
#[rustfmt::skip]
pub(super) const fn row(built_in: B) -> Option<Row> {
    Some(match built_in {
        // Vertices
        B::Position => both(ASSEMBLED, PRE_RASTER, VEC4, [4318, 4320, 4321], [4319, 0]).arrayed(Arrayed::PerVertex),
        B::PointSize => both(ASSEMBLED.union(S::MESH), PRE_RASTER, FLOAT, [4314, 4316, 4317], [4315, 0]).arrayed(Arrayed::PerVertex),
        B::ClipDistance => both(ASSEMBLED.union(S::FRAGMENT), PRE_RASTER, FLOATS, [4187, 4190, 4191], [4188, 4189]).arrayed(Arrayed::PerVertex),
        B::CullDistance => both(ASSEMBLED.union(S::FRAGMENT), PRE_RASTER, FLOATS, [4196, 4199, 4200], [4197, 4198]).arrayed(Arrayed::PerVertex),
        B::VertexId => Row::new(NONE, NONE, Any, [0; 3]),
        B::VertexIndex => input(S::VERTEX, INT, [4398, 4399, 4400]),
        B::InstanceIndex => input(S::VERTEX, INT, [4263, 4264, 4265]),
        B::BaseVertex => input(S::VERTEX, INT, [4184, 4185, 4186]),
        B::BaseInstance => input(S::VERTEX, INT, [4181, 4182, 4183]),
        B::DrawIndex => input(S::any(&[S::VERTEX, S::TASK, S::MESH]), INT, [4207, 4208, 4209]),
        B::DeviceIndex => input(ALL, INT, [0, 4205, 4206]),
        B::ViewIndex => input(ALL.difference(S::COMPUTE), INT, [4401, 4402, 4403]),

        // Primitives
        B::PrimitiveId => both(S::any(&[ASSEMBLED, S::FRAGMENT, S::MESH, INSTANCE]), S::GEOMETRY.union(S::MESH), INT, [4330, 0, 4337], [4336, 4334])
            .arrayed(per_primitive([7040, 10595, 10596, 10597])).enabled(S::FRAGMENT, PRIMITIVES, 4333),
        B::Layer => both(S::FRAGMENT, LAST_PRE_RASTER, INT, [4272, 0, 4276], [4274, 4275])
            .arrayed(per_primitive([7039, 10592, 10593, 10594])).enabled(EARLY, LAYER, 4273),
        B::ViewportIndex => both(S::FRAGMENT, LAST_PRE_RASTER, INT, [4404, 0, 4408], [4406, 4407])
            .arrayed(per_primitive([7060, 10601, 10602, 10603])).enabled(EARLY, VIEWPORT, 4405),
        B::PrimitiveShadingRateKHR => output(S::any(&[S::VERTEX, S::GEOMETRY, S::MESH]), INT, [4484, 4485, 4486])
            .arrayed(per_primitive([7059, 10598, 10599, 10600])),
        B::CullPrimitiveEXT => output(S::MESH_EXT, BOOL, [7034, 7035, 7036]).arrayed(per_primitive([7038, 7036, 10589, 10590])),
        B::PrimitivePointIndicesEXT => indices(Shape::INT32, Mode::OutputPoints, [7041, 7042, 7043, 7044, 7046]),
        B::PrimitiveLineIndicesEXT => indices(Shape::INT32.vector(2), Mode::OutputLinesEXT, [7047, 7048, 7049, 7050, 7052]),
        B::PrimitiveTriangleIndicesEXT => indices(Shape::INT32.vector(3), Mode::OutputTrianglesEXT, [7053, 7054, 7055, 7056, 7058]),

        // Tessellation and geometry
        B::InvocationId => input(S::TESS_CONTROL.union(S::GEOMETRY), INT, [4257, 4258, 4259]),
        B::PatchVertices => input(S::TESSELLATION, INT, [4308, 4309, 4310]),
        B::TessCoord => input(S::TESS_EVALUATION, VEC3, [4387, 4388, 4389]),
        B::TessLevelOuter => both(S::TESS_EVALUATION, S::TESS_CONTROL, floats(4), [4390, 0, 4393], [4391, 4392]),
        B::TessLevelInner => both(S::TESS_EVALUATION, S::TESS_CONTROL, floats(2), [4394, 0, 4397], [4395, 4396]),

        // Fragments
        B::FragCoord => input(S::FRAGMENT, VEC4, [4210, 4211, 4212]),
        B::FragDepth => output(S::FRAGMENT, FLOAT, [4213, 4214, 4215]).mode(Mode::DepthReplacing, 4216),
        B::FragStencilRefEXT => output(S::FRAGMENT, Is(Shape::INT), [4223, 4224, 4225]),
        B::FragInvocationCountEXT => input(S::FRAGMENT, INT, [4217, 4218, 4219]),
        B::FragSizeEXT => input(S::FRAGMENT, IVEC2, [4220, 4221, 4222]),
        B::FrontFacing => input(S::FRAGMENT, BOOL, [4229, 4230, 4231]),
        B::FullyCoveredEXT => input(S::FRAGMENT, BOOL, [4232, 4233, 4234]),
        B::HelperInvocation => input(S::FRAGMENT, BOOL, [4239, 4240, 4241]),
        B::PointCoord => input(S::FRAGMENT, VEC2, [4311, 4312, 4313]),
        B::SampleId => input(S::FRAGMENT, INT, [4354, 4355, 4356]),
        B::SampleMask => both(S::FRAGMENT, S::FRAGMENT, INTS, [4357, 4358, 4359], [0; 2]),
        B::SamplePosition => input(S::FRAGMENT, VEC2, [4360, 4361, 4362]),
        B::ShadingRateKHR => input(S::FRAGMENT, INT, [4490, 4491, 4492]),
        B::BaryCoordKHR => input(S::FRAGMENT, VEC3, [4154, 4155, 4156]),
        B::BaryCoordNoPerspKHR => input(S::FRAGMENT, VEC3, [4160, 4161, 4162]),
        B::TileOffsetQCOM => input(TILED, UVEC2, [10626, 10627, 10628]),
        B::TileDimensionQCOM => input(TILED, UVEC3, [10629, 10630, 10631]),
        B::TileApronSizeQCOM => input(TILED, UVEC2, [10632, 10633, 10634]),

        // Workgroups and subgroups
        B::WorkgroupSize => input(S::WORKGROUP, IVEC3, [4425, 4426, 4427]),
        B::WorkgroupId => input(S::WORKGROUP, IVEC3, [4422, 4423, 4424]),
        B::NumWorkgroups => input(S::WORKGROUP, IVEC3, [4296, 4297, 4298]),
        B::GlobalInvocationId => input(S::WORKGROUP, IVEC3, [4236, 4237, 4238]),
        B::LocalInvocationId => input(S::WORKGROUP, IVEC3, [4281, 4282, 4283]),
        B::LocalInvocationIndex => input(S::WORKGROUP, INT, [4284, 4285, 4286]),
        B::NumSubgroups => input(S::WORKGROUP, INT, [4293, 4294, 4295]).never_member(),
        B::SubgroupId => input(S::WORKGROUP, INT, [4367, 4368, 4369]).never_member(),
        B::SubgroupSize => input(ALL, INT, [0, 4382, 4383]).never_member(),
        B::SubgroupLocalInvocationId => input(ALL, INT, [0, 4380, 4381]).never_member(),
        B::SubgroupEqMask => input(ALL, IVEC4, [0, 4370, 4371]).never_member(),
        B::SubgroupGeMask => input(ALL, IVEC4, [0, 4372, 4373]).never_member(),
        B::SubgroupGtMask => input(ALL, IVEC4, [0, 4374, 4375]).never_member(),
        B::SubgroupLeMask => input(ALL, IVEC4, [0, 4376, 4377]).never_member(),
        B::SubgroupLtMask => input(ALL, IVEC4, [0, 4378, 4379]).never_member(),
        B::SMCountNV => input(ALL, INT, [0, 4363, 4364]),
        B::SMIDNV => input(ALL, INT, [0, 4365, 4366]),
        B::WarpsPerSMNV => input(ALL, INT, [0, 4418, 4419]),
        B::WarpIDNV => input(ALL, INT, [0, 4420, 4421]),
        B::CoreCountARM => input(ALL, INT, [0, 7595, 7596]),
        B::CoreMaxIDARM => input(ALL, INT, [0, 7597, 7598]),
        B::CoreIDARM => input(ALL, INT, [0, 7599, 7600]),
        B::WarpMaxIDARM => input(ALL, INT, [0, 7601, 7602]),
        B::WarpIDARM => input(ALL, INT, [0, 7603, 7604]),

        // Rays
        B::LaunchIdKHR => input(S::RAY_TRACING, IVEC3, [4266, 4267, 4268]),
        B::LaunchSizeKHR => input(S::RAY_TRACING, IVEC3, [4269, 4270, 4271]),
        B::WorldRayOriginKHR => input(RAY, VEC3, [4431, 4432, 4433]),
        B::WorldRayDirectionKHR => input(RAY, VEC3, [4428, 4429, 4430]),
        B::RayTminKHR => input(RAY, FLOAT, [4351, 4352, 4353]),
        B::RayTmaxKHR => input(RAY, FLOAT, [4348, 4349, 4350]),
        B::IncomingRayFlagsKHR => input(RAY, INT, [4248, 4249, 4250]),
        B::CullMaskKHR => input(RAY, INT, [6735, 6736, 6737]),
        B::InstanceId => input(INSTANCE, INT, [4254, 4255, 4256]),
        B::InstanceCustomIndexKHR => input(INSTANCE, INT, [4251, 4252, 4253]),
        B::RayGeometryIndexKHR => input(INSTANCE, INT, [4345, 4346, 4347]),
        B::ObjectRayOriginKHR => input(INSTANCE, VEC3, [4302, 4303, 4304]),
        B::ObjectRayDirectionKHR => input(INSTANCE, VEC3, [4299, 4300, 4301]),
        B::ObjectToWorldKHR => input(INSTANCE, Transform, [4305, 4306, 4307]),
        B::WorldToObjectKHR => input(INSTANCE, Transform, [4434, 4435, 4436]),
        B::HitKindKHR => input(HIT, INT, [4242, 4243, 4244]),
        B::HitTNV => input(HIT, FLOAT, [4245, 4246, 4247]),
        B::HitTriangleVertexPositionsKHR => input(HIT, points(3), [8747, 8748, 8749]),

        // Descriptor heaps
        B::SamplerHeapEXT => input(ALL, Any, [0, 11239, 0]).heap(),
        B::ResourceHeapEXT => input(ALL, Any, [0, 11241, 0]).heap(),

        // The rest bind only under `Options::strict_built_ins`.
        B::BaryCoordNoPerspAMD => input(S::FRAGMENT, VEC2, [4157, 4158, 4159]).strict(),
        B::BaryCoordNoPerspCentroidAMD => input(S::FRAGMENT, VEC2, [4163, 4164, 4165]).strict(),
        B::BaryCoordNoPerspSampleAMD => input(S::FRAGMENT, VEC2, [4166, 4167, 4168]).strict(),
        B::BaryCoordPullModelAMD => input(S::FRAGMENT, VEC3, [4169, 4170, 4171]).strict(),
        B::BaryCoordSmoothAMD => input(S::FRAGMENT, VEC2, [4172, 4173, 4174]).strict(),
        B::BaryCoordSmoothCentroidAMD => input(S::FRAGMENT, VEC2, [4175, 4176, 4177]).strict(),
        B::BaryCoordSmoothSampleAMD => input(S::FRAGMENT, VEC2, [4178, 4179, 4180]).strict(),
        B::RemainingRecursionLevelsAMDX => input(ALL, INT, [0; 3]).strict(),
        B::ShaderIndexAMDX => input(ALL, INT, [0, 9175, 9176]).strict(),
        B::ViewportMaskNV => output(LAST_PRE_RASTER.intersection(PRE_RASTER_NV), INTS, [4409, 4410, 4411]).arrayed(Arrayed::PerVertex).strict(),
        B::ViewportMaskPerViewNV => output(PRE_RASTER_NV, INTS, [4412, 4413, 4414]).arrayed(Arrayed::PerVertex).strict(),
        B::SecondaryViewportMaskNV => output(PRE_RASTER_NV, INTS, [0; 3]).arrayed(Arrayed::PerVertex).strict(),
        B::SecondaryPositionNV => both(ASSEMBLED, PRE_RASTER_NV, VEC4, [0; 3], [0; 2]).arrayed(Arrayed::PerVertex).strict(),
        B::PositionPerViewNV => both(ASSEMBLED, PRE_RASTER_NV, VEC4S, [4322, 4324, 4325], [4323, 0]).arrayed(Arrayed::PerVertex).strict(),
        B::ClipDistancePerViewNV => output(S::MESH_NV, FLOATS, [4192, 4193, 4195]).arrayed(Arrayed::PerView).strict(),
        B::CullDistancePerViewNV => output(S::MESH_NV, FLOATS, [4201, 4202, 4204]).arrayed(Arrayed::PerView).strict(),
        B::LayerPerViewNV => output(S::MESH_NV, INT, [4277, 4278, 4280]).arrayed(Arrayed::PerView).strict(),
        B::TaskCountNV => output(S::TASK_NV, INT, [4384, 4385, 4386]).strict(),
        B::PrimitiveCountNV => output(S::MESH_NV, INT, [4327, 4328, 4329]).strict(),
        B::PrimitiveIndicesNV => output(S::MESH_NV, INTS, [4338, 4339, 4340]).strict(),
        B::MeshViewCountNV => input(NV_WORKGROUP, INT, [4287, 4288, 4289]).strict(),
        B::MeshViewIndicesNV => input(NV_WORKGROUP, INTS, [4290, 4291, 4292]).strict(),
        B::CurrentRayTimeNV => input(RAY, FLOAT, [4942, 4943, 4944]).strict(),
        B::ClusterIDNV => input(HIT, INT, [10531, 10532, 10533]).strict(),
        B::HitIsSphereNV => input(HIT, BOOL, [10513, 10514, 10515]).strict(),
        B::HitIsLSSNV => input(HIT, BOOL, [10516, 10517, 10518]).strict(),
        B::HitSpherePositionNV => input(HIT, VEC3, [10519, 10520, 10521]).strict(),
        B::HitSphereRadiusNV => input(HIT, FLOAT, [10522, 10523, 10524]).strict(),
        B::HitLSSPositionsNV => input(HIT, points(2), [10525, 10526, 10527]).strict(),
        B::HitLSSRadiiNV => input(HIT, floats(2), [10528, 10529, 10530]).strict(),
        B::HitMicroTriangleVertexPositionsNV => input(HIT, points(3), [0; 3]).strict(),
        B::HitMicroTriangleVertexBarycentricsNV => input(HIT, Array(Shape::FLOAT32.vector(2), Some(3)), [0; 3]).strict(),
        B::HitKindFrontFacingMicroTriangleNV => input(HIT, INT, [0; 3]).strict(),
        B::HitKindBackFacingMicroTriangleNV => input(HIT, INT, [0; 3]).strict(),
        _ => return None,
    })
}
