//! Starts the first process of a job.

use super::attempt::Outcome;
use crate::guard::{Listener, Observation, Sight};
use crate::{Job, system::ready};
use rustix::event::{EventfdFlags, eventfd};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::Pid;
use std::io::{self, PipeWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::{fs::FileExt, process::CommandExt};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, Sender};
use std::{fs::File, thread};

pub fn command(job: &Job, output: PipeWriter) -> io::Result<Command> {
    let mut command = job.command();
    // In a group of its own, a job that signals its group misses the supervisor.
    command.process_group(0);
    command.stdin(input(&job.stdin)?);
    command.stdout(output.try_clone()?).stderr(output);
    Ok(command)
}

fn input(bytes: &[u8]) -> io::Result<File> {
    if bytes.is_empty() {
        return File::open("/dev/null");
    }
    let file = File::from(memfd_create("stdin", MemfdFlags::CLOEXEC)?);
    file.write_all_at(bytes, 0)?;
    Ok(file)
}

pub fn start(mut command: Command) -> io::Result<Pid> {
    command.spawn().map(|child| Pid::from_child(&child))
}

/// Starts processes whose system calls come to a [`Listener`].
///
/// A seccomp filter belongs to a thread and passes to its children. So one thread takes the
/// filter once and starts every job, which spares each job a `fork` and the filter's compilation.
pub struct Observer {
    pub listener: Listener,
    commands: Sender<Command>,
    started: Receiver<io::Result<Pid>>,
    /// Readable when `started` has an answer.
    bell: OwnedFd,
}

impl Observer {
    pub fn start(sight: Sight) -> io::Result<Observer> {
        let bell = eventfd(0, EventfdFlags::CLOEXEC)?;
        let ringer = bell.try_clone()?;
        let (commands, queue) = mpsc::channel();
        let (answers, started) = mpsc::channel();
        let (installed, listener) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            _ = installed.send(Listener::install(sight));
            for command in queue {
                _ = answers.send(start(command));
                _ = rustix::io::write(&ringer, &1u64.to_ne_bytes());
            }
        })?;
        Ok(Observer {
            listener: listener.recv().map_err(io::Error::other)??,
            commands,
            started,
            bell,
        })
    }

    /// Serves the new process's first calls, without which it would never get to start.
    pub fn spawn(
        &self,
        command: Command,
        observation: &mut Observation,
    ) -> io::Result<Outcome<Pid>> {
        self.commands.send(command).map_err(io::Error::other)?;
        let sources = [Some(self.bell.as_fd()), Some(self.listener.as_fd())];
        let mut refusal = Ok(None);
        while let [false, _] = ready(sources, None)? {
            let served = self.listener.serve(observation);
            if matches!(refusal, Ok(None)) {
                refusal = served;
            }
        }
        rustix::io::read(&self.bell, &mut [0; 8])?;
        let started = self.started.recv().map_err(io::Error::other)?;
        match refusal? {
            Some(claim) => Ok(Err(claim)),
            None => started.map(Ok),
        }
    }
}
