//! Arms of a `match` deleted, and guards forced.

use syn::{Expr, Pat};

use super::{Operator, Preset};
use crate::pretty::{one_line, pretty};
use crate::site::{Edit, Node, Site, guard};
use crate::{Extent, expr_range};

pub static MATCH_ARM: Operator = Operator {
    name: "match_arm",
    preset: Preset::Compat,
    summary: "An arm deleted from a `match` that has a `_` arm",
    example: ("match a { 0 => b, _ => a }", "match a {  _ => a }"),
    propose: arm,
};

pub static MATCH_GUARD: Operator = Operator {
    name: "match_guard",
    preset: Preset::Compat,
    summary: "A match guard forced true or false",
    example: (
        "match a { 0 if b => b, _ => a }",
        "match a { 0 if true => b, _ => a }",
    ),
    propose: forced_guard,
};

fn arm(site: &Site) -> Option<Vec<Edit>> {
    let (Node::Arm(arm), Some(Expr::Match(whole))) = (site.node(), site.parent_expr()) else {
        return None;
    };
    let is_wild = |pattern: &Pat| match pattern {
        Pat::Guard(guarded) => matches!(*guarded.pat, Pat::Wild(_)),
        other => matches!(other, Pat::Wild(_)),
    };
    // The `_` arm is usually last, so this search is short even in a huge match.
    let has_fallback = whole.arms.iter().rev().any(|other| is_wild(&other.pat));
    (has_fallback && !is_wild(&arm.pat) && guard(arm).is_none()).then(|| {
        let description = format!("delete match arm {}", one_line(&pretty(&arm.pat)));
        vec![site.delete(arm.bytes()).described(description)]
    })
}

fn forced_guard(site: &Site) -> Option<Vec<Edit>> {
    let (expr, Node::Arm(arm)) = (site.expr()?, site.parent()?) else {
        return None;
    };
    let text = one_line(site.text_of(guard(arm).filter(|&guard| std::ptr::eq(guard, expr))?));
    let forced = |value| {
        let description = format!("replace match guard {text} with {value}");
        site.replace(expr_range(expr), value).described(description)
    };
    Some(vec![forced("true"), forced("false")])
}
