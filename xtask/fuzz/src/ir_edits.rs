//! Careless edits through the IR's own interface, which make modules that no text could.

use fastrand::Rng;
use sinopia::ir::{Inst, Module, Position, Step};

/// Changes an operand, an operation or a type, or removes or moves an instruction.
pub fn edit(module: &mut Module, random: &mut Rng) {
    let functions: Vec<_> = module.functions.iter().map(|(id, _)| id).collect();
    let Some(function) = random.choice(functions) else { return };
    let body = &mut module.functions[function].body;
    // Control instructions are made and changed only through methods of their own.
    let plain = |step| match step {
        Step::Inst(inst) if body.op(inst).control().is_none() => Some(inst),
        _ => None,
    };
    let insts: Vec<Inst> = body.walk().filter_map(plain).collect();
    let (Some(&inst), Some(&other)) = (random.choice(&insts), random.choice(&insts)) else {
        return;
    };
    let mut operands = body.operands(inst).to_vec();
    let stranger = random.choice(body.operands(other)).copied().unwrap_or(other.into());
    match random.u8(..8) {
        0 => body.remove(inst),
        1 if inst != other => body.move_to(inst, Position::Before(other)),
        2 => body.set_op(inst, body.op(other)),
        3 => body.set_type(inst, body.ty(other)),
        4 => body.push_operands(inst, &[stranger]),
        _ if operands.is_empty() => {}
        5 => body.set_operands(inst, &operands[1..]),
        _ => {
            let at = random.usize(..operands.len());
            operands[at] = stranger;
            body.set_operands(inst, &operands);
        }
    }
}
