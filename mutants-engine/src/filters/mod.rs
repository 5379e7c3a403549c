//! What is left alone, and why.

mod equivalent;
mod incidental;

use std::fmt;

use crate::site::{Edit, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    TestCode,
    Logging,
    Message,
    DebugAssertion,
    CapacityHint,
    Table,
    Equivalent,
    Repeat,
}

pub(crate) fn reason(site: &Site, edit: &Edit) -> Option<Reason> {
    incidental::reason(site).or_else(|| equivalent::reason(site, edit))
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TestCode => "test code",
            Self::Logging => "logging",
            Self::Message => "a panic or assertion message",
            Self::DebugAssertion => "a debug assertion",
            Self::CapacityHint => "a capacity hint",
            Self::Table => "an entry in a table of more than 16 values",
            Self::Equivalent => "plainly equivalent",
            Self::Repeat => "repeats another mutant",
        })
    }
}
