//! Binds names as they are parsed.

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::syntax::Symbol;
use crate::syntax::ast::{Decl, ExprKind, Ident, LocalId};

impl Parser<'_, '_> {
    /// Runs `parse` in a new scope for locals.
    #[inline]
    pub(super) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer_start = std::mem::replace(&mut self.scope_start, self.visible.len());
        let result = parse(self);
        for (local, hidden) in self.visible.drain(self.scope_start..).rev() {
            self.ast.symbols[self.ast.locals[local].name.symbol].local = hidden;
        }
        self.scope_start = outer_start;
        result
    }

    /// Brings a local into the innermost scope.
    pub(super) fn declare_local(&mut self, local: LocalId) {
        let name = self.ast[local].name;
        let hidden = self.ast.symbols[name.symbol].local.replace(local);
        // Ids grow, so a visible local is in this scope if it is no older than the scope's first.
        if let (Some(hidden), Some(&(first, _))) = (hidden, self.visible.get(self.scope_start))
            && hidden >= first
        {
            self.redeclared(name, self.ast[hidden].name);
        }
        self.visible.push((local, hidden));
    }

    pub(super) fn declare_global(&mut self, decl: Decl) {
        let name = decl.name();
        let id = self.ast.decls.alloc(decl);
        let Some(name) = name else { return };
        let word = &mut self.ast.symbols[name.symbol];
        self.ast.has_forward_uses |= word.used_as_global;
        if let Some(first) = word.declaration.replace(id).and_then(|first| self.ast[first].name()) {
            self.redeclared(name, first);
        }
    }

    /// What a name means at this point.
    pub(super) fn bind(&mut self, symbol: Symbol) -> ExprKind {
        let word = &mut self.ast.symbols[symbol];
        word.used_as_global |= word.local.is_none();
        word.local.map_or(ExprKind::Global(symbol), ExprKind::Local)
    }

    #[cold]
    fn redeclared(&mut self, name: Ident, first: Ident) {
        let message = format!("`{}` is declared twice in the same scope", &self.ast[name.symbol]);
        let error = Diagnostic::error(name.span, message).with_label("declared again here");
        self.sink.report(error.with_related(first.span, "first declared here"));
    }
}
