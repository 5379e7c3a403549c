//! How far down from the narrowest switch each mutant has had to go, in this run and the last.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use mutants_engine::weave::{Plan, PlannedSwitch, Rung, render, weave, write_down};
use mutants_report::MutantId;
use serde::{Deserialize, Serialize};

use super::mentions::Mentions;
use super::slots::{Rooms, Slots, Switch};
use crate::discover::{Catalog, FunctionAt, MutantAt, SourceFile};
use crate::ids::Digest;
use crate::workshop::{Context, Counters, Workshop};

const MEMORY: &str = "ladder";

/// From the top down. A mutant never climbs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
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
    rooms: Rooms,
    unwoven: HashSet<Digest>,
    /// Each with a digest of the code around it.
    standings: HashMap<MutantId, (Digest, Standing)>,
}

pub struct Ladder<'a> {
    pub context: &'a Context,
    pub slots: Slots,
    pub standings: BTreeMap<MutantAt, Standing>,
    /// The functions that are woven, and so tell when they are entered.
    pub framed: BTreeSet<FunctionAt>,
    /// What was outside the sources when the remembered standings were found.
    pub assumed_externals: Option<Digest>,
    unwoven: HashSet<Digest>,
    ids: HashMap<MutantAt, MutantId>,
    is_annotated: bool,
}

/// Whether to weave, and what to start from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Remembered,
    Top,
    /// Nothing is woven.
    Bottom,
}

impl<'a> Ladder<'a> {
    pub fn new(context: &'a Context, catalog: &Catalog, start: Start) -> Self {
        let mut memory: Memory = context.recall(MEMORY).unwrap_or_default();
        let slots = Slots::new(context, std::mem::take(&mut memory.rooms));
        if start != Start::Remembered || memory.shape != context.prints.shape {
            memory = Memory::default();
        }
        let mut ladder = Self {
            context,
            slots,
            standings: BTreeMap::new(),
            framed: BTreeSet::new(),
            assumed_externals: memory.externals,
            unwoven: memory.unwoven,
            ids: HashMap::new(),
            is_annotated: catalog.is_annotated,
        };
        if start != Start::Bottom {
            ladder.framed = ladder.functions_to_weave();
        }
        let mentions = Mentions::new(context);
        for entry in &catalog.entries {
            let remembered = memory.standings.remove(&entry.mutant.id);
            let remembered = remembered
                .filter(|(basis, _)| *basis == ladder.basis(entry.at))
                .map(|(_, standing)| standing);
            // What the last run wove stays, so that a narrower filter costs no build.
            if entry.is_open() || remembered.is_some() {
                let top = if start == Start::Bottom {
                    Standing::Rebuild
                } else {
                    ladder.top(entry.at, &mentions)
                };
                ladder
                    .standings
                    .insert(entry.at, remembered.unwrap_or(Standing::Narrow).max(top));
                ladder.ids.insert(entry.at, entry.mutant.id.clone());
            }
        }
        ladder
    }

    pub fn save(&mut self, externals: Digest) -> Result<()> {
        let entry = |(at, standing): (&MutantAt, &Standing)| {
            (self.ids[at].clone(), (self.basis(*at), standing.clone()))
        };
        let memory = Memory {
            shape: self.context.prints.shape,
            externals: Some(externals),
            standings: self.standings.iter().map(entry).collect(),
            unwoven: self.unwoven.clone(),
            rooms: std::mem::take(&mut self.slots.rooms),
        };
        self.context.cache.write(MEMORY, &memory)?;
        self.slots.rooms = memory.rooms;
        Ok(())
    }

    /// The next standing down.
    pub fn below(&self, mutant: MutantAt) -> Standing {
        match self.standings[&mutant] {
            Standing::Narrow => self.switched(mutant, Rung::Body),
            Standing::AtUses => Standing::Probed,
            _ => Standing::Rebuild,
        }
    }

    /// Tells whether the mutant moved.
    pub fn demote(&mut self, mutant: MutantAt, standing: Standing) -> bool {
        let present = self
            .standings
            .get_mut(&mutant)
            .filter(|present| **present < standing);
        present.map(|present| *present = standing).is_some()
    }

    /// Leaves a function as it was written, and tells whether it was woven.
    pub fn unweave(&mut self, function: FunctionAt) -> bool {
        for mutant in self.switched_in(function) {
            let is_constant = self.standings[&mutant] == Standing::AtUses;
            self.demote(
                mutant,
                if is_constant {
                    Standing::Probed
                } else {
                    Standing::Rebuild
                },
            );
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

    /// Puts the woven text in the shadow. With `only`, no other function is woven and nothing is probed.
    pub fn lay(&self, workshop: &Workshop, only: Option<&[FunctionAt]>) -> Result<()> {
        for (file, source) in self
            .context
            .sources
            .iter()
            .enumerate()
            .filter(|(_, source)| source.is_product())
        {
            let insertions = weave(&source.text, &source.survey, &self.plan(file, only));
            if self.is_annotated
                && source
                    .survey
                    .annotated
                    .iter()
                    .all(|item| item.reaches_macro)
            {
                workshop.lay_with_plan(
                    source,
                    &source.text,
                    &write_down(&source.text, &insertions),
                )?;
            } else {
                workshop.lay(source, &render(&source.text, &insertions))?;
            }
        }
        Ok(())
    }

    /// The frames without their switches. None if nothing is woven.
    pub fn counters(&self) -> Option<Counters> {
        let insertions = |(file, source): (usize, &SourceFile)| {
            let plan = Plan {
                frames: self.plan(file, None).frames,
                ..Plan::default()
            };
            weave(&source.text, &source.survey, &plan)
        };
        let sources = self.context.sources.iter().enumerate();
        (!self.framed.is_empty()).then(|| Counters {
            slots: self.slots.count as usize,
            insertions: sources.map(insertions).collect(),
        })
    }

    fn plan(&self, file: usize, only: Option<&[FunctionAt]>) -> Plan {
        let is_chosen =
            |function: &FunctionAt| only.is_none_or(|only| only.binary_search(function).is_ok());
        let functions = self.framed.range(
            FunctionAt { file, index: 0 }..FunctionAt {
                file: file + 1,
                index: 0,
            },
        );
        let frames = functions
            .copied()
            .filter(is_chosen)
            .map(|function| (function.index, self.slots.frame(function)));
        let mut plan = Plan {
            frames: frames.collect(),
            ..Plan::default()
        };
        for (&mutant, standing) in self.in_file(file) {
            let rung = if *standing == Standing::Narrow {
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
            if matches!(standing, Standing::AtUses | Standing::Probed) && only.is_none() {
                plan.probes.push((mutant.index, mutant.index as u32));
            }
        }
        plan
    }

    fn in_file(&self, file: usize) -> impl Iterator<Item = (&MutantAt, &Standing)> {
        self.standings.range(
            MutantAt { file, index: 0 }..MutantAt {
                file: file + 1,
                index: 0,
            },
        )
    }

    /// The functions in which a mutant has a switch.
    fn hosts(&self, mutant: MutantAt) -> Vec<FunctionAt> {
        match self.standings[&mutant] {
            Standing::Narrow | Standing::Body => {
                mutant.function(&self.context.sources).into_iter().collect()
            }
            Standing::AtUses => self.users(mutant),
            _ => Vec::new(),
        }
    }

    fn users(&self, mutant: MutantAt) -> Vec<FunctionAt> {
        let sources = &self.context.sources;
        let constant = mutant
            .get(sources)
            .constant
            .map(|index| &sources[mutant.file].survey.constants[index]);
        let users = constant.into_iter().flat_map(|constant| &constant.users);
        users
            .map(|&index| FunctionAt {
                file: mutant.file,
                index,
            })
            .collect()
    }

    fn functions_to_weave(&self) -> BTreeSet<FunctionAt> {
        let at_build_time = self.context.project.run_at_build_time();
        let mut functions = BTreeSet::new();
        for (file, source) in self.context.sources.iter().enumerate() {
            if source.is_product() && source.owners.is_disjoint(&at_build_time) {
                let in_scope = source
                    .survey
                    .functions
                    .iter()
                    .enumerate()
                    .filter(|(_, f)| !self.is_annotated || f.annotated.is_some());
                functions.extend(in_scope.map(|(index, _)| FunctionAt { file, index }));
            }
        }
        functions.retain(|function| {
            !self
                .unwoven
                .contains(&Digest::of(self.context.prints.function(*function)))
        });
        functions
    }

    fn top(&self, mutant: MutantAt, mentions: &Mentions) -> Standing {
        let sources = &self.context.sources;
        let site = mutant.get(sources);
        if let Some(reason) = site.unviable {
            return Standing::Unviable(reason.to_owned());
        }
        let Some(constant) = site
            .constant
            .map(|index| &sources[mutant.file].survey.constants[index])
        else {
            return self.switched(mutant, Rung::Narrow);
        };
        let are_users_woven = self
            .users(mutant)
            .iter()
            .all(|user| self.framed.contains(user));
        if are_users_woven && mentions.of(&constant.name) <= constant.known_mentions {
            Standing::AtUses
        } else {
            Standing::Probed
        }
    }

    fn switched(&self, mutant: MutantAt, highest: Rung) -> Standing {
        let sources = &self.context.sources;
        let is_framed = mutant
            .function(sources)
            .is_some_and(|function| self.framed.contains(&function));
        match sources[mutant.file]
            .survey
            .rung(mutant.get(sources), highest)
            .filter(|_| is_framed)
        {
            Some(Rung::Narrow) => Standing::Narrow,
            Some(Rung::Body) => Standing::Body,
            None => Standing::Rebuild,
        }
    }

    /// Besides the shape of the sources, a standing rests on this.
    fn basis(&self, mutant: MutantAt) -> Digest {
        let prints = &self.context.prints;
        let hosts = mutant
            .function(&self.context.sources)
            .into_iter()
            .chain(self.users(mutant));
        Digest::of((
            Digest::of_each(hosts.map(|host| prints.function(host))),
            prints.const_functions,
        ))
    }
}
