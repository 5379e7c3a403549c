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

/// Windows has a shell only where Git for Windows or the like has brought one.
pub fn check_for_sh() -> Result<(), Failure> {
    let advice = "the test command is run by `sh`, which is not in PATH; run this from Git Bash";
    let found = crate::log::output(&mut sh("exit", "".as_ref()).command());
    found.map(drop).map_err(|_| Failure::Usage(advice.into()))
}

pub fn sh(command: &str, cwd: &Path) -> Job {
    Job {
        program: if cfg!(windows) { "sh" } else { "/bin/sh" }.into(),
        args: vec!["-c".into(), command.into()],
        cwd: cwd.to_owned(),
        ..Job::default()
    }
}
