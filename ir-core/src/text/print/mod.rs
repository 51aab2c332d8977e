//! Modules to text. Any module prints, however malformed: `?` stands for what does not exist.

mod attributes;
mod function;
mod names;
mod terms;

use std::fmt::{self, Write};
use std::ops::Range;

use rustc_hash::FxHashMap;

use self::names::Labels;
use self::terms::Terms;
use crate::{
    AddressSpace, Block, FunctionId, Global, GlobalId, Inst, Module, Override, OverrideId,
};

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = write!($out, $($format)*);
    }};
}
use put;

/// The text of a module, with only the types and constants that it uses.
pub fn print(module: &Module) -> String {
    Listing::new(module, []).text
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&print(self))
    }
}

/// A place in a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Site {
    /// The declaration of an override.
    Override(OverrideId),
    /// The declaration of a global.
    Global(GlobalId),
    /// The head of a function.
    Function(FunctionId),
    /// An instruction, a parameter or a result.
    Inst(FunctionId, Inst),
    /// One operand of an instruction, counted from 0.
    Operand(FunctionId, Inst, usize),
    /// The end of a block.
    End(FunctionId, Block),
}

/// The text of a module, and where some sites are in it.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    text: String,
    ranges: FxHashMap<Site, Option<Range<usize>>>,
}

impl Listing {
    /// Prints `module`, and notes where each of `sites` goes.
    pub fn new(module: &Module, sites: impl IntoIterator<Item = Site>) -> Self {
        let labels = Labels::new(module);
        let ranges = sites.into_iter().map(|site| (site, None)).collect();
        let mut printer = Printer {
            module,
            terms: Terms::new(module, labels),
            out: String::new(),
            marks: Vec::new(),
            listing: Self { text: String::new(), ranges },
        };
        printer.module();
        printer.listing
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes that show a site, if it was asked for and is part of the text.
    pub fn range(&self, site: Site) -> Option<Range<usize>> {
        self.ranges.get(&site)?.clone()
    }
}

struct Printer<'a> {
    module: &'a Module,
    terms: Terms<'a>,
    /// Text that waits until the types and constants that it uses are declared.
    out: String,
    /// The sites in `out`.
    marks: Vec<(Site, Range<usize>)>,
    listing: Listing,
}

impl Printer<'_> {
    fn module(&mut self) {
        let module = self.module;
        if module.vulkan_memory_model {
            self.listing.text += "enable vulkan_memory_model\n\n";
        }
        if module.word_sized_buffers {
            self.listing.text += "enable word_sized_buffers\n\n";
        }
        for (id, item) in module.overrides.iter() {
            self.override_declaration(id, item);
            self.flush();
        }
        for (id, global) in module.globals.iter() {
            self.global(id, global);
        }
        for (id, function) in module.functions.iter() {
            end_paragraph(&mut self.out);
            self.function(id, function);
        }
        if !self.terms.declarations.is_empty() {
            end_paragraph(&mut self.listing.text);
            end_paragraph(&mut self.terms.declarations);
        } else if !self.out.is_empty() {
            end_paragraph(&mut self.listing.text);
        }
        self.flush();
    }

    fn flush(&mut self) {
        let Listing { text, ranges } = &mut self.listing;
        text.push_str(&std::mem::take(&mut self.terms.declarations));
        for (site, range) in self.marks.drain(..) {
            ranges.insert(site, Some(range.start + text.len()..range.end + text.len()));
        }
        text.push_str(&std::mem::take(&mut self.out));
    }

    /// Notes that what was written since `start` shows `site`.
    fn mark(&mut self, site: Site, start: usize) {
        if self.listing.ranges.contains_key(&site) {
            self.marks.push((site, start..self.out.len()));
        }
    }

    fn override_declaration(&mut self, id: OverrideId, item: &Override) {
        let start = self.out.len();
        attributes::optional(&mut self.out, "id", item.id);
        put!(self.out, "override {}: ", self.terms.labels.of_override(id));
        self.out += self.terms.ty(item.ty);
        if let Some(default) = item.default {
            put!(self.out, " = {}", self.terms.constant(default));
        }
        self.mark(Site::Override(id), start);
        self.out.push('\n');
    }

    fn global(&mut self, id: GlobalId, global: &Global) {
        let (start, out, types) = (self.out.len(), &mut self.out, &self.module.types);
        if let Some(binding) = global.binding {
            put!(out, "{binding} ");
        }
        attributes::optional(out, "input_attachment_index", global.input_attachment_index);
        attributes::io(out, global.io);
        let pointer = types.contains(global.ty).then(|| types.as_pointer(global.ty)).flatten();
        match pointer.map(|pointer| (pointer.space, pointer.access)) {
            None => put!(out, "var<?>"),
            Some((space, access)) if access != space.default_access() => {
                put!(out, "var<{space}, {access}>");
            }
            Some((AddressSpace::Handle, _)) => put!(out, "var"),
            Some((space, _)) => put!(out, "var<{space}>"),
        }
        put!(out, " {}: ", self.terms.labels.of_global(id));
        *out += self.terms.ty(pointer.map_or(global.ty, |pointer| pointer.pointee));
        if let Some(initializer) = global.initializer {
            put!(out, " = {}", self.terms.constant(initializer));
        }
        self.mark(Site::Global(id), start);
        self.out.push('\n');
    }
}

/// Leaves one empty line after any text.
fn end_paragraph(text: &mut String) {
    if !text.is_empty() && !text.ends_with("\n\n") {
        text.push('\n');
    }
}
