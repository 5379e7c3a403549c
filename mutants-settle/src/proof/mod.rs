//! Proofs that an edit changes nothing, from the syntax around it.
//!
//! A rule reasons about primitive integers only. Syntax cannot tell a type, so each proof is a
//! [`Claim`] with checks that rustc must accept in the function itself. It checks a generic
//! function for every type at once, whether or not anything calls it.

mod conditions;
mod descent;
mod either_branch;
mod model;
mod portable;

use std::ops::Range;

use mutants_engine::weave::RUNTIME;
use mutants_engine::{Source, expr_range};
use syn::Expr;

use crate::harness::{Addition, Part};
use conditions::{Formula, Term};
use descent::Site;
pub use portable::Unportable;

/// An edit is equivalent, if these checks compile.
#[derive(Debug)]
pub struct Claim {
    pub reason: String,
    /// The condition that the checks go in front of.
    condition: Range<usize>,
    checks: Vec<String>,
}

impl Claim {
    /// None unless a rule shows that putting `replacement` at `bytes` changes nothing.
    pub fn of(
        source: &Source,
        unportable: &Unportable,
        bytes: Range<usize>,
        replacement: &str,
    ) -> Option<Self> {
        let site = descent::descend(source, unportable, &bytes)?;
        let condition = expr_range(site.condition);
        let edited = [
            &source.text[condition.start..bytes.start],
            replacement,
            &source.text[bytes.end..condition.end],
        ]
        .concat();
        let new_syntax: Expr = syn::parse_str(&edited).ok()?;
        let (old, new) = (
            site.scope.formula(site.condition),
            site.scope.formula(&new_syntax),
        );
        let (reason, terms) = same_truth(
            &site,
            &old,
            &new,
            [&source.text[condition.clone()], &edited],
        )
        .or_else(|| either_branch::same_result(&site, &old, &new))?;
        let mut checks: Vec<String> = terms.into_iter().flat_map(|term| term.checks).collect();
        checks.sort();
        checks.dedup();
        Some(Self {
            reason,
            condition,
            checks,
        })
    }

    /// The checks, in code that is never run. Their warning must outlast an `allow(warnings)`.
    pub fn additions(&self, number: usize) -> [Addition; 2] {
        let (checks, part) = (self.checks.concat(), Some(Part::Claim(number)));
        let opening = format!(
            " ({{ #[warn(warnings, deprecated)] let () = if false {{ extern crate {RUNTIME} as __runtime; __runtime::search::checked(); {checks} }}; ("
        );
        [
            Addition {
                offset: self.condition.start,
                text: opening,
                part,
            },
            Addition {
                offset: self.condition.end,
                text: ")})".to_owned(),
                part: None,
            },
        ]
    }
}

/// Both conditions always agree, given what is known on the way to them.
fn same_truth(
    site: &Site,
    old: &Formula,
    new: &Formula,
    texts: [&str; 2],
) -> Option<(String, Vec<Term>)> {
    let (unknown, terms) = (old.unknowns(), [old.terms(), new.terms()].concat());
    // What is not understood must stay in the code, since it may move, borrow or settle a type.
    // Its temporaries must die when they did, and it must be unable to change a term.
    let keeps_temporaries =
        site.is_whole_condition || matches!(new, Formula::Both(..) | Formula::Either(..));
    if unknown != new.unknowns()
        || !unknown.is_empty() && (!keeps_temporaries || terms.iter().any(|term| !term.is_stable))
    {
        return None;
    }
    let is_related =
        |fact: &&descent::Fact| fact.formula.terms().iter().any(|term| terms.contains(term));
    let related: Vec<_> = site.facts.iter().rev().filter(is_related).take(4).collect();
    let choices = std::iter::once(Vec::new())
        .chain(related.iter().map(|fact| vec![*fact]))
        .chain([related.clone()]);
    let facts = choices.into_iter().find(|facts| {
        let formulas: Vec<&Formula> = facts.iter().map(|fact| &fact.formula).collect();
        let kept = || formulas.iter().copied().chain([new]);
        // A comparison may be all that gives a variable its type, or has a closure capture it.
        let has_pairs = old
            .pairs()
            .iter()
            .all(|pair| kept().any(|other| other.pairs().contains(pair)));
        let has_terms = old
            .terms()
            .iter()
            .all(|term| kept().any(|other| other.terms().contains(term)));
        has_pairs && has_terms && model::always_agree(&formulas, old, new)
    })?;
    let known = Vec::from_iter(facts.iter().rev().map(|fact| fact.words.as_str())).join(" and ");
    let place = if known.is_empty() {
        String::new()
    } else {
        format!("{known} here, so ")
    };
    let [old_text, new_text] = texts.map(conditions::on_one_line);
    let reason = format!("{place}`{old_text}` and `{new_text}` agree for all integers.");
    let of_facts = facts.iter().flat_map(|fact| fact.formula.terms());
    Some((reason, terms.into_iter().chain(of_facts).collect()))
}
