//! Inline modules that hold nothing but tests and imports. Adding one changes no other code.

use std::ops::Range;

const CFG_TEST: [&str; 7] = ["#", "[", "cfg", "(", "test", ")", "]"];

/// Takes such modules out of a file's tokens, from which the test functions are gone already.
/// Returns the tokens of each.
pub fn take_out(text: &str, tokens: &mut Vec<Range<usize>>) -> Vec<Vec<Range<usize>>> {
    let (mut modules, mut words) = (Vec::new(), Vec::new());
    for token in std::mem::take(tokens) {
        words.push(&text[token.clone()]);
        tokens.push(token);
        if let Some(start) = start_of_last(&words) {
            words.truncate(start);
            modules.push(tokens.split_off(start));
        }
    }
    modules
}

/// Where such a module begins, if the words end in one.
fn start_of_last(words: &[&str]) -> Option<usize> {
    let mut rest = words.strip_suffix(&["}"])?;
    while let Some(item) = rest.strip_suffix(&[";"]) {
        let start = item.iter().rposition(|word| matches!(*word, "use" | ";"))?;
        rest = Some(&item[..start]).filter(|_| item[start] == "use")?;
    }
    let [before @ .., "mod", _, "{"] = rest else {
        return None;
    };
    let before = before.strip_suffix(&CFG_TEST).unwrap_or(before);
    // Any other attribute would be left to the next item.
    matches!(before, [] | [.., "{" | "}" | ";"]).then_some(before.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rest(text: &str) -> String {
        let start = |word: &str| word.as_ptr() as usize - text.as_ptr() as usize;
        let words = text
            .split(' ')
            .map(|word| start(word)..start(word) + word.len());
        let mut tokens = words.collect();
        take_out(text, &mut tokens);
        Vec::from_iter(tokens.into_iter().map(|token| &text[token])).join(" ")
    }

    #[test]
    fn only_modules_of_imports_go() {
        let nested = "struct A ; # [ cfg ( test ) ] mod a { use b :: { c , d } ; mod e { } }";
        assert_eq!(rest(nested), "struct A ;");
        for kept in [
            "mod a { use b ; struct C ; }",
            "mod a { pub use b ; }",
            "mod a { impl B for C { } }",
            "# [ cfg ( unix ) ] mod a { } fn b ( ) { }",
        ] {
            assert_eq!(rest(kept), kept);
        }
    }
}
