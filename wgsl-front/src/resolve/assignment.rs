//! Assignments, increments and decrements.

use sinopia_ir_core::{AddressSpace, BinaryOp, Literal, Op, Scalar, Swizzle, Type, TypeKind};

use super::Resolver;
use super::operand::{Meaning, Operand, Part, Phase, Reference, Typed};
use crate::diagnostic::{Diagnostic, Reported, Result};
use crate::syntax::ast::{FullExpr, VariableKind};
use crate::{Features, Span};

/// The left side of an assignment, evaluated.
#[derive(Clone, Copy)]
struct Target {
    /// The place, with no indices left waiting.
    reference: Reference,
    ty: Type,
    span: Span,
}

impl Resolver<'_> {
    pub(super) fn assign(
        &mut self,
        target: FullExpr,
        op: Option<BinaryOp>,
        value: FullExpr,
        span: Span,
    ) -> Result {
        let target = self.target(target);
        let old = op.map(|op| Ok((op, self.read(target?)?))).transpose();
        let value = self.value(value);
        let (target, mut value) = (target?, value?);
        if let Some((op, old)) = old? {
            value = self.binary(op, old, value, old.span.to(value.span))?;
        }
        let explain = |error: Diagnostic| error.with_related(target.span, "to assign to this");
        let value = self.convert_for(value, target.ty, explain)?;
        self.write(target, value, span)
    }

    pub(super) fn increment(&mut self, target: FullExpr, op: BinaryOp, span: Span) -> Result {
        let target = self.target(target)?;
        let scalar = match target.ty {
            Type::I32 => Scalar::I32,
            Type::U32 => Scalar::U32,
            ty => {
                let symbol = op.symbol();
                let message =
                    format!("`{symbol}{symbol}` needs `i32` or `u32`, found `{}`", self.show(ty));
                let error = Diagnostic::error(target.span, message);
                return Err(self.sink.report(error.with_help(format!("write `{symbol}= 1`"))));
            }
        };
        let operands = [self.read(target)?, self.literal(Literal::from_int(scalar, 1), span)];
        let value = self.apply_at_runtime(Op::Binary(op), target.ty, &operands, span)?;
        self.write(target, value, span)
    }

    fn target(&mut self, expr: FullExpr) -> Result<Target> {
        let operand = self.evaluate(expr, Phase::Runtime)?;
        let Operand { meaning: Meaning::Reference(reference), ty, span } = operand else {
            return Err(self.not_assignable(operand, expr));
        };
        let reference =
            Reference { root: self.pointer_to(reference, ty, span), path_len: 0, ..reference };
        if !reference.access.writes() {
            return Err(self.read_only(reference.space, span, expr));
        }
        if let Part::Swizzle(swizzle, _) = reference.part {
            self.require(Features::SWIZZLE_ASSIGNMENT, span, "assigning to several components")?;
            if distinct_components(swizzle) != swizzle.width() {
                return Err(self.sink.error(span, "cannot assign to the same component twice"));
            }
        }
        if let TypeKind::Atomic(_) = self.module.types.kind(ty) {
            let error = Diagnostic::error(span, "cannot assign to an atomic");
            let help = "use `atomicStore(&.., value)`, `atomicAdd` or another atomic function";
            return Err(self.sink.report(error.with_help(help)));
        }
        self.check_constructible(ty, "assigned to", span)?;
        Ok(Target { reference, ty, span })
    }

    fn read(&mut self, target: Target) -> Result<Typed> {
        self.load(target.reference, target.ty, target.span)
    }

    fn write(&mut self, target: Target, mut value: Typed, span: Span) -> Result {
        if let Part::Swizzle(swizzle, width) = target.reference.part {
            if swizzle.width() < width {
                return self.write_components(target.reference, swizzle, value, span);
            }
            value = self.apply(Op::Swizzle(inverse(swizzle)), value.ty, &[value], value.span)?;
        }
        self.emit(Op::Store, Type::VOID, &[target.reference.root, value.value], span);
        Ok(())
    }

    fn write_components(
        &mut self,
        vector: Reference,
        swizzle: Swizzle,
        value: Typed,
        span: Span,
    ) -> Result {
        let scalar = value.ty.component();
        let pointer = self.module.types.pointer(vector.space, scalar, vector.access);
        for (from, to) in (0u32..).zip(swizzle.components()) {
            let (from, to) = (self.fixed_index(from, span), self.fixed_index(to.into(), span));
            let component = self.apply(Op::Access, scalar, &[value, from], value.span)?;
            let address = self.emit(Op::Access, pointer, &[vector.root, to.value], span);
            self.emit(Op::Store, Type::VOID, &[address.into(), component.value], span);
        }
        Ok(())
    }

    #[cold]
    fn not_assignable(&mut self, operand: Operand, expr: FullExpr) -> Reported {
        let Meaning::Value(..) = operand.meaning else {
            return self.wrong_kind("a variable", operand);
        };
        let error = Diagnostic::error(
            operand.span,
            format!("cannot assign to {}", self.quote(operand.span)),
        );
        let variable = self.variable_named(self.ast[expr.first()].kind);
        self.sink.report(match variable.filter(|variable| variable.kind != VariableKind::Var) {
            _ if self.module.types.as_pointer(operand.ty).is_some() => {
                error.with_help("to write where a pointer points, put `*` before it")
            }
            Some(variable) => error
                .with_related(
                    variable.name.span,
                    format!("this is {}, so it cannot change", variable.kind.noun()),
                )
                .with_help(match variable.kind {
                    VariableKind::Parameter => "copy it into a `var`, or take a pointer",
                    _ => "declare it with `var`",
                }),
            None => error.with_label("this is a value, not a place in memory"),
        })
    }

    #[cold]
    fn read_only(&mut self, space: AddressSpace, span: Span, expr: FullExpr) -> Reported {
        let mut error = Diagnostic::error(span, format!("cannot assign to {}", self.quote(span)));
        if let Some(variable) = self.variable_named(self.ast[expr.first()].kind) {
            error = error.with_related(variable.name.span, "declared here");
        }
        self.sink.report(match space {
            AddressSpace::Storage => error
                .with_label("this storage buffer is read-only")
                .with_help("declare it with `<storage, read_write>`"),
            AddressSpace::Handle => error.with_label("textures and samplers cannot be replaced"),
            _ => error.with_label(format!("`{space}` memory is read-only")),
        })
    }
}

fn distinct_components(swizzle: Swizzle) -> u8 {
    swizzle.components().fold(0u8, |seen, component| seen | 1 << component).count_ones() as u8
}

/// The swizzle that undoes one that takes each component once.
fn inverse(swizzle: Swizzle) -> Swizzle {
    let mut components = [0; 4];
    for (position, component) in (0..).zip(swizzle.components()) {
        components[usize::from(component)] = position;
    }
    Swizzle::new(&components[..swizzle.width().into()])
}
