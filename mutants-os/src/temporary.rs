//! A folder that takes the place of the system's temporary one for the jobs of one lane.

use crate::error::while_trying;
use crate::{snapshot, sys};
use std::fs::{self, Permissions};
use std::io;
use std::path::Path;
use tempfile::TempDir;

pub struct Temporary {
    folder: TempDir,
    permissions: Permissions,
}

impl Temporary {
    pub fn new() -> io::Result<Temporary> {
        // A short name leaves room for that of a socket.
        let folder = TempDir::with_prefix("m");
        let folder = folder.map_err(while_trying("write in", &std::env::temp_dir()))?;
        let permissions = folder.path().metadata()?.permissions();
        Ok(Temporary {
            folder,
            permissions,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Makes it as it was when it was new.
    pub fn empty(&self) -> io::Result<()> {
        let path = self.path();
        if (path.symlink_metadata()).is_ok_and(|it| it.permissions() == self.permissions)
            && fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none())
        {
            return Ok(());
        }
        snapshot::remove(path).map_err(while_trying("empty", path))?;
        sys::create_private_dir(path)?;
        fs::set_permissions(path, self.permissions.clone())
    }
}
