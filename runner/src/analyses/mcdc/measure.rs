//! What each test covers.

use std::collections::HashSet;

use anyhow::{Result, bail};
use mutants_analysis::cover::Obligation;
use mutants_coverage::instrument::Subject;
use mutants_coverage::logic::Form;
use mutants_coverage::map::Function;
use mutants_coverage::{RUNTIME, Recording};
use mutants_report::{Test, TestName, abridged, count, some_of};

use super::counters::Counters;
use crate::build::{self, Build, BuildDir, Context, Units, Unsupported};
use crate::discover::{Catalog, Filter};
use crate::exit::Failure;
use crate::suite::{Red, Suite, transcript};
use crate::terminal;
use crate::timings::Stopwatch;

pub struct Measured {
    pub tests: Vec<Test>,
    /// In words.
    pub scope: String,
    pub functions: Vec<Function>,
    pub recording: Recording,
}

impl Measured {
    /// Builds an instrumented copy of the code in the catalog's scope, and runs each test.
    pub fn of(context: &Context, catalog: &Catalog) -> Result<Self> {
        let runtime = [mutants_runtime::SOURCE, RUNTIME].concat();
        terminal::status("Building", "with coverage probes");
        let mut dir = match BuildDir::open(context, "coverage", Some(&runtime)) {
            Err(error) if error.is::<Unsupported>() => bail!(Failure::Usage(
                "this toolchain cannot build coverage probes, which need Rust 1.86 or later on Linux".to_owned()
            )),
            opened => opened?,
        };
        let mut counters = counters(context, catalog)?;
        let build = build::instrumented(&mut dir, &mut counters)?;
        if !build.succeeded() {
            dir.build_originals()?;
            let first = build
                .errors
                .iter()
                .find_map(|error| error.rendered.as_deref());
            bail!(Failure::Baseline(format!(
                "the code does not build with coverage probes; leave the file out with `-e FILE`\n{}",
                dir.unshadowed(first.unwrap_or(&build.finished.output))
            )));
        }
        let (invocations, slots) = (&build.invocations, counters.slots.count());
        let functions = counters.into_functions(&Units::of(&dir, &build)?);
        terminal::status("Measuring", "each test");
        let suite = match Suite::record(&mut dir, invocations, slots, &mut Stopwatch::start())? {
            Ok(suite) => suite,
            Err(red) => bail!(explain(&red, &build, &mut dir)?),
        };
        if let Some(test) = suite.hiding_the_switch().next() {
            bail!(
                "the coverage of {} cannot be recorded; does cargo's `runner` start it in a sandbox?",
                test.name
            );
        }
        let mut recording = Recording::default();
        for (test, baseline) in suite.tests.iter().zip(&suite.baselines) {
            recording.add(&test.name, &baseline.trace.slots);
        }
        let tests = suite.described(&context.project, invocations);
        let (code, _preset) = catalog.run.scope.rsplit_once(';').unwrap_or_default();
        let part = if context.project.config.scope.only.is_some() {
            ", where the last run had mutants"
        } else {
            ""
        };
        let scope = format!("{code}{part}, under {}", count(tests.len(), "test"));
        Ok(Self {
            tests,
            scope,
            functions,
            recording,
        })
    }

    /// What a smaller suite must do to cover all that this one does; MC/DC too, if a form is given.
    pub fn obligations(&self, mcdc: Option<Form>) -> Vec<Obligation<TestName>> {
        self.recording.obligations(&self.functions, mcdc)
    }
}

/// For the files in scope. Where the scope picks mutants and
/// not files, it picks the functions that hold them.
fn counters<'a>(context: &'a Context, catalog: &Catalog) -> Result<Counters<'a>> {
    let Context {
        project, sources, ..
    } = context;
    let (scope, filter) = (&project.config.scope, Filter::new(project, sources)?);
    let picks_mutants = scope.only.is_some() || scope.names.len() + scope.excluded_names.len() > 0;
    let selected = catalog.selected().map(|entry| entry.at);
    let picked: HashSet<_> = selected
        .map(|at| (at.file, sources[at.file].survey.mutants[at.index].function))
        .collect();
    let mut counters = Counters::default();
    for (position, file) in sources.iter().enumerate() {
        if file.owners.is_empty() || !filter.takes_file(&file.name) {
            continue;
        }
        if let Some(error) = &file.parse_error {
            terminal::warn(&format!(
                "{} is not measured, because it cannot be parsed: {error}",
                file.name
            ));
            continue;
        }
        let functions = file
            .survey
            .functions
            .iter()
            .enumerate()
            .filter(|&(index, function)| {
                !function.is_in_macro
                    && (!catalog.is_annotated || function.annotated.is_some())
                    && (!picks_mutants || picked.contains(&(position, Some(index))))
            });
        let functions = functions.map(|(_, function)| function).collect();
        let is_whole = !catalog.is_annotated && !picks_mutants;
        counters.add(
            position,
            Subject::new(&file.name, &file.text, file.edition, functions, is_whole),
        );
    }
    Ok(counters)
}

/// Finds out whether the probes are to blame.
fn explain(red: &Red, instrumented: &Build, dir: &mut BuildDir) -> Result<Failure> {
    let plain = dir.build_originals()?;
    let advice = if red.passes_in(&instrumented.invocations, dir, &plain)? {
        "the first passes without them, so it may depend on the source text or on stack size; \
         leave it out with `-- --skip NAME`, or its code with `-e FILE`"
    } else {
        "make `cargo test` pass first, or leave a test out with `-- --skip NAME`"
    };
    let names: Vec<&str> = red.0.iter().map(|(test, _)| &*test.name.0).collect();
    Ok(Failure::Baseline(format!(
        "{} failed with coverage probes in the code: {}\n{advice}\n\n{}",
        count(names.len(), "test"),
        some_of(&names, 20),
        abridged(&dir.unshadowed(transcript::gist(&red.0[0].1.output)), 4000)
    )))
}
