//! What the output costs on the device: ours with safety on and off, and naga's with it on.

use std::time::Duration;

use anyhow::{Context, Result};
use sinopia::Options;
use sinopia::raise::Safety;
use sinopia_harness::kernels::{self, Kernel};
use sinopia_harness::vulkan::Device;

use crate::timing::{best_of, millis, wall_time};
use crate::{Args, naga, ours};

const KERNELS: [fn() -> Kernel; 6] = [
    Kernel::matmul,
    Kernel::reduction,
    Kernel::prefix_sum,
    Kernel::blur,
    Kernel::nbody,
    Kernel::collatz,
];

pub fn run(args: &Args) -> Result<()> {
    let device = Device::get()?;
    println!(
        "On {}, in ms. Pipelines include what the driver puts off to the first run.",
        device.name()
    );
    println!(
        "{:<12} {:>8} {:>8} {:>8} {:>8} {:>8} | {:>9} {:>8} {:>8}",
        "run time", "safe", "unsafe", "naga", "/unsafe", "/naga", "pipeline", "unsafe", "naga"
    );
    for kernel in KERNELS.iter().map(|make| make()).filter(|it| it.name.contains(&args.filter)) {
        let [run, pipeline] = measure(&kernel, device).context(kernel.name)?;
        let ([safe, bare, naga], pipeline) = (run.map(millis), pipeline.map(millis));
        println!(
            "{:<12} {safe:>8.2} {bare:>8.2} {naga:>8.2} {:>8.2} {:>8.2} | {:>9.1} {:>8.1} {:>8.1}",
            kernel.name,
            safe / bare,
            safe / naga,
            pipeline[0],
            pipeline[1],
            pipeline[2]
        );
    }
    Ok(())
}

/// The run times and the pipeline times of the three modules.
fn measure(kernel: &Kernel, device: &'static Device) -> Result<[[f64; 3]; 2]> {
    let shader = ours::shader(kernels::source(kernel.name));
    // The kernels rely on zeroed workgroup memory for their results, so that stays on.
    let bare = Options { safety: Safety::WORKGROUP_ZEROING, ..Options::default() };
    let modules = [
        ours::compile(&shader)?,
        sinopia::compile_wgsl(&shader.wgsl, &bare)?.words,
        naga::compile(&shader)?,
    ];
    for words in &modules {
        kernel.check(device, words)?;
    }

    let buffers = kernel.buffers(device);
    let prepare =
        |words| kernel.dispatch(device, words, &buffers).prepare().expect("it ran before");
    let prepared = modules.each_ref().map(|words| prepare(words));
    let run = best_of(Duration::from_secs(3), || {
        prepared.each_ref().map(|it| it.time().expect("it ran before").as_secs_f64())
    });
    let first_run = best_of(Duration::from_secs(1), || {
        modules.each_ref().map(|words| wall_time(|| prepare(words).time()))
    });
    Ok([run, [0, 1, 2].map(|i| first_run[i] - run[i])])
}
