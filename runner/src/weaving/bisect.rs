//! The net under the weaving: finds the function whose woven form breaks a build or a test.

use anyhow::{Result, bail};
use mutants_engine::words;

use super::Weaver;
use super::ladder::Standing;
use crate::discover::FunctionAt;
use crate::workshop::{Build, Workshop};

impl Weaver<'_> {
    /// For errors that point at nothing woven.
    pub(super) fn isolate_build_failure(&mut self) -> Result<()> {
        let plain = self.build(Some(&[]))?;
        if !plain.succeeded() {
            bail!(plain.failure(&self.workshop));
        }
        self.isolate(|_, _| Ok(true))
    }

    /// For a test that fails woven with this output. False if it fails unwoven too.
    pub fn isolate_test_failure(
        &mut self,
        output: &str,
        mut passes: impl FnMut(&mut Workshop, &Build) -> Result<bool>,
    ) -> Result<bool> {
        if self.ladder.framed.is_empty() {
            return Ok(false);
        }
        if self.unweave_evaluated(output) {
            return Ok(true);
        }
        let plain = self.build(Some(&[]))?;
        if !plain.succeeded() || !passes(&mut self.workshop, &plain)? {
            return Ok(false);
        }
        self.isolate(passes).map(|()| true)
    }

    /// A doctest may call a `const fn` at compile time, and then rustc's error names it.
    fn unweave_evaluated(&mut self, output: &str) -> bool {
        let sources = &self.ladder.context.sources;
        let frames = output
            .lines()
            .filter_map(|line| line.strip_prefix("note: inside `"));
        let names: Vec<&str> = frames.flat_map(words).collect();
        let is_named = |function: &FunctionAt| {
            let function = function.get(sources);
            function.is_const
                && words(&function.name)
                    .last()
                    .is_some_and(|name| names.contains(&name))
        };
        let named: Vec<_> = self
            .ladder
            .framed
            .iter()
            .copied()
            .filter(is_named)
            .collect();
        named.into_iter().fold(false, |has_moved, function| {
            self.ladder.unweave(function) | has_moved
        })
    }

    /// Takes one culprit out. `works` must hold with nothing woven.
    fn isolate(
        &mut self,
        mut works: impl FnMut(&mut Workshop, &Build) -> Result<bool>,
    ) -> Result<()> {
        let functions: Vec<FunctionAt> = self.ladder.framed.iter().copied().collect();
        // The position past the last function stands for the probes of constants.
        let (mut good, mut bad) = (0, functions.len() + 1);
        while good + 1 < bad {
            let middle = good.midpoint(bad);
            let build = self.build(Some(&functions[..middle]))?;
            if build.succeeded() && works(&mut self.workshop, &build)? {
                good = middle
            } else {
                bad = middle
            }
        }
        let Some(&culprit) = functions.get(good) else {
            return self.drop_probes();
        };
        // Whatever is sensitive to two functions of a file is likely to be so to all of them.
        let is_repeated = !self.suspect_files.insert(culprit.file);
        for function in functions
            .into_iter()
            .filter(|function| *function == culprit || is_repeated && function.file == culprit.file)
        {
            self.ladder.unweave(function);
        }
        Ok(())
    }

    fn drop_probes(&mut self) -> Result<()> {
        let probed = self
            .ladder
            .standings
            .values_mut()
            .filter(|standing| matches!(standing, Standing::AtUses | Standing::Probed));
        let dropped = probed.map(|standing| *standing = Standing::Rebuild).count();
        self.false_alarms += u32::from(dropped == 0);
        if self.false_alarms > 2 {
            bail!("the same code fails and then works; make `cargo test` pass every time first");
        }
        Ok(())
    }
}
