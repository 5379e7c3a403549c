//! Where the accepted file is, and reading it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use mutants_report::Accepted;

use crate::exit::Failure;

const DEFAULT: &str = ".cargo/mutate-accepted.txt";

pub struct AcceptedFile {
    pub path: PathBuf,
    is_default: bool,
}

impl AcceptedFile {
    pub fn new(root: &Path, chosen: Option<&Path>) -> Self {
        Self {
            path: chosen.map_or_else(|| root.join(DEFAULT), Path::to_owned),
            is_default: chosen.is_none(),
        }
    }

    /// Only the default file may be missing.
    pub fn read(&self) -> Result<Option<Accepted>> {
        let problem = match fs::read_to_string(&self.path).map(|text| text.parse()) {
            Ok(Ok(accepted)) => return Ok(Some(accepted)),
            Err(error) if error.kind() == ErrorKind::NotFound && self.is_default => {
                return Ok(None);
            }
            Ok(Err(error)) => error.to_string(),
            Err(error) => error.to_string(),
        };
        let path = self.path.display();
        bail!(Failure::Usage(format!(
            "cannot read the accepted file {path}: {problem}"
        )))
    }
}
