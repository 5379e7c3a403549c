//! Starts one test as nextest would, or has nextest start it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use mutants_os::{End, Finished, Job, Limit};
use serde::{Deserialize, Serialize};

use super::{BINARIES, PACKAGES};
use crate::build::shim::{self, Record};

/// Have nextest print what the test did, and little else.
const DISPLAY: [(&str, &str); 5] = [
    ("NEXTEST_SUCCESS_OUTPUT", "immediate"),
    ("NEXTEST_FAILURE_OUTPUT", "immediate"),
    ("NEXTEST_NO_OUTPUT_INDENT", "1"),
    ("NEXTEST_NO_INPUT_HANDLER", "1"),
    ("NEXTEST_NO_TESTS", "fail"),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NextestTest {
    /// None if only nextest can run it.
    pub(super) direct: Option<Direct>,
    /// The command that has nextest run it.
    pub(super) cargo: PathBuf,
    pub(super) args: Vec<String>,
    pub(super) cwd: String,
    /// The build folder and the test program that all the paths here are for.
    pub(super) folder: String,
    pub(super) program: String,
}

/// How nextest starts a test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Direct {
    args: Vec<String>,
    /// Where it differs from what cargo gives.
    env: BTreeMap<String, String>,
    deadline: Option<Duration>,
}

impl NextestTest {
    /// `job` starts the test as `cargo test` would, in this build folder or another, and
    /// `program` is the test's there.
    pub fn run(
        &self,
        job: &Job,
        program: &Path,
        mut start: impl FnMut(&Job) -> Result<Finished>,
    ) -> Result<Finished> {
        let folder = variable(job, shim::BUILD_DIR).unwrap_or_default();
        let folder = folder.to_string_lossy();
        let moved = |text: &str| OsString::from(text.replace(&self.folder, &folder));
        if let Some(direct) = &self.direct
            && let Some(finished) = direct.run(job, moved, &mut start)?
        {
            return Ok(finished);
        }
        if folder != self.folder {
            self.copy_metadata(&folder, &program.to_string_lossy())?;
        }
        let display = DISPLAY.map(|(name, value)| (name.into(), Some(value.into())));
        start(&Job {
            program: self.cargo.clone(),
            args: self.args.iter().map(|word| moved(word)).collect(),
            env: [&job.env[..], &display].concat(),
            cwd: moved(&self.cwd).into(),
            // Each nextest takes itself for the only one, in its slots, groups and scripts.
            alone: true,
            ..job.clone()
        })
    }

    fn copy_metadata(&self, folder: &str, program: &str) -> Result<()> {
        let in_json = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"");
        for name in [BINARIES, PACKAGES] {
            let text = fs::read_to_string(Path::new(&self.folder).join(name))?
                .replace(&in_json(&self.program), &in_json(program))
                .replace(&in_json(&self.folder), &in_json(folder));
            fs::write(Path::new(folder).join(name), text)?;
        }
        Ok(())
    }
}

impl Direct {
    pub(super) fn new(record: &Record, usual: &Job, deadline: Option<Duration>) -> Self {
        let text = |word: &OsString| word.to_string_lossy().into_owned();
        let env = record.env.iter();
        let changed =
            env.filter(|(name, value)| variable(usual, &text(name)).as_ref() != Some(value));
        Self {
            args: record.args.iter().map(text).collect(),
            env: changed
                .map(|(name, value)| (text(name), text(value)))
                .collect(),
            deadline,
        }
    }

    /// None if the result is for nextest to judge: the test was slow, or passed only on a retry.
    fn run(
        &self,
        job: &Job,
        moved: impl Fn(&str) -> OsString,
        start: &mut impl FnMut(&Job) -> Result<Finished>,
    ) -> Result<Option<Finished>> {
        let mut job = job.clone();
        job.args = self.args.iter().map(Into::into).collect();
        let variables = self.env.iter();
        (job.env).extend(variables.map(|(name, value)| (name.into(), Some(moved(value)))));
        let is_grouped = variable(&job, "NEXTEST_TEST_GROUP").is_none_or(|it| it != "@global");
        let is_serial = variable(&job, "NEXTEST_TEST_THREADS").is_some_and(|it| it == "1");
        job.alone |= is_grouped || is_serial;
        let deadline = (self.deadline).filter(|it| job.limits.wall.is_none_or(|wall| *it < wall));
        job.limits.wall = deadline.or(job.limits.wall);
        let attempts = variable(&job, "NEXTEST_TOTAL_ATTEMPTS");
        let attempts: Option<u32> = attempts.and_then(|it| it.to_str()?.parse().ok());

        let slot = Slot::take();
        set(&mut job, "NEXTEST_TEST_GLOBAL_SLOT", slot.0);
        let first = start(&job)?;
        match first.end {
            End::Exceeded(Limit::Wall) if deadline.is_some() => return Ok(None),
            End::Exited(0) | End::Exceeded(_) => return Ok(Some(first)),
            _ => {}
        }
        // An older nextest does not tell.
        let Some(attempts) = attempts else {
            return Ok(None);
        };
        for attempt in 2..=attempts {
            set(&mut job, "NEXTEST_ATTEMPT", attempt);
            if start(&job)?.end != first.end {
                return Ok(None);
            }
        }
        Ok(Some(first))
    }
}

/// The lowest number that no running test has. Tests choose ports and databases by it.
struct Slot(u32);

static TAKEN: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

impl Slot {
    fn take() -> Self {
        let mut taken = TAKEN.lock().expect("no holder panics");
        Self((0..).find(|&slot| taken.insert(slot)).unwrap_or_default())
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        TAKEN.lock().expect("no holder panics").remove(&self.0);
    }
}

/// As the job's process will see it.
fn variable(job: &Job, name: &str) -> Option<OsString> {
    match job.env.iter().rfind(|(other, _)| other == name) {
        Some((_, value)) => value.clone(),
        None => std::env::var_os(name),
    }
}

fn set(job: &mut Job, name: &str, number: u32) {
    job.env.push((name.into(), Some(number.to_string().into())));
}
