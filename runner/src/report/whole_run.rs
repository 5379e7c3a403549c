//! The last run of all the mutants, which is kept while later runs take only a part of them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mutants_report::{Report, Run};
use serde::Deserialize;

use super::find::knows;
use super::folder::{Folder, load};
use crate::{files, terminal};

#[derive(Deserialize)]
struct Header {
    run: Run,
}

impl Folder {
    /// None if there is none, or if the last run was one.
    pub fn whole_run(&self, last: &Report) -> Option<Report> {
        let kept = load(&self.whole_file()).ok();
        kept.filter(|kept| !last.run.supersedes(&kept.run))
    }

    /// The last run's report, unless only the last whole run has a mutant whose id starts so.
    pub fn knowing(&self, id: &str) -> Result<Report> {
        self.having(|report| knows(&report.mutants, id))
    }

    /// The last run's report, unless only that of the last whole run has what is wanted.
    pub fn having(&self, has_it: impl Fn(&Report) -> bool) -> Result<Report> {
        let last = self.latest()?;
        let whole = (!has_it(&last)).then(|| self.whole_run(&last)).flatten();
        let whole = whole.filter(has_it).inspect(|_| {
            terminal::note("the last run left this out, so this is from the last whole run");
        });
        Ok(whole.unwrap_or(last))
    }

    /// The first of `reports` that exists is about to give way to `next`.
    pub(super) fn keep_whole_run(&self, reports: &[&Path], next: &Run) -> Result<()> {
        let Some(file) = reports.iter().find(|file| file.is_file()) else {
            return Ok(());
        };
        match serde_json::from_slice(&fs::read(file)?) {
            Ok(Header { run }) if run.is_partial() => {}
            Ok(Header { run }) if !next.supersedes(&run) => {
                fs::copy(file, self.whole_file()).map(drop)?
            }
            // A second run on one package must not cost the run on all of them.
            Ok(_) => {}
            Err(_) => files::remove(&self.whole_file())?,
        }
        Ok(())
    }

    fn whole_file(&self) -> PathBuf {
        self.file().with_extension("whole.json")
    }
}
