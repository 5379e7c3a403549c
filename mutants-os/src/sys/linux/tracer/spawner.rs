//! Starts the first process of a traced job.

use super::locks::Halt;
use super::observation::{Observation, Sight};
use super::seccomp::Listener;
use crate::sys::unix::ready;
use rustix::event::{EventfdFlags, eventfd};
use std::os::fd::{AsFd, OwnedFd};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, Sender};
use std::{io, thread};

/// Starts processes whose system calls come to a [`Listener`].
///
/// A seccomp filter belongs to a thread and passes to its children. So one thread takes the
/// filter once and starts every job, which spares each job a `fork` and the filter's compilation.
pub struct Spawner {
    pub listener: Listener,
    commands: Sender<Command>,
    started: Receiver<io::Result<Child>>,
    /// Readable when `started` has an answer.
    bell: OwnedFd,
}

impl Spawner {
    pub fn start(sight: Sight) -> io::Result<Spawner> {
        let bell = eventfd(0, EventfdFlags::CLOEXEC)?;
        let ringer = bell.try_clone()?;
        let (commands, queue) = mpsc::channel::<Command>();
        let (answers, started) = mpsc::channel();
        let (installed, listener) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            _ = installed.send(Listener::install(sight));
            for mut command in queue {
                _ = answers.send(command.spawn());
                _ = rustix::io::write(&ringer, &1u64.to_ne_bytes());
            }
        })?;
        Ok(Spawner {
            listener: listener.recv().map_err(io::Error::other)??,
            commands,
            started,
            bell,
        })
    }

    /// Serves the new process's first calls, without which it would never get to start.
    pub fn spawn(&self, command: Command, observation: &mut Observation) -> Result<Child, Halt> {
        self.commands.send(command).map_err(io::Error::other)?;
        let sources = [Some(self.bell.as_fd()), Some(self.listener.as_fd())];
        let mut refusal = Ok(());
        while let [false, _] = ready(sources, None)? {
            refusal = refusal.and(self.listener.serve(observation));
        }
        rustix::io::read(&self.bell, &mut [0; 8]).map_err(io::Error::from)?;
        let started = self.started.recv().map_err(io::Error::other)?;
        refusal.and_then(|()| Ok(started?))
    }
}
