//! Orders module-scope declarations so that each comes after those that it uses.

use sinopia_ir_core::LocalIndex;

use super::ast::{Ast, DeclId, DeclKind, ExprId, ExprKind};
use crate::diagnostic::{Diagnostic, Result, Sink};

/// How many steps of a cycle an error shows.
const SHOWN_STEPS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Open,
    Done,
}

/// A declaration whose uses are being followed.
struct Visit<I> {
    decl: DeclId,
    /// The name by which the declaration below it on the stack uses it.
    used_at: Option<ExprId>,
    remaining: I,
}

/// The declarations in an order that keeps to the source as far as it can. Fails on a cycle.
pub(crate) fn sort_by_use(ast: &Ast, sink: &mut Sink) -> Result<Vec<DeclId>> {
    let in_source_order = ast.decls.iter().map(|(id, _)| id);
    if !ast.has_forward_uses {
        return Ok(in_source_order.collect());
    }
    let visit = |decl: DeclId, used_at| Visit { decl, used_at, remaining: ast[decl].exprs() };
    let mut states = vec![State::Unseen; ast.decls.len()];
    let mut order = Vec::with_capacity(ast.decls.len());
    let mut stack = Vec::new();
    for root in in_source_order {
        if states[root.index()] == State::Unseen {
            stack.push(visit(root, None));
        }
        while let Some(top) = stack.last_mut() {
            states[top.decl.index()] = State::Open;
            let next = top.remaining.find_map(|expr| {
                let used = declaration_named_by(ast, expr)?;
                (states[used.index()] != State::Done).then_some((used, expr))
            });
            match next {
                Some((used, expr)) if states[used.index()] == State::Open => {
                    let cycle = stack.iter().skip_while(|visit| visit.decl != used).skip(1);
                    let uses = cycle.filter_map(|visit| visit.used_at).chain([expr]);
                    return Err(sink.report(cycle_error(ast, used, &uses.collect::<Vec<_>>())));
                }
                Some((used, expr)) => stack.push(visit(used, Some(expr))),
                None => {
                    states[top.decl.index()] = State::Done;
                    order.push(top.decl);
                    stack.pop();
                }
            }
        }
    }
    Ok(order)
}

fn declaration_named_by(ast: &Ast, expr: ExprId) -> Option<DeclId> {
    match ast[expr].kind {
        ExprKind::Global(symbol) => ast.symbols[symbol].declaration,
        _ => None,
    }
}

/// `uses` are the names that lead from `start` back to itself.
#[cold]
fn cycle_error(ast: &Ast, start: DeclId, uses: &[ExprId]) -> Diagnostic {
    let closing = ast[uses[uses.len() - 1]].span;
    let name = ast.text(closing);
    let mut error = match ast[start].kind {
        DeclKind::Function(_) => Diagnostic::error(closing, format!("`{name}` is recursive"))
            .with_note("a WGSL function cannot call itself, directly or through others"),
        _ => Diagnostic::error(closing, format!("`{name}` is defined in terms of itself")),
    };
    let mut user = name;
    for (step, &expr) in uses.iter().enumerate() {
        let used = ast.text(ast[expr].span);
        if step == uses.len() - 1 {
            error = error.with_label(format!("`{user}` uses `{used}` here"));
        } else if step < SHOWN_STEPS {
            error = error.with_related(ast[expr].span, format!("`{user}` uses `{used}` here"));
        }
        user = used;
    }
    error
}
