//! Measures what a lane adds to the cost of running a program.
//!
//! `cargo run --release -p mutants-os --example overhead -- PROGRAM [ARGUMENTS]`

use mutants_os::{End, Guard, Job, Lane, Limits};
use std::time::{Duration, Instant};
use std::{env, io, process::Command};

const ROUNDS: usize = 2000;
const SLOTS: usize = 10_000;

/// Runs the program once, and tells whether it passed.
type Way<'a> = &'a mut dyn FnMut() -> io::Result<bool>;

fn main() -> io::Result<()> {
    mutants_os::serve_if_supervisor();
    let mut words = env::args_os().skip(1);
    let job = Job {
        program: words.next().expect("name a program to run").into(),
        args: words.collect(),
        env: vec![("RUST_BACKTRACE".into(), Some("0".into()))],
        limits: Limits {
            wall: Some(Duration::from_secs(10)),
            deadlock: true,
            ..Limits::default()
        },
        ..Job::default()
    };
    let locks = tempfile::tempdir()?;
    let guard = Guard {
        restored: vec![env::current_dir()?],
        locks: locks.path().into(),
    };
    let mut command = Command::new(&job.program);
    command.args(&job.args).env("RUST_BACKTRACE", "0");
    let mut plain = Lane::start(SLOTS, None)?;
    let mut guarded = Lane::start(SLOTS, Some(&guard))?;
    let run = |lane: &mut Lane| Ok(lane.run(&job)?.end == End::Exited(0));

    // The ways take turns, so that a change in the machine's load touches them all.
    let mut ways: [(_, Way, Vec<Duration>); 3] = [
        (
            "no lane",
            &mut || Ok(command.output()?.status.success()),
            vec![],
        ),
        ("lane", &mut || run(&mut plain), vec![]),
        ("guarded lane", &mut || run(&mut guarded), vec![]),
    ];
    for _ in 0..ROUNDS {
        for (name, way, times) in &mut ways {
            let began = Instant::now();
            assert!(way()?, "the program failed with {name}");
            times.push(began.elapsed());
        }
    }
    for (name, _, mut times) in ways {
        times.sort();
        println!("{name:>12}: median {} µs", times[ROUNDS / 2].as_micros());
    }
    Ok(())
}
