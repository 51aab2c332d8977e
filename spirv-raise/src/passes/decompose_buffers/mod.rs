//! Turns the buffers whose types SPIR-V cannot describe into arrays of integers.
//!
//! Those are untyped buffers, which are reached through views, and uniform buffers that do not
//! follow std140, such as one with a `mat3x2` or a tight array. Every pointer into them becomes a
//! byte offset.

mod words;

use rustc_hash::FxHashMap;
use sinopia_ir_core::layout::Rules;
use sinopia_ir_core::{
    AddressSpace, BinaryOp, Body, Builder, Builtin, GlobalId, Inst, Length, Module, Op, OpSet,
    Pointer, Scalar, Type, TypeFlags, TypeKind, Value, Walk,
};

use self::words::{Place, unsigned};
use crate::support::buffer_layout::LayoutCheck;
use crate::support::values::cast;
use crate::support::{Budget, part_type};
use crate::{Features, Options, Pass, RaiseError, Safety};

/// Decomposes untyped buffers, and uniform buffers whose layout the device does not allow.
pub const PASS: Pass = Pass::new("decompose_buffers", run);

const VIEWS: OpSet = OpSet::builtins(&[Builtin::BufferView, Builtin::BufferArrayView]);

/// A pointer into a decomposed buffer.
#[derive(Clone, Copy)]
struct View {
    place: Place,
    pointee: Type,
    /// The offset at which the buffer, or the view, ends. `None` is the end of what is bound.
    end: Option<Value>,
}

fn run(module: &mut Module, options: &Options) -> Result<(), RaiseError> {
    let uniform_rules = match options.features {
        features if features.contains(Features::SCALAR_BLOCK_LAYOUT) => Rules::Scalar,
        features if features.contains(Features::UNIFORM_STANDARD_LAYOUT) => Rules::Std430,
        _ => Rules::Std140,
    };
    let mut check = LayoutCheck::new(&module.types, uniform_rules);
    let has_untyped = module.types.any(TypeFlags::BUFFER);
    let chosen: Vec<(GlobalId, Pointer)> =
        (module.globals.iter().map(|(id, global)| (id, module.pointer_of(global))))
            .filter(|&(_, Pointer { space, pointee, .. })| {
                has_untyped
                    && matches!(
                        module.types.kind(module.types.innermost_element(pointee)),
                        TypeKind::Buffer(_)
                    )
                    || space == AddressSpace::Uniform && !check.allows(pointee)
            })
            .collect();
    if chosen.is_empty() {
        return Ok(());
    }
    let word_sizes = word_sizes(module);
    let mut decomposer = Decomposer {
        roots: FxHashMap::default(),
        views: FxHashMap::default(),
        budget: Budget::default(),
        misfit: None,
        options,
    };
    for (global, pointer) in chosen {
        let view = retype(module, global, pointer, word_sizes.get(&global).copied().unwrap_or(4))?;
        decomposer.roots.insert(global, view);
    }
    module.edit_each(OpSet::ALL, |b| decomposer.rewrite(b));
    decomposer
        .misfit
        .map_or_else(|| decomposer.budget.finish("loading and storing by offsets"), Err)
}

/// Each view that a function opens, with its variable, once pointers are traced to those.
pub fn views(body: &Body) -> impl Iterator<Item = (Inst, GlobalId)> {
    body.matching(VIEWS).filter_map(|view| {
        let mut buffer = body.operand(view, 0);
        while let Some(derived) = buffer.as_inst().filter(|&it| body.op(it) != Op::Param) {
            buffer = body.operand(derived, 0);
        }
        Some((view, buffer.as_global()?))
    })
}

/// The size of the smallest scalar that is viewed in each buffer.
fn word_sizes(module: &Module) -> FxHashMap<GlobalId, u32> {
    let mut sizes = FxHashMap::default();
    for body in module.functions.values().map(|function| &function.body) {
        for (view, global) in views(body) {
            let flags = module.types.flags(module.types.pointee(body.ty(view)));
            let size = [(TypeFlags::BITS_8, 1), (TypeFlags::BITS_16, 2)]
                .into_iter()
                .find(|&(bits, _)| flags.contains(bits));
            if let Some((_, size)) = size {
                sizes.entry(global).and_modify(|least| *least = size.min(*least)).or_insert(size);
            }
        }
    }
    sizes
}

fn retype(
    module: &mut Module,
    global: GlobalId,
    pointer: Pointer,
    word_size: u32,
) -> Result<View, RaiseError> {
    let unit = if pointer.space == AddressSpace::Uniform {
        Type::vector(Scalar::U32, 4)
    } else {
        unsigned(word_size).ty()
    };
    let (unit_size, span) = (module.types.size(unit), module.globals[global].span);
    let (buffer, count) = module.types.descriptors(pointer.pointee);
    let bytes = match module.types.kind(buffer) {
        TypeKind::Buffer(bytes) => bytes,
        _ => Length::Fixed(module.types.size(buffer)),
    };
    let (length, end) = match bytes {
        Length::Fixed(bytes) => {
            (Length::Fixed(bytes.div_ceil(unit_size)), Some(module.constants.scalar(bytes)))
        }
        Length::Runtime => (Length::Runtime, None),
        Length::Deferred(bytes) => {
            let operands = [bytes, module.constants.scalar(unit_size)];
            let count =
                module.constants.deferred(Op::Binary(BinaryOp::Divide), Type::U32, &operands, span);
            (Length::Deferred(count), Some(bytes))
        }
    };
    let array =
        module.types.array(unit, length).map_err(|error| RaiseError::BadType { error, span })?;
    let whole = count.map_or(array, |count| module.types.binding_array(array, count));
    module.globals[global].ty = module.types.repoint(pointer, whole);
    let is_aligned = !module.types.flags(buffer).contains(TypeFlags::TIGHT_LAYOUT);
    let place = Place {
        global,
        descriptor: None,
        unit,
        dynamic: None,
        constant: 0,
        rules: Rules::Wgsl,
        is_aligned,
        is_clamped: false,
    };
    Ok(View { place, pointee: pointer.pointee, end: end.map(Value::from) })
}

struct Decomposer<'o> {
    roots: FxHashMap<GlobalId, View>,
    views: FxHashMap<Inst, View>,
    budget: Budget,
    /// The error for the first view that is larger than its whole buffer.
    misfit: Option<RaiseError>,
    options: &'o Options,
}

impl Decomposer<'_> {
    fn rewrite(&mut self, b: &mut Builder<'_>) {
        let mut walk = Walk::new(Body::ENTRY);
        while let Some(inst) = walk.next_inst(&b.body) {
            let Some(&first) = b.body.operands(inst).first() else { continue };
            let view = first
                .as_global()
                .and_then(|global| self.roots.get(&global))
                .or_else(|| self.views.get(&first.as_inst()?));
            if let Some(&view) = view {
                self.rewrite_user(b.before(inst), inst, view);
            }
        }
        self.views.drain().for_each(|(pointer, _)| b.body.remove(pointer));
    }

    fn rewrite_user(&mut self, b: &mut Builder<'_>, inst: Inst, mut view: View) {
        let operands = b.operands(inst);
        let pointee = b.module.types.pointee(b.body.ty(inst));
        match b.body.op(inst) {
            Op::Access => {
                for &index in &operands[1..] {
                    view.place = view.place.part(b, view.pointee, index);
                    view.pointee = part_type(b, view.pointee, index);
                }
                self.views.insert(inst, view);
            }
            Op::Bitcast => {
                if let TypeKind::Buffer(Length::Fixed(bytes)) = b.module.types.kind(pointee) {
                    view.end = Some(b.value(bytes));
                }
                self.views.insert(inst, view);
            }
            Op::Builtin(Builtin::BufferView | Builtin::BufferArrayView) => {
                let opened = self.open(b, view, pointee, operands[1], operands.get(2).copied());
                self.views.insert(inst, opened);
            }
            Op::Load => {
                let value = view.place.load(b, b.body.ty(inst), &mut self.budget);
                b.replace(inst, value);
            }
            Op::Store => {
                view.place.store(b, operands[1], &mut self.budget);
                b.body.remove(inst);
            }
            Op::Builtin(Builtin::BufferLength) => {
                let end = view.end(b);
                b.replace(inst, end);
            }
            Op::Builtin(Builtin::ArrayLength) => {
                let (start, end) = (view.place.offset(b, 1, None), view.end(b));
                let start = b.min(start, end);
                let bytes = b.sub(end, start);
                let count = b.div(bytes, view.stride(b));
                b.replace(inst, count);
            }
            Op::Builtin(Builtin::SubgroupMatrixLoad | Builtin::SubgroupMatrixStore) => {
                let (stride, word_size, stride_at) =
                    (view.stride(b), b.module.types.size(view.place.unit), operands.len() - 2);
                let offset =
                    view.place.plus_times(b, operands[1], stride).offset(b, word_size, None);
                let line_stride = b.convert(Scalar::U32, operands[stride_at]);
                let line_stride = b.mul(line_stride, stride / word_size);
                let buffer = view.place.buffer(b);
                let slots = b.body.operands_mut(inst);
                [slots[0], slots[1], slots[stride_at]] = [buffer, offset, line_stride];
            }
            _ => b.body.remove(inst),
        }
    }

    /// The view of a `ty` at `offset`. One that would not fit starts at 0 and is as small as can
    /// be.
    fn open(
        &mut self,
        b: &mut Builder<'_>,
        buffer: View,
        ty: Type,
        offset: Value,
        size: Option<Value>,
    ) -> View {
        let align = b.module.types.layout(ty).map_or(1, |layout| layout.align);
        let least = b.module.types.least_size(ty);
        let known_end = buffer.end.and_then(|end| b.module.as_index(end));
        if let Some(end) = known_end.filter(|&end| end < least) {
            let (what, expected) =
                ("the size of the buffer", "at least that of the type viewed in it");
            self.misfit.get_or_insert(RaiseError::BadExtent {
                what,
                value: end.into(),
                expected,
                span: b.span,
            });
        }
        let offset = cast(b, Scalar::U32, offset);
        let mut offset = match b.module.as_index(offset) {
            Some(offset) => b.value(offset & !(align - 1)),
            None => b.and(offset, !(align - 1)),
        };
        let mut size = size.map(|size| cast(b, Scalar::U32, size));
        let known_size =
            size.map_or(Some(least), |size| b.module.as_index(size)).filter(|&size| size >= least);
        let known_reach = b
            .module
            .as_index(offset)
            .zip(known_size)
            .and_then(|(offset, size)| offset.checked_add(size));
        let surely_fits = known_reach.zip(known_end).is_some_and(|(reach, end)| reach <= end);
        let is_safe = self.options.safety.contains(Safety::INDEX_CLAMPING);
        if is_safe && !surely_fits {
            let (end, least) = (buffer.end(b), b.value(least));
            let needed =
                size.map_or(least, |size| b.builtin_as(Builtin::Max, Type::U32, &[size, least]));
            let room = b.sub(end, offset);
            let (starts_inside, has_room) = (b.le(offset, end), b.le(needed, room));
            let fits = b.and(starts_inside, has_room);
            offset = b.select(0u32, offset, fits);
            size = size.map(|_| b.select(least, needed, fits));
        }
        let end = size.map(|size| b.add(offset, size)).or(buffer.end);
        // A buffer whose size is not known yet may be too small even for that.
        let place = Place { is_clamped: is_safe && known_end.is_none(), ..buffer.place };
        View { place: place.plus_times(b, offset, 1), pointee: ty, end }
    }
}

impl View {
    fn end(self, b: &mut Builder<'_>) -> Value {
        self.end.unwrap_or_else(|| {
            let buffer = self.place.buffer(b);
            let words = b.builtin_as(Builtin::ArrayLength, Type::U32, &[buffer]);
            b.mul(words, b.module.types.size(self.place.unit))
        })
    }

    fn stride(self, b: &Builder<'_>) -> u32 {
        b.module.types.as_array(self.pointee).map_or(1, |array| array.stride)
    }
}
