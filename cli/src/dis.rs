//! `sinopia dis`: a SPIR-V binary to assembly text.

use std::path::PathBuf;

use sinopia_spirv_grammar::{DisassembleOptions, disassemble_with, words_from_bytes};

use crate::report::{Report, Status};
use crate::{destination, input, output};

#[derive(clap::Args)]
#[command(version)]
pub struct Args {
    /// The module, as a binary or a hexadecimal dump; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,

    /// Where to write the text; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    /// Show ids by number, without friendly names
    #[arg(long)]
    raw_id: bool,

    /// Leave out the comments that show the header
    #[arg(long)]
    no_header: bool,

    /// Start every instruction in the first column
    #[arg(long)]
    no_indent: bool,

    /// Show each instruction's byte offset
    #[arg(long)]
    offsets: bool,

    /// Show an instruction that cannot be decoded as `OpUnknown` and its words, and go on
    #[arg(long)]
    handle_unknown_opcodes: bool,

    /// Add headings, the numbers of named ids, and each id's decorations
    #[arg(long)]
    comment: bool,

    /// Indent blocks by how structured control flow nests them
    #[arg(long)]
    nested_indent: bool,

    /// Show blocks in the order of structured control flow
    #[arg(long)]
    reorder_blocks: bool,

    /// Use colours [default: on a terminal]
    #[arg(long, overrides_with = "no_color")]
    color: bool,

    /// Use no colours
    #[arg(long)]
    no_color: bool,
}

pub fn run(args: Args) -> Status {
    disassemble(&args).map_or_else(Report::finish, |()| Status::Accepted)
}

fn disassemble(args: &Args) -> Result<(), Report> {
    destination::check_one(&args.file, &args.output)?;
    let options = DisassembleOptions {
        header: !args.no_header,
        indent: !args.no_indent,
        friendly_names: !args.raw_id,
        offsets: args.offsets,
        keep_unknown: args.handle_unknown_opcodes,
        comments: args.comment,
        nested_indent: args.nested_indent,
        reorder_blocks: args.reorder_blocks,
        color: args.color || !args.no_color && output::shows_colors(&args.output),
    };
    let bytes = input::read_spirv(&args.file)?;
    let words = words_from_bytes(&bytes).map_err(|error| Report::rejected(&args.file, error))?;
    let text =
        disassemble_with(&words, options).map_err(|error| Report::rejected(&args.file, error))?;
    output::write(&args.output, text.as_bytes())
}
