//! A build folder at work on mutants: it makes an edit, or turns a switch in a procedural macro.

use anyhow::Result;
use mutants_report::Mutant;

use super::session::Session;
use super::target::Target;
use crate::build::{Expansion, Rebuilder, Rebuilt, Switch, WovenTexts};
use crate::cache::Unbuilt;
use crate::ids::Digest;

pub struct Builder<'a> {
    pub rebuilder: Rebuilder<'a>,
    /// The keys of the targets that the last mutant cannot make fail, and that were not built for it.
    pub spared: Vec<Digest>,
    /// Once a mutant of a macro has needed them. With no expansion, macros cannot be switched here.
    macros: Option<(WovenTexts, Option<Expansion>)>,
}

impl<'a> Builder<'a> {
    pub fn new(rebuilder: Rebuilder<'a>) -> Self {
        Self {
            rebuilder,
            spared: Vec::new(),
            macros: None,
        }
    }

    /// None if the mutant must be made as an edit after all. `judges` are the targets that have a say.
    pub fn switch(
        &mut self,
        session: &Session,
        switches: &[Switch],
        judges: &[&Target],
    ) -> Result<Option<Rebuilt>> {
        if self.macros.is_none() {
            let woven = session.weaver.texts();
            let usual = self
                .rebuilder
                .record_expansion(&woven, &session.binaries.build)?;
            self.macros = Some((woven, usual));
        }
        let Some((woven, Some(usual))) = &self.macros else {
            return Ok(None);
        };
        let tests = session.scheduler.reaching(switches);
        let reaches = |target: &&Target| {
            usual.may_change(target.invocation, switches)
                || target.tests.iter().any(|test| tests.contains(test))
        };
        if !usual.build_reaches(switches) && !judges.iter().any(reaches) {
            return Ok(Some(Err(Unbuilt::Unreached)));
        }
        let spared = judges.iter().filter(|it| !reaches(it));
        self.spared = spare(session, &mut self.rebuilder, spared);
        self.rebuilder.build_switched(woven, usual, switches)
    }

    /// `targets` are cargo's flags that select some; with none, all are built.
    pub fn edit(
        &mut self,
        session: &Session,
        (file, mutant): (usize, &Mutant),
        judges: &[&Target],
        targets: &[&str],
    ) -> Result<Rebuilt> {
        // With a selection, the other unit of the same code may not be built.
        let spared = (judges.iter()).filter(|it| it.is_needless && targets.is_empty());
        self.spared = spare(session, &mut self.rebuilder, spared);
        // The macros will have to be compiled again, which the usual build has no time for.
        self.macros.take_if(|(_, usual)| usual.is_some());
        let source = &self.rebuilder.dir.context.sources[file];
        if session.units().runs_at_build_time(file) {
            self.rebuilder.at_build_time.insert(&source.name);
        }
        self.rebuilder.build(source, mutant, targets)
    }
}

/// Has the next build leave these targets out, and returns their keys.
fn spare<'a>(
    session: &Session,
    rebuilder: &mut Rebuilder,
    targets: impl Iterator<Item = &'a &'a Target<'a>>,
) -> Vec<Digest> {
    let targets = Vec::from_iter(targets.filter(|_| !session.suite().has_verbatim()));
    let programs = targets.iter().filter(|it| !it.invocation.is_rustdoc());
    rebuilder.dir.skipped = programs.map(|it| it.invocation.stem()).collect();
    targets.iter().map(|it| it.key).collect()
}
