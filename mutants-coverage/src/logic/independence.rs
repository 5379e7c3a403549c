//! Which vectors show that a condition affects the outcome by itself, and which are missing.
//!
//! Masking asks for two vectors in which the condition decides, once true and once false. Under
//! short-circuit evaluation, unique-cause asks for just one thing more: that they agree on all
//! earlier conditions. (Later ones are then evaluated in at most one of the two.)

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::ops::ControlFlow::{self, Break, Continue};

use serde::Serialize;

use super::{Bits, Coupling, Logic, Next, Vector, before};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// The two vectors differ in no other condition that both evaluate
    #[default]
    UniqueCause,
    /// Other conditions may differ too, where that cannot affect the outcome
    Masking,
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Indices of vectors: any of the first list, where the condition is false, pairs with any of the second.
pub type Pairs = [Vec<usize>; 2];

impl Form {
    /// Every independence pair of the condition among `vectors`. Empty if it is not shown.
    pub fn pairs(self, condition: usize, vectors: &[Vector]) -> Vec<Pairs> {
        let mut classes = BTreeMap::<Bits, Pairs>::new();
        for (index, vector) in vectors.iter().enumerate() {
            if let Some(value) = vector.deciding_value(condition) {
                let class = match self {
                    Self::UniqueCause => vector.trues & before(condition),
                    Self::Masking => 0,
                };
                classes.entry(class).or_default()[usize::from(value)].push(index);
            }
        }
        let complete = |pairs: &Pairs| pairs.iter().all(|side| !side.is_empty());
        classes.into_values().filter(complete).collect()
    }
}

/// Where an unfinished vector stands, and what it implies for the conditions from there on.
type Position = (usize, [Bits; 2]);

impl Logic {
    /// The fewest vectors to add to `observed` to show the condition. `None` if coupling rules it out.
    pub fn missing(
        &self,
        form: Form,
        condition: usize,
        coupling: &Coupling,
        observed: &[Vector],
    ) -> Option<Vec<Vector>> {
        if !form.pairs(condition, observed).is_empty() {
            return Some(Vec::new());
        }
        let search = Search {
            logic: self,
            coupling,
            condition,
        };
        let anywhere = |value| search.arrive(|prefix| search.decide(prefix, value));
        let mut halves = observed
            .iter()
            .filter_map(|vector| Some((vector, vector.deciding_value(condition)?)));
        let partner = |(vector, value): (&Vector, bool)| {
            search.decide(self.prefix(vector, condition), !value)
        };
        if let Some(vector) = halves.clone().find_map(partner) {
            return Some(vec![vector]);
        }
        let both = |prefix| {
            Some(vec![
                search.decide(prefix, true)?,
                search.decide(prefix, false)?,
            ])
        };
        match (form, halves.next()) {
            (Form::UniqueCause, _) => search.arrive(both),
            (Form::Masking, Some((_, value))) => Some(vec![anywhere(!value)?]),
            (Form::Masking, None) => Some(vec![anywhere(true)?, anywhere(false)?]),
        }
    }

    /// The vector as it stood just before it evaluated the condition.
    fn prefix(&self, vector: &Vector, condition: usize) -> Vector {
        let earlier = (0..condition).filter_map(|earlier| vector.value(earlier));
        earlier.fold(Vector::START, |prefix, value| self.advance(prefix, value))
    }
}

/// Looks for possible vectors in which one condition decides.
struct Search<'a> {
    logic: &'a Logic,
    coupling: &'a Coupling,
    condition: usize,
}

impl Search<'_> {
    /// Tries `then` on the ways to get to the condition.
    fn arrive<T>(&self, then: impl Fn(Vector) -> Option<T>) -> Option<T> {
        let goal = Next::Condition(self.condition);
        self.walk(Vector::START, &mut HashSet::new(), &|vector| {
            if vector.next < goal {
                Continue(())
            } else {
                Break((vector.next == goal).then(|| then(vector)).flatten())
            }
        })
    }

    /// Gives the condition `value` and finishes the vector without masking it.
    fn decide(&self, prefix: Vector, value: bool) -> Option<Vector> {
        let start = self.logic.advance(prefix, value);
        self.walk(start, &mut HashSet::new(), &|vector| match vector.next {
            _ if vector.deciding_value(self.condition).is_none() => Break(None),
            Next::Outcome(_) => Break(Some(vector)),
            Next::Condition(_) => Continue(()),
        })
    }

    fn walk<T>(
        &self,
        vector: Vector,
        tried: &mut HashSet<Position>,
        judge: &impl Fn(Vector) -> ControlFlow<Option<T>>,
    ) -> Option<T> {
        if !self.coupling.allows(&vector) {
            return None;
        }
        if let Break(found) = judge(vector) {
            return found;
        }
        let Next::Condition(at) = vector.next else {
            return None;
        };
        if !tried.insert((at, self.coupling.implied(&vector).map(|bits| bits >> at))) {
            return None;
        }
        // The longer jump first: a vector that evaluates fewer conditions is easier to produce.
        let first = self.logic.edge(at, true).next > self.logic.edge(at, false).next;
        [first, !first]
            .into_iter()
            .find_map(|value| self.walk(self.logic.advance(vector, value), tried, judge))
    }
}
