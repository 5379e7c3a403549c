//! Errors that may only follow from an earlier one.
//!
//! A switch whose copy is ill-typed has no type. Variables made from its value then take theirs from
//! whichever copy uses them first, and rustc finds errors in copies that have none.

use std::collections::BTreeMap;
use std::ops::Range;

use mutants_engine::weave::Rung;

use super::origin::Origin;
use super::placements::{Placement, Placements};
use crate::discover::{FunctionAt, MutantAt};

/// For each function, the offset from which its types are in doubt.
pub struct Cascades(BTreeMap<FunctionAt, usize>);

impl Cascades {
    pub fn of(placements: &Placements, origins: &[Origin]) -> Self {
        let mut starts = BTreeMap::new();
        for &mutant in origins.iter().flat_map(|origin| &origin.involved) {
            if let Some((function, bytes)) = narrow_switch(placements, mutant)
                && !mutant.get(&placements.context.sources).has_sealed_switch()
            {
                let start = starts.entry(function).or_insert(bytes.end);
                *start = bytes.end.min(*start);
            }
        }
        Self(starts)
    }

    /// A copy of the whole body has variables of its own, and is out of reach.
    pub fn may_reach(&self, placements: &Placements, mutant: MutantAt) -> bool {
        narrow_switch(placements, mutant).is_some_and(|(function, bytes)| {
            (self.0.get(&function)).is_some_and(|&start| start <= bytes.start)
        })
    }
}

fn narrow_switch(placements: &Placements, mutant: MutantAt) -> Option<(FunctionAt, Range<usize>)> {
    let sources = &placements.context.sources;
    let is_narrow = placements.of[&mutant] == Placement::Narrow;
    let function = mutant.function(sources).filter(|_| is_narrow)?;
    let survey = &sources[mutant.file].survey;
    Some((
        function,
        survey.enclosed(mutant.get(sources), function.index, Rung::Narrow),
    ))
}
