//! What the verdicts of a run rest on, kept so that the next run can say why it drops some.

use std::collections::BTreeMap;

use anyhow::Result;
use mutants_report::some_of;
use serde::{Deserialize, Serialize};

use super::environment::Environment;
use super::folder::Cache;
use crate::ids::Digest;

const MEMORY: &str = "basis";
const VARIABLES_NAMED: usize = 3;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Basis {
    /// Those that count for every test, and those that count for a test which starts a program.
    pub variables: [Variables; 2],
    pub flags: Digest,
    pub build: Digest,
    /// Of the code outside function bodies.
    pub shape: Digest,
    pub sources: Digest,
}

/// A value may be a secret, so only a few bits of its digest are kept.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Variables(BTreeMap<String, u8>);

impl Variables {
    pub fn of(environment: &Environment, by_a_program: bool) -> Self {
        let marks = environment.read(by_a_program);
        Self(marks.map(|(name, it)| (name.clone(), it.mark())).collect())
    }

    fn changes_from(&self, last: &Self) -> Option<String> {
        let new = self.0.keys().filter(|name| !last.0.contains_key(*name));
        let old = last.0.iter();
        let changed =
            old.filter_map(|(name, mark)| (self.0.get(name) != Some(mark)).then_some(name));
        let names = Vec::from_iter(changed.chain(new));
        (!names.is_empty()).then(|| some_of(&names, VARIABLES_NAMED))
    }
}

impl Basis {
    /// Takes the place of the last run's, and says what has changed since. None if that run was
    /// by another build of this program, or there was none.
    pub fn replace(&self, cache: &Cache) -> Result<Option<String>> {
        let last: Option<Self> = cache.read(MEMORY);
        cache.write(MEMORY, self)?;
        Ok(last.map(|last| self.change_from(&last)))
    }

    pub fn is_in(cache: &Cache) -> bool {
        cache.folder.join(MEMORY).exists()
    }

    fn change_from(&self, last: &Self) -> String {
        let [for_all, for_programs] =
            [0, 1].map(|it| self.variables[it].changes_from(&last.variables[it]));
        // Other code may read other variables, with no value changed.
        let for_all = for_all.filter(|_| for_programs.is_some());
        match (for_all, for_programs) {
            (Some(names), _) => {
                format!("the environment has changed in {names}, which a test may read")
            }
            _ if self.flags != last.flags => {
                "the flags, limits or settings for the tests have changed".into()
            }
            _ if self.shape != last.shape => "code outside function bodies has changed".into(),
            _ if self.build != last.build => {
                "the packages, features, dependencies or toolchain have changed".into()
            }
            _ if self.sources != last.sources => {
                "tests, or functions that they run, have changed".into()
            }
            (_, Some(names)) => format!(
                "a file that their tests read has changed, or these start a program that may read {names}"
            ),
            _ => "a file that their tests read has changed, or a test has come into doubt".into(),
        }
    }
}
