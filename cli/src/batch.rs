//! Running a verb on many inputs at once, and reporting on them in the order given.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::output;
use crate::report::{Format, Report, Status};

/// A batch that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// The flags of every verb that takes many inputs.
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
        let job = |file: &Path| job(file).unwrap_or_else(|report| report);
        let printed = match self.threads(files.len()) {
            0 | 1 => self.print(files, files.iter().map(|file| job(file))),
            threads => self.run_in_parallel(files, threads, job),
        };
        printed.unwrap_or_else(|error| output::stdout_failed(error).finish())
    }

    fn threads(self, files: usize) -> usize {
        // Counting cores reads several system files, which one small input would feel.
        if files <= 1 {
            return files;
        }
        let cores = || thread::available_parallelism().ok();
        self.jobs.or_else(cores).map_or(1, NonZeroUsize::get).min(files)
    }

    fn run_in_parallel(
        self,
        files: &[PathBuf],
        threads: usize,
        job: impl Fn(&Path) -> Report + Sync,
    ) -> io::Result<Status> {
        let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(threads).build() else {
            return self.print(files, files.iter().map(|file| job(file)));
        };
        let (sender, receiver) = mpsc::channel();
        pool.in_place_scope(|scope| {
            // Sending fails once printing has, which stops the batch.
            scope.spawn(|_| {
                let inputs = files.iter().enumerate().par_bridge();
                inputs.try_for_each_with(sender, |to, (at, file)| to.send((at, job(file))).ok());
            });
            self.print(files, in_order(receiver))
        })
    }

    fn print(self, files: &[PathBuf], reports: impl Iterator<Item = Report>) -> io::Result<Status> {
        let start = Instant::now();
        let mut bar = None;
        let mut worst = Status::Accepted;
        for (done, (file, report)) in (1..).zip(files.iter().zip(reports)) {
            if bar.is_none() && done < files.len() && start.elapsed() > PATIENCE {
                bar = Some(ProgressBar::new(files.len() as u64));
            }
            let is_silent = self.format == Format::Text && report.text.is_empty();
            let print = || report.print(file, self.format);
            worst = worst.max(match &bar {
                Some(bar) if !is_silent => bar.suspend(print)?,
                _ => print()?,
            });
            if let Some(bar) = &bar {
                bar.set_position(done as u64);
            }
        }
        Ok(worst)
    }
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
