//! How far down from the narrowest switch each mutant has had to go, in this run and the last.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;

use mutants_engine::weave::{Plan, PlannedSwitch, Rung, Watching, render, weave, write_down};
use mutants_report::MutantId;
use serde::{Deserialize, Serialize};

use super::evaluated;
use super::mentions::{Mentions, types_with_deref};
use super::slots::{SlotRanges, Slots};
use crate::build::{Context, Instrumented, StepCounters, Switch};
use crate::discover::{Catalog, FunctionAt, MutantAt, SourceFile};
use crate::ids::Digest;

const MEMORY: &str = "placements";

/// From the top down. A mutant never climbs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Placement {
    Narrow,
    Body,
    /// A constant's mutant, switched in each function that uses the constant.
    AtUses,
    /// A constant's mutant that is rebuilt, if the woven build can evaluate it.
    Probed,
    Rebuild,
    /// The constant keeps its value.
    SameValue,
    /// With the reason.
    Unviable(String),
}

#[derive(Default, Serialize, Deserialize)]
struct Memory {
    shape: Digest,
    externals: Option<Digest>,
    ranges: SlotRanges,
    unwoven: HashSet<Digest>,
    /// Each with a digest of the code around it.
    by_mutant: HashMap<MutantId, (Digest, Placement)>,
}

pub struct Placements<'a> {
    pub context: &'a Context,
    pub slots: Slots,
    pub of: BTreeMap<MutantAt, Placement>,
    /// The functions that are woven, and so tell when they are entered.
    pub framed: BTreeSet<FunctionAt>,
    /// What was outside the sources when the remembered placements were found.
    pub assumed_externals: Option<Digest>,
    unwoven: HashSet<Digest>,
    ids: HashMap<MutantAt, MutantId>,
    is_annotated: bool,
    with_deref: Vec<&'a str>,
}

/// Whether to weave, and what to start from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Remembered,
    Top,
    /// Nothing is woven.
    Bottom,
}

impl<'a> Placements<'a> {
    pub fn new(context: &'a Context, catalog: &Catalog, start: Start) -> Self {
        let mut memory: Memory = context.recall(MEMORY).unwrap_or_default();
        let slots = Slots::new(context, std::mem::take(&mut memory.ranges));
        if start != Start::Remembered || memory.shape != context.prints.shape {
            memory = Memory::default();
        }
        let mut placements = Self {
            context,
            slots,
            of: BTreeMap::new(),
            framed: BTreeSet::new(),
            assumed_externals: memory.externals,
            unwoven: memory.unwoven,
            ids: HashMap::new(),
            is_annotated: catalog.is_annotated,
            with_deref: types_with_deref(&context.sources),
        };
        if start != Start::Bottom {
            placements.framed = placements.functions_to_weave();
        }
        let mentions = Mentions::new(context);
        for entry in &catalog.entries {
            let remembered = memory.by_mutant.remove(&entry.mutant.id);
            let remembered = remembered
                .filter(|(basis, _)| *basis == placements.basis(entry.at))
                .map(|(_, placement)| placement);
            // What the last run wove stays, so that a narrower filter costs no build.
            if entry.is_open() || remembered.is_some() {
                let top = if start == Start::Bottom {
                    Placement::Rebuild
                } else {
                    placements.top(entry.at, &mentions)
                };
                placements
                    .of
                    .insert(entry.at, remembered.unwrap_or(Placement::Narrow).max(top));
                placements.ids.insert(entry.at, entry.mutant.id.clone());
            }
        }
        placements
    }

    pub fn save(&mut self, externals: Digest) -> Result<()> {
        let entry = |(at, placement): (&MutantAt, &Placement)| {
            (self.ids[at].clone(), (self.basis(*at), placement.clone()))
        };
        let memory = Memory {
            shape: self.context.prints.shape,
            externals: Some(externals),
            by_mutant: self.of.iter().map(entry).collect(),
            unwoven: self.unwoven.clone(),
            ranges: std::mem::take(&mut self.slots.ranges),
        };
        self.context.cache.write(MEMORY, &memory)?;
        self.slots.ranges = memory.ranges;
        Ok(())
    }

    /// The next placement down.
    pub fn below(&self, mutant: MutantAt) -> Placement {
        match self.of[&mutant] {
            Placement::Narrow => self.switched(mutant, Rung::Body),
            Placement::AtUses => Placement::Probed,
            _ => Placement::Rebuild,
        }
    }

    /// Tells whether the mutant moved.
    pub fn demote(&mut self, mutant: MutantAt, placement: Placement) -> bool {
        let present = self
            .of
            .get_mut(&mutant)
            .filter(|present| **present < placement);
        present.map(|present| *present = placement).is_some()
    }

    /// Leaves a function as it was written, and tells whether it was woven.
    pub fn unweave(&mut self, function: FunctionAt) -> bool {
        for mutant in self.switched_in(function) {
            let lower = match self.of[&mutant] {
                Placement::AtUses => Placement::Probed,
                _ => Placement::Rebuild,
            };
            self.demote(mutant, lower);
        }
        self.unwoven
            .insert(Digest::of(self.context.prints.function(function)));
        self.framed.remove(&function)
    }

    pub fn switched_in(&self, function: FunctionAt) -> Vec<MutantAt> {
        let mutants = self.in_file(function.file).map(|(mutant, _)| *mutant);
        mutants
            .filter(|mutant| self.hosts(*mutant).contains(&function))
            .collect()
    }

    /// All of these must be on for the mutant to be.
    pub fn switches(&self, mutant: MutantAt) -> Vec<Switch> {
        self.hosts(mutant)
            .into_iter()
            .map(|function| self.slots.switch(mutant, function))
            .collect()
    }

    /// The woven sources. With `only`, no other function is woven and nothing is probed.
    pub fn woven(&self, only: Option<&[FunctionAt]>) -> HashMap<usize, Instrumented> {
        let woven = |(file, SourceFile { text, survey, .. }): (usize, &SourceFile)| {
            let insertions = weave(text, survey, &self.plan(file, only));
            match self.is_annotated && survey.annotated.iter().all(|item| item.reaches_macro) {
                true => (file, Instrumented::Plan(write_down(text, &insertions))),
                false => (file, Instrumented::Text(render(text, &insertions))),
            }
        };
        self.context.products().map(woven).collect()
    }

    pub fn woven_text(&self, file: usize, kept: &[MutantAt]) -> String {
        let SourceFile { text, survey, .. } = &self.context.sources[file];
        let mut plan = self.plan(file, None);
        (plan.probes, plan.is_optimised) = (Vec::new(), false);
        plan.watching = Watching::Nothing;
        (plan.switches).retain(|switch| {
            kept.contains(&MutantAt {
                file,
                index: switch.mutant,
            })
        });
        render(text, &weave(text, survey, &plan))
    }

    /// The frames without their switches. None if nothing is woven.
    pub fn counters(&self) -> Option<StepCounters> {
        let insertions = |(file, source): (usize, &SourceFile)| {
            let plan = Plan {
                switches: Vec::new(),
                probes: Vec::new(),
                ..self.plan(file, None)
            };
            weave(&source.text, &source.survey, &plan)
        };
        let sources = self.context.sources.iter().enumerate();
        (!self.framed.is_empty()).then(|| StepCounters {
            slots: self.slots.count as usize,
            insertions: sources.map(insertions).collect(),
        })
    }

    fn plan(&self, file: usize, only: Option<&[FunctionAt]>) -> Plan {
        let is_chosen =
            |function: &FunctionAt| only.is_none_or(|only| only.binary_search(function).is_ok());
        let start = |file| FunctionAt { file, index: 0 };
        let functions = self.framed.range(start(file)..start(file + 1));
        let frames = functions
            .copied()
            .filter(is_chosen)
            .map(|function| (function.index, self.slots.frame(function)));
        let mut plan = Plan {
            frames: frames.collect(),
            watching: self.watching(file),
            is_optimised: self.context.optimiser.is_optimised(),
            ..Plan::default()
        };
        for (&mutant, placement) in self.in_file(file) {
            let rung = if *placement == Placement::Narrow {
                Rung::Narrow
            } else {
                Rung::Body
            };
            for function in self.hosts(mutant).into_iter().filter(is_chosen) {
                let slot = self.slots.switch(mutant, function).slot;
                plan.switches.push(PlannedSwitch {
                    mutant: mutant.index,
                    function: function.index,
                    slot,
                    rung,
                });
            }
            if matches!(placement, Placement::AtUses | Placement::Probed) && only.is_none() {
                plan.probes.push((mutant.index, mutant.index as u32));
            }
        }
        plan
    }

    fn watching(&self, file: usize) -> Watching {
        let text = &self.context.sources[file].text;
        match self.with_deref.iter().any(|name| text.contains(name)) {
            true => Watching::Variables,
            false => Watching::AlsoFields,
        }
    }

    fn in_file(&self, file: usize) -> impl Iterator<Item = (&MutantAt, &Placement)> {
        let start = |file| MutantAt { file, index: 0 };
        self.of.range(start(file)..start(file + 1))
    }

    /// The functions in which a mutant has a switch.
    fn hosts(&self, mutant: MutantAt) -> Vec<FunctionAt> {
        match self.of[&mutant] {
            Placement::Narrow | Placement::Body => {
                mutant.function(&self.context.sources).into_iter().collect()
            }
            Placement::AtUses => mutant.users(&self.context.sources).collect(),
            _ => Vec::new(),
        }
    }

    /// Also those that run in a build script, where no switch is set: one build then shows which of
    /// their mutants compile.
    fn functions_to_weave(&self) -> BTreeSet<FunctionAt> {
        let (context, sources) = (self.context, &self.context.sources);
        let evaluated = evaluated::foreseen(context);
        let is_woven = |function: &FunctionAt| {
            function.get(sources).is_weavable
                && !evaluated.contains(function)
                && (!self.is_annotated || function.get(sources).annotated.is_some())
                && !(self.unwoven).contains(&Digest::of(context.prints.function(*function)))
        };
        context.functions().filter(is_woven).collect()
    }

    fn top(&self, mutant: MutantAt, mentions: &Mentions) -> Placement {
        let sources = &self.context.sources;
        let site = mutant.get(sources);
        if let Some(reason) = site.unviable {
            return Placement::Unviable(reason.to_owned());
        }
        let Some(constant) = mutant.constant(sources) else {
            return self.switched(mutant, Rung::Narrow);
        };
        let are_users_woven = (mutant.users(sources)).all(|user| self.framed.contains(&user));
        // Each user's copy of a static has an address of its own.
        let may_be_told_apart =
            constant.is_static && constant.users.len() > 1 && mentions.are_of_addresses();
        if are_users_woven && !may_be_told_apart && mentions.are_all_known(mutant.file, constant) {
            Placement::AtUses
        } else {
            Placement::Probed
        }
    }

    fn switched(&self, mutant: MutantAt, highest: Rung) -> Placement {
        let sources = &self.context.sources;
        let is_framed = mutant
            .function(sources)
            .is_some_and(|function| self.framed.contains(&function));
        match sources[mutant.file]
            .survey
            .rung(mutant.get(sources), highest)
            .filter(|_| is_framed)
        {
            Some(Rung::Narrow) => Placement::Narrow,
            Some(Rung::Body) => Placement::Body,
            None => Placement::Rebuild,
        }
    }

    /// Besides the shape of the sources, a placement rests on this.
    fn basis(&self, mutant: MutantAt) -> Digest {
        let (prints, sources) = (&self.context.prints, &self.context.sources);
        let texts = Digest::of_each(mutant.hosts(sources).map(|host| prints.function(host)));
        Digest::of((
            texts,
            prints.const_functions,
            prints.expansions(sources, mutant),
        ))
    }
}
