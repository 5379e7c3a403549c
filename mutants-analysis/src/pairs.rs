//! Which pairs of mutants to switch on together, and what came of it.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use mutants_report::{Analysis, Link, Mutant, Pair, Row, SecondOrder, Table, Verdict, count};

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
    mutants: &[&Mutant],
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
    let separate = || {
        functions
            .values()
            .flat_map(|f| pairs_of(f))
            .filter(|&[a, b]| are_separate(&mutants[a].bytes, &mutants[b].bytes))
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

pub fn are_separate(a: &Range<usize>, b: &Range<usize>) -> bool {
    a != b && (a.end <= b.start || b.end <= a.start)
}

/// `mutants` must hold those of the pairs.
pub fn analysis(tried: &SecondOrder, mutants: &[Mutant]) -> Analysis {
    let with = |verdict| {
        tried
            .pairs
            .iter()
            .filter(move |pair| pair.verdict == verdict)
    };
    let judged = tried.pairs.len() - with(Verdict::Pending).count();
    let mut summary = vec![format!(
        "Of {} of detected mutants, {judged} ran and {} survived.",
        count(tried.eligible, "pair"),
        with(Verdict::Missed).count(),
    )];
    if tried.inseparable > 0 {
        summary.push(format!(
            "Another {} cannot be switched on together.",
            count(tried.inseparable, "pair")
        ));
    }
    let by_id: BTreeMap<_, _> = mutants.iter().map(|mutant| (&mutant.id, mutant)).collect();
    let row = |pair: &Pair| {
        let [first, second] = pair.mutants.each_ref().map(|id| by_id[id]);
        let in_same_file = second.name.trim_start_matches(&format!("{}:", second.file));
        Row::new([&first.name, in_same_file]).linked(Link::Mutant(first.id.clone()))
    };
    Analysis {
        kind: "order".to_owned(),
        title: "Second order".to_owned(),
        summary,
        tables: vec![Table::new(
            "Pairs that mask each other",
            &["mutant", "together with"],
            with(Verdict::Missed).map(row),
        )],
    }
}

fn pairs_of(items: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    let with_later = |(at, &a): (usize, &usize)| items[at + 1..].iter().map(move |&b| [a, b]);
    items.iter().enumerate().flat_map(with_later)
}
