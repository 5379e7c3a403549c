//! Code that asks, while a baseline is recorded, whether the mutants of a condition would answer
//! otherwise. A test in which one never does would run just the same under it.
//!
//! That holds only if neither form has an effect or can panic. Their syntax is checked here, and
//! the types of their operands when the code runs.

use std::collections::BTreeSet;
use std::fmt::Write;

use syn::{BinOp, Expr, UnOp};

use super::{RUNTIME, flattened};
use crate::expr_range;

/// Longer conditions are seldom plain, and their copies are slow to compile.
const LONGEST: usize = 120;
/// Methods that only look, if they are the standard library's.
const QUESTIONS: [&str; 9] = [
    "is_empty",
    "is_some",
    "is_none",
    "is_ok",
    "is_err",
    "is_nan",
    "is_finite",
    "is_infinite",
    "is_whitespace",
];

/// Which conditions are watched, by what they read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Watching {
    #[default]
    Nothing,
    Variables,
    /// Fields of `self` too. Reading one once more must not run a `Deref` of the project's.
    AlsoFields,
}

/// A mutant at the condition.
pub struct Watched {
    pub slot: u32,
    pub copy: String,
    /// Of the tag that holds the copy.
    pub call: String,
}

#[derive(Default)]
struct Reading {
    watching: Watching,
    /// Calls of the runtime that tell whether each operand is plain.
    checks: BTreeSet<String>,
    /// It is a condition for certain, which `!bits` is not.
    is_condition: bool,
}

/// A statement to put before the switch. Empty if nothing is plain.
pub fn statement(original: &str, mutants: Vec<Watched>, watching: Watching) -> String {
    let original = (original.len() <= LONGEST).then(|| flattened(original));
    let original = original.as_deref().unwrap_or_default();
    let Some(mut all) = Reading::of(original, watching) else {
        return String::new();
    };
    let (mut slots, mut notes) = (Vec::new(), String::new());
    for Watched { slot, copy, call } in mutants {
        if let Some(own) = Reading::of(&copy, watching).filter(|_| !is_opposite(original, &copy)) {
            all.checks.extend(own.checks);
            all.is_condition |= own.is_condition;
            slots.push(slot);
            // Should it be no `bool`, the error must not seem to be the copy's own.
            let is_same = format!("__plain && {{ let __own = {call}; __usual == __own }}");
            let _ = write!(
                notes,
                "{RUNTIME}::watch::note({slot}, __began, {is_same}); "
            );
        }
    }
    if slots.is_empty() || !all.is_condition || all.checks.is_empty() {
        return String::new();
    }
    let checks = Vec::from_iter(all.checks).join(" && ");
    // Only a recording arms all of a function's mutants.
    format!(
        "if __on == !0 {{ if let {RUNTIME}::watch::Some(__began) = {RUNTIME}::watch::begin(&{slots:?}) {{ \
         #[allow(static_mut_refs)] let __plain = {checks}; \
         let __usual = __plain && ({original}); {notes}}} }}"
    )
}

/// Such a mutant always differs.
fn is_opposite(original: &str, copy: &str) -> bool {
    let negates = |one: &str, other: &str| {
        let inner = one.strip_prefix('!');
        inner.is_some_and(|inner| inner == other || inner == format!("({other})"))
    };
    negates(original, copy) || negates(copy, original)
}

impl Reading {
    fn of(text: &str, watching: Watching) -> Option<Self> {
        let expr = (text.len() <= LONGEST).then(|| syn::parse_str(text).ok())??;
        let mut reading = Self {
            watching,
            ..Self::default()
        };
        reading.condition(text, &expr).map(|()| reading)
    }

    fn condition(&mut self, text: &str, expr: &Expr) -> Option<()> {
        use BinOp::{And, Eq, Ge, Gt, Le, Lt, Ne, Or};
        match expr {
            Expr::Paren(inner) => return self.condition(text, &inner.expr),
            Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => {
                return self.condition(text, &not.expr);
            }
            Expr::Binary(both) if matches!(both.op, And(_) | Or(_)) => {
                self.condition(text, &both.left)?;
                self.condition(text, &both.right)?;
            }
            Expr::Binary(both)
                if matches!(both.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_)) =>
            {
                self.operand(text, &both.left)?;
                self.operand(text, &both.right)?;
            }
            Expr::MethodCall(call)
                if call.args.is_empty() && is_question(&call.method.to_string()) =>
            {
                self.place(text, &call.receiver, "is_standard")?;
            }
            Expr::Lit(literal) if matches!(literal.lit, syn::Lit::Bool(_)) => {}
            _ => return self.place(text, expr, "is_value"),
        }
        self.is_condition = true;
        Some(())
    }

    fn operand(&mut self, text: &str, expr: &Expr) -> Option<()> {
        match expr {
            Expr::Lit(_) => Some(()),
            Expr::Paren(inner) => self.operand(text, &inner.expr),
            Expr::Unary(minus)
                if matches!((minus.op, &*minus.expr), (UnOp::Neg(_), Expr::Lit(_))) =>
            {
                Some(())
            }
            Expr::MethodCall(call) if call.args.is_empty() && call.method == "len" => {
                self.place(text, &call.receiver, "is_standard")
            }
            _ => self.place(text, expr, "is_value"),
        }
    }

    /// A field of anything but `self` may lie behind a `Deref` that we cannot see.
    fn place(&mut self, text: &str, expr: &Expr, check: &str) -> Option<()> {
        let is_self = |base: &Expr| matches!(base, Expr::Path(it) if it.path.is_ident("self"));
        match expr {
            Expr::Unary(star) if matches!(star.op, UnOp::Deref(_)) => {
                return self.place(text, &star.expr, check);
            }
            Expr::Field(field) if self.watching == Watching::AlsoFields && is_self(&field.base) => {
            }
            // A variant such as `None` has no type by itself.
            Expr::Path(name) if !is_variant(&name.path.segments.last()?.ident.to_string()) => {}
            _ => return None,
        }
        let place = &text[expr_range(expr)];
        (self.checks).insert(format!("{RUNTIME}::watch::{check}(&{place})"));
        Some(())
    }
}

fn is_question(method: &str) -> bool {
    QUESTIONS.contains(&method) || method.starts_with("is_ascii")
}

fn is_variant(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_watched(original: &str, copy: &str) -> bool {
        let (copy, call) = (copy.to_owned(), String::new());
        !statement(
            original,
            vec![Watched {
                slot: 1,
                copy,
                call,
            }],
            Watching::AlsoFields,
        )
        .is_empty()
    }

    #[test]
    fn only_a_condition_that_cannot_do_anything_is_watched() {
        for plain in [
            "a < -1",
            "!x.is_finite()",
            "*p == b'a' || self.at >= v.len()",
            "flag",
        ] {
            assert!(is_watched(plain, "false"), "{plain}");
        }
        let doubtful = [
            "a + 1 < b",
            "v[0] > 0",
            "a.b == 1",
            "f(a)",
            "it.next().is_none()",
        ];
        for text in doubtful
            .into_iter()
            .chain(["a == None", "a < -b", "let Some(a) = b"])
        {
            assert!(
                !is_watched(text, "false") && !is_watched("a < b", text),
                "{text}"
            );
        }
        assert!(!is_watched("!bits", "!more") && !is_watched("a < b", "!(a < b)"));
    }
}
