//! The `sinopia` command line. Each verb is a module with an `Args` and a `run`.
#![forbid(unsafe_code)]

mod assemble;
mod batch;
mod check;
mod compile;
mod destination;
mod dis;
mod hex;
mod input;
mod layout;
mod limits;
mod options;
mod output;
mod report;
mod source;
mod val;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use crate::report::Status;

/// A shader compiler for Vulkan, with a SPIR-V validator, assembler and disassembler.
#[derive(Parser)]
#[command(name = "sinopia", version, defer = true)]
#[command(after_help = "Exit status: 0 all accepted, 1 an input rejected, 2 bad usage or I/O.")]
// A flattened struct's doc comment would replace its verb's description, so those have none.
enum Verb {
    /// Compile WGSL or IR text to SPIR-V
    Compile(Box<compile::Args>),
    /// Report the errors that WebGPU would when it creates a shader module
    Check(check::Args),
    #[command(about = val::ABOUT)]
    Val(Box<val::Args>),
    /// Disassemble a SPIR-V binary
    Dis(dis::Args),
    /// Assemble SPIR-V text
    As(assemble::Args),
    /// Show the offsets, sizes and padding of a shader's structs
    Layout(layout::Args),
}

fn main() -> ExitCode {
    let program = std::env::args_os().next().unwrap_or_default();
    let is_linked = Path::new(&program).file_stem().is_some_and(|name| name == val::LINK_NAME);
    run(if is_linked { Verb::Val(Parser::parse()) } else { Verb::parse() }).into()
}

fn run(verb: Verb) -> Status {
    match verb {
        Verb::Compile(args) => compile::run(*args),
        Verb::Check(args) => check::run(args),
        Verb::Val(args) => val::run(*args),
        Verb::Dis(args) => dis::run(args),
        Verb::As(args) => assemble::run(args),
        Verb::Layout(args) => layout::run(args),
    }
}
