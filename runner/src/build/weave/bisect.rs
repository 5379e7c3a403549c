//! Finds the function whose woven form breaks a build or a test.

use std::collections::HashMap;

use anyhow::{Result, bail};
use mutants_engine::weave::Tag;
use mutants_engine::{Function, words};
use mutants_os::Limits;

use super::evaluated;
use super::placements::{Placement, Placements};
use crate::build::{Build, BuildDir};
use crate::discover::FunctionAt;

/// Whatever is sensitive to this many functions of a file is likely to be so to all of them.
const MOST_CULPRITS_IN_A_FILE: u32 = 3;

/// Tells whether a build that succeeded is as it should be.
pub trait Check: FnMut(&mut BuildDir, &Build) -> Result<bool> {}
impl<F: FnMut(&mut BuildDir, &Build) -> Result<bool>> Check for F {}

#[derive(Default)]
pub struct Culprits {
    /// How many bisection has found in each file.
    by_file: HashMap<usize, u32>,
    /// How often it has found none.
    false_alarms: u32,
}

pub struct Bisection<'b, 'a> {
    pub(super) dir: &'b mut BuildDir<'a>,
    pub(super) placements: &'b mut Placements<'a>,
    pub(super) culprits: &'b mut Culprits,
}

impl Bisection<'_, '_> {
    /// For errors that point at nothing woven.
    pub(super) fn of_build_failure(&mut self) -> Result<()> {
        self.dir.build_originals()?;
        self.isolate(|_, _| Ok(true))
    }

    /// For a test that fails woven. False if it fails unwoven too.
    pub fn of_test_failure(
        &mut self,
        output: &str,
        reached: &[u32],
        mut passes: impl Check,
    ) -> Result<bool> {
        if !self.placements.is_anything_woven() {
            return Ok(false);
        }
        if self.unweave_evaluated(output) | self.rebuild_refused(output) {
            return Ok(true);
        }
        if !self.works_with(&[], &mut passes)? {
            return Ok(false);
        }
        // Builds with only these woven are fewer and quicker.
        let mut entered: Vec<FunctionAt> = self.placements.framed.iter().copied().collect();
        let slots = &self.placements.slots;
        entered.retain(|&function| reached.contains(&slots.frame(function)));
        if !entered.is_empty() && !self.works_with(&entered, &mut passes)? {
            let culprit = self.first_to_break(&entered, entered.len(), passes)?;
            self.take_out(entered[culprit]);
            return Ok(true);
        }
        self.isolate(passes).map(|()| true)
    }

    /// A doctest may expand a rule in a way that one of its copies cannot take.
    fn rebuild_refused(&mut self, output: &str) -> bool {
        let notes = output.split("originates in the macro `").skip(1);
        let tags = notes.filter_map(|note| Tag::parse(&format!("{}!", words(note).next()?)));
        tags.fold(false, |has_moved, tag| match tag {
            Tag::Switch(slot) if let Some(mutant) = self.placements.slots.mutant(slot) => {
                self.placements.demote(mutant, Placement::Rebuild) | has_moved
            }
            _ => has_moved,
        })
    }

    /// A doctest may call a `const fn` at compile time, and then rustc's error shows where that is.
    fn unweave_evaluated(&mut self, output: &str) -> bool {
        let context = self.placements.context;
        let function_in = |note: &str| {
            let (_, place) = note.lines().nth(1)?.split_once("--> ")?;
            let (path, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
            let (file, line) = (self.dir.source_at(path)?, line.parse().ok()?);
            let source = &context.sources[file];
            let holds =
                |it: &Function| it.is_const && source.lines.spanning(&it.bytes).contains(&line);
            let index = source.survey.functions.iter().rposition(holds)?;
            Some(FunctionAt { file, index })
        };
        let found = output
            .split("note: inside `")
            .skip(1)
            .filter_map(function_in);
        let named = evaluated::with_callees(context, found.collect());
        named.into_iter().fold(false, |has_moved, function| {
            self.placements.unweave(function) | has_moved
        })
    }

    /// Takes one culprit out. `works` must hold with nothing woven.
    fn isolate(&mut self, works: impl Check) -> Result<()> {
        let functions: Vec<FunctionAt> = self.placements.framed.iter().copied().collect();
        // The position past the last function stands for the variants of constants.
        let position = self.first_to_break(&functions, functions.len() + 1, works)?;
        match functions.get(position) {
            Some(&culprit) => self.take_out(culprit),
            None => self.drop_variants()?,
        }
        Ok(())
    }

    /// `works` must hold with none of `functions` woven, and not with the first `bad` of them.
    fn first_to_break(
        &mut self,
        functions: &[FunctionAt],
        mut bad: usize,
        mut works: impl Check,
    ) -> Result<usize> {
        let mut good = 0;
        while good + 1 < bad {
            let middle = good.midpoint(bad);
            if self.works_with(&functions[..middle], &mut works)? {
                good = middle
            } else {
                bad = middle
            }
        }
        Ok(good)
    }

    fn works_with(&mut self, woven: &[FunctionAt], mut works: impl Check) -> Result<bool> {
        let build =
            self.dir
                .build_with(&self.placements.woven(Some(woven)), &[], Limits::default())?;
        Ok(build.succeeded() && works(self.dir, &build)?)
    }

    fn take_out(&mut self, culprit: FunctionAt) {
        let faults = self.culprits.by_file.entry(culprit.file).or_default();
        *faults += 1;
        let takes_all = *faults >= MOST_CULPRITS_IN_A_FILE;
        let mut functions = self.placements.framed.clone();
        functions.retain(|other| *other == culprit || takes_all && other.file == culprit.file);
        for function in functions {
            self.placements.unweave(function);
        }
    }

    fn drop_variants(&mut self) -> Result<()> {
        let probed = self
            .placements
            .of
            .values_mut()
            .filter(|placement| placement.has_variant());
        let dropped = probed
            .map(|placement| *placement = Placement::Rebuild)
            .count();
        self.culprits.false_alarms += u32::from(dropped == 0);
        if self.culprits.false_alarms > 2 {
            bail!("the same code fails and then works; make `cargo test` pass every time first");
        }
        Ok(())
    }
}
