//! Which mutants the errors of a woven build send down a rung.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use cargo_metadata::diagnostic::Diagnostic;
use mutants_engine::ConstantKind;
use mutants_engine::weave::{RUNTIME, Rung, Tag};

use super::cascade::Cascades;
use super::hidden::BRANCHES_DIFFER;
use super::origin::Locator;
use super::placements::{Placement, Placements};
use super::{evaluated, expansions, hidden};
use crate::build::diagnostics::{self, code};
use crate::build::{BuildDir, Instrumented, Instrumenter};
use crate::discover::{FunctionAt, MutantAt};

/// Errors in a copy that the switch around it cannot have caused: an operator, trait, method, field,
/// name or arm is missing, or the code is not allowed where it stands.
const OWN_FAULTS: &[&str] = &[
    "E0004", "E0015", "E0063", "E0277", "E0368", "E0369", "E0425", "E0433", "E0571", "E0599",
    "E0600", "E0614", "E0696",
];
/// Errors that any copy has if a macro in it defines an `impl` or another item that must be unique.
const DUPLICATES: &[&str] = &["E0034", "E0119", "E0152", "E0428", "E0592"];
const MISMATCH: &str = "E0308";
const FAILED_EVALUATION: &str = "E0080";

impl Instrumenter for Placements<'_> {
    fn instrument(&mut self) -> anyhow::Result<HashMap<usize, Instrumented>> {
        Ok(self.woven(None))
    }

    fn blame(&mut self, dir: &BuildDir, errors: &[Diagnostic]) -> bool {
        demote(self, dir, errors)
    }
}

/// Tells whether anything moved.
fn demote(placements: &mut Placements, dir: &BuildDir, errors: &[Diagnostic]) -> bool {
    let sources = &placements.context.sources;
    let (mut demotions, mut found_evaluated, mut untagged) =
        (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
    let (mut locator, mut opaque) = (Locator::new(placements, dir), Vec::new());
    let origins = Vec::from_iter(errors.iter().map(|error| locator.origin(error)));
    let cascades = Cascades::of(placements, &origins);
    for (error, origin) in errors.iter().zip(&origins) {
        if evaluates_a_switch(error) && !matches!(origin.inside, Some((_, Tag::SameValue(_)))) {
            let functions = origin.places.iter().map(|(function, _)| *function);
            found_evaluated.extend(functions.filter(|it| it.get(sources).may_be_evaluated()));
        } else if expansions::is_echo(placements, (error, origin), errors.iter().zip(&origins)) {
            continue;
        } else if let Some((mutant, Tag::SameValue(_))) = origin.inside
            && placements.of[&mutant] == Placement::AtUses
            && !is_out_of_bounds(error)
        {
            opaque.push(mutant);
        } else if let Some(outer) = origin.around {
            // Only the two together fail, so the edit of the caller must be tried by itself.
            demotions.push((outer, Placement::Rebuild));
        } else if let Some((mutant, tag)) = origin.inside {
            if !cascades.may_reach(placements, mutant) {
                let placement = placement_after(placements, mutant, tag, error);
                demotions.extend(hidden::demotions(placements, (mutant, &placement), error));
                demotions.push((mutant, placement));
            } else if !mutant.get(sources).has_sealed_switch() {
                // A sealed switch harms no other, so it waits for the next round.
                demotions.push((mutant, placements.below(mutant)));
            }
        } else if !origin.involved.is_empty() {
            demotions.extend(
                origin
                    .involved
                    .iter()
                    .map(|&mutant| (mutant, placements.below(mutant))),
            );
        } else if let Some((function, _)) = origin.likeliest_place(sources) {
            let lines = origin
                .places
                .iter()
                .filter(|(other, _)| other == function)
                .map(|(_, lines)| lines.clone());
            untagged.entry(*function).or_default().extend(lines);
        }
    }
    let mut unwoven = evaluated::with_callees(placements.context, found_evaluated);
    // An error in a copy often drags others behind it.
    for function in demotions
        .iter()
        .filter_map(|(mutant, _)| mutant.function(sources))
    {
        untagged.remove(&function);
    }
    for (function, lines) in untagged {
        let suspects = suspects(placements, function, &lines);
        unwoven.extend(suspects.is_empty().then_some(function));
        demotions.extend(
            suspects
                .into_iter()
                .map(|mutant| (mutant, placements.below(mutant))),
        );
    }
    // A copy that variants share may fail just because it picks one at run time.
    let mut tables = Vec::new();
    demotions.retain(|(mutant, placement)| {
        let is_own = matches!(placement, Placement::Unviable(_));
        let table = placements.listed(*mutant).filter(|_| !is_own);
        tables.extend(table);
        table.is_none()
    });
    let mut has_moved = false;
    for mutant in opaque {
        has_moved |= placements.mark_opaque(mutant);
    }
    for table in tables {
        has_moved |= placements.unlist(table);
    }
    for (mutant, placement) in demotions {
        has_moved |= placements.demote(mutant, placement);
    }
    unwoven.into_iter().fold(has_moved, |has_moved, function| {
        placements.unweave(function) | has_moved
    })
}

fn evaluates_a_switch(error: &Diagnostic) -> bool {
    code(error) == Some(FAILED_EVALUATION)
        && error
            .children
            .iter()
            .any(|note| note.message.contains(&format!("{RUNTIME}::")))
}

/// The check of a constant may also fail because its bytes cannot be compared.
fn is_out_of_bounds(error: &Diagnostic) -> bool {
    code(error) == Some(FAILED_EVALUATION) && says(error, "the length is 1 but the index is 1")
}

fn says(error: &Diagnostic, text: &str) -> bool {
    let labels = error.spans.iter().flat_map(|span| &span.label);
    labels
        .chain([&error.message])
        .any(|said| said.contains(text))
}

/// The generic arguments that a constant fails with may come from another mutant's copy.
fn fails_for_an_instance(error: &Diagnostic) -> bool {
    code(error) == Some(FAILED_EVALUATION) && says(error, "<")
}

fn placement_after(
    placements: &Placements,
    mutant: MutantAt,
    tag: Tag,
    error: &Diagnostic,
) -> Placement {
    let sources = &placements.context.sources;
    let is_inner_mismatch =
        code(error) == Some(MISMATCH) && !error.message.contains(BRANCHES_DIFFER);
    let is_fragile = mutant.function(sources).is_some_and(|function| {
        let (function, text) = (function.get(sources), &sources[mutant.file].text);
        function.is_fragile_under(mutant.get(sources))
            && !(is_inner_mismatch && function.has_one_result(text))
    });
    let is_sealed_mismatch = is_inner_mismatch && mutant.get(sources).has_sealed_switch();
    let is_associated =
        (mutant.constant(sources)).is_some_and(|it| matches!(it.kind, ConstantKind::Associated(_)));
    let is_certain = match (tag, &placements.of[&mutant]) {
        _ if error.message.starts_with("cannot find macro") => true,
        (Tag::SameValue(_), _) if is_out_of_bounds(error) => return Placement::SameValue,
        (Tag::SameValue(_), _) => return Placement::Rebuild,
        // The compiler evaluates an associated constant only where it is used, which the comparison does.
        (Tag::Value(_), _) if is_associated && code(error) == Some(FAILED_EVALUATION) => {
            return Placement::Rebuild;
        }
        (Tag::Value(_), _) => code(error).is_some(),
        (Tag::Switch(_), _) if fails_for_an_instance(error) => return Placement::Rebuild,
        (Tag::Switch(_), Placement::Narrow) => {
            is_sealed_mismatch || code(error).is_some_and(|code| OWN_FAULTS.contains(&code))
        }
        (Tag::Switch(_), Placement::Body) => {
            code(error).is_some_and(|code| !DUPLICATES.contains(&code)) && !is_fragile
        }
        (Tag::Switch(_), _) => false,
    };
    if is_certain {
        Placement::Unviable(diagnostics::text(error))
    } else {
        placements.below(mutant)
    }
}

/// For errors that name no copy: the narrow switches on their lines, or else all narrow ones, or else all.
fn suspects(
    placements: &Placements,
    function: FunctionAt,
    lines: &[RangeInclusive<usize>],
) -> Vec<MutantAt> {
    let sources = &placements.context.sources;
    let source = &sources[function.file];
    let all = placements.switched_in(function);
    let narrow: Vec<_> = all
        .iter()
        .copied()
        .filter(|mutant| placements.of[mutant] == Placement::Narrow)
        .collect();
    let is_near = |mutant: &MutantAt| {
        let switch = source.lines.spanning(&source.survey.enclosed(
            mutant.get(sources),
            function.index,
            Rung::Narrow,
        ));
        lines
            .iter()
            .any(|lines| lines.start() <= switch.end() && switch.start() <= lines.end())
    };
    let near = narrow.iter().copied().filter(is_near).collect();
    [near, narrow, all]
        .into_iter()
        .find(|mutants| !mutants.is_empty())
        .unwrap_or_default()
}
