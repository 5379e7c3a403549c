//! No work is lost, and none that is stale passes for current.

use std::process::Stdio;

use super::wait_for;
use crate::known::tree;
use crate::support::{Project, Ran};

const ADDS: &str =
    "pub fn next(a: u8) -> u8 { a + 1 }\n#[test] fn adds() { assert_eq!(next(1), 2) }";

#[test]
fn a_run_that_is_killed_keeps_its_verdicts() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn first(a: u8) -> u8 { a + 1 }
        pub fn last(a: u8) -> u8 { a + 1 }
        #[test] fn adds() { assert_eq!(first(1), 2) }
        #[test] fn stalls() {
            while last(1) != 2 && std::path::Path::new(concat!(env!("BESIDE"), "/stall")).exists() {
                std::fs::write(concat!(env!("BESIDE"), "/reached"), "").unwrap();
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
        }
        "#,
    );
    project.write("../stall", "");
    let mut run = project.run("-j1 -F 'with -'");
    run.env("BESIDE", project.beside("")).stderr(Stdio::null());
    let mut running = run.spawn().unwrap();
    wait_for(&project.beside("reached"));
    running.kill().unwrap();
    running.wait().unwrap();
    std::fs::remove_file(project.beside("stall")).unwrap();
    assert_eq!(project.judge(&mut run).report.run.reused, 1);
}

#[test]
fn after_a_failed_run_the_earlier_report_is_kept_and_is_not_current() {
    let project = Project::library(ADDS);
    project.mutate(&["--preset=compat", "--shard=0/1"]).exits(0);
    let id = project.report()["mutants"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    project.write("src/lib.rs", ADDS.replace("a + 1", "a + 2"));
    project.mutate(&["--preset=compat"]).exits(4);
    for command in [
        "report --format markdown",
        "merge target/mutate -o whole",
        "accept",
    ] {
        let words = Vec::from_iter(command.split(' '));
        project
            .mutate(&words)
            .exits(1)
            .says("the last run did not finish");
    }
    project
        .mutate(&["show", &id])
        .exits(0)
        .says("the report of an earlier one");
    let earlier = "-otarget/mutate/report.earlier.json";
    project
        .mutate(&["report", "--format=markdown", earlier])
        .exits(0)
        .says("100");

    project.write("src/lib.rs", ADDS);
    project.mutate(&["--preset=compat"]).exits(0);
    assert!(!project.path("target/mutate/report.earlier.json").exists());
}

#[test]
fn a_report_folder_that_cannot_be_made_stops_the_run_before_the_build() {
    let ran = Project::library(ADDS).mutate(&["-o", "Cargo.toml/out"]);
    assert!(!ran.exits(1).says("with -o").stderr.contains("Building"));
}

#[test]
fn the_log_names_each_process_and_the_reason_for_each_reuse() {
    let project = Project::library(ADDS);
    let run = || {
        Ran::of(
            project
                .run("-F 'with -'")
                .env("CARGO_MUTATE_LOG", "debug")
                .env("TOKEN", "hush"),
        )
    };
    let first = run()
        .exits(0)
        .says("it was never run")
        .says("\"metadata\"")
        .says("\"--exact\"");
    assert!(!first.stderr.contains("hush"));
    run().says("is_reused=true");
    Ran::of(project.run("").env("CARGO_MUTATE_LOG", "loud"))
        .exits(1)
        .says("try `debug`");
}
