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
    propose: |site| {
        let (keyword, other) = match site.expr()? {
            Expr::Break(jump) if jump.expr.is_none() => (jump.break_token.bytes(), "continue"),
            Expr::Continue(jump) => (jump.continue_token.bytes(), "break"),
            _ => return None,
        };
        Some(vec![site.replace(keyword, other)])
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

fn deleted(site: &Site) -> Option<Vec<Edit>> {
    let (stmt, expr) = statement(site).filter(|(_, expr)| has_effect(expr))?;
    let description = format!("delete {}", brief(site.text_of(expr)));
    // With its attributes, or they would pass to the next statement.
    Some(vec![site.delete(stmt.bytes()).described(description)])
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

fn swallowed(site: &Site) -> Option<Vec<Edit>> {
    let Some((stmt, whole @ Expr::Try(attempt))) = statement(site) else {
        return None;
    };
    let bytes = expr_range(whole).start..stmt_range(stmt).end;
    let call = site.text_of(&attempt.expr);
    let description = format!("swallow the error of {}", brief(call));
    let edit = site.replace(bytes, format!("let _ = {call};"));
    Some(vec![edit.described(description)])
}
