//! Grammar in, inputs out.

use std::collections::BTreeSet;

use mutants_grammar::{Count, Grammar, Inputs, Operator, Origin};

const SUMS: &str = "<sum> ::= <sum> \"+\" <term> | <term>\n<term> ::= \"x\" | \"(\" <sum> \")\"";
const JSON: &str = include_str!("../../examples/grammar/json.bnf");

fn grammar(source: &str) -> Grammar {
    Grammar::parse(source).unwrap()
}

fn texts(inputs: &Inputs) -> Vec<&str> {
    inputs
        .inputs
        .iter()
        .map(|input| input.text.as_str())
        .collect()
}

fn is_full(count: Option<Count>) -> bool {
    count.is_some_and(|count| count.covered == count.total)
}

#[track_caller]
fn check(source: &str, valid: &[&str], invalid: &[&str]) {
    let grammar = grammar(source);
    valid
        .iter()
        .for_each(|text| assert!(grammar.accepts(text), "{text:?} is refused"));
    invalid
        .iter()
        .for_each(|text| assert!(!grammar.accepts(text), "{text:?} is accepted"));
}

#[test]
fn recursion_ambiguity_and_empty_productions_work() {
    check(SUMS, &["x", "x+x+(x+x)"], &["", "x+", "(x", "xx"]);
    check(
        "<s> ::= <s> <s> | <s> | 'a' |",
        &["", "a", "aaaaa"],
        &["b", "aab"],
    );
    check(
        "<s> ::= <e> <e> 'x' <e> <e> ::= ε | <e> <e>",
        &["x"],
        &["", "xx"],
    );
    check(
        "<s> ::= ('a' | 'ab') ('c' | 'bcd')",
        &["ac", "abc", "abcd", "abbcd"],
        &["ab"],
    );
}

#[test]
fn every_notation_is_read() {
    check(
        "s ::= 'a'? ('b' 'c')* d+ ; d ::= '0'..'2'",
        &["0", "abcbc21"],
        &["a", "b0", "3"],
    );
    check(
        r#"<s> ::= [^a-y\]] [+-] [é-ë] #x41 [#x42-#x43]"#,
        &["z-êAC"],
        &["]-êAC", "b-êAC", "z,êAC"],
    );
    check(
        r##"<s> ::= "\"\\\n\x41\u00e9\u{1F600}" "#" "//""##,
        &["\"\\\nAé😀#//"],
        &[""],
    );
    check(
        "\u{feff}# a\r\n<s> ::= 'a' // b\r\n /* c\r\n */ | 'b' (* d *)\r\n<s> ::= 'c'",
        &["a", "b", "c"],
        &[""],
    );
    check(
        "; <s> ::= 'x'\r<s> ::= 'a' ; or\n | 'b'; /* c\n */ <s> ::= 'c';",
        &["a", "b", "c"],
        &["x"],
    );
}

#[test]
fn a_problem_has_its_line_and_its_cause() {
    let doubling: String = (0..70)
        .map(|n| format!("<r{n}> ::= <r{0}> <r{0}>\n", n + 1))
        .collect();
    for (source, line, cause) in [
        ("<s> ::= 'a'\n | <t>", 2, "<t> is undefined"),
        ("<s> ::= 'a'\n\n<t> ::= 'b'", 3, "<t> is unreachable"),
        ("<s> ::= 'a' | <t>\n<t> ::= ('b' <t>)+", 2, "<t> never ends"),
        ("/*\n*/ <s> ::= 'a\n'", 2, "closing ' is missing"),
        ("<s> ::=\n ('a'\n", 2, "no closing )"),
        ("<s> ::= 'a')", 1, "closes nothing"),
        ("<s> ::= * 'a'", 1, "after one symbol"),
        ("<s> ::= [z-a]", 1, "backwards"),
        ("<s> ::= 'ab'..'z'", 1, "one character at each end"),
        ("<s> ::= []", 1, "holds no character"),
        ("<s> ::= '\\q'", 1, "unknown escape"),
        ("<s> ::= '\\ud800'", 1, "Unicode character"),
        ("<s> ::= [ '-' ] 'a'", 1, "( … )?"),
        ("<s> ::= [ <s> ] 'a'", 1, "( … )?"),
        ("<s> ::= { 'a' }", 1, "( … )*"),
        ("<s> ::= 'a'-'z'", 1, "[a-z]"),
        ("<s> = 'a'", 1, "::="),
        ("# nothing", 1, "expected a rule"),
        (
            &format!("<s> ::= {}", "(".repeat(9999)),
            1,
            "nest more than",
        ),
        (&format!("{doubling}<r70> ::= 'a'"), 1, "more than 5000"),
    ] {
        let problems = Grammar::parse(source).unwrap_err();
        assert!(
            matches!(&problems[..], [only] if only.line == line && only.message.contains(cause)),
            "{source:?}: {problems:?}"
        );
    }
}

#[test]
fn derivations_come_shallowest_first_and_stop_at_the_cap() {
    let sums = grammar(SUMS);
    assert_eq!(
        texts(&sums.derivations(4, 99)),
        ["x", "x+x", "(x)", "x+(x)", "x+x+x", "x+x+(x)"]
    );
    assert!(!sums.derivations(4, 6).capped);
    let capped = sums.derivations(50, 3);
    assert!(capped.capped && capped.inputs.len() == 3);
    assert_eq!(
        texts(&grammar("<s> ::= 'a'* [0-1]").derivations(2, 99)),
        ["0", "1", "a0", "a1"]
    );
    assert_eq!(
        texts(&grammar("<s> ::= [a-z]").derivations(1, 99)),
        ["a", "z"]
    );
}

#[test]
fn a_cover_uses_both_ends_of_each_range() {
    let grammar = grammar("<s> ::= [a-mx] | '-' [0-9]*");
    for cover in [grammar.cover_terminals(0), grammar.cover_productions(0)] {
        let mut used: Vec<_> = texts(&cover).concat().chars().collect();
        used.sort_unstable();
        assert_eq!(String::from_iter(used), "-09amx");
    }
}

#[test]
fn each_operator_is_applied_once_or_at_each_production() {
    let sums = grammar(SUMS);
    assert_eq!(sums.mutate_once(0).inputs.len(), 6);
    // Three productions have a terminal and three have a nonterminal.
    assert_eq!(sums.mutate_everywhere(0).inputs.len(), 3 * 3 + 3 * 3);
    assert_eq!(
        texts(&grammar("<s> ::= 'a'").mutate_everywhere(0)),
        ["", "aa"]
    );
}

#[test]
fn a_mutant_that_is_still_valid_is_labelled_so() {
    let mutants = grammar("<s> ::= 'a' <s> | ''").mutate_everywhere(0).inputs;
    assert!(mutants.len() == 4 && mutants.iter().all(|input| input.valid));
}

#[test]
fn a_class_is_replaced_by_a_character_just_outside_it() {
    let replaced = (0..20).flat_map(|seed| grammar("<s> ::= [0-9]").mutate_once(seed).inputs);
    let replaced = replaced.filter(|input| {
        matches!(
            input.origin,
            Origin::Mutation {
                operator: Operator::ReplaceTerminal,
                ..
            }
        )
    });
    assert_eq!(
        replaced.map(|input| input.text).collect::<BTreeSet<_>>(),
        ["/".into(), ":".into()].into()
    );
}

#[test]
fn json_labels_agree_with_serde_json() {
    let json = grammar(JSON);
    for seed in 0..10 {
        for input in [json.cover_productions(seed), json.mutate_everywhere(seed)]
            .into_iter()
            .flat_map(|set| set.inputs)
        {
            // Reading into a `Value` would also refuse numbers too large for an f64, which JSON's syntax allows.
            let parsed = serde_json::from_str::<serde::de::IgnoredAny>(&input.text);
            assert_eq!(input.valid, parsed.is_ok(), "{input:?}");
        }
    }
}

/// Three rules over `a` and `b`, each with up to three alternatives.
fn random_rules(rng: &mut fastrand::Rng) -> Vec<(usize, String)> {
    let rules = (0..3)
        .flat_map(|rule| vec![rule; rng.usize(1..=3)])
        .collect::<Vec<_>>();
    let mut symbols = || {
        (0..rng.usize(0..=3))
            .filter_map(|_| rng.choice(['a', 'b', '0', '1', '2']))
            .collect()
    };
    rules.into_iter().map(|rule| (rule, symbols())).collect()
}

/// Every text of the first rule up to five letters, by brute force.
fn short_texts(rules: &[(usize, String)]) -> BTreeSet<String> {
    let mut known = vec![BTreeSet::<String>::new(); 3];
    loop {
        let before = known.clone();
        for (rule, symbols) in rules {
            let mut texts = BTreeSet::from([String::new()]);
            for symbol in symbols.chars() {
                let parts = symbol
                    .to_digit(10)
                    .map_or([symbol.into()].into(), |rule| before[rule as usize].clone());
                let joined = texts
                    .iter()
                    .flat_map(|text| parts.iter().map(move |part| format!("{text}{part}")));
                texts = joined.filter(|text| text.len() <= 5).collect();
            }
            known[*rule].extend(texts);
        }
        if known == before {
            return known.swap_remove(0);
        }
    }
}

#[test]
fn random_grammars_are_recognised_and_covered() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut tried = 0;
    while tried < 100 {
        let rules = random_rules(&mut rng);
        let spell = |symbol: char| {
            if symbol.is_numeric() {
                format!(" <{symbol}>")
            } else {
                format!(" '{symbol}'")
            }
        };
        let lines = rules.iter().map(|(rule, symbols)| {
            format!(
                "<{rule}> ::={}\n",
                symbols.chars().map(spell).collect::<String>()
            )
        });
        let source: String = lines.collect();
        let Ok(grammar) = Grammar::parse(&source) else {
            continue;
        };
        tried += 1;

        let language = short_texts(&rules);
        for bits in 1..64_u32 {
            let text = format!("{bits:b}")[1..].replace('0', "a").replace('1', "b");
            assert_eq!(
                grammar.accepts(&text),
                language.contains(&text),
                "{text:?} in\n{source}"
            );
        }
        let (terminals, productions) = (
            grammar.cover_terminals(tried),
            grammar.cover_productions(tried),
        );
        assert!(
            is_full(terminals.coverage.terminals) && is_full(productions.coverage.productions),
            "{source}"
        );
        for letter in ['a', 'b'] {
            assert_eq!(
                texts(&terminals).concat().contains(letter),
                source.contains(letter),
                "{source}"
            );
        }
        for set in [terminals, productions, grammar.derivations(3, 30)] {
            assert!(
                texts(&set).iter().all(|text| grammar.accepts(text)),
                "{source}"
            );
        }
    }
}
