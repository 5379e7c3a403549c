//! One test, and how to start it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use mutants_os::{End, Finished, Job, Lane};
use mutants_report::{TestName, TestOrigin};
use serde::{Deserialize, Serialize};

use super::nextest::NextestTest;
use super::stacks::Stack;
use crate::build::{Invocation, shim};
use crate::discover::Project;
use crate::exit::Failure;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    pub name: TestName,
    /// The name that libtest or rustdoc knows it by. None if its target runs as one unit.
    pub bare_name: Option<String>,
    /// An index into the build's invocations.
    pub invocation: usize,
    pub doctest: Option<Doctest>,
    /// It is a whole target that passes only as [`Invocation::verbatim`] runs it.
    pub is_verbatim: bool,
    /// If nextest has listed it.
    pub nextest: Option<Box<NextestTest>>,
    /// If the usual one is too small for it in the woven build.
    pub stack: Option<Stack>,
}

/// A doctest that has been compiled and kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Doctest {
    pub program: PathBuf,
    pub cwd: PathBuf,
    /// Which one it is, in a program that holds several.
    pub merged_index: Option<OsString>,
    pub should_panic: bool,
}

impl Test {
    /// It has no name until the whole suite is known.
    pub fn new(invocation: usize, bare_name: Option<&str>, doctest: Option<Doctest>) -> Self {
        Self {
            name: TestName::default(),
            bare_name: bare_name.map(str::to_owned),
            invocation,
            doctest,
            is_verbatim: false,
            nextest: None,
            stack: None,
        }
    }

    /// Its name, if it is one of those that a libtest program can be asked for.
    pub fn libtest_name(&self) -> Option<&str> {
        self.bare_name.as_deref().filter(|_| self.doctest.is_none())
    }

    /// Whether it shares a program with other doctests, and would not under `cargo test`.
    pub fn is_merged_by_us(&self, invocations: &[Invocation]) -> bool {
        self.doctest.iter().any(|it| it.merged_index.is_some())
            && invocations[self.invocation].may_merge()
    }

    /// The two parts of a doctest's name.
    pub fn item_and_line(&self) -> Option<(&str, usize)> {
        let name = self.doctest.as_ref().and(self.bare_name.as_ref())?;
        let (item, line) = name.rsplit_once("(line ")?;
        Some((item, line.strip_suffix(')')?.parse().ok()?))
    }

    pub fn job(&self, invocations: &[Invocation]) -> Job {
        let invocation = &invocations[self.invocation];
        match (&self.doctest, &self.bare_name) {
            (Some(doctest), _) => {
                let mut job = invocation.job(&doctest.program, Vec::new());
                job.env
                    .push((shim::MERGED_INDEX.into(), doctest.merged_index.clone()));
                Job {
                    cwd: doctest.cwd.clone(),
                    ..job
                }
            }
            (None, Some(name)) => {
                let mut job = invocation.named([name.as_str()]);
                job.env.extend(self.stack.map(Stack::variable));
                job
            }
            (None, None) if self.is_verbatim => invocation.verbatim(invocations),
            (None, None) => invocation.whole(),
        }
    }

    /// Runs a job that starts this test in the target `invocation`, which may be of another build.
    pub fn run(&self, lane: &mut Lane, job: &Job, invocation: &Invocation) -> Result<Finished> {
        match &self.nextest {
            Some(nextest) => nextest.run(job, &invocation.program, |job| run(lane, job)),
            None => run(lane, job),
        }
    }

    /// Whether its program is one that looks for the switches when it starts.
    pub fn holds_runtime(&self, invocations: &[Invocation]) -> bool {
        let bytes = std::fs::read(self.program(invocations)).unwrap_or_default();
        memchr::memmem::find(&bytes, mutants_runtime::MARK).is_some()
    }

    pub fn program<'a>(&'a self, invocations: &'a [Invocation]) -> &'a Path {
        let doctest = self.doctest.as_ref().map(|doctest| &doctest.program);
        doctest.unwrap_or(&invocations[self.invocation].program)
    }

    pub fn passed(&self, finished: &Finished) -> bool {
        let should_panic = self
            .doctest
            .as_ref()
            .is_some_and(|doctest| doctest.should_panic);
        match finished.end {
            End::Exited(0) => !should_panic,
            End::Exited(_) | End::Signalled(_) => should_panic,
            End::Exceeded(_) | End::Interrupted => false,
        }
    }

    pub fn origin(&self, project: &Project, invocations: &[Invocation]) -> TestOrigin {
        let invocation = &invocations[self.invocation];
        TestOrigin {
            package: project.package(invocation.package).name.to_string(),
            kind: invocation.kind,
            target: invocation.target.clone(),
            filter: self.bare_name.clone(),
        }
    }
}

/// Like [`Lane::run`], with an interrupt as an error.
pub fn run(lane: &mut Lane, job: &Job) -> Result<Finished> {
    let finished = lane.run(job)?;
    if finished.end == End::Interrupted {
        bail!(Failure::Interrupted);
    }
    Ok(finished)
}
