//! The keys that decide whether an outcome is reused.
//!
//! An outcome is kept while the key of its test and the key of its mutant are both unchanged. A
//! test's key covers the test, and all that it ran and read with no mutant. A mutant's key covers
//! what its tests ran and read besides, and the foundation: all that no test can be seen to depend on.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::ids::Digest;

/// What some runs depended on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// In order.
    pub slots: Vec<u32>,
    pub files: BTreeSet<PathBuf>,
    pub unseen: Unseen,
}

/// What a run may have read without our seeing it, and is therefore taken to have read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Unseen {
    #[default]
    Nothing,
    /// The project's files other than its sources.
    Files,
    Everything,
}

/// The project as it was tested.
pub struct CacheKeys {
    pub foundation: Digest,
    /// Of all the sources.
    pub sources: Digest,
    /// Of each function that tells when it is entered, by its slot.
    pub functions: HashMap<u32, Digest>,
    /// Of the files that a trace has read or may have.
    pub files: Box<dyn Fn(&Trace) -> Digest + Sync>,
}

impl Trace {
    pub fn reaches(&self, slot: u32) -> bool {
        self.slots.binary_search(&slot).is_ok()
    }

    pub fn add_slots(&mut self, slots: impl IntoIterator<Item = u32>) {
        self.slots.extend(slots);
        self.slots.sort_unstable();
        self.slots.dedup();
    }

    pub fn add(&mut self, other: Self) {
        self.add_slots(other.slots);
        self.files.extend(other.files);
        self.unseen = self.unseen.max(other.unseen);
    }

    /// Leaves out what the other's key covers.
    pub fn subtract(&mut self, other: &Self) {
        self.slots.retain(|&slot| !other.reaches(slot));
        self.files.retain(|path| !other.files.contains(path));
        if self.unseen <= other.unseen {
            self.unseen = Unseen::Nothing;
        }
    }
}

impl CacheKeys {
    /// `own` stands for the test's name and text, or for the function that holds the mutant.
    pub fn key(&self, own: Digest, trace: &Trace) -> Digest {
        // Slots may move between runs, so their order must not count.
        let entered = trace
            .slots
            .iter()
            .filter_map(|slot| self.functions.get(slot));
        let sources = (trace.unseen == Unseen::Everything).then_some(self.sources);
        let files = (self.files)(trace);
        Digest::of((
            self.foundation,
            own,
            BTreeSet::from_iter(entered),
            sources,
            files,
        ))
    }

    /// Changes with anything in the project.
    pub fn everything(&self) -> Digest {
        let unseen = Unseen::Everything;
        self.key(
            Digest::default(),
            &Trace {
                unseen,
                ..Trace::default()
            },
        )
    }
}
