//! A woven build whose tests pass, ready to judge mutants.

use anyhow::{Result, bail};
use mutants_os::Lane;
use mutants_report::count;

use crate::discover::Catalog;
use crate::judge::{self, Court};
use crate::suite::{Inputs, Suite};
use crate::terminal;
use crate::timings::Stopwatch;
use crate::weaving::{Weaver, Woven};
use crate::workshop::Context;

pub struct Session<'a> {
    pub lanes: Vec<Lane>,
    pub weaver: Weaver<'a>,
    pub woven: Woven,
    pub suite: Suite,
    pub inputs: Inputs,
}

impl<'a> Session<'a> {
    /// Builds the catalog's open mutants, and records the baseline.
    pub fn start(
        context: &'a Context,
        catalog: &Catalog,
        stopwatch: &mut Stopwatch,
    ) -> Result<Self> {
        let open = catalog
            .entries
            .iter()
            .filter(|entry| entry.is_open())
            .count();
        terminal::status("Building", &count(open, "mutant"));
        let mut weaver = Weaver::new(context, catalog)?;
        loop {
            let woven = weaver.weave(catalog)?;
            stopwatch.lap("build");
            let mut lanes = weaver
                .workshop
                .lanes(context.project.args.limits.jobs(), weaver.slots())?;
            let (inputs, invocations) = (Inputs::new(&weaver.workshop), &woven.build.invocations);
            let suite = match Suite::recall(&weaver.workshop, woven.units.stamp, &inputs) {
                Some(suite) => Ok(suite),
                None => Suite::record(&mut weaver.workshop, invocations, &mut lanes, stopwatch)?,
            };
            stopwatch.lap("baseline");
            let red = match suite {
                Ok(suite) => {
                    return Ok(Self {
                        lanes,
                        weaver,
                        woven,
                        suite,
                        inputs,
                    });
                }
                Err(red) => red,
            };
            if !weaver.isolate_test_failure(&red.0[0].1, |workshop, build| {
                red.passes_in(invocations, workshop, build)
            })? {
                bail!(red.failure(&weaver.workshop));
            }
        }
    }

    /// Gives each open mutant its verdict. With `is_verbose` the tests are run whatever is remembered, and heard.
    pub fn judge(
        &mut self,
        catalog: &mut Catalog,
        is_verbose: bool,
        stopwatch: &mut Stopwatch,
    ) -> Result<()> {
        let Self {
            lanes,
            weaver,
            woven,
            suite,
            inputs,
        } = self;
        let mut court = Court::new(
            weaver.workshop.context,
            suite,
            &woven.build.invocations,
            inputs,
        );
        court.is_verbose = is_verbose;
        judge::judge(&court, weaver, woven, lanes, catalog, stopwatch)?;
        let experience = std::mem::take(&mut *court.experience());
        experience
            .flaky
            .into_iter()
            .for_each(|test| suite.baselines[test].is_flaky = true);
        if experience.has_blind_spots {
            weaver.workshop.distrust();
            catalog.notes.push("the tests' use of files and ports could not be watched here, so each test that failed was run again by itself".to_owned());
        }
        catalog.run.builds += weaver.builds;
        if let unseen @ 1.. = woven.units.unseen_files {
            catalog.notes.push(format!(
                "no mutants are made in {} that a macro or a build script brings in",
                count(unseen, "file")
            ));
        }
        suite.save(&weaver.workshop, woven.units.stamp, inputs)
    }

    /// The tests as the report lists them.
    pub fn tests(&self) -> Vec<mutants_report::Test> {
        let project = &self.weaver.workshop.context.project;
        self.suite.described(project, &self.woven.build.invocations)
    }
}
