//! What rustc's wrapper gives cargo in the place of an unused crate.
//!
//! A package is left out while it has a mark in the target folder. The mark is the one input of each
//! stand-in, so cargo asks for the real crate once it is gone.

use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{env, fs};

use anyhow::{Result, ensure};
use once_cell::sync::OnceCell;

use super::compilation::Compilation;
use crate::config::value_of;
use crate::files;

/// In a target folder.
const MARKS: &str = "mutate-unused";
/// A mark is also the source of a build script that does nothing.
const IDLE_PROGRAM: &str = "fn main() {}\n";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Package {
    pub name: String,
    pub version: String,
}

/// What a run knows of the packages that it leaves out.
#[derive(Default)]
pub struct Unused {
    pub(super) packages: OnceCell<BTreeSet<Package>>,
    pub(super) are_built: AtomicBool,
}

impl Unused {
    /// After a failure with no mutant. Tells whether building them too could help.
    pub fn build_too(&self) -> bool {
        self.packages.get().is_some_and(|all| !all.is_empty())
            && !self.are_built.swap(true, Relaxed)
    }
}

pub struct StandIn {
    mark: PathBuf,
}

/// Leaves just these marks, and those that are there as they are.
pub fn mark(target: &Path, packages: &[&Package]) -> Result<()> {
    let wanted = HashSet::<_>::from_iter(packages.iter().map(|it| mark_of(target, it)));
    for old in files::under(&target.join(MARKS)).filter(|it| !wanted.contains(it.path())) {
        files::remove(old.path())?;
    }
    for new in wanted.iter().filter(|path| !path.exists()) {
        fs::create_dir_all(target.join(MARKS))?;
        fs::write(new, IDLE_PROGRAM)?;
    }
    Ok(())
}

fn mark_of(target: &Path, Package { name, version }: &Package) -> PathBuf {
    target.join(MARKS).join(format!("{name}-{version}.rs"))
}

impl StandIn {
    /// For the package that cargo has called the wrapper for, if that is unused.
    pub fn asked_for(target: &Path) -> Option<Self> {
        let package = Package {
            name: env::var("CARGO_PKG_NAME").ok()?,
            version: env::var("CARGO_PKG_VERSION").ok()?,
        };
        let mark = mark_of(target, &package);
        mark.exists().then_some(Self { mark })
    }

    /// Makes the files of a call of rustc. `args` are the call's, and `words` the same as text.
    pub fn make(
        &self,
        call: &Compilation,
        rustc: &OsStr,
        (args, words): (&[OsString], &[String]),
    ) -> Result<()> {
        let (list, mut command) = (call.dependency_list(), Command::new(rustc));
        let is_program = value_of(words, "--crate-type") == Some("bin");
        if is_program {
            // With the call's own flags, since they may name the linker.
            let is_source = |word: &&String| word.ends_with(".rs") && Path::new(word).is_file();
            let flags = words.iter().filter(|word| !is_source(word));
            command.args(flags).arg(&self.mark);
        } else {
            command.args(args).arg("--print=file-names");
        }
        let output = command.output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "rustc failed: {said}");
        if !is_program {
            let metadata = format!("lib{}.rmeta", call.stem);
            for name in String::from_utf8(output.stdout)?
                .lines()
                .chain([&*metadata])
            {
                fs::write(list.with_file_name(name), "")?;
            }
            let input = self.mark.to_string_lossy().replace(' ', "\\ ");
            fs::write(list, format!("{metadata}: {input}\n"))?;
        }
        Ok(())
    }
}
