//! The property: a program compiles to valid SPIR-V that computes what the interpreter does.

use anyhow::{Context, Result, bail, ensure};
use sinopia::ir::{AddressSpace, Literal, Scalar};
use sinopia::ir_validate::{Capabilities, validate};
use sinopia::{Options, Safety};
use sinopia_fuzz::validator_flags;
use sinopia_harness::khronos::SpirvTools;
use sinopia_harness::vulkan::{self, Device, Shader};
use sinopia_ir_interp::{Dispatch, Error};

use super::program::Program;
use super::world::Buffer;

/// Lavapipe ends every loop once an invocation has made 65,535 iterations in all.
const MAX_STEPS: u64 = 200_000;

/// How far a program got without a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The device and the interpreter agree.
    Agreed,
    /// The SPIR-V is valid, but the program is too slow to compare.
    TooSlow,
}

/// What programs are checked with.
#[derive(Clone, Copy)]
pub struct Oracles {
    device: &'static Device,
    khronos: &'static SpirvTools,
}

impl Oracles {
    /// Fails where the machine lacks a Vulkan device or the Khronos tools.
    pub fn get() -> Result<Self> {
        Ok(Self { device: Device::get()?, khronos: SpirvTools::get()? })
    }

    /// Checks a program that is compiled with `options`. With [`Options::validate`], the compiler
    /// checks the IR between its passes, and its output with our own validator.
    pub(super) fn check(self, program: &Program, options: &Options) -> Result<Outcome> {
        validate(&program.module, Capabilities::ALLOW_OVERRIDES)
            .context("the generator is at fault")?;
        let words = sinopia::generate(program.module.clone(), options)?;
        let flags = validator_flags(options);
        self.khronos.validator(options.target.name(), &flags)?.validate(&words)?;

        let memory: Vec<_> =
            program.world.buffers.iter().map(|buffer| self.device.buffer(&buffer.bytes)).collect();
        for (index, buffer) in program.world.buffers.iter().enumerate() {
            if buffer.space == AddressSpace::Device {
                memory[index - 1].write(&[memory[index].address()]);
            }
        }
        let Some(expected) = interpret(program, &memory)? else { return Ok(Outcome::TooSlow) };
        let found = self.dispatch(program, &words, &memory)?;
        for (buffer, (expected, found)) in
            program.world.buffers.iter().zip(expected.iter().zip(&found))
        {
            compare(buffer, expected, found, program.world.is_safe(Safety::PADDING_PRESERVATION))?;
        }
        Ok(Outcome::Agreed)
    }

    fn dispatch(
        self,
        Program { world, .. }: &Program,
        words: &[u32],
        buffers: &[vulkan::Buffer],
    ) -> Result<Vec<Vec<u8>>> {
        let specialize = |shader, &(id, value): &(u16, Literal)| {
            Shader::specialize(shader, id.into(), value.bits() as u32)
        };
        let shader = world.specialized.iter().fold(Shader::new(words, "main"), specialize);
        let mut dispatch = self.device.dispatch(shader, [world.workgroups, 1, 1]);
        for (buffer, memory) in world.buffers.iter().zip(buffers) {
            let remap =
                world.options.bindings.remap.iter().find(|remap| remap.from == buffer.binding);
            let slot = remap.map_or(buffer.binding, |remap| remap.to);
            dispatch = match buffer.space {
                AddressSpace::Immediate => dispatch.push_constants(0, &buffer.bytes),
                AddressSpace::Uniform => dispatch.bind(slot.group, slot.binding, memory.uniform()),
                _ => dispatch.bind(slot.group, slot.binding, memory.storage()),
            };
        }
        dispatch.run()?;
        Ok(buffers.iter().map(|buffer| buffer.read()).collect())
    }
}

/// What the buffers hold afterwards, unless the program is too slow.
fn interpret(
    Program { module, world }: &Program,
    memory: &[vulkan::Buffer],
) -> Result<Option<Vec<Vec<u8>>>> {
    let mut contents: Vec<Vec<u8>> = memory.iter().map(|buffer| buffer.read()).collect();
    let mut dispatch = Dispatch::new(module)
        .workgroups([world.workgroups, 1, 1])
        .strict_bounds(!world.is_safe(Safety::INDEX_CLAMPING))
        .max_steps(MAX_STEPS);
    for &(id, value) in &world.specialized {
        dispatch = dispatch.constant(id.to_string(), value);
    }
    for (name, &value) in &world.options.overrides {
        dispatch = dispatch.constant(name, value);
    }
    for ((buffer, memory), bytes) in world.buffers.iter().zip(memory).zip(&mut contents) {
        dispatch = match buffer.space {
            AddressSpace::Immediate => dispatch.immediates(bytes),
            AddressSpace::Device => dispatch.device_buffer(memory.address(), bytes),
            _ => dispatch.buffer(buffer.binding.group, buffer.binding.binding, bytes),
        };
    }
    match dispatch.run() {
        Ok(_) => Ok(Some(contents)),
        Err(Error::TooManySteps) => Ok(None),
        Err(error) => bail!("the interpreter failed: {error}"),
    }
}

/// A zero may have either sign.
fn compare(buffer: &Buffer, expected: &[u8], found: &[u8], with_padding: bool) -> Result<()> {
    let mut is_padding = vec![true; expected.len()];
    for &(offset, scalar) in &buffer.scalars {
        let [expected, found] = [expected, found].map(|bytes| read(scalar, &bytes[offset..]));
        ensure!(
            expected == found || !(expected.to_bool() || found.to_bool()),
            "the device differs from the interpreter\nin {}, the {scalar} at byte {offset} is {:#x}, not {:#x}",
            buffer.binding,
            found.bits(),
            expected.bits(),
        );
        is_padding[offset..][..scalar.bytes().into()].fill(false);
    }
    match (0..expected.len())
        .find(|&at| with_padding && is_padding[at] && expected[at] != found[at])
    {
        Some(offset) => {
            bail!("the device changed padding\nin {}, at byte {offset}", buffer.binding)
        }
        None => Ok(()),
    }
}

fn read(scalar: Scalar, bytes: &[u8]) -> Literal {
    let bits =
        bytes[..scalar.bytes().into()].iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    Literal::from_bits(scalar, bits)
}
