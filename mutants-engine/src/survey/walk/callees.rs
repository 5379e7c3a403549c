//! The calls that a constant or a `const fn` makes whichever way it branches.

use syn::Expr;

use super::Walk;
use crate::site::{Node, callee, is_lazy};
use crate::survey::Callable;

impl Walk<'_> {
    pub(super) fn record_callee(&mut self, expr: &Expr) {
        let place = &*self.place;
        let is_const = |&index: &usize| self.survey.functions[index].is_const;
        let caller = place.function.filter(is_const);
        let is_always_evaluated = place.function.is_none()
            && place.cfgs.is_empty()
            && !(place.is_excluded || place.is_in_macro);
        let is_branch = |node: &Node| match node {
            Node::Expr(Expr::Binary(binary)) => is_lazy(&binary.op),
            Node::Expr(Expr::If(_) | Expr::Closure(_)) | Node::Arm(_) | Node::Macro(_) => true,
            _ => false,
        };
        if (caller.is_some() || is_always_evaluated)
            && let Some(called) = self.called_by(expr)
            && !self.path.iter().any(is_branch)
        {
            match caller {
                Some(index) => self.survey.functions[index].callees.push(called),
                None => self.survey.called_by_constants.push(called),
            }
        }
    }

    /// None for a method of anything but `self`, whose type is not known.
    fn called_by(&self, expr: &Expr) -> Option<Callable> {
        let name = callee(expr)?.to_string();
        let qualifier = match expr {
            Expr::Call(call) if let Expr::Path(function) = &*call.func => {
                (function.path.segments.iter().nth_back(1)).map(|it| it.ident.to_string())
            }
            Expr::MethodCall(call)
                if self.source.text[crate::expr_range(&call.receiver)] == *"self" =>
            {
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
