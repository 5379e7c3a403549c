//! The text that runs a mutant under study in the place of the original.

use std::ops::Range;

use super::{Part, Wrap};
use crate::anchor::{Form, Rung};
use crate::weave::{RUNTIME, flattened};
use crate::{Mutant, Survey};

/// A narrow one, which costs rustc least, and then one around the whole body.
pub fn switches(text: &str, survey: &Survey, mutant: &Mutant, number: u32) -> Vec<Part> {
    let is_off = format!("!{RUNTIME}::probe::Role::Mutant.is_on({number})");
    let around = |bytes: &Range<usize>, [open, close]: [&str; 2], [lead, tail]: [&str; 2]| {
        let copy = flattened(&mutant.applied(text, bytes.clone()));
        Wrap::new(
            bytes.clone(),
            format!("{open} if {is_off} {{ {lead}"),
            format!("{tail} }} else {{ {lead} {copy} {tail} }} {close}"),
        )
    };
    let anchor =
        (mutant.anchor()).filter(|_| survey.rung(mutant, Rung::Narrow) == Some(Rung::Narrow));
    let narrow = anchor.and_then(|anchor| match anchor.form {
        Form::Operand => Some(around(&anchor.bytes, ["({", "})"], ["(", ")"])),
        Form::Whole => Some(around(&anchor.bytes, ["{", "}"], ["(", ")"])),
        Form::Statements => Some(around(&anchor.bytes, ["{", "}"], ["", ""])),
        Form::Guard => Some(Wrap::new(anchor.bytes.clone(), format!("if {is_off}"), "")),
        Form::Around { .. } => None,
    });
    let function = mutant
        .function
        .filter(|_| survey.rung(mutant, Rung::Body).is_some());
    let body = function.map(|it| {
        around(
            &survey.functions[it].body_around(mutant),
            ["", ""],
            ["", ""],
        )
    });
    narrow.into_iter().chain(body).map(Part::of).collect()
}
