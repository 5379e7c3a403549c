//! What tests did under each mutant in earlier runs, and whether that still holds.
//!
//! An outcome is kept while the test's signature and the mutant's basis are unchanged. The signature
//! covers the test and all that it ran and read with no mutant. The basis covers what it ran and read
//! only under the mutant, and the foundation: all that no test can be seen to depend on.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use mutants_report::{MutantId, TestName};
use serde::{Deserialize, Serialize};

use super::rebuilt::Target;
use super::{Court, Findings, Outcome, Ruling};
use crate::discover::{Catalog, FunctionAt, MutantAt};
use crate::ids::Digest;
use crate::weaving::Switch;
use crate::workshop::{Context, Units};

const FILE: &str = "verdicts";

#[derive(Default, Serialize, Deserialize)]
pub struct Archive {
    pub switched: HashMap<MutantId, Evidence>,
    pub rebuilt: HashMap<MutantId, Dossier>,
}

/// The verdict of a rebuilt mutant. Once anything has changed, only its proofs can still hold.
#[derive(Clone, Serialize, Deserialize)]
pub struct Dossier {
    pub basis: Digest,
    pub ruling: Ruling,
    pub proofs: Vec<Proof>,
}

/// That a whole target passed under a rebuilt mutant, or that one of its tests killed it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Proof {
    basis: Digest,
    entered: BTreeSet<u32>,
    /// With the signature of the test.
    kill: Option<(Digest, Outcome)>,
}

#[derive(Serialize, Deserialize)]
pub struct Evidence {
    pub last_killer: Option<TestName>,
    basis: Digest,
    strayed_to: BTreeSet<u32>,
    also_read: BTreeSet<PathBuf>,
    /// By the signature of each test.
    outcomes: Vec<(Digest, Outcome)>,
}

/// The state of the project, in the terms that evidence rests on.
pub struct Present<'a> {
    pub everything: Digest,
    court: &'a Court<'a>,
    frames: HashMap<u32, FunctionAt>,
    foundation: Digest,
    signatures: Vec<Digest>,
}

impl Archive {
    pub fn open(context: &Context) -> Self {
        context.recall(FILE).unwrap_or_default()
    }

    pub fn save(mut self, context: &Context, catalog: &Catalog) -> Result<()> {
        // Another scope or branch may want its evidence back, up to a point.
        if self.switched.len() + self.rebuilt.len() > 3 * catalog.entries.len() + 10_000 {
            let current: HashSet<_> = catalog
                .entries
                .iter()
                .map(|entry| &entry.mutant.id)
                .collect();
            self.switched.retain(|id, _| current.contains(id));
            self.rebuilt.retain(|id, _| current.contains(id));
        }
        context.cache.write(FILE, &self)
    }
}

impl<'a> Present<'a> {
    pub fn new(court: &'a Court<'a>, units: &Units, frames: HashMap<u32, FunctionAt>) -> Self {
        let Context {
            project,
            sources,
            prints,
            ..
        } = court.context;
        let framed: HashSet<_> = frames.values().collect();
        let products = sources
            .iter()
            .enumerate()
            .filter(|(_, source)| source.is_product());
        let functions = products.flat_map(|(file, source)| {
            (0..source.survey.functions.len()).map(move |index| FunctionAt { file, index })
        });
        let unwatched = Digest::of_each(
            functions
                .filter(|function| !framed.contains(function))
                .map(|function| prints.function(function)),
        );
        let unlisted = prints.tests_besides(
            court
                .suite
                .tests
                .iter()
                .flat_map(|test| test.libtest_name()),
        );
        let limits = (
            project.args.limits.timeout,
            project.args.limits.memory_limit,
        );
        let foundation = Digest::of((
            prints.shape,
            unwatched,
            unlisted,
            units.externals,
            court.inputs.settings,
            limits,
        ));
        let mut present = Self {
            everything: Digest::default(),
            court,
            frames,
            foundation,
            signatures: Vec::new(),
        };
        present.signatures = (0..court.suite.tests.len())
            .map(|test| present.signature(test))
            .collect();
        let reads: BTreeSet<_> = court
            .suite
            .baselines
            .iter()
            .flat_map(|baseline| &baseline.reads)
            .collect();
        let judges = (
            project.args.matrix,
            project.args.cargo.test_workspace,
            &project.args.cargo.test_package,
        );
        present.everything = Digest::of((
            foundation,
            prints.everything,
            court.inputs.digest(reads),
            judges,
        ));
        present
    }

    /// The slots of the library functions that may end their process with success.
    pub fn exits(&self) -> Vec<u32> {
        let sources = &self.court.context.sources;
        let exits = |function: &FunctionAt| {
            let file = &sources[function.file];
            let mut calls = file.text[function.get(sources).content.clone()]
                .split("exit(")
                .skip(1);
            let is_program = file.path.ends_with("main.rs") || file.name.contains("src/bin/");
            !is_program
                && calls.any(|rest| !rest.starts_with(|first| matches!(first, '1'..='9' | ')')))
        };
        let exiting = self.frames.iter().filter(|(_, function)| exits(function));
        exiting.map(|(slot, _)| *slot).collect()
    }

    /// What is still known of these tests.
    pub fn recall(&self, evidence: &Evidence, switches: &[Switch], tests: &[usize]) -> Findings {
        if evidence.basis != self.basis(switches, &evidence.strayed_to, &evidence.also_read) {
            return Findings::default();
        }
        let known: HashMap<_, _> = evidence
            .outcomes
            .iter()
            .map(|(signature, outcome)| (signature, outcome))
            .collect();
        let experience = self.court.experience();
        let trusted = tests.iter().filter(|test| !experience.flaky.contains(test));
        Findings {
            outcomes: trusted
                .filter_map(|&test| Some((test, (*known.get(&self.signatures[test])?).clone())))
                .collect(),
            strayed_to: evidence.strayed_to.clone(),
            also_read: evidence.also_read.clone(),
        }
    }

    pub fn evidence(&self, switches: &[Switch], mut findings: Findings) -> Evidence {
        findings
            .strayed_to
            .retain(|slot| self.frames.contains_key(slot));
        let killer = findings
            .outcomes
            .iter()
            .find(|(_, outcome)| outcome.kill().is_some());
        let last_killer = killer.map(|(test, _)| self.court.name(*test));
        let certain = findings
            .outcomes
            .into_iter()
            .filter(|(_, outcome)| !matches!(outcome, Outcome::Doubtful));
        Evidence {
            last_killer,
            basis: self.basis(switches, &findings.strayed_to, &findings.also_read),
            outcomes: certain
                .map(|(test, outcome)| (self.signatures[test], outcome))
                .collect(),
            strayed_to: findings.strayed_to,
            also_read: findings.also_read,
        }
    }

    pub fn proof(
        &self,
        mutant: MutantAt,
        target: &Target,
        entered: BTreeSet<u32>,
        kill: Option<(usize, Outcome)>,
    ) -> Proof {
        let killer = kill.as_ref().map(|(test, _)| *test);
        Proof {
            basis: self.proof_basis(mutant, target, &entered, killer),
            entered,
            kill: kill.map(|(test, outcome)| (self.signatures[test], outcome)),
        }
    }

    /// If the proof is about this target and still holds: the kill that it shows, if any.
    pub fn accept(
        &self,
        proof: &Proof,
        mutant: MutantAt,
        target: &Target,
    ) -> Option<Option<(TestName, Outcome)>> {
        let kill = match &proof.kill {
            Some(_) if self.court.context.project.args.matrix => return None,
            Some((signature, outcome)) => Some((
                *target
                    .tests
                    .iter()
                    .find(|&&test| self.signatures[test] == *signature)?,
                outcome,
            )),
            None => None,
        };
        let killer = kill.map(|(test, _)| test);
        let is_trusted = killer.is_none_or(|test| !self.court.experience().flaky.contains(&test));
        (is_trusted && proof.basis == self.proof_basis(mutant, target, &proof.entered, killer))
            .then(|| kill.map(|(test, outcome)| (self.court.name(test), outcome.clone())))
    }

    fn proof_basis(
        &self,
        mutant: MutantAt,
        target: &Target,
        entered: &BTreeSet<u32>,
        killer: Option<usize>,
    ) -> Digest {
        let Court {
            context,
            suite,
            inputs,
            invocations,
            ..
        } = self.court;
        let tests = if killer.is_some() {
            killer.as_slice()
        } else {
            &target.tests
        };
        let signatures: BTreeSet<Digest> =
            tests.iter().map(|&test| self.signatures[test]).collect();
        // What such tests read under the mutant was not watched.
        let reads_project = tests
            .iter()
            .flat_map(|&test| &suite.baselines[test].reads)
            .any(|path| inputs.is_in_project(path));
        let own = mutant
            .function(&context.sources)
            .map(|function| context.prints.function(function));
        let invocation = &invocations[target.invocation];
        let identity = (invocation.package, invocation.kind, &invocation.target);
        Digest::of((
            self.foundation,
            own,
            identity,
            signatures,
            self.functions(entered),
            reads_project.then_some(self.everything),
        ))
    }

    fn basis(
        &self,
        switches: &[Switch],
        strayed_to: &BTreeSet<u32>,
        also_read: &BTreeSet<PathBuf>,
    ) -> Digest {
        let frames = switches
            .iter()
            .map(|switch| &switch.frame)
            .chain(strayed_to);
        Digest::of((
            self.foundation,
            self.functions(frames),
            self.court.inputs.digest(also_read),
        ))
    }

    fn signature(&self, index: usize) -> Digest {
        let Court {
            suite,
            context,
            invocations,
            inputs,
            ..
        } = self.court;
        let (test, baseline) = (&suite.tests[index], &suite.baselines[index]);
        let origin = test.origin(&context.project, invocations);
        let text = test.libtest_name().map(|name| context.prints.test(name));
        let unknowns =
            (baseline.is_opaque || test.bare_name.is_none()).then_some(context.prints.everything);
        let identity = (
            origin.package,
            origin.kind,
            origin.target,
            suite.steady_name(index),
        );
        Digest::of((
            identity,
            text,
            unknowns,
            self.functions(&baseline.reached),
            inputs.digest(&baseline.reads),
        ))
    }

    /// Slots may move between runs, so their order must not count.
    fn functions<'s>(&self, slots: impl IntoIterator<Item = &'s u32>) -> Digest {
        let functions: BTreeSet<_> = slots
            .into_iter()
            .filter_map(|slot| self.frames.get(slot))
            .collect();
        Digest::of_each(
            functions
                .into_iter()
                .map(|function| self.court.context.prints.function(*function)),
        )
    }
}
