//! The arguments of `test` and `[`, which to the shell are only words.

use std::ops::Range;

use crate::site::Site;

const COMPARISONS: [&str; 12] = [
    "=", "==", "!=", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "\\<", "\\>", "=~",
];
const FILE_COMPARISONS: [&str; 3] = ["-nt", "-ot", "-ef"];
const FILE_TESTS: &str = "abcdefghkprstuwxGLNOS";

/// The site of the test whose operator is `operator`. The test, with its `!`, begins at `start`.
pub fn site(
    script: &str,
    start: usize,
    operator: Range<usize>,
    unary: bool,
) -> Option<Site<'static>> {
    let text = script.get(operator.clone())?;
    let letter = text
        .strip_prefix('-')
        .filter(|letter| unary && letter.len() == 1);
    Some(match letter {
        Some(letter) if FILE_TESTS.contains(letter) => Site::FileTest(start..operator.end),
        Some("o") => return None,
        _ if FILE_COMPARISONS.contains(&text) => Site::FileTest(start..operator.end),
        _ if text == "=~" => Site::PatternTest(start..operator.end),
        _ => Site::TestOperator(operator),
    })
}

/// Tells operators from operands that look like them, as in `[ "$1" = -n ]`. The closing `]` is not among `words`.
pub fn sites(script: &str, words: &[Range<usize>]) -> Vec<Site<'static>> {
    let text = |word: &Range<usize>| script.get(word.clone()).unwrap_or_default();
    let compares =
        |word| COMPARISONS.contains(&text(word)) || FILE_COMPARISONS.contains(&text(word));
    let (mut sites, mut rest, mut bang) = (Vec::new(), words, None);
    while let [first, others @ ..] = rest {
        let start = bang.take().unwrap_or(first.start);
        rest = match others {
            [operator, _, after @ ..] if compares(operator) => {
                sites.extend(site(script, start, operator.clone(), false));
                after
            }
            _ if matches!(text(first), "!" | "\\(" | "'('" | "\"(\"") => {
                bang = (text(first) == "!").then_some(first.start);
                rest = others;
                continue;
            }
            [_, after @ ..] if text(first).starts_with('-') => {
                sites.extend(site(script, start, first.clone(), true));
                after
            }
            _ => others,
        };
        // What follows a test is closing parentheses, and then `-a` or `-o`.
        while let [word, after @ ..] = rest {
            rest = after;
            if matches!(text(word), "-a" | "-o") {
                sites.push(Site::TestOperator(word.clone()));
                break;
            }
        }
    }
    sites
}
