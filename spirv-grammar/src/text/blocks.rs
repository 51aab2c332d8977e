//! The order and nesting that structured control flow gives to a function's blocks.
//!
//! The module need not be valid: whatever its branches are, each block is shown once.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::DisassembleOptions;
use super::definitions::Definitions;
use super::disassemble::Line;
use crate::Op;
use crate::limits::MAX_INDENT;

/// The columns between a label and its block's other instructions.
const STEP: usize = 2;

struct Block {
    lines: Range<usize>,
    /// The blocks that it names, from the last to show to the first, each with its further indent.
    next: Vec<(usize, usize)>,
}

/// Indents and reorders the blocks of each function, as far as the options ask.
pub(super) fn arrange(lines: &mut [Line], definitions: &Definitions, options: DisassembleOptions) {
    for function in lines.split_mut(|line| line.instruction.op() == Op::FunctionEnd) {
        let blocks = blocks(function, definitions);
        let Some(start) = blocks.first().map(|first| first.lines.start) else { continue };
        let order = order(&blocks);
        if options.nested_indent {
            indent(function, &blocks, &order);
        }
        if options.reorder_blocks {
            let lines = order.iter().flat_map(|&block| &function[blocks[block].lines.clone()]);
            let reordered: Vec<Line> = lines.copied().collect();
            function[start..].copy_from_slice(&reordered);
        }
    }
}

fn blocks(function: &[Line], definitions: &Definitions) -> Vec<Block> {
    let is_label = |&index: &usize| function[index].instruction.op() == Op::Label;
    let starts: Vec<usize> = (0..function.len()).filter(is_label).collect();
    let labels = starts.iter().map(|&start| function[start].instruction.result());
    let by_label: FxHashMap<Option<u32>, usize> = labels.zip(0..).collect();
    let targets = |line: &Line| {
        let mut targets = Vec::new();
        _ = line.instruction.for_each_operand(definitions, |operand| {
            let block = by_label.get(&Some(operand.word()));
            targets.extend(block.filter(|_| operand.kind.is_id_use()).copied());
        });
        targets
    };
    let block = |lines: Range<usize>| {
        let (mut next, mut inside) = (Vec::new(), 0);
        for line in &function[lines.clone()] {
            match line.instruction.op() {
                Op::SelectionMerge | Op::LoopMerge => {
                    next.extend(targets(line).into_iter().zip([0, STEP]));
                    inside = 2 * STEP;
                }
                op @ (Op::Branch | Op::BranchConditional | Op::Switch) => {
                    let mut targets = targets(line);
                    // The default is named first and shown last.
                    let cases = usize::from(op == Op::Switch).min(targets.len());
                    targets[cases..].reverse();
                    next.extend(targets.into_iter().map(|target| (target, inside)));
                }
                _ => {}
            }
        }
        Block { lines, next }
    };
    let ends = starts.iter().copied().skip(1).chain([function.len()]);
    starts.iter().zip(ends).map(|(&start, end)| block(start..end)).collect()
}

/// Reverse postorder, which puts a construct's blocks before its continue target and merge block.
/// Blocks that cannot be reached come last.
fn order(blocks: &[Block]) -> Vec<usize> {
    let mut is_seen = vec![false; blocks.len()];
    let (mut order, mut path) = (Vec::new(), vec![(0, blocks[0].next.iter())]);
    is_seen[0] = true;
    while let Some((block, rest)) = path.last_mut() {
        match rest.find(|&&(next, _)| !std::mem::replace(&mut is_seen[next], true)) {
            Some(&(next, _)) => path.push((next, blocks[next].next.iter())),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order.extend((0..blocks.len()).filter(|&block| !is_seen[block]));
    order
}

/// The first block to name another decides its indent, so a break does not move its target.
fn indent(function: &mut [Line], blocks: &[Block], order: &[usize]) {
    let mut indents = vec![None; blocks.len()];
    for &block in order {
        let (Block { lines, next }, own) = (&blocks[block], *indents[block].get_or_insert(0));
        for &(next, further) in next {
            indents[next].get_or_insert(MAX_INDENT.min(own + further));
        }
        function[lines.clone()].iter_mut().for_each(|line| line.indent = own + STEP);
        function[lines.start].indent = own;
    }
}
