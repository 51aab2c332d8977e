//! The capabilities, extensions and versions that the grammar asks for.

use std::fmt;

use sinopia_spirv_grammar::{
    BuiltIn, Capability, CapabilitySet, Decoration, EnumerantInfo, Extension, ExtensionSet,
    GroupOperation, Op, OperandKind, Requirements, Version,
};

use super::Scanner;
use crate::Rule;
use crate::context::{Context, Inst};
use crate::fault::{OneOf, fault};

/// One missing declaration is one error, however many instructions need it.
#[derive(Default)]
pub(super) struct Excused {
    capabilities: CapabilitySet,
    extensions: ExtensionSet,
}

type Excuses = Option<Box<Excused>>;

pub(crate) const STORAGE_16_BIT: &[Capability] = &[
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
];

impl Scanner<'_, '_> {
    #[inline(never)]
    pub(super) fn require_opcode(&mut self, inst: &Inst) {
        let (cx, Some(info)) = (&*self.cx, inst.op.info()) else { return };
        let requires = &info.requires;
        let is_amd_group_op =
            (Op::GroupIAddNonUniformAMD..=Op::GroupSMaxNonUniformAMD).contains(&inst.op);
        if is_amd_group_op && cx.has_extension(Extension::SPV_AMD_shader_ballot) {
            return;
        }
        if (Op::ImageSparseSampleProjImplicitLod..=Op::ImageSparseSampleProjDrefExplicitLod)
            .contains(&inst.op)
        {
            return cx.report(
                *inst,
                Rule::Version,
                Err(fault!("{} is reserved, and no module may use it", inst.op)),
            );
        }
        if !requires.capabilities.is_empty() && !cx.has_any(requires.capabilities) {
            return lacks_capability(
                cx,
                &mut self.excused,
                inst.offset,
                &inst.op,
                requires.capabilities,
            );
        }
        // A capability brings its instructions with it, whatever the version; but `Shader` is older than this one.
        let is_brought = !requires.capabilities.is_empty() && inst.op != Op::TerminateInvocation;
        if is_removed(cx, requires) || !is_brought && !is_in_version(cx, requires) {
            lacks_version(cx, &mut self.excused, inst.offset, &inst.op, requires);
        }
    }
}

#[inline(always)]
pub(super) fn enumerant(cx: &Context, excused: &mut Excuses, offset: u32, info: &EnumerantInfo) {
    let requires = &info.requires;
    let is_old = requires.version == Some(Version::V1_0) && requires.last_version.is_none();
    let is_enabled = requires
        .capabilities
        .first()
        .map_or(info.kind != OperandKind::Decoration, |&first| cx.has(first));
    if !(is_old && is_enabled) {
        check_enumerant(cx, excused, offset, info);
    }
}

#[inline(never)]
fn check_enumerant(cx: &Context, excused: &mut Excuses, offset: u32, info: &EnumerantInfo) {
    let requires = &info.requires;
    let mut capabilities = requires.capabilities;
    match info.kind {
        // Here they are those that it implies.
        OperandKind::Capability => capabilities = &[],
        OperandKind::Decoration
            if Decoration(info.value) == Decoration::FPRoundingMode && cx.is_vulkan() =>
        {
            capabilities = STORAGE_16_BIT;
        }
        _ => {}
    }
    if !capabilities.is_empty() && !cx.has_any(capabilities) {
        if !is_exempt(cx, info) {
            lacks_capability(cx, excused, offset, &Named(info), capabilities);
        }
    } else if is_removed(cx, requires)
        || !is_in_version(cx, requires) && !is_brought_by_capability(requires)
    {
        lacks_version(cx, excused, offset, &Named(info), requires);
    }
}

fn is_exempt(cx: &Context, info: &EnumerantInfo) -> bool {
    match info.kind {
        // `gl_PerVertex` declares these whether or not the shader uses them.
        OperandKind::BuiltIn => {
            matches!(
                BuiltIn(info.value),
                BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance
            )
        }
        OperandKind::GroupOperation => {
            info.value <= GroupOperation::ExclusiveScan.0
                && cx.has_extension(Extension::SPV_AMD_shader_ballot)
        }
        _ => false,
    }
}

#[inline]
fn is_removed(cx: &Context, requires: &Requirements) -> bool {
    requires.last_version.is_some_and(|last| cx.version > last)
}

#[inline]
fn is_in_version(cx: &Context, requires: &Requirements) -> bool {
    requires.version.is_some_and(|first| cx.version >= first)
        || cx.extensions.contains_any(requires.extensions)
}

fn is_brought_by_capability(requires: &Requirements) -> bool {
    requires.version.is_none() && requires.extensions.is_empty()
}

struct Named<'a>(&'a EnumerantInfo);

impl fmt::Display for Named<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0.kind.name(), self.0.name)
    }
}

#[cold]
fn lacks_capability(
    cx: &Context,
    excused: &mut Excuses,
    offset: u32,
    what: &dyn fmt::Display,
    any: &[Capability],
) {
    let excused = &mut excused.get_or_insert_default().capabilities;
    if !excused.contains_any(any) {
        any.iter().for_each(|&capability| excused.declare(capability));
        cx.report(
            cx.inst_at(offset),
            Rule::Capability,
            Err(fault!("{what} needs the {} capability", OneOf(any))),
        );
    }
}

#[cold]
fn lacks_version(
    cx: &Context,
    excused: &mut Excuses,
    offset: u32,
    what: &dyn fmt::Display,
    requires: &Requirements,
) {
    let excused = &mut excused.get_or_insert_default().extensions;
    let (version, extensions) = (cx.version, OneOf(requires.extensions));
    let fault = match (requires.version, requires.last_version, requires.extensions) {
        (_, Some(last), _) if version > last => {
            fault!("{what} was removed after SPIR-V {last}, and the module is {version}")
        }
        (Some(first), _, []) => fault!("{what} needs SPIR-V {first}, but the module is {version}"),
        (None, _, []) => fault!("{what} is reserved, and no module may use it"),
        (_, _, any) if excused.contains_any(any) => return,
        (Some(first), ..) => fault!("{what} needs SPIR-V {first} or the {extensions} extension")
            .rule(Rule::Extension),
        (None, ..) => fault!("{what} needs the {extensions} extension").rule(Rule::Extension),
    };
    requires.extensions.iter().for_each(|&extension| excused.insert(extension));
    cx.report(cx.inst_at(offset), Rule::Version, Err(fault));
}
