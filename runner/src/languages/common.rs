//! What the languages share.

use std::path::Path;

use mutants_os::Job;

use crate::exit::Failure;

pub fn read_text(path: &Path) -> Result<String, Failure> {
    std::fs::read_to_string(path).map_err(|error| {
        let path = path.display();
        Failure::Usage(format!(
            "cannot read {path}: {error}; name a text file saved as UTF-8"
        ))
    })
}

pub fn sh(command: &str, cwd: &Path) -> Job {
    Job {
        program: "/bin/sh".into(),
        args: vec!["-c".into(), command.into()],
        cwd: cwd.to_owned(),
        ..Job::default()
    }
}
