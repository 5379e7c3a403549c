//! The outcomes of earlier runs. Each is saved as soon as it is known, on a line of its own.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::sync::Mutex;

use anyhow::{Context, Result};
use mutants_report::{MutantId, TestName};
use serde::{Deserialize, Serialize};

use super::folder::{Cache, sealed, unsealed};
use super::keys::{CacheKeys, Trace};
use super::outcome::{Outcome, Steadiness, Unbuilt};
use crate::ids::Digest;

const FILE: &str = "verdicts";
/// Another scope or branch may want its outcomes back, up to this many.
const MOST_STRANGERS: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CachedMutant {
    key: Digest,
    /// What its tests did only under the mutant.
    pub trace: Trace,
    /// Each under the key of a test or of a whole target, with the name to report.
    pub outcomes: Vec<(Digest, TestName, Outcome)>,
    /// Of a rebuilt mutant, under the key of everything.
    pub unbuilt: Option<(Digest, Unbuilt)>,
}

#[derive(Serialize, Deserialize)]
enum Line<M> {
    Mutant(MutantId, M),
    Test(Digest, Steadiness),
}

pub struct VerdictCache {
    mutants: HashMap<MutantId, CachedMutant>,
    /// By the key of each test that is not steady.
    tests: HashMap<Digest, Steadiness>,
    journal: Mutex<Box<dyn Write + Send>>,
}

impl VerdictCache {
    /// `mutants` is how many the project has. With `is_fresh`, all that was saved is forgotten.
    pub fn open(cache: &Cache, is_fresh: bool, mutants: usize) -> Result<Self> {
        let path = cache.folder.join(FILE);
        let saved = fs::read(&path).unwrap_or_default();
        let saved = String::from_utf8_lossy(&saved);
        let is_overgrown = saved.lines().count() > 4 * mutants + MOST_STRANGERS;
        let mut verdicts = Self::read(
            if is_fresh || is_overgrown { "" } else { &saved },
            std::io::sink(),
        );
        let open = || -> Result<File> {
            let lines = verdicts.mutants.len() + verdicts.tests.len();
            if saved.split_terminator('\n').count() != lines {
                let mut tidy = tempfile::NamedTempFile::new_in(&cache.folder)?;
                tidy.write_all(verdicts.text()?.as_bytes())?;
                tidy.persist(&path)?;
            }
            Ok(File::options().append(true).create(true).open(&path)?)
        };
        let journal = open().with_context(|| format!("cannot write {}", path.display()))?;
        verdicts.journal = Mutex::new(Box::new(journal));
        Ok(verdicts)
    }

    /// A last line that is cut short is the mark of a crash. Any other damage may hide a doubt
    /// about a test, so then nothing is believed.
    pub fn read(saved: &str, journal: impl Write + Send + 'static) -> Self {
        let whole = saved
            .split_inclusive('\n')
            .filter(|line| line.ends_with('\n'));
        let lines: Option<Vec<Line<CachedMutant>>> = whole.map(unsealed).collect();
        let (mut mutants, mut tests) = (HashMap::new(), HashMap::new());
        for line in lines.into_iter().flatten() {
            match line {
                Line::Mutant(id, mutant) => drop(mutants.insert(id, mutant)),
                Line::Test(key, steadiness) => drop(tests.insert(key, steadiness)),
            }
        }
        let journal = Mutex::new(Box::new(journal) as _);
        Self {
            mutants,
            tests,
            journal,
        }
    }

    /// What was read, with nothing that is outdated or cut short.
    fn text(&self) -> Result<String> {
        let tests = self
            .tests
            .iter()
            .map(|(key, steadiness)| Line::Test(*key, *steadiness));
        let mutants = self
            .mutants
            .iter()
            .map(|(id, mutant)| Line::Mutant(id.clone(), mutant));
        tests.chain(mutants).map(|line| sealed(&line)).collect()
    }

    /// The outcomes under a mutant whose key is unchanged. Each holds for a test that still has its key.
    pub fn recall(&self, id: &MutantId, own: Digest, keys: &CacheKeys) -> CachedMutant {
        let Some(cached) = self.mutants.get(id) else {
            tracing::debug!(%id, "not reused: it was never run");
            return CachedMutant::default();
        };
        if cached.key != keys.key(own, &cached.trace) {
            tracing::debug!(%id, trace = ?cached.trace, "not reused: its function, what only it ran or read, or the set-up has changed");
            return CachedMutant::default();
        }
        cached.clone()
    }

    pub fn has(&self, id: &MutantId) -> bool {
        self.mutants.contains_key(id)
    }

    /// Worth trying first, whatever has changed.
    pub fn last_killer(&self, id: &MutantId) -> Option<&TestName> {
        let mut outcomes = self.mutants.get(id)?.outcomes.iter();
        outcomes.find_map(|(_, test, outcome)| outcome.kill().and(Some(test)))
    }

    pub fn steadiness(&self, test: Digest) -> Steadiness {
        self.tests.get(&test).copied().unwrap_or_default()
    }

    pub fn save(
        &self,
        id: &MutantId,
        own: Digest,
        keys: &CacheKeys,
        mut mutant: CachedMutant,
    ) -> Result<()> {
        (mutant.trace.slots).retain(|slot| keys.functions.contains_key(slot));
        mutant.key = keys.key(own, &mutant.trace);
        self.append(&Line::Mutant(id.clone(), &mutant))
    }

    pub fn save_steadiness(&self, test: Digest, steadiness: Steadiness) -> Result<()> {
        self.append(&Line::Test(test, steadiness))
    }

    fn append(&self, line: &Line<&CachedMutant>) -> Result<()> {
        let (line, mut journal) = (
            sealed(line)?,
            self.journal.lock().expect("no holder panics"),
        );
        (journal.write_all(line.as_bytes())).context("cannot save a verdict in the cache")
    }
}
