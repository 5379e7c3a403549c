//! Which tests marked which slots.

use std::collections::{BTreeMap, BTreeSet};

use mutants_analysis::cover::Obligation;
use mutants_report::TestName;

use crate::logic::{Form, Vector};
use crate::map::{Decision, Function, Slot};

type Tests = BTreeSet<TestName>;

#[derive(Debug, Default)]
pub struct Recording {
    marks: BTreeMap<Slot, Tests>,
}

/// The distinct vectors of one decision, in the order of a truth table.
pub(crate) struct Observed<'a> {
    pub vectors: Vec<Vector>,
    /// For each vector, the tests that produced it.
    pub tests: Vec<&'a Tests>,
}

impl Observed<'_> {
    pub fn tests_where(&self, holds: impl Fn(&Vector) -> bool) -> Vec<TestName> {
        self.tests_of((0..self.vectors.len()).filter(|&index| holds(&self.vectors[index])))
    }

    fn tests_of(&self, vectors: impl IntoIterator<Item = usize>) -> Vec<TestName> {
        let tests = vectors.into_iter().flat_map(|index| self.tests[index]);
        tests.cloned().collect::<Tests>().into_iter().collect()
    }

    /// The tests under which the decision was false, and true.
    pub fn outcomes(&self) -> [Vec<TestName>; 2] {
        [false, true].map(|outcome| self.tests_where(|vector| vector.outcome() == outcome))
    }

    /// The tests under which the condition was false, and true.
    pub fn values(&self, condition: usize) -> [Vec<TestName>; 2] {
        [false, true].map(|value| self.tests_where(|v| v.value(condition) == Some(value)))
    }
}

impl Recording {
    pub fn add(&mut self, test: &TestName, slots: &[u32]) {
        for &slot in slots {
            let tests = self.marks.entry(Slot(slot)).or_default();
            tests.insert(test.clone());
        }
    }

    pub(crate) fn tests(&self, slot: Slot) -> &Tests {
        static NONE: Tests = Tests::new();
        self.marks.get(&slot).unwrap_or(&NONE)
    }

    pub(crate) fn observed(&self, decision: &Decision) -> Observed<'_> {
        let vector = |slot: &Slot| decision.logic.vector(slot.0 - decision.first_slot.0);
        let marks = self.marks.range(decision.slots());
        let (vectors, tests) = marks.map(|(slot, tests)| (vector(slot), tests)).unzip();
        Observed { vectors, tests }
    }

    /// What a smaller suite must do to cover all that this one does; MC/DC too, if a form is given.
    pub fn obligations(
        &self,
        functions: &[Function],
        mcdc: Option<Form>,
    ) -> Vec<Obligation<TestName>> {
        let points = functions.iter().flat_map(|function| &function.points);
        let mut singles: Vec<Vec<TestName>> = points
            .map(|point| self.tests(point.slot).iter().cloned().collect())
            .collect();
        let mut pairs = Vec::new();
        for decision in functions.iter().flat_map(|function| &function.decisions) {
            let observed = self.observed(decision);
            singles.extend(observed.outcomes());
            for condition in 0..decision.conditions.len() {
                singles.extend(observed.values(condition));
                let classes = mcdc.map(|form| form.pairs(condition, &observed.vectors));
                let classes = classes.into_iter().flatten();
                let tests = classes.map(|sides| sides.map(|side| observed.tests_of(side)));
                pairs.push(tests.collect::<Vec<_>>());
            }
        }
        singles.retain(|tests| !tests.is_empty());
        pairs.retain(|classes| !classes.is_empty());
        let singles = singles.into_iter().map(Obligation::AnyOf);
        singles
            .chain(pairs.into_iter().map(Obligation::AnyPair))
            .collect()
    }
}
