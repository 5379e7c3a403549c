//! The one build that holds every mutant, and the rounds that lead to it.

mod bisect;
mod blame;
mod cascade;
mod ladder;
mod mentions;
mod origin;
mod slots;

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;
use mutants_engine::weave::Rung;
use mutants_os::Limits;

use crate::discover::{Catalog, FunctionAt, MutantAt};
use crate::options::Strategy;
use crate::terminal;
use crate::workshop::{self, Build, Context, Counters, Units, Workshop, error_text};
use ladder::{Ladder, Standing, Start};
use origin::Locator;
pub use slots::Switch;

/// What the build has made of a mutant.
pub enum Fate {
    Switched(Vec<Switch>),
    Rebuild,
    SameValue,
    Unviable(String),
}

/// Builds woven text until rustc accepts it.
pub struct Weaver<'a> {
    pub workshop: Workshop<'a>,
    /// How many calls of cargo had something to compile.
    pub builds: u32,
    ladder: Ladder<'a>,
    start: Start,
    /// How many culprits bisection has found in each file.
    faults_by_file: HashMap<usize, u32>,
    /// How often bisection has found none.
    false_alarms: u32,
}

/// A build that succeeded.
pub struct Woven {
    pub build: Build,
    pub units: Units,
    /// Copies that compile only because lints are capped, each with the error.
    denied: HashMap<MutantAt, String>,
}

impl<'a> Weaver<'a> {
    pub fn new(context: &'a Context, catalog: &Catalog) -> Result<Self> {
        let is_switching = context.project.args.strategy != Some(Strategy::Rebuild);
        let runtime = is_switching.then_some(mutants_runtime::SOURCE);
        let (workshop, start) = match Workshop::open(context, workshop::WOVEN, runtime) {
            Ok(workshop) => (
                workshop,
                if is_switching {
                    Start::Remembered
                } else {
                    Start::Bottom
                },
            ),
            Err(error) if error.is::<workshop::runtime::Unsupported>() => {
                terminal::warn(&format!("{error}; each mutant is rebuilt, which is slow"));
                (
                    Workshop::open(context, workshop::WOVEN, None)?,
                    Start::Bottom,
                )
            }
            Err(error) => return Err(error),
        };
        Ok(Self {
            workshop,
            builds: 0,
            ladder: Ladder::new(context, catalog, start),
            start,
            faults_by_file: HashMap::new(),
            false_alarms: 0,
        })
    }

    pub fn weave(&mut self, catalog: &Catalog) -> Result<Woven> {
        loop {
            let build = self.build(None)?;
            if !build.succeeded() {
                if !blame::demote(&mut self.ladder, &self.workshop, &build.errors) {
                    self.isolate_build_failure()?;
                }
                continue;
            }
            let units = Units::of(&self.workshop, &build)?;
            if self
                .ladder
                .assumed_externals
                .is_some_and(|assumed| assumed != units.externals)
            {
                self.ladder = Ladder::new(self.workshop.context, catalog, Start::Top);
                continue;
            }
            if self.start != Start::Bottom {
                self.ladder.save(units.externals)?;
            }
            let mut locator = Locator::new(&self.ladder, &self.workshop);
            let blamed = |warning| Some((locator.origin(warning).inside?.0, error_text(warning)));
            let denied = build
                .denied(&self.workshop.context.toolchain)?
                .into_iter()
                .filter_map(blamed)
                .collect();
            return Ok(Woven {
                build,
                units,
                denied,
            });
        }
    }

    /// `mutant` must have been open when the weaver was made.
    pub fn fate(&self, woven: &Woven, mutant: MutantAt) -> Fate {
        match (&self.ladder.standings[&mutant], woven.denied.get(&mutant)) {
            (Standing::Unviable(error), _) | (_, Some(error)) => Fate::Unviable(error.clone()),
            (Standing::SameValue, _) => Fate::SameValue,
            (Standing::Probed | Standing::Rebuild, _) => Fate::Rebuild,
            _ if woven.units.is_in_build_script(mutant.file) => Fate::Rebuild,
            _ => Fate::Switched(self.ladder.switches(mutant)),
        }
    }

    /// The text that a mutant's switch encloses, if it has just one.
    pub fn enclosed(&self, mutant: MutantAt) -> Option<Range<usize>> {
        let rung = match self.ladder.standings.get(&mutant)? {
            Standing::Narrow => Rung::Narrow,
            Standing::Body => Rung::Body,
            _ => return None,
        };
        let sources = &self.workshop.context.sources;
        let (survey, site) = (&sources[mutant.file].survey, mutant.get(sources));
        Some(survey.enclosed(site, site.function?, rung))
    }

    /// For rebuilt mutants, so that a step budget ends their runaways too.
    pub fn counters(&self) -> Option<Counters> {
        self.ladder.counters()
    }

    /// The size of the board.
    pub fn slots(&self) -> usize {
        self.ladder.slots.count as usize
    }

    /// The functions that tell when they are entered, by their slots.
    pub fn frames(&self) -> HashMap<u32, FunctionAt> {
        self.ladder
            .framed
            .iter()
            .map(|&function| (self.ladder.slots.frame(function), function))
            .collect()
    }

    fn build(&mut self, only: Option<&[FunctionAt]>) -> Result<Build> {
        self.ladder.lay(&self.workshop, only)?;
        let build = self
            .workshop
            .build(&self.ladder.context.project.tested, Limits::default())?;
        build.check_machine()?;
        self.builds += u32::from(build.compiled());
        Ok(build)
    }
}
