//! Numbers that rustc follows through variables.
//!
//! It refuses an overflow, a division by zero or an index out of bounds on those. But it forgets a
//! variable once it has followed one branch to the variable's end, and that branch is the original's.
//! So such an edit is refused only in a copy that holds both the variable's value and its use.
//!
//! A variable that changes is known only up to the next call, check or branch.

use std::ops::Range;
use std::ptr;

use syn::{Expr, Pat, Stmt};

use super::{Anchor, statements};
use crate::constant::is_known;
use crate::locals::may_change;
use crate::site::{Edit, Node, Site, words};
use crate::{Extent, expr_range};

/// The statement that holds a site, among those of its block.
struct Neighbours<'a> {
    before: &'a [Stmt],
    own: &'a Stmt,
    after: &'a [Stmt],
}

/// Whether a copy of just the anchor could hide from rustc what it knows of the plain edit.
pub fn is_hidden_by(anchor: &Anchor, site: &Site, edit: &Edit) -> bool {
    let neighbours = Neighbours::of(site);
    let before = neighbours.iter().flat_map(|it| it.before.iter().rev());
    let just_set = Vec::from_iter(before.map_while(|stmt| variable_made_known(site, stmt)));
    let is_known = |name: &str| {
        site.local(name).is_some_and(|it| it.is_known) || just_set.iter().any(|it| **it == name)
    };
    let uses_known = operation_around(site).is_some_and(|operation| {
        let within = |part: Range<usize>| {
            (site.source.text).get(part.start.max(operation.start)..part.end.min(operation.end))
        };
        let texts = anchor.copied().into_iter().filter_map(within);
        texts
            .chain([&*edit.replacement])
            .flat_map(words)
            .any(is_known)
    });
    let leaves_uses_out = |it: &Neighbours| anchor.bytes.end <= it.own.bytes().end;
    uses_known
        || (neighbours.filter(leaves_uses_out)).is_some_and(|it| it.passes_on_known(site, edit))
}

impl<'a> Neighbours<'a> {
    /// None if the site is in a part of its statement that a jump leads to.
    fn of(site: &Site<'a>) -> Option<Self> {
        let is_straight = |node: &Node| {
            (node.expr()).is_some_and(|it| !matches!(it, Expr::While(_) | Expr::Closure(_)))
        };
        let at = site.path.iter().rposition(|node| !is_straight(node))?;
        let Node::Stmt(own) = site.path[at] else {
            return None;
        };
        let all = statements(site.path[at - 1]);
        let index = all.iter().position(|stmt| ptr::eq(stmt, own))?;
        let (before, after) = (&all[..index], &all[index + 1..]);
        Some(Self { before, own, after })
    }

    /// Whether, with the edit, the statement gives a variable a number that later ones know.
    fn passes_on_known(&self, site: &Site, edit: &Edit) -> bool {
        let (value, is_lasting) = match self.own {
            Stmt::Local(local) if let Some(init) = &local.init => {
                (&init.expr, !may_change(&local.pat))
            }
            Stmt::Expr(Expr::Assign(set), _) => (
                &set.right,
                site.variable(&set.left).is_some_and(|it| it.is_set_once),
            ),
            _ => return false,
        };
        let becomes_known = expr_range(value) == edit.bytes
            && syn::parse_str(&edit.replacement).is_ok_and(|new| is_known(site.locals, &new));
        let settings = self
            .after
            .iter()
            .map_while(|it| variable_made_known(site, it));
        let mut straight = self.after.iter().take(settings.count() + 1);
        let is_used = |(name, _)| straight.any(|stmt| computes_with(site, stmt, name));
        (becomes_known || is_known(site.locals, value))
            && (is_lasting || assignment(self.own).is_some_and(is_used))
    }
}

/// The bytes of the outermost operator that the site is, or is an operand of.
fn operation_around(site: &Site) -> Option<Range<usize>> {
    let is_operation = |expr: &&Expr| {
        matches!(
            expr,
            Expr::Binary(_) | Expr::Unary(_) | Expr::Paren(_) | Expr::Cast(_) | Expr::Index(_)
        )
    };
    let around = site.path.iter().rev().skip(1);
    let outermost = around
        .map_while(|node| node.expr().filter(is_operation))
        .last();
    (outermost.or(site.expr().filter(is_operation))).map(expr_range)
}

/// The variable that a statement sets, and its value.
fn assignment(stmt: &Stmt) -> Option<(&syn::Ident, &Expr)> {
    match stmt {
        Stmt::Local(local) => Some((bound_name(&local.pat)?, &local.init.as_ref()?.expr)),
        Stmt::Expr(Expr::Assign(set), _) if let Expr::Path(name) = &*set.left => {
            Some((name.path.get_ident()?, &set.right))
        }
        _ => None,
    }
}

fn variable_made_known<'a>(site: &Site, stmt: &'a Stmt) -> Option<&'a syn::Ident> {
    assignment(stmt).and_then(|(name, value)| is_known(site.locals, value).then_some(name))
}

fn bound_name(pattern: &Pat) -> Option<&syn::Ident> {
    match pattern {
        Pat::Type(typed) => bound_name(&typed.pat),
        Pat::Ident(binding) => Some(&binding.ident),
        _ => None,
    }
}

/// Whether the statement may do arithmetic with the variable before it branches or loops.
fn computes_with(site: &Site, stmt: &Stmt, name: &syn::Ident) -> bool {
    let text = site.text(stmt.bytes());
    let head = text.split('{').next().unwrap_or(text);
    !matches!(stmt, Stmt::Expr(Expr::While(_), _) | Stmt::Item(_))
        && words(head).any(|word| name == word)
        && (["+", "-", "*", "/", "%", "[", "<<", ">>"].iter()).any(|sign| head.contains(sign))
}
