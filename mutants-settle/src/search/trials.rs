//! Runs batches, and keeps away from whatever brings the test program down.

use std::collections::HashMap;

use super::exchange::{Answer, Batch, Program};
use crate::driver::protocol::{self, Ending, listed};
use crate::input::{Call, Value};
use crate::interface::Shape;
use crate::vocabulary::{Access, Vocabulary};

/// After one crash, an operation is given no number above this. Most crashes are vast allocations.
const MODEST: u128 = 1000;
/// After this many crashes, an operation or a mutant is given up.
const MOST_CRASHES: u32 = 3;
const MOST_CALLS: usize = 12;

pub struct Trials<'a, P> {
    program: &'a mut P,
    vocabulary: &'a Vocabulary<'a>,
    preamble: String,
    operation_crashes: HashMap<usize, u32>,
    mutant_crashes: Vec<u32>,
}

impl<'a, P: Program> Trials<'a, P> {
    /// `slots` has those that turn each mutant on.
    pub fn new(program: &'a mut P, vocabulary: &'a Vocabulary<'a>, slots: &[&[u32]]) -> Self {
        let lines = slots
            .iter()
            .map(|slots| format!("{}\t{}\n", protocol::MUTANT, listed(*slots)));
        Self {
            program,
            vocabulary,
            preamble: lines.collect(),
            operation_crashes: HashMap::new(),
            mutant_crashes: vec![0; slots.len()],
        }
    }

    pub fn has_given_up(&self, mutant: usize) -> bool {
        self.mutant_crashes[mutant] >= MOST_CRASHES
    }

    /// Whether an input may be run, and could be written as a short test.
    pub fn admits(&self, input: &Call) -> bool {
        let calls = input.calls();
        let crashes = calls
            .iter()
            .filter_map(|call| self.operation_crashes.get(&call.operation))
            .max();
        let is_large = |value: &Value| matches!(value, Value::Integer(number) if number.unsigned_abs() > MODEST);
        // Nothing would tell rustc the type of an empty list's items.
        let is_untyped = |call: &&Call| {
            let word = self.vocabulary.word(call);
            let mut arguments = word.parameters.iter().zip(&call.arguments);
            word.operation.is_generic
                && arguments.any(|(shape, value)| {
                    matches!(shape.peeled(), Shape::Holder(..)) && *value == Value::List(Vec::new())
                })
        };
        let words = || calls.iter().map(|call| self.vocabulary.word(call));
        let is_safe = match self.vocabulary.access(input) {
            Some(Access::Public) => true,
            Some(_) => !words().any(|word| word.operation.reaches_unsafe),
            None => false,
        };
        is_safe
            && calls.len() <= MOST_CALLS
            && !calls.iter().any(is_untyped)
            && crashes.is_none_or(|&crashes| {
                crashes < MOST_CRASHES && !input.values().into_iter().any(is_large)
            })
    }

    /// `more` are lines for every request. A batch that crashes gives an empty answer.
    pub fn run(&mut self, batches: &[Batch], more: &str) -> Result<Vec<Answer>, P::Error> {
        let preamble = self.preamble.clone() + more;
        let requests: Vec<String> = batches
            .iter()
            .map(|batch| batch.request(&preamble))
            .collect();
        let mut answers = Vec::new();
        for ((batch, request), output) in batches
            .iter()
            .zip(&requests)
            .zip(self.program.run(&requests)?)
        {
            let mut answer = Answer::parse(&output);
            if answer.done.is_none() {
                let again = self
                    .program
                    .run(&[format!("{}\n{request}", protocol::ANNOUNCE)])?;
                answer = Answer::parse(&again.concat());
                match answer.calling.filter(|_| answer.done.is_none()) {
                    Some((_, Some(mutant))) => self.mutant_crashes[mutant] += 1,
                    Some((input, None)) => {
                        *self
                            .operation_crashes
                            .entry(batch.inputs()[input].operation)
                            .or_default() += 1
                    }
                    None => {}
                }
            }
            // A private function may panic for an argument that its callers never give it.
            let inputs = batch.inputs();
            answer.differences.retain(|(input, _, expected)| {
                expected.ending != Ending::Panic
                    || self.vocabulary.access(inputs[*input]) == Some(Access::Public)
            });
            answers.push(answer);
        }
        Ok(answers)
    }
}
