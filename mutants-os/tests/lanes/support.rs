use mutants_os::{End, Finished, Job, Lane, Limits};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, sync::LazyLock, time::Duration};

/// Long enough for anything that is going to happen at all.
pub const AGES: Duration = Duration::from_secs(60);

pub fn lane() -> Lane {
    Lane::start(100, None).unwrap()
}

#[cfg(unix)]
pub fn shell(script: &str) -> Job {
    job("sh".into(), ["-c", script])
}

/// A job that runs `tests/subject`, which uses the runtime as woven code does.
pub fn subject(words: &str) -> Job {
    job(SUBJECT.clone(), words.split(' '))
}

fn job<'a>(program: PathBuf, args: impl IntoIterator<Item = &'a str>) -> Job {
    Job {
        program,
        args: args.into_iter().map(Into::into).collect(),
        limits: Limits {
            wall: Some(AGES),
            ..Limits::default()
        },
        ..Job::default()
    }
}

pub static SUBJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(if cfg!(feature = "portable") {
        "portable-lanes"
    } else {
        "lanes"
    });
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
    let name = format!("subject{}", env::consts::EXE_SUFFIX);
    fs::rename(build.path().join(&name), folder.join(&name)).unwrap();
    folder.join(name)
});

#[track_caller]
pub fn passes(lane: &mut Lane, job: &Job) -> Finished {
    let finished = lane.run(job).unwrap();
    assert_eq!(finished.end, End::Exited(0), "{}", finished.output);
    finished
}
