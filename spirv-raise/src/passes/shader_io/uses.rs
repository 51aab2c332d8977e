//! How an entry point uses its parameters, so that it loads no more than it needs and rebuilds a
//! struct only to use it whole.

use std::ops::Range;

use sinopia_ir_core::{Body, Builder, Inst, LocalIndex, Op, Operands, Position, Value};
use smallvec::SmallVec;

use super::{Port, ports};

/// A port of a parameter.
pub struct Input {
    pub port: Port,
    pub is_used: bool,
    /// The instruction that yields its value, once there is one.
    holder: Option<Inst>,
}

impl Input {
    /// Says that the instruction just added yields the input. One that stood for it already takes
    /// that one's place, so that no use has to change.
    pub fn define(&mut self, b: &mut Builder<'_>, value: Value) {
        let added = value.as_inst().expect("an input is loaded");
        match self.holder {
            Some(holder) => take_place(b, holder, added),
            None => self.holder = Some(added),
        }
    }

    fn value(&self) -> Value {
        self.holder.expect("an input that is used is defined").into()
    }
}

fn take_place(b: &mut Builder<'_>, holder: Inst, added: Inst) {
    b.body.rewrite(holder, b.body.op(added), b.body.ty(added), &b.operands(added));
    b.body.move_to(holder, Position::Before(added));
    b.body.remove(added);
    b.position = b.body.after(holder);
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
    pub inputs: SmallVec<[Input; 8]>,
    parameters: SmallVec<[Parameter; 4]>,
    /// The instructions that pick from an input, other than its holder.
    picks: SmallVec<[(Inst, usize); 16]>,
}

impl Uses {
    /// Takes the parameters from the function, and finds their uses.
    pub fn find(&mut self, b: &mut Builder<'_>) {
        let declared = std::mem::take(&mut b.module.functions[b.function].params);
        let insts = b.body.params(Body::ENTRY).iter().filter_map(|value| value.as_inst());
        let (mut lowest, mut highest) = (usize::MAX, 0);
        for (param, inst) in declared.iter().zip(insts) {
            let (first, is_struct) =
                (self.inputs.len(), b.module.types.as_struct(param.ty).is_some());
            let holder = (!is_struct).then_some(inst);
            for port in ports(&b.module.types, &param.name, param.ty, param.io) {
                self.inputs.push(Input { port, is_used: false, holder });
            }
            let inputs = first..self.inputs.len();
            self.parameters.push(Parameter { inst, inputs, is_struct, is_used_whole: false });
            (lowest, highest) = (lowest.min(inst.index()), highest.max(inst.index()));
        }
        // Each was made after the one before, unless the caller has reordered them.
        self.parameters.sort_unstable_by_key(|parameter| parameter.inst.index());
        for user in b.body.unordered() {
            for used in b.body.operands(user).iter().filter_map(|operand| operand.as_inst()) {
                if (lowest..=highest).contains(&used.index()) {
                    self.note(b, user, used);
                }
            }
        }
    }

    fn note(&mut self, b: &Builder<'_>, user: Inst, used: Inst) {
        let Ok(index) = self.parameters.binary_search_by_key(&used.index(), |p| p.inst.index())
        else {
            return;
        };
        let parameter = &mut self.parameters[index];
        if let (Op::Access, &[_, member, ref further @ ..]) =
            (b.body.op(user), b.body.operands(user))
            && let Some(member) = b.module.as_index(member).filter(|_| parameter.is_struct)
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
        }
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
