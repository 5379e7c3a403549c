//! Some files for jobs to damage.

use crate::support::*;
use mutants_os::{Guard, Job, Lane};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{fs, thread};
use tempfile::TempDir;

/// Scripts that change only the shadow.
pub const DAMAGE: [&str; 9] = [
    "echo x > a; echo y >> src/b; mkdir -p new/er; echo z > new/er/file",
    "rm -r a src link",
    "cd ..; rm -r shadow",
    "mv src moved; echo x > moved/deep/c; mv a src",
    "mv src/b a; mv src/deep deep; mv deep src/b",
    "chmod 0 a src/deep; touch src/b; touch -h link",
    "ln a hard; echo x > hard",
    "sed -i s/a/x/ a; truncate -s 0 src/b; mkfifo pipe",
    "rm a; mkdir a; echo x > a/file; ln -sfn src link",
];

/// `shadow/` is restored, and has a link to `outside/`, which is not.
pub struct World(TempDir);

impl World {
    pub fn new() -> World {
        let world = World(tempfile::tempdir().unwrap());
        world.sh("mkdir -p shadow/src/deep outside/data
            echo a > shadow/a; echo b > shadow/src/b; echo c > shadow/src/deep/c
            echo real > outside/data/real; echo other > outside/other
            ln -s ../outside/data shadow/link; chmod 750 shadow/src/b
            find . -exec touch -h -d 2020-01-01 {} +");
        world
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn sh(&self, script: &str) -> String {
        let mut sh = Command::new("sh");
        let output = sh
            .args(["-ec", script])
            .current_dir(&self.0)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn state(&self) -> String {
        self.sh("find shadow outside/* -printf '%p %M %T@ %l\n' | sort
            grep -r '' shadow outside | sort")
    }

    pub fn lane(&self) -> Lane {
        guarded_lane(self.0.path())
    }

    pub fn inside(&self, job: Job) -> Job {
        let cwd = self.path("shadow");
        Job { cwd, ..job }
    }

    pub fn script(&self, script: &str) -> Job {
        self.inside(shell(&format!("set -e; {script}")))
    }
}

pub fn guarded_lane(world: &Path) -> Lane {
    let guard = Guard {
        restored: vec![world.join("shadow")],
        locks: world.join("locks"),
    };
    Lane::start(100, Some(&guard)).unwrap()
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
        thread::sleep(AGES / 30_000);
    }
}
