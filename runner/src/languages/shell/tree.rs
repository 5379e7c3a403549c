//! Private copies of the user's folder, and how they are put back as they were.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use mutants_os::{change_stamp, has_tracer, open_up};

use crate::exit::Failure;
use crate::files::{copy, remove};

const MAX_ENTRIES: u64 = 100_000;
const MAX_BYTES: u64 = 1 << 30;

/// What there is to copy.
pub struct Tree {
    pub root: PathBuf,
    top: Entry,
}

enum Entry {
    File {
        modified: SystemTime,
    },
    Folder {
        permissions: Permissions,
        entries: BTreeMap<OsString, Entry>,
    },
    /// Its target is kept as it is written here.
    Link(PathBuf),
    /// Its target is this path below the root, so in a copy it must lead into the copy.
    InwardLink(PathBuf),
}

struct Reader<'a> {
    root: &'a Path,
    entries: u64,
    bytes: u64,
}

impl Tree {
    /// `root` is canonical.
    pub fn read(root: &Path) -> Result<Self> {
        let mut reader = Reader {
            root,
            entries: 0,
            bytes: 0,
        };
        let top = reader.folder(root)?;
        Ok(Self {
            root: root.to_owned(),
            top,
        })
    }

    pub fn has_file(&self, relative: &Path) -> bool {
        let found = relative
            .iter()
            .try_fold(&self.top, |entry, name| match entry {
                Entry::Folder { entries, .. } => entries.get(name),
                _ => None,
            });
        matches!(found, Some(Entry::File { .. }))
    }
}

fn unreadable(path: &Path, error: io::Error) -> Failure {
    Failure::Usage(format!(
        "cannot copy {}: {error}; the tests run in a copy of the current folder, so all of it must be readable",
        path.display()
    ))
}

impl Reader<'_> {
    fn folder(&mut self, path: &Path) -> Result<Entry> {
        let permissions = fs::metadata(path)
            .map_err(|error| unreadable(path, error))?
            .permissions();
        let mut entries = BTreeMap::new();
        for child in fs::read_dir(path).map_err(|error| unreadable(path, error))? {
            let child = child?;
            entries.extend(
                self.entry(&child.path())?
                    .map(|entry| (child.file_name(), entry)),
            );
        }
        Ok(Entry::Folder {
            permissions,
            entries,
        })
    }

    fn entry(&mut self, path: &Path) -> Result<Option<Entry>> {
        let mut metadata = fs::symlink_metadata(path).map_err(|error| unreadable(path, error))?;
        // With no tracer to undo a write through it, a link that leads out gives way to a copy.
        let leads_out = || dunce::canonicalize(path).is_ok_and(|real| !real.starts_with(self.root));
        if metadata.is_symlink()
            && !has_tracer()
            && (path.is_file() || path.is_dir())
            && leads_out()
        {
            metadata = path.metadata()?;
        }
        self.entries += 1;
        self.bytes += metadata.len();
        if self.entries > MAX_ENTRIES || self.bytes > MAX_BYTES {
            return Err(Failure::Usage(format!(
                "{} has more than {MAX_ENTRIES} files or 1 GiB, and each job needs a copy; run in a smaller folder that holds the scripts and their tests",
                self.root.display()
            ))
            .into());
        }
        Ok(if metadata.is_symlink() {
            Some(self.link(path)?)
        } else if metadata.is_dir() {
            let is_cargo_target = path.ends_with("target") && path.join("CACHEDIR.TAG").exists();
            (!is_cargo_target).then(|| self.folder(path)).transpose()?
        } else {
            // A worktree's `.git` is a file that would lead git back to the user's repository.
            let is_copied = metadata.is_file() && path != self.root.join(".git");
            is_copied.then_some(Entry::File {
                modified: metadata.modified()?,
            })
        })
    }

    fn link(&self, path: &Path) -> Result<Entry> {
        let target = fs::read_link(path)?;
        let folder = path.parent().unwrap_or(self.root);
        let ups = target
            .components()
            .filter(|part| *part == Component::ParentDir)
            .count();
        if target.is_relative() && ups <= folder.strip_prefix(self.root)?.iter().count() {
            return Ok(Entry::Link(target));
        }
        let absolute = dunce::canonicalize(path).unwrap_or(folder.join(target));
        Ok(match absolute.strip_prefix(self.root) {
            Ok(below) if !below.starts_with("..") => Entry::InwardLink(below.to_owned()),
            _ => Entry::Link(absolute),
        })
    }
}

pub struct Replica<'a> {
    tree: &'a Tree,
    pub root: PathBuf,
    stamps: HashMap<PathBuf, [u64; 3]>,
}

impl<'a> Replica<'a> {
    /// Nothing is copied before the first [`restore`](Self::restore).
    pub fn new(tree: &'a Tree, root: PathBuf) -> Self {
        Self {
            tree,
            root,
            stamps: HashMap::new(),
        }
    }

    /// Copies only what differs from the last time.
    pub fn restore(&mut self) -> Result<()> {
        let (tree, root) = (self.tree, self.root.clone());
        self.restore_entry(&tree.top, &tree.root, &root)
    }

    /// Gives a file another text, and keeps its mode.
    pub fn overwrite(&mut self, relative: &Path, text: &str) -> io::Result<()> {
        let path = self.root.join(relative);
        self.stamps.remove(&path);
        let permissions = fs::metadata(&path)?.permissions();
        open_up(&path)?;
        fs::write(&path, text)?;
        fs::set_permissions(&path, permissions)
    }

    fn restore_entry(&mut self, entry: &Entry, from: &Path, to: &Path) -> Result<()> {
        let present = fs::symlink_metadata(to).ok();
        if let Entry::Folder {
            permissions,
            entries,
        } = entry
        {
            if !present.is_some_and(|present| present.is_dir()) {
                remove(to)?;
                fs::create_dir(to)?;
            }
            open_up(to)?;
            for child in fs::read_dir(to)? {
                let child = child?;
                if !entries.contains_key(&child.file_name()) {
                    remove(&child.path())?;
                }
            }
            for (name, entry) in entries {
                self.restore_entry(entry, &from.join(name), &to.join(name))?;
            }
            return Ok(fs::set_permissions(to, permissions.clone())?);
        }
        if present.is_some_and(|present| self.stamps.get(to) == Some(&change_stamp(&present))) {
            return Ok(());
        }
        remove(to)?;
        match entry {
            Entry::File { modified } => {
                copy(from, to, (*modified).into()).map_err(|error| unreadable(from, error))?;
            }
            Entry::Link(target) => mutants_os::symlink(target, to)?,
            Entry::InwardLink(below) => mutants_os::symlink(self.root.join(below), to)?,
            Entry::Folder { .. } => {}
        }
        self.stamps
            .insert(to.to_owned(), change_stamp(&fs::symlink_metadata(to)?));
        Ok(())
    }
}
