//! How an edit is put behind a switch.
//!
//! Weaving only inserts text, and no line break. The original stays in the first branch, where it
//! drives inference. Each mutant is an edited copy inside a local macro, the tag, whose name rustc
//! reports with any error in it.

mod copy;
mod inserter;
mod variants;
mod watch;

use std::collections::BTreeMap;

pub use mutants_plan::{PLANS_VARIABLE, RUNTIME, plan_path};

pub use crate::anchor::Rung;
use crate::{Lines, spliced};
use copy::DOLLAR;
pub(crate) use copy::flattened;
pub use inserter::weave;
pub use variants::Variant;
pub use watch::Watching;

const TAG_PREFIX: &str = "__mutant_";
const DEFINITION: &str = "macro_rules! ";
/// Stops a search backwards for [`TAG_PREFIX`].
const END_OF_DEFINITION: &str = "/*__mutant_*/";

/// The `cfg` of a build whose lints are capped, in which a probe may trip one that is denied.
pub const CAPPED: &str = "__mutants_capped";

/// Each frame in a macro names a variable that begins so. None is ever set, but rustc lists those
/// that it looks up, which shows what was expanded.
const EXPANSION_PREFIX: &str = "CARGO_MUTATE_EXPANDED_";

/// The slot of the frame that a line of that list stands for.
pub fn expanded_frame(line: &str) -> Option<u32> {
    line.split_once(EXPANSION_PREFIX)?.1.trim().parse().ok()
}

/// The switch of a mutant in a function.
#[derive(Clone, Copy, Debug)]
pub struct PlannedSwitch {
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
    pub switches: Vec<PlannedSwitch>,
    /// The mutants of constants, of this file or another, that have a part in it.
    pub variants: Vec<Variant>,
    /// Rustc is to compare each mutated constant with the original.
    pub compares_constants: bool,
    pub watching: Watching,
    /// The text is for an optimised build.
    pub is_optimised: bool,
}

/// The local macro that an error in inserted code is found in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    /// The copy behind the switch with this slot.
    Switch(u32),
    /// The value of the mutated constant with this slot.
    Value(u32),
    /// A check that fails if a mutated constant keeps its value, and warns with a digest of that.
    SameValue(u32),
}

impl Tag {
    /// `name` is as rustc reports it, with the `!`.
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.strip_suffix('!')?;
        let number = name.rsplit_once('_')?.1.parse().ok()?;
        let tags = [Self::Switch, Self::Value, Self::SameValue].map(|tag| tag(number));
        tags.into_iter().find(|tag| tag.name() == name)
    }

    fn name(self) -> String {
        match self {
            Self::Switch(slot) => format!("{TAG_PREFIX}switch_{slot}"),
            Self::Value(number) => format!("{TAG_PREFIX}value_{number}"),
            Self::SameValue(number) => format!("{TAG_PREFIX}same_{number}"),
        }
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

    /// Where no macro can be defined, a comment like a definition lets [`defined_at`](Self::defined_at) find an item.
    fn marking(self, item: &str) -> String {
        format!(
            "/*{DEFINITION}{} */ {item} {END_OF_DEFINITION}",
            self.name()
        )
    }

    /// The macro that stands for `code`, and a call of it.
    fn defined_as(self, code: &str) -> (String, String) {
        let name = self.name();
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
    let pieces = insertions.iter();
    let pieces = pieces.map(|piece| (piece.offset..piece.offset, format!(" {} ", piece.text)));
    spliced(text, 0..text.len(), pieces)
}

/// The plan from which `#[mutate]` makes the insertions.
pub fn write_down(text: &str, insertions: &[Insertion]) -> String {
    let lines = Lines::of(text);
    let entry = |insertion: &Insertion| {
        let line = lines.line(insertion.offset);
        let column = lines.column(text, insertion.offset) - 1;
        format!("{line} {column} {}\n", insertion.text)
    };
    insertions.iter().map(entry).collect()
}
