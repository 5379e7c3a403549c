//! The values of mutated constants, as rustc's warnings show them.

use std::collections::HashMap;

use cargo_metadata::diagnostic::Diagnostic;

use super::origin::Locator;
use crate::build::diagnostics;
use crate::discover::{MutantAt, SourceFile};

/// Mutants that give one constant the same value make the same program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ConstantValue {
    file: usize,
    constant: usize,
    digest: u64,
}

/// None for a mutant whose value differs between the crates that hold it.
pub struct ConstantValues(HashMap<MutantAt, Option<u64>>);

impl ConstantValues {
    pub fn new(warnings: &[Diagnostic], locator: &mut Locator) -> Self {
        let mut digests = HashMap::new();
        for warning in warnings {
            if let Some(digest) = diagnostics::shown_digest(warning)
                && let Some((mutant, _)) = locator.origin(warning).inside
            {
                let known = digests.entry(mutant).or_insert(Some(digest));
                known.take_if(|known| *known != digest);
            }
        }
        Self(digests)
    }

    pub fn of(&self, sources: &[SourceFile], mutant: MutantAt) -> Option<ConstantValue> {
        Some(ConstantValue {
            file: mutant.file,
            constant: mutant.get(sources).constant?,
            digest: (*self.0.get(&mutant)?)?,
        })
    }
}
