use mutants_engine::operators::Preset;
use mutants_engine::weave::{Rung, weave};
use mutants_engine::{Edition, ParseError, Source, Survey, with_deep_stack};

use crate::support::{function, plan};

/// The number of mutants, once they are woven.
fn outcome(text: &str) -> Result<usize, ParseError> {
    let work = || {
        let survey = Survey::of(&Source::parse(text, Edition::E2018)?, Preset::All, &[]);
        weave(text, &survey, &plan(&survey, |_| Some(Rung::Narrow)));
        Ok(survey.mutants.len())
    };
    with_deep_stack(work).unwrap()
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), core, &close.repeat(depth)].concat()
}

#[test]
fn a_huge_file_is_refused() {
    let error = outcome(&" ".repeat((8 << 20) + 1)).unwrap_err();
    assert_eq!(error.to_string(), "it is larger than the limit of 8 MiB");
}

#[test]
fn deep_brackets_are_refused() {
    for (open, close) in [("(", ")"), ("{", "}"), ("vec![", "]")] {
        let text = function(&nested(open, "a", close, 20_000));
        assert!(matches!(outcome(&text), Err(ParseError::TooDeep)), "{open}");
    }
}

#[test]
fn recursion_without_brackets_is_refused_before_parsing() {
    for link in [
        "-",
        "a = ",
        "|a, b| ",
        "#[a] -",
        "if a {} else ",
        "A<B, ",
        "{a} as u8 + ",
    ] {
        let text = function(&link.repeat(21_000));
        assert!(matches!(outcome(&text), Err(ParseError::TooLong)), "{link}");
    }
}

#[test]
fn the_deepest_recursion_that_reaches_the_parser_fits_the_stack() {
    let alias = |ty: String| format!("type T = {ty};");
    for text in [
        function(&nested("return ", "a", "", 19_900)),
        function(&nested("|a, b| ", "a", "", 9_900)),
        alias(nested("&", "u8", "", 19_900)),
        alias(nested("A<B, ", "u8", ">", 3_900)),
    ] {
        assert!(
            matches!(outcome(&text), Err(ParseError::TooManyLevels)),
            "{}",
            &text[..40]
        );
    }
    for unclosed in ["A<B, ", "<"] {
        let text = alias(unclosed.repeat(4_900));
        assert!(matches!(outcome(&text), Err(ParseError::Syntax { .. })));
    }
}

#[test]
fn source_within_the_limits_is_woven() {
    assert_eq!(outcome(&function(&nested("(", "-c", ")", 390))).unwrap(), 4);
    assert_eq!(
        outcome(&function(&nested("", "c", ".g()", 990))).unwrap(),
        2
    );
}

#[test]
fn long_flat_source_is_not_taken_for_deep() {
    for text in [
        "/// line\n".repeat(21_000) + "struct S;",
        format!(
            "#[cfg(test)] mod m {{ static T: A = [{}]; }}",
            "1 << 2 | 3, ".repeat(6_000)
        ),
        "#[a] struct S {}".repeat(7_000),
        format!("static T: [u8; N] = [{}];", "A, ".repeat(21_000)),
    ] {
        assert_eq!(outcome(&text).unwrap(), 0);
    }
}

#[test]
fn the_values_of_a_deep_return_type_are_bounded() {
    let text = format!("fn f() -> {} {{ g() }}", nested("Option<", "u8", ">", 900));
    assert_eq!(outcome(&text).unwrap(), 14);
}

#[test]
fn the_limits_on_depth_are_where_they_are_said_to_be() {
    let parse =
        |text: String| with_deep_stack(|| Source::parse(&text, Edition::E2018).map(drop)).unwrap();
    // The braces of the function are a level.
    let brackets = |depth| parse(function(&nested("(", "a", ")", depth)));
    assert!(brackets(399).is_ok());
    assert!(matches!(brackets(400), Err(ParseError::TooDeep)));
    let chain = |links| format!("a{}", " + a".repeat(links));
    assert!(parse(function(&chain(999))).is_ok());
    for text in [
        function(&chain(1000)),
        function(&format!("vec![{}]", chain(1000))),
        format!("type T = {}u8;", "&".repeat(1000)),
    ] {
        assert!(matches!(parse(text), Err(ParseError::TooManyLevels)));
    }
}
