use crate::support::*;
use mutants_os::{End, Finished, Job, Limit, Limits};
use std::time::Duration;

const BRIEF: Option<Duration> = Some(Duration::from_millis(50));

fn under(mut job: Job, set: impl Fn(&mut Limits)) -> Finished {
    set(&mut job.limits);
    lane().run(&job).unwrap()
}

#[test]
fn the_step_budget_is_exact() {
    let end = |words| under(subject(words), |limits| limits.steps = Some(1000)).end;
    assert_eq!(end("steps 1000"), End::Exited(0));
    assert_eq!(end("steps 1001"), End::Exceeded(Limit::Steps));
    assert_eq!(end("steps 1000000000000000"), End::Exceeded(Limit::Steps));
}

#[test]
fn the_steps_of_a_call_count_from_its_start() {
    let run = |words| under(subject(words), |limits| limits.call_steps = Some(100));
    let many = run("calls 50 100");
    assert_eq!((many.end, many.call_steps), (End::Exited(0), 100));
    assert_eq!(run("calls 1 101").end, End::Exceeded(Limit::Steps));
    assert_eq!(run("resumes 51").end, End::Exceeded(Limit::Steps));
}

#[test]
fn slow_steps_take_both_the_steps_and_the_time() {
    let end = |words, steps| {
        let slow_steps = Some((steps, Duration::from_millis(50)));
        under(subject(words), |limits| {
            (limits.slow_steps, limits.wall) = (slow_steps, Some(Duration::from_secs(1)))
        })
        .end
    };
    assert_eq!(end("steps 1001", 1000), End::Exited(0));
    assert_eq!(
        end("steps 1000000000000000", u64::MAX),
        End::Exceeded(Limit::Wall)
    );
    assert_eq!(
        end("steps 1000000000000000", 1000),
        End::Exceeded(Limit::Steps)
    );
}

#[test]
fn the_output_limit_is_exact() {
    let end = |words| under(subject(words), |limits| limits.output = Some(4)).end;
    assert_eq!(end("print 4"), End::Exited(0));
    assert_eq!(end("print 5"), End::Exceeded(Limit::Output));
    assert_eq!(end("print 1000000000000000"), End::Exceeded(Limit::Output));
}

#[test]
fn the_wall_limit_ends_sleepers_and_spinners() {
    for words in ["mutex", "output-of spin"] {
        let finished = under(subject(words), |limits| limits.wall = BRIEF);
        assert_eq!(finished.end, End::Exceeded(Limit::Wall));
    }
}

#[test]
#[cfg(unix)]
fn cpu_time_counts_children_and_not_sleep() {
    let end = |script| under(shell(script), |limits| limits.cpu = BRIEF).end;
    assert_eq!(end("while :; do :; done & wait"), End::Exceeded(Limit::Cpu));
    #[cfg(all(target_os = "linux", not(feature = "portable")))]
    assert_eq!(end("while :; do env true; done"), End::Exceeded(Limit::Cpu));
    assert_eq!(end("sleep 0.2"), End::Exited(0));
}

#[test]
fn an_orphan_ends_with_its_job() {
    let folder = tempfile::tempdir().unwrap();
    let job = Job {
        cwd: folder.path().into(),
        ..subject("abandon")
    };
    let mut lane = lane();
    passes(&mut lane, &job);
    let port = std::fs::read_to_string(folder.path().join("port")).unwrap();
    passes(&mut lane, &subject(&format!("tcp {port}")));
}

#[test]
fn memory_counts_children() {
    let finished = under(subject("output-of allocate"), |limits| {
        limits.memory = Some(32 << 20)
    });
    assert_eq!(finished.end, End::Exceeded(Limit::Memory));
    assert!(finished.peak_memory > 32 << 20);
}

#[test]
#[cfg(all(target_os = "linux", not(feature = "portable")))]
fn waiting_only_for_each_other_is_a_deadlock() {
    let mut pipeline = shell(r#""$0" mutex | cat"#);
    pipeline.args.push(SUBJECT.clone().into());
    let jobs = ["mutex", "output-of mutex", "socket-pair"].map(subject);
    for job in jobs.into_iter().chain([pipeline]) {
        let finished = under(job, |limits| limits.deadlock = true);
        assert_eq!(finished.end, End::Exceeded(Limit::Deadlock));
    }
}

#[test]
#[cfg(unix)]
fn waiting_for_a_server_outside_the_job_is_no_deadlock() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut job) = (folder.path().join("socket"), subject("client"));
    let listener = std::os::unix::net::UnixListener::bind(&path).unwrap();
    std::thread::spawn(move || {
        let _client = listener.accept();
        std::thread::sleep(Duration::from_millis(300));
    });
    job.args.push(path.into());
    assert_eq!(
        under(job, |limits| limits.deadlock = true).end,
        End::Exited(0)
    );
}

#[test]
#[cfg(unix)]
fn waiting_for_time_to_pass_is_no_deadlock() {
    let jobs = [
        "timed-wait",
        "timed-socket",
        "join-sleeper",
        "output-of timed-wait",
    ]
    .map(subject);
    for job in jobs.into_iter().chain([shell("sleep 0.2 | cat")]) {
        assert_eq!(
            under(job, |limits| limits.deadlock = true).end,
            End::Exited(0)
        );
    }
}
