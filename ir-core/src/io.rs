//! How a shader connects to its pipeline: stages, bindings, inputs and outputs.

use crate::builtin::Stages;
use crate::keyword::keyword_enum;
use crate::{Scalar, Type};

keyword_enum! {
    /// A stage of a pipeline.
    pub enum Stage {
        Vertex = "vertex",
        Fragment = "fragment",
        Compute = "compute",
    }
}

/// The slot that a resource is bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BindingPoint {
    /// The bind group, which is Vulkan's descriptor set.
    pub group: u32,
    /// The binding in that group.
    pub binding: u32,
}

impl BindingPoint {
    /// The slot `binding` of `group`.
    pub const fn new(group: u32, binding: u32) -> Self {
        Self { group, binding }
    }
}

impl std::fmt::Display for BindingPoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "@group({}) @binding({})", self.group, self.binding)
    }
}

/// What an input or output of an entry point connects to. The default connects to nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Io {
    /// `@builtin`
    pub builtin: Option<BuiltinValue>,
    /// `@location`
    pub location: Option<u32>,
    /// `@color`: the colour attachment whose value a fragment shader reads.
    pub color: Option<u32>,
    /// `@blend_src`
    pub blend_src: Option<u8>,
    /// The first argument of `@interpolate`.
    pub interpolation: Option<Interpolation>,
    /// The second argument of `@interpolate`.
    pub sampling: Option<Sampling>,
    /// The second argument of `@builtin(frag_depth, ..)`.
    pub depth_mode: Option<DepthMode>,
    /// `@invariant`
    pub invariant: bool,
}

impl Io {
    /// A value that the pipeline provides or takes.
    pub fn builtin(builtin: BuiltinValue) -> Self {
        Self { builtin: Some(builtin), ..Self::default() }
    }

    /// A user-defined value.
    pub fn location(location: u32) -> Self {
        Self { location: Some(location), ..Self::default() }
    }
}

keyword_enum! {
    /// A value that the pipeline provides or takes.
    pub enum BuiltinValue {
        VertexIndex = "vertex_index",
        InstanceIndex = "instance_index",
        ClipDistances = "clip_distances",
        Position = "position",
        PointSize = "point_size",
        FrontFacing = "front_facing",
        FragDepth = "frag_depth",
        PrimitiveIndex = "primitive_index",
        SampleIndex = "sample_index",
        SampleMask = "sample_mask",
        BarycentricCoord = "barycentric_coord",
        LocalInvocationId = "local_invocation_id",
        LocalInvocationIndex = "local_invocation_index",
        GlobalInvocationId = "global_invocation_id",
        GlobalInvocationIndex = "global_invocation_index",
        WorkgroupId = "workgroup_id",
        WorkgroupIndex = "workgroup_index",
        NumWorkgroups = "num_workgroups",
        SubgroupInvocationId = "subgroup_invocation_id",
        SubgroupSize = "subgroup_size",
        SubgroupId = "subgroup_id",
        NumSubgroups = "num_subgroups",
    }
}

impl BuiltinValue {
    /// The stages that can take it as an input.
    pub const fn input_of(self) -> Stages {
        use BuiltinValue::*;
        match self {
            ClipDistances | PointSize | FragDepth => Stages::empty(),
            VertexIndex | InstanceIndex => Stages::VERTEX,
            Position | FrontFacing | PrimitiveIndex | SampleIndex | SampleMask => Stages::FRAGMENT,
            BarycentricCoord => Stages::FRAGMENT,
            LocalInvocationId | GlobalInvocationId | WorkgroupId | NumWorkgroups => Stages::COMPUTE,
            LocalInvocationIndex | GlobalInvocationIndex | WorkgroupIndex => Stages::COMPUTE,
            SubgroupId | NumSubgroups => Stages::COMPUTE,
            SubgroupInvocationId | SubgroupSize => Stages::COMPUTE.union(Stages::FRAGMENT),
        }
    }

    /// The stages that can give it as an output.
    pub const fn output_of(self) -> Stages {
        match self {
            Self::Position | Self::ClipDistances | Self::PointSize => Stages::VERTEX,
            Self::FragDepth | Self::SampleMask => Stages::FRAGMENT,
            _ => Stages::empty(),
        }
    }

    /// Its type; for the clip distances, that of each element of their array.
    pub const fn ty(self) -> Type {
        use BuiltinValue::*;
        match self {
            FrontFacing => Type::BOOL,
            ClipDistances | PointSize | FragDepth => Type::F32,
            BarycentricCoord => Type::vector(Scalar::F32, 3),
            Position => Type::vector(Scalar::F32, 4),
            LocalInvocationId | GlobalInvocationId | WorkgroupId | NumWorkgroups => {
                Type::vector(Scalar::U32, 3)
            }
            _ => Type::U32,
        }
    }
}

keyword_enum! {
    /// How a value varies across a primitive.
    pub enum Interpolation {
        Perspective = "perspective",
        Linear = "linear",
        Flat = "flat",
    }
}

keyword_enum! {
    /// Where an interpolated value is taken.
    pub enum Sampling {
        Center = "center",
        Centroid = "centroid",
        Sample = "sample",
        First = "first",
        Either = "either",
    }
}

keyword_enum! {
    /// How the depth that a fragment shader writes compares with the depth that it was given.
    pub enum DepthMode {
        Less = "less",
        Greater = "greater",
    }
}

keyword_enum! {
    /// Which fragments an interlock keeps apart, and whether they enter it in primitive order.
    pub enum Interlock {
        PixelOrdered = "pixel_ordered",
        PixelUnordered = "pixel_unordered",
        SampleOrdered = "sample_ordered",
        SampleUnordered = "sample_unordered",
        ShadingRateOrdered = "shading_rate_ordered",
        ShadingRateUnordered = "shading_rate_unordered",
    }
}
