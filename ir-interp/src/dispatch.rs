//! What a caller says about a run, and what it gets back.

use bytemuck::Pod;
use sinopia_ir_core::eval::Numeric;
use sinopia_ir_core::{BindingPoint, Literal, Module, Name};

use crate::Result;
use crate::limits::DEFAULT_MAX_STEPS;
use crate::memory::{Buffer, Bytes, Memory, Slot};
use crate::program::Program;
use crate::workgroup::{Machine, grid};

/// One run of a compute entry point. The module must be valid core IR.
#[derive(Debug)]
#[must_use = "a dispatch does nothing until it is run"]
pub struct Dispatch<'a> {
    module: &'a Module,
    buffers: Vec<Buffer<'a>>,
    settings: Settings,
}

#[derive(Debug)]
pub(crate) struct Settings {
    pub entry_point: Option<Name>,
    pub overrides: Vec<(Name, Literal)>,
    pub workgroups: [u32; 3],
    pub subgroup_size: u32,
    pub strict_bounds: bool,
    pub max_steps: u64,
}

/// What happened in a dispatch, besides what it wrote.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many steps it took.
    pub steps: u64,
    /// How many indices were out of bounds, and so were clamped.
    pub clamped_indices: u64,
    /// Each `printf` that ran.
    pub printed: Vec<Printed>,
}

/// One run of a `printf`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Printed {
    /// Its format.
    pub format: Name,
    /// The values of its arguments.
    pub arguments: Vec<Numeric>,
}

impl<'a> Dispatch<'a> {
    /// One workgroup of the module's only compute entry point, with nothing bound.
    pub fn new(module: &'a Module) -> Self {
        let settings = Settings {
            entry_point: None,
            overrides: Vec::new(),
            workgroups: [1; 3],
            subgroup_size: 32,
            strict_bounds: false,
            max_steps: DEFAULT_MAX_STEPS,
        };
        Self { module, buffers: Vec::new(), settings }
    }

    /// Chooses among several entry points.
    pub fn entry_point(mut self, name: impl Into<Name>) -> Self {
        self.settings.entry_point = Some(name.into());
        self
    }

    /// Sets how many workgroups run along each axis.
    pub fn workgroups(mut self, counts: [u32; 3]) -> Self {
        self.settings.workgroups = counts;
        self
    }

    /// Gives a value to the override with this name or `@id`. It is converted to the override's
    /// type.
    pub fn constant(mut self, name: impl Into<Name>, value: impl Into<Literal>) -> Self {
        self.settings.overrides.push((name.into(), value.into()));
        self
    }

    /// Binds a buffer that the shader may write.
    pub fn buffer<T: Pod>(self, group: u32, binding: u32, data: &'a mut [T]) -> Self {
        let slot = Slot::Binding(BindingPoint::new(group, binding));
        self.bind(slot, Bytes::Writable(bytemuck::cast_slice_mut(data)))
    }

    /// Binds a buffer that the shader only reads.
    pub fn input<T: Pod>(self, group: u32, binding: u32, data: &'a [T]) -> Self {
        let slot = Slot::Binding(BindingPoint::new(group, binding));
        self.bind(slot, Bytes::ReadOnly(bytemuck::cast_slice(data)))
    }

    /// Sets the push constants.
    pub fn immediates<T: Pod>(self, data: &'a [T]) -> Self {
        self.bind(Slot::Immediate, Bytes::ReadOnly(bytemuck::cast_slice(data)))
    }

    /// Puts a buffer at a device address of the caller's choosing.
    pub fn device_buffer<T: Pod>(self, address: u64, data: &'a mut [T]) -> Self {
        self.bind(Slot::Address(address), Bytes::Writable(bytemuck::cast_slice_mut(data)))
    }

    fn bind(mut self, slot: Slot, bytes: Bytes<'a>) -> Self {
        self.buffers.retain(|buffer| buffer.slot != slot);
        self.buffers.push(Buffer { slot, bytes });
        self
    }

    /// Sets the size of subgroups, where the entry point does not. It is 32 by default, and is kept
    /// from 4 to 128.
    pub fn subgroup_size(mut self, size: u32) -> Self {
        self.settings.subgroup_size = size;
        self
    }

    /// Makes an index that is out of bounds an error, where it would be clamped.
    pub fn strict_bounds(mut self, strict: bool) -> Self {
        self.settings.strict_bounds = strict;
        self
    }

    /// Replaces [`DEFAULT_MAX_STEPS`].
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.settings.max_steps = steps;
        self
    }

    /// Runs every workgroup to its end.
    pub fn run(self) -> Result<Report> {
        let Self { module, buffers, settings } = self;
        let program = Program::new(module, &settings, &buffers)?;
        let memory = Memory::new(buffers, settings.max_steps);
        let mut machine =
            Machine { program: &program, settings: &settings, memory, report: Report::default() };
        for workgroup in grid(settings.workgroups) {
            machine.run_workgroup(workgroup)?;
        }
        Ok(Report { steps: settings.max_steps - machine.memory.steps_left, ..machine.report })
    }
}
