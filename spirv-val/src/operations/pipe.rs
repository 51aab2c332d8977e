//! Pipe instructions (section 3.3.23).

use sinopia_spirv_grammar::{AccessQualifier, Op, StorageClass};

use super::signature::Want::{self, Any, Opaque};
use super::signature::{BOOL, INT};
use crate::context::{Context, Inst};
use crate::fault::Check;

const PIPE: Want = Opaque(Op::TypePipe);
const RESERVATION: Want = Opaque(Op::TypeReserveId);
const PACKET: Want = Want::PointerIn(&[StorageClass::Generic]);

pub(super) fn check(cx: &Context, inst: Inst) -> Check {
    let (result, operands): (_, &[_]) = match inst.op {
        Op::ReadPipe | Op::WritePipe => (INT, &[PIPE, PACKET, INT, INT]),
        Op::ReservedReadPipe | Op::ReservedWritePipe => {
            (INT, &[PIPE, RESERVATION, INT, PACKET, INT, INT])
        }
        Op::ReserveReadPipePackets | Op::ReserveWritePipePackets => {
            (RESERVATION, &[PIPE, INT, INT, INT])
        }
        Op::GroupReserveReadPipePackets | Op::GroupReserveWritePipePackets => {
            (RESERVATION, &[Any, PIPE, INT, INT, INT])
        }
        Op::CommitReadPipe | Op::CommitWritePipe => (Any, &[PIPE, RESERVATION, INT, INT]),
        Op::GroupCommitReadPipe | Op::GroupCommitWritePipe => {
            (Any, &[Any, PIPE, RESERVATION, INT, INT])
        }
        Op::GetNumPipePackets | Op::GetMaxPipePackets => (INT, &[PIPE, INT, INT]),
        Op::IsValidReserveId => return cx.signature(inst, BOOL, &[RESERVATION]),
        Op::CreatePipeFromPipeStorage => return cx.signature(inst, PIPE, &[]),
        Op::ConstantPipeStorage => return cx.signature(inst, Opaque(Op::TypePipeStorage), &[]),
        _ => return Ok(()),
    };
    cx.signature(inst, result, operands)?;

    let (index, name) = (usize::from(matches!(operands[0], Any)), inst.op.name());
    let (holds, expected) = match AccessQualifier(cx.def(cx.type_of(inst.id(index)).id).word(0)) {
        access if name.contains("Read") => (access == AccessQualifier::ReadOnly, "a ReadOnly pipe"),
        access if name.contains("Write") => {
            (access == AccessQualifier::WriteOnly, "a WriteOnly pipe")
        }
        access => (access != AccessQualifier::ReadWrite, "a ReadOnly or WriteOnly pipe"),
    };
    cx.operand_meets(inst, index, holds, expected)
}
