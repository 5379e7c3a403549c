//! The project, its sources and its cache.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use once_cell::sync::OnceCell;

use super::optimiser::Optimiser;
use super::profile;
use super::shadow::Shadow;
use super::stand_in::Unused;
use super::toolchain::Toolchain;
use super::untested::Untested;
use crate::cache::Cache;
use crate::discover::{Families, Family, Fingerprints, FunctionAt, MutantAt, Project, SourceFile};

/// All that stays the same during a run.
pub struct Context {
    pub project: Project,
    pub sources: Vec<SourceFile>,
    pub prints: Fingerprints,
    families: Families,
    pub toolchain: Toolchain,
    pub cache: Cache,
    pub optimiser: Optimiser,
    pub untested: Untested,
    pub(super) unused: Unused,
    pub(super) takes_users_dependencies: AtomicBool,
    pub(super) first_shadow: OnceCell<Shadow>,
    /// The first build folder of this run that has the switches' runtime.
    pub(super) first_runtime: OnceCell<PathBuf>,
}

impl Context {
    /// Waits for any other run in the workspace.
    pub fn new(project: Project, sources: Vec<SourceFile>) -> Result<Self> {
        let (toolchain, cache) = (Toolchain::of(&project)?, Cache::open(&project.root)?);
        Ok(Self {
            prints: Fingerprints::of(&sources),
            families: Families::of(&sources),
            optimiser: Optimiser::new(&project, &cache),
            project,
            sources,
            toolchain,
            cache,
            untested: Untested::default(),
            unused: Unused::default(),
            takes_users_dependencies: true.into(),
            first_shadow: OnceCell::new(),
            first_runtime: OnceCell::new(),
        })
    }

    /// The sources in which something may be inserted, each with its index.
    pub fn laid(&self) -> impl Iterator<Item = (usize, &SourceFile)> {
        (self.sources.iter().enumerate()).filter(|(_, source)| source.is_laid())
    }

    /// The sources whose mutants are of interest, each with its index.
    pub fn products(&self) -> impl Iterator<Item = (usize, &SourceFile)> {
        (self.sources.iter().enumerate()).filter(|(_, source)| source.is_product())
    }

    /// The functions in those.
    pub fn functions(&self) -> impl Iterator<Item = FunctionAt> {
        self.products().flat_map(|(file, source)| {
            (0..source.survey.functions.len()).map(move |index| FunctionAt { file, index })
        })
    }

    /// The functions that may get a switch for a mutant: its own, or those that use its constant.
    pub fn hosts(&self, mutant: MutantAt) -> Vec<FunctionAt> {
        match self.family(mutant) {
            Some(family) => family.functions.clone(),
            None => Vec::from_iter(mutant.function(&self.sources)),
        }
    }

    /// For the mutant of a constant.
    pub fn family(&self, mutant: MutantAt) -> Option<&Family> {
        self.families.named(&mutant.constant(&self.sources)?.name)
    }

    /// After a failure with no mutant: builds more as `cargo test` does. False if nothing is left to try.
    pub fn forgo_a_shortcut(&self) -> Result<bool> {
        if self.optimiser.give_up(&self.cache)?
            || self.untested.build_too()
            || self.unused.build_too()
        {
            return Ok(true);
        }
        // A build script may have left files outside its folder, or paths inside it.
        self.takes_users_dependencies.store(false, Relaxed);
        profile::remove_users(&self.cache.folder)
    }

    /// Such a cargo does not get the flags that ours has.
    pub fn may_start_cargo(&self) -> bool {
        ["\"CARGO\"", "\"cargo\"", "escargot"]
            .iter()
            .any(|word| self.mentions(word))
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.sources.iter().any(|file| file.text.contains(word))
    }

    /// What an earlier run left under this name, unless it is to be ignored.
    pub fn recall<T: serde::de::DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.cache.read(name).filter(|_| !self.project.config.fresh)
    }
}
