//! The numbers of functions and switches on the board.
//!
//! A function keeps its numbers from run to run, so an edit leaves the woven text of the others
//! as it was, and the compiler's cache with it.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::build::{Context, Switch};
use crate::discover::{FunctionAt, MutantAt};
use crate::ids::Digest;

/// By the key of each function. Its own slot comes first.
#[derive(Default, Serialize, Deserialize)]
pub struct SlotRanges(Vec<(Digest, Range<u32>)>);

#[derive(Default)]
pub struct Slots {
    pub count: u32,
    pub ranges: SlotRanges,
    frames: HashMap<FunctionAt, u32>,
    slots: HashMap<(MutantAt, FunctionAt), u32>,
    mutants: HashMap<u32, MutantAt>,
}

impl Slots {
    pub fn new(context: &Context, earlier: SlotRanges) -> Self {
        let hosted = hosted(context);
        let needed: usize = hosted.values().map(|mutants| mutants.len() + 1).sum();
        let end = earlier
            .0
            .iter()
            .map(|(_, range)| range.end)
            .max()
            .unwrap_or(0);
        let is_mostly_gaps = end as usize > 2 * needed + 1000;
        let earlier: HashMap<_, _> = earlier.0.into_iter().filter(|_| !is_mostly_gaps).collect();
        let mut slots = Self {
            count: if is_mostly_gaps { 0 } else { end },
            ..Self::default()
        };
        for (function, mutants) in hosted {
            let key = context.prints.function(function).key;
            let range = earlier
                .get(&key)
                .filter(|range| range.len() > mutants.len())
                .cloned()
                .unwrap_or_else(|| {
                    let start = slots.count;
                    slots.count += mutants.len() as u32 + 1;
                    start..slots.count
                });
            slots.frames.insert(function, range.start);
            for (mutant, slot) in mutants.into_iter().zip(range.start + 1..) {
                slots.slots.insert((mutant, function), slot);
                slots.mutants.insert(slot, mutant);
            }
            slots.ranges.0.push((key, range));
        }
        slots
    }

    pub fn frame(&self, function: FunctionAt) -> u32 {
        self.frames[&function]
    }

    pub fn switch(&self, mutant: MutantAt, function: FunctionAt) -> Switch {
        Switch {
            frame: self.frame(function),
            slot: self.slots[&(mutant, function)],
        }
    }

    pub fn mutant(&self, slot: u32) -> Option<MutantAt> {
        self.mutants.get(&slot).copied()
    }
}

/// Each function of the product, with the mutants that may get a switch in it.
fn hosted(context: &Context) -> BTreeMap<FunctionAt, Vec<MutantAt>> {
    let mut hosted = BTreeMap::from_iter(context.functions().map(|it| (it, Vec::new())));
    for (file, source) in context.products() {
        let mutants = (0..source.survey.mutants.len()).map(|index| MutantAt { file, index });
        let sources = &context.sources;
        for mutant in mutants.filter(|it| it.get(sources).left_alone.is_none()) {
            for host in mutant.hosts(sources) {
                hosted.entry(host).or_default().push(mutant);
            }
        }
    }
    hosted
}
