//! Commands that mutate something other than Rust source.

mod grammar;
mod shell;

use std::path::Path;

use mutants_os::Job;

use crate::exit::{Exit, Failure};

#[derive(clap::Subcommand)]
pub enum Command {
    Shell(shell::Args),
    Grammar(grammar::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Shell(args) => shell::run(args),
            Self::Grammar(args) => grammar::run(args),
        }
    }
}

fn read_text(path: &Path) -> Result<String, Failure> {
    std::fs::read_to_string(path).map_err(|error| {
        let path = path.display();
        Failure::Usage(format!(
            "cannot read {path}: {error}; name a text file saved as UTF-8"
        ))
    })
}

fn sh(command: &str, cwd: &Path) -> Job {
    Job {
        program: "/bin/sh".into(),
        args: vec!["-c".into(), command.into()],
        cwd: cwd.to_owned(),
        ..Job::default()
    }
}

fn command_line(text: &str) -> Result<String, &'static str> {
    let command = Some(text.trim()).filter(|command| !command.is_empty());
    command.map(str::to_owned).ok_or("give a command")
}
