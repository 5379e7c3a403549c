//! Whether a function means the same in every build, so that one build's types speak for all.

use std::collections::HashMap;
use std::ops::Range;

use mutants_engine::{Extent, Source, words};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Item, Meta, Signature, Token};

use crate::hazards::{Taint, Uses};
use crate::tree::{definition, imports, names_after, text_of};

/// Attributes that leave the code as it is written.
const INERT: &str = "doc inline cold must_use track_caller allow warn deny forbid expect deprecated cfg \
    macro_use path mutate mutants rustfmt clippy";

/// The keywords before a name that an item gives.
const DEFINERS: [&str; 9] = [
    "type", "struct", "enum", "union", "const", "static", "fn", "mod", "as",
];

/// Is tainted if any name at all may be affected.
const ANY: &str = "*";

/// The names whose type may be another under another `cfg`.
pub struct Unportable(Taint);

#[derive(Default)]
struct Declarations {
    uses: Uses,
    /// For each name: how often it is defined, and whether ever under a `cfg`.
    definitions: HashMap<String, (usize, bool)>,
    roots: Vec<String>,
    is_conditional: bool,
    /// The type whose fields are being read.
    owner: Option<String>,
}

fn names_in(syntax: &impl quote::ToTokens) -> Vec<String> {
    words(&text_of(syntax)).map(str::to_owned).collect()
}

fn is_conditional(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        attribute.path().is_ident("cfg")
            || attribute.path().is_ident("cfg_attr") && !applies_only(attribute, &["doc"])
    })
}

/// Whether this is a `cfg_attr` whose attributes all have one of these last names.
fn applies_only(attribute: &Attribute, names: &[&str]) -> bool {
    let is_known = |applied: &Meta| {
        let last = applied.path().segments.last();
        last.is_some_and(|step| names.iter().any(|name| step.ident == name))
    };
    let parts = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    attribute.path().is_ident("cfg_attr")
        && parts.is_ok_and(|parts| parts.iter().skip(1).all(is_known))
}

impl Unportable {
    /// From every file of a crate, whether this build has it or not.
    pub fn of<'a>(files: impl IntoIterator<Item = &'a Source<'a>>) -> Self {
        let mut found = Declarations::default();
        for source in files {
            found.visit_file(&source.file);
        }
        let doubled = found
            .definitions
            .into_iter()
            .filter(|(_, (count, is_conditional))| *count > 1 && *is_conditional);
        Self(
            found
                .uses
                .taint(doubled.map(|(name, _)| name).chain(found.roots)),
        )
    }
}

impl Declarations {
    /// Only declarations pass types on. A body does not.
    fn declare(
        &mut self,
        name: String,
        attributes: &[Attribute],
        declaration: &impl quote::ToTokens,
    ) {
        self.uses.add(&name, names_in(declaration));
        let (count, is_ever_conditional) = self.definitions.entry(name).or_default();
        *count += 1;
        *is_ever_conditional |= self.is_conditional || is_conditional(attributes);
    }
}

impl Visit<'_> for Declarations {
    fn visit_item(&mut self, item: &Item) {
        let attributes = crate::tree::attributes_of(item);
        let outer = self.is_conditional;
        self.is_conditional |= is_conditional(attributes);
        match item {
            Item::Mod(module)
                if module.content.is_some() && crate::tree::is_for_tests(attributes) => {}
            Item::Use(import) => {
                for (path, name) in imports(&import.tree) {
                    match name {
                        Some(name) => {
                            self.uses.add(&name, path);
                            self.roots.extend(self.is_conditional.then_some(name));
                        }
                        // A glob may bring any name of that module.
                        None if self.is_conditional => self.roots.push(ANY.to_owned()),
                        None => {}
                    }
                }
            }
            Item::Mod(module) => {
                // One name for two files, or a file chosen by `cfg_attr`, may change any name in it.
                self.declare(format!("mod {}", module.ident), attributes, &module.ident);
                self.uses.add(ANY, [format!("mod {}", module.ident)]);
                if attributes.iter().any(|attribute| {
                    attribute.path().is_ident("cfg_attr") && text_of(attribute).contains("path")
                }) {
                    self.roots.push(ANY.to_owned());
                }
                visit::visit_item(self, item);
            }
            Item::Macro(call) if text_of(&call.mac.tokens).contains("cfg") => {
                self.roots.extend(names_in(call))
            }
            Item::Macro(syn::ItemMacro {
                ident: Some(name),
                mac,
                ..
            }) => {
                self.declare(name.to_string(), attributes, &mac.tokens);
                for defined in names_after(&DEFINERS, &text_of(&mac.tokens)) {
                    self.uses.add(&defined, [name.to_string()]);
                }
            }
            // A call may define any of its arguments, in terms of any other.
            Item::Macro(call) => {
                let name = names_in(&call.mac.path).pop().unwrap_or_default();
                for argument in names_in(&call.mac.tokens) {
                    self.uses.add(&argument, [name.clone()]);
                    self.uses.add(&name, [argument]);
                }
                self.roots.extend(self.is_conditional.then_some(name));
            }
            Item::Fn(function) => {
                self.declare(function.sig.ident.to_string(), attributes, &function.sig)
            }
            Item::Const(constant) => {
                self.declare(constant.ident.to_string(), attributes, &constant.ty)
            }
            Item::Static(global) => self.declare(global.ident.to_string(), attributes, &global.ty),
            Item::Type(alias) => self.declare(alias.ident.to_string(), attributes, &alias.ty),
            _ => {
                self.owner = definition(item).map(|(name, _)| name.to_string());
                self.owner.clone().into_iter().for_each(|name| {
                    self.declare(name, attributes, &proc_macro2::TokenStream::new())
                });
                visit::visit_item(self, item);
            }
        }
        self.is_conditional = outer;
    }

    fn visit_field(&mut self, field: &syn::Field) {
        // A pattern can take a field out by its position, naming only its type or variant.
        let name = field.ident.as_ref().map(ToString::to_string);
        name.into_iter()
            .for_each(|name| self.declare(name, &field.attrs, &field.ty));
        let owner = self.owner.clone().unwrap_or_default();
        self.uses.add(&owner, names_in(&field.ty));
        self.roots
            .extend((field.ident.is_none() && is_conditional(&field.attrs)).then_some(owner));
    }

    fn visit_variant(&mut self, variant: &syn::Variant) {
        self.declare(variant.ident.to_string(), &variant.attrs, &variant.fields);
        visit::visit_variant(self, variant);
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        match item {
            syn::ImplItem::Fn(method) => self.declare(
                method.sig.ident.to_string(),
                &method.attrs,
                &method.sig.output,
            ),
            syn::ImplItem::Const(constant) => {
                self.declare(constant.ident.to_string(), &constant.attrs, &constant.ty)
            }
            syn::ImplItem::Type(alias) => {
                self.declare(alias.ident.to_string(), &alias.attrs, &alias.ty)
            }
            _ => {}
        }
    }

    fn visit_trait_item_fn(&mut self, method: &syn::TraitItemFn) {
        self.declare(
            method.sig.ident.to_string(),
            &method.attrs,
            &method.sig.output,
        );
    }
}

pub struct Function<'a> {
    pub signature: &'a Signature,
    pub body: &'a Block,
}

/// The function that holds an edit, unless a macro may rewrite it, a `cfg` may change it, or it has `unsafe` code.
pub fn function_at<'a>(
    source: &'a Source,
    unportable: &Unportable,
    edit: &Range<usize>,
) -> Option<Function<'a>> {
    let holds = |syntax: &dyn quote::ToTokens| {
        syntax.bytes().start <= edit.start && edit.end <= syntax.bytes().end
    };
    let is_inert = |attributes: &[Attribute]| {
        attributes.iter().all(|attribute| {
            let mut steps = attribute.path().segments.iter();
            applies_only(attribute, &["doc", "mutate", "inline"])
                || steps.any(|step| INERT.split_whitespace().any(|name| step.ident == name))
        })
    };
    let (mut items, mut around) = (&source.file.items, String::new());
    let (attributes, signature, body) = loop {
        let item = items
            .iter()
            .find(|item| holds(item))
            .filter(|item| is_inert(crate::tree::attributes_of(item)))?;
        match item {
            Item::Mod(module) => items = &module.content.as_ref()?.1,
            Item::Fn(function) => break (&function.attrs, &function.sig, &*function.block),
            Item::Impl(block) => {
                let syn::ImplItem::Fn(method) = block.items.iter().find(|item| holds(item))? else {
                    return None;
                };
                around = text_of(&block.self_ty);
                break (&method.attrs, &method.sig, &method.block);
            }
            _ => return None,
        }
    };
    let code = format!("{around} {} {}", text_of(signature), text_of(body));
    let is_doubtful =
        |name: &str| ["cfg", "cfg_attr", "unsafe"].contains(&name) || unportable.0.has_name(name);
    // An attribute or a glob inside the body may change what its statements mean.
    // `r#a` is `a` in another spelling.
    let has_oddities = ["# [", ":: *", "r#"]
        .into_iter()
        .any(|sign| code.contains(sign));
    let is_plain = is_inert(attributes)
        && !has_oddities
        && !unportable.0.has_name(ANY)
        && !words(&code).any(is_doubtful);
    is_plain.then_some(Function { signature, body })
}
