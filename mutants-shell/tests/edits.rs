//! Script in, edits out.

use mutants_shell::{Operator, Operator::*, scan};

fn edits(script: &str, wanted: impl Fn(Operator) -> bool) -> Vec<String> {
    let edits = scan(script).unwrap().edits.into_iter();
    let edits = edits.filter(|edit| wanted(edit.operator));
    edits
        .map(|edit| format!("{} → {}", &script[edit.bytes], edit.replacement))
        .collect()
}

#[track_caller]
fn check(operator: Operator, script: &str, expected: &[&str]) {
    assert_eq!(edits(script, |found| found == operator), expected);
}

#[test]
fn comparisons_change_in_every_kind_of_test() {
    check(
        Equality,
        "[ $a -eq 1 ]; test a != b; [[ a == b* ]]; (( a != 1 ))",
        &["-eq → -ne", "!= → =", "== → !=", "!= → =="],
    );
    check(
        Equality,
        "[[ $a =~ ^x|y$ ]]; [[ ! $a =~ b ]]",
        &["$a =~ → ! $a =~", "! $a =~ → $a =~"],
    );
    check(
        Boundary,
        "[ 1 -lt 2 ]; [[ 1 -ge 2 ]]; ! (( a>1 ))",
        &["-lt → -le", "-ge → -gt", "> → >="],
    );
    check(
        Emptiness,
        r#"[ \( -z "$a" \) -o ! -n "$b" ]; [[ -n $c ]]"#,
        &["-z → -n", "-n → -z", "-n → -z"],
    );
}

#[test]
fn an_operand_that_looks_like_an_operator_is_left_alone() {
    let script = r#"[ "$1" = -n ]; [ -z = "$1" ]; [ -f ]; [[ $1 == -f ]]; [[ -o errexit ]]; echo -n 1 -eq 2"#;
    assert_eq!(
        edits(script, |found| found != Statement),
        ["= → !=", "= → !=", "== → !="]
    );
}

#[test]
fn a_file_test_gains_or_loses_its_negation() {
    check(
        FileTest,
        "[ -f a ]; [ ! -d a ]; [[ ! -e a && -x b ]]; test a -nt b",
        &[
            "-f → ! -f",
            "! -d → -d",
            "! -e → -e",
            "-x → ! -x",
            "a -nt → ! a -nt",
        ],
    );
}

#[test]
fn and_and_or_swap_everywhere() {
    check(
        Logical,
        "a && b || c | d; [[ a && b ]]; [ a -o b ]; (( a || b ))",
        &["&& → ||", "|| → &&", "&& → ||", "-o → -a", "|| → &&"],
    );
}

#[test]
fn conditions_are_forced_but_never_into_an_endless_loop() {
    check(
        Condition,
        "if a; ! b | c >f # why\nthen :; elif [[ d ]] && e; then :; fi",
        &[
            "! b | c >f → true",
            "! b | c >f → false",
            "[[ d ]] && e → true",
            "[[ d ]] && e → false",
        ],
    );
    check(
        Condition,
        "while a; do :; done; until (( b )); do :; done",
        &["a → false", "(( b )) → true"],
    );
    check(
        Condition,
        "[ a ] && b; if (cd x; y); then :; fi",
        &["[ a ] → true", "[ a ] → false", "y → true", "y → false"],
    );
    check(Condition, "if :; then :; fi", &[": → false"]);
}

#[test]
fn failures_are_ignored_and_statuses_zeroed() {
    check(
        BailOut,
        "a || exit 1\nb || return\nc && exit 2\nd || e",
        &["exit 1 → true", "return → true"],
    );
    check(
        Status,
        "exit 3; return \"$x\"; exit 0; exit \"0\"; exit",
        &["3 → 0", "\"$x\" → 0"],
    );
}

#[test]
fn arithmetic_changes_wherever_it_is_evaluated() {
    check(
        Arithmetic,
        "x=$(( (a+b) * $c )); echo \"$((d % 2))\"; (( e -= 1, ++f, g = -1 ))",
        &["+ → -", "* → /", "% → /", "-= → +=", "++ → --", "- → +"],
    );
    check(
        Arithmetic,
        "for ((i = 0; i < n - 1; i++)); do y=${z:-$((i << 1))}; done",
        &["- → +", "++ → --", "<< → >>"],
    );
}

#[test]
fn strict_options_are_dropped_one_at_a_time() {
    check(
        StrictMode,
        "set -euo pipefail",
        &[
            "set -euo pipefail → set -uo pipefail",
            "set -euo pipefail → set -eu",
        ],
    );
    check(
        StrictMode,
        "set -e; set -o errexit -x",
        &["set -e → :", "set -o errexit -x → set -x"],
    );
    check(
        StrictMode,
        "set +e; set -u; set -- -e; set +o pipefail",
        &[],
    );
}

#[test]
fn a_command_is_deleted_whole() {
    check(
        Statement,
        "a | b | c\nd >f 2>&1 & x=(1 2); export y=1; local z; true\n>g echo >&2 h i",
        &[
            "a | b | c → :",
            "d >f 2>&1 → :",
            "x=(1 2) → :",
            "export y=1 → :",
            ">g echo >&2 h i → :",
        ],
    );
    check(
        Statement,
        "a &>>f; b 3<&-; exec {fd}>f; c <<<\"x y\" >&2; >f",
        &[
            "a &>>f → :",
            "b 3<&- → :",
            "exec {fd}>f → :",
            "c <<<\"x y\" >&2 → :",
            ">f → :",
        ],
    );
    check(
        Statement,
        "for i do case $i in a) continue 2;; *) break; esac done",
        &["continue 2 → :", "break → :"],
    );
}

#[test]
fn comments_quotes_and_here_documents_are_left_alone() {
    let script = "# a && b\nlocal a='[ 1 -eq 2 ]' b=\"x || exit 1\"\ncat <<END || exit 1\n$(a && b) $((1 + 2))\nEND\n";
    assert_eq!(
        edits(script, |_| true),
        ["cat → :", "|| → &&", "exit 1 → true", "1 → 0"]
    );
    check(
        Statement,
        "cat <<END | sort\nrm x\nEND\n<<END cat\nrm y\nEND\n",
        &["cat → :", "sort → :", "cat → :"],
    );
}

#[test]
fn code_in_a_substitution_is_code() {
    check(
        Logical,
        "echo \"é $(a && b)\" `c || d` <(e && f)",
        &["&& → ||", "|| → &&", "&& → ||"],
    );
}

#[test]
fn an_edit_knows_its_innermost_function() {
    let script = scan("f() { function g { a; }; b; }\nc").unwrap();
    let functions: Vec<_> = script
        .edits
        .iter()
        .map(|edit| edit.function.as_deref())
        .collect();
    assert_eq!(functions, [Some("g"), Some("f"), None]);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let clean = "set -e\nif [ é = \"$1\" ]\nthen\n  a &&\n  exit 1\nfi\ncat <<E\nx\nE\nb\n";
    let expected = edits(clean, |_| true);
    assert_eq!(expected.len(), 10);
    for variant in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.trim_end().to_owned(),
    ] {
        assert_eq!(edits(&variant, |_| true), expected, "{variant:?}");
    }
}

#[test]
fn a_comment_is_about_its_line_or_the_next_command() {
    let script = "a; b # 1\n# 2\n\nf() {\n  c # 3\n}\nif d; then # 4\n  # 5\n  e |\n  g\nfi\nx=$(\n  # 6\n  h\n)\ncase i in\n  j) k ;; # 7\nesac\n# 8";
    let comments = scan(script).unwrap().comments.into_iter();
    let found: Vec<_> = comments
        .map(|comment| (&script[comment.bytes], script[comment.subject].trim()))
        .collect();
    assert_eq!(
        found,
        [
            ("# 1", "a; b"),
            ("# 2", "f() {\n  c # 3\n}"),
            ("# 3", "c"),
            ("# 4", "if d; then"),
            ("# 5", "e |\n  g"),
            ("# 6", "h"),
            ("# 7", "j) k ;;"),
            ("# 8", "")
        ]
    );
}

#[test]
fn a_syntax_error_has_its_line() {
    assert_eq!(scan("a\nb\nif c; then d; done\n").unwrap_err().line, 3);
}
