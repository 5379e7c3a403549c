//! The libraries and programs that hold the survivors.

use cargo_metadata::{Package, Target};
use mutants_report::TargetKind;
use mutants_settle::Crate;

use crate::build::{Build, Context, Invocation, target_flags};
use crate::discover::{Member, ModuleFile, MutantAt};

/// Ends a `#[path]` that leads round in a circle.
const DEEPEST_MODULE: usize = 32;

pub struct Survivor {
    /// Among the report's mutants.
    pub index: usize,
    pub at: MutantAt,
    /// Empty if it needs a build of its own.
    pub slots: Vec<u32>,
    /// It is an edit of a constant that leaves the value as it is in this build.
    pub keeps_value: bool,
}

/// One crate, and the survivors in it.
pub struct Subject<'a> {
    pub member: Member,
    pub target: &'a Target,
    /// As code spells it.
    pub name: String,
    /// The index of each source, and the path of its module. The root comes first.
    pub files: Vec<(usize, Vec<String>)>,
    /// The sources that are a module more than once, here or elsewhere.
    pub shared: Vec<usize>,
    pub survivors: Vec<Survivor>,
}

/// A survivor in a file that several crates hold goes to the first, and a library comes first.
pub fn subjects(context: &Context, mut survivors: Vec<Survivor>) -> Vec<Subject<'_>> {
    let project = &context.project;
    let mut subjects = Vec::new();
    for &member in &project.mutated {
        let targets = project.package(member).targets.iter();
        for target in targets.filter(|target| {
            is_library(target) || target.is_bin() || target.is_cdylib() || target.is_staticlib()
        }) {
            let mut files = Vec::new();
            follow(
                context,
                &ModuleFile::root(target.src_path.as_std_path()),
                Vec::new(),
                &mut files,
            );
            let name = target.name.replace('-', "_");
            subjects.push(Subject {
                member,
                target,
                name,
                files,
                shared: Vec::new(),
                survivors: Vec::new(),
            });
        }
    }
    subjects.sort_by_key(|subject| subject.target.is_bin());
    let all: Vec<usize> = subjects
        .iter()
        .flat_map(|subject| &subject.files)
        .map(|(file, _)| *file)
        .collect();
    for subject in subjects
        .iter_mut()
        .filter(|subject| project.tested.contains(&subject.member))
    {
        let own: Vec<usize> = subject.files.iter().map(|(file, _)| *file).collect();
        subject.survivors = survivors
            .extract_if(.., |survivor| own.contains(&survivor.at.file))
            .collect();
        subject.shared = own
            .into_iter()
            .filter(|file| all.iter().filter(|other| *other == file).count() > 1)
            .collect();
    }
    subjects.retain(|subject| !subject.survivors.is_empty());
    subjects
}

fn is_library(target: &Target) -> bool {
    target.is_lib() || target.is_rlib() || target.is_dylib()
}

fn follow(
    context: &Context,
    file: &ModuleFile,
    path: Vec<String>,
    found: &mut Vec<(usize, Vec<String>)>,
) {
    let real = dunce::canonicalize(&file.path).unwrap_or_default();
    let Some(index) = context
        .sources
        .iter()
        .position(|source| source.path == real)
    else {
        return;
    };
    found.push((index, path.clone()));
    let modules = context.sources[index].survey.modules.iter();
    for module in modules.filter(|module| !module.is_test && path.len() < DEEPEST_MODULE) {
        let below = path.iter().chain(module.path.iter().map(|(name, _)| name));
        file.resolve(module)
            .iter()
            .for_each(|child| follow(context, child, below.clone().cloned().collect(), found));
    }
}

impl Subject<'_> {
    pub fn package<'a>(&self, context: &'a Context) -> &'a Package {
        context.project.package(self.member)
    }

    pub fn kind(&self) -> TargetKind {
        if self.target.is_bin() {
            TargetKind::Bin
        } else {
            TargetKind::Lib
        }
    }

    /// Cargo's flags that build its unit tests.
    pub fn flags(&self) -> Vec<&str> {
        target_flags(self.kind(), &self.target.name)
    }

    pub fn unit_tests<'a>(&self, build: &'a Build) -> Option<&'a Invocation> {
        let is_own = |found: &&Invocation| {
            found.identity() == (self.member, self.kind(), &*self.target.name)
        };
        build
            .invocations
            .iter()
            .find(is_own)
            .filter(|found| found.is_libtest)
    }

    pub fn source<'a>(&'a self, context: &'a Context) -> Crate<'a> {
        let file = |(file, path): &(usize, Vec<String>)| mutants_settle::ModuleFile {
            file: *file,
            path: path.clone(),
            text: &context.sources[*file].text,
        };
        Crate {
            name: &self.name,
            edition: context.sources[self.files[0].0].edition,
            is_library: is_library(self.target),
            files: self.files.iter().map(file).collect(),
        }
    }
}
