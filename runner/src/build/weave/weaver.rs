//! Builds woven text until rustc accepts it, and tells what became of each mutant.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;
use mutants_engine::weave::Rung;

use super::bisect::{Bisection, Culprits};
use super::origin::Locator;
use super::placements::{Placement, Placements, Start};
use super::values::ConstantValues;
use crate::build::cargo::Build;
use crate::build::dir::{BuildDir, WOVEN};
use crate::build::{
    Context, StepCounters, Switch, Units, Unsupported, WovenTexts, diagnostics, instrumented,
};
use crate::config::Strategy;
use crate::discover::{Catalog, FunctionAt, MutantAt};
use crate::terminal;

/// What the build has made of a mutant.
pub enum BuildResult {
    Switched(Vec<Switch>),
    /// A doctest may name its constant, and would get the original.
    SwitchedInPart(Vec<Switch>),
    /// It is switched in a procedural macro, whose users must be rebuilt.
    InMacro(Vec<Switch>),
    Rebuild,
    SameValue,
    Unviable(String),
}

pub struct Weaver<'a> {
    pub dir: BuildDir<'a>,

    placements: Placements<'a>,
    start: Start,
    culprits: Culprits,
}

/// A build that succeeded.
pub struct Binaries {
    pub build: Build,
    pub units: Units,
    pub values: ConstantValues,
    /// Copies that compile only because lints are capped, each with the error.
    denied: HashMap<MutantAt, String>,
}

impl<'a> Weaver<'a> {
    pub fn new(context: &'a Context, catalog: &Catalog) -> Result<Self> {
        let switching = (context.project.config.strategy == Strategy::Schemata)
            .then(|| BuildDir::open(context, WOVEN, Some(mutants_runtime::SOURCE)));
        let (dir, start) = match switching {
            Some(Ok(dir)) => (dir, Start::Remembered),
            Some(Err(error)) if !error.is::<Unsupported>() => return Err(error),
            refused => {
                if let Some(Err(error)) = refused {
                    terminal::warn(&format!("{error}; each mutant is rebuilt, which is slow"));
                }
                (BuildDir::open(context, WOVEN, None)?, Start::Bottom)
            }
        };
        Ok(Self {
            dir,
            placements: Placements::new(context, catalog, start),
            start,
            culprits: Culprits::default(),
        })
    }

    pub fn build(&mut self, catalog: &Catalog) -> Result<Binaries> {
        loop {
            let build = instrumented(&mut self.dir, &mut self.placements)?;
            if !build.succeeded() {
                self.bisection().of_build_failure()?;
                continue;
            }
            let units = Units::of(&self.dir, &build)?;
            if self
                .placements
                .assumed_externals
                .is_some_and(|assumed| assumed != units.externals)
            {
                self.placements = Placements::new(self.dir.context, catalog, Start::Top);
                continue;
            }
            if self.start != Start::Bottom {
                self.placements.save(units.externals)?;
            }
            let mut locator = Locator::new(&self.placements, &self.dir);
            let values = ConstantValues::new(&build.warnings, &mut locator);
            let blamed = |warning| {
                Some((
                    locator.origin(warning).inside?.0,
                    diagnostics::text(warning),
                ))
            };
            let denied = build
                .denied(&self.dir.context.toolchain)
                .into_iter()
                .filter_map(blamed)
                .collect();
            return Ok(Binaries {
                build,
                units,
                values,
                denied,
            });
        }
    }

    /// `mutant` must have been open when the weaver was made.
    pub fn result(&self, binaries: &Binaries, mutant: MutantAt) -> BuildResult {
        let is_partial = self.placements.named_by_doctests.contains(&mutant);
        match (&self.placements.of[&mutant], binaries.denied.get(&mutant)) {
            (Placement::Unviable(error), _) | (_, Some(error)) => {
                BuildResult::Unviable(error.clone())
            }
            (Placement::Narrow | Placement::Body | Placement::AtUses, _)
                if binaries.units.runs_in_macros_only(mutant.file) && !is_partial =>
            {
                BuildResult::InMacro(self.placements.switches(mutant))
            }
            _ if binaries.units.runs_at_build_time(mutant.file) => BuildResult::Rebuild,
            (Placement::SameValue, _) => BuildResult::SameValue,
            (Placement::Probed | Placement::Rebuild, _) => BuildResult::Rebuild,
            _ if is_partial => BuildResult::SwitchedInPart(self.placements.switches(mutant)),
            _ => BuildResult::Switched(self.placements.switches(mutant)),
        }
    }

    /// For a mutant in a macro: whether anything but a doctest was compiled with its function in it.
    /// None if that is not known.
    pub fn is_expanded(&self, binaries: &Binaries, mutant: MutantAt) -> Option<bool> {
        let sources = &self.dir.context.sources;
        let function = mutant.function(sources)?;
        (function.get(sources).is_in_macro && self.placements.framed.contains(&function)).then(
            || {
                binaries
                    .units
                    .expanded
                    .contains(&self.placements.slots.frame(function))
            },
        )
    }

    /// The text that a mutant's switch encloses, if it has just one.
    pub fn enclosed(&self, mutant: MutantAt) -> Option<Range<usize>> {
        let rung = match self.placements.of.get(&mutant)? {
            Placement::Narrow => Rung::Narrow,
            Placement::Body => Rung::Body,
            _ => return None,
        };
        let sources = &self.dir.context.sources;
        let (survey, site) = (&sources[mutant.file].survey, mutant.get(sources));
        Some(survey.enclosed(site, site.function?, rung))
    }

    /// For rebuilt mutants, so that a step budget ends their runaways too.
    pub fn counters(&self) -> Option<StepCounters> {
        self.placements.counters()
    }

    pub fn texts(&self) -> WovenTexts {
        self.placements.woven(None)
    }

    /// The slots of the functions that hold a mutant or name its constant, where they have one.
    pub fn frames_of(&self, mutant: MutantAt) -> Vec<u32> {
        let hosts = self.dir.context.hosts(mutant).into_iter();
        let framed = hosts.filter(|host| self.placements.framed.contains(host));
        framed.map(|it| self.placements.slots.frame(it)).collect()
    }

    /// A source with only these mutants' switches, placed as in the last build.
    pub fn woven_text(&self, file: usize, kept: &[MutantAt]) -> String {
        self.placements.woven_text(file, kept)
    }

    /// The size of the board.
    pub fn slots(&self) -> usize {
        self.placements.slots.count as usize
    }

    /// The functions that tell when they are entered, by their slots.
    pub fn frames(&self) -> HashMap<u32, FunctionAt> {
        self.placements
            .framed
            .iter()
            .map(|&function| (self.placements.slots.frame(function), function))
            .collect()
    }

    /// For finding the function whose switches make a test fail.
    pub fn bisection(&mut self) -> Bisection<'_, 'a> {
        Bisection {
            dir: &mut self.dir,
            placements: &mut self.placements,
            culprits: &mut self.culprits,
        }
    }
}
