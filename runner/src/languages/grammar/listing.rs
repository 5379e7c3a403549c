//! The inputs and what became of them, as text and as JSON.

use anyhow::Result;
use mutants_grammar::{Coverage, Input, Inputs, Origin};
use mutants_report::{FORMAT, abridged, count, one_line};
use serde::Serialize;

use super::parser::Parsed;
use crate::terminal;

/// Origins line up after inputs of at most this many characters.
const TEXT_COLUMN: usize = 28;
const OUTPUT_SHOWN: usize = 200;

#[derive(Serialize)]
pub struct Listing {
    format: u32,
    seed: u64,
    pub inputs: Vec<Entry>,
    coverage: Coverage,
    pub capped: bool,
}

#[derive(Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub input: Input,
    /// Its name in the `--out` folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(flatten)]
    pub result: Option<Parsed>,
}

impl Entry {
    pub fn label(&self) -> &'static str {
        if self.input.valid { "valid" } else { "invalid" }
    }
}

impl Listing {
    pub fn new(inputs: Inputs, seed: u64) -> Self {
        let Inputs {
            inputs,
            coverage,
            capped,
        } = inputs;
        let entries = inputs.into_iter().map(|input| Entry {
            input,
            file: None,
            result: None,
        });
        Self {
            format: FORMAT,
            seed,
            inputs: entries.collect(),
            coverage,
            capped,
        }
    }

    pub fn derivations(&self) -> usize {
        let derived = |entry: &&Entry| matches!(entry.input.origin, Origin::Derivation { .. });
        self.inputs.iter().filter(derived).count()
    }

    pub fn faults(&self) -> impl Iterator<Item = (&Entry, &Parsed)> {
        let tried = self
            .inputs
            .iter()
            .filter_map(|entry| Some((entry, entry.result.as_ref()?)));
        tried.filter(|(_, result)| result.fault)
    }

    /// After a test only the faults are listed, and after `--out` nothing.
    pub fn print(&self, json: bool) -> Result<()> {
        let tested = self.inputs.iter().any(|entry| entry.result.is_some());
        if json {
            terminal::json(self)?;
        } else if tested {
            terminal::print(
                &self
                    .faults()
                    .map(|(entry, result)| fault(entry, result))
                    .collect::<String>(),
            )?;
        } else {
            terminal::print(&self.table())?;
        }
        let (all, valid) = (
            self.inputs.len(),
            self.inputs.iter().filter(|entry| entry.input.valid).count(),
        );
        terminal::status(
            "Inputs",
            &format!("{all}: {valid} valid, {} invalid", all - valid),
        );
        terminal::status("Coverage", &self.coverage.to_string());
        if tested {
            terminal::status(
                "Parser",
                &format!("wrong on {}", count(self.faults().count(), "input")),
            );
        }
        Ok(())
    }

    fn table(&self) -> String {
        let entries = self.inputs.iter().filter(|entry| entry.file.is_none());
        let rows: Vec<_> = entries
            .map(|entry| (entry, format!("{:?}", entry.input.text)))
            .collect();
        let widths = rows.iter().map(|(_, text)| text.chars().count());
        let width = widths
            .filter(|&width| width <= TEXT_COLUMN)
            .max()
            .unwrap_or(0);
        let lines = rows.iter().map(|(entry, text)| {
            format!(
                "{:7}  {text:width$}  {}\n",
                entry.label(),
                entry.input.origin
            )
        });
        lines.collect()
    }
}

fn fault(entry: &Entry, result: &Parsed) -> String {
    let Input { text, origin, .. } = &entry.input;
    let mut lines = format!(
        "{} the {} input {text:?}\n  {origin}\n",
        result.outcome.phrase(),
        entry.label()
    );
    for detail in [&result.note, &result.output].into_iter().flatten() {
        lines += &format!("  {}\n", abridged(&one_line(detail), OUTPUT_SHOWN));
    }
    lines
}
