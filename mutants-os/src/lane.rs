//! The runner's handle on a supervisor process.

use crate::supervisor::{self, processes};
use crate::wire::{self, Reply};
use crate::{Board, Finished, Guard, Job, interrupt, interrupted, own_executable, system};
use serde::{Serialize, de::DeserializeOwned};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::{net::UnixStream, process::CommandExt};
use std::process::{Child, Command};
use std::{io, net::Shutdown};

/// One supervisor process with its board. It runs one job at a time.
pub struct Lane {
    /// `None` once it has exited.
    supervisor: Option<Child>,
    socket: UnixStream,
    board: Board,
}

impl Lane {
    /// Starts this program again as a supervisor: `main` must begin with
    /// [`serve_if_supervisor`](crate::serve_if_supervisor).
    pub fn start(slots: usize, guard: Option<&Guard>) -> io::Result<Lane> {
        let board = Board::create(slots)?;
        let (socket, far_end) = UnixStream::pair()?;
        let supervisor = Command::new(own_executable())
            .arg0(supervisor::NAME.to_string_lossy().as_ref())
            .arg(supervisor::FLAG)
            .stdin(board.file().try_clone()?)
            .stdout(OwnedFd::from(far_end))
            .spawn()?;
        let mut lane = Lane {
            supervisor: Some(supervisor),
            socket,
            board,
        };
        lane.ask::<()>(&guard)?;
        Ok(lane)
    }

    pub fn board(&mut self) -> &mut Board {
        &mut self.board
    }

    /// Runs a job. When this returns, no process of the job is left.
    pub fn run(&mut self, job: &Job) -> io::Result<Finished> {
        Ok(self.ask(job)?.unwrap_or_else(Finished::interrupted))
    }

    /// `None` if interrupted.
    fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize) -> io::Result<Option<T>> {
        let exchange = || -> io::Result<Option<Reply<T>>> {
            if interrupted() {
                return Ok(None);
            }
            wire::send(&self.socket, request)?;
            match system::ready([Some(self.socket.as_fd()), interrupt::bell()], None)? {
                [true, _] => wire::receive(&self.socket).map(Some),
                [false, _] => Ok(None),
            }
        };
        if let Ok(Some(reply)) = exchange() {
            return reply.map(Some).map_err(io::Error::other);
        }
        let status = self.stop();
        if interrupted() {
            return Ok(None);
        }
        let status = status.unwrap_or_else(|| "earlier".into());
        let message = format!("the process that supervises the tests ended ({status})");
        Err(io::Error::other(message))
    }

    /// Hangs up, which makes the supervisor clean up and exit, and says how it exited.
    fn stop(&mut self) -> Option<String> {
        _ = self.socket.shutdown(Shutdown::Both);
        let mut supervisor = self.supervisor.take()?;
        processes::end_session_if_killed(&supervisor);
        supervisor.wait().ok().map(|status| status.to_string())
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        self.stop();
    }
}
