//! Views of buffers, and the room that they need in buffers that callers pass.

use sinopia_ir_core::{Body, Builtin, FunctionId, Length, Pointer, Type, TypeFlags, TypeKind};

use super::Resolver;
use super::memory::StoreUse;
use super::operand::{Operand, Typed};
use crate::Span;
use crate::diagnostic::{Diagnostic, Result};

/// The view that reaches furthest into the buffer behind a parameter.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    bytes: u64,
    view: Span,
}

impl Resolver<'_> {
    /// Checks the type that `callee` views the buffer behind `pointer` as.
    pub(super) fn check_view(
        &mut self,
        builtin: Builtin,
        callee: Operand,
        pointer: Typed,
    ) -> Result {
        let flags = self.module.types.flags(callee.ty);
        let excluded =
            TypeFlags::ATOMIC | TypeFlags::BUFFER | TypeFlags::DEFERRED_SIZED | TypeFlags::BITS_8;
        let rule = if !flags.is_host_shareable() || flags.intersects(excluded) {
            "a view's type must be host-shareable, with no atomic or buffer in it"
        } else if builtin == Builtin::BufferArrayView && !flags.contains(TypeFlags::RUNTIME_SIZED) {
            "its type must be, or end in, a runtime-sized array"
        } else {
            let Some(buffer) = self.module.types.as_pointer(pointer.ty) else { return Ok(()) };
            let view = Pointer { pointee: callee.ty, ..buffer };
            return self.check_store_type(view, StoreUse::Pointer, callee.span);
        };
        let message = format!("`{builtin}` cannot view a buffer as `{}`", self.show(callee.ty));
        Err(self.sink.report(Diagnostic::error(callee.span, message).with_note(rule)))
    }

    /// Records a view of type `ty`. Its arguments are the buffer, the offset and perhaps a size.
    pub(super) fn note_view(&mut self, ty: Type, arguments: &[Typed], view: Span) {
        let known = |index: usize| {
            let constant = arguments.get(index).and_then(|argument| argument.as_const());
            constant.and_then(|constant| self.module.constants.as_index(constant)).unwrap_or(0)
        };
        let bytes = u64::from(known(1)) + u64::from(known(2).max(self.module.types.least_size(ty)));
        self.note_reach(arguments[0], Reach { bytes, view });
    }

    /// Checks that a buffer has room for the views that `callee` takes of its parameter `index`.
    pub(super) fn check_room(&mut self, buffer: Typed, callee: FunctionId, index: usize) -> Result {
        let Some(&reach) = self.reaches.get(&(callee.index(), index)) else { return Ok(()) };
        let types = &self.module.types;
        if let TypeKind::Buffer(Length::Fixed(bytes)) = types.kind(types.pointee(buffer.ty))
            && u64::from(bytes) < reach.bytes
        {
            let name = &self.module.functions[callee].name;
            let message = format!("a buffer of {bytes} bytes is too small for `{name}`");
            let remark = format!("this view needs {} bytes", reach.bytes);
            return Err(self
                .sink
                .report(Diagnostic::error(buffer.span, message).with_related(reach.view, remark)));
        }
        self.note_reach(buffer, reach);
        Ok(())
    }

    fn note_reach(&mut self, buffer: Typed, reach: Reach) {
        let params = self.function.body.params(Body::ENTRY);
        if let Some(index) = params.iter().position(|&param| param == buffer.value) {
            let furthest =
                self.reaches.entry((self.module.functions.bound(), index)).or_insert(reach);
            if reach.bytes > furthest.bytes {
                *furthest = reach;
            }
        }
    }
}
