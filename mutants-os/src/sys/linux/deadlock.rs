//! Tells whether every thread of a job waits for something that only the job could bring about.
//!
//! Whatever is in doubt is no deadlock: the time limit stands behind this.

use super::memory::read_memory;
use procfs::ProcResult;
use procfs::process::{FDTarget, MMPermissions, Process, Syscall, Task};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};
use std::fs;
use std::os::unix::net::UnixStream;

pub fn is_stuck(process: &Process) -> Option<bool> {
    let stat = process.stat().ok()?;
    let timers = fs::read(format!("/proc/{}/timers", process.pid)).unwrap_or_default();
    let has_timer = !timers.is_empty() || stat.sigcatch & (1 << (libc::SIGALRM - 1)) != 0;
    let waits = |thread: Task| {
        let has_exited = stat.state == 'Z' && thread.tid == process.pid;
        Some(has_exited || waits_for_job(process, &thread)? && is_asleep(&thread)?)
    };
    let mut threads = process.tasks().ok()?.map(ProcResult::ok);
    Some(!has_timer && threads.all(|thread| thread.and_then(waits) == Some(true)))
}

/// A thread that is being ended, or that the kernel holds up, still shows the call that it was in.
fn is_asleep(thread: &Task) -> Option<bool> {
    let stat = thread.stat().ok()?;
    Some(stat.state == 'S' && stat.flags & libc::PF_EXITING as u32 == 0)
}

fn waits_for_job(process: &Process, thread: &Task) -> Option<bool> {
    let Syscall::Blocked {
        syscall_number: number,
        argument_registers: [a, b, c, d, ..],
        ..
    } = thread.syscall().ok()?
    else {
        return None;
    };
    Some(match number {
        libc::SYS_futex => {
            let operation = b as i32 & libc::FUTEX_CMD_MASK;
            let private = b as i32 & libc::FUTEX_PRIVATE_FLAG != 0;
            matches!(operation, libc::FUTEX_WAIT | libc::FUTEX_WAIT_BITSET)
                && d == 0
                && (private || is_private_memory(process, a)?)
        }
        libc::SYS_wait4 | libc::SYS_waitid => true,
        libc::SYS_read
        | libc::SYS_readv
        | libc::SYS_recvfrom
        | libc::SYS_write
        | libc::SYS_writev => is_internal(process, a as i32),
        libc::SYS_ppoll => c == 0 && polls_internal(process, a, b)?,
        libc::SYS_epoll_pwait => (d as i32) < 0 && epolls_internal(process, a)?,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => (c as i32) < 0 && polls_internal(process, a, b)?,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => (d as i32) < 0 && epolls_internal(process, a)?,
        _ => false,
    })
}

fn is_private_memory(process: &Process, address: u64) -> Option<bool> {
    let mut maps = process.maps().ok()?.into_iter();
    let map = maps.find(|map| (map.address.0..map.address.1).contains(&address))?;
    Some(map.perms.contains(MMPermissions::PRIVATE))
}

fn polls_internal(process: &Process, address: u64, count: u64) -> Option<bool> {
    let mut entries = vec![[0; size_of::<libc::pollfd>()]; u16::try_from(count).ok()?.into()];
    read_memory(process.pid as u32, address, entries.as_flattened_mut()).ok()?;
    let descriptor = |&[a, b, c, d, ..]: &[u8; 8]| i32::from_ne_bytes([a, b, c, d]);
    let mut descriptors = entries.iter().map(descriptor);
    Some(descriptors.all(|fd| fd < 0 || is_internal(process, fd)))
}

fn epolls_internal(process: &Process, epoll: u64) -> Option<bool> {
    let info = fs::read_to_string(format!("/proc/{}/fdinfo/{epoll}", process.pid)).ok()?;
    let mut watched = info.lines().filter_map(|line| line.strip_prefix("tfd:"));
    let descriptor = |line: &str| line.split_whitespace().next()?.parse().ok();
    Some(watched.all(|line| descriptor(line).is_some_and(|fd| is_internal(process, fd))))
}

/// Whether a descriptor is an eventfd, a socket pair, or a pipe that the job did not get from the supervisor.
fn is_internal(process: &Process, fd: i32) -> bool {
    let is_inherited = |pipe: u64| {
        let own = Process::myself().and_then(|own| own.fd());
        let mut own = own.into_iter().flatten().flatten();
        own.any(|it| matches!(it.target, FDTarget::Pipe(inode) if inode == pipe))
    };
    match process.fd_from_fd(fd).map(|it| it.target) {
        Ok(FDTarget::AnonInode(kind)) => kind == "[eventfd]",
        Ok(FDTarget::Pipe(pipe)) => !is_inherited(pipe),
        Ok(FDTarget::Socket(_)) => is_own_pair(process, fd) == Some(true),
        _ => false,
    }
}

/// Tokio waits on such a pair for signals, whatever else it waits for.
fn is_own_pair(process: &Process, fd: i32) -> Option<bool> {
    let pid = Pid::from_raw(process.pid)?;
    let owner = pidfd_open(pid, PidfdFlags::empty()).ok()?;
    let socket = UnixStream::from(pidfd_getfd(owner, fd, PidfdGetfdFlags::empty()).ok()?);
    let has_timeout = socket
        .read_timeout()
        .ok()?
        .or(socket.write_timeout().ok()?)
        .is_some();
    // Only `socketpair` connects two sockets that have no name.
    Some(
        !has_timeout
            && socket.local_addr().ok()?.is_unnamed()
            && socket.peer_addr().ok()?.is_unnamed(),
    )
}
