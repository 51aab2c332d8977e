//! WGSL's behaviour analysis: the ways in which control can leave each statement.

use super::ast::{Ast, Block, StmtKind};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Behaviors: u8 {
        /// Going on to the next statement.
        const NEXT = 1;
        const BREAK = 2;
        const CONTINUE = 4;
        const RETURN = 8;
    }
}

impl Behaviors {
    /// The behaviours of a statement, from those of the statements inside it.
    pub(super) fn of(statement: StmtKind, ast: &Ast) -> Self {
        match statement {
            StmtKind::Block(block) => ast.behaviors(block),
            StmtKind::If { clauses, otherwise } => {
                let bodies = ast[clauses].iter().map(|clause| clause.body);
                bodies.chain([otherwise]).map(|body| ast.behaviors(body)).collect()
            }
            StmtKind::Switch { clauses, .. } => {
                let bodies = ast[clauses].iter().map(|clause| ast.behaviors(clause.body));
                bodies.collect::<Self>().absorb_break()
            }
            StmtKind::Loop { body, continuing } => {
                Self::of_loop(ast.behaviors(body), ast.behaviors(continuing))
            }
            StmtKind::For { condition, body, .. } => {
                let exit = if condition.is_some() { Self::BREAK } else { Self::empty() };
                Self::of_loop(exit | ast.behaviors(body), Self::NEXT)
            }
            StmtKind::Break => Self::BREAK,
            StmtKind::BreakIf(_) => Self::BREAK | Self::NEXT,
            StmtKind::Continue => Self::CONTINUE,
            StmtKind::Return(_) => Self::RETURN,
            _ => Self::NEXT,
        }
    }

    fn of_loop(body: Self, continuing: Self) -> Self {
        if body == Self::RETURN {
            return body;
        }
        (body | continuing).difference(Self::NEXT | Self::CONTINUE).absorb_break()
    }

    fn absorb_break(self) -> Self {
        if self.contains(Self::BREAK) { self.difference(Self::BREAK) | Self::NEXT } else { self }
    }
}

impl Ast<'_> {
    /// The behaviours of a block. Statements that cannot be reached add nothing.
    pub fn behaviors(&self, block: Block) -> Behaviors {
        let mut behaviors = Behaviors::NEXT;
        for statement in self.statements(block) {
            behaviors = behaviors.difference(Behaviors::NEXT) | statement.behaviors;
            if !behaviors.contains(Behaviors::NEXT) {
                break;
            }
        }
        behaviors
    }
}
