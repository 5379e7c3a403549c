//! Decisions forced, negated or made on less.

use syn::{BinOp, Expr, ExprIf, ExprWhile, UnOp};

use super::{Operator, Preset};
use crate::expr_range;
use crate::pretty::brief;
use crate::site::{Edit, Site, binds, is_comparison, is_lazy, without_parens};

pub static CONDITION: Operator = Operator {
    name: "condition",
    preset: Preset::Default,
    summary: "The condition of an `if` or `while` forced true or false, or negated",
    example: ("if a { b }", "if !a { b }"),
    propose: condition,
};

pub static OPERAND: Operator = Operator {
    name: "operand",
    preset: Preset::Default,
    summary: "One operand of `&&` or `||` dropped",
    example: ("a && b", "a"),
    propose: operand,
};

fn condition(site: &Site) -> Option<Vec<Edit>> {
    let (Expr::If(ExprIf { cond, .. }) | Expr::While(ExprWhile { cond, .. })) =
        site.parent_expr()?
    else {
        return None;
    };
    let expr = site.expr().filter(|&expr| std::ptr::eq(&**cond, expr))?;
    if binds(expr) || matches!(expr, Expr::Lit(_)) {
        return None;
    }
    let (bytes, text) = (expr_range(expr), site.text_of(expr));
    let forced = |value| {
        let description = format!("replace condition {} with {value}", brief(text));
        site.replace(bytes.clone(), value).described(description)
    };
    let negation = match without_parens(expr) {
        // Deleting the `!` or replacing the comparison is the same mutant.
        Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => None,
        Expr::Binary(b) if is_comparison(&b.op) && !matches!(b.op, BinOp::Lt(_) | BinOp::Gt(_)) => {
            None
        }
        Expr::Binary(_) | Expr::Cast(_) => Some(format!("!({text})")),
        _ => Some(format!("!{text}")),
    };
    let description = format!("negate {}", brief(text));
    let mut edits = vec![forced("true"), forced("false")];
    edits.extend(negation.map(|new| site.replace(bytes, new).described(description)));
    Some(edits)
}

fn operand(site: &Site) -> Option<Vec<Edit>> {
    let chain = site.binary().filter(|chain| is_lazy(&chain.op))?;
    let (left, right) = (expr_range(&chain.left), expr_range(&chain.right));
    let dropped = |operand: &Expr, bytes| {
        let description = format!("drop operand {}", brief(site.text_of(operand)));
        (!binds(operand)).then(|| site.delete(bytes).described(description))
    };
    let same_operator = |op| std::mem::discriminant(op) == std::mem::discriminant(&chain.op);
    // In `a && b && c`, the inner `&&` drops `a` and `b`.
    let first = match &*chain.left {
        Expr::Binary(inner) if same_operator(&inner.op) => None,
        first => dropped(first, left.start..right.start),
    };
    let second = dropped(&chain.right, left.end..right.end);
    Some(first.into_iter().chain(second).collect())
}
