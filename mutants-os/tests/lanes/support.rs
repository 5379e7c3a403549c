use mutants_os::{End, Finished, Job, Lane, Limits};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, sync::LazyLock, thread};

/// Long enough for anything that is going to happen at all.
pub const AGES: Duration = Duration::from_secs(60);

pub fn lane() -> Lane {
    Lane::start(100, None).unwrap()
}

pub fn shell(script: &str) -> Job {
    Job {
        program: "sh".into(),
        args: vec!["-c".into(), script.into()],
        limits: Limits {
            wall: Some(AGES),
            ..Limits::default()
        },
        ..Job::default()
    }
}

/// A job that runs `tests/subject`, which uses the runtime as woven code does.
pub fn subject(words: &str) -> Job {
    Job {
        program: SUBJECT.clone(),
        args: words.split(' ').map(Into::into).collect(),
        ..shell("")
    }
}

pub static SUBJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lanes");
    fs::create_dir_all(&folder).unwrap();
    let build = tempfile::tempdir_in(&folder).unwrap();
    let compile = |name: &str, source: &str, flags: &str| {
        fs::write(build.path().join(name), source).unwrap();
        let mut rustc = Command::new("rustc");
        rustc.current_dir(&build).args([name, "--edition=2021"]);
        assert!(rustc.args(flags.split(' ')).status().unwrap().success());
    };
    let runtime = mutants_runtime::SOURCE;
    compile("__mutants.rs", runtime, "-O --crate-type=rlib --cfg=woven");
    let source = include_str!("../subject/program.rs");
    compile("subject.rs", source, "-L. --extern=__mutants");
    fs::rename(build.path().join("subject"), folder.join("subject")).unwrap();
    folder.join("subject")
});

#[track_caller]
pub fn passes(lane: &mut Lane, job: &Job) -> Finished {
    let finished = lane.run(job).unwrap();
    assert_eq!(finished.end, End::Exited(0), "{}", finished.output);
    finished
}

pub fn is_alive(pid: &str) -> bool {
    let stat = fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
    stat.is_ok_and(|stat| !stat.contains(") Z "))
}

#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < AGES, "it never happened");
        thread::sleep(Duration::from_millis(2));
    }
}
