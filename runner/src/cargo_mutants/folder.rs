//! `mutants.out`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::VERSION;
use super::mutant::{Listed, as_json};
use super::outcome::{Outcome, Scenario, Summary, Totals};
use crate::config::CARGO_MUTANTS_FOLDERS;
use crate::exit::Failure;
use crate::files;
use crate::report::write_file;

const CAUGHT: &str = "caught.txt";
const UNVIABLE: &str = "unviable.txt";
const EARLIER: &str = "previously_caught.txt";
const LISTS: [(&str, Summary); 4] = [
    (CAUGHT, Summary::CaughtMutant),
    ("missed.txt", Summary::MissedMutant),
    ("timeout.txt", Summary::Timeout),
    (UNVIABLE, Summary::Unviable),
];

pub struct OutputFolder {
    path: PathBuf,
    start_time: String,
    _lock: File,
}

#[derive(Serialize)]
struct Outcomes<'a> {
    outcomes: &'a [Outcome<'a>],
    #[serde(flatten)]
    totals: Totals,
    start_time: &'a str,
    end_time: Option<String>,
    cargo_mutants_version: &'a str,
}

impl OutputFolder {
    /// The names that `--iterate` leaves out.
    pub fn settled_in(parent: &Path) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for list in [CAUGHT, UNVIABLE, EARLIER] {
            let path = parent.join(CARGO_MUTANTS_FOLDERS[0]).join(list);
            let text = path.is_file().then(|| fs::read_to_string(&path));
            let text = text.transpose().map_err(|error| {
                Failure::Usage(format!("cannot read {}: {error}", path.display()))
            })?;
            let text = text.unwrap_or_default();
            names.extend((text.trim_start_matches('\u{feff}').lines()).map(str::to_owned));
        }
        Ok(names)
    }

    /// The last run's folder becomes `mutants.out.old`. `settled` is for a run with `--iterate`.
    pub fn create(parent: &Path, mutants: &[Listed], settled: Option<&[String]>) -> Result<Self> {
        let [path, old] = CARGO_MUTANTS_FOLDERS.map(|name| parent.join(name));
        let start_time = now();
        let rotate = || -> io::Result<File> {
            if path.exists() {
                lock(&path, &start_time)?;
                files::remove(&old)?;
                fs::rename(&path, &old)?;
            }
            fs::create_dir_all(path.join("log"))?;
            fs::create_dir(path.join("diff"))?;
            lock(&path, &start_time)
        };
        let lock = rotate().map_err(|error| {
            Failure::Usage(format!(
                "cannot create {}: {error}; name another folder with -o",
                path.display()
            ))
        })?;
        let folder = Self {
            path,
            start_time,
            _lock: lock,
        };
        folder.write("mutants.json", &as_json(mutants)?)?;
        folder.write_lists(&[])?;
        if let Some(names) = settled {
            folder.write(EARLIER, &lines(names))?;
        }
        Ok(folder)
    }

    /// Only a run that was not interrupted gets an end time.
    pub fn finish(self, outcomes: &mut [Outcome]) -> Result<()> {
        let mut uses: HashMap<String, usize> = HashMap::new();
        for outcome in outcomes.iter_mut() {
            let mut stem = file_stem(outcome.scenario);
            let earlier = uses.entry(stem.clone()).and_modify(|n| *n += 1);
            if let number @ 1.. = *earlier.or_default() {
                stem += &format!("_{number:03}");
            }
            outcome.log_path = format!("log/{stem}.log");
            self.write(&outcome.log_path, &outcome.log())?;
            if let Scenario::Mutant(mutant) = outcome.scenario {
                let path = outcome.diff_path.insert(format!("diff/{stem}.diff"));
                self.write(path, &mutant.diff())?;
            }
        }
        self.write_lists(outcomes)?;
        let all = Outcomes {
            outcomes,
            totals: Totals::of(outcomes),
            start_time: &self.start_time,
            end_time: (!mutants_os::interrupted()).then(now),
            cargo_mutants_version: VERSION,
        };
        self.write("outcomes.json", &serde_json::to_string_pretty(&all)?)
    }

    fn write_lists(&self, outcomes: &[Outcome]) -> Result<()> {
        for (list, summary) in LISTS {
            let names = outcomes.iter().filter_map(|it| match it.scenario {
                Scenario::Mutant(mutant) if it.summary == summary => Some(&mutant.name),
                _ => None,
            });
            self.write(list, &lines(names))?;
        }
        Ok(())
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        write_file(&self.path.join(name), text)
    }
}

/// Waits for any run, of either tool, that is writing to the folder.
fn lock(folder: &Path, start_time: &str) -> io::Result<File> {
    let mut options = File::options();
    let mut file = (options.create(true).write(true)).open(folder.join("lock.json"))?;
    files::wait_for(&file, "the output folder").map_err(io::Error::other)?;
    let first_set = |names: [&str; 2]| names.into_iter().find_map(|it| std::env::var(it).ok());
    let holder = json!({
        "cargo_mutants_version": VERSION,
        "start_time": start_time,
        "hostname": first_set(["HOSTNAME", "COMPUTERNAME"]).unwrap_or_default(),
        "username": first_set(["USER", "USERNAME"]).unwrap_or_default(),
    });
    file.set_len(0)?;
    write!(file, "{holder:#}")?;
    Ok(file)
}

fn file_stem(scenario: Scenario) -> String {
    let Scenario::Mutant(Listed { file, span, .. }) = scenario else {
        return "baseline".to_owned();
    };
    let is_awkward = |sign| r#"\ :<>?*|""#.contains(sign);
    let file = file.replace('/', "__").replace(is_awkward, "_");
    format!("{file}_line_{}_col_{}", span.start.line, span.start.column)
}

fn lines<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    names.into_iter().flat_map(|name| [name, "\n"]).collect()
}

fn now() -> String {
    humantime::format_rfc3339_micros(SystemTime::now()).to_string()
}
