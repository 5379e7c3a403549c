//! Errors that a woven macro brings into the copies that call it.
//!
//! A copy that calls such a macro holds all of the macro's own copies. What is wrong with those is
//! reported there too, and is no fault of the copy around them.

use cargo_metadata::diagnostic::Diagnostic;
use mutants_engine::macros;
use mutants_engine::weave::Rung;

use super::origin::Origin;
use super::placements::{Placement, Placements};
use crate::discover::MutantAt;

/// Whether another error of the same build shows that this one may only be its echo.
/// That one is dealt with first, and this one comes back if it was none.
pub fn is_echo<'a>(
    placements: &Placements,
    (error, origin): (&Diagnostic, &Origin),
    mut all: impl Iterator<Item = (&'a Diagnostic, &'a Origin)>,
) -> bool {
    let Some((inner, _)) = origin.inside else {
        return false;
    };
    match origin.around {
        Some(outer) => all.any(|(_, other)| {
            let blamed = other.inside.filter(|_| other.around.is_none());
            blamed.is_some_and(|(blamed, _)| blamed == inner || blamed == outer)
        }),
        None => {
            all.any(|(other, elsewhere)| {
                elsewhere.inside.is_none() && other.message == error.message
            }) && calls_a_woven_macro(placements, inner)
        }
    }
}

fn calls_a_woven_macro(placements: &Placements, mutant: MutantAt) -> bool {
    let sources = &placements.context.sources;
    let (source, site) = (&sources[mutant.file], mutant.get(sources));
    let rung = match placements.of[&mutant] {
        Placement::Narrow => Rung::Narrow,
        _ => Rung::Body,
    };
    // The macro that it calls may call the woven one.
    let has_woven_rules =
        || (placements.framed.iter()).any(|function| function.get(sources).rule.is_some());
    site.function.is_some_and(|function| {
        let copied = &source.text[source.survey.enclosed(site, function, rung)];
        macros::called_in(copied).any(|name| source.definitions.has_macro(name))
            && has_woven_rules()
    })
}
