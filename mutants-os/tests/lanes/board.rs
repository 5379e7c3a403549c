use crate::support::*;
use std::process::Command;

#[test]
fn arming_stays_until_reset() {
    let (mut lane, job) = (lane(), subject("switch"));
    assert_eq!(passes(&mut lane, &job).output, "0 false false\n");
    lane.board().arm(10, 11);
    assert_eq!(passes(&mut lane, &job).output, "2 true false\n");
    lane.board().arm(10, 12);
    lane.board().arm(10, 10 + 64 + 4);
    assert_eq!(passes(&mut lane, &job).output, "16 true true\n");
    lane.board().reset();
    assert_eq!(passes(&mut lane, &job).output, "0 false false\n");
}

#[test]
fn recording_opens_every_function_and_arms_nothing() {
    let mut lane = lane();
    lane.board().record();
    let finished = passes(&mut lane, &subject("switch"));
    assert_eq!(finished.output, "ffffffffffffffff false false\n");
    assert_eq!(finished.steps, 2);
    assert_eq!(lane.board().seen(), [10, 11, 12, 99]);
    assert_eq!(passes(&mut lane, &subject("steps 5")).steps, 5);
    assert_eq!(lane.board().seen(), []);
}

#[test]
fn a_slot_off_the_board_is_harmless() {
    let mut lane = lane();
    lane.board().record();
    let finished = passes(&mut lane, &subject("stray"));
    assert_eq!(finished.output, "0 false false\n");
    assert_eq!(lane.board().seen(), []);
}

#[test]
fn a_process_with_no_board_runs_the_original() {
    let output = Command::new(&*SUBJECT).arg("switch").output().unwrap();
    assert_eq!(output.stdout, b"0 false false\n");
}

#[test]
fn a_descendant_with_no_environment_finds_the_board() {
    let mut lane = lane();
    lane.board().arm(10, 12);
    let job = subject("with-no-environment with-no-environment switch");
    assert_eq!(passes(&mut lane, &job).output, "4 true true\n");
}

#[test]
#[cfg(all(target_os = "linux", not(feature = "portable")))]
fn a_descendant_with_no_environment_and_its_own_session_finds_the_board() {
    let mut lane = lane();
    lane.board().arm(10, 12);
    let mut job = shell(r#"(env -i setsid "$0" switch; true) | cat"#);
    job.args.push(SUBJECT.clone().into());
    assert_eq!(passes(&mut lane, &job).output, "4 true true\n");
}

#[test]
fn only_a_job_that_has_the_runtime_in_some_process_shakes_hands() {
    let mut lane = lane();
    assert!(passes(&mut lane, &subject("output-of switch")).has_handshake);
    let other = mutants_os::Job {
        program: "rustc".into(),
        ..subject("--version")
    };
    assert!(!passes(&mut lane, &other).has_handshake);
}

#[test]
fn each_job_gets_a_zeroed_trace() {
    let mut lane = lane();
    for _ in 0..2 {
        passes(&mut lane, &subject("trace"));
        assert_eq!(lane.board().trace().last(), Some(&7));
    }
}
