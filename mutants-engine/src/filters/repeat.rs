//! Edits that make the same program as another operator's, or ask the same of the tests.

use syn::{BinOp, Expr, Lit};

use crate::Extent;
use crate::site::{Edit, Node, Site, calls};

pub fn is_repeat(site: &Site, edit: &Edit) -> bool {
    let new = edit.replacement.trim();
    match site.expr() {
        Some(Expr::Lit(literal)) => {
            repeats_an_operator(site, &literal.lit, new) == Some(true) || is_in_a_formula(site)
        }
        Some(expr) if new.is_empty() => is_whole_body(site, edit) || is_step_of_one(site, expr),
        Some(expr) => {
            new.starts_with('!') && calls(expr, &["is_some", "is_none", "is_ok", "is_err"])
        }
        None => false,
    }
}

/// Deleting the only statement of a function without a result is what `body` does.
fn is_whole_body(site: &Site, edit: &Edit) -> bool {
    let [Node::Body(_, block), Node::Stmt(only), _] = site.path else {
        return false;
    };
    block.stmts.len() == 1 && only.bytes() == edit.bytes
}

/// In `const DAY: u32 = 24 * 60 * 60`, the edits of the operators already ask whether the value is tested.
fn is_in_a_formula(site: &Site) -> bool {
    let mut around = site.path.iter().rev().skip(1).map(|node| node.expr());
    let is_arithmetic = |expr: Option<&Expr>| {
        matches!(
            expr,
            Some(Expr::Binary(_) | Expr::Paren(_) | Expr::Cast(_) | Expr::Unary(_))
        )
    };
    around.clone().all(is_arithmetic) && around.any(|expr| matches!(expr, Some(Expr::Binary(_))))
}

/// Deleting `x += 1;` is `x *= 1;`.
fn is_step_of_one(site: &Site, expr: &Expr) -> bool {
    matches!(expr, Expr::Binary(step)
        if matches!(step.op, BinOp::AddAssign(_) | BinOp::SubAssign(_))
            && site.text_of(&step.right) == "1")
}

/// `x < 9` as `x < 10` is `x <= 9`; `x + 1` as `x + 0` is `x * 1`; `x += 0;` is no statement.
fn repeats_an_operator(site: &Site, literal: &Lit, new: &str) -> Option<bool> {
    let (Lit::Int(old), Expr::Binary(binary)) = (literal, site.parent_expr()?) else {
        return None;
    };
    let Ok(Lit::Int(new)) = syn::parse_str(new) else {
        return None;
    };
    let (old, new): (i128, i128) = (old.base10_parse().ok()?, new.base10_parse().ok()?);
    let is_right = std::ptr::eq(&*binary.right, site.expr()?);
    let towards_right = if is_right { new - old } else { old - new };
    Some(match binary.op {
        BinOp::Lt(_) | BinOp::Ge(_) => towards_right == 1,
        BinOp::Gt(_) | BinOp::Le(_) => towards_right == -1,
        BinOp::Add(_) | BinOp::Sub(_) => is_right && (old, new) == (1, 0),
        BinOp::AddAssign(_) | BinOp::SubAssign(_) => new == 0,
        _ => false,
    })
}
