//! Structured control flow as labels, branches and phis.

use rspirv::spirv::{LoopControl, Op, SelectionControl};
use sinopia_ir_core::{self as ir, Block, Body, Control, Inst, LocalIndex, Value};

use crate::constants::literal_words;
use crate::limits;
use crate::printer::{Printer, Word};

/// The labels of an `if`, `loop` or `switch`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Construct {
    merge: Join,
    /// The continuing block of a loop.
    continuing: Join,
    /// The header of a loop, and where its phis begin in the code.
    header: Word,
    header_phis: usize,
    /// The label of the next block of an `if` or `switch` to be printed. They are consecutive.
    next_label: Word,
    /// A block that only exits, so that the branch goes straight to the merge block.
    skipped: Option<Block>,
}

/// A label that several branches may reach.
#[derive(Clone, Copy, Default)]
struct Join {
    label: Word,
    /// The last of the edges that carry values to it.
    last_edge: Option<u32>,
}

/// A branch that carries values.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    from: Word,
    terminator: Inst,
    previous: Option<u32>,
}

/// The words of a loop header's phi: the opcode, type and id, and two values with their labels.
const HEADER_PHI_WORDS: usize = 7;

/// The terminator of a block that holds nothing else.
fn lone_terminator(body: &Body, block: Block) -> Option<Inst> {
    body.first(block).filter(|&first| body.op(first).is_terminator())
}

impl Printer<'_> {
    fn construct(&mut self, control: Control) -> &mut Construct {
        &mut self.function.constructs[control.index()]
    }

    fn open_construct(&mut self, control: Control) -> Word {
        self.function.depth += 1;
        self.check(limits::NESTING, self.function.depth);
        let label = self.fresh_id();
        *self.construct(control) =
            Construct { merge: Join { label, last_edge: None }, ..Construct::default() };
        label
    }

    /// Opens an `if` or a `switch`. At most one block is skipped, since a phi cannot tell two
    /// branches from the same block apart.
    fn open_selection(&mut self, body: &Body, control: Control) {
        let merge = self.open_construct(control);
        self.code.emit(Op::SelectionMerge, [merge, SelectionControl::NONE.bits()]);
        let exit_of = |block| {
            lone_terminator(body, block).filter(|&exit| body.op(exit) == ir::Op::Exit(control))
        };
        if let Some((block, exit)) =
            body.blocks(control).rev().find_map(|block| Some((block, exit_of(block)?)))
        {
            self.jump_target(body, exit);
            self.construct(control).skipped = Some(block);
        }
    }

    /// The label to branch to for a block of an `if` or `switch`. Blocks are asked for in order,
    /// with no other id given out in between.
    fn selection_label(&mut self, control: Control, block: Block) -> Word {
        if self.construct(control).skipped == Some(block) {
            return self.construct(control).merge.label;
        }
        let label = self.fresh_id();
        let first = &mut self.construct(control).next_label;
        if *first == 0 {
            *first = label;
        }
        label
    }

    pub fn print_if(&mut self, body: &Body, inst: Inst, control: Control) {
        let condition = self.value_id(body.operands(inst)[0]);
        self.open_selection(body, control);
        let [if_true, if_false] =
            body.block_pair(control).map(|block| self.selection_label(control, block));
        self.code.emit(Op::BranchConditional, [condition, if_true, if_false]);
    }

    /// Prints an `if` that only breaks or continues a loop as one branch, and says whether it did.
    pub fn print_conditional_jump(&mut self, body: &Body, inst: Inst, control: Control) -> bool {
        let [Some(first), Some(second)] =
            body.block_pair(control).map(|block| lone_terminator(body, block))
        else {
            return false;
        };
        let stays = |terminator| {
            body.op(terminator) == ir::Op::Exit(control) && body.results(control).is_empty()
        };
        let leaves = |terminator| match body.op(terminator) {
            ir::Op::Exit(target) => body.is_loop(target),
            op => matches!(op, ir::Op::Continue(_)),
        };
        let jump = match (first, second) {
            _ if stays(first) && leaves(second) => second,
            _ if stays(second) && leaves(first) => first,
            _ => return false,
        };
        let condition = self.value_id(body.operands(inst)[0]);
        let (target, next) = (self.jump_target(body, jump), self.fresh_id());
        let [if_true, if_false] = if jump == first { [target, next] } else { [next, target] };
        self.code.emit(Op::BranchConditional, [condition, if_true, if_false]);
        self.label(next);
        true
    }

    pub fn print_switch(&mut self, body: &Body, inst: Inst, control: Control) {
        let selector = self.value_id(body.operands(inst)[0]);
        self.open_selection(body, control);
        let merge = self.construct(control).merge.label;
        let open = self.code.open(Op::Switch as u16, [selector, merge]);
        let default_word = self.code.words.len() - 1;
        let mut selectors = 0;
        for block in body.blocks(control) {
            let (case, label) = (body.case(block), self.selection_label(control, block));
            if case.is_default {
                self.code.words[default_word] = label;
                continue;
            }
            for literal in case.selectors.iter().filter_map(|&value| self.module.as_literal(value))
            {
                self.code.words.extend(literal_words(literal));
                self.code.push(label);
                selectors += 1;
            }
        }
        self.code.close(open);
        self.check(limits::SELECTORS, selectors);
    }

    pub fn print_loop(&mut self, body: &Body, inst: Inst, control: Control) {
        let merge = self.open_construct(control);
        let [header, first, continuing] = [(); 3].map(|()| self.fresh_id());
        let before = self.function.label;
        self.code.emit(Op::Branch, [header]);
        self.label(header);
        let header_phis = self.code.words.len();
        for (&param, &initial) in
            body.params(body.block_pair(control)[0]).iter().zip(body.operands(inst))
        {
            let [ty, id] = self.typed_id(body, param);
            let initial = self.value_id(initial);
            // The back edge fills in the last two words.
            self.code.emit(Op::Phi, [ty, id, initial, before, 0, 0]);
        }
        self.code.emit(Op::LoopMerge, [merge, continuing, LoopControl::NONE.bits()]);
        self.code.emit(Op::Branch, [first]);
        self.label(first);
        let construct = self.construct(control);
        (construct.header, construct.header_phis, construct.continuing.label) =
            (header, header_phis, continuing);
    }

    /// Begins a block, and says whether its instructions are to be printed.
    pub fn enter_block(&mut self, body: &Body, block: Block) -> bool {
        let Some(control) = body.owner(block) else { return true };
        let construct = *self.construct(control);
        if construct.header != 0 {
            if block == body.block_pair(control)[1] {
                self.print_join(body, construct.continuing, body.params(block));
            }
        } else if construct.skipped != Some(block) {
            self.construct(control).next_label += 1;
            self.label(construct.next_label);
        }
        construct.skipped != Some(block)
    }

    pub fn end_construct(&mut self, body: &Body, control: Control) {
        self.function.depth -= 1;
        let merge = self.construct(control).merge;
        self.print_join(body, merge, body.results(control));
    }

    fn print_join(&mut self, body: &Body, join: Join, values: &[Value]) {
        self.label(join.label);
        for (index, &value) in values.iter().enumerate() {
            let (mut count, mut only, mut next) = (0, None, join.last_edge);
            // The values are a terminator's last operands.
            let from_end = values.len() - index;
            while let Some([id, _]) = self.next_incoming(body, &mut next, from_end) {
                only = Some(id).filter(|_| count == 0 || only == Some(id));
                count += 1;
            }
            // What every edge carries dominates the join, so it needs no phi.
            if let (Some(only), Some(inst)) = (only, value.as_inst()) {
                self.share_id(inst, only);
                continue;
            }
            let head = self.typed_id(body, value);
            self.code.begin(if count > 0 { Op::Phi } else { Op::Undef } as u16, head, 2 * count);
            next = join.last_edge;
            while let Some(incoming) = self.next_incoming(body, &mut next, from_end) {
                self.code.words.extend(incoming);
            }
        }
    }

    /// The value that the edge `next` carries and the label that it comes from. Moves `next` on.
    #[inline]
    fn next_incoming(
        &mut self,
        body: &Body,
        next: &mut Option<u32>,
        from_end: usize,
    ) -> Option<[Word; 2]> {
        let edge = self.function.edges[(*next)? as usize];
        *next = edge.previous;
        let operands = body.operands(edge.terminator);
        Some([self.value_id(operands[operands.len() - from_end]), edge.from])
    }

    /// The type and the id of a phi, which is named on the way.
    fn typed_id(&mut self, body: &Body, value: Value) -> [Word; 2] {
        let ids = [self.type_id(self.module.type_of(body, value)), self.value_id(value)];
        if let Some(name) =
            value.as_inst().filter(|_| self.options.debug_info).and_then(|inst| body.name(inst))
        {
            self.name(ids[1], name);
        }
        ids
    }

    /// Records a branch from the current block for an `exit`, `continue` or `break_if`, and gives
    /// the label that it goes to.
    fn jump_target(&mut self, body: &Body, terminator: Inst) -> Word {
        let state = &mut self.function;
        let join = match body.op(terminator) {
            ir::Op::Continue(control) => &mut state.constructs[control.index()].continuing,
            ir::Op::Exit(control) => &mut state.constructs[control.index()].merge,
            _ => &mut state.constructs[enclosing_loop(body, terminator).index()].merge,
        };
        if !body.operands(terminator).is_empty() {
            let previous = join.last_edge.replace(state.edges.len() as u32);
            state.edges.push(Edge { from: state.label, terminator, previous });
        }
        join.label
    }

    pub fn print_jump(&mut self, body: &Body, terminator: Inst) {
        let target = self.jump_target(body, terminator);
        self.code.emit(Op::Branch, [target]);
    }

    /// Prints a `repeat` or a `break_if`.
    pub fn print_back_edge(&mut self, body: &Body, terminator: Inst) {
        let control = enclosing_loop(body, terminator);
        let Construct { header, header_phis, .. } = *self.construct(control);
        let mut arguments = body.operands(terminator);
        if let (ir::Op::BreakIf, [condition, rest @ ..]) = (body.op(terminator), arguments) {
            let operands = [self.value_id(*condition), self.jump_target(body, terminator), header];
            self.code.emit(Op::BranchConditional, operands);
            arguments = &rest[..rest.len() - body.results(control).len()];
        } else {
            self.code.emit(Op::Branch, [header]);
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let incoming = [self.value_id(argument), self.function.label];
            let end = header_phis + (index + 1) * HEADER_PHI_WORDS;
            self.code.words[end - 2..end].copy_from_slice(&incoming);
        }
    }
}

/// The loop whose continuing block `terminator` ends.
fn enclosing_loop(body: &Body, terminator: Inst) -> Control {
    body.block_of(terminator)
        .and_then(|block| body.owner(block))
        .expect("a back edge ends a continuing block")
}
