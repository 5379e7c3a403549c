//! What git says about the workspace.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::exit::Failure;
use crate::log;

/// The workspace root relative to the root of its repository; empty outside one.
pub fn repository_prefix(root: &Path) -> String {
    let prefix = git(root, &["rev-parse", "--show-prefix"]).unwrap_or_default();
    prefix.trim_end_matches(['\n', '/']).to_owned()
}

/// From where `revision` and HEAD parted to the working tree, with paths relative to `root`.
/// With `as_text` it is of just those files, whatever git takes them for.
pub(super) fn diff_since(
    root: &Path,
    revision: &str,
    as_text: &[String],
) -> Result<String, Failure> {
    let base = git(root, &["merge-base", "--end-of-options", revision, "HEAD"]).map_err(|error| {
        Failure::Usage(format!(
            "cannot find where HEAD branched from `{revision}`; check the name, and in a shallow \
             clone fetch the history of both\n{error}"
        ))
    })?;
    // Unlike `git diff`, this ignores the user's settings for colour, prefixes and other programs.
    let mut arguments = vec!["diff-index", "--patch", "--find-renames", "--relative"];
    arguments.extend((!as_text.is_empty()).then_some("--text"));
    arguments.extend([base.trim(), "--"]);
    arguments.extend(as_text.iter().map(String::as_str));
    git(root, &arguments)
}

pub(super) fn untracked(root: &Path) -> Result<Vec<PathBuf>, Failure> {
    let files = git(root, &["ls-files", "-z", "--others", "--exclude-standard"])?;
    Ok(files.split_terminator('\0').map(PathBuf::from).collect())
}

fn git(root: &Path, arguments: &[&str]) -> Result<String, Failure> {
    let output = log::output(Command::new("git").args(arguments).current_dir(root));
    let output = output.map_err(|error| Failure::Usage(format!("cannot run git: {error}")))?;
    if !output.status.success() {
        return Err(Failure::Usage(
            String::from_utf8_lossy(&output.stderr).into_owned(),
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
