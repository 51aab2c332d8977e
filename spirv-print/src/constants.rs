//! Constants and specialization constants. Each is declared when it is first used.

use rspirv::spirv::{Decoration, Op};
use sinopia_ir_core::{self as ir, Const, ConstKind, Length, Literal, OverrideId, Scalar, Type};
use smallvec::SmallVec;

use crate::printer::{Printer, Word, Words};
use crate::{limits, opcodes};

/// A number as the operand of `OpConstant` or `OpSwitch`: small signed integers are sign-extended.
pub(crate) fn literal_words(literal: Literal) -> SmallVec<[u32; 2]> {
    let scalar = literal.scalar();
    let bits = if scalar.is_signed() { literal.to_int() as u64 } else { literal.bits() };
    SmallVec::from_buf_and_len(
        [bits as u32, (bits >> 32) as u32],
        if scalar.bytes() == 8 { 2 } else { 1 },
    )
}

impl Printer<'_> {
    #[inline]
    pub fn constant_id(&mut self, constant: Const) -> Word {
        match self.ids.constants[constant.index()] {
            0 => self.new_constant(constant),
            id => id,
        }
    }

    /// A `u32` for a type to refer to.
    pub fn u32_id(&mut self, number: u32) -> Word {
        if let Some(constant) = self.module.constants.find_scalar(number.into()) {
            return self.constant_id(constant);
        }
        if let Some(&id) = self.numbers.get(&number) {
            return id;
        }
        let id = self.declare_constant(Op::Constant, Type::U32, &[number]);
        self.numbers.insert(number, id);
        id
    }

    /// The first value of a variable that gives none. A device address has no null in SPIR-V.
    pub fn default_id(&mut self, ty: Type) -> Option<Word> {
        let holds_address = self.module.types.flags(ty).contains(ir::TypeFlags::ADDRESS);
        (!holds_address).then(|| self.null_id(ty))
    }

    fn null_id(&mut self, ty: Type) -> Word {
        if self.ids.nulls[ty.index()] == 0 {
            self.ids.nulls[ty.index()] = self.declare_constant(Op::ConstantNull, ty, &[]);
        }
        self.ids.nulls[ty.index()]
    }

    #[inline(never)]
    fn new_constant(&mut self, constant: Const) -> Word {
        let id = match self.module.constants.as_literal(constant) {
            Some(literal) => {
                self.scalar_constant(literal, [Op::ConstantFalse, Op::ConstantTrue, Op::Constant])
            }
            None => self.other_constant(constant),
        };
        self.ids.constants[constant.index()] = id;
        id
    }

    #[inline(never)]
    fn other_constant(&mut self, constant: Const) -> Word {
        let constants = &self.module.constants;
        let ty = constants.ty(constant);
        match constants.kind(constant) {
            ConstKind::Scalar(_) => self.constant_id(constant),
            _ if constants.is_zero(constant) => self.null_id(ty),
            ConstKind::Splat(element) => self.splat_constant(ty, element),
            ConstKind::Composite(elements) => {
                let elements = self.constant_ids(elements);
                self.declare_constant(Op::ConstantComposite, ty, &elements)
            }
            ConstKind::Override(id) => self.specialization_constant(id),
            ConstKind::Expr { op, operands, .. } => {
                self.declare_deferred(operands);
                self.specialization_op(op, ty, operands)
            }
        }
    }

    fn constant_ids(&mut self, constants: &[Const]) -> Words {
        let mut ids = Words::new();
        for &constant in constants {
            ids.push(self.constant_id(constant));
        }
        ids
    }

    pub fn declare_constant(&mut self, op: Op, ty: Type, operands: &[u32]) -> Word {
        let (ty, id) = (self.type_id(ty), self.fresh_id());
        self.declarations.emit_list(op, [ty, id], operands);
        id
    }

    #[inline(always)]
    fn scalar_constant(
        &mut self,
        literal: Literal,
        [if_false, if_true, if_number]: [Op; 3],
    ) -> Word {
        match literal.scalar() {
            Scalar::Bool => self.declare_constant(
                if literal.to_bool() { if_true } else { if_false },
                Type::BOOL,
                &[],
            ),
            scalar @ (Scalar::I32 | Scalar::U32 | Scalar::F32) => {
                let (ty, id) = (self.type_id(scalar.ty()), self.fresh_id());
                self.declarations.emit(if_number, [ty, id, literal.bits() as u32]);
                id
            }
            scalar => self.declare_constant(if_number, scalar.ty(), &literal_words(literal)),
        }
    }

    fn splat_constant(&mut self, ty: Type, element: Const) -> Word {
        // A subgroup matrix has no length, and is made from one scalar.
        let count = self.module.types.length(ty).and_then(Length::fixed).unwrap_or(1) as usize;
        let count = if self.check(limits::INSTRUCTION_WORDS, count) { count } else { 0 };
        let elements = Words::from_elem(self.constant_id(element), count);
        self.declare_constant(Op::ConstantComposite, ty, &elements)
    }

    fn specialization_constant(&mut self, id: OverrideId) -> Word {
        let declared = &self.module.overrides[id];
        let zero = Literal::from_bits(declared.ty.scalar().unwrap_or(Scalar::U32), 0);
        let default = declared
            .default
            .map_or(Some(zero), |default| self.module.constants.as_literal(default));
        if default.is_none() || declared.id.is_none() {
            self.not_raised("override that lacks an id or depends on another");
        }
        let id = self.scalar_constant(
            default.unwrap_or(zero),
            [Op::SpecConstantFalse, Op::SpecConstantTrue, Op::SpecConstant],
        );
        self.decorate(id, Decoration::SpecId, [declared.id.unwrap_or(0).into()]);
        self.name(id, &declared.name);
        id
    }

    /// Declares deferred constants from the leaves up, since a chain of them has no depth limit.
    fn declare_deferred(&mut self, roots: &[Const]) {
        let mut pending = roots.to_vec();
        while let Some(&constant) = pending.last() {
            let waiting = pending.len();
            if let ConstKind::Expr { operands, .. } = self.module.constants.kind(constant) {
                pending.extend(
                    operands.iter().filter(|operand| self.ids.constants[operand.index()] == 0),
                );
            }
            if pending.len() == waiting {
                self.constant_id(constant);
                pending.pop();
            }
        }
    }

    fn specialization_op(&mut self, op: ir::Op, ty: Type, operands: &[Const]) -> Word {
        let scalar = operands.first().and_then(|&first| self.module.constants.ty(first).scalar());
        let mut ids = self.constant_ids(operands);
        let opcode = match (op, scalar) {
            (ir::Op::Construct, _) => {
                return self.declare_constant(Op::SpecConstantComposite, ty, &ids);
            }
            (ir::Op::Spirv(opcode), _) => Some(opcode.into()),
            (ir::Op::Unary(op), Some(scalar)) if !scalar.is_float() => {
                Some(opcodes::unary(op, scalar) as u32)
            }
            (ir::Op::Binary(op), Some(scalar)) if !scalar.is_float() => {
                opcodes::binary(op, scalar).map(|op| op as u32)
            }
            _ => None,
        };
        if opcode.is_none() {
            self.not_raised(format_args!("specialization constant operation `{op:?}`"));
        }
        ids.insert(0, opcode.unwrap_or(0));
        self.declare_constant(Op::SpecConstantOp, ty, &ids)
    }
}
