//! The rule for a maximum, a minimum, a distance and the like: two comparisons that differ only
//! where the operands are equal, when both branches then do the same.

use syn::{BinOp, Block, Expr, Stmt};

use super::conditions::{Formula, Operand, Term, without_parentheses};
use super::descent::Site;

/// What a branch does when the operands are equal.
#[derive(PartialEq)]
enum Effect {
    /// It gives the operands' value.
    Gives,
    GivesZero,
    Nothing,
    Returns(Box<Effect>),
}

struct Equal<'a> {
    site: &'a Site<'a>,
    operands: [&'a Operand; 2],
    syntax: [&'a Expr; 2],
}

pub fn same_result(site: &Site, old: &Formula, new: &Formula) -> Option<(String, Vec<Term>)> {
    let (Formula::Comparison(left, before, right), Formula::Comparison(new_left, after, new_right)) =
        (old, new)
    else {
        return None;
    };
    let (choice, rest) = site.choice?;
    let Expr::Binary(comparison) = without_parentheses(site.condition) else {
        return None;
    };
    if (left, right, before[0], before[2]) != (new_left, new_right, after[0], after[2]) {
        return None;
    }
    let equal = Equal {
        site,
        operands: [left, right],
        syntax: [&comparison.left, &comparison.right],
    };
    let taken = equal.block(&choice.then_branch)?;
    let other = match (&choice.else_branch, &taken, rest) {
        (Some((_, other)), ..) => equal.effect(other)?,
        (None, Effect::Returns(_), Some(last)) => match equal.effect(last)? {
            returned @ Effect::Returns(_) => returned,
            value => Effect::Returns(Box::new(value)),
        },
        (None, ..) => Effect::Nothing,
    };
    let [left, right] = equal.syntax.map(|operand| site.spelled(operand));
    let reason = format!(
        "the edit matters only when `{left} == {right}`, and then both branches do the same: these are integers."
    );
    (taken == other).then(|| (reason, old.terms()))
}

impl Equal<'_> {
    fn is_operand(&self, expr: &Expr) -> bool {
        let is_like = |other: &&Expr| {
            self.site
                .scope
                .operand(expr, other)
                .is_some_and(|found| self.operands.contains(&&found))
        };
        self.syntax.iter().any(is_like)
    }

    fn block(&self, block: &Block) -> Option<Effect> {
        match &block.stmts[..] {
            [] => Some(Effect::Nothing),
            [Stmt::Expr(expr, semicolon)] => {
                let effect = self.effect(expr)?;
                (semicolon.is_none() || matches!(effect, Effect::Nothing | Effect::Returns(_)))
                    .then_some(effect)
            }
            _ => None,
        }
    }

    fn effect(&self, expr: &Expr) -> Option<Effect> {
        let is_term = |expr: &Expr| self.is_operand(expr) && self.site.scope.term(expr).is_some();
        let is_zero = self.operands.contains(&&Operand::Number(0));
        Some(match without_parentheses(expr) {
            // A literal takes its type from where it stands, and a small one is the same in each.
            Expr::Lit(_) if self.site.scope.operand(expr, expr) == Some(Operand::Number(0)) => {
                Effect::GivesZero
            }
            Expr::Lit(_)
                if matches!(
                    self.site.scope.operand(expr, expr),
                    Some(Operand::Number(_))
                ) && self.is_operand(expr) =>
            {
                Effect::Gives
            }
            term if is_term(term) && is_zero => Effect::GivesZero,
            term if is_term(term) => Effect::Gives,
            Expr::Unary(syn::ExprUnary {
                op: syn::UnOp::Neg(_),
                expr,
                ..
            }) if is_zero && is_term(expr) => Effect::GivesZero,
            Expr::Binary(binary)
                if matches!(binary.op, BinOp::Sub(_))
                    && is_term(&binary.left)
                    && is_term(&binary.right) =>
            {
                Effect::GivesZero
            }
            Expr::Assign(assign) if is_term(&assign.left) && self.is_operand(&assign.right) => {
                Effect::Nothing
            }
            Expr::Return(leave) => Effect::Returns(Box::new(self.effect(leave.expr.as_ref()?)?)),
            Expr::Block(inner) if inner.label.is_none() => self.block(&inner.block)?,
            _ => return None,
        })
    }
}
