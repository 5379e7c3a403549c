//! `--watch`.

use std::time::Duration;

use anyhow::Result;

use crate::exit::Exit;
use crate::ids::Digest;
use crate::options::RunArgs;
use crate::project::Project;
use crate::workshop::shadow;
use crate::{files, pipeline, terminal};

const INTERVAL: Duration = Duration::from_millis(200);

pub fn run(args: &RunArgs) -> Result<Exit> {
    let project = Project::load(args)?;
    while !mutants_os::interrupted() {
        // Taken first, so that a save during the run is not lost.
        let before = state(&project);
        if let Err(error) = pipeline::run(args) {
            terminal::error(&format!("{error:#}"));
        }
        terminal::status("Watching", "for changes; Ctrl-C ends it");
        while !mutants_os::interrupted() && state(&project) == before {
            std::thread::sleep(INTERVAL);
        }
    }
    Ok(Exit::Interrupted)
}

/// Hidden files are an editor's or git's, and a log may be this very command's output.
fn state(project: &Project) -> Digest {
    let entries = shadow::project_entries(project, &project.root, &project.target);
    let paths = entries
        .iter()
        .filter(|entry| !entry.file_type().is_dir())
        .filter_map(|entry| entry.path().strip_prefix(&project.root).ok());
    let is_hidden =
        |part: &std::ffi::OsStr| part != ".cargo" && part.as_encoded_bytes().starts_with(b".");
    let watched = paths.filter(|path| {
        !path.iter().any(is_hidden) && path.extension().is_none_or(|extension| extension != "log")
    });
    Digest::of_each(watched.map(|path| (path, files::stamp(&project.root.join(path)))))
}
