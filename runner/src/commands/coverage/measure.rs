//! What each test covers.

use std::collections::HashSet;

use anyhow::{Result, bail};
use mutants_analysis::cover::Obligation;
use mutants_coverage::instrument::Subject;
use mutants_coverage::logic::Form;
use mutants_coverage::map::Function;
use mutants_coverage::{RUNTIME, Recording};
use mutants_report::{Test, TestName, abridged, count, some_of};

use super::build::Instrumented;
use crate::discover::{Catalog, Filter};
use crate::exit::Failure;
use crate::suite::{Red, Suite, transcript};
use crate::terminal;
use crate::timings::Stopwatch;
use crate::workshop::runtime::Unsupported;
use crate::workshop::{Build, Context, Workshop};

pub struct Measured {
    pub tests: Vec<Test>,
    /// In words.
    pub scope: String,
    pub(super) functions: Vec<Function>,
    pub(super) recording: Recording,
}

impl Measured {
    /// Builds an instrumented copy of the code in the catalog's scope, and runs each test.
    pub fn of(context: &Context, catalog: &Catalog) -> Result<Self> {
        let runtime = [mutants_runtime::SOURCE, RUNTIME].concat();
        terminal::status("Building", "with coverage probes");
        let mut workshop = match Workshop::open(context, "coverage", Some(&runtime)) {
            Err(error) if error.is::<Unsupported>() => bail!(Failure::Usage(
                "this toolchain cannot build coverage probes, which need Rust 1.86 or later on Linux".to_owned()
            )),
            opened => opened?,
        };
        let built = Instrumented::build(&mut workshop, subjects(context, catalog)?)?;
        let invocations = &built.build.invocations;
        terminal::status("Measuring", "each test");
        let mut lanes = workshop.lanes(context.project.args.limits.jobs(), built.slots)?;
        let suite = match Suite::record(
            &mut workshop,
            invocations,
            &mut lanes,
            &mut Stopwatch::start(),
        )? {
            Ok(suite) => suite,
            Err(red) => bail!(explain(&red, &built.build, &mut workshop)?),
        };
        let mut recording = Recording::default();
        for (test, baseline) in suite.tests.iter().zip(&suite.baselines) {
            recording.add(&test.name, &baseline.reached);
        }
        let tests = suite.described(&context.project, invocations);
        let (code, _preset) = catalog.run.scope.rsplit_once(';').unwrap_or_default();
        let part = if context.project.args.only.is_some() {
            ", where the last run had mutants"
        } else {
            ""
        };
        let scope = format!("{code}{part}, under {}", count(tests.len(), "test"));
        Ok(Self {
            tests,
            scope,
            functions: built.functions,
            recording,
        })
    }

    /// What a smaller suite must do to cover all that this one does; MC/DC too, if a form is given.
    pub fn obligations(&self, mcdc: Option<Form>) -> Vec<Obligation<TestName>> {
        self.recording.obligations(&self.functions, mcdc)
    }
}

/// The files in scope, each with its index among the sources. Where the scope picks mutants and
/// not files, it picks the functions that hold them.
fn subjects<'a>(context: &'a Context, catalog: &Catalog) -> Result<Vec<(usize, Subject<'a>)>> {
    let Context {
        project, sources, ..
    } = context;
    let (args, filter) = (&project.args, Filter::new(project, sources)?);
    let picks_mutants =
        args.only.is_some() || args.scope.examine_re.len() + args.scope.exclude_re.len() > 0;
    let selected = catalog
        .entries
        .iter()
        .filter(|entry| entry.is_selected)
        .map(|entry| entry.at);
    let picked: HashSet<_> = selected
        .map(|at| (at.file, sources[at.file].survey.mutants[at.index].function))
        .collect();
    let mut subjects = Vec::new();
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
                (!catalog.is_annotated || function.annotated.is_some())
                    && (!picks_mutants || picked.contains(&(position, Some(index))))
            });
        let functions = functions.map(|(_, function)| function).collect();
        let is_whole = !catalog.is_annotated && !picks_mutants;
        subjects.push((
            position,
            Subject::new(&file.name, &file.text, file.edition, functions, is_whole),
        ));
    }
    Ok(subjects)
}

/// Finds out whether the probes are to blame.
fn explain(red: &Red, instrumented: &Build, workshop: &mut Workshop) -> Result<Failure> {
    let plain = super::build::plain(workshop)?;
    let advice = if red.passes_in(&instrumented.invocations, workshop, &plain)? {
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
        abridged(
            &workshop.unshadowed(transcript::gist(&red.0[0].1.output)),
            4000
        )
    )))
}
