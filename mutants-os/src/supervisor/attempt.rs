//! One run of a job, from its start until its last process is gone.

use super::{meter::Meter, output::Output, processes::Family, spawn, spawn::Observer};
use crate::guard::{Claim, Observation};
use crate::system::{ready, while_trying};
use crate::{Board, End, Finished, Job, Limit, interrupt};
use rustix::process::{Pid, PidfdFlags, pidfd_open};
use std::os::{fd::AsFd, unix::net::UnixStream};
use std::time::{Duration, Instant};
use std::{io, process::Command};

/// How often steps and output are checked.
const TICK: Duration = Duration::from_millis(2);

/// `Err` is something that the job needs and a job of another lane has.
pub type Outcome<T> = Result<T, Claim>;

pub struct Attempt<'a, 'k> {
    pub job: &'a Job,
    pub socket: &'a UnixStream,
    pub board: &'a Board,
    pub family: &'a mut Family,
    pub observer: Option<&'a Observer>,
    pub observation: &'a mut Observation<'k>,
}

impl Attempt<'_, '_> {
    pub fn run(mut self) -> io::Result<Outcome<Finished>> {
        let (mut output, sink) = Output::open()?;
        let command = spawn::command(self.job, sink)?;
        let mut meter = Meter::start(self.job.limits);
        let outcome = self.watch(command, &mut output, &mut meter);
        let wall = meter.elapsed();
        let usage = self.family.end_all()?;
        output.drain()?;
        Ok(outcome?.map(|end| Finished {
            end: match self.overrun(&output) {
                Some(limit) if end != End::Interrupted => End::Exceeded(limit),
                _ => end,
            },
            wall,
            cpu: usage.cpu.max(meter.cpu),
            peak_memory: usage.peak_memory.max(meter.peak_memory),
            output_bytes: output.bytes,
            output: output.into_text(),
            steps: self.board.steps(),
            access: None,
            isolated: false,
        }))
    }

    fn watch(
        &mut self,
        command: Command,
        output: &mut Output,
        meter: &mut Meter,
    ) -> io::Result<Outcome<End>> {
        let first = match self.spawn(command)? {
            Ok(first) => first,
            Err(claim) => return Ok(Err(claim)),
        };
        // With no pidfd, the next tick sees the exit.
        let exit = pidfd_open(first, PidfdFlags::empty()).ok();
        let mut next_tick = TICK;
        loop {
            // Most jobs are over within a tick, and waking for each line would slow them.
            let listening = next_tick > TICK;
            let sources = [
                Some(self.socket.as_fd()),
                interrupt::bell(),
                exit.as_ref().map(AsFd::as_fd),
                self.observer.map(|observer| observer.listener.as_fd()),
                output.source().filter(|_| listening),
            ];
            let timeout = next_tick.saturating_sub(meter.elapsed());
            let [hung_up, signalled, exited, called, printed] = ready(sources, Some(timeout))?;
            if hung_up || signalled {
                return Ok(Ok(End::Interrupted));
            }
            if printed {
                output.read_some()?;
            }
            if let Some(observer) = self.observer.filter(|_| called) {
                let began = Instant::now();
                if let Some(claim) = observer.listener.serve(self.observation)? {
                    return Ok(Err(claim));
                }
                meter.excuse(began.elapsed());
            }
            if exited || meter.elapsed() >= next_tick {
                if let Some(end) = self.family.reap(first) {
                    return Ok(Ok(end));
                }
                if let Some(limit) = self.overrun(output).or_else(|| meter.check(self.family)) {
                    return Ok(Ok(End::Exceeded(limit)));
                }
                next_tick = meter.elapsed() + TICK;
            }
        }
    }

    fn spawn(&mut self, command: Command) -> io::Result<Outcome<Pid>> {
        let started = match self.observer {
            Some(observer) => observer.spawn(command, self.observation),
            None => spawn::start(command).map(Ok),
        };
        started.map_err(while_trying("run", &self.job.program))
    }

    /// The limits that are counted exactly.
    fn overrun(&self, output: &Output) -> Option<Limit> {
        let limits = self.job.limits;
        if limits.steps.is_some_and(|most| self.board.steps() > most) {
            Some(Limit::Steps)
        } else if limits.output.is_some_and(|most| output.bytes > most) {
            Some(Limit::Output)
        } else {
            None
        }
    }
}
