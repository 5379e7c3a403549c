//! The processes in `/proc`.

use super::deadlock;
use crate::sys::common::{Usage, Waits};
use crate::sys::unix::tree::{Process, ProcessTable};
use procfs::WithCurrentSystemInfo;
use procfs::process::Process as Entry;
use rustix::process::{self, Pid, PidfdFlags};
use std::os::{fd::OwnedFd, unix::fs::DirEntryExt};
use std::{collections::BTreeMap, ffi::OsStr, fs, io, time::Duration};

#[derive(Default)]
pub struct Table {
    /// For each thread at the last look: its nanoseconds in the queue, and its turns on a processor.
    schedules: BTreeMap<i32, (u64, u64)>,
}

fn entry(pid: u32) -> Option<Entry> {
    Entry::new(pid as i32).ok()
}

impl ProcessTable for Table {
    fn new() -> io::Result<Table> {
        Ok(Table::default())
    }

    fn adopt_orphans() -> bool {
        // Or it would go by `exe`, the last part of its path.
        _ = rustix::thread::set_name(c"mutants-lane");
        process::set_child_subreaper(Some(process::getpid())).is_ok()
    }

    fn exit_notice(child: Pid) -> Option<OwnedFd> {
        process::pidfd_open(child, PidfdFlags::empty()).ok()
    }

    fn list(&mut self) -> Vec<(u32, u64)> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let key = |it: fs::DirEntry| Some((it.file_name().to_str()?.parse().ok()?, it.ino()));
        entries.filter_map(key).collect()
    }

    fn read(&mut self, pid: u32) -> Option<Process> {
        let stat = entry(pid)?.stat().ok()?;
        let ticks = stat.utime + stat.stime + (stat.cutime + stat.cstime) as u64;
        Some(Process {
            pid,
            parent: stat.ppid as u32,
            session: stat.session as u32,
            is_zombie: stat.state == 'Z',
            usage: Usage {
                cpu: Duration::from_millis(ticks * 1000 / procfs::ticks_per_second()),
                memory: stat.rss_bytes().get(),
            },
        })
    }

    fn has_variable(&mut self, pid: u32, name: &str, value: &str) -> bool {
        let variables = entry(pid).and_then(|it| it.environ().ok());
        variables.is_some_and(|all| all.get(OsStr::new(name)).is_some_and(|it| it == value))
    }

    fn waits(&mut self, members: &[Process], finds_deadlock: bool) -> Waits {
        let entries: Vec<_> = members.iter().filter_map(|it| entry(it.pid)).collect();
        let (mut schedules, mut longest) = (BTreeMap::new(), 0);
        for thread in entries.iter().flat_map(Entry::tasks).flatten().flatten() {
            let now = thread
                .schedstat()
                .map_or((0, 0), |it| (it.run_delay, it.pcount));
            let before = self.schedules.get(&thread.tid).map_or(0, |it| it.0);
            longest = now.0.saturating_sub(before).max(longest);
            schedules.insert(thread.tid, now);
        }
        let is_idle = !schedules.is_empty() && schedules == self.schedules;
        self.schedules = schedules;
        let is_stuck = |process| deadlock::is_stuck(process) == Some(true);
        Waits {
            queued: Duration::from_nanos(longest),
            is_stuck: finds_deadlock && is_idle && entries.iter().all(is_stuck),
        }
    }
}
