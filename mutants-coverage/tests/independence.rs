//! The mathematics against published examples, and against the definitions by brute force.

use std::collections::BTreeSet;

use mutants_coverage::logic::{Coupling, Form, Formula, Logic, TooLarge, Vector};

const FORMS: [Form; 2] = [Form::UniqueCause, Form::Masking];
const C: Formula = Formula::Condition;

fn and(left: Formula, right: Formula) -> Formula {
    Formula::And(left.into(), right.into())
}

fn or(left: Formula, right: Formula) -> Formula {
    Formula::Or(left.into(), right.into())
}

fn shown(logic: &Logic, form: Form, vectors: &[Vector]) -> Vec<usize> {
    (0..logic.conditions())
        .filter(|&condition| !form.pairs(condition, vectors).is_empty())
        .collect()
}

/// The conditions of `(a || b) && (c || d)` that these rows show. Row 1 is all false.
fn shown_by_rows(form: Form, rows: &[u32]) -> String {
    let logic = Logic::new(and(or(C, C), or(C, C))).unwrap();
    let vector = |row: &u32| logic.evaluate(|condition| (row - 1) >> (3 - condition) & 1 == 1);
    let vectors: Vec<Vector> = rows.iter().map(vector).collect();
    let shown = shown(&logic, form, &vectors);
    shown.iter().map(|&c| ['a', 'b', 'c', 'd'][c]).collect()
}

#[test]
fn two_published_sets_cover_all_four_conditions_and_the_third_misses_d() {
    for form in FORMS {
        assert_eq!(shown_by_rows(form, &[2, 5, 6, 7, 10]), "abcd");
        assert_eq!(shown_by_rows(form, &[3, 7, 9, 10, 11]), "abcd");
        assert_eq!(shown_by_rows(form, &[4, 8, 12, 13, 15]), "abc");
    }
}

#[test]
fn rows_5_and_11_show_c_under_masking_only() {
    assert_eq!(shown_by_rows(Form::Masking, &[5, 11]), "c");
    assert_eq!(shown_by_rows(Form::UniqueCause, &[5, 11]), "");
}

/// `a && b || c` and so on, nested to the left: the shape with the most paths.
fn zigzag(conditions: usize) -> Formula {
    (1..conditions).fold(C, |left, n| [and, or][n % 2](left, C))
}

#[test]
fn thirty_conditions_are_planned_without_listing_rows() {
    let logic = Logic::new(zigzag(30)).unwrap();
    assert_eq!(logic.vector_count(), 2_178_309);
    let paired: Vec<_> = (0..30).map(|c| (c % 15, c % 4 == 0)).collect();
    for form in FORMS {
        let plan = logic.plan(form, &Coupling::default());
        assert_eq!(shown(&logic, form, &plan.vectors).len(), 30);
        assert!(plan.smallest && plan.vectors.len() <= 31);

        let coupling = Coupling::new(&paired);
        let plan = logic.plan(form, &coupling).vectors;
        assert!(!plan.is_empty() && plan.iter().all(|vector| coupling.allows(vector)));
    }
}

#[test]
fn decisions_past_the_limits_are_refused() {
    let chain = |conditions| (1..conditions).fold(C, |left, _| or(left, C));
    assert!(Logic::new(zigzag(31)).is_ok());
    assert_eq!(Logic::new(zigzag(32)).unwrap_err(), TooLarge::Vectors);
    assert_eq!(Logic::new(chain(129)).unwrap_err(), TooLarge::Conditions);
    let longest = Logic::new(chain(128)).unwrap();
    let plan = longest.plan(Form::UniqueCause, &Coupling::default());
    assert_eq!(shown(&longest, Form::UniqueCause, &plan.vectors).len(), 128);
}

#[test]
fn a_vector_that_breaks_a_coupling_ends_it() {
    let logic = Logic::new(and(C, C)).unwrap();
    let coupling = Coupling::new(&[("next", true), ("next", true)]);
    let after = |vector| coupling.consistent_with(&[vector]).partners(0);
    assert_eq!(after(logic.evaluate(|_| true)), [1]);
    assert_eq!(after(logic.evaluate(|condition| condition == 0)), [0; 0]);
}

/// A random decision, judged straight from the definitions. It shares no code with the product.
struct Oracle {
    formula: Formula,
    /// For each condition, the input that it reads and whether it states or denies it.
    reads: Vec<(usize, bool)>,
}

/// The value of each condition, `None` where it was not evaluated, and the outcome.
type Row = (Vec<Option<bool>>, bool);

fn random_formula(rng: &mut fastrand::Rng, conditions: usize) -> Formula {
    let formula = match conditions {
        1 => C,
        _ => {
            let left = rng.usize(1..conditions);
            let join = [and, or][rng.usize(..2)];
            join(
                random_formula(rng, left),
                random_formula(rng, conditions - left),
            )
        }
    };
    match rng.u8(..4) {
        0 => Formula::Not(formula.into()),
        _ => formula,
    }
}

fn run(formula: &Formula, values: &[bool], seen: &mut [Option<bool>]) -> bool {
    match formula {
        Formula::Condition => *seen[0].insert(values[0]),
        Formula::Not(inner) => !run(inner, values, seen),
        Formula::And(left, right) | Formula::Or(left, right) => {
            let middle = left.conditions();
            let first = run(left, values, seen);
            let mut second = || run(right, &values[middle..], &mut seen[middle..]);
            match formula {
                Formula::And(..) => first && second(),
                _ => first || second(),
            }
        }
    }
}

impl Oracle {
    fn random(rng: &mut fastrand::Rng, most: usize, coupled: bool) -> Self {
        let conditions = rng.usize(1..=most);
        let read = |own| match coupled {
            true => (rng.usize(..conditions), rng.bool()),
            false => (own, true),
        };
        let reads = (0..conditions).map(read).collect();
        let formula = random_formula(rng, conditions);
        Self { formula, reads }
    }

    fn row(&self, values: &[bool]) -> Row {
        let mut seen = vec![None; values.len()];
        let outcome = run(&self.formula, values, &mut seen);
        (seen, outcome)
    }

    fn possible_rows(&self) -> Vec<Row> {
        let rows = (0..1_u32 << self.reads.len()).map(|inputs| {
            let value = |&(input, states): &(usize, bool)| (inputs >> input & 1 == 1) == states;
            self.row(&self.reads.iter().map(value).collect::<Vec<_>>())
        });
        rows.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Whether, for some values of what was not evaluated, flipping the condition flips the outcome.
    fn is_sensitive(&self, (seen, outcome): &Row, condition: usize) -> bool {
        (0..1_u32 << seen.len()).any(|fill| {
            let value = |c: usize| seen[c].unwrap_or(fill >> c & 1 == 1) != (c == condition);
            self.row(&(0..seen.len()).map(value).collect::<Vec<_>>()).1 != *outcome
        })
    }

    fn is_pair(&self, form: Form, condition: usize, a: &Row, b: &Row) -> bool {
        let differs = |c: usize| matches!((a.0[c], b.0[c]), (Some(x), Some(y)) if x != y);
        differs(condition)
            && a.1 != b.1
            && match form {
                Form::UniqueCause => (0..a.0.len()).all(|c| c == condition || !differs(c)),
                Form::Masking => self.is_sensitive(a, condition) && self.is_sensitive(b, condition),
            }
    }

    /// Each pair of the condition, as a set of indices into `rows`.
    fn pairs(&self, form: Form, condition: usize, rows: &[Row]) -> BTreeSet<u64> {
        let all = (0..rows.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        all.filter(|&(a, b)| self.is_pair(form, condition, &rows[a], &rows[b]))
            .map(|(a, b)| 1 << a | 1 << b)
            .collect()
    }
}

fn to_row(logic: &Logic, vector: &Vector) -> Row {
    let values = (0..logic.conditions()).map(|condition| vector.value(condition));
    (values.collect(), vector.outcome())
}

/// Calls `check` with random decisions, half of them coupled, and their possible rows and vectors.
fn for_random_decisions(most: usize, check: impl Fn(Case)) {
    for seed in 0..600 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let oracle = &Oracle::random(&mut rng, most, seed % 2 == 1);
        let logic = &Logic::new(oracle.formula.clone()).unwrap();
        let coupling = &Coupling::new(&oracle.reads);
        let vectors = &logic.possible_vectors(coupling).collect::<Vec<_>>();
        let rows: Vec<Row> = vectors.iter().map(|v| to_row(logic, v)).collect();
        assert_eq!(rows, oracle.possible_rows(), "seed {seed}");
        for form in FORMS {
            let pairs = |condition| oracle.pairs(form, condition, &rows);
            check(Case {
                seed,
                form,
                logic,
                coupling,
                vectors,
                pairs: (0..logic.conditions()).map(pairs).collect(),
                subset: rng.u64(..) & rng.u64(..),
            });
        }
    }
}

struct Case<'a> {
    seed: u64,
    form: Form,
    logic: &'a Logic,
    coupling: &'a Coupling,
    vectors: &'a [Vector],
    /// The oracle's pairs for each condition.
    pairs: Vec<BTreeSet<u64>>,
    subset: u64,
}

impl Case<'_> {
    /// Fails for a vector that is not possible.
    fn set_of(&self, vectors: &[Vector]) -> u64 {
        let index = |vector| self.vectors.iter().position(|v| v == vector).unwrap();
        vectors.iter().fold(0, |set, v| set | 1 << index(v))
    }
}

#[test]
fn pairs_are_those_of_the_definitions() {
    for_random_decisions(7, |case| {
        for (condition, expected) in case.pairs.iter().enumerate() {
            let mut found = BTreeSet::new();
            for [falses, trues] in case.form.pairs(condition, case.vectors) {
                for a in falses {
                    found.extend(trues.iter().map(|b| 1_u64 << a | 1 << b));
                }
            }
            assert_eq!(&found, expected, "seed {} {}", case.seed, case.form);
        }
    });
}

#[test]
fn missing_vectors_are_possible_sufficient_and_fewest() {
    for_random_decisions(7, |case| {
        let indices = (0..case.vectors.len()).filter(|index| case.subset >> index & 1 == 1);
        let observed: Vec<Vector> = indices.map(|index| case.vectors[index]).collect();
        for (condition, pairs) in case.pairs.iter().enumerate() {
            let fewest = |held: u64| pairs.iter().map(|pair| (pair & !held).count_ones()).min();
            let missing = (case.logic).missing(case.form, condition, case.coupling, &observed);
            let count = missing.as_ref().map(|missing| missing.len() as u32);
            assert_eq!(count, fewest(case.subset), "seed {}", case.seed);
            if let Some(missing) = missing {
                assert_eq!(fewest(case.subset | case.set_of(&missing)), Some(0));
            }
        }
    });
}

#[test]
fn plans_are_as_small_as_the_best_of_all_subsets() {
    for_random_decisions(6, |case| {
        let suffices = |set: &u64| {
            let mut showable = case.pairs.iter().filter(|pairs| !pairs.is_empty());
            showable.all(|pairs| pairs.iter().any(|pair| pair & !set == 0))
        };
        let plan = case.logic.plan(case.form, case.coupling);
        assert!(plan.smallest && suffices(&case.set_of(&plan.vectors)));
        let smaller = |set: &u64| (set.count_ones() as usize) < plan.vectors.len();
        let better = (0..1 << case.vectors.len()).filter(smaller).find(suffices);
        assert_eq!(better, None, "seed {} {}", case.seed, case.form);
    });
}
