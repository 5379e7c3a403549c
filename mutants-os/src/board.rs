//! The runner's side of the memory that it shares with woven code.

use crate::sys::SharedMemory;
use mutants_runtime::{Layout, TRACE_BYTES};
use std::sync::atomic::{AtomicU64, Ordering};

/// Says which mutants are on, and records what a job reached.
///
/// Steps, seen marks and the trace are cleared before each job. Arming stays until [`reset`].
///
/// [`reset`]: Board::reset
pub struct Board {
    memory: SharedMemory,
    layout: Layout,
}

impl Board {
    pub(crate) fn size(slots: usize) -> usize {
        Layout { slots }.size()
    }

    pub(crate) fn new(mut memory: SharedMemory, slots: usize) -> Board {
        memory.bytes_mut()[Layout::SLOTS..][..4].copy_from_slice(&(slots as u32).to_ne_bytes());
        let layout = Layout { slots };
        Board { memory, layout }
    }

    /// Arms nothing, and stops recording.
    pub fn reset(&mut self) {
        self.memory.bytes_mut()[Layout::MASKS..self.layout.seen()].fill(0);
    }

    /// Makes every function visit its switches, so that each site that is reached is marked.
    pub fn record(&mut self) {
        self.memory.bytes_mut()[Layout::MASKS..self.layout.switches()].fill(!0);
    }

    /// Switches a mutant on, beside any that are on already.
    ///
    /// # Panics
    /// If a slot is not on the board.
    pub fn arm(&mut self, function_slot: u32, mutant_slot: u32) {
        let arming = &mut self.memory.bytes_mut()[Layout::MASKS..self.layout.seen()];
        let (masks, switches) = arming.split_at_mut(self.layout.switches() - Layout::MASKS);
        let mask = &mut masks.as_chunks_mut().0[function_slot as usize];
        let bit = 1 << (mutant_slot.wrapping_sub(function_slot) % 64);
        *mask = (u64::from_ne_bytes(*mask) | bit).to_ne_bytes();
        switches[mutant_slot as usize] = 1;
    }

    /// The slots that the last job reached, in order.
    pub fn seen(&self) -> Vec<u32> {
        self.marked(self.layout.seen()).collect()
    }

    /// The mutants that gave the original's answer each time in the last job, which was recorded. In order.
    pub fn agreeing(&self) -> Vec<u32> {
        let differs = &self.memory.bytes()[self.layout.differs()..];
        let agreed = self.marked(self.layout.agrees());
        agreed.filter(|&slot| differs[slot as usize] == 0).collect()
    }

    fn marked(&self, start: usize) -> impl Iterator<Item = u32> {
        let marks = self.memory.bytes()[start..][..self.layout.slots].iter();
        marks.zip(0..).filter(|it| *it.0 != 0).map(|it| it.1)
    }

    /// The whole trace area, as the last job left it. Read only as much as you need: each page
    /// that is touched takes memory until the next job.
    pub fn trace(&self) -> &[u8] {
        &self.memory.bytes()[Layout::TRACE..][..TRACE_BYTES]
    }

    pub(crate) fn steps(&self) -> u64 {
        self.counter(Layout::STEPS)
    }

    pub(crate) fn call_steps(&self) -> u64 {
        self.counter(Layout::CALL_STEPS)
    }

    fn counter(&self, offset: usize) -> u64 {
        let counter = self.memory.bytes()[offset..][..8].as_ptr();
        // SAFETY: the counter is within the mapping, which is writable, and is aligned.
        unsafe { &*counter.cast::<AtomicU64>() }.load(Ordering::Relaxed)
    }

    pub(crate) fn has_handshake(&self) -> bool {
        self.memory.bytes()[Layout::HANDSHAKE] != 0
    }

    pub(crate) fn clear_results(&mut self) {
        if self.memory.bytes()[Layout::HAS_TRACE] != 0 {
            self.memory.zero(Layout::TRACE..Layout::TRACE + TRACE_BYTES);
        }
        self.memory.bytes_mut()[Layout::STEPS..Layout::SLOTS].fill(0);
        self.memory.bytes_mut()[self.layout.seen()..].fill(0);
    }
}
