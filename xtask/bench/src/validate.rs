//! The SPIR-V validator beside the Khronos library, whose friendly names are off.

use std::time::Duration;

use anyhow::{Context, Result};
use sinopia::val::{Options, validate};
use sinopia_harness::khronos::SpirvTools;
use sinopia_harness::spirv_growth::SHAPES;
use sinopia_spirv_grammar::{AssembleOptions, Version, assemble_with};

use crate::timing::{best_of, geometric_mean, millis, time};
use crate::{Args, ours};

const ROUNDS: usize = 9;
const BUDGET: Duration = Duration::from_millis(300);

/// Real modules. Each rival goes through them all in its turn, as a build would.
pub fn applications(args: &Args) -> Result<()> {
    let tools = SpirvTools::get()?;
    let mut modules = Vec::new();
    for case in args.corpus().spirv_applications()? {
        let (words, data) = (case.data.words(), &case.data);
        let options = Options::from_flags(&data.env, &data.flags)?;
        validate(&words, &options).context(case.name.clone())?;
        modules.push((words, options, tools.validator(&data.env, &data.flags)?));
    }
    let mut best = vec![[f64::INFINITY; 2]; modules.len()];
    for _ in 0..ROUNDS {
        for ((words, options, _), [ours, _]) in modules.iter().zip(&mut best) {
            *ours = ours.min(time(|| validate(words, options)));
        }
        for ((words, _, validator), [_, peer]) in modules.iter().zip(&mut best) {
            *peer = peer.min(time(|| validator.validate(words)));
        }
    }
    let megabytes = modules.iter().map(|(words, ..)| words.len() as f64 * 4e-6).sum::<f64>();
    let [ours, peer] =
        [0, 1].map(|rival| megabytes / best.iter().map(|times| times[rival]).sum::<f64>());
    let ratios = || best.iter().map(|[ours, peer]| peer / ours);
    println!(
        "{} modules, {megabytes:.1} MB: ours {ours:.0} MB/s, Khronos {peer:.1} MB/s",
        modules.len()
    );
    let (mean, least) = (geometric_mean(ratios()), ratios().fold(f64::INFINITY, f64::min));
    println!(
        "{:.1}x in all, {mean:.1}x as a geometric mean, {least:.1}x at the least",
        ours / peer
    );
    Ok(())
}

/// Time at 1,000 and 10,000 of each kind of thing. The peer runs once, at 1,000: beyond, it takes minutes.
pub fn growth(args: &Args) -> Result<()> {
    let validator = SpirvTools::get()?.validator::<&str>("vulkan1.1", &[])?;
    println!(
        "{:<28}{:>12}{:>12}{:>8}{:>18}",
        "in ms", "1,000", "10,000", "growth", "Khronos, 1,000"
    );
    for shape in SHAPES.iter().filter(|shape| shape.name.contains(&args.filter)) {
        let options = AssembleOptions { version: Some(Version::V1_3), ..Default::default() };
        let module = |units| assemble_with(&(shape.assembly)(units), options);
        let modules = [module(1_000)?, module(10_000)?];
        modules.iter().try_for_each(|words| ours::validate(words)).context(shape.name)?;
        let [small, large] =
            best_of(BUDGET, || modules.each_ref().map(|words| time(|| ours::validate(words))));
        let peer = millis(time(|| validator.validate(&modules[0])));
        println!(
            "{:<28}{:>12.2}{:>12.2}{:>7.1}x{peer:>18.1}",
            shape.name,
            millis(small),
            millis(large),
            large / small
        );
    }
    Ok(())
}
