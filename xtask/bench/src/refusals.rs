//! How long it takes to refuse the costliest inputs that are past a limit.

use std::time::Duration;

use anyhow::{Context, Result};
use sinopia_harness::excess::EXCESSES;

use crate::Args;
use crate::timing::{best_of, millis, time};

pub fn run(args: &Args) -> Result<()> {
    println!("{:<34} {:>9} {:>9}  error", "past a limit", "kB", "ms");
    for excess in EXCESSES.iter().filter(|excess| excess.name.contains(&args.filter)) {
        let wgsl = (excess.wgsl)();
        let refuse = || {
            let error = sinopia::compile_wgsl(&wgsl, &Default::default()).err();
            error.map(|error| error.render("input", &wgsl))
        };
        let error = refuse().with_context(|| format!("{} is accepted", excess.name))?;
        let [seconds] = best_of(Duration::ZERO, || [time(refuse)]);
        let (size, message) = (wgsl.len() / 1000, error.lines().next().unwrap_or_default());
        println!("{:<34} {size:>9} {:>9.1}  {message:.80}", excess.name, millis(seconds));
    }
    Ok(())
}
