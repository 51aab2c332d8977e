//! The checks that run a case, on a Vulkan device or in the interpreter.

use anyhow::{Context, Result, bail, ensure};
use half::f16;
use sinopia::Options;
use sinopia_harness::vulkan::Shader;
use sinopia_ir_interp::Dispatch;

use super::sets::Remark;
use crate::corpus::{BufferKind, Execution, Expectation, Number};
use crate::testing::{device_for, try_compile};

pub fn check(case: &Execution, options: &Options) -> Result<Remark> {
    let (entry_point, overrides) = (Some(case.entry.clone()), case.constants.clone());
    let options = Options { entry_point, overrides, ..options.clone() };
    let words = try_compile(&case.wgsl, &options)?;

    let device = device_for(&options)?;
    let buffers: Vec<_> =
        case.buffers.iter().map(|it| (it, device.buffer(&it.contents()))).collect();
    let entry = options.rename_entry_point.as_ref().unwrap_or(&case.entry);
    let mut dispatch = device.dispatch(Shader::new(&words, entry), case.workgroups);
    for (given, buffer) in &buffers {
        let resource = match given.kind {
            BufferKind::Storage => buffer.storage(),
            BufferKind::Uniform => buffer.uniform(),
        };
        let mut remaps = options.bindings.remap.iter();
        let moved =
            remaps.find(|it| (it.from.group, it.from.binding) == (given.group, given.binding));
        let (group, binding) =
            moved.map_or((given.group, given.binding), |it| (it.to.group, it.to.binding));
        dispatch = dispatch.bind(group, binding, resource);
    }
    dispatch.run()?;

    judge(case, &buffers.iter().map(|(_, buffer)| buffer.read()).collect::<Vec<_>>())
}

/// Runs a case in the interpreter, which other tests take as their oracle.
pub fn interpret(case: &Execution) -> Result<Remark> {
    let module = sinopia::wgsl::parse(&case.wgsl, &Default::default())?.module;
    let mut contents: Vec<_> = case.buffers.iter().map(|buffer| buffer.contents()).collect();
    let mut dispatch = Dispatch::new(&module).entry_point(&case.entry).workgroups(case.workgroups);
    for (name, &value) in &case.constants {
        dispatch = dispatch.constant(name, value);
    }
    for (given, bytes) in case.buffers.iter().zip(&mut contents) {
        dispatch = dispatch.buffer(given.group, given.binding, bytes);
    }
    dispatch.run()?;
    judge(case, &contents)
}

/// `contents` are those of the case's buffers, in order.
fn judge(case: &Execution, contents: &[Vec<u8>]) -> Result<Remark> {
    for expectation @ &Expectation { group, binding, .. } in &case.expect {
        let named = case.buffers.iter().position(|it| (it.group, it.binding) == (group, binding));
        let found = &contents[named.context("an expectation names no buffer")?];
        compare(found, expectation).context("wrong result")?;
    }
    Ok(None)
}

fn compare(found: &[u8], expected: &Expectation) -> Result<()> {
    if let Some(bytes) = &expected.bytes {
        ensure!(bytes.0.len() <= found.len(), "the buffer is too short");
        let mut words = found.chunks(4).zip(bytes.0.chunks(4)).enumerate();
        if let Some((at, (found, wanted))) =
            words.find(|(_, (found, wanted))| !found.starts_with(wanted))
        {
            bail!("the bytes at {} are {found:?}, not {wanted:?}", at * 4);
        }
    }
    for (offset, ty, ranges) in &expected.values {
        let value = read_number(found.get(*offset..).unwrap_or_default(), *ty);
        let value = value.context("the buffer is too short")?;
        let fits = ranges.iter().any(|&[low, high]| (low..=high).contains(&value));
        ensure!(fits, "the {ty:?} at {offset} is {value:?}, not in:\n{ranges:?}");
    }
    Ok(())
}

fn read_number(bytes: &[u8], ty: Number) -> Option<f64> {
    Some(match ty {
        Number::F16 => f16::from_le_bytes(*bytes.first_chunk()?).into(),
        Number::F32 => f32::from_le_bytes(*bytes.first_chunk()?).into(),
        Number::I32 => i32::from_le_bytes(*bytes.first_chunk()?).into(),
        Number::U32 => u32::from_le_bytes(*bytes.first_chunk()?).into(),
    })
}

#[test]
fn a_number_has_to_be_in_one_of_its_ranges() {
    let values = vec![(4, Number::F32, vec![[0.0, 1.0], [3.0, 3.0]])];
    let expected = Expectation { group: 0, binding: 0, bytes: None, values };
    let passes = |value: f32| compare(&[[9; 4], value.to_le_bytes()].concat(), &expected).is_ok();
    assert_eq!([0.5, 2.0, 3.0, f32::NAN].map(passes), [true, false, true, false]);
}
