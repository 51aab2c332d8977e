//! Running a pass on IR text.

use sinopia_ir_core::Module;
use sinopia_ir_validate::validate;
use sinopia_spirv_raise::{Options, Pass, RaiseError};

/// Compares what a pass makes of some IR text with the test's snapshot.
macro_rules! snapshot {
    ($pass:ident, $text:expr) => {
        snapshot!($pass, sinopia_spirv_raise::Options::default(), $text)
    };
    ($pass:ident, $options:expr, $text:expr) => {{
        let module = crate::harness::apply(&crate::passes::$pass::PASS, $options, $text).unwrap();
        insta::with_settings!({ omit_expression => true }, {
            insta::assert_snapshot!(module);
        });
    }};
}

pub(crate) use snapshot;

/// Parses `text` and runs the pass, which the options must enable. Both the input and the output
/// are validated against what the pass declares.
pub fn apply(pass: &Pass, options: Options, text: &str) -> Result<Module, RaiseError> {
    assert!((pass.enabled)(&options), "the options do not enable `{}`", pass.name);
    let mut module: Module = text.parse().unwrap_or_else(|error| panic!("{error}"));
    pass.apply(&mut module, &Options { validate: true, ..options })?;
    validate(&module, pass.after(pass.accepts)).unwrap();
    Ok(module)
}
