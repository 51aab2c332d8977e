//! The extended instruction sets.

use crate::InstructionInfo;
use crate::generated::extended;

/// An extended instruction set, as `OpExtInstImport` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExtInstSet {
    /// `GLSL.std.450`
    Glsl,
    /// `OpenCL.std`
    OpenCl,
    /// `DebugInfo`
    DebugInfo,
    /// `OpenCL.DebugInfo.100`
    OpenClDebugInfo,
    /// `NonSemantic.Shader.DebugInfo.<version>`
    ShaderDebugInfo,
    /// `NonSemantic.Graph.DebugInfo.<version>`
    GraphDebugInfo,
    /// `NonSemantic.ClspvReflection.<version>`
    ClspvReflection,
    /// `NonSemantic.VkspReflection.<version>`
    VkspReflection,
    /// `NonSemantic.DebugPrintf`
    DebugPrintf,
    /// `NonSemantic.DebugBreak`
    DebugBreak,
    /// `SPV_AMD_gcn_shader`
    AmdGcnShader,
    /// `SPV_AMD_shader_ballot`
    AmdShaderBallot,
    /// `SPV_AMD_shader_explicit_vertex_parameter`
    AmdExplicitVertexParameter,
    /// `SPV_AMD_shader_trinary_minmax`
    AmdTrinaryMinMax,
    /// `TOSA.001000.1`
    Tosa,
    /// `Arm.MotionEngine.100`
    ArmMotionEngine,
    /// `Arm.ExperimentalMLOperations.<version>`
    ArmExperimentalMl,
    /// Any other `NonSemantic.` set. All its operands are ids.
    OtherNonSemantic,
}

/// Import names. One that ends in a dot is a prefix; the first match wins.
const NAMES: &[(&str, ExtInstSet)] = &[
    ("GLSL.std.450", ExtInstSet::Glsl),
    ("OpenCL.std", ExtInstSet::OpenCl),
    ("DebugInfo", ExtInstSet::DebugInfo),
    ("OpenCL.DebugInfo.100", ExtInstSet::OpenClDebugInfo),
    ("NonSemantic.Shader.DebugInfo.", ExtInstSet::ShaderDebugInfo),
    ("NonSemantic.Graph.DebugInfo.", ExtInstSet::GraphDebugInfo),
    ("NonSemantic.ClspvReflection.", ExtInstSet::ClspvReflection),
    ("NonSemantic.VkspReflection.", ExtInstSet::VkspReflection),
    ("NonSemantic.DebugPrintf", ExtInstSet::DebugPrintf),
    ("NonSemantic.DebugBreak", ExtInstSet::DebugBreak),
    ("SPV_AMD_gcn_shader", ExtInstSet::AmdGcnShader),
    ("SPV_AMD_shader_ballot", ExtInstSet::AmdShaderBallot),
    ("SPV_AMD_shader_explicit_vertex_parameter", ExtInstSet::AmdExplicitVertexParameter),
    ("SPV_AMD_shader_trinary_minmax", ExtInstSet::AmdTrinaryMinMax),
    ("TOSA.001000.1", ExtInstSet::Tosa),
    ("Arm.MotionEngine.100", ExtInstSet::ArmMotionEngine),
    ("Arm.ExperimentalMLOperations.", ExtInstSet::ArmExperimentalMl),
    ("NonSemantic.", ExtInstSet::OtherNonSemantic),
];

impl ExtInstSet {
    /// The set that `OpExtInstImport` names with this string.
    pub fn from_name(name: &str) -> Option<ExtInstSet> {
        let matches = |known: &str| {
            if known.ends_with('.') { name.starts_with(known) } else { name == known }
        };
        NAMES.iter().find(|(known, _)| matches(known)).map(|&(_, set)| set)
    }

    /// Whether a consumer may ignore the set's instructions, and so need not know them.
    #[inline]
    pub fn is_non_semantic(self) -> bool {
        use ExtInstSet::*;
        matches!(
            self,
            ShaderDebugInfo
                | GraphDebugInfo
                | ClspvReflection
                | VkspReflection
                | DebugPrintf
                | DebugBreak
                | OtherNonSemantic
        )
    }

    /// Whether this is one of the three sets of source-level debug information.
    #[inline]
    pub fn is_debug_info(self) -> bool {
        matches!(self, Self::DebugInfo | Self::OpenClDebugInfo | Self::ShaderDebugInfo)
    }

    /// The grammar of the instruction with this number.
    #[inline]
    pub fn instruction(self, number: u32) -> Option<&'static InstructionInfo> {
        let all = self.instructions();
        // Most sets are numbered without gaps.
        let guess = number.wrapping_sub(all.first()?.opcode.into()) as usize;
        all.get(guess).filter(|info| u32::from(info.opcode) == number).or_else(|| {
            all.binary_search_by_key(&number, |info| info.opcode.into())
                .ok()
                .map(|index| &all[index])
        })
    }

    /// The grammar of every instruction, by rising number.
    #[inline]
    pub fn instructions(self) -> &'static [InstructionInfo] {
        match self {
            Self::Glsl => &extended::Glsl,
            Self::OpenCl => &extended::OpenCl,
            Self::DebugInfo => &extended::DebugInfo,
            Self::OpenClDebugInfo => &extended::OpenClDebugInfo,
            Self::ShaderDebugInfo => &extended::ShaderDebugInfo,
            Self::GraphDebugInfo => &extended::GraphDebugInfo,
            Self::ClspvReflection => &extended::ClspvReflection,
            Self::VkspReflection => &extended::VkspReflection,
            Self::DebugPrintf => &extended::DebugPrintf,
            Self::DebugBreak => &extended::DebugBreak,
            Self::AmdGcnShader => &extended::AmdGcnShader,
            Self::AmdShaderBallot => &extended::AmdShaderBallot,
            Self::AmdExplicitVertexParameter => &extended::AmdExplicitVertexParameter,
            Self::AmdTrinaryMinMax => &extended::AmdTrinaryMinMax,
            Self::Tosa => &extended::Tosa,
            Self::ArmMotionEngine => &extended::ArmMotionEngine,
            Self::ArmExperimentalMl => &extended::ArmExperimentalMl,
            Self::OtherNonSemantic => &[],
        }
    }
}
