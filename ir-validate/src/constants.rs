//! The rules for constants and overrides.

use rustc_hash::FxHashSet;
use sinopia_ir_core::text::Site;
use sinopia_ir_core::{
    Body, Const, ConstKind, Length, Module, Op, Type, TypeKind, Value, eval, typing,
};

use crate::types::name;
use crate::{Capabilities, ErrorKind, Validator, Verdict, ensure, graph};

/// Checks a constant whose type and parts are sound.
#[inline]
pub(crate) fn check(module: &Module, capabilities: Capabilities, constant: Const) -> Verdict {
    let Module { types, constants, .. } = module;
    let ty = constants.ty(constant);
    let rule = |holds, text| ensure(holds, || ErrorKind::BadConstant(name(module, ty), text));
    let is_part = |index: usize, part: Const| {
        let expected = match types.kind(ty) {
            TypeKind::SubgroupMatrix(matrix) => Some(matrix.scalar.ty()),
            _ => types.element(ty, index as u32),
        };
        expected == Some(constants.ty(part)) && !constants.is_deferred(part)
    };
    let has_parts = match constants.kind(constant) {
        ConstKind::Scalar(_) => return Ok(()),
        ConstKind::Splat(element) => is_part(0, element) && types.as_struct(ty).is_none(),
        ConstKind::Composite(parts) => {
            types.length(ty) == Some(Length::Fixed(parts.len() as u32))
                && parts.iter().enumerate().all(|(index, &part)| is_part(index, part))
        }
        ConstKind::Override(id) => {
            capabilities.require(Capabilities::ALLOW_OVERRIDES)?;
            let declared = module.overrides.get(id).ok_or(ErrorKind::Unknown("override"))?;
            return rule(declared.ty == ty, "its override has another type");
        }
        ConstKind::Expr { op, operands, .. } => {
            capabilities.require(Capabilities::ALLOW_OVERRIDES)?;
            if let Op::Spirv(_) = op {
                return capabilities.require(Capabilities::ALLOW_SPIRV_INSTRUCTIONS);
            }
            rule(
                eval::is_evaluable(op),
                "its operation cannot be evaluated before the shader runs",
            )?;
            let operands: Vec<Value> = operands.iter().map(|&operand| operand.into()).collect();
            return Ok(typing::check(module, &Body::default(), op, ty, &operands)?);
        }
    };
    rule(types.flags(ty).is_constructible(), "the type is not constructible")?;
    rule(has_parts, "its parts must be known now, and be those of its type")
}

impl Validator<'_> {
    pub(crate) fn overrides(&mut self) {
        let (module, mut ids) = (self.module, FxHashSet::default());
        if module.overrides.is_empty() {
            return;
        }
        for (id, item) in module.overrides.iter() {
            let site = Site::Override(id);
            if !self.check(site, self.capabilities.require(Capabilities::ALLOW_OVERRIDES)) {
                continue;
            }
            if let Some(number) = item.id.filter(|&number| !ids.insert(number)) {
                self.report(site, ErrorKind::DuplicateOverrideId(number));
            }
            if self.use_type(site, item.ty) {
                let error = || ErrorKind::OverrideType(name(module, item.ty));
                self.check(site, ensure(item.ty.is_scalar(), error));
                self.initializer(site, item.ty, item.default);
            }
        }
        self.override_cycles();
    }

    pub(crate) fn initializer(&mut self, site: Site, ty: Type, initializer: Option<Const>) {
        if let Some(constant) = initializer.filter(|&constant| self.use_constant(site, constant)) {
            let (module, found) = (self.module, self.module.constants.ty(constant));
            let error = || ErrorKind::InitializerType(name(module, ty), name(module, found));
            self.check(site, ensure(found == ty, error));
        }
    }

    /// Overrides are the first nodes of the graph, and constants follow.
    fn override_cycles(&mut self) {
        let Module { overrides, constants, .. } = self.module;
        let node = |constant: Const| {
            let is_deferred = constants.contains(constant) && constants.is_deferred(constant);
            is_deferred.then_some(overrides.bound() + constant.index())
        };
        let mut edges = graph::Edges::new();
        for index in 0..overrides.bound() {
            edges.add_node(overrides.id_at(index).and_then(|id| node(overrides[id].default?)));
        }
        for constant in constants.iter() {
            match constants.kind(constant) {
                ConstKind::Override(id) => edges.add_node(overrides.get(id).map(|_| id.index())),
                ConstKind::Expr { operands, .. } => {
                    edges.add_node(operands.iter().filter_map(|&operand| node(operand)));
                }
                _ => edges.add_node([]),
            }
        }
        let mut reported = FxHashSet::default();
        for root in edges.search().cycles.into_iter().map(|cycle| cycle.root) {
            if let Some(id) = overrides.id_at(root).filter(|_| reported.insert(root)) {
                self.report(Site::Override(id), ErrorKind::CyclicOverride);
            }
        }
    }
}
