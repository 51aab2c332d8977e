//! `cargo xtask diff-tint`: the front end's verdict beside Tint's, on small edits of corpus
//! shaders.

mod edit;
mod excuses;
mod tint;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, panic};

use anyhow::{Result, ensure};
use fastrand::Rng;
use sinopia::wgsl::{Features, Options, Severity, parse};

use self::edit::Editor;
use self::excuses::Excuse;
use crate::corpus::{Corpus, Verdict};
use crate::{cargo, repository_root};

/// Compares verdicts with Tint's on seeded small edits of the corpus's shaders.
#[derive(clap::Args)]
pub struct Args {
    /// A program that takes WGSL files and prints `{"file", "ok", "messages"}` for each.
    tint_verdict: PathBuf,
    /// How many edited shaders to try.
    #[arg(long, default_value_t = 50_000)]
    count: usize,
    /// Chooses the edits.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Edit only the cases whose set, family or name contains this.
    #[arg(long, default_value = "")]
    filter: String,
}

/// How many shaders one run of Tint judges.
const BATCH: usize = 2_000;
/// Larger shaders cost more and show nothing more.
const LARGEST_SHADER: usize = 16 << 10;

/// What Chrome refuses to enable, even with its experiments on.
const NOT_IN_CHROME: Features = Features::CHROMIUM_EXPERIMENTAL_BARYCENTRIC_COORD
    .union(Features::CHROMIUM_EXPERIMENTAL_FRAMEBUFFER_FETCH)
    .union(Features::CHROMIUM_EXPERIMENTAL_PIXEL_LOCAL)
    .union(Features::CHROMIUM_INTERNAL_INPUT_ATTACHMENTS);

/// Acceptance, or the first error.
type Judgement = std::result::Result<(), String>;

/// Runs the task.
pub fn run(args: Args) -> Result<()> {
    cargo::rerun_optimised()?;
    let families = originals(&Corpus { filter: args.filter, ..Corpus::default() })?;
    ensure!(!families.is_empty(), "no shader matches the filter");
    let editor = Editor::new(families.iter().flatten().map(String::as_str));
    let mut rng = Rng::with_seed(args.seed);
    let mut tally = Tally::default();
    for done in (0..args.count).step_by(BATCH) {
        let shaders: Vec<_> = (done..args.count.min(done + BATCH))
            .map(|_| {
                // By family first, or the many cases on built-in functions would crowd out the
                // rest.
                let family = &families[rng.usize(..families.len())];
                editor.edit(&family[rng.usize(..family.len())], &mut rng)
            })
            .collect();
        for (shader, tint) in shaders.iter().zip(tint::judge(&args.tint_verdict, &shaders)?) {
            tally.add(shader, tint);
        }
    }
    tally.report(&repository_root().join("target/diff-tint"))
}

/// The shaders to edit, by family: all valid ones, and some of the others, which an edit seldom
/// mends.
fn originals(corpus: &Corpus) -> Result<Vec<Vec<String>>> {
    let shaders = corpus.applications()?.into_iter().chain(corpus.wgsl_shaders()?);
    let shaders = shaders.map(|case| (case.family, case.data.wgsl));
    let validation = corpus.wgsl_validation()?.into_iter().enumerate();
    let validation = validation
        .filter(|(number, case)| case.data.expect != Verdict::ShaderError || number % 10 == 0)
        .map(|(_, case)| case);
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for (family, wgsl) in shaders.chain(validation.map(|case| (case.family, case.data.wgsl))) {
        // Tint takes its text as a C string.
        if wgsl.len() <= LARGEST_SHADER && !wgsl.trim().is_empty() && !wgsl.contains('\0') {
            families.entry(family).or_default().push(wgsl);
        }
    }
    Ok(families.into_values().collect())
}

fn judge(shader: &str) -> Option<Judgement> {
    let mut options = Options::default();
    options.features -= NOT_IN_CHROME;
    let parsed = panic::catch_unwind(|| parse(shader, &options)).ok()?;
    Some(parsed.map(drop).map_err(|diagnostics| {
        let error = diagnostics.iter().find(|it| it.severity == Severity::Error);
        error.map_or_else(String::new, |error| {
            let place = error.location(shader);
            format!("{}:{} error: {}", place.line, place.column, error.message)
        })
    }))
}

#[derive(Default)]
struct Tally {
    both_accept: usize,
    both_reject: usize,
    tint_crashed: usize,
    excused: BTreeMap<&'static str, usize>,
    /// By the gist of the error.
    disagreements: BTreeMap<String, Disagreement>,
}

struct Disagreement {
    count: usize,
    /// The shortest shader that shows it, and its error in full.
    example: (String, String),
}

impl Tally {
    fn add(&mut self, shader: &str, tint: Option<Judgement>) {
        let (who, error) = match (judge(shader), tint) {
            (None, _) => ("Sinopia panics", String::new()),
            (_, None) => return self.tint_crashed += 1,
            (Some(Ok(())), Some(Ok(()))) => return self.both_accept += 1,
            (Some(Err(_)), Some(Err(_))) => return self.both_reject += 1,
            (Some(Err(error)), _) => ("only Sinopia rejects", error),
            (_, Some(Err(error))) => ("only Tint rejects", error),
        };
        if let Some(excuse) = Excuse::find(who == "only Tint rejects", &error, shader) {
            return *self.excused.entry(excuse.name).or_default() += 1;
        }
        let example = (shader.to_owned(), error);
        let known = self.disagreements.entry(format!("{who}: {}", gist(&example.1)));
        let known = known.or_insert_with(|| Disagreement { count: 0, example: example.clone() });
        known.count += 1;
        if shader.len() < known.example.0.len() {
            known.example = example;
        }
    }

    /// Prints the counts, and writes an example of each disagreement into `folder`.
    fn report(&self, folder: &Path) -> Result<()> {
        let shell = cargo::shell()?;
        shell.remove_path(folder)?;
        shell.create_dir(folder)?;
        println!("{:>7} accepted by both", self.both_accept);
        println!("{:>7} rejected by both", self.both_reject);
        println!("{:>7} without a verdict, as Tint crashed", self.tint_crashed);
        for (name, count) in &self.excused {
            println!("{count:>7} known to differ: {name}");
        }
        for (number, (gist, found)) in self.disagreements.iter().enumerate() {
            let (path, (shader, error)) = (folder.join(format!("{number}.wgsl")), &found.example);
            fs::write(&path, format!("{shader}\n// {}\n", error.replace('\n', " ")))?;
            println!("{:>7} {gist} ({})", found.count, path.display());
        }
        let disagreements: usize = self.disagreements.values().map(|found| found.count).sum();
        ensure!(disagreements == 0, "{disagreements} verdicts differ from Tint's");
        Ok(())
    }
}

/// An error's first line without its place, its quotations and its numbers.
fn gist(error: &str) -> String {
    let message = error.split_once("error: ").map_or(error, |(_, message)| message);
    let unquoted = message.lines().next().unwrap_or_default().split(['`', '\'']).step_by(2);
    unquoted.collect::<Vec<_>>().join("_").replace(|c: char| c.is_ascii_digit(), "")
}
