//! Edits that syntax alone shows to change nothing.

use syn::Expr;

use crate::site::{Edit, Node, Site, without_parens};
use crate::{Extent, macros};

pub fn is_equivalent(site: &Site, edit: &Edit) -> bool {
    let new = edit.replacement.trim();
    match site.node() {
        // By convention the two agree, and often one calls the other.
        Node::Body(signature, _) => {
            new == "Default::default()"
                && signature.inputs.is_empty()
                && (signature.ident == "new" || signature.ident == "default")
        }
        Node::Expr(expr) => {
            site.binary()
                .is_some_and(|binary| keeps_an_identity(site, binary, new))
                || matches!(new, "true" | "false") && is_fixed_by_the_build(expr)
        }
        _ => false,
    }
}

/// `x + 0` as `x - 0`, or `x * 1` as `x / 1`.
fn keeps_an_identity(site: &Site, binary: &syn::ExprBinary, new: &str) -> bool {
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

/// Forcing `cfg!(..)` one way changes nothing, and the other way negates it.
fn is_fixed_by_the_build(condition: &Expr) -> bool {
    match without_parens(condition) {
        Expr::Macro(call) => macros::name(&call.mac) == "cfg",
        Expr::Unary(negation) => is_fixed_by_the_build(&negation.expr),
        _ => false,
    }
}
