use mutants_report::{Report, Verdict};

use super::fixture::{after, commit, conclude, git, sample, save, start_repository};
use crate::support::Project;

const FILE: &str = ".cargo/mutate-accepted.txt";

fn accept(project: &Project, report: &Report, flags: &[&str]) -> Vec<String> {
    save(project, "target/mutate", report);
    project.mutate(&[&["accept"], flags].concat()).exits(0);
    project
        .read(FILE)
        .lines()
        .skip(1)
        .map(str::to_owned)
        .collect()
}

#[test]
fn only_new_survivors_fail_a_run() {
    let (project, mut report) = (Project::empty(), sample());
    assert_eq!(
        accept(&project, &report, &[]),
        [
            "b100 src/lib.rs: below: replace < with <=",
            "c100 src/lib.rs: scale: replace * with +",
            "c200 src/lib.rs: scale: replace * with /",
        ]
    );
    conclude(&project, &report, &[])
        .exits(0)
        .says("Accepted 3 survivors, not shown; 0 new");
    conclude(&project, &report, &["--min-score", "50"]).exits(2);

    report.mutants[0].verdict = Verdict::Missed;
    let ran = conclude(&project, &report, &["--min-score", "0"])
        .exits(2)
        .says("missed[a100]");
    assert!(!ran.stdout.contains("b100"));
}

#[test]
fn what_is_detected_leaves_the_file_and_comments_stay_with_their_entries() {
    let (project, mut report) = (Project::empty(), sample());
    project.write(
        FILE,
        "\u{feff}# Equivalent.\r\nc100 z\r\n\r\n# To do.\r\nb100 y\r\nc100 z",
    );
    report.mutants[2].verdict = Verdict::Caught;
    conclude(&project, &report, &[]).says("the tests now detect 1 accepted mutant");
    assert_eq!(
        accept(&project, &report, &[]),
        [
            "c200 src/lib.rs: scale: replace * with /",
            "# Equivalent.",
            "c100 z"
        ]
    );
}

#[test]
fn a_run_of_part_of_the_code_removes_nothing_unless_asked() {
    let (project, mut report) = (Project::empty(), sample());
    let whole = accept(&project, &report, &[]);
    report.mutants.truncate(4);
    assert_eq!(accept(&project, &report, &[]), whole);
    assert_eq!(accept(&project, &report, &["--prune"]), whole[..1]);
}

#[test]
fn named_survivors_can_be_accepted_alone() {
    let project = Project::empty();
    assert_eq!(accept(&project, &sample(), &["b1", "b100"]).len(), 1);
    project
        .mutate(&["accept", "a1"])
        .exits(1)
        .says("a100 is caught");
}

#[test]
fn branches_that_accept_in_different_functions_merge() {
    let project = Project::empty();
    accept(&project, &sample(), &["c1"]);
    start_repository(&project);
    git(&project, &["branch", "other"]);
    for (branch, id) in [("other", "b1"), ("main", "c2")] {
        git(&project, &["switch", branch]);
        accept(&project, &sample(), &[id]);
        commit(&project);
    }
    git(&project, &["merge", "--no-edit", "other"]);
    conclude(&project, &sample(), &[]).exits(0);
}

#[test]
fn a_bad_file_is_named_and_nothing_is_lost() {
    let project = after(&sample());
    let conflicted = "b100 x\n<<<<<<< HEAD\n";
    project
        .write(FILE, conflicted)
        .mutate(&["accept"])
        .exits(1)
        .says("line 2");
    assert_eq!(project.read(FILE), conflicted);
    conclude(&project, &sample(), &["-o", "kept"])
        .exits(1)
        .says("<<<<<<< HEAD");
    assert!(project.read("kept/report.json").contains("b100"));
}

#[test]
fn another_file_can_be_named() {
    let project = after(&sample());
    conclude(&project, &sample(), &["--accepted", "known"])
        .exits(1)
        .says("accepted file known");
    project.mutate(&["accept", "--accepted", "known"]).exits(0);
    conclude(&project, &sample(), &["--accepted", "known"]).exits(0);
    conclude(&project, &sample(), &[]).exits(2);
}
