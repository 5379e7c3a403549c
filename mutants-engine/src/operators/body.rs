//! A function's body replaced by values of its return type.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{ReturnType, Signature, Stmt, Type};

use super::fitted::{self, associated, generic_arguments, type_arguments};
use super::{Operator, Preset};
use crate::Extent;
use crate::constant::is_constant;
use crate::pretty::pretty;
use crate::site::{Edit, Node, Site, has_braces};

/// Values multiply with each field of a tuple and each layer of a generic type.
const MAX_VALUES: usize = 4096;
/// Below this many layers of a type, the only value is the default.
const MAX_LAYERS: usize = 12;
pub(crate) const UNSIGNED: &[&str] = &["u8", "u16", "u32", "u64", "u128", "usize"];
pub(crate) const SIGNED: &[&str] = &["i8", "i16", "i32", "i64", "i128", "isize"];

pub static BODY: Operator = Operator {
    name: "body",
    preset: Preset::Compat,
    summary: "A function's body replaced by a value of its return type",
    example: (
        "fn f(a: u8) -> bool { a > 0 }",
        "fn f(a: u8) -> bool { true }",
    ),
    propose,
};

/// What the values of a type depend on.
#[derive(Clone, Copy)]
struct Choices<'a> {
    errors: &'a [TokenStream],
    /// Given where values are to be fitted to more types than `compat` knows.
    fitted_to: Option<&'a Site<'a>>,
}

fn propose(site: &Site) -> Option<Vec<Edit>> {
    let Node::Body(signature, block) = site.node() else {
        return None;
    };
    let statements = &block.stmts;
    let bytes = statements.first()?.bytes().start..statements.last()?.bytes().end;
    let errors = &Vec::from_iter(site.error_values.iter().flat_map(|text| text.parse()));
    let spelled = |fitted_to| match &signature.output {
        ReturnType::Default => vec!["()".to_owned()],
        ReturnType::Type(_, ty) => Vec::from_iter(
            values(ty, Choices { errors, fitted_to }, 0)
                .iter()
                .map(pretty),
        ),
    };
    let (usual, present) = (spelled(None), pretty(&quote!(#(#statements)*)));
    // The survey puts the function's name in front.
    let returns = format!(" {} ", pretty(&signature.output)).replace("  ", " ");
    let edit = |value: &String| {
        let is_bare = !has_braces(site.source.text, block);
        let new = if is_bare {
            format!("{{ {value} }}")
        } else {
            value.clone()
        };
        Edit::new(bytes.clone(), new, format!("{returns}with {value}"))
    };
    let mut edits = Vec::from_iter(usual.iter().filter(|value| **value != present).map(edit));
    if site.source.definitions().is_some() {
        // `Self::Red` is `Colour::Red`.
        let is_present = |value: &str| {
            matches!(&statements[..], [Stmt::Expr(only, None)] if is_constant(only))
                && value.rsplit("::").next() == present.rsplit("::").next()
        };
        let usual: HashSet<&String> = usual.iter().collect();
        let mut more = spelled(Some(site));
        more.extend(unchanged_argument(site, signature).filter(|name| *name != present));
        more.retain(|value| !usual.contains(value) && !is_present(value));
        edits.extend(more.iter().map(|value| edit(value).extended()));
    }
    Some(edits)
}

/// A `const fn` cannot give `Default::default()`, so one that takes `self` and returns `Self` gives `self`.
fn unchanged_argument(site: &Site, signature: &Signature) -> Option<String> {
    let receiver = signature.receiver()?;
    let is_same_type = pretty(receiver) == "self" && pretty(&signature.output) == "-> Self";
    // It may be a macro's variable.
    let written = site
        .source
        .text
        .get(receiver.bytes())
        .filter(|text| text.starts_with('$'));
    (is_same_type && signature.constness.is_some()).then(|| written.unwrap_or("self").to_owned())
}

fn values(ty: &Type, choices: Choices, layer: usize) -> Vec<TokenStream> {
    let each = |ty: &Type| values(ty, choices, layer + 1).into_iter().take(MAX_VALUES);
    let leaked_slice = |element: &Type| {
        let filled = each(element).map(|v| quote!(Vec::leak(vec![#v])));
        std::iter::once(quote!(Vec::leak(Vec::new())))
            .chain(filled)
            .collect()
    };
    match ty {
        _ if layer > MAX_LAYERS => vec![quote!(Default::default())],
        _ if let Some(site) = choices.fitted_to
            && let Some(values) = fitted::values(site, ty, &|ty| each(ty).collect()) =>
        {
            values
        }
        Type::Path(named) => named_values(&named.path, choices, layer),
        Type::Array(array) => {
            let length = &array.len;
            each(&array.elem).map(|v| quote!([#v; #length])).collect()
        }
        Type::Slice(slice) => leaked_slice(&slice.elem),
        Type::Reference(reference) => match &*reference.elem {
            Type::Slice(slice) => leaked_slice(&slice.elem),
            Type::Path(named) if named.path.is_ident("str") && reference.mutability.is_none() => {
                each(&reference.elem).collect()
            }
            other => each(other)
                .map(|v| quote!(Box::leak(Box::new(#v))))
                .collect(),
        },
        Type::Tuple(tuple) => {
            let rows = product(tuple.elems.iter().map(|field| each(field).collect()));
            rows.iter().map(|row| quote!((#(#row),*))).collect()
        }
        Type::ImplTrait(opaque) => associated(&opaque.bounds, &["Iterator"])
            .map_or(vec![], |item| {
                fitted::iterators(item, &|ty| each(ty).collect())
            }),
        Type::Never(_) => vec![],
        _ => vec![quote!(Default::default())],
    }
}

fn named_values(path: &syn::Path, choices: Choices, layer: usize) -> Vec<TokenStream> {
    let each = |ty: &Type| values(ty, choices, layer + 1).into_iter().take(MAX_VALUES);
    let with = |first: TokenStream, rest: Vec<TokenStream>| [vec![first], rest].concat();
    let Some(last) = path.segments.last() else {
        return vec![];
    };
    let (name, types) = (&last.ident, type_arguments(last));
    let spelled = name.to_string();
    match path.get_ident().map(|_| spelled.as_str()) {
        Some("bool") => return vec![quote!(true), quote!(false)],
        Some("String") => return vec![quote!(String::new()), quote!("xyzzy".into())],
        Some("str") => return vec![quote!(""), quote!("xyzzy")],
        Some(number) if UNSIGNED.contains(&number) => return vec![quote!(0), quote!(1)],
        Some(number) if SIGNED.contains(&number) => {
            return vec![quote!(0), quote!(1), quote!(-1)];
        }
        Some("f32" | "f64") => return vec![quote!(0.0), quote!(1.0), quote!(-1.0)],
        _ => {}
    }
    if let Some(values) = non_zero_values(&spelled, &types) {
        return values;
    }
    // With a lifetime or a constant among its arguments, it is not the standard library's type.
    let is_standard = generic_arguments(last).count() == types.len();
    match (spelled.as_str(), types.as_slice()) {
        ("Result", _) => {
            let ok = types
                .first()
                .map_or(vec![quote!(Default::default())], |ty| each(ty).collect());
            let ok = ok.iter().map(|v| quote!(Ok(#v)));
            ok.chain(choices.errors.iter().map(|error| quote!(Err(#error))))
                .collect()
        }
        ("HttpResponse", _) => vec![quote!(HttpResponse::Ok().finish())],
        ("Option", [ty, ..]) => with(quote!(None), each(ty).map(|v| quote!(Some(#v))).collect()),
        ("Vec", [ty, ..]) => with(quote!(vec![]), each(ty).map(|v| quote!(vec![#v])).collect()),
        ("Cow", [ty, ..]) => each(ty)
            .flat_map(|v| [quote!(Cow::Borrowed(#v)), quote!(Cow::Owned(#v.to_owned()))])
            .collect(),
        ("Box" | "Cell" | "RefCell" | "Arc" | "Rc" | "Mutex", [ty]) if is_standard => {
            each(ty).map(|v| quote!(#name::new(#v))).collect()
        }
        ("BinaryHeap" | "BTreeSet" | "HashSet" | "LinkedList" | "VecDeque", [ty])
            if is_standard =>
        {
            with(
                quote!(#name::new()),
                each(ty).map(|v| quote!(#name::from_iter([#v]))).collect(),
            )
        }
        ("BTreeMap" | "HashMap", [key, value]) if is_standard => {
            let entries = product([each(key).collect(), each(value).collect()]);
            let filled = entries
                .iter()
                .map(|entry| quote!(#name::from_iter([(#(#entry),*)])));
            with(quote!(#name::new()), filled.collect())
        }
        (_, [ty]) => {
            let forms = |v| {
                [
                    quote!(#name::from_iter([#v])),
                    quote!(#name::new(#v)),
                    quote!(#name::from(#v)),
                ]
            };
            with(quote!(#name::new()), each(ty).flat_map(forms).collect())
        }
        _ => vec![quote!(Default::default())],
    }
}

fn non_zero_values(name: &str, types: &[&Type]) -> Option<Vec<TokenStream>> {
    let suffix = name.strip_prefix("NonZero")?.to_lowercase();
    let is_unsigned = match types {
        [width, ..] if suffix.is_empty() => UNSIGNED.contains(&pretty(width).as_str()),
        _ if UNSIGNED.contains(&suffix.as_str()) => true,
        _ if SIGNED.contains(&suffix.as_str()) => false,
        _ => return None,
    };
    let mut values = vec![quote!(1.try_into().unwrap())];
    values.extend((!is_unsigned).then(|| quote!((-1).try_into().unwrap())));
    Some(values)
}

fn product(columns: impl IntoIterator<Item = Vec<TokenStream>>) -> Vec<Vec<TokenStream>> {
    columns.into_iter().fold(vec![vec![]], |rows, column| {
        let longer = rows.iter().flat_map(|row| {
            column
                .iter()
                .map(|v| [row.clone(), vec![v.clone()]].concat())
        });
        longer.take(MAX_VALUES).collect()
    })
}
