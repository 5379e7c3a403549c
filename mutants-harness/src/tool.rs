//! The installed `cargo mutate`, and the part of its JSON that the harness reads.

use std::env;
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Deserialize)]
pub struct Mutant {
    pub id: String,
    pub name: String,
    pub verdict: Verdict,
    #[serde(default)]
    pub accepted: bool,
    #[serde(default)]
    pub excused: bool,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[serde(rename = "caught", alias = "timeout")]
    Detected,
    Missed,
    Uncovered,
    Skipped,
    Pending,
    /// Any other says nothing of the tests.
    #[serde(untagged)]
    Other(String),
}

#[derive(Clone)]
pub struct Tool {
    flags: Vec<String>,
}

impl Tool {
    pub fn new(flags: &[&str]) -> Self {
        let flags = flags.iter().map(ToString::to_string).collect();
        Self { flags }
    }

    pub fn list(&self) -> Result<Vec<Mutant>, String> {
        self.ask(cargo_mutate().arg("--list"))
    }

    pub fn run(&self) -> Result<Vec<Mutant>, String> {
        #[derive(Deserialize)]
        struct Report {
            mutants: Vec<Mutant>,
        }

        let report: Report = self.ask(cargo_mutate().stderr(Stdio::inherit()))?;
        Ok(report.mutants)
    }

    pub fn test(&self, id: &str) -> Result<Mutant, String> {
        // In a folder with no report there are no flags of an earlier run to take over.
        let program = env::current_exe().map_err(|error| error.to_string())?;
        let unused = program.with_extension("no-report");
        self.ask(cargo_mutate().args(["test", id, "--output"]).arg(unused))
    }

    fn ask<T: DeserializeOwned>(&self, command: &mut Command) -> Result<T, String> {
        const CARGO_FAILED: i32 = 101;
        let output = command.arg("--json").args(&self.flags).output();
        let output = output.map_err(|error| format!("cannot run cargo: {error}"))?;
        serde_json::from_slice(&output.stdout).map_err(|_| {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let advice = match output.status.code() {
                Some(CARGO_FAILED) => "; is cargo-mutate installed?",
                _ => "",
            };
            format!(
                "`cargo mutate` failed ({}){advice}\n{stderr}",
                output.status
            )
        })
    }
}

fn cargo_mutate() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.arg("mutate");
    command
}
