//! Ids that name a mutant by what it changes and not by where it stands.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use mutants_report::MutantId;
use serde::{Deserialize, Serialize};

/// A digest of some texts, in which their boundaries count.
pub fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part.as_ref());
    }
    hasher.finalize().to_hex()[..24].to_owned()
}

/// Hands out ids, telling equal edits apart by their order.
#[derive(Default)]
pub struct Ids {
    occurrences: HashMap<String, usize>,
}

impl Ids {
    /// `traits` describe the edit: file, function, operator, old and new text, and the code around it.
    /// White space in them does not count.
    pub fn next(&mut self, traits: &[&str]) -> MutantId {
        let edit = digest(
            traits
                .iter()
                .map(|text| text.split_whitespace().collect::<String>()),
        );
        let occurrence = self.occurrences.entry(edit.clone()).or_default();
        *occurrence += 1;
        MutantId(digest([edit, occurrence.to_string()])[..12].to_owned())
    }
}

/// Tells whether something has changed since an earlier run of this same program.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Digest(u64);

impl Digest {
    pub fn of(value: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// Enough to notice nearly every change, and too little to confirm a guess of the value.
    pub fn mark(self) -> u8 {
        self.0 as u8
    }

    pub fn of_each(values: impl IntoIterator<Item = impl Hash>) -> Self {
        values
            .into_iter()
            .fold(Self::default(), |so_far, value| Self::of((so_far, value)))
    }
}
