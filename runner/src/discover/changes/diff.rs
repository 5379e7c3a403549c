//! Reads a unified diff and checks it against the tree.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use diffy::{Hunk, Line, Patch};

use crate::exit::Failure;

/// A stale diff of a lock file or a README cannot select a wrong mutant, so only these are checked.
pub(super) const SOURCE_EXTENSIONS: [&str; 3] = ["rs", "sh", "bash"];

/// By path from the workspace root.
/// A file that the diff takes for a binary one has no lines.
pub(super) type ChangedLines = BTreeMap<PathBuf, Vec<RangeInclusive<usize>>>;

/// The diff's paths may start at `root`, or at a repository in which `root` is `prefix`.
pub(super) fn changes(text: &str, root: &Path, prefix: &str) -> Result<ChangedLines> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut changes = ChangedLines::new();
    if text.trim().is_empty() {
        return Ok(changes);
    }
    let from_git = text.lines().any(|line| line.starts_with("diff --git "));
    let options = if from_git {
        ParseOptions::gitdiff()
    } else {
        ParseOptions::unidiff()
    };
    for file in PatchSet::parse(&text, options) {
        let file = file.map_err(not_a_diff)?;
        let Some(patch) = file.patch().as_text() else {
            changes
                .extend(locate_binary(file.operation(), root, prefix).map(|it| (it, Vec::new())));
            continue;
        };
        if patch.hunks().is_empty() && patch.modified().is_some() {
            bail!(not_a_diff("a file has no hunks"));
        }
        if let Some(path) = locate(patch, root, prefix)? {
            let lines = patch.hunks().iter().flat_map(touched_lines);
            changes.entry(path).or_default().extend(lines);
        }
    }
    Ok(changes)
}

fn not_a_diff(cause: impl Display) -> Failure {
    Failure::NotADiff(format!(
        "the input is not a unified diff ({cause}); give what `git diff --no-color` prints, in UTF-8"
    ))
}

/// The patched file's path from `root`, if it is in the workspace.
fn locate(patch: &Patch<str>, root: &Path, prefix: &str) -> Result<Option<PathBuf>> {
    let Some(named) = patch
        .modified()
        .map(str::trim_end)
        .filter(|&name| name != "/dev/null")
    else {
        return Ok(None);
    };
    let names = readings(patch.original().map(str::trim_end), named);
    let files: Vec<_> = candidates(&names, root, prefix)
        .filter_map(|path| Some((fs::read(&path).ok()?, path)))
        .collect();
    let mut stale =
        (files.is_empty() && is_source(named)).then(|| format!("{} does not exist", names[0]));
    for (bytes, path) in &files {
        let source = String::from_utf8_lossy(bytes);
        let inside = path
            .strip_prefix(root)
            .ok()
            .filter(|path| !path.starts_with(".."));
        match (mismatch(patch, &source), inside) {
            (None, _) => return Ok(inside.map(Path::to_owned)),
            (Some(problem), Some(path)) if is_source(named) || source.starts_with("#!") => {
                stale.get_or_insert(format!("{} {problem}", path.display()));
            }
            _ => {}
        }
    }
    match stale {
        Some(problem) => bail!(Failure::DiffMismatch(format!(
            "the diff does not match the tree: {problem}\nMake the diff again, with this tree as its new side."
        ))),
        None => Ok(None),
    }
}

fn locate_binary(operation: &FileOperation<str>, root: &Path, prefix: &str) -> Option<PathBuf> {
    let names = match operation {
        FileOperation::Delete(_) => return None,
        FileOperation::Create(name) => readings(None, name),
        FileOperation::Modify { original, modified } => readings(Some(original), modified),
        FileOperation::Rename { to, .. } | FileOperation::Copy { to, .. } => vec![&**to],
    };
    let path = candidates(&names, root, prefix).find(|path| path.is_file())?;
    Some(path.strip_prefix(root).ok()?.to_owned())
}

/// The files that these names may stand for, the likeliest first.
fn candidates(names: &[&str], root: &Path, prefix: &str) -> impl Iterator<Item = PathBuf> {
    let repository = root.ancestors().nth(Path::new(prefix).iter().count());
    let starts = [repository.unwrap_or(root), root];
    (names.iter()).flat_map(move |name| starts.map(|start| start.join(name)))
}

pub(super) fn is_source(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
}

/// A header's path with and without a first folder such as `b/`, the likelier first.
fn readings<'a>(old: Option<&str>, new: &'a str) -> Vec<&'a str> {
    let old_rest = old
        .and_then(|old| old.split_once('/'))
        .map(|(_, rest)| rest);
    match new.split_once('/') {
        _ if old == Some(new) => vec![new],
        Some((first, rest)) if first.len() == 1 || old_rest == Some(rest) => vec![rest, new],
        Some((_, rest)) => vec![new, rest],
        None => vec![new],
    }
}

/// Each line of a hunk, with the number in the new file of itself or, if deleted, of the next one.
fn numbered<'a>(hunk: &'a Hunk<str>) -> impl Iterator<Item = (usize, &'a Line<'a, str>)> {
    // An empty range names the line before it.
    let mut next = hunk
        .new_range()
        .start()
        .saturating_add(hunk.new_range().is_empty().into());
    hunk.lines().iter().map(move |line| {
        let number = next;
        next += usize::from(!matches!(line, Line::Delete(_)));
        (number, line)
    })
}

fn touched_lines(hunk: &Hunk<str>) -> impl Iterator<Item = RangeInclusive<usize>> {
    numbered(hunk).filter_map(|(number, line)| match line {
        Line::Insert(_) => Some(number..=number),
        Line::Delete(_) => Some(number.saturating_sub(1)..=number),
        Line::Context(_) => None,
    })
}

fn mismatch(patch: &Patch<str>, source: &str) -> Option<String> {
    fn bare(line: &str) -> &str {
        line.trim_start_matches('\u{feff}').trim_end()
    }
    let lines: Vec<&str> = source.lines().map(bare).collect();
    patch
        .hunks()
        .iter()
        .flat_map(numbered)
        .find_map(|(number, line)| {
            let (Line::Context(expected) | Line::Insert(expected)) = line else {
                return None;
            };
            let expected = bare(expected);
            match lines.get(number.wrapping_sub(1)) {
                Some(&found) if found == expected => None,
                Some(found) => Some(format!(
                    "differs at line {number}\n  diff: {expected}\n  tree: {found}"
                )),
                None => Some(format!("has no line {number}")),
            }
        })
}
