//! Handing a module to rspirv.

use rspirv::binary::{Consumer, ParseAction, ParseState, parse_words};
use rspirv::dr::{Instruction, Loader, Module, ModuleHeader};
use rspirv::spirv::Op;

/// rspirv's loader, which has no place for `OpExecutionModeId`, with those kept on the side.
#[derive(Default)]
struct FullLoader {
    loader: Loader,
    modes: Vec<Instruction>,
}

impl Consumer for FullLoader {
    fn initialize(&mut self) -> ParseAction {
        self.loader.initialize()
    }

    fn finalize(&mut self) -> ParseAction {
        self.loader.finalize()
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.loader.consume_header(header)
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        if !matches!(instruction.class.opcode, Op::ExecutionMode | Op::ExecutionModeId) {
            return self.loader.consume_instruction(instruction);
        }
        self.modes.push(instruction);
        ParseAction::Continue
    }
}

pub(crate) fn load(words: &[u32]) -> Result<Module, ParseState> {
    let mut full = FullLoader::default();
    parse_words(words, &mut full)?;
    Ok(Module { execution_modes: full.modes, ..full.loader.module() })
}
