//! Edits that syntax alone shows not to compile.

use syn::{BinOp, Expr, Type};

use crate::pretty::pretty;
use crate::site::{Edit, Node, Site, binds};

/// What is said of a `compat` mutant must be certain, since it becomes the verdict.
pub fn unviable(site: &Site, edit: &Edit) -> Option<&'static str> {
    let new = edit.replacement.as_str();
    match site.node() {
        Node::Body(signature, _) if signature.constness.is_some() && calls_a_trait(new) => {
            Some("a `const fn` cannot call a trait's method")
        }
        Node::Expr(Expr::Binary(_)) if new == "||" && in_let_chain(site) => {
            Some("`||` cannot join a `let` condition")
        }
        Node::Expr(Expr::Binary(binary))
            if matches!(new, "<" | "<<") && ends_in_type_name(&binary.left) =>
        {
            Some("after a cast, `<` begins generic arguments")
        }
        Node::Expr(Expr::Lit(_)) if is_zero(new) && is_divisor(site) => Some("it divides by zero"),
        Node::Expr(Expr::Lit(_)) if overflows_its_suffix(new) => Some("the number is out of range"),
        Node::Expr(Expr::Assign(assignment))
            if new.is_empty()
                && site
                    .variable(&assignment.left)
                    .is_some_and(|v| v.is_set_once) =>
        {
            Some("the variable would have no value")
        }
        Node::Expr(Expr::Break(jump)) if new == "continue" && leaves_a_block(site, jump) => {
            Some("`continue` needs a loop")
        }
        Node::Expr(Expr::Continue(jump)) if continues_the_result(site, jump) => {
            Some("the loop must give the function's result")
        }
        _ => None,
    }
}

fn calls_a_trait(value: &str) -> bool {
    ["Default::default()", "\".into()", ".try_into()"]
        .iter()
        .any(|call| value.contains(call))
}

fn in_let_chain(site: &Site) -> bool {
    let chain = site.path.iter().rev().map_while(|node| node.expr());
    chain
        .take_while(|expr| matches!(expr, Expr::Binary(_)))
        .last()
        .is_some_and(binds)
}

fn ends_in_type_name(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => ends_in_type_name(&binary.right),
        Expr::Cast(cast) => {
            matches!(&*cast.ty, Type::Path(name) if name.path.get_ident().is_some())
        }
        _ => false,
    }
}

fn is_zero(text: &str) -> bool {
    text == "0" || text.starts_with("0u") || text.starts_with("0i")
}

fn is_divisor(site: &Site) -> bool {
    use BinOp::{Div, DivAssign, Rem, RemAssign};
    let (Some(expr), Some(Expr::Binary(binary))) = (site.expr(), site.parent_expr()) else {
        return false;
    };
    matches!(binary.op, Div(_) | Rem(_) | DivAssign(_) | RemAssign(_))
        && std::ptr::eq(&*binary.right, expr)
}

fn overflows_its_suffix(text: &str) -> bool {
    let overflows = || {
        let number: syn::LitInt = syn::parse_str(text).ok()?;
        let bits = number.suffix().strip_prefix('u')?.parse().ok()?;
        Some(number.base10_parse::<u128>().ok()?.checked_shr(bits)? > 0)
    };
    text.contains('u') && overflows() == Some(true)
}

/// The loop or labelled block that a jump belongs to, as an index into the path.
fn target(site: &Site, label: Option<&syn::Lifetime>) -> Option<usize> {
    let is_named = |own: &Option<syn::Label>| {
        own.as_ref().map(|own| &own.name.ident) == label.map(|l| &l.ident)
    };
    site.path.iter().rposition(|node| match node.expr() {
        Some(
            Expr::Loop(syn::ExprLoop { label: own, .. })
            | Expr::While(syn::ExprWhile { label: own, .. })
            | Expr::ForLoop(syn::ExprForLoop { label: own, .. }),
        ) => label.is_none() || is_named(own),
        Some(Expr::Block(block)) => label.is_some() && is_named(&block.label),
        _ => false,
    })
}

fn leaves_a_block(site: &Site, jump: &syn::ExprBreak) -> bool {
    target(site, jump.label.as_ref())
        .is_some_and(|at| matches!(site.path[at], Node::Expr(Expr::Block(_))))
}

fn continues_the_result(site: &Site, jump: &syn::ExprContinue) -> bool {
    let Some(at) = target(site, jump.label.as_ref()) else {
        return false;
    };
    let [
        Node::Body(signature, body),
        Node::Stmt(stmt),
        Node::Expr(Expr::Loop(_)),
    ] = site.path[..=at]
    else {
        return false;
    };
    let has_result = !matches!(pretty(&signature.output).as_str(), "" | "-> ()");
    has_result
        && body
            .stmts
            .last()
            .is_some_and(|last| std::ptr::eq(last, stmt))
}
