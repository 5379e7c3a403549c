//! The process behind a lane. Its stdin is the board, and its stdout a socket to the runner.
//!
//! It leads a session, so the terminal's signals miss it, and it adopts orphans, so every process
//! of a job stays its descendant. When the socket closes, however the runner ended, it ends the
//! job, undoes its writes and exits.

mod attempt;
mod deadlock;
mod meter;
mod output;
pub mod processes;
mod spawn;
mod templates;

use crate::guard::{Keeper, Observation, Sight, Snapshot};
use crate::{Board, End, Finished, Guard, Job, interrupt, system, wire};
use processes::Family;
use rustix::process::{self, Resource};
use spawn::Observer;
use std::os::{fd::AsFd, unix::net::UnixStream};
use std::{cell::LazyCell, env, ffi::CStr, io};
use templates::Templates;

pub const NAME: &CStr = c"mutants-lane";
pub const FLAG: &str = "--supervise-lane";

/// Call this first in `main`. In a process that a [`Lane`](crate::Lane) started, it never returns.
pub fn serve_if_supervisor() {
    if env::args_os().nth(1).is_some_and(|flag| flag == FLAG) {
        // The runner reports a supervisor that ends early, and there may be no runner left.
        std::process::exit(serve().is_err().into());
    }
}

fn serve() -> io::Result<()> {
    let socket = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    let guard: Option<Guard> = wire::receive(&socket)?;
    let keeper = match guard.as_ref().map(Keeper::new).transpose() {
        Ok(keeper) => keeper,
        Err(error) => return reply::<()>(&socket, Err(error)),
    };
    let mut supervisor = match Supervisor::new(&socket, keeper.as_ref()) {
        Ok(supervisor) => supervisor,
        Err(error) => return reply::<()>(&socket, Err(error)),
    };
    reply(&socket, Ok(()))?;
    while let [true, false] = system::ready([Some(socket.as_fd()), interrupt::bell()], None)? {
        let Ok(job) = wire::receive(&socket) else {
            break;
        };
        match supervisor.run(&job) {
            Ok(finished) if finished.end == End::Interrupted => break,
            result => reply(&socket, result)?,
        }
    }
    Ok(())
}

fn reply<T: serde::Serialize>(socket: &UnixStream, result: io::Result<T>) -> io::Result<()> {
    let reply: wire::Reply<T> = result.map_err(|error| error.to_string());
    wire::send(socket, &reply)
}

struct Supervisor<'a> {
    socket: &'a UnixStream,
    board: Board,
    templates: Templates,
    family: Family,
    keeper: Option<&'a Keeper>,
    /// Only where the kernel will not let us observe.
    snapshot: Option<Snapshot<'a>>,
    /// Each is `None` where the kernel will not let us observe.
    observer_of_writes: LazyCell<Option<Observer>>,
    observer_of_everything: LazyCell<Option<Observer>>,
}

impl<'a> Supervisor<'a> {
    fn new(socket: &'a UnixStream, keeper: Option<&'a Keeper>) -> io::Result<Self> {
        process::setsid()?;
        process::set_child_subreaper(Some(process::getpid()))?;
        rustix::thread::set_name(NAME)?;
        interrupt::watch_interrupts()?;
        // One byte, because the kernel ignores a limit of zero when it pipes cores to a program.
        let mut core = process::getrlimit(Resource::Core);
        core.current = Some(core.maximum.unwrap_or(1).min(1));
        process::setrlimit(Resource::Core, core)?;
        let observer_of_writes: LazyCell<_> = LazyCell::new(|| Observer::start(Sight::Writes).ok());
        let blind = keeper.filter(|_| observer_of_writes.is_none());
        Ok(Supervisor {
            socket,
            board: Board::open(io::stdin().as_fd().try_clone_to_owned()?.into())?,
            templates: Templates::default(),
            family: Family::default(),
            keeper,
            snapshot: blind.map(Keeper::snapshot).transpose()?,
            observer_of_writes,
            observer_of_everything: LazyCell::new(|| Observer::start(Sight::Everything).ok()),
        })
    }

    /// Attempts the job until it gets through without a collision.
    fn run(&mut self, job: &Job) -> io::Result<Finished> {
        let mut contested = Vec::new();
        loop {
            let mut observation = Observation::begin(job, self.keeper, &contested)?;
            let observer = observation.sight.and_then(|sight| match sight {
                Sight::Writes => self.observer_of_writes.as_ref(),
                Sight::Everything => self.observer_of_everything.as_ref(),
            });
            let mut snapshot = self.snapshot.as_mut().filter(|_| job.alone);
            snapshot.as_mut().map_or(Ok(()), |it| it.restore())?;
            self.board.clear_results()?;
            let attempt = attempt::Attempt {
                job,
                socket: self.socket,
                board: &mut self.board,
                templates: &mut self.templates,
                family: &mut self.family,
                observer,
                observation: &mut observation,
            };
            let outcome = attempt.run();
            snapshot.map_or(Ok(()), Snapshot::restore)?;
            let (access, isolated) = observation.finish(observer.is_some())?;
            match outcome? {
                Err(claim) => contested.push(claim),
                Ok(finished) => {
                    return Ok(Finished {
                        access,
                        isolated,
                        ..finished
                    });
                }
            }
        }
    }
}
