//! How far down from the narrowest switch each mutant has had to go, in this run and the last.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;

use mutants_engine::Mention;
use mutants_engine::weave::Rung;
use mutants_report::MutantId;
use serde::{Deserialize, Serialize};

use super::evaluated;
use super::mentions::{Mentions, Users, types_with_deref};
use super::slots::{SlotRanges, Slots};
use crate::build::{Context, Switch};
use crate::discover::{Catalog, FunctionAt, MutantAt};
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
    /// The constant keeps its value, unless the woven build finds a crate in which it does not.
    SameValue,
    Rebuild,
    /// With the reason.
    Unviable(String),
}

impl Placement {
    pub fn has_variant(&self) -> bool {
        matches!(self, Self::AtUses | Self::Probed | Self::SameValue)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Memory {
    shape: Digest,
    externals: Option<Digest>,
    ranges: SlotRanges,
    unwoven: HashSet<Digest>,
    unlisted: HashSet<String>,
    opaque: HashSet<MutantId>,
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
    /// The mutants of constants, which may have a part in any file.
    pub in_constants: Vec<MutantAt>,
    /// Those of them whose constant, or one that is made from it, a doctest may name.
    pub named_by_doctests: HashSet<MutantAt>,
    pub is_annotated: bool,
    pub with_deref: Vec<&'a str>,
    unwoven: HashSet<Digest>,
    /// The names of the tables whose variants cannot share a copy of each user.
    unlisted: HashSet<String>,
    /// The mutants of constants that rustc could not compare with the original.
    opaque: HashSet<MutantId>,
    ids: HashMap<MutantAt, MutantId>,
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
            unlisted: memory.unlisted,
            opaque: memory.opaque,
            ids: HashMap::new(),
            in_constants: Vec::new(),
            named_by_doctests: HashSet::new(),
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
                if let Some(family) = context.family(entry.at) {
                    placements.in_constants.push(entry.at);
                    let is_named =
                        family.is_switchable && mentions.users(family) == Users::Doctests;
                    (placements.named_by_doctests).extend(is_named.then_some(entry.at));
                }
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
            unlisted: self.unlisted.clone(),
            opaque: self.opaque.clone(),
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

    /// The name of its table, if its variant stands in a list.
    pub fn listed(&self, mutant: MutantAt) -> Option<&'a str> {
        let name = &mutant.constant(&self.context.sources)?.name;
        let is_listed = self.of[&mutant] == Placement::AtUses
            && self.context.family(mutant)?.is_table
            && !self.unlisted.contains(name);
        is_listed.then_some(name)
    }

    /// Gives each variant of a table its own copies, and tells whether that is news.
    pub fn unlist(&mut self, table: &str) -> bool {
        self.unlisted.insert(table.to_owned())
    }

    pub fn is_opaque(&self, mutant: MutantAt) -> bool {
        self.opaque.contains(&self.ids[&mutant])
    }

    /// Tells whether that is news.
    pub fn mark_opaque(&mut self, mutant: MutantAt) -> bool {
        self.opaque.insert(self.ids[&mutant].clone())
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
        let own = self.in_file(function.file).map(|(mutant, _)| mutant);
        let all = own.chain(
            self.in_constants
                .iter()
                .filter(|it| it.file != function.file),
        );
        (all.copied()
            .filter(|mutant| self.hosts(*mutant).contains(&function)))
        .collect()
    }

    /// All of these must be on for the mutant to be.
    pub fn switches(&self, mutant: MutantAt) -> Vec<Switch> {
        let in_functions = (self.hosts(mutant).into_iter()).map(|it| self.slots.switch(mutant, it));
        let is_tested = self
            .context
            .family(mutant)
            .is_some_and(|it| it.tests.is_some());
        let in_tests = self.slots.own_switch(&self.context.sources, mutant);
        in_functions.chain(in_tests.filter(|_| is_tested)).collect()
    }

    pub fn is_anything_woven(&self) -> bool {
        !self.framed.is_empty() || self.of.values().any(Placement::has_variant)
    }

    pub fn in_file(&self, file: usize) -> impl Iterator<Item = (&MutantAt, &Placement)> {
        let start = |file| MutantAt { file, index: 0 };
        self.of.range(start(file)..start(file + 1))
    }

    /// The functions in which a mutant has a switch.
    fn hosts(&self, mutant: MutantAt) -> Vec<FunctionAt> {
        match self.of[&mutant] {
            Placement::Narrow | Placement::Body | Placement::AtUses => self.context.hosts(mutant),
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
        let Some((constant, family)) = mutant.constant(sources).zip(self.context.family(mutant))
        else {
            return self.switched(mutant, Rung::Narrow);
        };
        // `#[mutate]` inserts nothing outside its item.
        let is_within_reach = |(&file, mentions): (&usize, &Arc<[Mention]>)| {
            let items = &sources[file].survey.annotated;
            (mentions.iter()).all(|it| items.iter().any(|item| item.bytes.contains(&it.end)))
        };
        if constant.is_fragile {
            Placement::Rebuild
        } else if family.is_switchable
            && family.functions.iter().all(|it| self.framed.contains(it))
            && (!self.is_annotated || family.mentions.iter().all(is_within_reach))
            && mentions.users(family) != Users::Unknown
        {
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
        let hosts = self.context.hosts(mutant).into_iter();
        Digest::of((
            Digest::of_each(hosts.map(|host| prints.function(host))),
            self.context.family(mutant).map(|it| it.tests),
            prints.const_functions,
            prints.expansions(sources, mutant),
        ))
    }
}
