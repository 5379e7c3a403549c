//! `cargo mutate mutants`.

mod flags;
mod request;
mod settings;

use std::collections::HashSet;

use anstream::ColorChoice;
use anyhow::{Result, bail};
use mutants_report::count;

use crate::build::Context;
use crate::cargo_mutants::{self, Console, Listed, Outcome, OutputFolder, Phase, Totals, VERSION};
use crate::discover::{Catalog, Filter};
use crate::exit::{Exit, Failure};
use crate::report::Folder;
use crate::timings::Stopwatch;
use crate::{pipeline, terminal};
pub use flags::Args;
use flags::{Annotations, Baseline};
use request::Request;

pub fn run(args: &Args) -> Result<Exit> {
    if let Some(complaint) = args.refused.complaint() {
        bail!(Failure::Usage(complaint));
    }
    if args.version {
        let own = env!("CARGO_PKG_VERSION");
        terminal::note(&format!("this is cargo-mutate {own}, in the place of"));
        return terminal::print(&format!("cargo-mutants {VERSION}\n")).map(|()| Exit::Success);
    }
    if let Some(shell) = args.completions {
        return completions(shell);
    }
    match args.shown.colors {
        clap::ColorChoice::Always if std::env::var_os("NO_COLOR").is_none() => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
        _ => ColorChoice::Auto,
    }
    .write_global();
    list_or_test(args).map_err(|error| match Exit::of(&error) {
        // To cargo-mutants, Ctrl-C is an error like any other.
        Exit::Interrupted => Failure::Usage(error.to_string()).into(),
        _ => error,
    })
}

fn list_or_test(args: &Args) -> Result<Exit> {
    let stopwatch = Stopwatch::start();
    let (project, request) = Request::new(args)?;
    let (sources, mut catalog) = pipeline::find(&project)?;
    let mut files = cargo_mutants::files(&project, &sources)?;
    if args.list_files {
        let filter = Filter::by_names(&project.config.scope)?;
        files.retain(|file| filter.takes_file(&sources[file.source].name));
        terminal::print_exact(&match args.shown.json {
            true => serde_json::to_string_pretty(&files)?,
            false => files.iter().map(|file| file.path.clone() + "\n").collect(),
        })?;
        return Ok(Exit::Success);
    }
    let mut mutants = cargo_mutants::mutants(&files, &sources, &catalog);
    request.leave_out_settled(&mut mutants);
    if args.filters.in_diff.is_some() && mutants.is_empty() {
        terminal::note("the diff touches no mutant");
        return Ok(Exit::Success);
    }
    request.keep_shard(&mut mutants);
    if args.list {
        return terminal::print_exact(&listing(args, &mutants)?).map(|()| Exit::Success);
    }
    let folder = OutputFolder::create(
        &project.config.cargo_mutants_output,
        &mutants,
        request.settled.as_deref(),
    )?;
    terminal::print(&format!(
        "Found {} to test\n",
        count(mutants.len(), "mutant")
    ))?;
    if mutants.is_empty() {
        terminal::warn("No mutants found under the active filters");
        return Ok(Exit::Success);
    }
    let wanted: HashSet<usize> = mutants.iter().map(|mutant| mutant.entry).collect();
    for (index, entry) in catalog.entries.iter_mut().enumerate() {
        entry.is_selected = wanted.contains(&index);
    }
    catalog.run.shard = args.filters.shard;
    catalog.run.filtered |= args.filters.iterate;
    let context = pipeline::context(project, sources, &catalog)?;
    test(&request, &context, catalog, &mutants, folder, stopwatch)
}

fn test(
    request: &Request,
    context: &Context,
    mut catalog: Catalog,
    mutants: &[Listed],
    folder: OutputFolder,
    mut stopwatch: Stopwatch,
) -> Result<Exit> {
    let (args, config) = (request.args, &context.project.config);
    let (console, reports) = (console(args), Folder(config.output.clone()));
    reports.begin_run(&catalog.run)?;
    let session = pipeline::run(context, &mut catalog, &mut stopwatch);
    let mut phases = vec![(Phase::Build, stopwatch.elapsed())];
    if let Some(build) = stopwatch.time_of("build") {
        let tests = stopwatch.time_of("baseline").unwrap_or_default();
        phases = vec![(Phase::Build, build), (Phase::Test, tests)];
    }
    let session = match session {
        Err(error) if Exit::of(&error) == Exit::Baseline => {
            let failed = Outcome::of_baseline(&config.cargo, &phases, Some(format!("{error:#}")));
            console.outcome(&failed)?;
            folder.finish(&mut [failed])?;
            let phase = if phases.len() == 1 { "build" } else { "test" };
            bail!(Failure::Baseline(format!(
                "cargo {phase} failed in an unmutated tree, so no mutants were tested"
            )));
        }
        other => other?,
    };
    let shows_baseline = session.is_some() && args.idle.baseline != Some(Baseline::Skip);
    let baseline = shows_baseline.then(|| Outcome::of_baseline(&config.cargo, &phases, None));
    let judged = (mutants.iter())
        .filter_map(|it| Outcome::of_mutant(&config.cargo, it, &catalog.entries[it.entry]));
    let mut outcomes = Vec::from_iter(baseline.into_iter().chain(judged));
    folder.finish(&mut outcomes)?;
    let report = pipeline::report(context, catalog, session, &stopwatch);
    reports.save(&report)?;

    outcomes.iter().try_for_each(|it| console.outcome(it))?;
    if report.is_interrupted() {
        bail!(Failure::Interrupted);
    }
    let totals = Totals::of(&outcomes);
    console.summary(&totals, stopwatch.elapsed())?;
    let differences = cargo_mutants::differences(context, &report, request.caps_lints);
    (differences.iter().chain(&report.notes)).for_each(|note| terminal::note(note));
    Ok(totals.exit())
}

fn console(Args { shown, .. }: &Args) -> Console {
    Console {
        shows_caught: shown.caught,
        shows_unviable: shown.unviable,
        shows_times: !shown.no_times,
        shows_logs: shown.all_logs,
        annotates: match shown.annotations {
            Annotations::Auto => std::env::var_os("GITHUB_ACTION").is_some(),
            chosen => chosen == Annotations::Github,
        },
    }
}

fn listing(Args { shown, .. }: &Args, mutants: &[Listed]) -> Result<String> {
    if shown.json {
        return cargo_mutants::as_json(mutants);
    }
    let lines = |mutant: &Listed| {
        let name = match shown.line_col {
            true => mutant.name.clone(),
            false => format!("{}: {}", mutant.file, mutant.change),
        };
        let diff = shown.diff.then(|| mutant.diff() + "\n");
        format!("{name}\n{}", diff.unwrap_or_default())
    };
    Ok(mutants.iter().map(lines).collect())
}

fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mutants = <Args as clap::Args>::augment_args(clap::Command::new("mutants"));
    let (mut cargo, mut script) = (clap::Command::new("cargo").subcommand(mutants), Vec::new());
    clap_complete::generate(shell, &mut cargo, "cargo", &mut script);
    terminal::print_exact(&String::from_utf8(script)?).map(|()| Exit::Success)
}
