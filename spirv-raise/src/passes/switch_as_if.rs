//! A workaround for drivers that mishandle `switch`.

use sinopia_ir_core::{Builder, Control, Op, OpKind, OpSet, Operands, Position};

use crate::support::joins::{Join, Sources};
use crate::support::{insert_region, move_rest};
use crate::{Pass, Workarounds};

/// Writes each `switch` as a row of `if`s, in a region that its `exit`s can still leave.
pub const PASS: Pass = Pass::new("switch_as_if", |module, _| {
    let mut sources = Sources::default();
    module.edit_each(SWITCHES, |b| {
        sources.index(&b.body);
        b.rewrite(SWITCHES, |b, inst| {
            if let Some(switch) =
                b.body.op(inst).control().filter(|&switch| b.body.blocks(switch).len() > 1)
            {
                replace(b, switch, &sources);
            }
        });
    });
    Ok(())
})
.when(|options| options.workarounds.contains(Workarounds::SWITCH_AS_IF));

const SWITCHES: OpSet = OpSet::of(&[OpKind::Switch]);

fn replace(b: &mut Builder<'_>, switch: Control, sources: &Sources) {
    let inst = b.body.control_inst(switch);
    let selector = b.body.operand(inst, 0);
    let (region, block) = insert_region(b);
    for exit in sources.of(&b.body, Join::Merge(switch)) {
        b.body.set_op(exit, Op::Exit(region));
    }
    let results = Operands::from_slice(b.body.results(switch));
    b.body.set_results(region, &results);
    b.body.set_results(switch, &[]);

    b.position = Position::End(block);
    let (default, others): (Vec<_>, Vec<_>) =
        b.body.blocks(switch).partition(|&case| b.body.case(case).is_default);
    for case in others.into_iter().chain(default) {
        let first = b.body.first(case);
        let take = |b: &mut Builder<'_>| move_rest(&mut b.body, first, b.position);
        if b.body.case(case).is_default {
            take(b);
            continue;
        }
        let tests: Vec<_> = b
            .body
            .case(case)
            .selectors
            .to_vec()
            .into_iter()
            .map(|value| b.eq(selector, value))
            .collect();
        if let Some(is_chosen) = tests.into_iter().reduce(|x, y| b.or(x, y)) {
            b.if_(is_chosen, take);
        }
    }
    b.body.remove(inst);
}
