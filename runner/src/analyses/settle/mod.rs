//! Gives each survivor a test that catches it, a proof that none can, or an account of what was tried.
//!
//! For each crate with survivors, one build has rustc check the proofs, and one holds the switches
//! and a harness that tries inputs. What that finds counts only once plain builds agree.

mod confirm;
mod crates;
mod harness;
mod patch;
mod plain;
mod risks;
mod search;
pub mod summary;

use std::collections::HashMap;

use anyhow::Result;
use cargo_metadata::Artifact;
use mutants_report::{Report, Settlement, count};

use crate::build::{BuildResult, Context, Weaver};
use crate::config::{Strategy, without_targets};
use crate::discover::{Catalog, Filter};
use crate::terminal;
use crates::Survivor;
pub use search::Effort;

const NO_TEST_PROGRAM: &str = "it is not in a library or a program that tests can call.";

/// Settles the survivors at these positions, and returns the tests as a patch.
/// The report must be of the present sources.
pub fn settle(
    mut context: Context,
    report: &mut Report,
    asked: &[usize],
    effort: Effort,
) -> Result<String> {
    if asked.is_empty() {
        return Ok(String::new());
    }
    terminal::status("Settling", &count(asked.len(), "survivor"));
    // The search needs switches, however the run judged.
    context.project.config.strategy = Strategy::Schemata;
    let Woven {
        survivors,
        texts,
        artifacts,
    } = woven(&context, report, asked)?;
    // From here on, each build names its own targets.
    let flags = &mut context.project.config.cargo.flags;
    *flags = without_targets(std::mem::take(flags));
    let context = &context;
    let subjects = crates::subjects(context, survivors);
    let (mut outcomes, mut patch) = (HashMap::new(), patch::Patch::default());
    for subject in &subjects {
        let share = subject.survivors.len() as f64 / asked.len() as f64;
        let effort = Effort {
            budget: effort.budget.mul_f64(share),
            ..effort
        };
        let risky = risks::dependencies(subject.package(context), &artifacts);
        let found = search::search(context, &texts, subject, &risky, effort)?;
        let mut confirmed = confirm::confirm(context, subject, &found.interface, found.candidates)?;
        let place = patch::Place::of(context, subject)?;
        place.name(context, &mut confirmed);
        outcomes.extend(found.outcomes);
        outcomes.extend(patch.add(context, subject, &place, &found.interface, &confirmed)?);
    }
    for &index in asked {
        let unreachable = Settlement::Open {
            tried: NO_TEST_PROGRAM.to_owned(),
        };
        report.mutants[index].settled = Some(outcomes.remove(&index).unwrap_or(unreachable));
    }
    Ok(patch.text())
}

/// What the run's own build holds.
struct Woven {
    survivors: Vec<Survivor>,
    /// By the index of each source.
    texts: HashMap<usize, String>,
    artifacts: Vec<Artifact>,
}

/// Cargo has nothing to do here if the run's build is still in the cache.
fn woven(context: &Context, report: &Report, asked: &[usize]) -> Result<Woven> {
    let (project, sources) = (&context.project, &context.sources);
    let catalog = Catalog::new(project, sources, &Filter::new(project, sources)?)?;
    let mut weaver = Weaver::new(context, &catalog)?;
    let binaries = weaver.build(&catalog)?;
    let entries: HashMap<_, _> = catalog
        .open()
        .map(|entry| (&entry.mutant.id, entry.at))
        .collect();
    let survivors = asked.iter().filter_map(|&index| {
        let at = *entries.get(&report.mutants[index].id)?;
        let result = weaver.result(&binaries, at);
        let slots = match &result {
            BuildResult::Switched(switches) => switches.iter().map(|switch| switch.slot).collect(),
            _ => Vec::new(),
        };
        Some(Survivor {
            index,
            at,
            slots,
            keeps_value: matches!(result, BuildResult::SameValue),
        })
    });
    let survivors: Vec<Survivor> = survivors.collect();
    let kept: Vec<_> = survivors.iter().map(|survivor| survivor.at).collect();
    Ok(Woven {
        survivors,
        texts: context
            .products()
            .map(|(file, _)| (file, weaver.woven_text(file, &kept)))
            .collect(),
        artifacts: binaries.build.artifacts,
    })
}
