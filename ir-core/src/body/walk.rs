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
    upcoming: Option<Step>,
    root: Block,
}

impl Walk {
    /// A walk over a block and all that is inside it.
    #[inline]
    pub fn new(root: Block) -> Self {
        Self { upcoming: Some(Step::Enter(root)), root }
    }

    /// The next step.
    #[inline(always)]
    pub fn next(&mut self, body: &Body) -> Option<Step> {
        let step = self.upcoming?;
        self.upcoming = match step {
            Step::Enter(block) => Some(body.first(block).map_or(Step::Leave(block), Step::Inst)),
            Step::Inst(inst) => match body.op(inst).control() {
                Some(control) => {
                    Some(body.blocks(control).next().map_or(Step::End(control), Step::Enter))
                }
                None => body.step_after(inst),
            },
            Step::Leave(block) if block == self.root => None,
            Step::Leave(block) => body.owner(block).map(|control| {
                let sibling = id_at(block.index() + 1);
                if sibling == body.blocks(control).end() {
                    Step::End(control)
                } else {
                    Step::Enter(sibling)
                }
            }),
            Step::End(control) => body.step_after(body.control_inst(control)),
        };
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
    pub fn resume_after(&mut self, body: &Body, inst: Inst) {
        self.upcoming = body.step_after(inst);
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

    #[inline(always)]
    fn step_after(&self, inst: Inst) -> Option<Step> {
        self.next(inst).map(Step::Inst).or_else(|| self.block_of(inst).map(Step::Leave))
    }
}
