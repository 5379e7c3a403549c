use mutants_report::{Report, Shard, Test};

use super::fixture::{sample, save};
use crate::support::Project;

fn shard(text: &str) -> Report {
    let (mut report, shard) = (sample(), text.parse::<Shard>().unwrap());
    let total = report.mutants.len();
    let numbered = report.mutants.into_iter().enumerate();
    report.mutants = numbered
        .filter(|(at, _)| shard.holds(*at, total))
        .map(|(_, mutant)| mutant)
        .collect();
    report.run.shard = Some(shard);
    report
}

#[test]
fn shards_in_any_order_give_the_whole_run() {
    let project = Project::empty();
    for index in 0..4 {
        let mut report = shard(&format!("{index}/4"));
        report.notes.push("Every shard says this.".to_owned());
        report.tests.push(Test {
            name: "dice".into(),
            flaky: index == 2,
            ..Test::default()
        });
        save(&project, &index.to_string(), &report);
    }
    let ran = project
        .mutate(&["merge", "3", "1", "0/report.json", "2", "--json"])
        .exits(2);
    let whole: Report = serde_json::from_value(ran.json()).unwrap();
    assert_eq!(
        (whole.mutants, whole.files),
        (sample().mutants, sample().files)
    );
    assert_eq!(
        (whole.run.shard, whole.run.builds, whole.notes.len()),
        (None, 4, 1)
    );
    assert!(matches!(whole.tests[..], [Test { flaky: true, .. }]));
}

#[test]
fn a_missing_repeated_or_foreign_shard_is_refused() {
    let project = Project::empty();
    let mut foreign = shard("1/2");
    foreign.run.selection = "other sources".to_owned();
    for (folder, report) in [
        ("first", shard("0/2")),
        ("second", shard("1/2")),
        ("third", shard("1/3")),
        ("foreign", foreign),
        ("whole", sample()),
    ] {
        save(&project, folder, &report);
    }
    for (folders, message) in [
        (&["second"][..], "shard 0/2 is missing"),
        (&["first", "second", "first"], "shard 0/2 is given twice"),
        (
            &["first", "foreign"],
            "first and foreign are shards of different runs",
        ),
        (&["first", "third"], "different runs"),
        (&["first", "whole"], "whole is not the report of a shard"),
        (&["first", "absent"], "absent/report.json does not exist"),
    ] {
        project
            .mutate(&[&["merge", "-o", "out"], folders].concat())
            .exits(1)
            .says(message);
    }
    assert!(!project.path("out").exists());
}
