//! One run of a job, from its start until its last process is gone.

use super::{meter::Meter, output::Output};
use crate::board::Board;
use crate::error::while_trying;
use crate::interrupt::interrupted;
use crate::job::{End, Finished, Job, LANE_VARIABLES, Limit, Limits};
use crate::sys::{self, ProcessTree, Trace};
use std::io::{self, PipeReader, PipeWriter, Seek, Write};
use std::process::{self, Child, Command, Stdio};
use std::time::Duration;

/// How often steps and output are checked: while a job is young, and once it is old.
const TICK: Duration = Duration::from_millis(2);
const SLOW_TICK: Duration = Duration::from_millis(25);
const SPAWN_RETRIES: usize = 4;

pub struct Supervisor {
    pub requests: PipeReader,
    pub tree: ProcessTree,
    pub board: Board,
}

impl Supervisor {
    pub fn attempt(&mut self, job: &Job, mut trace: Option<&mut Trace>) -> io::Result<Finished> {
        self.board.clear_results();
        let (mut output, sink) = Output::open()?;
        let mut meter = Meter::start(job.limits);
        let started = self.start(job, sink, trace.as_deref_mut());
        meter.restart();
        let end = started
            .map_err(while_trying("run", &job.program))
            .and_then(|()| self.watch(job.limits, &mut output, &mut meter, trace));
        let wall = meter.elapsed();
        let usage = self.tree.end_all()?;
        output.drain()?;
        Ok(Finished {
            end: match (end?, self.overrun(job.limits, &output)) {
                (end @ End::Interrupted, _) | (end, None) => end,
                (_, Some(limit)) => End::Exceeded(limit),
            },
            wall,
            cpu: usage.cpu.max(meter.peak.cpu),
            peak_memory: usage.memory.max(meter.peak.memory),
            output_bytes: output.bytes,
            output: output.into_text(),
            steps: self.board.steps(),
            call_steps: self.board.call_steps(),
            access: None,
            isolated: job.alone,
            has_handshake: self.board.has_handshake(),
            has_written: false,
            was_paused: meter.was_paused,
        })
    }

    fn start(&mut self, job: &Job, sink: PipeWriter, trace: Option<&mut Trace>) -> io::Result<()> {
        let mut command = job.command();
        command.envs(LANE_VARIABLES.map(|name| (name, process::id().to_string())));
        command.stdin(input(&job.stdin)?);
        command.stdout(sink.try_clone()?).stderr(sink);
        self.tree.prepare(&mut command)?;
        self.tree.follow(match trace {
            Some(trace) => trace.spawn(command)?,
            None => spawn(&mut command)?,
        });
        Ok(())
    }

    fn watch(
        &mut self,
        limits: Limits,
        output: &mut Output,
        meter: &mut Meter,
        mut trace: Option<&mut Trace>,
    ) -> io::Result<End> {
        let mut next_tick = TICK;
        loop {
            let sources = [
                self.tree.exit_source(),
                trace.as_deref().map(Trace::source),
                // Most jobs are over within a tick, and waking for each line would slow them.
                output.source().filter(|_| next_tick > TICK),
            ];
            let timeout = next_tick.saturating_sub(meter.elapsed());
            let [exited, called, printed] = sys::ready(sources, Some(timeout))?;
            if let Some(trace) = trace.as_mut().filter(|_| called) {
                let began = meter.elapsed();
                trace.serve()?;
                let delay = meter.elapsed() - began;
                meter.excuse(delay);
            }
            let is_tick = exited || meter.elapsed() >= next_tick;
            if printed || is_tick {
                output.read_some()?;
            }
            if !is_tick {
                continue;
            }
            if interrupted() || sys::is_closed(&self.requests) {
                return Ok(End::Interrupted);
            }
            if let Some(end) = self.tree.end_of_first()? {
                return Ok(end);
            }
            let overrun = self.overrun(limits, output);
            if let Some(limit) = overrun.or_else(|| meter.check(&mut self.tree)) {
                return Ok(End::Exceeded(limit));
            }
            let is_past = |(steps, cpu)| self.board.steps() > steps && meter.peak.cpu > cpu;
            if limits.slow_steps.is_some_and(is_past) {
                return Ok(End::Exceeded(Limit::Steps));
            }
            let has_nothing_to_count = limits.steps.is_none() && self.tree.exit_source().is_some();
            let least = if has_nothing_to_count {
                SLOW_TICK
            } else {
                TICK
            };
            next_tick = meter.elapsed() + (next_tick / 8).clamp(least, SLOW_TICK);
        }
    }

    /// The limits that are counted exactly.
    fn overrun(&self, limits: Limits, output: &Output) -> Option<Limit> {
        let is_past = |most: Option<u64>, steps| most.is_some_and(|most| steps > most);
        if is_past(limits.steps, self.board.steps())
            || is_past(limits.call_steps, self.board.call_steps())
        {
            Some(Limit::Steps)
        } else if limits.output.is_some_and(|most| output.bytes > most) {
            Some(Limit::Output)
        } else {
            None
        }
    }
}

/// A virus scanner may hold a new program for a moment, and a busy system may refuse once.
fn spawn(command: &mut Command) -> io::Result<Child> {
    for _ in 0..SPAWN_RETRIES {
        match command.spawn() {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                std::thread::sleep(SLOW_TICK * 4)
            }
            result => return result,
        }
    }
    command.spawn()
}

fn input(bytes: &[u8]) -> io::Result<Stdio> {
    if bytes.is_empty() {
        return Ok(Stdio::null());
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file.into())
}
