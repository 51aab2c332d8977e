//! Cases with each compiler option changed from its default in turn. A case's family is the change.

use anyhow::Result;
use sinopia::Options;
use sinopia::ir::BindingPoint;
use sinopia::raise::{DepthRangeOffsets, Features, Remap, Safety, Target, Workarounds};

use super::sets::Job;
use super::{execution, wgsl};
use crate::corpus::{Case, Corpus, Execution};

/// How many executions each change gets: this many of any kind, and this many that it bears on.
const SAMPLE: usize = 25;

/// For a change, text that marks the shaders it bears on.
const BEARS_ON: [(&str, &[&str]); 15] = [
    ("ATOMIC_STORE_AS_EXCHANGE", &["atomicStore"]),
    ("INTEGER_DOT_PRODUCT", &["dot4"]),
    ("MATRICES_BY_POINTER", &[": mat", ": array<mat"]),
    ("MAXIMAL_RECONVERGENCE", &["subgroup"]),
    ("NATIVE_WORKGROUP_ZEROING", &["<workgroup>"]),
    ("POLYFILL_4X8_NORM", &["pack4x8"]),
    ("POLYFILL_FLOAT_SIGN", &["abs(", "-(inputs"]),
    ("ROBUST_BUFFER_ACCESS", &["startCanary"]),
    ("SCALAR_BLOCK_LAYOUT", &["<uniform>"]),
    ("SCALAR_MIN_MAX_CLAMP", &["min(", "max(", "clamp("]),
    ("SWITCH_AS_IF", &["switch"]),
    ("UNIFORM_STANDARD_LAYOUT", &["<uniform>"]),
    ("VULKAN_MEMORY_MODEL", &["Barrier", "atomic"]),
    ("no LOOP_BOUNDING", &["loop", "while"]),
    ("specialization constants", &["override"]),
];

/// For a safety measure that is switched off, text in the names of the cases that test it.
const TESTS_SAFETY: [(&str, &[&str]); 6] = [
    ("no CONVERSION_CLAMPING", &["32_conversion"]),
    ("no DIVISION_GUARDS", &["division", "remainder"]),
    ("no INDEX_CLAMPING", &["robust_access"]),
    ("no PADDING_PRESERVATION", &["padding"]),
    ("no SHIFT_MASKING", &["shift"]),
    ("no WORKGROUP_ZEROING", &["zero_init", "aspace=\"workgroup\""]),
];

/// Every change, by name.
fn changes() -> Vec<(String, Options)> {
    let mut changes = Vec::new();
    let mut add = |name: &str, change: &dyn Fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        changes.push((name.to_owned(), options));
    };
    for target in Target::ALL.into_iter().filter(|&target| target != Target::default()) {
        add(target.name(), &|options| options.target = target);
    }
    for (name, feature) in Features::all().iter_names() {
        add(name, &|options| options.features = feature);
    }
    for (name, measure) in Safety::all().iter_names() {
        add(&format!("no {name}"), &|options| options.safety.remove(measure));
    }
    for (name, workaround) in Workarounds::all().iter_names() {
        add(name, &|options| options.workarounds = workaround);
    }
    add("flip y", &|options| options.flip_y = true);
    add("no point size", &|options| options.point_size = false);
    add("no optimisation", &|options| options.optimize = false);
    add("debug info", &|options| options.debug_info = true);
    add("specialization constants", &|options| options.specialization_constants = true);
    add("depth range", &|options| {
        options.depth_range_offsets = Some(DepthRangeOffsets { min: 120, max: 124 });
    });
    add("remapped bindings", &|options| {
        let (from, to) =
            (BindingPoint { group: 0, binding: 0 }, BindingPoint { group: 3, binding: 99 });
        options.bindings.remap.push(Remap { from, to });
    });
    changes
}

pub fn applications(corpus: &Corpus) -> Result<Vec<Job>> {
    let cases = whole(corpus).applications()?;
    let jobs = changes().into_iter().flat_map(|(change, options)| {
        cases.iter().map(move |case| {
            let options = options.clone();
            Job::new(
                under(&change, case),
                move |it| wgsl::whole_module(it, &options),
                |it| it.wgsl.clone(),
            )
        })
    });
    Ok(select(jobs, corpus))
}

pub fn executions(corpus: &Corpus) -> Result<Vec<Job>> {
    let cases = whole(corpus).wgsl_execution()?;
    let jobs = changes().into_iter().enumerate().flat_map(|(offset, (change, options))| {
        sample(&cases, &change, offset).into_iter().map(move |case| {
            let options = options.clone();
            Job::new(
                under(&change, case),
                move |it| execution::check(it, &options),
                |it| it.wgsl.clone(),
            )
        })
    });
    Ok(select(jobs, corpus))
}

fn sample<'a>(
    cases: &'a [Case<Execution>],
    change: &str,
    offset: usize,
) -> Vec<&'a Case<Execution>> {
    let marks = |table: &[(&str, &[&str])], text: &str| {
        let rows = table.iter().filter(|(name, _)| *name == change);
        rows.flat_map(|(_, marks)| *marks).any(|mark| text.contains(mark))
    };
    let fair = cases.iter().filter(|case| !marks(&TESTS_SAFETY, &case.name));
    let (relevant, others): (Vec<_>, Vec<_>) =
        fair.partition(|case| marks(&BEARS_ON, &case.data.wgsl));
    let spread = |cases: Vec<&'a Case<Execution>>| {
        let step = cases.len().div_ceil(SAMPLE).max(1);
        cases.into_iter().skip(offset % step).step_by(step)
    };
    spread(relevant).chain(spread(others)).collect()
}

fn under<T: Clone>(change: &str, case: &Case<T>) -> Case<T> {
    let name = format!("{change}: {}", case.name);
    Case { name, family: change.to_owned(), data: case.data.clone() }
}

/// The filter applies to the changed cases' names, so it is held back while they are loaded.
fn whole(corpus: &Corpus) -> Corpus {
    Corpus { folder: corpus.folder.clone(), ..Corpus::default() }
}

fn select(jobs: impl Iterator<Item = Job>, corpus: &Corpus) -> Vec<Job> {
    let names_a_set = corpus.filter.starts_with("option-");
    let selected = jobs.filter(|job| names_a_set || job.name.contains(&corpus.filter));
    selected.step_by(corpus.sample.get()).collect()
}
