//! How much of each kind of coverage the tests reach.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;

use mutants_report::TestName;
use serde::Serialize;

use crate::Recording;
use crate::map::{self, PointKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Ratio {
    pub covered: usize,
    pub total: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    pub entry: Ratio,
    pub exit: Ratio,
    pub statement: Ratio,
    pub branch: Ratio,
    pub condition: Ratio,
    pub mcdc: Ratio,
}

impl Totals {
    pub(crate) fn new(
        function: &map::Function,
        recording: &Recording,
        is_covered: impl Iterator<Item = bool>,
    ) -> Self {
        let points = |kind| {
            let points = function.points.iter().filter(|point| point.kind == kind);
            Ratio::of(points.map(|point| !recording.tests(point.slot).is_empty()))
        };
        let (mut outcomes, mut values) = (Vec::new(), Vec::new());
        for decision in &function.decisions {
            let observed = recording.observed(decision);
            outcomes.extend(observed.outcomes());
            values.extend((0..decision.conditions.len()).flat_map(|c| observed.values(c)));
        }
        let tested = |all: &[Vec<TestName>]| Ratio::of(all.iter().map(|tests| !tests.is_empty()));
        Self {
            entry: points(PointKind::Entry),
            exit: points(PointKind::Exit),
            statement: points(PointKind::Statement),
            branch: points(PointKind::Arm) + tested(&outcomes),
            condition: tested(&values),
            mcdc: Ratio::of(is_covered),
        }
    }

    pub fn named(&self) -> [(&'static str, Ratio); 6] {
        [
            ("entry", self.entry),
            ("exit", self.exit),
            ("statement", self.statement),
            ("branch", self.branch),
            ("condition", self.condition),
            ("MC/DC", self.mcdc),
        ]
    }
}

impl Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            entry: a.entry + b.entry,
            exit: a.exit + b.exit,
            statement: a.statement + b.statement,
            branch: a.branch + b.branch,
            condition: a.condition + b.condition,
            mcdc: a.mcdc + b.mcdc,
        })
    }
}

impl Ratio {
    fn of(items: impl Iterator<Item = bool>) -> Self {
        let one = |covered| Self {
            covered: usize::from(covered),
            total: 1,
        };
        items.map(one).fold(Self::default(), Add::add)
    }

    pub fn is_complete(self) -> bool {
        self.covered == self.total
    }

    pub fn is_below(self, percent: f64) -> bool {
        self.total > 0 && 100.0 * self.covered as f64 / (self.total as f64) < percent
    }

    /// Rounded down, so that only full coverage shows as 100.
    pub fn percent(self) -> Option<f64> {
        let tenths = (self.covered * 1000).checked_div(self.total)?;
        Some(tenths as f64 / 10.0)
    }
}

impl Add for Ratio {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            covered: self.covered + other.covered,
            total: self.total + other.total,
        }
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.total {
            0 => f.write_str("-"),
            total => write!(f, "{}/{total}", self.covered),
        }
    }
}
