//! How time grows from 1,000 to 10,000 of each kind of thing. Linear growth is 10x.

use std::time::Duration;

use anyhow::{Context, Result};
use sinopia_harness::growth::{SHAPES, Shape};

use crate::timing::{best_of, millis, time};
use crate::{Args, heap, naga, on_large_stack, ours};

const BUDGET: Duration = Duration::from_millis(600);

pub fn run(args: &Args) -> Result<()> {
    let shapes = || SHAPES.iter().filter(|shape| shape.name.contains(&args.filter));
    let heading = |what: &str| format!(" {:>12} {:>7}", format!("{what} ms"), "growth");
    let peer = if args.naga_growth { heading("naga") } else { String::new() };
    let headings = heading("compile") + &heading("validate");
    println!("{:<30}{headings}{peer}", "at 10,000, heap left alone");
    shapes().try_for_each(|shape| row(shape, || (), args.naga_growth))?;
    println!("\n{:<30}{headings}", "on fresh pages");
    shapes().try_for_each(|shape| row(shape, heap::release_pages, false))?;
    println!("\n{:<30}{headings}", "on reused pages");
    heap::keep_pages();
    shapes().try_for_each(|shape| row(shape, || (), false))
}

fn row(shape: &Shape, prepare: fn(), with_naga: bool) -> Result<()> {
    let shaders = [1000, 10_000].map(|units| ours::shader((shape.wgsl)(units)));
    let checked = |shader| {
        let words = ours::compile(shader)?;
        ours::validate(&words).map(|()| words)
    };
    let modules =
        [checked(&shaders[0]).context(shape.name)?, checked(&shaders[1]).context(shape.name)?];
    let measure = |work: &dyn Fn(usize)| {
        let at_size = |size| {
            prepare();
            time(|| work(size))
        };
        cell(best_of(BUDGET, || [0, 1].map(at_size)))
    };
    let compile = measure(&|size| drop(ours::compile(&shaders[size])));
    let validate = measure(&|size| drop(ours::validate(&modules[size])));
    let peer = || {
        Ok(match naga::compile(&shaders[0]) {
            Ok(_) => cell(shaders.each_ref().map(|shader| time(|| naga::compile(shader)))),
            Err(_) => format!(" {:>12}", "refused"),
        })
    };
    let peer = if with_naga { on_large_stack(peer)? } else { String::new() };
    println!("{:<30}{compile}{validate}{peer}", shape.name);
    Ok(())
}

fn cell([small, large]: [f64; 2]) -> String {
    format!(" {:>12.2} {:>6.1}x", millis(large), large / small)
}
