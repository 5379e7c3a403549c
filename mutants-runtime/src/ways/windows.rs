//! Finds the board by the supervisor's process id. That is in the environment and, for a process
//! whose environment was cleared, it is the id of an ancestor.

use crate::name::{Name, leading_number};
use crate::{BOARD_NAME, LANE_VARIABLE};

#[cfg(not(windows))]
compile_error!("switches need a target of the same system as cargo-mutate");

const FILE_MAP_WRITE: u32 = 2;
const PROCESS_QUERY_LIMITED_INFORMATION: u32 = 0x1000;
/// The id of a parent that has exited may pass to a descendant, which makes a circle.
const MOST_ANCESTORS: usize = 32;

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn GetCurrentProcessId() -> u32;
    safe fn GetCurrentThreadId() -> u32;
    safe fn OpenProcess(rights: u32, inherit: i32, pid: u32) -> usize;
    fn GetEnvironmentVariableA(name: *const u8, value: *mut u8, size: u32) -> u32;
    fn OpenFileMappingA(rights: u32, inherit: i32, name: *const u8) -> usize;
    fn MapViewOfFile(mapping: usize, rights: u32, high: u32, low: u32, size: usize) -> *mut u8;
    fn CloseHandle(handle: usize) -> i32;
}

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtQueryInformationProcess(
        process: usize,
        class: u32,
        answer: *mut [usize; 6],
        size: u32,
        used: *mut u32,
    ) -> i32;
}

pub fn map_board() -> Option<*mut u8> {
    let mut value = [0; 16];
    // SAFETY: the name ends in a zero, and the buffer is as long as the call is told.
    unsafe { GetEnvironmentVariableA(Name::of(LANE_VARIABLE).as_ptr(), value.as_mut_ptr(), 16) };
    let line = core::iter::successors(Some(GetCurrentProcessId() as usize), parent_of);
    map(leading_number(value)).or_else(|| line.take(MOST_ANCESTORS).find_map(map))
}

fn map(supervisor: usize) -> Option<*mut u8> {
    let name = Name::of(r"Local\").text(BOARD_NAME).number(supervisor);
    // SAFETY: the name ends in a zero, and the handle is new. A size of zero maps all of it.
    unsafe {
        let mapping @ 1.. = OpenFileMappingA(FILE_MAP_WRITE, 0, name.as_ptr()) else {
            return None;
        };
        let base = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0);
        CloseHandle(mapping);
        (!base.is_null()).then_some(base)
    }
}

fn parent_of(&pid: &usize) -> Option<usize> {
    let process @ 1.. = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid as u32) else {
        return None;
    };
    let (mut basic, size) = ([0; 6], size_of::<[usize; 6]>() as u32);
    // SAFETY: the handle is new. Class zero is `PROCESS_BASIC_INFORMATION`: six words, of which
    // the last is the parent's id.
    unsafe {
        let status = NtQueryInformationProcess(process, 0, &mut basic, size, core::ptr::null_mut());
        CloseHandle(process);
        (status >= 0).then_some(basic[5])
    }
}

#[allow(dead_code, reason = "only probes ask")]
pub fn thread_id() -> usize {
    GetCurrentThreadId() as usize
}
