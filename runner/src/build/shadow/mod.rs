//! A copy of the project under a mirror of its absolute path.
//!
//! With a tracer, all else in its ancestors is linked, so `../dependency` and outside includes keep
//! working. With none, what is needed of that is copied.
//! A file is written only when it differs, which keeps cargo's cache valid.

mod entries;
mod items;
mod mentions;
mod mirror;
mod needs;
mod place;

pub use entries::project_entries;
pub use place::remove_shadow;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use filetime::FileTime;

use crate::discover::{Project, SourceFile};
use crate::files;
use crate::ids::Digest;
use items::Item;
use mirror::Mirror;

const LIST: &str = "copy.list";

#[derive(Clone)]
pub struct Shadow {
    /// Stands for `/`.
    pub base: PathBuf,
    pub mirror: Mirror,
    /// The build folder.
    folder: PathBuf,
}

impl Shadow {
    pub fn new(project: &Project, sources: &[SourceFile], folder: &Path) -> Self {
        let mirror = place::choose(project, sources, folder);
        Self {
            base: mirror.base().to_owned(),
            mirror,
            folder: folder.to_owned(),
        }
    }

    pub fn path(&self, original: &Path) -> PathBuf {
        self.mirror.path(original)
    }

    /// Brings all but the source files up to date. `target` is the real target folder.
    /// Returns a digest of the files that are no sources, as they were copied.
    /// With a `model`, files are copied from that and not from the user's tree.
    pub fn sync(
        &self,
        project: &Project,
        sources: &[SourceFile],
        target: &Path,
        model: Option<&Self>,
    ) -> Result<Digest> {
        let mut modelled = model.map(Self::listed).unwrap_or_default();
        let is_file = |model: &Self, path: &Path| {
            model
                .path(path)
                .symlink_metadata()
                .is_ok_and(|it| it.is_file())
        };
        modelled.retain(|original| model.is_some_and(|model| is_file(model, original)));
        let mut items = items::list(project, sources, modelled, &self.mirror)?;
        mutants_os::create_private_dir(&self.base)
            .with_context(|| format!("cannot create {}", self.base.display()))?;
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
                .is_some_and(|parent| dunce::canonicalize(parent).is_ok_and(|real| real == parent))
            {
                files::remove(&copy)?;
            }
        }
        fs::write(
            self.folder.join(LIST),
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
        for (alias, name) in self.mirror.aliases().filter(|(alias, _)| !alias.exists()) {
            mutants_os::symlink(name, alias)?;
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
        let list = fs::read_to_string(self.folder.join(LIST)).unwrap_or_default();
        list.split_terminator('\0').map(PathBuf::from).collect()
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
                match mutants_os::symlink(to, &copy) {
                    // Few users of Windows may make links. One to a folder is left out.
                    Err(_) if cfg!(windows) => return self.place(original, &Item::Copy, model),
                    linked => linked?,
                }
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
                    files::copy(original, &copy, FileTime::now())?;
                }
                return Ok(Some(content));
            }
        }
        Ok(None)
    }
}
