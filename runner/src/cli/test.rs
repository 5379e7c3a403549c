//! `cargo mutate test`.

use anyhow::{Result, bail};
use mutants_report::{MutantId, Verdict};

use super::args::{LimitArgs, OutputArgs};
use super::flags::{CargoArgs, RunArgs, ScopeArgs};
use super::resolve;
use crate::analyses::debug;
use crate::discover::{Catalog, Project};
use crate::execute::Mode;
use crate::exit::{Exit, Failure};
use crate::pipeline;
use crate::report::{AcceptedFile, details, find};
use crate::terminal;
use crate::timings::Stopwatch;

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
    output: OutputArgs,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    cargo: CargoArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut stopwatch = Stopwatch::start();
    let project = project(args)?;
    let (sources, mut catalog) = pipeline::find(&project)?;
    let id = full_id(&catalog, &args.id)?;
    for entry in &mut catalog.entries {
        entry.is_selected |= entry.mutant.id == id;
    }
    let context = pipeline::context(project, sources, &catalog)?;
    let mode = match args.debugger.is_some() || args.json {
        true => Mode::Quiet,
        false => Mode::Verbose,
    };
    // The whole scope is woven, so that the next mutant needs no build.
    let session = pipeline::start(&context, &catalog, mode, &mut stopwatch)?;
    for entry in &mut catalog.entries {
        entry.is_selected = entry.mutant.id == id;
    }
    session.execute(&mut catalog, &mut stopwatch)?;
    if let Some((debugger, entry)) = args.debugger.as_ref().zip(catalog.selected().next()) {
        return debug(&session, entry, debugger);
    }
    let mut report = pipeline::report(&context, catalog, Some(session), &stopwatch);
    if let Some(accepted) = AcceptedFile::new(&context.project.root, None).read()? {
        accepted.mark(&mut report);
    }
    let mutant = &report.mutants[0];
    if args.json {
        terminal::json(mutant)?;
    } else {
        details(&report, mutant).print()?;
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

fn project(args: &Args) -> Result<Project> {
    let mut own = RunArgs {
        scope: args.scope.clone(),
        cargo: args.cargo.clone(),
        output: args.output.clone(),
        ..RunArgs::default()
    };
    let has_flags = own.scope.preset.is_some() || own.arguments() != RunArgs::default().arguments();
    match args.output.folder()?.knowing(&args.id) {
        Ok(last) if !has_flags && find(&last.mutants, &args.id).is_ok() => {
            resolve::again(Some(&last), &args.limits, &args.output)
        }
        _ => {
            own.limits = args.limits.clone();
            resolve::project(&mut own)
        }
    }
}

fn full_id(catalog: &Catalog, prefix: &str) -> Result<MutantId> {
    let mutants = || catalog.entries.iter().map(|entry| &entry.mutant);
    if !mutants().any(|mutant| mutant.id.0.starts_with(&prefix.to_ascii_lowercase())) {
        bail!(Failure::Usage(format!(
            "no mutant's id starts with `{prefix}`; if its code was edited, `cargo mutate` gives the new ids"
        )));
    }
    Ok(find(mutants(), prefix)?.id.clone())
}
