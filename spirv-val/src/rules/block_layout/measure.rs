//! Offsets and strides, checked by measuring each type once, from its parts up.
//!
//! No array is walked: what depends on an element's position is kept for all 16 positions modulo
//! 16 bytes, as a mask.

use sinopia_layout::Rules;
use sinopia_spirv_grammar::{Decoration as D, Op};
use smallvec::{SmallVec, smallvec};

use super::Root;
use crate::context::{Contains, Context, Id, Type};
use crate::fault::{Check, Fault, bail, ensure, fault};

#[derive(Clone, Copy)]
pub(super) struct Scheme {
    pub rules: Rules,
    /// Whether a vector needs only its components' alignment, if it does not straddle 16 bytes.
    pub is_relaxed: bool,
}

#[derive(Clone, Copy)]
struct Measure {
    /// To the end of the last part, without padding; 0 if not known yet.
    size: u64,
    align: u32,
    /// Bit `n` says that a vector would straddle if the whole started `n` bytes past a multiple of
    /// 16.
    straddles: u16,
    /// A matrix is measured by the member that holds it. Until then its arrays note the room that
    /// they leave for it, and every bit of their strides.
    room: u64,
    strides: u32,
}

const EMPTY: Measure = Measure { size: 0, align: 1, straddles: 0, room: u64::MAX, strides: 0 };

/// The Khronos validator reads this offset or stride as one that is not known yet. It also counts
/// bytes modulo 2^32, and so do we, since we must not refuse what it accepts.
const UNKNOWN: u32 = u32::MAX;

fn wrapped(bytes: u64) -> u64 {
    bytes & u64::from(u32::MAX)
}

const UNMEASURED: u32 = u32::MAX;

struct Measurer<'a> {
    cx: &'a Context<'a>,
    scheme: Scheme,
    /// For each of `cx.types`: its place in `measures`, counted from 1.
    slots: SmallVec<[u32; 64]>,
    measures: SmallVec<[Measure; 16]>,
}

/// The faults in the types that `roots` hold, each with one root that holds it.
pub(super) fn measure(cx: &Context, roots: &[Root], scheme: Scheme) -> Vec<(Root, Fault)> {
    let mut measurer =
        Measurer { cx, scheme, slots: smallvec![0; cx.types.len()], measures: SmallVec::new() };
    // Each type that a root holds, as its index in `cx.types`, with that root.
    let mut wanted = SmallVec::<[(usize, Root); 16]>::new();
    let mut want = |wanted: &mut SmallVec<_>, id: Id, root: Root| {
        let index = cx.type_index(id);
        if std::mem::replace(&mut measurer.slots[index], UNMEASURED) == 0 {
            wanted.push((index, root));
        }
    };
    roots.iter().for_each(|&root| want(&mut wanted, root.ty, root));
    let mut next = 0;
    while let Some(&(index, root)) = wanted.get(next) {
        parts(cx, &cx.types[index]).for_each(|part| want(&mut wanted, part, root));
        next += 1;
    }
    // Parts are declared before what holds them.
    wanted.sort_unstable_by_key(|&(index, _)| index);
    let mut faults = Vec::new();
    for (index, root) in wanted {
        let ty = &cx.types[index];
        let measure = measurer.ty(ty).unwrap_or_else(|fault| {
            faults.push((root, fault.or_at(cx.def(ty.id))));
            // This measure fits anywhere, so what holds the type is not blamed as well.
            EMPTY
        });
        measurer.set(ty.id, measure);
    }
    for &root in roots {
        if measurer.of(root.ty).straddles & 1 != 0 {
            faults.push((root, measurer.straddling(cx.ty(root.ty))));
            measurer.set(root.ty, Measure { straddles: 0, ..measurer.of(root.ty) });
            if faults.len() > cx.options.max_errors {
                break;
            }
        }
    }
    faults
}

fn parts<'a>(cx: &Context<'a>, ty: &Type) -> impl Iterator<Item = Id> + use<'a> {
    cx.members(ty).iter().map(|&member| Id(member)).chain(ty.is_array().then_some(ty.element))
}

impl Measurer<'_> {
    fn of(&self, id: Id) -> Measure {
        match self.measures.get(self.slots[self.cx.type_index(id)].wrapping_sub(1) as usize) {
            Some(&measure) => measure,
            // Only a pointer can be declared after what holds it.
            _ if self.cx.ty(id).is_pointer() => POINTER,
            _ => EMPTY,
        }
    }

    fn set(&mut self, id: Id, measure: Measure) {
        self.measures.push(measure);
        self.slots[self.cx.type_index(id)] = self.measures.len() as u32;
    }

    fn ty(&self, ty: &Type) -> Check<Measure> {
        Ok(match ty.op {
            Op::TypeStruct => self.structure(ty)?,
            Op::TypeArray | Op::TypeRuntimeArray => self.array(ty)?,
            Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeVectorIdEXT => {
                self.vector(ty.widest, ty.count)
            }
            Op::TypePointer | Op::TypeUntypedPointerKHR => POINTER,
            _ => self.descriptor(ty).map_or(EMPTY, |(size, align, _)| Measure {
                size: size.into(),
                align: align.max(1),
                ..EMPTY
            }),
        })
    }

    /// The size, alignment and alignment rule of a descriptor, where the options give them.
    fn descriptor(&self, ty: &Type) -> Option<(u32, u32, &'static str)> {
        let options = self.cx.options;
        let (layout, vuid) = match ty.op {
            Op::TypeSampler => (
                options.sampler_descriptor_layout,
                "VUID-RuntimeSpirv-samplerDescriptorAlignment-11476",
            ),
            Op::TypeImage | Op::TypeSampledImage => (
                options.image_descriptor_layout,
                "VUID-RuntimeSpirv-imageDescriptorAlignment-11477",
            ),
            Op::TypeBufferEXT => (
                options.buffer_descriptor_layout,
                "VUID-RuntimeSpirv-bufferDescriptorAlignment-11478",
            ),
            Op::TypeAccelerationStructureKHR => (
                options.buffer_descriptor_layout,
                "VUID-RuntimeSpirv-bufferDescriptorAlignment-11479",
            ),
            Op::TypeTensorARM => (
                options.tensor_descriptor_layout,
                "VUID-RuntimeSpirv-tensorDescriptorAlignment-11480",
            ),
            _ => return None,
        };
        // With bindless textures, a handle is a number.
        let handle = self
            .cx
            .handle_bytes
            .filter(|_| ty.holds(Contains::TEXTURE))
            .map(|bytes| (bytes, bytes, vuid));
        layout.map(|layout| (layout.size, layout.alignment, vuid)).or(handle)
    }

    fn vector(&self, bytes: u32, count: u32) -> Measure {
        let size = u64::from(bytes) * u64::from(count);
        let align = self.scheme.rules.vector(bytes.min(8) as u8, count.min(4) as u8).align;
        let is_free = self.scheme.rules == Rules::Scalar || !self.scheme.is_relaxed || count <= 1;
        let straddles =
            if is_free { 0 } else { (u32::from(u16::MAX) << (17 - size.clamp(1, 16))) as u16 };
        Measure { size, align, straddles, ..EMPTY }
    }

    fn stride(&self, array: Id) -> Check<Option<u32>> {
        let cx = self.cx;
        match (
            cx.decoration_value(array, D::ArrayStride),
            cx.decoration_value(array, D::ArrayStrideIdEXT),
        ) {
            (None, None) => bail!("{array} is explicitly laid out, so it needs an ArrayStride"),
            (None, Some(id)) => Ok(self.bytes(Id(id))),
            (stride, _) => Ok(stride.filter(|&stride| stride != UNKNOWN)),
        }
    }

    /// The value of an offset or stride that is given by id, where it is known.
    fn bytes(&self, id: Id) -> Option<u32> {
        let def = self.cx.def(id);
        match def.op {
            Op::ConstantSizeOfEXT => self.descriptor(self.cx.ty(def.id(0))).map(|(size, ..)| size),
            _ => self.cx.constant_u32(id),
        }
    }

    fn array(&self, ty: &Type) -> Check<Measure> {
        let (id, element) = (ty.id, self.of(ty.element));
        let align = self.scheme.rules.aggregate_align(element.align);
        let Some(stride) = self.stride(id)? else { return Ok(Measure { align, ..EMPTY }) };
        ensure!(stride > 0, "the stride of {id} cannot be 0");
        ensure!(
            stride.is_multiple_of(align),
            "the stride of {id}, {stride}, must be a multiple of {align}"
        );
        let Some(room) = u64::from(stride).checked_sub(element.size) else {
            bail!(
                "the stride of {id}, {stride}, is less than its element's {} bytes",
                element.size
            );
        };
        // A vector in an array has its full alignment, so it cannot straddle.
        let positions =
            if self.cx.ty(ty.element).is_vector() { 0..0 } else { 0..ty.count.clamp(1, 16) };
        Ok(Measure {
            size: ty
                .count
                .checked_sub(1)
                .map_or(0, |last| wrapped(u64::from(last) * u64::from(stride) + element.size)),
            align,
            straddles: positions
                .fold(0, |all, index| all | element.straddles.rotate_right(index * (stride % 16))),
            room: element.room.min(room),
            strides: element.strides | stride,
        })
    }

    fn offset(&self, structure: Id, member: u32) -> Check<Option<u32>> {
        let mut decorations = self.cx.member_decorations(structure, member);
        match decorations.find(|applied| matches!(applied.kind, D::Offset | D::OffsetIdEXT)) {
            Some(applied) if applied.kind == D::Offset => {
                Ok(Some(applied.value()).filter(|&offset| offset != UNKNOWN))
            }
            Some(applied) => Ok(self.bytes(Id(applied.value()))),
            None => {
                bail!("{structure} is explicitly laid out, so its member {member} needs an Offset")
            }
        }
    }

    fn structure(&self, ty: &Type) -> Check<Measure> {
        let (cx, id) = (self.cx, ty.id);
        let mut whole = EMPTY;
        let mut placed = SmallVec::<[(u32, u32, u64); 16]>::new();
        for (member, part) in (0..).zip(parts(cx, ty).map(|part| cx.ty(part))) {
            let offset = self.offset(id, member)?;
            let Measure { size, mut align, straddles, .. } = self.member(id, member, part)?;
            if part.is_vector() && self.scheme.is_relaxed {
                align = part.widest.max(1);
            }
            whole.align = whole.align.max(self.scheme.rules.aggregate_align(align));
            let Some(offset) = offset else { continue };
            if !offset.is_multiple_of(align) {
                let fault = fault!(
                    "member {member} of {id} is at offset {offset}, which must be a multiple of {align}"
                );
                return Err(fault.maybe_vuid(self.descriptor(part).map(|(.., vuid)| vuid)));
            }
            let end = wrapped(u64::from(offset) + size);
            let is_padded = self.scheme.rules != Rules::Scalar
                && (part.is_array() || part.op == Op::TypeStruct);
            placed.push((
                offset,
                member,
                if is_padded {
                    end.checked_next_multiple_of(align.into()).unwrap_or(end)
                } else {
                    end
                },
            ));
            whole.size = whole.size.max(end);
            whole.straddles |= straddles.rotate_right(offset);
        }
        placed.sort_unstable();
        for (&(start, before, end), &(offset, member, _)) in
            placed.iter().zip(placed.iter().skip(1))
        {
            ensure!(
                cx.op(cx.def(id).id(before as usize)) != Op::TypeRuntimeArray,
                vuid "OpTypeRuntimeArray-04680",
                "the runtime array in {id} is at offset {start}, but must come after every other member"
            );
            ensure!(
                u64::from(offset) >= end,
                "member {member} of {id} is at offset {offset}, but member {before} takes bytes {start} to {}",
                end - 1
            );
        }
        Ok(whole)
    }

    /// A member's measure, which for matrices depends on its decorations.
    fn member(&self, structure: Id, member: u32, ty: &Type) -> Check<Measure> {
        let (cx, arrays) = (self.cx, self.of(ty.id));
        let matrix = cx.ty(ty.innermost);
        if matrix.op != Op::TypeMatrix {
            return Ok(arrays);
        }
        let place = format_args!("the matrix in member {member} of {structure}");
        let (mut is_row_major, mut stride) = (None, 0);
        for applied in cx.member_decorations(structure, member) {
            match applied.kind {
                D::RowMajor | D::ColMajor => is_row_major = Some(applied.kind == D::RowMajor),
                D::MatrixStride => stride = applied.value(),
                _ => {}
            }
        }
        let Some(is_row_major) = is_row_major else { bail!("{place} needs RowMajor or ColMajor") };
        ensure!(stride > 0, "{place} needs a MatrixStride above 0");
        let (columns, rows) = (matrix.count, cx.ty(matrix.element).count);
        let (lines, line) = if is_row_major { (rows, columns) } else { (columns, rows) };
        let line = self.vector(matrix.widest, line);
        let align = self.scheme.rules.aggregate_align(line.align);
        if !stride.is_multiple_of(align) || u64::from(stride) < line.size {
            let fault = fault!(
                "the stride of {place}, {stride}, must be a multiple of {align} and at least {}",
                line.size
            );
            return Err(fault.at(cx.def(matrix.id)));
        }
        let padded = u64::from(lines) * u64::from(stride);
        let size =
            if is_row_major { padded.saturating_sub(stride.into()) + line.size } else { padded };
        if size > arrays.room || !arrays.strides.is_multiple_of(align) {
            let fault = fault!(
                "the array strides around {place} must be multiples of {align}, with room for its {size} bytes"
            );
            return Err(fault.at(cx.def(ty.id)));
        }
        let is_sized = !ty.is_array() || ty.count > 0;
        Ok(Measure {
            size: if is_sized { wrapped(arrays.size + wrapped(size)) } else { 0 },
            align,
            ..EMPTY
        })
    }

    /// Descends from a root to a vector that straddles.
    #[cold]
    fn straddling<'a>(&'a self, mut ty: &'a Type) -> Fault {
        let (cx, mut start, mut holder) = (self.cx, 0u64, (ty.id, 0));
        loop {
            let straddles =
                |part: Id, offset: u64| self.of(part).straddles >> ((start + offset) % 16) & 1 != 0;
            let inner = if ty.is_array() {
                let stride = u64::from(self.stride(ty.id).ok().flatten().unwrap_or(0));
                (0..16)
                    .map(|index| (ty.element, index * stride))
                    .find(|&(part, offset)| straddles(part, offset))
            } else {
                (0..).zip(parts(cx, ty)).find_map(|(member, part)| {
                    holder = (ty.id, member);
                    let offset = u64::from(self.offset(ty.id, member).ok()??);
                    straddles(part, offset).then_some((part, offset))
                })
            };
            let Some((part, offset)) = inner else { break };
            (ty, start) = (cx.ty(part), start + offset);
        }
        let (structure, member) = holder;
        let fault = fault!(
            "member {member} of {structure} is a vector at byte {start} of its block, so it straddles a 16-byte boundary"
        );
        fault.at(cx.def(structure))
    }
}

const POINTER: Measure = Measure { size: 8, align: 8, ..EMPTY };
