//! What logical addressing allows of pointers (section 2.16.1).
//!
//! A *variable* pointer is one whose target is chosen at run time. What is known about each pointer
//! flows along copies, choices, calls and stores until nothing changes.

use rustc_hash::FxHashMap;
use sinopia_spirv_grammar::{Capability, Op, StorageClass as S};

use super::chains::{Chain, is_block_array, step};
use crate::context::{Contains, Context, Id, Inst, Marks, Type};
use crate::fault::{Check, bail, ensure};
use crate::{Remedy, Rule};

#[inline]
pub(super) fn makes_fixed_pointer(op: Op) -> bool {
    matches!(
        op,
        Op::Variable
            | Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::FunctionParameter
            | Op::ImageTexelPointer
            | Op::CopyObject
            | Op::UntypedVariableKHR
            | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedImageTexelPointerEXT
            | Op::BufferPointerEXT
            | Op::RawAccessChainNV
            | Op::AllocateNodePayloadsAMDX
    )
}

pub(super) fn makes_variable_pointer(op: Op) -> bool {
    matches!(
        op,
        Op::Select
            | Op::Phi
            | Op::FunctionCall
            | Op::PtrAccessChain
            | Op::UntypedPtrAccessChainKHR
            | Op::Load
            | Op::ConstantNull
    )
}

/// `inst` makes or takes a variable pointer into `storage`.
pub(crate) fn ensure_variable_pointers(cx: &Context, inst: Inst, storage: S) -> Check {
    let capability = match storage {
        S::StorageBuffer => Capability::VariablePointersStorageBuffer,
        S::Workgroup => Capability::VariablePointers,
        _ => bail!("{} is not for logical pointers into {storage}", inst.op),
    };
    ensure!(
        cx.has(capability),
        "{} on a pointer into {storage} needs the {capability} capability",
        inst.op
    );
    Ok(())
}

pub(super) fn check_module(cx: &Context) {
    if cx.options.relaxes_pointers() || cx.unusual_pointers.is_empty() {
        return;
    }
    let report = |inst, check: Check| {
        cx.report(
            inst,
            Rule::LogicalPointer,
            check.map_err(|fault| fault.remedy(Remedy::flag("--relax-logical-pointer"))),
        );
    };
    for inst in cx.unusual_pointers.iter().map(|&id| cx.def(id)) {
        report(inst, origin(cx, inst));
    }
    if cx.has(Capability::VariablePointersStorageBuffer) {
        let flow = Flow::of(cx);
        cx.instructions().for_each(|inst| report(inst, flow.check(cx, inst)));
    }
}

fn origin(cx: &Context, inst: Inst) -> Check {
    match inst.op {
        Op::Undef | Op::PoisonKHR | Op::SpecConstantOp | Op::ConstantFunctionPointerINTEL => Ok(()),
        op if makes_fixed_pointer(op) => Ok(()),
        op if makes_variable_pointer(op) || op == Op::Function => {
            ensure_variable_pointers(cx, inst, cx.ty(inst.result_type).storage)
        }
        op => bail!("{op} cannot make a logical pointer"),
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Facts {
    is_variable: bool,
    is_in_matrix: bool,
    /// Whether it is an untyped variable that holds an array of blocks, or a copy of one.
    is_block_array: bool,
    /// One variable that it can point into, and whether there is another.
    root: Option<Id>,
    has_other_root: bool,
}

impl Facts {
    fn join(self, other: Facts) -> Facts {
        let differs = self.root.zip(other.root).is_some_and(|(a, b)| a != b);
        Facts {
            is_variable: self.is_variable || other.is_variable,
            is_in_matrix: self.is_in_matrix || other.is_in_matrix,
            is_block_array: self.is_block_array || other.is_block_array,
            root: self.root.or(other.root),
            has_other_root: self.has_other_root || other.has_other_root || differs,
        }
    }
}

/// A pointer, or the pointers that a variable holds or a function returns.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(Id),
    Inside(Id),
    Argument(Id, usize),
}

#[derive(Default)]
struct Flow {
    facts: FxHashMap<Node, Facts>,
    edges: FxHashMap<Node, Vec<Node>>,
}

fn is_logical_pointer(cx: &Context, id: Id) -> bool {
    cx.ids.get(id).marks.contains(Marks::LOGICAL_POINTER)
}

impl Flow {
    fn of(cx: &Context) -> Flow {
        let mut flow = Flow::default();
        let (mut function, mut parameters) = (Id::NONE, 0);
        for inst in cx.instructions() {
            match inst.op {
                Op::Function => (function, parameters) = (inst.result, 0),
                Op::FunctionParameter => {
                    flow.connect(Node::Argument(function, parameters), Node::Value(inst.result));
                    parameters += 1;
                }
                _ => flow.add(cx, inst, function),
            }
        }
        // Facts only grow, and each can do so five times.
        let mut pending: Vec<_> = flow.facts.keys().copied().collect();
        while let Some(node) = pending.pop() {
            let given = flow.facts[&node];
            for &next in flow.edges.get(&node).into_iter().flatten() {
                let facts = flow.facts.entry(next).or_default();
                // Indexing leaves the array of blocks.
                let is_indexed = matches!(next, Node::Value(id) if Chain::of(cx.op(id)).is_some_and(|chain| cx.def(id).has(chain.first_index())));
                let joined = facts
                    .join(Facts { is_block_array: given.is_block_array && !is_indexed, ..given });
                if std::mem::replace(facts, joined) != joined {
                    pending.push(next);
                }
            }
        }
        flow
    }

    fn connect(&mut self, from: Node, to: Node) {
        self.edges.entry(from).or_default().push(to);
    }

    fn add(&mut self, cx: &Context, inst: Inst, function: Id) {
        let result = Node::Value(inst.result);
        let operands = inst.ids(0).enumerate().filter(|&(_, id)| is_logical_pointer(cx, id));
        match inst.op {
            Op::Store if is_logical_pointer(cx, inst.id(1)) => {
                self.connect(Node::Value(inst.id(1)), Node::Inside(cx.root(inst.id(0))))
            }
            Op::ReturnValue => {
                operands.for_each(|(_, id)| self.connect(Node::Value(id), Node::Inside(function)))
            }
            Op::FunctionCall => {
                operands.filter(|&(index, _)| index > 0).for_each(|(index, id)| {
                    self.connect(Node::Value(id), Node::Argument(inst.id(0), index - 1))
                });
                self.connect(Node::Inside(inst.id(0)), result);
            }
            _ if !is_logical_pointer(cx, inst.result) => {}
            Op::Load => self.connect(Node::Inside(cx.root(inst.id(0))), result),
            Op::Variable if inst.has(1) => {
                self.connect(Node::Value(inst.id(1)), Node::Inside(inst.result))
            }
            Op::Select | Op::Phi | Op::CopyObject => {
                operands.for_each(|(_, id)| self.connect(Node::Value(id), result))
            }
            op => Chain::of(op)
                .into_iter()
                .for_each(|chain| self.connect(Node::Value(inst.id(chain.base())), result)),
        }
        if is_logical_pointer(cx, inst.result) {
            let is_variable = makes_variable_pointer(inst.op);
            let root = inst.is_variable().then_some(inst.result);
            self.facts.insert(
                result,
                Facts {
                    is_variable,
                    is_in_matrix: enters_matrix(cx, inst),
                    is_block_array: inst.op == Op::UntypedVariableKHR
                        && is_block_array(cx, cx.data_type(inst)),
                    root,
                    has_other_root: false,
                },
            );
        }
    }

    fn facts(&self, id: Id) -> Facts {
        self.facts.get(&Node::Value(id)).copied().unwrap_or_default()
    }

    fn check(&self, cx: &Context, inst: Inst) -> Check {
        if matches!(inst.op, Op::ArrayLength | Op::UntypedArrayLengthKHR) {
            let pointer = inst.id(usize::from(inst.op != Op::ArrayLength));
            ensure!(
                !self.facts(pointer).is_variable,
                "{} cannot take the variable pointer {pointer}",
                inst.op
            );
        }
        if let Some(accessed) =
            untyped_access(cx, inst).filter(|_| self.facts(inst.id(0)).is_variable)
        {
            ensure!(
                !accessed.holds(Contains::MATRIX),
                "the variable pointer {} cannot point to a matrix, or to what holds one",
                inst.id(0)
            );
        }
        let facts = self.facts(inst.result);
        if !facts.is_variable {
            return Ok(());
        }
        let (id, pointer) = (inst.result, cx.ty(inst.result_type));
        let pointee = cx.ty(pointer.element);
        ensure!(
            !is_block_array(cx, pointee) && !facts.is_block_array,
            "the variable pointer {id} cannot point to an array of blocks"
        );
        ensure!(
            !pointee.holds(Contains::MATRIX),
            "the variable pointer {id} cannot point to a matrix, or to what holds one"
        );
        ensure!(!facts.is_in_matrix, "the variable pointer {id} cannot point into a matrix");
        ensure!(
            !(facts.has_other_root && matches!(inst.op, Op::Select | Op::Phi))
                || cx.has(Capability::VariablePointers),
            "{id} chooses between different buffers, which needs the VariablePointers capability"
        );
        Ok(())
    }
}

fn enters_matrix(cx: &Context, inst: Inst) -> bool {
    let Some(chain) = Chain::of(inst.op) else { return false };
    let mut ty = chain.start(cx, inst);
    for index in inst.ids(chain.first_index()) {
        if ty.op == Op::TypeMatrix {
            return true;
        }
        let Ok(part) = step(cx, ty, index, cx.constant_value(index)) else { break };
        ty = part;
    }
    // An untyped pointer to a matrix is also one to its first column.
    chain.is_untyped && ty.op == Op::TypeMatrix
}

/// The type that a load or store gives to the memory behind an untyped pointer.
fn untyped_access<'a>(cx: &'a Context, inst: Inst) -> Option<&'a Type> {
    match inst.op {
        _ if cx.type_of(inst.id(0)).op != Op::TypeUntypedPointerKHR => None,
        Op::Load => Some(cx.ty(inst.result_type)),
        Op::Store => Some(cx.type_of(inst.id(1))),
        _ => None,
    }
}
