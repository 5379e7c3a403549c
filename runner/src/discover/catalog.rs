//! Every mutant in scope, under its name and id.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Result, bail};
use mutants_engine::ConstantKind;
use mutants_report::{Mutant, Report, Run, Unjudged, Verdict, count};

use super::changes::repository_prefix;
use super::filter::Filter;
use super::project::Project;
use super::skips::Skips;
use super::sources::{MutantAt, SourceFile};
use super::unjudged::{unjudged, unmarked};
use super::unread;
use crate::config::Scope;
use crate::exit::Failure;
use crate::ids::{Ids, digest};

pub struct Entry {
    pub at: MutantAt,
    pub mutant: Mutant,
    /// It passes the filters and is in the shard.
    pub is_selected: bool,
    /// How long it took to judge.
    pub time: Duration,
}

#[derive(Default)]
pub struct Catalog {
    pub entries: Vec<Entry>,
    /// Each with the reason as its note.
    pub left_alone: Vec<Mutant>,
    /// Only `#[mutate]` items are in scope.
    pub is_annotated: bool,
    pub notes: Vec<String>,
    pub unjudged: Vec<Unjudged>,
    pub run: Run,
}

impl Entry {
    /// It is asked for, and has no verdict yet.
    pub fn is_open(&self) -> bool {
        self.is_selected && self.mutant.verdict == Verdict::Pending
    }
}

impl Catalog {
    pub fn new(project: &Project, sources: &[SourceFile], filter: &Filter) -> Result<Self> {
        let is_annotated =
            !project.config.scope.all && sources.iter().any(|file| has_annotations(project, file));
        let mut catalog = Self {
            is_annotated,
            unjudged: unjudged(project, sources, filter),
            ..Self::default()
        };
        for (index, file) in sources
            .iter()
            .enumerate()
            .filter(|(_, file)| !file.owners.is_empty())
        {
            catalog.add(project, index, file, filter)?;
        }
        let scope = &project.config.scope;
        let matches_nothing = catalog.selected().next().is_none();
        if matches_nothing && filter.must_match() {
            bail!(Failure::Usage(format!(
                "no mutant's name matches `{}`; `cargo mutate --list` shows the names",
                scope.names.join("` or `")
            )));
        }
        let files = sources
            .iter()
            .filter(|file| file.is_product() && filter.takes_file(&file.name));
        catalog
            .notes
            .extend(unread::note(files).filter(|_| !is_annotated));
        (catalog.notes).extend(project.nextest.iter().flat_map(|it| it.complaint()));
        catalog.run = catalog.describe(project, sources, filter);
        catalog.narrow(project);
        Ok(catalog)
    }

    pub fn selected(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.is_selected)
    }

    pub fn open(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.is_open())
    }

    /// Takes over the detections of an earlier run, unchecked.
    pub fn keep_detections(&mut self, last: &Report) {
        let detected = last.mutants.iter().filter(|old| old.verdict.is_detected());
        let detected: HashMap<_, _> = detected.map(|old| (&old.id, old)).collect();
        for entry in self.entries.iter_mut().filter(|entry| entry.is_open()) {
            let mutant = &mut entry.mutant;
            let Some(old) = detected.get(&mutant.id).copied().cloned() else {
                continue;
            };
            (mutant.verdict, mutant.via, mutant.note, mutant.output) =
                (old.verdict, old.via, old.note, old.output);
            (mutant.reached_by, mutant.killed_by) = (old.reached_by, old.killed_by);
            self.run.reused += 1;
        }
        let is_same_matrix = last.run.matrix && last.run.selection == self.run.selection;
        self.run.matrix &= is_same_matrix || self.run.reused == 0;
    }

    pub fn into_report(self, sources: &[SourceFile]) -> Report {
        let mut report = Report {
            format: mutants_report::FORMAT,
            run: self.run,
            notes: self.notes,
            unjudged: self.unjudged,
            ..Report::default()
        };
        Unjudged::tidy(&mut report.unjudged);
        for entry in self.entries.into_iter().filter(|entry| entry.is_selected) {
            let file = &sources[entry.at.file];
            report
                .files
                .entry(file.name.clone())
                .or_insert_with(|| file.text.clone());
            report.mutants.push(entry.mutant);
        }
        report
    }

    fn add(
        &mut self,
        project: &Project,
        position: usize,
        file: &SourceFile,
        filter: &Filter,
    ) -> Result<()> {
        let mut annotated = file.survey.annotated.iter();
        if let Some((line, mistake)) = annotated.find_map(|item| item.mistake.as_ref())
            && has_annotations(project, file)
        {
            bail!(Failure::Usage(format!(
                "{}:{line}: in #[mutate]: {mistake}",
                file.name
            )));
        }
        let skips = Skips::of(file)?;
        if filter.takes_file(&file.name) {
            self.notes.extend(skips.complaints(file)?);
            let unparsed = |error| {
                format!(
                    "{} has no mutants, because it cannot be parsed: {error}",
                    file.name
                )
            };
            self.notes.extend(file.parse_error.as_ref().map(unparsed));
        }
        let mut ids = Ids::default();
        for (index, site) in file.survey.mutants.iter().enumerate() {
            let mut mutant = describe(file, site, &mut ids);
            let is_selected = filter.takes(&mutant);
            if self.is_annotated && !site.is_annotated {
                if is_selected
                    && filter.changes.is_some()
                    && skips.note(site, &mutant.name).is_none()
                {
                    self.unjudged.extend(unmarked(file, site));
                }
                continue;
            }
            if let Some(reason) = site.left_alone {
                (mutant.verdict, mutant.note) = (Verdict::Skipped, Some(reason.to_string()));
                self.left_alone.extend(is_selected.then_some(mutant));
                continue;
            }
            mutant.note = skips.note(site, &mutant.name);
            if mutant.note.is_some() {
                mutant.verdict = Verdict::Skipped;
            }
            self.entries.push(Entry {
                at: MutantAt {
                    file: position,
                    index,
                },
                mutant,
                is_selected,
                time: Duration::ZERO,
            });
        }
        Ok(())
    }

    fn describe(&self, project: &Project, sources: &[SourceFile], filter: &Filter) -> Run {
        let args = &project.config;
        let packages = match project.names(&project.mutated) {
            names if names.len() <= 4 => names.join(", "),
            names => count(names.len(), "package"),
        };
        let code = match (self.is_annotated, filter.changes.is_some()) {
            (true, true) => "the changed lines in the #[mutate] items",
            (true, false) => "the #[mutate] items",
            (false, true) => "the changed lines",
            (false, false) => "all code",
        };
        let scope = &args.scope;
        let is_filtered = [
            &scope.files,
            &scope.excluded_files,
            &scope.names,
            &scope.excluded_names,
        ]
        .iter()
        .any(|f| !f.is_empty());
        let filtered = if is_filtered { ", filtered" } else { "" };

        let arguments = args.arguments.clone();
        let parts = arguments
            .iter()
            .chain(sources.iter().flat_map(|file| [&file.name, &file.text]));
        Run {
            scope: format!(
                "{code} of {packages}{filtered}; preset {}",
                format!("{:?}", scope.preset).to_lowercase()
            ),
            selection: digest(parts.chain(self.selected().map(|entry| &entry.mutant.id.0))),
            arguments,
            cargo_arguments: args.cargo.build_flags.clone(),
            changed_lines_only: filter.changes.is_some(),
            filtered: scope.is_filtered,
            repository_prefix: repository_prefix(&project.root),
            shard: scope.shard,
            matrix: args.matrix,
            extended: scope.is_extended,
            ..Run::default()
        }
    }

    fn narrow(&mut self, project: &Project) {
        let Scope { shard, only, .. } = &project.config.scope;
        let total = self.selected().count();
        let selected = self.entries.iter_mut().filter(|entry| entry.is_selected);
        for (position, entry) in selected.enumerate() {
            entry.is_selected = shard.is_none_or(|shard| shard.holds(position, total))
                && (only.as_ref()).is_none_or(|only| only.contains(&entry.mutant.id));
        }
    }
}

/// Another crate's attribute may have the same name.
fn has_annotations(project: &Project, file: &SourceFile) -> bool {
    let mut dependencies = file
        .owners
        .iter()
        .flat_map(|&owner| &project.package(owner).dependencies);
    !file.survey.annotated.is_empty()
        && dependencies.any(|dependency| dependency.name == "mutants-macro")
}

fn describe(file: &SourceFile, site: &mutants_engine::Mutant, ids: &mut Ids) -> Mutant {
    let SourceFile {
        name,
        text,
        lines,
        survey,
        ..
    } = file;
    let function = site
        .function
        .map(|index| survey.functions[index].name.clone());
    let (line, column) = (
        lines.line(site.bytes.start),
        lines.column(text, site.bytes.start),
    );
    let original = &text[site.bytes.clone()];
    // The released ids hold the name of no static and of no associated constant.
    let constant = site.constant.map(|index| &survey.constants[index]);
    let constant = (constant.filter(|it| it.kind == ConstantKind::Free)).map(|it| &*it.name);
    let owner = function.as_deref().or(constant);
    let replaced = if site.replaces_body() { "" } else { original };
    let context = &text[site.context.clone()];
    let owner = owner.unwrap_or_default();
    let mut traits = vec![
        name,
        owner,
        site.operator.name,
        replaced,
        &site.replacement,
        context,
    ];
    // Equal edits are numbered, and those of the basic set must keep their numbers.
    traits.extend(site.is_extended.then_some("extended"));
    Mutant {
        id: ids.next(&traits),
        name: format!("{name}:{line}:{column}: {}", site.description),
        file: name.clone(),
        line,
        column,
        end_line: lines.line(site.bytes.end),
        end_column: lines.column(text, site.bytes.end),
        bytes: site.bytes.clone(),
        function,
        operator: site.operator.name.to_owned(),
        original: original.to_owned(),
        replacement: site.replacement.clone(),
        extended: site.is_extended || file.is_extended,
        ..Mutant::default()
    }
}
