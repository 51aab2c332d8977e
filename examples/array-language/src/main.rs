//! Compiles an expression over two arrays, and runs it on the CPU and on Vulkan:
//!
//! ```text
//! cargo run -p array-language -- 'max(x[-1], x[1]) * 2 - y'
//! ```

mod compile;

use anyhow::{Context, Result};
use sinopia_harness::vulkan::{Device, Shader};
use sinopia_ir_core::Module;
use sinopia_ir_interp::Dispatch;

use crate::compile::{WORKGROUP_SIZE, compile};

fn main() -> Result<()> {
    let text = std::env::args().nth(1).context("give an expression of the arrays x and y")?;
    let module = compile(&text)?;
    let (x, y) = ([1.0, 2.0, 3.0, 4.0], [10.0, 20.0, 30.0, 40.0]);
    println!("{module}\nx           = {x:?}\ny           = {y:?}");
    println!("interpreter = {:?}", interpret(&module, &x, &y)?);
    println!("Vulkan      = {:?}", run(Device::get()?, module, &x, &y)?);
    Ok(())
}

fn workgroups(elements: usize) -> [u32; 3] {
    [(elements as u32).div_ceil(WORKGROUP_SIZE), 1, 1]
}

fn interpret(module: &Module, x: &[f32], y: &[f32]) -> Result<Vec<f32>> {
    let mut out = vec![0.0; x.len()];
    let dispatch = Dispatch::new(module).workgroups(workgroups(x.len()));
    dispatch.input(0, 0, x).input(0, 1, y).buffer(0, 2, &mut out).run()?;
    Ok(out)
}

fn run(device: &'static Device, mut module: Module, x: &[f32], y: &[f32]) -> Result<Vec<f32>> {
    sinopia_spirv_raise::raise(&mut module, &Default::default())?;
    let words = sinopia_spirv_print::print(&module, &Default::default())?.words;

    let dispatch = device.dispatch(Shader::new(&words, "main"), workgroups(x.len()));
    let [x, y, out] = [x, y, &vec![0.0; x.len()]].map(|numbers| device.buffer(numbers));
    dispatch.bind(0, 0, x.storage()).bind(0, 1, y.storage()).bind(0, 2, out.storage()).run()?;
    Ok(out.read())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interpreter_and_vulkan_give_the_right_answer() {
        let module = compile("max(x[-1], x[201]) * 2 - abs(-y) / (1 + 3)").unwrap();
        let x: Vec<f32> = (0..100).map(|i| (i * i % 17) as f32).collect();
        let y: Vec<f32> = (0..100).map(|i| i as f32).collect();
        let element = |i: usize| x[(i + 99) % 100].max(x[(i + 1) % 100]) * 2.0 - y[i] / 4.0;
        let expected: Vec<f32> = (0..100).map(element).collect();

        assert_eq!(interpret(&module, &x, &y).unwrap(), expected);
        let device = sinopia_harness::or_skip!(Device::get());
        assert_eq!(run(device, module, &x, &y).unwrap(), expected);
    }

    #[test]
    fn a_type_error_points_into_the_expression() {
        let message = compile("x + max(y)").unwrap_err().to_string();
        assert!(message.contains("no `max` takes (f32)"), "{message}");
        assert!(message.contains("at expression:1:5"), "{message}");
    }
}
