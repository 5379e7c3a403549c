//! Pipes. Windows cannot wait for one, so each tick looks into it.

use super::handle::{checked, owned};
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read};
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle};
use std::{ptr, time::Duration};
use windows_sys::Win32::Foundation::{WAIT_FAILED, WAIT_OBJECT_0};
use windows_sys::Win32::System::Pipes::{CreatePipe, PeekNamedPipe};
use windows_sys::Win32::System::Threading::{INFINITE, WaitForMultipleObjects};

/// As much as a job can print between two ticks without being held up.
const OUTPUT_BUFFER: u32 = 4 << 20;

/// Something to wait for with [`ready`].
pub type Source<'a> = BorrowedHandle<'a>;

/// Waits until one of `sources` is signalled, and tells which. There must be at least one.
pub fn ready<const N: usize>(
    sources: [Option<Source>; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    let handles: Vec<_> = sources
        .iter()
        .flatten()
        .map(Source::as_raw_handle)
        .collect();
    let milliseconds = timeout.map_or(INFINITE, |it| it.as_micros().div_ceil(1000) as u32);
    // SAFETY: the handles are open, and as many as the call is told.
    let answer =
        unsafe { WaitForMultipleObjects(handles.len() as u32, handles.as_ptr(), 0, milliseconds) };
    checked((answer != WAIT_FAILED).into())?;
    let signalled = handles.get((answer - WAIT_OBJECT_0) as usize);
    Ok(sources.map(|source| source.is_some_and(|it| Some(&it.as_raw_handle()) == signalled)))
}

pub fn output_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (mut reader, mut writer) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the call writes two new handles.
    unsafe {
        checked(CreatePipe(
            &mut reader,
            &mut writer,
            ptr::null(),
            OUTPUT_BUFFER,
        ))?;
        Ok((owned(reader)?.into(), owned(writer)?.into()))
    }
}

pub fn pipe_source(_pipe: &PipeReader) -> Option<Source<'_>> {
    None
}

/// Appends what is in an [`output_pipe`]. Zero is its end.
pub fn read_ready(pipe: &PipeReader, bytes: &mut Vec<u8>) -> io::Result<usize> {
    match waiting(pipe) {
        Ok(0) => Err(ErrorKind::WouldBlock.into()),
        Ok(count) => pipe.take(count.into()).read_to_end(bytes),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(0),
        Err(error) => Err(error),
    }
}

/// This process's standard input, under a handle of its own.
pub fn input_pipe() -> io::Result<PipeReader> {
    Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
}

/// Whether a pipe that nobody writes to has lost its last writer.
pub fn is_closed(pipe: &PipeReader) -> bool {
    waiting(pipe).is_err()
}

fn waiting(pipe: &PipeReader) -> io::Result<u32> {
    let (mut count, none) = (0, ptr::null_mut());
    // SAFETY: asks only for the count, which goes to a local.
    checked(unsafe {
        PeekNamedPipe(
            pipe.as_raw_handle(),
            ptr::null_mut(),
            0,
            none,
            &mut count,
            none,
        )
    })?;
    Ok(count)
}
