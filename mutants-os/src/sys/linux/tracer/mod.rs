//! Keeps jobs from colliding, and from leaving anything behind.
//!
//! The kernel holds each of a job's calls on a path or a socket address until the supervisor has
//! seen it (`seccomp`, `calls`). The supervisor claims the path or port against the other lanes
//! (`locks`) and saves what is about to be overwritten (`journal`). This is no sandbox: it guards
//! against accidents, and a job can do all that its user can.
//!
//! Seeing reads is what costs time, and most test suites write nothing. So a lane leaves reads
//! unseen until it learns that some job writes; no job writes beside one whose reads are unseen.

mod calls;
mod journal;
mod locks;
mod observation;
mod resolve;
mod seccomp;
mod spawner;

use super::memory::read_memory;
use crate::job::{Finished, Guard, Job};
use locks::{Claim, Halt};
use observation::{Keeper, Observation, Sight};
use once_cell::unsync::OnceCell;
use seccomp::Listener;
use spawner::Spawner;
use std::os::fd::{AsFd, BorrowedFd};
use std::process::{Child, Command};
use std::{io, thread};

pub struct Tracer {
    keeper: Option<Keeper>,
    /// One for each [`Sight`].
    spawners: [OnceCell<Spawner>; 2],
}

impl Tracer {
    /// Tries what tracing takes, on a child that waits for its input.
    pub fn is_possible(idler: &mut Command) -> bool {
        let Ok(mut idler) = idler.spawn() else {
            return false;
        };
        // Nothing is at this address, but a refusal would come first.
        let error = read_memory(idler.id(), 0, &mut [0]).err();
        let code = error.and_then(|error| error.raw_os_error());
        _ = idler.wait();
        let can_listen = || Listener::install(Sight::Writes).is_ok();
        matches!(code, Some(libc::EFAULT | libc::ESRCH))
            && thread::spawn(can_listen).join().unwrap_or(false)
    }

    pub fn new(guard: Option<&Guard>) -> io::Result<Tracer> {
        Ok(Tracer {
            keeper: guard.map(Keeper::new).transpose()?,
            spawners: Default::default(),
        })
    }

    /// Attempts the job until it gets through without a collision.
    pub fn run(
        &self,
        job: &Job,
        mut attempt: impl FnMut(&mut Trace) -> io::Result<Finished>,
    ) -> io::Result<Finished> {
        let mut contested = Vec::new();
        loop {
            let observation = Observation::begin(job, self.keeper.as_ref(), &contested)?;
            let sight = observation.sight;
            let mut trace = Trace {
                spawner: self.spawners[sight as usize].get_or_try_init(|| Spawner::start(sight))?,
                observation,
                collision: None,
            };
            let finished = attempt(&mut trace);
            let (access, isolated) = trace.observation.finish()?;
            match trace.collision {
                Some(claim) => contested.push(claim),
                None => {
                    return Ok(Finished {
                        access,
                        isolated,
                        ..finished?
                    });
                }
            }
        }
    }
}

/// One attempt at a job. To the attempt, a collision is an error like any other.
pub struct Trace<'a> {
    spawner: &'a Spawner,
    observation: Observation<'a>,
    collision: Option<Claim>,
}

impl Trace<'_> {
    pub fn spawn(&mut self, command: Command) -> io::Result<Child> {
        let started = self.spawner.spawn(command, &mut self.observation);
        started.map_err(|halt| self.halt(halt))
    }

    /// Ready when a call waits for [`serve`](Self::serve).
    pub fn source(&self) -> BorrowedFd<'_> {
        self.spawner.listener.as_fd()
    }

    pub fn serve(&mut self) -> io::Result<()> {
        let served = self.spawner.listener.serve(&mut self.observation);
        served.map_err(|halt| self.halt(halt))
    }

    fn halt(&mut self, halt: Halt) -> io::Error {
        match halt {
            Halt::Failure(error) => error,
            Halt::Collision(claim) => {
                self.collision = Some(claim);
                io::ErrorKind::ResourceBusy.into()
            }
        }
    }
}
