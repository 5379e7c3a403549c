use mutants_report::{Reason, Test, Verdict, Why};

use super::fixture::{SOURCE, conclude, concluding, full_of_markup, report_of, sample};
use crate::support::{Project, Ran};

#[test]
fn survivors_are_snippets_by_function_and_an_untested_function_is_one_finding() {
    let expected = "\
below in src/lib.rs: 1 of 2 mutants undetected

missed[b100]: replace < with <= in below
 --> src/lib.rs:6:7
  |
6 |     a < b
  |       ^ changed to `<=`
  |
  = note: 1 test ran and did not notice: tests::below

scale in src/lib.rs: 2 of 2 mutants undetected

uncovered[c100]: no test reaches any of 2 mutants in scale
  --> src/lib.rs:10:7
   |
10 |     a * 2
   |       ^ never run

       Scope all code in sample
     Mutants 6: 1 caught, 1 timeout, 1 missed, 2 uncovered, 1 unviable
       Score 40.0% (2 of 5 detected)
        Time 1.5 s, 1 build
";
    assert_eq!(
        conclude(&Project::empty(), &sample(), &[]).exits(2).stdout,
        expected
    );
}

#[test]
fn many_survivors_get_a_line_each_and_show_gives_their_snippets() {
    let (project, mut report) = (Project::empty(), sample());
    report.mutants = vec![report.mutants[2].clone(); 26];
    report.mutants[0].note = Some("a test called exit(0)".to_owned());
    let line = "  missed[b100] src/lib.rs:6:7: replace < with <= in below\n";
    let ran = conclude(&project, &report, &[]).says(&format!(
        "below in src/lib.rs: 26 of 26 mutants undetected\n{line}    a test called exit(0)\n{line}"
    ));
    assert_eq!(ran.stdout.matches(line).count(), 26);
    let shown = project.mutate(&["show"]).exits(0).says("Score 0.0%").stdout;
    assert_eq!(shown.matches("changed to `<=`").count(), 26);
}

#[test]
fn line_ends_and_a_byte_order_mark_do_not_change_a_snippet() {
    let shown = |source: &str| {
        let edit = ["sum", "pub", ""];
        let report = report_of(
            source,
            vec![super::fixture::mutant("a1", source, edit, Verdict::Missed)],
        );
        conclude(&Project::empty(), &report, &[])
            .says("^^^ deleted")
            .stdout
    };
    assert_eq!(
        shown(&format!("\u{feff}{}", SOURCE.replace('\n', "\r\n"))),
        shown(SOURCE)
    );
}

#[test]
fn advice_notes_and_flaky_tests_are_shown() {
    let mut report = sample();
    report.mutants[2].why = Some(Why {
        reason: Reason::NotInfected,
        advice: "the operands were never equal".to_owned(),
        samples: vec!["1 < 2".to_owned()],
    });
    report.notes.push("src/old.rs was left alone".to_owned());
    report.tests.push(Test {
        name: "tests::dice".into(),
        flaky: true,
        ..Test::default()
    });
    conclude(&Project::empty(), &report, &[])
        .says("= note: not-infected: the operands were never equal")
        .says("= note: values seen: 1 < 2")
        .says("note: src/old.rs was left alone")
        .says("1 flaky test failed with no mutant active: tests::dice");
}

#[test]
fn colour_can_be_forced_and_no_color_wins() {
    let project = Project::empty();
    let mut command = concluding(&project, &sample(), &[]);
    command.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
    assert!(Ran::of(&mut command).stdout.contains('\x1b'));
    assert!(
        !Ran::of(command.env("NO_COLOR", "1"))
            .exits(2)
            .stdout
            .contains('\x1b')
    );
}

#[test]
fn users_text_steers_neither_a_terminal_nor_the_actions_runner() {
    let project = Project::empty();
    for mut command in [
        concluding(&project, &full_of_markup(), &[]),
        project.command(&["show", "d1"]),
    ] {
        command
            .env("GITHUB_ACTIONS", "true")
            .env("CLICOLOR_FORCE", "1");
        let stdout = Ran::of(&mut command).says("␛[2J").stdout;
        assert!(!stdout.contains("\x1b[2J") && !stdout.contains('\0'));
        for line in stdout
            .lines()
            .filter(|line| !line.starts_with("::warning file="))
        {
            assert!(
                !line.trim_start().starts_with("::") && !line.contains("##["),
                "{line}"
            );
        }
    }
}

#[test]
fn under_actions_annotations_are_automatic_and_json_stays_clean() {
    let project = Project::empty();
    let annotation = "::warning file=src/lib.rs,line=6,";
    let run = |flags| {
        Ran::of(concluding(&project, &sample(), flags).env("GITHUB_ACTIONS", "true")).exits(2)
    };
    assert!(run(&[]).stdout.contains(annotation));
    assert_eq!(run(&["--json"]).says(annotation).json(), project.report());
}

#[test]
fn the_minimum_score_decides_the_exit_code() {
    let project = Project::empty();
    conclude(&project, &sample(), &["--min-score", "40"]).exits(0);
    conclude(&project, &sample(), &["--min-score", "40.1%"])
        .exits(2)
        .says("40.0% is below the minimum of 40.1%");
    for bad in ["101", "NaN", "high"] {
        conclude(&project, &sample(), &["--min-score", bad])
            .exits(1)
            .says("from 0 to 100");
    }
}

#[test]
fn a_score_is_never_rounded_up_to_100() {
    let mut report = sample();
    report.mutants = [
        vec![report.mutants[0].clone(); 2999],
        vec![report.mutants[2].clone()],
    ]
    .concat();
    conclude(&Project::empty(), &report, &["--min-score", "100"])
        .exits(2)
        .says("Score 99.9%");
}

#[test]
fn a_run_with_no_mutants_passes_and_says_so() {
    let report = report_of(SOURCE, Vec::new());
    conclude(&Project::empty(), &report, &["--min-score", "80"])
        .exits(0)
        .says("nothing was tested");
}

#[test]
fn an_interrupted_run_never_passes() {
    let mut report = sample();
    report.mutants[2].verdict = Verdict::Pending;
    conclude(&Project::empty(), &report, &["--min-score", "0"])
        .exits(130)
        .says("1 mutant pending");
}
