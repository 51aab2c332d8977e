//! What passes between an entry point and its surroundings: interface variables and resources.

mod locations;
mod resources;

use sinopia_spirv_grammar::{
    BuiltIn, Capability as C, Decoration as D, Op, StorageClass as S, Version,
};
use smallvec::SmallVec;

use crate::Rule;
use crate::context::{Contains, Context, EntryPoint, Id, Inst, Stages};
use crate::fault::{Check, bail, ensure, fault, standalone};
use crate::shape::Shape;

pub(super) fn check_module(cx: &Context) {
    let mut uses = Uses::new(cx);
    // One bit for each entry point lets 64 of them share a walk of the call graph.
    for (batch, first) in cx.entry_points.chunks(64).zip((0..).step_by(64)) {
        uses.check(batch, first);
    }
    if cx.is_vulkan() && cx.has(C::TileImageColorReadAccessEXT) {
        resources::check_tile_images(cx);
    }
    let mut locations = locations::Locations::new(cx);
    for entry in &cx.entry_points {
        // The variables that a rule counts, and the built-ins seen so far.
        let (mut counted, mut built_ins) = (SmallVec::<[Inst; 4]>::new(), BuiltIns::new());
        locations.begin();
        for variable in entry
            .interface
            .iter()
            .filter_map(|&id| cx.global_index(Id(id)))
            .map(|index| cx.globals[index])
        {
            match S(variable.word(0)) {
                S::Uniform | S::UniformConstant | S::StorageBuffer | S::Private => {}
                S::Input | S::Output => {
                    if cx.data_type(variable).has_member_with(D::BuiltIn) {
                        counted.push(variable);
                    }
                    if cx.is_vulkan() {
                        cx.report(
                            variable,
                            Rule::Interface,
                            add_built_ins(cx, entry, variable, &mut built_ins),
                        );
                        cx.report(variable, Rule::Interface, locations.add(cx, entry, variable));
                    }
                }
                _ => counted.push(variable),
            }
        }
        if !counted.is_empty() {
            cx.report(entry.inst, Rule::Interface, counts(cx, entry, &counted));
        }
    }
    for (&variable, usage) in cx.globals.iter().zip(uses.variables) {
        cx.report(variable, Rule::Interface, resources::check(cx, variable, usage.is_reached));
    }
}

/// Compares what entry points list with what their call graphs use.
struct Uses<'a> {
    cx: &'a Context<'a>,
    variables: &'a mut [Usage],
    functions: &'a mut [u64],
}

#[derive(Clone, Copy, Default)]
struct Usage {
    /// The batch that the masks below are for, as the index of its first entry point.
    batch: u32,
    listed: u64,
    used: u64,
    is_reached: bool,
}

impl<'a> Uses<'a> {
    fn new(cx: &'a Context<'a>) -> Self {
        Uses {
            cx,
            variables: cx.arena.alloc_slice_fill_default(cx.globals.len()),
            functions: cx.arena.alloc_slice_fill_default(cx.functions.len()),
        }
    }

    fn usage(&mut self, variable: usize, batch: u32) -> &mut Usage {
        let usage = &mut self.variables[variable];
        if usage.batch != batch {
            *usage = Usage { batch, listed: 0, used: 0, ..*usage };
        }
        usage
    }

    fn check(&mut self, batch: &[EntryPoint], first: u32) {
        let cx = self.cx;
        for (bit, entry) in batch.iter().enumerate() {
            for &id in entry.interface {
                let check = self.list(entry, Id(id), first, 1 << bit);
                if check.is_err() && cx.op(Id(id)) != Op::Nop {
                    cx.report(cx.def(Id(id)), Rule::Interface, check);
                }
            }
        }
        let roots = batch
            .iter()
            .enumerate()
            .filter_map(|(bit, entry)| Some((cx.function_index(entry.function)?, 1 << bit)));
        let mut with_push_constants = 0;
        for function in cx.spread(roots, self.functions) {
            let users = std::mem::take(&mut self.functions[function]);
            for index in cx.global_uses[cx.functions[function].global_uses.clone()]
                .iter()
                .filter_map(|used| cx.global_index(used.id))
            {
                let (variable, usage) = (cx.globals[index], self.usage(index, first));
                let (id, storage, new) =
                    (variable.result, S(variable.word(0)), users & !usage.used);
                (usage.used, usage.is_reached) = (usage.used | users, true);
                let one_of = |mask: u64| batch.get(mask.trailing_zeros() as usize);
                if let Some(entry) =
                    one_of(new & !usage.listed).filter(|_| is_listable(cx, storage))
                {
                    cx.report(
                        variable,
                        Rule::Interface,
                        Err(fault!("the {entry} uses {id}, so it must list it in its interface")),
                    );
                }
                if storage == S::PushConstant && cx.is_vulkan() && !cx.has(C::PushConstantBanksNV) {
                    let second = one_of(new & with_push_constants);
                    let fault = second.map(|entry| fault!(vuid "OpEntryPoint-06674", "{id} is the second push constant that the {entry} uses"));
                    cx.report(variable, Rule::Interface, fault.map_or(Ok(()), Err));
                    with_push_constants |= new;
                }
            }
        }
    }

    fn list(&mut self, entry: &EntryPoint, id: Id, batch: u32, bit: u64) -> Check {
        let cx = self.cx;
        let Some(index) = cx.global_index(id) else {
            bail!("the {entry} lists {id}, which is no global variable")
        };
        let (variable, usage) = (cx.globals[index], self.usage(index, batch));
        let (storage, is_repeated) = (S(variable.word(0)), usage.listed & bit != 0);
        usage.listed |= bit;
        ensure!(
            is_listable(cx, storage),
            "before SPIR-V 1.4 an interface has only Input and Output, but {id} is in {storage}"
        );
        ensure!(!is_repeated || cx.version < Version::V1_4, "the {entry} lists {id} twice");
        let ty = cx.data_type(variable);
        if ty.has_member_with(D::BuiltIn) && !cx.is_decorated(ty.id, D::Block) {
            let fault = fault!(vuid "Location-04919", "{} has built-in members, so it must be a Block", ty.id);
            return Err(fault.at(cx.def(ty.id)));
        }
        if ty.has_member_with(D::Offset) && !cx.has(C::MeshShadingNV) {
            member_offsets(cx, id, storage).map_err(|fault| fault.at(variable))?;
        }
        if cx.is_vulkan() && matches!(storage, S::Input | S::Output) {
            interpolation(cx, entry, variable)
        } else {
            Ok(())
        }
    }
}

/// Between stages, only transform feedback and NV task memory have offsets.
fn member_offsets(cx: &Context, id: Id, storage: S) -> Check {
    ensure!(storage != S::Input, vuid "Offset-12509", "{id} is an Input, so its members cannot have Offset");
    ensure!(
        storage != S::Output || cx.has(C::TransformFeedback),
        vuid "Offset-04716",
        "{id} is an Output, so Offset on its members needs the TransformFeedback capability"
    );
    Ok(())
}

/// The stages that pass vertices on through locations.
const BEFORE_FRAGMENT: Stages =
    Stages::any(&[Stages::VERTEX, Stages::TESSELLATION, Stages::GEOMETRY]);

fn is_listable(cx: &Context, storage: S) -> bool {
    cx.version >= Version::V1_4 || matches!(storage, S::Input | S::Output)
}

fn interpolation(cx: &Context, entry: &EntryPoint, variable: Inst) -> Check {
    let (id, ty, storage) = (variable.result, cx.data_type(variable), S(variable.word(0)));
    let has = |kind| cx.is_decorated(id, kind) || ty.has_member_with(kind);
    let interpolated =
        || [D::Flat, D::NoPerspective, D::Sample, D::Centroid].into_iter().find(|&kind| has(kind));
    match (entry.stage, storage) {
        (Stages::VERTEX, S::Input) if let Some(kind) = interpolated() => {
            bail!(vuid "Flat-06202", "{id} is a vertex input, so it cannot have {kind}");
        }
        (Stages::FRAGMENT, S::Output) if let Some(kind) = interpolated() => {
            bail!(vuid "Flat-06201", "{id} is a fragment output, so it cannot have {kind}");
        }
        (Stages::FRAGMENT, S::Input)
            if ty.is(Shape::INT.or_vector()) || ty.is(Shape::FLOAT.bits(64)) =>
        {
            ensure!(has(D::Flat), vuid "Flat-04744", "{id} is a fragment input of integers or doubles, so it must be Flat");
        }
        _ => {}
    }
    if cx.is_decorated(id, D::PerVertexKHR) {
        ensure!(!BEFORE_FRAGMENT.contains(entry.stage), vuid "PerVertexKHR-06777", "PerVertexKHR is for fragment inputs, but the {entry} lists {id}");
        ensure!(ty.is_array(), vuid "Input-06778", "{id} is PerVertexKHR, so it must be an array");
    }
    ensure!(
        !ty.holds(Contains::PHYSICAL_BUFFER_POINTER),
        vuid "Input-09557",
        "{id} cannot pass a PhysicalStorageBuffer pointer between stages; pass its address as integers"
    );
    Ok(())
}

/// The storage classes that an interface has at most one variable of.
const SINGLE: &[(S, Option<&str>)] = &[
    (S::PushConstant, Some(standalone!("OpVariable-06673"))),
    (S::IncomingRayPayloadKHR, Some(standalone!("IncomingRayPayloadKHR-04700"))),
    (S::HitAttributeKHR, Some(standalone!("HitAttributeKHR-04702"))),
    (S::IncomingCallableDataKHR, Some(standalone!("IncomingCallableDataKHR-04706"))),
    (S::TaskPayloadWorkgroupEXT, None),
];

fn counts(cx: &Context, entry: &EntryPoint, counted: &[Inst]) -> Check {
    let of =
        |storage: S| counted.iter().copied().filter(move |variable| variable.word(0) == storage.0);
    for storage in [S::Input, S::Output] {
        let mut blocks =
            of(storage).filter(|&variable| cx.data_type(variable).has_member_with(D::BuiltIn));
        ensure!(
            blocks.nth(1).is_none(),
            "the {entry} has more than one structure of built-ins in {storage}"
        );
    }
    if cx.version < Version::V1_4 {
        return Ok(());
    }
    for &(storage, vuid) in SINGLE {
        let is_exempt = vuid.is_some() && !cx.is_vulkan()
            || storage == S::PushConstant && cx.has(C::PushConstantBanksNV);
        if !is_exempt && of(storage).nth(1).is_some() {
            return Err(
                fault!("the {entry} lists more than one variable in {storage}").maybe_vuid(vuid)
            );
        }
    }
    let is_block = |variable: &Inst| cx.is_decorated(cx.data_type(*variable).id, D::Block);
    let blocks = of(S::Workgroup).filter(is_block).count();
    if blocks > 0 {
        let capability = C::WorkgroupMemoryExplicitLayoutKHR;
        ensure!(cx.has(capability), "a Block in Workgroup needs the {capability} capability");
    }
    if blocks > 0 && !cx.has(C::UntypedPointersKHR) {
        ensure!(
            blocks == of(S::Workgroup).count(),
            "the Workgroup variables of the {entry} must all be blocks, or none"
        );
        let are_aliased =
            of(S::Workgroup).all(|variable| cx.is_decorated(variable.result, D::Aliased));
        ensure!(
            blocks == 1 || are_aliased,
            "the Workgroup blocks of the {entry} share their memory, so each must be Aliased"
        );
    }
    Ok(())
}

/// There are only so many built-ins, and a repeat adds none, so a list serves as the set.
type BuiltIns = SmallVec<[(S, u32); 16]>;

fn add_built_ins(cx: &Context, entry: &EntryPoint, variable: Inst, seen: &mut BuiltIns) -> Check {
    let (storage, ty) = (S(variable.word(0)), cx.data_type(variable));
    let holder = match ty.has_member_with(D::BuiltIn) {
        true => ty.id,
        false if cx.is_decorated(variable.result, D::BuiltIn) => variable.result,
        false => return Ok(()),
    };
    for applied in cx.decorations_of(holder).filter(|applied| applied.kind == D::BuiltIn) {
        if seen.contains(&(storage, applied.value())) {
            let vuid = if storage == S::Input {
                standalone!("OpEntryPoint-09658")
            } else {
                standalone!("OpEntryPoint-09659")
            };
            return Err(fault!("the {entry} has {} twice in {storage}", BuiltIn(applied.value()))
                .vuid(vuid));
        }
        seen.push((storage, applied.value()));
    }
    Ok(())
}
