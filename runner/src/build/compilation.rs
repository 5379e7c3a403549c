//! One call of rustc, as its wrapper saw it. Cargo's messages tell neither its `cfg` nor where its
//! files lie, and the layout of the target folder is cargo's own business.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use cargo_metadata::Artifact;
use serde::{Deserialize, Serialize};

use crate::config::value_of;
use crate::files;
use crate::ids::{Digest, digest};

/// In a target folder.
pub const FOLDER: &str = "mutate-compilations";

#[derive(Serialize, Deserialize)]
pub struct Compilation {
    manifest_folder: PathBuf,
    crate_name: String,
    is_test: bool,
    out_folder: PathBuf,
    when: SystemTime,
    /// The name of its files, without `lib` and the extension.
    pub stem: String,
    /// The stems of the crates that it uses.
    pub externs: Vec<String>,
    pub flags: Digest,
    /// Only for members.
    pub time: Duration,
    /// What `--print=cfg` says with the same flags. Only for members.
    pub cfgs: Option<String>,
}

impl Compilation {
    /// None unless cargo makes this call to build something in `target`.
    pub fn new(args: &[String], target: &Path) -> Option<Self> {
        let out_folder = PathBuf::from(value_of(args, "--out-dir")?);
        let crate_name = value_of(args, "--crate-name")?.to_owned();
        let extra = args
            .iter()
            .find_map(|arg| arg.strip_prefix("extra-filename="));
        let externs = args.windows(2).filter(|pair| pair[0] == "--extern");
        let externs = externs.filter_map(|pair| {
            let stem = Path::new(pair[1].split_once('=')?.1)
                .file_stem()?
                .to_str()?;
            Some(stem.strip_prefix("lib").unwrap_or(stem).to_owned())
        });
        let is_cargos = args.iter().any(|arg| arg == "--error-format=json");
        (is_cargos && out_folder.starts_with(target)).then_some(Self {
            manifest_folder: std::env::var_os("CARGO_MANIFEST_DIR")?.into(),
            is_test: args.iter().any(|arg| arg == "--test")
                || args.windows(2).any(|pair| pair == ["--cfg", "test"]),
            when: SystemTime::now(),
            stem: crate_name.clone() + extra.unwrap_or_default(),
            externs: externs.collect(),
            flags: Digest::of(args),
            cfgs: None,
            time: Duration::ZERO,
            crate_name,
            out_folder,
        })
    }

    pub fn save(&self, target: &Path) -> Result<()> {
        let name = digest([self
            .out_folder
            .join(&self.stem)
            .as_os_str()
            .as_encoded_bytes()]);
        Ok(fs::write(
            target.join(FOLDER).join(name),
            serde_json::to_vec(self)?,
        )?)
    }

    pub fn all(target: &Path) -> Vec<Self> {
        let texts = files::under(&target.join(FOLDER)).flat_map(|file| fs::read(file.path()));
        texts
            .flat_map(|text| serde_json::from_slice(&text))
            .collect()
    }

    /// The one that made an artifact. Cargo may report a link or a copy under a shorter name.
    pub fn of<'a>(artifact: &Artifact, all: &'a [Self]) -> Option<&'a Self> {
        let name = artifact.target.name.replace('-', "_");
        let folder = artifact.manifest_path.parent()?;
        let alike = (all.iter()).filter(|it| it.crate_name == name && it.manifest_folder == folder);
        alike.max_by_key(|it| {
            let has_made = artifact
                .filenames
                .iter()
                .any(|file| it.has_made(file.as_ref()));
            (has_made, it.is_test == artifact.profile.test, it.when)
        })
    }

    /// Rustc's list of the files and variables that it read.
    pub fn dependency_list(&self) -> PathBuf {
        self.out_folder.join(format!("{}.d", self.stem))
    }

    pub fn program(&self) -> PathBuf {
        self.out_folder.join(format!("{}{EXE_SUFFIX}", self.stem))
    }

    fn has_made(&self, file: &Path) -> bool {
        ["", "lib"].iter().any(|prefix| {
            let mut own = self.out_folder.join(format!("{prefix}{}", self.stem));
            own.set_extension(file.extension().unwrap_or_default());
            own.exists() && files::stamp(&own) == files::stamp(file)
        })
    }
}

/// The stem of the call that made a test program.
pub fn stem_of(program: &Path) -> String {
    let stem = program.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

/// A call's arguments as text, with each `@file` replaced by its lines.
pub fn arguments(args: &[OsString]) -> Vec<String> {
    let expanded = |arg: &OsString| {
        let arg = arg.to_string_lossy();
        match arg.strip_prefix('@').map(fs::read_to_string) {
            Some(Ok(lines)) => lines.lines().map(str::to_owned).collect(),
            _ => vec![arg.into_owned()],
        }
    };
    args.iter().flat_map(expanded).collect()
}
