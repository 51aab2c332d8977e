//! The SPIR-V id that each item of a module has been given.

use sinopia_ir_core::Module;

/// A SPIR-V id. Zero stands for one that has not been given out.
pub(crate) type Word = u32;

/// The most ids that are kept on the stack, which is enough for a small shader.
const ON_STACK: usize = 704;

/// A table for each kind of item, by its index. They are parts of one buffer.
pub(crate) struct Ids<'a> {
    pub types: &'a mut [Word],
    /// The `OpConstantNull` of each type.
    pub nulls: &'a mut [Word],
    pub constants: &'a mut [Word],
    pub globals: &'a mut [Word],
    pub functions: &'a mut [Word],
    /// Those of the function being printed.
    pub insts: &'a mut [Word],
}

impl Ids<'_> {
    /// Calls `work` with empty tables for `module`.
    #[inline]
    pub fn lend<R>(module: &Module, work: impl FnOnce(Ids<'_>) -> R) -> R {
        let insts = module.functions.values().map(|function| function.body.inst_bound()).max();
        let lengths = [
            module.types.bound(),
            module.types.bound(),
            module.constants.bound(),
            module.globals.bound(),
            module.functions.bound(),
            insts.unwrap_or(0),
        ];
        let (mut few, mut many);
        let mut rest: &mut [Word] = match lengths.iter().sum() {
            ..=ON_STACK => {
                few = [0; ON_STACK];
                &mut few
            }
            words => {
                many = vec![0; words];
                &mut many
            }
        };
        let [types, nulls, constants, globals, functions, insts] =
            lengths.map(|length| rest.split_off_mut(..length).unwrap_or_default());
        work(Ids { types, nulls, constants, globals, functions, insts })
    }
}
