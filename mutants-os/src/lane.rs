//! The runner's handle on a supervisor process.

use crate::board::Board;
use crate::interrupt::{self, Line, interrupted};
use crate::job::{Finished, Guard, Job};
use crate::supervisor::{self, Setup};
use crate::sys::{ProcessTree, SharedMemory, Tracer};
use crate::untraced::{Shared, Untraced};
use crate::wire::{self, Reply};
use serde::{Serialize, de::DeserializeOwned};
use std::process::{Child, Stdio};
use std::sync::{Arc, LazyLock};
use std::{env, io};

/// How often a guarded job is attempted while the machine keeps pausing.
const MOST_ATTEMPTS: usize = 3;

/// Whether lanes see which files and ports a job uses. `CARGO_MUTATE_TRACER=off` says no.
pub fn has_tracer() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        env::var_os("CARGO_MUTATE_TRACER").is_none_or(|value| value != "off")
            && Tracer::is_possible(supervisor::command().stderr(Stdio::null()))
    });
    *ANSWER
}

/// One supervisor process with its board. It runs one job at a time.
pub struct Lane {
    supervisor: Supervisor,
    board: Board,
    is_guarded: bool,
    /// Only with a guard and no tracer.
    untraced: Option<Untraced>,
}

impl Lane {
    /// Starts this program again as a supervisor: `main` must begin with
    /// [`serve_if_supervisor`](crate::serve_if_supervisor).
    pub fn start(slots: usize, guard: Option<&Guard>) -> io::Result<Lane> {
        Ok(Lane::start_all(1, slots, guard)?.remove(0))
    }

    /// Several lanes. With no tracer they share one copy of the restored folders, which nothing
    /// but their jobs may change until all of them are dropped.
    pub fn start_all(count: usize, slots: usize, guard: Option<&Guard>) -> io::Result<Vec<Lane>> {
        let shared = guard
            .filter(|_| !has_tracer())
            .map(Shared::new)
            .transpose()?;
        let open = || Lane::open(slots, guard, shared.clone());
        // An interrupt is no failure, though it ends a supervisor that is just starting.
        let start = |_| open().or_else(|error| if interrupted() { open() } else { Err(error) });
        (0..count).map(start).collect()
    }

    fn open(slots: usize, guard: Option<&Guard>, shared: Option<Arc<Shared>>) -> io::Result<Lane> {
        let mut process = supervisor::command().spawn()?;
        let line = interrupt::line(process.stdin.take());
        let mut supervisor = Supervisor { process, line };
        let setup = Setup {
            slots,
            guard: guard.cloned(),
            traces: has_tracer(),
        };
        supervisor.ask::<()>(&setup)?;
        let memory = SharedMemory::open(supervisor.process.id(), Board::size(slots))?;
        Ok(Lane {
            supervisor,
            board: Board::new(memory, slots),
            is_guarded: guard.is_some(),
            untraced: shared.map(Untraced::new).transpose()?,
        })
    }

    pub fn board(&mut self) -> &mut Board {
        &mut self.board
    }

    /// Runs a job. When this returns, no process of the job is left.
    pub fn run(&mut self, job: &Job) -> io::Result<Finished> {
        let mut attempts = 0;
        loop {
            let finished = match &mut self.untraced {
                Some(untraced) => untraced.run(job, |job| self.supervisor.run(job))?,
                None => self.supervisor.run(job)?,
            };
            attempts += 1;
            // A test that reads the clock may have failed, or passed, only because of the pause.
            if !(finished.was_paused && self.is_guarded && attempts < MOST_ATTEMPTS) {
                return Ok(finished);
            }
        }
    }
}

struct Supervisor {
    process: Child,
    line: Arc<Line>,
}

impl Supervisor {
    fn run(&mut self, job: &Job) -> io::Result<Finished> {
        let (program, args, cwd) = (&job.program, &job.args, &job.cwd);
        let lane = self.process.id();
        tracing::debug!(lane, ?program, ?args, ?cwd, job.alone, "starting");
        let finished = match (!interrupted()).then(|| self.ask(job)) {
            Some(result) if result.is_ok() || !interrupted() => result,
            _ => Ok(Finished::default()),
        };
        match &finished {
            Ok(it) => {
                tracing::debug!(lane, end = ?it.end, wall = ?it.wall, cpu = ?it.cpu, it.steps, "ended")
            }
            Err(error) => tracing::debug!(lane, %error, "failed"),
        }
        finished
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize) -> io::Result<T> {
        let mut exchange = || -> Option<Reply<T>> {
            wire::send(self.line.lock().ok()?.as_mut()?, request).ok()?;
            wire::receive(self.process.stdout.as_mut()?).ok()
        };
        if let Some(reply) = exchange() {
            return reply.map_err(io::Error::other);
        }
        let message = format!(
            "the process that supervises the tests ended ({})",
            self.stop()?
        );
        Err(io::Error::other(message))
    }

    /// Hangs up, which makes it clean up and exit, and says how it exited.
    fn stop(&mut self) -> io::Result<std::process::ExitStatus> {
        interrupt::hang_up(&self.line);
        let was_running = self.process.stdout.take().is_some();
        let status = self.process.wait()?;
        if was_running && !status.success() {
            ProcessTree::end_left_by(self.process.id());
        }
        Ok(status)
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        _ = self.stop();
    }
}
