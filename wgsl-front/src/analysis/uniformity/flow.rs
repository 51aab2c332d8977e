//! The walk that builds a function's graph, and the rules for its statements.
//!
//! The specification gives every expression an edge to the control flow that it is evaluated in.
//! Control flow only gains premises between a value's definition and its uses, so here that edge is
//! added only where a value is stored, returned, branched on or required to be uniform.

use sinopia_ir_core::{
    Block, Body, Control, Function, FunctionId, Inst, LocalIndex, Op, OpKind, OpSet, Span, Step,
    Walk,
};

use super::Pass;
use super::graph::{Graph, LinkKind, Meaning, Node};
use super::requirement::Requirement;
use super::summary::Summary;
use super::variables::{Checkpoint, Meeting, Variable, Variables};
use crate::analysis::pointers;
use crate::limits::MAX_UNIFORMITY_NODES;

/// The state of the walk. Its buffers serve one function after another.
pub(super) struct Flow<'a> {
    pub(super) pass: &'a Pass<'a>,
    pub(super) summaries: Vec<Summary>,
    pub(super) graph: Graph,
    pub(super) requirements: Vec<Requirement>,
    /// The function's result.
    pub(super) returned: Node,
    pub(super) outputs: Vec<Output>,
    /// The control flow at the current point.
    pub(super) control: Node,
    pub(super) variables: Variables,
    /// By instruction.
    pub(super) locals: Vec<Local>,
    frames: Vec<Frame>,
    /// By control instruction: its place in `frames`.
    depths: Vec<usize>,
    /// The variables that the open loops assign, with their values at the start of an iteration.
    headers: Vec<(Variable, Node)>,
    nodes_left: usize,
}

/// The module is past [`MAX_UNIFORMITY_NODES`].
pub(super) struct TooComplex;

/// What the walk knows of an instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct Local {
    pub(super) value: Node,
    /// The memory that it names, if it is a `var` or a pointer parameter into one.
    pub(super) variable: Option<Variable>,
}

/// What a pointer parameter points at when the function returns.
pub(super) struct Output {
    pub(super) param: u32,
    pub(super) variable: Variable,
    pub(super) last_returned: Node,
    pub(super) contents: Node,
}

/// An `if`, `switch` or `loop` that the walk is in.
struct Frame {
    is_loop: bool,
    span: Span,
    control_before: Node,
    /// The control flow at the start of its blocks.
    control_inside: Node,
    /// The control flow at the ends of its blocks.
    control_at_ends: Node,
    /// How many frames stay open on the farthest jump from inside it, and that jump.
    farthest_jump: (usize, Span),
    checkpoint: Checkpoint,
    /// The frame whose `exits` its own exits go to; see [`Flow::exit_target`].
    exit_target: usize,
    exits: Meeting,
    continues: Meeting,
    /// The value that it yields, for `&&` and `||`.
    result: Node,
    first_header: usize,
}

impl<'a> Flow<'a> {
    pub(super) fn new(pass: &'a Pass<'a>) -> Self {
        Self {
            pass,
            summaries: pass.program.per_function(Summary::default()),
            graph: Graph::default(),
            requirements: Vec::new(),
            returned: Node::UNIFORM,
            outputs: Vec::new(),
            control: Node::UNIFORM,
            variables: Variables::default(),
            locals: Vec::new(),
            frames: Vec::new(),
            depths: Vec::new(),
            headers: Vec::new(),
            nodes_left: MAX_UNIFORMITY_NODES,
        }
    }

    /// Builds the graph of a function. Fails if that is past what the module has left.
    pub(super) fn walk(&mut self, id: FunctionId) -> Result<(), TooComplex> {
        let function = &self.pass.program.module.functions[id];
        let body = &function.body;
        self.begin(function);
        let mut walk = Walk::new(Body::ENTRY);
        while let Some(step) = walk.next(body) {
            let unreachable_rest = match step {
                Step::Inst(inst) => {
                    self.instruction(body, inst);
                    body.op(inst).is_terminator().then(|| body.block_of(inst)).flatten()
                }
                Step::Enter(block) => (!self.enter(body, block)).then_some(block),
                Step::Leave(_) => {
                    self.leave();
                    None
                }
                Step::End(control) if self.end(body, control) => None,
                Step::End(control) => body.block_of(body.control_inst(control)),
            };
            if let Some(last) = unreachable_rest.and_then(|block| body.last(block)) {
                walk.resume_after(body, last);
            }
            if self.size() > self.nodes_left {
                return Err(TooComplex);
            }
        }
        self.nodes_left -= self.size();
        Ok(())
    }

    fn size(&self) -> usize {
        self.graph.len() + self.variables.arrival_count()
    }

    fn begin(&mut self, function: &Function) {
        self.graph.reset();
        self.variables.reset();
        self.requirements.clear();
        self.outputs.clear();
        self.returned = Node::UNIFORM;
        self.locals.clear();
        self.locals.resize(function.body.inst_bound(), Local::default());
        self.depths.resize(function.body.control_bound(), 0);
        self.declare_inputs(function);
    }

    #[inline]
    fn instruction(&mut self, body: &Body, inst: Inst) {
        match body.op(inst) {
            Op::If(control) | Op::Switch(control) => {
                let inside = self.branch(body, inst);
                self.open(body, control, inside);
            }
            Op::Loop(control) => self.open_loop(body, control, inst),
            Op::Exit(control) => {
                let depth = self.depths[control.index()];
                if !body.operands(inst).is_empty() {
                    let value = self.operands_in_control(body, inst);
                    self.frames[depth].result = self.graph.join(self.frames[depth].result, value);
                }
                let target = self.frames[depth].exit_target;
                self.variables.arrive(&mut self.frames[target].exits);
                self.jump(depth + 1, body.span(inst));
            }
            Op::Continue(control) => {
                let depth = self.depths[control.index()];
                self.variables.arrive(&mut self.frames[depth].continues);
                self.jump(depth + 1, body.span(inst));
            }
            Op::BreakIf => {
                self.control = self.branch(body, inst);
                let depth = self.frames.len() - 1;
                self.variables.arrive(&mut self.frames[depth].exits);
                self.repeat();
            }
            Op::Repeat => self.repeat(),
            Op::Return => self.return_from_function(body, inst),
            _ => self.operation(body, inst),
        }
    }

    /// The control flow that follows from an instruction's condition.
    fn branch(&mut self, body: &Body, inst: Inst) -> Node {
        let condition = self.value(body.operands(inst)[0]);
        let condition =
            self.graph.link(LinkKind::Branch, body.span(inst), condition, Node::UNIFORM);
        self.graph.join(condition, self.control)
    }

    fn jump(&mut self, frames_kept: usize, span: Span) {
        if let Some(frame) = self.frames.last_mut()
            && frames_kept < frame.farthest_jump.0
        {
            frame.farthest_jump = (frames_kept, span);
        }
    }

    fn return_from_function(&mut self, body: &Body, inst: Inst) {
        if !body.operands(inst).is_empty() {
            let value = self.operands_in_control(body, inst);
            self.returned = self.graph.join(self.returned, value);
        }
        for output in &mut self.outputs {
            let contents = self.variables.get(output.variable);
            if std::mem::replace(&mut output.last_returned, contents) != contents {
                output.contents = self.graph.join(output.contents, contents);
            }
        }
        self.jump(0, body.span(inst));
    }

    fn open(&mut self, body: &Body, control: Control, control_inside: Node) {
        let (depth, inst) = (self.frames.len(), body.control_inst(control));
        self.depths[control.index()] = depth;
        self.frames.push(Frame {
            is_loop: matches!(body.op(inst), Op::Loop(_)),
            span: body.span(inst),
            control_before: self.control,
            control_inside,
            control_at_ends: Node::UNIFORM,
            farthest_jump: (depth + 1, Span::NONE),
            checkpoint: self.variables.checkpoint(),
            exit_target: self.exit_target(body, control).unwrap_or(depth),
            exits: self.variables.meeting(),
            continues: self.variables.meeting(),
            result: Node::UNIFORM,
            first_header: self.headers.len(),
        });
    }

    /// An `if` that ends a branch of another `if` shares its meeting. Otherwise each link of an
    /// `else if` chain would join the variables of all links after it.
    fn exit_target(&self, body: &Body, control: Control) -> Option<usize> {
        let is_plain_if = |control| {
            matches!(body.op(body.control_inst(control)), Op::If(_))
                && body.results(control).is_empty()
        };
        let Op::Exit(outer) = body.op(body.next(body.control_inst(control))?) else { return None };
        (is_plain_if(control) && is_plain_if(outer))
            .then(|| self.frames[self.depths[outer.index()]].exit_target)
    }

    fn open_loop(&mut self, body: &Body, control: Control, inst: Inst) {
        const WRITES: OpSet = OpSet::of(&[OpKind::Store, OpKind::Call]);
        let (first_header, first_node) = (self.headers.len(), self.graph.next_node());
        let ends = body.blocks(control).filter_map(|block| body.last(block));
        let (mut next, end) = (inst.index(), ends.map(LocalIndex::index).max().unwrap_or(0));
        while let Some(write) = body.find(&WRITES, next..end) {
            next = write.index() + 1;
            let (operands, module) = (body.operands(write), self.pass.program.module);
            let written = if body.op(write) == Op::Store { &operands[..1] } else { operands };
            for &pointer in
                written.iter().filter(|&&it| pointers::is_local(module, module.type_of(body, it)))
            {
                if let Some(variable) = self.variable_under(body, pointer)
                    && self.variables.get(variable) < first_node
                {
                    let before = self.variables.get(variable);
                    let header = self.graph.add(Meaning::Join, before, Node::UNIFORM);
                    self.variables.set(variable, header);
                    self.headers.push((variable, header));
                }
            }
        }
        let inside = self.graph.add(Meaning::Join, self.control, Node::UNIFORM);
        self.open(body, control, inside);
        self.frames[self.depths[control.index()]].first_header = first_header;
    }

    fn repeat(&mut self) {
        let Some(frame) = self.frames.last() else { return };
        for &(variable, header) in &self.headers[frame.first_header..] {
            self.graph.close_cycle(header, self.variables.get(variable));
        }
        let back = self.graph.link(LinkKind::Iteration, frame.span, self.control, Node::UNIFORM);
        self.graph.close_cycle(frame.control_inside, back);
    }

    /// Whether the block can be reached.
    fn enter(&mut self, body: &Body, block: Block) -> bool {
        let (Some(control), Some(frame)) = (body.owner(block), self.frames.last()) else {
            return true;
        };
        if frame.is_loop && block == body.block_pair(control)[1] {
            self.variables.meet(frame.continues, &mut self.graph);
            return frame.continues.is_reached();
        }
        self.control = frame.control_inside;
        true
    }

    fn leave(&mut self) {
        let Some(frame) = self.frames.last_mut() else { return };
        self.variables.roll_back(frame.checkpoint);
        frame.control_at_ends = self.graph.join(frame.control_at_ends, self.control);
    }

    /// Whether the walk goes on in the enclosing block.
    fn end(&mut self, body: &Body, control: Control) -> bool {
        let Some(frame) = self.frames.pop() else { return true };
        self.headers.truncate(frame.first_header);
        self.variables.meet(frame.exits, &mut self.graph);
        for result in body.results(control).iter().filter_map(|result| result.as_inst()) {
            self.locals[result.index()].value = frame.result;
        }
        // Invocations come together again only after a statement that none can jump out of.
        let (frames_kept, jump) = frame.farthest_jump;
        self.control = if frames_kept > self.frames.len() {
            frame.control_before
        } else {
            self.jump(frames_kept, jump);
            self.graph.link(LinkKind::Jump, jump, frame.control_at_ends, Node::UNIFORM)
        };
        frame.exits.is_reached()
    }
}
