//! The lines that a change touches, for `--in-diff` and `--since`.

mod diff;
mod git;

use std::fs;
use std::io::{self, IsTerminal, Read};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use mutants_report::{Cause, Unjudged};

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
                let since = |as_text: &[_]| {
                    diff::changes(&git::diff_since(root, revision, as_text)?, root, "")
                };
                let mut lines = since(&[])?;
                let is_hidden = |(path, lines): (&PathBuf, &Vec<_>)| {
                    lines.is_empty() && is_script_or_rust(&root.join(path))
                };
                if lines.iter().any(is_hidden) {
                    // The old name of a renamed file must be among them.
                    let mut sources =
                        Vec::from(diff::SOURCE_EXTENSIONS.map(|it| format!("*.{it}")));
                    let hidden = lines.iter().filter(|it| is_hidden(*it));
                    sources.extend(hidden.map(|(path, _)| format!(":(literal){}", path.display())));
                    lines.extend(since(&sources)?);
                }
                let whole = |file| (file, vec![1..=usize::MAX]);
                lines.extend(git::untracked(root)?.into_iter().map(whole));
                lines
            }
        };
        Ok(Some(Self(lines)))
    }

    /// Their names from the workspace root.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|path| path.to_str())
    }

    /// For a changed file that the diff takes for a binary one.
    pub fn unjudged_binary(&self, file: &str) -> Option<Unjudged> {
        let reason = "the diff does not show its lines, as when git has `-diff` for it; make the diff with `--text`, or use --since";
        let is_hidden = self.0.get(Path::new(file))?.is_empty();
        is_hidden.then(|| Unjudged::new(file, 1..=1, Cause::NoLines, reason.to_owned()))
    }

    pub fn first_line(&self, file: &str) -> usize {
        let first = self.0.get(Path::new(file)).and_then(|lines| lines.first());
        first.map_or(1, |lines| *lines.start()).max(1)
    }

    /// Like [`touches`](Self::touches), but for the line above one that was only rewritten.
    pub fn changes_line(&self, file: &str, line: usize) -> bool {
        let all = self.0.get(Path::new(file)).map_or(&[][..], Vec::as_slice);
        let is_rewritten = |line: usize| all.contains(&(line..=line));
        let mut holding = all.iter().filter(|lines| lines.contains(&line));
        holding.any(|lines| *lines.end() == line || !is_rewritten(*lines.end()))
    }

    /// A line is touched if it was added, or stands next to a deleted one.
    pub fn touches(&self, file: &str, lines: RangeInclusive<usize>) -> bool {
        let mut changed = self.0.get(Path::new(file)).into_iter().flatten();
        changed.any(|changed| changed.start() <= lines.end() && lines.start() <= changed.end())
    }
}

fn is_script_or_rust(path: &Path) -> bool {
    let mut start = [0; 2];
    let read = fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    diff::is_source(&path.to_string_lossy()) || read.is_ok() && start == *b"#!"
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
