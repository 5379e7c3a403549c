//! A long chain such as `a + b + ..`, or a deep nesting such as `(a + (b + ..))`, is switched a few
//! operators at a time.
//!
//! Otherwise each of its mutants would copy all of it. The value of what lies further in is bound
//! to a name, which stands for it in the copies of a stretch.

use std::iter::successors;
use std::ptr;

use syn::{Expr, UnOp};

use super::temporaries::makes_temporaries;
use super::{Form, Switching};
use crate::extent::holds;
use crate::site::{Edit, Node, Site, level, words};
use crate::{Edition, Extent, expr_range};

/// How many operators share a switch.
const STRETCH: usize = 10;

/// None if the edit is in nothing that long, or reaches beyond its stretch.
pub fn stretch(site: &Site, edit: &Edit) -> Option<Switching> {
    let is_operator = |node: &&Node| {
        matches!(
            node.expr(),
            Some(Expr::Binary(_) | Expr::Unary(_) | Expr::Paren(_) | Expr::Lit(_))
        )
    };
    let first = site.path.len() - site.path.iter().rev().take_while(is_operator).count();
    let found = of_chain(site, edit, first).or_else(|| of_nesting(site, edit, first))?;
    let is_exact = !edit.spans_statement
        && (found.anchor.copied().iter()).any(|part| holds(part, &edit.bytes))
        && !site.path.iter().any(|node| matches!(node, Node::Macro(_)))
        && !site.text(found.anchor.bytes.clone()).contains('$');
    is_exact.then_some(found)
}

/// `first` is where the operators around the site begin in its path.
fn of_chain(site: &Site, edit: &Edit, first: usize) -> Option<Switching> {
    let level_of = |expr: &Expr| level_of(site, expr);
    let top = (first..site.path.len())
        .find(|&at| site.path[at].expr().and_then(level_of) > level("=="))?;
    let own_level = level_of(site.path[top].expr()?);
    let links = successors(site.path[top].expr(), |link| match link {
        Expr::Binary(binary) if level_of(&binary.left) == own_level => Some(&binary.left),
        _ => None,
    });
    // From the whole chain down to its first operator.
    let links = Some(Vec::from_iter(links)).filter(|links| links.len() > 2 * STRETCH)?;
    let is_on_path =
        |(node, link): &(&Node, &&Expr)| node.expr().is_some_and(|expr| ptr::eq(expr, **link));
    let on_path = site.path[top..].iter().zip(&links).take_while(is_on_path);
    let before = links.len() - on_path.count();
    let previous = links.len() - before / STRETCH * STRETCH;
    let last = previous.saturating_sub(STRETCH);
    // A tighter operator regroups the term before it, so the copies begin one term early.
    let head = links.get(previous + 1).copied();

    // A looser operator regroups all that follows.
    let new_level = level(edit.replacement.trim());
    let regroups = new_level.is_some() && new_level < own_level;
    let edition = site.source.edition;
    let has_temporaries = |link: &&Expr| matches!(link, Expr::Binary(binary) if makes_temporaries(&binary.right, edition));
    let drops_early = match head {
        Some(_) if edition < Edition::E2024 => links[last..=previous].iter().any(has_temporaries),
        _ => makes_temporaries(links[last], edition),
    };
    let form = head.map_or(Form::Operand, |head| around(head, top + previous + 2));
    let is_exact = !regroups && !drops_early && !may_be_known(site, head.unwrap_or(links[last]));
    // One level deeper, it is inside a switch of the whole chain.
    is_exact.then(|| Switching::at(site.path, top + last + 1, expr_range(links[last]), form))
}

/// Nothing regroups across parentheses.
fn of_nesting(site: &Site, edit: &Edit, first: usize) -> Option<Switching> {
    let is_paren = |&at: &usize| matches!(site.path[at].expr(), Some(Expr::Paren(_)));
    let top = site.path[(first..site.path.len()).find(is_paren)?].expr()?;
    let levels = Vec::from_iter(successors(Some(top), |outer| match outer {
        Expr::Paren(paren) => evaluated_first(&paren.expr),
        _ => None,
    }));
    let edited = levels.partition_point(|level| holds(&expr_range(level), &edit.bytes));
    let start = edited.checked_sub(1)? / STRETCH * STRETCH;
    let (outer, inner) = (levels[start], levels.get(start + STRETCH).copied());
    let is_outer = |node: &Node| node.expr().is_some_and(|expr| ptr::eq(expr, outer));
    let depth = site.path.iter().position(is_outer)? + 1;
    let is_exact = levels.len() > 2 * STRETCH
        && is_arithmetic(site, outer)
        && !may_be_known(site, inner.unwrap_or(outer));
    let form = inner.map_or(Form::Operand, |inner| around(inner, depth + 1));
    is_exact.then(|| Switching::at(site.path, depth, expr_range(outer), form))
}

fn around(inner: &Expr, depth: usize) -> Form {
    let bytes = expr_range(inner);
    let (start, end) = (bytes.start, bytes.end);
    Form::Around { start, end, depth }
}

/// The parentheses that are evaluated before any other operator of the expression, if there are such.
fn evaluated_first(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Paren(_) => Some(expr),
        Expr::Unary(unary) => evaluated_first(&unary.expr),
        Expr::Binary(binary) if matches!(*binary.left, Expr::Path(_) | Expr::Lit(_)) => {
            evaluated_first(&binary.right)
        }
        Expr::Binary(binary) => evaluated_first(&binary.left),
        _ => None,
    }
}

/// Then no part of it changes a variable that a copy reads a second time.
fn is_arithmetic(site: &Site, expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) | Expr::Lit(_) => true,
        Expr::Paren(paren) => is_arithmetic(site, &paren.expr),
        Expr::Unary(unary) => {
            !matches!(unary.op, UnOp::Deref(_)) && is_arithmetic(site, &unary.expr)
        }
        Expr::Binary(binary) => {
            level_of(site, expr) > level("==")
                && is_arithmetic(site, &binary.left)
                && is_arithmetic(site, &binary.right)
        }
        _ => false,
    }
}

fn level_of(site: &Site, expr: &Expr) -> Option<usize> {
    match expr {
        Expr::Binary(binary) => level(site.text(binary.op.bytes())),
        _ => None,
    }
}

/// rustc follows constants through variables and refuses an overflow, but not through a switch.
fn may_be_known(site: &Site, expr: &Expr) -> bool {
    let is_unknown = |word| word == "self" || site.local(word).is_some_and(|it| !it.is_known);
    !words(site.text_of(expr)).any(is_unknown)
}
