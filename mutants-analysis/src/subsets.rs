//! Which sets hold another. It finds both subsumed mutants and needs that others imply.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;

/// How a set relates to the others, which are named by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// It holds no smaller set, and is the first of its equals.
    Minimal,
    /// This is the first of its equals.
    Equals(usize),
    /// It strictly holds this minimal set.
    Holds(usize),
}

/// Each set is sorted, and its members are below `universe`. An empty set is not counted as held:
/// a mutant that hangs the build has no killer, and subsumes nothing.
pub fn relations(sets: &[Vec<usize>], universe: usize) -> Vec<Relation> {
    let mut frequency = vec![0_usize; universe];
    for &member in sets.iter().flatten() {
        frequency[member] += 1;
    }
    let mut smallest_first: Vec<usize> = (0..sets.len()).collect();
    smallest_first.sort_by_key(|&index| sets[index].len());

    let mut relations = vec![Relation::Minimal; sets.len()];
    let mut first_equal = HashMap::new();
    // Filing a minimal set under its rarest member spares nearly all comparisons.
    let mut filed: Vec<Vec<usize>> = vec![Vec::new(); universe];
    let mut members = FixedBitSet::with_capacity(universe);
    for index in smallest_first {
        let set = &sets[index];
        let first = *first_equal.entry(set).or_insert(index);
        if first != index {
            relations[index] = Relation::Equals(first);
            continue;
        }
        members.clear();
        members.extend(set.iter().copied());
        let mut candidates = set.iter().flat_map(|&member| &filed[member]);
        if let Some(&held) = candidates.find(|&&other| sets[other].iter().all(|&m| members[m])) {
            relations[index] = Relation::Holds(held);
        } else if let Some(&rarest) = set.iter().min_by_key(|&&member| frequency[member]) {
            filed[rarest].push(index);
        }
    }
    relations
}
