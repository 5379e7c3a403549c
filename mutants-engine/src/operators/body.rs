//! A function's body replaced by values of its return type.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericArgument, PathArguments, PathSegment, ReturnType, Type, TypeParamBound};

use super::{Operator, Preset};
use crate::Extent;
use crate::pretty::pretty;
use crate::site::{Edit, Node, Site};

/// Values multiply with each field of a tuple and each layer of a generic type.
const MAX_VALUES: usize = 4096;
/// Below this many layers of a type, the only value is the default.
const MAX_LAYERS: usize = 12;
const UNSIGNED: &[&str] = &["u8", "u16", "u32", "u64", "u128", "usize"];
const SIGNED: &[&str] = &["i8", "i16", "i32", "i64", "i128", "isize"];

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

fn propose(site: &Site) -> Option<Vec<Edit>> {
    let Node::Body(signature, block) = site.node() else {
        return None;
    };
    let statements = &block.stmts;
    let bytes = statements.first()?.bytes().start..statements.last()?.bytes().end;
    let errors = Vec::from_iter(site.error_values.iter().flat_map(|text| text.parse()));
    let (returns, values) = match &signature.output {
        ReturnType::Default => (String::new(), vec![quote!(())]),
        output @ ReturnType::Type(_, ty) => {
            (format!(" {}", pretty(output)), values(ty, &errors, 0))
        }
    };
    let present = pretty(&quote!(#(#statements)*));
    let others = values.iter().map(pretty).filter(|value| *value != present);
    // The survey puts the function's name in front.
    let edit = |new: String| Edit::new(bytes.clone(), new.clone(), format!("{returns} with {new}"));
    Some(others.map(edit).collect())
}

fn values(ty: &Type, errors: &[TokenStream], layer: usize) -> Vec<TokenStream> {
    let each = |ty: &Type| values(ty, errors, layer + 1).into_iter().take(MAX_VALUES);
    let leaked_slice = |element: &Type| {
        let filled = each(element).map(|v| quote!(Vec::leak(vec![#v])));
        std::iter::once(quote!(Vec::leak(Vec::new())))
            .chain(filled)
            .collect()
    };
    match ty {
        _ if layer > MAX_LAYERS => vec![quote!(Default::default())],
        Type::Path(named) => named_values(&named.path, errors, layer),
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
        Type::ImplTrait(opaque) => match opaque.bounds.iter().find_map(iterator_item) {
            Some(item) => std::iter::once(quote!(::std::iter::empty()))
                .chain(each(item).map(|v| quote!(::std::iter::once(#v))))
                .collect(),
            None => vec![],
        },
        Type::Never(_) => vec![],
        _ => vec![quote!(Default::default())],
    }
}

fn named_values(path: &syn::Path, errors: &[TokenStream], layer: usize) -> Vec<TokenStream> {
    let each = |ty: &Type| values(ty, errors, layer + 1).into_iter().take(MAX_VALUES);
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
            ok.chain(errors.iter().map(|error| quote!(Err(#error))))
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

fn generic_arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    let list = match &segment.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    };
    list.into_iter().flatten()
}

fn type_arguments(segment: &PathSegment) -> Vec<&Type> {
    let types = generic_arguments(segment).filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    types.collect()
}

pub(crate) fn iterator_item(bound: &TypeParamBound) -> Option<&Type> {
    let TypeParamBound::Trait(bound) = bound else {
        return None;
    };
    let segment = bound
        .path
        .segments
        .last()
        .filter(|last| last.ident == "Iterator")?;
    match generic_arguments(segment).next()? {
        GenericArgument::AssocType(item) if item.ident == "Item" => Some(&item.ty),
        _ => None,
    }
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
