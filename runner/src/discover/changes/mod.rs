//! The lines that a change touches, for `--in-diff` and `--since`.

mod diff;
mod git;

use std::fs;
use std::io::{self, IsTerminal, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Result, bail};

use crate::config::Diff;
use crate::exit::Failure;

pub use git::repository_prefix;

pub struct Changes(diff::ChangedLines);

impl Changes {
    pub fn load(diff: Option<&Diff>, root: &Path) -> Result<Option<Self>> {
        let lines = match diff {
            None => return Ok(None),
            Some(Diff::File(path)) => diff::changes(&read(path)?, root, &repository_prefix(root))?,
            Some(Diff::Since(revision)) => {
                let mut lines = diff::changes(&git::diff_since(root, revision)?, root, "")?;
                let whole = |file| (file, vec![1..=usize::MAX]);
                lines.extend(git::untracked(root)?.into_iter().map(whole));
                lines
            }
        };
        Ok(Some(Self(lines)))
    }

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
