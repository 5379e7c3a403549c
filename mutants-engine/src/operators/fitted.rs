//! Values of the types that `compat` does not know: some common ones, and the project's own.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericArgument, PathArguments, PathSegment, Type, TypeParamBound};

use crate::Edition;
use crate::definitions::NamedType;
use crate::pretty::pretty;
use crate::site::Site;

/// Past a few, one more variant asks nothing new of the tests.
const MAX_VARIANTS: usize = 4;
const ITERATORS: &[&str] = &[
    "Iterator",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "IntoIterator",
];

/// Gives the values of a type one layer down.
pub type Each<'a> = &'a dyn Fn(&Type) -> Vec<TokenStream>;

/// None if nothing fits better than what `compat` has.
pub fn values(site: &Site, ty: &Type, each: Each) -> Option<Vec<TokenStream>> {
    match ty {
        Type::Path(named) if named.qself.is_none() => named_values(site, &named.path, each),
        Type::ImplTrait(opaque) => Some(iterators(associated(&opaque.bounds, ITERATORS)?, each)),
        Type::Paren(inner) => Some(each(&inner.elem)),
        _ => None,
    }
}

fn named_values(site: &Site, path: &syn::Path, each: Each) -> Option<Vec<TokenStream>> {
    let last = path.segments.last()?;
    let types = type_arguments(last);
    // Spelled as the signature spells it, it needs no import.
    let mut name = path.clone();
    (name.segments.iter_mut()).for_each(|segment| segment.arguments = PathArguments::None);
    let wrapped = |variant: TokenStream, ty: Option<&&Type>| -> Vec<TokenStream> {
        let values = ty.map_or(vec![quote!(())], |ty| each(ty));
        values.iter().map(|v| quote!(#name::#variant(#v))).collect()
    };
    if let Some(own) = own_values(site, &name, &types, each) {
        return Some(own);
    }
    Some(match (last.ident.to_string().as_str(), types.as_slice()) {
        ("Poll", [ty]) => [
            vec![quote!(#name::Pending)],
            wrapped(quote!(Ready), Some(ty)),
        ]
        .concat(),
        ("ControlFlow", [broken, rest @ ..]) => [
            wrapped(quote!(Break), Some(broken)),
            wrapped(quote!(Continue), rest.first()),
        ]
        .concat(),
        ("Ordering", []) if !pretty(path).contains("atomic") => {
            vec![
                quote!(#name::Less),
                quote!(#name::Equal),
                quote!(#name::Greater),
            ]
        }
        ("Cow", [ty]) if path.segments.len() > 1 => wrapped(quote!(Borrowed), Some(ty)),
        ("BoxFuture" | "LocalBoxFuture", [output]) => futures(site, output, each),
        ("Pin", [pointer]) => futures(site, associated(boxed(pointer)?, &["Future"])?, each),
        ("Box", [Type::TraitObject(object)]) => {
            let iterators = iterators(associated(&object.bounds, ITERATORS)?, each);
            iterators.iter().map(|v| quote!(#name::new(#v))).collect()
        }
        _ => return None,
    })
}

fn own_values(
    site: &Site,
    name: &syn::Path,
    arguments: &[&Type],
    each: Each,
) -> Option<Vec<TokenStream>> {
    let names = Vec::from_iter(
        name.segments
            .iter()
            .map(|segment| segment.ident.to_string()),
    );
    let defined = match Vec::from_iter(names.iter().map(String::as_str))[..] {
        ["Self"] => site.self_type?,
        // `compat` knows the name, whatever it is an alias of.
        [.., "Result"] | ["std" | "core" | "alloc", ..] => return None,
        [owner, _] if owner != "Self" && owner.starts_with(char::is_uppercase) => return None,
        [.., last] => last,
        [] => return None,
    };
    match site.source.named_type(defined)? {
        NamedType::Enum(variants) => {
            let variants = variants
                .iter()
                .take(MAX_VARIANTS)
                .flat_map(|text| text.parse::<TokenStream>());
            Some(variants.map(|variant| quote!(#name::#variant)).collect())
        }
        NamedType::Alias { parameters, ty } if parameters.len() == arguments.len() => {
            let tokens = substituted(ty.parse().ok()?, parameters, arguments);
            let ty: Type = syn::parse2(tokens).ok()?;
            // `type Poll<T> = task::Poll<T>` is not its own alias.
            let is_namesake = crate::words(&pretty(&ty)).any(|word| word == defined);
            (!is_namesake).then(|| each(&ty))
        }
        NamedType::Alias { .. } => None,
    }
}

fn substituted(tokens: TokenStream, parameters: &[String], arguments: &[&Type]) -> TokenStream {
    let substitute = |token: TokenTree| match &token {
        TokenTree::Group(group) => {
            let content = substituted(group.stream(), parameters, arguments);
            Group::new(group.delimiter(), content).to_token_stream()
        }
        TokenTree::Ident(name) if let Some(at) = parameters.iter().position(|one| name == one) => {
            arguments[at].to_token_stream()
        }
        _ => token.into(),
    };
    tokens.into_iter().map(substitute).collect()
}

fn futures(site: &Site, output: &Type, each: Each) -> Vec<TokenStream> {
    let future = |v: TokenStream| match site.source.edition {
        Edition::E2015 => quote!(Box::pin(::std::future::ready(#v))),
        _ => quote!(Box::pin(async { #v })),
    };
    each(output).into_iter().map(future).collect()
}

pub fn iterators(item: &Type, each: Each) -> Vec<TokenStream> {
    let single = each(item)
        .into_iter()
        .map(|v| quote!(::std::iter::once(#v)));
    [quote!(::std::iter::empty())]
        .into_iter()
        .chain(single)
        .collect()
}

/// The bounds in `Box<dyn ..>`.
fn boxed(ty: &Type) -> Option<impl IntoIterator<Item = &TypeParamBound>> {
    let Type::Path(pointer) = ty else {
        return None;
    };
    let last = pointer
        .path
        .segments
        .last()
        .filter(|last| last.ident == "Box")?;
    match type_arguments(last).first()? {
        Type::TraitObject(object) => Some(&object.bounds),
        _ => None,
    }
}

/// The `T` of `Trait<Name = T>`, for the first bound that is one of `traits`.
pub fn associated<'a>(
    bounds: impl IntoIterator<Item = &'a TypeParamBound>,
    traits: &[&str],
) -> Option<&'a Type> {
    bounds.into_iter().find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else {
            return None;
        };
        let last = bound.path.segments.last()?;
        match generic_arguments(last).next()? {
            GenericArgument::AssocType(item) if traits.iter().any(|name| last.ident == name) => {
                Some(&item.ty)
            }
            _ => None,
        }
    })
}

pub fn generic_arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    let list = match &segment.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    };
    list.into_iter().flatten()
}

pub fn type_arguments(segment: &PathSegment) -> Vec<&Type> {
    let types = generic_arguments(segment).filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    types.collect()
}
