//! One small change to a SPIR-V module.

use fastrand::Rng;
use sinopia_spirv_grammar::{
    Category, Context, ExtInstSet, Header, Instruction, Instructions, Op, OperandKind, string,
};

/// A module, split up for changing.
pub struct Editor<'a> {
    words: &'a [u32],
    instructions: Vec<Instruction<'a>>,
}

const EDGE_VALUES: &[u32] = &[0, 1, 2, 3, 4, 8, 16, 32, 64, 0x8000_0000, u32::MAX];

impl<'a> Editor<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        Editor { words, instructions: Instructions::new(words).map_while(Result::ok).collect() }
    }

    /// The changed module, with the index of the instruction and the kind of the change.
    pub fn edit(&self, rng: &mut Rng) -> (Vec<u32>, usize, &'static str) {
        loop {
            let (index, other) = (self.pick(rng), self.pick(rng));
            let mut own = self.instructions[index].words().to_vec();
            let near = (index + rng.usize(..7)).saturating_sub(3).min(self.instructions.len() - 1);
            let mut list: Vec<&[u32]> = self.instructions.iter().map(|it| it.words()).collect();
            let kind = match rng.u8(..20) {
                0..11 => self.change_operand(self.instructions[index], &mut own, rng),
                11..14 => change_opcode(&mut own, rng),
                14 => self.change_length(&mut own, rng),
                15 | 16 => {
                    list.remove(index);
                    "dropped"
                }
                17 => {
                    list.insert(index, list[index]);
                    "repeated"
                }
                choice => {
                    let moved = list.remove(index);
                    list.insert(if choice == 18 { near } else { other }, moved);
                    "moved"
                }
            };
            if own != self.instructions[index].words() {
                list[index] = &own;
            }
            let words = [&self.words[..Header::WORDS], &list.concat()].concat();
            if words != self.words {
                return (words, index, kind);
            }
        }
    }

    /// Names and sources are a third of some modules and have few rules, so they get a second draw.
    fn pick(&self, rng: &mut Rng) -> usize {
        let first = rng.usize(..self.instructions.len());
        let is_dull =
            matches!(self.instructions[first].op(), Op::Name | Op::MemberName | Op::Source);
        if is_dull { rng.usize(..self.instructions.len()) } else { first }
    }

    fn definition(&self, id: u32) -> Option<Instruction<'a>> {
        self.instructions.iter().copied().find(|it| it.result() == Some(id))
    }

    fn change_operand(
        &self,
        instruction: Instruction,
        words: &mut Vec<u32>,
        rng: &mut Rng,
    ) -> &'static str {
        let mut operands = Vec::new();
        let _ = instruction.for_each_operand(self, |operand| {
            if !matches!(operand.kind, OperandKind::IdResult | OperandKind::LiteralString) {
                operands.push((operand.position, operand.kind));
            }
        });
        let Some((position, kind)) = rng.choice(operands) else { return "" };
        let old = words[position];
        match (kind.category(), rng.choice(kind.enumerants())) {
            (Category::Id, _) => words[position] = self.other_id(old, rng),
            (Category::BitEnum, Some(bit)) => words[position] ^= bit.value,
            (_, Some(any)) => {
                // The vendors' enumerants mostly fail for want of a capability, which says little.
                let core = rng.choice(
                    kind.enumerants().iter().filter(|it| it.value < 128).collect::<Vec<_>>(),
                );
                let new = core.filter(|_| rng.u8(..4) > 0).unwrap_or(any);
                words[position] = new.value;
                if kind
                    .enumerant(old)
                    .is_some_and(|old| old.parameters.len() != new.parameters.len())
                {
                    words.truncate(position + 1);
                    words.extend(new.parameters.iter().map(|_| rng.u32(..5)));
                    set_length(words);
                }
            }
            _ => {
                let edge = EDGE_VALUES[rng.usize(..EDGE_VALUES.len())];
                let step = [1, 1, 2, 4, 8, 16][rng.usize(..6)];
                words[position] =
                    [edge, old.wrapping_add(step), old.wrapping_sub(step)][rng.usize(..3)];
            }
        }
        "operand"
    }

    /// Most often an id like the old one, since any other is refused for a shallow reason.
    fn other_id(&self, old: u32, rng: &mut Rng) -> u32 {
        let old = self.definition(old);
        let likeness = rng.u8(..4);
        let is_like = |new: &&Instruction| match (old, likeness) {
            (Some(old), 0) => old.op() == new.op(),
            (Some(old), 1) => old.result_type() == new.result_type(),
            (Some(old), 2) => old.result_type().is_some() == new.result_type().is_some(),
            _ => true,
        };
        let ids: Vec<_> =
            self.instructions.iter().filter(is_like).filter_map(|it| it.result()).collect();
        rng.choice(ids).unwrap_or(0)
    }

    fn change_length(&self, words: &mut Vec<u32>, rng: &mut Rng) -> &'static str {
        let last = words[words.len() - 1];
        match rng.u8(..3) {
            0 if words.len() > 1 => words.truncate(words.len() - 1),
            1 => words.push(self.other_id(last, rng)),
            _ => words.push(rng.u32(..4)),
        }
        set_length(words);
        "length"
    }
}

fn set_length(words: &mut [u32]) {
    words[0] = words[0] & 0xFFFF | (words.len() as u32) << 16;
}

/// Chooses an opcode that the same words could be the operands of, half the time a related one.
fn change_opcode(words: &mut [u32], rng: &mut Rng) -> &'static str {
    let old = Op(words[0] as u16);
    let (is_related, is_core) = (rng.bool(), rng.u8(..4) > 0);
    let fits = Op::all().iter().filter(|info| {
        let shape = Op(info.opcode).shape();
        shape.first_operand() == old.shape().first_operand()
            && (shape.min_words()..=shape.min_words() + 2).contains(&words.len())
            && (!is_related || old.info().is_some_and(|old| old.class == info.class))
            && (!is_core || info.opcode < 1024 || old.0 >= 1024)
    });
    if let Some(new) = rng.choice(fits.collect::<Vec<_>>()) {
        words[0] = words[0] & !0xFFFF | u32::from(new.opcode);
    }
    "opcode"
}

impl Context for Editor<'_> {
    fn type_width(&self, id: u32) -> Option<u32> {
        self.definition(id)?.words().get(2).copied()
    }

    fn selector_width(&self, id: u32) -> Option<u32> {
        self.type_width(self.definition(id)?.result_type()?)
    }

    fn ext_inst_set(&self, id: u32) -> Option<ExtInstSet> {
        ExtInstSet::from_name(&string(self.definition(id)?.words().get(2..)?))
    }
}
