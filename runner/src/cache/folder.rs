//! A project's private folder for shadow copies, builds and memory. One run holds it at a time.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use once_cell::sync::Lazy;
use serde::{Serialize, de::DeserializeOwned};

use crate::exit::Failure;
use crate::files;
use crate::ids::digest;

const VARIABLE: &str = "CARGO_MUTATE_CACHE";

pub struct Cache {
    pub folder: PathBuf,
    _lock: File,
}

impl Cache {
    /// Waits for any other run in this workspace.
    pub fn open(root: &Path) -> Result<Self> {
        let chosen = std::env::var_os(VARIABLE)
            .filter(|path| !path.is_empty())
            .map(PathBuf::from);
        let Some(all) = chosen.or_else(|| Some(dirs::cache_dir()?.join("cargo-mutate"))) else {
            bail!(Failure::Usage(format!(
                "there is no home folder for the cache; set {VARIABLE}"
            )));
        };
        let folder = all.join(&digest([root.as_os_str().as_encoded_bytes()])[..12]);
        mutants_os::create_private_dir(&folder).map_err(|error| {
            Failure::Usage(format!(
                "cannot create {}: {error}; set {VARIABLE} to a folder that you can write",
                folder.display()
            ))
        })?;
        // Beside the folder, so that it outlasts `clean`.
        let lock = File::create(folder.with_extension("lock")).context("cannot lock the cache")?;
        files::wait_for(&lock, "this workspace")?;
        mutants_os::create_private_dir(&folder)?;
        // Keeps the cache out of backups, and out of the shadow if it lies in the project.
        std::fs::write(
            folder.join("CACHEDIR.TAG"),
            "Signature: 8a477f597d28d172789f06886806bc55\n",
        )?;
        Ok(Self {
            folder: dunce::canonicalize(folder)?,
            _lock: lock,
        })
    }

    /// None if it is missing, damaged or by another build of this program.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        unsealed(&std::fs::read_to_string(self.folder.join(name)).ok()?)
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let file = self.folder.join(name);
        std::fs::write(&file, sealed(value)?)
            .with_context(|| format!("cannot write {}", file.display()))
    }
}

/// One line, from which only this build of this program gets the value back, and only if it is whole.
pub(super) fn sealed(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value)?;
    Ok(format!("{} {json}\n", seal_of(&json)))
}

pub(super) fn unsealed<T: DeserializeOwned>(line: &str) -> Option<T> {
    let (seal, json) = line.trim_end().split_once(' ')?;
    (seal == seal_of(json)).then(|| serde_json::from_str(json).ok())?
}

fn seal_of(json: &str) -> String {
    static PROGRAM: Lazy<String> =
        Lazy::new(|| format!("{:?}", files::stamp(&mutants_os::own_executable())));
    digest([json, &PROGRAM])
}
