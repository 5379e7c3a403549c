//! Finds the board before `main`.

use super::{BOARD, Board, Layout, MARK, linux as system};

// The priority puts this ahead of the project's own constructors.
#[cfg(woven)]
#[used]
#[unsafe(link_section = ".init_array.00098")]
static HOOK: extern "C" fn() = attach;

extern "C" fn attach() {
    let Some(base) = system::map_board() else {
        return;
    };
    // SAFETY: the mapping is never unmapped and covers the layout. No other thread can be running
    // this copy of the runtime yet.
    unsafe {
        let slots = base.add(Layout::SLOTS).cast::<u32>().read() as usize;
        let layout = Layout { slots };
        BOARD = Board {
            slots,
            steps: base.add(Layout::STEPS).cast(),
            masks: base.add(Layout::MASKS).cast(),
            switches: base.add(layout.switches()),
            seen: base.add(layout.seen()),
            trace: base.add(Layout::TRACE),
        };
        // The volatile read is what keeps the mark in the program.
        *base.add(Layout::HANDSHAKE) = MARK.as_ptr().read_volatile();
    }
}
