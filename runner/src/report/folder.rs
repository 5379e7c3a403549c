//! The output folder, and the report in it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use mutants_report::{FORMAT, Report};

use crate::exit::Failure;

/// A folder that holds `report.json`, or the report itself if that is what the path names.
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn file(&self) -> PathBuf {
        if self.0.is_file() && self.0.extension() == Some("json".as_ref()) {
            self.0.clone()
        } else {
            self.0.join("report.json")
        }
    }

    pub fn load(&self) -> Result<Report> {
        load(&self.file())
    }

    /// None if there has been no run.
    pub fn last(&self) -> Result<Option<Report>> {
        self.file().exists().then(|| self.load()).transpose()
    }

    pub fn save(&self, report: &Report) -> Result<()> {
        write_file(
            &self.file(),
            &(serde_json::to_string_pretty(report)? + "\n"),
        )
    }

    /// Found out after a run, this would cost its verdicts.
    pub fn check_writable(&self) -> Result<(), Failure> {
        let file = self.file();
        let above = std::path::absolute(&file).unwrap_or_default();
        let nearest = above.ancestors().skip(1).find(|folder| folder.exists());
        tempfile::tempfile_in(nearest.unwrap_or(&above))
            .map(drop)
            .map_err(|error| {
                Failure::Usage(format!(
                    "cannot create {}: {error}; name another folder with -o",
                    file.display()
                ))
            })
    }
}

fn load(file: &Path) -> Result<Report> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }

    let refuse = |problem: String| Failure::Usage(format!("{} {problem}", file.display()));
    let text = fs::read_to_string(file).map_err(|error| match error.kind() {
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
