//! Expressions whose values rustc may work out.

use syn::{Expr, Lit, PathSegment};

use crate::site::Local;

/// Built from literals and names of constants, so that rustc may evaluate or promote it.
pub fn is_constant(expr: &Expr) -> bool {
    is_made_of(expr, &|_| false)
}

/// A number or a tuple of numbers that is built from those, and from variables that hold such.
pub fn is_known(locals: &[Local], expr: &Expr) -> bool {
    let is_known = |name: &syn::Ident| {
        let local = locals.iter().rfind(|local| *name == local.name);
        local.is_some_and(|local| local.is_known)
    };
    let may_be_number = match expr {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Byte(_) | Lit::Bool(_)),
        Expr::Reference(_) | Expr::Repeat(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Call(_) => {
            false
        }
        _ => true,
    };
    may_be_number && is_made_of(expr, &is_known)
}

fn is_made_of(expr: &Expr, is_allowed: &dyn Fn(&syn::Ident) -> bool) -> bool {
    let is_capitalised =
        |part: &PathSegment| part.ident.to_string().starts_with(char::is_uppercase);
    let holds = |part: &Expr| is_made_of(part, is_allowed);
    match expr {
        Expr::Lit(_) => true,
        Expr::Path(name) => {
            name.path.segments.last().is_some_and(is_capitalised)
                || name.path.get_ident().is_some_and(is_allowed)
        }
        Expr::Binary(binary) => holds(&binary.right) && holds(&binary.left),
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Repeat(syn::ExprRepeat { expr, .. }) => holds(expr),
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().all(holds)
        }
        Expr::Struct(literal) => literal.fields.iter().all(|field| holds(&field.expr)),
        Expr::Call(call) => holds(&call.func) && call.args.iter().all(holds),
        _ => false,
    }
}
