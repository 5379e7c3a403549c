use mutants_engine::operators::Preset::{All, Compat, Default};
use mutants_engine::{Edition, Lines, Source};

use crate::support::{listed, survey, survey_in};

#[track_caller]
fn named(text: &str, description: &str) {
    let all = listed(Compat, text);
    assert!(all.iter().any(|found| found == description), "{all:#?}");
}

#[test]
fn names_are_those_of_cargo_mutants() {
    named(
        "mod m { impl<T> S<T> { fn f() { g() } } }",
        "replace m::S<T>::f with ()",
    );
    named(
        "trait T { fn f() { fn g() { !a } } }",
        "delete ! in T::f::g",
    );
    named(
        "impl<'a> From<&'a str> for S { fn f() { -a } }",
        "delete - in <impl From<&'a str> for S>::f",
    );
    named(
        "fn f() -> &'static [u8] { g() }",
        "replace f -> &'static[u8] with Vec::leak(Vec::new())",
    );
    named(
        "fn f() -> Box<dyn Fn(u8) -> u8 + Send> { g() }",
        "replace f -> Box<dyn Fn(u8)-> u8 +Send> with Box::new(Default::default())",
    );
    named(
        "fn f() { match a { A(1..=2)|B{c} => a, _ => b } }",
        "delete match arm A(1..= 2) | B{c} in f",
    );
    named(
        "fn f() { match a { _ if a\n  && b => a } }",
        "replace match guard a && b with true in f",
    );
    named(
        "fn f() { m::S { a, ..b } }",
        "delete field a from struct m::S expression in f",
    );
    named("const C: u8 = 1 << 2;", "replace << with >>");
}

#[test]
fn a_long_description_is_cut() {
    let all = listed(Default, &format!("fn f() {{ {}(); a }}", "é".repeat(70)));
    assert!(
        all.contains(&format!("delete {}... in f", "é".repeat(57))),
        "{all:#?}"
    );
}

#[test]
fn default_goes_where_compat_does_not() {
    for text in [
        "unsafe fn f() -> ! { !a }",
        "impl S { fn new() -> ! { !a } }",
        "impl Default for S { fn f() -> ! { !a } }",
        "fn f() -> ! { vec![!a] }",
        "fn f() -> ! { matches!(a, A | B if !b) }",
    ] {
        assert_eq!(
            (listed(Compat, text).len(), listed(Default, text).len()),
            (0, 1),
            "{text}"
        );
    }
}

#[test]
fn tests_and_assembly_have_no_mutants() {
    for text in [
        "#[cfg(test)] mod m { fn f() { !a } }",
        "#![cfg(test)] fn f() { !a }",
        "#[cfg(test)] impl S { fn f() { !a } }",
        "#[tokio::test] async fn f() { !a }",
        "#[unsafe(naked)] fn f() { naked_asm!() }",
    ] {
        let found = survey(All, text);
        assert_eq!(
            (found.mutants.len(), found.functions.len()),
            (0, 0),
            "{text}"
        );
    }
}

#[test]
fn test_functions_are_recorded() {
    let found = survey(
        All,
        "macro_rules! m { () => {} } impl S { m!(); } #[cfg(test)] mod t { m!(); #[test] fn r#a() {} fn b() {} }",
    );
    assert_eq!(
        Vec::from_iter(found.tests.iter().map(|test| &test.name)),
        ["a"]
    );
}

#[test]
fn a_mutant_knows_every_cfg_around_it() {
    let text = "#[cfg(a)] fn f() -> ! { #[cfg_attr(b, cfg(c))] g(!x); match x { #[cfg(d)] 0 => !x, _ => !x } }";
    let cfgs = survey(Compat, text)
        .mutants
        .into_iter()
        .map(|m| m.cfgs.join(" "));
    assert_eq!(Vec::from_iter(cfgs), ["a any(not(b), c)", "a", "a d", "a"]);
}

#[test]
fn skip_attributes_mark_what_is_under_them() {
    let text = "#[mutants::skip] fn f() { g() } #[cfg_attr(test, mutants::skip)] mod m { fn g() { h() } } fn h() { f() }";
    let skipped = survey(Compat, text)
        .mutants
        .into_iter()
        .map(|m| m.is_skipped);
    assert_eq!(Vec::from_iter(skipped), [true, true, false]);
}

#[test]
fn a_module_is_listed_under_each_path_that_it_may_have() {
    let text = "mod a { #[cfg_attr(unix, path = \"u.rs\")] mod b; } #[cfg(test)] #[path = \"t.rs\"] mod c;";
    let modules = survey(Default, text).modules.into_iter();
    let shown = modules.map(|m| {
        format!(
            "{:?} {:?} {} {}",
            m.path, m.cfgs, m.is_conditional, m.is_test
        )
    });
    assert_eq!(
        Vec::from_iter(shown),
        [
            r#"[("a", None), ("b", Some("u.rs"))] ["unix"] true false"#,
            r#"[("a", None), ("b", None)] ["not(any(unix))"] false false"#,
            r#"[("c", Some("t.rs"))] [] false true"#,
        ]
    );
}

#[test]
fn an_annotation_chooses_operators() {
    let chosen = |attribute: &str| {
        let mutants = survey(
            Default,
            &format!("{attribute} fn f() -> ! {{ !g(\"a\", true) }}"),
        )
        .mutants;
        Vec::from_iter(
            mutants
                .iter()
                .filter(|m| m.is_annotated)
                .map(|m| m.operator.name),
        )
    };
    assert_eq!(chosen(""), [""; 0]);
    assert_eq!(chosen("#[mutate]"), ["unary", "literal"]);
    assert_eq!(
        chosen("#[mutants_macro::mutate(except(unary))]"),
        ["literal"]
    );
    assert_eq!(
        chosen("#[cfg_attr(test, mutate(only(unary, text)))]"),
        ["unary", "text"]
    );
}

#[test]
fn the_macro_weaves_only_what_it_sees_as_written() {
    let reaches = |attributes: &str| {
        survey(Default, &format!("{attributes} fn f() {{}}")).annotated[0].reaches_macro
    };
    assert!(reaches("#[inline] #[mutate]"));
    assert!(!reaches("#[cfg_attr(test, mutate)]"));
    assert!(!reaches("#[instrument] #[mutate]"));
}

#[test]
fn a_comment_covers_its_line_or_what_follows() {
    let text = "fn f() {\n  a(); // mutate: one\n  // mutate: two\n  if a {\n  b }\n  g(\"// mutate: no\")\n}";
    let comments = survey(Default, text).comments.into_iter();
    let found =
        comments.map(|c| format!("{}|{}|{}", &text[c.offset..][..2], c.text, &text[c.covers]));
    assert_eq!(
        Vec::from_iter(found),
        ["//| mutate: one|  a();", "//| mutate: two|if a {\n  b }"]
    );
}

#[test]
fn a_file_as_it_is_really_saved_gives_the_same_mutants() {
    let clean = "/// é\nfn f(é: u8) -> u8 {\n    match é {\n        0 if é\n            > 1 => g(\"a\n\"),\n        _ => é + 1,\n    }\n}\n";
    let names = |text: &str| {
        let lines = Lines::of(text);
        let place = |offset| (lines.line(offset), lines.column(text, offset));
        Vec::from_iter(
            survey(All, text)
                .mutants
                .into_iter()
                .map(|m| (place(m.bytes.start), m.description)),
        )
    };
    let expected = names(clean);
    assert!(expected.contains(&((7, 16), "replace + with - in f".to_owned())));
    assert_eq!(
        names(&format!(
            "\u{feff}{}",
            clean.replace('\n', "\r\n").trim_end()
        )),
        expected
    );
    assert_eq!(names(&clean.replace("/// é", "#!/usr/bin/env é")), expected);
}

#[test]
fn early_editions_are_understood() {
    let text = "fn f(async: u8, dyn: &Fn(u8), b: &dyn T, c: Box<FnMut()>, d: &'a Fn()) -> ! { match try!(-async) { 0...9 => dyn } }";
    let mutants = survey_in(Edition::E2015, Default, text).mutants;
    assert_eq!(
        Vec::from_iter(mutants.iter().map(|m| &text[m.bytes.clone()])),
        ["-"]
    );
}

#[test]
fn a_syntax_error_names_its_line() {
    for text in ["\nfn f() { 1 + }", "\nfn f() { \" }"] {
        let error = Source::parse(text, Edition::E2024).err().unwrap();
        assert!(error.to_string().starts_with("line 2: "), "{error}");
    }
}

#[test]
fn closure_types_and_dyn_of_2015_are_read_in_every_place() {
    for ty in [
        "&mut FnMut()",
        "*const Fn()",
        "dyn 'static + T",
        "&'a mut Fn()",
    ] {
        let text = format!("fn f(a: Box<{ty}>) {{}}");
        assert!(Source::parse(&text, Edition::E2015).is_ok(), "{text}");
    }
}

#[test]
fn in_a_type_or_a_discriminant_only_operators_are_edited() {
    for text in [
        "enum E { A = g(7 + 8) }",
        "struct S { a: [u8; g(7 + 8)] }",
        "type T = S<{ g(7 + 8) }>;",
        "struct S<const N: u8 = { g(7 + 8) }>;",
        "trait T { const A: [u8; g(7 + 8)]; }",
    ] {
        assert_eq!(
            listed(Default, text),
            ["replace + with -", "replace + with *"],
            "{text}"
        );
    }
}

#[test]
fn a_copy_of_the_body_is_in_doubt_under_an_opaque_type_or_a_foreign_macro() {
    let is_in_doubt = |text: &str| {
        let found = survey(Compat, text);
        let function = &found.functions[0];
        let ends = [found.mutants.first(), found.mutants.last()].map(Option::unwrap);
        assert_eq!(ends.map(|mutant| mutant.replaces_body()), [true, false]);
        ends.map(|mutant| function.is_fragile_under(mutant))
    };
    assert_eq!(is_in_doubt("fn f() -> u8 { a + b }"), [false, false]);
    assert_eq!(is_in_doubt("#[trace] fn f() -> u8 { a + b }"), [true, true]);
    let iterator = "fn f() -> impl Iterator<Item = u8> { g(a + b) }";
    assert_eq!(is_in_doubt(iterator), [false, true]);
}

#[test]
fn the_context_of_a_mutant_tells_it_from_an_equal_edit() {
    let text = "fn f() { g(a + b); h(c + d); }";
    let mutants = survey(Compat, text).mutants;
    let subtractions = mutants.iter().filter(|mutant| mutant.replacement == "-");
    let contexts = Vec::from_iter(subtractions.map(|mutant| &text[mutant.context.clone()]));
    assert!(contexts[0].contains("a + b") && !contexts[0].contains("c + d"));
    assert!(contexts[1].contains("c + d") && !contexts[1].contains("a + b"));
}
