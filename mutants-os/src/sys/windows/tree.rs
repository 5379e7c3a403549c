//! The processes of a supervisor's job.
//!
//! The supervisor puts itself into a job object, so all that it starts is in there from the first
//! instruction, and ends when the supervisor does, however that comes about.

use super::handle::{checked, owned};
use crate::job::End;
use crate::sys::common::{Usage, Waits, wait_for_deaths};
use std::os::windows::io::{
    AsHandle, AsRawHandle, BorrowedHandle, IntoRawHandle, OwnedHandle, RawHandle,
};
use std::process::{self, Child, Command};
use std::time::{Duration, Instant};
use std::{io, mem, ptr};
use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::*;

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for its ids.
#[repr(C)]
struct IdList {
    assigned: u32,
    listed: u32,
    ids: [usize; 4096],
}

pub struct ProcessTree {
    /// Never closed, since that would end this process too.
    object: RawHandle,
    first: Option<Child>,
    /// The CPU time of earlier jobs.
    earlier: Duration,
}

impl ProcessTree {
    /// Makes this process the root.
    pub fn new() -> io::Result<ProcessTree> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (
            JobObjectExtendedLimitInformation,
            size_of_val(&limits) as u32,
        );
        // SAFETY: the handle is new, and `limits` is the structure of its class.
        let object = unsafe {
            // Children inherit this: a mutant that crashes opens no dialog.
            SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
            let object = owned(CreateJobObjectW(ptr::null(), ptr::null()))?.into_raw_handle();
            checked(SetInformationJobObject(
                object,
                class,
                (&raw const limits).cast(),
                size,
            ))?;
            checked(AssignProcessToJobObject(object, GetCurrentProcess()))?;
            object
        };
        Ok(ProcessTree {
            object,
            first: None,
            earlier: Duration::ZERO,
        })
    }

    /// Windows has ended them already.
    pub fn end_left_by(_supervisor: u32) {}

    /// Call this before a job's first process starts, and [`follow`](Self::follow) after.
    pub fn prepare(&mut self, _command: &mut Command) -> io::Result<()> {
        self.earlier = self.cpu();
        Ok(())
    }

    pub fn follow(&mut self, first: Child) {
        self.first = Some(first);
    }

    pub fn exit_source(&self) -> Option<BorrowedHandle<'_>> {
        self.first.as_ref().map(AsHandle::as_handle)
    }

    pub fn look(&mut self) -> Usage {
        let sizes = self
            .members()
            .into_iter()
            .map(|it| memory(&it).WorkingSetSize);
        self.usage(sizes.sum())
    }

    pub fn waits(&mut self, _finds_deadlock: bool) -> Waits {
        Waits::default()
    }

    pub fn end_of_first(&mut self) -> io::Result<Option<End>> {
        let status = self.first.as_mut().map(Child::try_wait).transpose()?;
        Ok(status.flatten().and_then(|it| it.code()).map(End::Exited))
    }

    /// Ends every process of the job. Returns their CPU time, and the peak memory of the first.
    pub fn end_all(&mut self) -> io::Result<Usage> {
        let peak = self
            .first
            .take()
            .map_or(0, |it| memory(&it).PeakWorkingSetSize);
        let began = Instant::now();
        while let members @ [_, ..] = &self.members()[..] {
            for member in members {
                // SAFETY: the handle is open.
                unsafe { TerminateProcess(member.as_raw_handle(), 1) };
            }
            wait_for_deaths(began)?;
        }
        Ok(self.usage(peak))
    }

    fn usage(&self, memory: usize) -> Usage {
        Usage {
            cpu: self.cpu().saturating_sub(self.earlier),
            memory: memory as u64,
        }
    }

    /// All but the supervisor.
    fn members(&self) -> Vec<OwnedHandle> {
        // SAFETY: the structure of that class.
        let list: IdList = unsafe { self.query(JobObjectBasicProcessIdList) };
        let open = |&id: &usize| {
            let (rights, mut is_member) = (
                PROCESS_TERMINATE | PROCESS_QUERY_INFORMATION | PROCESS_VM_READ,
                0,
            );
            // SAFETY: the handle is new, and the answer goes to a local.
            unsafe {
                let process = owned(OpenProcess(rights, 0, id as u32)).ok()?;
                // The id may have passed to another process meanwhile.
                IsProcessInJob(process.as_raw_handle(), self.object, &mut is_member);
                (is_member != 0).then_some(process)
            }
        };
        let ids = list.ids.iter().take(list.listed as usize);
        ids.filter(|&&id| id != process::id() as usize)
            .filter_map(open)
            .collect()
    }

    /// Of all the processes that have ever been in the object, but the supervisor.
    fn cpu(&self) -> Duration {
        let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
        // SAFETY: the times go to locals, and the structure is that of its class.
        let all: JOBOBJECT_BASIC_ACCOUNTING_INFORMATION = unsafe {
            GetProcessTimes(
                GetCurrentProcess(),
                &mut created,
                &mut exited,
                &mut kernel,
                &mut user,
            );
            self.query(JobObjectBasicAccountingInformation)
        };
        let ticks = |it: FILETIME| u64::from(it.dwHighDateTime) << 32 | u64::from(it.dwLowDateTime);
        let all = (all.TotalUserTime + all.TotalKernelTime) as u64;
        Duration::from_nanos(100 * all.saturating_sub(ticks(kernel) + ticks(user)))
    }

    /// All zeroes if it fails.
    ///
    /// # Safety
    /// `T` must be the structure of `class`.
    unsafe fn query<T>(&self, class: JOBOBJECTINFOCLASS) -> T {
        // SAFETY: these structures hold only numbers, and the call is told the size.
        unsafe {
            let (mut answer, size) = (mem::zeroed::<T>(), size_of::<T>() as u32);
            QueryInformationJobObject(
                self.object,
                class,
                (&raw mut answer).cast(),
                size,
                ptr::null_mut(),
            );
            answer
        }
    }
}

/// All zeroes if it is not to be had.
fn memory(process: &impl AsRawHandle) -> PROCESS_MEMORY_COUNTERS {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the handle is open, and the call is told the size.
    unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size) };
    counters
}
