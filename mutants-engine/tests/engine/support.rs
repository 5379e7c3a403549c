//! Source in, mutants out.

use mutants_engine::operators::Preset;
use mutants_engine::weave::{Plan, PlannedSwitch, Rung};
use mutants_engine::{Definitions, Edition, Mutant, Source, Survey};

#[track_caller]
pub fn survey_in(edition: Edition, preset: Preset, text: &str) -> Survey {
    Survey::of(&Source::parse(text, edition).unwrap(), preset, &[])
}

#[track_caller]
pub fn survey(preset: Preset, text: &str) -> Survey {
    survey_in(Edition::E2024, preset, text)
}

/// With the extended set of mutants.
#[track_caller]
pub fn extended_in(edition: Edition, preset: Preset, text: &str) -> Survey {
    let project = Definitions::default();
    let source = Source::parse(text, edition).unwrap().extended(&project);
    Survey::of(&source, preset, &[])
}

/// The descriptions of the mutants that would be run.
#[track_caller]
pub fn listed(preset: Preset, text: &str) -> Vec<String> {
    let mutants = survey(preset, text).mutants.into_iter();
    mutants
        .filter(|m| m.left_alone.is_none())
        .map(|m| m.description)
        .collect()
}

pub const LEAD: &str = "fn f(a: u8, b: u8) -> u8 { ";

pub fn function(body: &str) -> String {
    format!("{LEAD}{body} }}")
}

/// Each mutant of a function with this body, after the body that it makes.
#[track_caller]
pub fn mutants_of(preset: Preset, body: &str) -> Vec<(String, Mutant)> {
    let text = function(body);
    let bytes = LEAD.len()..LEAD.len() + body.len();
    let mutants = survey(preset, &text).mutants.into_iter();
    mutants
        .map(|m| (m.applied(&text, bytes.clone()), m))
        .collect()
}

/// Switches every mutant that has a rung. A function's slot is followed by its mutants'.
pub fn plan(survey: &Survey, mut rung: impl FnMut(&Mutant) -> Option<Rung>) -> Plan {
    let (mut plan, mut slots) = (Plan::default(), 0..);
    for function in 0..survey.functions.len() {
        if !survey.functions[function].is_weavable {
            continue;
        }
        plan.frames.insert(function, slots.next().unwrap());
        for (mutant, found) in survey.mutants.iter().enumerate() {
            let is_run = found.left_alone.is_none() && found.unviable.is_none();
            if found.function == Some(function)
                && is_run
                && let Some(rung) = rung(found).and_then(|rung| survey.rung(found, rung))
            {
                let slot = slots.next().unwrap();
                plan.switches.push(PlannedSwitch {
                    mutant,
                    function,
                    slot,
                    rung,
                });
            }
        }
    }
    plan
}
