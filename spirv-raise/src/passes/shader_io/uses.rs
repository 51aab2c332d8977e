//! How an entry point uses its parameters, so that it loads no more than it needs and rebuilds a
//! struct only to use it whole.

use std::ops::Range;

use sinopia_ir_core::{
    Body, Builder, Inst, LocalIndex, Op, Operands, Param, Position, Type, Value,
};
use smallvec::SmallVec;

use super::Port;

/// A port of a parameter.
#[derive(Clone, Copy)]
pub struct Input {
    pub is_used: bool,
    /// The instruction that yields its value, once there is one.
    holder: Option<Inst>,
}

impl Input {
    /// Makes the input what `op` yields, at the builder's position. An instruction that stood for
    /// it already becomes that one, so that no use has to change.
    #[inline]
    pub fn define(&mut self, b: &mut Builder<'_>, op: Op, ty: Type, operands: &[Value]) {
        let Some(holder) = self.holder else {
            self.holder = b.emit(op, ty, operands).as_inst();
            return;
        };
        if b.position == Position::Before(holder) {
            b.position = b.body.after(holder);
        } else {
            b.body.move_to(holder, b.position);
        }
        b.body.rewrite(holder, op, ty, operands);
    }

    /// Says that the instruction just added yields the input.
    pub fn adopt(&mut self, b: &mut Builder<'_>, value: Value) {
        let added = value.as_inst().expect("an input is loaded");
        if self.holder.is_none() {
            self.holder = Some(added);
        } else {
            self.define(b, b.body.op(added), b.body.ty(added), &b.operands(added));
            b.body.remove(added);
        }
    }

    fn value(&self) -> Value {
        self.holder.expect("an input that is used is defined").into()
    }
}

struct Parameter {
    inst: Inst,
    inputs: Range<usize>,
    is_struct: bool,
    is_used_whole: bool,
}

/// The parameters of a function.
#[derive(Default)]
pub struct Uses {
    /// The ports of each parameter in turn.
    pub inputs: SmallVec<[Input; 16]>,
    parameters: SmallVec<[Parameter; 8]>,
    /// The instructions that pick from an input, other than its holder.
    picks: SmallVec<[(Inst, usize); 16]>,
}

impl Uses {
    /// Finds the uses of the parameters, which are `declared`.
    pub fn find(&mut self, b: &Builder<'_>, declared: &[Param]) {
        let insts = b.body.params(Body::ENTRY).iter().filter_map(|value| value.as_inst());
        for (param, inst) in declared.iter().zip(insts) {
            let first = self.inputs.len();
            let is_struct = b.module.types.as_struct(param.ty).is_some();
            for _ in 0..Port::count(&b.module.types, param.ty) {
                self.inputs.push(Input { is_used: false, holder: (!is_struct).then_some(inst) });
            }
            let inputs = first..self.inputs.len();
            self.parameters.push(Parameter { inst, inputs, is_struct, is_used_whole: false });
        }
        // Each was made after the one before, unless the caller has reordered them.
        self.parameters.sort_unstable_by_key(|parameter| parameter.inst.index());
        // By the low bits of their indices, how many parameters are not yet settled.
        let mut waiting = [0u32; 64];
        self.parameters.iter().for_each(|it| waiting[it.inst.index() % 64] += 1);
        let mut unsettled = self.parameters.len();
        for user in b.body.unordered() {
            for used in b.body.operands(user).iter().filter_map(|operand| operand.as_inst()) {
                let alike = &mut waiting[used.index() % 64];
                if *alike > 0 && self.note(b, user, used.index()) {
                    (*alike, unsettled) = (*alike - 1, unsettled - 1);
                    if unsettled == 0 {
                        return;
                    }
                }
            }
        }
    }

    /// Takes note of one use, and says whether it settles a parameter, whose further uses then do
    /// not matter.
    #[inline]
    fn note(&mut self, b: &Builder<'_>, user: Inst, used: usize) -> bool {
        let Ok(index) = self.parameters.binary_search_by_key(&used, |it| it.inst.index()) else {
            return false;
        };
        let parameter = &mut self.parameters[index];
        if parameter.is_struct
            && let (Op::Access, &[_, member, ref further @ ..]) =
                (b.body.op(user), b.body.operands(user))
            && let Some(member) = b.module.as_index(member)
        {
            let index = parameter.inputs.start + member as usize;
            let input = &mut self.inputs[index];
            input.is_used = true;
            if further.is_empty() && input.holder.is_none() {
                input.holder = Some(user);
            } else {
                self.picks.push((user, index));
            }
        } else if !std::mem::replace(&mut parameter.is_used_whole, true) {
            self.inputs[parameter.inputs.clone()].iter_mut().for_each(|input| input.is_used = true);
            return !parameter.is_struct;
        }
        false
    }

    /// Removes the parameters, once each input that is used has been defined.
    pub fn rewrite(&self, b: &mut Builder<'_>) {
        b.body.set_params(Body::ENTRY, &[]);
        for &Parameter { inst, ref inputs, is_struct, is_used_whole } in &self.parameters {
            if is_struct && is_used_whole {
                let members: Operands =
                    self.inputs[inputs.clone()].iter().map(Input::value).collect();
                let whole = b.construct(b.body.ty(inst), &members);
                b.replace(inst, whole);
            } else if b.body.op(inst) == Op::Param {
                b.body.remove(inst);
            }
        }
        for &(pick, input) in &self.picks {
            let mut operands = Operands::from_slice(&b.body.operands(pick)[1..]);
            operands[0] = self.inputs[input].value();
            match operands[..] {
                [member] => b.replace(pick, member),
                _ => b.body.set_operands(pick, &operands),
            }
        }
    }
}
