//! Entry points, their modes, and the limits that they put on the functions they reach.
//!
//! The scan spreads each entry point's execution model over its call graph as a mask, so that an
//! instruction is checked against all the entry points that reach it with one test.

use std::borrow::Cow;
use std::fmt;

use rustc_hash::FxHashMap;
use sinopia_spirv_grammar::{ExecutionMode, ExecutionModel, Op, string_words};

use super::{Context, Id, Inst};
use crate::Rule;
use crate::fault::{Check, Fault, OneOf, fault};
use crate::limits::SHOWN_NAME_WORDS;

macro_rules! stages {
    ($($name:ident $model:ident $bit:literal,)*) => {
        bitflags::bitflags! {
            /// A set of execution models.
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub(crate) struct Stages: u32 {
                $(const $name = 1 << $bit;)*
            }
        }

        const MODELS: &[ExecutionModel] = &[$(ExecutionModel::$model),*];
    };
}

stages! {
    VERTEX Vertex 0,
    TESS_CONTROL TessellationControl 1,
    TESS_EVALUATION TessellationEvaluation 2,
    GEOMETRY Geometry 3,
    FRAGMENT Fragment 4,
    COMPUTE GLCompute 5,
    KERNEL Kernel 6,
    TASK_NV TaskNV 7,
    MESH_NV MeshNV 8,
    RAY_GENERATION RayGenerationKHR 9,
    INTERSECTION IntersectionKHR 10,
    ANY_HIT AnyHitKHR 11,
    CLOSEST_HIT ClosestHitKHR 12,
    MISS MissKHR 13,
    CALLABLE CallableKHR 14,
    TASK_EXT TaskEXT 15,
    MESH_EXT MeshEXT 16,
}

impl Stages {
    pub const TESSELLATION: Stages = Stages::any(&[Self::TESS_CONTROL, Self::TESS_EVALUATION]);
    pub const TASK: Stages = Stages::any(&[Self::TASK_NV, Self::TASK_EXT]);
    pub const MESH: Stages = Stages::any(&[Self::MESH_NV, Self::MESH_EXT]);
    /// The shader stages that run in workgroups.
    pub const WORKGROUP: Stages = Stages::any(&[Self::COMPUTE, Self::TASK, Self::MESH]);
    /// The stages that can trace a ray.
    pub const TRACING: Stages = Stages::any(&[Self::RAY_GENERATION, Self::CLOSEST_HIT, Self::MISS]);
    pub const RAY_TRACING: Stages = Stages::any(&[
        Self::RAY_GENERATION,
        Self::INTERSECTION,
        Self::ANY_HIT,
        Self::CLOSEST_HIT,
        Self::MISS,
        Self::CALLABLE,
    ]);

    /// The union, for constants.
    pub const fn any(sets: &[Stages]) -> Stages {
        match sets {
            [] => Stages::empty(),
            [first, rest @ ..] => first.union(Stages::any(rest)),
        }
    }

    pub fn of(model: ExecutionModel) -> Stages {
        MODELS
            .iter()
            .position(|&known| known == model)
            .map_or(Stages::empty(), |bit| Stages::from_bits_retain(1 << bit))
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        OneOf(MODELS.iter().filter(|&&model| self.contains(Stages::of(model)))).fmt(f)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct EntryPoint<'a> {
    pub inst: Inst<'a>,
    pub model: ExecutionModel,
    pub stage: Stages,
    pub function: Id,
    /// The words of the name.
    pub name: &'a [u32],
    pub interface: &'a [u32],
}

impl<'a> EntryPoint<'a> {
    pub fn new(inst: Inst<'a>) -> Self {
        let first = usize::from(inst.op == Op::ConditionalEntryPointINTEL);
        let (model, rest) = (ExecutionModel(inst.word(first)), inst.rest(first + 2));
        let (name, interface) = rest.split_at(string_words(rest).unwrap_or(0));
        EntryPoint {
            inst,
            model,
            stage: Stages::of(model),
            function: inst.id(first + 1),
            name,
            interface,
        }
    }

    pub fn name(&self) -> Cow<'a, str> {
        sinopia_spirv_grammar::string(self.name)
    }
}

impl fmt::Display for EntryPoint<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.name.get(..SHOWN_NAME_WORDS).unwrap_or(self.name);
        write!(f, "{} entry point {:?}", self.model, sinopia_spirv_grammar::string(shown))
    }
}

/// An `OpExecutionMode` or `OpExecutionModeId`; its parameters are `inst`'s operands from 2 on.
#[derive(Clone, Copy)]
pub(crate) struct Mode<'a> {
    pub function: Id,
    pub kind: ExecutionMode,
    pub inst: Inst<'a>,
}

/// Something that an instruction asks of every entry point that reaches it. Keep each in a
/// `static`.
pub(crate) struct Demand {
    pub is_met: fn(&Context, &EntryPoint) -> bool,
    /// Completes "OpX needs ...".
    pub needs: &'static str,
    pub vuid: Option<&'static str>,
}

/// For each limit asked about: the entry point, if any, that breaks it and reaches each function.
pub(super) type Offenders = FxHashMap<Limit, Vec<Option<(u32, usize)>>>;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Limit {
    Stages(Stages),
    Demand(*const Demand),
    Mode(ExecutionMode),
}

impl<'a> Context<'a> {
    /// The modes of an entry point's function.
    pub fn modes_of(&self, function: Id) -> &[Mode<'a>] {
        let rest = &self.modes[self.modes.partition_point(|mode| mode.function < function)..];
        &rest[..rest.partition_point(|mode| mode.function == function)]
    }

    /// The instruction that gives an entry point's function this mode.
    pub fn mode(&self, function: Id, kind: ExecutionMode) -> Option<Inst<'a>> {
        let index =
            self.modes.partition_point(|mode| (mode.function, mode.kind.0) < (function, kind.0));
        self.modes
            .get(index)
            .filter(|mode| mode.function == function && mode.kind == kind)
            .map(|mode| mode.inst)
    }

    pub fn has_mode(&self, entry_point: &EntryPoint, any: &[ExecutionMode]) -> bool {
        any.iter().any(|&kind| self.mode(entry_point.function, kind).is_some())
    }

    /// The execution models of the entry points that reach an instruction.
    pub fn stages(&self, inst: Inst) -> Stages {
        self.function_at(inst.offset)
            .map_or(Stages::empty(), |function| self.functions[function].stages)
    }

    /// Only entry points of the `allowed` models may reach `inst`. `what` is the subject of the
    /// message.
    #[inline]
    pub fn only_in(&self, inst: Inst, allowed: Stages, what: impl fmt::Display) -> Check {
        if allowed.contains(self.all_stages) {
            Ok(())
        } else {
            self.check_stages(inst, allowed, &what)
        }
    }

    #[inline(never)]
    fn check_stages(&self, inst: Inst, allowed: Stages, what: &dyn fmt::Display) -> Check {
        if allowed.contains(self.stages(inst)) {
            return Ok(());
        }
        self.blame(inst, Limit::Stages(allowed), &|entry_point| allowed.contains(entry_point.stage), &|entry_point| {
            match allowed.bits().count_ones() {
                1..=6 => fault!("{what} is only for the {allowed} execution model, but the {entry_point} reaches it"),
                _ => fault!("{what} is not for the {} execution model, but the {entry_point} reaches it", entry_point.model),
            }
        })
    }

    /// Every entry point that reaches `inst` must meet `demand`.
    #[inline(never)]
    pub fn demand(&self, inst: Inst, demand: &'static Demand) -> Check {
        self.blame(
            inst,
            Limit::Demand(demand),
            &|entry_point| (demand.is_met)(self, entry_point),
            &|entry_point| {
                let (name, needs) = (self.inst_name(inst), demand.needs);
                fault!("{name} needs {needs}, but the {entry_point} reaches it")
                    .maybe_vuid(demand.vuid)
            },
        )
    }

    /// Every entry point that reaches `inst` must have this mode. `what` is the subject of the
    /// message.
    pub fn needs_mode(&self, inst: Inst, mode: ExecutionMode, what: impl fmt::Display) -> Check {
        self.blame(inst, Limit::Mode(mode), &|entry_point| self.has_mode(entry_point, &[mode]), &|entry_point| {
            fault!("{what} needs the {mode} execution mode, but the {entry_point} reaches it without")
        })
    }

    fn blame(
        &self,
        inst: Inst,
        limit: Limit,
        obeys: &dyn Fn(&EntryPoint) -> bool,
        describe: &dyn Fn(&EntryPoint) -> Fault,
    ) -> Check {
        // Most modules have one entry point, which obeys: spare them the cache.
        if matches!(&self.entry_points[..], [only] if obeys(only)) {
            return Ok(());
        }
        let mut offenders = self.offenders.borrow_mut();
        let reached = offenders.entry(limit).or_insert_with(|| {
            let breakers =
                self.entry_points.iter().zip(0..).filter(|(entry_point, _)| !obeys(entry_point));
            self.search(breakers.filter_map(|(breaker, index)| {
                Some((self.function_index(breaker.function)?, index))
            }))
        });
        match self.function_at(inst.offset).and_then(|function| reached[function]) {
            Some((index, _)) => Err(describe(&self.entry_points[index as usize])
                .rule(Rule::EntryPointLimit)
                .reached_from(index)
                .at(inst)),
            None => Ok(()),
        }
    }
}
