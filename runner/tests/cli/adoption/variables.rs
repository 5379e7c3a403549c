//! A variable drops verdicts if a test may have read it, and one line says so.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use super::{COMPAT, DOUBLE, PLUS, manifest, verdict};
use crate::support::{Project, Ran};

/// Its test doubles the number that `read` gives as text.
fn reading(read: &str) -> Project {
    Project::library(&format!(
        "{DOUBLE}pub fn unused() {{ unused() }}
        #[test] fn doubles() {{ let x: u32 = {read}.trim().parse().unwrap(); assert_eq!(double(x), x + x); }}"
    ))
}

fn run(project: &Project, variables: &[(&str, &str)]) -> Ran {
    Ran::of(project.command(&[COMPAT]).envs(variables.iter().copied())).exits(2)
}

#[track_caller]
fn follows(project: &Project, name: &str) -> Ran {
    run(project, &[(name, "3")]);
    assert_eq!(verdict(project, PLUS), "caught");
    let ran = run(project, &[(name, "2")]);
    assert_eq!(verdict(project, PLUS), "missed");
    ran
}

#[test]
fn only_a_variable_that_is_read_drops_verdicts() {
    let project = reading("std::env::var(\"SAMPLE\").unwrap()");
    follows(&project, "SAMPLE")
        .says("4 earlier verdicts not reused: the environment has changed in SAMPLE,");
    let ran = run(
        &project,
        &[("SAMPLE", "2"), ("GITHUB_RUN_ID", "9"), ("TMUX_PANE", "%1")],
    );
    // The uncovered mutant needed no run, so it was spared none.
    assert!(!ran.says("4 verdicts reused").stderr.contains("not reused"));
    project.write("src/lib.rs", project.read("src/lib.rs") + "pub struct New;");
    run(&project, &[("SAMPLE", "2")]).says("not reused: code outside function bodies has changed");
}

#[test]
fn what_a_module_behind_a_macro_reads_counts() {
    let project = reading("knobs::get()");
    let declares = "macro_rules! declare { ($name:ident) => { mod $name; }; }\ndeclare!(knobs);\n";
    let get = "pub fn get() -> String { std::env::var(\"SAMPLE\").unwrap() }";
    project.write("src/lib.rs", project.read("src/lib.rs") + declares);
    project.write("src/knobs.rs", get);
    follows(&project, "SAMPLE");
}

#[test]
fn a_name_that_a_test_builds_counts() {
    follows(
        &reading("std::env::var([\"GITHUB\", \"RUN\", \"ID\"].join(\"_\")).unwrap()"),
        "GITHUB_RUN_ID",
    );
}

#[test]
fn what_a_dependency_reads_counts_and_other_ids_of_a_run_do_not() {
    let project = reading("knobs::get()");
    let get = "pub fn get() -> String { std::env::var(\"CI_JOB_ID\").unwrap() }";
    project.write(
        "Cargo.toml",
        manifest("sample", "[dependencies]\nknobs = { path = \"knobs\" }"),
    );
    project
        .write("knobs/Cargo.toml", manifest("knobs", ""))
        .write("knobs/src/lib.rs", get);

    follows(&project, "CI_JOB_ID");
    run(&project, &[("CI_JOB_ID", "2"), ("CI_PIPELINE_ID", "7")]).says("4 verdicts reused");
    project.write(
        "knobs/src/lib.rs",
        get.replace("\"CI_JOB_ID\"", "[\"CI_\", \"JOB_ID\"].concat()"),
    );
    follows(&project, "CI_JOB_ID");
}

#[test]
#[cfg(unix)]
fn what_a_child_process_reads_counts_with_a_tracer_and_without() {
    let child = "std::process::Command::new(\"sh\").arg(\"get.sh\").output().unwrap().stdout";
    let project = reading(&format!("String::from_utf8({child}).unwrap()"));
    project.write("get.sh", "echo $GITHUB_RUN_ID");
    follows(&project, "GITHUB_RUN_ID");
    for (value, expected) in [("3", "caught"), ("2", "missed")] {
        run(
            &project,
            &[("CARGO_MUTATE_TRACER", "off"), ("GITHUB_RUN_ID", value)],
        );
        assert_eq!(verdict(&project, PLUS), expected);
    }
}

#[test]
fn watch_notices_a_new_and_a_changed_settings_file() {
    let project = Project::library(DOUBLE);
    let mut command = project.command(&[COMPAT, "--watch"]);
    let mut watcher = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (stderr, (sender, received)) = (watcher.stderr.take().unwrap(), mpsc::channel());
    let lines = BufReader::new(stderr).lines().map_while(Result::ok);
    std::thread::spawn(move || lines.into_iter().try_for_each(|line| sender.send(line)));
    // Only so that a watcher which notices nothing fails the test, and does not hang it.
    let mut lines = std::iter::from_fn(|| received.recv_timeout(Duration::from_secs(120)).ok());
    let mut builds = |mutants: &str| {
        let is_seen = lines.any(|line| line.ends_with(&format!("Building {mutants}")));
        is_seen && lines.any(|line| line.contains("Watching"))
    };
    let mut seen = vec![builds("4 mutants")];
    project.write(".cargo/mutate.toml", "exclude_re = ['with 0']");
    seen.push(builds("3 mutants"));
    project.write(".cargo/mutate.toml", "exclude_operators = ['body']");
    seen.push(builds("2 mutants"));
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert_eq!(seen, [true; 3]);
}
