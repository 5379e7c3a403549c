//! Says when a run's results are not those that cargo-mutants would give.

use std::fs;

use mutants_report::{Report, Tally, Verdict, count};
use once_cell::sync::Lazy;
use regex::Regex;

use crate::build::Context;

/// A note for each difference that applies.
pub fn differences(context: &Context, report: &Report, caps_lints: bool) -> Vec<String> {
    let (tally, mut notes) = (Tally::of(&report.mutants), Vec::new());
    if let number @ 1.. = tally.count(Verdict::NotBuilt) {
        notes.push(format!(
            "not tested, and not in missed.txt as with cargo-mutants: {} in code that `cfg` leaves out",
            count(number, "mutant")
        ));
    }
    if let number @ 1.. = tally.count(Verdict::Flaky) {
        notes.push(format!(
            "counted as missed: {} that no test catches reliably",
            count(number, "mutant")
        ));
    }
    if !caps_lints && denies_lints(context) {
        notes.push("this project denies lints; a mutant that only breaks a lint was tested, where cargo-mutants calls it unviable".to_owned());
    }
    notes
}

fn denies_lints(context: &Context) -> bool {
    let project = &context.project;
    let manifests = (project.mutated.iter())
        .map(|&member| project.package(member).manifest_path.clone().into())
        .chain([project.root.join("Cargo.toml")]);
    let variables = ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"]
        .into_iter()
        .flat_map(std::env::var);
    let mut flags = variables.chain(fs::read_to_string(project.root.join(".cargo/config.toml")));
    let is_denial = |word: &str| {
        ["-D", "--deny", "--forbid"]
            .iter()
            .any(|it| word.starts_with(it))
    };
    flags.any(|text| text.split([' ', '"', '\'', '\x1f']).any(is_denial))
        || (context.products()).any(|(_, file)| denied_in_source(&file.text).any(can_be_broken))
        || (manifests.flat_map(fs::read_to_string)).any(|text| is_denied_in_manifest(&text))
}

fn denied_in_source(text: &str) -> impl Iterator<Item = &str> {
    static DENIAL: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r"#!?\[(?:cfg_attr\([^\]]*)?(?:deny|forbid)\(([^)]*)\)").expect("it is valid")
    });
    let lists = DENIAL.captures_iter(text).map(|it| it.extract::<1>().1[0]);
    lists.flat_map(|list| list.split(',')).map(str::trim)
}

fn is_denied_in_manifest(text: &str) -> bool {
    let manifest: serde_json::Value = toml::from_str(text).unwrap_or_default();
    let tables = [&manifest, &manifest["workspace"]].map(|it| it["lints"]["rust"].as_object());
    tables.into_iter().flatten().flatten().any(|(lint, set)| {
        let level = set.get("level").unwrap_or(set);
        (level == "deny" || level == "forbid") && can_be_broken(lint)
    })
}

/// An edit of a body cannot break a lint of another tool, or one about docs or `unsafe`.
fn can_be_broken(lint: &str) -> bool {
    let is_safe =
        lint.contains("::") || lint.starts_with("missing_") || lint.starts_with("unsafe_");
    !lint.is_empty() && !is_safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lint_that_a_mutant_can_break_counts() {
        let denies = |text| denied_in_source(text).any(can_be_broken);
        assert!(denies("#![deny(missing_docs, warnings)]"));
        assert!(denies("#![cfg_attr(test, forbid(unused))]"));
        assert!(!denies(
            "#![deny(clippy::all, missing_docs,)] #![warn(unused)]"
        ));
        assert!(is_denied_in_manifest(
            "[workspace.lints.rust]\nunused = { level = \"deny\" }"
        ));
        assert!(!is_denied_in_manifest(
            "[lints.rust]\nunsafe_code = \"forbid\"\nunused = \"warn\""
        ));
    }
}
