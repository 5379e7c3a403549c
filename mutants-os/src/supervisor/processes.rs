//! Finds, reaps and ends the supervisor's descendants.

use crate::End;
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};
use std::collections::{HashMap, HashSet};
use std::os::unix::{fs::DirEntryExt, process::ExitStatusExt};
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};
use std::{fs, io, mem, thread};

/// How long processes may take to die once they are killed.
const PATIENCE: Duration = Duration::from_secs(60);

/// A process, as `/proc/PID/stat` describes it.
pub struct Process {
    pub pid: u32,
    parent: u32,
    group: u32,
    session: u32,
    pub zombie: bool,
    /// Its own, and that of the children that it has reaped.
    pub cpu: Duration,
    pub memory: u64,
    pub handles_alarm: bool,
}

impl Process {
    fn read(pid: u32) -> Option<Process> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let after_name: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| after_name.get(number - 3)?.parse::<u64>().ok();
        let ticks = field(14)? + field(15)? + field(16)? + field(17)?;
        Some(Process {
            pid,
            parent: field(4)? as u32,
            group: field(5)? as u32,
            session: field(6)? as u32,
            zombie: after_name[0] == "Z",
            cpu: Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()),
            memory: field(24)? * rustix::param::page_size() as u64,
            handles_alarm: field(34)? & (1 << (libc::SIGALRM - 1)) != 0,
        })
    }

    fn kill(&self) {
        if let Some(pid) = Pid::from_raw(self.pid as i32) {
            // A group dies all at once, so it cannot fork its way out.
            if self.group == self.pid {
                _ = process::kill_process_group(pid, Signal::KILL);
            }
            _ = process::kill_process(pid, Signal::KILL);
        }
    }
}

/// The numbered entries of a folder in `/proc`, each with its inode.
pub fn numbered(folder: &str) -> impl Iterator<Item = (u32, u64)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.ino())))
}

/// What the processes that were reaped have used.
#[derive(Default)]
pub struct Usage {
    pub cpu: Duration,
    pub peak_memory: u64,
}

#[derive(Default)]
pub struct Family {
    /// Processes known not to be ours, so that a busy machine costs little to scan. The inode
    /// tells a process from a later one with the same id.
    strangers: HashMap<u32, u64>,
    /// Children that belong to no job. Each was started by a thread other than the main one.
    pub templates: HashSet<u32>,
    pub reaped: Usage,
}

impl Drop for Family {
    fn drop(&mut self) {
        self.templates.clear();
        _ = self.end_all(false);
    }
}

enum Reaped {
    One(i32, ExitStatus),
    NoneYet,
    NoChildren,
}

impl Family {
    pub fn members(&mut self) -> Vec<Process> {
        let supervisor = std::process::id();
        let known = mem::take(&mut self.strangers);
        let mut unsorted = Vec::new();
        for (pid, inode) in numbered("/proc") {
            if pid == supervisor || known.get(&pid) == Some(&inode) {
                self.strangers.insert(pid, inode);
            } else if !self.templates.contains(&pid) {
                unsorted.extend(Process::read(pid).map(|process| (process, inode)));
            }
        }
        let (mut members, mut ours) = (Vec::new(), HashSet::from([supervisor]));
        // A process whose parent has just gone stays unsorted until the next scan.
        loop {
            let count = unsorted.len();
            for (process, inode) in mem::take(&mut unsorted) {
                if ours.contains(&process.parent) {
                    ours.insert(process.pid);
                    members.push(process);
                } else if process.parent == 0 || self.strangers.contains_key(&process.parent) {
                    self.strangers.insert(process.pid, inode);
                } else {
                    unsorted.push((process, inode));
                }
            }
            if unsorted.len() == count {
                return members;
            }
        }
    }

    /// Reaps the children that have exited, and says how `first` ended if it is one of them.
    pub fn reap(&mut self, first: Pid) -> Option<End> {
        while let Reaped::One(pid, status) = self.reap_one() {
            if pid == first.as_raw_nonzero().get() {
                let signalled = status.signal().map(End::Signalled);
                return status.code().map(End::Exited).or(signalled);
            }
        }
        None
    }

    /// Kills and reaps every descendant but the templates. Returns what was used since the last call.
    pub fn end_all(&mut self, first_is_reaped: bool) -> io::Result<Usage> {
        let began = Instant::now();
        loop {
            match self.reap_one() {
                Reaped::One(..) => {}
                Reaped::NoChildren => return Ok(mem::take(&mut self.reaped)),
                Reaped::NoneYet if self.has_only_templates(first_is_reaped) => {
                    return Ok(mem::take(&mut self.reaped));
                }
                Reaped::NoneYet if began.elapsed() > PATIENCE => {
                    return Err(io::Error::other(
                        "a test left a process that cannot be ended",
                    ));
                }
                Reaped::NoneYet => {
                    self.members().iter().for_each(Process::kill);
                    thread::sleep(Duration::from_micros(200) + began.elapsed() / 8);
                }
            }
        }
    }

    /// What a job's first process leaves behind is adopted by the main thread, which is this one.
    fn has_only_templates(&mut self, first_is_reaped: bool) -> bool {
        let own_children = WaitIdOptions::from_bits_retain((libc::__WNOTHREAD | libc::__WALL) as _);
        let look = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        (first_is_reaped || self.members().is_empty())
            && process::waitid(WaitId::All, look | own_children).is_err()
    }

    fn reap_one(&mut self) -> Reaped {
        let mut status = 0;
        // SAFETY: all zeroes is a valid `rusage`, and both pointers are to locals.
        let (pid, usage) = unsafe {
            let mut usage: libc::rusage = mem::zeroed();
            let flags = libc::WNOHANG | libc::__WALL;
            (libc::wait4(-1, &mut status, flags, &mut usage), usage)
        };
        self.templates.remove(&(pid as u32));
        for time in [usage.ru_utime, usage.ru_stime] {
            self.reaped.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        }
        self.reaped.peak_memory = self.reaped.peak_memory.max(usage.ru_maxrss as u64 * 1024);
        match pid {
            ..0 => Reaped::NoChildren,
            0 => Reaped::NoneYet,
            _ => Reaped::One(pid, ExitStatus::from_raw(status)),
        }
    }
}

/// Waits for a supervisor to exit and, if it had no chance to clean up, kills what is left of its
/// session. It stays unreaped meanwhile, so that its id cannot pass to another process.
pub fn end_session_if_killed(supervisor: &Child) {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    let wait = || process::waitid(WaitId::Pid(Pid::from_child(supervisor)), options);
    if matches!(rustix::io::retry_on_intr(wait), Ok(Some(status)) if !status.exited()) {
        let all = numbered("/proc").filter_map(|(pid, _)| Process::read(pid));
        let left = all.filter(|process| process.session == supervisor.id());
        left.for_each(|process| process.kill());
    }
}
