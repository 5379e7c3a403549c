//! Builds instrumented text until rustc accepts it.

use std::iter::successors;

use anyhow::{Result, bail};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use mutants_coverage::instrument::{CompileError, Subject, learn};
use mutants_coverage::map::{Function, Slots};
use mutants_engine::with_deep_stack;
use mutants_os::Limits;

use crate::exit::Failure;
use crate::workshop::{Build, Units, Workshop};

pub struct Instrumented {
    pub build: Build,
    /// Grouped by file, with only the code that was built.
    pub functions: Vec<Function>,
    /// The size of the board.
    pub slots: usize,
}

impl Instrumented {
    /// Each subject comes with its index among the sources.
    pub fn build(workshop: &mut Workshop, subjects: Vec<(usize, Subject)>) -> Result<Self> {
        let sources = &workshop.context.sources;
        let (files, mut subjects): (Vec<usize>, Vec<Subject>) = subjects.into_iter().unzip();
        let others = sources
            .iter()
            .enumerate()
            .filter(|(index, _)| !files.contains(index));
        for (_, file) in others.filter(|(_, file)| file.is_product()) {
            workshop.lay(file, &file.text)?;
        }
        loop {
            let (mut slots, mut maps) = (Slots::default(), Vec::new());
            for (&file, subject) in files.iter().zip(&mut subjects) {
                let instrumented = with_deep_stack(|| subject.instrument(&mut slots))??;
                workshop.lay(&sources[file], &instrumented.text)?;
                maps.push((file, instrumented.functions));
            }
            let build = attempt(workshop)?;
            if build.succeeded() {
                let functions = only_built(maps, &Units::of(workshop, &build)?);
                return Ok(Self {
                    build,
                    functions,
                    slots: slots.count(),
                });
            }
            let errors: Vec<_> = build
                .errors
                .iter()
                .map(|error| locate(error, workshop))
                .collect();
            if !learn(&mut subjects, &errors) {
                plain(workshop)?;
                let first = build
                    .errors
                    .iter()
                    .find_map(|error| error.rendered.as_deref());
                bail!(Failure::Baseline(format!(
                    "the code does not build with coverage probes; leave the file out with `-e FILE`\n{}",
                    workshop.unshadowed(first.unwrap_or(&build.finished.output))
                )));
            }
        }
    }
}

/// A build of the user's own text, which must succeed.
pub fn plain(workshop: &mut Workshop) -> Result<Build> {
    workshop.lay_originals()?;
    let build = attempt(workshop)?;
    if !build.succeeded() {
        bail!(build.failure(workshop));
    }
    Ok(build)
}

fn attempt(workshop: &mut Workshop) -> Result<Build> {
    let build = workshop.build(&workshop.context.project.tested, Limits::default())?;
    build.check_machine()?;
    Ok(build)
}

fn only_built(maps: Vec<(usize, Vec<Function>)>, units: &Units) -> Vec<Function> {
    let mut built = Vec::new();
    for (file, functions) in maps.into_iter().filter(|(file, _)| units.hold(*file, &[])) {
        for mut function in functions {
            function.keep_built(|predicate| units.hold(file, &[predicate.to_owned()]));
            built.push(function);
        }
    }
    built
}

fn locate(error: &Diagnostic, workshop: &Workshop) -> CompileError {
    let mut spans: Vec<_> = error.spans.iter().collect();
    spans.sort_by_key(|span| !span.is_primary);
    spans.extend(error.children.iter().flat_map(|child| &child.spans));
    let with_callers = |span| {
        successors(Some(span), |span: &&DiagnosticSpan| {
            Some(&span.expansion.as_ref()?.span)
        })
    };
    let spans = spans.into_iter().flat_map(with_callers).filter_map(|span| {
        let file = &workshop.context.sources[workshop.source_at(&span.file_name)?];
        Some((
            file.name.clone(),
            span.byte_start as usize..span.byte_end as usize,
        ))
    });
    CompileError {
        code: error.code.as_ref().map(|code| code.code.clone()),
        message: error.message.clone(),
        spans: spans.collect(),
    }
}
