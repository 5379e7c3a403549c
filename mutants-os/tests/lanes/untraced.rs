//! Guarded lanes with no tracer.

use crate::support::*;
use mutants_os::{End, Guard, Job, Lane, has_tracer};
use std::{env, fs, process::Command, thread};
use tempfile::TempDir;

/// Where there is a tracer, has this test pass in a process that turns it off.
pub fn is_passed_on() -> bool {
    if has_tracer() {
        let mut again = Command::new(env::current_exe().unwrap());
        again.args(["--exact", thread::current().name().unwrap()]);
        let output = again.env("CARGO_MUTATE_TRACER", "off").output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.contains("ok. 1 passed"), "{printed}");
    }
    has_tracer()
}

/// With the folder that they restore, and a maker of jobs that work there.
fn lanes(count: usize) -> (Vec<Lane>, TempDir, impl Fn(&str) -> Job) {
    let folder = tempfile::tempdir().unwrap();
    let shadow = folder.path().join("shadow");
    fs::create_dir(&shadow).unwrap();
    let guard = Guard {
        restored: vec![shadow.clone()],
        locks: folder.path().join("locks"),
    };
    let job = move |words: &str| Job {
        cwd: shadow.clone(),
        ..subject(words)
    };
    (
        Lane::start_all(count, 0, Some(&guard)).unwrap(),
        folder,
        job,
    )
}

#[test]
fn no_job_meets_what_another_leaves_or_has_for_a_moment() {
    if is_passed_on() {
        return;
    }
    let (lanes, folder, job) = lanes(5);
    let jobs = [
        "lock .",
        "lock-and-unlock .",
        "lock-and-unlock .",
        "is-locked",
        "lock temporary",
    ]
    .map(job);
    thread::scope(|scope| {
        for (mut lane, job) in lanes.into_iter().zip(&jobs) {
            scope.spawn(move || {
                for _ in 0..3 {
                    let finished = passes(&mut lane, job);
                    assert_ne!(finished.output, "true");
                    assert_eq!(finished.has_written, job.args.last().unwrap() == ".");
                }
            });
        }
    });
    assert_eq!(
        fs::read_dir(folder.path().join("shadow")).unwrap().count(),
        0
    );
}

#[test]
fn a_job_that_fails_beside_others_and_passes_alone_runs_alone_from_then_on() {
    if is_passed_on() {
        return;
    }
    let (mut lanes, folder, job) = lanes(2);
    let (job, lock) = (job("lock-and-unlock .."), folder.path().join("lock"));
    assert!(!passes(&mut lanes[0], &job).isolated);
    fs::write(&lock, "").unwrap();
    assert_eq!(lanes[0].run(&job).unwrap().end, End::Exited(101));
    fs::remove_file(lock).unwrap();
    let alone = Job {
        alone: true,
        ..job.clone()
    };
    assert!(passes(&mut lanes[0], &alone).isolated);
    assert!(passes(&mut lanes[1], &job).isolated);
}
