//! Distinct labels for things whose names may be missing, repeated or full of odd characters.

use std::fmt::{self, Display};

use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use crate::text::words::{is_bare, is_type_keyword};
use crate::{FunctionId, GlobalId, Id, Module, Name, OverrideId, Table};

/// A name, in quotes if it needs them.
pub(super) fn spell(name: &str) -> impl Display {
    quoted_if(!is_bare(name), name)
}

fn quoted_if(quoted: bool, name: &str) -> impl Display {
    fmt::from_fn(move |f| if quoted { write!(f, "{name:?}") } else { f.write_str(name) })
}

/// Hands out labels that begin with one sigil. A repeated name gets `.1`, `.2` and so on.
pub(super) struct Namespace<'a> {
    sigil: &'static str,
    uses: FxHashMap<&'a str, u32>,
    unnamed: u32,
}

impl<'a> Namespace<'a> {
    pub(super) fn new(sigil: &'static str) -> Self {
        Self { sigil, uses: FxHashMap::default(), unnamed: 0 }
    }

    pub(super) fn label(&mut self, name: &'a str) -> Name {
        let sigil = self.sigil;
        if name.is_empty() && !sigil.is_empty() {
            self.unnamed += 1;
            return format_smolstr!("{sigil}{}", self.unnamed - 1);
        }
        let spelt = quoted_if(!is_bare(name) || sigil.is_empty() && is_type_keyword(name), name);
        match *self.uses.entry(name).and_modify(|uses| *uses += 1).or_default() {
            0 => format_smolstr!("{sigil}{spelt}"),
            earlier => format_smolstr!("{sigil}{spelt}.{earlier}"),
        }
    }

    fn label_all<T>(&mut self, table: &'a Table<T>, name: fn(&T) -> &Name) -> Vec<Name> {
        let mut labels = vec![Name::default(); table.bound()];
        for (id, item) in table.iter() {
            labels[id.index()] = self.label(name(item));
        }
        labels
    }
}

/// The labels of a module's declarations.
pub(super) struct Labels<'a> {
    module: &'a Module,
    overrides: Vec<Name>,
    globals: Vec<Name>,
    functions: Vec<Name>,
    /// Overrides, globals and constants.
    pub(super) values: Namespace<'a>,
    /// Structs and aliases.
    pub(super) types: Namespace<'a>,
}

impl<'a> Labels<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        let mut values = Namespace::new("$");
        Self {
            module,
            overrides: values.label_all(&module.overrides, |item| &item.name),
            globals: values.label_all(&module.globals, |global| &global.name),
            functions: Namespace::new("").label_all(&module.functions, |function| &function.name),
            values,
            types: Namespace::new(""),
        }
    }

    pub(super) fn of_override(&self, id: OverrideId) -> &str {
        look_up(&self.module.overrides, &self.overrides, id)
    }

    pub(super) fn of_global(&self, id: GlobalId) -> &str {
        look_up(&self.module.globals, &self.globals, id)
    }

    pub(super) fn of_function(&self, id: FunctionId) -> &str {
        look_up(&self.module.functions, &self.functions, id)
    }
}

fn look_up<'a, T>(table: &Table<T>, labels: &'a [Name], id: Id<T>) -> &'a str {
    table.get(id).map_or("?", |_| &labels[id.index()])
}
