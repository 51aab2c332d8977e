//! Running cases in worker processes, so that a crash or a hang costs only the case that caused it.
//!
//! A worker is this program with the same arguments and `--shard`. It prints a line of JSON before
//! and after each case, and is started again after the case at which it stops.

use std::io::{self, BufRead, BufReader, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::{self, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::sets::{Job, Set};
use crate::corpus::Corpus;

const TIME_LIMIT: Duration = Duration::from_secs(100);
const TIMED_OUT: i32 = 124;

/// How one case went.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    index: usize,
    pub family: String,
    pub name: String,
    pub failure: Option<Failure>,
    pub remark: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Failure {
    pub reason: String,
    pub input: String,
}

/// Every `stride`th case of a set, from `first`.
#[derive(Serialize, Deserialize)]
struct Shard {
    set: Set,
    first: usize,
    stride: usize,
}

/// Runs a set on this many workers, and gives the outcomes in the set's order.
pub fn run(set: Set, workers: usize) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    thread::scope(|scope| {
        let start = |first| scope.spawn(move || supervise(Shard { set, first, stride: workers }));
        for supervisor in (0..workers).map(start).collect::<Vec<_>>() {
            outcomes.extend(supervisor.join().expect("supervisors do not panic")?);
        }
        anyhow::Ok(())
    })?;
    outcomes.sort_by_key(|outcome| outcome.index);
    Ok(outcomes)
}

fn supervise(mut shard: Shard) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    loop {
        let mut worker = Command::new(env::current_exe()?)
            .args(env::args_os().skip(1))
            .args(["--shard", &serde_json::to_string(&shard)?])
            .stdout(Stdio::piped())
            .spawn()?;
        let mut unfinished: Option<Outcome> = None;
        for line in BufReader::new(worker.stdout.take().expect("it is piped")).lines() {
            let outcome = serde_json::from_str(&line?)?;
            match unfinished.take() {
                None => unfinished = Some(outcome),
                Some(_) => outcomes.push(outcome),
            }
        }
        let status = worker.wait()?;
        let Some(outcome) = unfinished else {
            ensure!(status.success(), "a worker for {} failed between cases", shard.set);
            return Ok(outcomes);
        };
        let reason = match status.code() {
            Some(TIMED_OUT) => format!("no answer in {TIME_LIMIT:?}"),
            _ => format!("crash: {status}"),
        };
        shard.first = outcome.index + shard.stride;
        outcomes
            .push(Outcome { failure: Some(Failure { reason, input: String::new() }), ..outcome });
    }
}

/// The worker's side.
pub fn serve(corpus: &Corpus, shard: &str) -> Result<()> {
    let Shard { set, first, stride } = serde_json::from_str(shard)?;
    let jobs = set.jobs(corpus)?;
    let progress = watch_for_hangs();
    let send = |outcome: &Outcome| {
        anyhow::Ok(writeln!(io::stdout(), "{}", serde_json::to_string(outcome)?)?)
    };
    for (index, job) in jobs.iter().enumerate().skip(first).step_by(stride) {
        let (family, name) = (job.family.clone(), job.name.clone());
        let mut outcome = Outcome { index, family, name, failure: None, remark: None };
        send(&outcome)?;
        match check_catching_panics(job) {
            Ok(remark) => outcome.remark = remark.map(str::to_owned),
            Err(error) => {
                outcome.failure =
                    Some(Failure { reason: format!("{error:#}"), input: (job.input)() });
            }
        }
        send(&outcome)?;
        progress.send(())?;
    }
    Ok(())
}

/// Ends the process if nothing is sent for too long.
fn watch_for_hangs() -> mpsc::Sender<()> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        loop {
            match receiver.recv_timeout(TIME_LIMIT) {
                Ok(()) => {}
                Err(RecvTimeoutError::Timeout) => process::exit(TIMED_OUT),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    });
    sender
}

fn check_catching_panics(job: &Job) -> Result<Option<&'static str>> {
    static LAST_PANIC: Mutex<String> = Mutex::new(String::new());
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|panic| {
        *LAST_PANIC.lock().unwrap() = panic.to_string().replacen('\n', " ", 1)
    }));
    let result = panic::catch_unwind(AssertUnwindSafe(&job.check));
    panic::set_hook(usual_hook);
    result.unwrap_or_else(|_| Err(anyhow!("{}", LAST_PANIC.lock().unwrap())))
}
