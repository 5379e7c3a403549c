//! What a project needs from outside its workspace. With no tracer to undo a write, that is copied
//! into the shadow and nothing is linked.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Result, bail};
use cargo_metadata::{DependencyKind, Package};
use path_clean::PathClean;
use walkdir::DirEntry;

use super::entries::{is_read_anyway, project_entries};
use super::mentions;
use crate::discover::{Project, cargo_metadata};
use crate::exit::Failure;
use crate::terminal;

const MOST_FILES: usize = 50_000;
const MOST_BYTES: u64 = 1 << 30;
/// How far above the workspace a bare name is looked for.
const NAME_LEVELS: usize = 2;
/// What cargo, rustup and the tools that tests call look for in every folder above them.
const SETTINGS: [&str; 9] = [
    ".cargo/config",
    ".cargo/config.toml",
    "rust-toolchain",
    "rust-toolchain.toml",
    "rustfmt.toml",
    ".rustfmt.toml",
    "clippy.toml",
    ".env",
    ".gitignore",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// A path dependency.
    Certain,
    /// A link or some text leads there.
    Likely,
}

struct Search<'a> {
    project: &'a Project,
    base: &'a Path,
    pending: VecDeque<(PathBuf, Need)>,
    /// All that is in the shadow, apart from the folders above it.
    known: BTreeSet<PathBuf>,
    visited: BTreeSet<PathBuf>,
    found: Vec<DirEntry>,
    bytes: u64,
}

/// The entries that are needed besides the project's `own`.
pub fn beside(project: &Project, base: &Path, own: &[DirEntry]) -> Result<Vec<DirEntry>> {
    let mut search = Search {
        project,
        base,
        pending: VecDeque::new(),
        known: own.iter().map(|entry| entry.path().to_owned()).collect(),
        visited: BTreeSet::new(),
        found: Vec::new(),
        bytes: 0,
    };
    for member in project.members() {
        search.follow_dependencies(project.package(member), true);
    }
    for folder in project.root.ancestors().skip(1) {
        let files = SETTINGS.iter().map(|name| folder.join(name));
        let files = files.filter(|file| !file.ancestors().any(|up| is_read_anyway(up, base)));
        search
            .pending
            .extend(files.map(|file| (file, Need::Likely)));
    }
    search.follow_mentions(own, &project.root);
    while let Some((path, need)) = search.pending.pop_front() {
        search.take(&path.clean(), need)?;
    }
    Ok(search.found)
}

impl Search<'_> {
    fn take(&mut self, path: &Path, need: Need) -> Result<()> {
        let Project { root, target, .. } = self.project;
        let is_there = root.starts_with(path) || path.starts_with(target);
        if is_there || !path.exists() || !self.visited.insert(path.to_owned()) {
            return Ok(());
        }
        // The way there is part of what is needed.
        if let Some(link) = path.ancestors().filter(|up| up.is_symlink()).last() {
            let target = link.with_file_name("").join(fs::read_link(link)?);
            self.pending
                .push_front((target.join(path.strip_prefix(link)?), need));
            self.add(link, need)?;
        } else if !path.starts_with(root) && self.add(path, need)? {
            let is_package = path.join("Cargo.toml").is_file();
            if is_package {
                self.follow_package(path);
            }
            let is_read =
                |entry: &DirEntry| is_package || entry.depth() == 0 || entry.path_is_symlink();
            let entries = project_entries(self.project, path, self.base).filter(is_read);
            self.follow_mentions(&Vec::from_iter(entries), path);
        }
        Ok(())
    }

    /// Tells whether there was room for it.
    fn add(&mut self, tree: &Path, need: Need) -> Result<bool> {
        let (mut entries, mut bytes) = (Vec::new(), self.bytes);
        let all = project_entries(self.project, tree, self.base);
        for entry in all.filter(|entry| !self.known.contains(entry.path())) {
            bytes += entry.metadata().map_or(0, |found| found.len());
            entries.push(entry);
            if self.found.len() + entries.len() > MOST_FILES || bytes > MOST_BYTES {
                return too_large(tree, need).map(|()| false);
            }
        }
        self.bytes = bytes;
        self.known
            .extend(entries.iter().map(|entry| entry.path().to_owned()));
        self.found.extend(entries);
        Ok(true)
    }

    /// If cargo cannot read it, the build will say so, or else has no use for it.
    fn follow_package(&mut self, folder: &Path) {
        let Ok(metadata) = cargo_metadata(folder) else {
            return;
        };
        let manifest = folder.join("Cargo.toml");
        for package in metadata
            .packages
            .iter()
            .filter(|it| it.manifest_path == manifest)
        {
            self.follow_dependencies(package, false);
        }
        // It may inherit from there. The other members are not needed.
        let root = metadata.workspace_root.as_std_path().join("Cargo.toml");
        _ = self.add(&root, Need::Likely);
    }

    fn follow_dependencies(&mut self, package: &Package, is_tested: bool) {
        let used = package.dependencies.iter();
        let used = used.filter(|it| is_tested || it.kind != DependencyKind::Development);
        for folder in used.filter_map(|dependency| dependency.path.clone()) {
            self.pending.push_front((folder.into(), Need::Certain));
        }
    }

    fn follow_mentions(&mut self, entries: &[DirEntry], tree: &Path) {
        let mut paths = BTreeSet::new();
        for entry in entries {
            let (file, folder) = (entry.path(), entry.path().with_file_name(""));
            if entry.path_is_symlink() {
                paths.insert(file.to_owned());
            }
            let is_searched = entry.file_type().is_file() && mentions::is_searched(file);
            let Some(Ok(text)) = is_searched.then(|| fs::read_to_string(file)) else {
                continue;
            };
            let package = file.ancestors().find(|up| up.join("Cargo.toml").is_file());
            let starts = match mentions::is_cargo_config(file) {
                true => vec![&folder, folder.parent().unwrap_or(tree)],
                false => vec![&folder, package.unwrap_or(tree), &self.project.root],
            };
            for written in mentions::relative_paths(file, &text) {
                // An absolute path does not lead through the shadow.
                let starts = starts.iter().filter(|_| !Path::new(&written).has_root());
                for path in starts.map(|start| start.join(&written).clean()) {
                    // The last name may be put together at run time, or be that of a new file.
                    let is_partial = written.starts_with("..") && !path.exists();
                    paths.extend(path.ancestors().nth(is_partial.into()).map(Path::to_owned));
                }
            }
            let above = self.project.root.ancestors().skip(1).take(NAME_LEVELS);
            for up in above.filter(|up| up.parent().is_some()) {
                paths.extend(
                    mentions::names_above(&text)
                        .iter()
                        .map(|name| up.join(name)),
                );
            }
        }
        self.pending
            .extend(paths.into_iter().map(|path| (path, Need::Likely)));
    }
}

fn too_large(tree: &Path, need: Need) -> Result<()> {
    static WARNING: Once = Once::new();
    let problem = format!(
        "with {} there would be more than {MOST_FILES} files or 1 GiB to copy from outside the workspace",
        tree.display()
    );
    let fix = "move it into the workspace, or name it by its absolute path";
    if need == Need::Certain {
        bail!(Failure::Usage(format!("{problem}; {fix}")));
    }
    WARNING.call_once(|| {
        terminal::warn(&format!(
            "{problem}, so it is left out; if the tests need it, {fix}"
        ))
    });
    Ok(())
}
