//! Cargo's configuration, with the files that it includes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use cargo_config2::{Config, ResolveOptions, Walk};

use crate::log;

pub struct CargoConfig {
    pub values: Config,
    start: PathBuf,
    /// Holds the merged file, if there is one.
    merged: Option<tempfile::TempDir>,
}

impl CargoConfig {
    /// The crate that reads it does not follow `include`, so cargo is asked to merge such files.
    pub fn load(cargo: &Path, start: &Path) -> Result<Self> {
        let mut tables = (Walk::new(start).flat_map(fs::read_to_string))
            .flat_map(|text| text.parse::<toml::Table>());
        let (values, merged) = if tables.any(|table| table.contains_key("include")) {
            let mut command = Command::new(cargo);
            command.args(["-Zunstable-options", "config", "get"]);
            let output = log::output(command.env("RUSTC_BOOTSTRAP", "1").current_dir(start))?;
            ensure!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            let folder = tempfile::tempdir()?;
            fs::create_dir(folder.path().join(".cargo"))?;
            fs::write(folder.path().join(".cargo/config.toml"), output.stdout)?;
            let options = ResolveOptions::default().cargo_home(None);
            (
                Config::load_with_options(folder.path(), options)?,
                Some(folder),
            )
        } else {
            (Config::load_with_cwd(start)?, None)
        };
        Ok(Self {
            values,
            start: start.to_owned(),
            merged,
        })
    }

    /// Where a configured program is. The merged file does not say which folder a relative path starts from.
    pub fn program(&self, path: PathBuf) -> PathBuf {
        let relative = (self.merged.as_ref()).and_then(|folder| path.strip_prefix(folder).ok());
        let places = relative
            .into_iter()
            .flat_map(|it| self.start.ancestors().map(move |up| up.join(it)));
        let found = Vec::from_iter(places)
            .into_iter()
            .find(|place| place.exists());
        found.unwrap_or(path)
    }
}
