//! What is left alone, and why.

mod equivalent;
mod incidental;
mod repeat;
mod unviable;

use std::fmt;

use crate::site::{Edit, Site};
pub(crate) use unviable::unviable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    TestCode,
    SkippedCall,
    Logging,
    DebugOutput,
    FormatterError,
    Message,
    DebugAssertion,
    StaticAssertion,
    CapacityHint,
    DeadEnd,
    TargetCheck,
    Table,
    MacroTable,
    Equivalent,
    Repeat,
}

pub(crate) fn reason(site: &Site, edit: &Edit) -> Option<Reason> {
    incidental::reason(site, edit)
        .or_else(|| equivalent::is_equivalent(site, edit).then_some(Reason::Equivalent))
        .or_else(|| repeat::is_repeat(site, edit).then_some(Reason::Repeat))
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TestCode => "test code",
            Self::SkippedCall => "in a call that `skip_calls` names",
            Self::Logging => "logging",
            Self::DebugOutput => "`Debug` output",
            Self::FormatterError => "an error that only a formatter can raise",
            Self::Message => "a panic or assertion message",
            Self::DebugAssertion => "a debug assertion",
            Self::StaticAssertion => "an assertion that the compiler checks",
            Self::CapacityHint => "a capacity hint",
            Self::DeadEnd => "a branch that is not meant to run",
            Self::TargetCheck => "a check of the pointer width",
            Self::Table => "an entry in a table of more than 16 values",
            Self::MacroTable => "a constant in a table of macro calls",
            Self::Equivalent => "plainly equivalent",
            Self::Repeat => "repeats another mutant",
        })
    }
}
