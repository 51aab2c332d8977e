//! A kernel that fills workgroup memory with non-zero bytes, so that a shader which forgets to
//! zero it does not get away with it.

use std::sync::Mutex;

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Error, Operand};
use rspirv::spirv::{self, Decoration, StorageClass};

use super::dispatch::Kernel;
use super::{Buffer, Device, Shader};

const INVOCATIONS: u32 = 128;
const PATTERN: u32 = 0xDEAD_BEEF;
/// Enough to reach every thread of a software driver, or every multiprocessor of a GPU.
const SOFTWARE_WORKGROUPS: u32 = 32;
const HARDWARE_WORKGROUPS: u32 = 1024;

pub(super) struct Dirtier {
    pub kernel: Kernel,
    /// Never used again from the host: the lock only makes it `Sync`.
    _cells: Mutex<Buffer>,
}

impl Dirtier {
    pub fn new(device: &'static Device) -> Self {
        let words = device.properties.limits.max_compute_shared_memory_size / 4;
        let module = module(words / INVOCATIONS).expect("the blocks are well formed");
        let is_software = device.properties.device_type == ash::vk::PhysicalDeviceType::CPU;
        let workgroups = if is_software { SOFTWARE_WORKGROUPS } else { HARDWARE_WORKGROUPS };
        let cells = device.buffer(&[0u32; 2]);
        let dispatch = device.dispatch(Shader::new(&module, "main"), [workgroups, 1, 1]);
        let prepared = dispatch.bind(0, 0, cells.storage()).prepare();
        let kernel = prepared.expect("the device takes a plain kernel").kernel;
        Self { kernel, _cells: Mutex::new(cells) }
    }
}

/// Each invocation writes `rows` words. Then `cells.1 = memory[cells.0]` keeps the writes alive.
fn module(rows: u32) -> Result<Vec<u32>, Error> {
    let mut b = Builder::new();
    b.set_version(1, 3);
    b.capability(spirv::Capability::Shader);
    b.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
    let (void, uint) = (b.type_void(), b.type_int(32, 0));
    let variable = |b: &mut Builder, class, ty| {
        let pointer = b.type_pointer(None, class, ty);
        b.variable(pointer, None, class, None)
    };

    let length = b.constant_bit32(uint, rows * INVOCATIONS);
    let array = b.type_array(uint, length);
    let memory = variable(&mut b, StorageClass::Workgroup, array);
    let invocation = variable(&mut b, StorageClass::Input, uint);
    b.decorate(invocation, Decoration::BuiltIn, [spirv::BuiltIn::LocalInvocationIndex.into()]);
    let block = b.type_struct([uint, uint]);
    b.decorate(block, Decoration::Block, []);
    let cells = variable(&mut b, StorageClass::StorageBuffer, block);
    for (member, decoration) in [(0, Decoration::DescriptorSet), (1, Decoration::Binding)] {
        b.member_decorate(block, member, Decoration::Offset, [Operand::LiteralBit32(4 * member)]);
        b.decorate(cells, decoration, [Operand::LiteralBit32(0)]);
    }
    let to_word = b.type_pointer(None, StorageClass::Workgroup, uint);
    let to_cell = b.type_pointer(None, StorageClass::StorageBuffer, uint);
    let semantics =
        spirv::MemorySemantics::ACQUIRE_RELEASE | spirv::MemorySemantics::WORKGROUP_MEMORY;
    let [zero, one, stride, pattern, scope, semantics] =
        [0, 1, INVOCATIONS, PATTERN, spirv::Scope::Workgroup as u32, semantics.bits()]
            .map(|value| b.constant_bit32(uint, value));

    let signature = b.type_function(void, []);
    let main = b.begin_function(void, None, spirv::FunctionControl::NONE, signature)?;
    b.begin_block(None)?;
    let mut index = b.load(uint, None, invocation, None, [])?;
    for _ in 0..rows {
        let word = b.access_chain(to_word, None, memory, [index])?;
        b.store(word, pattern, None, [])?;
        index = b.i_add(uint, None, index, stride)?;
    }
    b.control_barrier(scope, scope, semantics)?;
    let source = b.access_chain(to_cell, None, cells, [zero])?;
    let index = b.load(uint, None, source, None, [])?;
    let word = b.access_chain(to_word, None, memory, [index])?;
    let value = b.load(uint, None, word, None, [])?;
    let sink = b.access_chain(to_cell, None, cells, [one])?;
    b.store(sink, value, None, [])?;
    b.ret()?;
    b.end_function()?;
    b.entry_point(spirv::ExecutionModel::GLCompute, main, "main", [invocation]);
    b.execution_mode(main, spirv::ExecutionMode::LocalSize, [INVOCATIONS, 1, 1]);
    Ok(b.module().assemble())
}

#[test]
fn the_kernel_is_valid() {
    crate::khronos::assert_valid(&module(64).unwrap(), "vulkan1.1", &[]);
}
