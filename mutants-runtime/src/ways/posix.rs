//! Finds the board by the supervisor's process id. That is in the environment and, for a process
//! whose environment was cleared, it is the id of the session.

use crate::name::{Name, leading_number};
use crate::{BOARD_NAME, LANE_VARIABLE, Layout};
use core::ptr::null_mut;

#[cfg(not(unix))]
compile_error!("switches need a target of the same system as cargo-mutate");

const O_RDWR: i32 = 2;
const PROT_READ_WRITE: i32 = 3;
const MAP_SHARED: i32 = 1;

#[cfg_attr(target_vendor = "apple", link(name = "System"))]
#[cfg_attr(not(target_vendor = "apple"), link(name = "c"))]
unsafe extern "C" {
    fn getenv(name: *const u8) -> *const u8;
    safe fn getsid(pid: i32) -> i32;
    safe fn pthread_self() -> usize;
    fn shm_open(name: *const u8, flags: i32, ...) -> i32;
    fn mmap(at: *mut u8, size: usize, rights: i32, flags: i32, fd: i32, offset: isize) -> *mut u8;
    fn munmap(at: *mut u8, size: usize) -> i32;
    fn close(fd: i32) -> i32;
}

pub fn map_board() -> Option<*mut u8> {
    // SAFETY: the name ends in a zero, and so does the value, which is read no further.
    let named = unsafe {
        let value = getenv(Name::of(LANE_VARIABLE).as_ptr());
        (!value.is_null()).then(|| leading_number((0..).map(|at| *value.add(at))))
    };
    let name = Name::of("/")
        .text(BOARD_NAME)
        .number(named.unwrap_or(getsid(0) as usize));
    // SAFETY: the name ends in a zero, the descriptor and the mappings are new, and a board is
    // longer than its head. macOS cannot seek in it to tell the size.
    unsafe {
        let board @ 0.. = shm_open(name.as_ptr(), O_RDWR, 0) else {
            return None;
        };
        let map = |size| {
            let base = mmap(null_mut(), size, PROT_READ_WRITE, MAP_SHARED, board, 0);
            (base as isize != -1).then_some(base)
        };
        let whole = map(Layout::MASKS).and_then(|head| {
            let size = Layout::at(head).size();
            munmap(head, Layout::MASKS);
            map(size)
        });
        close(board);
        whole
    }
}

#[allow(dead_code, reason = "only probes ask")]
pub fn thread_id() -> usize {
    pthread_self()
}
