//! A run from end to end: discover, build, record the suite, execute, report.

use anyhow::{Result, bail};
use mutants_report::{Report, count};

use crate::build::{Binaries, BuildResult, Context, Weaver};
use crate::discover::{self, Catalog, Filter, Project, SourceFile};
use crate::execute::{Mode, Session};
use crate::exit::{Exit, unless_interrupted};
use crate::report::add_hints;
use crate::suite::{Optimising, SlowTest, Suite};
use crate::terminal;
use crate::timings::Stopwatch;

/// Finds the mutants, and takes the project's cache for as long as the context lives.
pub fn prepare(project: Project) -> Result<(Context, Catalog)> {
    let (sources, catalog) = find(&project)?;
    Ok((context(project, sources, &catalog)?, catalog))
}

pub fn find(project: &Project) -> Result<(Vec<SourceFile>, Catalog)> {
    let sources = discover::sources(project)?;
    let catalog = Catalog::new(project, &sources, &Filter::new(project, &sources)?)?;
    Ok((sources, catalog))
}

/// In it, only the packages that the catalog's selection needs are tested.
pub fn context(
    mut project: Project,
    sources: Vec<SourceFile>,
    catalog: &Catalog,
) -> Result<Context> {
    let mutated = catalog.open().map(|entry| &sources[entry.at.file]);
    let files = mutated.chain(sources.iter().filter(|file| file.is_unparsed()));
    project.test_only_for(&files.flat_map(|file| &file.owners).copied().collect());
    Context::new(project, sources)
}

/// Judges the catalog's open mutants. An interrupt leaves the rest of them pending.
pub fn run<'a>(
    context: &'a Context,
    catalog: &mut Catalog,
    stopwatch: &mut Stopwatch,
) -> Result<Option<Session<'a>>> {
    stopwatch.lap("find mutants");
    // Only rustc can tell whether a file that we cannot parse is broken.
    if catalog.open().next().is_none() && !context.sources.iter().any(SourceFile::is_unparsed) {
        return Ok(None);
    }
    let Some(session) = unless_interrupted(start(context, catalog, Mode::Quiet, stopwatch))? else {
        return Ok(None);
    };
    let tests = count(session.suite().tests.len(), "test");
    terminal::status("Testing", &format!("with {tests}"));
    unless_interrupted(session.execute(catalog, stopwatch))?;
    Ok(Some(session))
}

/// Builds the open mutants, until every test passes with none of them on.
pub fn start<'a>(
    context: &'a Context,
    catalog: &Catalog,
    mode: Mode,
    stopwatch: &mut Stopwatch,
) -> Result<Session<'a>> {
    terminal::status("Building", &count(catalog.open().count(), "mutant"));

    loop {
        match start_once(context, catalog, mode, stopwatch) {
            Err(error) if Exit::of(&error) == Exit::Baseline && context.forgo_a_shortcut()? => {}
            started => return started,
        }
    }
}

fn start_once<'a>(
    context: &'a Context,
    catalog: &Catalog,
    mode: Mode,
    stopwatch: &mut Stopwatch,
) -> Result<Session<'a>> {
    let mut weaver = Weaver::new(context, catalog)?;
    loop {
        let binaries = weaver.build(catalog)?;
        stopwatch.lap("build");

        let (inputs, slots) = (weaver.dir.inputs(&binaries.build), weaver.slots());
        let optimising = optimising(&weaver, catalog, &binaries);
        let suite = Suite::of(
            &mut weaver.dir,
            &binaries,
            &inputs,
            (slots, optimising),
            stopwatch,
        );
        stopwatch.lap("baseline");
        let are_tests_slow = match &suite {
            Ok(Ok(suite)) => optimising.is_some_and(|it| it.repays(suite.work())),
            Ok(Err(_)) => false,
            Err(error) => error.is::<SlowTest>(),
        };
        if are_tests_slow {
            terminal::status("Optimising", "the build, since the tests are slow");
            context.optimiser.turn_on(&context.cache)?;
            continue;
        }
        match suite? {
            Ok(suite) => return Session::new(weaver, binaries, suite, inputs, mode),
            Err(red) if !context.optimiser.is_on() && red.is_mended(&mut weaver, &binaries)? => {}
            Err(red) => bail!(red.failure(&weaver.dir)),
        }
    }
}

/// None if the build may not be optimised.
fn optimising(weaver: &Weaver, catalog: &Catalog, binaries: &Binaries) -> Option<Optimising> {
    let context = weaver.dir.context;
    let is_allowed =
        weaver.dir.has_runtime && context.optimiser.may_turn_on() && !context.may_start_cargo();
    let results = catalog
        .open()
        .map(|entry| weaver.result(binaries, entry.at));
    let rebuilt = results.filter(|it| matches!(it, BuildResult::Rebuild | BuildResult::InMacro(_)));
    Some(Optimising {
        build: binaries.units.compile_time.filter(|_| is_allowed)?,
        rebuilt: rebuilt.count(),
    })
}

pub fn report(
    context: &Context,
    mut catalog: Catalog,
    session: Option<Session>,
    stopwatch: &Stopwatch,
) -> Report {
    if let Some(session) = &session {
        add_hints(&mut catalog, context, session.units());
    }
    let mut report = catalog.into_report(&context.sources);
    session.into_iter().for_each(|it| it.close(&mut report));
    report.run.seconds = stopwatch.elapsed().as_secs_f64();
    report
}
