//! WGSL to SPIR-V, beside naga.

use std::time::Duration;
use std::{fs, panic};

use anyhow::{Context, Result};
use sinopia_harness::corpus::{Case, Shader};

use crate::timing::{best_of, geometric_mean, micros, time, timed};
use crate::{Args, chart, naga, ours};

/// The size above which the output's size is compared.
const LARGE_BYTES: usize = 4000;

/// Seconds, but for the sizes.
struct Row {
    name: String,
    bytes: usize,
    ours: f64,
    naga: f64,
    front: f64,
    generate: f64,
    naga_writer: f64,
    words_ratio: f64,
}

pub fn applications(args: &Args) -> Result<()> {
    println!(
        "{:<56} {:>7} {:>9} {:>9} {:>6} | {:>8} {:>8} | {:>6} {:>5}",
        "times in µs", "bytes", "ours", "naga", "ratio", "front", "generate", "writer", "words"
    );
    let mut cases = args.corpus().applications()?;
    cases.sort_by_key(|case| case.data.wgsl.len());
    let mut rows = Vec::new();
    for case in &cases {
        let row = measure(case).with_context(|| case.name.clone())?;
        let [ours, naga, front, generate] =
            [row.ours, row.naga, row.front, row.generate].map(micros);
        println!(
            "{:<56} {:>7} {ours:>9.1} {naga:>9.1} {:>5.2}x | {front:>8.1} {generate:>8.1} | {:>5.2}x {:>5.2}",
            row.name,
            row.bytes,
            naga / ours,
            row.naga_writer / row.generate,
            row.words_ratio
        );
        rows.push(row);
    }
    summarise(&rows)?;
    if let Some(path) = &args.chart {
        let points: Vec<_> =
            rows.iter().map(|row| (&*row.name, row.bytes, row.naga / row.ours)).collect();
        fs::write(path, chart::speed_by_size(&points))?;
    }
    Ok(())
}

fn measure(Case { name, data: shader, .. }: &Case<Shader>) -> Result<Row> {
    let words_ratio = ours::compile(shader)?.len() as f64 / naga::compile(shader)?.len() as f64;
    let budget = Duration::from_millis(20 + shader.wgsl.len() as u64 / 300);
    let [ours, naga] =
        best_of(budget, || [time(|| ours::compile(shader)), time(|| naga::compile(shader))]);

    // The phases run in their usual order, since one that ran twice in a row would find the
    // processor's caches and predictors warm. Neither writer's time includes validating the IR.
    let options = ours::options(shader);
    let [front, generate, naga_writer] = best_of(budget, || {
        let (front, parsed) =
            timed(|| sinopia::Shader::from_wgsl(&shader.wgsl, &Default::default()));
        let generate = time(|| parsed.and_then(|(it, _)| it.raise(&options)?.print()));
        let validated = naga::parse(shader).expect("it compiled before");
        [front, generate, time(move || naga::write(&validated, shader))]
    });
    let (name, bytes) = (name.clone(), shader.wgsl.len());
    Ok(Row { name, bytes, ours, naga, front, generate, naga_writer, words_ratio })
}

fn summarise(rows: &[Row]) -> Result<()> {
    let speed = |row: &Row| row.naga / row.ours;
    let worst =
        rows.iter().min_by(|a, b| speed(a).total_cmp(&speed(b))).context("no input matches")?;
    let sum = |field: fn(&Row) -> f64| rows.iter().map(field).sum::<f64>();
    let megabytes = sum(|row| row.bytes as f64) / 1e6;
    let writer = geometric_mean(rows.iter().map(|row| row.naga_writer / row.generate));
    let large = rows.iter().filter(|row| row.bytes > LARGE_BYTES);
    println!("\nGeometric means over {} files:", rows.len());
    println!("  WGSL to SPIR-V  {:.2}x naga's speed", geometric_mean(rows.iter().map(speed)));
    println!("  IR to SPIR-V    {writer:.2}x the speed of naga's writer");
    println!(
        "  words           {:.2} of naga's, in files over 4 kB",
        geometric_mean(large.map(|row| row.words_ratio))
    );
    println!("Lowest ratio: {:.2}x, on {}", speed(worst), worst.name);
    println!(
        "In all: {:.1} MB/s, and naga {:.1} MB/s",
        megabytes / sum(|row| row.ours),
        megabytes / sum(|row| row.naga)
    );
    Ok(())
}

pub fn shaders(args: &Args) -> Result<()> {
    let cases = args.corpus().wgsl_shaders()?;
    // naga panics on a few of these.
    panic::set_hook(Box::new(|_| ()));
    let naga_takes =
        |shader| panic::catch_unwind(|| naga::compile(shader)).is_ok_and(|it| it.is_ok());
    let shared: Vec<_> = cases.iter().filter(|case| naga_takes(&case.data)).collect();
    drop(panic::take_hook());

    let mut rows = Vec::new();
    for Case { name, data: shader, .. } in shared {
        ours::compile(shader).with_context(|| name.clone())?;
        let round = || [time(|| ours::compile(shader)), time(|| naga::compile(shader))];
        rows.push((name, best_of(Duration::from_millis(1), round)));
    }
    let speed = |&(_, [ours, naga]): &(_, [f64; 2])| naga / ours;
    rows.sort_by(|a, b| speed(a).total_cmp(&speed(b)));
    println!("{:<72} {:>9} {:>9} {:>6}", "the lowest ratios; times in µs", "ours", "naga", "ratio");
    for row @ (name, [ours, naga]) in rows.iter().take(15) {
        println!("{name:<72} {:>9.1} {:>9.1} {:>5.2}x", micros(*ours), micros(*naga), speed(row));
    }
    let mean = geometric_mean(rows.iter().map(speed));
    println!(
        "\n{mean:.2}x naga's speed, over the {} of {} that naga compiles",
        rows.len(),
        cases.len()
    );
    Ok(())
}
