//! Cargo's configuration files and variables.

use std::fs;

use crate::known::tree;

#[test]
fn config_files_apply_once_each() {
    let project = tree(
        r#"
        --- .cargo/config.toml
        [build]
        rustflags = ["--cfg", "outer", "--diagnostic-width=90"] # rustc refuses this twice
        [env]
        DATA = { value = "app/data.txt", relative = true }
        --- app/.cargo/config.toml
        [build]
        rustflags = ["--cfg", "inner"]
        rustdocflags = ["--cfg", "documenting"]
        target-dir = "elsewhere"
        [env]
        GREETING = "hello"
        [target.'cfg(unix)']
        runner = ["tools/runner.sh", "one word"]
        --- app/tools/runner.sh
        #!/bin/sh
        export RUNNER_SAID="$1"
        shift
        exec "$@"
        --- app/data.txt
        data
        --- app/Cargo.toml
        package app
        [workspace]
        --- app/src/lib.rs
        #[cfg(all(outer, inner))]
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        /// ```
        /// assert!(cfg!(documenting));
        /// app::check_variables();
        /// assert_eq!(app::documented(1), 2);
        /// ```
        pub fn documented(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn unchecked(a: u8) -> u8 { a + 0 } // expect: + to - missed
        pub fn check_variables() {
            let variable = |name| std::env::var(name).unwrap();
            assert_eq!([variable("GREETING"), variable("RUNNER_SAID")], ["hello", "one word"]);
            assert_eq!(std::fs::read_to_string(variable("DATA")).unwrap(), "data\n");
        }
        #[test] fn works() { check_variables(); assert_eq!(unchecked(next(1)), 2) }
        "#,
    );
    project
        .judge(&mut project.run("-d app"))
        .agrees_with(&project, "app");
}

#[test]
fn wrappers_flags_and_targets_from_the_environment_apply() {
    let project = tree(
        r#"
        --- wrap.sh
        #!/bin/sh
        exec "$@" --cfg wrapped
        --- wrap-members.sh
        #!/bin/sh
        exec "$@" --cfg member
        --- src/lib.rs
        #[cfg(all(wrapped, member, flagged))]
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        /// ```
        /// assert_eq!(sample::documented(1), 2);
        /// ```
        pub fn documented(a: u8) -> u8 { a + 1 } // expect: + to - caught
        #[test] fn works() { assert_eq!(next(1), 2) }
        "#,
    );
    let (target, build) = (
        project.beside("users-target"),
        project.beside("users-build"),
    );
    let mut run = project.run("");
    run.env("RUSTC_WRAPPER", project.path("wrap.sh"))
        .env("RUSTC_WORKSPACE_WRAPPER", project.path("wrap-members.sh"))
        .env("RUSTFLAGS", "--cfg flagged -Dwarnings -Aunexpected_cfgs")
        .env(
            "CARGO_BUILD_TARGET",
            project.shell("rustc --print host-tuple").trim(),
        )
        .env("CARGO_TERM_COLOR", "always")
        .env("CARGO_TERM_QUIET", "true")
        .env("CARGO_TARGET_DIR", &target)
        .env("CARGO_BUILD_BUILD_DIR", &build);
    project.judge(&mut run).agrees_with(&project, "");
    for untouched in [target, build] {
        assert_eq!(fs::read_dir(untouched).into_iter().flatten().count(), 0);
    }
}
