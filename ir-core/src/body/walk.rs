//! Visiting a body in program order, without recursion and without a stack.

use super::{Block, Body, Control, Inst, LocalIndex, id_at};

/// One step of a walk. A control instruction gives `Inst`, then `Enter` and `Leave` around the
/// contents of each of its blocks, then `End`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// A block begins.
    Enter(Block),
    /// An instruction.
    Inst(Inst),
    /// A block has ended.
    Leave(Block),
    /// All blocks of a control instruction have been visited.
    End(Control),
}

/// A walk that does not borrow its body, so that the body can change between steps.
///
/// It looks one step ahead. So an instruction that it has given can be replaced or removed, and
/// what is inserted just before or after that instruction is not visited.
#[derive(Clone, Debug)]
pub struct Walk {
    /// The next step, if it is an instruction, as most are.
    inst: Option<Inst>,
    /// The next step otherwise.
    edge: Option<Step>,
    root: Block,
}

impl Walk {
    /// A walk over a block and all that is inside it.
    #[inline]
    pub fn new(root: Block) -> Self {
        Self { inst: None, edge: Some(Step::Enter(root)), root }
    }

    /// The next step.
    #[inline(always)]
    pub fn next(&mut self, body: &Body) -> Option<Step> {
        if let Some(inst) = self.inst {
            match body.op(inst).control() {
                Some(control) => {
                    let first = body.blocks(control).next();
                    (self.inst, self.edge) =
                        (None, Some(first.map_or(Step::End(control), Step::Enter)));
                }
                None => self.resume_after(body, inst),
            }
            return Some(Step::Inst(inst));
        }
        let step = self.edge?;
        match step {
            Step::Enter(block) => {
                (self.inst, self.edge) = (body.first(block), Some(Step::Leave(block)))
            }
            Step::Leave(block) => {
                self.edge = body.owner(block).filter(|_| block != self.root).map(|control| {
                    let sibling = id_at(block.index() + 1);
                    if sibling == body.blocks(control).end() {
                        Step::End(control)
                    } else {
                        Step::Enter(sibling)
                    }
                });
            }
            Step::End(control) => self.resume_after(body, body.control_inst(control)),
            Step::Inst(_) => unreachable!("an instruction is no edge"),
        }
        Some(step)
    }

    /// The next instruction.
    #[inline]
    pub fn next_inst(&mut self, body: &Body) -> Option<Inst> {
        loop {
            if let Step::Inst(inst) = self.next(body)? {
                return Some(inst);
            }
        }
    }

    /// Goes on after `inst`, as the body now stands, and leaves out any blocks that it owns.
    #[inline(always)]
    pub fn resume_after(&mut self, body: &Body, inst: Inst) {
        self.inst = body.next(inst);
        if self.inst.is_none() {
            self.edge = body.block_of(inst).map(Step::Leave);
        }
    }
}

impl Body {
    /// Whether a walk is safe: there is an entry block, and each control instruction owns its
    /// blocks. Only misuse of the editing methods breaks that.
    pub fn is_walkable(&self) -> bool {
        self.block_bound() > 0
            && self.insts.iter().all(|(inst, data)| {
                data.op.control().is_none_or(|control| {
                    control.index() < self.control_bound() && self.control_inst(control) == inst
                })
            })
    }

    /// Every step through the body, in program order.
    #[inline]
    pub fn walk(&self) -> impl Iterator<Item = Step> {
        self.walk_block(Self::ENTRY)
    }

    /// Every step through one block and all that is inside it.
    #[inline]
    pub fn walk_block(&self, block: Block) -> impl Iterator<Item = Step> {
        let mut walk = Walk::new(block);
        std::iter::from_fn(move || walk.next(self))
    }
}
