//! A long chain such as `a + b + ..` is switched a few operators at a time.
//!
//! Otherwise each of its mutants would copy all of it. The value of what comes before a stretch is
//! bound to a name, which the copies of that stretch begin with.

use std::iter::successors;
use std::ptr;

use syn::{Expr, Stmt};

use super::temporaries::{is_constant, makes_temporaries};
use super::{Form, Switching, statements};
use crate::extent::holds;
use crate::site::{Edit, Node, Site, level, words};
use crate::{Extent, expr_range};

/// How many operators share a switch.
const STRETCH: usize = 10;

/// None if the edit is in no long chain, or reaches beyond its stretch.
pub fn stretch(site: &Site, edit: &Edit) -> Option<Switching> {
    let level_of = |expr: &Expr| match expr {
        Expr::Binary(binary) => level(site.text(binary.op.bytes())),
        _ => None,
    };
    let is_operator = |node: &&Node| {
        matches!(
            node.expr(),
            Some(Expr::Binary(_) | Expr::Unary(_) | Expr::Paren(_) | Expr::Lit(_))
        )
    };
    let first = site.path.len() - site.path.iter().rev().take_while(is_operator).count();
    let top = (first..site.path.len())
        .find(|&at| site.path[at].expr().and_then(level_of) > level("=="))?;
    let own_level = level_of(site.path[top].expr()?);
    let links = successors(site.path[top].expr(), |link| match link {
        Expr::Binary(binary) if level_of(&binary.left) == own_level => Some(&binary.left),
        _ => None,
    });
    // From the whole chain down to its first operator.
    let links = Vec::from_iter(links);
    let is_on_path =
        |(node, link): &(&Node, &&Expr)| node.expr().is_some_and(|expr| ptr::eq(expr, **link));
    let edited = site.path[top..]
        .iter()
        .zip(&links)
        .take_while(is_on_path)
        .count()
        - 1;
    let before = links.len() - 1 - edited;
    let head = links.len() - before / STRETCH * STRETCH;
    let last = head.saturating_sub(STRETCH);

    // A looser operator regroups all that follows, and a tighter one the term before it.
    let new_level = level(edit.replacement.trim());
    let is_own_operator = top + edited + 1 == site.path.len();
    let regroups = new_level.is_some() && new_level < own_level
        || is_own_operator && new_level > own_level && edited + 1 == head && head < links.len();
    let has_temporaries = |link: &&Expr| matches!(link, Expr::Binary(binary) if makes_temporaries(&binary.right, site.source.edition));
    let (bytes, head) = (expr_range(links[last]), links.get(head));
    let head_end = head.map(|head| expr_range(head).end);
    let copied = head_end.unwrap_or(bytes.start)..bytes.end;
    let is_exact = links.len() > 2 * STRETCH
        && !regroups
        && !edit.spans_statement
        && holds(&copied, &edit.bytes)
        && !site.path.iter().any(|node| matches!(node, Node::Macro(_)))
        && !site.text(bytes.clone()).contains('$')
        && match head {
            Some(_) => !links[last..].iter().take(STRETCH).any(has_temporaries),
            None => !makes_temporaries(links[last], site.source.edition),
        }
        && !may_be_known(site, head.copied().unwrap_or(links[last]));
    let form = head_end.map_or(Form::Operand, Form::Continuation);
    // One level deeper, it is inside a switch of the whole chain.
    is_exact.then(|| Switching::at(site.path, top + last + 1, bytes, form))
}

/// rustc follows constants through variables and refuses an overflow, but not through a switch.
fn may_be_known(site: &Site, expr: &Expr) -> bool {
    let rests_on = |known: &[&str], expr: &Expr| {
        let is_variable = |word: &str| word == "self" || site.local(word).is_some();
        let mut names = words(site.text(expr_range(expr)));
        is_constant(expr) || names.all(|word| known.contains(&word) || !is_variable(word))
    };
    let mut known: Vec<&str> = Vec::new();
    for stmt in site.path.iter().flat_map(|&node| statements(node)) {
        if let Stmt::Local(local) = stmt
            && (local.init.as_ref()).is_none_or(|init| rests_on(&known, &init.expr))
        {
            known.extend(words(site.text(local.pat.bytes())));
        }
    }
    rests_on(&known, expr)
}
