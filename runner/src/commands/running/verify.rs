//! `cargo mutate verify`.

use anyhow::{Result, bail};
use mutants_os::{End, Job, Limits};
use mutants_report::{Mutant, MutantId, Report, Verdict, abridged, count, one_line};
use serde::Serialize;

use crate::discover::{self, SourceFile};
use crate::exit::{Exit, Failure};
use crate::limits::{Cost, LimitArgs};
use crate::outcome::OutputDir;
use crate::project::{Member, Project};
use crate::terminal::{self, Progress};
use crate::workshop::{Built, Context, Plain};
use crate::{lanes, pipeline, suite};

/// Check the last run's verdicts by making each edit, rebuilding and running `cargo test`
#[derive(clap::Args)]
#[command(after_help = "\
The exit code is 2 if any verdict differs.

Examples:
  cargo mutate verify --sample 50
  cargo mutate verify --all")]
pub struct Args {
    /// How many verdicts to check
    #[arg(long, value_name = "N", default_value = "20")]
    sample: std::num::NonZeroUsize,
    /// Check every verdict
    #[arg(long, conflicts_with = "sample")]
    all: bool,
    /// The same seed picks the same sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print only JSON on stdout
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    output: OutputDir,
}

#[derive(Serialize)]
struct Verification<'a> {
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

/// A workshop, and what `cargo test` cost in it for each set of packages.
struct Checker<'a> {
    plain: Plain<'a>,
    usual: std::collections::BTreeMap<std::collections::BTreeSet<Member>, Cost>,
}

pub fn run(args: Args) -> Result<Exit> {
    let report = args.output.load()?;
    let mut run_args = pipeline::repeat(&report, &args.output)?;
    run_args.limits = args.limits.clone().or(run_args.limits);
    let project = Project::load(&run_args)?;
    let sources = discover::sources(&project)?;
    let context = Context::new(project, sources)?;
    let sample = args.sample(&report, &context.sources)?;
    terminal::status("Verifying", &count(sample.len(), "verdict"));
    let checker = |number| {
        Ok(Checker {
            plain: Plain::open(&context, number, None)?,
            usual: Default::default(),
        })
    };
    let mut checkers = (0..run_args.limits.jobs().min(sample.len()))
        .map(checker)
        .collect::<Result<Vec<_>>>()?;
    let progress = Progress::start(sample.len());
    let verdicts = lanes::for_each(&mut checkers, &sample, |checker, (file, mutant)| {
        checker
            .verdict(file, mutant)
            .inspect(|verdict| progress.advance(*verdict))
    })?;
    progress.finish();
    let mut verification = Verification {
        checked: sample.len(),
        disagreements: Vec::new(),
    };
    for ((_, mutant), rebuilt) in sample.into_iter().zip(verdicts) {
        let (reported, rebuilt) = (mutant.verdict, rebuilt.ok_or(Failure::Interrupted)?);
        if !agree(reported, rebuilt) {
            verification.disagreements.push(Disagreement {
                id: &mutant.id,
                name: &mutant.name,
                reported,
                rebuilt,
            });
        }
    }
    if args.json {
        terminal::json(&verification)?
    } else {
        terminal::print(&verification.text())?
    }
    Ok(if verification.disagreements.is_empty() {
        Exit::Success
    } else {
        Exit::Undetected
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

impl Args {
    fn sample<'a>(
        &self,
        report: &'a Report,
        sources: &'a [SourceFile],
    ) -> Result<Vec<(&'a SourceFile, &'a Mutant)>> {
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
        fastrand::Rng::with_seed(self.seed).shuffle(&mut mutants);
        mutants.truncate(if self.all {
            usize::MAX
        } else {
            self.sample.get()
        });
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
}

impl<'a> Checker<'a> {
    fn verdict(&mut self, file: &'a SourceFile, mutant: &Mutant) -> Result<Verdict> {
        let project = &self.plain.workshop.context.project;
        let packages = project.built_for(&file.owners);
        let command: &[&str] = if project.args.cargo.is_nextest() {
            &["nextest", "run", "--no-tests=pass"]
        } else {
            &["test"]
        };
        let job = self.plain.workshop.cargo(command, &packages);
        if !self.usual.contains_key(&packages) {
            self.plain.build_unmutated(file)?;
            let finished = suite::run_isolated(&mut self.plain.lane, &job)?;
            if finished.end != End::Exited(0) {
                let output = abridged(suite::transcript::gist(&finished.output), 4000);
                bail!(Failure::Baseline(format!(
                    "`cargo {}` fails with no mutant; make it pass first\n{output}",
                    command[0]
                )));
            }
            self.usual.insert(packages.clone(), Cost::from(&finished));
        }
        match self.plain.build(file, mutant)? {
            Built::Tests(_) => {}
            Built::Unviable(_) => return Ok(Verdict::Unviable),
            Built::Runaway(_) => return Ok(Verdict::Timeout),
        }
        let limits: Limits = project.args.limits.rebuilt(self.usual[&packages]);
        Ok(
            match suite::run_isolated(&mut self.plain.lane, &Job { limits, ..job })?.end {
                End::Exited(0) => Verdict::Missed,
                End::Exceeded(_) => Verdict::Timeout,
                _ => Verdict::Caught,
            },
        )
    }
}

impl Verification<'_> {
    fn text(&self) -> String {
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
