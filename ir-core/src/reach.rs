//! What some functions use, directly or through their calls.

use smallvec::SmallVec;

use crate::{FunctionId, GlobalId, Module};

/// The functions and globals that a set of functions reaches. For several sets in one module, a
/// [`CallGraph`](crate::CallGraph) scans the code only once.
#[derive(Clone, Debug)]
pub struct Reach {
    functions: Marks,
    globals: Marks,
}

type Marks = SmallVec<[bool; 32]>;

#[inline]
fn unmarked(count: usize) -> Marks {
    let few = [false; 32];
    if count <= few.len() { Marks::from_buf(few) } else { Marks::from_vec(vec![false; count]) }
}

impl Reach {
    /// Scans `roots` and all that they call.
    pub fn new(module: &Module, roots: impl IntoIterator<Item = FunctionId>) -> Self {
        let mut functions = unmarked(module.functions.bound());
        let mut globals = unmarked(module.globals.bound());
        let mut pending = SmallVec::<[FunctionId; 16]>::new();
        roots.into_iter().for_each(|root| pending.push(root));
        while let Some(function) = pending.pop() {
            if std::mem::replace(&mut functions[function.index()], true) {
                continue;
            }
            let (body, globals) = (&module.functions[function].body, globals.as_mut_slice());
            body.for_each_global(|global| globals[global.index()] = true);
            body.callees().for_each(|callee| pending.push(callee));
        }
        Self { functions, globals }
    }

    /// Whether a function is a root or is called.
    #[inline]
    pub fn has_function(&self, function: FunctionId) -> bool {
        self.functions[function.index()]
    }

    /// Whether a global is used.
    #[inline]
    pub fn has_global(&self, global: GlobalId) -> bool {
        self.globals[global.index()]
    }
}
