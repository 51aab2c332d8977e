//! The places where control flow joins, and the terminators that carry values there.

use sinopia_ir_core::{Body, Control, Inst, LocalIndex, Op, OpKind, OpSet, Operands, Value};
use smallvec::SmallVec;

/// A place whose values come from several terminators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Join {
    /// The results of a control instruction.
    Merge(Control),
    /// The parameters of a loop's continuing block.
    Continuing(Control),
    /// The parameters of a loop's body.
    Header(Control),
}

impl Join {
    /// The results or parameters.
    #[inline]
    pub fn values(self, body: &Body) -> &[Value] {
        match self {
            Self::Merge(control) => body.results(control),
            Self::Header(control) => body.params(body.block_pair(control)[0]),
            Self::Continuing(control) => body.params(body.block_pair(control)[1]),
        }
    }

    /// The position among the operands of `source` of the first value that it carries here.
    #[inline]
    pub fn first_operand(self, body: &Body, source: Inst) -> usize {
        match (self, body.op(source)) {
            (Self::Merge(_), Op::BreakIf) => body.operands(source).len() - self.values(body).len(),
            (_, Op::BreakIf) => 1,
            _ => 0,
        }
    }

    /// What `source` carries to the value at `index`.
    #[inline]
    pub fn incoming(self, body: &Body, source: Inst, index: usize) -> Value {
        body.operand(source, self.first_operand(body, source) + index)
    }
}

/// The terminators of a function, by where they lead.
#[derive(Default)]
pub(crate) struct Sources {
    /// For each control instruction, the last link of its exits and that of its continues.
    heads: Vec<[Option<u32>; 2]>,
    links: Vec<(Inst, Option<u32>)>,
}

impl Sources {
    /// Forgets the last function and indexes `body`.
    pub fn index(&mut self, body: &Body) {
        super::reset(&mut self.heads, body.control_bound());
        self.links.clear();
        self.links.reserve(body.block_bound() - 1);
        for inst in body.matching(const { OpSet::of(&[OpKind::Exit, OpKind::Continue]) }) {
            let head = match body.op(inst) {
                Op::Exit(control) => &mut self.heads[control.index()][0],
                Op::Continue(control) => &mut self.heads[control.index()][1],
                _ => continue,
            };
            self.links.push((inst, head.replace(self.links.len() as u32)));
        }
    }

    /// The instructions that carry values to `join`, less any removed since indexing.
    pub fn of(&self, body: &Body, join: Join) -> SmallVec<[Inst; 4]> {
        let back_edge = |control| body.last(body.block_pair(control)[1]);
        let (mut sources, mut next) = (SmallVec::new(), None);
        match join {
            Join::Header(control) => {
                sources.push(body.control_inst(control));
                sources.extend(
                    back_edge(control)
                        .filter(|&last| matches!(body.op(last), Op::Repeat | Op::BreakIf)),
                );
            }
            Join::Continuing(control) => next = self.heads[control.index()][1],
            Join::Merge(control) => {
                next = self.heads[control.index()][0];
                if body.is_loop(control) {
                    sources.extend(back_edge(control).filter(|&last| body.op(last) == Op::BreakIf));
                }
            }
        }
        while let Some((inst, previous)) = next.map(|link| self.links[link as usize]) {
            if !matches!(body.op(inst), Op::Removed) {
                sources.push(inst);
            }
            next = previous;
        }
        sources
    }

    /// Drops the values of `join` that `keep` refuses, and the operands that feed them.
    pub fn retain(&self, body: &mut Body, join: Join, keep: impl Fn(&Body, Value) -> bool) {
        if join.values(body).iter().all(|&value| keep(body, value)) {
            return;
        }
        let kept: SmallVec<[bool; 16]> =
            join.values(body).iter().map(|&value| keep(body, value)).collect();
        let filtered = |values: &[Value], first: usize| -> Operands {
            let stays =
                |at: usize| at.checked_sub(first).and_then(|index| kept.get(index)) != Some(&false);
            values
                .iter()
                .enumerate()
                .filter(|&(at, _)| stays(at))
                .map(|(_, &value)| value)
                .collect()
        };
        for source in self.of(body, join) {
            let operands = filtered(body.operands(source), join.first_operand(body, source));
            body.set_operands(source, &operands);
        }
        let values = filtered(join.values(body), 0);
        match join {
            Join::Merge(control) => body.set_results(control, &values),
            Join::Header(control) => body.set_params(body.block_pair(control)[0], &values),
            Join::Continuing(control) => body.set_params(body.block_pair(control)[1], &values),
        }
    }
}
