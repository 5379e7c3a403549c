//! Decides whether two formulas agree, by trying every way in which their terms can lie.
//!
//! Comparisons depend only on the order of the terms among themselves and the literals. So with
//! `n` terms, the integers within `n` of a literal show every case. Each integer type's values
//! are among all the integers, so what holds here holds for every width and sign.

use std::collections::BTreeSet;

use super::conditions::{Formula, Operand, holds};

const MOST_CASES: usize = 100_000;

struct Case<'a> {
    terms: &'a [String],
    values: &'a [i64],
    /// A bit for each unknown, in the order of the formulas and within each.
    unknowns: usize,
}

impl Case<'_> {
    /// `next` counts the unknowns that are passed, evaluated or not. `trail` gets the evaluated ones.
    fn truth(&self, formula: &Formula, next: &mut usize, trail: &mut Vec<usize>) -> bool {
        let value = |operand: &Operand| match operand {
            Operand::Number(number) => *number,
            Operand::Term(term) => {
                self.values[self
                    .terms
                    .iter()
                    .position(|text| *text == term.text)
                    .unwrap_or(0)]
            }
        };
        match formula {
            Formula::Constant(truth) => *truth,
            Formula::Comparison(left, truths, right) => {
                holds(*truths, value(left).cmp(&value(right)))
            }
            Formula::Not(inner) => !self.truth(inner, next, trail),
            Formula::Both(left, right) | Formula::Either(left, right) => {
                let first = self.truth(left, next, trail);
                if first == matches!(formula, Formula::Both(..)) {
                    return self.truth(right, next, trail);
                }
                *next += right.unknowns().len();
                first
            }
            Formula::Unknown(_) => {
                trail.push(*next);
                *next += 1;
                self.unknowns >> (*next - 1) & 1 == 1
            }
        }
    }
}

/// Whether, wherever the facts hold, both give the same truth and evaluate the same unknowns.
/// `old` and `new` must have the same unknowns in the same order.
pub fn always_agree(facts: &[&Formula], old: &Formula, new: &Formula) -> bool {
    let all = || facts.iter().copied().chain([old, new]);
    let terms: BTreeSet<String> = all()
        .flat_map(Formula::terms)
        .map(|term| term.text)
        .collect();
    let (terms, own_unknowns) = (Vec::from_iter(terms), old.unknowns().len());
    let literals =
        all()
            .flat_map(Formula::operands)
            .flatten()
            .filter_map(|operand| match operand {
                Operand::Number(number) => Some(*number),
                Operand::Term(_) => None,
            });
    let reach = terms.len() as i64;
    let values: BTreeSet<i64> = literals
        .chain([0])
        .flat_map(|literal| literal - reach..=literal + reach)
        .collect();
    let values = Vec::from_iter(values);
    let unknowns = own_unknowns
        + facts
            .iter()
            .map(|fact| fact.unknowns().len())
            .sum::<usize>();
    let orders = values.len().checked_pow(terms.len() as u32);
    let cases = orders.and_then(|orders| orders.checked_mul(2_usize.checked_pow(unknowns as u32)?));
    let Some(cases) = cases.filter(|cases| *cases <= MOST_CASES) else {
        return false;
    };
    (0..cases).all(|number| {
        let digits =
            std::iter::successors(Some(number >> unknowns), |rest| Some(rest / values.len()));
        let chosen: Vec<i64> = digits
            .take(terms.len())
            .map(|rest| values[rest % values.len()])
            .collect();
        let case = Case {
            terms: &terms,
            values: &chosen,
            unknowns: number,
        };
        let mut next = own_unknowns;
        let outcome = |formula| {
            let mut trail = Vec::new();
            (case.truth(formula, &mut 0, &mut trail), trail)
        };
        !facts
            .iter()
            .all(|fact| case.truth(fact, &mut next, &mut Vec::new()))
            || outcome(old) == outcome(new)
    })
}
