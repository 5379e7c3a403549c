use crate::support::*;
use crate::world::*;
use mutants_os::{End, Job, create_private_dir};
use rustix::process::{Pid, Signal, kill_process};
use std::os::unix::{ffi::OsStrExt, fs::MetadataExt};
use std::{ffi::OsStr, fs, thread, time::Duration};

#[test]
fn a_job_gets_its_folder_environment_and_input() {
    let folder = tempfile::tempdir().unwrap();
    let cwd = folder.path().join(OsStr::from_bytes(b"not \xff text"));
    fs::create_dir(&cwd).unwrap();
    let job = Job {
        cwd,
        env: vec![("A".into(), Some("set".into())), ("CARGO".into(), None)],
        stdin: b"input\n".into(),
        ..shell(r#"basename "$PWD"; echo $A ${CARGO-unset} >&2; cat; exit 3"#)
    };
    let finished = lane().run(&job).unwrap();
    assert_eq!(finished.output, "not \u{fffd} text\nset unset\ninput\n");
    assert_eq!(finished.end, End::Exited(3));
    assert!(finished.access.is_none() && !finished.isolated);
}

#[test]
fn a_missing_program_is_an_error_that_the_lane_survives() {
    let mut lane = lane();
    for record_access in [false, true] {
        let job = Job {
            program: "/no/such/program".into(),
            record_access,
            ..Job::default()
        };
        let message = lane.run(&job).unwrap_err().to_string();
        assert!(message.starts_with("cannot run /no/such/program: No such file"));
        passes(&mut lane, &shell("true"));
    }
}

#[test]
fn a_job_that_kills_its_group_ends_only_itself() {
    let mut lane = lane();
    assert_eq!(
        lane.run(&shell("kill -9 0")).unwrap().end,
        End::Signalled(9)
    );
    passes(&mut lane, &shell("true"));
}

#[test]
fn a_crash_dumps_no_core() {
    let folder = tempfile::tempdir().unwrap();
    let job = Job {
        cwd: folder.path().into(),
        ..shell("ulimit -c; kill -ABRT $$")
    };
    let finished = lane().run(&job).unwrap();
    assert_eq!(
        (finished.end, &*finished.output),
        (End::Signalled(6), "0\n")
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn children_that_hold_the_pipes_or_leave_the_session_are_ended() {
    let job = shell("sleep 300 & echo $!; (setsid sleep 300 & echo $!); sleep 0.05");
    let output = passes(&mut lane(), &job).output;
    assert_eq!(output.lines().map(is_alive).collect::<Vec<_>>(), [false; 2]);
}

/// A process shows no environment for a moment of each `exec`. Here that moment is drawn out.
#[test]
fn an_orphan_that_shows_its_environment_late_is_ended() {
    let name = mutants_runtime::LANE_VARIABLE;
    let late = format!("sleep 0.1; {name}=${name} exec sleep 300 >/dev/null");
    let job = shell(&format!(
        r#"echo $(setsid env -i sh -c "{late}" & echo $!)"#
    ));
    assert!(!is_alive(passes(&mut lane(), &job).output.trim()));
}

#[test]
fn a_pause_counts_against_no_limit_and_the_job_is_tried_again() {
    let world = World::new();
    // The first attempt fails once it is let go on, as a test with a deadline of its own would.
    let mut job = world.script("[ -s ../outside/pids ] && exit; echo $PPID $$ > ../outside/pids; kill -STOP $$; sleep 0.05; exit 1");
    job.limits.wall = Some(Duration::from_secs(2));
    let pids = world.path("outside/pids");
    fs::write(&pids, "").unwrap();
    let read = || fs::read_to_string(&pids).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| passes(&mut world.lane(), &job));
        eventually(|| read().ends_with('\n'));
        let text = read();
        let pids = text
            .split_whitespace()
            .map(|pid| Pid::from_raw(pid.parse().unwrap()).unwrap());
        pids.clone()
            .for_each(|pid| kill_process(pid, Signal::STOP).unwrap());
        thread::sleep(Duration::from_millis(2500));
        pids.rev()
            .for_each(|pid| kill_process(pid, Signal::CONT).unwrap());
    });
}

#[test]
fn damage_is_undone_with_no_tracer() {
    if crate::untraced::is_passed_on() {
        return;
    }
    let world = World::new();
    let (mut lane, before) = (world.lane(), world.state());
    for script in DAMAGE {
        assert!(passes(&mut lane, &world.script(script)).has_written);
        assert_eq!(world.state(), before, "{script}");
    }
}

#[test]
fn long_output_keeps_its_head_and_tail() {
    let finished = passes(
        &mut lane(),
        &shell("echo head; head -c 3000000 /dev/zero; echo tail"),
    );
    assert_eq!(finished.output_bytes, 3_000_010);
    let (head, tail) = finished
        .output
        .split_once("\n[2737866 bytes left out]\n")
        .unwrap();
    assert!(head.starts_with("head\n") && tail.ends_with("tail\n"));
    assert_eq!((head.len(), tail.len()), (128 << 10, 128 << 10));
}

#[test]
fn a_private_folder_is_closed_to_others_even_if_it_was_open() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("old")).unwrap();
    for name in ["old", "new/nested"] {
        create_private_dir(folder.path().join(name)).unwrap();
        assert_eq!(
            folder.path().join(name).metadata().unwrap().mode() & 0o777,
            0o700
        );
    }
}
