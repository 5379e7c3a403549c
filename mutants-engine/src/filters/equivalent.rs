//! Edits that syntax alone shows to change nothing, or to repeat another.

use syn::{Expr, Stmt};

use super::Reason;
use crate::Extent;
use crate::site::{Edit, Node, Site};

pub fn reason(site: &Site, edit: &Edit) -> Option<Reason> {
    let (expr, new) = (site.expr()?, edit.replacement.trim());
    if keeps_an_identity(site, expr, new) {
        return Some(Reason::Equivalent);
    }
    (is_whole_body(site, edit) || zeroes_an_increment(site, new)).then_some(Reason::Repeat)
}

/// `x + 0` as `x - 0`, or `x * 1` as `x / 1`.
fn keeps_an_identity(site: &Site, expr: &Expr, new: &str) -> bool {
    let Expr::Binary(binary) = expr else {
        return false;
    };
    let old = site.text(binary.op.bytes());
    let among = |family: &[&str]| family.contains(&old) && family.contains(&new);
    match site.text_of(&binary.right) {
        "0" => {
            among(&["+", "-"]) || among(&["+=", "-="]) || among(&["<<", ">>"]) || among(&["|", "^"])
        }
        "1" | "1.0" => among(&["*", "/"]) || among(&["*=", "/="]),
        _ => false,
    }
}

/// Deleting the only statement of a function without a result is what `body` does.
fn is_whole_body(site: &Site, edit: &Edit) -> bool {
    let [Node::Body(_, block), Node::Stmt(only), _] = site.path else {
        return false;
    };
    edit.replacement.is_empty() && block.stmts.len() == 1 && only.bytes() == edit.bytes
}

/// `x += 0;` is the statement deleted.
fn zeroes_an_increment(site: &Site, new: &str) -> bool {
    let [
        ..,
        Node::Stmt(Stmt::Expr(_, Some(_))),
        Node::Expr(Expr::Binary(binary)),
        Node::Expr(Expr::Lit(_)),
    ] = site.path
    else {
        return false;
    };
    new == "0"
        && matches!(
            binary.op,
            syn::BinOp::AddAssign(_) | syn::BinOp::SubAssign(_)
        )
}
