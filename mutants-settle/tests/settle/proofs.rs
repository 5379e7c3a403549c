//! What the rules claim from syntax. The runner's tests show that rustc refuses the wrong types.

use crate::support::analysed;

fn reason(code: &str) -> Option<String> {
    analysed(code, &[])
        .claims
        .remove(0)
        .map(|claim| claim.reason)
}

fn in_function(body: &str) -> String {
    format!("fn f(a: u8, b: u8, mut m: u8, p: &P, q: &mut P, s: &str) -> R {{ {body} }}")
}

#[test]
fn a_reason_names_the_guard() {
    assert_eq!(
        reason(&in_function("if p.x != b { return p.x «>→>=» b; } false")).unwrap(),
        "`p.x != b` is true here, so `p.x > b` and `p.x >= b` agree for all integers."
    );
}

#[test]
fn edits_that_change_nothing_are_claimed() {
    for body in [
        "if a == b { return false; } g(); a «<→<=» b",
        "if a == b { 0 } else if a «>→>=» b { 1 } else { 2 }",
        "a != b && a «<→<=» b",
        "if a != MOST { println!(); a «<→<=» MOST } else { false }",
        "if m != a { m «<→<=» a } else { false }",
        "if q.x != a { q.x «<→<=» a } else { false }",
        "if a > 5 { if «a > 3→true» { g() } }",
        "if a > 5 { for _ in 0..9 { g(a > «3→4»); } }",
        "if a < 3 { return 0; } if «a > 1 && g()→g()» { 1 } else { 2 }",
        "if s.len() == 3 { return true; } s.len() «<→<=» 3",
        "match p.y { Some(y) => if a != y { return a «>→>=» y; }, None => {} } false",
        "if a «>→>=» b { a } else { b }",
        "if a «>→>=» m { m = a; } m",
        "if a «<→<=» b { b - a } else { a - b }",
        "if a «>→>=» b { a - b } else { 0 }",
        "if a «<→<=» 0 { -a } else { a }",
        "if a «>→>=» 9 { return 9; } a",
    ] {
        assert!(reason(&in_function(body)).is_some(), "{body}");
    }
}

#[test]
fn nothing_is_claimed_where_an_input_may_tell() {
    for body in [
        "a «<→<=» b",
        "if a != b { g(); } a «<→<=» b",
        "if a == b { g(); } a «<→<=» b",
        "if a == b { if g() { return false; } } a «<→<=» b",
        "a != b || a «<→<=» b",
        "if a != b && g() { false } else { a «<→<=» b }",
        "if a != b || g() { a «<→<=» b } else { false }",
        "if a != b { let a = b; a «<→<=» b } else { false }",
        "if a != b { for a in 0..9 { g(a «<→<=» b); } }",
        "if a != b { match p.y { Some(a) => a «<→<=» b, None => false } } else { false }",
        "if a != b { match p.y { Some(_) if let Some(a) = g() => a «<→<=» b, _ => false } } else { false }",
        "if a != b { if let Some(a) = p.y { return a «<→<=» b; } } false",
        "if a != b { g(|a| a «<→<=» b) }",
        "if a != b { rebind!(a); a «<→<=» b } else { false }",
        "if a != b { let r#a = b; a «<→<=» b } else { false }",
        "if a != MOST { declare!(); a «<→<=» MOST } else { false }",
        "if a != MOST { return a «<→<=» MOST; declare!(MOST); } false",
        "if a != b { return a «<→<=» b; static a: u8 = 0; } false",
        "if m != a { m = a; m «<→<=» a } else { false }",
        "if m != a { loop { g(m «<→<=» a); m += 1; } }",
        "if m != a && set(&mut m) { m «<→<=» a } else { false }",
        "m != a && set(&mut m) && m «<→<=» a",
        "if m != a { g(set(&mut m), m «<→<=» a) }",
        "if q.x != a { q.reset(); q.x «<→<=» a } else { false }",
        "if q.x != a { if q.len() == 0 { return false; } q.x «<→<=» a } else { false }",
        "if p.x.y != a { p.x.y «<→<=» a } else { false }",
        "if g() != a { g() «<→<=» a } else { false }",
        "if a > 5 { «g() && a > 3→a > 3» } else { false }",
        "if a > 5 { a < 3 «&&→||» g() } else { false }",
        "if a > 200 { a > «100→101» } else { false }",
        "if a > 5 { a > «5→6» } else { false }",
        "if a != b { assert!(a «<→<=» b); }",
        "if a != b { #[cfg(windows)] let a = b; a «<→<=» b } else { false }",
        "if a != b { unsafe { g() }; a «<→<=» b } else { false }",
        "if a «>→>=» b { a } else { m }",
        "if a «>→<» b { a } else { b }",
        "if a «>→>=» b { g(); a } else { b }",
        "if a «>→>=» b { &a } else { &b }",
        "if a «>→>=» m { m = a; g(); } m",
        "if a «>→>=» b { m = a; } m",
        "if a «>→>=» 9 { return 9; } g(); a",
        "if a «<→<=» b { b } else if a > m { m } else { a }",
    ] {
        assert_eq!(reason(&in_function(body)), None, "{body}");
    }
}

#[test]
fn nothing_is_claimed_of_what_another_build_may_change() {
    let max = "fn f(a: N, b: N) -> N { if a «>→>=» b { a } else { b } }";
    assert!(reason(&format!("type N = u8; {max}")).is_some());
    for items in [
        "#[cfg(unix)] type N = u8; #[cfg(not(unix))] type N = f32;",
        "#[cfg(unix)] type M = u8; #[cfg(not(unix))] type M = f32; type N = M;",
        "#[cfg_attr(feature = \"docker\", cfg(any()))] type N = u8; #[cfg_attr(not(feature = \"docker\"), cfg(any()))] type N = f32;",
        "#[cfg(unix)] use a::N; #[cfg(not(unix))] use b::N;",
        "#[cfg(unix)] use a::*; #[cfg(not(unix))] use b::*;",
        "#[cfg(unix)] mod m { pub type N = u8; } #[cfg(not(unix))] mod m { pub type N = f32; } use m::N;",
        "#[cfg_attr(unix, path = \"a.rs\")] mod m; use m::N;",
        "cfg_if! { if #[cfg(unix)] { type N = u8; } else { type N = f32; } }",
        "macro_rules! n { ($t:ty) => { type N = $t; } } #[cfg(unix)] n!(u16); #[cfg(not(unix))] n!(f32);",
        "#[cfg(unix)] macro_rules! n { () => { u8 } } #[cfg(not(unix))] macro_rules! n { () => { f32 } } type N = n!();",
        "#[cfg(unix)] type M = u8; #[cfg(not(unix))] type M = f32; alias!(N, M);",
        "type N = u8; #[rewrite]",
    ] {
        assert_eq!(reason(&format!("{items} {max}")), None, "{items}");
    }
    let fields = "struct N { #[cfg(unix)] x: u8, #[cfg(not(unix))] x: f32 }";
    assert_eq!(
        reason(&format!(
            "{fields} fn f(a: &N, b: &N) {{ if a.x «>→>=» b.x {{ a.x }} else {{ b.x }}; }}"
        )),
        None
    );
}
