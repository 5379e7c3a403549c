//! The projects in `tests/cases`, one for each kind of fault.
//!
//! Besides markers, a case may have `verdicts.tsv` with the verdict and name of every mutant,
//! `RUN` with the folder to run in and then flags, and `LINKS` with a symlink and its target on
//! each line.
//!
//! In every case, `settle` must call no mutant equivalent that a test catches. It must prove one on
//! each line that says `(proved)`.

use std::fs;

use mutants_report::{Mutant, Report, Settlement, Verdict};

use crate::known::is_like;
use crate::support::{Project, Ran, repository};

const CASES: &str = "runner/tests/cases";
const PROVED: &str = "(proved)";

macro_rules! cases {
    ($($name:ident),* $(,)?) => {
        const NAMES: &[&str] = &[$(stringify!($name)),*];
        $(#[test]
        fn $name() {
            check(&stringify!($name).replace('_', "-"));
        })*
    };
}

cases![
    binary_subprocess,
    cfg_and_build_script,
    crlf_bom_unicode,
    doctests_only,
    equivalence,
    language_2015,
    language_2021,
    language_2024,
    leftover_children,
    module_paths,
    outside_workspace,
    proc_macro_crate,
    runaways,
    strict_lints_no_std,
];

#[test]
fn every_case_has_a_test() {
    for entry in fs::read_dir(repository().join(CASES)).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(NAMES.contains(&&*name.replace('-', "_")), "{name}");
    }
}

fn check(name: &str) {
    let project = Project::copy_of(&format!("{CASES}/{name}"));
    let optional = |file| fs::read_to_string(project.path(file)).ok();
    for line in optional("LINKS").unwrap_or_default().lines() {
        let [link, target] = shlex::split(line).unwrap().try_into().unwrap();
        let link = project.path(link);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        mutants_os::symlink(target, link).unwrap();
    }
    let words = shlex::split(&optional("RUN").unwrap_or(".".into())).unwrap();
    let (folder, flags) = words.split_first().unwrap();
    project.shell(&format!("cd '{folder}'; cargo generate-lockfile"));

    let mut run = project.run("");
    run.args(flags).current_dir(project.path(folder));
    let judged = project.judge(&mut run).agrees_with(&project, folder);
    let proved = proved_with_no_tests(&project, folder, &judged.report);
    for mutant in &proved {
        assert!(mutant.verdict.is_undetected(), "{mutant:#?}");
    }
    let lines = |mutant: &Mutant| {
        judged.report.files[&mutant.file]
            .lines()
            .nth(mutant.line - 1)
    };
    let marked = judged
        .report
        .files
        .values()
        .map(|text| text.matches(PROVED).count());
    let mut found = Vec::from_iter(
        proved
            .iter()
            .filter_map(lines)
            .filter(|line| line.contains(PROVED)),
    );
    found.dedup_by_key(|line| line.as_ptr());
    assert_eq!(found.len(), marked.sum::<usize>(), "{found:#?}");
    if let Some(table) = optional("verdicts.tsv") {
        assert_eq!(differences(&table, judged.report), [""; 0]);
    }
}

/// The mutants that `settle` calls equivalent, when the report says that no test caught any.
fn proved_with_no_tests(project: &Project, folder: &str, report: &Report) -> Vec<Mutant> {
    let mut untested = report.clone();
    for mutant in untested
        .mutants
        .iter_mut()
        .filter(|mutant| mutant.verdict.is_detected())
    {
        (mutant.verdict, mutant.killed_by) = (Verdict::Missed, Vec::new());
    }
    fs::write(
        project.beside("out/report.json"),
        serde_json::to_string(&untested).unwrap(),
    )
    .unwrap();
    let mut settle = project.command(&["settle", "--budget", "0", "-o"]);
    Ran::of(
        settle
            .arg(project.beside("out"))
            .current_dir(project.path(folder)),
    )
    .exits(0);
    let settled = project
        .last_report()
        .mutants
        .into_iter()
        .zip(&report.mutants);
    let proved = settled.filter(|(now, before)| {
        assert_eq!(
            now.settled.is_some(),
            before.verdict.is_detected() || before.verdict.is_undetected()
        );
        matches!(now.settled, Some(Settlement::Equivalent { .. }))
    });
    proved.map(|(_, before)| before.clone()).collect()
}

fn differences(table: &str, report: Report) -> Vec<String> {
    let mut unlisted = report.mutants;
    let mut wrong = Vec::new();
    for (wanted, name) in table.lines().map(|row| row.split_once('\t').unwrap()) {
        let index = unlisted.iter().position(|mutant| mutant.name == name);
        let verdict = index.map(|index| unlisted.remove(index).verdict);
        if !verdict.is_some_and(|verdict| is_like(verdict, wanted)) {
            wrong.push(format!("{name}: {verdict:?}, should be {wanted}"));
        }
    }
    unlisted.retain(|mutant| mutant.verdict != Verdict::Skipped);
    wrong.extend(unlisted.iter().map(|it| format!("{}: unlisted", it.name)));
    wrong
}
