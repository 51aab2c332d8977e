//! What is settled before a dispatch starts: its entry point, overrides and variables.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use sinopia_ir_core::eval::{DeferredError, Mode, Resolver};
use sinopia_ir_core::{
    AddressSpace, Array, Const, EntryPoint, FunctionId, GlobalId, Length, LocalIndex, Module, Op,
    Stage, Step, Type, TypeKind, ValueKind,
};

use crate::data::Data;
use crate::dispatch::Settings;
use crate::limits::{MAX_INVOCATIONS, MAX_MEMORY};
use crate::memory::{Buffer, Place, Region, Slot};
use crate::{Error, Result};

pub(crate) struct Program<'a> {
    /// A copy if overrides had to be evaluated.
    pub module: Cow<'a, Module>,
    pub entry: FunctionId,
    pub workgroup_size: [u32; 3],
    pub subgroup_size: u32,
    pub globals: FxHashMap<GlobalId, Place>,
    /// The private variables that do not start as zero.
    pub initializers: Vec<(GlobalId, Const)>,
    pub private_bytes: u64,
    pub workgroup_bytes: u64,
    /// For each function that can run, the place of each instruction in program order.
    pub order: FxHashMap<FunctionId, Vec<u32>>,
    resolved: FxHashMap<Const, Const>,
    resolver: Resolver,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, settings: &Settings, buffers: &[Buffer<'_>]) -> Result<Self> {
        let (entry, attributes) = find_entry_point(module, settings)?;
        let mut program = Self {
            module: Cow::Borrowed(module),
            entry,
            workgroup_size: [1; 3],
            subgroup_size: settings.subgroup_size,
            globals: FxHashMap::default(),
            initializers: Vec::new(),
            private_bytes: 0,
            workgroup_bytes: 0,
            order: FxHashMap::default(),
            resolved: FxHashMap::default(),
            resolver: resolver(module, settings)?,
        };
        program.settle_sizes(attributes)?;
        program.settle_functions(module, buffers)?;
        if program.workgroup_bytes.max(program.private_bytes) > MAX_MEMORY {
            return Err(Error::TooMuchMemory);
        }
        Ok(program)
    }

    fn settle_sizes(&mut self, attributes: EntryPoint) -> Result<()> {
        for (axis, size) in attributes.workgroup_size.into_iter().flatten().enumerate() {
            self.workgroup_size[axis] = self.settle_count(size)?.ok_or(Error::WorkgroupSize)?;
        }
        let invocations: u128 = self.workgroup_size.iter().map(|&size| u128::from(size)).product();
        if !(1..=MAX_INVOCATIONS.into()).contains(&invocations) {
            return Err(Error::WorkgroupSize);
        }
        if let Some(size) = attributes.subgroup_size {
            self.subgroup_size = self.settle_count(size)?.ok_or(Error::Invalid)?;
        }
        self.subgroup_size = self.subgroup_size.clamp(4, 128);
        Ok(())
    }

    fn settle_functions(&mut self, module: &Module, buffers: &[Buffer<'_>]) -> Result<()> {
        let (mut pending, mut seen) = (vec![self.entry], FxHashSet::default());
        while let Some(function) = pending.pop() {
            let body = &module.functions[function].body;
            let mut order = vec![0; body.inst_bound()];
            for (position, step) in (0..).zip(body.walk()) {
                let Step::Inst(inst) = step else { continue };
                order[inst.index()] = position;
                if let Op::Call(callee) = body.op(inst)
                    && seen.insert(callee)
                {
                    pending.push(callee);
                }
                for &operand in body.operands(inst) {
                    match body.resolve(operand).kind() {
                        ValueKind::Const(constant) => drop(self.settle(constant)?),
                        ValueKind::Global(id) if !self.globals.contains_key(&id) => {
                            let place = self.settle_global(module, id, buffers)?;
                            self.globals.insert(id, place);
                        }
                        _ => {}
                    }
                }
            }
            self.order.insert(function, order);
        }
        Ok(())
    }

    fn settle_global(
        &mut self,
        module: &Module,
        id: GlobalId,
        buffers: &[Buffer<'_>],
    ) -> Result<Place> {
        let global = &module.globals[id];
        let pointer = module.pointer_of(global);
        let needed = self.settle_size(pointer.pointee)?;
        let allocate = |region, used: &mut u64| {
            *used += needed;
            Ok(Place::new(region, *used - needed, *used))
        };
        let slot = match (pointer.space, global.binding) {
            (AddressSpace::Workgroup, _) => {
                return allocate(Region::Workgroup, &mut self.workgroup_bytes);
            }
            (AddressSpace::Private, _) => {
                if let Some(initializer) = global.initializer {
                    let initializer = self.settle(initializer)?;
                    self.initializers.push((id, initializer));
                }
                return allocate(Region::Stack, &mut self.private_bytes);
            }
            (AddressSpace::Uniform | AddressSpace::Storage, Some(binding)) => {
                Slot::Binding(binding)
            }
            (AddressSpace::Immediate, _) => Slot::Immediate,
            (space, _) => {
                return Err(Error::Unsupported(format!("the {space} variable `{}`", global.name)));
            }
        };
        let (name, index) =
            (global.name.clone(), buffers.iter().position(|buffer| buffer.slot == slot));
        let given = index.map_or(0, |index| buffers[index].bytes.get().len() as u64);
        match (index, slot) {
            (Some(index), _) if given >= needed => {
                let is_sized = matches!(
                    module.types.kind(pointer.pointee),
                    TypeKind::Buffer(Length::Fixed(_))
                );
                Ok(Place::new(Region::Buffer(index), 0, if is_sized { needed } else { given }))
            }
            (None, Slot::Binding(binding)) => Err(Error::Unbound { name, binding }),
            _ => Err(Error::TooSmall { name, needed, given }),
        }
    }

    /// The least size of a variable.
    fn settle_size(&mut self, ty: Type) -> Result<u64> {
        let (count, stride) = match self.module.types.kind(ty) {
            TypeKind::Array(Array { length: Length::Deferred(count), stride, .. }) => {
                (count, stride)
            }
            TypeKind::Buffer(Length::Deferred(count)) => (count, 1),
            _ => return Ok(self.module.types.binding_size(ty).into()),
        };
        let count = self.settle_count(count)?.filter(|&count| count > 0).ok_or(Error::Invalid)?;
        Ok(u64::from(count) * u64::from(stride))
    }

    fn settle_count(&mut self, constant: Const) -> Result<Option<u32>> {
        let value = self.settle(constant)?;
        Ok(self.module.constants.as_index(value))
    }

    fn settle(&mut self, constant: Const) -> Result<Const> {
        if !self.module.constants.is_deferred(constant) {
            return Ok(constant);
        }
        let value = self.resolver.resolve(self.module.to_mut(), constant)?;
        self.resolved.insert(constant, value);
        Ok(value)
    }

    /// The value of a constant that the entry point uses.
    pub fn constant(&self, constant: Const) -> Result<Data> {
        let settled = match self.module.constants.is_deferred(constant) {
            true => *self.resolved.get(&constant).ok_or(Error::Invalid)?,
            false => constant,
        };
        Data::of_constant(&self.module.constants, settled)
    }
}

fn find_entry_point(module: &Module, settings: &Settings) -> Result<(FunctionId, EntryPoint)> {
    let wanted = settings.entry_point.as_ref();
    let found: Vec<_> = module
        .entry_points()
        .filter(|(_, function, entry)| {
            entry.stage == Stage::Compute && wanted.is_none_or(|name| *name == function.name)
        })
        .collect();
    match (found.as_slice(), wanted) {
        (&[(id, _, entry)], _) => Ok((id, *entry)),
        (_, Some(name)) => Err(Error::NoSuchEntryPoint(name.clone())),
        (_, None) => Err(Error::AmbiguousEntryPoint(found.len())),
    }
}

fn resolver(module: &Module, settings: &Settings) -> Result<Resolver> {
    let values = settings.overrides.iter().map(|(name, value)| {
        let number = name.parse().ok();
        let (id, declared) = module
            .overrides
            .iter()
            .find(|(_, declared)| {
                declared.name == *name || (number.is_some() && declared.id == number)
            })
            .ok_or_else(|| Error::NoSuchOverride(name.clone()))?;
        let value = Mode::Const.convert(*value, declared.ty.scalar().ok_or(Error::Invalid)?);
        Ok((id, value.map_err(|error| DeferredError { error, span: declared.span })?))
    });
    Ok(Resolver::new(values.collect::<Result<Vec<_>>>()?))
}
