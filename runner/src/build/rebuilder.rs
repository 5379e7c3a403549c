//! A build folder that holds the user's text with one edit in it, and no switch.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use cargo_metadata::diagnostic::Diagnostic;
use mutants_engine::weave::{Insertion, render};
use mutants_os::{End, Lane, Limits};
use mutants_report::{Mutant, MutantId};

use super::cargo::Build;
use super::compilation;
use super::context::Context;
use super::diagnostics;
use super::dir::BuildDir;
use super::instrument::Instrumented;
use super::switch::Switch;
use crate::cache::Unbuilt;
use crate::discover::SourceFile;
use crate::files;
use crate::limits::Cost;

/// Holds the id of the mutant that was built last.
const LAST_MUTANT: &str = "last-mutant";

pub struct Rebuilder<'a> {
    /// For the tests of the last build.
    pub lane: Lane,
    pub dir: BuildDir<'a>,

    /// The names of files that a build has shown to run during it.
    pub at_build_time: HashSet<&'a str>,
    counters: Option<&'a StepCounters>,
    /// By the name of the edited file.
    limits: HashMap<&'a str, Limits>,
}

/// What makes the functions of each source count their steps, as they do in the woven build.
pub struct StepCounters {
    pub slots: usize,
    /// By source.
    pub insertions: Vec<Vec<Insertion>>,
}

pub type Rebuilt = Result<Box<Build>, Unbuilt>;

impl<'a> Rebuilder<'a> {
    /// Each that is in use at one time needs a `number` of its own.
    pub fn open(
        context: &'a Context,
        number: usize,
        counters: Option<&'a StepCounters>,
    ) -> Result<Self> {
        let runtime = counters.map(|_| mutants_runtime::SOURCE);
        let mut dir = BuildDir::open(context, &folder_name(number, counters), runtime)?;
        dir.stops_at_an_error = true;
        // Nobody asks what these builds compiled.
        files::remove(&dir.target().join(compilation::FOLDER))?;
        Ok(Self {
            lane: Lane::start(0, None)?,
            dir,

            counters,
            limits: HashMap::new(),
            at_build_time: HashSet::new(),
        })
    }

    /// Whether an earlier run has left its folder, so that it needs no cold build.
    pub fn is_warm(context: &Context, number: usize, counters: Option<&StepCounters>) -> bool {
        folder(context, number, counters).is_dir()
    }

    /// The mutant that an earlier run has left built there, and that costs least to build again.
    pub fn last_mutant(
        context: &Context,
        number: usize,
        counters: Option<&StepCounters>,
    ) -> Option<MutantId> {
        let file = folder(context, number, counters).join(LAST_MUTANT);
        fs::read_to_string(file).ok().map(MutantId)
    }

    /// `targets` are cargo's flags that select some; with none, all are built.
    pub fn build(
        &mut self,
        file: &'a SourceFile,
        mutant: &Mutant,
        targets: &[&str],
    ) -> Result<Rebuilt> {
        tracing::debug!(id = %mutant.id, "rebuilding");
        let limits = self.limits_for(file)?;
        // As in the woven build no line moves, so doctests keep their names.
        let lines = |text: &str| text.matches('\n').count();
        let lost =
            lines(&file.text[mutant.bytes.clone()]).saturating_sub(lines(&mutant.replacement));
        let padded = mutant.replacement.clone() + &"\n".repeat(self.counters.map_or(0, |_| lost));
        let edit = (mutant.bytes.clone(), &*padded);
        let build = self.build_edit(file, edit, targets, limits)?;
        fs::write(self.dir.folder.join(LAST_MUTANT), &mutant.id.0)?;
        self.result(build, &[], |this| this.build_unmutated(file).map(drop))
    }

    /// `control` fails unless the same builds with no mutant, which gives the `usual` warnings.
    pub(super) fn result(
        &mut self,
        build: Build,
        usual: &[Diagnostic],
        control: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Rebuilt> {
        if let End::Exceeded(limit) = build.finished.end {
            return Ok(Err(Unbuilt::Runaway(limit)));
        }

        let denied = build
            .denied(&self.dir.context.toolchain)
            .into_iter()
            .find(|warning| !usual.contains(warning))
            .or(build.errors.first())
            .map(diagnostics::text);
        Ok(match denied {
            Some(error) => Err(Unbuilt::Unviable(error)),
            None if build.succeeded() => Ok(Box::new(build)),
            // A build script failed, or rustc crashed. It must be the edit's doing.
            None => {
                control(self)?;
                let mut lines = build.finished.output.lines();
                let reason = lines.find(|line| line.starts_with("error"));
                Err(Unbuilt::Unviable(
                    self.dir.unshadowed(reason.unwrap_or("the build failed")),
                ))
            }
        })
    }

    /// Builds the tests with no edit in this file.
    pub fn build_unmutated(&mut self, file: &SourceFile) -> Result<Build> {
        // The blank line makes cargo do all that it does for an edit.
        let edit = (file.text.len()..file.text.len(), "\n");
        let build = self.build_edit(file, edit, &[], Limits::default())?;
        build.or_failure(&self.dir)
    }

    /// Only code that runs during the build can keep it from ending.
    fn limits_for(&mut self, file: &'a SourceFile) -> Result<Limits> {
        let project = &self.dir.context.project;
        let runs_in_build = file.is_in_build_script
            || self.at_build_time.contains(&*file.name)
            || !file.owners.is_disjoint(&project.run_at_build_time());
        if runs_in_build && !self.limits.contains_key(file.name.as_str()) {
            let usual = self.build_unmutated(file)?.finished;
            let limits = project.config.limits.build(Cost::from(&usual));
            self.limits.insert(&file.name, limits);
        }
        Ok(self
            .limits
            .get(file.name.as_str())
            .copied()
            .unwrap_or_default())
    }

    fn build_edit(
        &mut self,
        file: &SourceFile,
        (bytes, replacement): (Range<usize>, &str),
        targets: &[&str],
        limits: Limits,
    ) -> Result<Build> {
        let text = |(index, source): (usize, &SourceFile)| {
            let insertions = self
                .counters
                .and_then(|counters| counters.insertions.get(index));
            let insertions = insertions.map_or(&[][..], Vec::as_slice);
            let text = if source.path == file.path {
                edited(&source.text, insertions, bytes.clone(), replacement)
            } else {
                render(&source.text, insertions)
            };
            (index, Instrumented::Text(text))
        };
        let texts = self.dir.context.products().map(text).collect();
        let build = self.dir.build_with(&texts, targets, limits)?;
        if build.succeeded() {
            self.renew_lane(&[])?;
        }
        Ok(build)
    }

    /// A lane guards the products of one build.
    pub(super) fn renew_lane(&mut self, switches: &[Switch]) -> Result<()> {
        self.lane = self.dir.lanes(1, self.slots())?.remove(0);
        Switch::set(switches, self.lane.board());
        Ok(())
    }

    pub(super) fn slots(&self) -> usize {
        self.counters.map_or(0, |counters| counters.slots)
    }
}

fn folder(context: &Context, number: usize, counters: Option<&StepCounters>) -> PathBuf {
    context.cache.folder.join(folder_name(number, counters))
}

fn folder_name(number: usize, counters: Option<&StepCounters>) -> String {
    format!("{}-{number}", counters.map_or("plain", |_| "counting"))
}

/// What would be inserted within the edit is dropped.
fn edited(text: &str, insertions: &[Insertion], bytes: Range<usize>, replacement: &str) -> String {
    let (before, rest): (Vec<_>, Vec<_>) = insertions
        .iter()
        .cloned()
        .partition(|insertion| insertion.offset <= bytes.start);
    let moved = |insertion: Insertion| {
        Some(Insertion {
            offset: insertion.offset.checked_sub(bytes.end)?,
            ..insertion
        })
    };
    let after: Vec<_> = rest.into_iter().filter_map(moved).collect();
    render(&text[..bytes.start], &before) + replacement + &render(&text[bytes.end..], &after)
}
