//! The types of parameters, with a concrete type chosen for each generic one.

use std::collections::HashMap;

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericArgument, PathArguments, Type, TypeParamBound, parse_quote};

use crate::tree::{last_segment, text_of};

/// Ends bounds that refer to each other, and aliases that do.
const DEEPEST: usize = 8;

/// How an argument is put together from values of the types at its leaves.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape<Leaf> {
    Leaf(Leaf),
    Holder(Holder, Box<Shape<Leaf>>),
    Tuple(Vec<Shape<Leaf>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Reference {
        is_mutable: bool,
    },
    /// A reference that the call takes without being told to.
    Receiver {
        is_mutable: bool,
    },
    Box,
    Option,
    Vec,
    Iterator,
    /// Behind a reference.
    Slice,
    Array(usize),
}

impl Holder {
    /// Whether it holds any number of values, as against exactly one.
    pub fn is_counted(self) -> bool {
        !matches!(
            self,
            Self::Reference { .. } | Self::Receiver { .. } | Self::Box
        )
    }

    pub fn is_mutable(self) -> bool {
        matches!(
            self,
            Self::Reference { is_mutable: true } | Self::Receiver { is_mutable: true }
        )
    }

    pub fn of<Leaf>(self, inner: Shape<Leaf>) -> Shape<Leaf> {
        Shape::Holder(self, Box::new(inner))
    }
}

impl<Leaf> Shape<Leaf> {
    pub fn leaves(&self) -> Vec<&Leaf> {
        match self {
            Self::Leaf(leaf) => vec![leaf],
            Self::Holder(_, inner) => inner.leaves(),
            Self::Tuple(parts) => parts.iter().flat_map(Self::leaves).collect(),
        }
    }

    /// The same shape with these leaves, in the order of [`leaves`](Self::leaves).
    pub fn with<New>(&self, leaves: &mut impl Iterator<Item = New>) -> Option<Shape<New>> {
        Some(match self {
            Self::Leaf(_) => Shape::Leaf(leaves.next()?),
            Self::Holder(holder, inner) => holder.of(inner.with(leaves)?),
            Self::Tuple(parts) => Shape::Tuple(
                parts
                    .iter()
                    .map(|part| part.with(leaves))
                    .collect::<Option<_>>()?,
            ),
        })
    }

    /// Without the references and boxes around it, which have no value of their own.
    pub fn peeled(&self) -> &Self {
        match self {
            Self::Holder(holder, inner) if !holder.is_counted() => inner.peeled(),
            _ => self,
        }
    }
}

/// What the whole crate says about types.
#[derive(Default)]
pub struct Known<'a> {
    pub aliases: HashMap<String, &'a Type>,
    /// For each of the crate's traits, a type that has it, as any module can write it.
    pub implementors: HashMap<String, Type>,
}

/// What the generic names in a signature stand for.
#[derive(Clone)]
pub struct Scope<'a> {
    known: &'a Known<'a>,
    /// None for a parameter that no value can be made for.
    types: HashMap<String, Option<Type>>,
    pub is_generic: bool,
}

impl<'a> Scope<'a> {
    pub fn new(known: &'a Known<'a>) -> Self {
        Self {
            known,
            types: HashMap::new(),
            is_generic: false,
        }
    }

    pub fn define(&mut self, name: String, kind: &Type) {
        self.types.insert(name, Some(kind.clone()));
    }

    pub fn with(&self, generics: &syn::Generics) -> Self {
        let mut scope = self.clone();
        for parameter in generics.type_params() {
            let predicates = generics
                .where_clause
                .iter()
                .flat_map(|clause| &clause.predicates);
            let more = predicates.filter_map(|predicate| match predicate {
                syn::WherePredicate::Type(bound)
                    if last_segment(&bound.bounded_ty)?.ident == parameter.ident =>
                {
                    Some(&bound.bounds)
                }
                _ => None,
            });
            let bounds = parameter.bounds.iter().chain(more.flatten());
            scope
                .types
                .insert(parameter.ident.to_string(), self.meeting(bounds));
            scope.is_generic = true;
        }
        for parameter in generics.const_params() {
            scope.define(parameter.ident.to_string(), &Type::Verbatim(quote!(4)));
        }
        scope
    }

    /// A type that is likely to meet the bounds.
    fn meeting<'b>(&self, bounds: impl IntoIterator<Item = &'b TypeParamBound>) -> Option<Type> {
        let traits = bounds.into_iter().filter_map(|bound| match bound {
            TypeParamBound::Trait(bound) => bound.path.segments.last(),
            _ => None,
        });
        for bound in traits {
            let name = bound.ident.to_string();
            let inner = type_arguments(bound)
                .next()
                .cloned()
                .unwrap_or(parse_quote!(i32));
            return Some(match name.as_str() {
                "Fn" | "FnMut" | "FnOnce" => return None,
                _ if self.known.implementors.contains_key(&name) => {
                    self.known.implementors[&name].clone()
                }
                "Into" | "TryInto" => inner,
                "AsRef" | "Borrow" => parse_quote!(&#inner),
                "IntoIterator" => parse_quote!(Vec<#inner>),
                "Iterator" | "DoubleEndedIterator" | "ExactSizeIterator" => {
                    parse_quote!(__Iterator<#inner>)
                }
                "RangeBounds" => parse_quote!(std::ops::Range<#inner>),
                "Read" | "BufRead" => parse_quote!(&[u8]),
                "Write" => parse_quote!(String),
                "Display" | "ToString" => parse_quote!(&str),
                "Float" => parse_quote!(f64),
                "BuildHasher" => parse_quote!(std::collections::hash_map::RandomState),
                _ => continue,
            });
        }
        Some(parse_quote!(i32))
    }

    /// None if no value of the type can be made.
    pub fn shape(&self, kind: &Type) -> Option<Shape<String>> {
        self.shape_within(kind, DEEPEST)
    }

    fn shape_within(&self, kind: &Type, depth: usize) -> Option<Shape<String>> {
        let inner = |kind: &Type| self.shape_within(kind, depth.checked_sub(1)?);
        let leaf = |text: &str| Some(Shape::Leaf(text.to_owned()));
        let is_byte = |shape: &Shape<String>| *shape == Shape::Leaf("u8".to_owned());
        match kind {
            Type::Reference(reference) => {
                match (inner(&reference.elem)?, reference.mutability.is_some()) {
                    (Shape::Leaf(name), false) if name == "str" => leaf("&'static str"),
                    (Shape::Holder(Holder::Slice, item), false) if is_byte(&item) => {
                        leaf("&'static [u8]")
                    }
                    (shape, is_mutable) => Some(Holder::Reference { is_mutable }.of(shape)),
                }
            }
            Type::Slice(slice) => Some(Holder::Slice.of(inner(&slice.elem)?)),
            Type::Array(array) => {
                let length = self
                    .concrete(&array.len)?
                    .parse()
                    .ok()
                    .filter(|length| *length <= 32)?;
                Some(Holder::Array(length).of(inner(&array.elem)?))
            }
            Type::Tuple(tuple) => Some(Shape::Tuple(
                tuple.elems.iter().map(inner).collect::<Option<_>>()?,
            )),
            Type::Paren(paren) => inner(&paren.elem),
            Type::ImplTrait(opaque) => inner(&self.meeting(&opaque.bounds)?),
            Type::TraitObject(object) => inner(&self.meeting(&object.bounds)?),
            Type::Path(named) => {
                if let Some(meant) = self.types.get(&text_of(named)) {
                    return inner(meant.as_ref()?);
                }
                let last = named.path.segments.last()?;
                let holder = match last.ident.to_string().as_str() {
                    "Option" => Holder::Option,
                    "Vec" => Holder::Vec,
                    "Box" => Holder::Box,
                    "__Iterator" => Holder::Iterator,
                    _ => return self.concrete(kind).map(Shape::Leaf),
                };
                match inner(type_arguments(last).next()?)? {
                    item if holder == Holder::Vec && is_byte(&item) => leaf("Vec<u8>"),
                    item => Some(holder.of(item)),
                }
            }
            _ => None,
        }
    }

    /// The syntax with no generic name left in it, and `'static` for each lifetime.
    pub fn concrete(&self, syntax: &impl ToTokens) -> Option<String> {
        Some(
            self.substituted(syntax.to_token_stream(), DEEPEST)?
                .to_string(),
        )
    }

    fn substituted(&self, tokens: TokenStream, depth: usize) -> Option<TokenStream> {
        let (mut new, mut last) = (TokenStream::new(), ' ');
        for token in tokens {
            match &token {
                TokenTree::Ident(name) if last == '\'' => {
                    new.extend([proc_macro2::Ident::new("static", name.span())])
                }
                TokenTree::Ident(name)
                    if last != ':' && self.types.contains_key(&name.to_string()) =>
                {
                    let meant = self.types[&name.to_string()].as_ref()?;
                    new.extend(self.substituted(meant.to_token_stream(), depth.checked_sub(1)?)?);
                }
                TokenTree::Group(group) => new.extend([Group::new(
                    group.delimiter(),
                    self.substituted(group.stream(), depth)?,
                )]),
                _ => new.extend([token.clone()]),
            }
            last = match token {
                TokenTree::Punct(punct) => punct.as_char(),
                _ => ' ',
            };
        }
        Some(new)
    }

    /// The name of the outermost type, behind the crate's aliases.
    pub fn outermost(&self, kind: &Type) -> Option<String> {
        let mut kind = kind;
        for _ in 0..DEEPEST {
            let Type::Path(named) = kind else { break };
            let name = named.path.segments.last()?.ident.to_string();
            let associated = self.types.get(&text_of(named)).and_then(Option::as_ref);
            match associated.or(self.known.aliases.get(&name).copied()) {
                Some(meant) if name != "Result" => kind = meant,
                _ => return Some(name),
            }
        }
        None
    }
}

/// Those of `Vec<T>`, and of `Iterator<Item = T>`.
pub fn type_arguments(segment: &syn::PathSegment) -> impl Iterator<Item = &Type> {
    let arguments = match &segment.arguments {
        PathArguments::AngleBracketed(angled) => Some(&angled.args),
        _ => None,
    };
    arguments
        .into_iter()
        .flatten()
        .filter_map(|argument| match argument {
            GenericArgument::Type(kind) => Some(kind),
            GenericArgument::AssocType(associated) => Some(&associated.ty),
            _ => None,
        })
}
