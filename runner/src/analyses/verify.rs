//! Checks verdicts the slow way: edit, rebuild, `cargo test`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use mutants_os::{End, Job};
use mutants_report::{Mutant, MutantId, Report, Verdict, abridged, count, one_line};
use serde::Serialize;

use crate::build::{Context, Rebuilder};
use crate::cache::Trace;
use crate::discover::{Member, SourceFile};
use crate::execute::{Attempt, Run};
use crate::exit::Failure;
use crate::limits::Cost;
use crate::terminal::{self, Progress};
use crate::{parallel, suite};

#[derive(Serialize)]
pub struct Verification<'a> {
    checked: usize,
    disagreements: Vec<Disagreement<'a>>,
}

#[derive(Serialize)]
struct Disagreement<'a> {
    id: &'a MutantId,
    name: &'a str,
    reported: Verdict,
    rebuilt: Verdict,
}

struct Checker<'a> {
    rebuilder: Rebuilder<'a>,
    /// What `cargo test` costs for each set of packages.
    usual: BTreeMap<BTreeSet<Member>, Cost>,
}

type Sample<'a> = Vec<(&'a SourceFile, &'a Mutant)>;

pub fn verify<'a>(context: &'a Context, sample: &Sample<'a>) -> Result<Verification<'a>> {
    terminal::status("Verifying", &count(sample.len(), "verdict"));
    let checker = |number| {
        let (mut rebuilder, usual) = (Rebuilder::open(context, number, None)?, BTreeMap::new());
        rebuilder.dir.is_incremental = true;
        Ok(Checker { rebuilder, usual })
    };
    let checkers = (0..context.project.config.limits.jobs.min(sample.len())).map(checker);
    let mut checkers = checkers.collect::<Result<Vec<_>>>()?;
    let progress = Progress::start(sample.len());
    let mut disagreements = parallel::map(&mut checkers, sample, |checker, &(file, mutant)| {
        let rebuilt = checker.verdict(file, mutant)?;
        progress.advance(rebuilt);
        Ok(Disagreement {
            id: &mutant.id,
            name: &mutant.name,
            reported: mutant.verdict,
            rebuilt,
        })
    })?;
    disagreements.retain(|found| !agree(found.reported, found.rebuilt));
    Ok(Verification {
        checked: sample.len(),
        disagreements,
    })
}

/// To `cargo test`, code that is left out is code whose edit nobody notices.
fn agree(reported: Verdict, rebuilt: Verdict) -> bool {
    match rebuilt {
        Verdict::Missed => reported.is_undetected() || reported == Verdict::NotBuilt,
        Verdict::Unviable => reported == Verdict::Unviable,
        _ => reported.is_detected(),
    }
}

pub fn sample<'a>(
    report: &'a Report,
    sources: &'a [SourceFile],
    size: usize,
    seed: u64,
) -> Result<Sample<'a>> {
    let is_judged = |mutant: &&Mutant| {
        !matches!(
            mutant.verdict,
            Verdict::Skipped | Verdict::Flaky | Verdict::Pending
        )
    };
    let mut mutants: Vec<&Mutant> = report.mutants.iter().filter(is_judged).collect();
    if mutants.is_empty() {
        bail!(Failure::Usage(
            "the last run has no verdict to check".to_owned()
        ));
    }
    fastrand::Rng::with_seed(seed).shuffle(&mut mutants);
    mutants.truncate(size);
    mutants.sort_by_key(|mutant| (&mutant.file, mutant.bytes.start));
    let stale = |name: &str| {
        Failure::Usage(format!(
            "{name} has changed since the last run; run `cargo mutate` again"
        ))
    };
    let unchanged = |name: &str| {
        sources
            .iter()
            .find(|file| file.name == name && report.files.get(name) == Some(&file.text))
    };
    if let Some(name) = report.files.keys().find(|name| unchanged(name).is_none()) {
        bail!(stale(name));
    }
    let with_file = |mutant: &'a Mutant| {
        Ok((
            report
                .source(mutant)
                .and(unchanged(&mutant.file))
                .ok_or(stale(&mutant.file))?,
            mutant,
        ))
    };
    mutants.into_iter().map(with_file).collect()
}

impl<'a> Checker<'a> {
    fn verdict(&mut self, file: &'a SourceFile, mutant: &Mutant) -> Result<Verdict> {
        let project = &self.rebuilder.dir.context.project;
        let packages = project.judges(&file.owners);
        let cargo = &project.config.cargo;
        let (command, built) = (cargo.subcommand(), project.built_for(&packages));
        let mut job = self
            .rebuilder
            .dir
            .cargo(command, built, cargo.arguments())?;
        if !self.usual.contains_key(&packages) {
            self.rebuilder.build_unmutated(file)?;
            let (run, cost) = self.test(&job)?;
            if !run.passed {
                let output = abridged(suite::transcript::gist(&run.output), 4000);
                bail!(Failure::Baseline(format!(
                    "`cargo {}` fails with no mutant; make it pass first\n{output}",
                    command[0]
                )));
            }
            self.usual.insert(packages.clone(), cost);
        }
        if let Err(unbuilt) = self.rebuilder.build(file, mutant, &[])? {
            return Ok(unbuilt.verdict());
        }
        job.limits = project.config.limits.rebuilt(self.usual[&packages]);
        Ok(match self.test(&job)?.0.end {
            End::Exited(0) => Verdict::Missed,
            End::Exceeded(_) => Verdict::Timeout,
            _ => Verdict::Caught,
        })
    }

    fn test(&mut self, job: &Job) -> Result<(Run, Cost)> {
        let (mut job, mut cost) = (job.clone(), Cost::default());
        let run = Attempt::FIRST.run(&mut |attempt| {
            job.alone |= attempt.is_alone;
            let finished = suite::run(&mut self.rebuilder.lane, &job)?;
            cost = Cost::from(&finished);
            Ok(Run::new(
                finished.end == End::Exited(0),
                finished,
                Trace::default(),
            ))
        })?;
        Ok((run, cost))
    }
}

impl Verification<'_> {
    pub fn agrees(&self) -> bool {
        self.disagreements.is_empty()
    }

    pub fn text(&self) -> String {
        let line = |found: &Disagreement| {
            format!(
                "{} [{}]: reported {}, but {} when rebuilt\n",
                one_line(found.name),
                found.id,
                found.reported,
                found.rebuilt
            )
        };
        let lines: String = self.disagreements.iter().map(line).collect();
        let agreed = self.checked - self.disagreements.len();
        format!(
            "{lines}{agreed} of {} agree with editing, rebuilding and running the tests\n",
            count(self.checked, "verdict")
        )
    }
}
