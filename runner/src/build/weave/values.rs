//! The values of mutated constants, as rustc's warnings show them.

use std::collections::HashMap;

use cargo_metadata::diagnostic::Diagnostic;
use mutants_engine::weave::Tag;

use super::origin::Locator;
use crate::discover::{MutantAt, SourceFile};

const BEFORE_DIGEST: &str = "the length is 0 but the index is ";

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
            if let Some(digest) = digest(warning)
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

/// Such a warning is of the probe's making, and no fault of the mutant.
pub fn shows_a_value(warning: &Diagnostic) -> bool {
    digest(warning).is_some()
}

fn digest(warning: &Diagnostic) -> Option<u64> {
    let span = warning.spans.first()?;
    let tag = Tag::parse(&span.expansion.as_ref()?.macro_decl_name)?;
    let (_, digest) = span.label.as_ref()?.split_once(BEFORE_DIGEST)?;
    digest
        .parse()
        .ok()
        .filter(|_| matches!(tag, Tag::SameValue(_)))
}
