//! The calls that a constant or a `const fn` makes whichever way it branches.

use syn::{Expr, Stmt};

use super::Walk;
use crate::expr_range;
use crate::site::{Node, callee, is_lazy, words};
use crate::survey::Callable;

impl Walk<'_> {
    pub(super) fn record_callee(&mut self, expr: &Expr) {
        let place = &*self.place;
        let is_const = |&index: &usize| self.survey.functions[index].is_const;
        let caller = place.function.filter(is_const);
        let is_always_there = match caller {
            Some(index) => place.cfgs == self.survey.functions[index].cfgs,
            None => {
                (place.function.is_none() && place.cfgs.is_empty())
                    && !(place.is_excluded || place.is_in_macro)
            }
        };
        if is_always_there
            && let Some(called) = self.called_by(expr)
            && !self.may_be_passed_over(expr)
        {
            match caller {
                Some(index) => self.survey.functions[index].callees.push(called),
                None => self.survey.called_by_constants.push(called),
            }
        }
    }

    /// Whether it is in a branch, or after a way out.
    fn may_be_passed_over(&self, expr: &Expr) -> bool {
        let is_branch = |node: &Node| match node {
            Node::Expr(Expr::Binary(binary)) => is_lazy(&binary.op),
            Node::Stmt(Stmt::Local(local)) => local.init.iter().any(|it| it.diverge.is_some()),
            Node::Expr(Expr::If(_) | Expr::While(_) | Expr::Closure(_)) => true,
            Node::Arm(_) | Node::Macro(_) => true,
            _ => false,
        };
        let before = match self.path.first() {
            Some(Node::Body(_, body)) => {
                let start = body.brace_token.span.open().byte_range().end;
                self.source.text.get(start..expr_range(expr).start)
            }
            _ => None,
        };
        let is_way_out = |word| matches!(word, "return" | "break" | "continue");
        self.path.iter().any(is_branch) || before.into_iter().flat_map(words).any(is_way_out)
    }

    /// None for a method of anything but `self`, whose type is not known.
    fn called_by(&self, expr: &Expr) -> Option<Callable> {
        let name = callee(expr)?.to_string();
        let qualifier = match expr {
            Expr::Call(call) if let Expr::Path(function) = &*call.func => {
                (function.path.segments.iter().nth_back(1)).map(|it| it.ident.to_string())
            }
            Expr::MethodCall(call) if self.source.text[expr_range(&call.receiver)] == *"self" => {
                Some("Self".to_owned())
            }
            _ => return None,
        };
        let owner = match qualifier.filter(|it| it.starts_with(char::is_uppercase)) {
            Some(own) if own == "Self" => Some(self.place.self_type.clone()?),
            other => other,
        };
        Some(Callable { owner, name })
    }
}
