//! What analyses add to a report, in a form that any output can show without knowing them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::MutantId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Analysis {
    /// The command or flag that made it, such as `mcdc`.
    pub kind: String,
    pub title: String,
    /// A sentence each.
    pub summary: Vec<String>,
    pub tables: Vec<Table>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Table {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    pub cells: Vec<String>,
    /// Where the HTML page goes from this row. The terminal shows only the cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Link {
    Line { file: String, line: usize },
    Mutant(MutantId),
}

/// Where the chain from a site to a failing test broke.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Why {
    pub reason: Reason,
    /// What happened, and what test to write.
    pub advice: String,
    /// Values seen at the site, such as `3 < 5`.
    pub samples: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Unreached,
    NotInfected,
    NotPropagated,
    Unchecked,
    /// The value at the site changed, and the function's result cannot be compared.
    Infected,
    #[default]
    Unknown,
}

impl Reason {
    /// In the order of the chain.
    pub const ALL: [Self; 6] = [
        Self::Unreached,
        Self::NotInfected,
        Self::NotPropagated,
        Self::Unchecked,
        Self::Infected,
        Self::Unknown,
    ];

    /// For a reader who does not know the terms.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Unreached => "no test gets there",
            Self::NotInfected => "both forms always gave the same value",
            Self::NotPropagated => "the value changed, the function's result did not",
            Self::Unchecked => "the result changed, and no test checks it",
            Self::Infected => "the value changed, and the result cannot be compared",
            Self::Unknown => "the two forms cannot be compared",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Analysis {
    /// With at most this many rows in each table.
    pub fn abridged(&self, rows: usize) -> Self {
        let mut short = self.clone();
        for table in short.tables.iter_mut().filter(|t| t.rows.len() > rows) {
            table.title += &format!(" ({rows} of {}; the HTML report has all)", table.rows.len());
            table.rows.truncate(rows);
        }
        short
    }
}

impl Table {
    pub fn new(title: &str, columns: &[&str], rows: impl IntoIterator<Item = Row>) -> Self {
        Self {
            title: title.to_owned(),
            columns: columns.iter().map(ToString::to_string).collect(),
            rows: rows.into_iter().collect(),
        }
    }
}

impl Row {
    pub fn new(cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            cells: cells.into_iter().map(Into::into).collect(),
            link: None,
        }
    }

    pub fn linked(self, link: Link) -> Self {
        let link = Some(link);
        Self { link, ..self }
    }
}
