//! The lines that a change touches, for `--in-diff` and `--since`.

mod diff;
mod git;

use std::collections::HashMap;
use std::fs;
use std::io::{self, IsTerminal, Read};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::exit::Failure;

pub use git::repository_prefix;

#[derive(clap::Args, Clone, Debug, Default)]
pub struct ChangeArgs {
    /// Mutate only the lines that this diff changes; `-` reads it from stdin
    #[arg(short = 'D', long, value_name = "FILE", help_heading = "Filters")]
    pub in_diff: Option<PathBuf>,
    /// Mutate only the lines changed since branching from this git revision, committed or not
    #[arg(
        long,
        value_name = "REV",
        conflicts_with = "in_diff",
        help_heading = "Filters"
    )]
    pub since: Option<String>,
}

/// By path from the workspace root.
#[derive(Clone, Debug, Default)]
pub struct Changes(HashMap<PathBuf, Vec<RangeInclusive<usize>>>);

impl ChangeArgs {
    pub fn load(&self, root: &Path) -> Result<Option<Changes>> {
        if let Some(revision) = &self.since {
            let mut changes = diff::changes(&git::diff_since(root, revision)?, root, "")?;
            for file in git::untracked(root)? {
                changes.0.insert(file, vec![1..=usize::MAX]);
            }
            return Ok(Some(changes));
        }
        let Some(path) = &self.in_diff else {
            return Ok(None);
        };
        diff::changes(&read(path)?, root, &repository_prefix(root)).map(Some)
    }
}

impl Changes {
    /// A line is touched if it was added, or stands next to a deleted one.
    pub fn touches(&self, file: &str, lines: RangeInclusive<usize>) -> bool {
        let mut changed = self.0.get(Path::new(file)).into_iter().flatten();
        changed.any(|changed| changed.start() <= lines.end() && lines.start() <= changed.end())
    }
}

fn read(path: &Path) -> Result<String> {
    let bytes = if path != Path::new("-") {
        fs::read(path)
    } else if io::stdin().is_terminal() {
        bail!(Failure::Usage(
            "`--in-diff -` needs a diff piped in, as in `git diff | cargo mutate --in-diff -`"
                .to_owned()
        ));
    } else {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    };
    match bytes {
        // Other files in the diff need not be UTF-8.
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        Err(error) => bail!(Failure::NotADiff(format!(
            "cannot read the diff {}: {error}",
            path.display()
        ))),
    }
}
