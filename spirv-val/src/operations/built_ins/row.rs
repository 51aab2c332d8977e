//! The columns of the table of built-ins.

use sinopia_spirv_grammar::{Capability, ExecutionMode, StorageClass};

use crate::context::Stages;
use crate::operations::signature::Want;

#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The stages that have it as an `Input`, and as an `Output`.
    pub read: Stages,
    pub written: Stages,
    /// The storage class that it is read from.
    pub source: StorageClass,
    pub ty: Want,
    pub arrayed: Arrayed,
    /// An execution mode that every entry point that uses it has, with the VUID.
    pub mode: Option<(ExecutionMode, u16)>,
    /// Stages that can use it only with one of these capabilities, with the VUID.
    pub enabled: Option<(Stages, &'static [Capability], u16)>,
    pub may_be_member: bool,
    /// The Khronos validator does not enforce this row, so modules in use may break it.
    pub is_strict: bool,
    pub vuids: Vuids,
}

/// How the type depends on the stage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrayed {
    Never,
    /// Stages that see several vertices at once can have an array of it.
    PerVertex,
    /// An array with an element for each view, which can in turn be arrayed.
    PerView,
    /// A mesh shader has an array of it, or of its block, as long as `OutputPrimitivesEXT`.
    PerPrimitive {
        decoration: u16,
        ty: u16,
        length: u16,
        block_length: u16,
    },
    /// The type is itself an array as long as `OutputPrimitivesEXT`.
    Indices {
        length: u16,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Vuids {
    pub stage: u16,
    pub storage: u16,
    pub ty: u16,
    pub not_input: u16,
    pub not_output: u16,
}

impl Row {
    pub const fn new(
        read: Stages,
        written: Stages,
        ty: Want,
        [stage, storage, ty_vuid]: [u16; 3],
    ) -> Row {
        Row {
            read,
            written,
            source: StorageClass::Input,
            ty,
            arrayed: Arrayed::Never,
            mode: None,
            enabled: None,
            may_be_member: true,
            is_strict: false,
            vuids: Vuids { stage, storage, ty: ty_vuid, not_input: storage, not_output: storage },
        }
    }

    pub const fn arrayed(self, arrayed: Arrayed) -> Row {
        Row { arrayed, ..self }
    }

    pub const fn mode(self, mode: ExecutionMode, vuid: u16) -> Row {
        Row { mode: Some((mode, vuid)), ..self }
    }

    pub const fn enabled(
        self,
        stages: Stages,
        capabilities: &'static [Capability],
        vuid: u16,
    ) -> Row {
        Row { enabled: Some((stages, capabilities, vuid)), ..self }
    }

    pub const fn never_member(self) -> Row {
        Row { may_be_member: false, ..self }
    }

    pub const fn heap(self) -> Row {
        Row { source: StorageClass::UniformConstant, ..self.never_member() }
    }

    pub const fn strict(self) -> Row {
        Row { is_strict: true, ..self }
    }

    /// The storage classes that it can be in.
    pub fn classes(&self) -> impl Iterator<Item = StorageClass> + Clone {
        let classes = [(self.read, self.source), (self.written, StorageClass::Output)];
        classes.into_iter().filter(|(stages, _)| !stages.is_empty()).map(|(_, class)| class)
    }
}
