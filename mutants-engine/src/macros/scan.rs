//! The Rust among tokens whose grammar is not known.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{BinOp, Block, Expr, Item, Signature, Stmt, Token};

use super::rule::{marks_a_test, predicate_of};
use super::template::{is_punct, is_word};

/// An item, a statement, or an expression, which is a statement with no `;`.
pub struct Piece {
    pub stmt: Stmt,
    /// The predicates of the `cfg`s that stand before the brackets around it.
    pub cfgs: Vec<String>,
    /// Of the function whose body a macro makes of this block. Its positions mean nothing.
    pub signature: Option<Signature>,
    /// Text inserted in it could change what the macro makes of it.
    pub is_sensitive: bool,
    /// The macro only returns it from a function, which settles its type.
    pub is_result: bool,
}

#[derive(Default)]
pub struct Scan {
    pub pieces: Vec<Piece>,
    /// Some words were passed over.
    pub has_gaps: bool,
    cfgs: Vec<String>,
}

/// What the last token lets follow.
#[derive(Clone, Copy, PartialEq)]
enum Lead {
    /// The start, `,`, `;`, `:` or `=`.
    Value,
    If,
    Arrow,
    Other,
}

impl Scan {
    pub fn add(&mut self, stmt: Stmt) {
        self.pieces.push(Piece {
            stmt,
            cfgs: self.cfgs.clone(),
            signature: None,
            is_sensitive: false,
            is_result: false,
        });
    }

    /// All as statements or items if it can be, and otherwise each part that is Rust.
    pub fn read(&mut self, tokens: TokenStream) {
        match Block::parse_within.parse2(tokens.clone()) {
            Ok(statements) => statements.into_iter().for_each(|stmt| self.add(stmt)),
            Err(_) => {
                self.has_gaps |= (|input: ParseStream| self.parts(input))
                    .parse2(tokens)
                    .is_err()
            }
        }
    }

    fn parts(&mut self, input: ParseStream) -> syn::Result<()> {
        let (mut lead, mut is_test) = (Lead::Value, false);
        // The `cfg`s of the next braces, and those of the branches before their `else`.
        let (mut chosen, mut passed) = (Vec::new(), Vec::new());
        while !input.is_empty() {
            if let Some(item) = attempt(input, |item, _| !matches!(item, Item::Verbatim(_))) {
                self.add(Stmt::Item(item));
                lead = Lead::Value;
            } else if input.peek(Token![#]) && input.peek2(syn::token::Bracket) {
                input.parse::<Token![#]>()?;
                let attribute: Group = input.parse()?;
                is_test |= marks_a_test(&attribute);
                chosen.extend(predicate_of(&attribute));
                lead = Lead::Other;
            } else if lead != Lead::Other && !is_test && self.expression(input, lead) {
                lead = Lead::Other;
            } else if input.peek(syn::token::Brace) {
                let (group, outer) = (input.parse::<Group>()?, self.cfgs.len());
                (self.cfgs).extend(passed.iter().map(|earlier| format!("not({earlier})")));
                self.cfgs.extend(chosen.iter().cloned());
                if !std::mem::take(&mut is_test) {
                    self.read(group.stream());
                }
                self.cfgs.truncate(outer);
                passed.append(&mut chosen);
                passed.retain(|_| input.peek(Token![else]));
                lead = Lead::Value;
            } else {
                if input.peek(Token![;]) || input.peek(Token![,]) {
                    chosen.clear();
                }
                lead = self.pass(input, is_test)?;
            }
        }
        Ok(())
    }

    /// Tells whether one was taken.
    fn expression(&mut self, input: ParseStream, lead: Lead) -> bool {
        let stands_alone = |expr: &Expr, rest: ParseStream| {
            let is_ended = rest.is_empty() || rest.peek(Token![,]) || rest.peek(Token![;]);
            let is_arm = lead == Lead::Arrow && matches!(expr, Expr::Block(_));
            (is_ended || is_arm || rest.peek(Token![=>])) && !looks_like_a_type(expr)
        };
        match attempt(input, stands_alone) {
            None => return false,
            // On the left is a pattern, as in `select!`, or a type, as in `lazy_static!`.
            Some(Expr::Assign(assignment)) if lead != Lead::Arrow => {
                self.add(Stmt::Expr(*assignment.right, None));
            }
            Some(_) if input.peek(Token![=>]) && lead != Lead::If => {}
            Some(expr) => self.add(Stmt::Expr(expr, None)),
        }
        true
    }

    /// Passes over one token, as rustc counts them.
    fn pass(&mut self, input: ParseStream, is_test: bool) -> syn::Result<Lead> {
        if input.parse::<Option<Token![=>]>>()?.is_some() {
            return Ok(Lead::Arrow);
        }
        Ok(match input.parse()? {
            TokenTree::Group(group) if group.delimiter() != Delimiter::None && !is_test => {
                (|inner: ParseStream| self.parts(inner)).parse2(group.stream())?;
                Lead::Other
            }
            token if is_word(&token, "if") => Lead::If,
            TokenTree::Punct(punct)
                if punct.spacing() == Spacing::Joint
                    && ":=!".contains(punct.as_char())
                    && (input.peek(Token![:]) || input.peek(Token![=])) =>
            {
                input.parse::<TokenTree>()?;
                Lead::Other
            }
            token if is_punct(&token, ",;:=") => Lead::Value,
            token => {
                self.has_gaps |= matches!(&token, TokenTree::Ident(word) if word != "else");
                Lead::Other
            }
        })
    }
}

/// Consumes a `T` only if `accept` likes it and what follows it.
fn attempt<T: Parse>(input: ParseStream, accept: impl Fn(&T, ParseStream) -> bool) -> Option<T> {
    let ahead = input.fork();
    let found = ahead.parse().ok().filter(|found| accept(found, &ahead))?;
    input.advance_to(&ahead);
    Some(found)
}

/// The start of `HashMap<K, V>`, or bounds such as `Send + Sync`.
fn looks_like_a_type(expr: &Expr) -> bool {
    let Expr::Binary(binary) = expr else {
        return false;
    };
    let is_type_name =
        |name: String| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    matches!(binary.op, BinOp::Lt(_) | BinOp::Add(_))
        && match &*binary.left {
            Expr::Path(left) => {
                (left.path.segments.last()).is_some_and(|last| is_type_name(last.ident.to_string()))
            }
            other => looks_like_a_type(other),
        }
}
