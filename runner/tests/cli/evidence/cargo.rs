//! Cargo's own say in configuration, packages and threads.

use crate::known::tree;

#[cfg(unix)]
#[test]
fn an_included_configuration_counts_like_any_other() {
    use mutants_report::Verdict::{Caught, Missed, Uncovered};
    use mutants_report::Via;

    let project = tree(
        r#"
        --- .cargo/config.toml
        include = ["more.toml"]
        --- tools/runner
        #!/bin/sh
        BY_RUNNER=1 exec "$@"
        --- src/lib.rs
        pub fn double(a: u8) -> u8 { a + a }
        #[cfg(extra)] pub fn next(a: u8) -> u8 { a + 1 }
        #[test] fn doubles() {
            std::env::var("BY_RUNNER").unwrap();
            let sample = std::env::var("SAMPLE").unwrap().parse().unwrap();
            assert_eq!(double(sample), 2 * sample);
        }
        "#,
    );
    for (sample, wanted) in [(3, Caught), (2, Missed)] {
        let more = "build.rustflags = ['--cfg', 'extra']\nbuild.target = 'host-tuple'\ntarget.'cfg(unix)'.runner = 'tools/runner'";
        project.write(
            ".cargo/more.toml",
            format!("{more}\nenv.SAMPLE = '{sample}'"),
        );
        let judged = project.judge(&mut project.run(""));
        let mutant = judged.mutant("+ with * in double");
        assert_eq!((mutant.verdict, mutant.via), (wanted, Some(Via::Switch)));
        assert_eq!(judged.verdicts(["next"]), [Uncovered]);
    }
}

#[test]
fn at_a_root_that_is_a_package_the_default_members_are_mutated() {
    let project = tree(
        r#"
        --- Cargo.toml
        package top
        [workspace]
        members = ["inner", "other"]
        default-members = [".", "inner"]
        --- src/lib.rs
        pub fn top(a: u8) -> u8 { a + 1 }
        --- inner/Cargo.toml
        package inner
        --- inner/src/lib.rs
        pub fn inner(a: u8) -> u8 { a + 1 }
        --- other/Cargo.toml
        package other
        --- other/src/lib.rs
        pub fn other(a: u8) -> u8 { a + 1 }
        "#,
    );
    let listed = project.mutate(&["--list-files"]).exits(0).stdout;
    assert_eq!(listed, "inner/src/lib.rs\nsrc/lib.rs\n");
}

/// No manifest shows that `base` runs in a build script: only cargo's configuration leads there.
#[test]
fn a_member_that_a_patch_puts_into_a_build_script_is_rebuilt() {
    let project = tree(
        r#"
        --- .cargo/config.toml
        patch.crates-io.base = { path = "base" }
        --- Cargo.toml
        package top
        [build-dependencies]
        base = "0.1"
        [workspace]
        members = ["base"]
        --- build.rs
        fn main() { println!("cargo::rustc-env=NEXT={}", base::next(1)) }
        --- src/lib.rs
        #[test] fn was_built_right() { assert_eq!(env!("NEXT"), "2") }
        --- base/Cargo.toml
        package base
        --- base/src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        "#,
    );
    project.holds("--offline -p base --test-workspace -F 'with -'");
}

#[test]
fn with_one_test_thread_no_two_tests_overlap() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn sum(a: u8) -> u8 { a + a + a + a }
        #[cfg(test)] fn with_server() {
            use std::io::Read;
            let mut server = std::net::TcpStream::connect(env!("SERVER")).unwrap();
            server.read_exact(&mut [0]).unwrap();
            sum(0);
        }
        #[test] fn first() { with_server() }
        #[test] fn second() { with_server() }
        "#,
    );
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let (overlaps, counted) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        use std::io::Write;
        while let Ok((mut client, _)) = listener.accept() {
            std::thread::sleep(std::time::Duration::from_millis(30));
            listener.set_nonblocking(true).unwrap();
            let others = std::iter::from_fn(|| listener.accept().ok());
            others.for_each(|_| overlaps.send(()).unwrap());
            listener.set_nonblocking(false).unwrap();
            client.write_all(b"x").unwrap();
        }
    });
    let flags = "-j4 -F 'with -' --fresh";
    project.judge(
        project
            .run(&format!("{flags} -- --test-threads 1"))
            .env("SERVER", &address),
    );
    project.judge(
        project
            .run(flags)
            .env("SERVER", &address)
            .env("RUST_TEST_THREADS", "1"),
    );
    assert_eq!(counted.try_iter().count(), 0);
}
