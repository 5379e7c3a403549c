//! The verdicts of mutants whose code is not in the build.

use mutants_report::Verdict;

use super::session::Session;
use super::verdict::Decision;
use crate::build::Presence;
use crate::discover::MutantAt;

/// What the baseline shows of a mutant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// No switch could tell.
    Unknown,
    Never,
    /// A test whose runs vary enters its function.
    Possible,
    Seen,
}

/// None if the mutant is in the build, or may be.
pub fn decision(session: &Session, at: MutantAt, reach: Reach) -> Option<Decision> {
    let (sources, binaries) = (&session.context.sources, &session.binaries);
    let (site, is_expanded) = (at.get(sources), session.weaver.is_expanded(binaries, at));
    let rule = (at.function(sources)).and_then(|function| function.get(sources).rule.as_ref());
    let is_exported = rule.is_some_and(|rule| rule.is_exported);
    // A call is switched whole, so reaching it says nothing of a branch of `cfg_if!`.
    // A user of a constant may get its namesake.
    let is_seen =
        reach == Reach::Seen && (!site.is_extended || site.is_in_rule) && site.constant.is_none();
    // In an exported rule, a `cfg` speaks of the crate that expands it.
    if is_seen || is_exported && is_expanded == Some(true) {
        return None;
    }
    let (verdict, note) = match binaries
        .units
        .presence(session.context, at.file, &site.cfgs)
    {
        Presence::LeftOut => (
            Verdict::NotBuilt,
            "a `cfg` or a feature leaves this code out of the build",
        ),
        Presence::Untested => (
            Verdict::Uncovered,
            "`cargo test` does not build this target, which has no tests",
        ),
        _ if is_expanded != Some(false) || reach >= Reach::Possible => return None,
        _ if rule.is_none() => (
            Verdict::NotBuilt,
            "the macro leaves this code out of the build",
        ),
        _ if !is_exported => (Verdict::NotBuilt, "nothing in the build expands this rule"),
        // What doctests expand is not known, but what they reach is.
        _ if reach == Reach::Unknown => return None,
        // Its users do expand it, so a test should.
        _ => (
            Verdict::Uncovered,
            "nothing expands this rule, or only a doctest that does not get here",
        ),
    };
    Some(Decision::unrun(verdict, note))
}
