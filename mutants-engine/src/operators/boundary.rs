//! Off by one.

use syn::{Expr, RangeLimits};

use super::{Operator, Preset, binary};
use crate::site::{Edit, Site};
use crate::{Extent, expr_range};

pub static BOUNDARY: Operator = Operator {
    name: "boundary",
    preset: Preset::Default,
    summary: "`<=` and `>=` made strict, `..` and `..=` exchanged, a `for` loop ended one turn early",
    example: ("a <= b", "a < b"),
    propose: |site| {
        binary::replace(site, &[("<=", &["<"], &[]), (">=", &[">"], &[])]).or_else(|| range(site))
    },
};

fn range(site: &Site) -> Option<Vec<Edit>> {
    let Expr::Range(range) = site.expr()? else {
        return None;
    };
    let end = range.end.as_deref()?;
    let is_half_open = matches!(range.limits, RangeLimits::HalfOpen(_));
    let other = if is_half_open { "..=" } else { ".." };
    let mut edits = vec![
        site.replace(range.limits.bytes(), other)
            .spanning_statement(),
    ];
    // A literal bound already gets n - 1 from the `literal` operator.
    if is_half_open && !matches!(end, Expr::Lit(_)) && is_looped_over(site) {
        let bound = site.text_of(end);
        let earlier = match end {
            Expr::Binary(_) => format!("({bound}) - 1"),
            _ => format!("{bound} - 1"),
        };
        edits.push(site.replace(expr_range(end), earlier));
    }
    Some(edits)
}

/// The range of a `for` loop, perhaps under adaptors such as `rev`.
fn is_looped_over(site: &Site) -> bool {
    let mut outer = site.path.iter().rev().skip(1).map_while(|node| node.expr());
    let user = outer.find(|expr| !matches!(expr, Expr::Paren(_) | Expr::MethodCall(_)));
    matches!(user, Some(Expr::ForLoop(_)))
}
