//! The library's other interfaces, on a small input and a large one.

use std::time::Duration;

use anyhow::{Context, Result};
use sinopia::ir::{Module, Type, layout, text};
use sinopia::ir_validate::{Capabilities, validate};
use sinopia::{Options, Shader};
use sinopia_harness::khronos::SpirvTools;
use sinopia_harness::{corpus, kernels};
use sinopia_spirv_grammar::{assemble, disassemble};

use crate::timing::{best_of, micros, time};
use crate::{Args, naga, ours};

const BUDGET: Duration = Duration::from_millis(200);

pub fn run(args: &Args) -> Result<()> {
    let applications = args.corpus().applications()?.into_iter();
    let largest =
        applications.max_by_key(|case| case.data.wgsl.len()).context("no input matches")?;
    on_shader("matmul.wgsl", &ours::shader(kernels::source("matmul")))?;
    on_shader(&largest.name, &largest.data)?;
    for count in [10, 10_000] {
        println!("\n{count} of each, in µs");
        alone("builder: statements", || build(count));
        alone("layout: members", || lay_out(count));
    }
    Ok(())
}

fn on_shader(name: &str, source: &corpus::Shader) -> Result<()> {
    let (tools, options) = (SpirvTools::get()?, Options::default());
    let (module, words) = (ours::parse(source)?, ours::compile(source)?);
    let (ir, assembly, shader) =
        (module.to_string(), disassemble(&words)?, Shader::new(module.clone())?);
    let (validator, validated) = (tools.validator::<&str>("vulkan1.1", &[])?, naga::parse(source)?);
    println!("\n{:<32} {:>10} {:>10} {:>7}", format!("{name}, in µs"), "ours", "peer", "ratio");
    beside("check (naga)", || ours::parse(source), || naga::parse(source));
    beside(
        "one more pipeline (naga)",
        || shader.generate(&options),
        || naga::write(&validated, source),
    );
    alone("one more pipeline, reflected", || shader.clone().reflect(&options));
    alone("ir-validate", || validate(&module, Capabilities::ALLOW_OVERRIDES));
    alone("IR text: print", || module.to_string());
    alone("IR text: parse", || text::parse(&ir));
    beside("val (spirv-val)", || ours::validate(&words), || validator.validate(&words));
    beside("dis (spirv-dis)", || disassemble(&words), || tools.disassemble(&words, true));
    beside("as (spirv-as)", || assemble(&assembly), || tools.assemble(&assembly, "vulkan1.1"));
    Ok(())
}

fn alone<T>(name: &str, work: impl Fn() -> T) {
    let [ours] = best_of(BUDGET, || [time(&work)]);
    println!("{name:<32} {:>10.1}", micros(ours));
}

fn beside<T, U>(name: &str, ours: impl Fn() -> T, peer: impl Fn() -> U) {
    let [ours, peer] = best_of(BUDGET, || [time(&ours), time(&peer)]);
    println!("{name:<32} {:>10.1} {:>10.1} {:>6.1}x", micros(ours), micros(peer), peer / ours);
}

fn build(statements: u32) -> Module {
    let mut module = Module::new();
    let function = module.functions.add(sinopia::ir::Function::new("f", Type::U32));
    module.edit(function, |b| {
        let total = b.var(0u32);
        for number in 0..statements {
            let old = b.load(total);
            let new = b.add(old, number);
            b.store(total, new);
        }
        let result = b.load(total);
        b.ret(result);
    });
    module
}

fn lay_out(members: u32) -> Result<layout::Layout, layout::LayoutError> {
    let rules = std::hint::black_box(layout::Rules::Std140);
    let mut structure = rules.structure();
    for member in 0..members {
        structure.add(rules.vector(4, 2 + (member % 3) as u8), Default::default())?;
    }
    structure.finish()
}
