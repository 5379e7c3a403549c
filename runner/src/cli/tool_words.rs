//! Sorts the words that a user gives for the test tool by the program that is to get them.

use std::iter::Peekable;

use crate::config::{ExtraJudges, NextestArgs, TestTool};
use crate::exit::Failure;

#[derive(Debug, Default, PartialEq)]
pub struct ToolWords {
    /// Known flags are in their long form, each with its value in the same word.
    pub cargo: Vec<String>,
    pub tests: Vec<String>,
    pub nextest: NextestArgs,
    pub judges: ExtraJudges,
    /// Each `--manifest-path`.
    pub manifests: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Cargo,
    /// Nextest's name for this flag of cargo's.
    CargoAs(&'static str),
    Tests,
    Package,
    Workspace,
    Exclude,
    Manifest,
    /// It says how nextest runs a test.
    NextestRule,
    /// It says which tests nextest runs.
    NextestChoice,
    /// It changes only what is printed, where files go, or how a run goes on after a failure.
    Idle,
    /// With it no test runs, or none of the mutated code.
    Refused,
}

/// Flags as `-s/--long`, with `=` after those that take a value.
type Flags = &'static [(Use, &'static str)];

#[rustfmt::skip]
const OF_BOTH: Flags = &[
    (Use::Cargo, "--lib --bins --tests --examples --benches --all-targets --bin= --test= --example= --bench="),
    (Use::Cargo, "-F/--features= --all-features --no-default-features -r/--release --target="),
    (Use::Cargo, "--locked --offline --frozen --ignore-rust-version --config= -Z="),
    (Use::Package, "-p/--package="),
    (Use::Workspace, "--workspace --all"),
    (Use::Exclude, "--exclude="),
    (Use::Manifest, "--manifest-path="),
    (Use::Idle, "-v/--verbose -q/--quiet --color= --message-format= --target-dir= --timings"),
    (Use::Idle, "--future-incompat-report --no-fail-fast"),
    (Use::Refused, "--no-run --unit-graph -h/--help"),
];

const OF_CARGO: Flags = &[(Use::Cargo, "--doc --profile= -j/--jobs=")];

#[rustfmt::skip]
const OF_NEXTEST: Flags = &[
    (Use::CargoAs("--profile"), "--cargo-profile="),
    (Use::CargoAs("--jobs"), "--build-jobs="),
    (Use::NextestRule, "-P/--profile= -j/--test-threads= --jobs= --retries= --flaky-result="),
    (Use::NextestRule, "--config-file= --tool-config-file= --user-config-file= --override-version-check"),
    (Use::NextestChoice, "-E/--filterset= --filter-expr= --run-ignored= --partition= --platform-filter="),
    (Use::NextestChoice, "--ignore-default-filter"),
    (Use::Tests, "--skip= --exact --ignored --include-ignored"),
    (Use::Idle, "--fail-fast --ff --nff --max-fail= --no-tests= --no-capture --nocapture --show-output"),
    (Use::Idle, "--failure-output= --success-output= --status-level= --final-status-level= --no-pager"),
    (Use::Idle, "--no-output-indent --show-progress= --hide-progress-bar --no-input-handler"),
    (Use::Idle, "--max-progress-running= --message-format-version= --cargo-message-format="),
    (Use::Idle, "--cargo-quiet --cargo-verbose"),
    (Use::Refused, "--doc -R/--rerun --debugger --tracer --stress-count --stress-duration --archive-file"),
    (Use::Refused, "--binaries-metadata --cargo-metadata --workspace-remap --target-dir-remap"),
];

/// Who gets a word that is no known flag.
#[derive(Clone, Copy, PartialEq)]
enum Rest {
    Tool,
    Tests,
}

struct Flag {
    long: &'static str,
    takes_value: bool,
    purpose: Use,
}

impl ToolWords {
    /// `flags` are cargo's already, `for_tool` are the values of `-C`, and `trailing` is all after `--`.
    pub fn of(
        tool: TestTool,
        flags: Vec<String>,
        for_tool: &[String],
        trailing: &[String],
    ) -> Result<Self, Failure> {
        let mut sorted = Self {
            cargo: flags,
            ..Self::default()
        };
        let all = [for_tool, trailing].concat();
        match all.iter().position(|word| word == "--") {
            Some(dashes) => {
                sorted.sort(tool, &all[..dashes], Rest::Tool)?;
                match tool {
                    TestTool::Cargo => sorted.tests.extend_from_slice(&all[dashes + 1..]),
                    // It takes few of libtest's flags there, and has its own for some others.
                    TestTool::Nextest => sorted.sort(tool, &all[dashes + 1..], Rest::Tests)?,
                }
            }
            None => {
                sorted.sort(tool, for_tool, Rest::Tool)?;
                sorted.sort(tool, trailing, Rest::Tests)?;
            }
        }
        Ok(sorted)
    }

    fn sort(&mut self, tool: TestTool, words: &[String], rest: Rest) -> Result<(), Failure> {
        let mut words = words.iter().flat_map(|it| unclustered(tool, it)).peekable();
        while let Some(word) = words.next() {
            let (name, value) = word
                .split_once('=')
                .map_or((&*word, None), |(name, value)| {
                    (name, Some(value.to_owned()))
                });
            let next = value.as_ref().or(words.peek());
            match known(tool, name).filter(|_| rest == Rest::Tool || !is_libtests(name, next)) {
                Some(flag) => self.take(&flag, flag.value(value, &mut words)?)?,
                None if tool == TestTool::Nextest && word.starts_with('-') => {
                    self.nextest.rules.push(word)
                }
                None if rest == Rest::Tool && tool == TestTool::Cargo => self.cargo.push(word),
                None => self.tests.push(word),
            }
        }
        Ok(())
    }

    fn take(&mut self, flag: &Flag, value: Option<String>) -> Result<(), Failure> {
        let word = |name: &str| match &value {
            Some(value) if name == "-Z" => format!("-Z{value}"),
            Some(value) => format!("{name}={value}"),
            None => name.to_owned(),
        };
        match flag.purpose {
            // Cargo refuses a switch that is given twice.
            Use::Cargo if self.cargo.contains(&word(flag.long)) => {}
            Use::Cargo => self.cargo.push(word(flag.long)),
            Use::CargoAs(name) => self.cargo.push(word(name)),
            // Nextest does not take `--skip=NAME`.
            Use::Tests => self
                .tests
                .extend([flag.long.to_owned()].into_iter().chain(value)),
            Use::Package => self.judges.added.extend(value),
            Use::Workspace => self.judges.is_workspace = true,
            Use::Exclude => self.judges.excluded.extend(value),
            Use::Manifest => self.manifests.extend(value),
            Use::NextestRule => self.nextest.rules.push(word(flag.long)),
            Use::NextestChoice => self.nextest.choice.push(word(flag.long)),
            Use::Idle => {}
            Use::Refused => {
                return Err(Failure::Usage(format!(
                    "with `{}` the tests would not judge the mutants; leave it out",
                    flag.long
                )));
            }
        }
        Ok(())
    }
}

impl Flag {
    fn value(
        &self,
        joined: Option<String>,
        words: &mut Peekable<impl Iterator<Item = String>>,
    ) -> Result<Option<String>, Failure> {
        if !self.takes_value {
            return Ok(None);
        }
        let missing = || Failure::Usage(format!("`{}` needs a value", self.long));
        joined
            .or_else(|| words.next())
            .map(Some)
            .ok_or_else(missing)
    }
}

fn known(tool: TestTool, name: &str) -> Option<Flag> {
    let own = match tool {
        TestTool::Cargo => OF_CARGO,
        TestTool::Nextest => OF_NEXTEST,
    };
    own.iter().chain(OF_BOTH).find_map(|&(purpose, flags)| {
        let names = |flag: &'static str| flag.trim_end_matches('=').split('/');
        let flag = (flags.split(' ')).find(|flag| names(flag).any(|it| it == name))?;
        Some(Flag {
            long: names(flag).next_back()?,
            takes_value: flag.ends_with('='),
            purpose,
        })
    })
}

/// Libtest has a `--test` and a `--bench` with no value, and a `-Z` with one.
fn is_libtests(name: &str, next: Option<&String>) -> bool {
    match name {
        "--test" | "--bench" => next.is_none_or(|next| next.starts_with('-')),
        "-Z" => next.is_some_and(|next| next == "unstable-options"),
        _ => false,
    }
}

/// `-rFx` as `-r` and `-F=x`. Any other word stays as it is.
fn unclustered(tool: TestTool, word: &str) -> Vec<String> {
    let letters = word
        .strip_prefix('-')
        .filter(|_| word != "-Zunstable-options");
    let (letters, mut flags) = (letters.unwrap_or_default(), Vec::new());
    for (at, letter) in letters.char_indices() {
        let rest = &letters[at + letter.len_utf8()..];
        match known(tool, &format!("-{letter}")) {
            None => return vec![word.to_owned()],
            Some(flag) if flag.takes_value && !rest.is_empty() => {
                flags.push(format!("-{letter}={}", rest.trim_start_matches('=')));
                break;
            }
            Some(_) => flags.push(format!("-{letter}")),
        }
    }
    match flags.is_empty() {
        true => vec![word.to_owned()],
        false => flags,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(tool: TestTool, for_tool: &str, trailing: &str) -> Result<ToolWords, Failure> {
        let words = |line| shlex::split(line).unwrap();
        ToolWords::of(tool, Vec::new(), &words(for_tool), &words(trailing))
    }

    #[test]
    fn each_word_goes_to_the_program_that_knows_it() {
        for (trailing, cargo, tests) in [
            (
                "--test api --test-threads=1 --lib",
                "--test=api --lib",
                "--test-threads=1",
            ),
            ("--frozen parse -- --ignored", "--frozen parse", "--ignored"),
            (
                "-rFa,b -j 2 parse",
                "--release --features=a,b --jobs=2",
                "parse",
            ),
            (
                "--profile quick --skip slow",
                "--profile=quick",
                "--skip slow",
            ),
            ("--bench --bench b", "--bench=b", "--bench"),
            (
                "-Z unstable-options -Z build-std",
                "-Zbuild-std",
                "-Z unstable-options",
            ),
            (
                "--config a.b=1 --config=c=2",
                "--config=a.b=1 --config=c=2",
                "",
            ),
            (
                "-vv --target-dir /t --message-format json --no-fail-fast",
                "",
                "",
            ),
        ] {
            let words = sorted(TestTool::Cargo, "", trailing).unwrap();
            let found = (words.cargo.join(" "), words.tests.join(" "));
            assert_eq!(found, (cargo.into(), tests.into()), "{trailing}");
        }
    }

    #[test]
    fn every_flag_in_the_help_of_cargo_test_is_known() {
        let mut cargo = std::process::Command::new(std::env::var_os("CARGO").unwrap());
        let help = cargo
            .args(["test", "--help", "--color=never"])
            .output()
            .unwrap();
        let help = String::from_utf8(help.stdout).unwrap();
        let lines = help.lines().map(str::trim_start);
        let spellings = lines.filter(|line| line.starts_with('-'));
        let names =
            spellings.flat_map(|line| line.split("  ").next().unwrap().split([' ', ',', '.']));
        let names = Vec::from_iter(names.filter(|name| name.starts_with('-')));
        assert!(names.len() > 40, "{help}");
        for name in names {
            assert!(known(TestTool::Cargo, name).is_some(), "{name}");
        }
    }

    #[test]
    fn packages_are_taken_for_judges() {
        let words = sorted(TestTool::Cargo, "--all", "--exclude a -pb").unwrap();
        let (added, excluded) = (vec!["b".to_owned()], vec!["a".to_owned()]);
        let expected = ExtraJudges {
            is_workspace: true,
            added,
            excluded,
        };
        assert_eq!((words.judges, words.cargo), (expected, vec![]));
    }

    #[test]
    fn under_nextest_the_words_mean_what_they_do_to_it() {
        let trailing = "-E 'not test(a)' --cargo-profile fast -j1 --skip=b c --no-fail-fast";
        let words = sorted(TestTool::Nextest, "--profile ci", trailing).unwrap();
        assert_eq!(words.nextest.rules, ["--profile=ci", "--test-threads=1"]);
        assert_eq!(words.nextest.choice, ["--filterset=not test(a)"]);
        assert_eq!(words.cargo, ["--profile=fast"]);
        assert_eq!(words.tests, ["--skip", "b", "c"]);
    }

    #[test]
    fn a_flag_that_runs_no_test_or_lacks_its_value_is_named() {
        for flag in ["--no-run", "--features"] {
            let error = sorted(TestTool::Cargo, "", flag).unwrap_err();
            assert!(error.to_string().contains(flag), "{error}");
        }
    }
}
