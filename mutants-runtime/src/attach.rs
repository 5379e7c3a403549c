//! Finds the board before `main`. The supervisor adopts orphans, so it is an ancestor of every
//! process of a job, whatever that process does to its environment, descriptors or session.

use super::kernel::{self, Descriptor, ProcPath, call, die_with_parent};
use super::{BOARD, BOARD_NAME, Board, Layout, template};

// The priority puts this ahead of the project's own constructors.
#[cfg(woven)]
#[used]
#[unsafe(link_section = ".init_array.00098")]
static HOOK: extern "C" fn() = attach;

const SEEK_END: usize = 2;
const PROT_READ_WRITE: usize = 3;
const MAP_SHARED: usize = 1;

extern "C" fn attach() {
    // SAFETY: takes no pointer.
    let parent = unsafe { call(kernel::GETPPID, []) };
    let mut ancestor = parent;
    while let Some(pid @ 1..) = ancestor {
        let stdin = ProcPath::descriptor(pid, 0);
        if is_board(&stdin) {
            let offer = stdin.open(kernel::O_RDWR).and_then(map);
            if ancestor == parent {
                // A runaway must not outlive a supervisor that is killed outright.
                die_with_parent();
                offer.and_then(|offer| template::serve(pid, offer));
            }
            return;
        }
        ancestor = parent_of(pid);
    }
}

fn is_board(path: &ProcPath) -> bool {
    let expected = "/memfd:".bytes().chain(BOARD_NAME.bytes()).chain([b' ']);
    expected.zip(&path.link()).all(|(want, &got)| want == got)
}

/// Returns what is at [`Layout::OFFER`].
fn map(board: Descriptor) -> Option<[u32; 2]> {
    // SAFETY: the mapping is new, is never unmapped and covers the layout. No other thread can be
    // running this copy of the runtime yet.
    unsafe {
        let size = call(kernel::LSEEK, [board.0, 0, SEEK_END])?;
        let arguments = [0, size, PROT_READ_WRITE, MAP_SHARED, board.0];
        let base = call(kernel::MMAP, arguments)? as *mut u8;
        let layout = Layout::of_size(size);
        BOARD = Board {
            slots: layout.slots,
            steps: base.add(Layout::STEPS).cast(),
            masks: base.add(Layout::MASKS).cast(),
            switches: base.add(layout.switches()),
            seen: base.add(layout.seen()),
            trace: base.add(Layout::TRACE),
        };
        Some(base.add(Layout::OFFER).cast::<[u32; 2]>().read())
    }
}

/// Reads `PID (NAME) STATE PARENT ...`, where only the name can hold a parenthesis.
fn parent_of(pid: usize) -> Option<usize> {
    let mut text = [0u8; 64];
    ProcPath::stat(pid)
        .open(kernel::O_RDONLY)?
        .read(&mut text)?;
    let name_end = text.iter().rposition(|&byte| byte == b')')?;
    let rest = text.get(name_end + ") S ".len()..)?;
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit());
    Some(digits.fold(0, |pid, digit| pid * 10 + usize::from(digit - b'0')))
}
