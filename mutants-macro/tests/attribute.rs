//! `#[mutate]` in an ordinary build.

use std::path::PathBuf;
use std::process::Command;

use mutants_macro::mutate;

#[mutate(only(arithmetic), except(body))]
const fn twice(n: u32) -> u32 {
    n * 2
}

#[mutate]
mod shapes {
    #[mutants_macro::mutate]
    pub trait Shape {
        fn sides(&self) -> u32;

        #[mutants_macro::mutate]
        fn corners(&self) -> u32 {
            self.sides()
        }
    }
}

struct Square;

#[mutate]
impl shapes::Shape for Square {
    #[mutate(except(literal))]
    fn sides(&self) -> u32 {
        4
    }
}

#[test]
fn every_kind_of_item_works_as_written() {
    // No switch can be evaluated at compile time.
    assert_eq!(const { twice(3) }, 6);
    assert_eq!(shapes::Shape::corners(&Square), 4);
}

/// The newest build of the macro, which cargo has put beside this test.
fn library() -> PathBuf {
    let deps = std::env::current_exe().unwrap().with_file_name("");
    let files = deps.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let builds = files.filter(|path| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libmutants_macro-") && name.ends_with(std::env::consts::DLL_SUFFIX)
    });
    builds
        .max_by_key(|path| path.metadata().unwrap().modified().unwrap())
        .unwrap()
}

/// Whether `code` compiles, and then its MIR, or else its errors.
fn compile(code: &str) -> Result<String, Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("user.rs"),
        format!("{code}\nuse mutants_macro::mutate;"),
    )
    .unwrap();
    let output = Command::new("rustc")
        .current_dir(&folder)
        .args([
            "user.rs",
            "--edition=2024",
            "--crate-type=lib",
            "--emit=mir=-",
            "-Awarnings",
            "--error-format=short",
        ])
        .arg(format!("--extern=mutants_macro={}", library().display()))
        .output()
        .unwrap();
    let [mir, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() {
        return Ok(mir);
    }
    Err(errors
        .lines()
        .filter_map(|line| Some(line.strip_prefix("user.rs:")?.to_owned()))
        .collect())
}

/// The one error of a wrong use. The item is kept, so its user has none.
#[track_caller]
fn error(code: &str) -> String {
    let [only] = compile(code).unwrap_err().try_into().unwrap();
    only
}

#[test]
fn the_compiled_code_is_that_of_the_bare_item() {
    let item = "pub fn f(a: u8) -> u32 { if a > 1 { line!() } else { column!() } }";
    let bare = compile(&format!("\n{item}")).unwrap();
    assert!(bare.contains("fn f("));
    assert_eq!(compile(&format!("#[mutate]\n{item}")).unwrap(), bare);
}

#[test]
fn an_unknown_operator_is_pointed_at_with_the_valid_names() {
    let names = Vec::from_iter(
        mutants_engine::operators::REGISTRY
            .iter()
            .map(|operator| operator.name),
    );
    assert_eq!(
        error("#[mutate(only(body, plus))] fn f() {} fn user() { f() }"),
        format!(
            "1:21: error: unknown operator `plus`; the operators are {}",
            names.join(", ")
        )
    );
}

#[test]
fn a_wrong_argument_is_pointed_at() {
    for (arguments, column) in [
        ("skip(body)", 10),
        ("only", 10),
        ("only = body", 10),
        ("only(body), arithmetic", 22),
        ("\"body\"", 10),
        ("only()", 10),
        ("except(\"body\")", 17),
    ] {
        let error = error(&format!(
            "#[mutate({arguments})] fn f() {{}} fn user() {{ f() }}"
        ));
        assert!(
            error.starts_with(&format!("1:{column}: error: ")),
            "{error}"
        );
        assert!(
            error.contains("the operators are body, arithmetic"),
            "{error}"
        );
    }
}

#[test]
fn an_item_without_a_body_is_refused() {
    for (code, column) in [
        ("#[mutate] struct S; fn user(_: S) {}", 1),
        ("#[mutate] const C: u8 = 1 + 2;", 1),
        ("trait T { #[mutate] fn f(); }", 11),
    ] {
        let expected = format!(
            "1:{column}: error: `#[mutate]` goes on a function or method with a body, an impl block, a trait or an inline module"
        );
        assert_eq!(error(code), expected);
    }
}
