//! What is never called with invented input.

use crate::support::analysed;

fn is_off_limits(code: &str) -> bool {
    analysed(code, &["curl"]).is_off_limits[0]
}

#[test]
fn each_way_to_files_processes_the_network_and_the_clock_is_followed() {
    let target = "pub fn f(p: &str) -> bool { CALL; «true→false» }";
    for (items, call) in [
        ("", "std::fs::remove_file(p)"),
        ("use std::fs::remove_file as tidy;", "tidy(p)"),
        ("use std::{fs, io};", "fs::write(p, p)"),
        ("use std::fs::*;", "write(p, p)"),
        ("", "use std::{fs as disk}; disk::write(p, p)"),
        ("use std::process::Command;", "Command::new(p).status()"),
        ("", "std::net::TcpStream::connect(p)"),
        ("", "std::path::Path::new(p).exists()"),
        (
            "use std::path::Path;",
            "Some(Path::new(p)).map(Path::is_dir)",
        ),
        (
            "#[cfg(test)] fn g() { std::fs::read(\"a\"); }",
            "#[cfg(test)] g()",
        ),
        ("#[cfg(test)] mod fake {} #[cfg(test)] use fake::g;", "g()"),
        (
            "struct T; type A = T; impl A { fn go() { std::fs::read(\"a\"); } }",
            "T::go()",
        ),
        (
            "struct T; mod m { macro_rules! make { ($t:ty) => { impl $t { pub fn go(&self) { std::fs::read(\"a\"); } } } } make!(crate::T); }",
            "T.go()",
        ),
        ("", "std::time::Instant::now()"),
        ("", "curl::get(p)"),
        ("#[macro_use] extern crate curl;", "fetch!(p)"),
        (
            "fn g(p: &str) { h(p) } fn h(p: &str) { std::fs::read(p); }",
            "Some(p).map(g)",
        ),
        (
            "mod m { pub fn g(p: &str) { std::fs::read(p); } }",
            "m::g(p)",
        ),
        ("mod m { include!(\"made.rs\"); }", "m::anything(p)"),
        ("mod unseen;", "unseen::anything(p)"),
        (
            "struct T; impl T { fn go(&self) { std::fs::read(\"a\"); } }",
            "T.go()",
        ),
        (
            "struct T; impl Drop for T { fn drop(&mut self) { std::fs::read(\"a\"); } }",
            "let _t = T",
        ),
        (
            "trait Go { fn go(&self) { std::fs::read(\"a\"); } } impl Go for str {}",
            "p.go()",
        ),
        (
            "macro_rules! save { ($p:expr) => { std::fs::write($p, \"\") } }",
            "save!(p)",
        ),
        (
            "macro_rules! make { ($n:ident) => { fn $n() { std::fs::read(\"a\"); } } } make!(g);",
            "g()",
        ),
        (
            "unsafe extern \"C\" { safe fn unlink(p: usize); }",
            "unlink(p.len())",
        ),
        ("static G: fn(&str) = |p| drop(std::fs::read(p));", "G(p)"),
    ] {
        assert!(
            is_off_limits(&format!("{items} {}", target.replace("CALL", call))),
            "{items} {call}"
        );
    }
}

#[test]
fn a_neighbour_that_reads_files_leaves_the_rest_free() {
    let code = "
        use std::fs;
        pub struct Store;
        impl Store { pub fn new(path: &str) -> Self { fs::read(path); Self } }
        pub struct Sum;
        impl Sum { pub fn new() -> Self { Self } }
        pub fn f(process: u8) -> bool { let _ = (Vec::new(), Sum::new(), itoa::f(process)); «true→false» }";
    assert!(!is_off_limits(code));
}

#[test]
fn a_dependency_is_judged_by_its_code_and_not_its_comments() {
    assert!(mutants_settle::reaches_outside("use std::{fs, io};"));
    assert!(mutants_settle::reaches_outside(
        "extern \"C\" { fn getrandom(); }"
    ));
    assert!(mutants_settle::reaches_outside("path.read_dir()"));
    assert!(!mutants_settle::reaches_outside(
        "/// std::fs::read(path)\npub fn width() {}"
    ));
}
