//! Changes to a file's text, none of which holds a line break.

use std::ops::Range;

/// Edits at one offset apply in the order in which they were made.
#[derive(Debug, Default)]
pub(super) struct Edits(Vec<(Range<usize>, String)>);

/// An insertion whose text is not known yet.
pub(super) struct Placeholder(usize);

impl Edits {
    pub fn insert(&mut self, at: usize, text: impl AsRef<str>) {
        self.replace(at..at, text);
    }

    pub fn replace(&mut self, bytes: Range<usize>, text: impl AsRef<str>) {
        self.0.push((bytes, format!(" {} ", text.as_ref())));
    }

    pub fn reserve(&mut self, at: usize) -> Placeholder {
        self.0.push((at..at, String::new()));
        Placeholder(self.0.len() - 1)
    }

    pub fn fill(&mut self, placeholder: Placeholder, text: String) {
        self.0[placeholder.0].1 = text;
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn apply(&mut self, original: &str) -> String {
        self.0.sort_by_key(|(bytes, _)| bytes.start);
        mutants_engine::spliced(original, 0..original.len(), self.0.iter().cloned())
    }

    /// Maps an offset in the text that `apply` returned to the original.
    pub fn original_offset(&self, mut offset: usize) -> usize {
        for (bytes, new) in &self.0 {
            if offset < bytes.start + new.len() {
                return offset.min(bytes.start);
            }
            offset = offset - new.len() + bytes.len();
        }
        offset
    }
}
