//! What a run left untested that a flag would have it test.

mod conditions;
mod ignored_tests;

use std::collections::{BTreeMap, BTreeSet};

use cargo_platform::Cfg;
use mutants_report::{Cause, Unjudged, Verdict, count, some_of};

use crate::build::{Context, Presence, Units};
use crate::config::{Packages, is_target_flag};
use crate::discover::{Catalog, Entry, Member, Project};
use conditions::Obstacle;

const PACKAGES_NAMED: usize = 3;

/// Adds notes, and with a diff the changed code whose mutants have no verdict.
pub fn add_hints(catalog: &mut Catalog, context: &Context, units: &Units) {
    let (mut unjudged, mut fixable) = (Vec::new(), BTreeMap::<String, usize>::new());
    for entry in catalog.selected() {
        let mutant = &entry.mutant;
        let (cause, reason) = match mutant.verdict {
            Verdict::Flaky => (
                Cause::Flaky,
                "only a flaky test fails with its mutants".to_owned(),
            ),
            Verdict::NotBuilt => {
                let (reason, has_flag) = why_not_built(context, units, entry);
                if has_flag {
                    *fixable.entry(reason.clone()).or_default() += 1;
                }
                (Cause::NotBuilt, reason)
            }
            _ => continue,
        };
        let lines = mutant.line..=mutant.end_line;
        unjudged.push(Unjudged::new(&mutant.file, lines, cause, reason));
    }
    if catalog.run.changed_lines_only {
        catalog.unjudged.extend(unjudged);
    } else {
        let note =
            |(reason, number)| format!("not built: {}, where {reason}", count(number, "mutant"));
        catalog.notes.extend(fixable.into_iter().map(note));
    }
    catalog.notes.extend(other_members(catalog, context));
    let has_survivors = catalog
        .selected()
        .any(|it| it.mutant.verdict.is_undetected());
    if has_survivors && !names_targets(&context.project) {
        catalog.notes.extend(ignored_tests::notes(context, units));
    }
}

/// And whether a flag would change that.
fn why_not_built(context: &Context, units: &Units, entry: &Entry) -> (String, bool) {
    let (project, file) = (&context.project, &context.sources[entry.at.file]);
    let predicates = [
        &file.inherited.cfgs[..],
        &entry.at.get(&context.sources).cfgs,
    ]
    .concat();
    let found = file.owners.iter().find_map(|&member| {
        let obstacle = Obstacle::among(&predicates, &options(context, units, member))?;
        Some((obstacle.explained(project, member), obstacle.has_flag()))
    });
    // If its file is built, a macro has left it out, and the verdict's note says how.
    let presence = units.presence(context, entry.at.file, &[]);
    let otherwise = match &entry.mutant.note {
        Some(note) if !matches!(presence, Presence::LeftOut) => note.as_str(),
        _ => "the run's flags leave its target out of the build",
    };
    found.unwrap_or((otherwise.to_owned(), false))
}

/// The `cfg` options of each crate that was built from a package.
fn options<'a>(context: &Context, units: &'a Units, member: Member) -> Vec<&'a [Cfg]> {
    let targets = context.project.package(member).targets.iter();
    let roots = targets.filter_map(|target| dunce::canonicalize(&target.src_path).ok());
    let sources = roots.filter_map(|root| context.sources.iter().position(|it| it.path == root));
    sources.flat_map(|root| units.options_of(root)).collect()
}

fn other_members(catalog: &Catalog, context: &Context) -> Option<String> {
    let project = &context.project;
    let (mut number, mut users) = (0, BTreeSet::new());
    let mut by_file = BTreeMap::<usize, usize>::new();
    for entry in catalog
        .selected()
        .filter(|it| it.mutant.verdict == Verdict::Uncovered)
    {
        *by_file.entry(entry.at.file).or_default() += 1;
    }
    for (file, uncovered) in by_file {
        let owners = &context.sources[file].owners;
        let others = &project.dependents(owners) - &project.judges(owners);
        number += if others.is_empty() { 0 } else { uncovered };
        users.extend(others);
    }
    let is_chosen = project.config.cargo.judges != Packages::Default;
    (number > 0 && !is_chosen).then(|| {
        format!(
            "the tests of {} may reach {} that no test of its own package does; add --test-workspace, or --test-package for each package",
            some_of(&project.names(&users), PACKAGES_NAMED),
            count(number, "uncovered mutant"),
        )
    })
}

fn names_targets(project: &Project) -> bool {
    (project.config.cargo.flags.iter()).any(|flag| is_target_flag(flag))
}
