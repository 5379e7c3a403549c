//! `cargo mutate test`.

use std::process::Command;

use anyhow::{Context as _, Result, bail};
use mutants_report::{Mutant, Report, Verdict};

use crate::discover::{Catalog, Entry};
use crate::exit::{Exit, Failure};
use crate::limits::LimitArgs;
use crate::options::{CargoArgs, RunArgs, ScopeArgs};
use crate::outcome::{self, AcceptedFile, OutputDir};
use crate::session::Session;
use crate::timings::Stopwatch;
use crate::workshop::{Built, Context, Plain};
use crate::{pipeline, suite, terminal};

/// Run one mutant again, and show the tests' output
#[derive(clap::Args)]
#[command(after_help = "\
With no filter or build flag, those of the last run apply. The exit code is 2 if the mutant survives.

Examples:
  cargo mutate test 3f9c                        After writing a test for it
  cargo mutate test 3f9c --debugger rust-gdb")]
pub struct Args {
    /// The mutant's id, or the start of it
    id: String,
    /// Build the plain edit with debug info, and start its test under this command
    #[arg(long, value_name = "COMMAND")]
    debugger: Option<String>,
    /// Print only the mutant's entry, as in report.json
    #[arg(long, conflicts_with = "debugger", help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    output: OutputDir,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    cargo: CargoArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut stopwatch = Stopwatch::start();
    let (context, mut catalog) = pipeline::prepare(&args.run_args()?)?;
    let index = position(&catalog, &args.id)?;
    catalog.entries[index].is_selected = true;
    // The whole scope is woven, so that the next mutant needs no build.
    let mut session = Session::start(&context, &catalog, &mut stopwatch)?;
    catalog
        .entries
        .iter_mut()
        .enumerate()
        .for_each(|(other, entry)| entry.is_selected = other == index);
    session.judge(
        &mut catalog,
        args.debugger.is_none() && !args.json,
        &mut stopwatch,
    )?;
    if let Some(debugger) = &args.debugger {
        return debug(&context, &session, &catalog.entries[index], debugger);
    }
    let mut report = Report {
        tests: session.tests(),
        ..catalog.into_report(&context.sources)
    };
    if let Some(accepted) = AcceptedFile::default().read(&context.project.root)? {
        accepted.mark(&mut report);
    }
    let mutant = &report.mutants[0];
    if args.json {
        terminal::json(mutant)?;
    } else {
        terminal::details(&report, mutant).print()?;
    }
    if !mutant.reached_by.is_empty() {
        terminal::status(
            "Debug",
            &format!("cargo mutate test {} --debugger rust-gdb", mutant.id),
        );
    }
    Ok(match mutant.verdict {
        Verdict::Pending => Exit::Interrupted,
        verdict if verdict.is_undetected() => Exit::Undetected,
        _ => Exit::Success,
    })
}

impl Args {
    fn run_args(&self) -> Result<RunArgs> {
        let (limits, output) = (self.limits.clone(), self.output.clone());
        let selection = RunArgs {
            scope: self.scope.clone(),
            cargo: self.cargo.clone(),
            ..RunArgs::default()
        };
        let has_flags = selection.scope.preset.is_some()
            || selection.arguments() != RunArgs::default().arguments();
        let last = Some(&output)
            .filter(|_| !has_flags)
            .and_then(|output| output.load().ok());
        let Some(last) = last.filter(|last| outcome::find(last, &self.id).is_ok()) else {
            return Ok(RunArgs {
                limits,
                output,
                ..selection
            });
        };
        let mut args = pipeline::repeat(&last, &output)?;
        args.limits = limits.or(args.limits);
        Ok(args)
    }
}

fn position(catalog: &Catalog, prefix: &str) -> Result<usize> {
    let mutants: Vec<Mutant> = catalog
        .entries
        .iter()
        .map(|entry| entry.mutant.clone())
        .collect();
    let present = Report {
        mutants,
        ..Report::default()
    };
    if !present
        .mutants
        .iter()
        .any(|mutant| mutant.id.0.starts_with(&prefix.to_ascii_lowercase()))
    {
        bail!(Failure::Usage(format!(
            "no mutant's id starts with `{prefix}`; if its code was edited, `cargo mutate` gives the new ids"
        )));
    }
    let id = &outcome::find(&present, prefix)?.id;
    present
        .mutants
        .iter()
        .position(|mutant| mutant.id == *id)
        .context("a found mutant is listed")
}

/// Hands the terminal to the debugger, with the test that kills the mutant or else one that reaches it.
fn debug(context: &Context, session: &Session, entry: &Entry, debugger: &str) -> Result<Exit> {
    let refuse = |why: &str| Failure::Usage(format!("there is nothing to debug: {why}"));
    let words = shlex::split(debugger)
        .filter(|words| !words.is_empty())
        .ok_or(refuse("--debugger names no command"))?;
    let names = entry
        .mutant
        .killed_by
        .iter()
        .chain(&entry.mutant.reached_by);
    let tests = names.filter_map(|name| session.suite.tests.iter().find(|test| test.name == *name));
    let test = tests
        .min_by_key(|test| test.doctest.is_some())
        .ok_or(refuse("no test runs this mutant"))?;
    let mut plain = Plain::open(context, 0, None)?;
    plain.workshop.has_debug_info = true;
    let Built::Tests(build) = plain.build(&context.sources[entry.at.file], &entry.mutant)? else {
        bail!(refuse("the edit does not build"));
    };
    let target = &session.woven.build.invocations[test.invocation];
    let rebuilt = suite::list(&mut plain.workshop, &build.invocations)?.tests;
    let is_same = |other: &&suite::Test| {
        other.bare_name == test.bare_name
            && build.invocations[other.invocation].is_same_target(target)
    };
    let job = rebuilt
        .iter()
        .find(is_same)
        .ok_or(refuse("the edit removes its test"))?
        .job(&build.invocations);
    let mut command = Command::new(&words[0]);
    let separator = [("gdb", "--args"), ("lldb", "--")]
        .into_iter()
        .find(|(name, _)| words[0].ends_with(name));
    command
        .args(&words[1..])
        .args(separator.map(|(_, flag)| flag))
        .arg(job.program)
        .args(job.args)
        .current_dir(job.cwd);
    command.envs(
        job.env
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    terminal::status(
        "Debugging",
        &format!("{} with the edit at {}", test.name, entry.mutant.location()),
    );
    command
        .status()
        .map_err(|error| Failure::Usage(format!("cannot run {}: {error}", words[0])))?;
    Ok(Exit::Success)
}
