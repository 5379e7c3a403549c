//! Where the accepted file is, and reading it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mutants_report::Accepted;

use crate::exit::Failure;

const DEFAULT: &str = ".cargo/mutate-accepted.txt";

#[derive(clap::Args, Clone, Debug, Default)]
pub struct AcceptedFile {
    /// The file of survivors that do not fail a run [default: .cargo/mutate-accepted.txt]
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub accepted: Option<PathBuf>,
}

impl AcceptedFile {
    pub fn path(&self, root: &Path) -> PathBuf {
        self.accepted.clone().unwrap_or_else(|| root.join(DEFAULT))
    }

    /// Only the default file may be missing.
    pub fn read(&self, root: &Path) -> Result<Option<Accepted>> {
        let path = self.path(root);
        let problem = match fs::read_to_string(&path).map(|text| text.parse()) {
            Ok(Ok(accepted)) => return Ok(Some(accepted)),
            Err(error) if error.kind() == ErrorKind::NotFound && self.accepted.is_none() => {
                return Ok(None);
            }
            Ok(Err(error)) => error.to_string(),
            Err(error) => error.to_string(),
        };
        Err(Failure::Usage(format!(
            "cannot read the accepted file {}: {problem}",
            path.display()
        ))
        .into())
    }
}
