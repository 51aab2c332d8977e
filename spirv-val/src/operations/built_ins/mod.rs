//! Vulkan's rules for built-in variables. They are all in the [`table`]; this applies a row.
//!
//! What no stage can change is checked where a built-in is defined. The rest is checked at the
//! first use in each function, against all the entry points that reach that function.

mod row;
mod table;

use sinopia_spirv_grammar::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};
use smallvec::SmallVec;

use self::row::{Arrayed, Row};
use crate::Rule;
use crate::context::{Contains, Context, Id, Inst, Stages, Type};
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
    for function in &cx.functions {
        for used in &cx.global_uses[function.global_uses.clone()] {
            for declared in behind(cx, &all, used.id) {
                let user = cx.inst_at(used.offset);
                cx.report(
                    user,
                    Rule::BuiltIn,
                    declared.check_use(cx, used.id, user, function.stages),
                );
            }
        }
    }
    for entry_point in
        cx.entry_points.iter().filter(|entry_point| entry_point.stage == Stages::MESH_EXT)
    {
        let mut has_cull = false;
        for &variable in entry_point.interface {
            for declared in behind(cx, &all, Id(variable)) {
                if declared.built_in == BuiltIn::CullPrimitiveEXT
                    && std::mem::replace(&mut has_cull, true)
                {
                    let fault =
                        fault!("the {entry_point} has more than one CullPrimitiveEXT built-in");
                    cx.report(
                        cx.def(declared.target),
                        Rule::BuiltIn,
                        Err(declared.cite(10591, fault)),
                    );
                }
                let checked = declared.check_mesh_output(cx, Id(variable), entry_point.function);
                cx.report(cx.def(declared.target), Rule::BuiltIn, checked);
            }
        }
    }
}

/// The built-ins that have a row to obey, sorted by target.
fn declared(cx: &Context) -> SmallVec<[Declared; 8]> {
    let mut all = SmallVec::<[Declared; 8]>::new();
    for applied in cx.decorations.iter().filter(|applied| applied.kind == Decoration::BuiltIn) {
        let (built_in, target) = (BuiltIn(applied.value()), cx.def(applied.target));
        let Some(row) =
            table::row(built_in).filter(|row| !row.is_strict || cx.options.strict_built_ins)
        else {
            continue;
        };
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

    fn check_use(&self, cx: &Context, global: Id, user: Inst, stages: Stages) -> Check {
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
        if let Some((mode, vuid)) = row.mode.filter(|_| row.arrayed == Arrayed::Never) {
            cx.needs_mode(user, mode, format_args!("the {built_in} built-in"))
                .map_err(|fault| self.cite(vuid, fault))?;
        }
        if stages.is_empty() { Ok(()) } else { self.check_arrayed_type(cx, stages) }
    }

    /// The type, where the stages that use it decide whether it is an array.
    fn check_arrayed_type(&self, cx: &Context, stages: Stages) -> Check {
        let ty = cx.ty(self.ty);
        let peel = |ty: &Type| if ty.op == Op::TypeArray { ty.element } else { Id::NONE };
        let (plain, may_be_arrayed) = match self.row.arrayed {
            Arrayed::PerVertex => (ty.id, ARRAYED.contains(stages)),
            Arrayed::PerView => (peel(ty), true),
            Arrayed::PerPrimitive { .. } if stages != Stages::MESH_EXT => {
                (ty.id, !self.row.read.is_empty() || Stages::MESH.contains(stages))
            }
            _ => return Ok(()),
        };
        if may_be_arrayed
            && self.member.is_none()
            && self.row.ty.fits(cx, cx.ty(peel(cx.ty(plain))))
        {
            return Ok(());
        }
        let checked = self.check_type(cx, plain, self.row.vuids.ty);
        if self.row.arrayed == Arrayed::PerVertex {
            checked
        } else {
            checked.map_err(|fault| fault.at(cx.def(self.target)))
        }
    }

    /// An output of a `MeshEXT` entry point has one element for each primitive.
    fn check_mesh_output(&self, cx: &Context, variable: Id, entry_point: Id) -> Check {
        let (built_in, data) = (self.built_in, cx.data_type(cx.def(variable)));
        let length_vuid = match self.row.arrayed {
            _ if cx.type_of(variable).storage != StorageClass::Output => return Ok(()),
            Arrayed::Indices { length } => length,
            Arrayed::PerPrimitive { .. } if !cx.is_used(variable) => return Ok(()),
            Arrayed::PerPrimitive { decoration, ty, length, block_length } => {
                self.check_per_primitive(cx, variable, decoration, ty)?;
                if self.member.is_some() { block_length } else { length }
            }
            _ => return Ok(()),
        };
        if let Some((mode, vuid)) =
            self.row.mode.filter(|&(mode, _)| cx.mode(entry_point, mode).is_none())
        {
            return Err(self.cite(vuid, fault!("the {built_in} built-in needs the {mode} execution mode, which {entry_point} lacks")));
        }
        match cx.mode(entry_point, ExecutionMode::OutputPrimitivesEXT).map(|mode| mode.word(2)) {
            Some(primitives) if data.op == Op::TypeArray && data.count != 0 && data.count != primitives => Err(self.cite(
                length_vuid,
                fault!("{variable} holds the {built_in} built-in for {} primitives, but OutputPrimitivesEXT is {primitives}", data.count),
            )),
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
        let (built_in, ty) = (self.built_in, cx.ty(self.ty));
        let (element, is_arrayed) = match self.member {
            Some(_) => (ty.id, cx.is_decorated(self.target, Decoration::Block)),
            None => (ty.element, ty.op == Op::TypeArray),
        };
        if !is_arrayed {
            return Err(self.cite(type_vuid, fault!("in a mesh shader, the {built_in} built-in must be an array, or a member of a Block")));
        }
        self.check_type(cx, element, type_vuid)?;
        let on_member =
            self.member.and_then(|member| cx.member_decoration(self.target, member, DECORATION));
        if on_member.is_some() || cx.is_decorated(variable, DECORATION) {
            return Ok(());
        }
        Err(self.cite(
            decoration_vuid,
            fault!("in a mesh shader, the {built_in} built-in must be decorated with {DECORATION}"),
        ))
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
