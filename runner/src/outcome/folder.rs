//! The output folder, and the report in it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cargo_metadata::{Metadata, MetadataCommand};
use mutants_report::{FORMAT, Report};

use crate::exit::Failure;

#[derive(clap::Args, Clone, Debug, Default)]
pub struct OutputDir {
    /// The folder that holds report.json [default: target/mutate]
    #[arg(short, long, value_name = "DIR", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// The project's folder [default: the current one]
    #[arg(short, long, value_name = "DIR")]
    pub dir: Option<PathBuf>,
}

impl OutputDir {
    pub fn folder(&self) -> Result<PathBuf> {
        if let Some(output) = &self.output {
            return Ok(output.clone());
        }
        let target = match self.workspace()? {
            Some(workspace) => workspace.target_directory.into(),
            None => self.start()?.join("target"),
        };
        Ok(target.join("mutate"))
    }

    /// The workspace root, or with no Cargo project the project's folder itself.
    pub fn root(&self) -> Result<PathBuf> {
        match self.workspace()? {
            Some(workspace) => Ok(workspace.workspace_root.into()),
            None => self.start(),
        }
    }

    pub fn load(&self) -> Result<Report> {
        load(&self.folder()?)
    }

    pub fn save(&self, report: &Report) -> Result<()> {
        write_file(
            &report_file(&self.folder()?),
            &(serde_json::to_string_pretty(report)? + "\n"),
        )
    }

    fn start(&self) -> Result<PathBuf> {
        let dir = self.dir.as_deref().unwrap_or(Path::new("."));
        match dir.canonicalize() {
            Ok(path) if path.is_dir() => Ok(path),
            _ => bail!(Failure::Usage(format!("{} is not a folder", dir.display()))),
        }
    }

    /// None also if Cargo cannot read it: scripts and reports do not depend on a manifest above them.
    pub fn workspace(&self) -> Result<Option<Metadata>> {
        let start = self.start()?;
        let has_manifest = |folder: &Path| folder.join("Cargo.toml").is_file();
        if !start.ancestors().any(has_manifest) {
            return Ok(None);
        }
        let metadata = MetadataCommand::new().current_dir(start).no_deps().exec();
        Ok(metadata.ok())
    }
}

/// The report in a folder, or the report itself if that is what `path` names.
pub fn report_file(path: &Path) -> PathBuf {
    if path.is_file()
        && path
            .extension()
            .is_some_and(|extension| extension == "json")
    {
        path.to_owned()
    } else {
        path.join("report.json")
    }
}

pub fn load(path: &Path) -> Result<Report> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }

    let file = report_file(path);
    let refuse = |problem: String| Failure::Usage(format!("{} {problem}", file.display()));
    let text = fs::read_to_string(&file).map_err(|error| match error.kind() {
        ErrorKind::NotFound => refuse(
            "does not exist; run `cargo mutate` first, or name the folder that it wrote to"
                .to_owned(),
        ),
        _ => refuse(format!("cannot be read: {error}")),
    })?;
    let text = text.trim_start_matches('\u{feff}');
    let damaged = |error| {
        refuse(format!(
            "is damaged or not a report ({error}); run `cargo mutate` again"
        ))
    };
    let Header { format } = serde_json::from_str(text).map_err(damaged)?;
    if format > FORMAT {
        bail!(refuse(format!(
            "has format {format} and this release reads format {FORMAT}; install a newer cargo-mutate"
        )));
    }
    Ok(serde_json::from_str(text).map_err(damaged)?)
}

/// Replaces a file in one step, so that nobody finds half of it.
pub fn write_file(path: &Path, text: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        // Renaming would put a plain file in the place of a pipe, a device or a link.
        if path.exists() && !path.is_file() {
            return fs::write(path, text);
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        // The builder's own files are private to their owner.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        file.persist(&path)?;
        Ok(())
    };
    write()
        .map_err(|error| Failure::Usage(format!("cannot write {}: {error}", path.display())).into())
}
