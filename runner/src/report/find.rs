//! A mutant by the start of its id.

use anyhow::{Result, bail};
use mutants_report::{Mutant, one_line};

use crate::exit::Failure;

const CANDIDATES_NAMED: usize = 10;

pub fn knows(mutants: &[Mutant], prefix: &str) -> bool {
    let lowercase = prefix.to_ascii_lowercase();
    mutants.iter().any(|it| it.id.0.starts_with(&lowercase))
}

/// The one mutant whose id starts with `prefix`.
pub fn find<'a>(mutants: impl IntoIterator<Item = &'a Mutant>, prefix: &str) -> Result<&'a Mutant> {
    let lowercase = prefix.to_ascii_lowercase();
    let mutants = mutants.into_iter();
    let found: Vec<&Mutant> = mutants
        .filter(|mutant| mutant.id.0.starts_with(&lowercase))
        .collect();
    bail!(Failure::Usage(match found[..] {
        [mutant] => return Ok(mutant),
        [] => format!(
            "the last run has no mutant whose id starts with `{prefix}`; ids stand in brackets in its output, and in report.json"
        ),
        _ => {
            let shown = found.iter().take(CANDIDATES_NAMED);
            let lines: String = shown
                .map(|mutant| format!("\n  {} {}", mutant.id, one_line(&mutant.name)))
                .collect();
            format!(
                "{} ids start with `{prefix}`; give more of one:{lines}",
                found.len()
            )
        }
    }))
}
