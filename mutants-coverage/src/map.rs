//! What can be covered in a function, and which slot of the board stands for each thing.

use std::fmt;
use std::ops::Range;

use mutants_engine::Lines;

use crate::logic::{Coupling, Logic};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(pub u32);

impl Slot {
    /// Stands for nothing, so marking it is harmless.
    pub(crate) const UNUSED: Self = Self(0);
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Hands out the slots of one build.
#[derive(Debug, Default)]
pub struct Slots {
    last: u32,
}

impl Slots {
    /// Every test's board is scanned, so its size is bounded.
    const LIMIT: u32 = 1 << 25;

    pub(crate) fn take(&mut self, count: u32) -> Slot {
        let first = Slot(self.last + 1);
        self.last += count;
        first
    }

    pub(crate) fn is_full(&self) -> bool {
        self.last > Self::LIMIT
    }

    pub fn count(&self) -> usize {
        self.last as usize + 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    pub byte: usize,
}

impl Position {
    pub(crate) fn new(text: &str, lines: &Lines, byte: usize) -> Self {
        let (line, column) = (lines.line(byte), lines.column(text, byte));
        Self { line, column, byte }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub file: String,
    pub name: String,
    pub line: usize,
    /// The parts that are built only if a `cfg` predicate holds.
    pub conditional: Vec<(Range<usize>, String)>,
    pub points: Vec<Point>,
    pub decisions: Vec<Decision>,
    pub gaps: Vec<Gap>,
}

impl Function {
    /// Forgets the parts that `cfg` leaves out of the build.
    pub fn keep_built(&mut self, holds: impl Fn(&str) -> bool) {
        for (bytes, _) in self.conditional.iter().filter(|(_, cfg)| !holds(cfg)) {
            let is_outside = |at: Position| !bytes.contains(&at.byte);
            self.points.retain(|point| is_outside(point.at));
            self.decisions.retain(|decision| is_outside(decision.at));
            self.gaps.retain(|gap| is_outside(gap.at));
        }
    }

    pub(crate) fn is_measured(&self) -> bool {
        !self.points.is_empty()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub kind: PointKind,
    pub at: Position,
    pub slot: Slot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointKind {
    Entry,
    /// A `return`, a `?`, or the end of the body.
    Exit,
    Statement,
    Arm,
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub at: Position,
    pub text: String,
    pub conditions: Vec<String>,
    pub logic: Logic,
    pub coupling: Coupling,
    /// That of vector 0; the others follow.
    pub first_slot: Slot,
}

impl Decision {
    pub(crate) fn slots(&self) -> Range<Slot> {
        self.first_slot..Slot(self.first_slot.0 + self.logic.vector_count())
    }
}

/// Code that is not measured.
#[derive(Clone, Debug)]
pub struct Gap {
    pub at: Position,
    pub reason: String,
}
