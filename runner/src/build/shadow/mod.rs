//! A copy of the project under a mirror of its absolute path.
//!
//! All else in its ancestors is linked, so `../dependency` and outside includes keep working.
//! A file is written only when it differs, which keeps cargo's cache valid.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use crate::discover::Project;
use crate::discover::SourceFile;
use crate::files;
use crate::ids::Digest;

enum Item {
    Folder,
    Copy,
    /// A source that has no mutants, or a file that names the project by its absolute path with the
    /// shadow's in its place.
    Text(String),
    Link(PathBuf),
    /// A repository's objects, which are borrowed and not copied.
    GitObjects,
    /// Left to [`Shadow::write`].
    Source,
}

#[derive(Clone)]
pub struct Shadow {
    /// Stands for `/`.
    pub base: PathBuf,
}

impl Shadow {
    pub fn path(&self, original: &Path) -> PathBuf {
        self.base
            .join(original.strip_prefix("/").unwrap_or(original))
    }

    /// Brings all but the product's source files up to date. `target` is the real target folder.
    /// Returns a digest of the files that are no sources, as they were copied.
    /// With a `model`, files are copied from that and not from the user's tree.
    pub fn sync(
        &self,
        project: &Project,
        sources: &[SourceFile],
        target: &Path,
        model: Option<&Self>,
    ) -> Result<Digest> {
        let mut items = self.survey(project, sources, model)?;
        if project
            .target
            .parent()
            .is_some_and(|parent| matches!(items.get(parent), Some(Item::Folder)))
        {
            items.insert(project.target.clone(), Item::Link(target.to_owned()));
        }
        // What a build script or cargo made in the copy is not on the list, and stays.
        for gone in self
            .listed()
            .iter()
            .filter(|path| !items.contains_key(*path))
        {
            let copy = self.path(gone);
            if copy
                .parent()
                .is_some_and(|parent| parent.canonicalize().is_ok_and(|real| real == parent))
            {
                files::remove(&copy)?;
            }
        }
        fs::write(
            self.base.with_extension("list"),
            items
                .keys()
                .flat_map(|path| [path.to_string_lossy(), "\0".into()])
                .collect::<String>(),
        )?;
        // In this order a folder is real before anything is put in it, so nothing is written through a link.
        let (mut others, known) = (
            Vec::new(),
            BTreeSet::from_iter(sources.iter().map(|file| &file.path)),
        );
        for (original, item) in &items {
            let content = (self.place(original, item, model))
                .with_context(|| format!("cannot copy {}", original.display()))?;
            if !known.contains(original) && !original.iter().any(|part| part == ".git") {
                others.extend(content.map(|content| (original, content)));
            }
        }
        Ok(Digest::of(others))
    }

    pub fn write(&self, original: &Path, text: &str) -> Result<()> {
        let copy = self.path(original);
        if copy.is_symlink() || !fs::read(&copy).is_ok_and(|present| present == text.as_bytes()) {
            files::remove(&copy)?;
            fs::write(&copy, text).with_context(|| format!("cannot write {}", copy.display()))?;
        }
        Ok(())
    }

    /// The originals of what the last [`sync`](Self::sync) put in.
    fn listed(&self) -> Vec<PathBuf> {
        let list = fs::read_to_string(self.base.with_extension("list")).unwrap_or_default();
        list.split_terminator('\0').map(PathBuf::from).collect()
    }

    fn survey(
        &self,
        project: &Project,
        sources: &[SourceFile],
        model: Option<&Self>,
    ) -> Result<BTreeMap<PathBuf, Item>> {
        // Cache keys are made of the text that was read, so that is what must be built.
        let item = |file: &SourceFile| match file.is_product() {
            true => (file.path.clone(), Item::Source),
            false => (file.path.clone(), Item::Text(file.text.clone())),
        };
        let read = sources
            .iter()
            .filter(|file| file.is_product() || !file.text.is_empty());
        let mut items: BTreeMap<_, _> = read.map(item).collect();
        let members = project
            .members()
            .filter_map(|member| project.package(member).manifest_path.parent());
        let mut trees: BTreeSet<PathBuf> = members
            .map(PathBuf::from)
            .filter(|dir| !dir.starts_with(&project.root))
            .collect();
        trees.insert(project.root.clone());
        let mut gits = project.root.ancestors().map(|folder| folder.join(".git"));
        if let Some(git) = gits.find(|git| git.exists()) {
            trees.extend(linked_repository(&git));
            trees.insert(git);
        }
        for entry in trees
            .iter()
            .flat_map(|tree| project_entries(project, tree, &self.base))
        {
            let kind = entry.file_type();
            let item = match fs::read_link(entry.path()) {
                Ok(to) if to.is_absolute() => Item::Link(self.path(&to)),
                Ok(to) => Item::Link(to),
                Err(_) if is_git_objects(entry.path()) => Item::GitObjects,
                Err(_) if kind.is_dir() => Item::Folder,
                Err(_) if kind.is_file() => self
                    .redirected(project, entry.path())
                    .map_or(Item::Copy, Item::Text),
                Err(_) => continue,
            };
            items.entry(entry.into_path()).or_insert(item);
        }
        for original in model.map(Self::listed).unwrap_or_default() {
            let copy = model.and_then(|model| model.path(&original).symlink_metadata().ok());
            if copy.is_some_and(|copy| copy.is_file()) {
                items.entry(original).or_insert(Item::Copy);
            }
        }
        let ancestors = items.keys().flat_map(|path| {
            path.ancestors()
                .skip(1)
                .take_while(|up| !items.contains_key(*up))
        });
        let ancestors: BTreeSet<PathBuf> = ancestors.map(Path::to_owned).collect();
        items.extend(
            ancestors
                .iter()
                .map(|folder| (folder.clone(), Item::Folder)),
        );
        for entry in ancestors.iter().flat_map(fs::read_dir).flatten().flatten() {
            let path = entry.path();
            if !is_read_anyway(&path, &self.base) {
                // A link among the ancestors may lead back into the project.
                let real = path
                    .is_symlink()
                    .then(|| path.canonicalize().ok())
                    .flatten();
                let to = real
                    .filter(|real| items.contains_key(real))
                    .map_or(path.clone(), |real| self.path(&real));
                items.entry(path).or_insert(Item::Link(to));
            }
        }
        Ok(items)
    }

    fn redirected(&self, project: &Project, file: &Path) -> Option<String> {
        let leads: &[&str] = match file.file_name()?.to_str()? {
            "Cargo.toml" => &["\"", "'"],
            "config.toml" if file.parent()?.ends_with(".cargo") => &["\"", "'"],
            ".git" => &["gitdir: "],
            _ => return None,
        };
        let place = if file.ends_with(".git") {
            "/"
        } else {
            project.root.to_str()?
        };
        let (text, base) = (fs::read_to_string(file).ok()?, self.base.to_str()?);
        let redirect = |text: String, lead| {
            text.replace(&format!("{lead}{place}"), &format!("{lead}{base}{place}"))
        };
        Some(leads.iter().fold(text.clone(), redirect)).filter(|redirected| *redirected != text)
    }

    /// Returns the content of a copy.
    fn place(&self, original: &Path, item: &Item, model: Option<&Self>) -> Result<Option<Digest>> {
        let copy = self.path(original);
        let present = fs::symlink_metadata(&copy).ok();
        match item {
            Item::Source => {}
            Item::Text(text) => self.write(original, text)?,
            Item::Folder if present.as_ref().is_some_and(fs::Metadata::is_dir) => {}
            Item::Folder => files::empty_folder(&copy)?,
            Item::Link(to) if fs::read_link(&copy).is_ok_and(|present| present == *to) => {}
            Item::Link(to) => {
                files::remove(&copy)?;
                mutants_os::symlink(to, &copy)?;
            }
            Item::GitObjects => {
                self.place(original, &Item::Folder, None)?;
                fs::create_dir_all(copy.join("info"))?;
                fs::write(
                    copy.join("info/alternates"),
                    original.as_os_str().as_encoded_bytes(),
                )?;
            }
            Item::Copy => {
                let original = &model.map_or(original.to_owned(), |model| model.path(original));
                // A file that this user cannot read is of no use to the tests either.
                let (Ok(wanted), Ok(content)) = (fs::metadata(original), files::content(original))
                else {
                    files::remove(&copy)?;
                    return Ok(None);
                };
                let is_alike = present.is_some_and(|found| {
                    found.is_file() && found.permissions() == wanted.permissions()
                });
                if !is_alike || files::content(&copy).ok() != Some(content) {
                    files::remove(&copy)?;
                    fs::copy(original, &copy)?;
                }
                return Ok(Some(content));
            }
        }
        Ok(None)
    }
}

/// What belongs to the project under `tree`: no build products, reports or caches.
pub fn project_entries(project: &Project, tree: &Path, cache: &Path) -> Vec<DirEntry> {
    let is_left_out = |path: &Path| {
        path == project.target
            || project.is_report(path)
            || path.parent().is_some_and(is_git_objects)
            || path.ends_with(".git/lfs")
            || is_read_anyway(path, cache)
    };
    let is_cache =
        |entry: &DirEntry| entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
    let entries = WalkDir::new(tree)
        .follow_root_links(false)
        .sort_by_file_name()
        .into_iter();
    entries
        .filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry.path()) && !is_cache(entry))
        .flatten()
        .collect()
}

/// The repository that the `.git` file of a worktree or a submodule leads to.
fn linked_repository(git: &Path) -> Option<PathBuf> {
    let pointer = fs::read_to_string(git).ok()?;
    let own = git
        .parent()?
        .join(pointer.strip_prefix("gitdir: ")?.trim_end());
    let common = fs::read_to_string(own.join("commondir")).unwrap_or_default();
    own.join(common.trim_end()).canonicalize().ok()
}

fn is_git_objects(path: &Path) -> bool {
    path.ends_with("objects")
        && path.iter().any(|part| part == ".git")
        && path.with_file_name("HEAD").is_file()
}

/// Cargo finds this configuration by its real path, and would add its lists twice.
fn is_read_anyway(path: &Path, cache: &Path) -> bool {
    path.ends_with(".cargo")
        && (path
            .parent()
            .is_some_and(|parent| cache.starts_with(parent))
            || std::env::var_os("CARGO_HOME").is_some_and(|home| home == path))
}
