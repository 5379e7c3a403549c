//! Finds the board before `main`.

use super::{BOARD, Board, Layout, MARK, system};

// Where the order can be chosen, this comes ahead of the project's own constructors.
#[cfg(woven)]
#[used]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCB"))]
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
)]
#[cfg_attr(
    all(unix, not(target_vendor = "apple")),
    unsafe(link_section = ".init_array.00098")
)]
static HOOK: extern "C" fn() = attach;

extern "C" fn attach() {
    let Some(base) = system::map_board() else {
        return;
    };
    // SAFETY: the mapping is never unmapped and covers the layout. No other thread can be running
    // this copy of the runtime yet.
    unsafe {
        let layout = Layout::at(base);
        BOARD = Board {
            slots: layout.slots,
            steps: base.add(Layout::STEPS).cast(),
            call_steps: base.add(Layout::CALL_STEPS).cast(),
            masks: base.add(Layout::MASKS).cast(),
            switches: base.add(layout.switches()),
            seen: base.add(layout.seen()),
            agrees: base.add(layout.agrees()),
            differs: base.add(layout.differs()),
            trace: base.add(Layout::TRACE),
        };
        // The volatile read is what keeps the mark in the program.
        *base.add(Layout::HANDSHAKE) = MARK.as_ptr().read_volatile();
    }
}
