//! Finds nextest, and sees from its settings which tests it does more for than start them.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use toml::{Table, Value};

use crate::config::{NextestArgs, value_of};
use crate::log;

const SETTINGS: &str = ".config/nextest.toml";
const DEFAULT_PROFILE: &str = "default";
/// Those that can change what nextest makes of a test.
const VARIABLES: [&str; 4] = [
    "NEXTEST_PROFILE",
    "NEXTEST_RETRIES",
    "NEXTEST_FLAKY_RESULT",
    "NEXTEST_TEST_THREADS",
];

/// All of it goes into the key of a verdict.
#[derive(Hash)]
pub struct Nextest {
    /// None if it is not installed.
    version: Option<Vec<u8>>,
    args: NextestArgs,
    /// The name and the text of each settings file.
    files: Vec<(String, String)>,
    variables: [Option<OsString>; VARIABLES.len()],
}

/// What the profile asks for that starting a test with nextest's variables does not give.
#[derive(Debug, Default, PartialEq)]
pub struct Demands {
    /// Filtersets of the tests that have a script, need several threads or may fail by leaking.
    pub special: Vec<String>,
    /// No slow timeout ends a test sooner.
    pub deadline: Option<Duration>,
}

impl Nextest {
    /// Nextest is run in `start`.
    pub fn find(args: &NextestArgs, root: &Path, start: &Path) -> Self {
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        let output = log::output(command.args(["nextest", "--version"]).current_dir(start));
        let own = match value_of(&args.rules, "--config-file") {
            Some(name) => (name, start.join(name)),
            None => (SETTINGS, root.join(SETTINGS)),
        };
        let of_tools = args.rules.iter().filter_map(|word| {
            let (_, name) = word.strip_prefix("--tool-config-file=")?.split_once(':')?;
            Some((name, name.into()))
        });
        let files = [own].into_iter().chain(of_tools);
        let read =
            |(name, path): (&str, _)| Some((name.into(), std::fs::read_to_string(path).ok()?));
        Self {
            version: (output.ok().filter(|it| it.status.success())).map(|it| it.stdout),
            args: args.clone(),
            files: files.filter_map(read).collect(),
            variables: VARIABLES.map(std::env::var_os),
        }
    }

    pub fn is_installed(&self) -> bool {
        self.version.is_some()
    }

    /// What to tell the user if it is not.
    pub fn complaint(&self) -> Option<String> {
        let set = VARIABLES.iter().zip(&self.variables);
        let mut lost = Vec::from_iter(self.files.iter().map(|(name, _)| &**name));
        lost.extend(
            self.args
                .rules
                .iter()
                .chain(&self.args.choice)
                .map(|it| &**it),
        );
        lost.extend(set.filter_map(|(name, value)| value.as_ref().and(Some(name))));
        let lost = (!lost.is_empty()).then(|| format!("; not obeyed: {}", lost.join(", ")));
        (!self.is_installed()).then(|| {
            format!(
                "nextest is not installed, so each test had a process of its own, but few of nextest's variables{}",
                lost.unwrap_or_default()
            )
        })
    }

    /// Whether a filterset may ask which package depends on which.
    pub fn needs_dependencies(&self) -> bool {
        let texts = self.files.iter().map(|(_, text)| text);
        texts
            .chain(&self.args.choice)
            .any(|it| it.contains("deps("))
    }

    pub fn demands(&self) -> Demands {
        let variable = self.variables[0].as_ref().and_then(|it| it.to_str());
        let profile = value_of(&self.args.rules, "--profile").or(variable);
        // Nextest itself reports a file that it cannot read.
        let files = Vec::from_iter(self.files.iter().flat_map(|(_, text)| text.parse()));
        Demands::of(&files, profile.unwrap_or(DEFAULT_PROFILE))
    }
}

impl Demands {
    /// It takes every override for one that applies, so it may ask for too much.
    fn of(files: &[Table], profile: &str) -> Self {
        let (mut demands, mut names) = (Self::default(), vec![profile, DEFAULT_PROFILE]);
        let mut done = Vec::new();
        while let Some(name) = names.pop() {
            if done.contains(&name) {
                continue;
            }
            done.push(name);
            for profile in files.iter().filter_map(|it| it.get("profile")?.get(name)) {
                names.extend(profile.get("inherits").and_then(Value::as_str));
                let list = |key| {
                    profile
                        .get(key)
                        .and_then(Value::as_array)
                        .into_iter()
                        .flatten()
                };
                demands.special.extend(list("scripts").map(filterset));
                list("overrides")
                    .chain([profile])
                    .for_each(|it| demands.add(it));
            }
        }
        demands
    }

    fn add(&mut self, settings: &Value) {
        let leak = settings.get("leak-timeout").and_then(|it| it.get("result"));
        if settings.get("threads-required").is_some()
            || leak.and_then(Value::as_str) == Some("fail")
        {
            self.special.push(filterset(settings));
        }
        let deadline = settings.get("slow-timeout").and_then(|timeout| {
            let periods = timeout.get("terminate-after")?.as_integer()?;
            let period = humantime::parse_duration(timeout.get("period")?.as_str()?).ok()?;
            period.checked_mul(periods.try_into().ok()?)
        });
        self.deadline = self.deadline.into_iter().chain(deadline).min();
    }
}

fn filterset(settings: &Value) -> String {
    let filter = settings.get("filter").and_then(Value::as_str);
    filter.unwrap_or("all()").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_has_the_demands_of_those_that_it_inherits_and_of_no_other() {
        let text = r#"
            [profile.default]
            slow-timeout = "1s"
            overrides = [{ filter = "test(big)", threads-required = 4 }]
            [profile.ci]
            inherits = "base"
            slow-timeout = { period = "1m", terminate-after = 2 }
            [profile.base]
            scripts = [{ platform = "cfg(unix)", setup = "seed" }]
            overrides = [{ filter = "test(a)", slow-timeout = { period = "2s", terminate-after = 3 } }]
        "#;
        let of = |profile| Demands::of(&[text.parse().unwrap()], profile);
        assert_eq!(of("default").special, ["test(big)"]);
        assert_eq!(of("default").deadline, None);
        assert_eq!(of("ci").special, ["test(big)", "all()"]);
        assert_eq!(of("ci").deadline, Some(Duration::from_secs(6)));
    }
}
