use mutants_engine::operators::Preset::{All, Compat, Default};
use mutants_engine::operators::{self, Operator, Preset, REGISTRY};
use mutants_engine::{Edition, Source, Survey};

use crate::support::{function, mutants_of, survey};

#[track_caller]
fn check(preset: Preset, operator: &str, body: &str, expected: &[&str]) {
    let name = operators::named(operator).unwrap().name;
    let mutants = mutants_of(preset, body).into_iter();
    let own = mutants.filter(|(_, m)| m.operator.name == name && m.left_alone.is_none());
    assert_eq!(Vec::from_iter(own.map(|(body, _)| body)), expected);
}

#[track_caller]
fn returns(ty: &str, expected: &[&str]) {
    let mutants = survey(Compat, &format!("fn f() -> {ty} {{ g() }}")).mutants;
    assert_eq!(
        Vec::from_iter(mutants.into_iter().map(|m| m.replacement)),
        expected
    );
}

#[test]
fn every_example_is_a_mutant_of_its_operator_in_its_preset() {
    for operator in REGISTRY {
        let whole = |code: &str| {
            if code.starts_with("fn ") {
                code.to_owned()
            } else {
                function(code)
            }
        };
        let (before, after) = (whole(operator.example.0), whole(operator.example.1));
        let is_made_in = |preset| {
            survey(preset, &before).mutants.iter().any(|m| {
                m.operator.name == operator.name
                    && m.left_alone.is_none()
                    && m.applied(&before, 0..before.len()) == after
            })
        };
        let first = [Compat, Default, All]
            .into_iter()
            .find(|&preset| is_made_in(preset));
        assert_eq!(first, Some(operator.preset), "{operator:?}");
    }
}

#[test]
fn the_manual_lists_the_registry() {
    let code = |text: &str| {
        format!(
            "`{}`",
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        )
    };
    let row = |operator: &&Operator| {
        let cells = [
            code(operator.name),
            code(&format!("{:?}", operator.preset).to_lowercase()),
            operator.summary.to_owned(),
            code(operator.example.0),
            code(operator.example.1),
        ];
        format!(
            "| {} |\n",
            cells.map(|cell| cell.replace('|', "\\|")).join(" | ")
        )
    };
    let table = format!("---|\n{}\n", String::from_iter(REGISTRY.iter().map(row)));
    let manual = include_str!("../../../docs/operators.md").replace("\r\n", "\n");
    assert!(
        manual.contains(&table),
        "docs/operators.md should hold:\n{table}"
    );
}

#[test]
fn an_unknown_operator_is_answered_with_the_known_ones() {
    let message = operators::named("plus").unwrap_err().to_string();
    assert!(message.starts_with("unknown operator `plus`; the operators are body, arithmetic,"));
}

#[test]
fn binary_operators_are_exchanged() {
    check(Compat, "arithmetic", "a + b", &["a - b", "a * b"]);
    check(Compat, "arithmetic", "a % b", &["a / b", "a + b"]);
    check(
        All,
        "arithmetic",
        "a * b",
        &["a + b", "a / b", "a - b", "a % b"],
    );
    check(
        Compat,
        "relational",
        "a < b",
        &["a == b", "a > b", "a <= b"],
    );
    check(Default, "relational", "a == b", &["a != b"]);
    check(
        All,
        "relational",
        "a >= b",
        &["a < b", "a == b", "a != b", "a <= b"],
    );
    check(Compat, "logical", "a || b", &["a && b"]);
    check(Compat, "bitwise", "a ^ b", &["a | b", "a & b"]);
    check(Compat, "bitwise", "a << b", &["a >> b"]);
    check(Compat, "assignment", "a &= b", &["a |= b"]);
    check(All, "assignment", "a &= b", &["a |= b", "a ^= b"]);
}

#[test]
fn a_replacement_never_fuses_with_its_neighbours() {
    check(Compat, "arithmetic", "a-*b", &["a+*b", "a/ *b"]);
    check(Compat, "bitwise", "a|&b", &["a& &b", "a^&b"]);
    check(Compat, "relational", "a>-b", &["a==-b", "a< -b", "a>=-b"]);
    check(Compat, "unary", "return-a", &["return a"]);
    check(
        Default,
        "condition",
        "if(a){}",
        &["if true{}", "if false{}", "if!(a){}"],
    );
}

#[test]
fn scalar_bodies_are_replaced_by_simple_values() {
    returns("()", &["()"]);
    returns("bool", &["true", "false"]);
    returns("usize", &["0", "1"]);
    returns("i8", &["0", "1", "-1"]);
    returns("f32", &["0.0", "1.0", "-1.0"]);
    returns("&str", &["\"\"", "\"xyzzy\""]);
    returns("String", &["String::new()", "\"xyzzy\".into()"]);
    returns("NonZeroU8", &["1.try_into().unwrap()"]);
    returns("NonZero<u8>", &["1.try_into().unwrap()"]);
    returns(
        "NonZeroI8",
        &["1.try_into().unwrap()", "(-1).try_into().unwrap()"],
    );
    returns("NonZeroish", &["Default::default()"]);
    returns("HttpResponse", &["HttpResponse::Ok().finish()"]);
    returns("!", &[]);
}

#[test]
fn compound_bodies_are_built_from_their_parts() {
    returns("Option<u8>", &["None", "Some(0)", "Some(1)"]);
    returns("io::Result<T>", &["Ok(Default::default())"]);
    returns("fmt::Result", &["Ok(Default::default())"]);
    returns("(bool, ())", &["(true, ())", "(false, ())"]);
    returns("[u8; N]", &["[0; N]", "[1; N]"]);
    returns("Vec<()>", &["vec![]", "vec![()]"]);
    returns("&[()]", &["Vec::leak(Vec::new())", "Vec::leak(vec![()])"]);
    returns(
        "Box<[()]>",
        &[
            "Box::new(Vec::leak(Vec::new()))",
            "Box::new(Vec::leak(vec![()]))",
        ],
    );
    returns("&mut ()", &["Box::leak(Box::new(()))"]);
    returns(
        "Cow<'a, ()>",
        &["Cow::Borrowed(())", "Cow::Owned(().to_owned())"],
    );
    returns(
        "HashSet<()>",
        &["HashSet::new()", "HashSet::from_iter([()])"],
    );
    returns(
        "HashMap<(), ()>",
        &["HashMap::new()", "HashMap::from_iter([((), ())])"],
    );
    returns(
        "Rc<'a, ()>",
        &[
            "Rc::new()",
            "Rc::from_iter([()])",
            "Rc::new(())",
            "Rc::from(())",
        ],
    );
    returns(
        "impl Iterator<Item = ()>",
        &["::std::iter::empty()", "::std::iter::once(())"],
    );
    returns("impl Display", &[]);
}

#[test]
fn a_body_is_not_replaced_by_itself() {
    check(Compat, "body", "0", &["1"]);
}

#[test]
fn a_result_takes_the_given_errors() {
    let source = Source::parse("fn f() -> Result<()> { g() }", Edition::E2024).unwrap();
    let mutants = Survey::of(&source, Compat, &["Fault::Any".to_owned()]).mutants;
    assert_eq!(
        Vec::from_iter(mutants.iter().map(|m| &m.replacement)),
        ["Ok(())", "Err(Fault::Any)"]
    );
}

#[test]
fn parts_are_deleted() {
    check(Compat, "unary", "!*a", &["*a"]);
    check(
        Compat,
        "struct_field",
        "P { x: a, b, ..c }",
        &["P {  b, ..c }", "P { x: a,  ..c }"],
    );
    check(Compat, "struct_field", "P { x: a, b }", &[]);
    check(Compat, "match_arm", "match a { 0 => a, 1 => b }", &[]);
    check(Compat, "match_arm", "match a { 0 if b => a, _ => b }", &[]);
    check(
        Compat,
        "match_arm",
        "match a { 0 => a, _ if c => b }",
        &["match a {  _ if c => b }"],
    );
    check(
        Compat,
        "match_guard",
        "match a { _ if b => a }",
        &["match a { _ if true => a }", "match a { _ if false => a }"],
    );
}

#[test]
fn boundaries_move_by_one() {
    check(Default, "boundary", "a >= b", &["a > b"]);
    check(Default, "boundary", "g(a..=b)", &["g(a..b)"]);
    check(Default, "boundary", "g(a..b)", &["g(a..=b)"]);
    check(Default, "boundary", "g(a..)", &[]);
    check(
        Default,
        "boundary",
        "for _ in a..9 {}",
        &["for _ in a..=9 {}"],
    );
    check(
        Default,
        "boundary",
        "for _ in a..b {}",
        &["for _ in a..=b {}", "for _ in a..b - 1 {}"],
    );
    check(
        Default,
        "boundary",
        "for _ in (0..a << b).rev() {}",
        &[
            "for _ in (0..=a << b).rev() {}",
            "for _ in (0..(a << b) - 1).rev() {}",
        ],
    );
}

#[test]
fn conditions_are_forced_and_negated() {
    check(
        Default,
        "condition",
        "while a {}",
        &["while true {}", "while false {}", "while !a {}"],
    );
    check(
        Default,
        "condition",
        "if a < b {}",
        &["if true {}", "if false {}", "if !(a < b) {}"],
    );
    check(
        Default,
        "condition",
        "if a == b {}",
        &["if true {}", "if false {}"],
    );
    check(
        Default,
        "condition",
        "if !a {}",
        &["if true {}", "if false {}"],
    );
    check(Default, "condition", "if let A = a {}", &[]);
    check(Default, "condition", "if true {}", &[]);
}

#[test]
fn each_operand_is_dropped_once() {
    check(
        Default,
        "operand",
        "a && b && c",
        &["b && c", "a && c", "a && b"],
    );
    check(
        Default,
        "operand",
        "a && b || c",
        &["b || c", "c", "a || c", "a && b"],
    );
    check(
        Default,
        "operand",
        "if let A = a && b {}",
        &["if let A = a {}"],
    );
}

#[test]
fn literals_keep_their_base_and_suffix() {
    check(
        Default,
        "literal",
        "g(7)",
        &["g(0)", "g(1)", "g(8)", "g(6)"],
    );
    check(Default, "literal", "g(1u8)", &["g(0u8)", "g(2u8)"]);
    check(
        Default,
        "literal",
        "g(0x10)",
        &["g(0)", "g(1)", "g(0x11)", "g(0xf)"],
    );
    check(Default, "literal", "g(0o2)", &["g(0)", "g(1)", "g(0o3)"]);
    check(Default, "literal", "g(0b10)", &["g(0)", "g(1)", "g(0b11)"]);
    check(
        Default,
        "literal",
        "g(0.5f32)",
        &["g(0.0f32)", "g(1.0f32)", "g(1.5f32)"],
    );
    check(Default, "literal", "g(true)", &["g(false)"]);
    check(Default, "literal", "let c: [u8; 4]; g(a.0)", &[]);
    check(
        All,
        "text",
        "g(\"\", 'x', b'a')",
        &[
            "g(\"xyzzy\", 'x', b'a')",
            "g(\"\", 'y', b'a')",
            "g(\"\", 'x', b'x')",
        ],
    );
    check(
        All,
        "text",
        "write!(a, \"{}\", \"b\")",
        &["write!(a, \"{}\", \"\")"],
    );
}

#[test]
fn statements_with_an_effect_are_deleted() {
    check(Default, "statement", "a = b; a", &[" a"]);
    check(Default, "statement", "a *= b; a", &[" a"]);
    check(Default, "statement", "g().await?; a", &[" a"]);
    check(Default, "statement", "#[cfg(unix)] g(); a", &[" a"]);
    check(Default, "statement", "drop(a); a == b; return g();", &[]);
    check(Default, "error", "g()?; g()?", &["let _ = g(); g()?"]);
    check(
        Default,
        "loop_control",
        "'l: while a { continue 'l }",
        &["'l: while a { break 'l }"],
    );
    check(Default, "loop_control", "loop { break a }", &[]);
}

#[test]
fn methods_meet_their_opposites() {
    check(Default, "method", "a.is_none()", &["a.is_some()"]);
    check(Default, "method", "cmp::max(a, b)", &["cmp::min(a, b)"]);
    check(Default, "method", "a.skip_while(b)", &["a.take_while(b)"]);
    check(Default, "method", "first(a)", &[]);
    check(
        All,
        "iterator",
        "a.skip(b).take(b)",
        &["a.take(b)", "a.skip(b)"],
    );
    check(All, "iterator", "a.take()", &[]);
}

#[test]
fn a_variable_is_replaced_where_it_is_read_by_one_that_may_fit() {
    check(All, "variable", "a = b", &["a = a"]);
    check(All, "variable", "a += b", &["a += a"]);
    check(All, "variable", "a(b[a].x, a.y())", &["a(b[b].x, a.y())"]);
    check(
        All,
        "variable",
        "let (_c, d): (u8, u8); let e: char; a",
        &[
            "let (_c, d): (u8, u8); let e: char; d",
            "let (_c, d): (u8, u8); let e: char; b",
        ],
    );
    check(
        All,
        "variable",
        "{ let c = g(); } a",
        &["{ let c = g(); } b"],
    );
}

#[test]
fn values_are_zeroed_and_swapped() {
    check(
        All,
        "zero",
        "g(a + b * a, -a, -1, a < b)",
        &["g(0, -a, -1, a < b)", "g(a + b * a, 0, -1, a < b)"],
    );
    check(All, "zero", "g(a.len())", &["g(0)"]);
    check(All, "swap", "m[a][b]", &["m[b][a]"]);
    check(All, "swap", "a.g(a, a, b)", &["a.g(a, b, a)"]);
    check(
        All,
        "swap",
        "g(1, 2, \"c\", || a); max(a, b)",
        &["g(2, 1, \"c\", || a); max(a, b)"],
    );
}

#[test]
fn a_letter_is_always_replaced_by_another() {
    for (old, new) in [
        ("'a'", "'x'"),
        ("'x'", "'y'"),
        ("b'a'", "b'x'"),
        ("b'x'", "b'y'"),
    ] {
        let edited = mutants_of(All, &format!("g({old})"));
        assert!(
            edited.iter().any(|(body, _)| *body == format!("g({new})")),
            "{old}"
        );
    }
}
