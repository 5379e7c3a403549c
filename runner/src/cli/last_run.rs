//! The flags of the commands that go back to the last run.

use anyhow::Result;
use mutants_report::{Analysis, Report};

use super::args::{LimitArgs, OutputArgs};
use super::resolve;
use crate::analyses::last_run;
use crate::build::Context;
use crate::discover::Project;
use crate::exit::Exit;
use crate::{report, terminal};

#[derive(clap::Args)]
pub struct LastRun {
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    /// Print only JSON on stdout
    #[arg(long, help_heading = "Output")]
    pub json: bool,
}

impl LastRun {
    pub fn report(&self) -> Result<Option<Report>> {
        self.output.folder()?.last()
    }

    pub fn project(&self, last: Option<&Report>) -> Result<Project> {
        resolve::again(last, &self.limits, &self.output)
    }

    pub fn current(&self, last: Option<Report>, is_matrix: bool) -> Result<(Context, Report)> {
        let mut project = self.project(last.as_ref())?;
        project.config.matrix = is_matrix;
        last_run::current(project, last)
    }

    /// Keeps an analysis in the report, and prints it or the data behind it.
    pub fn conclude(
        &self,
        mut report: Report,
        analysis: Analysis,
        data: &impl serde::Serialize,
    ) -> Result<Exit> {
        report.set_analysis(analysis.clone());
        self.output.folder()?.save(&report)?;
        match self.json {
            true => terminal::json(data)?,
            false => report::analysis(&analysis)?,
        }
        Ok(Exit::Success)
    }
}
