//! The tool when it is interrupted, killed, crowded or given too much.

use std::os::unix::{fs::MetadataExt, process::CommandExt};
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use mutants_report::Verdict::{Caught, Missed, Pending};

use super::eventually;
use crate::known::tree;
use crate::support::{Project, Ran};

/// While a file named `stall` is beside the project, one mutant's test writes to it and waits.
fn project() -> Project {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn first(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn stalls(a: u8) -> u8 { a + 1 } // expect: + to - missed
        pub const LAST: u8 = 1 + 1; // expect: + to - caught
        #[test] fn works() {
            assert_eq!([first(1), LAST], [2, 2]);
            if stalls(1) == 0 {
                let script = "! [ -e STALL ] || { rm -r src; echo now > STALL; sleep 300; }";
                std::process::Command::new("sh").args(["-c", script]).status().unwrap();
            }
        }
        "#,
    );
    let stall = project.beside("stall");
    let source = project
        .read("src/lib.rs")
        .replace("STALL", stall.to_str().unwrap());
    project.write("src/lib.rs", source);
    project
}

const FEW: &str = "-j1 -F 'with -( |$)'";

/// Starts a run in a process group of its own, as a shell does, and returns once it has stalled.
fn stalled(project: &Project) -> Child {
    let stall = project.beside("stall");
    fs::write(&stall, "").unwrap();
    let mut run = project.run(FEW);
    let child = run
        .process_group(0)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| fs::metadata(&stall).unwrap().len() > 0);
    fs::remove_file(stall).unwrap();
    child
}

#[test]
fn ctrl_c_ends_everything_and_leaves_the_rest_pending() {
    let project = project();
    let mut run = stalled(&project);
    project.shell(&format!("kill -INT -{}", run.id()));
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert_eq!(project.processes(), [""; 0]);
    let verdicts: Vec<_> = project
        .last_report()
        .mutants
        .iter()
        .map(|it| it.verdict)
        .collect();
    assert!(
        matches!(verdicts[..], [Caught | Pending, Pending, Caught | Pending]),
        "{verdicts:?}"
    );
    project.holds(FEW);
}

#[test]
fn an_interrupt_ends_a_build_too() {
    let project = project();
    project.write(
        "build.rs",
        "fn main() { std::thread::sleep(std::time::Duration::MAX) }",
    );
    let mut run = project
        .run("")
        .stderr(Stdio::null())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| {
        project
            .processes()
            .iter()
            .any(|it| it.contains("build-script-build"))
    });
    project.shell(&format!("kill -TERM {}", run.id()));
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert_eq!(project.processes(), [""; 0]);
    let mutants = project.last_report().mutants;
    assert!(!mutants.is_empty() && mutants.iter().all(|mutant| mutant.verdict == Pending));
}

#[test]
fn the_run_after_a_kill_or_damage_to_the_cache_is_correct() {
    let project = project();
    let mut run = stalled(&project);
    run.kill().unwrap();
    run.wait().unwrap();
    eventually(|| project.processes().is_empty());
    project.holds(FEW);
    // A full disk leaves files that are cut short.
    for damage in [
        "-exec truncate -s 7 {} +",
        "-size +20k -exec truncate -s 20k {} +",
    ] {
        project.shell(&format!("find ../cache ../out -type f {damage}"));
        project.holds(FEW);
    }
}

#[test]
fn a_run_that_cannot_write_gives_no_verdict_and_the_next_is_correct() {
    let project = project();
    let run = project.run(FEW);
    let mut cramped = Command::new("sh");
    cramped.args(["-c", r#"trap "" XFSZ; ulimit -f 2000; exec "$@""#, "sh"]);
    project.enter(cramped.arg(run.get_program()).args(run.get_args()));
    let ran = Ran::of(&mut cramped);
    assert!(matches!(ran.code, 4 | 70), "{}", ran.stderr);
    project.holds(FEW);
}

#[test]
fn two_runs_at_once_both_give_true_verdicts() {
    let project = project();
    let mut other = project.command(&["--json", "-F", r"\+ with \* in stalls"]);
    let (other, _) = thread::scope(|scope| {
        let other = scope.spawn(|| Ran::of(&mut other));
        let ran = Ran::of(&mut project.run(FEW)).exits(2);
        (other.join().unwrap().exits(2), ran)
    });
    assert_eq!(other.json()["mutants"][0]["verdict"], "missed");
    let verdicts: Vec<_> = project
        .last_report()
        .mutants
        .iter()
        .map(|it| it.verdict)
        .collect();
    assert_eq!(verdicts, [Caught, Missed, Caught]);
}

#[test]
fn the_cache_is_private_and_apart_and_clean_removes_it() {
    let project = project();
    project.shell("cargo build");
    let ordinary = || project.shell("find target/debug Cargo.* src -printf '%p %T@ %s\n'");
    let before = ordinary();
    project.mutate(&["-F", "with - in"]).exits(2);
    assert_eq!(ordinary(), before);
    let caches = || {
        fs::read_dir(project.cache())
            .into_iter()
            .flatten()
            .flatten()
    };
    let is_private = |mode: u32| mode & 0o077 == 0;
    assert!(
        is_private(project.cache().metadata().unwrap().mode())
            || caches().all(|entry| is_private(entry.metadata().unwrap().mode()))
    );
    project.mutate(&["clean"]).exits(0);
    assert_eq!(caches().filter(|entry| entry.path().is_dir()).count(), 0);
    assert_eq!(ordinary(), before);
}

#[test]
fn source_past_a_limit_is_named_and_costs_no_other_file() {
    let project = tree(
        r#"
        --- src/lib.rs
        #[cfg(any())] mod deep;
        #[cfg(any())] mod long;
        #[cfg(any())] mod huge;
        #[cfg(any())] mod prefixed;
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        #[test] fn works() { assert_eq!(next(1), 2) }
        "#,
    );
    let function = |body: String| format!("fn f(a: i32) -> i32 {{ {body} }}");
    project
        .write(
            "src/deep.rs",
            function("(".repeat(100_000) + &")".repeat(100_000)),
        )
        .write("src/long.rs", function("a + ".repeat(100_000) + "a"))
        .write("src/prefixed.rs", function("- ".repeat(100_000) + "a"))
        .write("src/huge.rs", " ".repeat(9 << 20));
    let mut ran = project.holds("").ran;
    for words in [
        "deep.rs",
        "long.rs",
        "prefixed.rs",
        "huge.rs",
        "limit of 8 MiB",
    ] {
        ran = ran.says(words);
    }
}
