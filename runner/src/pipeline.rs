//! A run from end to end: discover, build, baseline, judge, report.

use std::collections::HashMap;

use anyhow::{Result, bail};
use mutants_analysis::{matrix, pairs};
use mutants_report::{Language, Report, count};

use crate::discover::{self, Catalog, Filter, SourceFile};
use crate::exit::{Exit, Failure};
use crate::judge::unless_interrupted;
use crate::options::RunArgs;
use crate::outcome::{self, OutputDir};
use crate::project::Project;
use crate::second_order;
use crate::session::Session;
use crate::terminal;
use crate::timings::Stopwatch;
use crate::why;
use crate::workshop::Context;

const ROWS_SHOWN: usize = 20;

pub fn run(args: &RunArgs) -> Result<Exit> {
    let mut stopwatch = Stopwatch::start();
    let (context, catalog) = prepare(args)?;
    let Project { args, root, .. } = &context.project;
    args.gate.check(root)?;
    let mut report = measure(&context, catalog, &mut stopwatch)?;
    if args.matrix {
        why::fill_infections(&context, &mut report);
        stopwatch.lap("probe infections");
    }
    analyse(&mut report);
    let timings = args.timings.then(|| stopwatch.analysis(&report));
    report.analyses.extend(timings);
    let exit = outcome::conclude(&report, root, &args.output, &args.gate)?;
    for analysis in report.analyses.iter().filter(|_| !args.gate.json) {
        terminal::print("\n")?;
        terminal::analysis(&analysis.abridged(ROWS_SHOWN))?;
    }
    Ok(exit)
}

/// Finds the mutants, and builds nothing.
pub fn discover(args: &RunArgs) -> Result<(Project, Vec<SourceFile>, Filter, Catalog)> {
    let project = Project::load(args)?;
    let sources = discover::sources(&project)?;
    let filter = Filter::new(&project, &sources)?;
    let catalog = Catalog::new(&project, &sources, &filter)?;
    Ok((project, sources, filter, catalog))
}

/// Finds the mutants, and takes the project's cache for as long as the context lives.
pub fn prepare(args: &RunArgs) -> Result<(Context, Catalog)> {
    let (project, sources, _, catalog) = discover(args)?;
    Ok((Context::new(project, sources)?, catalog))
}

/// Judges the catalog's mutants. An interrupt leaves the rest of them pending.
pub fn measure(
    context: &Context,
    mut catalog: Catalog,
    stopwatch: &mut Stopwatch,
) -> Result<Report> {
    let mut tests = if context.project.args.iterate {
        keep_detections(context, &mut catalog)?
    } else {
        Vec::new()
    };
    let mut second_order = None;
    stopwatch.lap("find mutants");
    // Only rustc can tell whether a file that we cannot parse is broken.
    let is_unparsed = |file: &SourceFile| !file.owners.is_empty() && file.parse_error.is_some();
    if (catalog.entries.iter().any(discover::Entry::is_open)
        || context.sources.iter().any(is_unparsed))
        && let Some(mut session) = unless_interrupted(Session::start(context, &catalog, stopwatch))?
    {
        terminal::status(
            "Testing",
            &format!("with {}", count(session.suite.tests.len(), "test")),
        );
        unless_interrupted(session.judge(&mut catalog, false, stopwatch))?;
        tests = session.tests();
        if context.project.args.order.is_second() && !mutants_os::interrupted() {
            second_order = Some(second_order::judge(&mut session, &catalog, stopwatch)?);
        }
    }
    catalog.run.seconds = stopwatch.elapsed().as_secs_f64();
    Ok(Report {
        tests,
        second_order,
        ..catalog.into_report(&context.sources)
    })
}

/// Adds what follows from the data that only some runs record.
pub fn analyse(report: &mut Report) {
    if report.run.matrix && !report.is_interrupted() {
        report.set_analysis(matrix::analyse(report).analysis());
    }
    if let Some(tried) = &report.second_order {
        report.set_analysis(pairs::analysis(tried, &report.mutants));
    }
}

/// The flags that select the mutants and tests of a finished run again.
pub fn repeat(report: &Report, output: &OutputDir) -> Result<RunArgs> {
    if report.run.language != Language::Rust {
        bail!(Failure::Usage(
            "the last run was of shell scripts; this command needs a run of `cargo mutate` on Rust"
                .to_owned()
        ));
    }
    let args = RunArgs::parse(&report.run.arguments);
    let args = args.map_err(|error| {
        Failure::Usage(format!(
            "the report's flags cannot be read ({}); run `cargo mutate` again",
            error.kind()
        ))
    })?;
    let is_partial = report.run.changed_lines_only || report.run.shard.is_some();
    let only = is_partial.then(|| {
        report
            .mutants
            .iter()
            .map(|mutant| mutant.id.clone())
            .collect()
    });
    Ok(RunArgs {
        no_config: true,
        output: output.clone(),
        only,
        ..args
    })
}

/// For `--iterate`. Returns the last run's tests.
fn keep_detections(context: &Context, catalog: &mut Catalog) -> Result<Vec<mutants_report::Test>> {
    let folder = context.project.args.output.folder()?;
    if !outcome::report_file(&folder).exists() {
        return Ok(Vec::new());
    }
    let last = outcome::load(&folder)?;
    let detected = last
        .mutants
        .into_iter()
        .filter(|mutant| mutant.verdict.is_detected());
    let mut detected: HashMap<_, _> = detected.map(|mutant| (mutant.id.clone(), mutant)).collect();
    for entry in catalog.entries.iter_mut().filter(|entry| entry.is_open()) {
        let (Some(old), mutant) = (detected.remove(&entry.mutant.id), &mut entry.mutant) else {
            continue;
        };
        (mutant.verdict, mutant.via, mutant.note, mutant.output) =
            (old.verdict, old.via, old.note, old.output);
        (mutant.reached_by, mutant.killed_by) = (old.reached_by, old.killed_by);
        catalog.run.reused += 1;
    }
    let is_same_matrix = last.run.matrix && last.run.selection == catalog.run.selection;
    catalog.run.matrix &= is_same_matrix || catalog.run.reused == 0;
    Ok(last.tests)
}
