//! The one loop that gets changed text to compile: instrument, build, blame the errors, build again.

use std::collections::HashMap;

use anyhow::Result;
use cargo_metadata::diagnostic::Diagnostic;
use mutants_os::Limits;

use super::cargo::Build;
use super::compilation;
use super::dir::BuildDir;

/// What stands in the place of a source file.
pub enum Instrumented {
    Text(String),
    /// The user's text, and what `#[mutate]` is to insert into it.
    Plan(String),
}

/// By the index of each source.
pub type WovenTexts = HashMap<usize, Instrumented>;

/// Puts switches, probes or counters into the sources, and does without those that rustc refuses.
pub trait Instrumenter {
    /// By the index of each source that is changed.
    fn instrument(&mut self) -> Result<HashMap<usize, Instrumented>>;

    /// Gives up whatever the errors point at, and tells whether there was any.
    fn blame(&mut self, dir: &BuildDir, errors: &[Diagnostic]) -> bool;

    /// Cargo's flags that select the targets to build. With none, all are built.
    fn targets(&self) -> Vec<&str> {
        Vec::new()
    }
}

/// The build fails only with errors that the instrumenter cannot be blamed for.
pub fn instrumented(dir: &mut BuildDir, instrumenter: &mut impl Instrumenter) -> Result<Build> {
    std::fs::create_dir_all(dir.target().join(compilation::FOLDER))?;
    loop {
        let changed = instrumenter.instrument()?;
        let build = dir.build_with(&changed, &instrumenter.targets(), Limits::default())?;
        for error in &build.errors {
            tracing::debug!(error.rendered, "refused");
        }
        if build.succeeded() || !instrumenter.blame(dir, &build.errors) {
            return Ok(build);
        }
    }
}

impl BuildDir<'_> {
    /// Builds the tests with these sources changed, and the rest as the user wrote them.
    /// `targets` are cargo's flags that select some; with none, all are built.
    pub(super) fn build_with(
        &mut self,
        changed: &HashMap<usize, Instrumented>,
        targets: &[&str],
        limits: Limits,
    ) -> Result<Build> {
        for (index, file) in self.context.laid() {
            match changed.get(&index) {
                Some(Instrumented::Text(text)) => self.lay(file, text, "")?,
                Some(Instrumented::Plan(plan)) => self.lay(file, &file.text, plan)?,
                None => self.lay(file, &file.text, "")?,
            }
        }
        self.build(targets, limits)
    }

    /// A build of the user's own text, which must succeed.
    pub fn build_originals(&mut self) -> Result<Build> {
        (self.build_with(&HashMap::new(), &[], Limits::default())?).or_failure(self)
    }
}
