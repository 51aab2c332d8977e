//! Comments for the reader: headings, the numbers of named ids, and each id's decorations.

use rustc_hash::FxHashMap;

use super::Disassembler;
use crate::{Class, Instruction, Op};

const SECTIONS: [(Class, &str); 3] = [
    (Class::Debug, "Debug Information"),
    (Class::Annotation, "Annotations"),
    (Class::Type, "Types, variables and constants"),
];

/// Is shown a module's instructions in order.
#[derive(Default)]
pub(super) struct Comments {
    /// How many of [`SECTIONS`] lie behind.
    sections: usize,
    /// The decorations of the ids that are not defined yet.
    decorations: FxHashMap<u32, Vec<String>>,
}

impl Comments {
    /// The heading of the section or function that an instruction opens.
    pub fn heading(&mut self, instruction: Instruction, names: &Disassembler) -> Option<String> {
        let class = match instruction.op() {
            Op::Function => {
                return Some(format!("Function {}", &names.name(instruction.result()?)[1..]));
            }
            Op::Line | Op::NoLine => return None,
            op => op.info()?.class,
        };
        let index = (self.sections..SECTIONS.len()).find(|&index| SECTIONS[index].0 == class)?;
        self.sections = index + 1;
        Some(SECTIONS[index].1.to_owned())
    }

    /// What to say at the end of an instruction's line.
    pub fn notes(&mut self, instruction: Instruction, names: &Disassembler) -> Vec<String> {
        match (instruction.op(), instruction.words()) {
            (Op::Name, [_, id, ..]) => vec![format!("id %{id}")],
            (Op::Decorate | Op::DecorateId | Op::DecorateString, &[_, target, ..]) => {
                // A line break in a string would end the comment.
                let text = names.instruction(instruction).replace(char::is_control, " ");
                let decoration = text.splitn(3, ' ').nth(2).map(str::to_owned);
                self.decorations.entry(target).or_default().extend(decoration);
                Vec::new()
            }
            _ => {
                instruction.result().and_then(|id| self.decorations.remove(&id)).unwrap_or_default()
            }
        }
    }
}
