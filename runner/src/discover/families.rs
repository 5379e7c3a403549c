//! All that the mutant of a constant has a part in, found by name.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use mutants_engine::{Constant, ConstantKind, Holder, Mention, Spelling};
use once_cell::sync::Lazy;
use regex::Regex;

use super::sources::{FunctionAt, SourceFile};
use crate::ids::Digest;

/// Copies of this much text, and of this share of the product, take as long to compile as a rebuild.
const BYTES_OF_A_REBUILD: usize = 32 << 10;
const SHARE_OF_A_REBUILD: usize = 8;

/// By the name of each constant that has a mutant.
pub struct Families(HashMap<String, Family>);

/// The constants of one name, those that are made from them, and the namesakes of those in turn.
#[derive(Default)]
pub struct Family {
    /// By source.
    pub mentions: BTreeMap<usize, Arc<[Mention]>>,
    /// The functions of the product that name any of them.
    pub functions: Vec<FunctionAt>,
    /// The names that another crate, and so a doctest, may use.
    pub public: BTreeSet<String>,
    pub names: BTreeSet<String>,
    /// Of the functions in test code that name any of them, if there are such.
    pub tests: Option<Digest>,
    /// Each mention in the sources can be copied, and that is quicker than a rebuild.
    pub is_switchable: bool,
    /// It is one table, which only functions use, and none in a way that shows its name.
    pub is_table: bool,
}

/// What the sources hold of one name.
#[derive(Default)]
struct Name<'a> {
    constants: Vec<&'a Constant>,
    /// Each with its source.
    mentions: Vec<(usize, Mention)>,
}

impl Families {
    pub fn of(sources: &[SourceFile]) -> Self {
        let products = || sources.iter().filter(|it| it.is_product());
        let mutated = products().flat_map(|SourceFile { survey, .. }| {
            let constants = survey.mutants.iter().filter_map(|mutant| mutant.constant);
            constants.map(|index| &*survey.constants[index].name)
        });
        let mutated = BTreeSet::from_iter(mutated);
        if mutated.is_empty() {
            return Self(HashMap::new());
        }
        let names = names(sources);
        let size: usize = products().map(|it| it.text.len()).sum();
        let most_bytes = BYTES_OF_A_REBUILD + size / SHARE_OF_A_REBUILD;
        let are_copies_safe = !sources.iter().any(|it| rules_out_copies(&it.text));
        let family = |name: &str| {
            let mut family = Family::of(name, &names, sources, most_bytes);
            family.is_switchable &= are_copies_safe;
            (name.to_owned(), family)
        };
        Self(mutated.into_iter().map(family).collect())
    }

    pub fn named(&self, name: &str) -> Option<&Family> {
        self.0.get(name)
    }
}

/// The code can tell the line of a call, which a copy does not keep, or has `paste!` make a name in capitals.
fn rules_out_copies(code: &str) -> bool {
    static PASTED: Lazy<Regex> = Lazy::new(|| {
        let capitals = r"(\$\w+|:\w+|[^\]a-z])*";
        let pattern = format!(r"\[<({capitals}|[^\]]*:upper[^\]]*)>\]");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    code.contains("Location::caller") || PASTED.is_match(code)
}

/// Of all constants but `_`.
fn names(sources: &[SourceFile]) -> HashMap<&str, Name<'_>> {
    let mut names = HashMap::<_, Name>::new();
    let constants = sources.iter().flat_map(|it| &it.survey.constants);
    for constant in constants.filter(|it| it.name != "_") {
        names
            .entry(&*constant.name)
            .or_default()
            .constants
            .push(constant);
    }
    let mut modules = HashMap::new();
    let mut is_module = |name: &String| {
        let is_declared = || {
            sources
                .iter()
                .any(|it| it.text.contains(&format!("mod {name}")))
        };
        *modules.entry(name.clone()).or_insert_with(is_declared)
    };
    for (file, source) in sources.iter().enumerate() {
        let may_write_code = source.is_in_build_script || source.text.contains("TokenStream");
        let is_sought = |word: &str| names.contains_key(word);
        for mention in source
            .survey
            .mentions(&source.text, &source.tokens, is_sought)
        {
            let is_no_use = match &mention.spelling {
                Spelling::InPrimitive(name) => !is_module(name),
                Spelling::Text => !may_write_code && mention.holder != Holder::Nothing,
                _ => false,
            };
            if let Some(name) = names.get_mut(&*mention.name).filter(|_| !is_no_use) {
                name.mentions.push((file, mention));
            }
        }
    }
    names
}

impl Family {
    fn of(
        first: &str,
        all: &HashMap<&str, Name>,
        sources: &[SourceFile],
        most_bytes: usize,
    ) -> Self {
        let mut family = Self {
            is_switchable: all.contains_key(first),
            ..Self::default()
        };
        let (mut by_file, mut holders) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        // One large function or table is always copied.
        let (mut unvisited, mut bytes, mut largest) = (vec![first], 0, 0);
        while let Some(word) = unvisited.pop().filter(|_| bytes - largest <= most_bytes) {
            let Some(name) = all
                .get(word)
                .filter(|_| family.names.insert(word.to_owned()))
            else {
                continue;
            };
            let is_public = name.constants.iter().any(|it| it.is_public);
            family.public.extend(is_public.then(|| word.to_owned()));
            for (file, mention) in &name.mentions {
                let (source, holder) = (&sources[*file], &mention.holder);
                family.is_switchable &= can_hold(source, holder) && name.may_be_meant_by(mention);
                by_file.entry(*file).or_default().push(mention.clone());
                if !holders.insert((file, holder)) {
                    continue;
                }
                let copied = source.survey.copied(holder);
                (bytes, largest) = (bytes + copied.len(), largest.max(copied.len()));
                match *holder {
                    Holder::Constant(index) => unvisited.push(&source.survey.constants[index].name),
                    Holder::Function(index) if source.is_product() => {
                        family.functions.push(FunctionAt { file: *file, index });
                    }
                    Holder::Function(_) | Holder::Test(..) => {
                        family.tests = Some(Digest::of((family.tests, &source.text[copied])));
                    }
                    _ => {}
                }
            }
        }
        family.is_switchable &= bytes - largest <= most_bytes;
        family.is_table = all.get(first).is_some_and(Name::is_table);
        family.functions.sort();
        for (file, mut mentions) in by_file {
            mentions.sort_by_key(|mention| mention.end);
            family.mentions.insert(file, mentions.into());
        }
        family
    }
}

/// Outside the product no function has a frame, which would show that the compiler runs it.
fn can_hold(source: &SourceFile, holder: &Holder) -> bool {
    let is_in_doubt =
        |index: usize| source.survey.functions[index].is_const && !source.is_product();
    !source.is_in_build_script
        && match *holder {
            Holder::Nothing => false,
            Holder::Function(index) => !is_in_doubt(index),
            _ => true,
        }
}

impl Name<'_> {
    fn is_table(&self) -> bool {
        let is_plain = |(_, it): &(usize, Mention)| {
            !(it.is_shown
                || it.spelling == Spelling::Quoted
                || matches!(it.holder, Holder::Constant(_)))
        };
        matches!(self.constants[..], [only] if only.is_table) && self.mentions.iter().all(is_plain)
    }

    /// If not, rustc would find no variant for it, and that would cost a build.
    fn may_be_meant_by(&self, mention: &Mention) -> bool {
        let fits = |constant: &&Constant| match (&constant.kind, &mention.spelling) {
            (_, Spelling::Text) => false,
            (ConstantKind::Associated(owner), Spelling::InType(name)) => {
                name.as_ref().is_none_or(|name| *name == owner.type_name)
            }
            (ConstantKind::Associated(_), _) | (_, Spelling::InType(_)) => false,
            _ => true,
        };
        matches!(mention.holder, Holder::Definition(_)) || self.constants.iter().any(fits)
    }
}

#[cfg(test)]
mod tests {
    use super::rules_out_copies;

    #[test]
    fn only_a_pasted_name_that_can_be_in_capitals_rules_out_copies() {
        for (code, is_ruled_out) in [
            ("[<MAX_ $unit>]", true),
            ("[<$first _ $second>]", true),
            ("[<max_ $unit>] + [<$name:snake:upper>]", true),
            ("fn [<test_ $name>]() {}", false),
            ("[<T as Limits>::MAX]", false),
        ] {
            assert_eq!(rules_out_copies(code), is_ruled_out, "{code}");
        }
    }
}
