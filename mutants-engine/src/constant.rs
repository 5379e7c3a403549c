//! Expressions whose values rustc may work out.

use syn::{Expr, Lit, PathSegment};

use crate::site::Local;

/// Built from literals and names of constants, so that rustc may evaluate or promote it.
pub fn is_constant(expr: &Expr) -> bool {
    is_made_of(expr, &|part| {
        matches!(part, Expr::Lit(_)) || is_capitalised(part)
    })
}

/// An integer, or a tuple or struct of them, that is built from those and from variables that hold such.
pub fn is_known(locals: &[Local], expr: &Expr) -> bool {
    let is_followed = !matches!(
        expr,
        Expr::Reference(_) | Expr::Repeat(_) | Expr::Array(_) | Expr::Call(_)
    );
    is_followed
        && is_made_of(expr, &|part| match part {
            Expr::Lit(it) => matches!(it.lit, Lit::Int(_) | Lit::Byte(_) | Lit::Bool(_)),
            Expr::Field(field) => is_known(locals, &field.base),
            Expr::Path(name) if !is_capitalised(part) => {
                let local = locals.iter().rfind(|it| name.path.is_ident(&it.name));
                local.is_some_and(|local| local.is_known)
            }
            _ => is_capitalised(part),
        })
}

/// Evaluated with no call and no branch, though perhaps with a check for overflow.
pub fn is_straight(expr: &Expr) -> bool {
    is_made_of(expr, &|part| match part {
        Expr::Field(field) => is_straight(&field.base),
        _ => matches!(part, Expr::Lit(_) | Expr::Path(_)),
    })
}

fn is_capitalised(expr: &Expr) -> bool {
    let is_so = |part: &PathSegment| part.ident.to_string().starts_with(char::is_uppercase);
    matches!(expr, Expr::Path(name) if name.path.segments.last().is_some_and(is_so))
}

/// Whether it only combines parts that are allowed, with operators and constructors.
fn is_made_of(expr: &Expr, is_allowed: &dyn Fn(&Expr) -> bool) -> bool {
    let holds = |part: &Expr| is_made_of(part, is_allowed);
    match expr {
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
        Expr::Call(call) => is_capitalised(&call.func) && call.args.iter().all(holds),
        _ => is_allowed(expr),
    }
}
