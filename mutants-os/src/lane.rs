//! The runner's handle on a supervisor process.

use crate::board::Board;
use crate::interrupt::{self, Line, interrupted};
use crate::job::{Finished, Guard, Job};
use crate::snapshot::Snapshot;
use crate::supervisor::{self, Setup};
use crate::sys::{ProcessTree, SharedMemory, Tracer};
use crate::wire::{self, Reply};
use serde::{Serialize, de::DeserializeOwned};
use std::process::{Child, Stdio};
use std::sync::{Arc, LazyLock, PoisonError, RwLock};
use std::{env, io};

/// Stands in for the tracer's locks: shared by running jobs, or held by one that runs alone.
static FLOOR: RwLock<()> = RwLock::new(());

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
    /// Only with a guard and no tracer.
    snapshot: Option<Snapshot>,
}

impl Lane {
    /// Starts this program again as a supervisor: `main` must begin with
    /// [`serve_if_supervisor`](crate::serve_if_supervisor).
    pub fn start(slots: usize, guard: Option<&Guard>) -> io::Result<Lane> {
        match Lane::open(slots, guard) {
            // An interrupt is no failure, though it ends a supervisor that is just starting.
            Err(_) if interrupted() => Lane::open(slots, guard),
            result => result,
        }
    }

    fn open(slots: usize, guard: Option<&Guard>) -> io::Result<Lane> {
        let mut process = supervisor::command().spawn()?;
        let line = interrupt::line(process.stdin.take());
        let mut supervisor = Supervisor { process, line };
        let setup = Setup {
            slots,
            guard: guard.cloned(),
            traces: has_tracer(),
        };
        supervisor.ask::<()>(&setup)?;
        let snapshot = guard.filter(|_| !has_tracer()).map(Snapshot::take);
        let memory = SharedMemory::open(supervisor.process.id(), Board::size(slots))?;
        Ok(Lane {
            supervisor,
            board: Board::new(memory, slots),
            snapshot: snapshot.transpose()?,
        })
    }

    pub fn board(&mut self) -> &mut Board {
        &mut self.board
    }

    /// Runs a job. When this returns, no process of the job is left.
    pub fn run(&mut self, job: &Job) -> io::Result<Finished> {
        let Some(snapshot) = &self.snapshot else {
            return self.supervisor.run(job);
        };
        if !job.alone {
            let _floor = FLOOR.read().unwrap_or_else(PoisonError::into_inner);
            return self.supervisor.run(job);
        }
        let _floor = FLOOR.write().unwrap_or_else(PoisonError::into_inner);
        snapshot.restore()?;
        let finished = self.supervisor.run(job);
        snapshot.restore()?;
        finished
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
            Ok(Finished { end, wall, .. }) => tracing::debug!(lane, ?end, ?wall, "ended"),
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
