//! What every call and every turn of a loop runs, in the form for an optimised build.
//! Any other would inline it unoptimised, and is quicker with a call.

use crate::{BOARD, on_board};

/// Functions that share a place only make each other's calls look shorter.
const PLACES: usize = 251;

/// The steps at which each function was last entered.
static mut ENTERED: [u64; PLACES] = [0; PLACES];

#[inline(always)]
const fn count_step() -> u64 {
    // SAFETY: `BOARD` is written only before `main`, and `steps` always points at a `u64`.
    unsafe {
        let steps = (*BOARD.steps).wrapping_add(1);
        *BOARD.steps = steps;
        steps
    }
}

#[inline]
pub const fn enter(function_slot: u32) -> u64 {
    let mask = resume(function_slot);
    // SAFETY: `steps` always points at a `u64`, and no reference to `ENTERED` is made.
    unsafe { ENTERED[function_slot as usize % PLACES] = *BOARD.steps };
    mask
}

#[inline]
pub const fn resume(function_slot: u32) -> u64 {
    count_step();
    if !on_board(function_slot) {
        return 0;
    }
    // SAFETY: the slot is within both arrays.
    unsafe {
        *BOARD.seen.add(function_slot as usize) = 1;
        *BOARD.masks.add(function_slot as usize)
    }
}

#[inline]
pub const fn step(function_slot: u32) {
    // SAFETY: `call_steps` always points at a `u64`, and no reference to `ENTERED` is made.
    unsafe {
        let of_call = count_step().saturating_sub(ENTERED[function_slot as usize % PLACES]);
        if of_call > *BOARD.call_steps {
            *BOARD.call_steps = of_call;
        }
    }
}
