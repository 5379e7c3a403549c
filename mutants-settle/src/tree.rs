//! The modules of one crate, outside its tests.

use std::collections::HashMap;

use mutants_engine::{Edition, Source, words};
use quote::ToTokens;
use syn::{Attribute, Item};

/// A library or a program.
pub struct Crate<'a> {
    pub name: &'a str,
    pub edition: Edition,
    /// Another crate can use it.
    pub is_library: bool,
    /// The root comes first.
    pub files: Vec<ModuleFile<'a>>,
}

pub struct ModuleFile<'a> {
    /// The number by which the caller knows the file.
    pub file: usize,
    /// The names of the modules from the root down to it.
    pub path: Vec<String>,
    pub text: &'a str,
}

#[derive(Clone, Debug, Default)]
pub struct ModulePlace {
    pub path: Vec<String>,
    pub file: usize,
    /// Its position among the file's [`inline_modules`].
    pub inline: Option<usize>,
    pub parent: Option<usize>,
    /// Its own `cfg` predicates, and those of the modules around it.
    pub cfgs: Vec<String>,
}

pub struct Module<'a> {
    pub place: ModulePlace,
    /// Without those for tests only.
    pub items: Vec<&'a Item>,
    /// Those for tests only. The harness is a test, so the others may reach them.
    pub test_items: Vec<&'a Item>,
}

pub struct Tree<'a> {
    pub name: &'a str,
    pub edition: Edition,
    pub is_library: bool,
    pub is_no_std: bool,
    /// The root comes first.
    pub modules: Vec<Module<'a>>,
    /// The names of the modules whose text is not at hand.
    pub unread: Vec<String>,
}

/// The syntax of each of a crate's files, if it can be parsed.
pub fn parse<'a>(source: &Crate<'a>) -> Vec<Option<Source<'a>>> {
    let parsed = |file: &ModuleFile<'a>| Source::parse(file.text, source.edition).ok();
    source.files.iter().map(parsed).collect()
}

impl<'a> Tree<'a> {
    pub fn of(source: &Crate<'a>, parsed: &'a [Option<Source<'a>>]) -> Self {
        let root = parsed
            .first()
            .and_then(Option::as_ref)
            .map(|root| &root.file);
        let mut attributes = root.iter().flat_map(|root| &root.attrs);
        let mut tree = Self {
            name: source.name,
            edition: source.edition,
            is_library: source.is_library,
            is_no_std: attributes.any(|attribute| text_of(&attribute.meta).contains("no_std")),
            modules: Vec::new(),
            unread: Vec::new(),
        };
        // Under different `cfg`s, one path may lead to several files.
        let mut files: HashMap<&[String], Vec<_>> = HashMap::new();
        for (file, parsed) in source.files.iter().zip(parsed).rev() {
            let syntax = parsed.as_ref().map(|parsed| (file.file, &parsed.file));
            files.entry(&file.path).or_default().push(syntax);
        }
        let mut pending = Vec::new();
        if let Some(root) = root {
            let file = source.files[0].file;
            pending.push((
                ModulePlace {
                    file,
                    ..ModulePlace::default()
                },
                root,
                &root.items,
            ));
        }
        while let Some((place, syntax, items)) = pending.pop() {
            let (test_items, items): (Vec<&Item>, Vec<&Item>) = items
                .iter()
                .partition(|item| is_for_tests(attributes_of(item)));
            for item in &items {
                let Item::Mod(declared) = item else { continue };
                let mut child = ModulePlace {
                    path: [&place.path[..], &[declared.ident.to_string()]].concat(),
                    parent: Some(tree.modules.len()),
                    cfgs: [place.cfgs.clone(), cfgs(&declared.attrs)].concat(),
                    inline: None,
                    file: place.file,
                };
                if let Some((_, items)) = &declared.content {
                    let mut all = inline_modules(&syntax.items).into_iter();
                    child.inline = all.position(|other| std::ptr::eq(other, declared));
                    pending.push((child, syntax, items));
                } else if let Some(Some((file, syntax))) =
                    files.get_mut(&child.path[..]).and_then(Vec::pop)
                {
                    child.file = file;
                    child.cfgs.extend(cfgs(&syntax.attrs));
                    pending.push((child, syntax, &syntax.items));
                } else {
                    tree.unread.push(declared.ident.to_string());
                }
            }
            tree.modules.push(Module {
                place,
                items,
                test_items,
            });
        }
        tree
    }

    /// Each item, with the index of its module.
    pub fn items(&self) -> impl Iterator<Item = (usize, &'a Item)> {
        let modules = self.modules.iter().enumerate();
        modules.flat_map(|(index, module)| module.items.iter().map(move |item| (index, *item)))
    }

    pub fn path_of(&self, module: usize, name: &impl ToString) -> Vec<String> {
        [&self.modules[module].place.path[..], &[name.to_string()]].concat()
    }
}

/// Each before those inside it.
pub fn inline_modules(items: &[Item]) -> Vec<&syn::ItemMod> {
    let mut found = Vec::new();
    for item in items {
        if let Item::Mod(
            module @ syn::ItemMod {
                content: Some((_, inner)),
                ..
            },
        ) = item
        {
            found.push(module);
            found.extend(inline_modules(inner));
        }
    }
    found
}

pub fn text_of(syntax: &impl ToTokens) -> String {
    syntax.to_token_stream().to_string()
}

/// The words that follow one of these keywords, which is all that shows of what a macro defines.
pub fn names_after(keywords: &[&str], code: &str) -> Vec<String> {
    let pairs = words(code).zip(words(code).skip(1));
    pairs
        .filter(|(first, _)| keywords.contains(first))
        .map(|(_, name)| name.to_owned())
        .collect()
}

/// What stands in the parentheses of each attribute of this name.
pub fn arguments_of<'a>(
    attributes: &'a [Attribute],
    name: &'a str,
) -> impl Iterator<Item = String> {
    let lists = attributes
        .iter()
        .filter_map(|attribute| attribute.meta.require_list().ok());
    lists
        .filter(move |list| list.path.is_ident(name))
        .map(|list| list.tokens.to_string())
}

pub fn cfgs(attributes: &[Attribute]) -> Vec<String> {
    arguments_of(attributes, "cfg").collect()
}

pub fn is_for_tests(attributes: &[Attribute]) -> bool {
    let is_test = |attribute: &Attribute| {
        attribute
            .path()
            .segments
            .last()
            .is_some_and(|last| last.ident == "test")
    };
    let needs_test = |cfg: String| cfg == "test" || cfg.replace(' ', "").starts_with("all(test,");
    attributes.iter().any(is_test) || arguments_of(attributes, "cfg").any(needs_test)
}

pub fn attributes_of(item: &Item) -> &[Attribute] {
    macro_rules! any_of {
        ($($kind:ident)*) => { match item { $(Item::$kind(item) => &item.attrs,)* _ => &[] } };
    }
    any_of!(Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static Struct Trait Type Union Use)
}

/// The name that an item defines, and who may use it.
pub fn definition(item: &Item) -> Option<(&syn::Ident, &syn::Visibility)> {
    macro_rules! any_of {
        ($($kind:ident)*) => {
            match item {
                $(Item::$kind(item) => Some((&item.ident, &item.vis)),)*
                Item::Fn(item) => Some((&item.sig.ident, &item.vis)),
                _ => None,
            }
        };
    }
    any_of!(Const Enum Mod Static Struct Trait Type Union)
}

/// Each path that a `use` imports, with the name that it gets. A glob gets none.
pub fn imports(tree: &syn::UseTree) -> Vec<(Vec<String>, Option<String>)> {
    match tree {
        syn::UseTree::Path(step) => {
            let below = imports(&step.tree).into_iter().map(|(rest, name)| {
                let own = step.ident.to_string();
                match rest == ["self"] {
                    true => (
                        vec![own.clone()],
                        name.map(|name| if name == "self" { own } else { name }),
                    ),
                    false => ([vec![own], rest].concat(), name),
                }
            });
            below.collect()
        }
        syn::UseTree::Name(last) => {
            vec![(vec![last.ident.to_string()], Some(last.ident.to_string()))]
        }
        syn::UseTree::Rename(last) => {
            vec![(vec![last.ident.to_string()], Some(last.rename.to_string()))]
        }
        syn::UseTree::Glob(_) => vec![(Vec::new(), None)],
        syn::UseTree::Group(group) => group.items.iter().flat_map(imports).collect(),
    }
}

/// The last segment of a type's path, behind any references.
pub fn last_segment(kind: &syn::Type) -> Option<&syn::PathSegment> {
    match kind {
        syn::Type::Path(named) => named.path.segments.last(),
        syn::Type::Reference(reference) => last_segment(&reference.elem),
        _ => None,
    }
}
