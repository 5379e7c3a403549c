//! A throwaway project, and the binary run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub struct Project {
    scratch: tempfile::TempDir,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn empty() -> Self {
        let project = Self {
            scratch: tempfile::tempdir().unwrap(),
        };
        fs::create_dir(project.root()).unwrap();
        project
    }

    /// A crate named `sample` with this `src/lib.rs`.
    pub fn library(source: &str) -> Self {
        let project = Self::empty();
        let manifest = "[package]\nname = \"sample\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
        project
            .write("Cargo.toml", manifest)
            .write("src/lib.rs", source);
        project
    }

    /// A copy of a folder of this repository, such as `examples/power`.
    pub fn copy_of(folder: &str) -> Self {
        let (project, from) = (Self::empty(), repository().join(folder));
        let entries = walkdir::WalkDir::new(&from).into_iter();
        for entry in entries.filter_entry(|entry| entry.file_name() != "target") {
            let entry = entry.unwrap();
            let to = project.path(entry.path().strip_prefix(&from).unwrap());
            if entry.file_type().is_dir() {
                fs::create_dir_all(to).unwrap();
            } else {
                fs::copy(entry.path(), to).unwrap();
            }
        }
        project
    }

    pub fn root(&self) -> PathBuf {
        self.scratch.path().join("project")
    }

    pub fn cache(&self) -> PathBuf {
        self.scratch.path().join("cache")
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Makes `command` run in the project, with none of the settings of whatever runs these tests.
    pub fn enter(&self, command: &mut Command) {
        command
            .current_dir(self.root())
            .env("CARGO_MUTATE_CACHE", self.cache());
        for inherited in [
            "CARGO_TARGET_DIR",
            "GITHUB_ACTIONS",
            "CLICOLOR_FORCE",
            "RUSTFLAGS",
        ] {
            command.env_remove(inherited);
        }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-mutate"));
        self.enter(command.arg("mutate").args(arguments));
        command
    }

    pub fn mutate(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// The last run's `report.json`.
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.read("target/mutate/report.json")).unwrap()
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(all.contains(text), "{text:?} is not in:\n{all}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
