//! Bytes, and how values lie in them.

use std::ops::Range;

use sinopia_ir_core::eval::Numeric;
use sinopia_ir_core::layout::Rules;
use sinopia_ir_core::{
    BindingPoint, Length, Literal, Module, Scalar, Type, TypeFlags, TypeKind, Types,
};

use crate::data::Data;
use crate::limits::MAX_MEMORY;
use crate::{Error, Result};

/// Memory that the caller has lent.
#[derive(Debug)]
pub(crate) struct Buffer<'a> {
    pub slot: Slot,
    pub bytes: Bytes<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Binding(BindingPoint),
    Immediate,
    Address(u64),
}

#[derive(Debug)]
pub(crate) enum Bytes<'a> {
    ReadOnly(&'a [u8]),
    Writable(&'a mut [u8]),
}

impl Bytes<'_> {
    pub fn get(&self) -> &[u8] {
        match self {
            Self::ReadOnly(bytes) => bytes,
            Self::Writable(bytes) => bytes,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Region {
    /// The running invocation's private variables, then its function variables.
    Stack,
    Workgroup,
    Buffer(usize),
    /// Offsets are device addresses.
    Device,
}

/// What a pointer holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub region: Region,
    pub offset: u64,
    /// Where the variable or the view ends, which gives the length of an array that has none.
    pub end: u64,
    /// The rules of the nearest struct, which space the columns of matrices.
    rules: Rules,
}

impl Place {
    pub fn new(region: Region, offset: u64, end: u64) -> Self {
        Self { region, offset, end, rules: Rules::Wgsl }
    }

    pub fn at_address(address: u64) -> Self {
        Self::new(Region::Device, address, u64::MAX)
    }

    pub fn bytes_left(self) -> u64 {
        self.end.saturating_sub(self.offset)
    }

    /// The number of elements of the `ty` that is here.
    pub fn length(self, types: &Types, ty: Type) -> Result<u32> {
        match (types.length(ty), types.as_array(ty)) {
            (Some(Length::Fixed(length)), _) => Ok(length),
            (_, Some(array)) => {
                Ok((self.bytes_left() / u64::from(array.stride)).try_into().unwrap_or(u32::MAX))
            }
            _ => Err(Error::Invalid),
        }
    }

    /// Where an element or a member of the `ty` that is here lies, and its type.
    pub fn element(self, types: &Types, ty: Type, index: u32) -> Result<(Self, Type)> {
        let element = types.element(ty, index).ok_or(Error::Invalid)?;
        let step = |stride: u32| u64::from(index) * u64::from(stride);
        let (offset, rules) = match types.kind(ty) {
            TypeKind::Struct(id) => {
                (types[id].members[index as usize].layout.offset.into(), types[id].rules)
            }
            TypeKind::Array(array) => {
                // Outside its struct, an array may be too tight for any but the scalar rules.
                let fits = types
                    .layout_under(self.rules, element)
                    .is_ok_and(|layout| layout.size <= array.stride);
                (step(array.stride), if fits { self.rules } else { Rules::Scalar })
            }
            TypeKind::Matrix { scalar, columns, rows } => {
                (step(self.rules.matrix(scalar.bytes(), columns, rows).stride), self.rules)
            }
            _ => (step(types.size(element)), self.rules),
        };
        Ok((Self { offset: self.offset.wrapping_add(offset), rules, ..self }, element))
    }

    /// Where one lane of the numeric `ty` that is here lies.
    fn lane(self, ty: Type, scalar: Scalar, index: usize) -> Self {
        let (column, row) =
            (index as u32 / u32::from(ty.width()), index as u32 % u32::from(ty.width()));
        let stride = if column == 0 {
            0
        } else {
            self.rules.matrix(scalar.bytes(), ty.columns(), ty.width()).stride
        };
        let offset = column * stride + row * u32::from(scalar.bytes());
        Self { offset: self.offset.wrapping_add(offset.into()), ..self }
    }
}

/// All that a running invocation can reach, and what the dispatch may still spend.
pub(crate) struct Memory<'a> {
    buffers: Vec<Buffer<'a>>,
    pub workgroup: Vec<u8>,
    pub stack: Vec<u8>,
    pub steps_left: u64,
    pub bytes_used: u64,
    /// The part of them that outlasts a workgroup.
    pub bytes_kept: u64,
}

impl<'a> Memory<'a> {
    pub fn new(buffers: Vec<Buffer<'a>>, steps_left: u64) -> Self {
        Self {
            buffers,
            workgroup: Vec::new(),
            stack: Vec::new(),
            steps_left,
            bytes_used: 0,
            bytes_kept: 0,
        }
    }

    pub fn spend(&mut self, steps: u64) -> Result<()> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Error::TooManySteps)?;
        Ok(())
    }

    pub fn reserve(&mut self, bytes: u64) -> Result<()> {
        self.bytes_used = self.bytes_used.saturating_add(bytes);
        if self.bytes_used > MAX_MEMORY {
            Err(Error::TooMuchMemory)
        } else {
            self.spend(bytes / 1024)
        }
    }

    /// Reserves bytes until the end of the dispatch.
    pub fn keep(&mut self, bytes: u64) -> Result<()> {
        self.bytes_kept += bytes;
        self.reserve(bytes)
    }

    /// Zeroed room on the stack.
    pub fn push(&mut self, bytes: u64) -> Result<Place> {
        self.reserve(bytes)?;
        let start = self.stack.len() as u64;
        self.stack.resize((start + bytes) as usize, 0);
        Ok(Place::new(Region::Stack, start, start + bytes))
    }

    pub fn load(&mut self, module: &Module, place: Place, ty: Type) -> Result<Data> {
        self.spend(1)?;
        if let Some(scalar) = ty.scalar() {
            let mut failure = None;
            let value = Numeric::try_from_fn(ty, |index| {
                let bits = self.read(place.lane(ty, scalar, index), scalar.bytes());
                Ok(Literal::from_bits(
                    scalar,
                    bits.map_err(|error| failure = Some(error)).unwrap_or(0),
                ))
            });
            return failure.map_or(Ok(value?.into()), Err);
        }
        match module.types.kind(ty) {
            TypeKind::Atomic(inner) => self.load(module, place, inner),
            TypeKind::Pointer(_) => Ok(Data::Pointer(Place::at_address(self.read(place, 8)?))),
            TypeKind::SubgroupMatrix(_) => Err(Error::Unsupported("subgroup matrices".into())),
            _ => {
                let length = place.length(&module.types, ty)?;
                let mut elements = Vec::with_capacity(length as usize);
                for index in 0..length {
                    let (place, ty) = place.element(&module.types, ty, index)?;
                    elements.push(self.load(module, place, ty)?);
                }
                Ok(Data::Composite(elements.into()))
            }
        }
    }

    /// Writes the scalars of `value`, and no padding.
    pub fn store(&mut self, module: &Module, place: Place, ty: Type, value: &Data) -> Result<()> {
        self.spend(1)?;
        match value {
            Data::Numeric(value) => value.lanes().enumerate().try_for_each(|(index, lane)| {
                self.write(
                    place.lane(value.ty(), lane.scalar(), index),
                    lane.scalar().bytes(),
                    lane.bits(),
                )
            }),
            Data::Pointer(address) => self.write(place, 8, address.offset),
            _ if matches!(module.types.kind(ty), TypeKind::SubgroupMatrix(_)) => {
                Err(Error::Unsupported("subgroup matrices".into()))
            }
            _ => {
                for index in 0..place.length(&module.types, ty)? {
                    let (place, ty) = place.element(&module.types, ty, index)?;
                    self.store(module, place, ty, &value.element(&module.constants, index)?)?;
                }
                Ok(())
            }
        }
    }

    fn read(&self, place: Place, size: u8) -> Result<u64> {
        let (region, range) = self.locate(place, size)?;
        let source = match region {
            Region::Buffer(index) => self.buffers[index].bytes.get(),
            Region::Workgroup => &self.workgroup,
            _ => &self.stack,
        };
        let mut bytes = [0; 8];
        bytes[..size.into()].copy_from_slice(source.get(range).ok_or(Error::Invalid)?);
        Ok(u64::from_le_bytes(bytes))
    }

    fn write(&mut self, place: Place, size: u8, bits: u64) -> Result<()> {
        let (region, range) = self.locate(place, size)?;
        let target = match region {
            Region::Buffer(index) => match &mut self.buffers[index].bytes {
                Bytes::Writable(bytes) => &mut **bytes,
                Bytes::ReadOnly(_) => return Err(Error::ReadOnly),
            },
            Region::Workgroup => &mut self.workgroup,
            _ => &mut self.stack,
        };
        target
            .get_mut(range)
            .ok_or(Error::Invalid)?
            .copy_from_slice(&bits.to_le_bytes()[..size.into()]);
        Ok(())
    }

    fn locate(&self, place: Place, size: u8) -> Result<(Region, Range<usize>)> {
        let span = |start: u64| start as usize..start.saturating_add(size.into()) as usize;
        if place.region != Region::Device {
            return Ok((place.region, span(place.offset)));
        }
        let holder = self.buffers.iter().enumerate().find_map(|(index, buffer)| {
            let Slot::Address(base) = buffer.slot else { return None };
            let range = span(place.offset.checked_sub(base)?);
            (range.end <= buffer.bytes.get().len()).then_some((Region::Buffer(index), range))
        });
        holder.ok_or(Error::BadAddress(place.offset))
    }
}

/// At most how many bytes a value of type `ty` takes once it is loaded.
pub(crate) fn loaded_size(types: &Types, ty: Type) -> u64 {
    let smallest_scalar = match types.flags(ty) {
        flags if flags.contains(TypeFlags::BITS_8) => 1,
        flags if flags.contains(TypeFlags::BITS_16) => 2,
        _ => 4,
    };
    let per_level = u64::from(types.size(ty)).div_ceil(smallest_scalar) * size_of::<Data>() as u64;
    per_level * u64::from(types.depth(ty))
}
