//! Mutants of procedural macros, switched on inside the compiler.
//!
//! A macro's library holds the runtime, and finds the board when rustc loads it. So the macro is
//! compiled once, and only its users are compiled again for each mutant.

use std::collections::BTreeSet;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use anyhow::Result;
use filetime::FileTime;
use mutants_os::{End, Limits};

use super::cargo::Build;
use super::instrument::WovenTexts;
use super::invocation::Invocation;
use super::rebuilder::{Rebuilder, Rebuilt};
use super::switch::Switch;
use super::units::is_own_macro;
use crate::limits::Cost;

/// Large folders of cargo's with no library in them.
const UNLINKED: [&str; 2] = ["incremental", ".fingerprint"];

/// What the project's macros do with no mutant on.
pub struct Expansion {
    /// Its artifacts hold the macros' libraries.
    build: Build,
    cost: Cost,
    /// The slots that the build reaches, in order.
    by_build: Vec<u32>,
    /// The same for its libraries and programs, which any test may use.
    by_shared: Vec<u32>,
    /// The same for the compiling of each test program, and for each call of rustdoc.
    by_target: Vec<(Invocation, Vec<u32>)>,
}

impl Expansion {
    pub fn build_reaches(&self, switches: &[Switch]) -> bool {
        holds_any(&self.by_build, switches)
    }

    /// Whether the switches may change what is compiled for a test target.
    pub fn may_change(&self, target: &Invocation, switches: &[Switch]) -> bool {
        let own = (self.by_target.iter()).find(|(it, _)| it.is_same_target(target));
        holds_any(&self.by_shared, switches) || own.is_none_or(|(_, it)| holds_any(it, switches))
    }
}

impl Rebuilder<'_> {
    /// None if no macro answered from inside the compiler, or if anything failed.
    /// `model` is the build of the same text in the woven folder.
    pub fn record_expansion(
        &mut self,
        woven: &WovenTexts,
        model: &Build,
    ) -> Result<Option<Expansion>> {
        self.dir.give_board(self.slots())?;
        self.outdate_users(model)?;
        self.dir.board().record();
        let programs = Vec::from_iter(model.invocations.iter().filter(|it| !it.is_rustdoc()));
        let (mut build, mut cost, mut reached) = (Build::default(), Cost::default(), Vec::new());
        let (mut is_sound, mut has_handshake) = (true, false);
        // Most of the work is on the macros themselves, which are compiled only this once.
        self.dir.is_incremental = false;
        // One more test program is let through each time, and the earlier ones stay current.
        for done in 0..=programs.len() {
            self.dir.skipped = programs[done..].iter().map(|it| it.stem()).collect();
            build = self.dir.build_with(woven, &[], Limits::default())?;
            is_sound &= build.succeeded();
            has_handshake |= build.finished.has_handshake;
            cost = cost.and(Cost::from(&build.finished));
            reached.push(self.dir.board().seen());
        }
        self.dir.is_incremental = true;
        let mut is_sound = is_sound && has_handshake;
        let by_build = Vec::from_iter(BTreeSet::from_iter(reached.concat()));
        let by_shared = reached.remove(0);
        let mut by_target = Vec::from_iter(programs.into_iter().cloned().zip(reached));
        self.renew_lane(&[])?;
        self.lane.board().record();
        for rustdoc in build.invocations.iter().filter(|it| it.is_rustdoc()) {
            is_sound = is_sound && self.lane.run(&rustdoc.whole())?.end == End::Exited(0);
            by_target.push((rustdoc.clone(), self.lane.board().seen()));
        }
        self.dir.board().reset();
        Ok(is_sound.then_some(Expansion {
            build,
            cost,
            by_build,
            by_shared,
            by_target,
        }))
    }

    /// Builds the tests with these switches on, and leaves them on for the tests.
    /// None if the compiler should have entered a function with one of them, and did not.
    pub fn build_switched(
        &mut self,
        woven: &WovenTexts,
        usual: &Expansion,
        switches: &[Switch],
    ) -> Result<Option<Rebuilt>> {
        let limits = &self.dir.context.project.config.limits;
        let limits = limits.build(usual.cost);
        self.outdate_users(&usual.build)?;
        Switch::set(switches, self.dir.board());
        let build = self.dir.build_with(woven, &[], limits)?;
        let seen = self.dir.board().seen();
        self.dir.board().reset();
        let has_entered = (switches.iter()).any(|it| seen.binary_search(&it.frame).is_ok());
        if build.succeeded() && usual.build_reaches(switches) && !has_entered {
            return Ok(None);
        }
        if build.succeeded() {
            self.renew_lane(switches)?;
        }
        let control = |this: &mut Self| {
            this.outdate_users(&usual.build)?;
            let build = this.dir.build_with(woven, &[], Limits::default())?;
            build.or_failure(&this.dir).map(drop)
        };
        // The copies of other mutants may trip lints that would stop a build.
        self.result(build, &usual.build.warnings, control).map(Some)
    }

    /// Cargo compiles a crate again if a library that it uses is newer. A test may have had a cargo
    /// of its own build the macros too, as trybuild does.
    fn outdate_users(&self, build: &Build) -> std::io::Result<()> {
        let macros = build.artifacts.iter().filter(|it| is_own_macro(it));
        let names = macros.map(|it| format!("{DLL_PREFIX}{}-", it.target.name.replace('-', "_")));
        let names = Vec::from_iter(names);
        let entries = walkdir::WalkDir::new(self.dir.target()).into_iter();
        let entries =
            entries.filter_entry(|it| !UNLINKED.iter().any(|name| it.file_name() == *name));
        for entry in entries.flatten() {
            let file = entry.file_name().to_string_lossy();
            if file.ends_with(DLL_SUFFIX) && names.iter().any(|name| file.starts_with(name)) {
                filetime::set_file_mtime(entry.path(), FileTime::now())?;
            }
        }
        Ok(())
    }
}

fn holds_any(slots: &[u32], switches: &[Switch]) -> bool {
    (switches.iter()).any(|switch| slots.binary_search(&switch.slot).is_ok())
}
