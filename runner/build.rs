//! Compiles the switches' runtime ahead of time, for the projects that use this very rustc.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use mutants_plan::RUNTIME;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let (rustc, folder) = (env::var("RUSTC")?, env::var("OUT_DIR")?);
    let run = |args: &[&str]| {
        Command::new(&rustc)
            .args(args)
            .current_dir(&folder)
            .output()
    };
    let write = |name, bytes: &[u8]| fs::write(Path::new(&folder).join(name), bytes);
    write("runtime.rs", mutants_runtime::SOURCE.as_bytes())?;
    write("runtime.rlib", b"")?;
    let more = [
        "--edition=2021",
        "--crate-name",
        RUNTIME,
        "runtime.rs",
        "-o",
        "runtime.rlib",
    ];
    run(&[&mutants_runtime::FLAGS[..], &more].concat())?;
    write("version", &run(&["-vV"])?.stdout)?;
    let libraries = String::from_utf8(run(&["--print=target-libdir"])?.stdout)?;
    // A cross compiler may have no libraries for its own machine.
    let modified = fs::metadata(libraries.trim_end()).and_then(|it| it.modified());
    let stamp = modified.map_or(String::new(), |time| format!("{libraries}{time:?}"));
    Ok(write("libraries", stamp.as_bytes())?)
}
