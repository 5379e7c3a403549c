//! Methods exchanged for their opposites, or dropped.

use syn::Expr;

use super::{Operator, Preset};
use crate::site::{Edit, Site, callee, calls};
use crate::{Extent, expr_range};

pub static METHOD: Operator = Operator {
    name: "method",
    preset: Preset::Default,
    summary: "A method replaced by its opposite, such as `min` by `max`",
    example: ("a.min(b)", "a.max(b)"),
    propose: opposite,
};

pub static ITERATOR: Operator = Operator {
    name: "iterator",
    preset: Preset::All,
    summary: "An iterator step such as `rev`, `skip` or `filter` dropped",
    example: ("a.iter().rev().next()", "a.iter().next()"),
    propose: dropped_step,
};

/// The opposite has the same type.
const OPPOSITES: &[(&str, &str)] = &[
    ("min", "max"),
    ("min_by", "max_by"),
    ("min_by_key", "max_by_key"),
    ("any", "all"),
    ("is_some", "is_none"),
    ("is_ok", "is_err"),
    ("first", "last"),
    ("first_mut", "last_mut"),
    ("front", "back"),
    ("starts_with", "ends_with"),
    ("strip_prefix", "strip_suffix"),
    ("split_once", "rsplit_once"),
    ("trim_start", "trim_end"),
    ("trim_start_matches", "trim_end_matches"),
    ("checked_add", "checked_sub"),
    ("checked_mul", "checked_div"),
    ("saturating_add", "saturating_sub"),
    ("wrapping_add", "wrapping_sub"),
    ("overflowing_add", "overflowing_sub"),
    ("floor", "ceil"),
    ("leading_zeros", "trailing_zeros"),
    ("rotate_left", "rotate_right"),
    ("to_le_bytes", "to_be_bytes"),
    ("to_lowercase", "to_uppercase"),
    ("to_ascii_lowercase", "to_ascii_uppercase"),
    ("is_lowercase", "is_uppercase"),
    ("is_ascii_lowercase", "is_ascii_uppercase"),
    ("is_positive", "is_negative"),
    ("is_sign_positive", "is_sign_negative"),
    ("push_front", "push_back"),
    ("pop_front", "pop_back"),
];

/// The opposite has another type.
const OPPOSITE_ADAPTORS: &[(&str, &str)] = &[("take_while", "skip_while")];

const STEPS: &str = "rev skip filter skip_while take_while step_by chain";

fn opposite(site: &Site) -> Option<Vec<Edit>> {
    let expr = site.expr()?;
    let is_eligible = matches!(expr, Expr::MethodCall(_)) || calls(expr, &["min", "max"]);
    let name = callee(expr).filter(|_| is_eligible)?;
    let find = |table: &[(&str, &str)]| {
        let mut both_ways = table.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        Some(site.replace(name.bytes(), both_ways.find(|(old, _)| name == old)?.1))
    };
    let adaptor = || find(OPPOSITE_ADAPTORS).map(Edit::spanning_statement);
    Some(vec![find(OPPOSITES).or_else(adaptor)?])
}

fn dropped_step(site: &Site) -> Option<Vec<Edit>> {
    let expr @ Expr::MethodCall(call) = site.expr()? else {
        return None;
    };
    let is_step = STEPS.split(' ').any(|step| call.method == step)
        || call.method == "take" && !call.args.is_empty();
    let bytes = call.dot_token.bytes().start..expr_range(expr).end;
    is_step.then(|| vec![site.delete(bytes).spanning_statement()])
}
