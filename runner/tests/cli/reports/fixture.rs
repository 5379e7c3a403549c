//! Reports made without running anything, and git.

use std::process::Command;

use mutants_report::{FORMAT, Mutant, MutantId, Report, Run, Shard, Verdict};

use crate::support::{Project, Ran};

pub const SOURCE: &str = "\
pub fn sum(a: u8, b: u8) -> u8 {
    a + b
}

pub fn below(a: u8, b: u8) -> bool {
    a < b
}

pub fn scale(a: u8) -> u8 {
    a * 2
}
";

/// These check `sum`, check `below` but for its boundary, and never call `scale`.
pub const TESTS: &str = "\
#[test]
fn adds() {
    assert_eq!(sum(3, 2), 5);
}

#[test]
fn compares() {
    assert!(below(1, 2) && !below(2, 1));
}
";

/// Text that means something in HTML, XML, Markdown, a terminal or a CI log.
pub const MARKUP: &str =
    "</script><img src=x> ]]> <!-- ``` [a](b) ##[error] 100% \x1b[2J\0\u{ffff}\n::error::x";

/// The mutant that replaces the first `original` in `source`.
pub fn mutant(
    id: &str,
    source: &str,
    [function, original, replacement]: [&str; 3],
    verdict: Verdict,
) -> Mutant {
    let start = source.find(original).unwrap();
    let position = |offset: usize| {
        let before = source[..offset].trim_start_matches('\u{feff}');
        let last = before.rsplit('\n').next().unwrap();
        (before.matches('\n').count() + 1, last.chars().count() + 1)
    };
    let ((line, column), (end_line, end_column)) =
        (position(start), position(start + original.len()));
    let tests =
        |ran: bool| Vec::from_iter(ran.then(|| format!("tests::{function}").as_str().into()));
    Mutant {
        id: MutantId(id.to_owned()),
        name: format!(
            "src/lib.rs:{line}:{column}: replace {original} with {replacement} in {function}"
        ),
        file: "src/lib.rs".to_owned(),
        line,
        column,
        end_line,
        end_column,
        bytes: start..start + original.len(),
        function: Some(function.to_owned()),
        operator: "binary".to_owned(),
        original: original.to_owned(),
        replacement: replacement.to_owned(),
        verdict,
        killed_by: tests(verdict.is_detected()),
        reached_by: tests(verdict.is_detected() || verdict == Verdict::Missed),
        ..Mutant::default()
    }
}

pub fn report_of(source: &str, mutants: Vec<Mutant>) -> Report {
    Report {
        format: FORMAT,
        run: Run {
            scope: "all code in sample".to_owned(),
            builds: 1,
            seconds: 1.5,
            ..Run::default()
        },
        mutants,
        files: [("src/lib.rs".to_owned(), source.to_owned())].into(),
        ..Report::default()
    }
}

/// A tested function, a weakly tested one and an untested one: 2 of 5 detected.
pub fn sample() -> Report {
    let mut mutants = vec![
        mutant("a100", SOURCE, ["sum", "+", "-"], Verdict::Caught),
        mutant("a200", SOURCE, ["sum", "a + b", "()"], Verdict::Unviable),
        mutant("b100", SOURCE, ["below", "<", "<="], Verdict::Missed),
        mutant("b200", SOURCE, ["below", "<", ">"], Verdict::Timeout),
        mutant("c100", SOURCE, ["scale", "*", "+"], Verdict::Uncovered),
        mutant("c200", SOURCE, ["scale", "*", "/"], Verdict::Uncovered),
    ];
    mutants[0].output = Some("attempt to subtract with overflow".to_owned());
    report_of(SOURCE, mutants)
}

/// One survivor, with `MARKUP` wherever a user's text can stand.
pub fn full_of_markup() -> Report {
    let source = format!("let text = \"{MARKUP}\";\n");
    let mut survivor = mutant(
        "d100",
        &source,
        [MARKUP, MARKUP, &MARKUP.repeat(2)],
        Verdict::Missed,
    );
    survivor.note = Some(MARKUP.to_owned());
    survivor.output = Some(MARKUP.to_owned());
    let mut report = report_of(&source, vec![survivor]);
    report.notes.push(MARKUP.to_owned());
    report.run.scope = MARKUP.to_owned();
    report
}

pub fn save(project: &Project, folder: &str, report: &Report) {
    project.write(
        &format!("{folder}/report.json"),
        serde_json::to_string(report).unwrap(),
    );
}

/// A project whose last run gave `report`.
pub fn after(report: &Report) -> Project {
    let project = Project::empty();
    save(&project, "target/mutate", report);
    project
}

/// The command that ends a run with these verdicts: merging a run's only shard.
pub fn concluding(project: &Project, report: &Report, flags: &[&str]) -> Command {
    let mut report = report.clone();
    report.run.shard = Some(Shard { index: 0, count: 1 });
    save(project, "shard", &report);
    project.command(&[&["merge", "shard"], flags].concat())
}

pub fn conclude(project: &Project, report: &Report, flags: &[&str]) -> Ran {
    Ran::of(&mut concluding(project, report, flags))
}

#[track_caller]
pub fn git(project: &Project, arguments: &[&str]) -> String {
    let mut command = Command::new("git");
    project.enter(&mut command);
    command.env("GIT_CONFIG_GLOBAL", "/dev/null");
    command.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
    Ran::of(command.args(arguments)).exits(0).stdout
}

pub fn commit(project: &Project) {
    git(project, &["add", "--all"]);
    git(project, &["commit", "--allow-empty", "--message", "Change"]);
}

pub fn start_repository(project: &Project) {
    project.write(".gitignore", "target\nCargo.lock\n");
    git(project, &["init", "--initial-branch", "main"]);
    commit(project);
}
