//! The process behind a lane. Requests come on its stdin, and replies go to its stdout.
//!
//! When stdin closes, however the runner ended, it ends the job, undoes its writes and exits.

mod attempt;
mod meter;
mod output;

use crate::board::Board;
use crate::interrupt;
use crate::job::{End, Finished, Guard, Job};
use crate::sys::{self, ProcessTree, SharedMemory, Trace, Tracer};
use crate::temporary::Temporary;
use crate::wire;
use attempt::Supervisor;
use once_cell::unsync::OnceCell;
use serde::{Deserialize, Serialize};
use std::io::{self, PipeReader};
use std::process::{Command, Stdio};

const FLAG: &str = "--supervise-lane";

/// The first request. Each later one is a [`Job`].
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub slots: usize,
    pub guard: Option<Guard>,
    pub traces: bool,
}

/// Starts a supervisor.
pub fn command() -> Command {
    let mut command = Command::new(sys::own_executable());
    sys::set_apart(&mut command);
    command
        .arg(FLAG)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    command
}

/// Call this first in `main`. In a process that a [`Lane`](crate::Lane) started, it never returns.
pub fn serve_if_supervisor() {
    if std::env::args_os().nth(1).is_some_and(|flag| flag == FLAG) {
        // The runner reports a supervisor that ends early, and there may be no runner left.
        std::process::exit(serve().is_err().into());
    }
}

fn serve() -> io::Result<()> {
    let mut requests = sys::input_pipe()?;
    let setup: Setup = wire::receive(&mut requests)?;
    let (mut supervisor, tracer) = match open(&setup, requests) {
        Ok(opened) => opened,
        Err(error) => return reply::<()>(Err(error)),
    };
    reply(Ok(()))?;
    let temporary = OnceCell::new();
    while let Ok(mut job) = wire::receive::<Job>(&mut supervisor.requests) {
        let tracer = (tracer.as_ref()).filter(|_| setup.guard.is_some() || job.record_access);
        let result = give_temporary(&mut job, &temporary).and_then(|temporary| {
            let mut attempt = |trace: Option<&mut Trace>| {
                let finished = supervisor.attempt(&job, trace);
                temporary.map_or(Ok(()), Temporary::empty).and(finished)
            };
            match tracer {
                Some(tracer) => tracer.run(&job, |trace| attempt(Some(trace))),
                None => attempt(None),
            }
        });
        match result {
            Ok(Finished {
                end: End::Interrupted,
                ..
            }) => break,
            result => reply(result)?,
        }
    }
    Ok(())
}

fn give_temporary<'a>(
    job: &mut Job,
    own: &'a OnceCell<Temporary>,
) -> io::Result<Option<&'a Temporary>> {
    job.has_own_temporary &= job.env.iter().all(|(name, _)| name != "TMPDIR");
    if !job.has_own_temporary {
        return Ok(None);
    }
    let folder = own.get_or_try_init(Temporary::new)?;
    job.env.push(("TMPDIR".into(), Some(folder.path().into())));
    Ok(Some(folder))
}

fn open(setup: &Setup, requests: PipeReader) -> io::Result<(Supervisor, Option<Tracer>)> {
    interrupt::watch_interrupts()?;
    let supervisor = Supervisor {
        requests,
        tree: ProcessTree::new()?,
        board: Board::new(SharedMemory::create(Board::size(setup.slots))?, setup.slots),
    };
    let tracer = setup.traces.then(|| Tracer::new(setup.guard.as_ref()));
    Ok((supervisor, tracer.transpose()?))
}

fn reply<T: Serialize>(result: io::Result<T>) -> io::Result<()> {
    let reply: wire::Reply<T> = result.map_err(|error| error.to_string());
    wire::send(&mut io::stdout(), &reply)
}
