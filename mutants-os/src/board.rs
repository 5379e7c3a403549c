//! The runner's side of the memory that it shares with woven code.

use memmap2::MmapMut;
use mutants_runtime::{BOARD_NAME, Layout, TRACE_BYTES};
use rustix::fs::{FallocateFlags, MemfdFlags, SealFlags};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs::File, io, os::fd::RawFd};

/// Says which mutants are on, and records what a job reached.
///
/// Steps, seen marks and the trace are cleared before each job. Arming stays until [`reset`].
///
/// [`reset`]: Board::reset
pub struct Board {
    file: File,
    memory: MmapMut,
    layout: Layout,
}

impl Board {
    pub(crate) fn create(slots: usize) -> io::Result<Board> {
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let file = File::from(rustix::fs::memfd_create(BOARD_NAME, flags)?);
        file.set_len(Layout { slots }.size() as u64)?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::GROW)?;
        Board::open(file)
    }

    pub(crate) fn open(file: File) -> io::Result<Board> {
        // SAFETY: the size is sealed. Other processes write only while a job runs, and the one
        // thing that is read then is the step count, atomically.
        let memory = unsafe { MmapMut::map_mut(&file)? };
        let layout = Layout::of_size(memory.len());
        Ok(Board {
            file,
            memory,
            layout,
        })
    }

    pub(crate) fn file(&self) -> &File {
        &self.file
    }

    /// Arms nothing, and stops recording.
    pub fn reset(&mut self) {
        self.memory[Layout::MASKS..self.layout.seen()].fill(0);
    }

    /// Makes every function visit its switches, so that each site that is reached is marked.
    pub fn record(&mut self) {
        self.memory[Layout::MASKS..self.layout.switches()].fill(!0);
    }

    /// Switches a mutant on, beside any that are on already.
    ///
    /// # Panics
    /// If a slot is not on the board.
    pub fn arm(&mut self, function_slot: u32, mutant_slot: u32) {
        let arming = &mut self.memory[Layout::MASKS..self.layout.seen()];
        let (masks, switches) = arming.split_at_mut(self.layout.switches() - Layout::MASKS);
        let mask = &mut masks.as_chunks_mut().0[function_slot as usize];
        let bit = 1 << (mutant_slot.wrapping_sub(function_slot) % 64);
        *mask = (u64::from_ne_bytes(*mask) | bit).to_ne_bytes();
        switches[mutant_slot as usize] = 1;
    }

    /// The slots that the last job reached, in order.
    pub fn seen(&self) -> Vec<u32> {
        let marks = self.memory[self.layout.seen()..].iter().zip(0..);
        let reached = marks.filter(|(mark, _)| **mark != 0);
        reached.map(|(_, slot)| slot).collect()
    }

    /// The whole trace area, as the last job left it. Read only as much as you need: each page
    /// that is touched takes memory until the next job.
    pub fn trace(&self) -> &[u8] {
        &self.memory[Layout::TRACE..][..TRACE_BYTES]
    }

    pub(crate) fn steps(&self) -> u64 {
        // SAFETY: the counter is within the mapping, which is writable, and is aligned.
        let counter = unsafe { &*self.memory.as_ptr().add(Layout::STEPS).cast::<AtomicU64>() };
        counter.load(Ordering::Relaxed)
    }

    /// Names the pipes through which a job's first process may become a template.
    pub(crate) fn offer(&mut self, descriptors: [RawFd; 2]) {
        let bytes = descriptors.map(RawFd::to_ne_bytes);
        self.memory[Layout::OFFER..][..size_of_val(&bytes)].copy_from_slice(bytes.as_flattened());
    }

    pub(crate) fn clear_results(&mut self) -> io::Result<()> {
        self.memory[Layout::STEPS..Layout::MASKS].fill(0);
        self.memory[self.layout.seen()..].fill(0);
        let punch = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        rustix::fs::fallocate(&self.file, punch, Layout::TRACE as u64, TRACE_BYTES as u64)?;
        Ok(())
    }
}
