//! What libtest prints.

/// A test's line, without the remarks that follow its name.
pub struct Line<'a> {
    pub name: &'a str,
    pub is_only_compiled: bool,
    /// Empty if the process ended first.
    pub result: &'a str,
}

pub fn lines(output: &str) -> impl Iterator<Item = Line<'_>> {
    output.lines().filter_map(|line| {
        let (title, result) = line.strip_prefix("test ")?.split_once(" ...")?;
        let compiled = title
            .strip_suffix(" - compile")
            .or(title.strip_suffix(" - compile fail"));
        let name = compiled
            .or(title.strip_suffix(" - should panic"))
            .unwrap_or(title);
        Some(Line {
            name,
            is_only_compiled: compiled.is_some(),
            result: result.trim(),
        })
    })
}

/// The tests that failed or never finished.
pub fn culprits(output: &str) -> Vec<&str> {
    let failed =
        lines(output).filter(|line| line.result != "ok" && !line.result.starts_with("ignored"));
    failed.map(|line| line.name).collect()
}

/// Whether libtest got to its last line, which `exit(0)` in a test keeps it from.
pub fn is_complete(output: &str) -> bool {
    output.contains("\ntest result: ")
}

/// Whether the standard library ended the process over a thread's stack.
pub fn has_overflowed(output: &str) -> bool {
    output.contains(" has overflowed its stack")
}

/// The name and output of each failed test.
pub fn failures(output: &str) -> impl Iterator<Item = (&str, &str)> {
    output
        .split("\n---- ")
        .skip(1)
        .filter_map(|section| section.split_once(" stdout ----\n"))
}

/// The part of a test's output that says why it failed.
pub fn gist(output: &str) -> &str {
    let failure = failures(output)
        .next()
        .map(|(_, text)| text.split("\nfailures:\n").next().unwrap_or(text));
    let text = failure.unwrap_or(output);
    text.split("note: run with `RUST_BACKTRACE=1`")
        .next()
        .unwrap_or(text)
        .trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_that_never_finished_is_a_culprit() {
        let output = "running 4 tests\ntest a ... ok\ntest b - should panic ... FAILED\ntest c ... ignored, slow\ntest d ... ";
        assert_eq!(culprits(output), ["b", "d"]);
        assert!(!is_complete(output));
    }

    #[test]
    fn the_gist_is_the_panic() {
        let output = "test a ... FAILED\n\nfailures:\n\n---- a stdout ----\n\nboom\n\n\nfailures:\n    a\n\ntest result: FAILED";
        assert_eq!(gist(output), "boom");
    }
}
