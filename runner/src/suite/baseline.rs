//! What a test does with no mutant active.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use mutants_os::{End, Finished, Job, Lane, Limit, Limits};
use serde::{Deserialize, Serialize};

use super::temporary::Temporary;
use super::test::Test;
use super::transcript;
use super::work::{Optimising, SlowTest};
use crate::build::{Invocation, LIBRARY_PATH};
use crate::cache::{Trace, Unseen};
use crate::limits::Cost;

/// A test is red if it fails this often and never passes.
const ATTEMPTS: usize = 4;
const SPARE_FOR_TRIAL: Duration = Duration::from_secs(1);
const KILL: i32 = 9;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub cost: Cost,
    pub trace: Trace,
    /// The slots of the mutants that would not have changed its run, in order.
    pub agreeing: Vec<u32>,
    /// Two runs of it did different things.
    pub is_unsteady: bool,
    /// It has both passed and failed.
    pub is_flaky: bool,

    /// It writes files, reads a named pipe or uses the network, or we could not see whether it does.
    pub has_effects: bool,
    /// It was seen to write files or to use the network, so it gets a process of its own.
    pub needs_own_process: bool,
    pub temporary: Temporary,
    /// The runtime answered from one of its processes.
    pub has_handshake: bool,
    /// It did not, though it should have: nothing is known of what this test reaches.
    pub hides_the_switch: bool,
}

/// The last run of a test that never passes.
#[derive(Default)]
pub struct Symptoms {
    pub output: String,
    /// Slots, in order.
    pub reached: Vec<u32>,
}

impl Baseline {
    /// `build` is the folder of the invocations' build. With `optimising`, it may fail with [`SlowTest`].
    pub fn record(
        lane: &mut Lane,
        test: &Test,
        (invocations, build): (&[Invocation], &Path),
        (wall, optimising): (Option<Duration>, Option<Optimising>),
    ) -> Result<Result<Self, Symptoms>> {
        let limits = Limits {
            wall,
            deadlock: true,
            ..Limits::default()
        };
        let job = Job {
            limits,
            record_access: true,
            ..test.job(invocations)
        };
        let invocation = &invocations[test.invocation];
        let mut record = |job| Self::record_job(lane, job, (test, invocation), build, optimising);
        // Rustdoc has scratch files, and hands its folder on to each doctest.
        let gains = |usual: &Self| match usual.temporary {
            Temporary::Unused => test.doctest.is_some(),
            other => other == Temporary::Scratch,
        };
        let usual = match record(job.clone())? {
            Ok(usual) if gains(&usual) => usual,
            other => return Ok(other),
        };
        let mut trial = Job {
            has_own_temporary: true,
            ..job
        };
        trial.limits.wall = Some(usual.cost.wall * 2 + SPARE_FOR_TRIAL);
        let does_the_same = |own: &Self| {
            own.trace.slots == usual.trace.slots
                && !(own.has_effects || own.is_flaky || usual.is_flaky)
        };
        let (temporary, baseline) = match record(trial)?.ok().filter(does_the_same) {
            Some(own) => (Temporary::Scratch, own),
            None => (Temporary::Shared, usual),
        };
        Ok(Ok(Self {
            temporary,
            ..baseline
        }))
    }

    fn record_job(
        lane: &mut Lane,
        mut job: Job,
        (test, invocation): (&Test, &Invocation),
        build: &Path,
        optimising: Option<Optimising>,
    ) -> Result<Result<Self, Symptoms>> {
        job.limits.slow_steps = optimising.map(Optimising::patience);
        let (mut baseline, mut failures) = (None::<Self>, Vec::new());
        let mut kills = 0;
        lane.board().record();
        let mut attempts = if test.is_verbatim { 1 } else { ATTEMPTS };
        while failures.len() < attempts {
            let finished = test.run(lane, &job, invocation)?;
            if finished.end == End::Exceeded(Limit::Steps) && job.limits.slow_steps.take().is_some()
            {
                let part = [(Cost::from(&finished), lane.board().seen().len())];
                ensure!(!optimising.is_some_and(|it| it.repays(part)), SlowTest);
                continue;
            }
            if matches!(finished.end, End::Signalled(KILL)) && kills < ATTEMPTS {
                // That says more of the machine than of the test.
                kills += 1;
                continue;
            }
            if !test.passed(&finished) {
                if finished.end == End::Exceeded(Limit::Wall) {
                    attempts = 1;
                }
                // A neighbour may be to blame if the two were not kept apart.
                let was_fair = finished.isolated || job.alone;
                failures.extend(was_fair.then(|| Symptoms {
                    output: finished.output,
                    reached: lane.board().seen(),
                }));
                job.alone = true;
                continue;
            }
            // With no tracer at all, the sources are asked instead.
            let unseen = if mutants_os::has_tracer() {
                u32::MAX
            } else {
                0
            };
            let threads = (finished.access.as_ref()).map_or(unseen, |access| access.threads);
            let mut latest = Self::of(&job, &finished, lane.board().seen(), build);
            // Libtest starts a thread for each test of that name. `quickcheck!` makes two of a `#[test]`.
            let runs = transcript::lines(&finished.output).count().max(1);
            let own = test.libtest_name().map_or(0, |_| runs);
            latest.cost.has_threads = threads as usize > own;
            latest.agreeing = lane.board().agreeing();
            latest.is_flaky = !failures.is_empty();
            match baseline.take() {
                Some(first) => return Ok(Ok(first.merged(latest))),
                None if latest.cost.is_cheap() => {
                    // Watching its reads takes longer than a cheap test does.
                    job.record_access = false;
                    baseline = Some(latest);
                }
                None => return Ok(Ok(latest)),
            }
        }
        Ok(baseline
            .map(|baseline| Self {
                is_flaky: true,
                ..baseline
            })
            .ok_or(failures.pop().unwrap_or_default()))
    }

    /// Whether it may run on a brief budget, alone or in a batch. One that sleeps would hold up an
    /// earlier failure. One that writes would not clean up, and what it leaves may fail its next run.
    pub fn may_be_cut_short(&self) -> bool {
        self.cost.is_cheap() && !self.needs_own_process
    }

    pub fn reaches(&self, slot: u32) -> bool {
        self.trace.reaches(slot)
    }

    fn of(job: &Job, finished: &Finished, reached: Vec<u32>, build: &Path) -> Self {
        let trace = trace(job, finished, reached);
        let writes = finished
            .access
            .iter()
            .any(|access| !access.written.is_empty());
        let folder = dunce::canonicalize(std::env::temp_dir()).ok();
        let temporary = (finished.access.as_ref().zip(folder))
            .map(|(access, folder)| Temporary::of(access, &trace.files, [&folder, build]));
        Self {
            cost: Cost::from(finished),
            temporary: temporary.unwrap_or_default(),
            needs_own_process: writes
                || finished.has_written
                || finished.access.iter().any(|it| it.network),
            has_handshake: finished.has_handshake,
            has_effects: writes
                || trace.unseen == Unseen::Everything
                || trace.files.iter().any(|it| is_stream(it)),
            trace,
            ..Self::default()
        }
    }

    fn merged(mut self, other: Self) -> Self {
        self.is_unsteady =
            self.trace.slots != other.trace.slots || self.cost.steps != other.cost.steps;
        self.is_flaky |= other.is_flaky;
        (self.agreeing).retain(|slot| other.agreeing.binary_search(slot).is_ok());
        self.trace.add_slots(other.trace.slots);
        self.cost.cpu = self.cost.cpu.min(other.cost.cpu);
        self.cost.steps = self.cost.steps.max(other.cost.steps);
        self.cost.call_steps = self.cost.call_steps.max(other.cost.call_steps);
        self
    }
}

/// What one test reads from it, the next one does not get.
fn is_stream(path: &Path) -> bool {
    (path.metadata()).is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// What a job depended on, as far as it was seen.
pub fn trace(job: &Job, finished: &Finished, slots: Vec<u32>) -> Trace {
    let Some(access) = &finished.access else {
        let unseen = if job.record_access {
            Unseen::Everything
        } else {
            Unseen::Files
        };
        return Trace {
            slots,
            unseen,
            ..Trace::default()
        };
    };
    let is_own = |path: &PathBuf| {
        path.ancestors().any(|made| access.written.contains(made)) && !path.exists()
    };
    // The loader looks in dozens of places there, and all of them are part of the build.
    let searched = searched_for_libraries(job);
    let is_sought =
        |path: &PathBuf| searched.iter().any(|folder| path.starts_with(folder)) && !path.is_file();
    let files = access
        .read
        .iter()
        .filter(|path| !is_sought(path) && !is_own(path));
    Trace {
        slots,
        files: files.cloned().collect(),
        unseen: if access.network {
            Unseen::Everything
        } else {
            Unseen::Nothing
        },
    }
}

fn searched_for_libraries(job: &Job) -> Vec<PathBuf> {
    let values = job
        .env
        .iter()
        .rfind(|(name, _)| name == LIBRARY_PATH)
        .into_iter()
        .flat_map(|(_, value)| value);
    let folders = values.flat_map(std::env::split_paths);
    folders.filter(|folder| folder.is_absolute()).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn reading_a_named_pipe_is_an_effect_and_reading_a_file_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let [file, pipe] = ["file", "pipe"].map(|name| folder.path().join(name));
        std::fs::write(&file, "").unwrap();
        assert!(
            std::process::Command::new("mkfifo")
                .arg(&pipe)
                .status()
                .unwrap()
                .success()
        );
        let has_effects = |path: PathBuf| {
            let mut finished = Finished::default();
            finished.access.get_or_insert_default().read.insert(path);
            Baseline::of(&Job::default(), &finished, Vec::new(), folder.path()).has_effects
        };
        assert_eq!([file, pipe].map(has_effects), [false, true]);
    }
}
