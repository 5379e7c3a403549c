//! The builds that hold the harness, and the program that results.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use cargo_metadata::diagnostic::Diagnostic;
use mutants_engine::with_deep_stack;
use mutants_os::{Job, Lane, Limits};
use mutants_settle::harness::{Harnessed, Part, Places, TEST};
use mutants_settle::search::{LONGEST_REQUEST, Program};
use mutants_settle::{Claim, Interface};

use super::crates::Subject;
use crate::build::{Build, BuildDir, Instrumented, Instrumenter, diagnostics};
use crate::limits::Cost;
use crate::{parallel, suite};

/// Beyond the time after which the program starts no more inputs.
const SPARE_TIME: Duration = Duration::from_secs(2);

/// Adds the harness to the crate's texts, and does without the parts that rustc refuses.
pub struct Harness<'a> {
    interface: &'a Interface,
    targets: Vec<&'a str>,
    /// For cargo's `--config`.
    setting: Option<String>,
    /// By the index of each source.
    texts: BTreeMap<usize, (String, Places)>,
    /// By number, each with the index of its source.
    claims: BTreeMap<usize, (usize, &'a Claim)>,
    has_notes: bool,
    dropped: HashSet<Part>,
    laid: HashMap<usize, Harnessed>,
}

impl<'a> Harness<'a> {
    pub fn new(interface: &'a Interface, subject: &'a Subject) -> Self {
        let (texts, claims, dropped, laid) = Default::default();
        Self {
            interface,
            targets: subject.flags(),
            setting: None,
            texts,
            claims,
            has_notes: true,
            dropped,
            laid,
        }
    }

    /// What the next builds add the harness to. `claims` are about these texts.
    pub fn start_from(
        &mut self,
        dir: &BuildDir,
        texts: Vec<(usize, String)>,
        claims: BTreeMap<usize, (usize, &'a Claim)>,
    ) -> Result<()> {
        let sources = &dir.context.sources;
        let placed = |(file, text): (usize, String)| {
            let places = Places::of(file, &text, sources[file].edition)?;
            Some((file, (text, places)))
        };
        self.texts = with_deep_stack(|| texts.into_iter().filter_map(placed).collect())?;
        (self.claims, self.has_notes) = (claims, true);
        Ok(())
    }

    /// Has the next builds optimise a package. Its checks of overflow and its debug assertions stay.
    pub fn optimise(&mut self, package: &str) {
        self.setting = Some(format!("profile.test.package.{package}.opt-level=1"));
    }

    fn part_of(&self, dir: &BuildDir, diagnostic: &Diagnostic) -> Option<Part> {
        let mut places = diagnostics::places(dir, diagnostic).into_iter();
        places.find_map(|(file, bytes)| self.laid.get(&file)?.part_at(bytes.start))
    }

    /// The claims whose checks rustc has compiled in a build that succeeded. It says so with a warning.
    pub fn checked_claims(&self, dir: &BuildDir, build: &Build) -> HashSet<usize> {
        let warnings = build.warnings.iter().filter(|warning| {
            build.succeeded() && diagnostics::code(warning) == Some("deprecated")
        });
        let claims = warnings.filter_map(|warning| match self.part_of(dir, warning)? {
            Part::Claim(number) => Some(number),
            _ => None,
        });
        claims.collect()
    }
}

impl Instrumenter for Harness<'_> {
    fn instrument(&mut self) -> Result<HashMap<usize, Instrumented>> {
        for (&file, (text, places)) in &self.texts {
            let mut additions = places.modules(self.interface, &self.dropped);
            additions.extend(
                self.has_notes
                    .then(|| places.notes(&self.dropped))
                    .into_iter()
                    .flatten(),
            );
            let own = self.claims.iter().filter(|(number, (of, _))| {
                *of == file && !self.dropped.contains(&Part::Claim(**number))
            });
            additions.extend(own.flat_map(|(number, (_, claim))| claim.additions(*number)));
            self.laid.insert(file, Harnessed::new(text, additions));
        }
        Ok(self
            .laid
            .iter()
            .map(|(&file, laid)| (file, Instrumented::Text(laid.text.clone())))
            .collect())
    }

    fn blame(&mut self, dir: &BuildDir, errors: &[Diagnostic]) -> bool {
        let known = self.dropped.len();
        for error in errors {
            let part = self.part_of(dir, error);
            tracing::debug!(
                "settle does without {part:?}: {}",
                error.rendered.as_deref().unwrap_or_default().trim_end()
            );
            self.dropped.extend(part);
        }
        // Checks and notes stand in the user's functions, and may cause an error elsewhere in them.
        self.dropped.len() > known
            || !std::mem::take(&mut self.claims).is_empty()
            || std::mem::take(&mut self.has_notes)
    }

    fn targets(&self) -> Vec<&str> {
        let setting = self
            .setting
            .iter()
            .flat_map(|setting| ["--config", setting]);
        self.targets.iter().copied().chain(setting).collect()
    }
}

/// The crate's unit tests, with the harness among them.
pub struct Server {
    job: Job,
    lanes: Vec<Lane>,
}

impl Server {
    /// None if libtest does not run the crate's unit tests.
    pub fn start(dir: &BuildDir, build: &Build, subject: &Subject) -> Result<Option<Self>> {
        let Some(invocation) = subject.unit_tests(build) else {
            return Ok(None);
        };
        let config = &dir.context.project.config.limits;
        let time = LONGEST_REQUEST + config.timeout.unwrap_or(SPARE_TIME);
        let limits = Limits {
            wall: Some(time),
            cpu: None,
            steps: None,
            ..config.given(Cost::default())
        };
        let job = Job {
            limits,
            ..invocation.named([TEST])
        };
        Ok(Some(Self {
            job,
            lanes: dir.lanes(config.jobs, 0)?,
        }))
    }
}

impl Program for Server {
    type Error = anyhow::Error;

    fn run(&mut self, requests: &[String]) -> Result<Vec<String>> {
        parallel::map(&mut self.lanes, requests, |lane, request| {
            let job = Job {
                stdin: request.clone().into_bytes(),
                ..self.job.clone()
            };
            Ok(suite::run(lane, &job)?.output)
        })
    }
}
