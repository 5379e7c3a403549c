//! A job that comes again is forked from a template, and nobody can tell.

use crate::guard::World;
use crate::support::*;
use mutants_os::{End, Job, Lane, Limit};
use rustix::process::{Pid, Signal, kill_process};
use std::{collections::HashSet, fs};

/// Runs a job four times. Forks share the random bytes that the kernel gives to each new program,
/// so those tell how often it was loaded.
fn loads(lane: &mut Lane, job: &Job) -> usize {
    let outputs = (0..4).map(|_| passes(lane, job).output);
    outputs.collect::<HashSet<_>>().len()
}

/// The processes that work in the shadow.
fn parked(world: &World) -> Vec<Pid> {
    let is_here = |entry: &fs::DirEntry| {
        fs::read_link(entry.path().join("cwd")).is_ok_and(|cwd| cwd == world.path("shadow"))
    };
    let pid = |entry: fs::DirEntry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?);
    let entries = fs::read_dir("/proc").unwrap().flatten();
    entries.filter(is_here).filter_map(pid).collect()
}

#[test]
fn a_job_is_loaded_only_twice_and_its_template_ends_with_the_lane() {
    let world = World::new();
    let mut lane = world.lane();
    assert_eq!(loads(&mut lane, &world.inside(subject("load"))), 2);
    assert_eq!(parked(&world).len(), 1);
    drop(lane);
    assert_eq!(parked(&world), []);
}

#[test]
fn a_fork_is_like_a_new_process() {
    let world = World::new();
    let mut lane = world.lane();
    let job = world.inside(subject("describe"));
    assert_eq!(loads(&mut lane, &job), 1);
    assert!(passes(&mut lane, &job).output.starts_with("true true true"));
}

#[test]
fn each_fork_sees_the_board_and_the_environment_of_its_job() {
    let world = World::new();
    let mut lane = world.lane();
    let job = world.inside(subject("switch"));
    loads(&mut lane, &job);
    lane.board().arm(10, 11);
    let finished = passes(&mut lane, &job);
    assert_eq!((&*finished.output, finished.steps), ("2 true false\n", 2));

    let mut job = world.inside(subject("describe"));
    loads(&mut lane, &job);
    job.env.push(("NEWS".into(), Some("of the day".into())));
    assert!(passes(&mut lane, &job).output.contains("of the day"));
}

#[test]
fn a_script_or_a_foreign_library_runs_every_time() {
    let world = World::new();
    let mut script = world.script(r#"exec "$0" load"#);
    script.program = "/bin/sh".into();
    script.args.push(SUBJECT.clone().into());
    let mut preloaded = world.inside(subject("load"));
    preloaded
        .env
        .push(("LD_PRELOAD".into(), Some("libresolv.so.2".into())));
    for job in [script, preloaded] {
        assert_eq!(loads(&mut world.lane(), &job), 4);
    }
}

#[test]
fn a_template_that_is_dead_or_stale_is_not_used() {
    let world = World::new();
    let mut lane = world.lane();
    let mut job = world.inside(subject("load"));
    job.program = world.path("program");
    // In another process, so that no child of this one holds the copy open for writing.
    world.sh(&format!("cp '{}' program", SUBJECT.display()));
    loads(&mut lane, &job);
    kill_process(parked(&world)[0], Signal::KILL).unwrap();
    assert_eq!(loads(&mut lane, &job), 1);
    world.sh("rm program; cp /bin/echo program");
    assert_eq!(passes(&mut lane, &job).output, "load\n");

    let job = world.inside(subject("remove-tree src"));
    loads(&mut lane, &job);
    passes(&mut lane, &world.script("cd ..; rm -r shadow"));
    let before = world.state();
    passes(&mut lane, &job);
    assert_eq!(world.state(), before);
}

#[test]
fn a_fork_has_the_same_limits_and_leaves_no_process() {
    let world = World::new();
    let mut lane = world.lane();
    let (mut endless, mut stuck) = (subject("steps 1000000000000000"), subject("mutex"));
    (endless.limits.steps, stuck.limits.deadlock) = (Some(1000), true);
    let jobs = [
        (endless, End::Exceeded(Limit::Steps)),
        (stuck, End::Exceeded(Limit::Deadlock)),
        (subject("daemon"), End::Exited(0)),
    ];
    for ((job, end), templates) in jobs.into_iter().zip(1..) {
        let job = world.inside(job);
        for _ in 0..3 {
            assert_eq!(lane.run(&job).unwrap().end, end);
        }
        assert_eq!(parked(&world).len(), templates);
    }
}

#[test]
fn a_lane_keeps_only_a_few_templates() {
    let world = World::new();
    let mut lane = world.lane();
    for count in 0..30 {
        loads(&mut lane, &world.inside(subject(&format!("steps {count}"))));
    }
    eventually(|| parked(&world).len() == 16);
}
