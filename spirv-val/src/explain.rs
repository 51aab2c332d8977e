//! Turns findings into errors for people: names, assembly, source lines and call paths.

use sinopia_spirv_grammar::{Disassembler, ExtInstSet, Instructions, Op, ShaderDebugInfoOp};

use crate::context::{Context, ID_MARK, Id, Inst};
use crate::fault::Finding;
use crate::limits::SHOWN_ASSEMBLY;
use crate::{Error, Errors, Rule, SourceLocation};

pub(crate) fn verdict(cx: &Context) -> Result<(), Errors> {
    if cx.findings.borrow().list.is_empty() { Ok(()) } else { Err(explain(cx)) }
}

#[cold]
fn explain(cx: &Context) -> Errors {
    let mut findings = cx.findings.take();
    // Faults of the whole module come last.
    findings.list.sort_by_key(|finding| finding.offset.wrapping_sub(1));
    let mut explainer = Explainer {
        cx,
        names: Disassembler::new(cx.words),
        rest: Instructions::new(cx.words),
        index: 0,
        line: None,
    };
    Errors::new(
        findings.list.into_iter().map(|finding| explainer.error(finding)).collect(),
        findings.truncated,
    )
}

/// Walks the module once, stopping at each finding.
struct Explainer<'a> {
    cx: &'a Context<'a>,
    names: Disassembler,
    rest: Instructions<'a>,
    index: usize,
    /// The `OpLine` or `DebugLine` in force.
    line: Option<Inst<'a>>,
}

impl Explainer<'_> {
    fn error(&mut self, finding: Finding) -> Error {
        let mut error = Error::new(
            finding.rule.unwrap_or(Rule::Miscellaneous),
            self.with_names(&finding.message),
        );
        error.vuid = finding.vuid.filter(|_| self.cx.is_vulkan()).map(String::from);
        error.remedy = finding.remedy;
        if finding.offset != 0 {
            self.advance_to(finding.offset as usize);
            error.instruction = Some(self.index);
            error.assembly = self.assembly();
            error.location = self.line.and_then(|line| self.source(line));
        }
        if let Some((entry_point, function)) =
            finding.entry_point.zip(self.cx.function_at(finding.offset))
        {
            let entry_point = &self.cx.entry_points[entry_point as usize];
            let callees = self.cx.call_path(entry_point, function).into_iter().skip(1);
            error.call_path.push(entry_point.name().escape_debug().to_string());
            error.call_path.extend(callees.map(|function| self.name(function)));
        }
        error
    }

    fn name(&self, id: Id) -> String {
        self.names.name(id.0)
    }

    fn with_names(&self, message: &str) -> String {
        let piece = |(index, piece): (usize, &str)| match piece.parse() {
            Ok(id) if index % 2 == 1 => self.name(Id(id)),
            _ => piece.to_owned(),
        };
        message.split(ID_MARK).enumerate().map(piece).collect()
    }

    fn assembly(&self) -> Option<String> {
        let text = self.names.instruction(self.rest.clone().next()?.ok()?);
        let mut shown: String = text
            .trim()
            .chars()
            .take(SHOWN_ASSEMBLY)
            .map(|c| if c.is_control() { ' ' } else { c })
            .collect();
        if text.trim().chars().nth(SHOWN_ASSEMBLY).is_some() {
            shown.push_str(" ...");
        }
        Some(shown)
    }

    fn advance_to(&mut self, offset: usize) {
        while self.rest.offset() < offset {
            let inst = self.cx.inst_at(self.rest.offset() as u32);
            if self.rest.next().is_none() {
                break;
            }
            self.index += 1;
            match (inst.op, self.debug_op(inst)) {
                (Op::Line, _) | (_, Some(ShaderDebugInfoOp::DebugLine)) => self.line = Some(inst),
                (Op::NoLine, _) | (_, Some(ShaderDebugInfoOp::DebugNoLine)) => self.line = None,
                _ if inst.is_terminator() => self.line = None,
                _ => {}
            }
        }
    }

    fn debug_op(&self, inst: Inst) -> Option<ShaderDebugInfoOp> {
        (self.cx.ext_inst_set(inst) == Some(ExtInstSet::ShaderDebugInfo))
            .then(|| ShaderDebugInfoOp(inst.word(1)))
    }

    fn source(&self, line: Inst) -> Option<SourceLocation> {
        let cx = self.cx;
        let (file, line, column) = match line.op {
            Op::Line => (line.id(0), line.word(1), line.word(2)),
            _ => (
                cx.def(line.id(2)).id(2),
                cx.constant_u32(line.id(3))?,
                cx.constant_u32(line.id(5)).unwrap_or(0),
            ),
        };
        let file = cx.def(file);
        (file.op == Op::String).then(|| SourceLocation {
            file: file.string(0).into_owned(),
            line,
            column,
        })
    }
}
