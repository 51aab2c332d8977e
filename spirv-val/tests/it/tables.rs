//! The rules, as tables of assembly.
//!
//! Each file in `cases/` is a list of modules. One opens with `== ENVIRONMENT FLAGS..` and has its
//! text, in which `@name` stands for `cases/parts/name.spvasm` and `$1`, `$2`, .. are holes. Each
//! row after it fills the holes, separated by `~`, and gives the verdict after `=>`: `ok`, or a
//! piece of an error's message or VUID.

use std::fs;
use std::path::Path;

use sinopia_spirv_grammar::{AssembleOptions, BuiltIn, Capability, OperandKind, assemble_with};
use sinopia_spirv_val::{Environment, Errors, Options, Rule, validate};

fn read(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/cases").join(name);
    fs::read_to_string(path.with_extension("spvasm")).unwrap()
}

pub fn verdict(text: &str, options: &Options) -> Result<(), Errors> {
    let version = Some(options.environment.version());
    let words = assemble_with(text, AssembleOptions { version, ..Default::default() });
    validate(&words.unwrap_or_else(|error| panic!("{error}\n{text}")), options)
}

fn run(name: &str) {
    let mut failures = Vec::new();
    for section in read(name).split("== ").skip(1) {
        let (heading, section) = section.split_once('\n').unwrap();
        let mut arguments = heading.split_whitespace();
        let options = Options::from_flags(arguments.next().unwrap(), arguments).unwrap();
        let (rows, text): (Vec<_>, Vec<_>) = section.lines().partition(|line| line.contains("=>"));
        let expand = |line: &&str| {
            line.strip_prefix('@').map_or(line.to_string(), |part| read(&format!("parts/{part}")))
        };
        let template = text.iter().map(expand).collect::<Vec<_>>().join("\n");
        assert!(!rows.is_empty(), "{heading} has no rows");
        for row in rows {
            let (fillings, expected) = row.split_once("=>").unwrap();
            let fillings = fillings.split('~').map(str::trim).chain(std::iter::repeat(""));
            let text = (1..=9).zip(fillings).fold(template.clone(), |text, (hole, with)| {
                text.replace(&format!("${hole}"), with)
            });
            match (verdict(&text, &options), expected.trim()) {
                (Ok(()), "ok") => {}
                (Ok(()), _) => failures.push(format!("{row}\n  was accepted")),
                (Err(errors), piece) if piece != "ok" && errors.to_string().contains(piece) => {}
                (Err(errors), _) => failures.push(format!("{row}\n{errors}")),
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

macro_rules! tables {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            run(stringify!($name));
        })*
    };
}

tables! { module declarations decorations memory block_layout interfaces control_flow }
tables! { values images synchronisation stages built_ins kernels cooperative extended }

#[test]
fn every_shader_built_in_has_a_row() {
    let mut options = Options::new(Environment::Vulkan1_3);
    options.strict_built_ins = true;
    for info in OperandKind::BuiltIn.enumerants() {
        if info.requires.capabilities == [Capability::Kernel]
            || BuiltIn(info.value) == BuiltIn::WorkgroupSize
        {
            continue;
        }
        // No built-in may be private.
        let text = format!(
            "OpCapability Shader  OpMemoryModel Logical GLSL450  OpDecorate %v BuiltIn {}
            %f = OpTypeFloat 32  %p = OpTypePointer Private %f  %v = OpVariable %p Private",
            info.name
        );
        let errors = verdict(&text, &options).unwrap_err();
        assert!(errors.iter().any(|error| error.rule == Rule::BuiltIn), "{}: {errors}", info.name);
    }
}
