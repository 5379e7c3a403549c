//! `--watch`.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecursiveMode, Watcher};

use super::flags::RunArgs;
use super::{resolve, run::run as run_once};
use crate::build::project_entries;
use crate::discover::Project;
use crate::exit::Exit;
use crate::terminal;

/// Saving takes an editor several steps, which are over after a quiet spell this long.
const QUIET: Duration = Duration::from_millis(100);

/// Hidden folders that hold ours, cargo's and nextest's.
const SETTINGS: [&str; 2] = [".cargo", ".config"];

pub fn run(args: &RunArgs) -> Result<Exit> {
    let project = resolve::project(&mut args.clone())?;
    // The shadow leaves out a `.cargo` that lies above its cache, and here that must not happen.
    let no_cache = Path::new("");
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).context("cannot watch files")?;
    while !mutants_os::interrupted() {
        // Before the run, so that a save during it is not lost. One by one, to leave `target` out.
        for entry in project_entries(&project, &project.root, no_cache) {
            if entry.file_type().is_dir() && is_watched(&project, entry.path()) {
                let watched = watcher.watch(entry.path(), RecursiveMode::NonRecursive);
                watched.context("cannot watch files")?;
            }
        }
        if let Err(error) = run_once(args.clone()) {
            terminal::error(&format!("{error:#}"));
        }
        terminal::status("Watching", "for changes; Ctrl-C ends it");
        let mut has_changed = false;
        while !mutants_os::interrupted() {
            match events.recv_timeout(QUIET) {
                Ok(event) => has_changed |= is_edit(&project, &event?),
                Err(_) if has_changed => break,
                Err(_) => {}
            }
        }
    }
    Ok(Exit::Interrupted)
}

fn is_edit(project: &Project, event: &Event) -> bool {
    !event.kind.is_access() && event.paths.iter().any(|path| is_watched(project, path))
}

/// Hidden files are an editor's or git's, and a log may be this very command's output.
fn is_watched(project: &Project, path: &Path) -> bool {
    let is_hidden = |part: &OsStr| {
        !SETTINGS.iter().any(|it| part == *it) && part.as_encoded_bytes().starts_with(b".")
    };
    let inner = path.strip_prefix(&project.root).unwrap_or(path);
    let is_ours =
        path.starts_with(&project.target) || path.ancestors().any(|it| project.is_report(it));
    !(is_ours || inner.iter().any(is_hidden) || path.extension() == Some("log".as_ref()))
}
