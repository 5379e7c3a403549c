//! A smallest set of vectors that shows every condition that can be shown.

use super::{Bits, Coupling, Form, Formula, Logic, Pairs, Vector};

/// With coupled conditions the problem is a set cover, so the exact search is bounded.
const SEARCHED_VECTORS: u32 = 1024;
const SEARCH_STEPS: u32 = 200_000;

#[derive(Debug)]
pub struct Plan {
    pub vectors: Vec<Vector>,
    /// No smaller set exists. False only if the search of a large coupled decision gave up.
    pub smallest: bool,
}

impl Logic {
    pub fn plan(&self, form: Form, coupling: &Coupling) -> Plan {
        let rows = compose(&self.formula, 0, form).concat();
        let evaluate = |row: &Bits| self.evaluate(|condition| row >> condition & 1 == 1);
        let mut vectors: Vec<Vector> = rows.iter().map(evaluate).collect();
        let smallest = vectors.iter().all(|vector| coupling.allows(vector))
            || self.replan(form, coupling, &mut vectors);
        vectors.sort_by_key(|vector| vector.trues.reverse_bits());
        Plan { vectors, smallest }
    }

    /// Every vector that can occur, in the order of a truth table.
    pub fn possible_vectors(&self, coupling: &Coupling) -> impl Iterator<Item = Vector> {
        let vectors = (0..self.vector_count()).map(|number| self.vector(number));
        vectors.filter(|vector| coupling.allows(vector))
    }

    /// Mends a plan that holds impossible vectors. Returns whether the result is a smallest one.
    fn replan(&self, form: Form, coupling: &Coupling, plan: &mut Vec<Vector>) -> bool {
        plan.retain(|vector| coupling.allows(vector));
        let mut showable = Vec::new();
        for condition in 0..self.conditions() {
            if let Some(missing) = self.missing(form, condition, coupling, plan) {
                plan.extend(missing);
                showable.push(condition);
            }
        }
        for index in (0..plan.len()).rev() {
            let spare = plan.remove(index);
            if showable.iter().any(|&c| form.pairs(c, plan).is_empty()) {
                plan.insert(index, spare);
            }
        }
        // Each unique-cause pair parts ways at its own condition, and n forks make n + 1 paths.
        let lower_bound = match form {
            Form::UniqueCause => showable.len() + 1,
            Form::Masking => 2,
        };
        if plan.len() <= lower_bound || self.vector_count() > SEARCHED_VECTORS {
            return plan.len() <= lower_bound;
        }
        let possible: Vec<Vector> = self.possible_vectors(coupling).collect();
        let needs: Vec<_> = showable.iter().map(|&c| form.pairs(c, &possible)).collect();
        let needs: Vec<&[Pairs]> = needs.iter().map(Vec::as_slice).collect();
        let mut steps = SEARCH_STEPS;
        while plan.len() > lower_bound {
            let mut chosen = Vec::new();
            if !cover(&needs, plan.len() - 1, &mut chosen, &mut steps) {
                return steps > 0;
            }
            *plan = chosen.into_iter().map(|index| possible[index]).collect();
        }
        true
    }
}

/// The rows that make `formula` false, and true, in a smallest plan for independent conditions.
fn compose(formula: &Formula, first: usize, form: Form) -> [Vec<Bits>; 2] {
    let (left, right, continues) = match formula {
        Formula::Condition => return [vec![0], vec![1 << first]],
        Formula::Not(inner) => {
            let [falses, trues] = compose(inner, first, form);
            return [trues, falses];
        }
        Formula::And(left, right) => (left, right, true),
        Formula::Or(left, right) => (left, right, false),
    };
    let right = compose(right, first + left.conditions(), form);
    let mut rows = compose(left, first, form);
    let (on, off) = (usize::from(continues), usize::from(!continues));
    let left_on = std::mem::take(&mut rows[on]);
    rows[off].extend(right[off].iter().map(|row| left_on[0] | row));
    rows[on] = match form {
        Form::UniqueCause => {
            let vary_left = left_on.iter().map(|row| row | right[on][0]);
            let vary_right = right[on][1..].iter().map(|row| left_on[0] | row);
            vary_left.chain(vary_right).collect()
        }
        Form::Masking => (0..left_on.len().max(right[on].len()))
            .map(|row| left_on[row % left_on.len()] | right[on][row % right[on].len()])
            .collect(),
    };
    rows
}

/// Extends `chosen` to at most `size` vectors that hold a pair from each of `needs`.
fn cover(needs: &[&[Pairs]], size: usize, chosen: &mut Vec<usize>, steps: &mut u32) -> bool {
    let Some((classes, rest)) = needs.split_first() else {
        return true;
    };
    let lacks = |chosen: &[usize], side: &[usize]| {
        chosen.iter().all(|one| side.binary_search(one).is_err())
    };
    let met = |pairs: &Pairs| !pairs.iter().any(|side| lacks(chosen, side));
    if classes.iter().any(met) {
        return cover(rest, size, chosen, steps);
    }
    for pairs in *classes {
        // Once a class is begun, it is the one to finish.
        let needs = [&[std::slice::from_ref(pairs)], rest].concat();
        let side = pairs.iter().find(|side| lacks(chosen, side));
        for &vector in side.into_iter().flatten() {
            if chosen.len() == size || *steps == 0 {
                return false;
            }
            *steps -= 1;
            chosen.push(vector);
            if cover(&needs, size, chosen, steps) {
                return true;
            }
            chosen.pop();
        }
    }
    false
}
