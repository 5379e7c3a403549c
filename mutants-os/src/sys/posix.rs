//! macOS, and Linux under the feature `portable`: only what POSIX and `sysinfo` offer.

use super::common::{Usage, Waits};
use super::unix::tree::{Process, ProcessTable, Tree};
use memmap2::{MmapMut, MmapOptions};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use rustix::shm::{self, Mode, OFlags};
use std::os::fd::OwnedFd;
use std::{io, ops::Range, thread, time::Duration};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

pub type ProcessTree = Tree<Table>;

/// A shared memory object named after a supervisor. The first of its owners to go removes the name.
pub struct SharedMemory {
    name: String,
    bytes: MmapMut,
}

/// macOS allows 31 bytes.
fn name(supervisor: u32) -> String {
    format!("/{}{supervisor}", mutants_runtime::BOARD_NAME)
}

impl SharedMemory {
    pub fn create(size: usize) -> io::Result<SharedMemory> {
        let name = name(std::process::id());
        // One that was killed outright, together with its runner, may have had this id.
        _ = shm::unlink(&name);
        let flags = OFlags::CREATE | OFlags::EXCL | OFlags::RDWR;
        rustix::fs::ftruncate(
            shm::open(&name, flags, Mode::RUSR | Mode::WUSR)?,
            size as u64,
        )?;
        SharedMemory::open(std::process::id(), size)
    }

    pub fn open(supervisor: u32, size: usize) -> io::Result<SharedMemory> {
        let name = name(supervisor);
        let object = shm::open(&name, OFlags::RDWR, Mode::empty())?;
        // SAFETY: nobody changes the size. Other processes write only while a job runs, and the
        // one thing that is read then is the step count, atomically.
        let bytes = unsafe { MmapOptions::new().len(size).map_mut(&object)? };
        Ok(SharedMemory { name, bytes })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    pub fn zero(&mut self, range: Range<usize>) {
        self.bytes[range].fill(0);
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        _ = shm::unlink(&self.name);
    }
}

pub struct Table(System);

impl Table {
    fn refreshed(&mut self, pid: u32, kind: ProcessRefreshKind) -> Option<&sysinfo::Process> {
        let pid = sysinfo::Pid::from_u32(pid);
        self.0
            .refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, kind);
        self.0.process(pid)
    }
}

fn least() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

impl ProcessTable for Table {
    fn new() -> io::Result<Table> {
        System::new().map(Table).map_err(io::Error::other)
    }

    fn adopt_orphans() -> bool {
        false
    }

    fn exit_notice(child: Pid) -> Option<OwnedFd> {
        let (notice, open) = io::pipe().ok()?;
        let wait = move || {
            _ = waitid(
                WaitId::Pid(child),
                WaitIdOptions::EXITED | WaitIdOptions::NOWAIT,
            );
            drop(open);
        };
        thread::Builder::new().spawn(wait).ok()?;
        Some(notice.into())
    }

    fn list(&mut self) -> Vec<(u32, u64)> {
        self.0
            .refresh_processes_specifics(ProcessesToUpdate::All, true, least());
        let all = self.0.processes().values();
        all.map(|it| (it.pid().as_u32(), it.start_time())).collect()
    }

    fn read(&mut self, pid: u32) -> Option<Process> {
        let found = self.refreshed(pid, least().with_cpu().with_memory())?;
        Some(Process {
            pid,
            parent: found.parent().map_or(0, sysinfo::Pid::as_u32),
            session: found.session_id().map_or(0, sysinfo::Pid::as_u32),
            is_zombie: found.status() == ProcessStatus::Zombie,
            usage: Usage {
                cpu: Duration::from_millis(found.accumulated_cpu_time()),
                memory: found.memory(),
            },
        })
    }

    fn has_variable(&mut self, pid: u32, name: &str, value: &str) -> bool {
        let found = self.refreshed(pid, least().with_environ(UpdateKind::Always));
        found.is_some_and(|it| it.environ().contains(&format!("{name}={value}").into()))
    }

    fn waits(&mut self, _members: &[Process], _finds_deadlock: bool) -> Waits {
        Waits::default()
    }
}
