//! The syntax tree: flat arrays joined by indices.
//!
//! Expressions are stored in evaluation order, operands before their operator, so any walk over a
//! [`FullExpr`] is a loop. Types, enumerants and the names of functions are expressions too.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, Range};

use la_arena::{Arena, Idx, IdxRange, RawIdx};
use sinopia_ir_core::{BinaryOp, UnaryOp};

use super::symbols::Symbols;
use super::{Behaviors, Symbol};
use crate::{Features, Span};

pub(crate) type ExprId = Idx<Expr>;
/// A parameter, or a declaration inside a function.
pub(crate) type LocalId = Idx<Variable>;
/// A module-scope declaration.
pub(crate) type DeclId = Idx<Decl>;

/// A parsed module. Index it with any id or [`List`], or with a [`Symbol`] for its text.
pub(crate) struct Ast<'a> {
    pub source: &'a str,
    pub symbols: Symbols<'a>,
    /// The extensions that the module enables, and the language features that the caller allows.
    pub features: Features,
    /// The `diagnostic` directives.
    pub global_filters: Vec<DiagnosticControl>,
    /// Every run of attributes on a statement or before a `{`. Inner ones come first.
    pub statement_attributes: Vec<StatementAttributes>,
    pub decls: Arena<Decl>,
    /// Whether some declaration is used before its end, so that source order will not do.
    pub has_forward_uses: bool,
    pub locals: Arena<Variable>,
    pub exprs: Arena<Expr>,
    pub(super) statements: Vec<Stmt>,
    pub(super) pools: Pools,
}

impl<'a> Ast<'a> {
    /// The source text under `span`.
    pub fn text(&self, span: Span) -> &'a str {
        &self.source[span.start as usize..span.end as usize]
    }

    /// The spelling of a word, for as long as the source lives.
    pub fn name(&self, symbol: Symbol) -> &'a str {
        self.symbols[symbol].text
    }

    /// The statements of a block, in order.
    pub fn statements(&self, block: Block) -> impl Iterator<Item = &Stmt> {
        let first = |block: Block| Some(&self.statements[block.first()?]);
        std::iter::successors(first(block), move |statement| first(statement.rest))
    }

    /// The attribute called `name` in `attributes`, or the first if there are several.
    pub fn attribute(
        &self,
        attributes: List<Attribute>,
        name: AttributeName,
    ) -> Option<&Attribute> {
        self[attributes].iter().find(|attribute| attribute.name == name)
    }
}

/// A word and its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ident {
    pub symbol: Symbol,
    pub span: Span,
}

pub(crate) struct Decl {
    pub kind: DeclKind,
    /// Every expression in the declaration, by raw index.
    pub(super) exprs: Range<u32>,
}

pub(crate) enum DeclKind {
    /// A `var`, `const` or `override`.
    Variable(Variable),
    Alias {
        name: Ident,
        ty: FullExpr,
    },
    Struct(Struct),
    Function(Function),
    ConstAssert(FullExpr),
}

impl Decl {
    /// The declared name. An assertion has none.
    pub fn name(&self) -> Option<Ident> {
        match self.kind {
            DeclKind::Variable(Variable { name, .. })
            | DeclKind::Alias { name, .. }
            | DeclKind::Struct(Struct { name, .. })
            | DeclKind::Function(Function { name, .. }) => Some(name),
            DeclKind::ConstAssert(_) => None,
        }
    }

    /// Every expression in the declaration, a function's body included.
    pub fn exprs(&self) -> impl ExactSizeIterator<Item = ExprId> + use<> {
        self.exprs.clone().map(id)
    }
}

/// The declaration of a variable, a value or a parameter.
pub(crate) struct Variable {
    pub kind: VariableKind,
    pub name: Ident,
    pub attributes: List<Attribute>,
    /// The address space and access mode after `var`.
    pub template: List<FullExpr>,
    pub ty: Option<FullExpr>,
    pub initializer: Option<FullExpr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VariableKind {
    Var,
    Let,
    Const,
    Override,
    Parameter,
}

impl VariableKind {
    /// What a message calls this kind of declaration.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Var => "a `var`",
            Self::Let => "a `let`",
            Self::Const => "a `const`",
            Self::Override => "an `override`",
            Self::Parameter => "a parameter",
        }
    }
}

pub(crate) struct Struct {
    pub name: Ident,
    pub members: List<Member>,
}

pub(crate) struct Member {
    pub name: Ident,
    pub attributes: List<Attribute>,
    pub ty: FullExpr,
}

pub(crate) struct Function {
    pub name: Ident,
    pub attributes: List<Attribute>,
    /// The parameters, then the declarations in the body, by raw index.
    pub(super) locals: Range<u32>,
    pub(super) parameter_count: u32,
    pub return_attributes: List<Attribute>,
    pub return_type: Option<FullExpr>,
    pub body: Block,
    /// How many statements the body has, at any depth.
    pub statement_count: u32,
    /// From the first attribute to the closing brace.
    pub span: Span,
}

impl Function {
    pub fn locals(&self) -> Locals {
        Locals(self.locals.clone())
    }

    pub fn parameters(&self) -> impl ExactSizeIterator<Item = LocalId> + Clone + use<> {
        (self.locals.start..self.locals.start + self.parameter_count).map(id)
    }
}

/// The locals of one function.
#[derive(Clone, Default)]
pub(crate) struct Locals(Range<u32>);

impl Iterator for Locals {
    type Item = LocalId;

    fn next(&mut self) -> Option<LocalId> {
        self.0.next().map(id)
    }
}

/// An attribute whose arguments have the number and form that its name calls for.
pub(crate) struct Attribute {
    pub name: AttributeName,
    pub arguments: AttributeArguments,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AttributeName {
    Align,
    Binding,
    BlendSrc,
    Builtin,
    Color,
    Compute,
    Diagnostic,
    Fragment,
    Group,
    Id,
    InputAttachmentIndex,
    Interpolate,
    Invariant,
    Location,
    MustUse,
    Size,
    SubgroupSize,
    Vertex,
    WorkgroupSize,
}

#[derive(Clone, Copy)]
pub(crate) enum AttributeArguments {
    None,
    Expressions(List<FullExpr>),
    /// The context-dependent names in `@builtin` and `@interpolate`, not yet checked.
    Words(Ident, Option<Ident>),
    Diagnostic(DiagnosticControl),
}

/// The `(severity, rule)` or `(severity, category.rule)` of a diagnostic filter, not yet checked.
#[derive(Clone, Copy)]
pub(crate) struct DiagnosticControl {
    pub severity: Ident,
    pub category: Option<Ident>,
    pub rule: Ident,
}

pub(crate) struct StatementAttributes {
    pub attributes: List<Attribute>,
    /// The text that they affect.
    pub range: Span,
}

/// The statements between a pair of braces, as a linked list.
#[derive(Clone, Copy)]
pub(crate) struct Block(Option<NonZeroU32>);

impl Block {
    pub const EMPTY: Self = Self(None);

    pub(super) fn starting_at(statement: usize) -> Self {
        Self(NonZeroU32::new(statement as u32 + 1))
    }

    pub(super) fn first(self) -> Option<usize> {
        self.0.map(|number| number.get() as usize - 1)
    }
}

pub(crate) struct Stmt {
    pub kind: StmtKind,
    /// What follows it in its block.
    pub(super) rest: Block,
    /// The ways in which control can leave it.
    pub behaviors: Behaviors,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum StmtKind {
    Block(Block),
    Declare(LocalId),
    /// `target = value`, or with an operator `target += value`.
    Assign {
        target: FullExpr,
        op: Option<BinaryOp>,
        value: FullExpr,
    },
    /// `target++` or `target--`.
    Increment {
        target: FullExpr,
        op: BinaryOp,
    },
    /// `_ = value`.
    Phony(FullExpr),
    Call(FullExpr),
    ConstAssert(FullExpr),
    /// An `if` and its `else if`s. Without an `else`, `otherwise` is empty.
    If {
        clauses: List<IfClause>,
        otherwise: Block,
    },
    Switch {
        selector: FullExpr,
        clauses: List<SwitchClause>,
    },
    /// Without a `continuing` statement, that block is empty.
    Loop {
        body: Block,
        continuing: Block,
    },
    /// A `for` or a `while`. `init` and `update` hold at most one statement.
    For {
        init: Block,
        condition: Option<FullExpr>,
        update: Block,
        body: Block,
    },
    Break,
    /// Only ever the last statement of a `continuing` block.
    BreakIf(FullExpr),
    Continue,
    Return(Option<FullExpr>),
    Discard,
}

pub(crate) struct IfClause {
    pub condition: FullExpr,
    pub body: Block,
}

pub(crate) struct SwitchClause {
    pub selectors: List<CaseSelector>,
    pub body: Block,
}

pub(crate) enum CaseSelector {
    Default(Span),
    Value(FullExpr),
}

/// An expression with all of its subexpressions, which lie just before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FullExpr {
    start: u32,
    end: NonZeroU32,
}

impl FullExpr {
    pub(super) fn new(start: u32, root: ExprId) -> Self {
        Self { start, end: NonZeroU32::MIN.saturating_add(root.into_raw().into_u32()) }
    }

    /// The first name or literal.
    pub fn first(self) -> ExprId {
        id(self.start)
    }

    /// The outermost expression.
    pub fn root(self) -> ExprId {
        id(self.end.get() - 1)
    }

    /// Every subexpression in evaluation order, ending with the root.
    pub fn steps(self) -> IdxRange<Expr> {
        IdxRange::new(id(self.start)..id(self.end.get()))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub role: Role,
    /// How many template lists are around it.
    pub template_depth: u16,
    pub span: Span,
}

/// A step of a stack machine: it takes its operands from the steps before it, and leaves one
/// result.
#[derive(Clone, Copy)]
pub(crate) enum ExprKind {
    Bool(bool),
    /// A numeric literal, whose text is under the expression's span.
    Number,
    Local(LocalId),
    /// The name of a module-scope declaration or of something predeclared, or an unknown name.
    Global(Symbol),
    /// `name<..>`, which takes the name and this many arguments.
    Template(u32),
    /// `callee(..)`, which takes the callee and this many arguments.
    Call(u32),
    Paren,
    Unary(UnaryOp),
    AddressOf,
    Deref,
    Binary(BinaryOp),
    /// `base[index]`
    Index,
    /// `base.member`, where the member's name ends the expression's span.
    Member(Symbol),
}

/// What an expression's parent does with it. A walk in evaluation order has to know this before it
/// reaches the parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Its value is needed, so a reference is loaded at once.
    Value,
    /// A reference stays a reference: in parentheses, before `.` or `[`, after `&`, or on the left
    /// of an assignment.
    Place,
    /// The value on the left of `&&`.
    AndLeft,
    /// The value on the left of `||`.
    OrLeft,
}

pub(super) fn id<T>(raw: u32) -> Idx<T> {
    Idx::from_raw(RawIdx::from_u32(raw))
}

/// A run of nodes in one of the tree's pools.
pub(crate) struct List<T> {
    start: u32,
    end: u32,
    element: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self::new(0, 0);

    pub(super) const fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32, element: PhantomData }
    }

    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

/// A kind of node that lives in [`List`]s.
pub(super) trait Pooled: Sized {
    fn pool(pools: &mut Pools) -> &mut Vec<Self>;
}

macro_rules! pools {
    ($($pool:ident: $node:ty,)*) => {
        #[derive(Default)]
        pub(super) struct Pools {
            $(pub $pool: Vec<$node>,)*
        }

        $(impl Pooled for $node {
            fn pool(pools: &mut Pools) -> &mut Vec<Self> {
                &mut pools.$pool
            }
        }

        impl Index<List<$node>> for Ast<'_> {
            type Output = [$node];

            fn index(&self, list: List<$node>) -> &[$node] {
                &self.pools.$pool[list.start as usize..list.end as usize]
            }
        })*
    };
}

pools! {
    full_exprs: FullExpr,
    attributes: Attribute,
    members: Member,
    if_clauses: IfClause,
    switch_clauses: SwitchClause,
    case_selectors: CaseSelector,
}

impl Pools {
    pub fn add<T: Pooled>(&mut self, nodes: impl IntoIterator<Item = T>) -> List<T> {
        let pool = T::pool(self);
        let start = pool.len();
        pool.extend(nodes);
        List::new(start, pool.len())
    }
}

impl Index<ExprId> for Ast<'_> {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id]
    }
}

impl Index<IdxRange<Expr>> for Ast<'_> {
    type Output = [Expr];

    fn index(&self, steps: IdxRange<Expr>) -> &[Expr] {
        &self.exprs[steps]
    }
}

/// The root of the expression.
impl Index<FullExpr> for Ast<'_> {
    type Output = Expr;

    fn index(&self, expr: FullExpr) -> &Expr {
        &self.exprs[expr.root()]
    }
}

impl Index<LocalId> for Ast<'_> {
    type Output = Variable;

    fn index(&self, id: LocalId) -> &Variable {
        &self.locals[id]
    }
}

impl Index<DeclId> for Ast<'_> {
    type Output = Decl;

    fn index(&self, id: DeclId) -> &Decl {
        &self.decls[id]
    }
}

impl Index<Symbol> for Ast<'_> {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        self.name(symbol)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn nodes_stay_small() {
        assert_eq!(size_of::<super::Expr>(), 20);
        assert_eq!(size_of::<super::Stmt>(), 40);
    }
}
