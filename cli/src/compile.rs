//! `sinopia compile`.

use std::path::PathBuf;

use sinopia::{Error, Options, Shader};

use crate::batch::Batch;
use crate::destination::Destination;
use crate::options::OptionFlags;
use crate::output;
use crate::report::{Report, Status};
use crate::source::SourceFlags;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// WGSL or IR text; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    destination: Destination,

    /// What to write
    #[arg(long, value_enum, default_value_t)]
    emit: Emit,

    #[command(flatten)]
    batch: Batch,

    #[command(flatten)]
    source: SourceFlags,

    #[command(flatten)]
    options: OptionFlags,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
    /// A SPIR-V binary (.spv)
    #[default]
    Spv,
    /// SPIR-V assembly (.spvasm)
    Asm,
    /// The IR before any pass (.ir)
    Ir,
    /// The IR after every pass (.raised.ir)
    RaisedIr,
    /// What a pipeline needs to know, as JSON (.json)
    Reflection,
}

impl Emit {
    fn extension(self) -> &'static str {
        match self {
            Self::Spv => "spv",
            Self::Asm => "spvasm",
            Self::Ir => "ir",
            Self::RaisedIr => "raised.ir",
            Self::Reflection => "json",
        }
    }

    fn produce(self, shader: Shader, options: &Options) -> Result<Vec<u8>, Error> {
        let words = |shader: Shader| shader.raise(options)?.print().map(|binary| binary.words);
        Ok(match self {
            Self::Spv => words(shader)?.into_iter().flat_map(u32::to_le_bytes).collect(),
            Self::Asm => {
                let text = sinopia_spirv_grammar::disassemble(&words(shader)?);
                text.expect("the printer writes whole instructions").into()
            }
            Self::Ir => shader.module().to_string().into(),
            Self::RaisedIr => shader.raise(options)?.module().to_string().into(),
            Self::Reflection => {
                let json = serde_json::to_string_pretty(&shader.reflect(options)?.1);
                (json.expect("reflection has only strings for keys") + "\n").into()
            }
        })
    }
}

pub fn run(args: Args) -> Status {
    compile(args).unwrap_or_else(Report::finish)
}

fn compile(args: Args) -> Result<Status, Report> {
    let Args { files, destination, emit, batch, source, options } = args;
    let options = Options::try_from(options)?;
    let outputs = destination.plan(&files, emit.extension(), emit != Emit::Spv, batch.format)?;
    // IR is for people to read, so it keeps the source's names.
    let keeps_names = options.debug_info || matches!(emit, Emit::Ir | Emit::RaisedIr);
    Ok(batch.run(&files, |file| {
        let source = source.read(file)?;
        let (shader, mut diagnostics) =
            source.parse(keeps_names).map_err(|it| source.report(&it))?;
        match emit.produce(shader, &options) {
            Ok(bytes) => output::write(&outputs[file], &bytes)?,
            Err(error) => diagnostics.extend(error.diagnostics()),
        }
        Ok(source.report(&diagnostics))
    }))
}
