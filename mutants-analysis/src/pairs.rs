//! Which pairs of mutants to switch on together.

use std::collections::BTreeMap;

use fastrand::Rng;
use mutants_report::Mutant;

pub struct Sample {
    /// Indices of mutants, in order.
    pub pairs: Vec<[usize; 2]>,
    /// How many pairs there were to draw from.
    pub eligible: usize,
    /// How many more had separate edits, yet could not be switched on together.
    pub inseparable: usize,
}

/// Draws at most `budget` pairs, each as likely as any other, from the detected mutants that
/// edit separate text of one function.
pub fn sample(
    mutants: &[Mutant],
    can_combine: impl Fn([usize; 2]) -> bool,
    budget: usize,
    seed: u64,
) -> Sample {
    let mut functions: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, mutant) in mutants.iter().enumerate() {
        if let Some(function) = &mutant.function
            && mutant.verdict.is_detected()
        {
            let group = functions.entry((&mutant.file, function));
            group.or_default().push(index);
        }
    }
    let are_separate = |pair: &[usize; 2]| {
        let [a, b] = pair.map(|index| &mutants[index].bytes);
        a != b && (a.end <= b.start || b.end <= a.start)
    };
    let separate = || {
        functions
            .values()
            .flat_map(|f| pairs_of(f))
            .filter(are_separate)
    };
    let combinable = || separate().filter(|&pair| can_combine(pair));
    let eligible = combinable().count();
    let mut pairs = Rng::with_seed(seed).choose_multiple(combinable(), budget.min(eligible));
    pairs.sort_unstable();
    Sample {
        pairs,
        eligible,
        inseparable: separate().count() - eligible,
    }
}

fn pairs_of(items: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    let with_later = |(at, &a): (usize, &usize)| items[at + 1..].iter().map(move |&b| [a, b]);
    items.iter().enumerate().flat_map(with_later)
}
