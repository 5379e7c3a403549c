//! The numbers of functions and switches on the board.
//!
//! A function keeps its numbers from run to run, so an edit leaves the woven text of the others
//! as it was, and the compiler's cache with it.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::build::{Context, Switch};
use crate::discover::{FunctionAt, MutantAt, SourceFile};
use crate::ids::Digest;

/// By the key of each function or constant. Its own slot comes first.
#[derive(Default, Serialize, Deserialize)]
pub struct SlotRanges(Vec<(Digest, Range<u32>)>);

/// What a range of slots belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Host {
    Function(FunctionAt),
    /// A source, and the index of a constant in it. Its own slot is never reached.
    Constant(usize, usize),
}

#[derive(Default)]
pub struct Slots {
    pub count: u32,
    pub ranges: SlotRanges,
    frames: HashMap<Host, u32>,
    slots: HashMap<(MutantAt, Host), u32>,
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
        let mut namesakes = HashMap::<_, usize>::new();
        for (host, mutants) in hosted {
            let key = match host {
                Host::Function(function) => context.prints.function(function).key,
                Host::Constant(file, index) => {
                    let source = &context.sources[file];
                    let name = (&source.name, &source.survey.constants[index].name);
                    let earlier = namesakes.entry(name).and_modify(|it| *it += 1).or_default();
                    Digest::of(("const", name, *earlier))
                }
            };
            let range = earlier
                .get(&key)
                .filter(|range| range.len() > mutants.len())
                .cloned()
                .unwrap_or_else(|| {
                    let start = slots.count;
                    slots.count += mutants.len() as u32 + 1;
                    start..slots.count
                });
            slots.frames.insert(host, range.start);
            for (mutant, slot) in mutants.into_iter().zip(range.start + 1..) {
                slots.slots.insert((mutant, host), slot);
                slots.mutants.insert(slot, mutant);
            }
            slots.ranges.0.push((key, range));
        }
        slots
    }

    pub fn frame(&self, function: FunctionAt) -> u32 {
        self.frames[&Host::Function(function)]
    }

    pub fn switch(&self, mutant: MutantAt, function: FunctionAt) -> Switch {
        self.switch_in(mutant, Host::Function(function))
    }

    /// Only the mutant of a constant has one that belongs to no function.
    pub fn own_switch(&self, sources: &[SourceFile], mutant: MutantAt) -> Option<Switch> {
        let host = Host::Constant(mutant.file, mutant.get(sources).constant?);
        Some(self.switch_in(mutant, host))
    }

    fn switch_in(&self, mutant: MutantAt, host: Host) -> Switch {
        Switch {
            frame: self.frames[&host],
            slot: self.slots[&(mutant, host)],
        }
    }

    pub fn mutant(&self, slot: u32) -> Option<MutantAt> {
        self.mutants.get(&slot).copied()
    }
}

/// Each function of the product and each mutated constant, with the mutants that may get a switch in it.
fn hosted(context: &Context) -> BTreeMap<Host, Vec<MutantAt>> {
    let functions = context.functions().map(Host::Function);
    let mut hosted = BTreeMap::from_iter(functions.map(|it| (it, Vec::new())));
    for (file, source) in context.products() {
        let mutants = source.survey.mutants.iter().enumerate();
        for (index, site) in mutants.filter(|(_, it)| it.left_alone.is_none()) {
            let mutant = MutantAt { file, index };
            let may_be_switched = context.family(mutant).is_none_or(|it| it.is_switchable);
            let functions = context
                .hosts(mutant)
                .into_iter()
                .filter(|_| may_be_switched);
            let constant = site.constant.map(|index| Host::Constant(file, index));
            for host in functions.map(Host::Function).chain(constant) {
                hosted.entry(host).or_default().push(mutant);
            }
        }
    }
    hosted
}
