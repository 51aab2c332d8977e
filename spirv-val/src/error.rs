//! What a caller gets for an invalid module.

use std::fmt;
use std::ops::Deref;

use crate::limits::SHOWN_CALLS;

/// Everything that is wrong with a module: at least one [`Error`], in the module's order.
///
/// It dereferences to a slice, and prints every error in full.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Errors {
    errors: Vec<Error>,
    truncated: bool,
}

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The kind of rule.
    pub rule: Rule,
    /// What is wrong, in one line, with ids under their friendly names.
    pub message: String,
    /// Vulkan's name for the rule, such as `VUID-StandaloneSpirv-None-04633`.
    pub vuid: Option<String>,
    /// The index of the instruction, from 0, unless the fault is the whole module's.
    pub instruction: Option<usize>,
    /// That instruction in assembly.
    pub assembly: Option<String>,
    /// Where it came from, if the module has `OpLine` or shader debug information.
    pub location: Option<SourceLocation>,
    /// For a rule that depends on the entry point: its name, then each function down to the
    /// instruction's.
    pub call_path: Vec<String>,
    /// What would allow the instruction.
    pub remedy: Option<Remedy>,
}

/// A place in the source that a module was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLocation {
    /// The file's name, as the module gives it.
    pub file: String,
    /// The line.
    pub line: u32,
    /// The column, or 0 if the module has none.
    pub column: u32,
}

/// An option that lifts a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remedy {
    /// The command-line flag. [`Options`](crate::Options) has a field for each.
    pub flag: &'static str,
    /// The Vulkan feature or extension that the flag stands for.
    pub feature: Option<&'static str>,
}

/// The kinds of rule, which follow the specification's chapters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// The words do not decode.
    Binary,
    /// The environment or the module's version is too old or too new for something.
    Version,
    /// A universal limit, or one of the validator's own, is passed.
    Limit,
    /// The order of sections, functions, blocks and instructions.
    ModuleLayout,
    /// Ids are defined once, before use, and used for what they are.
    Id,
    /// A definition dominates its uses.
    Dominance,
    /// A capability is missing, or the environment lacks it.
    Capability,
    /// An extension is missing or misused.
    Extension,
    /// An instruction's result has the wrong type.
    ResultType,
    /// An operand has the wrong type.
    OperandType,
    /// Names, strings and lines.
    Debug,
    /// Decorations and their targets.
    Decoration,
    /// Offsets, strides and alignment of explicitly laid out memory.
    BlockLayout,
    /// The addressing and memory models.
    MemoryModel,
    /// Entry points.
    EntryPoint,
    /// Execution modes.
    ExecutionMode,
    /// An entry point reaches an instruction that its execution model or modes do not allow.
    EntryPointLimit,
    /// An entry point's interface variables and their locations.
    Interface,
    /// Built-in variables.
    BuiltIn,
    /// Type declarations.
    Type,
    /// Constants.
    Constant,
    /// Variables.
    Variable,
    /// Loads, stores, copies and access chains.
    Memory,
    /// What logical addressing allows of pointers.
    LogicalPointer,
    /// What the storage-only capabilities allow of 8- and 16-bit values.
    SmallType,
    /// Functions, parameters and calls.
    Function,
    /// Branches, merges and `OpPhi`.
    ControlFlow,
    /// How selections and loops nest, and are entered and left.
    StructuredControlFlow,
    /// Image instructions.
    Image,
    /// Conversions.
    Conversion,
    /// Instructions that build and take apart composites.
    Composite,
    /// Arithmetic.
    Arithmetic,
    /// Bit instructions.
    Bit,
    /// Comparisons and logic.
    Relational,
    /// Derivatives.
    Derivative,
    /// Atomics.
    Atomic,
    /// Barriers.
    Barrier,
    /// Execution and memory scopes.
    Scope,
    /// Memory semantics.
    MemorySemantics,
    /// Geometry primitives.
    Primitive,
    /// Group and subgroup instructions.
    Group,
    /// Pipes and device-side enqueueing.
    Pipe,
    /// Extended instruction sets.
    ExtendedInstruction,
    /// The debug information and reflection sets.
    DebugInfo,
    /// Ray tracing, ray queries and hit objects.
    RayTracing,
    /// Mesh shading.
    Mesh,
    /// Cooperative matrices and vectors.
    Cooperative,
    /// Tensors.
    Tensor,
    /// Graphs.
    Graph,
    /// The remaining instructions.
    Miscellaneous,
}

impl Errors {
    pub(crate) fn new(errors: Vec<Error>, truncated: bool) -> Self {
        Errors { errors, truncated }
    }

    /// Whether there were more errors than [`Options::max_errors`](crate::Options::max_errors).
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }
}

impl Deref for Errors {
    type Target = [Error];

    fn deref(&self) -> &[Error] {
        &self.errors
    }
}

impl IntoIterator for Errors {
    type Item = Error;
    type IntoIter = std::vec::IntoIter<Error>;

    fn into_iter(self) -> Self::IntoIter {
        self.errors.into_iter()
    }
}

impl<'a> IntoIterator for &'a Errors {
    type Item = &'a Error;
    type IntoIter = std::slice::Iter<'a, Error>;

    fn into_iter(self) -> Self::IntoIter {
        self.errors.iter()
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, error) in self.iter().enumerate() {
            write!(f, "{}error: {error}", if index > 0 { "\n\n" } else { "" })?;
        }
        if self.truncated {
            write!(f, "\n\nstopped after {} errors", self.len())?;
        }
        Ok(())
    }
}

impl Error {
    pub(crate) fn new(rule: Rule, message: String) -> Self {
        let call_path = Vec::new();
        Error {
            rule,
            message,
            vuid: None,
            instruction: None,
            assembly: None,
            location: None,
            call_path,
            remedy: None,
        }
    }
}

/// The message, then one indented line for each detail.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if let Some(index) = self.instruction {
            write!(f, "\n  instruction {index}")?;
        }
        if let Some(assembly) = &self.assembly {
            write!(f, ": {assembly}")?;
        }
        if let Some(source) = &self.location {
            write!(f, "\n  source: {source}")?;
        }
        match &self.call_path[..] {
            [] => {}
            path if path.len() <= 2 * SHOWN_CALLS + 1 => {
                write!(f, "\n  call path: {}", path.join(" -> "))?
            }
            path => {
                let (first, last) = (
                    path[..SHOWN_CALLS].join(" -> "),
                    path[path.len() - SHOWN_CALLS..].join(" -> "),
                );
                write!(
                    f,
                    "\n  call path: {first} -> ({} more) -> {last}",
                    path.len() - 2 * SHOWN_CALLS
                )?;
            }
        }
        if let Some(vuid) = &self.vuid {
            write!(f, "\n  rule: {vuid}")?;
        }
        self.remedy.map_or(Ok(()), |remedy| write!(f, "\n  help: {remedy}"))
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for character in self.file.chars() {
            if character.is_control() {
                character.escape_default().fmt(f)
            } else {
                character.fmt(f)
            }?;
        }
        write!(f, ":{}", self.line)?;
        if self.column == 0 { Ok(()) } else { write!(f, ":{}", self.column) }
    }
}

impl Remedy {
    pub(crate) const fn flag(flag: &'static str) -> Remedy {
        Remedy { flag, feature: None }
    }

    pub(crate) const fn feature(feature: &'static str, flag: &'static str) -> Remedy {
        Remedy { flag, feature: Some(feature) }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.feature {
            Some(feature) => {
                write!(f, "this is allowed on a device with {feature}; pass {}", self.flag)
            }
            None => write!(f, "{} can allow this", self.flag),
        }
    }
}
