//! Running a verb on many inputs at once, and reporting on them in the order given.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget};
use rayon::iter::{ParallelBridge, ParallelIterator};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::output;
use crate::report::{Format, Report, Status};

/// A batch that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

// The flags of every verb that takes many inputs.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Batch {
    /// Work on this many inputs at a time [default: one per core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// How to report on each input
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

impl Batch {
    /// Runs `job` on every file, and prints each report whether it came as `Ok` or as `Err`.
    pub fn run(
        self,
        files: &[PathBuf],
        job: impl Fn(&Path) -> Result<Report, Report> + Sync,
    ) -> Status {
        let bar =
            ProgressBar::with_draw_target(Some(files.len() as u64), ProgressDrawTarget::hidden());
        let job = |file: &PathBuf| {
            let report = job(file).unwrap_or_else(|report| report);
            advance(&bar);
            report
        };
        let printed = match self.pool(files.len()) {
            Some(pool) => {
                in_parallel(&pool, files, job, |reports| self.print(files, reports, &bar))
            }
            None => self.print(files, files.iter().map(job), &bar),
        };
        bar.finish_and_clear();
        printed.unwrap_or_else(|error| output::stdout_failed(error).finish())
    }

    /// The threads to work on, unless this one will do or no others can be had.
    fn pool(self, files: usize) -> Option<ThreadPool> {
        // Counting cores reads several system files, which one small input would feel.
        if files <= 1 {
            return None;
        }
        let threads = self.jobs.or_else(|| thread::available_parallelism().ok())?.get().min(files);
        (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok())?
    }

    fn print(
        self,
        files: &[PathBuf],
        reports: impl Iterator<Item = Report>,
        bar: &ProgressBar,
    ) -> io::Result<Status> {
        let mut worst = Status::Accepted;
        for (file, report) in files.iter().zip(reports) {
            let is_silent = self.format == Format::Text && report.text.is_empty();
            let print = || report.print(file, self.format);
            worst = worst.max(if is_silent { print() } else { bar.suspend(print) }?);
        }
        Ok(worst)
    }
}

/// Counts one more input as done. On a terminal the bar shows once the batch has taken long.
fn advance(bar: &ProgressBar) {
    let is_last = Some(bar.position() + 1) == bar.length();
    if bar.is_hidden() && !is_last && bar.elapsed() > PATIENCE {
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
    bar.inc(1);
}

/// Runs the jobs on a pool, while this thread consumes their reports in order.
fn in_parallel<T>(
    pool: &ThreadPool,
    files: &[PathBuf],
    job: impl Fn(&PathBuf) -> Report + Sync,
    consume: impl FnOnce(&mut dyn Iterator<Item = Report>) -> T,
) -> T {
    let (sender, receiver) = mpsc::channel();
    pool.in_place_scope(|scope| {
        // Sending fails once the consumer has given up, which stops the batch.
        scope.spawn(|_| {
            let inputs = files.iter().enumerate().par_bridge();
            inputs.try_for_each_with(sender, |to, (at, file)| to.send((at, job(file))).ok());
        });
        consume(&mut in_order(receiver))
    })
}

/// Yields numbered reports from 0 up, however they arrive.
fn in_order(receiver: mpsc::Receiver<(usize, Report)>) -> impl Iterator<Item = Report> {
    let mut early = BTreeMap::new();
    (0..).map_while(move |next| {
        while !early.contains_key(&next) {
            early.extend([receiver.recv().ok()?]);
        }
        early.remove(&next)
    })
}
