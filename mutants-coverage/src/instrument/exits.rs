//! Marks the ways out of a function: each `return`, each `?`, and the end of the body.

use mutants_engine::Extent;
use syn::Expr;
use syn::visit::{self, Visit};

use super::syntax::{self, bare};
use super::walk::{Walker, mark};
use crate::map::{PointKind, Slot};

impl Walker<'_> {
    /// An expression at the start of a statement. `end` is given where its value is the function's.
    pub fn value(&mut self, expr: &Expr, end: Option<Slot>) {
        let Some(slot) = end.filter(|_| !syntax::never_finishes(expr)) else {
            return self.visit_expr(expr);
        };
        match expr {
            Expr::If(branch) => self.if_expression(branch, end),
            Expr::Block(plain) if plain.label.is_none() => self.block(&plain.block, end),
            Expr::Unsafe(inner) => self.block(&inner.block, end),
            Expr::Match(choice) => {
                self.visit_expr(&choice.expr);
                choice.arms.iter().for_each(|arm| self.arm(arm, end));
            }
            _ if syntax::may_return(expr) => {
                self.ends = true;
                self.pass_through(expr, "leave", slot, |walker| walker.visit_expr(expr));
            }
            _ => {
                self.mark_end(expr.bytes().start, &syntax::cfg_attributes(expr), slot);
                self.visit_expr(expr);
            }
        }
    }

    pub fn mark_end(&mut self, at: usize, cfg: &str, end: Slot) {
        self.ends = true;
        self.edits.insert(at, format!("{cfg}{}", mark(end)));
    }

    pub fn question_mark(&mut self, operand: &Expr, at: usize) {
        if self.nested {
            return self.visit_expr(operand);
        }
        let slot = self.point(PointKind::Exit, at);
        self.pass_through(operand, "tried", slot, |walker| walker.visit_expr(operand));
    }

    pub fn return_expression(&mut self, whole: &Expr, value: Option<&Expr>) {
        let bytes = bare(whole);
        let slot = self.point(PointKind::Exit, bytes.start);
        match value {
            Some(value) if syntax::may_return(value) => {
                self.pass_through(value, "leave", slot, |walker| walker.visit_expr(value));
            }
            _ => {
                self.edits.insert(bytes.start, format!("{{ {}", mark(slot)));
                visit::visit_expr(self, whole);
                self.edits.insert(bytes.end, "}");
            }
        }
    }
}
