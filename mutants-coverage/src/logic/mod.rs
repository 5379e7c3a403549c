//! A decision as a graph of conditions, and the vectors that are its paths.
//!
//! Short-circuit evaluation jumps from each condition to a later one or to an outcome. Paths are
//! numbered densely (Ball and Larus), so running code records a vector by adding up one number.

mod coupling;
mod independence;
mod plan;

use std::fmt;

pub use coupling::Coupling;
pub use independence::{Form, Pairs};
pub use plan::Plan;

/// A set of conditions, the first in the lowest bit.
type Bits = u128;

pub const MAX_CONDITIONS: usize = Bits::BITS as usize;

/// Enough for any decision of 31 conditions: the worst has Fibonacci(n + 2) paths.
pub const MAX_VECTORS: u32 = 1 << 22;

/// The shape of a decision. Conditions are numbered from the left.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Condition,
    Not(Box<Formula>),
    And(Box<Formula>, Box<Formula>),
    Or(Box<Formula>, Box<Formula>),
}

impl Formula {
    pub fn conditions(&self) -> usize {
        match self {
            Self::Condition => 1,
            Self::Not(inner) => inner.conditions(),
            Self::And(left, right) | Self::Or(left, right) => {
                left.conditions() + right.conditions()
            }
        }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TooLarge {
    #[error("it has more than {MAX_CONDITIONS} conditions")]
    Conditions,
    #[error("it can be evaluated in more than {MAX_VECTORS} ways")]
    Vectors,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Next {
    Condition(usize),
    Outcome(bool),
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    next: Next,
    /// The earlier conditions that can no longer affect the outcome once this edge is taken.
    masks: Bits,
}

impl Edge {
    fn to(next: Next) -> Self {
        Self { next, masks: 0 }
    }
}

#[derive(Clone, Debug)]
pub struct Logic {
    formula: Formula,
    /// For each condition, where false and true lead.
    edges: Vec<[Edge; 2]>,
    /// For each condition, how many paths lead from it to an outcome.
    paths: Vec<u32>,
}

impl Logic {
    pub fn new(formula: Formula) -> Result<Self, TooLarge> {
        let conditions = formula.conditions();
        if conditions > MAX_CONDITIONS {
            return Err(TooLarge::Conditions);
        }
        let mut edges = Vec::new();
        let outcomes = [false, true].map(|outcome| Edge::to(Next::Outcome(outcome)));
        link(&formula, outcomes, &mut edges);
        let mut logic = Self {
            formula,
            edges,
            paths: vec![0; conditions],
        };
        for condition in (0..conditions).rev() {
            let paths = logic.paths_after(condition, false) + logic.paths_after(condition, true);
            if paths > MAX_VECTORS {
                return Err(TooLarge::Vectors);
            }
            logic.paths[condition] = paths;
        }
        Ok(logic)
    }

    pub fn conditions(&self) -> usize {
        self.edges.len()
    }

    pub fn vector_count(&self) -> u32 {
        self.paths[0]
    }

    /// The vector with this number, which is below [`Self::vector_count`].
    pub fn vector(&self, mut number: u32) -> Vector {
        let mut vector = Vector::START;
        while let Next::Condition(condition) = vector.next {
            let value = number >= self.increment(condition, true);
            number -= self.increment(condition, value);
            vector = self.advance(vector, value);
        }
        vector
    }

    /// The vector that results when the conditions have these values.
    pub fn evaluate(&self, value_of: impl Fn(usize) -> bool) -> Vector {
        let mut vector = Vector::START;
        while let Next::Condition(condition) = vector.next {
            vector = self.advance(vector, value_of(condition));
        }
        vector
    }

    /// What this value of the condition adds to the number of the vector.
    pub(crate) fn increment(&self, condition: usize, value: bool) -> u32 {
        u32::from(value) * self.paths_after(condition, false)
    }

    /// Whether this value of the condition settles the decision.
    pub(crate) fn ends(&self, condition: usize, value: bool) -> bool {
        matches!(self.edge(condition, value).next, Next::Outcome(_))
    }

    fn edge(&self, condition: usize, value: bool) -> Edge {
        self.edges[condition][usize::from(value)]
    }

    fn paths_after(&self, condition: usize, value: bool) -> u32 {
        match self.edge(condition, value).next {
            Next::Condition(next) => self.paths[next],
            Next::Outcome(_) => 1,
        }
    }

    /// Gives the next condition of an unfinished vector its value.
    fn advance(&self, vector: Vector, value: bool) -> Vector {
        let Next::Condition(condition) = vector.next else {
            return vector;
        };
        let edge = self.edge(condition, value);
        Vector {
            trues: vector.trues | Bits::from(value) << condition,
            falses: vector.falses | Bits::from(!value) << condition,
            masked: vector.masked | edge.masks,
            next: edge.next,
        }
    }
}

/// Appends the edges of `formula`, whose false and true results leave by `exits`.
fn link(formula: &Formula, exits: [Edge; 2], edges: &mut Vec<[Edge; 2]>) {
    let (left, right, continues) = match formula {
        Formula::Condition => return edges.push(exits),
        Formula::Not(inner) => return link(inner, [exits[1], exits[0]], edges),
        Formula::And(left, right) => (left, right, true),
        Formula::Or(left, right) => (left, right, false),
    };
    let (start, middle) = (edges.len(), edges.len() + left.conditions());
    let (mut left_exits, mut right_exits) = (exits, exits);
    left_exits[usize::from(continues)] = Edge::to(Next::Condition(middle));
    right_exits[usize::from(!continues)].masks |= before(middle) & !before(start);
    link(left, left_exits, edges);
    link(right, right_exits, edges);
}

/// The conditions to the left of this one.
fn before(condition: usize) -> Bits {
    (1 << condition) - 1
}

/// One evaluation of a decision: each condition true, false or not evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vector {
    trues: Bits,
    falses: Bits,
    masked: Bits,
    /// An outcome, except inside a search.
    next: Next,
}

impl Vector {
    const START: Self = Self {
        trues: 0,
        falses: 0,
        masked: 0,
        next: Next::Condition(0),
    };

    pub fn value(&self, condition: usize) -> Option<bool> {
        let evaluated = (self.trues | self.falses) >> condition & 1 == 1;
        evaluated.then_some(self.trues >> condition & 1 == 1)
    }

    pub fn outcome(&self) -> bool {
        self.next == Next::Outcome(true)
    }

    /// The condition's value, if it was evaluated and no later operand overruled it.
    fn deciding_value(&self, condition: usize) -> Option<bool> {
        self.value(condition)
            .filter(|_| self.masked >> condition & 1 == 0)
    }

    /// A letter for each condition, such as `T-FT`.
    pub fn letters(self, conditions: usize) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            (0..conditions).try_for_each(|condition| {
                f.write_str(match self.value(condition) {
                    Some(true) => "T",
                    Some(false) => "F",
                    None => "-",
                })
            })
        })
    }
}
