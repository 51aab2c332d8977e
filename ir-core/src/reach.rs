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
    #[inline]
    pub fn new(module: &Module, roots: impl IntoIterator<Item = FunctionId>) -> Self {
        let (functions, globals) = (module.functions.bound(), module.globals.bound());
        let mut reach = Self { functions: unmarked(functions), globals: unmarked(globals) };
        roots.into_iter().for_each(|root| reach.add(module, root));
        reach
    }

    fn add(&mut self, module: &Module, root: FunctionId) {
        let (functions, globals) = (self.functions.as_mut_slice(), self.globals.as_mut_slice());
        let (mut next, mut pending) = (Some(root), SmallVec::<[FunctionId; 16]>::new());
        while let Some(function) = next {
            if !std::mem::replace(&mut functions[function.index()], true) {
                let body = &module.functions[function].body;
                body.for_each_global(|global| globals[global.index()] = true);
                body.callees().for_each(|callee| pending.push(callee));
            }
            next = pending.pop();
        }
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
