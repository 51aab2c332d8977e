//! `sinopia as`: SPIR-V assembly text to a binary.

use std::path::{Path, PathBuf};

use clap::builder::TypedValueParser;
use sinopia::val::Environment;
use sinopia_spirv_grammar::{AssembleOptions, assemble_with};

use crate::report::{self, Report, Status};
use crate::{destination, input, output, val};

#[derive(clap::Args)]
#[command(version)]
pub struct Args {
    /// The text; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,

    /// Where to write the binary; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "out.spv")]
    output: PathBuf,

    /// Give %12 the number 12, and fill the gaps with the named ids
    #[arg(long)]
    preserve_numeric_ids: bool,

    /// Write this environment's newest SPIR-V version [default: the text's `; Version:`, or 1.6]
    #[arg(long, value_name = "ENV", value_parser = val::environments().try_map(|name| name.parse::<Environment>()))]
    target_env: Option<Environment>,
}

pub fn run(args: Args) -> Status {
    assemble(&args).map_or_else(Report::finish, |()| Status::Accepted)
}

fn assemble(args: &Args) -> Result<(), Report> {
    destination::check_one(&args.file, &args.output)?;
    let options = AssembleOptions {
        version: args.target_env.map(Environment::version),
        preserve_numeric_ids: args.preserve_numeric_ids,
    };
    let input::Text { text, malformed_at } = input::read_text(&args.file)?;
    if let Some(at) = malformed_at {
        let line = sinopia::ir::SourceMap::new("", &text).locate(at).line;
        return Err(Report::rejected(&args.file, format!("line {line}: {}", input::MALFORMED)));
    }
    if !input::is_spirv_assembly(&text) && is_shader(&args.file, &text) {
        let advice = "this is a shader's source, which `sinopia compile` takes";
        return Err(Report::rejected(&args.file, advice));
    }
    let words = assemble_with(&text, options).map_err(|error| Report {
        status: Status::Rejected,
        diagnostics: Vec::new(),
        text: format!("error: {}:{error}", report::name(&args.file)),
    })?;
    output::write(&args.output, &words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>())
}

fn is_shader(file: &Path, text: &str) -> bool {
    file.extension().is_some_and(|it| it == "wgsl" || it == "ir")
        || text.split_whitespace().any(|word| word == "fn")
}
