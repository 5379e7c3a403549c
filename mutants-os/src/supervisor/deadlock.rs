//! Tells whether every thread of a job waits for something that only the job could bring about.
//!
//! Whatever is in doubt is no deadlock: the time limit stands behind this.

use super::processes::{Process, numbered};
use crate::system::read_memory;
use std::{fs, path::PathBuf};

pub fn holds(members: &[Process]) -> bool {
    !members.is_empty() && members.iter().all(is_stuck)
}

fn is_stuck(process: &Process) -> bool {
    let pid = process.pid;
    let has_timer = fs::read(format!("/proc/{pid}/timers")).is_ok_and(|list| !list.is_empty());
    let mut threads = numbered(&format!("/proc/{pid}/task"));
    let exited = |thread| process.zombie && thread == pid;
    let waits = |thread| Some(waits_for_job(pid, thread)? && is_asleep(pid, thread)?);
    !(process.handles_alarm || has_timer)
        && threads.all(|(thread, _)| exited(thread) || waits(thread) == Some(true))
}

/// A thread that is being ended, or that the kernel holds up, still shows the call that it was in.
fn is_asleep(pid: u32, thread: u32) -> Option<bool> {
    let stat = fs::read(format!("/proc/{pid}/task/{thread}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    let (state, flags) = (fields.next()?, fields.nth(5)?.parse::<u32>().ok()?);
    Some(state == "S" && flags & libc::PF_EXITING as u32 == 0)
}

fn waits_for_job(pid: u32, thread: u32) -> Option<bool> {
    let call = fs::read_to_string(format!("/proc/{pid}/task/{thread}/syscall")).ok()?;
    let mut words = call.split_whitespace();
    let number: libc::c_long = words.next()?.parse().ok()?;
    let mut argument = || u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok();
    let [a, b, c, d] = [argument()?, argument()?, argument()?, argument()?];
    Some(match number {
        libc::SYS_futex => {
            let operation = b as i32 & libc::FUTEX_CMD_MASK;
            let private = b as i32 & libc::FUTEX_PRIVATE_FLAG != 0;
            matches!(operation, libc::FUTEX_WAIT | libc::FUTEX_WAIT_BITSET)
                && d == 0
                && (private || is_private_memory(pid, a)?)
        }
        libc::SYS_wait4 | libc::SYS_waitid => true,
        libc::SYS_read | libc::SYS_readv | libc::SYS_write | libc::SYS_writev => {
            is_internal(pid, a as i32)
        }
        libc::SYS_ppoll => c == 0 && polls_internal(pid, a, b)?,
        libc::SYS_epoll_pwait => (d as i32) < 0 && epolls_internal(pid, a)?,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => (c as i32) < 0 && polls_internal(pid, a, b)?,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => (d as i32) < 0 && epolls_internal(pid, a)?,
        _ => false,
    })
}

fn is_private_memory(pid: u32, address: u64) -> Option<bool> {
    let maps = fs::read_to_string(format!("/proc/{pid}/maps")).ok()?;
    maps.lines().find_map(|line| {
        let mut fields = line.split(['-', ' ']).map(|n| u64::from_str_radix(n, 16));
        let range = fields.next()?.ok()?..fields.next()?.ok()?;
        let permissions = line.split(' ').nth(1)?;
        range.contains(&address).then(|| permissions.ends_with('p'))
    })
}

fn polls_internal(pid: u32, address: u64, count: u64) -> Option<bool> {
    let mut entries = vec![[0; size_of::<libc::pollfd>()]; u16::try_from(count).ok()?.into()];
    read_memory(pid, address, entries.as_flattened_mut()).ok()?;
    let descriptor = |&[a, b, c, d, ..]: &[u8; 8]| i32::from_ne_bytes([a, b, c, d]);
    let mut descriptors = entries.iter().map(descriptor);
    Some(descriptors.all(|fd| fd < 0 || is_internal(pid, fd)))
}

fn epolls_internal(pid: u32, epoll: u64) -> Option<bool> {
    let info = fs::read_to_string(format!("/proc/{pid}/fdinfo/{epoll}")).ok()?;
    let mut watched = info.lines().filter_map(|line| line.strip_prefix("tfd:"));
    let descriptor = |line: &str| line.split_whitespace().next()?.parse().ok();
    Some(watched.all(|line| descriptor(line).is_some_and(|fd| is_internal(pid, fd))))
}

/// Whether a descriptor is an eventfd, or a pipe that the job did not get from the supervisor.
fn is_internal(pid: u32, fd: i32) -> bool {
    let link = |owner: &str, fd: i32| fs::read_link(format!("/proc/{owner}/fd/{fd}")).ok();
    let inherited = |pipe: &PathBuf| {
        numbered("/proc/self/fd").any(|(fd, _)| link("self", fd as i32).as_ref() == Some(pipe))
    };
    link(&pid.to_string(), fd).is_some_and(|target| {
        let name = target.to_string_lossy();
        name == "anon_inode:[eventfd]" || name.starts_with("pipe:") && !inherited(&target)
    })
}
