//! Vulkan's rules for built-in variables. They are all in the [`table`]; this applies a row.
//!
//! What no stage can change is checked where a built-in is defined. The rest is checked at the
//! first use in each function, against all the entry points that reach that function.

mod row;
mod table;

use rustc_hash::FxHashSet;
use sinopia_spirv_grammar::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};

use self::row::{Arrayed, Row};
use crate::Rule;
use crate::context::{Contains, Context, Id, Inst, List, Stages, Type};
use crate::fault::{Check, Fault, OneOf, ensure, fault};

/// The stages that see several vertices at once.
const ARRAYED: Stages = Stages::any(&[Stages::TESSELLATION, Stages::GEOMETRY, Stages::MESH]);

/// A variable, constant or structure member with a `BuiltIn` decoration.
struct Declared {
    built_in: BuiltIn,
    row: Row,
    target: Id,
    member: Option<u32>,
    ty: Id,
}

pub(crate) fn check(cx: &Context) {
    if !cx.is_vulkan() {
        return;
    }
    let all = declared(cx);
    for declared in &all {
        cx.report(cx.def(declared.target), Rule::BuiltIn, declared.check_definition(cx));
    }
    let holds_block =
        |ty: &&Type| ty.is_pointer() && cx.ty(ty.element).holds(Contains::BUILT_IN_MEMBER);
    if all.iter().any(|declared| declared.member.is_some()) {
        for pointer in cx.types.iter().filter(holds_block) {
            let mut members = on(&all, cx.ty(pointer.element).innermost).iter();
            cx.report(
                cx.def(pointer.id),
                Rule::BuiltIn,
                members.try_for_each(|member| member.check_storage(pointer.storage)),
            );
        }
    }
    let mut used_by_meshes = FxHashSet::default();
    for function in &cx.functions {
        for used in &cx.global_uses[function.global_uses.clone()] {
            for declared in behind(cx, &all, used.id) {
                let user = cx.inst_at(used.offset);
                cx.report(
                    user,
                    Rule::BuiltIn,
                    declared.check_arrayed_type(cx, used.id, function.stages),
                );
                cx.report(user, Rule::BuiltIn, declared.check_use(cx, used.id, user));
                used_by_meshes
                    .extend(function.stages.contains(Stages::MESH_EXT).then_some(used.id));
            }
        }
    }
    check_mesh_outputs(cx, &all, &used_by_meshes);
}

/// The rules for the built-ins that each `MeshEXT` entry point lists and some mesh shader uses.
fn check_mesh_outputs(cx: &Context, all: &[Declared], used_by_meshes: &FxHashSet<Id>) {
    for entry_point in
        cx.entry_points.iter().filter(|entry_point| entry_point.stage == Stages::MESH_EXT)
    {
        let mut has_cull = false;
        for variable in
            entry_point.interface.iter().map(|&id| Id(id)).filter(|id| used_by_meshes.contains(id))
        {
            for declared in behind(cx, all, variable) {
                let report = |checked| cx.report(cx.def(declared.target), Rule::BuiltIn, checked);
                if declared.built_in == BuiltIn::CullPrimitiveEXT
                    && std::mem::replace(&mut has_cull, true)
                {
                    report(Err(declared.cite(
                        10591,
                        fault!("the {entry_point} has more than one CullPrimitiveEXT built-in"),
                    )));
                }
                report(declared.check_primitive_count(cx, variable, entry_point.function));
            }
        }
    }
}

/// The built-ins that have a row to obey, sorted by target.
fn declared<'a>(cx: &Context<'a>) -> List<'a, Declared> {
    let mut all = List::with_capacity_in(4, cx.arena);
    for applied in cx.decorations.iter().filter(|applied| applied.kind == Decoration::BuiltIn) {
        let (built_in, target) = (BuiltIn(applied.value()), cx.def(applied.target));
        let Some(row) = table::row(built_in) else { continue };
        let is_typed_heap =
            row.source == StorageClass::UniformConstant && target.op == Op::Variable;
        if (row.is_strict || is_typed_heap) && !cx.options.strict_built_ins {
            continue;
        }
        let ty = match applied.member {
            Some(member) => target.id(member as usize),
            None if target.is_variable() => cx.data_type(target).id,
            None => target.result_type,
        };
        // One target cannot have a built-in twice, so this also bounds the work for each use.
        let is_repeated = on(&all, applied.target).iter().any(|other| other.built_in == built_in);
        if target.op != Op::DecorationGroup && !is_repeated {
            all.push(Declared {
                built_in,
                row,
                target: applied.target,
                member: applied.member,
                ty,
            });
        }
    }
    all
}

fn on(all: &[Declared], target: Id) -> &[Declared] {
    let rest = &all[all.partition_point(|declared| declared.target < target)..];
    &rest[..rest.partition_point(|declared| declared.target == target)]
}

/// The built-ins that a global is, or holds as members.
#[inline]
fn behind<'d>(cx: &Context, all: &'d [Declared], global: Id) -> &'d [Declared] {
    if cx.is_decorated(global, Decoration::BuiltIn) {
        return on(all, global);
    }
    let data = cx.ty(cx.type_of(global).element);
    if data.holds(Contains::BUILT_IN_MEMBER) { on(all, data.innermost) } else { &[] }
}

impl Declared {
    fn check_definition(&self, cx: &Context) -> Check {
        let Self { built_in, row, .. } = self;
        ensure!(row.classes().next().is_some(), "Vulkan has no {built_in} built-in");
        ensure!(
            row.may_be_member || self.member.is_none(),
            "the {built_in} built-in cannot be a member of a structure"
        );
        if matches!(row.arrayed, Arrayed::Never | Arrayed::Indices { .. }) {
            self.check_type(cx, self.ty, row.vuids.ty)?;
        }
        let pointer = cx.type_of(self.target);
        if pointer.is_pointer() { self.check_storage(pointer.storage) } else { Ok(()) }
    }

    fn check_storage(&self, storage: StorageClass) -> Check {
        if self.row.classes().any(|class| class == storage) {
            return Ok(());
        }
        let (built_in, classes) = (self.built_in, OneOf(self.row.classes()));
        Err(self.cite(
            self.row.vuids.storage,
            fault!(
                "the {built_in} built-in must be in the {classes} storage class, not in {storage}"
            ),
        ))
    }

    fn check_type(&self, cx: &Context, ty: Id, vuid: u16) -> Check {
        if self.row.ty.fits(cx, cx.ty(ty)) {
            return Ok(());
        }
        Err(self.cite(
            vuid,
            fault!("the {} built-in must be {}, but {ty} is not", self.built_in, self.row.ty),
        ))
    }

    fn check_use(&self, cx: &Context, global: Id, user: Inst) -> Check {
        let Self { built_in, row, .. } = self;
        let anywhere = row.read | row.written;
        let storage = cx.type_of(global).storage;
        let (others, vuid) = match storage {
            StorageClass::Input => (anywhere - row.read, row.vuids.not_input),
            StorageClass::Output => (anywhere - row.written, row.vuids.not_output),
            _ => (Stages::empty(), 0),
        };
        // A storage class that no stage allows was reported at the definition.
        if others != anywhere {
            cx.only_in(user, !others, format_args!("the {built_in} built-in as an {storage}"))
                .map_err(|fault| self.cite(vuid, fault))?;
            cx.only_in(user, anywhere, format_args!("the {built_in} built-in"))
                .map_err(|fault| self.cite(row.vuids.stage, fault))?;
        }
        if let Some((limited, capabilities, vuid)) =
            row.enabled.filter(|(_, capabilities, _)| !cx.has_any(capabilities))
        {
            let what = format_args!(
                "without the {} capability, the {built_in} built-in",
                OneOf(capabilities)
            );
            cx.only_in(user, !limited, what).map_err(|fault| self.cite(vuid, fault))?;
        }
        row.mode.map_or(Ok(()), |(mode, vuid)| {
            cx.needs_mode(user, mode, format_args!("the {built_in} built-in"))
                .map_err(|fault| self.cite(vuid, fault))
        })
    }

    /// The type, where the stages that use it decide whether it is an array.
    fn check_arrayed_type(&self, cx: &Context, global: Id, stages: Stages) -> Check {
        let (row, is_variable) = (&self.row, self.member.is_none());
        let element =
            |id: Id| if cx.op(id) == Op::TypeArray { cx.ty(id).element } else { Id::NONE };
        let check = |ty: Id, may_be_array: bool, vuid| {
            if may_be_array && row.ty.fits(cx, cx.ty(element(ty))) {
                Ok(())
            } else {
                self.check_type(cx, ty, vuid)
            }
        };
        let at_definition = |fault: Fault| fault.at(cx.def(self.target));
        match row.arrayed {
            Arrayed::PerVertex if !stages.is_empty() => {
                check(self.ty, is_variable && ARRAYED.contains(stages), row.vuids.ty)
            }
            Arrayed::PerView => check(element(self.ty), is_variable, row.vuids.ty),
            Arrayed::PerPrimitive { decoration, ty, .. } if stages.contains(Stages::MESH_EXT) => {
                check(self.ty, true, ty)
                    .and_then(|()| self.check_per_primitive(cx, global, decoration, ty))
                    .map_err(at_definition)
            }
            Arrayed::PerPrimitive { .. } if row.written != Stages::MESH_EXT => {
                check(self.ty, is_variable && !row.read.is_empty(), row.vuids.ty)
                    .map_err(at_definition)
            }
            _ => Ok(()),
        }
    }

    fn check_per_primitive(
        &self,
        cx: &Context,
        variable: Id,
        decoration_vuid: u16,
        type_vuid: u16,
    ) -> Check {
        const DECORATION: Decoration = Decoration::PerPrimitiveEXT;
        let built_in = self.built_in;
        if cx.op(self.ty) != Op::TypeArray && !cx.is_decorated(self.target, Decoration::Block) {
            return Err(self.cite(type_vuid, fault!("in a mesh shader, the {built_in} built-in must be an array, or a member of a Block")));
        }
        let is_on_a_member =
            cx.decorations_of(self.target).any(|applied| applied.kind == DECORATION);
        if is_on_a_member || cx.is_decorated(variable, DECORATION) {
            return Ok(());
        }
        Err(self.cite(
            decoration_vuid,
            fault!("in a mesh shader, the {built_in} built-in must be decorated with {DECORATION}"),
        ))
    }

    /// An output of a `MeshEXT` entry point has one element for each primitive.
    fn check_primitive_count(&self, cx: &Context, variable: Id, entry_point: Id) -> Check {
        let vuid = match self.row.arrayed {
            Arrayed::PerPrimitive { block_length, .. } if self.member.is_some() => block_length,
            Arrayed::PerPrimitive { length, .. } | Arrayed::Indices { length } => length,
            _ => return Ok(()),
        };
        let (built_in, data) = (self.built_in, cx.data_type(cx.def(variable)));
        let Some(mode) = cx.mode(entry_point, ExecutionMode::OutputPrimitivesEXT) else {
            return Ok(());
        };
        let (held, declared) = (data.count, mode.word(2));
        if data.op != Op::TypeArray || held == 0 || held == declared {
            return Ok(());
        }
        let fault = fault!(
            "{variable} holds {built_in} for {held} primitives, but OutputPrimitivesEXT is {declared}"
        );
        Err(self.cite(vuid, fault))
    }

    /// Adds the VUID with this number, if it is not 0.
    #[cold]
    fn cite(&self, number: u16, fault: Fault) -> Fault {
        let built_in = self.built_in;
        match number {
            0 => fault,
            // The one that Vulkan names after a stage.
            4333 => fault.vuid(format!("VUID-{built_in}-Fragment-{number:05}")),
            _ => fault.vuid(format!("VUID-{built_in}-{built_in}-{number:05}")),
        }
    }
}
