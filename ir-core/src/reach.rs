//! What some functions use, directly or through their calls.

use smallvec::SmallVec;

use crate::{FunctionId, GlobalId, Module, Op, OpSet};

/// The functions and globals that a set of functions reaches. For several sets in one module, a
/// [`CallGraph`](crate::CallGraph) scans the code only once.
#[derive(Clone, Debug)]
pub struct Reach {
    functions: SmallVec<[bool; 32]>,
    globals: SmallVec<[bool; 32]>,
}

impl Reach {
    /// Scans `roots` and all that they call.
    pub fn new(module: &Module, roots: impl IntoIterator<Item = FunctionId>) -> Self {
        let mut functions = SmallVec::from_elem(false, module.functions.bound());
        let mut globals = SmallVec::from_elem(false, module.globals.bound());
        let mut pending: SmallVec<[FunctionId; 16]> = roots.into_iter().collect();
        while let Some(function) = pending.pop() {
            if std::mem::replace(&mut functions[function.index()], true) {
                continue;
            }
            let (body, globals) = (&module.functions[function].body, globals.as_mut_slice());
            for inst in body.matching(OpSet::TAKE_POINTERS) {
                if let Op::Call(callee) = body.op(inst) {
                    pending.push(callee);
                }
                for global in body.operands(inst).iter().filter_map(|value| value.as_global()) {
                    globals[global.index()] = true;
                }
            }
        }
        Self { functions, globals }
    }

    /// Whether a function is a root or is called.
    pub fn has_function(&self, function: FunctionId) -> bool {
        self.functions[function.index()]
    }

    /// Whether a global is used.
    pub fn has_global(&self, global: GlobalId) -> bool {
        self.globals[global.index()]
    }
}
