//! What the user has compiled is not compiled again, and stays as it is.

#![cfg(unix)]

use crate::known::tree;

#[test]
fn the_users_compiled_dependencies_are_copied_unless_they_hold_a_path_into_the_target() {
    let project = tree(
        r#"
        --- ../upstream/Cargo.toml
        [workspace]
        members = ["counted", "bound"]
        --- ../upstream/counted/Cargo.toml
        package counted
        --- ../upstream/counted/build.rs
        use std::{env, fs, io::Write};
        fn main() {
            let log = fs::File::options().append(true).create(true).open(env::var("BUILDS").unwrap());
            log.unwrap().write_all(b"built\n").unwrap();
            let out = env::var("OUT_DIR").unwrap();
            fs::write(format!("{out}/real.rs"), "pub const TWO: u8 = 2;").unwrap();
            std::os::unix::fs::symlink(format!("{out}/real.rs"), format!("{out}/two.rs")).unwrap();
        }
        --- ../upstream/counted/src/lib.rs
        include!(concat!(env!("OUT_DIR"), "/two.rs"));
        --- ../upstream/bound/Cargo.toml
        package bound
        --- ../upstream/bound/build.rs
        fn main() {}
        --- ../upstream/bound/src/lib.rs
        pub fn touch() { std::fs::write(concat!(env!("OUT_DIR"), "/touched"), "").unwrap() }
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn buffer() -> usize { [0; SIZE].len() }
        const SIZE: usize = 3 + 1; // expect: + to - caught
        #[test] fn adds() { bound::touch(); assert_eq!((next(1), buffer()), (counted::TWO, 4)) }
        "#,
    );
    let (upstream, home) = (project.beside("upstream"), project.beside("cargo-home"));
    let from = format!("{{ git = 'file://{}' }}", upstream.display());
    let manifest = project.read("Cargo.toml");
    project.write(
        "Cargo.toml",
        format!("{manifest}[dependencies]\ncounted = {from}\nbound = {from}\n"),
    );
    let builds = project.beside("builds");
    project.shell(&format!(
        "(cd ../upstream; git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm new)
        CARGO_HOME='{}' BUILDS='{}' cargo test -q --no-run",
        home.display(),
        builds.display()
    ));
    let target = || project.shell("find target -type f -exec cksum {} + | sort");
    let before = target();

    let mut run = project.run("-F 'with -$|with - in'");
    let judged = project.judge(run.env("CARGO_HOME", &home).env("BUILDS", &builds));
    judged.agrees_with(&project, "").ran.says("Copying");
    assert_eq!(project.read("../builds"), "built\n");
    assert_eq!(target(), before);
}
