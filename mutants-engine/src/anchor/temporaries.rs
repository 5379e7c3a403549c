//! What syntax shows of places and temporaries.

use syn::visit::{self, Visit};
use syn::{Expr, Stmt, UnOp};

use crate::Edition;
use crate::constant::is_constant;
use crate::pretty::DOLLAR_IN_NAMES;
use crate::site::{binds, calls, is_assignment, is_comparison, is_lazy, without_parens};

/// A switch around a place would move or copy what is in it.
pub fn is_place(expr: &Expr) -> bool {
    match without_parens(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

/// Whether the expression may make a temporary with a destructor that outlives it.
/// A branch of a switch would drop that one early.
pub fn makes_temporaries(expr: &Expr, edition: Edition) -> bool {
    let mut search = Search {
        edition,
        found: false,
    };
    search.visit_expr(expr);
    search.found
}

struct Search {
    edition: Edition,
    found: bool,
}

impl Search {
    /// `expr` stands where a place is expected, so a value there becomes a temporary.
    fn borrowed(&mut self, expr: &Expr) {
        let has_no_destructor = is_constant(expr)
            || matches!(
                without_parens(expr),
                Expr::Cast(_) | Expr::Reference(_) | Expr::Range(_)
            )
            || calls(
                expr,
                &["len", "as_str", "as_bytes", "as_ref", "as_slice", "as_ptr"],
            );
        self.found |= !is_place(expr) && !has_no_destructor;
    }
}

impl Visit<'_> for Search {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            _ if self.found => return,
            Expr::Closure(_)
            | Expr::Async(_)
            | Expr::Loop(_)
            | Expr::While(_)
            | Expr::ForLoop(_)
            | Expr::Const(_) => return,
            Expr::Binary(binary) if is_lazy(&binary.op) => return,
            Expr::If(choice) => {
                if self.edition < Edition::E2024 && binds(&choice.cond) {
                    self.visit_expr(&choice.cond);
                }
                return;
            }
            Expr::Match(choice) => {
                self.borrowed(&choice.expr);
                return self.visit_expr(&choice.expr);
            }
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                if let (Some(Stmt::Expr(tail, None)), true) =
                    (block.stmts.last(), self.edition < Edition::E2024)
                {
                    self.visit_expr(tail);
                }
                return;
            }
            Expr::Macro(_) => self.found = true,
            // Not even a constant is promoted here, so it must outlast what is made of the reference.
            Expr::Reference(lent) if lent.mutability.is_some() => {
                self.found = !is_place(&lent.expr)
            }
            Expr::Path(name) => {
                self.found = name
                    .path
                    .get_ident()
                    .is_some_and(|name| name.to_string().starts_with(DOLLAR_IN_NAMES))
            }
            Expr::Binary(binary) if is_comparison(&binary.op) => {
                self.borrowed(&binary.left);
                self.borrowed(&binary.right);
            }
            Expr::Binary(binary) if is_assignment(&binary.op) => self.borrowed(&binary.left),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.borrowed(&unary.expr),
            Expr::Call(syn::ExprCall { func: base, .. })
            | Expr::MethodCall(syn::ExprMethodCall { receiver: base, .. })
            | Expr::Field(syn::ExprField { base, .. })
            | Expr::Index(syn::ExprIndex { expr: base, .. })
            | Expr::Let(syn::ExprLet { expr: base, .. })
            | Expr::Struct(syn::ExprStruct {
                rest: Some(base), ..
            })
            | Expr::Reference(syn::ExprReference { expr: base, .. }) => self.borrowed(base),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}
