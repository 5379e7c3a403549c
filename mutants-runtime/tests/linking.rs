//! The runtime, compiled as the runner compiles it, in crates of every kind.

use mutants_runtime::MARK;
use std::{fs, process::Command, process::Output};
use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn with_runtime() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        let flags = mutants_runtime::FLAGS.join(" ") + " --crate-name=__mutants -Dwarnings";
        folder.builds(mutants_runtime::SOURCE, &flags);
        folder
    }

    fn rustc(&self, source: &str, flags: &str) -> Output {
        fs::write(self.0.path().join("user.rs"), source).unwrap();
        let mut rustc = Command::new("rustc");
        rustc.current_dir(&self.0).args(flags.split(' '));
        rustc.args(["user.rs", "--edition=2021", "-L.", "--extern=__mutants"]);
        rustc.output().unwrap()
    }

    #[track_caller]
    fn builds(&self, source: &str, flags: &str) {
        let output = self.rustc(source, flags);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{flags}: {errors}");
    }
}

const NO_STD: &str = r#"
    #![no_std]
    #![no_main]
    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
    #[no_mangle]
    extern "C" fn _start() -> bool {
        __mutants::step(0);
        __mutants::reach(&[3]);
        if let Some(began) = __mutants::watch::begin(&[1]) {
            __mutants::watch::note(1, began, __mutants::watch::is_standard(&began));
        }
        __mutants::enter(0) != 0 && __mutants::any(&[1, 2]) && __mutants::on(1)
    }"#;

#[test]
fn it_links_with_neither_std_nor_libc() {
    let folder = Folder::with_runtime();
    for kind in [
        "--crate-type=cdylib -Clink-arg=-Wl,-z,defs",
        "-Clink-arg=-nostartfiles",
    ] {
        for profile in ["-Copt-level=0", "-O -Clto=fat"] {
            folder.builds(NO_STD, &format!("-Cpanic=abort {profile} {kind}"));
        }
    }
}

#[test]
fn only_a_program_that_links_it_has_the_mark() {
    let folder = Folder::with_runtime();
    let has_mark = |bytes: &[u8]| bytes.windows(MARK.len()).any(|part| part == MARK);
    for (body, is_marked) in [("__mutants::step(0)", true), ("", false)] {
        folder.builds(
            &format!("fn main() {{ {body} }}"),
            "-O -Cstrip=symbols -oprogram",
        );
        let program = fs::read(folder.0.path().join("program")).unwrap();
        assert_eq!(has_mark(&program), is_marked);
    }
    assert!(!has_mark(mutants_runtime::SOURCE.as_bytes()));
}

#[test]
fn a_switch_cannot_run_at_compile_time() {
    let folder = Folder::with_runtime();
    let calls = [
        "enter(0)",
        "resume(0)",
        "step(0)",
        "on(0)",
        "any(&[0])",
        "reach(&[0])",
    ];
    let mut source = String::new();
    for (number, call) in calls.iter().enumerate() {
        source += &format!(
            "pub const fn f{number}() {{ __mutants::{call}; }}
            pub const C{number}: () = f{number}();
            pub static S{number}: () = f{number}();\n"
        );
    }
    let errors = String::from_utf8(folder.rustc(&source, "--crate-type=lib").stderr).unwrap();
    assert_eq!(
        errors.matches("error[E0080]").count(),
        2 * calls.len(),
        "{errors}"
    );
    assert_eq!(
        errors.matches("error[").count(),
        2 * calls.len(),
        "{errors}"
    );
}
