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
use crate::constant::{is_known, is_straight};
use crate::locals::may_change;
use crate::site::{Edit, Node, Site, is_comparison, is_lazy, words};
use crate::{Extent, expr_range};

/// The statement that holds a site, among those of its block.
struct Neighbours<'a> {
    before: &'a [Stmt],
    own: &'a Stmt,
    after: &'a [Stmt],
}

/// A statement that gives something a value.
struct Assignment<'a> {
    /// If that is a plain variable.
    name: Option<&'a syn::Ident>,
    value: &'a Expr,
    /// As by `+=`.
    builds_on_last: bool,
}

/// Whether a copy of just the anchor could hide from rustc what it knows of the plain edit.
pub fn is_hidden_by(anchor: &Anchor, site: &Site, edit: &Edit) -> bool {
    let neighbours = Neighbours::of(site);
    let is_known = |name: &str| holds_a_known_number(site, neighbours.as_ref(), name);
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
    uses_known || neighbours.is_some_and(|it| it.pass_on_known(site, edit) && leaves_uses_out(&it))
}

/// Whether rustc may know the number in a variable that a macro gets, as a statement.
pub fn may_know_a_variable(site: &Site, call: &syn::Macro) -> bool {
    let is_it = |stmt: &Stmt| matches!(stmt, Stmt::Macro(it) if ptr::eq(&it.mac, call));
    let mut blocks = site.path.iter().map(|node| statements(*node));
    let neighbours = blocks.find_map(|all| Some(Neighbours::at(all, all.iter().position(is_it)?)));
    words(site.text(call.bytes())).any(|name| holds_a_known_number(site, neighbours.as_ref(), name))
}

fn holds_a_known_number(site: &Site, neighbours: Option<&Neighbours>, name: &str) -> bool {
    let is_just_set = || neighbours.is_some_and(|it| it.have_just_set(site, name));
    (site.local(name)).is_some_and(|it| it.is_known || is_just_set())
}

impl<'a> Neighbours<'a> {
    fn at(all: &'a [Stmt], index: usize) -> Self {
        let (before, own, after) = (&all[..index], &all[index], &all[index + 1..]);
        Self { before, own, after }
    }

    /// None if the site is in a block, an arm, a closure or the condition of a loop within its statement.
    fn of(site: &Site<'a>) -> Option<Self> {
        let is_in_line = |node: &Node| {
            (node.expr()).is_some_and(|it| !matches!(it, Expr::While(_) | Expr::Closure(_)))
        };
        let at = site.path.iter().rposition(|node| !is_in_line(node))?;
        let Node::Stmt(own) = site.path[at] else {
            return None;
        };
        let all = statements(site.path[at - 1]);
        Some(Self::at(
            all,
            all.iter().position(|stmt| ptr::eq(stmt, own))?,
        ))
    }

    /// Whether the statements before give the variable a known number, with no call or branch since.
    fn have_just_set(&self, site: &Site, name: &str) -> bool {
        let earlier = self.before.iter().rev().map_while(Assignment::straight);
        let mut own = earlier.filter(|it| it.name.is_some_and(|it| it == name));
        let is_known = |it: &Assignment| is_known(site.locals, it.value);
        (own.find(|it| !(it.builds_on_last && is_known(it)))).is_some_and(|it| is_known(&it))
    }

    /// Whether, with the edit, the statement gives a variable a number that later ones know.
    fn pass_on_known(&self, site: &Site, edit: &Edit) -> bool {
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
        let is_used = |name| {
            let straight = self.after.iter().map_while(Assignment::straight).count();
            (self.after.iter().take(straight + 1)).any(|stmt| computes_with(site, stmt, name))
        };
        let name = Assignment::of(self.own).and_then(|it| it.name);
        (becomes_known || is_known(site.locals, value)) && (is_lasting || name.is_some_and(is_used))
    }
}

impl<'a> Assignment<'a> {
    fn of(stmt: &'a Stmt) -> Option<Self> {
        let variable = |place: &'a Expr| match place {
            Expr::Path(name) => name.path.get_ident(),
            _ => None,
        };
        let (name, value, builds_on_last) = match stmt {
            Stmt::Local(local) => (bound_name(&local.pat), &local.init.as_ref()?.expr, false),
            Stmt::Expr(Expr::Assign(set), _) => (variable(&set.left), &set.right, false),
            Stmt::Expr(Expr::Binary(set), Some(_)) => (variable(&set.left), &set.right, true),
            _ => return None,
        };
        Some(Self {
            name,
            value,
            builds_on_last,
        })
    }

    fn straight(stmt: &'a Stmt) -> Option<Self> {
        Self::of(stmt).filter(|it| is_straight(it.value))
    }
}

/// The bytes of the outermost operator that the site is, or is an operand of. A condition counts
/// only if all of it is known, and so decides which branch rustc looks at.
fn operation_around(site: &Site) -> Option<Range<usize>> {
    let is_operation = |expr: &&Expr| match expr {
        Expr::Binary(it) if is_comparison(&it.op) || is_lazy(&it.op) => is_known(site.locals, expr),
        Expr::Binary(_) | Expr::Unary(_) | Expr::Paren(_) | Expr::Cast(_) | Expr::Index(_) => true,
        _ => false,
    };
    let around = site.path.iter().rev().skip(1);
    let outermost = around
        .map_while(|node| node.expr().filter(is_operation))
        .last();
    (outermost.or(site.expr().filter(is_operation))).map(expr_range)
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
