//! One probe while it is put together.
//!
//! Operands are *tapped*: copied as the original evaluates them, so that none is evaluated twice.

use syn::Expr;

use super::{Effects, Part, Question, Wrap};
use crate::anchor::is_place;
use crate::constant::is_constant;
use crate::expr_range;
use crate::pretty::brief;
use crate::weave::{RUNTIME, flattened};

pub struct Prober<'a> {
    pub text: &'a str,
    pub effects: &'a Effects<'a>,
    pub number: u32,
}

impl Prober<'_> {
    pub fn code(&self, expr: &Expr) -> &str {
        &self.text[expr_range(expr)]
    }
}

pub struct Draft<'a> {
    prober: &'a Prober<'a>,
    /// Operands may have effects, so none is evaluated that the original does not evaluate.
    is_guarded: bool,
    /// An operand that may have effects runs in one form and not in the other.
    is_doubtful: bool,
    /// Code that never runs. It is there for rustc to refuse.
    checks: String,
    /// Each with its variable and its operand.
    taps: Vec<(Wrap, String, String)>,
}

impl<'a> Draft<'a> {
    pub fn new(prober: &'a Prober<'a>, is_guarded: bool) -> Self {
        Self {
            prober,
            is_guarded,
            is_doubtful: false,
            checks: String::new(),
            taps: Vec::new(),
        }
    }

    /// None if it could matter whether `operand` is evaluated, and this draft assumes it does not.
    pub fn may_be_skipped(&mut self, operand: &Expr) -> Option<()> {
        let code = self.prober.code(operand);
        let is_name = code
            .chars()
            .all(|c| c.is_alphanumeric() || "_.*".contains(c));
        if is_name && !code.ends_with(".await") || is_constant(operand) {
            return Some(());
        }
        if self.is_guarded {
            self.is_doubtful = true;
            return Some(());
        }
        self.checks += &format!("if false {{ let _ = &({code}); }} ");
        self.prober.effects.is_harmless(code).then_some(())
    }

    /// Returns the variable that holds the operand once it has been evaluated.
    pub fn tap(&mut self, operand: &Expr) -> String {
        self.tap_with(operand, format!("{RUNTIME}::probe::keep("), "")
    }

    pub fn tap_place(&mut self, place: &Expr) -> String {
        self.tap_with(place, format!("*{RUNTIME}::probe::keep_place(&mut ("), ")")
    }

    fn tap_with(&mut self, operand: &Expr, open: String, close: &str) -> String {
        let name = format!("__tap_{}_{}", self.prober.number, self.taps.len());
        let close = format!("{close}, &mut {name})");
        let wrap = Wrap::new(expr_range(operand), open, close);
        let shown = brief(self.prober.code(operand));
        self.taps.push((wrap, name.clone(), shown));
        name
    }

    /// `old` and `form` are code for the two values, after the statements of `lead`.
    /// `plain` is the edited form as the user would write it.
    pub fn finish(
        self,
        expr: &Expr,
        lead: &str,
        old: &str,
        form: &str,
        plain: &str,
        comparison: Option<[String; 3]>,
    ) -> Part {
        let seen = format!("{RUNTIME}::digest::seen");
        let each = |text: &dyn Fn(&str) -> String| -> String {
            self.taps.iter().map(|(_, name, _)| text(name)).collect()
        };
        let declared = each(&|name| format!("let mut {name} = {RUNTIME}::probe::tap(); "));
        let operands = each(&|name| format!(", {seen}(&{name}).tapped()"));
        let doubt = if self.is_doubtful {
            "__visit.doubt();"
        } else {
            ""
        };
        let check = flattened(&format!(
            "|__old, __visit| {{ {doubt}{}{lead} match __visit.pair({old}, &({form})) {{ (__old, __new) => \
             __visit.compare({seen}(__old).digest(), {seen}(__new).digest(), \
             {seen}(__old).equals(__new), &[{seen}(__old).plain(), {seen}(__new).plain(){operands}]) }} }}",
            self.checks
        ));
        let site = format!("{RUNTIME}::probe::site({}, ", self.prober.number);
        let (open, close) = match (is_place(expr), declared.is_empty()) {
            (true, _) => (format!("(*{site}&("), format!("), {check}))")),
            // With no block around it, the expression's temporaries live as long as they did.
            (false, true) => (site, format!(", {check})")),
            (false, false) => (format!("({{ {declared}{site}"), format!(", {check}) }})")),
        };
        let question = Question::Values {
            old: brief(self.prober.code(expr)),
            new: brief(plain.trim()),
            comparison,
            operands: self.taps.iter().map(|(.., shown)| shown.clone()).collect(),
        };
        let taps = self.taps.into_iter().map(|(wrap, ..)| wrap);
        let outer = Wrap::new(expr_range(expr), open, close);
        Part::asking(question, [outer].into_iter().chain(taps).collect())
    }
}
