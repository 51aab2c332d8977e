//! What the manual says of the limits is so.

use std::fs;

use sinopia::{ir, raise, wgsl};
use sinopia_harness::repository_root;

#[test]
fn the_limits_have_the_values_that_are_listed() {
    let page =
        fs::read_to_string(repository_root().join("docs/limits.md")).unwrap().replace(',', "");
    macro_rules! listed {
        ($($module:path: $($name:ident)*;)*) => {$({
            use $module as limits;
            $(let row = format!("| `{}` | {} |", stringify!($name), limits::$name);
            assert!(page.contains(&row), "{row}");)*
        })*};
    }
    listed! {
        wgsl::limits: MAX_SOURCE_BYTES MAX_EXPRESSION_DEPTH MAX_STATEMENT_DEPTH MAX_TYPE_DEPTH
            MAX_STRUCT_MEMBERS MAX_PARAMETERS MAX_CASE_SELECTORS MAX_CONSTRUCTOR_ELEMENTS
            MAX_ARRAY_VALUE_ELEMENTS MAX_DIAGNOSTICS MAX_TOKENS MAX_CONSTANTS MAX_UNIFORMITY_NODES
            MAX_STAGE_VALUES MAX_MODULE_STAGE_VALUES MAX_MESSAGE_BYTES;
        ir::limits: MAX_TYPE_DEPTH MAX_ITEMS MAX_CLIP_DISTANCES MAX_TEXT_BYTES MAX_TEXT_TOKENS
            MAX_FOLDED_ELEMENTS;
        sinopia::ir_validate::limits: MAX_ERRORS;
        ir::layout::limits: MAX_ARRAY_DEPTH;
        raise::limits: MAX_GROWTH MAX_JOINED_BRANCHES;
        sinopia::limits: MAX_GLOBAL_USES;
        sinopia_ir_interp::limits: DEFAULT_MAX_STEPS MAX_MEMORY MAX_INVOCATIONS;
    }
}
