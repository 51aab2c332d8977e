//! `sinopia check`.

use std::path::PathBuf;

use crate::batch::Batch;
use crate::report::Status;
use crate::source::SourceFlags;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// WGSL or IR text; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    batch: Batch,

    #[command(flatten)]
    source: SourceFlags,
}

pub fn run(args: Args) -> Status {
    args.batch.run(&args.files, |file| {
        let source = args.source.read(file)?;
        let (Ok((_, diagnostics)) | Err(diagnostics)) = source.parse(false);
        Ok(source.report(&diagnostics))
    })
}
