//! The rounds of the search: the project's own inputs first, then new and varied ones. The public
//! interface has its turn before anything private is called.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::corpus::Corpus;
use super::exchange::{Batch, Program};
use super::generate::Generator;
use super::literals::Source;
use super::trials::Trials;
use super::{Effort, Findings, Search, Witness};
use crate::input::{Call, Value};
use crate::interface::Shape;
use crate::vocabulary::{Access, Leaf, Vocabulary, Word};

const BATCH: usize = 1000;
/// The share of the budget that the public interface has to itself, where there is more to call.
const PUBLIC_SHARE: f64 = 0.75;
/// A turn ends early once this many inputs, for each second of the budget, have found nothing.
const PATIENCE: f64 = 6000.0;
/// It ends too if no open target can be reached, and this many inputs have shown nothing new.
const STALE: usize = 6 * BATCH;
/// Of the tests' texts, how many each function of one text is given as they are.
const TEXTS_TRIED: usize = 500;

struct Explorer<'a, 'b, P> {
    search: &'a Search<'a>,
    trials: &'a mut Trials<'b, P>,
    rng: Rng,
    corpus: Corpus,
    witnesses: BTreeMap<usize, Witness>,
    findings: Findings,
}

pub(super) struct Explored {
    /// By target.
    pub witnesses: BTreeMap<usize, Witness>,
    /// Each did something that none before it had.
    pub inputs: Vec<Call>,
    pub findings: Findings,
}

pub(super) fn explore<P: Program>(
    search: &Search,
    vocabulary: &Vocabulary,
    trials: &mut Trials<P>,
) -> Result<Explored, P::Error> {
    let start = Instant::now();
    let public = vocabulary.usable(|word| word.access == Access::Public);
    let all =
        vocabulary.usable(|word| word.access == Access::Public || !word.operation.reaches_unsafe);
    let mut explorer = Explorer {
        search,
        trials,
        rng: Rng::with_seed(search.seed),
        corpus: Corpus::new(search.targets.len()),
        witnesses: BTreeMap::new(),
        findings: Findings {
            efforts: vec![Effort::default(); search.targets.len()],
            ..Findings::default()
        },
    };
    let has_more = all.len() > public.len();
    let mut generator = Generator::new(vocabulary, &public);
    let mut fresh = generator.roots.clone();
    let share = if has_more { PUBLIC_SHARE } else { 1.0 };
    explorer.turn(&mut generator, &fresh, search.budget.mul_f64(share))?;
    if has_more {
        generator = generator.widened(&all);
        fresh = generator
            .roots
            .iter()
            .copied()
            .filter(|root| !public.contains_key(root))
            .collect();
        explorer.turn(
            &mut generator,
            &fresh,
            search.budget.saturating_sub(start.elapsed()),
        )?;
    }
    explorer.findings.operations = generator.roots.len();
    for (target, effort) in explorer.findings.efforts.iter_mut().enumerate() {
        effort.crashed = explorer.trials.has_given_up(target);
    }
    Ok(Explored {
        witnesses: explorer.witnesses,
        inputs: explorer.corpus.into_inputs(),
        findings: explorer.findings,
    })
}

impl<P: Program> Explorer<'_, '_, P> {
    /// `fresh` are the operations that no earlier turn has had.
    fn turn(
        &mut self,
        generator: &mut Generator,
        fresh: &[usize],
        time: Duration,
    ) -> Result<(), P::Error> {
        let (start, mut fruitless, mut stale) = (Instant::now(), 0, 0);
        let mut given = self.first_inputs(generator, fresh).into_iter();
        while !fresh.is_empty()
            && start.elapsed() < time
            && (fruitless as f64) < PATIENCE * time.as_secs_f64().max(1.0).round()
        {
            let is_open = |target: &usize| {
                !self.witnesses.contains_key(target) && !self.trials.has_given_up(*target)
            };
            let open: Vec<usize> = (0..self.search.targets.len()).filter(is_open).collect();
            let is_reached = |target: &usize| self.findings.efforts[*target].reached > 0;
            if open.is_empty() || stale >= STALE && !open.iter().any(is_reached) {
                break;
            }
            let batches = (0..self.search.jobs).map(|_| {
                let drawn = (0..BATCH).map(|_| {
                    given
                        .next()
                        .unwrap_or_else(|| self.draw(generator, fresh, &open))
                });
                let mut inputs: Vec<Call> = drawn.collect();
                inputs.retain(|input| self.trials.admits(input));
                let time = time.saturating_sub(start.elapsed());
                Batch {
                    groups: vec![(open.clone(), inputs)],
                    most_differences: 3,
                    time,
                }
            });
            let batches: Vec<Batch> = batches.collect();
            let (found, kept) = (self.witnesses.len(), self.corpus.size());
            self.run(generator, &batches)?;
            stale = if self.corpus.size() > kept {
                0
            } else {
                stale + BATCH * batches.len()
            };
            fruitless = if self.witnesses.len() > found {
                0
            } else {
                fruitless + BATCH * batches.len()
            };
        }
        Ok(())
    }

    fn run(&mut self, generator: &mut Generator, batches: &[Batch]) -> Result<(), P::Error> {
        for (batch, answer) in batches
            .iter()
            .zip(self.trials.run(batches, &self.corpus.known())?)
        {
            let inputs = batch.inputs();
            for input in self.corpus.take(&inputs, &answer, &mut self.rng) {
                generator.remember(input);
            }
            for (input, target, expected) in answer.differences {
                let input = inputs[input].clone();
                self.witnesses
                    .entry(target)
                    .or_insert(Witness { input, expected });
            }
            for (target, counts) in answer.tried {
                let Effort {
                    reached,
                    infected,
                    ran_away,
                    ..
                } = &mut self.findings.efforts[target];
                [reached, infected, ran_away]
                    .into_iter()
                    .zip(counts)
                    .for_each(|(total, count)| *total += count);
            }
            self.findings.inputs += answer.done.unwrap_or(0) as u64;
        }
        Ok(())
    }

    fn source(&mut self, target: usize) -> Source<'_> {
        let [edit, function] = &self.search.targets[target].literals;
        Source {
            rng: &mut self.rng,
            pools: [
                edit,
                function,
                self.search.literals,
                &self.search.seeds.literals,
            ],
        }
    }

    /// The calls of the tests. A test may reach a function through a helper, so each function of
    /// one text is given the tests' texts too.
    fn first_inputs(&mut self, generator: &Generator, fresh: &[usize]) -> Vec<Call> {
        let (seeds, mut inputs) = (self.search.seeds, Vec::new());
        for &operation in fresh {
            let word: &Word = &generator.vocabulary.words[&operation];
            for (_, literals) in seeds
                .calls
                .iter()
                .filter(|(name, _)| *name == word.operation.name)
            {
                inputs.push(generator.as_in_test(operation, literals, &mut self.source(0)));
            }
            if let [Shape::Leaf(Leaf::Text { .. } | Leaf::Bytes { .. })] = word.parameters[..] {
                let texts = self.rng.choose_multiple(&seeds.literals.texts, TEXTS_TRIED);
                inputs.extend(texts.into_iter().map(|text| Call {
                    operation,
                    arguments: vec![Value::Text(text.clone())],
                }));
            }
        }
        self.rng.shuffle(&mut inputs);
        inputs.truncate(8 * BATCH);
        inputs
    }

    fn draw(&mut self, generator: &Generator, fresh: &[usize], open: &[usize]) -> Call {
        let target = open[self.rng.usize(..open.len())];
        let is_new = self.rng.u8(..5) == 0;
        let parent = self
            .corpus
            .parent(target, &mut self.rng)
            .filter(|_| !is_new)
            .cloned();
        let operation = fresh[self.rng.usize(..fresh.len())];
        match parent {
            Some(parent) => generator.vary(&parent, &mut self.source(target)),
            None => generator.call(operation, 0, &mut self.source(target)),
        }
    }
}
