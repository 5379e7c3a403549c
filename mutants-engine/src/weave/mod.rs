//! How an edit is put behind a switch.
//!
//! Weaving only inserts text, and no line break. The original stays in the first branch, where it
//! drives inference. Each mutant is an edited copy inside a local macro, the tag, whose name rustc
//! reports with any error in it.

mod anchor;
mod copy;
pub mod splice;
mod temporaries;

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use crate::{Mutant, Survey};
use anchor::Form;
pub(crate) use anchor::{Anchor, anchor};
use copy::flattened;
pub(crate) use copy::leaves;

/// The name under which woven code knows the runtime.
pub const RUNTIME: &str = "__mutants";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rung {
    /// A switch at the expression, or at the least that must be switched with it.
    Narrow,
    /// A switch around the function's whole body.
    Body,
}

/// A place between statements.
#[derive(Clone, Copy, Debug)]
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

/// What to weave in one file. Indices are those of its [`Survey`].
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
            .strip_prefix("__mutant_")?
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

    /// A block that evaluates `code`, which is one expression.
    fn around(self, code: &str) -> String {
        let name = match self {
            Self::Switch(slot) => format!("__mutant_switch_{slot}"),
            Self::Value(number) => format!("__mutant_value_{number}"),
            Self::SameValue(number) => format!("__mutant_same_{number}"),
        };
        format!("{{ macro_rules! {name} {{ () => {{ {code} }} }} {name}!() }}")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Insertion {
    pub offset: usize,
    pub text: String,
}

/// Sorted by offset.
pub fn weave(text: &str, survey: &Survey, plan: &Plan) -> Vec<Insertion> {
    let mut loom = Loom {
        text,
        survey,
        plan,
        pieces: Vec::new(),
    };
    for (&index, slot) in &plan.frames {
        let function = &survey.functions[index];
        // In an async function a variable would be part of the future.
        let binding = if function.is_async { "" } else { "let __on = " };
        let prologue = format!("extern crate {RUNTIME}; {binding}{RUNTIME}::enter({slot});");
        loom.pieces.push((function.content.start, -1, prologue));
        for turn in &function.loops {
            loom.mark(*turn, format!("{RUNTIME}::step();"));
        }
    }
    let mut switches: HashMap<(usize, Anchor), Vec<Placement>> = HashMap::new();
    for &placement in &plan.placements {
        switches
            .entry((placement.function, loom.anchor_of(placement)))
            .or_default()
            .push(placement);
    }
    for ((function, anchor), placements) in &switches {
        loom.switch(*function, anchor, placements);
    }
    for &(mutant, number) in &plan.probes {
        loom.probe(&survey.mutants[mutant], number);
    }
    loom.pieces.sort();
    loom.pieces
        .into_iter()
        .map(|(offset, _, text)| Insertion { offset, text })
        .collect()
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

struct Loom<'a> {
    text: &'a str,
    survey: &'a Survey,
    plan: &'a Plan,
    /// Offset, order at that offset, and text. What closes comes first, innermost first; then what opens.
    pieces: Vec<(usize, isize, String)>,
}

impl Loom<'_> {
    fn mark(&mut self, marker: Marker, statement: String) {
        self.pieces
            .push((marker.offset, 2 * marker.depth as isize, statement));
    }

    fn anchor_of(&self, placement: Placement) -> Anchor {
        match (
            &self.survey.mutants[placement.mutant].anchor,
            placement.rung,
        ) {
            (Some(anchor), Rung::Narrow) => anchor.clone(),
            _ => Anchor {
                bytes: self.survey.functions[placement.function].content.clone(),
                form: Form::Statements,
                depth: 0,
                is_in_closure: false,
                is_sealed: true,
            },
        }
    }

    fn switch(&mut self, function: usize, anchor: &Anchor, placements: &[Placement]) {
        let frame = self.plan.frames[&function];
        let armed = match self.survey.functions[function].is_async || anchor.is_in_closure {
            true => format!("{RUNTIME}::enter({frame})"),
            false => "__on".to_owned(),
        };
        let mask = placements
            .iter()
            .fold(0u64, |mask, p| mask | 1 << ((p.slot - frame) % 64));
        // A switch that encloses the mutant's statement runs more often than that, so a marker records the reach.
        let (mut reached_here, mut marked_inside) = (Vec::new(), String::new());
        for placement in placements {
            let slot = placement.slot;
            match self.survey.mutants[placement.mutant]
                .marker
                .filter(|marker| marker.depth > anchor.depth)
            {
                Some(marker) => {
                    self.mark(
                        marker,
                        format!("if {armed} != 0 {{ {RUNTIME}::reach(&[{slot}]); }}"),
                    );
                    let _ = write!(marked_inside, " && !{RUNTIME}::on({slot})");
                }
                None => reached_here.push(slot),
            }
        }
        let off = format!(
            "if {armed} & {mask} == 0 || !{RUNTIME}::any(&{reached_here:?}){marked_inside}"
        );
        let (outer, inner) = match anchor.form {
            Form::Guard => return self.pieces.push((anchor.bytes.start, 0, off)),
            Form::Operand => (("(", ")"), ("(", ")")),
            Form::Whole => (("", ""), ("(", ")")),
            Form::Statements => (("", ""), ("", "")),
        };
        let mut closing = format!("{} }}", inner.1);
        for (index, placement) in placements.iter().enumerate() {
            let copy = flattened(&self.copy(&self.survey.mutants[placement.mutant], anchor));
            let code = if inner.0.is_empty() {
                format!("{{ {copy} }}")
            } else {
                format!("({copy})")
            };
            let test = if index + 1 < placements.len() {
                format!("if {RUNTIME}::on({})", placement.slot)
            } else {
                String::new()
            };
            let _ = write!(
                closing,
                " else {test} {}",
                Tag::Switch(placement.slot).around(&code)
            );
        }
        let depth = anchor.depth as isize;
        self.pieces.push((
            anchor.bytes.start,
            2 * depth + 1,
            format!("{}{off} {{ {}", outer.0, inner.0),
        ));
        self.pieces
            .push((anchor.bytes.end, -2 - depth, closing + outer.1));
    }

    fn copy(&self, mutant: &Mutant, anchor: &Anchor) -> String {
        match mutant.constant.map(|index| &self.survey.constants[index]) {
            Some(constant) => format!(
                "const {}: {} = {}; {}",
                constant.name,
                &self.text[constant.ty.clone()],
                mutant.applied(self.text, constant.value.clone()),
                &self.text[anchor.bytes.clone()],
            ),
            None => mutant.applied(self.text, anchor.bytes.clone()),
        }
    }

    fn probe(&mut self, mutant: &Mutant, number: u32) {
        let Some(constant) = mutant.constant.map(|index| &self.survey.constants[index]) else {
            return;
        };
        let value = format!(
            "({})",
            flattened(&mutant.applied(self.text, constant.value.clone()))
        );
        let comparison = format!("[()][(__VALUE == {}) as usize]", constant.name);
        let probe = format!(
            "#[cfg(all({}))] const _: () = {{ const __VALUE: {} = {}; {} }};",
            flattened(&mutant.cfgs.join(", ")),
            flattened(&self.text[constant.ty.clone()]),
            Tag::Value(number).around(&value),
            if constant.is_comparable {
                Tag::SameValue(number).around(&comparison)
            } else {
                String::new()
            },
        );
        self.pieces.push((constant.bytes.end, 0, probe));
    }
}
