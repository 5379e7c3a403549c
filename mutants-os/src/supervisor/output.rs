//! Collects what a job prints, in bounded memory.

use crate::sys::{self, Source};
use std::io::{self, PipeReader, PipeWriter};

/// How much is kept from each end.
const KEPT: usize = 128 << 10;

pub struct Output {
    /// `None` once every writer has closed it.
    pipe: Option<PipeReader>,
    /// The head and then the tail, with nothing to mark the cut.
    kept: Vec<u8>,
    pub bytes: u64,
}

impl Output {
    pub fn open() -> io::Result<(Output, PipeWriter)> {
        let (reader, writer) = sys::output_pipe()?;
        let output = Output {
            pipe: Some(reader),
            kept: Vec::new(),
            bytes: 0,
        };
        Ok((output, writer))
    }

    pub fn source(&self) -> Option<Source<'_>> {
        self.pipe.as_ref().and_then(sys::pipe_source)
    }

    /// Never blocks. Tells whether there was anything to read.
    pub fn read_some(&mut self) -> io::Result<bool> {
        let Some(pipe) = &self.pipe else {
            return Ok(false);
        };
        if self.kept.len() > 8 * KEPT {
            self.kept.drain(KEPT..self.kept.len() - KEPT);
        }
        match sys::read_ready(pipe, &mut self.kept) {
            Ok(0) => self.pipe = None,
            Ok(count) => self.bytes += count as u64,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(false),
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    pub fn drain(&mut self) -> io::Result<()> {
        while self.read_some()? {}
        Ok(())
    }

    pub fn into_text(mut self) -> String {
        if let left_out @ 1.. = self.bytes.saturating_sub(2 * KEPT as u64) {
            let mark = format!("\n[{left_out} bytes left out]\n");
            self.kept.splice(KEPT..self.kept.len() - KEPT, mark.bytes());
        }
        String::from_utf8_lossy(&self.kept).into_owned()
    }
}
