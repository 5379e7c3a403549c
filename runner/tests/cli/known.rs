//! Projects whose true verdicts are known.
//!
//! A source line that ends in `// expect: + to - caught` gives the verdict of that mutant.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use mutants_report::{Mutant, Report, Verdict};
use regex::Regex;

use crate::support::{Project, Ran};

/// A project from one text, in which `--- PATH` begins a file. A `Cargo.toml` that begins with
/// `package NAME` gets the usual `[package]` table, and a project with none is named `sample`.
pub fn tree(text: &str) -> Project {
    let project = Project::library("");
    fs::remove_dir_all(project.path("src")).unwrap();
    let text = text.replace("\n        ", "\n");
    for file in text.split("\n--- ").skip(1) {
        let (path, contents) = file.split_once('\n').unwrap_or((file, ""));
        let contents = match contents.strip_prefix("package ") {
            Some(rest) => {
                let (name, rest) = rest.split_once('\n').unwrap_or((rest, ""));
                format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n{rest}\n")
            }
            None => format!("{contents}\n"),
        };
        project.write(path, &contents);
        if contents.starts_with("#!/") {
            project.shell(&format!("chmod +x '{path}'"));
        }
    }
    project
}

/// A run that came to its end.
pub struct Judged {
    pub ran: Ran,
    pub report: Report,
}

impl Project {
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let mut command = Command::new("sh");
        self.enter(command.args(["-ec", script]));
        Ran::of(&mut command).exits(0).stdout
    }

    /// The text of `lib.rs` in the last woven build.
    pub fn woven_library(&self) -> String {
        let cache = self.cache();
        self.shell(&format!(
            "cat $(find '{}' -path '*/woven/*/lib.rs')",
            cache.display()
        ))
    }

    /// A path that lives as long as the project, and is no part of it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.root().with_file_name(name)
    }

    /// A run, by default with the `compat` preset, that writes its report beside the project.
    pub fn run(&self, flags: &str) -> Command {
        let mut command = self.command(&["-o"]);
        command.arg(self.beside("out"));
        command.args((!flags.contains("--preset")).then_some("--preset=compat"));
        command.args(shlex::split(flags).unwrap());
        command
    }

    pub fn last_report(&self) -> Report {
        let text = fs::read_to_string(self.beside("out/report.json")).unwrap();
        serde_json::from_str(&text).unwrap()
    }

    /// Asserts that the run comes to its end, and leaves no process and no change to the project.
    #[track_caller]
    pub fn judge(&self, run: &mut Command) -> Judged {
        let before = self.files();
        let ran = Ran::of(run);
        assert!(matches!(ran.code, 0 | 2), "{}{}", ran.stdout, ran.stderr);
        assert_eq!(self.files(), before, "the run changed the project");
        assert_eq!(self.processes(), [""; 0]);
        let report = self.last_report();
        Judged { ran, report }
    }

    /// Asserts that a run with these flags bears out every marker.
    #[track_caller]
    pub fn holds(&self, flags: &str) -> Judged {
        self.judge(&mut self.run(flags)).agrees_with(self, "")
    }

    /// A digest of each file outside `target/`.
    pub fn files(&self) -> BTreeMap<PathBuf, blake3::Hash> {
        let entries = walkdir::WalkDir::new(self.root()).into_iter();
        let entries = entries.filter_entry(|entry| entry.file_name() != "target");
        let paths = entries.map(|entry| entry.unwrap().into_path());
        let digest = |path: PathBuf| (path.clone(), blake3::hash(&fs::read(path).unwrap()));
        paths.filter(|path| path.is_file()).map(digest).collect()
    }

    /// The command line of each process that works in the project or its cache. Empty with no `/proc`.
    pub fn processes(&self) -> Vec<String> {
        let scratch = dunce::canonicalize(self.beside("")).unwrap();
        let all = fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .map(|it| it.unwrap().path());
        let is_ours = |process: &PathBuf| {
            let leads_here = |link| fs::read_link(link).is_ok_and(|to| to.starts_with(&scratch));
            leads_here(process.join("cwd")) || leads_here(process.join("exe"))
        };
        let command_line = |process: PathBuf| fs::read_to_string(process.join("cmdline")).ok();
        all.filter(is_ours).filter_map(command_line).collect()
    }
}

impl Judged {
    /// Asserts that every marker holds. `workspace` is relative to the project.
    #[track_caller]
    pub fn agrees_with(self, project: &Project, workspace: &str) -> Self {
        let marker = Regex::new(r"// expect: (\S+) to (\S+) (\S+)").unwrap();
        let real = |path: &Path| dunce::canonicalize(path).unwrap();
        let workspace = project.path(workspace);
        let (mut markers, mut wrong) = (0, Vec::new());
        for source in project.files().into_keys() {
            if source.extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            for (text, line) in fs::read_to_string(&source).unwrap().lines().zip(1..) {
                let Some(found) = marker.captures(text) else {
                    continue;
                };
                let (_, [original, replacement, wanted]) = found.extract();
                let mutant = self.report.mutants.iter().rfind(|mutant| {
                    (mutant.line, &*mutant.original, &*mutant.replacement)
                        == (line, original, replacement)
                        && real(&workspace.join(&mutant.file)) == real(&source)
                });
                markers += 1;
                if !mutant.is_some_and(|mutant| is_like(mutant.verdict, wanted)) {
                    wrong.push(format!("{text}\n{mutant:#?}"));
                }
            }
        }
        assert!(
            wrong.is_empty(),
            "{}\n{}",
            wrong.join("\n"),
            self.ran.stderr
        );
        assert!(markers > 0 || workspace.join("verdicts.tsv").exists());
        self
    }

    /// The one mutant whose name ends in `ending`.
    #[track_caller]
    pub fn mutant(&self, ending: &str) -> &Mutant {
        let mutants = self.report.mutants.iter();
        let found: Vec<_> = mutants.filter(|it| it.name.ends_with(ending)).collect();
        assert_eq!(found.len(), 1, "{ending}: {found:#?}");
        found[0]
    }

    /// The verdict of `+` to `-` in each of these functions.
    #[track_caller]
    pub fn verdicts<const N: usize>(&self, functions: [&str; N]) -> [Verdict; N] {
        functions.map(|name| self.mutant(&format!("+ with - in {name}")).verdict)
    }
}

/// `caught` and `timeout` count as equal, and so do `missed` and `uncovered`.
pub fn is_like(verdict: Verdict, wanted: &str) -> bool {
    let wanted: Verdict = serde_json::from_value(wanted.into()).unwrap();
    verdict == wanted
        || verdict.is_detected() && wanted.is_detected()
        || verdict.is_undetected() && wanted.is_undetected()
}
