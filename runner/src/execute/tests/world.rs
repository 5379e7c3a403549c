//! A made-up project whose true verdicts can be worked out, and a runner that only pretends.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use mutants_os::End;
use mutants_report::{MutantId, Verdict};

use crate::build::Switch;
use crate::cache::{CacheKeys, Trace, VerdictCache};
use crate::execute::scheduler::{Rules, Scheduler, Subject};
use crate::execute::switched::{Rebuild, Request, Runner, SwitchedCase};
use crate::execute::{Decision, Run, until_settled};
use crate::ids::Digest;
use crate::limits::Cost;
use crate::suite::{Baseline, Suite, Test};
use crate::terminal::Progress;

const FUNCTIONS: usize = 4;
const MUTANTS_EACH: usize = 2;
const TESTS: usize = 5;
const FILES: usize = 3;
/// A function's own slot, then those of its mutants.
const SLOTS_EACH: usize = MUTANTS_EACH + 1;

/// Each number stands for a text, and an edit picks another. What a test enters and reads, and
/// whether it fails under a mutant, follows by hashing from exactly the texts that the run uses.
#[derive(Clone, Debug)]
pub struct World {
    seed: u64,
    pub functions: [u8; FUNCTIONS],
    pub tests: [u8; TESTS],
    pub files: [u8; FILES],
}

/// What one test does.
struct Behaviour {
    functions: BTreeSet<usize>,
    files: BTreeSet<usize>,
    fails: bool,
}

/// Takes lines until it is told to fail, and then keeps part of one.
#[derive(Clone, Default)]
pub struct Disk {
    pub text: Arc<Mutex<Vec<u8>>>,
    pub writes_left: Arc<Mutex<Option<usize>>>,
}

/// `tamper` may change each result, as the machine would.
pub struct Pretender<'a, F> {
    world: &'a World,
    tamper: &'a Mutex<F>,
}

impl World {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            functions: [0; FUNCTIONS],
            tests: [0; TESTS],
            files: [0; FILES],
        }
    }

    /// There are so few texts that edits are often taken back.
    pub fn edit(&mut self, rng: &mut Rng) {
        let texts = [&mut self.functions[..], &mut self.tests, &mut self.files];
        let texts = texts.into_iter().nth(rng.usize(..3)).unwrap();
        texts[rng.usize(..texts.len())] = rng.u8(..3);
    }

    pub fn true_verdicts(&self) -> Vec<Verdict> {
        let verdict = |mutant: usize| {
            let enters = |&test: &usize| {
                self.behaviour(test, None)
                    .functions
                    .contains(&(mutant / MUTANTS_EACH))
            };
            let reaching = (0..TESTS).filter(enters);
            match reaching.clone().next() {
                None => Verdict::Uncovered,
                Some(_)
                    if reaching
                        .clone()
                        .any(|test| self.behaviour(test, Some(mutant)).fails) =>
                {
                    Verdict::Caught
                }
                Some(_) => Verdict::Missed,
            }
        };
        (0..FUNCTIONS * MUTANTS_EACH).map(verdict).collect()
    }

    /// A whole run through the real scheduler, policy and cache.
    pub fn run(
        &self,
        disk: &Disk,
        lanes: usize,
        is_matrix: bool,
        tamper: impl FnMut(&Request, &mut Run) -> Result<()> + Send,
    ) -> Result<Vec<Decision>> {
        let suite = self.suite();
        let texts = self.files;
        let files = move |trace: &Trace| {
            let text = |path: &PathBuf| texts[path.to_str().unwrap().parse::<usize>().unwrap()];
            Digest::of_each(trace.files.iter().map(|path| (path, text(path))))
        };
        let functions = self.functions.iter().enumerate();
        let keys = CacheKeys {
            foundation: Digest::default(),
            sources: Digest::of((self.functions, self.tests)),
            functions: functions
                .map(|text| (frame(text.0), Digest::of(text)))
                .collect(),
            files: Box::new(files),
        };
        let cache = disk.open();
        let identities = Vec::from_iter(self.tests.iter().enumerate().map(Digest::of));
        let rules = Rules {
            is_matrix,
            shares_processes: true,
            reuses: true,
            counts_steps: true,
        };
        let scheduler = Scheduler::new(suite, &identities, rules, keys, cache);
        let case = |mutant: usize| {
            let switches = vec![switch(mutant)];
            let tests = scheduler.reaching(&switches).into_iter().collect();
            SwitchedCase {
                subject: Subject {
                    id: MutantId(mutant.to_string()),
                    own: Digest::of(self.functions[mutant / MUTANTS_EACH]),
                },
                switches,
                tests,
                may_exit: false,
                rebuild: Rebuild::IfInDoubt,
            }
        };
        let (cases, tamper) = (
            Vec::from_iter((0..FUNCTIONS * MUTANTS_EACH).map(case)),
            Mutex::new(tamper),
        );
        let mut runners = Vec::from_iter((0..lanes).map(|_| Pretender {
            world: self,
            tamper: &tamper,
        }));
        let mut results = Vec::new();
        until_settled(
            &mut runners,
            |_, _| Some(()),
            &cases,
            &mut results,
            &Progress::start(0),
            |runner, case| case.decide(&scheduler, runner),
            |decision| scheduler.upholds(decision),
        )?;
        Ok(results.into_iter().map(Option::unwrap).collect())
    }

    pub fn suite(&self) -> Suite {
        let mut suite = Suite::default();
        for test in 0..TESTS {
            let name = format!("t{test}");
            let mut rng = self.rng(("traits", test));
            let wall = Duration::from_millis(if rng.bool() { 1 } else { 500 });
            suite.tests.push(Test {
                name: name.as_str().into(),
                ..Test::new(0, Some(&name), None)
            });
            suite.baselines.push(Baseline {
                cost: Cost {
                    wall,
                    cpu: wall * rng.u32(1..30),
                    ..Cost::default()
                },
                trace: self.behaviour(test, None).trace(),
                has_effects: rng.u8(..4) == 0,
                ..Baseline::default()
            });
        }
        suite
    }

    fn behaviour(&self, test: usize, mutant: Option<usize>) -> Behaviour {
        let mut rng = self.rng((test, self.tests[test]));
        let mut functions = BTreeSet::from_iter((0..FUNCTIONS).filter(|_| rng.u8(..3) == 0));
        let mut files = BTreeSet::from_iter((0..FILES).filter(|_| rng.u8(..4) == 0));
        let mutant = mutant.filter(|mutant| functions.contains(&(mutant / MUTANTS_EACH)));
        if let Some(mutant) = mutant {
            // It may send the test into a function or to a file that it never uses otherwise.
            let mut rng = self.rng((
                test,
                self.tests[test],
                mutant,
                self.functions[mutant / MUTANTS_EACH],
            ));
            functions.extend(rng.bool().then(|| rng.usize(..FUNCTIONS)));
            files.extend(rng.bool().then(|| rng.usize(..FILES)));
        }
        let code = Vec::from_iter(functions.iter().map(|&function| self.functions[function]));
        let data = Vec::from_iter(files.iter().map(|&file| self.files[file]));
        let fails = mutant.is_some()
            && self
                .rng((test, self.tests[test], mutant, code, data))
                .u8(..3)
                == 0;
        Behaviour {
            functions,
            files,
            fails,
        }
    }

    fn rng(&self, causes: impl std::hash::Hash) -> Rng {
        let digest = serde_json::to_value(Digest::of((self.seed, causes))).unwrap();
        Rng::with_seed(digest.as_u64().unwrap())
    }
}

impl Behaviour {
    fn trace(&self) -> Trace {
        let slots = self
            .functions
            .iter()
            .flat_map(|&function| frame(function)..frame(function + 1));
        let files = self.files.iter().map(|file| file.to_string().into());
        Trace {
            slots: slots.collect(),
            files: files.collect(),
            ..Trace::default()
        }
    }
}

fn frame(function: usize) -> u32 {
    (function * SLOTS_EACH) as u32
}

fn switch(mutant: usize) -> Switch {
    let frame = frame(mutant / MUTANTS_EACH);
    Switch {
        frame,
        slot: frame + 1 + (mutant % MUTANTS_EACH) as u32,
    }
}

pub fn ended(end: End) -> Run {
    Run {
        passed: end == End::Exited(0),
        end,
        output: String::new(),
        wall: Duration::from_secs(1),
        steps: 0,
        is_isolated: true,
        has_compiled: false,
        trace: Trace::default(),
    }
}

impl<F: FnMut(&Request, &mut Run) -> Result<()>> Runner for Pretender<'_, F> {
    fn start(&mut self, request: &Request) -> Result<Run> {
        let is_on = |mutant: &usize| {
            request
                .switches
                .iter()
                .any(|on| on.slot == switch(*mutant).slot)
        };
        let mutant = (0..FUNCTIONS * MUTANTS_EACH).find(is_on);
        let behaviours = Vec::from_iter(
            request
                .tests
                .iter()
                .map(|&test| self.world.behaviour(test, mutant)),
        );
        let fails = behaviours.iter().any(|behaviour| behaviour.fails);
        let mut run = ended(End::Exited(if fails { 101 } else { 0 }));
        for (test, behaviour) in request.tests.iter().zip(behaviours) {
            let result = if behaviour.fails { "FAILED" } else { "ok" };
            run.output += &format!("test t{test} ... {result}\n");
            run.trace.add(behaviour.trace());
        }
        run.output += "\ntest result: done\n";
        self.tamper.lock().unwrap()(request, &mut run)?;
        Ok(run)
    }
}

impl Disk {
    /// As [`VerdictCache::open`] does with a file.
    fn open(&self) -> VerdictCache {
        let mut text = self.text.lock().unwrap();
        let cache = VerdictCache::read(&String::from_utf8_lossy(&text), self.clone());
        let whole = text.iter().rposition(|&byte| byte == b'\n');
        text.truncate(whole.map_or(0, |last| last + 1));
        cache
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (mut text, mut left) = (self.text.lock().unwrap(), self.writes_left.lock().unwrap());
        if *left == Some(0) {
            text.extend(&bytes[..bytes.len() / 2]);
            return Err(io::ErrorKind::StorageFull.into());
        }
        *left = left.map(|left| left - 1);
        text.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn verdicts(decisions: &[Decision]) -> Vec<Verdict> {
    decisions.iter().map(|decision| decision.verdict).collect()
}
