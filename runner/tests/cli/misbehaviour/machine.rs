//! A machine with no tracer, one that refuses system calls, and one that pauses.

use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use super::eventually;
use crate::known::{Judged, tree};
use crate::support::{Project, Ran};

const TRACER: &str = "CARGO_MUTATE_TRACER";

/// Also asserts that no file of the project, which holds the workspace `app`, has changed.
#[track_caller]
fn holds_untraced(project: &Project) -> Judged {
    let mut run = project.run("-d app -j2 -F 'with - in'");
    project
        .judge(run.env(TRACER, "off"))
        .agrees_with(project, "app")
}

#[test]
fn with_no_tracer_what_is_needed_beside_the_workspace_is_a_copy() {
    let project = tree(
        r#"
        --- .cargo/config.toml
        env.FROM_CONFIG = "yes"
        patch.crates-io.patched.path = "forks/patched"
        --- forks/patched/Cargo.toml
        package patched
        --- forks/patched/src/lib.rs
        pub const ZERO: u8 = 0;
        --- others/Cargo.toml
        [workspace]
        members = ["near", "far"]
        dependencies.far.path = "far"
        --- others/near/Cargo.toml
        package near
        [dependencies]
        far.workspace = true
        --- others/near/src/lib.rs
        pub use far::ONE;
        --- others/far/Cargo.toml
        package far
        --- others/far/src/lib.rs
        pub const ONE: u8 = include!("../../one.txt");
        --- others/one.txt
        1
        --- named/case1.txt
        precious
        --- climbed/to.txt
        precious
        --- elsewhere/linked.txt
        precious
        --- unneeded.txt
        precious
        --- app/Cargo.toml
        package app
        [workspace]
        [dependencies]
        near.path = "../others/near"
        patched = "0.1"
        --- app/src/lib.rs
        pub fn next(a: u8) -> u8 { a + near::ONE } // expect: + to - caught
        pub fn weakly(a: u8) -> u8 { a + patched::ZERO } // expect: + to - missed
        #[test] fn spoils() {
            assert_eq!(env!("FROM_CONFIG"), "yes");
            let above = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
            let named = format!("../named/case{}.txt", weakly(1));
            for file in [named.into(), above.join("climbed/to.txt"), "relative".into(), "absolute".into()] {
                assert_eq!(std::fs::read_to_string(&file).unwrap(), "precious\n");
                if !file.ends_with("relative") { std::fs::write(file, "spoilt").unwrap(); }
            }
            if next(1) != 2 {
                std::fs::write(above.join(concat!("unneeded", ".txt")), "spoilt").unwrap();
                panic!();
            }
        }
        "#,
    );
    project.shell(
        "rm Cargo.toml; ln -s elsewhere hop; cd app
        ln -s ../hop/linked.txt relative; ln -s $PWD/../elsewhere/linked.txt absolute",
    );
    holds_untraced(&project);
}

#[test]
fn with_no_tracer_too_much_beside_the_workspace_is_named() {
    let project = tree(
        r#"
        --- huge/Cargo.toml
        package huge
        --- huge/src/lib.rs
        --- app/Cargo.toml
        package app
        [workspace]
        --- app/src/lib.rs
        // As in ../huge
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - uncovered
        "#,
    );
    project.shell("rm Cargo.toml; truncate -s 2G huge/sparse");
    let run = || Ran::of(project.run("-d app").env(TRACER, "off"));
    run()
        .exits(2)
        .says("huge there would be more than 50000 files or 1 GiB")
        .says("left out");
    project.shell("printf '[dependencies]\nhuge.path = \"../huge\"' >> app/Cargo.toml");
    run().exits(1).says("move it into the workspace");
}

#[test]
fn with_no_tracer_what_a_test_leaves_decides_no_verdict() {
    let project = tree(
        r#"
        --- app/Cargo.toml
        package app
        [workspace]
        --- app/src/lib.rs
        use std::{env, fs, path::Path};
        pub fn first(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn weakly(a: u8) -> u8 { a + 0 } // expect: + to - missed
        pub fn cached(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn last(a: u8) -> u8 { a + 0 } // expect: + to - missed
        #[test] fn a_failure_leaves_locks() {
            let locks = ["lock".into(), env::temp_dir().join("lock")];
            locks.iter().for_each(|lock| drop(fs::File::create_new(lock).unwrap()));
            assert_eq!(first(weakly(last(1))), 2);
            locks.iter().for_each(|lock| fs::remove_file(lock).unwrap());
        }
        #[test] fn a_pass_leaves_its_answer() {
            let answer = cached(1).to_string();
            if !Path::new("answer").exists() { fs::write("answer", answer).unwrap() }
            assert_eq!(fs::read_to_string("answer").unwrap(), "2");
        }
        "#,
    );
    project.shell("rm Cargo.toml");
    holds_untraced(&project);
}

#[test]
fn a_socket_whose_path_is_as_long_as_can_be_is_bound_in_the_shadow_too() {
    let project = tree(
        r#"
        --- app/Cargo.toml
        package app
        [workspace]
        [dependencies]
        near.path = "../near"
        --- near/Cargo.toml
        package near
        --- near/src/lib.rs
        --- app/src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        #[test] fn listens() {
            let path = std::env::current_dir().unwrap().join("NAME");
            std::os::unix::net::UnixListener::bind(&path).unwrap();
            assert_eq!(next(1), 2, "at {}", path.display());
        }
        "#,
    );
    let name = "s".repeat(103 - project.path("app/").as_os_str().len());
    project.write(
        "app/src/lib.rs",
        project.read("app/src/lib.rs").replace("NAME", &name),
    );
    project.shell("rm Cargo.toml");
    let traced = project.judge(&mut project.run("-d app -F 'with - in'"));
    for judged in [
        traced.agrees_with(&project, "app"),
        holds_untraced(&project),
    ] {
        let output = judged.mutant("- in next").output.as_ref().unwrap();
        assert!(
            output.contains(project.path("app").join(&name).to_str().unwrap()),
            "{output}"
        );
    }
    project.mutate(&["clean", "-d", "app"]).exits(0);
}

#[test]
fn a_pause_of_every_process_gives_no_timeout_and_no_kill() {
    let project = tree(
        r#"
        --- src/lib.rs
        use std::time::{Duration, Instant};
        pub fn weakly(a: u8) -> u8 { a + 1 } // expect: + to - missed
        #[test] fn waits() {
            if weakly(1) == 0 && std::fs::read("BEGUN").unwrap().is_empty() {
                let (began, supervisor) = (Instant::now(), std::os::unix::process::parent_id());
                std::fs::write("BEGUN", format!("{supervisor} {}", std::process::id())).unwrap();
                while began.elapsed() < Duration::from_secs(3) { std::thread::sleep(Duration::from_millis(5)) }
                panic!("too late");
            }
        }
        "#,
    );
    let begun = project.beside("begun");
    fs::write(&begun, "").unwrap();
    project.write(
        "src/lib.rs",
        project
            .read("src/lib.rs")
            .replace("BEGUN", begun.to_str().unwrap()),
    );
    let mut run = project.run("-F 'with - in' --timeout 2");
    let mut run = run
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| begun.metadata().unwrap().len() > 0);
    let all = format!("{} {}", run.id(), fs::read_to_string(&begun).unwrap());
    project.shell(&format!("kill -STOP {all}"));
    thread::sleep(Duration::from_secs(3));
    project.shell(&format!("kill -CONT {all}"));
    assert_eq!(run.wait().unwrap().code(), Some(2));
    assert_eq!(
        project.last_report().mutants[0].verdict,
        mutants_report::Verdict::Missed
    );
}

#[test]
fn a_sandbox_that_refuses_a_call_changes_no_verdict() {
    let project = tree(
        r#"
        --- src/main.rs
        fn main() { std::fs::write("answer", sample::orphaned(1).to_string()).unwrap() }
        --- src/lib.rs
        pub fn orphaned(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn weakly(a: u8) -> u8 { a + 0 } // expect: + to - missed
        --- tests/orphans.rs
        #[test] fn works() {
            std::fs::File::create_new("lock").unwrap();
            let script = "(sleep 0.05; exec $0) & setsid sleep 300 >/dev/null 2>&1 &";
            std::process::Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_sample")]).output().unwrap();
            assert_eq!(std::fs::read_to_string("answer").unwrap(), sample::weakly(2).to_string());
        }
        "#,
    );
    let refuse = project.beside("refuse");
    let source = crate::support::repository().join("runner/tests/tools/refuse.rs");
    project.shell(&format!(
        "rustc --edition=2024 '{}' -o ../refuse",
        source.display()
    ));
    for calls in ["fallocate,subreaper", "process_vm_readv", "seccomp"] {
        let (run, mut sandboxed) = (
            project.run("--fresh -F 'with - in'"),
            std::process::Command::new(&refuse),
        );
        project.enter(
            sandboxed
                .arg(calls)
                .arg(run.get_program())
                .args(run.get_args()),
        );
        project.judge(&mut sandboxed).agrees_with(&project, "");
    }
}
