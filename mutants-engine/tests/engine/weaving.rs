//! Where switches go. What they compute is tested in `execution`.

use mutants_engine::operators::Preset::{All, Compat};
use mutants_engine::weave::write_down;
use mutants_engine::weave::{Plan, Rung, Tag, render, weave};
use mutants_engine::{Edition, Source};
use mutants_plan::splice;
use proc_macro2::TokenStream;

use crate::support::{LEAD, extended_in, function, plan, survey, survey_in};

/// What the switch encloses for the mutant that makes `edited` of `body`, and whether it is sealed.
#[track_caller]
fn switch_in(edition: Edition, body: &str, edited: &str) -> Option<(String, bool)> {
    let text = function(body);
    let found = survey_in(edition, All, &text);
    let bytes = LEAD.len()..LEAD.len() + body.len();
    let mutant = found
        .mutants
        .iter()
        .find(|m| m.applied(&text, bytes.clone()) == edited);
    let mutant = mutant.expect("no such mutant");
    let rung = found.rung(mutant, Rung::Narrow)?;
    let enclosed = &text[found.enclosed(mutant, 0, rung)];
    Some((enclosed.trim().to_owned(), mutant.has_sealed_switch()))
}

/// `marked` has `«` and `»` around what is switched when its first `old` becomes `new`.
#[track_caller]
fn encloses_in(edition: Edition, marked: &str, old: &str, new: &str) {
    let body = marked.replace(['«', '»'], "");
    let (enclosed, _) = switch_in(edition, &body, &body.replacen(old, new, 1)).unwrap();
    assert_eq!(Some(enclosed.as_str()), marked.split(['«', '»']).nth(1));
}

#[track_caller]
fn encloses(marked: &str, old: &str, new: &str) {
    encloses_in(Edition::E2024, marked, old, new);
}

fn woven(text: &str) -> String {
    let found = survey(All, text);
    render(
        text,
        &weave(text, &found, &plan(&found, |_| Some(Rung::Narrow))),
    )
}

#[test]
fn a_switch_encloses_what_regroups() {
    encloses("g(«a + b», a)", "+", "-");
    encloses("g(«10 - a * b»)", "*", "+");
    encloses("g(«a && b && c»)", "&&", "||");
    encloses("g(«a < b» && c)", "<", ">");
    encloses("g(«!0x80 as u64»)", "!", "");
    encloses("g(«if let A = a && b && c {}»)", " && c", "");
}

#[test]
fn a_switch_encloses_what_rustc_evaluates() {
    encloses("g(«&[1 + 2]»)", "+", "-");
    encloses("g([«1 + 2»])", "+", "-");
    encloses("g(«7.pow(a)»)", "7", "8");
    encloses("g(); «g(c[7]);» a", "7", "8");
    encloses("g(); { «let c: u8 = 7; a / c» }", "7", "0");
    encloses("let mut c: u8 = «7»; g(); c /= a; c", "7", "0");
    encloses("«g(); let mut c: u8 = 7; a / c»", "7", "0");
    encloses("«let c = 7u8; g(); g(a >> (c - 1)); a»", "-", "+");
    encloses("let c = 7u8; g(); g(«a - 1»); c", "-", "+");
    encloses("let mut c = 0u8; while «c + 1 < a» { g() } c", "+", "-");
}

#[test]
fn a_switch_ends_no_temporary_early() {
    encloses("g(); «match *m.lock() + a { _ => g() }» a", "+", "-");
    encloses("match «*m + a» { _ => g() } a", "+", "-");
    encloses("if «*m.lock() + a» { g() } a", "+", "-");
    encloses("let c = «g(h().0 + a)»; c", "+", "-");
    encloses("g(); return «g(h().0 + a)»;", "+", "-");
    encloses("g(|| «g(h().0 + a)»)", "+", "-");
    encloses("g({ «h().0 + a» })", "+", "-");
    encloses_in(Edition::E2021, "«g({ h().0 + a })»", "+", "-");
    encloses_in(Edition::E2021, "«let c = g(); h().0 + a»", "+", "-");
    encloses_in(Edition::E2021, "let c = g(); «c.len() < a»", "<", ">");
}

#[test]
fn a_macro_never_sees_a_switch() {
    encloses("g(); «assert!(g(a < b));» a", "<", ">");
    encloses(
        "g(); «g(vec![match a { 0 => a, _ => b }]);» a",
        "0 => a,",
        "",
    );
}

#[test]
fn the_original_neither_captures_nor_types_for_a_mutant() {
    encloses("«g(); g(move || a && c)»", "a && ", "");
    encloses("g(); g(move |a| «a && c»)", "a && ", "");
    encloses("«g(); g(|| h(a))»", "h(a)", "h(b)");
    encloses("g(); g(|| «a && c»)", "a && ", "");
    encloses("g(); g(move |a| h(|| «a && c»))", "a && ", "");
    encloses("«g(); g(move || h(|| a && c))»", "a && ", "");
    encloses("«let mut c = Vec::new(); c.push(a); g()»", "c.push(a);", "");
    encloses("let mut c = h(a); «c.push(a);» g()", "c.push(a);", "");
    encloses("«let c = match a { 0 => b, _ => 1 }; g(c)»", "0 => b,", "");
}

#[test]
fn only_a_block_of_select_is_switched_where_it_stands() {
    let enclosed = |call: &str| {
        let text = function(&format!("g(); h({call}); a"));
        let found = extended_in(Edition::E2024, All, &text);
        let mutant = found
            .mutants
            .iter()
            .find(|it| it.replacement == "-")
            .unwrap();
        text[found.enclosed(mutant, 0, Rung::Narrow)]
            .trim()
            .to_owned()
    };
    assert_eq!(enclosed("select! { _ = g() => { h(a + b); } }"), "a + b");
    assert_eq!(
        enclosed("select! { _ = g() => { k!(a + b); 1 } }"),
        "k!(a + b); 1"
    );
    for whole in [
        "select! { _ = g(a + b) => {} }",
        "other! { _ = g() => { h(a + b); } }",
        "other!(select! { _ = g() => { h(a + b); } })",
    ] {
        assert_eq!(enclosed(whole), format!("h({whole});"));
    }
}

#[test]
fn a_switch_is_sealed_where_its_place_fixes_its_type() {
    let is_sealed = |body: &str| {
        switch_in(Edition::E2024, body, &body.replace('<', ">"))
            .unwrap()
            .1
    };
    assert!(is_sealed("a < b"));
    assert!(is_sealed("if a < b {} a"));
    assert!(is_sealed("g(h() < b); a"));
    assert!(!is_sealed("g(a < b)"));
    assert!(!is_sealed("let c = a < b; a"));
}

#[test]
fn what_a_copy_would_change_is_not_switched() {
    let is_switched =
        |body: &str| switch_in(Edition::E2024, body, &body.replace('+', "-")).is_some();
    assert!(!is_switched("line!() + a"));
    assert!(!is_switched(
        "const C: u8 = A + B; #[macro_export] macro_rules! m {}"
    ));
    assert!(!is_switched("const C: u8 = A + B; impl T for S {}"));
    assert!(is_switched("newline!($x) + a"));
    assert!(is_switched("g(line!()); a + b"));
    let opaque = survey(All, "fn f() -> impl Iterator<Item = ()> + Clone { g() }");
    assert_eq!(opaque.rung(&opaque.mutants[0], Rung::Narrow), None);
}

#[test]
fn the_copies_in_one_function_are_bounded() {
    let found = survey(All, &function(&"let c = 0; ".repeat(1000)));
    let switched = found
        .mutants
        .iter()
        .filter(|m| found.rung(m, Rung::Narrow).is_some());
    assert_eq!(
        (found.mutants.len(), switched.count()),
        (1002, 2 + (4 << 20) / 11_001)
    );
}

const MULTI_LINE: &str = "fn f(a: u8) -> u8 {\r\n    #![allow(unused)]\n    let b = 7; // note\n    /// doc\n    let c = \"x\r\ny // z\";\n    'l: for _ in 0..a /* c */\n + b { g(b\"\n\", r\"\\\n\"); }\n    b\n}";

#[test]
fn every_token_stays_on_its_line() {
    let woven = woven(MULTI_LINE);
    assert_eq!(woven.lines().count(), MULTI_LINE.lines().count());
    assert!(Source::parse(&woven, Edition::E2024).is_ok(), "{woven}");
    for flattened in [r#"let c = "x\ny // z";"#, r#"g(b"\n", "\\\n")"#] {
        assert!(woven.contains(flattened), "{woven}");
    }
}

#[test]
fn the_macro_makes_the_same_tokens_as_the_runner() {
    let found = survey(All, MULTI_LINE);
    let insertions = weave(MULTI_LINE, &found, &plan(&found, |_| Some(Rung::Narrow)));
    let written = write_down(MULTI_LINE, &insertions);
    let spliced = splice(MULTI_LINE.parse().unwrap(), &written).unwrap();
    let rendered: TokenStream = render(MULTI_LINE, &insertions).parse().unwrap();
    let squeezed = |tokens: &TokenStream| tokens.to_string().replace(' ', "");
    assert_eq!(squeezed(&spliced), squeezed(&rendered));
    assert_eq!(
        squeezed(&splice(spliced.clone(), &written).unwrap()),
        squeezed(&spliced)
    );
}

#[test]
fn a_tag_is_read_back_from_its_name() {
    assert!(woven("fn f() { g() }").contains("__mutant_switch_1!"));
    assert_eq!(Tag::parse("__mutant_switch_1!"), Some(Tag::Switch(1)));
    assert_eq!(Tag::parse("__mutant_value_2!"), Some(Tag::Value(2)));
    assert_eq!(Tag::parse("__mutant_same_3!"), Some(Tag::SameValue(3)));
    assert_eq!(Tag::parse("vec!"), None);
}

#[test]
fn only_an_offset_in_a_copy_belongs_to_its_tag() {
    let woven = woven("fn f() { first(); g() }");
    let tag_at = |code| Tag::defined_at(&woven, woven.rfind(code).unwrap());
    assert!(matches!(tag_at("=> {"), Some(Tag::Switch(_))), "{woven}");
    for original in ["__on &", "first()", "g()"] {
        assert_eq!(tag_at(original), None, "{original} in {woven}");
    }
}

#[test]
fn no_copy_stands_before_the_calls_on_their_line() {
    let woven = woven("fn f() -> u8 {\n A + B\n + C\n}");
    let mut calling = woven.lines().filter(|line| line.contains("!()")).peekable();
    assert!(calling.peek().is_some());
    assert!(
        calling.all(|line| !line.contains("macro_rules!")),
        "{woven}"
    );
}

#[test]
fn syntax_tells_which_operands_leave_a_temporary() {
    use Edition::{E2021, E2024};
    let leaves_one = |edition, operand: &str| {
        let body = format!("g(); match a + {operand} {{ _ => g() }} a");
        let (enclosed, _) = switch_in(edition, &body, &body.replacen('+', "-", 1)).unwrap();
        enclosed.starts_with("match")
    };
    let always = "h().0; *h(); m!(); h()[a]; k(&h()); k(h() == b); k(b == h()); k(h().0 -= b); \
        k(match h() { _ => b }); k(S { ..h() }); k(&mut [0]); (1 << b).0; A(b).0; (S { x: b }).0";
    let never = "(*m).0; k(&mut b); k(&[0]); k(|| h().0); k(h().0 && b); k(if h().0 { b } else { b }); A.k(); \
        A(1).0; (1 << B).0; (-1).k(); (S { x: 1 }).0; k(h() - b); -h()";
    for (operands, expected) in [(always, true), (never, false)] {
        for operand in operands.split("; ") {
            let found = [E2021, E2024].map(|edition| leaves_one(edition, operand));
            assert_eq!(found, [expected; 2], "{operand}");
        }
    }
    for operand in ["k({ h().0 })", "k(if let A = h() { b } else { b })"] {
        let found = [E2021, E2024].map(|edition| leaves_one(edition, operand));
        assert_eq!(found, [true, false], "{operand}");
    }
}

#[test]
fn a_use_that_may_settle_a_type_is_deleted_in_a_copy_of_the_body() {
    let may_settle = |value: &str| {
        let body = format!("let d = 1; let c = {value}; c.push(a); g()");
        let (enclosed, _) =
            switch_in(Edition::E2024, &body, &body.replace("c.push(a);", "")).unwrap();
        enclosed == body
    };
    let open = "1 , 1.0 , None , d , 1 + 2 , 1 << a , (1) , -1 , [1, 2] , (a, 1) , 0..1 , { 1 } , \
        if a { 1 } else { return a; } , match a { _ => 1 } , |x| x , vec![] , vec![1] , m!() , \
        { m!(); } , Vec::new() , Ok(a) , Some(1) , h.parse().unwrap() , h.collect()";
    let settled = "1u8 , 1.0f32 , a , 1 + a , 1 < 2 , 1 && 2 , a << 1 , [a, 1] , (a, b) , 0..a , { a } , \
        { g(); } , if a { 1 } else { a } , if a { a } else { 1 } , match a { 0 => 1, _ => a } , \
        |x: u8| x , vec![a] , format!(\"\") , String::new() , Vec::<u8>::new() , Some(a) , h(1) , \
        h.parse::<u8>() , h.len() , h.len().unwrap()";
    for (values, expected) in [(open, true), (settled, false)] {
        for value in values.split(" , ") {
            assert_eq!(may_settle(value), expected, "{value}");
        }
    }
}

#[test]
fn a_guard_deletes_an_arm_only_where_the_match_stays_exhaustive() {
    encloses("g(); match a { 0 «»=> g(), _ => h() } a", "0 => g(),", "");
    let conditional = "g(); «match a { 0 => g(), #[cfg(x)] _ => h() }» a";
    encloses(conditional, "0 => g(),", "");
}

#[test]
fn a_switch_stops_where_temporaries_end() {
    encloses("g(c && «k(h().0 + a)»)", "+", "-");
    encloses("g(match a { _ if «k(h().0 + a)» => b, _ => a })", "+", "-");
    encloses("g(match a { _ => «k(h().0 + a)» })", "+", "-");
    encloses("g(async move { «a + b» })", "+", "-");
    encloses("«g(); g(async move { a && c })»", "a && ", "");
    encloses_in(Edition::E2021, "g(|| { «h().0 + a» })", "+", "-");
}

#[test]
fn each_loop_that_runs_counts_its_turns() {
    let steps = |body: &str| {
        let (text, mut plan) = (function(body), Plan::default());
        plan.frames.insert(0, 0);
        let woven = render(&text, &weave(&text, &survey(All, &text), &plan));
        assert!(woven.contains("::enter(0)"));
        woven.matches("::step(0);").count()
    };
    assert_eq!(steps("for _ in c { while d { loop {} } } a"), 3);
    assert_eq!(
        steps("const { loop {} }; [0; loop {}]; vec![loop {}]; a"),
        0
    );
}

#[test]
fn the_woven_text_of_a_long_sum_or_a_deep_nesting_grows_as_it_does() {
    let shapes: [fn(usize) -> String; 3] = [
        |size| format!("a{}", " + a".repeat(size)),
        |size| format!("{}a{}", "(a + ".repeat(size), ")".repeat(size)),
        |size| format!("{}a{}", "(".repeat(size), " + a)".repeat(size)),
    ];
    for shape in shapes {
        let operators = |size: usize| {
            let text = format!("fn f(a: i64) -> i64 {{ {} }}", shape(size));
            let survey = survey(Compat, &text);
            let plan = plan(&survey, |_| Some(Rung::Narrow));
            render(&text, &weave(&text, &survey, &plan))
                .matches('+')
                .count()
        };
        let (short, long) =
            mutants_engine::with_deep_stack(|| (operators(30), operators(120))).unwrap();
        assert!(short > 30 && 10 * long < 42 * short, "{short} and {long}");
    }
}

#[test]
fn an_edit_of_a_whole_long_chain_is_switched_around_it() {
    let chain = format!("v[0]{}", " | v[1]".repeat(22));
    let text = format!("fn f(v: &[bool]) {{ if {chain} {{ g() }} }}");
    let found = survey(All, &text);
    let mut whole = (found.mutants.iter()).filter(|m| text[m.bytes.clone()] == *chain);
    assert!(whole.next().unwrap().has_sealed_switch());
    assert!(woven(&text).contains("__shared"));
}

#[test]
fn a_long_chain_whose_value_rustc_knows_is_switched_whole() {
    let is_split = |lead: &str| {
        let body = format!("{lead} n{}", " + n".repeat(21));
        woven(&function(&body)).contains("__shared")
    };
    assert!(is_split("let n: u8 = a;"));
    assert!(!is_split("let m: u8 = 11; let n: u8 = m;"));
}

#[test]
fn a_body_that_logs_much_is_copied_for_few_mutants() {
    let copies = |call: &str| {
        let pushes = format!("c.push(a); {call}!(\"pushed\");").repeat(50);
        let found = survey(
            All,
            &function(&format!("let mut c = Vec::new(); {pushes} g()")),
        );
        let deletions = found
            .mutants
            .iter()
            .filter(|it| it.description.starts_with("delete c.push"));
        deletions
            .filter(|it| found.rung(it, Rung::Narrow) == Some(Rung::Body))
            .count()
    };
    assert_eq!(copies("println"), 50);
    assert!((1..10).contains(&copies("trace")));
}

#[test]
fn a_body_is_copied_without_the_items_at_its_top() {
    let rung = |body: &str| {
        let found = survey(All, &function(body));
        let deletion =
            (found.mutants.iter()).find(|it| it.description.starts_with("delete c.push"));
        found.rung(deletion.unwrap(), Rung::Body)
    };
    let (items, pushes) = ("impl S {}", "let mut c = Vec::new(); c.push(a);");
    assert_eq!(rung(&format!("{items} {pushes} g()")), Some(Rung::Body));
    assert_eq!(rung(&format!("{pushes} {items} g()")), None);
    assert_eq!(rung(&format!("{items} {pushes} struct T; g()")), None);
    let with_its_type = format!("{pushes} struct S; {items} g()");
    assert_eq!(rung(&with_its_type), Some(Rung::Body));
}
