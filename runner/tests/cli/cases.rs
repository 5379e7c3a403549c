//! The projects in `tests/cases`, one for each kind of fault.
//!
//! Besides markers, a case may have `verdicts.tsv` with the verdict and name of every mutant,
//! `RUN` with the folder to run in and then flags, and `LINKS` with a symlink and its target on
//! each line.

use std::fs;

use mutants_report::{Report, Verdict};

use crate::known::is_like;
use crate::support::{Project, repository};

const CASES: &str = "runner/tests/cases";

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
    if let Some(table) = optional("verdicts.tsv") {
        assert_eq!(differences(&table, judged.report), [""; 0]);
    }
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
