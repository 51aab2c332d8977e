//! `cargo xtask diff-val`: the validator's verdict beside Khronos's, on small changes to valid
//! modules.
//!
//! The Khronos library is called in process, and some inputs crash or hang it. So a worker process
//! makes the comparisons, and is started again after the one that it dies on.

mod edit;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, panic, thread};

use anyhow::{Result, ensure};
use fastrand::Rng;
use sinopia::val::{Options, validate};
use sinopia_spirv_grammar::{Disassembler, Instructions};

use self::edit::Editor;
use crate::corpus::{Case, Corpus, SpirvModule};
use crate::khronos::SpirvTools;
use crate::{cargo, repository_root};

/// Compares verdicts with the Khronos validator's on seeded small changes to valid modules.
#[derive(clap::Args)]
pub struct Args {
    /// How many changed modules to try.
    #[arg(long, default_value_t = 200_000)]
    count: u64,
    /// Chooses the changes.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Change the valid modules of spirv-validation, which reach rarer rules, not
    /// spirv-applications.
    #[arg(long)]
    tests: bool,
    /// Change only the cases whose family or name contains this.
    #[arg(long, default_value = "")]
    filter: String,
    /// Be the worker, from this change on.
    #[arg(long, hide = true)]
    worker: Option<u64>,
}

const PATIENCE: Duration = Duration::from_secs(20);

/// Runs the task.
pub fn run(args: Args) -> Result<()> {
    if let Some(first) = args.worker {
        return work(&args, first);
    }
    cargo::rerun_optimised()?;
    SpirvTools::get()?;
    let mut tally = Tally::default();
    while tally.done < args.count {
        let mut command = Command::new(env::current_exe()?);
        command.args(env::args_os().skip(1)).arg(format!("--worker={}", tally.done));
        let mut worker = command.stdout(Stdio::piped()).spawn()?;
        let (sender, lines) = mpsc::channel();
        let output = worker.stdout.take().map(BufReader::new);
        thread::spawn(move || {
            output?.lines().map_while(Result::ok).try_for_each(|line| sender.send(line).ok())
        });
        let mut is_in_reference = false;
        while let Ok(line) = lines.recv_timeout(PATIENCE) {
            is_in_reference = line.is_empty();
            if !is_in_reference {
                tally.add(&line);
            }
        }
        worker.kill()?;
        worker.wait()?;
        if tally.done < args.count {
            ensure!(
                is_in_reference,
                "the worker died or hung on change {}, outside the reference",
                tally.done
            );
            tally.add(NO_VERDICT);
        }
    }
    tally.report()
}

const BOTH_ACCEPT: &str = "both accept";
const BOTH_REFUSE: &str = "both refuse";
const NO_VERDICT: &str = "the reference crashes or hangs";
const WE_REFUSE: &str = "only we refuse";
const WE_ACCEPT: &str = "only we accept";
const WE_PANIC: &str = "we panic";

/// The valid cases, by family: drawing that first keeps the large families from crowding out the
/// rest.
fn originals(args: &Args) -> Result<Vec<Vec<Case<SpirvModule>>>> {
    let corpus = Corpus { filter: args.filter.clone(), ..Corpus::default() };
    let cases = if args.tests { corpus.spirv_validation() } else { corpus.spirv_applications() }?;
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for case in cases.into_iter().filter(|case| case.data.valid) {
        families
            .entry(if args.tests { case.family.clone() } else { String::new() })
            .or_default()
            .push(case);
    }
    ensure!(!families.is_empty(), "no valid module matches the filter");
    Ok(families.into_values().collect())
}

/// For each change: an empty line before the reference is asked, then the outcome and its details.
fn work(args: &Args, first: u64) -> Result<()> {
    let (tools, families) = (SpirvTools::get()?, originals(args)?);
    let mut validators = BTreeMap::new();
    for number in first..args.count {
        let mut rng = Rng::with_seed(args.seed << 32 ^ number).fork();
        // A family's weight is its size, up to a point.
        let family = loop {
            let family = &families[rng.usize(..families.len())];
            if rng.usize(..100) < family.len() + 10 {
                break family;
            }
        };
        let Case { name, data, .. } = &family[rng.usize(..family.len())];
        let original = data.words();
        let (words, index, kind) = Editor::new(&original).edit(&mut rng);
        let options = Options::from_flags(&data.env, &data.flags)?;
        let ours = panic::catch_unwind(|| {
            validate(&words, &options).map_err(|errors| errors[0].message.clone())
        });
        let key = (&data.env, &data.flags);
        if let std::collections::btree_map::Entry::Vacant(entry) = validators.entry(key) {
            entry.insert(tools.validator(&data.env, &data.flags)?);
        }
        println!();
        let (outcome, message) = match (ours, validators[&key].validate(&words)) {
            (Ok(Ok(())), Ok(())) => (BOTH_ACCEPT, String::new()),
            (Ok(Err(_)), Err(_)) => (BOTH_REFUSE, String::new()),
            (Ok(Err(ours)), Ok(())) => (WE_REFUSE, ours),
            (Ok(Ok(())), Err(theirs)) => {
                (WE_ACCEPT, theirs.message.split_whitespace().collect::<Vec<_>>().join(" "))
            }
            (Err(_), _) => (WE_PANIC, "see above".to_owned()),
        };
        if message.is_empty() {
            println!("{outcome}");
            continue;
        }
        let folder = repository_root().join("target/diff-val");
        fs::create_dir_all(&folder)?;
        fs::write(
            folder.join(format!("{number}.spv")),
            words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(),
        )?;
        let changed = if matches!(kind, "dropped" | "moved") { &original } else { &words };
        let text = Instructions::new(changed)
            .nth(index)
            .and_then(Result::ok)
            .map(|it| Disassembler::new(changed).instruction(it));
        let text = text.unwrap_or_default().replace('\n', " ");
        println!(
            "{outcome}\t{message:.240}\t{number}.spv, {name:.60} for {}, {kind}: {text:.120}",
            data.env
        );
    }
    Ok(())
}

#[derive(Default)]
struct Tally {
    done: u64,
    outcomes: BTreeMap<String, u64>,
    /// The differences by outcome and the plain words of their message: a count, and an example.
    differences: BTreeMap<(String, String), (u64, String)>,
}

impl Tally {
    fn add(&mut self, line: &str) {
        self.done += 1;
        let (outcome, details) = line.split_once('\t').unwrap_or((line, ""));
        *self.outcomes.entry(outcome.to_owned()).or_default() += 1;
        if let Some((message, example)) = details.split_once('\t') {
            let plain = message
                .split(' ')
                .filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
            let key = (outcome.to_owned(), plain.take(10).collect());
            self.differences
                .entry(key)
                .or_insert_with(|| (0, format!("{message}\n    {example}")))
                .0 += 1;
        }
    }

    fn report(&self) -> Result<()> {
        for ((outcome, _), (count, example)) in &self.differences {
            println!("{count} x {outcome}: {example}");
        }
        self.outcomes.iter().for_each(|(outcome, count)| println!("{count:>8}  {outcome}"));
        let count = |outcome| self.outcomes.get(outcome).copied().unwrap_or(0);
        let kept = "the modules are in target/diff-val";
        ensure!(
            count(WE_REFUSE) + count(WE_PANIC) == 0,
            "we refuse what the reference accepts, or panic; {kept}"
        );
        ensure!(
            count(WE_ACCEPT) * 1000 <= count(BOTH_REFUSE),
            "we accept over 0.1% of what it refuses; {kept}"
        );
        Ok(())
    }
}
