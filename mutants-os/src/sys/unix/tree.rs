//! Finds, reaps and ends the processes of a supervisor's job.
//!
//! The supervisor leads a session, so the terminal's signals miss it. Where it can adopt orphans,
//! every process of a job stays its descendant. Elsewhere an orphan is known by its session or
//! by a variable in its environment.

use crate::job::End;
use crate::sys::common::{Usage, Waits, wait_for_deaths};
use mutants_runtime::LANE_VARIABLE;
use rustix::io::FdFlags;
use rustix::process::{self, Pid, Resource, Signal};
use std::collections::{HashMap, HashSet};
use std::io::{self, PipeReader, PipeWriter, Read};
use std::mem;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

/// How long to look for an orphan that holds the tether. One that has cleared its environment is never found.
const SEARCH: Duration = Duration::from_millis(500);

pub struct Process {
    pub pid: u32,
    pub parent: u32,
    pub session: u32,
    pub is_zombie: bool,
    pub usage: Usage,
}

/// How a system tells of its processes.
pub trait ProcessTable: Sized {
    fn new() -> io::Result<Self>;
    /// Asks to become the parent of all orphans among the descendants, and tells if that is granted.
    fn adopt_orphans() -> bool;
    /// Becomes readable when the child exits. Without it, the next tick sees the exit.
    fn exit_notice(child: Pid) -> Option<OwnedFd>;
    /// Every process id, with a number that tells the process from a later one with that id.
    fn list(&mut self) -> Vec<(u32, u64)>;
    fn read(&mut self, pid: u32) -> Option<Process>;
    fn has_variable(&mut self, pid: u32, name: &str, value: &str) -> bool;
    fn waits(&mut self, members: &[Process], finds_deadlock: bool) -> Waits;
}

pub struct Tree<T: ProcessTable> {
    table: T,
    supervisor: u32,
    adopts: bool,
    /// Whether each process is ours, so that a busy machine costs little to scan.
    known: HashMap<(u32, u64), bool>,
    members: Vec<Process>,
    first: Option<(Pid, Option<OwnedFd>)>,
    /// With no adoption: a pipe that every process inherits. It stays open while one is left.
    tether: Option<PipeReader>,
    far_end: Option<PipeWriter>,
    reaped: Usage,
}

impl<T: ProcessTable> Tree<T> {
    /// Makes this process the root.
    pub fn new() -> io::Result<Self> {
        process::setsid()?;
        // One byte, because Linux ignores a limit of zero when it pipes cores to a program.
        let mut core = process::getrlimit(Resource::Core);
        core.current = Some(core.maximum.unwrap_or(1).min(1));
        process::setrlimit(Resource::Core, core)?;
        Self::under(std::process::id(), T::adopt_orphans())
    }

    /// For a supervisor that had no chance to clean up.
    pub fn end_left_by(supervisor: u32) {
        drop(Self::under(supervisor, false));
    }

    fn under(supervisor: u32, adopts: bool) -> io::Result<Self> {
        let (known, members, first, tether, far_end, reaped) = Default::default();
        Ok(Tree {
            table: T::new()?,
            supervisor,
            adopts,
            known,
            members,
            first,
            tether,
            far_end,
            reaped,
        })
    }

    /// Call this before a job's first process starts, and [`follow`](Self::follow) after.
    pub fn prepare(&mut self, command: &mut Command) -> io::Result<()> {
        // In a group of its own, a job that signals its group misses the supervisor.
        command.process_group(0);
        if !self.adopts {
            let (tether, far_end) = io::pipe()?;
            rustix::io::ioctl_fionbio(&tether, true)?;
            rustix::io::fcntl_setfd(&far_end, FdFlags::empty())?;
            (self.tether, self.far_end) = (Some(tether), Some(far_end));
        }
        Ok(())
    }

    pub fn follow(&mut self, first: Child) {
        let first = Pid::from_child(&first);
        (self.first, self.far_end) = (Some((first, T::exit_notice(first))), None);
    }

    pub fn exit_source(&self) -> Option<BorrowedFd<'_>> {
        Some(self.first.as_ref()?.1.as_ref()?.as_fd())
    }

    pub fn look(&mut self) -> Usage {
        self.scan();
        let used = || self.members.iter().map(|process| process.usage);
        Usage {
            cpu: self.reaped.cpu + used().map(|it| it.cpu).sum(),
            memory: used().map(|it| it.memory).sum(),
        }
    }

    /// Of the processes at the last [`look`](Self::look).
    pub fn waits(&mut self, finds_deadlock: bool) -> Waits {
        self.table.waits(&self.members, finds_deadlock)
    }

    /// Reaps the children that have exited, and says how the first ended if it is one of them.
    pub fn end_of_first(&mut self) -> io::Result<Option<End>> {
        while let Some((pid @ 1.., status)) = self.reap_one() {
            if self
                .first
                .as_ref()
                .is_some_and(|it| it.0.as_raw_pid() == pid)
            {
                return Ok(status
                    .code()
                    .map(End::Exited)
                    .or(status.signal().map(End::Signalled)));
            }
        }
        Ok(None)
    }

    /// Kills every process of the job. Returns their CPU time, and the peak memory of the largest.
    pub fn end_all(&mut self) -> io::Result<Usage> {
        let tether = self.tether.take();
        (self.first, self.far_end) = (None, None);
        let is_open = |mut tether: &PipeReader| !matches!(tether.read(&mut [0]), Ok(0));
        // Most jobs are over before the first look and leave nothing, which spares them a scan.
        let is_clear = self.members.is_empty() && tether.as_ref().is_some_and(|it| !is_open(it));
        let mut has_orphans = !(self.adopts || is_clear);
        let began = Instant::now();
        loop {
            match self.reap_one() {
                Some((1.., _)) => continue,
                None if !has_orphans => break,
                _ => self.scan(),
            }
            self.members.iter().for_each(|process| kill(process.pid));
            has_orphans = !self.adopts && self.members.iter().any(|process| !process.is_zombie);
            if !has_orphans && began.elapsed() < SEARCH && tether.as_ref().is_some_and(is_open) {
                // A process shows no environment in the midst of an `exec`, and may have passed for a stranger.
                self.known.retain(|_, is_ours| *is_ours);
                has_orphans = true;
            }
            wait_for_deaths(began)?;
        }
        self.members.clear();
        Ok(mem::take(&mut self.reaped))
    }

    fn scan(&mut self) {
        let (known, supervisor) = (mem::take(&mut self.known), self.supervisor);
        let (mut unsorted, mut strangers) = (Vec::new(), HashSet::from([0]));
        for key @ (pid, _) in self.table.list() {
            if pid == supervisor || known.get(&key) == Some(&false) {
                strangers.insert(pid);
                self.known.insert(key, false);
            } else {
                unsorted.extend(self.table.read(pid).map(|process| (key, process)));
            }
        }
        self.members.clear();
        let (mut ours, mark) = (HashSet::from([supervisor]), supervisor.to_string());
        // A process whose parent has just gone stays unsorted until the next scan.
        loop {
            let count = unsorted.len();
            for (key, process) in mem::take(&mut unsorted) {
                if known.contains_key(&key)
                    || ours.contains(&process.parent)
                    || process.session == supervisor
                    || !self.adopts && self.table.has_variable(key.0, LANE_VARIABLE, &mark)
                {
                    ours.insert(process.pid);
                    self.known.insert(key, true);
                    self.members.push(process);
                } else if strangers.contains(&process.parent) {
                    strangers.insert(process.pid);
                    self.known.insert(key, false);
                } else {
                    unsorted.push((key, process));
                }
            }
            if unsorted.len() == count {
                return;
            }
        }
    }

    /// `None` if there are no children, and the id zero if none has exited.
    fn reap_one(&mut self) -> Option<(i32, ExitStatus)> {
        const MEMORY_UNIT: u64 = if cfg!(target_vendor = "apple") {
            1
        } else {
            1024
        };
        if self.supervisor != std::process::id() {
            return None;
        }
        let mut status = 0;
        // SAFETY: all zeroes is a valid `rusage`, and both pointers are to locals.
        let (pid, usage) = unsafe {
            let mut usage: libc::rusage = mem::zeroed();
            (
                libc::wait4(-1, &mut status, libc::WNOHANG, &mut usage),
                usage,
            )
        };
        for time in [usage.ru_utime, usage.ru_stime] {
            self.reaped.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        }
        self.reaped.memory = self.reaped.memory.max(usage.ru_maxrss as u64 * MEMORY_UNIT);
        (pid >= 0).then(|| (pid, ExitStatus::from_raw(status)))
    }
}

impl<T: ProcessTable> Drop for Tree<T> {
    fn drop(&mut self) {
        _ = self.end_all();
    }
}

/// With the group that it leads, if any: a group dies all at once, so it cannot fork its way out.
pub fn kill(pid: u32) {
    if let Some(pid) = Pid::from_raw(pid as i32).filter(|pid| !pid.is_init()) {
        _ = process::kill_process_group(pid, Signal::KILL);
        _ = process::kill_process(pid, Signal::KILL);
    }
}
