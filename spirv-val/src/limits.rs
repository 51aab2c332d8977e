//! Every limit on a module's size and shape.

/// The universal limits of the SPIR-V specification (section 2.17). The defaults are its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Members of one structure.
    pub struct_members: u32,
    /// Structures nested in structures.
    pub struct_depth: u32,
    /// Variables in the `Function` storage class.
    pub local_variables: u32,
    /// Variables in the other storage classes.
    pub global_variables: u32,
    /// Cases of one `OpSwitch`.
    pub switch_branches: u32,
    /// Parameters of one function.
    pub function_args: u32,
    /// Selections and loops nested in each other.
    pub control_flow_nesting_depth: u32,
    /// Indexes of one access chain.
    pub access_chain_indexes: u32,
    /// The header's id bound. Memory use follows the module's length, never its bound.
    pub id_bound: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            struct_members: 16_383,
            struct_depth: 255,
            local_variables: 524_287,
            global_variables: 65_535,
            switch_branches: 16_383,
            function_args: 255,
            control_flow_nesting_depth: 1_023,
            access_chain_indexes: 255,
            id_bound: 4_194_303,
        }
    }
}

/// The default of `Options::max_errors`.
pub(crate) const ERRORS: usize = 50;

/// Words in a module (1 GiB), which lets positions be 32 bits wide.
pub(crate) const MODULE_WORDS: usize = 1 << 28;

/// The words of a module for which room is set aside at once; a longer one gets more as it needs it.
pub(crate) const PLANNED_WORDS: usize = 1 << 18;

/// Decorations on one id or member. Few kinds can repeat, and a query walks the list.
pub(crate) const TARGET_DECORATIONS: usize = 1_024;

/// Decorations after each group is copied to its targets, which can square their number.
pub(crate) const GROUP_DECORATIONS: usize = 1 << 21;

/// Indexes of one `OpCompositeExtract` or `OpCompositeInsert`, a universal limit.
pub(crate) const COMPOSITE_INDEXES: usize = 255;

/// Embedded source text is measured up to this multiple of the module's size; sources can share
/// strings.
pub(crate) const DEBUG_SOURCE_GROWTH: usize = 8;

/// Interface locations that are checked for overlap; devices have a few dozen.
pub(crate) const LOCATIONS: u32 = 4_096;

/// Characters of an instruction's assembly that an error shows.
pub(crate) const SHOWN_ASSEMBLY: usize = 400;

/// Words of an entry point's name that a message shows.
pub(crate) const SHOWN_NAME_WORDS: usize = 64;

/// Functions that an error shows at each end of a call path.
pub(crate) const SHOWN_CALLS: usize = 6;
