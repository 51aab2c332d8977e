//! The rules for the inputs and outputs of entry points.

use rustc_hash::FxHashSet;
use sinopia_ir_core::builtin::Stages;
use sinopia_ir_core::limits::{MAX_CLIP_DISTANCES, MAX_MODULE_STAGE_VALUES};
use sinopia_ir_core::text::Site;
use sinopia_ir_core::{
    AddressSpace, BuiltinValue, CallGraph, Function, FunctionId, GlobalId, GlobalUses,
    Interpolation, Io, Module, Pointer, Sampling, Scalar, Stage, Type,
};

use crate::functions::param_site;
use crate::types::name;
use crate::{ErrorKind, Validator, Verdict, ensure};

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Input,
    Output,
}

impl Validator<'_> {
    /// Checks the parameters and the result of an entry point, whose types are sound.
    pub(crate) fn signature_interface(
        &mut self,
        id: FunctionId,
        stage: Stage,
        function: &Function,
    ) {
        let [mut inputs, mut outputs] = Side::both(self.module, stage, false);
        for (index, param) in function.params.iter().enumerate() {
            self.connect(param_site(id, function, index), &mut inputs, param.ty, param.io);
        }
        if function.result != Type::VOID || function.result_io != Io::default() {
            self.connect(Site::Function(id), &mut outputs, function.result, function.result_io);
        }
    }

    fn connect(&mut self, site: Site, side: &mut Side<'_>, ty: Type, io: Io) {
        self.stage_values += self.module.types.members(ty).len().max(1);
        if self.stage_values > MAX_MODULE_STAGE_VALUES {
            return self.report(site, ErrorKind::TooManyStageValues);
        }
        match self.module.types.as_struct(ty).filter(|_| io == Io::default()) {
            Some(structure) => {
                for member in &structure.members {
                    self.check(site, side.add(member.ty, member.io));
                }
            }
            None => drop(self.check(site, side.add(ty, io))),
        }
    }

    /// Checks the `input` and `output` variables that each entry point reaches.
    pub(crate) fn variable_interfaces(&mut self) {
        let module = self.module;
        let pointer = |id: GlobalId| module.pointer_of(&module.globals[id]);
        let is_io = |id| matches!(pointer(id).space, AddressSpace::Input | AddressSpace::Output);
        if !module.globals.iter().any(|(id, _)| is_io(id)) {
            return;
        }
        let uses = GlobalUses::new(module, &CallGraph::new(module), is_io);
        for (function, _, entry) in module.entry_points() {
            let [mut inputs, mut outputs] = Side::both(module, entry.stage, true);
            for id in uses.of(function) {
                let Pointer { space, pointee, .. } = pointer(id);
                let side = if space == AddressSpace::Input { &mut inputs } else { &mut outputs };
                self.check(Site::Global(id), side.add(pointee, module.globals[id].io));
            }
        }
    }
}

/// What can be connected only once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Builtin(BuiltinValue),
    Location(u32, u8),
    Color(u32),
}

/// The inputs, or the outputs, of one entry point.
struct Side<'a> {
    module: &'a Module,
    place: (Stage, Direction),
    /// Whether they are the variables of the SPIR-V dialect, which follow Vulkan's rules.
    is_raised: bool,
    taken: FxHashSet<Slot>,
}

fn rule(holds: bool, text: &'static str) -> Verdict {
    ensure(holds, || ErrorKind::BadIo(text))
}

impl<'a> Side<'a> {
    fn both(module: &'a Module, stage: Stage, is_raised: bool) -> [Self; 2] {
        [Direction::Input, Direction::Output].map(|direction| Self {
            module,
            place: (stage, direction),
            is_raised,
            taken: FxHashSet::default(),
        })
    }

    fn add(&mut self, ty: Type, io: Io) -> Verdict {
        let slot = match (io.builtin, io.location, io.color) {
            (Some(builtin), None, None) => {
                self.builtin(builtin, ty).map(|()| Slot::Builtin(builtin))
            }
            (None, Some(location), None) => {
                self.user_defined(ty).map(|()| Slot::Location(location, io.blend_src.unwrap_or(0)))
            }
            (None, None, Some(color)) => {
                rule(
                    self.place == (Stage::Fragment, Direction::Input),
                    "@color is for fragment inputs",
                )?;
                self.user_defined(ty).map(|()| Slot::Color(color))
            }
            _ => Err(ErrorKind::BadIo("each needs exactly one of @builtin, @location and @color")),
        }?;
        self.modifiers(io)?;
        self.interpolation(ty, io)?;
        ensure(self.taken.insert(slot), || {
            ErrorKind::DuplicateIo(match slot {
                Slot::Builtin(builtin) => format!("@builtin({builtin})"),
                Slot::Location(location, _) => format!("@location({location})"),
                Slot::Color(color) => format!("@color({color})"),
            })
        })
    }

    fn builtin(&self, builtin: BuiltinValue, ty: Type) -> Verdict {
        let (expected, (stage, direction)) = (builtin.ty(), self.place);
        let (stages, direction) = match direction {
            Direction::Input => (builtin.input_of(), "input"),
            Direction::Output => (builtin.output_of(), "output"),
        };
        ensure(stages.contains(Stages::of(stage)), || {
            ErrorKind::MisplacedBuiltin(builtin, stage, direction)
        })?;
        let is_array_of_up_to = |most: u32| {
            self.module.types.as_array(ty).is_some_and(|array| {
                array.element == expected && array.length.fixed().is_some_and(|n| n <= most)
            })
        };
        let fits = match builtin {
            BuiltinValue::ClipDistances => is_array_of_up_to(MAX_CLIP_DISTANCES),
            BuiltinValue::SampleMask if self.is_raised => is_array_of_up_to(1),
            _ => ty == expected,
        };
        ensure(fits, || ErrorKind::BuiltinType(builtin, name(self.module, ty)))
    }

    fn user_defined(&self, ty: Type) -> Verdict {
        rule(self.place.0 != Stage::Compute, "compute shaders have only built-in inputs")?;
        let is_number = |scalar: Scalar| scalar != Scalar::Bool && matches!(scalar.bits(), 16 | 32);
        let fits = ty.columns() == 1 && ty.scalar().is_some_and(is_number);
        rule(fits, "a location holds a scalar or a vector of 16- or 32-bit numbers")
    }

    fn modifiers(&self, io: Io) -> Verdict {
        let is = |builtin| io.builtin == Some(builtin);
        rule(!io.invariant || is(BuiltinValue::Position), "@invariant is for the position")?;
        rule(
            io.depth_mode.is_none() || is(BuiltinValue::FragDepth),
            "only the depth has a depth mode",
        )?;
        let can_blend =
            self.place == (Stage::Fragment, Direction::Output) && io.location == Some(0);
        rule(
            io.blend_src.is_none_or(|source| can_blend && source <= 1),
            "@blend_src is 0 or 1, on location 0 of a fragment shader's outputs",
        )
    }

    fn interpolation(&self, ty: Type, io: Io) -> Verdict {
        use {Direction::*, Stage::*};
        let is_flat = io.interpolation == Some(Interpolation::Flat);
        let is_connected = io.location.is_some() || self.is_raised;
        let is_integer = ty.scalar().is_some_and(Scalar::is_integer);
        let needs_flat = is_integer && is_connected && self.place == (Fragment, Input);
        rule(
            is_flat || !needs_flat,
            "integers that a fragment shader takes need @interpolate(flat)",
        )?;
        if io.interpolation.is_none() && io.sampling.is_none() {
            return Ok(());
        }
        rule(is_connected, "@interpolate is for locations")?;
        // A compute shader may share a flat built-in input with a fragment shader.
        let is_between_stages =
            matches!(self.place, (Vertex, Output) | (Fragment | Compute, Input));
        rule(
            is_between_stages || !self.is_raised,
            "only variables between stages are interpolated",
        )?;
        let picks_vertex = |sampling| matches!(sampling, Sampling::First | Sampling::Either);
        rule(
            io.sampling.is_none_or(|sampling| picks_vertex(sampling) == is_flat),
            "`first` and `either` go with `flat`, and the other kinds of sampling do not",
        )
    }
}
