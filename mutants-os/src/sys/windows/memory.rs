//! Memory that other processes have too.

use super::handle::owned;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::{ffi::CString, io, ops::Range, ptr, slice};
use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::System::Memory::{
    CreateFileMappingA, FILE_MAP_WRITE, MEMORY_MAPPED_VIEW_ADDRESS, MapViewOfFile, PAGE_READWRITE,
    UnmapViewOfFile,
};

/// A mapping of the paging file, named after a supervisor. The name goes with the last handle.
pub struct SharedMemory {
    _mapping: OwnedHandle,
    /// Lasts only as long as this does.
    bytes: &'static mut [u8],
}

impl SharedMemory {
    pub fn create(size: usize) -> io::Result<SharedMemory> {
        SharedMemory::open(std::process::id(), size)
    }

    /// One call both creates a mapping and opens one that exists.
    pub fn open(supervisor: u32, size: usize) -> io::Result<SharedMemory> {
        let name = CString::new(format!(
            r"Local\{}{supervisor}",
            mutants_runtime::BOARD_NAME
        ))?;
        let (high, low) = ((size as u64 >> 32) as u32, size as u32);
        // SAFETY: the name ends in a zero, the handle is new, and the view is `size` long. Other
        // processes write only while a job runs, and the one thing that is read then is the step
        // count, atomically.
        unsafe {
            let (file, name) = (INVALID_HANDLE_VALUE, name.as_ptr().cast());
            let mapping = owned(CreateFileMappingA(
                file,
                ptr::null(),
                PAGE_READWRITE,
                high,
                low,
                name,
            ))?;
            let view = MapViewOfFile(mapping.as_raw_handle(), FILE_MAP_WRITE, 0, 0, size).Value;
            if view.is_null() {
                return Err(io::Error::last_os_error());
            }
            Ok(SharedMemory {
                _mapping: mapping,
                bytes: slice::from_raw_parts_mut(view.cast(), size),
            })
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.bytes
    }

    pub fn zero(&mut self, range: Range<usize>) {
        self.bytes[range].fill(0);
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        let view = std::mem::take(&mut self.bytes).as_mut_ptr().cast();
        // SAFETY: this is the start of the view, and nothing refers to it any more.
        unsafe { UnmapViewOfFile(MEMORY_MAPPED_VIEW_ADDRESS { Value: view }) };
    }
}
