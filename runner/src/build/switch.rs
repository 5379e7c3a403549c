//! What turns one copy of a mutant on.

use mutants_os::Board;

#[derive(Clone, Copy, Debug)]
pub struct Switch {
    pub frame: u32,
    pub slot: u32,
}

impl Switch {
    /// Turns these on, and all others off.
    pub fn set(switches: &[Self], board: &mut Board) {
        board.reset();
        (switches.iter()).for_each(|switch| board.arm(switch.frame, switch.slot));
    }
}
