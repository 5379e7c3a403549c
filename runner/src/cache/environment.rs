//! Which environment variables a test may have read.
//!
//! No read can be observed, so a variable counts unless all the code that could read it has been
//! searched for it. docs/how-it-works.md states the rule.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;

use aho_corasick::AhoCorasick;
use once_cell::sync::Lazy;
use regex::Regex;

use super::folder::Cache;
use crate::files;
use crate::ids::Digest;

const MEMORY: &str = "variables";

/// A shell or a test runner sets these anew for each command. A `*` stands for any ending.
const OF_THE_COMMAND: &str = "_ PWD OLDPWD SHLVL NEXTEST_* CARGO_MUTATE_LOG";

/// These tell one CI run or one terminal from the next.
const OF_THE_SESSION: &str = "GITHUB_* RUNNER_* ACTIONS_* ImageVersion CI_* GITLAB_* CIRCLE_* \
    BUILDKITE_* TRAVIS_* DRONE_* BITBUCKET_* TEAMCITY_* JENKINS_* HUDSON_* BUILD_ID BUILD_NUMBER BUILD_TAG \
    BUILD_URL BUILD_DISPLAY_NAME RUN_DISPLAY_URL RUN_CHANGES_DISPLAY_URL RUN_TESTS_DISPLAY_URL \
    RUN_ARTIFACTS_DISPLAY_URL EXECUTOR_NUMBER NODE_NAME GIT_COMMIT GIT_PREVIOUS_* BUILD_BUILD* \
    BUILD_SOURCE* BUILD_CONTAINERID SYSTEM_JOB* SYSTEM_PLANID SYSTEM_TIMELINEID AGENT_ID AGENT_NAME \
    AGENT_MACHINENAME \
    HOSTNAME INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID MEMORY_PRESSURE_WATCH \
    COLUMNS LINES WINDOWID WINDOW STY TMUX* ZELLIJ* TERM_SESSION_ID TERM_PROGRAM* ITERM_* KITTY_* \
    WEZTERM_* ALACRITTY_* GHOSTTY_* KONSOLE_* GNOME_TERMINAL_* WT_* VSCODE_* SSH_* GPG_TTY \
    XDG_SESSION_* SECURITYSESSIONID SHELL_SESSION_ID STARSHIP_* ATUIN_* DIRENV_*";

/// Cargo, the standard library, the C library and the loader read these.
const OF_THE_SYSTEM: &str = "CARGO* RUST* LD_* DYLD_* GLIBC_* Malloc* MALLOC* LIBC_* TZ* LANG* LC_* \
    TMP* TEMP TERM TERMINFO* HOME USERPROFILE PATH* Path LOCPATH NLSPATH GCONV_PATH RES* LOCALDOMAIN \
    HOSTALIASES SystemRoot SYSTEMROOT NO_COLOR ASAN_* LSAN_* MSAN_* TSAN_* UBSAN_* LLVM_*";

/// The code that could read a variable.
pub struct Readers<'a> {
    /// Of the project, its tests and its path dependencies.
    pub sources: Vec<&'a str>,
    /// There are dependencies or build scripts.
    pub has_other_code: bool,
    /// The tracer shows which tests start a program.
    pub sees_programs: bool,
}

pub struct Environment {
    /// Each variable with a digest of its value, and whether it counts for every test.
    variables: BTreeMap<String, (Digest, bool)>,
}

/// How some source comes by the names of the variables that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Names {
    Written,
    /// They are written somewhere in the build.
    Elsewhere,
    Computed,
}

impl Environment {
    /// `named_in_build` tells which of some names stand in the code that is not the project's own.
    pub fn new(
        variables: impl Iterator<Item = (OsString, OsString)>,
        readers: &Readers,
        named_in_build: impl FnOnce(&[&str]) -> Vec<String>,
    ) -> Self {
        let is_written = |text: &str| readers.sources.iter().any(|it| it.contains(text));
        let variables = variables.map(|(name, value)| (name.to_string_lossy().into_owned(), value));
        let kept = variables.filter(|(name, _)| {
            !is_among(name, OF_THE_COMMAND) || name != "_" && is_written(&format!("\"{name}\""))
        });
        let variables = BTreeMap::from_iter(kept);
        let names = readers.names();
        let of_the_session = variables.keys().filter(|it| is_among(it, OF_THE_SESSION));
        let of_the_session = Vec::from_iter(of_the_session.map(String::as_str));
        let found = match names {
            Names::Elsewhere if !of_the_session.is_empty() => named_in_build(&of_the_session),
            _ => Vec::new(),
        };
        let counts = |name: &String| match names {
            Names::Computed => true,
            _ if is_among(name, OF_THE_SESSION) => found.contains(name) || is_written(name),
            Names::Elsewhere => true,
            // On Windows a name may be written in any case.
            Names::Written => cfg!(windows) || is_among(name, OF_THE_SYSTEM) || is_written(name),
        };
        let entry = |(name, value): (&String, _)| (name.clone(), (Digest::of(value), counts(name)));
        Self {
            variables: variables.iter().map(entry).collect(),
        }
    }

    /// Those that count for every test, or for one that starts another program.
    pub fn read(&self, by_a_program: bool) -> impl Iterator<Item = (&String, Digest)> {
        let counted =
            (self.variables.iter()).filter(move |(_, (_, counts))| *counts || by_a_program);
        counted.map(|(name, (value, _))| (name, *value))
    }
}

impl Readers<'_> {
    fn names(&self) -> Names {
        let has = |sign| self.sources.iter().any(|text| text.contains(sign));
        let own = self.sources.iter().map(|text| names_in(text)).max();
        let own = own.unwrap_or(Names::Written);
        let hides_programs =
            !self.sees_programs && self.sources.iter().any(|it| starts_programs(it));
        if hides_programs || own == Names::Elsewhere && has("concat!") {
            Names::Computed
        } else if self.has_other_code
            || ["include!", "include_str!", "extern \"", "extern {"]
                .into_iter()
                .any(has)
        {
            own.max(Names::Elsewhere)
        } else {
            own
        }
    }
}

fn names_in(text: &str) -> Names {
    static USE: Lazy<Regex> = Lazy::new(|| {
        let pattern = r#"(?x-u)
            (?u:[^.]) \b var(?:_os)? (?:
                (?<literal> \s* \( \s* " (?u:[^"\\])* " [\s,]* \) )
              | (?<constant> \( \s* (?:[a-z_]+::)* [A-Z][A-Z0-9_]* \s* \) )
              | (?<import> \s* [;,}] )
              | \s* [()] | ::< | \s+ as \s
            )
          | (?u:[^.]) \b vars(?:_os)? (?: \s* \( | \s+ as \s )
          | env::vars | getenv | \b environ \b
        "#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    if ![
        "env::", "env as", "env;", "env,", "env}", "getenv", "environ",
    ]
    .iter()
    .any(|it| text.contains(it))
    {
        return Names::Written;
    }
    let kind = |found: regex::Captures| match found.name("import") {
        _ if found.name("literal").is_some() => Names::Written,
        _ if found.name("constant").is_some() => Names::Elsewhere,
        Some(_) if is_in_import(&text[..found.get_match().start()]) => Names::Written,
        _ => Names::Computed,
    };
    let kinds = USE.captures_iter(text).map(kind);
    kinds.max().unwrap_or(Names::Written)
}

fn is_in_import(before: &str) -> bool {
    let statement = before.rsplit(';').next().unwrap_or_default();
    statement.split_whitespace().any(|word| word == "use")
}

/// Programs other than the project's own, as far as the text shows.
fn starts_programs(text: &str) -> bool {
    let mut programs = text.split("Command::new(").skip(1).map(str::trim_start);
    text.contains("Command as ") || programs.any(|it| !it.starts_with("env!(\"CARGO_BIN_EXE_"))
}

fn is_among(name: &str, patterns: &str) -> bool {
    patterns
        .split(' ')
        .any(|pattern| match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == pattern,
        })
}

/// Those of the names that stand in any of the files. A file is searched once for as long as it lasts.
pub fn named_in(
    files: impl Iterator<Item = PathBuf>,
    names: &[&str],
    cache: &Cache,
) -> Vec<String> {
    let mut known: HashMap<Digest, Vec<String>> = cache.read(MEMORY).unwrap_or_default();
    let searcher = Lazy::new(|| AhoCorasick::new(names).ok());
    let search = |path: &PathBuf| {
        let (searcher, bytes) = (searcher.as_ref()?, std::fs::read(path).ok()?);
        let found = searcher.find_overlapping_iter(&bytes);
        let found = std::collections::BTreeSet::from_iter(found.map(|it| names[it.pattern()]));
        Some(Vec::from_iter(found.into_iter().map(str::to_owned)))
    };
    let all = || names.iter().map(ToString::to_string).collect();
    let found: HashMap<Digest, Vec<String>> = files
        .map(|path| {
            let key = Digest::of((&path, files::stamp(&path), names));
            let found = known.remove(&key).or_else(|| search(&path));
            (key, found.unwrap_or_else(all))
        })
        .collect();
    // Without this, the next run only searches again.
    let _ = cache.write(MEMORY, &found);
    found.into_values().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    const NAMES: [&str; 6] = [
        "GITHUB_RUN_ID",
        "GITHUB_SHA",
        "OTHER",
        "RUST_LOG",
        "SHLVL",
        "TZ",
    ];

    /// `GITHUB_SHA` stands in the other code.
    #[cfg(unix)]
    fn counted(source: &str, has_other_code: bool, sees_programs: bool) -> String {
        let readers = Readers {
            sources: vec![source],
            has_other_code,
            sees_programs,
        };
        let variables = NAMES.into_iter().map(|name| (name.into(), "1".into()));
        let environment = Environment::new(variables, &readers, |_| vec!["GITHUB_SHA".into()]);
        Vec::from_iter(environment.read(false).map(|(name, _)| &**name)).join(" ")
    }

    #[test]
    #[cfg(unix)]
    fn a_variable_counts_unless_all_that_could_read_it_was_searched() {
        let all = "GITHUB_RUN_ID GITHUB_SHA OTHER RUST_LOG TZ";
        assert_eq!(counted("", false, true), "RUST_LOG TZ");
        assert_eq!(counted("", true, true), "GITHUB_SHA OTHER RUST_LOG TZ");
        let literals = r#"env::var("GITHUB_RUN_ID"); env::var_os("OTHER"); env::var("SHLVL")"#;
        assert_eq!(
            counted(literals, false, true),
            "GITHUB_RUN_ID OTHER RUST_LOG SHLVL TZ"
        );
        assert_eq!(counted("env::var(name)", false, true), all);
        assert_eq!(counted("env::var(KEY); concat!()", false, true), all);
        assert_eq!(counted("Command::new(\"sh\")", false, false), all);
        assert_eq!(counted("Command::new(\"sh\")", false, true), "RUST_LOG TZ");
    }

    #[test]
    fn a_name_is_computed_unless_it_is_plain_to_see() {
        for source in [
            "std::env::var(format!(\"A_{}\", b))",
            "env::var(\"A_\".to_owned() + b)",
            "use std::env::var; var(name)",
            "use std::env::{var_os as get};",
            "use std::env as e; e::var(name)",
            "names.map(env::var)",
            "use std::env::var; names.map(var)",
            "let get = env::var;",
            "env::var::<&str>(name)",
            "for (a, b) in env::vars_os() {}",
            "use std::env::*; vars().count()",
            "libc::getenv(name)",
        ] {
            assert_eq!(names_in(source), Names::Computed, "{source}");
        }
        for source in [
            "use std::env::{args, var}; var(\"A\")",
            "use std::env::var; env::var_os(\n\"A\",\n)",
            "env::args(); scope.var(name); set_var(a, b)",
            "let var = var(x); env!(\"A\")",
        ] {
            assert_eq!(names_in(source), Names::Written, "{source}");
        }
        assert_eq!(names_in("env::var(keys::HOME_2)"), Names::Elsewhere);
    }
}
