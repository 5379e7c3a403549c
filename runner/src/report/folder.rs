//! The output folder, and the report in it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use mutants_report::{FORMAT, Report, Run};

use crate::exit::Failure;
use crate::{files, terminal};

/// A folder that holds `report.json`, or the report itself if that is what the path names.
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn file(&self) -> PathBuf {
        let is_file = self.0.is_file() || earlier(&self.0).is_file();
        if is_file && self.0.extension() == Some("json".as_ref()) {
            self.0.clone()
        } else {
            self.0.join("report.json")
        }
    }

    /// The report of the last run, which must have finished.
    pub fn load(&self) -> Result<Report> {
        let file = self.file();
        if !file.exists() && earlier(&file).exists() {
            bail!(Failure::Usage(format!(
                "the last run did not finish, so there is no current report; run `cargo mutate` again, or name the earlier one, {}",
                earlier(&file).display()
            )));
        }
        load(&file)
    }

    /// The report of the last run that finished. None if none has.
    pub fn last(&self) -> Result<Option<Report>> {
        let file = self.file();
        if file.exists() || !earlier(&file).exists() {
            return file.exists().then(|| load(&file)).transpose();
        }
        terminal::warn("the last run did not finish; this goes by the report of an earlier one");
        Ok(Some(Report {
            is_superseded: true,
            ..load(&earlier(&file))?
        }))
    }

    /// Like [`last`](Self::last), with an error for none.
    pub fn latest(&self) -> Result<Report> {
        self.last()?.map_or_else(|| self.load(), Ok)
    }

    pub fn save(&self, report: &Report) -> Result<()> {
        let (file, text) = (self.file(), serde_json::to_string_pretty(report)? + "\n");
        if report.is_superseded {
            return write_file(&earlier(&file), &text);
        }
        write_file(&file, &text)?;
        Ok(files::remove(&earlier(&file))?)
    }

    /// Sets the last report aside, so that nothing takes it for that of a run which fails.
    pub fn begin_run(&self, run: &Run) -> Result<()> {
        self.check_writable()?;
        let file = self.file();
        self.keep_whole_run(&[&file, &earlier(&file)], run)?;
        if file.symlink_metadata().is_ok_and(|found| found.is_file()) {
            fs::rename(&file, earlier(&file))?;
        }
        Ok(())
    }

    /// Found out after a run, this would cost its verdicts.
    fn check_writable(&self) -> Result<(), Failure> {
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

fn earlier(report: &Path) -> PathBuf {
    report.with_extension("earlier.json")
}

pub(super) fn load(file: &Path) -> Result<Report> {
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
        let path = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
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
