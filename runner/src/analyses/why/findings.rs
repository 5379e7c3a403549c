//! What the probes saw of one mutant, and the reason that follows from it.

use std::collections::BTreeMap;

use mutants_engine::infection::Question;
use mutants_report::{Mutant, Reason, TestName};

/// What happened at a site. Of several, the greatest stands for all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Infection {
    Unvisited,
    Same,
    #[default]
    Unknown,
    Differed,
}

/// What happened to the function's result. Of several, the greatest stands for all.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    Contained,
    #[default]
    Unknown,
    /// Under this test.
    Changed(TestName),
}

#[derive(Default)]
pub struct Sighting {
    pub infection: Infection,
    /// Each is the original's value, the mutant's and the operands. What is not plain is empty.
    pub samples: Vec<Vec<String>>,
}

#[derive(Default)]
pub struct Findings {
    pub question: Option<Question>,
    /// For each test that may reach the mutant and does not kill it.
    pub sightings: BTreeMap<TestName, Sighting>,
    pub spread: Spread,
}

impl Findings {
    fn infection(&self) -> Infection {
        if let Some(Question::Constant { differs }) = self.question {
            return if differs {
                Infection::Differed
            } else {
                Infection::Same
            };
        }
        let all = self.sightings.values().map(|sighting| sighting.infection);
        all.max().unwrap_or(Infection::Unvisited)
    }

    pub fn reason(&self) -> Reason {
        match (self.infection(), &self.spread) {
            (_, Spread::Changed(_)) => Reason::Unchecked,
            (Infection::Unvisited, _) => Reason::Unreached,
            (Infection::Same, _) => Reason::NotInfected,
            (Infection::Unknown, _) => Reason::Unknown,
            (Infection::Differed, Spread::Contained) => Reason::NotPropagated,
            (Infection::Differed, Spread::Unknown) => Reason::Infected,
        }
    }

    /// None unless it is known for every test. There is no kill without an infection.
    pub fn infected_by(&self, mutant: &Mutant) -> Option<Vec<TestName>> {
        let mut tests = mutant.killed_by.clone();
        let may_infect = self.infection() > Infection::Same;
        for (test, sighting) in self.sightings.iter().filter(|_| may_infect) {
            match sighting.infection {
                Infection::Differed => tests.push(test.clone()),
                Infection::Unknown => return None,
                Infection::Same | Infection::Unvisited => {}
            }
        }
        tests.sort();
        Some(tests)
    }
}
