//! Ids that name a mutant by what it changes and not by where it stands.

use std::collections::HashMap;

use mutants_report::MutantId;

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
