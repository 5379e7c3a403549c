//! Conditions as formulas over integers. What is not understood stays an unknown.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

use syn::{BinOp, Expr, Lit, UnOp};

use crate::tree::text_of;

/// Reading it has no effect and cannot fail, if its checks compile.
#[derive(Clone, Debug)]
pub struct Term {
    pub text: String,
    /// The variable or constant that it starts from.
    pub root: String,
    /// Nothing can change it while that name means the same.
    pub is_stable: bool,
    pub checks: Vec<String>,
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Term(Term),
    /// It means the same in every integer type that it compiles for.
    Number(i64),
}

#[derive(Clone, Debug)]
pub enum Formula {
    Constant(bool),
    /// Whether it holds for less, for equal and for greater.
    Comparison(Operand, [bool; 3], Operand),
    Not(Box<Formula>),
    Both(Box<Formula>, Box<Formula>),
    Either(Box<Formula>, Box<Formula>),
    /// By its text.
    Unknown(String),
}

/// What is known of a name.
#[derive(Clone, Debug, Default)]
pub struct Binding {
    pub is_mutable: bool,
    /// For a parameter: the path of its type, and whether it is behind a shared reference.
    pub declared: Option<(String, bool)>,
}

/// The variables at one place. None stands for a name that a macro or an item may have taken.
#[derive(Clone, Default)]
pub struct Scope(pub HashMap<String, Option<Binding>>);

pub fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

pub fn without_parentheses(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => without_parentheses(&inner.expr),
        _ => expr,
    }
}

pub fn holds(truths: [bool; 3], order: Ordering) -> bool {
    truths[(order as i8 + 1) as usize]
}

fn truths(operator: &BinOp) -> Option<[bool; 3]> {
    Some(match operator {
        BinOp::Lt(_) => [true, false, false],
        BinOp::Le(_) => [true, true, false],
        BinOp::Eq(_) => [false, true, false],
        BinOp::Ne(_) => [true, false, true],
        BinOp::Ge(_) => [false, true, true],
        BinOp::Gt(_) => [false, false, true],
        _ => return None,
    })
}

impl Scope {
    pub fn formula(&self, expr: &Expr) -> Formula {
        let unknown = || Formula::Unknown(text_of(without_parentheses(expr)));
        let inner = |expr: &Expr| Box::new(self.formula(expr));
        match without_parentheses(expr) {
            Expr::Lit(syn::ExprLit {
                lit: Lit::Bool(value),
                ..
            }) => Formula::Constant(value.value),
            // `!` on a value of unknown type may be the user's own.
            Expr::Unary(syn::ExprUnary {
                op: UnOp::Not(_),
                expr,
                ..
            }) => match self.formula(expr) {
                Formula::Unknown(_) => unknown(),
                formula => Formula::Not(Box::new(formula)),
            },
            Expr::Binary(binary) => match (&binary.op, truths(&binary.op)) {
                (BinOp::And(_), _) => Formula::Both(inner(&binary.left), inner(&binary.right)),
                (BinOp::Or(_), _) => Formula::Either(inner(&binary.left), inner(&binary.right)),
                (_, Some(truths)) => match (
                    self.operand(&binary.left, &binary.right),
                    self.operand(&binary.right, &binary.left),
                ) {
                    (Some(left), Some(right)) => Formula::Comparison(left, truths, right),
                    _ => unknown(),
                },
                _ => unknown(),
            },
            _ => unknown(),
        }
    }

    /// `other` is what it is compared with, which gives a literal its type.
    pub fn operand(&self, expr: &Expr, other: &Expr) -> Option<Operand> {
        let Expr::Lit(literal) = without_parentheses(expr) else {
            return self.term(without_parentheses(expr)).map(Operand::Term);
        };
        Some(match &literal.lit {
            Lit::Char(c) => Operand::Number(u32::from(c.value()).into()),
            Lit::Byte(byte) => Operand::Number(byte.value().into()),
            Lit::Int(number) => match number.base10_parse::<i8>() {
                Ok(small) if number.suffix().is_empty() => Operand::Number(small.into()),
                // Where a lint allows it, a literal wraps round in a type that is too small.
                _ if !number.suffix().starts_with('f') => Operand::Term(Term {
                    text: format!("{number} beside {}", text_of(other)),
                    root: String::new(),
                    is_stable: true,
                    checks: Vec::new(),
                }),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn variable(&self, expr: &Expr) -> Option<(String, &Binding)> {
        let Expr::Path(path) = expr else { return None };
        let name = path
            .path
            .get_ident()
            .filter(|_| path.qself.is_none())?
            .to_string();
        let binding = self.0.get(&name)?.as_ref()?;
        Some((name, binding))
    }

    pub fn term(&self, expr: &Expr) -> Option<Term> {
        let text = text_of(expr).replace(' ', "");
        let mut checks = vec![format!("__runtime::search::integer(&{text}); ")];
        let (root, is_stable) = match expr {
            Expr::Path(path) => match (
                self.variable(expr),
                path.path.segments.last()?.ident.to_string(),
            ) {
                (Some((name, binding)), _) => (name, !binding.is_mutable),
                // A constant, or a static that only `unsafe` code could change.
                (None, name)
                    if name == name.to_uppercase()
                        && !self.0.contains_key(&name)
                        && path.qself.is_none() =>
                {
                    (path.path.segments.first()?.ident.to_string(), true)
                }
                _ => return None,
            },
            // The pattern compiles only if the type has the field itself, so no `Deref` runs.
            Expr::Field(field) => {
                let (name, binding) = self.variable(&field.base)?;
                let (kind, is_shared) = binding.declared.as_ref()?;
                checks.push(format!(
                    "let {kind} {{ {}: _, .. }} = &{name}; ",
                    text_of(&field.member)
                ));
                (name, *is_shared && !binding.is_mutable)
            }
            Expr::MethodCall(call) if call.method == "len" && call.args.is_empty() => {
                let (name, binding) = self.variable(&call.receiver)?;
                checks.push(format!("__runtime::search::sequence(&{name}); "));
                (name, !binding.is_mutable)
            }
            _ => return None,
        };
        Some(Term {
            text,
            root,
            is_stable,
            checks,
        })
    }
}

impl Formula {
    /// Its comparisons and unknowns, from left to right.
    pub fn atoms(&self) -> Vec<&Self> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Not(inner) => inner.atoms(),
            Self::Both(left, right) | Self::Either(left, right) => {
                [left.atoms(), right.atoms()].concat()
            }
            _ => vec![self],
        }
    }

    pub fn operands(&self) -> Vec<[&Operand; 2]> {
        let comparisons = self.atoms().into_iter().filter_map(|atom| match atom {
            Self::Comparison(left, _, right) => Some([left, right]),
            _ => None,
        });
        comparisons.collect()
    }

    pub fn terms(&self) -> Vec<Term> {
        let terms = self
            .operands()
            .into_iter()
            .flatten()
            .filter_map(|operand| match operand {
                Operand::Term(term) => Some(term.clone()),
                Operand::Number(_) => None,
            });
        terms.collect()
    }

    /// The terms that are compared with each other.
    pub fn pairs(&self) -> Vec<BTreeSet<&str>> {
        let pairs = self.operands().into_iter().filter_map(|pair| match pair {
            [Operand::Term(left), Operand::Term(right)] => {
                Some([left.text.as_str(), right.text.as_str()].into())
            }
            _ => None,
        });
        pairs.collect()
    }

    pub fn unknowns(&self) -> Vec<&str> {
        let texts = self.atoms().into_iter().filter_map(|atom| match atom {
            Self::Unknown(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }
}
