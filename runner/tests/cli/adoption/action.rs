//! The steps of `action.yml`, run as GitHub would run them, on a local repository.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::{Captures, Regex};
use yaml_rust2::{Yaml, YamlLoader};

use super::{DOUBLE, manifest};
use crate::reports::fixture::{commit, git, start_repository};
use crate::support::{Project, Ran, repository};

/// One job on a machine of its own, which shares only the store of caches with the others.
struct Job<'a> {
    machine: &'a Project,
    /// What the expressions stand for.
    values: HashMap<String, String>,
    has_failed: bool,
    log: String,
}

fn text(value: &Yaml) -> &str {
    value.as_str().unwrap_or_default()
}

fn run(program: &str, arguments: &[&str], folder: &Path) -> String {
    let ran = Ran::of(Command::new(program).args(arguments).current_dir(folder));
    ran.exits(0).stdout.trim().to_owned()
}

impl<'a> Job<'a> {
    /// Checks out one commit, as `actions/checkout` does, and runs the action.
    fn run(machine: &'a Project, origin: &Project, commit: &str, given: &[(&str, &str)]) -> Self {
        let (work, temp) = (machine.path("work"), machine.path("temp"));
        for folder in [&work, &temp] {
            let _ = fs::remove_dir_all(folder);
            fs::create_dir(folder).unwrap();
        }
        let url = format!("file://{}", origin.root().display());
        run("git", &["init"], &work);
        run("git", &["remote", "add", "origin", &url], &work);
        run("git", &["fetch", "--depth=1", "origin", commit], &work);
        run("git", &["checkout", "--detach", "FETCH_HEAD"], &work);

        let action = fs::read_to_string(repository().join("action.yml")).unwrap();
        let action = YamlLoader::load_from_str(&action).unwrap().remove(0);
        let inputs = action["inputs"].as_hash().unwrap().iter();
        let defaults = inputs.map(|(name, it)| {
            (
                format!("inputs.{}", text(name)),
                text(&it["default"]).into(),
            )
        });
        let mut job = Self {
            machine,
            values: defaults.collect(),
            has_failed: false,
            log: String::new(),
        };
        job.values
            .insert("runner.temp".into(), temp.display().to_string());
        (job.values).extend(
            given
                .iter()
                .map(|(name, value)| (name.to_string(), value.to_string())),
        );
        action["runs"]["steps"]
            .as_vec()
            .unwrap()
            .iter()
            .for_each(|step| job.step(step));
        job
    }

    fn value(&self, name: &str) -> String {
        self.values.get(name).cloned().unwrap_or_default()
    }

    fn expanded(&self, value: &Yaml) -> String {
        let expression = Regex::new(r"\$\{\{ (\S+) \}\}").unwrap();
        expression
            .replace_all(text(value), |it: &Captures| self.value(&it[1]))
            .into_owned()
    }

    fn is_due(&self, condition: &str) -> bool {
        let holds = |term: &str| match Vec::from_iter(term.split_whitespace())[..] {
            [] | ["!cancelled()"] => true,
            [name, sign, value] => (self.value(name) == value.trim_matches('\'')) == (sign == "=="),
            _ => panic!("cannot evaluate {term}"),
        };
        let mut terms = condition.trim_matches(['$', '{', '}']).split("&&");
        (!self.has_failed || condition.contains("!cancelled()")) && terms.all(holds)
    }

    fn step(&mut self, step: &Yaml) {
        match text(&step["uses"]) {
            _ if !self.is_due(text(&step["if"])) => {}
            "" => self.shell(step),
            uses => self.cache(step, uses.contains("/save@")),
        }
    }

    /// The tool is always in the cache, so that no test builds it.
    fn cache(&mut self, step: &Yaml, saves: bool) {
        let [path, key, prefix] =
            ["path", "key", "restore-keys"].map(|it| self.expanded(&step["with"][it]));
        let (store, root) = (self.machine.path("store"), self.machine.root());
        fs::create_dir_all(&store).unwrap();
        if text(&step["id"]) == "tool" {
            let bin = Path::new(&path).join("bin");
            fs::create_dir_all(&bin).unwrap();
            std::os::unix::fs::symlink(
                env!("CARGO_BIN_EXE_cargo-mutate"),
                bin.join("cargo-mutate"),
            )
            .unwrap();
            self.values
                .insert("steps.tool.outputs.cache-hit".into(), "true".into());
        } else if saves {
            run(
                "tar",
                &["--posix", "-cPf", store.join(key).to_str().unwrap(), &path],
                &root,
            );
        } else {
            let archives = fs::read_dir(&store).unwrap().map(|it| it.unwrap().path());
            let fitting = archives.filter(|it| it.to_str().unwrap().contains(&prefix));
            if let Some(newest) = fitting.max() {
                run("tar", &["-xPf", newest.to_str().unwrap()], &root);
            }
        }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.machine.path("temp").join(name)
    }

    fn shell(&mut self, step: &Yaml) {
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        let output = self.file(&format!(
            "output-{}-{}",
            self.value("github.run_id"),
            text(&step["id"])
        ));
        let path = read(self.file("path")).replace('\n', ":") + &std::env::var("PATH").unwrap();
        let mut bash = Command::new("bash");
        self.machine.enter(bash.args([
            "--noprofile",
            "--norc",
            "-eo",
            "pipefail",
            "-c",
            text(&step["run"]),
        ]));
        bash.current_dir(
            self.machine
                .path("work")
                .join(self.expanded(&step["working-directory"])),
        );
        bash.envs([
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_JOB", "mutants"),
            ("PATH", &path),
        ]);
        for name in [
            "github.sha",
            "github.run_id",
            "github.event_name",
            "runner.temp",
        ] {
            bash.env(name.replace('.', "_").to_uppercase(), self.value(name));
        }
        bash.env("GITHUB_ACTION_PATH", repository())
            .env("GITHUB_OUTPUT", &output);
        bash.env("GITHUB_PATH", self.file("path"))
            .env("GITHUB_STEP_SUMMARY", self.file("summary"));
        for (name, value) in step["env"].as_hash().into_iter().flatten() {
            bash.env(text(name), self.expanded(value));
        }
        let ran = Ran::of(&mut bash);
        self.has_failed |= ran.code != 0;
        self.log += &(ran.stdout + &ran.stderr);
        for (name, value) in read(output).lines().filter_map(|line| line.split_once('=')) {
            (self.values).insert(
                format!("steps.{}.outputs.{name}", text(&step["id"])),
                value.into(),
            );
        }
    }

    #[track_caller]
    fn ends(self, has_failed: bool, logged: &str) -> Self {
        assert!(
            self.has_failed == has_failed && self.log.contains(logged),
            "{}",
            self.log
        );
        self
    }

    fn summary(&self) -> String {
        fs::read_to_string(self.file("summary")).unwrap_or_default()
    }
}

/// The base as the event has it, the pull request's head, and its merge with a newer base.
fn pull_request(origin: &Project, change: &str) -> [String; 3] {
    let head = || run("git", &["rev-parse", "HEAD"], &origin.root());
    origin.write("Cargo.toml", manifest("sample", "[features]\nextra = []"));
    start_repository(origin.write("src/ours.rs", "").write("src/theirs.rs", ""));
    git(origin, &["config", "uploadpack.allowAnySHA1InWant", "true"]);
    let base = head();
    commit(origin.write("src/ours.rs", change));
    let ours = head();
    git(origin, &["checkout", "-b", "moved-on", &base]);
    commit(origin.write("src/theirs.rs", "pub fn untested(a: u8) -> u8 { a + 1 }\n"));
    git(origin, &["merge", "--no-ff", "-m", "Merge", &ours]);
    [base, ours, head()]
}

fn event<'a>(base: &'a str, merge: &'a str, run_id: &'a str) -> Vec<(&'a str, &'a str)> {
    vec![
        ("github.event_name", "pull_request"),
        ("github.event.pull_request.base.sha", base),
        ("github.sha", merge),
        ("github.run_id", run_id),
        ("inputs.args", "--preset compat -E 'with /'"),
    ]
}

#[test]
fn only_the_pull_requests_own_lines_are_judged_and_the_next_run_reuses_them() {
    let (origin, machine) = (
        Project::library("pub mod ours;\npub mod theirs;\n"),
        Project::empty(),
    );
    let change = format!("{DOUBLE}#[test] fn doubles() {{ assert_eq!(double(2), 4); }}\n");
    let [base, ours, merge] = pull_request(&origin, &change);
    let first = Job::run(&machine, &origin, &merge, &event(&base, &merge, "1"));
    let first = first.ends(true, "::warning file=src/ours.rs,line=1");
    assert!(
        first.summary().contains("3 mutants.") && !first.log.contains("untested"),
        "{}",
        first.log
    );
    assert!(
        Path::new(&first.value("steps.setup.outputs.report"))
            .join("report.html")
            .is_file()
    );
    Job::run(&machine, &origin, &merge, &event(&base, &merge, "2")).ends(true, "3 verdicts reused");
    // A workflow may check out the head, whose first parent is not the base.
    let head = Job::run(&machine, &origin, &ours, &event(&base, &merge, "3"));
    assert_eq!(
        head.ends(true, "Mutants 3")
            .value("steps.base.outputs.since"),
        base
    );
}

#[test]
fn shards_pass_and_their_merge_fails_over_what_was_not_judged() {
    let (origin, machine) = (
        Project::library("pub mod ours;\npub mod theirs;\n"),
        Project::empty(),
    );
    let [base, _, merge] = pull_request(&origin, &format!("#[cfg(feature = \"extra\")]\n{DOUBLE}"));
    for (index, shard) in ["0/2", "1/2"].into_iter().enumerate() {
        let given = [event(&base, &merge, "1"), vec![("inputs.shard", shard)]].concat();
        let job = Job::run(&machine, &origin, &merge, &given).ends(false, "not judged");
        assert!(job.summary().is_empty() && !job.log.contains("::warning"));
        let report = fs::read(job.file("cargo-mutate/report/report.json")).unwrap();
        machine.write(&format!("shards/{index}/report.json"), report);
    }
    let given = [("inputs.merge", "../shards")];
    let job = Job::run(&machine, &origin, &merge, &given).ends(true, "title=not judged");
    assert!(
        job.summary().contains("--features extra"),
        "{}",
        job.summary()
    );
}

#[test]
fn a_checkout_of_the_base_does_not_pass_for_the_pull_request() {
    let (origin, machine) = (
        Project::library("pub mod ours;\npub mod theirs;\n"),
        Project::empty(),
    );
    let [base, ..] = pull_request(&origin, DOUBLE);
    let mut given = event(&base, &base, "1");
    given.push(("github.event_name", "pull_request_target"));
    Job::run(&machine, &origin, &base, &given).ends(true, "lacks the pull request");
}
