//! `sinopia val`: checks SPIR-V binaries, with the command line of Khronos's `spirv-val`.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};
use sinopia::val::{Environment, Error, Errors, Flag, Options, validate_bytes};
use walkdir::WalkDir;

use crate::batch::Batch;
use crate::input;
use crate::report::{self, Diagnostic, Report, Status};

/// The name of a link through which the program is this verb.
pub const LINK_NAME: &str = "spirv-val";

pub const ABOUT: &str = "Validate SPIR-V binaries; silent when all are valid";

#[derive(clap::Parser)]
#[command(version, args_override_self = true, about = ABOUT, long_about = None)]
pub struct Args {
    /// A binary or its hexadecimal dump, or a folder to search for .spv files; - is standard input
    #[arg(value_name = "PATH", default_value = "-")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    batch: Batch,

    #[command(flatten)]
    flags: Flags,
}

// The library's table of flags, as arguments.
struct Flags(Options);

impl clap::Args for Flags {
    fn augment_args(command: Command) -> Command {
        command.next_help_heading("Rules").args(Flag::ALL.iter().map(|flag| {
            let arg = Arg::new(flag.name).long(flag.name).help(flag.help);
            match flag.value_name() {
                None => arg.action(ArgAction::SetTrue),
                Some(name @ "ENV") => arg
                    .value_name(name)
                    .value_parser(environments())
                    .default_value(Options::default().environment.name()),
                Some(name) => arg.value_name(name),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Flags(Options::default());
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for flag in Flag::ALL {
            let value = match flag.value_name() {
                Some(_) => matches.get_one::<String>(flag.name).map(String::as_str),
                None => matches.get_flag(flag.name).then_some(""),
            };
            if let Some(value) = value {
                flag.apply(&mut self.0, value)
                    .map_err(|error| clap::Error::raw(ErrorKind::ValueValidation, error))?;
            }
        }
        Ok(())
    }
}

/// The values of `--target-env`.
pub fn environments() -> PossibleValuesParser {
    Environment::ALL.iter().map(|environment| environment.name()).into()
}

pub fn run(args: Args) -> Status {
    let files: Vec<_> = args.paths.iter().flat_map(|path| modules_at(path)).collect();
    args.batch.run(&files, |file| {
        let bytes = input::read_spirv(file)?;
        validate_bytes(&bytes, &args.flags.0)
            .map(|()| Report::ACCEPTED)
            .map_err(|errors| rejection(file, &errors))
    })
}

/// The path itself, or the `.spv` files under it if it is a folder.
fn modules_at(path: &Path) -> Vec<PathBuf> {
    if input::is_standard_stream(path) || !path.is_dir() {
        return vec![path.to_owned()];
    }
    let is_module = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == "spv") && path.is_file()
    };
    let found =
        WalkDir::new(path).sort_by_file_name().into_iter().filter_map(|entry| match entry {
            Ok(entry) => Some(entry.into_path()).filter(is_module),
            // Reading it fails in the same way, and is then reported in its place in the batch.
            Err(error) => Some(error.path().unwrap_or(path).to_owned()),
        });
    let found: Vec<_> = found.collect();
    if found.is_empty() {
        let text = format!("warning: there is no .spv file in {}", path.display());
        Report { text, ..Report::ACCEPTED }.finish();
    }
    found
}

fn rejection(file: &Path, errors: &Errors) -> Report {
    let name = report::name(file);
    let mut text: String = errors.iter().map(|error| format!("error: {name}: {error}\n")).collect();
    if errors.is_truncated() {
        text += &format!("note: {name}: stopped after {} errors\n", errors.len());
    }
    Report { status: Status::Rejected, diagnostics: errors.iter().map(diagnostic).collect(), text }
}

fn diagnostic(error: &Error) -> Diagnostic {
    let notes = [
        error.assembly.clone(),
        error.location.as_ref().map(|source| format!("source: {source}")),
        (!error.call_path.is_empty())
            .then(|| format!("call path: {}", error.call_path.join(" -> "))),
        error.remedy.map(|remedy| remedy.to_string()),
    ];
    Diagnostic {
        message: error.message.clone(),
        instruction: error.instruction,
        vuid: error.vuid.clone(),
        notes: notes.into_iter().flatten().collect(),
        ..Diagnostic::default()
    }
}
