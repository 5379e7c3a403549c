//! What a test writes for the standard library's traits and types.

use super::{Gives, Holder, Import, Operation, Shape, Subject};

/// The traits whose methods are called by name, each under its module. The prelude's have none.
const METHOD_TRAITS: [(&str, &str); 5] = [
    (
        "",
        "Iterator DoubleEndedIterator ExactSizeIterator IntoIterator Extend AsRef AsMut Clone Default From Into Ord PartialOrd",
    ),
    ("convert::", "TryFrom TryInto"),
    ("iter::", "FromIterator Sum Product"),
    ("borrow::", "Borrow BorrowMut"),
    (
        "ops::",
        "Deref DerefMut Index IndexMut Neg Not Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr AddAssign \
         SubAssign MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign",
    ),
];

/// What calling a method of this trait needs, or None if it is not one of those.
pub fn imports_for(name: &str) -> Option<Vec<Import>> {
    let mut modules = METHOD_TRAITS.iter();
    let (module, _) = modules.find(|(_, names)| names.split(' ').any(|known| known == name))?;
    Some(Vec::from_iter(
        (!module.is_empty()).then(|| Import::Standard(format!("{module}{name}"))),
    ))
}

fn leaf(name: &str) -> Shape<String> {
    Shape::Leaf(name.to_owned())
}

fn imports(paths: &[&str]) -> Vec<Import> {
    paths
        .iter()
        .map(|path| Import::Standard((*path).to_owned()))
        .collect()
}

/// The uses of a trait that are not a call of its method. `base` has the type as its subject,
/// `other` is the trait's argument, and `body` the text of the `impl`.
pub fn uses_of(
    name: &str,
    base: &Operation,
    own: &Shape<String>,
    other: Option<Shape<String>>,
    body: &str,
) -> Vec<Operation> {
    let operation = |name: &str, template: &str, parameters: &[&Shape<String>]| Operation {
        name: name.to_owned(),
        template: template.to_owned(),
        parameters: parameters.iter().copied().cloned().collect(),
        ..base.clone()
    };
    let receiver = |shape: &Shape<String>| Holder::Receiver { is_mutable: false }.of(shape.clone());
    let borrowed = Holder::Reference { is_mutable: false }.of(own.clone());
    match name {
        "FromStr" => vec![Operation {
            gives: Gives::Result,
            ..operation("parse", "$0.parse::<%>()", &[&leaf("&'static str")])
        }],
        "PartialEq" => vec![operation(
            "eq",
            "$0 == $1",
            &[own, other.as_ref().unwrap_or(own)],
        )],
        "Hash" => vec![Operation {
            setup: "let state = RandomState::new();",
            imports: imports(&["collections::hash_map::RandomState", "hash::BuildHasher"]),
            ..operation(
                "hash",
                "state.hash_one($0) == state.hash_one($1)",
                &[own, own],
            )
        }],
        "Iterator" => vec![operation("collect", "$0.collect::<Vec<_>>()", &[own])],
        "Display" | "Debug" => {
            let mark = if name == "Debug" { "?" } else { "" };
            let options = [
                ("^width$", ["width", "pad"]),
                (">width$", ["width", "pad"]),
                (".width$", ["precision"; 2]),
                ("#", ["alternate"; 2]),
            ];
            let used = options
                .iter()
                .filter(|(_, signs)| signs.iter().any(|sign| body.contains(sign)));
            used.map(|(option, _)| match option.contains('$') {
                true => {
                    let template = format!("format!(\"{{:{option}{mark}}}\", $0, width = $1)");
                    operation("format", &template, &[&receiver(own), &leaf("usize")])
                }
                false => operation(
                    "format",
                    &format!("format!(\"{{:#{mark}}}\", $0)"),
                    &[&receiver(own)],
                ),
            })
            .collect()
        }
        // These come of `derive`. A written `impl` has methods to go by.
        "Default" if body.is_empty() => vec![operation("default", "@::default()", &[])],
        "Clone" if body.is_empty() => vec![operation("clone", "$0.clone()", &[&receiver(own)])],
        "Ord" if body.is_empty() => {
            vec![operation("cmp", "$0.cmp($1)", &[&receiver(own), &borrowed])]
        }
        _ => Vec::new(),
    }
}

/// Values of the standard library's types that functions often take.
pub fn makers() -> Vec<Operation> {
    let maker = |kind: &str, template: &str, leaves: &[&str]| Operation {
        template: template.to_owned(),
        subject: match kind {
            "" => Subject::None,
            _ => Subject::Type(format!("std::{kind}")),
        },
        parameters: leaves.iter().map(|name| leaf(name)).collect(),
        is_standard: true,
        ..Operation::default()
    };
    let time = |template, leaves| Operation {
        imports: imports(&["time::UNIX_EPOCH"]),
        ..maker("time::Duration", template, leaves)
    };
    vec![
        maker("time::Duration", "@::new($0, $1)", &["u64", "u32"]),
        maker("time::Duration", "@::from_secs($0)", &["u64"]),
        time("UNIX_EPOCH + @::from_secs($0)", &["u64"]),
        // Windows cannot tell finer times apart.
        time("UNIX_EPOCH + @::from_micros($0)", &["u64"]),
        maker("", "$0..$1", &["usize", "usize"]),
        maker("", "$0..=$1", &["usize", "usize"]),
        Operation {
            imports: imports(&["borrow::Cow"]),
            ..maker("", "Cow::Borrowed($0)", &["&'static str"])
        },
    ]
}
