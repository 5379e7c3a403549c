//! The extended set: mutants inside macros, and bodies that fit more types.

use mutants_engine::operators::Preset;
use mutants_engine::weave::Rung;
use mutants_engine::{Definitions, Edition, Mutant, Reason, Source, Survey};

use crate::support::{extended_in, function, survey};

fn extended(text: &str) -> Survey {
    extended_in(Edition::E2021, Preset::Default, text)
}

fn added(survey: &Survey) -> impl Iterator<Item = &Mutant> {
    (survey.mutants.iter()).filter(|mutant| mutant.is_extended && mutant.left_alone.is_none())
}

/// What the extended set adds for one operator, as `old -> new`.
#[track_caller]
fn edits(operator: &str, text: &str) -> Vec<String> {
    let survey = extended(text);
    let chosen = added(&survey).filter(|mutant| mutant.operator.name == operator);
    chosen
        .map(|m| format!("{} -> {}", &text[m.bytes.clone()], m.replacement.trim()))
        .collect()
}

/// The operands on the left of the arithmetic operators that are edited.
#[track_caller]
fn sums(text: &str) -> String {
    let survey = extended(text);
    let chosen = added(&survey).filter(|mutant| mutant.operator.name == "arithmetic");
    let left = |mutant: &Mutant| {
        mutants_engine::words(&text[..mutant.bytes.start])
            .last()
            .unwrap()
    };
    let mut operands = Vec::from_iter(chosen.map(left));
    operands.dedup();
    operands.join(" ")
}

#[track_caller]
fn bodies(text: &str) -> Vec<String> {
    let survey = extended(text);
    let chosen = added(&survey).filter(|mutant| mutant.replaces_body());
    chosen.map(|mutant| mutant.replacement.clone()).collect()
}

/// Whether each arithmetic mutant has a switch.
fn are_switched(text: &str) -> Vec<bool> {
    let survey = extended(text);
    let chosen = added(&survey).filter(|mutant| mutant.operator.name == "arithmetic");
    let mut found =
        Vec::from_iter(chosen.map(|mutant| survey.rung(mutant, Rung::Narrow).is_some()));
    found.dedup();
    found
}

#[test]
fn a_function_in_a_rule_is_named_as_it_is_written() {
    let text = "macro_rules! signed { ($($t:ty)*) => { $(impl Sign for $t { fn is_up(&self) -> bool { *self > 0 } })* } }";
    let survey = extended(text);
    let names = Vec::from_iter(added(&survey).map(|mutant| mutant.description.as_str()));
    assert_eq!(
        names[0],
        "replace signed!::<impl Sign for $t>::is_up -> bool with true"
    );
    assert!(names.contains(&"replace > with >= in signed!::<impl Sign for $t>::is_up"));
}

#[test]
fn each_kind_of_variable_is_read() {
    let rule = "($(#[$m:meta])* $v:vis $f:ident $l:lifetime $t:ty, $p:pat, $n:literal $b:block $i:item $s:stmt; $q:path, $this:ident $op:tt)";
    let body = "$i impl $t { $(#[$m])* $v fn $f<$l>(&$l $this, $p: $t) -> u8 { $s; if $q(a $op b) $b; $crate::g(x + $n) } }";
    assert_eq!(
        sums(&format!("macro_rules! m {{ {rule} => {{ {body} }} }}")),
        "x"
    );
}

#[test]
fn the_sign_of_a_repetition_is_no_operator() {
    let text =
        "macro_rules! m { ($($x:expr),+ ; $($y:expr),*) => { g($($x),+, $($y),* , 0 $(+ $y)*) } }";
    let survey = extended(text);
    let places = added(&survey).filter(|mutant| mutant.operator.name == "arithmetic");
    assert_eq!(
        Vec::from_iter(places.map(|m| m.bytes.start)),
        [text.find("+ $y").unwrap(); 2]
    );
}

#[test]
fn an_edit_leaves_every_repetition_whole() {
    let rule = |body| format!("macro_rules! m {{ ($($x:expr),*) => {{{{ {body} }}}} }}");
    assert_eq!(
        edits("statement", &rule("$( g($x); )* 1")),
        ["$( g($x); )* -> "]
    );
    assert_eq!(
        edits("statement", &rule("$( g($x); h(); )* 1")),
        ["h(); -> "]
    );
    assert_eq!(
        edits("condition", &rule("if a $(|| $x)* { 1 }")),
        ["a $(|| $x)* -> true", "a $(|| $x)* -> false"]
    );
}

#[test]
fn a_body_that_is_a_variable_is_replaced_with_its_braces() {
    let text = "macro_rules! m { ($b:block) => { fn f() -> bool $b } }";
    assert_eq!(edits("body", text), ["$b -> { true }", "$b -> { false }"]);
}

#[test]
fn a_block_that_becomes_a_body_gets_the_values_of_its_function() {
    let text = "macro_rules! m { ($f:ident: $t:ty = $b:block) => { fn $f() -> Option<$t> $b } } m!(g: bool = { h() });";
    let found = edits("body", text);
    assert_eq!(
        found[2..],
        ["h() -> None", "h() -> Some(true)", "h() -> Some(false)"]
    );
}

#[test]
fn the_matcher_says_which_arguments_are_code() {
    let definitions =
        "macro_rules! pair { ($a:ident + $b:ident) => { ($a, $b) }; ($e:expr) => { $e } }
        macro_rules! bounded { ($t:ty, $e:expr, $unused:expr) => { g::<$t>($e) } }
        macro_rules! handed { ($($t:tt)*) => { pair!($($t)*) } }
        macro_rules! emitted { ($($t:tt)*) => { $($t)* } }
        macro_rules! named { ($e:expr) => { stringify!($e) } }";
    let body = "pair!(p + q); pair!(r * 2); bounded!(dyn S + T, u + 1, v + 1); handed!(w + x); emitted!(y + 1); named!(z + 1)";
    assert_eq!(sums(&format!("{definitions} {}", function(body))), "r u y");
}

#[test]
fn a_macro_of_another_file_is_known_on_a_second_survey() {
    let (user, none) = (function("pair!(a + b)"), Definitions::default());
    let project = extended("macro_rules! pair { ($a:ident + $b:ident) => { $a } }").definitions;
    let survey = |known| {
        Survey::of(
            &Source::parse(&user, Edition::E2021)
                .unwrap()
                .extended(known),
            Preset::Default,
            &[],
        )
    };
    assert!(survey(&none).depends_on(&project) && !survey(&none).depends_on(&none));
    assert_eq!(
        (
            added(&survey(&none)).count(),
            added(&survey(&project)).count()
        ),
        (2, 0)
    );
}

#[test]
fn rust_is_found_in_the_calls_of_unknown_macros() {
    for (call, expected) in [
        ("join!(g(a + 1), async { b * 2 })", "a b"),
        (
            "select! { biased; Some(v) = g(a + 1), if b - 1 > 0 => { v * 2 } _ = h() => w / 2, else => x % 2 }",
            "a b v w x",
        ),
        (
            "json!({ \"k\": a + 1, \"list\": [b - 1, { \"in\": c * 2 }], \"none\": null })",
            "a b c",
        ),
        ("stream! { for i in 0..a + 1 { yield i * 2; } }", "a i"),
        (
            "cfg_if! { if #[cfg(unix)] { a + 1 } else { b + 1 } }",
            "a b",
        ),
        (
            "table! { A | B => a + 1, x: Map<K, V>, T: Send + Sync, }",
            "a",
        ),
        ("quote! { a + 1 }", ""),
        ("stringify!(a + 1)", ""),
        ("odd! { @ # ~ a + 1 }", ""),
    ] {
        assert_eq!(sums(&function(call)), expected, "{call}");
    }
    for (item, expected) in [
        (
            "thread_local! { static N: Cell<u8> = Cell::new(a() + 1); }",
            "a",
        ),
        (
            "lazy_static! { static ref N: Map<A, B> = { let m = a + 1; m * 2 }; pub static ref O: u8 = b() - 1; }",
            "a m b",
        ),
        (
            "pin_project! { struct S { #[pin] f: F } impl PinnedDrop for S { fn drop(this: Pin<&mut Self>) { g(a + 1) } } }",
            "a",
        ),
        (
            "proptest! { #[test] fn t(n in 0..a + 1) { assert!(n + 1 > 0); } }",
            "",
        ),
    ] {
        assert_eq!(sums(item), expected, "{item}");
        assert!(!are_switched(item).contains(&false), "{item}");
    }
}

#[test]
fn an_argument_has_the_predicates_of_the_only_functions_that_use_it() {
    let cfgs = |rules: &str| {
        let survey = extended(&format!("macro_rules! m {{ {rules} }} m!(f(1) + 2);"));
        let argument = added(&survey).last().unwrap();
        argument.cfgs.join(" ")
    };
    let of_body = |body: &str| cfgs(&format!("($x:expr) => {{ {body} }}"));
    let (a, b) = (
        "#[cfg(a)] #[inline] pub fn a() { g($x) }",
        "#[cfg(b)] fn b() -> u8 { $x }",
    );
    assert_eq!(
        of_body(&format!("impl S {{ {a} {b} }}")),
        "any(all(a), all(b))"
    );
    assert_eq!(of_body(&format!("{a} fn c() {{ g($x) }}")), "");
    assert_eq!(of_body("#[cfg(a)] struct S; fn c() { g($x) }"), "");
    let after_a_body = "#[cfg(a)] fn a() $($b)? impl S { fn c() { g($x) } }";
    assert_eq!(
        cfgs(&format!("($x:expr $(, $b:block)?) => {{ {after_a_body} }}")),
        ""
    );
    assert_eq!(of_body(&format!("outer! {{ {a} }}")), "");
    assert_eq!(cfgs(&format!("(0) => {{}}; ($x:expr) => {{ {a} }}")), "");
}

#[test]
fn each_branch_of_cfg_if_has_its_predicates() {
    let survey = extended(
        "cfg_if! { if #[cfg(a)] { mod x; } else if #[cfg(b)] { mod y; } else { mod z; } }",
    );
    let cfgs = Vec::from_iter(survey.modules.iter().map(|module| module.cfgs.join(" ")));
    assert_eq!(cfgs, ["a", "not(a) b", "not(a) not(b)"]);
    assert!(survey.modules.iter().all(|module| module.is_extended));
}

#[test]
fn what_a_switch_could_change_is_rebuilt() {
    for (text, is_switched) in [
        (
            "macro_rules! m { ($e:expr) => { fn f() { g($e) } } } m!(a + 1);",
            true,
        ),
        (
            "macro_rules! m { ($e:expr) => { fn f() { g($e, stringify!($e)) } } } m!(a + 1);",
            false,
        ),
        (
            "macro_rules! q { ($e:expr) => { assert!($e) } } macro_rules! m { ($e:expr) => { fn f() { q!($e) } } } m!(a + 1 > 0);",
            false,
        ),
        (
            "macro_rules! m { ($b:block) => {}; ($e:expr) => { fn f() { g($e) } } } m!(a + 1);",
            false,
        ),
        ("const _: () = { items! { fn f() { g(a + 1) } } };", true),
        (
            "macro_rules! m { ($x:expr, $($r:tt)*) => {{ g($x + 1); m!($($r)*) }} }",
            true,
        ),
        ("static N: u8 = value!(g() + 1);", false),
        (
            "macro_rules! m { ($e:expr) => { fn f() -> u8 { $e } } } m!(2 + 1);",
            true,
        ),
        (
            "macro_rules! m { ($e:expr) => { const fn f() -> u8 { $e } } } m!(2 + 1);",
            false,
        ),
        (
            "macro_rules! m { ($e:expr) => { fn f() -> u8 { $e } fn g() -> u8 { 1 << $e } } } m!(2 + 1);",
            false,
        ),
        ("macro_rules! m { ($s:expr) => { $s[i + 1] } }", false),
        ("macro_rules! m { () => { 2 * LIMIT } }", false),
        (
            "macro_rules! m { ($x:expr, $($r:expr),*) => { $x + m!($($r),*) } }",
            false,
        ),
        (
            "macro_rules! m { ($x:expr, $($r:expr),*) => { m!($x + 1, $($r),*) } }",
            false,
        ),
    ] {
        assert_eq!(are_switched(text), [is_switched], "{text}");
    }
}

#[test]
fn a_call_that_is_a_statement_is_switched_without_its_block_if_it_leaves_nothing_behind() {
    let is_alone = |rule: &str, lead: &str| {
        let matcher = "($x:ident, $e:expr; $($t:tt)*)";
        let text = format!(
            "macro_rules! m {{ {matcher} => {{ {rule} }} }} fn f(a: u8) {{ {lead}m!(a, a + b;); g() }}"
        );
        let survey = extended(&text);
        let mut mutants = added(&survey).filter(|it| !it.is_in_rule && it.replacement == "-");
        let mutant = mutants.next().unwrap();
        let enclosed = survey.enclosed(mutant, mutant.function.unwrap(), Rung::Narrow);
        !text[enclosed].contains("g()")
    };
    for rule in [
        "{ let y = h($e); $x = $x + y; }",
        "$x = other!($e); assert!($x > 0);",
        "if let Some(y) = h($e) { return y }",
        "$crate::h($e, $($t)*);",
    ] {
        assert!(is_alone(rule, ""), "{rule}");
    }
    for rule in [
        "let $x = $e;",
        "h(); fn $x() -> u8 { $e }",
        "$x = h(); other!($e);",
        "$x!($e);",
        "{ h(); $x = $e + 1 }",
        "$x y = $e;",
        "h($e); $($t)*",
        "pin!($x); h($e);",
    ] {
        assert!(!is_alone(rule, ""), "{rule}");
    }
    for lead in ["other::", "let b = 0; "] {
        assert!(!is_alone("h(1 / $e);", lead), "{lead}");
    }
}

#[test]
fn the_arguments_of_deeply_nested_calls_are_not_copied() {
    let add = "macro_rules! add { ($a:expr, $b:expr) => { $a + $b } }";
    let sum = "macro_rules! sum { ($a:expr) => { $a }; ($a:expr, $($r:expr),+) => { add!($a, sum!($($r),+)) } }";
    for (user, is_switched) in [
        ("fn f() { add!(a, add!(a, add!(a, a))); }", true),
        ("fn f() { add!(a, add!(a, add!(a, add!(a, a)))); }", false),
        (sum, false),
    ] {
        assert_eq!(are_switched(&format!("{add} {user}")), [is_switched]);
        let project = extended(user).definitions;
        assert_eq!(extended(add).depends_on(&project), !is_switched);
    }
}

#[test]
fn an_assertion_outside_functions_is_left_alone() {
    let reasons = |text| Vec::from_iter(extended(text).mutants.iter().map(|it| it.left_alone));
    for text in [
        "const_assert!(N > M);",
        "const _: () = { static_assert!(N > M); };",
    ] {
        let mut reasons = reasons(text);
        reasons.dedup();
        assert_eq!(reasons, [Some(Reason::StaticAssertion)], "{text}");
    }
    assert!(reasons("asserted!(N > M);").contains(&None));
}

#[test]
fn a_table_of_calls_is_left_alone() {
    let table = |rows: usize| extended(&"row!(u8, 7);".repeat(rows));
    assert!(
        table(4)
            .mutants
            .iter()
            .all(|mutant| mutant.left_alone.is_none())
    );
    assert!(
        table(5)
            .mutants
            .iter()
            .all(|mutant| mutant.left_alone == Some(Reason::MacroTable))
    );
    assert_eq!(table(5).mutants.len(), 20);
}

#[test]
fn what_cannot_be_read_is_listed_and_costs_nothing_else() {
    let unreadable = "grammar! {\n start -> one two\n}";
    let text = format!(
        "{unreadable} macro_rules! m {{ () => {{\n a + 1 }} }} #[cfg(test)] {unreadable} {}",
        function("a - b")
    );
    let unread =
        |survey: &Survey| Vec::from_iter(survey.unread.iter().map(|bytes| &text[bytes.clone()]));
    assert_eq!(unread(&extended(&text)), [unreadable]);
    assert_eq!(unread(&survey(Preset::Default, &text)).len(), 2);
    let deep = format!("fn f() {{ m!({}1); g(a - b) }}", "!".repeat(1500));
    let found = mutants_engine::with_deep_stack(|| extended(&deep)).unwrap();
    assert_eq!(added(&found).count(), 0);
    assert!(
        found
            .mutants
            .iter()
            .any(|mutant| mutant.description == "replace - with + in f")
    );
}

#[test]
fn the_extended_set_only_adds_and_compat_has_none_of_it() {
    let text = "enum E { A, B } macro_rules! m { ($x:expr) => { $x + 1 } } cfg_x! { fn g() -> u8 { 1 + 2 } }
        fn f(a: u8) -> Poll<E> { m!(a * 2); assert!(a > 1); h(a - 1) }";
    let names = |survey: Survey, is_wanted: fn(&Mutant) -> bool| {
        Vec::from_iter(
            survey
                .mutants
                .into_iter()
                .filter(is_wanted)
                .map(|m| (m.bytes, m.description)),
        )
    };
    assert_eq!(
        names(extended(text), |m| !m.is_extended),
        names(survey(Preset::Default, text), |_| true)
    );
    assert_eq!(
        names(extended_in(Edition::E2021, Preset::Compat, text), |_| true),
        names(survey(Preset::Compat, text), |_| true)
    );
}

#[test]
fn bodies_fit_common_types() {
    for (ty, expected) in [
        (
            "task::Poll<bool>",
            &[
                "task::Poll::Pending",
                "task::Poll::Ready(true)",
                "task::Poll::Ready(false)",
            ][..],
        ),
        (
            "ControlFlow<()>",
            &["ControlFlow::Break(())", "ControlFlow::Continue(())"],
        ),
        (
            "Option<Ordering>",
            &[
                "Some(Ordering::Less)",
                "Some(Ordering::Equal)",
                "Some(Ordering::Greater)",
            ],
        ),
        ("atomic::Ordering", &[]),
        (
            "borrow::Cow<'_, str>",
            &[
                "borrow::Cow::Borrowed(\"\")",
                "borrow::Cow::Borrowed(\"xyzzy\")",
            ],
        ),
        (
            "Pin<Box<dyn Future<Output = ()> + Send>>",
            &["Box::pin(async{()})"],
        ),
        (
            "Box<dyn Iterator<Item = ()>>",
            &[
                "Box::new(::std::iter::empty())",
                "Box::new(::std::iter::once(()))",
            ],
        ),
        (
            "impl ExactSizeIterator<Item = ()>",
            &["::std::iter::empty()", "::std::iter::once(())"],
        ),
        ("Vec<u8>", &[]),
    ] {
        assert_eq!(
            bodies(&format!("fn f() -> {ty} {{ g() }}")),
            expected,
            "{ty}"
        );
    }
}

#[test]
fn bodies_fit_the_projects_enums_and_aliases() {
    let types = "enum Light { Red, #[default] Amber, Green, Blinking(u8) } type Flag = bool; type Maybe<T> = Option<T>; type Loop = Vec<Again>; type Again = Loop;";
    for (function, expected) in [
        (
            "fn f() -> Light { g() }",
            &["Light::Red", "Light::Green"][..],
        ),
        (
            "impl Light { fn f() -> Self { Light::Red } }",
            &["Self::Green"],
        ),
        ("fn f() -> Flag { g() }", &["true", "false"]),
        (
            "fn f() -> Maybe<Flag> { g() }",
            &["None", "Some(true)", "Some(false)"],
        ),
        ("fn f<T: Has>() -> T::Flag { g() }", &[]),
        ("impl S { const fn f(self) -> Self { g() } }", &["self"]),
    ] {
        assert_eq!(
            bodies(&format!("{types} {function}")),
            expected,
            "{function}"
        );
    }
    assert_eq!(
        bodies(&format!("{types} fn f() -> Loop {{ g() }}"))[0],
        "vec![]"
    );
}
