//! What stands in for `/proc` and the tracer on the systems that have neither.

use crate::job::{Finished, Guard, Job};
use std::process::{Child, Command};
use std::{env, io, path::PathBuf};

/// A path to this program.
pub fn own_executable() -> PathBuf {
    env::current_exe().unwrap_or_else(|_| env::args_os().next().unwrap_or_default().into())
}

/// No value of this type can exist.
pub enum Tracer {}

impl Tracer {
    pub fn is_possible(_idler: &mut Command) -> bool {
        false
    }

    pub fn new(_guard: Option<&Guard>) -> io::Result<Tracer> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn run(
        &self,
        _job: &Job,
        _attempt: impl FnMut(&mut Trace) -> io::Result<Finished>,
    ) -> io::Result<Finished> {
        match *self {}
    }
}

pub enum Trace {}

impl Trace {
    pub fn spawn(&mut self, _command: Command) -> io::Result<Child> {
        match *self {}
    }

    pub fn source<S>(&self) -> S {
        match *self {}
    }

    pub fn serve(&mut self) -> io::Result<()> {
        match *self {}
    }
}
