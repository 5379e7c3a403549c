//! Code that tests are not expected to pin down.

use syn::{Expr, Stmt};

use super::Reason;
use crate::macros::{self, Kind};
use crate::pretty::pretty;
use crate::site::{Edit, Node, Site, calls};

const TABLE_LENGTH: usize = 16;
const CAPACITY_HINTS: &[&str] = &[
    "with_capacity",
    "with_capacity_and_hasher",
    "reserve",
    "reserve_exact",
    "shrink_to",
    "shrink_to_fit",
];

pub fn reason(site: &Site, edit: &Edit) -> Option<Reason> {
    if swallows_a_formatter_error(site, edit) {
        return Some(Reason::FormatterError);
    }
    if avoids_a_dead_end(site, edit) {
        return Some(Reason::DeadEnd);
    }
    let children = site
        .path
        .iter()
        .skip(1)
        .map(|node| node.expr())
        .chain([None]);
    site.path
        .iter()
        .zip(children)
        .find_map(|(node, child)| match *node {
            Node::Body(signature, _) if signature.ident == "size_hint" => {
                Some(Reason::CapacityHint)
            }
            Node::Macro(call) => in_macro(site, call, child?),
            Node::Expr(expr) => in_expression(site, expr, child),
            _ => None,
        })
}

fn swallows_a_formatter_error(site: &Site, edit: &Edit) -> bool {
    let formats = |signature: &syn::Signature| {
        signature.ident == "fmt" || pretty(&signature.output).ends_with("fmt::Result")
    };
    edit.replacement.starts_with("let _ =") && site.signature().is_some_and(formats)
}

/// No test can tell if `unreachable!()` or the handler of a failed allocation is passed over.
fn avoids_a_dead_end(site: &Site, edit: &Edit) -> bool {
    match (site.expr(), site.parent_expr()) {
        (_, Some(Expr::If(choice))) if edit.replacement.trim() == "false" => {
            is_dead_end_block(&choice.then_branch)
        }
        (Some(expr), _) => edit.replacement.is_empty() && is_dead_end(expr),
        _ => false,
    }
}

fn is_dead_end_block(block: &syn::Block) -> bool {
    match block.stmts.as_slice() {
        [Stmt::Expr(only, _)] => is_dead_end(only),
        [Stmt::Macro(only)] => macros::name(&only.mac) == "unreachable",
        _ => false,
    }
}

fn is_dead_end(expr: &Expr) -> bool {
    match expr {
        Expr::Unsafe(inner) => is_dead_end_block(&inner.block),
        Expr::Macro(call) => macros::name(&call.mac) == "unreachable",
        _ => calls(expr, &["unreachable_unchecked", "handle_alloc_error"]),
    }
}

/// `size_of::<usize>() < 8` has one value in a build.
fn checks_the_target(site: &Site, condition: &Expr) -> bool {
    let Expr::Binary(comparison) = condition else {
        return false;
    };
    let width = site.text_of(&comparison.left);
    matches!(*comparison.right, Expr::Lit(_))
        && !matches!(*comparison.left, Expr::Binary(_))
        && (width.ends_with("size_of::<usize>()") || width == "usize::BITS")
}

fn in_macro(site: &Site, call: &syn::Macro, argument: &Expr) -> Option<Reason> {
    let arguments = site.source.arguments.get(call)?;
    let is_among_first = |count: usize| {
        arguments
            .iter()
            .take(count)
            .any(|a| std::ptr::eq(a, argument))
    };
    match macros::kind(call)? {
        Kind::Logging => Some(Reason::Logging),
        Kind::DebugAssertion => Some(Reason::DebugAssertion),
        Kind::Panic => Some(Reason::Message),
        Kind::Assertion(checked) if !is_among_first(checked) => Some(Reason::Message),
        Kind::Plain if arguments.len() > TABLE_LENGTH && is_literal(site) => Some(Reason::Table),
        _ => None,
    }
}

fn in_expression(site: &Site, expr: &Expr, child: Option<&Expr>) -> Option<Reason> {
    let is_child = |part: &Expr| child.is_some_and(|child| std::ptr::eq(part, child));
    match expr {
        Expr::MethodCall(call) if is_child(&call.receiver) => None,
        _ if calls(expr, CAPACITY_HINTS) => Some(Reason::CapacityHint),
        _ if calls(expr, &["expect", "expect_err"]) && child.is_some() => Some(Reason::Message),
        Expr::Array(table) if table.elems.len() > TABLE_LENGTH && is_literal(site) => {
            Some(Reason::Table)
        }
        Expr::If(choice) if is_child(&choice.cond) && checks_the_target(site, &choice.cond) => {
            Some(Reason::TargetCheck)
        }
        Expr::If(choice) if is_child(&choice.cond) && choice.else_branch.is_none() => {
            let mut kinds = choice.then_branch.stmts.iter().map(macro_kind);
            let first = kinds.next()??;
            match (first, kinds.all(|kind| kind == Some(first))) {
                (Kind::Logging, true) => Some(Reason::Logging),
                (Kind::DebugAssertion, true) => Some(Reason::DebugAssertion),
                _ => None,
            }
        }
        _ => None,
    }
}

fn is_literal(site: &Site) -> bool {
    matches!(site.expr(), Some(Expr::Lit(_)))
}

fn macro_kind(stmt: &Stmt) -> Option<Kind> {
    match stmt {
        Stmt::Macro(syn::StmtMacro { mac, .. })
        | Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), _) => macros::kind(mac),
        _ => None,
    }
}
