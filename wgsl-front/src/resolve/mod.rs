//! Resolves names, checks types, folds constants and emits IR, all in one walk over the tree.
//!
//! A declaration with an error becomes [`Meaning::Invalid`], and whatever uses it fails without a
//! second error. The walk goes on with the next statement, but its IR is then thrown away.

mod access;
mod assignment;
mod attributes;
mod buffer_view;
mod builtin_call;
mod call;
mod constructor;
mod control_flow;
mod conversion;
mod declaration;
mod emit;
mod entry_point;
mod expression;
mod function;
mod interface;
mod io;
mod memory;
mod names;
mod operand;
mod operator;
mod predeclared;
mod statement;
mod types;
mod unreachable;

use std::fmt::Display;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sinopia_ir_core::eval::{Conversions, Mode};
use sinopia_ir_core::{Const, Module, SourceMap, Table, Type};

use self::buffer_view::Reach;
use self::expression::Evaluation;
use self::function::FunctionState;
use self::memory::DeepRule;
use self::operand::{Meaning, Operand};
use self::unreachable::DeadTail;
use crate::analysis::{self, Filters};
use crate::diagnostic::{Diagnostic, Reported, Result, Sink};
use crate::syntax::ast::{Ast, DeclId, DeclKind};
use crate::syntax::{Symbol, sort_by_use};
use crate::{Features, Options, Span};

pub(crate) fn resolve(ast: Ast, options: &Options, sink: &mut Sink) -> Result<Module> {
    let order = sort_by_use(&ast, sink)?;
    let filters = Filters::collect(&ast, sink);
    let (mut module, dead_tails) = Resolver::new(&ast, options, sink).declarations(order);
    // The analyses read only the IR, and can reuse the tree's memory.
    let Ast { source, features, .. } = { ast };
    if !sink.has_errors() {
        unreachable::warn(&dead_tails, &filters, sink);
        analysis::check(&module, source, features, &filters, sink);
    }
    if sink.has_errors() {
        return Err(Reported);
    }
    unreachable::fence_off(&mut module, &dead_tails);
    module.source = options.debug_file.as_ref().map(|file| Arc::new(SourceMap::new(file, source)));
    Ok(module)
}

struct Resolver<'a> {
    ast: &'a Ast<'a>,
    sink: &'a mut Sink,
    options: &'a Options,
    module: Module,
    /// What each word means at module scope, filled in as declarations and uses are met.
    globals: Vec<Operand>,
    /// What each local of the module means, once its declaration has been reached.
    locals: Vec<Operand>,
    /// The members of structures that are too large to search.
    member_indices: FxHashMap<(Type, Symbol), u32>,
    /// The types that each rule has been checked on.
    checked_types: FxHashSet<(DeepRule, Type)>,
    /// Where each `@id` was given.
    override_ids: FxHashMap<u16, Span>,
    /// What each abstract array type becomes when nothing else decides.
    concrete_arrays: FxHashMap<Type, Type>,
    conversions: Conversions,
    /// The first few `u32` constants, which index most members and components.
    small_indices: [Option<Const>; 16],
    /// How far into each buffer parameter views reach, by the positions of function and parameter.
    reaches: FxHashMap<(usize, usize), Reach>,
    /// How many inputs and outputs the entry points so far have.
    stage_values: usize,
    /// The features whose absence has been reported.
    missed_features: Features,
    evaluation: Evaluation,
    function: FunctionState,
    dead_tails: Vec<DeadTail>,
}

impl<'a> Resolver<'a> {
    fn new(ast: &'a Ast<'a>, options: &'a Options, sink: &'a mut Sink) -> Self {
        let functions = ast.decls.values().filter(|it| matches!(it.kind, DeclKind::Function(_)));
        Self {
            ast,
            sink,
            options,
            module: Module { functions: Table::with_capacity(functions.count()), ..Module::new() },
            globals: vec![Operand::of(Meaning::Unresolved); ast.symbols.len()],
            locals: vec![Operand::of(Meaning::Invalid); ast.locals.len()],
            member_indices: FxHashMap::default(),
            checked_types: FxHashSet::default(),
            override_ids: FxHashMap::default(),
            concrete_arrays: FxHashMap::default(),
            conversions: Conversions::new(Mode::Const),
            small_indices: [None; 16],
            reaches: FxHashMap::default(),
            stage_values: 0,
            missed_features: Features::empty(),
            evaluation: Evaluation { stack: Vec::with_capacity(16), ..Evaluation::default() },
            function: FunctionState::default(),
            dead_tails: Vec::new(),
        }
    }

    fn declarations(mut self, order: Vec<DeclId>) -> (Module, Vec<DeadTail>) {
        for decl in order {
            if !self.sink.is_full() {
                self.declaration(&self.ast[decl]);
            }
        }
        (self.module, self.dead_tails)
    }

    /// A type as WGSL spells it.
    #[cold]
    fn show(&self, ty: Type) -> String {
        self.module.types.display(ty).to_string()
    }

    /// Checks that `what`, at `span`, may be used: that `feature` is enabled or allowed.
    #[inline]
    fn require(&mut self, feature: Features, span: Span, what: impl Display) -> Result {
        if self.ast.features.contains(feature) {
            return Ok(());
        }
        Err(self.missing_feature(feature, span, &what))
    }

    /// One directive mends every use, so only the first is reported.
    #[cold]
    fn missing_feature(&mut self, feature: Features, span: Span, what: &dyn Display) -> Reported {
        if self.missed_features.contains(feature) {
            return Reported;
        }
        self.missed_features |= feature;
        let noun =
            if Features::LANGUAGE.contains(feature) { "language feature" } else { "extension" };
        let error = Diagnostic::error(span, format!("{what} needs the `{feature}` {noun}"));
        self.sink.report(if self.options.features.contains(feature) {
            error.with_help(format!("add `enable {feature};` at the top of the module"))
        } else {
            error.with_note("it is not allowed in this environment")
        })
    }
}
