//! What happens when the process that owns a lane is interrupted or killed.

use crate::support::*;
use crate::world::*;
use mutants_os::Job;
use rustix::process::{Pid, Signal, kill_process};
use std::process::{self, Command, Output, Stdio};
use std::{env, fs, path::Path};

/// `--as-runner WORLD SCRIPT` runs the script twice, the second time alone.
pub fn act_if_asked() {
    let words: Vec<_> = env::args().collect();
    let [_, flag, world, script] = &words[..] else {
        return;
    };
    if flag != "--as-runner" {
        return;
    }
    mutants_os::watch_interrupts().unwrap();
    let mut lane = guarded_lane(world.as_ref());
    for alone in [false, true] {
        let job = Job {
            cwd: Path::new(world).join("shadow"),
            record_access: true,
            alone,
            ..shell(script)
        };
        match lane.run(&job) {
            Ok(it) => println!(
                "{:?} access={} isolated={}",
                it.end,
                it.access.is_some(),
                it.isolated
            ),
            Err(error) => println!("{error}"),
        }
    }
    drop(lane);
    process::exit(0);
}

enum Victim {
    Runner,
    Supervisor,
}

/// Sends a signal in mid-job, and checks that no process is left.
fn disturb(world: &World, victim: Victim, signal: Signal) -> String {
    let runner = Command::new(env::current_exe().unwrap())
        .arg("--as-runner")
        .arg(world.path(""))
        .arg("rm a; sleep 300 & echo $PPID $$ $! > pids; wait")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let read = || fs::read_to_string(world.path("shadow/pids")).unwrap_or_default();
    eventually(|| read().ends_with('\n'));
    let pids = read();
    let pids: Vec<_> = pids.split_whitespace().collect();
    let victim = match victim {
        Victim::Runner => Pid::from_child(&runner),
        Victim::Supervisor => Pid::from_raw(pids[0].parse().unwrap()).unwrap(),
    };
    kill_process(victim, signal).unwrap();
    let Output { stdout, .. } = runner.wait_with_output().unwrap();
    eventually(|| !pids.iter().any(|pid| is_alive(pid)));
    String::from_utf8(stdout).unwrap()
}

#[test]
fn an_interrupt_ends_this_job_and_later_ones() {
    let world = World::new();
    let before = world.state();
    for signal in [Signal::INT, Signal::TERM] {
        let output = disturb(&world, Victim::Runner, signal);
        assert_eq!(
            output,
            "Interrupted access=false isolated=false\n".repeat(2)
        );
        assert_eq!(world.state(), before);
    }
}

#[test]
fn a_killed_runner_leaves_no_process_and_with_a_tracer_no_damage() {
    let world = World::new();
    let before = world.state();
    assert_eq!(disturb(&world, Victim::Runner, Signal::KILL), "");
    assert_eq!(world.state() == before, mutants_os::has_tracer());
}

#[test]
fn a_killed_supervisor_is_an_error_and_leaves_no_process() {
    let output = disturb(&World::new(), Victim::Supervisor, Signal::KILL);
    assert!(output.starts_with("the process that supervises the tests ended (signal: 9"));
}
