//! The rules for functions, and for what entry points reach through calls.

use rustc_hash::FxHashSet;
use sinopia_ir_core::text::Site;
use sinopia_ir_core::{
    Body, Clash, Const, EntryPoint, Function, FunctionId, Inst, Io, Stage, Type, TypeFlags,
};

use crate::body::Scratch;
use crate::limits::MAX_ERRORS;
use crate::types::{is_integer, name};
use crate::{Capabilities, ErrorKind, Validator, Verdict, ensure, graph};

/// The first sites in a function, or in those that it calls, that limit who may reach it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Limits {
    /// For each stage, something that it lacks.
    pub(crate) lacking: [Option<Site>; Stage::ALL.len()],
    pub(crate) interlock: Option<Site>,
}

/// What the rest of the module needs to know about a body.
#[derive(Default)]
pub(crate) struct Summary {
    pub(crate) limits: Limits,
    pub(crate) calls: Vec<(Inst, FunctionId)>,
}

/// A parameter, or its function if the body lacks it.
pub(crate) fn param_site(id: FunctionId, function: &Function, index: usize) -> Site {
    let value = function.body.params(Body::ENTRY).get(index);
    let inst = value.and_then(|&value| function.body.own_inst(value));
    inst.map_or(Site::Function(id), |inst| Site::Inst(id, inst))
}

impl Validator<'_> {
    pub(crate) fn functions(&mut self) {
        let functions = &self.module.functions;
        let (mut edges, mut calls, mut limits) = (graph::Edges::new(), Vec::new(), Vec::new());
        let mut scratch = Scratch::default();
        for index in 0..functions.bound() {
            let mut summary = Summary::default();
            if let Some(id) = functions.id_at(index).filter(|_| !self.is_full()) {
                summary = self.function(id, &functions[id], &mut scratch);
                calls.extend(summary.calls.iter().map(|&(inst, _)| Site::Inst(id, inst)));
            }
            edges.add_node(summary.calls.iter().map(|(_, callee)| callee.index()));
            limits.push(summary.limits);
        }

        let search = edges.search();
        for cycle in search.cycles {
            self.report(calls[cycle.edge], ErrorKind::Recursion);
        }
        for caller in search.order {
            for &callee in edges.successors(caller) {
                let (inner, outer) = (limits[callee], &mut limits[caller]);
                outer.lacking = std::array::from_fn(|i| outer.lacking[i].or(inner.lacking[i]));
                outer.interlock = outer.interlock.or(inner.interlock);
            }
        }
        self.entry_points(&limits);
    }

    fn function(&mut self, id: FunctionId, function: &Function, scratch: &mut Scratch) -> Summary {
        let (module, site, body) = (self.module, Site::Function(id), &function.body);
        let malformed = |holds, text| ensure(holds, || ErrorKind::MalformedBody(text));
        let problem = "it has no entry block, or two instructions own the same blocks";
        if !self.check(site, malformed(body.is_walkable(), problem)) {
            return Summary::default();
        }
        let inner = body.params(Body::ENTRY).iter().map(|&v| body.own_inst(v).map(|i| body.ty(i)));
        let agree = inner.eq(function.params.iter().map(|param| Some(param.ty)));
        self.check(site, malformed(agree, "its parameters are not those of its function"));

        let mut is_sound =
            function.result == Type::VOID || self.flowing_type(site, function.result);
        for (index, param) in function.params.iter().enumerate() {
            let site = param_site(id, function, index);
            is_sound &= self.use_type(site, param.ty) && {
                let flags = module.types.flags(param.ty);
                let is_opaque = flags == TypeFlags::HANDLE || flags == TypeFlags::POINTER;
                let error = || ErrorKind::ParameterType(name(module, param.ty));
                self.check(site, ensure(is_opaque || flags.is_constructible(), error))
            };
        }
        match function.stage() {
            Some(stage) if is_sound => self.signature_interface(id, stage, function),
            Some(_) => {}
            None => {
                let mut ios = function.params.iter().map(|p| p.io).chain([function.result_io]);
                let error = || ErrorKind::BadIo("only entry points connect to a stage");
                self.check(site, ensure(ios.all(|io| io == Io::default()), error));
            }
        }
        self.body(id, function, scratch)
    }

    /// Whether values of a type can be returned, or passed from block to block.
    pub(crate) fn flowing_type(&mut self, site: Site, ty: Type) -> bool {
        let module = self.module;
        let error = || ErrorKind::NotConstructible(name(module, ty));
        self.use_type(site, ty)
            && self.check(site, ensure(module.types.flags(ty).is_constructible(), error))
    }

    fn entry_points(&mut self, limits: &[Limits]) {
        let mut names = FxHashSet::default();
        for (id, Function { name, .. }, entry) in self.module.entry_points() {
            let (site, limits) = (Site::Function(id), limits[id.index()]);
            self.check(site, ensure(!name.contains('\0'), || ErrorKind::Nul));
            self.check(
                site,
                ensure(names.insert(name), || ErrorKind::DuplicateEntryPoint(name.clone())),
            );
            let mut sizes = entry.workgroup_size.into_iter().flatten().chain(entry.subgroup_size);
            if sizes.all(|size| self.use_constant(site, size)) {
                self.check(site, self.attributes(entry, limits));
            }
            if let Some(lacking) = limits.lacking[entry.stage as usize] {
                self.report(lacking, ErrorKind::WrongStage(entry.stage, name.clone()));
            }
        }
        // Only a module with no other error has a call graph to ask.
        if self.found.is_empty() {
            self.distinct_bindings();
            self.variable_interfaces();
        }
    }

    fn attributes(&self, entry: &EntryPoint, limits: Limits) -> Verdict {
        let rule = |holds, text| ensure(holds, || ErrorKind::BadEntryPoint(text));
        let (constants, is_compute) = (&self.module.constants, entry.stage == Stage::Compute);
        let is_size = |size: Const| {
            is_integer(constants.ty(size))
                && constants.ty(size).scalar().is_some_and(|scalar| scalar.bits() == 32)
                && (constants.is_deferred(size) || constants.as_index(size).is_some_and(|n| n > 0))
        };
        rule(
            entry.workgroup_size.is_some() == is_compute,
            "compute shaders, and no others, have a workgroup size",
        )?;
        rule(
            entry.subgroup_size.is_none() || is_compute,
            "only compute shaders ask for a subgroup size",
        )?;
        let mut sizes = entry.workgroup_size.into_iter().flatten().chain(entry.subgroup_size);
        rule(sizes.all(is_size), "sizes are positive 32-bit integers")?;
        rule(
            entry.interlock.is_none() || entry.stage == Stage::Fragment,
            "only fragment shaders have an interlock",
        )?;
        rule(
            entry.interlock.is_some() || limits.interlock.is_none(),
            "it has a critical section, and so needs @interlock",
        )
    }

    fn distinct_bindings(&mut self) {
        if self.capabilities.contains(Capabilities::ALLOW_DUPLICATE_BINDINGS) {
            return;
        }
        for clash in Clash::find(self.module, |global| global.binding, MAX_ERRORS) {
            let name = self.module.functions[clash.entry_point].name.clone();
            self.report(Site::Global(clash.second), ErrorKind::DuplicateBinding(clash.slot, name));
        }
    }
}
