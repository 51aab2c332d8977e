//! The `sinopia` command line. Each verb is a module with an `Args` and a `run`.
#![forbid(unsafe_code)]
#![allow(dead_code)]

mod batch;
mod check;
mod compile;
mod destination;
mod input;
mod layout;
mod options;
mod output;
mod report;
mod source;

use std::process::ExitCode;

use clap::Parser;

use crate::report::Status;

/// A shader compiler for Vulkan, with a SPIR-V validator, assembler and disassembler.
#[derive(Parser)]
#[command(name = "sinopia", version)]
#[command(after_help = "Exit status: 0 all accepted, 1 an input rejected, 2 bad usage or I/O.")]
enum Verb {
    Compile(Box<compile::Args>),
    Check(check::Args),
    Layout(layout::Args),
}

fn main() -> ExitCode {
    run(Verb::parse()).into()
}

fn run(verb: Verb) -> Status {
    match verb {
        Verb::Compile(args) => compile::run(*args),
        Verb::Check(args) => check::run(args),
        Verb::Layout(args) => layout::run(args),
    }
}
