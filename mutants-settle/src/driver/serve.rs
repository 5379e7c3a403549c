//! Reads a request from stdin, tries its inputs, and answers on stdout.

use std::any::type_name;
use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::time::Instant;

use super::calls::{Never, Operations, Outcome, Token, outcome};
use super::compare::difference;
use super::protocol::{self, Ending, listed, numbers};
use super::search;

/// An input that takes the original more steps would make a slow test.
const STEPS: u64 = 50_000;
const STACK_BYTES: usize = 512 << 20;
/// A difference must show this often. One that comes of a hash map's order will not.
const REPEATS: usize = 12;
/// While searching, the limit moves between this and [`STEPS`], so that it stops one input in ten.
const LEAST_STEPS: u64 = 1000;
/// In one request, a mutant gets inputs until they have cost this many steps, and novel ones for longer.
const STEPS_FOR_EACH_MUTANT: u64 = 40_000;
/// What a call costs besides its steps.
const STEPS_OF_A_CALL: u64 = 50;
/// One call of a mutant in this many is watched for infection. It is a power of two.
const WATCHED: u32 = 4;
const INFECTIONS_REPORTED: u32 = 2;
/// Less than the runner keeps of a program's output.
const ANSWER_BYTES: usize = 200_000;
/// A mark and the size of its count make a feature. Those of operations come after them.
const FIRST_OF_OPERATIONS: u64 = 8 * search::SLOTS as u64;

#[derive(Default)]
struct Mutant {
    slots: &'static [u32],
    tries: u32,
    spent: u64,
    infections: u32,
    reported_infections: u32,
    runaways: u32,
    differences: u32,
}

#[derive(Default)]
struct Session {
    operations: Operations,
    mutants: Vec<Mutant>,
    against: Vec<usize>,
    known: Option<BTreeSet<u64>>,
    most_differences: u32,
    step_limit: u64,
    announces: bool,
    answer: String,
    /// For each mark, the last input under which the original had it, from 1.
    last_marked: Vec<usize>,
}

/// The body of the test that the harness adds.
pub fn serve(register: fn(&mut Operations)) {
    std::panic::set_hook(Box::new(|_| ()));
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let started = thread.spawn(move || {
        let (mut session, mut request) = (Session::default(), String::new());
        register(&mut session.operations);
        session.step_limit = 5 * LEAST_STEPS;
        session.last_marked = vec![0; 2 * search::SLOTS as usize];
        if std::io::stdin().read_to_string(&mut request).is_ok() {
            session.answer_all(request.leak());
        }
    });
    started.expect("a thread starts").join().expect("it ends");
}

impl Session {
    fn answer_all(&mut self, request: &'static str) {
        let (start, mut milliseconds, mut inputs) = (Instant::now(), u128::MAX, 0);
        for line in request.lines() {
            let (kind, rest) = line.split_once('\t').unwrap_or((line, ""));
            match kind {
                protocol::DESCRIBE => self.describe(),
                protocol::MUTANT => self.mutants.push(Mutant {
                    slots: numbers(rest).leak(),
                    ..Mutant::default()
                }),
                protocol::KNOWN => self
                    .known
                    .get_or_insert_default()
                    .extend(numbers::<u64>(rest)),
                protocol::LIMITS => {
                    if let [differences, time] = numbers::<u32>(rest)[..] {
                        (self.most_differences, milliseconds) = (differences, time.into());
                    }
                }
                protocol::ANNOUNCE => self.announces = true,
                protocol::AGAINST => self.against = numbers(rest),
                _ if start.elapsed().as_millis() > milliseconds => break,
                _ if self.answer.len() > ANSWER_BYTES => break,
                _ => {
                    let tokens: Vec<Token> = rest.split('\t').filter_map(Token::parse).collect();
                    self.try_input(inputs, &tokens);
                    inputs += 1;
                }
            }
        }
        for (index, mutant) in std::mem::take(&mut self.mutants).iter().enumerate() {
            let counts = listed([mutant.tries, mutant.infections, mutant.runaways]);
            if mutant.tries > 0 {
                self.say(protocol::TRIED, format!("{index}\t{counts}"));
            }
        }
        self.say(protocol::DONE, inputs.to_string());
        self.flush();
    }

    fn say(&mut self, kind: &str, fields: String) {
        self.answer += &format!("\n{}{kind}\t{fields}\n", protocol::LEAD);
    }

    /// This passes by libtest, which captures only what is printed with a macro.
    fn flush(&mut self) {
        let _ = std::io::stdout().write_all(std::mem::take(&mut self.answer).as_bytes());
    }

    fn describe(&mut self) {
        for number in 0..self.operations.0.len() {
            if let Some(operation) = &self.operations.0[number] {
                let names = operation.type_names.join("\t");
                self.say(protocol::TYPES, format!("{number}\t{names}"));
            }
        }
    }

    fn call(
        &mut self,
        input: usize,
        tokens: &[Token],
        mutant: Option<usize>,
        (steps, is_marking): (u64, bool),
    ) -> Outcome {
        if self.announces {
            self.say(protocol::CALLING, format!("{input}\t{}", listed(mutant)));
            self.flush();
        }
        search::begin(
            mutant.map_or(&[], |index| self.mutants[index].slots),
            steps,
            is_marking,
        );
        outcome(&self.operations, tokens)
    }

    fn try_input(&mut self, input: usize, tokens: &[Token]) {
        let steers = self.known.is_some();
        let limit = if steers { self.step_limit } else { STEPS };
        let original = self.call(input, tokens, None, (limit, true));
        let next_limit = if original == Outcome::Runaway {
            limit + limit / 10
        } else {
            limit - limit / 100
        };
        self.step_limit = next_limit.clamp(LEAST_STEPS, STEPS);
        let mut features = Vec::new();
        let steps_left = search::finish(&mut |mark, hits| {
            self.last_marked[mark as usize] = input + 1;
            let size = if mark < search::SLOTS {
                hits.ilog2().div_ceil(2).min(3)
            } else {
                0
            };
            features.push(u64::from(4 * mark + size));
        });
        let (Outcome::Ended(ending, _), Some(&Token::Call(root))) = (&original, tokens.first())
        else {
            return;
        };
        if self.against.is_empty() {
            if let Some(expected) = difference(&original, &Outcome::Unfit, self.is_fallible(tokens))
            {
                self.say(
                    protocol::DIFFERS,
                    format!("{input}\t0\t{}", expected.fields()),
                );
            }
            return;
        }
        let is_reached = |index: &usize| {
            let mut slots = self.mutants[*index].slots.iter();
            slots.any(|slot| self.last_marked[(slot % search::SLOTS) as usize] == input + 1)
        };
        let reached: Vec<usize> = self.against.iter().copied().filter(is_reached).collect();
        features.push(FIRST_OF_OPERATIONS + 4 * root as u64 + *ending as u64);
        features.retain(|&feature| self.is_news(feature));
        if !features.is_empty() {
            let (is_value, reached) = (*ending == Ending::Value, listed(&reached));
            let fields = format!("{input}\t{is_value}\t{}\t{reached}", listed(&features));
            self.say(protocol::NOVEL, fields);
        }
        let steps = 2_000 + 10 * (limit - steps_left);
        let allowance = STEPS_FOR_EACH_MUTANT * if features.is_empty() { 1 } else { 2 };
        for index in reached {
            let mutant = &self.mutants[index];
            let is_tired = steers && mutant.spent >= allowance;
            if !is_tired && mutant.differences < self.most_differences {
                self.try_mutant(input, tokens, index, &original, steps);
            }
        }
    }

    fn is_news(&mut self, feature: u64) -> bool {
        self.known
            .as_mut()
            .is_some_and(|known| known.insert(feature))
    }

    fn try_mutant(
        &mut self,
        input: usize,
        tokens: &[Token],
        index: usize,
        original: &Outcome,
        steps: u64,
    ) {
        let is_watched = self.known.is_some() && self.mutants[index].tries & (WATCHED - 1) == 0;
        let mutated = self.call(input, tokens, Some(index), (steps, is_watched));
        // A mark that the original lacks shows that the mutant has changed a value or a path.
        let mut strayed = None;
        let steps_left = search::finish(&mut |mark, _| {
            if self.last_marked[mark as usize] != input + 1 {
                strayed = Some(mark);
            }
        });
        let mutant = &mut self.mutants[index];
        mutant.tries += 1;
        mutant.spent += STEPS_OF_A_CALL + steps - steps_left;
        mutant.runaways += u32::from(mutated == Outcome::Runaway);
        mutant.infections += u32::from(strayed.is_some());
        if let Some(mark) = strayed.filter(|_| mutant.reported_infections < INFECTIONS_REPORTED) {
            let feature = (index as u64 + 1) << 32 | u64::from(mark);
            if self.is_news(feature) {
                self.mutants[index].reported_infections += 1;
                self.say(protocol::INFECTS, format!("{input}\t{index}\t{feature}"));
            }
        }
        if mutated == *original {
            return;
        }
        let is_fallible = self.is_fallible(tokens);
        let Some(expected) = difference(original, &mutated, is_fallible) else {
            return;
        };
        let is_repeated = (0..REPEATS).all(|_| {
            let again = self.call(input, tokens, None, (STEPS, false));
            let mutated = self.call(input, tokens, Some(index), (steps, false));
            difference(&again, &mutated, is_fallible).as_ref() == Some(&expected)
        });
        if is_repeated {
            self.mutants[index].differences += 1;
            self.say(
                protocol::DIFFERS,
                format!("{input}\t{index}\t{}", expected.fields()),
            );
        }
    }

    fn is_fallible(&self, tokens: &[Token]) -> bool {
        let Some(&Token::Call(root)) = tokens.first() else {
            return false;
        };
        let operation = self.operations.0[root].as_ref();
        operation.is_some_and(|known| known.type_names[1] != type_name::<Never>())
    }
}
