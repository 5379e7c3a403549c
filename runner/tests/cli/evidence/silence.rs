//! `uncovered` and `not-built` need a proof.

use mutants_report::Verdict::{NotBuilt, Uncovered};

use crate::known::tree;
use crate::support::Ran;

#[test]
fn a_target_that_cargo_test_has_no_use_for_is_uncovered() {
    let project = tree(
        r#"
        --- Cargo.toml
        package sample
        [lib]
        test = false
        doctest = false
        [features]
        tool = []
        [[bin]]
        name = "tool"
        required-features = ["tool"]
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 }
        --- src/bin/tool.rs
        fn gated(a: u8) -> u8 { a + 1 }
        fn main() {}
        "#,
    );
    let judged = project.judge(&mut project.run(""));
    assert_eq!(judged.verdicts(["next", "gated"]), [Uncovered, NotBuilt]);
    judged.ran.exits(2);
}

#[test]
fn a_cfg_counts_as_rustc_was_given_it() {
    let project = tree(
        r#"
        --- Cargo.toml
        package sample
        [profile.dev]
        overflow-checks = false
        debug-assertions = false
        --- src/lib.rs
        #[cfg(asked)] pub fn asked(a: u8) -> u8 { a + 1 }
        #[cfg(debug_assertions)] pub fn checked(a: u8) -> u8 { a + 1 }
        "#,
    );
    let flags = r#"-C=--config -C 'build.rustflags=["--cfg", "asked"]'"#;
    let judged = project.judge(&mut project.run(flags));
    assert_eq!(judged.verdicts(["asked", "checked"]), [Uncovered, NotBuilt]);
}

#[test]
fn tests_that_cargo_does_not_start_are_not_taken_for_none() {
    let project =
        tree("\n--- src/lib.rs\npub fn next(a: u8) -> u8 { a + 1 }\n#[test] fn adds() {}");
    let host = project.shell("rustc --print host-tuple");
    let runner = format!("-C=--config=target.{}.runner='true'", host.trim());
    Ran::of(project.run("").arg(runner))
        .exits(1)
        .says("did not start them");
}

/// The runner hands each test to a server that was started earlier, as one for a container would.
#[cfg(target_os = "linux")]
#[test]
fn behind_a_runner_that_hides_the_switches_mutants_are_rebuilt() {
    use std::io::{BufRead, BufReader, Write};

    let project = tree(
        r#"
        --- .cargo/config.toml
        target.'cfg(unix)'.runner = "./remote"
        --- remote
        #!/bin/sh
        echo "$*" > "$REQUESTS"
        read status < "$ANSWERS"
        cat "$ANSWERS.out"
        exit "$status"
        --- Cargo.toml
        package sample
        [lib]
        doctest = false
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        #[test] fn adds() { assert_eq!(next(1), 2) }
        "#,
    );
    project.shell("mkfifo ../requests ../answers");
    let (requests, answers) = (project.beside("requests"), project.beside("answers"));
    let open = |pipe| {
        std::fs::File::options()
            .read(true)
            .write(true)
            .open(pipe)
            .unwrap()
    };
    let (lines, mut replies) = (BufReader::new(open(&requests)).lines(), open(&answers));
    let output = project.beside("answers.out");
    std::thread::spawn(move || {
        for line in lines.map(Result::unwrap) {
            let mut words = line.split(' ');
            let mut command = std::process::Command::new(words.next().unwrap());
            let ran = command.args(words).output().unwrap();
            std::fs::write(&output, ran.stdout).unwrap();
            writeln!(replies, "{}", ran.status.code().unwrap()).unwrap();
        }
    });
    let mut run = project.run("-j1 -F 'with -'");
    run.env("REQUESTS", requests).env("ANSWERS", answers);
    let judged = project.judge(&mut run).agrees_with(&project, "");
    judged.ran.says("the switches cannot be reached from adds");
}
