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
    let is_compiled = env::var("HOST")? == env::var("TARGET")?
        && run(&[&mutants_runtime::FLAGS[..], &more].concat())?
            .status
            .success();
    write(
        "version",
        &if is_compiled {
            run(&["-vV"])?.stdout
        } else {
            Vec::new()
        },
    )?;
    Ok(write("sysroot", &run(&["--print=sysroot"])?.stdout)?)
}
