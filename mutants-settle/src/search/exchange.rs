//! Requests to the test program, and what its answers say.

use std::fmt::Write;
use std::time::Duration;

use crate::driver::protocol::{self, Expected, listed, numbers};
use crate::input::Call;

/// The program starts no input of a request later than this.
pub const LONGEST_REQUEST: Duration = Duration::from_secs(2);

/// Starts the test program.
pub trait Program {
    type Error;

    /// What it printed for each request, given on its stdin. They may run at the same time.
    fn run(&mut self, requests: &[String]) -> Result<Vec<String>, Self::Error>;
}

/// Inputs, and the mutants to try them with.
pub struct Batch {
    pub groups: Vec<(Vec<usize>, Vec<Call>)>,
    /// How many differences to find for each mutant.
    pub most_differences: u32,
    pub time: Duration,
}

#[derive(Default)]
pub struct Answer {
    /// How many inputs were tried. None if the program died.
    pub done: Option<usize>,
    pub types: Vec<(usize, Vec<String>)>,
    pub novel: Vec<Novel>,
    /// An input, a mutant and a feature.
    pub infections: Vec<(usize, usize, u64)>,
    /// An input, a mutant and what the original gave.
    pub differences: Vec<(usize, usize, Expected)>,
    /// A mutant, and how many inputs reached it, infected it and made it run away.
    pub tried: Vec<(usize, Vec<u64>)>,
    /// The last input and mutant that were announced.
    pub calling: Option<(usize, Option<usize>)>,
}

pub struct Novel {
    pub input: usize,
    pub is_value: bool,
    pub features: Vec<u64>,
    pub reached: Vec<usize>,
}

impl Batch {
    pub fn inputs(&self) -> Vec<&Call> {
        self.groups.iter().flat_map(|(_, inputs)| inputs).collect()
    }

    /// `preamble` holds the lines that name the mutants, and any others that all requests share.
    pub fn request(&self, preamble: &str) -> String {
        let limits = listed([
            self.most_differences.into(),
            self.time.min(LONGEST_REQUEST).as_millis(),
        ]);
        let mut request = format!("{preamble}{}\t{limits}\n", protocol::LIMITS);
        for (mutants, inputs) in &self.groups {
            let _ = writeln!(request, "{}\t{}", protocol::AGAINST, listed(mutants));
            for input in inputs {
                request += protocol::INPUT;
                input.encode(&mut request);
                request.push('\n');
            }
        }
        request
    }
}

impl Answer {
    pub fn parse(output: &str) -> Self {
        let mut answer = Self::default();
        for line in output
            .lines()
            .filter_map(|line| line.strip_prefix(protocol::LEAD))
        {
            answer.take(&Vec::from_iter(line.split('\t')));
        }
        answer
    }

    fn take(&mut self, fields: &[&str]) -> Option<()> {
        let first: usize = fields.get(1)?.parse().ok()?;
        match (fields[0], &fields[2..]) {
            (protocol::DONE, []) => self.done = Some(first),
            (protocol::TYPES, names) => self
                .types
                .push((first, names.iter().map(ToString::to_string).collect())),
            (protocol::NOVEL, [is_value, features, reached]) => self.novel.push(Novel {
                input: first,
                is_value: is_value.parse().ok()?,
                features: numbers(features),
                reached: numbers(reached),
            }),
            (protocol::INFECTS, [mutant, feature]) => {
                self.infections
                    .push((first, mutant.parse().ok()?, feature.parse().ok()?))
            }
            (protocol::DIFFERS, [mutant, ending, view, text]) => {
                self.differences.push((
                    first,
                    mutant.parse().ok()?,
                    Expected::parse(ending, view, text)?,
                ));
            }
            (protocol::TRIED, [counts]) => self.tried.push((first, numbers(counts))),
            (protocol::CALLING, [mutant]) => self.calling = Some((first, mutant.parse().ok())),
            _ => {}
        }
        Some(())
    }
}
