//! The benchmark that measures memory. It is a program of its own because counting allocations
//! would slow the others, and naga more than us.

use anyhow::Result;
use clap::Parser;
use peak_alloc::PeakAlloc;
use sinopia_bench::{Args, naga, on_large_stack, ours};
use sinopia_harness::growth::SHAPES;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn main() -> Result<()> {
    let args = Args::parse();
    on_large_stack(|| largest_applications(&args).and_then(|()| growth(&args)))
}

/// The most that `work` holds on the heap at once, in kB.
fn peak<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    work()?;
    Ok((HEAP.peak_usage() - before) as f64 / 1000.0)
}

fn largest_applications(args: &Args) -> Result<()> {
    let mut cases = args.corpus().applications()?;
    cases.sort_by_key(|case| std::cmp::Reverse(case.data.wgsl.len()));
    println!("{:<52} {:>9} {:>9} {:>7}", "peak heap", "ours kB", "naga kB", "of naga");
    for case in cases.iter().take(5) {
        let ours = peak(|| ours::compile(&case.data))?;
        let theirs = peak(|| naga::compile(&case.data))?;
        println!("{:<52} {ours:>9.0} {theirs:>9.0} {:>7.2}", case.name, ours / theirs);
    }
    Ok(())
}

fn growth(args: &Args) -> Result<()> {
    println!(
        "\n{:<30} {:>12} {:>7} {:>12} {:>7}",
        "peak heap at 10,000", "compile kB", "growth", "validate kB", "growth"
    );
    for shape in SHAPES.iter().filter(|shape| shape.name.contains(&args.filter)) {
        let measure = |units| {
            let shader = ours::shader((shape.wgsl)(units));
            let words = ours::compile(&shader)?;
            anyhow::Ok([peak(|| ours::compile(&shader))?, peak(|| ours::validate(&words))?])
        };
        let (small, large) = (measure(1000)?, measure(10_000)?);
        let [compile, validate] =
            [0, 1].map(|i| format!("{:>12.0} {:>6.1}x", large[i], large[i] / small[i]));
        println!("{:<30} {compile} {validate}", shape.name);
    }
    Ok(())
}
