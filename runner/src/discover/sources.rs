//! The source files of a project, found by following `mod` from each target, and their mutants.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use cargo_metadata::Target;
use mutants_engine::operators::Preset;
use mutants_engine::{
    Choices, Definitions, Edition, Lines, ParseError, Source, Survey, with_deep_stack,
};

use super::modules::{self, ModuleFile};
use super::project::{Member, Project};
use crate::config::Scope;
use crate::parallel;

/// Indices into the sources, and into the functions of that file's survey.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionAt {
    pub file: usize,
    pub index: usize,
}

/// Indices into the sources, and into the mutants of that file's survey.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MutantAt {
    pub file: usize,
    pub index: usize,
}

impl FunctionAt {
    pub fn get(self, sources: &[SourceFile]) -> &mutants_engine::Function {
        &sources[self.file].survey.functions[self.index]
    }
}

impl MutantAt {
    pub fn get(self, sources: &[SourceFile]) -> &mutants_engine::Mutant {
        &sources[self.file].survey.mutants[self.index]
    }

    pub fn constant(self, sources: &[SourceFile]) -> Option<&mutants_engine::Constant> {
        Some(&sources[self.file].survey.constants[self.get(sources).constant?])
    }

    pub fn function(self, sources: &[SourceFile]) -> Option<FunctionAt> {
        Some(FunctionAt {
            file: self.file,
            index: self.get(sources).function?,
        })
    }
}

pub struct SourceFile {
    /// Absolute, with no link in it.
    pub path: PathBuf,
    /// From the workspace root.
    pub name: String,
    pub text: String,
    pub edition: Edition,
    pub lines: Lines,
    /// Empty if the file could not be parsed.
    pub survey: Survey,
    /// All of the text that means something to the compiler.
    pub tokens: Vec<Range<usize>>,
    pub parse_error: Option<String>,
    /// The mutated packages whose library or binaries hold it. None for test code.
    pub owners: BTreeSet<Member>,
    /// Those libraries and binaries, each as its package and its index there.
    pub targets: BTreeSet<(Member, usize)>,
    /// Each `mod` that leads here is under `#[mutants::skip]`.
    pub is_skipped: bool,
    pub is_in_build_script: bool,
    /// Each `mod` that leads here is behind the call of a macro, so only the extended set has its mutants.
    pub is_extended: bool,
    /// The macros and types of all the sources.
    pub definitions: Arc<Definitions>,
    pub inherited: Inherited,
}

/// What a file's target, and the attributes of each `mod` on the first way to it, say of all its code.
#[derive(Clone, Default)]
pub struct Inherited {
    /// The predicates of `cfg`, and of the target's required features.
    pub cfgs: Vec<String>,
    /// The regexes of `#[mutants::exclude_re]`.
    pub excluded_names: Vec<String>,
}

/// One way in which a file becomes part of a crate.
struct Route {
    edition: Edition,
    file: ModuleFile,
    owner: Option<(Member, usize)>,
    is_skipped: bool,
    is_in_build_script: bool,
    is_extended: bool,
    inherited: Inherited,
}

/// The files of the mutated and the tested packages, ordered by name.
pub fn sources(project: &Project) -> Result<Vec<SourceFile>> {
    let preset = project.config.scope.preset;
    let mut routes = Vec::new();
    for member in &project.mutated | &project.tested {
        for (index, target) in project.package(member).targets.iter().enumerate() {
            let owner = Some((member, index))
                .filter(|_| project.mutated.contains(&member) && is_product(target));
            let file = ModuleFile::root(target.src_path.as_std_path());
            let (is_skipped, is_in_build_script) = (false, target.is_custom_build());
            let features = target.required_features.iter();
            let inherited = Inherited {
                cfgs: features.map(|name| format!("feature = {name:?}")).collect(),
                excluded_names: Vec::new(),
            };
            routes.push(Route {
                inherited,
                file,
                owner,
                edition: edition(target),
                is_skipped,
                is_in_build_script,
                is_extended: false,
            });
        }
    }
    let (mut files, mut followed) = (BTreeMap::<PathBuf, SourceFile>::new(), HashSet::new());
    let mut threads = vec![(); project.config.limits.jobs];
    while !routes.is_empty() {
        let existing = routes.drain(..).filter_map(|route| {
            let path = dunce::canonicalize(&route.file.path).ok()?;
            let how = (
                route.owner,
                route.is_skipped,
                route.is_in_build_script,
                route.is_extended,
            );
            let is_new = followed.insert((path.clone(), route.file.children(), how));
            (is_new && path.is_file()).then_some((path, route))
        });
        let (wave, mut asked): (Vec<_>, _) = (existing.collect(), HashSet::new());
        let mut unread = Vec::from_iter(&wave);
        unread.retain(|(path, _)| !files.contains_key(path) && asked.insert(path));
        let read = parallel::map(&mut threads, &unread, |(), (path, route)| {
            SourceFile::read(project, path, route)
        })?;
        for file in read {
            files.insert(file.path.clone(), file);
        }
        for (path, route) in wave {
            let Some(file) = files.get_mut(&path) else {
                continue;
            };
            if file.owners.is_empty() {
                file.inherited = route.inherited.clone();
            }
            file.owners.extend(route.owner.map(|(member, _)| member));
            file.targets.extend(route.owner);
            file.is_in_build_script |= route.is_in_build_script;
            file.is_skipped &= route.is_skipped || route.owner.is_none();
            file.is_extended &= route.is_extended || route.owner.is_none();
            for module in &file.survey.modules {
                let is_left_out =
                    module.is_test || module.is_conditional && preset == Preset::Compat;
                let child = |file| Route {
                    inherited: Inherited {
                        cfgs: [&route.inherited.cfgs, &*module.cfgs].concat(),
                        excluded_names: [&route.inherited.excluded_names, &*module.excluded_names]
                            .concat(),
                    },
                    file,
                    owner: route.owner.filter(|_| !is_left_out),
                    is_skipped: route.is_skipped || module.is_skipped,
                    is_extended: route.is_extended || module.is_extended,
                    ..route
                };
                routes.extend(route.file.resolve(module).map(child));
            }
        }
    }
    let mut files: Vec<_> = files.into_values().collect();
    files.sort_by(|a, b| a.name.cmp(&b.name));
    share_definitions(project, &mut files)?;
    Ok(files)
}

/// Surveys once more each file that uses a macro or returns a type of another.
fn share_definitions(project: &Project, files: &mut [SourceFile]) -> Result<()> {
    let mut all = Definitions::default();
    for file in &*files {
        all.extend(&file.survey.definitions);
    }
    let (all, mut users) = (Arc::new(all), Vec::new());
    for file in files {
        file.definitions = all.clone();
        users.extend((file.is_product() && file.survey.depends_on(&all)).then_some(file));
    }
    let (scope, mut threads) = (&project.config.scope, vec![(); project.config.limits.jobs]);
    let surveys = parallel::map(&mut threads, &users, |(), file| file.survey_as(scope))?;
    for (file, parsed) in users.into_iter().zip(surveys) {
        file.survey = parsed?.0;
    }
    Ok(())
}

impl SourceFile {
    fn read(project: &Project, path: &Path, route: &Route) -> Result<Self> {
        let (text, unreadable) = match std::fs::read_to_string(path) {
            Ok(text) => (text, None),
            Err(error) => (String::new(), Some(error.to_string())),
        };
        let mut file = Self {
            path: path.to_owned(),
            name: modules::name(&project.root, &route.file.path, path),
            edition: route.edition,
            lines: Lines::of(&text),
            survey: Survey::default(),
            tokens: std::iter::once(0..text.len()).collect(),
            text,
            parse_error: unreadable,
            owners: BTreeSet::new(),
            targets: BTreeSet::new(),
            is_skipped: true,
            is_in_build_script: false,
            is_extended: true,
            definitions: Arc::default(),
            inherited: Inherited::default(),
        };
        match file.survey_as(&project.config.scope)? {
            Ok(parsed) => (file.survey, file.tokens) = parsed,
            Err(error) => {
                file.survey = modules::declared_in_unparsed(&file.text);
                file.parse_error = Some(error.to_string());
            }
        }
        Ok(file)
    }

    /// Call this inside [`with_deep_stack`].
    pub fn parse(&self, is_extended: bool) -> Result<Source<'_>, ParseError> {
        let source = Source::parse(&self.text, self.edition)?;
        Ok(if is_extended {
            source.extended(&self.definitions)
        } else {
            source
        })
    }

    fn survey_as(&self, scope: &Scope) -> Result<Parsed> {
        self.survey_with(scope.preset, scope.is_extended, &scope.choices)
    }

    pub(super) fn survey_with(
        &self,
        preset: Preset,
        is_extended: bool,
        choices: &Choices,
    ) -> Result<Parsed> {
        Ok(with_deep_stack(|| {
            let source = self.parse(is_extended)?;
            Ok((Survey::with(&source, preset, choices), source.tokens()))
        })?)
    }

    /// Its mutants would be of interest, but it has none.
    pub fn is_unparsed(&self) -> bool {
        !self.owners.is_empty() && self.parse_error.is_some()
    }

    /// Whether the shadow may hold other text in its place.
    pub fn is_laid(&self) -> bool {
        self.parse_error.is_none()
    }

    /// Whether its mutants are of interest.
    pub fn is_product(&self) -> bool {
        !self.owners.is_empty() && self.parse_error.is_none()
    }
}

/// A file's survey and the bytes of its tokens, or why it cannot be parsed.
type Parsed = Result<(Survey, Vec<Range<usize>>), ParseError>;

pub fn is_product(target: &Target) -> bool {
    !(target.is_test() || target.is_bench() || target.is_example() || target.is_custom_build())
}

fn edition(target: &Target) -> Edition {
    match target.edition {
        cargo_metadata::Edition::E2015 => Edition::E2015,
        cargo_metadata::Edition::E2018 => Edition::E2018,
        cargo_metadata::Edition::E2021 => Edition::E2021,
        _ => Edition::E2024,
    }
}
