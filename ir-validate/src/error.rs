//! The ways in which a module can be invalid.

use sinopia_ir_core::limits::MAX_MODULE_STAGE_VALUES;
use sinopia_ir_core::typing::TypingError;
use sinopia_ir_core::{AddressSpace, BindingPoint, BuiltinValue, Name, Stage};

use crate::Capabilities;

/// Which rule is broken. A `String` is a type as WGSL spells it, and a `&str` states the rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Something that the given capabilities do not let through.
    #[error("this needs the capability {0}")]
    MissingCapability(Capabilities),
    /// An id of the given kind that names nothing.
    #[error("the {0} was removed, or belongs to another module")]
    Unknown(&'static str),
    /// Text that SPIR-V cannot hold.
    #[error("the name of an entry point and the format of a `printf` cannot hold a NUL")]
    Nul,

    /// A type that only a front end has.
    #[error("abstract numbers must be given a type before they reach the IR")]
    AbstractNumber,
    /// A type that breaks a rule for types.
    #[error("`{0}` is not a valid type: {1}")]
    BadType(String, &'static str),
    /// A constant that breaks a rule for constants.
    #[error("a constant of type `{0}` is not valid: {1}")]
    BadConstant(String, &'static str),
    /// An operation, of an instruction or of a deferred constant, whose types do not fit.
    #[error(transparent)]
    Typing(#[from] Box<TypingError>),

    /// An override of a composite type.
    #[error("an override is a scalar, but this one is `{0}`")]
    OverrideType(String),
    /// An `@id` on two overrides.
    #[error("another override has @id({0})")]
    DuplicateOverrideId(u16),
    /// An override whose default needs its own value.
    #[error("the override's default depends on a cycle of overrides")]
    CyclicOverride,
    /// A first value of the wrong type.
    #[error("the initializer should be `{0}`, but is `{1}`")]
    InitializerType(String, String),
    /// A first value where there can be none.
    #[error("a variable in the `{0}` address space cannot have this initializer")]
    UnexpectedInitializer(AddressSpace),
    /// A global whose type is not the pointer to a global.
    #[error("a global's type is a pointer, neither `function` nor `device`, but this is `{0}`")]
    GlobalType(String),
    /// A variable whose address space cannot hold its type.
    #[error("a variable in the `{0}` address space cannot hold `{1}`")]
    StoreType(AddressSpace, String),
    /// A resource with no binding.
    #[error("a variable in the `{0}` address space needs @group and @binding")]
    MissingBinding(AddressSpace),
    /// A binding on what is not a resource.
    #[error("a variable in the `{0}` address space cannot have @group and @binding")]
    UnexpectedBinding(AddressSpace),
    /// Two resources of the named entry point at one binding.
    #[error("entry point `{1}` uses another resource at {0}")]
    DuplicateBinding(BindingPoint, Name),
    /// An input attachment with no index.
    #[error("an input attachment needs @input_attachment_index")]
    MissingInputAttachmentIndex,
    /// An input attachment index outside the `handle` address space.
    #[error("@input_attachment_index is only for handles, but the address space is `{0}`")]
    InputAttachmentIndexOnNonHandle(AddressSpace),
    /// An input attachment index on another kind of handle.
    #[error("@input_attachment_index is only for `input_attachment`, but the type is `{0}`")]
    InputAttachmentIndexOnWrongType(String),

    /// A body that misuse of the editing methods has left in pieces.
    #[error("the body is malformed: {0}")]
    MalformedBody(&'static str),
    /// A parameter of a type that cannot be passed.
    #[error("a parameter is a constructible value, a pointer or a handle, but this is `{0}`")]
    ParameterType(String),
    /// A returned or yielded value, or a block's parameter, that is not constructible.
    #[error("only constructible values flow out of functions and between blocks, but not `{0}`")]
    NotConstructible(String),
    /// A block that runs off its end.
    #[error("the block does not end in a terminator")]
    MissingTerminator,
    /// An instruction that can never run.
    #[error("the instruction comes after its block's terminator")]
    AfterTerminator,
    /// A value that is used where it may not have been computed.
    #[error("the value is not defined on every path to this use")]
    NotDominated,
    /// A use of an instruction that is gone.
    #[error("the value was removed, or was replaced with no call of `resolve_aliases` since")]
    RemovedOperand,
    /// A use of an instruction that yields nothing.
    #[error("the operand is an instruction with no result")]
    VoidOperand,
    /// An immediate outside the SPIR-V dialect.
    #[error("only SPIR-V instructions take immediates")]
    UnexpectedImmediate,
    /// A terminator that cannot reach its target from where it stands.
    #[error("the terminator is out of place: {0}")]
    BadJump(&'static str),
    /// A `switch` that breaks a rule for switches.
    #[error("the switch is not valid: {0}")]
    BadSwitch(&'static str),

    /// A call that can lead back to its own function.
    #[error("the call is recursive")]
    Recursion,
    /// A call of an entry point.
    #[error("an entry point cannot be called")]
    CallToEntryPoint,
    /// Two entry points of one name.
    #[error("another entry point is named `{0}`")]
    DuplicateEntryPoint(Name),
    /// An attribute of an entry point that is missing, or wrong for its stage.
    #[error("the entry point is not valid: {0}")]
    BadEntryPoint(&'static str),
    /// An operation or a variable that the stage of the named entry point lacks.
    #[error("a {0} shader cannot do this, but entry point `{1}` reaches it")]
    WrongStage(Stage, Name),
    /// An input or output that breaks a rule for those.
    #[error("the input or output is not valid: {0}")]
    BadIo(&'static str),
    /// A built-in value that a stage does not have in that direction.
    #[error("@builtin({0}) is not an {2} of a {1} shader")]
    MisplacedBuiltin(BuiltinValue, Stage, &'static str),
    /// A built-in value of the wrong type.
    #[error("@builtin({0}) cannot be `{1}`")]
    BuiltinType(BuiltinValue, String),
    /// The given attribute on two inputs, or on two outputs.
    #[error("{0} is used twice")]
    DuplicateIo(String),
    /// An input or output past [`MAX_MODULE_STAGE_VALUES`].
    #[error("a module's entry points have at most {MAX_MODULE_STAGE_VALUES} inputs and outputs")]
    TooManyStageValues,
}
