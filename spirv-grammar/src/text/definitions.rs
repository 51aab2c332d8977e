//! The few facts about ids that decide how literals and extended instructions are spelt.

use rustc_hash::FxHashMap;

use super::number::NumberType;
use crate::{Context, ExtInstSet, FPEncoding, Op, string};

#[derive(Clone, Copy)]
enum Definition {
    Type(NumberType),
    Integer(NumberType),
    Import(ExtInstSet),
}

#[derive(Default)]
pub(super) struct Definitions(FxHashMap<u32, Definition>);

impl Definitions {
    /// Records what one instruction defines. It need not be well formed.
    pub fn observe(&mut self, words: &[u32]) {
        let Some((&first, operands)) = words.split_first() else { return };
        let op = Op(first as u16);
        let (id, definition) = match (op, operands) {
            (Op::TypeInt, &[id, width, signed]) => {
                (id, Definition::Type(NumberType::Int { width, signed: signed != 0 }))
            }
            (Op::TypeFloat, &[id, width, ref rest @ ..]) => (
                id,
                Definition::Type(NumberType::Float {
                    width,
                    encoding: rest.first().copied().map(FPEncoding),
                }),
            ),
            (Op::ExtInstImport, &[id, ref name @ ..]) => match ExtInstSet::from_name(&string(name))
            {
                Some(set) => (id, Definition::Import(set)),
                None => return,
            },
            (_, &[ty, id, ..]) if op.shape().has_result_type() => match self.number_type(ty) {
                Some(ty @ NumberType::Int { .. }) => (id, Definition::Integer(ty)),
                _ => return,
            },
            _ => return,
        };
        self.0.entry(id).or_insert(definition);
    }

    pub fn number_type(&self, id: u32) -> Option<NumberType> {
        match self.0.get(&id)? {
            Definition::Type(ty) => Some(*ty),
            _ => None,
        }
    }

    /// The type of the literals in a constant or an `OpSwitch`, given the instruction's first
    /// operand.
    pub fn literal_type(&self, op: Op, first_operand: u32) -> Option<NumberType> {
        match (op == Op::Switch, self.0.get(&first_operand)?) {
            (false, Definition::Type(ty)) | (true, Definition::Integer(ty)) => Some(*ty),
            _ => None,
        }
    }
}

impl Context for Definitions {
    fn type_width(&self, id: u32) -> Option<u32> {
        self.number_type(id).map(NumberType::width)
    }

    fn selector_width(&self, id: u32) -> Option<u32> {
        self.literal_type(Op::Switch, id).map(NumberType::width)
    }

    fn ext_inst_set(&self, id: u32) -> Option<ExtInstSet> {
        match self.0.get(&id)? {
            Definition::Import(set) => Some(*set),
            _ => None,
        }
    }
}
