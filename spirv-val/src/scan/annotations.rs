//! Collects decorations, and copies those of groups to their targets.

use rustc_hash::FxHashSet;
use sinopia_spirv_grammar::{Decoration, Op, OperandKind};

use crate::context::{Applied, Context, Id, Inst, WHOLE};
use crate::fault::{Check, fault};
use crate::{Rule, limits};

pub(super) fn list<'a>(cx: &mut Context<'a>, inst: Inst<'a>) {
    let (member, first) = match inst.op {
        Op::Decorate | Op::DecorateId | Op::DecorateString => (WHOLE, 1),
        Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => {
            (Some(inst.word(1)), 2)
        }
        _ => return,
    };
    let (kind, parameters) = (Decoration(inst.word(first)), inst.rest(first + 1));
    // The string forms mean nothing with any other decoration.
    let is_string_form = matches!(inst.op, Op::DecorateString | Op::MemberDecorateString);
    if is_string_form
        && !kind.info().is_some_and(|info| {
            info.parameters.iter().any(|it| it.kind == OperandKind::LiteralString)
        })
    {
        return;
    }
    cx.decorations.push(Applied { target: inst.id(0), member, kind, parameters });
}

/// Closes the annotation section, in which `groups` are the instructions that apply a group.
pub(super) fn finish(cx: &mut Context, groups: &[Inst]) -> Check {
    if !groups.is_empty() {
        expand(cx, groups)?;
    }
    cx.index_decorations();
    let (all, limit) = (&cx.decorations, limits::TARGET_DECORATIONS);
    match all.iter().zip(all.iter().skip(limit)).find(|(a, b)| a.place() == b.place()) {
        Some((first, _)) => {
            Err(fault!("{} has more than {limit} decorations", first.target).rule(Rule::Limit))
        }
        None => Ok(()),
    }
}

fn expand(cx: &mut Context, groups: &[Inst]) -> Check {
    let (mut shared, own): (Vec<_>, Vec<_>) =
        cx.decorations.iter().partition(|applied| cx.op(applied.target) == Op::DecorationGroup);
    shared.sort_by_key(|applied: &Applied| applied.target);
    cx.decorations.clear();
    cx.decorations.extend(own);
    let mut seen = FxHashSet::default();
    for &inst in groups {
        let rest = &shared[shared.partition_point(|applied| applied.target < inst.id(0))..];
        let group = &rest[..rest.partition_point(|applied| applied.target == inst.id(0))];
        for target in inst.rest(1).chunks(if inst.op == Op::GroupMemberDecorate { 2 } else { 1 }) {
            let (target, member) = (Id(target[0]), target.get(1).copied());
            if !seen.insert((inst.id(0), target, member)) {
                continue;
            }
            cx.decorations.extend(group.iter().map(|applied| Applied {
                target,
                member,
                ..*applied
            }));
            if cx.decorations.len() > limits::GROUP_DECORATIONS {
                let limit = limits::GROUP_DECORATIONS;
                return Err(fault!("decoration groups expand to more than {limit} decorations")
                    .rule(Rule::Limit));
            }
        }
    }
    Ok(())
}
