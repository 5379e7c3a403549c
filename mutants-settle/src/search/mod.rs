//! Looks for inputs under which a mutant gives something else than the original.

mod corpus;
mod exchange;
mod explore;
mod generate;
mod literals;
mod refine;
mod shrink;
mod trials;

use std::time::Duration;

use crate::driver::protocol::{self, Expected};
use crate::input::Call;
use crate::interface::Interface;
use crate::seeds::{Literals, Seeds};
use crate::vocabulary::Vocabulary;
use crate::writing::{self, Test};
use exchange::Answer;
pub use exchange::{LONGEST_REQUEST, Program};
use explore::Explored;
use trials::Trials;

/// A mutant to look for. Those that are near each other in the code should be neighbours here.
pub struct Target {
    /// What turns it on. One with no switch only lends its literals, and asks for samples.
    pub slots: Vec<u32>,
    /// Those of its own edit, and those of its function.
    pub literals: [Literals; 2],
}

pub struct Search<'a> {
    pub interface: &'a Interface,
    pub targets: &'a [Target],
    pub seeds: &'a Seeds,
    /// Of the whole crate.
    pub literals: &'a Literals,
    pub budget: Duration,
    pub seed: u64,
    /// How many requests to make at once.
    pub jobs: usize,
}

/// What the search did for one mutant.
#[derive(Clone, Debug, Default)]
pub struct Effort {
    pub reached: u64,
    pub infected: u64,
    pub ran_away: u64,
    /// It brought the program down so often that it was given up.
    pub crashed: bool,
}

#[derive(Default)]
pub struct Findings {
    /// Each with the targets that it is to catch. None has two tests.
    pub tests: Vec<(Test, Vec<usize>)>,
    /// Tests of varied inputs, shortest first, to try on edits that have no switch.
    pub samples: Vec<Test>,
    /// By target.
    pub efforts: Vec<Effort>,
    pub inputs: u64,
    /// How many functions and other operations were there to call.
    pub operations: usize,
}

/// An input, and what the original gives for it.
#[derive(Clone)]
struct Witness {
    input: Call,
    expected: Expected,
}

impl Search<'_> {
    pub fn run<P: Program>(&self, program: &mut P) -> Result<Findings, P::Error> {
        let described = program.run(&[protocol::DESCRIBE.to_owned()])?;
        let vocabulary = Vocabulary::new(self.interface, Answer::parse(&described.concat()).types);
        let slots: Vec<&[u32]> = self
            .targets
            .iter()
            .map(|target| &target.slots[..])
            .collect();
        let mut trials = Trials::new(program, &vocabulary, &slots);
        let Explored {
            mut witnesses,
            inputs,
            mut findings,
        } = explore::explore(self, &vocabulary, &mut trials)?;
        refine::shrink(&mut witnesses, &vocabulary, &mut trials, self.jobs)?;
        for (witness, targets) in refine::cover(&witnesses, &vocabulary, &mut trials, self.jobs)? {
            let test = writing::test(&vocabulary, &witness.input, &witness.expected);
            findings.tests.push((test, targets));
        }
        if self.targets.iter().any(|target| target.slots.is_empty()) {
            let samples = refine::samples(inputs, &vocabulary, &mut trials)?.into_iter();
            findings.samples = samples
                .map(|sample| writing::test(&vocabulary, &sample.input, &sample.expected))
                .collect();
        }
        Ok(findings)
    }
}
