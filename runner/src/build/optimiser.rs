//! Whether the project's own crates are built with optimisation, which slow tests repay.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;

use crate::cache::Cache;
use crate::config::value_of;
use crate::discover::Project;

const MEMORY: &str = "optimised";

pub struct Optimiser {
    is_on: AtomicBool,
    /// The user has named a profile, or the tests have failed with optimisation.
    is_ruled_out: AtomicBool,
    is_release: bool,
}

impl Optimiser {
    /// It stays on from run to run, since a change drops every verdict.
    pub fn new(project: &Project, cache: &Cache) -> Self {
        let flags = &project.config.cargo.flags;
        let is_release = flags.iter().any(|it| it == "--release");
        let names_one = value_of(flags, "--profile").is_some() || is_release;
        let was_on = cache.read(MEMORY) == Some(true);
        Self {
            is_on: (was_on && !names_one).into(),
            is_ruled_out: names_one.into(),
            is_release,
        }
    }

    pub fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    /// By us, or by `--release`.
    pub fn is_optimised(&self) -> bool {
        self.is_on() || self.is_release
    }

    pub fn may_turn_on(&self) -> bool {
        !self.is_on() && !self.is_ruled_out.load(Relaxed)
    }

    pub fn turn_on(&self, cache: &Cache) -> Result<()> {
        self.is_on.store(true, Relaxed);
        cache.write(MEMORY, &true)
    }

    /// After a failure with no mutant. Tells whether it was on.
    pub fn give_up(&self, cache: &Cache) -> Result<bool> {
        let was_on = self.is_on.swap(false, Relaxed);
        if was_on {
            self.is_ruled_out.store(true, Relaxed);
            cache.write(MEMORY, &false)?;
        }
        Ok(was_on)
    }

    /// For cargo. Debug assertions, overflow checks and the dependencies stay as they are.
    pub(super) fn flags(&self, project: &Project) -> Vec<String> {
        let members = project.names(&(&project.mutated | &project.selected));
        let flag = |name| format!("--config=profile.test.package.'{name}'.opt-level=2");
        members.iter().filter(|_| self.is_on()).map(flag).collect()
    }
}
