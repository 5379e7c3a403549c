use mutants_engine::Reason;
use mutants_engine::operators::Preset::{All, Compat, Default};

use crate::support::{listed, mutants_of, survey};

#[track_caller]
fn check(body: &str, edited: &str, expected: Option<Reason>) {
    let found = mutants_of(All, body)
        .into_iter()
        .find(|(made, _)| made == edited);
    assert_eq!(found.expect("no such mutant").1.left_alone, expected);
}

#[track_caller]
fn check_item(item: &str, description: &str, expected: Option<Reason>) {
    let mutants = survey(Default, item).mutants;
    let found = mutants
        .iter()
        .find(|m| m.description.starts_with(description));
    assert_eq!(found.expect("no such mutant").left_alone, expected);
}

#[track_caller]
fn is_proposed(body: &str, edited: &str) -> bool {
    mutants_of(All, body).iter().any(|(made, _)| made == edited)
}

#[track_caller]
fn unviable(item: &str) -> Vec<String> {
    let mutants = survey(Compat, item).mutants.into_iter();
    mutants
        .filter(|m| m.unviable.is_some())
        .map(|m| m.replacement)
        .collect()
}

#[test]
fn logging_and_messages_are_left_alone() {
    check(
        "log::info!(\"{}\", a + b)",
        "log::info!(\"{}\", a - b)",
        Some(Reason::Logging),
    );
    check(
        "if a { warn!(\"\"); }",
        "if true { warn!(\"\"); }",
        Some(Reason::Logging),
    );
    check(
        "if a { warn!(\"\"); g() }",
        "if true { warn!(\"\"); g() }",
        None,
    );
    check(
        "if a { warn!(\"\") } else { g() }",
        "if true { warn!(\"\") } else { g() }",
        None,
    );
    check("println!(\"{}\", a + b)", "println!(\"{}\", a - b)", None);
    check(
        "panic!(\"{}\", a + b)",
        "panic!(\"{}\", a - b)",
        Some(Reason::Message),
    );
    check(
        "assert!(a, \"{}\", -b)",
        "assert!(a, \"{}\", b)",
        Some(Reason::Message),
    );
    check("assert_eq!(a, -b)", "assert_eq!(a, b)", None);
    check("a.expect(\"why\")", "a.expect(\"\")", Some(Reason::Message));
    check("g(7).expect(\"why\")", "g(0).expect(\"why\")", None);
    check(
        "debug_assert!(!a)",
        "debug_assert!(a)",
        Some(Reason::DebugAssertion),
    );
    check(
        "if a { debug_assert!(b) }",
        "if true { debug_assert!(b) }",
        Some(Reason::DebugAssertion),
    );
}

#[test]
fn formatting_is_judged_by_what_it_shows() {
    let of = |name: &str| {
        format!("impl fmt::{name} for T {{ fn fmt(&self, f: F) -> R {{ f.pad(A)?; g() }} }}")
    };
    check_item(&of("Debug"), "delete", Some(Reason::DebugOutput));
    check_item(&of("Debug"), "replace <impl", None);
    check_item(&of("Display"), "delete", None);
    check_item(&of("Display"), "swallow", Some(Reason::FormatterError));
    check_item(
        "fn f() -> fmt::Result { g()?; g() }",
        "swallow",
        Some(Reason::FormatterError),
    );
    check_item("fn f() -> io::Result<()> { g()?; g() }", "swallow", None);
}

#[test]
fn capacity_hints_are_left_alone() {
    check(
        "Vec::with_capacity(a + b)",
        "Vec::with_capacity(a - b)",
        Some(Reason::CapacityHint),
    );
    check("c.reserve(a); b", " b", Some(Reason::CapacityHint));
    check_item(
        "fn size_hint() -> T { g(7) }",
        "replace 7",
        Some(Reason::CapacityHint),
    );
}

#[test]
fn what_no_test_can_reach_is_left_alone() {
    let dead_end = Some(Reason::DeadEnd);
    check(
        "if a { unreachable!(); }",
        "if false { unreachable!(); }",
        dead_end,
    );
    check(
        "if a { unreachable!() }",
        "if false { unreachable!() }",
        dead_end,
    );
    check(
        "if a { unreachable!() }",
        "if true { unreachable!() }",
        None,
    );
    check("if a { panic!(); }", "if false { panic!(); }", None);
    check(
        "if a { unsafe { unreachable_unchecked() } }",
        "if false { unsafe { unreachable_unchecked() } }",
        dead_end,
    );
    check("handle_alloc_error(a); b", " b", dead_end);
    check(
        "if size_of::<usize>() < 8 {}",
        "if false {}",
        Some(Reason::TargetCheck),
    );
    check(
        "if usize::BITS == 64 {}",
        "if usize::BITS == 0 {}",
        Some(Reason::TargetCheck),
    );
    check("if a * size_of::<usize>() < 8 {}", "if false {}", None);
    check("if size_of::<usize>() < a {}", "if false {}", None);
}

#[test]
fn tables_are_left_alone_and_listed_only_in_part() {
    let table =
        |open: &str, entries: usize| format!("fn f() -> ! {{ {open}{}] }}", "0,".repeat(entries));
    for open in ["[", "vec!["] {
        check_item(&table(open, 16), "replace 0", None);
        check_item(&table(open, 17), "replace 0", Some(Reason::Table));
    }
    assert_eq!(survey(All, &table("[", 1000)).mutants.len(), 256);
}

#[test]
fn equivalent_edits_are_left_alone() {
    check(
        "g!(); vec![a + 0]",
        "g!(); vec![a - 0]",
        Some(Reason::Equivalent),
    );
    check("vec![a * 1]", "vec![a / 1]", Some(Reason::Equivalent));
    check("vec![a * 1]", "vec![a + 1]", None);
    check("if !cfg!(unix) {}", "if true {}", Some(Reason::Equivalent));
    check("if cfg!(unix) {}", "if !cfg!(unix) {}", None);
    check_item(
        "impl T { fn new() -> T { g() } }",
        "replace T::new",
        Some(Reason::Equivalent),
    );
    check_item(
        "impl T { fn new(a: u8) -> T { g() } }",
        "replace T::new",
        None,
    );
    check_item(
        "impl Default for T { fn default() -> T { g() } }",
        "replace",
        Some(Reason::Equivalent),
    );
}

#[test]
fn repeats_are_left_alone() {
    let repeat = Some(Reason::Repeat);
    check("a < 9", "a < 10", repeat);
    check("a < 9", "a < 8", None);
    check("a <= 9", "a <= 8", repeat);
    check("9 < a", "8 < a", repeat);
    check("9 < a", "10 < a", None);
    check("a + 1", "a + 0", repeat);
    check("a + 2", "a + 0", None);
    check("1 - a", "0 - a", None);
    check("a += 5; b", "a += 0; b", repeat);
    check("a += 1; b", " b", repeat);
    check("a += 2; b", " b", None);
    check("if a.is_ok() {}", "if !a.is_ok() {}", repeat);
    check_item("fn f() { g(); }", "delete", repeat);
    check_item("fn f() { g(); h(); }", "delete", None);
}

#[test]
fn an_operator_that_is_asked_for_keeps_its_repeats() {
    check_item("#[mutate(only(statement))] fn f() { g(); }", "delete", None);
}

#[test]
fn no_filter_touches_compat() {
    check("a + 0", "a - 0", None);
    check("g.expect(a + b)", "g.expect(a - b)", None);
}

#[test]
fn test_code_that_compat_mutates_is_left_alone_elsewhere() {
    let item = "#[cfg(all(test, unix))] fn f() { g() }";
    assert_eq!(listed(Compat, item), ["replace f with ()"]);
    check_item(item, "replace f", Some(Reason::TestCode));
}

#[test]
fn a_compat_mutant_that_cannot_compile_is_listed_as_such() {
    assert_eq!(
        unviable("fn f() { if let A = a && b && (c && d) {} }"),
        ["||", "||"]
    );
    assert_eq!(
        unviable("fn f() { a + b as u8 > c; (a as u8) > c; a as u8 >> c }"),
        ["<", "<<"]
    );
    assert_eq!(
        unviable("const fn f() -> Option<T> { g() }"),
        ["Some(Default::default())"]
    );
    assert_eq!(
        unviable("const fn f() -> String { g() }"),
        ["\"xyzzy\".into()"]
    );
    assert_eq!(unviable("fn f() -> Option<T> { g() }"), [""; 0]);
}

#[test]
fn other_edits_that_cannot_compile_are_not_made() {
    assert!(!is_proposed("a % 7", "a % 0"));
    assert!(is_proposed("7 % a", "0 % a"));
    assert!(is_proposed("a / 7.0", "a / 0.0"));
    assert!(!is_proposed("g(255u8)", "g(256u8)"));
    assert!(is_proposed("g(254u8)", "g(255u8)"));
    assert!(!is_proposed("let c; c = a; c", "let c;  c"));
    assert!(is_proposed("let mut c; c = a; c", "let mut c;  c"));
    assert!(!is_proposed(
        "'b: { loop { break 'b } }",
        "'b: { loop { continue 'b } }"
    ));
    assert!(is_proposed(
        "'b: { loop { break } }",
        "'b: { loop { continue } }"
    ));
    assert!(!is_proposed("loop { continue }", "loop { break }"));
    assert!(is_proposed("loop { continue } a", "loop { break } a"));
    assert!(is_proposed(
        "loop { while a { continue } }",
        "loop { while a { break } }"
    ));
}

#[test]
fn the_numbers_in_the_formula_of_a_constant_are_left_alone() {
    let edit = "replace 24 with 25";
    check_item(
        "const A: u32 = (24 * 60) as u32;",
        edit,
        Some(Reason::Repeat),
    );
    check_item("const A: i32 = -24;", edit, None);
    check_item("const A: u32 = f(24) * 2;", edit, None);
    check_item("fn f() -> u32 { 24 * 60 }", edit, None);
}

#[test]
fn an_edit_of_an_identity_is_equivalent_in_each_family() {
    for (old, new) in [
        ("a += 0;", "a -= 0;"),
        ("a << 0", "a >> 0"),
        ("a *= 1;", "a /= 1;"),
    ] {
        let text = format!("unsafe fn f() {{ {old} }}");
        let mutants = survey(Default, &text).mutants;
        let found = mutants
            .iter()
            .find(|m| m.applied(&text, 0..text.len()).contains(new));
        assert_eq!(found.unwrap().left_alone, Some(Reason::Equivalent), "{old}");
    }
}
