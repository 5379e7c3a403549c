//! Errors of which rustc reports one for each function, so that each would cost a round of its own.

use cargo_metadata::diagnostic::Diagnostic;
use once_cell::sync::Lazy;
use regex::Regex;

use super::placements::{Placement, Placements};
use crate::build::diagnostics::code;
use crate::discover::MutantAt;

pub const BRANCHES_DIFFER: &str = "incompatible types";
const AMBIGUOUS: &[&str] = &["E0282", "E0283"];

/// The other copies of a body whose errors this one may hide, and where they go.
/// `placement` is where the error sends its own mutant.
pub fn demotions(
    placements: &Placements,
    (mutant, placement): (MutantAt, &Placement),
    error: &Diagnostic,
) -> Vec<(MutantAt, Placement)> {
    let sources = &placements.context.sources;
    let copies_body = |mutant: &MutantAt| placements.of[mutant] == Placement::Body;
    let Some(function) = mutant.function(sources).filter(|_| copies_body(&mutant)) else {
        return Vec::new();
    };
    let others = || {
        let all = placements.switched_in(function).into_iter();
        all.filter(|other| *other != mutant && copies_body(other))
    };
    let is_about_closures = error.message.contains(BRANCHES_DIFFER)
        && (error.children.iter()).any(|note| note.message.starts_with("no two "));
    if is_about_closures {
        // No copy can return the original's closure.
        return others().map(|it| (it, Placement::Rebuild)).collect();
    }
    let (own, is_ambiguous) = (
        mutant.get(sources),
        code(error).is_some_and(|it| AMBIGUOUS.contains(&it)),
    );
    if !(is_ambiguous && own.replaces_body()) {
        return Vec::new();
    }
    let has_same_types = |other: &MutantAt| {
        let other = other.get(sources);
        other.replaces_body() && differs_only_in_values(&other.replacement, &own.replacement)
    };
    let same = others().filter(has_same_types);
    same.map(|it| (it, placement.clone())).collect()
}

/// For two values that stand for a body. Type inference cannot tell such apart.
fn differs_only_in_values(one: &str, other: &str) -> bool {
    static ONE: Lazy<Regex> = Lazy::new(|| Regex::new(r"\b1\b").expect("it is valid"));
    static TRUE: Lazy<Regex> = Lazy::new(|| Regex::new(r"\btrue\b").expect("it is valid"));
    let shape = |code| {
        TRUE.replace_all(&ONE.replace_all(code, "0"), "false")
            .into_owned()
    };
    // What is in `Err` is the user's own code, where a number may pick a field.
    !one.contains("Err(") && shape(one) == shape(other)
}

#[cfg(test)]
mod tests {
    use super::differs_only_in_values;

    #[test]
    fn only_numbers_and_truth_values_may_differ() {
        let same = |other| differs_only_in_values("(Id1::from(0), true, 0.0)", other);
        assert!(same("(Id1::from(1), false, 1.0)"));
        let others = [
            "(Id0::from(0), true, 0.0)",
            "(Id1::new(0), true, 0.0)",
            "(Id1::from(-1), true, 0.0)",
            "(Id1::from(true), true, 0.0)",
            "(Id1::from(0), true, 0)",
        ];
        assert!(!others.into_iter().any(same));
        assert!(!differs_only_in_values("Err(P.0)", "Err(P.1)"));
    }
}
