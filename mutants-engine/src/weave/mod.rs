//! How an edit is put behind a switch.
//!
//! Weaving only inserts text, and no line break. The original stays in the first branch, where it
//! drives inference. Each mutant is an edited copy inside a local macro, the tag, whose name rustc
//! reports with any error in it.

mod anchor;
mod copy;
mod loom;
pub mod splice;
mod temporaries;

use std::collections::BTreeMap;

pub(crate) use anchor::{Anchor, Switching, switching};
use copy::DOLLAR;
pub(crate) use copy::{flattened, leaves};
pub use loom::weave;
pub(crate) use temporaries::{is_constant, is_place};

/// The name under which woven code knows the runtime.
pub const RUNTIME: &str = "__mutants";
const TAG_PREFIX: &str = "__mutant_";
const DEFINITION: &str = "macro_rules! ";
/// Stops a search backwards for [`TAG_PREFIX`].
const END_OF_DEFINITION: &str = "/*__mutant_*/";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rung {
    /// A switch at the expression, or at the least that must be switched with it.
    Narrow,
    /// A switch around the function's whole body.
    Body,
}

/// A place between statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Marker {
    pub offset: usize,
    pub depth: usize,
}

/// One switch. A constant's mutant has one in each function that uses the constant.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub mutant: usize,
    pub function: usize,
    pub slot: u32,
    pub rung: Rung,
}

/// What to weave in one file. Indices are those of its [`Survey`](crate::Survey).
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The slot of each function that is woven.
    pub frames: BTreeMap<usize, u32>,
    pub placements: Vec<Placement>,
    /// Mutants of constants that rustc is to evaluate, each with the number for its tags.
    pub probes: Vec<(usize, u32)>,
}

/// The local macro that an error in inserted code is found in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    /// The copy behind the switch with this slot.
    Switch(u32),
    /// The value of a mutated constant.
    Value(u32),
    /// A check that fails if a mutated constant keeps its value.
    SameValue(u32),
}

impl Tag {
    /// `name` is as rustc reports it, with the `!`.
    pub fn parse(name: &str) -> Option<Self> {
        let (kind, number) = name
            .strip_prefix(TAG_PREFIX)?
            .strip_suffix('!')?
            .split_once('_')?;
        let tag = match kind {
            "switch" => Self::Switch,
            "value" => Self::Value,
            "same" => Self::SameValue,
            _ => return None,
        };
        number.parse().ok().map(tag)
    }

    /// The tag whose definition holds this offset of woven text.
    pub fn defined_at(woven: &str, offset: usize) -> Option<Self> {
        let (before, rest) = woven.split_at(woven.get(..offset)?.rfind(TAG_PREFIX)?);
        let (name, _) = rest.split_once(' ')?;
        Self::parse(&format!("{name}!")).filter(|_| before.ends_with(DEFINITION))
    }

    /// A block that evaluates `code`, which is one expression.
    fn around(self, code: &str) -> String {
        let (definition, call) = self.defined_as(code);
        format!("{{ {definition} {call} }}")
    }

    /// The macro that stands for `code`, and a call of it.
    fn defined_as(self, code: &str) -> (String, String) {
        let name = match self {
            Self::Switch(slot) => format!("__mutant_switch_{slot}"),
            Self::Value(number) => format!("__mutant_value_{number}"),
            Self::SameValue(number) => format!("__mutant_same_{number}"),
        };
        let (parameter, argument) = if code.contains(DOLLAR) {
            (format!("{DOLLAR}:tt"), "$")
        } else {
            (String::new(), "")
        };
        (
            format!("{DEFINITION}{name} {{ ({parameter}) => {{ {code} }} }}{END_OF_DEFINITION}"),
            format!("{name}!({argument})"),
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Insertion {
    pub offset: usize,
    pub text: String,
}

/// The text with the insertions made.
pub fn render(text: &str, insertions: &[Insertion]) -> String {
    let (mut woven, mut done) = (String::new(), 0);
    for insertion in insertions {
        woven.extend([&text[done..insertion.offset], " ", &insertion.text, " "]);
        done = insertion.offset;
    }
    woven + &text[done..]
}
