//! Files of tests that `cargo test` does not run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cargo_metadata::Target;
use mutants_report::some_of;
use once_cell::sync::Lazy;
use regex::Regex;

use super::conditions::Obstacle;
use super::options;
use crate::build::{Context, Units};
use crate::discover::{Member, SourceFile};

const FILES_NAMED: usize = 3;

pub fn notes(context: &Context, units: &Units) -> Vec<String> {
    let (project, mut notes) = (&context.project, Vec::new());
    for &member in &project.tested {
        for target in project
            .package(member)
            .targets
            .iter()
            .filter(|it| it.is_test())
        {
            let real = dunce::canonicalize(&target.src_path).unwrap_or_default();
            let file = context.sources.iter().find(|file| file.path == real);
            notes.extend(file.and_then(|file| of_target(context, units, member, target, file)));
        }
    }
    let packages = project.tested.iter().map(|&member| project.folder(member));
    let is_virtual = project
        .members()
        .all(|it| project.folder(it) != project.root);
    let folders = BTreeSet::from_iter(packages.chain(is_virtual.then_some(&*project.root)));
    let strays = folders
        .into_iter()
        .flat_map(|folder| strays(context, &folder.join("tests")));
    let names = strays.map(|path| pathdiff::diff_paths(&path, &project.root).unwrap_or(path));
    let names = Vec::from_iter(names.map(|path| path.to_string_lossy().replace('\\', "/")));
    notes.extend((!names.is_empty()).then(|| {
        format!(
            "cargo ignores the tests in {}; name each file in a [[test]] table of a package's Cargo.toml, or in a `mod` of another test",
            some_of(&names, FILES_NAMED)
        )
    }));
    notes
}

fn of_target(
    context: &Context,
    units: &Units,
    member: Member,
    target: &Target,
    file: &SourceFile,
) -> Option<String> {
    static GATE: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"(?m)^\u{feff}?#!\[cfg\(([^\]]*)\)\]").expect("it is valid"));
    let name = &file.name;
    if !target.test {
        let advice = "add `-- --tests --test";
        let note = format!(
            "{name} has `test = false`, so its tests did not run; {advice} {}`",
            target.name
        );
        return has_tests(&file.text).then_some(note);
    }
    let mut predicates = file.inherited.cfgs.clone();
    predicates.extend(GATE.captures_iter(&file.text).map(|it| it[1].to_owned()));
    let obstacle = Obstacle::among(&predicates, &options(context, units, member))?;
    let reason = obstacle.explained(&context.project, member);
    (obstacle.has_flag()).then(|| format!("the tests in {name} did not run: {reason}"))
}

/// A folder with a manifest is a sample project, and a file that a test names is its input.
fn strays(context: &Context, folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    let own = entries.filter_entry(|entry| !entry.path().join("Cargo.toml").exists());
    let is_stray = |path: &PathBuf| {
        let inner = path.strip_prefix(folder).unwrap_or(path);
        let top = inner.iter().next().unwrap_or_default().to_string_lossy();
        let is_named = |file: &SourceFile| {
            [format!("tests/{top}"), format!("\"{top}")]
                .iter()
                .any(|it| file.text.contains(it))
        };
        let real = dunce::canonicalize(path).unwrap_or_default();
        path.extension() == Some("rs".as_ref())
            && context.sources.iter().all(|file| file.path != real)
            && std::fs::read_to_string(path).is_ok_and(|text| has_tests(&text))
            && !context.sources.iter().any(is_named)
    };
    let paths = own.flatten().map(walkdir::DirEntry::into_path);
    paths.filter(is_stray).collect()
}

fn has_tests(text: &str) -> bool {
    text.contains("#[test]") || text.contains("::test]")
}
