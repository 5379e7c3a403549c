//! The runtime, compiled by the project's own rustc.

use std::fs;
use std::path::Path;

use anyhow::Result;
use mutants_engine::weave::RUNTIME;

use super::toolchain::Toolchain;
use crate::exit::Failure;

pub const FOLDER: &str = "runtime";
pub const FOR_HOST: &str = "runtime/host";
/// Searched when rustc is given `--target`.
pub const FOR_TARGET: &str = "runtime/target";
const SOURCE_FILE: &str = "runtime/mutants_runtime.rs";

#[derive(Debug, thiserror::Error)]
#[error(
    "this toolchain cannot build the switch, which needs Rust 1.83 or later and a target like this machine"
)]
pub struct Unsupported;

pub fn compile(dir: &Path, toolchain: &Toolchain, source: &str) -> Result<()> {
    let (file, host, target) = (
        dir.join(SOURCE_FILE),
        dir.join(FOR_HOST),
        dir.join(FOR_TARGET),
    );
    crate::files::empty_folder(&dir.join(FOLDER))?;
    fs::write(&file, source)?;
    let compile_for = |triple: &str, folder: &Path| {
        let fixed = ["--edition=2021", "--cap-lints=allow"];
        let more = ["--crate-name", RUNTIME, "--target", triple, "--out-dir"];
        let flags = mutants_runtime::FLAGS.into_iter().chain(fixed);
        let words = flags.chain(more).map(Path::new);
        match toolchain.rustc(words.chain([folder, &file])) {
            Err(error) if matches!(error.downcast_ref(), Some(Failure::Baseline(_))) => {
                crate::files::check_room(dir).and(Err(Unsupported.into()))
            }
            other => other.map(drop),
        }
    };
    let library = format!("lib{RUNTIME}.rlib");
    if let Some(compiled) = compiled_ahead(toolchain, source)? {
        fs::create_dir_all(&host)?;
        fs::write(host.join(&library), compiled)?;
    } else {
        compile_for(&toolchain.host, &host)?;
    }
    if toolchain.triple == toolchain.host {
        fs::create_dir_all(&target)?;
        return Ok(fs::copy(host.join(&library), target.join(library)).map(drop)?);
    }
    compile_for(&toolchain.triple, &target)
}

/// What our build script made, if that was of this source and with this toolchain. Two builds of
/// one version may refuse each other's libraries, and one may be installed over the other.
fn compiled_ahead(toolchain: &Toolchain, source: &str) -> Result<Option<&'static [u8]>> {
    let compiled: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.rlib"));
    if compiled.is_empty()
        || source != include_str!(concat!(env!("OUT_DIR"), "/runtime.rs"))
        || toolchain.version != include_str!(concat!(env!("OUT_DIR"), "/version"))
    {
        return Ok(None);
    }
    let libraries = toolchain.rustc(["--print=target-libdir"])?;
    let modified = fs::metadata(libraries.trim_end()).and_then(|it| it.modified());
    let stamp = include_str!(concat!(env!("OUT_DIR"), "/libraries"));
    let is_same = modified.is_ok_and(|time| format!("{libraries}{time:?}") == stamp);
    Ok(is_same.then_some(compiled))
}
