//! Sinopia beside its peers: in one process, on one thread, taking turns.
//!
//! Every time is the shortest of several rounds, since noise only ever adds to it.

mod chart;
mod compile;
mod growth;
mod heap;
mod interfaces;
mod kernels;
pub mod naga;
pub mod ours;
mod process;
mod refusals;
mod timing;
mod validate;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;

use anyhow::Result;
use sinopia_harness::corpus::Corpus;

/// Time Sinopia beside naga and the Khronos tools.
#[derive(clap::Parser)]
#[command(bin_name = "cargo xtask bench")]
pub struct Args {
    /// What to measure.
    #[arg(default_value = "applications")]
    suite: Suite,
    /// Measure only the inputs whose names contain this.
    #[arg(default_value = "")]
    pub filter: String,
    /// The folder with the data [default: ../shared/corpus].
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Measure one input in this many.
    #[arg(long, value_name = "N", default_value = "1")]
    sample: NonZeroUsize,
    /// Draw the applications' ratios in this SVG file.
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Measure naga's growth too, which takes minutes.
    #[arg(long)]
    naga_growth: bool,
    /// The `sinopia` binary for the `process` suite.
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Suite {
    /// Real shaders: a ratio for each, our phases, the SPIR-V writers, and the size of the output
    Applications,
    /// Tint's small test shaders, which show fixed costs
    Shaders,
    /// Time at 1,000 and at 10,000 of each kind of thing
    Growth,
    /// Peak heap use, and its growth
    Memory,
    /// The output's run time on the Vulkan device
    Kernels,
    /// The SPIR-V validator on real modules
    Validator,
    /// The SPIR-V validator at 1,000 and at 10,000 of each kind of thing
    ValidatorGrowth,
    /// The other library interfaces
    Interfaces,
    /// The costliest inputs that are past a limit
    Refusals,
    /// The command line as a whole process
    Process,
}

impl Args {
    /// The inputs that were asked for.
    pub fn corpus(&self) -> Corpus {
        let folder = self.corpus.clone().unwrap_or_else(|| Corpus::default().folder);
        Corpus { folder, filter: self.filter.clone(), sample: self.sample }
    }
}

/// Runs a suite that measures time.
pub fn run(args: Args) -> Result<()> {
    match args.suite {
        Suite::Applications => on_large_stack(|| compile::applications(&args)),
        Suite::Shaders => on_large_stack(|| compile::shaders(&args)),
        Suite::Growth => growth::run(&args),
        Suite::Memory => anyhow::bail!("the `memory` binary measures memory"),
        Suite::Kernels => kernels::run(&args),
        Suite::Validator => validate::applications(&args),
        Suite::ValidatorGrowth => validate::growth(&args),
        Suite::Interfaces => on_large_stack(|| interfaces::run(&args)),
        Suite::Refusals => refusals::run(&args),
        Suite::Process => process::run(&args),
    }
}

/// Gives naga the stack that it needs for the larger inputs.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(1 << 30).spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
