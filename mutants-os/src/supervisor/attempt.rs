//! One run of a job, from its start until its last process is gone.

use super::templates::{Key, Offer, Template, Templates};
use super::{meter::Meter, output::Output, processes::Family, spawn, spawn::Observer};
use crate::guard::{Claim, Observation};
use crate::system::{ready, while_trying};
use crate::{Board, End, Finished, Job, Limit, interrupt};
use rustix::process::{Pid, PidfdFlags, pidfd_open};
use std::io;
use std::os::{fd::AsFd, unix::net::UnixStream};
use std::time::{Duration, Instant};

/// How often steps and output are checked.
const TICK: Duration = Duration::from_millis(2);

/// `Err` is something that the job needs and a job of another lane has.
pub type Outcome<T> = Result<T, Claim>;

pub struct Attempt<'a, 'k> {
    pub job: &'a Job,
    pub socket: &'a UnixStream,
    pub board: &'a mut Board,
    pub family: &'a mut Family,
    pub templates: &'a mut Templates,
    pub observer: Option<&'a Observer>,
    pub observation: &'a mut Observation<'k>,
}

/// A job that has started.
struct Running {
    first: Pid,
    output: Output,
    offer: Option<Offer>,
    /// What `first` was forked from.
    template: Option<Template>,
}

impl Attempt<'_, '_> {
    pub fn run(mut self) -> io::Result<Outcome<Finished>> {
        let mut meter = Meter::start(self.job.limits);
        let mut running = match self.start() {
            Ok(Ok(running)) => running,
            Ok(Err(claim)) => return self.family.end_all(false).and(Ok(Err(claim))),
            Err(error) => return self.family.end_all(false).and(Err(error)),
        };
        meter.excuse(meter.elapsed());
        let outcome = self.watch(&mut running, &mut meter);
        let wall = meter.elapsed();
        let is_reaped = matches!(outcome, Ok(Ok(End::Exited(_) | End::Signalled(_))));
        let usage = self.family.end_all(is_reaped)?;
        let mut output = running.output;
        output.drain()?;
        let (overrun, output_bytes) = (self.overrun(&output), output.bytes);
        let text = output.take_text();
        if let Some(template) = running.template {
            self.templates.put(template, output);
        }
        Ok(outcome?.map(|end| Finished {
            end: match overrun {
                Some(limit) if end != End::Interrupted => End::Exceeded(limit),
                _ => end,
            },
            wall,
            cpu: usage.cpu.max(meter.cpu),
            peak_memory: usage.peak_memory.max(meter.peak_memory),
            output_bytes,
            output: text,
            steps: self.board.steps(),
            access: None,
            isolated: false,
        }))
    }

    fn start(&mut self) -> io::Result<Outcome<Running>> {
        // Only an observer starts processes from a thread of its own, as a template must be.
        let sight = self.observer.and(self.observation.sight);
        let Some(key) = sight.and_then(|sight| Key::of(self.job, sight)) else {
            return self.spawn(None);
        };
        if let Some((mut template, output)) = self.templates.take(key) {
            if let Some(claim) = self.observation.see_start(self.job)? {
                self.templates.put(template, output);
                return Ok(Err(claim));
            }
            if let Some(first) = template.fork() {
                let (offer, template) = (None, Some(template));
                return Ok(Ok(Running {
                    first,
                    output,
                    offer,
                    template,
                }));
            }
            self.family.end_all(false)?;
        }
        let offer = self.templates.offer(key)?;
        self.spawn(offer)
    }

    fn spawn(&mut self, offer: Option<Offer>) -> io::Result<Outcome<Running>> {
        self.board
            .offer(offer.as_ref().map_or([0; 2], Offer::descriptors));
        let (output, sink) = Output::open()?;
        let command = spawn::command(self.job, sink)?;
        let started = match self.observer {
            Some(observer) => observer.spawn(command, self.observation),
            None => spawn::start(command).map(Ok),
        };
        let started = started.map_err(while_trying("run", &self.job.program))?;
        Ok(started.map(|first| Running {
            first,
            output,
            offer,
            template: None,
        }))
    }

    /// If the first process will do as a template, parks it and goes on with a fork.
    fn settle_offer(&mut self, running: &mut Running) -> io::Result<()> {
        self.board.offer([0; 2]);
        let settle = |offer: &mut Offer| offer.settle(running.first, &self.job.program);
        if let Some(mut template) = running.offer.as_mut().and_then(settle) {
            running.offer = None;
            let failure = || {
                io::Error::other("cannot fork a test; is the machine out of memory or processes?")
            };
            let fork = template.fork().ok_or_else(failure)?;
            self.family
                .templates
                .insert(running.first.as_raw_pid() as u32);
            (running.first, running.template) = (fork, Some(template));
        }
        Ok(())
    }

    fn watch(&mut self, running: &mut Running, meter: &mut Meter) -> io::Result<Outcome<End>> {
        // With no pidfd, the next tick sees the exit.
        let exit_of = |pid| pidfd_open(pid, PidfdFlags::empty()).ok();
        let mut exit = exit_of(running.first);
        let mut next_tick = TICK;
        loop {
            // Most jobs are over within a tick, and waking for each line would slow them.
            let listening = next_tick > TICK;
            let sources = [
                Some(self.socket.as_fd()),
                interrupt::bell(),
                exit.as_ref().map(AsFd::as_fd),
                self.observer.map(|observer| observer.listener.as_fd()),
                running.output.source().filter(|_| listening),
                running.offer.as_ref().and_then(Offer::source),
            ];
            let timeout = next_tick.saturating_sub(meter.elapsed());
            let [hung_up, signalled, exited, called, printed, offered] =
                ready(sources, Some(timeout))?;
            if hung_up || signalled {
                return Ok(Ok(End::Interrupted));
            }
            if printed {
                running.output.read_some()?;
            }
            if offered {
                self.settle_offer(running)?;
                exit = exit_of(running.first);
            }
            if let Some(observer) = self.observer.filter(|_| called) {
                let began = Instant::now();
                if let Some(claim) = observer.listener.serve(self.observation)? {
                    return Ok(Err(claim));
                }
                meter.excuse(began.elapsed());
            }
            if exited || meter.elapsed() >= next_tick {
                if let Some(end) = self.family.reap(running.first) {
                    return Ok(Ok(end));
                }
                if let Some(limit) = self
                    .overrun(&running.output)
                    .or_else(|| meter.check(self.family))
                {
                    return Ok(Ok(End::Exceeded(limit)));
                }
                next_tick = meter.elapsed() + TICK;
            }
        }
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
