//! Functions and their instructions.

use std::fmt::Write;

use super::names::Namespace;
use super::{Printer, Site, attributes, put};
use crate::text::words::{EXITS, LOOP, control_kind};
use crate::{
    Block, Body, Control, EntryPoint, Function, FunctionId, Inst, Io, LocalIndex, Name, Op, Step,
    Type, Value, ValueKind,
};

/// Deeper blocks are indented no further, which keeps the text linear in the size of the module.
const MAX_INDENT: usize = 32;

impl Printer<'_> {
    pub(super) fn function(&mut self, id: FunctionId, function: &Function) {
        if let Some(entry_point) = function.entry_point {
            self.entry_point(entry_point);
        }
        if !function.body.is_walkable() {
            let start = self.out.len();
            put!(self.out, "fn {}(?) {{ ? }}", self.terms.labels.of_function(id));
            self.mark(Site::Function(id), start);
            self.out.push('\n');
            return;
        }
        let mut printer = FunctionPrinter {
            printer: self,
            id,
            body: &function.body,
            labels: label_values(function),
            open: Default::default(),
            levels: vec![None; function.body.control_bound()],
            depth: 1,
        };
        printer.head(function);
        printer.contents();
    }

    fn entry_point(&mut self, entry_point: EntryPoint) {
        put!(self.out, "@{} ", entry_point.stage);
        if let Some(size) = entry_point.workgroup_size {
            let [x, y, z] = size.map(|extent| self.terms.constant(extent).to_owned());
            put!(self.out, "@workgroup_size({x}, {y}, {z}) ");
        }
        let subgroup_size = entry_point.subgroup_size.map(|size| self.terms.constant(size));
        attributes::optional(&mut self.out, "subgroup_size", subgroup_size);
        attributes::optional(&mut self.out, "interlock", entry_point.interlock);
        self.out.pop();
        self.out.push('\n');
    }
}

/// A name can be all that tells what an ill-typed instruction was meant to be.
fn is_labelled(body: &Body, inst: Inst) -> bool {
    body.ty(inst) != Type::VOID || body.name(inst).is_some()
}

/// Labels the values of a function in the order in which its text defines them.
fn label_values(function: &Function) -> Vec<Option<Name>> {
    let body = &function.body;
    let mut labels = vec![None; body.inst_bound()];
    let mut namespace = Namespace::new("%");
    for (value, param) in body.params(Body::ENTRY).iter().zip(&function.params) {
        if let Some(inst) = body.own_inst(*value) {
            labels[inst.index()] = Some(namespace.label(&param.name));
        }
    }
    let mut define = |values: &[Value]| {
        for inst in values.iter().filter_map(|&value| body.own_inst(value)) {
            labels[inst.index()]
                .get_or_insert_with(|| namespace.label(body.name(inst).map_or("", |name| name)));
        }
    };
    for step in body.walk() {
        match step {
            Step::Enter(block) => define(body.params(block)),
            Step::Inst(inst) => match body.op(inst).control() {
                Some(control) => define(body.results(control)),
                None if is_labelled(body, inst) => define(&[inst.into()]),
                None => {}
            },
            Step::Leave(_) | Step::End(_) => {}
        }
    }
    labels
}

struct FunctionPrinter<'a, 'm> {
    printer: &'a mut Printer<'m>,
    id: FunctionId,
    body: &'a Body,
    labels: Vec<Option<Name>>,
    /// How many control instructions of each kind enclose the current instruction.
    open: [usize; 3],
    /// For each enclosing control instruction, how many of its kind enclose its blocks.
    levels: Vec<Option<usize>>,
    depth: usize,
}

impl FunctionPrinter<'_, '_> {
    fn put(&mut self, text: &str) {
        self.printer.out += text;
    }

    fn here(&self) -> usize {
        self.printer.out.len()
    }

    fn indent(&mut self) {
        self.printer.out.extend(std::iter::repeat_n("  ", self.depth.min(MAX_INDENT)));
    }

    /// Writes `count` items with commas between them.
    fn list(&mut self, count: usize, mut item: impl FnMut(&mut Self, usize)) {
        for index in 0..count {
            self.put(if index == 0 { "" } else { ", " });
            item(self, index);
        }
    }

    fn head(&mut self, function: &Function) {
        let (start, params) = (self.here(), self.body.params(Body::ENTRY));
        put!(self.printer.out, "fn {}(", self.printer.terms.labels.of_function(self.id));
        self.list(params.len(), |this, index| {
            let io = function.params.get(index).map_or(Io::default(), |param| param.io);
            attributes::io(&mut this.printer.out, io);
            this.definition(params[index]);
        });
        self.put(")");
        if function.result != Type::VOID || function.result_io != Io::default() {
            self.put(" -> ");
            attributes::io(&mut self.printer.out, function.result_io);
            self.printer.out += self.printer.terms.ty(function.result);
        }
        self.printer.mark(Site::Function(self.id), start);
        self.put(" {\n");
    }

    fn contents(&mut self) {
        let body = self.body;
        for step in body.walk() {
            match step {
                Step::Enter(block) => self.enter(block),
                Step::Inst(inst) if body.block_of(inst).is_some_and(|b| self.is_implied(b)) => {}
                Step::Inst(inst) => self.instruction(inst),
                Step::Leave(block) => self.leave(block),
                Step::End(control) => self.end(control),
            }
        }
        self.put("\n");
    }

    /// The control instruction that owns a block, and the block's position in it.
    fn place_of(&self, block: Block) -> Option<(Op, usize)> {
        let control = self.body.owner(block)?;
        let position = block.index() - self.body.blocks(control).start().index();
        Some((self.body.op(self.body.control_inst(control)), position))
    }

    /// Whether a block is an `else` or a `continuing` that does nothing, which the text leaves out.
    fn is_implied(&self, block: Block) -> bool {
        let body = self.body;
        let terminator = match self.place_of(block) {
            Some((Op::If(control), 1)) if body.results(control).is_empty() => Op::Exit(control),
            Some((Op::Loop(_), 1)) => Op::Repeat,
            _ => return false,
        };
        body.params(block).is_empty()
            && body.first(block).is_some_and(|only| {
                body.op(only) == terminator
                    && body.operands(only).is_empty()
                    && body.next(only).is_none()
            })
    }

    fn enter(&mut self, block: Block) {
        let params = self.body.params(block);
        match self.place_of(block) {
            None => return,
            Some(_) if self.is_implied(block) => return,
            Some((Op::Switch(_), _)) => self.case(block),
            Some((_, 0)) => {}
            Some((Op::Loop(_), _)) if !params.is_empty() => {
                self.put(" continuing (");
                self.list(params.len(), |this, index| this.definition(params[index]));
                self.put(")");
            }
            Some((Op::Loop(_), _)) => self.put(" continuing"),
            Some(_) => self.put(" else"),
        }
        self.put(" {\n");
        self.depth += 1;
    }

    fn case(&mut self, block: Block) {
        let case = self.body.case(block);
        self.indent();
        if case.selectors.is_empty() {
            return self.put(if case.is_default { "default" } else { "case" });
        }
        self.put("case ");
        self.list(case.selectors.len(), |this, index| this.value(case.selectors[index]));
        self.put(if case.is_default { ", default" } else { "" });
    }

    fn leave(&mut self, block: Block) {
        if self.is_implied(block) {
            return;
        }
        self.depth -= 1;
        self.indent();
        self.put("}");
        self.printer.mark(Site::End(self.id, block), self.here() - 1);
        if let Some((Op::Switch(_), _)) = self.place_of(block) {
            self.put("\n");
        }
    }

    fn end(&mut self, control: Control) {
        let op = self.body.op(self.body.control_inst(control));
        self.open[control_kind(op)] -= 1;
        self.levels[control.index()] = None;
        if let Op::Switch(_) = op {
            self.depth -= 1;
            self.indent();
            self.put("}");
        }
        self.put("\n");
    }

    fn instruction(&mut self, inst: Inst) {
        let (body, op) = (self.body, self.body.op(inst));
        self.indent();
        let (start, own) = (self.here(), [inst.into()]);
        let defined = match op.control() {
            Some(control) => body.results(control),
            None if is_labelled(body, inst) => &own[..],
            None => &[],
        };
        self.list(defined.len(), |this, index| this.definition(defined[index]));
        self.put(if defined.is_empty() { "" } else { " = " });
        self.operation(inst, op);
        self.printer.mark(Site::Inst(self.id, inst), start);

        let Some(control) = op.control() else { return self.put("\n") };
        self.open[control_kind(op)] += 1;
        self.levels[control.index()] = Some(self.open[control_kind(op)]);
        if let Op::Switch(_) = op {
            self.put(" {\n");
            self.depth += 1;
        }
    }

    fn operation(&mut self, inst: Inst, op: Op) {
        let (count, printer) = (self.body.operands(inst).len(), &mut *self.printer);
        match op {
            Op::Loop(control) => return self.loop_head(inst, control),
            Op::Call(callee) => {
                put!(printer.out, "call {}(", printer.terms.labels.of_function(callee));
                self.list(count, |this, index| this.operand(inst, index));
                return self.put(")");
            }
            Op::Printf(format) => {
                match printer.module.strings.get(format) {
                    Some(format) => put!(printer.out, "printf {:?}", format.as_str()),
                    None => put!(printer.out, "printf ?"),
                }
                self.put(if count == 0 { "" } else { "," });
            }
            Op::Exit(target) | Op::Continue(target) => self.jump(op, target),
            _ => put!(printer.out, "{op}"),
        }
        self.put(if count == 0 { "" } else { " " });
        self.list(count, |this, index| this.operand(inst, index));
    }

    /// A jump goes to the innermost instruction of its kind, or with `^n` to one further out.
    fn jump(&mut self, op: Op, target: Control) {
        let Some(&Some(level)) = self.levels.get(target.index()) else {
            return put!(self.printer.out, "{op}^?");
        };
        let kind = control_kind(self.body.op(self.body.control_inst(target)));
        self.put(if let Op::Exit(_) = op { EXITS[kind] } else { "continue" });
        if kind != LOOP && op == Op::Continue(target) {
            self.put("^?");
        } else if level != self.open[kind] {
            put!(self.printer.out, "^{}", self.open[kind] - level);
        }
    }

    fn loop_head(&mut self, inst: Inst, control: Control) {
        let params = self.body.blocks(control).next().map_or(&[][..], |b| self.body.params(b));
        let initial = self.body.operands(inst).len();
        self.put("loop");
        if params.is_empty() && initial == 0 {
            return;
        }
        self.put(" (");
        self.list(params.len().max(initial), |this, index| {
            match params.get(index) {
                Some(&param) => this.definition(param),
                None => this.put("?"),
            }
            if index < initial {
                this.put(" = ");
                this.operand(inst, index);
            }
        });
        self.put(")");
    }

    fn definition(&mut self, value: Value) {
        let Some(inst) = self.body.own_inst(value) else { return self.put("?") };
        let start = self.here();
        self.label(inst);
        self.put(": ");
        self.printer.out += self.printer.terms.ty(self.body.ty(inst));
        self.printer.mark(Site::Inst(self.id, inst), start);
    }

    fn operand(&mut self, inst: Inst, index: usize) {
        let start = self.here();
        self.value(self.body.operands(inst)[index]);
        self.printer.mark(Site::Operand(self.id, inst, index), start);
    }

    fn value(&mut self, value: Value) {
        let Printer { out, terms, .. } = &mut *self.printer;
        match value.kind() {
            ValueKind::Inst(inst) => self.label(inst),
            ValueKind::Const(constant) => *out += terms.constant(constant),
            ValueKind::Global(global) => *out += terms.labels.of_global(global),
            ValueKind::Immediate(word) => put!(out, "#{word}"),
        }
    }

    fn label(&mut self, inst: Inst) {
        self.printer.out +=
            self.labels.get(inst.index()).and_then(Option::as_deref).unwrap_or("%?");
    }
}
