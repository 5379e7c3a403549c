//! Mutants of procedural macros, switched on inside the compiler.
//!
//! A macro's library holds the runtime, and finds the board when rustc loads it. So the macro is
//! compiled once, and only its users are compiled again for each mutant.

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
    /// The slots that the build reaches, in order.
    by_build: Vec<u32>,
    /// The same for each call of rustdoc.
    by_doctests: Vec<(Invocation, Vec<u32>)>,
}

impl Expansion {
    pub fn build_reaches(&self, switches: &[Switch]) -> bool {
        holds_any(&self.by_build, switches)
    }

    pub fn doctests_reach(&self, target: &Invocation, switches: &[Switch]) -> bool {
        (self.by_doctests.iter())
            .any(|(rustdoc, slots)| rustdoc.is_same_target(target) && holds_any(slots, switches))
    }
}

impl Rebuilder<'_> {
    /// None if no macro answered from inside the compiler, or if anything failed.
    pub fn record_expansion(&mut self, woven: &WovenTexts) -> Result<Option<Expansion>> {
        self.dir.give_board(self.slots())?;
        let first = self.dir.build_with(woven, &[], Limits::default())?;
        self.outdate_users(&first)?;
        self.dir.board().record();
        let build = self.dir.build_with(woven, &[], Limits::default())?;
        let by_build = self.dir.board().seen();
        let mut is_sound = first.succeeded() && build.succeeded() && build.finished.has_handshake;
        let mut by_doctests = Vec::new();
        self.renew_lane(&[])?;
        self.lane.board().record();
        for rustdoc in build.invocations.iter().filter(|it| it.is_rustdoc()) {
            is_sound = is_sound && self.lane.run(&rustdoc.whole())?.end == End::Exited(0);
            by_doctests.push((rustdoc.clone(), self.lane.board().seen()));
        }
        self.dir.board().reset();
        Ok(is_sound.then_some(Expansion {
            build,
            by_build,
            by_doctests,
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
        let limits = limits.build(Cost::from(&usual.build.finished));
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
