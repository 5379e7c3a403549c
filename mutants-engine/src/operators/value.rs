//! The wrong value used.

use std::mem::discriminant;

use syn::Expr;

use super::{Operator, Preset};
use crate::expr_range;
use crate::pretty::brief;
use crate::site::{Edit, Local, Node, Site, is_assignment, is_comparison, is_lazy};

/// How many of the variables declared last may stand in for another.
const STAND_INS: usize = 3;

pub static VARIABLE: Operator = Operator {
    name: "variable",
    preset: Preset::All,
    summary: "A variable replaced by another one in scope",
    example: ("f(a)", "f(b)"),
    propose: variable,
};

pub static ZERO: Operator = Operator {
    name: "zero",
    preset: Preset::All,
    summary: "An arithmetic expression or a length replaced by 0",
    example: ("f(a - b)", "f(0)"),
    propose: zero,
};

pub static SWAP: Operator = Operator {
    name: "swap",
    preset: Preset::All,
    summary: "Two neighbouring arguments or indices exchanged",
    example: ("f(a, b)", "f(b, a)"),
    propose: swap,
};

fn may_share_a_type(a: &Local, b: &Local) -> bool {
    a.declared_type.is_none() || b.declared_type.is_none() || a.declared_type == b.declared_type
}

fn variable(site: &Site) -> Option<Vec<Edit>> {
    let expr = site.expr()?;
    let used = site.variable(expr)?;
    let is_read = match site.parent() {
        Some(Node::Expr(Expr::Binary(binary))) => {
            !is_assignment(&binary.op) || std::ptr::eq(&*binary.right, expr)
        }
        Some(Node::Expr(Expr::Assign(assignment))) => std::ptr::eq(&*assignment.right, expr),
        Some(Node::Expr(Expr::Call(call))) => !std::ptr::eq(&*call.func, expr),
        Some(Node::Expr(Expr::MethodCall(call))) => !std::ptr::eq(&*call.receiver, expr),
        Some(Node::Expr(Expr::Index(index))) => std::ptr::eq(&*index.index, expr),
        Some(Node::Expr(Expr::Field(_) | Expr::Struct(_) | Expr::Match(_) | Expr::Let(_))) => false,
        _ => true,
    };
    let mut names = vec![&used.name];
    let others = site.locals.iter().rev().filter(|other| {
        let is_visible = !names.contains(&&other.name);
        names.push(&other.name);
        is_visible && may_share_a_type(used, other) && !other.name.starts_with('_')
    });
    let edit = |other: &Local| site.replace(expr_range(expr), &other.name);
    let edits = others.take(STAND_INS).map(edit);
    is_read.then(|| edits.map(Edit::spanning_statement).collect())
}

fn zero(site: &Site) -> Option<Vec<Edit>> {
    let expr = site.expr()?;
    let is_arithmetic = |expr: &Expr| match expr {
        Expr::Binary(b) => !is_lazy(&b.op) && !is_comparison(&b.op) && !is_assignment(&b.op),
        Expr::Unary(unary) => {
            matches!(unary.op, syn::UnOp::Neg(_)) && !matches!(*unary.expr, Expr::Lit(_))
        }
        Expr::MethodCall(call) => call.method == "len" || call.method == "count",
        _ => false,
    };
    let is_whole = !site.parent_expr().is_some_and(is_arithmetic);
    let edits = || vec![site.replace(expr_range(expr), "0").spanning_statement()];
    (is_arithmetic(expr) && is_whole).then(edits)
}

fn swap(site: &Site) -> Option<Vec<Edit>> {
    let values: Vec<&Expr> = match site.expr() {
        Some(expr) if crate::site::calls(expr, &["min", "max", "swap", "eq"]) => vec![],
        Some(Expr::Call(call)) => call.args.iter().collect(),
        Some(Expr::MethodCall(call)) => call.args.iter().collect(),
        Some(Expr::Index(outer)) => match &*outer.expr {
            Expr::Index(inner) => vec![&inner.index, &outer.index],
            _ => vec![],
        },
        _ => vec![],
    };
    let exchanged = values.windows(2).filter_map(|pair| {
        let (a, b) = (site.text_of(pair[0]), site.text_of(pair[1]));
        let differ_in_type = match (pair[0], pair[1]) {
            (Expr::Lit(a), Expr::Lit(b)) => discriminant(&a.lit) != discriminant(&b.lit),
            (a, b) => (site.variable(a).zip(site.variable(b)))
                .is_some_and(|(a, b)| !may_share_a_type(a, b)),
        };
        let is_code =
            |value: &&Expr| matches!(value, Expr::Closure(_)) || site.text_of(value).ends_with('}');
        if a == b || differ_in_type || pair.iter().any(is_code) {
            return None;
        }
        let (first, second) = (expr_range(pair[0]), expr_range(pair[1]));
        let swapped = format!("{b}{}{a}", site.text(first.end..second.start));
        let description = format!("swap {} and {}", brief(a), brief(b));
        let edit = site.replace(first.start..second.end, swapped);
        Some(edit.described(description).spanning_statement())
    });
    Some(exchanged.collect())
}
