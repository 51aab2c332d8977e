//! How time grows from 1,000 to 10,000 of each kind of thing. Linear growth is 10x.

use std::time::Duration;

use anyhow::{Context, Result};
use sinopia_harness::growth::SHAPES;

use crate::timing::{best_of, millis, time};
use crate::{Args, naga, ours};

const BUDGET: Duration = Duration::from_millis(400);

pub fn run(args: &Args) -> Result<()> {
    let heading = |what: &str| format!(" {:>12} {:>7}", format!("{what} ms"), "growth");
    let peer = if args.naga_growth { heading("naga") } else { String::new() };
    println!("{:<30}{}{}{peer}", "at 10,000", heading("compile"), heading("validate"));
    for shape in SHAPES.iter().filter(|shape| shape.name.contains(&args.filter)) {
        let shaders = [1000, 10_000].map(|units| ours::shader((shape.wgsl)(units)));
        let checked = |shader| {
            let words = ours::compile(shader)?;
            ours::validate(&words).map(|()| words)
        };
        let modules =
            [checked(&shaders[0]).context(shape.name)?, checked(&shaders[1]).context(shape.name)?];
        let compile =
            cell(best_of(BUDGET, || shaders.each_ref().map(|it| time(|| ours::compile(it)))));
        let validate =
            cell(best_of(BUDGET, || modules.each_ref().map(|it| time(|| ours::validate(it)))));
        let peer = match args.naga_growth {
            false => String::new(),
            true if naga::compile(&shaders[0]).is_err() => format!(" {:>12}", "refused"),
            true => cell(shaders.each_ref().map(|shader| time(|| naga::compile(shader)))),
        };
        println!("{:<30}{compile}{validate}{peer}", shape.name);
    }
    Ok(())
}

fn cell([small, large]: [f64; 2]) -> String {
    format!(" {:>12.2} {:>6.1}x", millis(large), large / small)
}
