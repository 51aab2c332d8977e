//! Lines and columns in debug information lie within the source text that it embeds.

use rustc_hash::FxHashMap;
use sinopia_spirv_grammar::{ExtInstSet, ShaderDebugInfoOp as D, string_bytes};

use super::FIRST;
use crate::Rule;
use crate::context::{Context, Id, Inst};
use crate::fault::{Check, ensure};
use crate::limits::DEBUG_SOURCE_GROWTH;

/// The length in bytes of each line of each `DebugSource` that has text.
type Sources = FxHashMap<Id, Vec<u32>>;

pub fn check_debug_sources(cx: &Context) {
    let mut sources = Sources::default();
    let mut open = Id::NONE;
    // Many sources can share one string, so reading them all is not bounded by the module's size.
    let mut budget = cx.words.len().saturating_mul(DEBUG_SOURCE_GROWTH);
    for inst in cx.instructions().filter(|&inst| {
        matches!(
            cx.ext_inst_set(inst),
            Some(ExtInstSet::ShaderDebugInfo | ExtInstSet::OpenClDebugInfo)
        )
    }) {
        let text = match D(inst.word(1)) {
            D::DebugSource => {
                open = inst.result;
                sources.extend(inst.has(FIRST + 1).then(|| (open, vec![0])));
                cx.def(inst.id(FIRST + 1)).args
            }
            D::DebugSourceContinued => cx.def(inst.id(FIRST)).args,
            op => {
                cx.report(inst, Rule::DebugInfo, position(cx, inst, op, &sources));
                continue;
            }
        };
        match (budget.checked_sub(text.len()), sources.get_mut(&open)) {
            (Some(left), Some(lines)) => {
                budget = left;
                let text = string_bytes(text);
                let mut lengths = text.split(|&byte| byte == b'\n').map(|line| line.len() as u32);
                let continued =
                    lines.pop().unwrap_or(0).saturating_add(lengths.next().unwrap_or(0));
                lines.extend([continued].into_iter().chain(lengths));
            }
            _ => drop(sources.remove(&open)),
        }
    }
}

fn position(cx: &Context, inst: Inst, op: D, sources: &Sources) -> Check {
    let source = FIRST
        + match op {
            D::DebugLine | D::DebugLexicalBlock => 0,
            D::DebugTypedef | D::DebugTypeEnum | D::DebugTypeComposite | D::DebugTypeMember => 2,
            D::DebugGlobalVariable
            | D::DebugLocalVariable
            | D::DebugFunction
            | D::DebugFunctionDeclaration => 2,
            D::DebugTypeTemplateParameter => 3,
            _ => return Ok(()),
        };
    let number = |after_source: usize| {
        let word = inst.word(source + after_source);
        if cx.is_non_semantic(inst) { cx.constant_u32(Id(word)) } else { Some(word) }
    };
    let lines = sources.get(&inst.id(source)).map(Vec::as_slice);
    if op != D::DebugLine {
        return number(1).zip(number(2)).map_or(Ok(()), |point| within(cx, inst, lines, point));
    }
    let (Some(start), Some(end)) = (number(1).zip(number(3)), number(2).zip(number(4))) else {
        return Ok(());
    };
    ensure!(
        start <= end,
        "DebugLine ends at {}:{}, before its start at {}:{}",
        end.0,
        end.1,
        start.0,
        start.1
    );
    ensure!(start.0 > 0, "DebugLine starts at line 0, but lines count from 1");
    within(cx, inst, lines, start)?;
    within(cx, inst, lines, end)
}

fn within(cx: &Context, inst: Inst, lines: Option<&[u32]>, (line, column): (u32, u32)) -> Check {
    // A final line break starts no line, and empty text says nothing.
    let lines = lines.map(|lines| lines.strip_suffix(&[0]).unwrap_or(lines));
    let Some(lines) = lines.filter(|lines| line > 0 && !lines.is_empty()) else { return Ok(()) };
    let name = || cx.inst_name(inst);
    ensure!(
        line as usize <= lines.len(),
        "{} points at line {line}, but its source has only {}",
        name(),
        lines.len()
    );
    // A column can be the one just past the line's end.
    let last = lines[line as usize - 1].saturating_add(1);
    ensure!(
        column <= last,
        "{} points at column {column}, but line {line} of its source ends at {last}",
        name()
    );
    Ok(())
}
