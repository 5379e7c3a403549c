//! The groups of flags that several commands take.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use crate::config::Diff;
use crate::discover::{Workspace, real_folder};
use crate::limits::LimitConfig;
use crate::report::{AcceptedFile, Folder, Gate};

#[derive(clap::Args, Clone, Debug, Default)]
pub struct LimitArgs {
    /// How many tests to run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Seconds that a test may take under a mutant [default: 10 plus 20 times its usual time]
    #[arg(short, long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Memory that a test may use under a mutant, such as 500MiB [default: 1GiB, or 10 times its usual use]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub memory_limit: Option<u64>,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct ChangeArgs {
    /// Mutate only the lines that this diff changes; `-` reads it from stdin
    #[arg(short = 'D', long, value_name = "FILE", help_heading = "Filters")]
    pub in_diff: Option<PathBuf>,
    /// Mutate only the lines changed since branching from this git revision, committed or not
    #[arg(
        long,
        value_name = "REV",
        conflicts_with = "in_diff",
        help_heading = "Filters"
    )]
    pub since: Option<String>,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct OutputArgs {
    /// The folder that holds report.json [default: target/mutate]
    #[arg(short, long, value_name = "DIR", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// The project's folder [default: the current one]
    #[arg(short, long, value_name = "DIR")]
    pub dir: Option<PathBuf>,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct GateArgs {
    /// Print only JSON on stdout
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// Pass if at least this percentage of mutants is detected
    #[arg(long, value_name = "N", value_parser = percentage, help_heading = "Output")]
    pub min_score: Option<f64>,
    /// With --since or --in-diff: fail if some changed code gets no verdict
    #[arg(long, help_heading = "Output")]
    pub strict: bool,
    #[command(flatten)]
    pub file: AcceptedArgs,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct AcceptedArgs {
    /// The file of survivors that do not fail a run [default: .cargo/mutate-accepted.txt]
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub accepted: Option<PathBuf>,
}

impl LimitArgs {
    /// These flags, and where one is missing the other's.
    pub fn or(&self, other: &Self) -> Self {
        Self {
            jobs: self.jobs.or(other.jobs),
            timeout: self.timeout.or(other.timeout),
            memory_limit: self.memory_limit.or(other.memory_limit),
        }
    }

    pub fn config(&self) -> LimitConfig {
        LimitConfig {
            jobs: self
                .jobs
                .map_or_else(crate::parallel::cores, NonZeroUsize::get),
            timeout: self.timeout,
            memory_limit: self.memory_limit,
            clock: None,
        }
    }
}

impl ChangeArgs {
    pub fn diff(&self) -> Option<Diff> {
        let file = self.in_diff.clone().map(Diff::File);
        file.or(self.since.clone().map(Diff::Since))
    }
}

impl OutputArgs {
    pub fn start(&self) -> Result<PathBuf> {
        Ok(real_folder(self.dir.as_deref().unwrap_or(Path::new(".")))?)
    }

    /// None also if cargo cannot read it: scripts and reports do not depend on a manifest above them.
    pub fn workspace(&self) -> Result<Option<Workspace>> {
        Ok(Workspace::around(&self.start()?).ok())
    }

    /// The workspace root, or with no Cargo project the project's folder itself.
    pub fn root(&self) -> Result<PathBuf> {
        let root = |workspace: Workspace| Ok(workspace.metadata.workspace_root.into());
        self.workspace()?.map_or_else(|| self.start(), root)
    }

    pub fn folder(&self) -> Result<Folder> {
        if let Some(output) = &self.output {
            return Ok(Folder(output.clone()));
        }
        Ok(self.folder_in(&match self.workspace()? {
            Some(workspace) => workspace.metadata.target_directory.into(),
            None => self.start()?.join("target"),
        }))
    }

    pub fn folder_in(&self, target: &Path) -> Folder {
        Folder(self.output.clone().unwrap_or(target.join("mutate")))
    }
}

impl GateArgs {
    pub fn gate(&self, root: &Path) -> Gate {
        Gate {
            min_score: self.min_score,
            is_strict: self.strict,
            accepted: AcceptedFile::new(root, self.file.accepted.as_deref()),
            json: self.json,
        }
    }
}

pub fn percentage(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').parse().ok();
    let number = number.filter(|number| (0.0..=100.0).contains(number));
    number.ok_or("give a percentage from 0 to 100, such as 80 or 92.5".into())
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let parsed = text
        .parse()
        .ok()
        .and_then(|n| Duration::try_from_secs_f64(n).ok());
    parsed
        .filter(|time| !time.is_zero())
        .ok_or("give a positive number of seconds".into())
}

pub fn bytes(text: &str) -> Result<u64, String> {
    let parsed = parse_size::parse_size(text)
        .ok()
        .filter(|&size| size >= 1 << 20);
    parsed.ok_or("give a size of 1MiB or more, with its unit, such as 500MiB or 2GiB".into())
}

pub fn command_line(text: &str) -> Result<String, &'static str> {
    let command = Some(text.trim()).filter(|command| !command.is_empty());
    command.map(str::to_owned).ok_or("give a command")
}

pub fn operator(name: &str) -> Result<String, String> {
    let found = mutants_engine::operators::named(name).map_err(|error| error.to_string())?;
    Ok(found.name.to_owned())
}
