//! Where the name of a constant stands, and what is woven for its mutant.

use mutants_engine::operators::Preset::Compat;
use mutants_engine::weave::{Plan, Tag, Variant, render, weave};
use mutants_engine::{Edition, Holder, Mention, Source, Spelling};

use crate::support::survey;

fn mentions(text: &str, names: &[&str]) -> Vec<Mention> {
    let tokens = Source::parse(text, Edition::E2024).unwrap().tokens();
    survey(Compat, text).mentions(text, &tokens, |word| names.contains(&word))
}

/// For the first mutant, whose slot is 9, and 5 in the first function.
fn woven(text: &str, names: &[&str]) -> String {
    let found = survey(Compat, text);
    let frames = (!found.functions.is_empty()).then_some((0, 4));
    let plan = Plan {
        frames: frames.into_iter().collect(),
        variants: vec![Variant {
            slot: 9,
            mutant: Some(0),
            keeps_value: false,
            is_opaque: false,
            list: None,
            mentions: mentions(text, names).into(),
            switches: [(0, 5)].into(),
        }],
        compares_constants: true,
        ..Plan::default()
    };
    render(text, &weave(text, &found, &plan))
}

#[test]
fn a_mention_is_held_by_what_could_be_copied() {
    let holder = |text: &str| mentions(text, &["C"]).pop().unwrap().holder;
    for (text, expected) in [
        ("const C: u8 = 1;", Holder::Definition(0)),
        ("impl S { const C: u8 = 1; }", Holder::Definition(0)),
        ("const B: [u8; C] = [];", Holder::Constant(0)),
        ("use a::{b, C};", Holder::Import(0)),
        ("fn f() { fn g() { C } }", Holder::Function(0)),
        ("/// (\nfn f() { m!(); vec![a::C] }", Holder::Function(0)),
        ("fn f() { use Kind::*; if !(a::C) {} }", Holder::Function(0)),
        ("fn f() { use a::*; b::C }", Holder::Function(0)),
        ("#[test] fn f() { C }", Holder::Test(17, 19)),
    ] {
        assert_eq!(holder(text), expected, "{text}");
    }
    for text in [
        "impl T for S { const C: u8 = 1; }",
        "#[other] const C: u8 = 1;",
        "const B: &str = \"{C}\";",
        "const B: u8 = m!(C);",
        "const _: () = { impl T for S { const B: u8 = C; } };",
        "use a::C as D;",
        "fn f() -> [u8; C] {}",
        "fn f() { line!() + C }",
        "fn f() { use a::{C}; }",
        "fn f() { { use a::*; C } }",
        "fn f() { m!((a::C)) }",
        "fn f() { \"Self::C\" }",
        "macro_rules! m { () => { C } }",
        "#[test] fn f() { assert_snapshot!(C) }",
        "#[cfg(test)] const fn f() { C }",
        "#[test] #[should_panic = \"C\"] fn f() {}",
    ] {
        assert_eq!(holder(text), Holder::Nothing, "{text}");
    }
}

#[test]
fn a_mention_is_a_whole_word_outside_comments_and_knows_what_leads_it() {
    let text = "/// C\nfn f() { CC; C; \"C\"; \"{C}\"; m!(C); a::C; u8::C; S::C; Self::C; <S>::C }";
    let spellings = mentions(text, &["C"]).into_iter().map(|it| it.spelling);
    assert_eq!(
        Vec::from_iter(spellings),
        [
            Spelling::Bare,
            Spelling::Text,
            Spelling::Quoted,
            Spelling::Quoted,
            Spelling::InModule,
            Spelling::InPrimitive("u8".into()),
            Spelling::InType(Some("S".into())),
            Spelling::InType(None),
            Spelling::InType(None),
        ]
    );
}

#[test]
fn each_holder_gets_a_copy_that_names_the_variant() {
    let text = "#[cfg(unix)] pub const C: u8 = 1 + 2; const D: u8 = C; pub use ::a::{C};
        fn f() -> ! { C; a::D } #[test] fn t() { a::C }";
    let woven = woven(text, &["C", "D"]);
    for part in [
        "#[cfg(unix)] pub const C__VARIANT_9: u8 = { macro_rules! __mutant_value_9 ",
        "const D__VARIANT_9: u8 = C__VARIANT_9;",
        "pub use ::a::C__VARIANT_9;",
        "{ use self::C__VARIANT_9 as C; C; a::D__VARIANT_9",
        "::any(&[5])",
        "::any(&[9])",
    ] {
        assert!(woven.contains(part), "{part} in {woven}");
    }
    let tag_at = |part| Tag::defined_at(&woven, woven.find(part).unwrap());
    assert_eq!(tag_at("::a::C__VARIANT_9"), Some(Tag::Switch(9)));
    assert_eq!(tag_at("fn f"), None);
}

#[test]
fn only_a_plain_constant_is_compared_with_its_mutant() {
    let is_compared = |text: &str| woven(text, &[]).contains("__mutant_same_9");
    assert!(is_compared("const A: u8 = B + 1; const B: u8 = 1;"));
    assert!(is_compared("const A: f32 = B + 1.0;"));
    assert!(is_compared("impl S { const A: Self = S(B + 1); }"));
    assert!(!is_compared("impl<T> S<T> { const A: u8 = B + 1; }"));
    assert!(!is_compared("const A: [u8; 1] = [B + 1];"));
    assert!(!is_compared("const _: u8 = B + 1;"));
}
