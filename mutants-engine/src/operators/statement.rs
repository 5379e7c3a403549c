//! Statements deleted, and control sent elsewhere.

use syn::{Expr, Stmt};

use super::{Operator, Preset};
use crate::extent::stmt_range;
use crate::pretty::brief;
use crate::site::{Edit, Node, Site, calls, is_assignment};
use crate::{Extent, expr_range};

pub static STATEMENT: Operator = Operator {
    name: "statement",
    preset: Preset::Default,
    summary: "A call statement or an assignment deleted",
    example: ("{ a.clear(); b }", "{  b }"),
    propose: deleted,
};

pub static LOOP_CONTROL: Operator = Operator {
    name: "loop_control",
    preset: Preset::Default,
    summary: "`break` and `continue` exchanged",
    example: ("while a { break }", "while a { continue }"),
    propose: |site| match site.expr() {
        Some(Expr::Break(jump)) if jump.expr.is_none() => {
            vec![site.replace(jump.break_token.bytes(), "continue")]
        }
        Some(Expr::Continue(jump)) => vec![site.replace(jump.continue_token.bytes(), "break")],
        _ => vec![],
    },
};

pub static ERROR: Operator = Operator {
    name: "error",
    preset: Preset::Default,
    summary: "An error swallowed",
    example: ("{ f()?; b }", "{ let _ = f(); b }"),
    propose: swallowed,
};

fn statement<'a>(site: &Site<'a>) -> Option<(&'a Stmt, &'a Expr)> {
    match site.parent()? {
        Node::Stmt(stmt @ Stmt::Expr(expr, Some(_))) => Some((stmt, expr)),
        _ => None,
    }
}

fn deleted(site: &Site) -> Vec<Edit> {
    let Some((stmt, expr)) = statement(site).filter(|(_, expr)| has_effect(expr)) else {
        return vec![];
    };
    // With its attributes, or they would pass to the next statement.
    vec![
        site.delete(stmt.bytes())
            .described(format!("delete {}", brief(site.text_of(expr)))),
    ]
}

fn has_effect(expr: &Expr) -> bool {
    match expr {
        Expr::Call(_) | Expr::MethodCall(_) => !calls(expr, &["drop", "exit", "abort"]),
        Expr::Assign(_) => true,
        Expr::Binary(binary) => is_assignment(&binary.op),
        Expr::Try(inner) => has_effect(&inner.expr) || matches!(*inner.expr, Expr::Macro(_)),
        Expr::Await(inner) => has_effect(&inner.base),
        _ => false,
    }
}

fn swallowed(site: &Site) -> Vec<Edit> {
    let Some((stmt, whole @ Expr::Try(attempt))) = statement(site) else {
        return vec![];
    };
    let bytes = expr_range(whole).start..stmt_range(stmt).end;
    let call = site.text_of(&attempt.expr);
    let description = format!("swallow the error of {}", brief(call));
    vec![
        site.replace(bytes, format!("let _ = {call};"))
            .described(description),
    ]
}
