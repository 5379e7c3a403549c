//! A build folder at work on mutants: it makes an edit, or turns a switch in a procedural macro.

use anyhow::Result;
use mutants_report::Mutant;

use super::session::Session;
use super::target::Target;
use crate::build::{Expansion, Rebuilder, Rebuilt, Switch, WovenTexts};

pub struct Builder<'a> {
    pub rebuilder: Rebuilder<'a>,
    /// Once a mutant of a macro has needed them. With no expansion, macros cannot be switched here.
    macros: Option<(WovenTexts, Option<Expansion>)>,
}

impl<'a> Builder<'a> {
    pub fn new(rebuilder: Rebuilder<'a>) -> Self {
        let macros = None;
        Self { rebuilder, macros }
    }

    /// Whether a mutant of a macro can change neither the build nor what the target does.
    pub fn is_unreached(
        &mut self,
        session: &Session,
        target: &Target,
        switches: &[Switch],
    ) -> Result<bool> {
        self.record(session)?;
        let Some((_, Some(usual))) = &self.macros else {
            return Ok(false);
        };
        let tests = session.scheduler.reaching(switches);
        Ok(!usual.build_reaches(switches)
            && !usual.doctests_reach(target.invocation, switches)
            && !target.tests.iter().any(|test| tests.contains(test)))
    }

    /// None if the mutant must be made as an edit after all.
    pub fn switch(&mut self, session: &Session, switches: &[Switch]) -> Result<Option<Rebuilt>> {
        self.record(session)?;
        match &self.macros {
            Some((woven, Some(usual))) => self.rebuilder.build_switched(woven, usual, switches),
            _ => Ok(None),
        }
    }

    /// `targets` are cargo's flags that select some; with none, all are built.
    pub fn edit(
        &mut self,
        session: &Session,
        (file, mutant): (usize, &Mutant),
        targets: &[&str],
    ) -> Result<Rebuilt> {
        let source = &self.rebuilder.dir.context.sources[file];
        if session.units().runs_at_build_time(file) {
            self.rebuilder.at_build_time.insert(&source.name);
        }
        self.rebuilder.build(source, mutant, targets)
    }

    fn record(&mut self, session: &Session) -> Result<()> {
        if self.macros.is_none() {
            let woven = session.weaver.texts();
            let usual = self.rebuilder.record_expansion(&woven)?;
            self.macros = Some((woven, usual));
        }
        Ok(())
    }
}
