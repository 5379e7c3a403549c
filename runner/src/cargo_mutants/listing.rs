//! Files and mutants in the order of cargo-mutants, on which its shards rest.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use mutants_report::Verdict;
use serde::Serialize;

use super::mutant::Listed;
use crate::discover::{Catalog, Member, ModuleFile, Project, SourceFile, is_product};
use crate::exit::Failure;

#[derive(Serialize)]
pub struct File {
    pub package: String,
    /// From the workspace root, with any `..` of a `#[path]` still in it.
    pub path: String,
    /// An index into the sources.
    #[serde(skip)]
    pub source: usize,
}

/// Packages by name, and in each the modules breadth first. A file comes once for each way to it.
pub fn files(project: &Project, sources: &[SourceFile]) -> Result<Vec<File>> {
    let by_path: HashMap<&Path, usize> = sources.iter().map(|file| &*file.path).zip(0..).collect();
    let mut members = Vec::from_iter(project.mutated.iter().copied());
    members.sort_by_key(|&member| &project.package(member).name);
    let mut files = Vec::new();
    for member in members {
        let mut queue: VecDeque<_> = roots(project, member).map(|root| (root, vec![])).collect();
        while let Some((module, mut above)) = queue.pop_front() {
            let real = dunce::canonicalize(&module.path).ok();
            let source = real.and_then(|real| by_path.get(&*real).copied());
            let path = module.path.strip_prefix(&project.root).ok();
            let Some((source, path)) = source.zip(path) else {
                continue;
            };
            let file = &sources[source];
            if file.name.starts_with("../") || above.contains(&source) {
                continue;
            }
            if let Some(error) = &file.parse_error {
                bail!(Failure::Usage(format!(
                    "failed to parse {}: {error}",
                    file.name
                )));
            }
            above.push(source);
            let children = file.survey.modules.iter();
            let followed =
                children.filter(|it| !(it.is_test || it.is_skipped || it.is_conditional));
            queue.extend(followed.filter_map(|it| Some((module.resolve(it)?, above.clone()))));
            let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
            files.push(File {
                package: project.package(member).name.to_string(),
                path: parts.join("/"),
                source,
            });
        }
    }
    Ok(files)
}

fn roots(project: &Project, member: Member) -> impl Iterator<Item = ModuleFile> {
    let targets = project.package(member).targets.iter();
    let products = targets.filter(|target| is_product(target));
    let paths = BTreeSet::from_iter(products.map(|target| target.src_path.as_std_path()));
    paths.into_iter().map(ModuleFile::root)
}

/// The selected mutants of these files. Those of an expression come before those of its parts.
pub fn mutants(files: &[File], sources: &[SourceFile], catalog: &Catalog) -> Vec<Listed> {
    let mut by_source: HashMap<usize, Vec<usize>> = HashMap::new();
    for (index, entry) in catalog.entries.iter().enumerate() {
        if entry.is_selected && entry.mutant.verdict != Verdict::Skipped {
            by_source.entry(entry.at.file).or_default().push(index);
        }
    }
    let mut listed = Vec::new();
    for file in files {
        let mut entries = by_source.get(&file.source).cloned().unwrap_or_default();
        entries.sort_by_key(|&index| {
            let site = catalog.entries[index].at.get(sources);
            let is_guard = site.operator.name == "match_guard";
            (site.node.start, Reverse(site.node.end), is_guard)
        });
        let text: Arc<str> = sources[file.source].text.as_str().into();
        let describe =
            |index| Listed::new(&file.package, &file.path, &text, sources, catalog, index);
        listed.extend(entries.into_iter().map(describe));
    }
    listed
}
