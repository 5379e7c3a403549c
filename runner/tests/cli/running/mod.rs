//! The main job: `cargo mutate` and `verify` on small crates, and the manual's commands.

mod attribute;
mod bad_input;
mod flags;
mod manual;
mod verdicts;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Project, repository};

/// One field of each mutant, by the mutant's name.
fn by_name(report: &Value, field: &str) -> BTreeMap<String, Value> {
    let mutants = report["mutants"].as_array().unwrap().iter();
    let entry = |mutant: &Value| {
        let name = mutant["name"].as_str().unwrap();
        (name.to_owned(), mutant[field].clone())
    };
    mutants.map(entry).collect()
}

/// The verdict of the one mutant whose name ends so.
#[track_caller]
fn verdict(report: &Value, ending: &str) -> Value {
    let mut verdicts = by_name(report, "verdict");
    verdicts.retain(|name, _| name.ends_with(ending));
    assert_eq!(verdicts.len(), 1, "{ending}: {verdicts:?}");
    verdicts.into_values().next().unwrap()
}

/// Points a copy of an example's manifest back at this repository's macro.
fn find_macro(project: &Project, manifest: &str) {
    let path = repository().join("mutants-macro");
    let text = project.read(manifest);
    project.write(
        manifest,
        text.replace("\"../../mutants-macro\"", &format!("{path:?}")),
    );
}
