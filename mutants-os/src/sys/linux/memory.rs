//! Memory that other processes have too.

use super::call::checked;
use memmap2::MmapMut;
use rustix::fs::{FallocateFlags, MemfdFlags, SealFlags};
use std::ops::Range;
use std::{fs::File, io};

/// A memfd that is the standard input of a supervisor, where the runtime looks for it.
pub struct SharedMemory {
    file: File,
    bytes: MmapMut,
}

impl SharedMemory {
    pub fn create(size: usize) -> io::Result<SharedMemory> {
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let file = File::from(rustix::fs::memfd_create(
            mutants_runtime::BOARD_NAME,
            flags,
        )?);
        file.set_len(size as u64)?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::GROW)?;
        rustix::stdio::dup2_stdin(&file)?;
        SharedMemory::open(std::process::id(), size)
    }

    pub fn open(supervisor: u32, size: usize) -> io::Result<SharedMemory> {
        let path = format!("/proc/{supervisor}/fd/0");
        let file = File::options().read(true).write(true).open(path)?;
        // SAFETY: the size is sealed. Other processes write only while a job runs, and the one
        // thing that is read then is the step count, atomically.
        let bytes = unsafe { memmap2::MmapOptions::new().len(size).map_mut(&file)? };
        Ok(SharedMemory { file, bytes })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    /// Gives the pages back, unless a sandbox refuses that.
    pub fn zero(&mut self, range: Range<usize>) {
        let punch = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        if rustix::fs::fallocate(&self.file, punch, range.start as u64, range.len() as u64).is_err()
        {
            self.bytes[range].fill(0);
        }
    }
}

/// Copies memory of another process. Stops short at a page that is not mapped.
pub fn read_memory(pid: u32, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
    let span = |start| libc::iovec {
        iov_base: start as *mut _,
        iov_len: buffer.len(),
    };
    let (mut local, remote) = (span(0), span(address));
    local.iov_base = buffer.as_mut_ptr().cast();
    // SAFETY: only `buffer` is written; the kernel checks the remote address.
    let count = checked(unsafe { libc::process_vm_readv(pid as _, &local, 1, &remote, 1, 0) })?;
    Ok(count as usize)
}
