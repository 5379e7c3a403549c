//! The text that puts each mutant where it is placed.

use std::collections::BTreeMap;

use mutants_engine::weave::{
    Plan, PlannedSwitch, Rung, Variant, Watching, render, weave, write_down,
};

use super::placements::{Placement, Placements};
use crate::build::{Instrumented, StepCounters, WovenTexts};
use crate::discover::{FunctionAt, MutantAt, SourceFile};

impl Placements<'_> {
    /// With `only`, no other function is woven and no constant has a variant.
    pub fn woven(&self, only: Option<&[FunctionAt]>) -> WovenTexts {
        let woven = |(file, source): (usize, &SourceFile)| {
            let SourceFile { text, survey, .. } = source;
            let mut plan = self.frames(file);
            let is_chosen = |&index: &usize| {
                only.is_none_or(|only| only.binary_search(&FunctionAt { file, index }).is_ok())
            };
            plan.frames.retain(|index, _| is_chosen(index));
            plan.switches = self.in_functions(file, |_| true);
            plan.switches.retain(|switch| is_chosen(&switch.function));
            plan.variants = self.variants(file, |_| only.is_none());
            (plan.watching, plan.compares_constants) = (self.watching(file), true);
            let insertions = weave(text, survey, &plan);
            match self.is_annotated && survey.annotated.iter().all(|item| item.reaches_macro) {
                true => (file, Instrumented::Plan(write_down(text, &insertions))),
                false => (file, Instrumented::Text(render(text, &insertions))),
            }
        };
        self.context.laid().map(woven).collect()
    }

    pub fn woven_text(&self, file: usize, kept: &[MutantAt]) -> String {
        let SourceFile { text, survey, .. } = &self.context.sources[file];
        let is_kept = |mutant| kept.contains(&mutant);
        let plan = Plan {
            switches: self.in_functions(file, is_kept),
            variants: self.variants(file, |it| is_kept(it) && self.of[&it] == Placement::AtUses),
            watching: Watching::Nothing,
            is_optimised: false,
            ..self.frames(file)
        };
        render(text, &weave(text, survey, &plan))
    }

    /// The frames without their switches. None if nothing is woven.
    pub fn counters(&self) -> Option<StepCounters> {
        let insertions = |(file, source): (usize, &SourceFile)| {
            weave(&source.text, &source.survey, &self.frames(file))
        };
        let sources = self.context.sources.iter().enumerate();
        (!self.framed.is_empty()).then(|| StepCounters {
            slots: self.slots.count as usize,
            insertions: sources.map(insertions).collect(),
        })
    }

    fn frames(&self, file: usize) -> Plan {
        let start = |file| FunctionAt { file, index: 0 };
        let functions = self.framed.range(start(file)..start(file + 1));
        Plan {
            frames: (functions.map(|&it| (it.index, self.slots.frame(it)))).collect(),
            is_optimised: self.context.optimiser.is_optimised(),
            ..Plan::default()
        }
    }

    fn in_functions(&self, file: usize, is_kept: impl Fn(MutantAt) -> bool) -> Vec<PlannedSwitch> {
        let switch = |(&mutant, placement): (&MutantAt, &Placement)| {
            let rung = match placement {
                Placement::Narrow => Rung::Narrow,
                Placement::Body => Rung::Body,
                _ => return None,
            };
            let function = mutant.function(&self.context.sources)?;
            is_kept(mutant).then(|| PlannedSwitch {
                mutant: mutant.index,
                function: function.index,
                slot: self.slots.switch(mutant, function).slot,
                rung,
            })
        };
        self.in_file(file).filter_map(switch).collect()
    }

    fn variants(&self, file: usize, is_kept: impl Fn(MutantAt) -> bool) -> Vec<Variant> {
        let variant = |&mutant: &MutantAt| {
            let (family, placement) = (self.context.family(mutant)?, &self.of[&mutant]);
            let mentions = (family.mentions.get(&file)).filter(|_| *placement == Placement::AtUses);
            let is_here = mutant.file == file || mentions.is_some();
            if !(is_here && placement.has_variant() && is_kept(mutant)) {
                return None;
            }
            let functions = family.functions.iter();
            let functions = functions.filter(|it| it.file == file && mentions.is_some());
            let switch = |it: &FunctionAt| (it.index, self.slots.switch(mutant, *it).slot);
            let own = self.slots.own_switch(&self.context.sources, mutant)?;
            Some(Variant {
                slot: own.slot,
                is_opaque: self.is_opaque(mutant),
                list: self.listed(mutant).map(|_| own.frame),
                mutant: (mutant.file == file).then_some(mutant.index),
                keeps_value: *placement == Placement::SameValue,
                mentions: mentions.cloned().unwrap_or_default(),
                switches: BTreeMap::from_iter(functions.map(switch)),
            })
        };
        self.in_constants.iter().filter_map(variant).collect()
    }

    fn watching(&self, file: usize) -> Watching {
        let text = &self.context.sources[file].text;
        match self.with_deref.iter().any(|name| text.contains(name)) {
            true => Watching::Variables,
            false => Watching::AlsoFields,
        }
    }
}
