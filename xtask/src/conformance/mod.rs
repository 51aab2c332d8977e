//! `cargo xtask conformance`: the compiler and the validator against the outside test data.

mod execution;
mod options;
mod record;
mod sets;
mod spirv;
mod summary;
mod wgsl;
mod workers;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use self::record::Record;
use self::sets::Set;
use crate::corpus::Corpus;
use crate::{cargo, tools};

/// Run the outside test data, and fail on any case that is not a known failure.
#[derive(clap::Args)]
pub struct Args {
    /// Run only the cases whose set, family or name contains this.
    #[arg(default_value = "")]
    filter: String,
    /// The folder with the data [default: ../shared/corpus].
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Run only these sets.
    #[arg(long = "set", value_delimiter = ',')]
    sets: Vec<Set>,
    /// Also run the sets that change each compiler option in turn.
    #[arg(long)]
    each_option: bool,
    /// Run one case in this many.
    #[arg(long, value_name = "N", default_value = "1")]
    sample: NonZeroUsize,
    /// The number of worker processes [default: one per core].
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print each failure's whole reason and input.
    #[arg(short, long)]
    verbose: bool,
    /// Leave out the families in which everything passes, and group failures by their reason.
    #[arg(short, long)]
    brief: bool,
    /// Rewrite the list of known failures from this run.
    #[arg(long)]
    bless: bool,
    #[arg(long, hide = true)]
    shard: Option<String>,
}

/// Runs the chosen sets, and prints pass counts by family and each failure.
pub fn run(args: Args) -> Result<()> {
    let mut corpus =
        Corpus { filter: args.filter.clone(), sample: args.sample, ..Corpus::default() };
    corpus.folder = args.corpus.clone().unwrap_or(corpus.folder);
    if let Some(shard) = &args.shard {
        return workers::serve(&corpus, shard);
    }
    cargo::rerun_optimised()?;
    ensure!(corpus.folder.is_dir(), "there is no corpus in {}", corpus.folder.display());
    tools::install_missing()?;

    let jobs = args.jobs.map_or_else(thread::available_parallelism, Ok)?;
    let mut record = Record::load()?;
    let (mut passed, mut known, mut new) = (0, 0, 0);
    for set in args.chosen_sets() {
        let start = Instant::now();
        let outcomes = workers::run(set, jobs.get())?;
        summary::print(set, &outcomes, start.elapsed(), &args);
        if args.bless {
            record.update(set, &outcomes);
        }
        for outcome in &outcomes {
            *match (&outcome.failure, record.contains(set, &outcome.name)) {
                (None, _) => &mut passed,
                (Some(_), true) => &mut known,
                (Some(_), false) => &mut new,
            } += 1;
        }
    }
    if args.bless {
        record.save()?;
    }
    println!("conformance: {passed} passed, {} failed", known + new);
    ensure!(passed + known + new > 0, "no case matches {:?}", args.filter);
    ensure!(new == 0, "{new} of the failures are not listed in {}", record::FILE);
    Ok(())
}

impl Args {
    fn chosen_sets(&self) -> Vec<Set> {
        let mut sets = Set::value_variants().to_vec();
        let named: Vec<Set> = Set::from_str(&self.filter, false).into_iter().collect();
        let named = if self.sets.is_empty() { &named } else { &self.sets };
        sets.retain(|set| match set.changes_options() {
            true => self.each_option || named.contains(set),
            false => named.is_empty() || named.contains(set),
        });
        sets
    }
}
