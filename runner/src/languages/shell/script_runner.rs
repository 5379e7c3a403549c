//! One run of the tests, in a private copy with its own HOME and TMPDIR.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use mutants_os::{End, Finished, Guard, Job, Lane, Limits};

use super::tree::{Replica, Tree};
use crate::exit::Failure;
use crate::languages::common::sh;
use crate::{files, suite};

/// These would lead a test back to the user's own folders.
const UNSET: [&str; 5] = [
    "OLDPWD",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
];
const SYNTAX_CHECK_TIME: Duration = Duration::from_secs(60);
const COMMAND_NOT_FOUND: i32 = 127;

pub struct Suite {
    pub command: String,
    pub wrap: Option<String>,
    /// The text of each, by its name.
    pub scripts: BTreeMap<String, String>,
    pub tree: Tree,
    pub scratch: Scratch,
}

impl Suite {
    /// None under `--wrap`: in a sandbox a path may mean another file, and a setuid one could not start.
    fn guard(&self) -> Option<Guard> {
        self.wrap.is_none().then(|| Guard {
            // Only a tracer can tell a test's writes from the user's own.
            restored: match mutants_os::has_tracer() {
                true => vec![self.scratch.0.clone(), self.tree.root.clone()],
                false => Vec::new(),
            },
            locks: self.scratch.0.join("locks"),
        })
    }
}

/// A temporary folder that goes away even if tests left read-only folders in it.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("mutate-").tempdir();
        let folder = folder
            .context("cannot make a temporary folder; check TMPDIR")?
            .keep();
        mutants_os::create_private_dir(&folder)?;
        Ok(Self(dunce::canonicalize(folder)?))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // What cannot be removed is left to the system's clean-up of temporary files.
        let _ = files::remove(&self.0);
    }
}

pub struct ScriptRunner<'a> {
    suite: &'a Suite,
    lane: Lane,
    /// Holds the copy, HOME and TMPDIR.
    folder: PathBuf,
    replica: Replica<'a>,
}

impl<'a> ScriptRunner<'a> {
    pub fn new(suite: &'a Suite, number: usize) -> Result<Self> {
        let folder = suite.scratch.0.join(number.to_string());
        fs::create_dir(&folder)?;
        Ok(Self {
            suite,
            lane: Lane::start(0, suite.guard().as_ref())?,
            replica: Replica::new(&suite.tree, folder.join("copy")),
            folder,
        })
    }

    pub fn home(&self) -> PathBuf {
        self.folder.join("home")
    }

    /// Runs the tests with the scripts as they were read, but for one that is `changed` to another text.
    /// `how` gives the limits and the other wishes.
    pub fn test(&mut self, changed: Option<(&str, &str)>, how: &Job) -> Result<Finished> {
        for leftover in fs::read_dir(&self.folder)? {
            let leftover = leftover?.path();
            if leftover != self.replica.root {
                files::remove(&leftover)?;
            }
        }
        let (home, tmpdir) = (self.home(), self.folder.join("tmp"));
        fs::create_dir(&home)?;
        fs::create_dir(&tmpdir)?;
        self.replica.restore()?;
        let unchanged = self
            .suite
            .scripts
            .iter()
            .map(|(file, text)| (file.as_str(), text.as_str()));
        for (file, text) in unchanged.chain(changed) {
            self.replica.overwrite(Path::new(file), text)?;
        }

        let Suite { command, wrap, .. } = self.suite;
        let root = &self.replica.root;
        let mut job = sh(command, root);
        if let Some(wrap) = wrap {
            // The wrapper goes through a shell of its own, so that it can name $PWD, $HOME and $TMPDIR.
            let inner = job;
            job = sh(&format!("{wrap} \"$@\""), root);
            job.args.extend(
                ["sh".into(), inner.program.into()]
                    .into_iter()
                    .chain(inner.args),
            );
        }
        let set = [("HOME", home), ("TMPDIR", tmpdir), ("PWD", root.clone())];
        job.env
            .extend(set.map(|(name, path)| (name.into(), Some(path.into()))));
        job.env.extend(UNSET.map(|name| (name.into(), None)));
        (job.limits, job.alone) = (how.limits, how.alone);
        job.record_access = how.record_access && wrap.is_none();
        suite::run(&mut self.lane, &job)
    }

    /// Has `bash -n` read a script. It runs none of it.
    pub fn check_syntax(&mut self, text: &str) -> Result<Finished> {
        // `-n` does not run a script's own `shopt -s extglob` either.
        let finished = suite::run(
            &mut self.lane,
            &Job {
                stdin: mutants_shell::plain(text).into_bytes(),
                limits: Limits {
                    wall: Some(SYNTAX_CHECK_TIME),
                    ..Limits::default()
                },
                ..sh("exec bash -O extglob -n", &self.suite.scratch.0)
            },
        )?;
        match finished.end {
            End::Exited(COMMAND_NOT_FOUND) => Err(Failure::Usage(
                "bash checks each mutant's syntax, and is not in PATH; install it".into(),
            )
            .into()),
            End::Exited(_) => Ok(finished),
            end => anyhow::bail!("`bash -n` did not finish: {end:?}"),
        }
    }
}
