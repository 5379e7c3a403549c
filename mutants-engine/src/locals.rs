//! The variables that a pattern declares, and whether their types are settled there.

use syn::visit::Visit;
use syn::{Expr, Lit, Pat, Stmt};

use crate::Source;
use crate::constant::is_known;
use crate::pretty::{DOLLAR_IN_NAMES, pretty};
use crate::site::{Local, calls, is_comparison, is_lazy};

/// Unless the pattern states a type, `open_typed` says whether later uses settle it.
pub fn declared(pattern: &Pat, open_typed: bool) -> Vec<Local> {
    struct Names(Vec<String>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.0.push(binding.ident.to_string());
            syn::visit::visit_pat_ident(self, binding);
        }
        fn visit_expr(&mut self, _: &Expr) {}
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    let stated = match pattern {
        Pat::Type(typed) => Some((pretty(&typed.ty), matches!(*typed.pat, Pat::Ident(_)))),
        _ => None,
    };
    let local = |name| Local {
        name,
        is_set_once: false,
        is_known: false,
        open_typed: stated.as_ref().map_or(open_typed, |(ty, _)| {
            crate::site::words(ty).any(|w| w == "_")
        }),
        declared_type: stated
            .clone()
            .and_then(|(ty, is_whole)| is_whole.then_some(ty)),
    };
    names
        .0
        .into_iter()
        .filter(|name| {
            !name.starts_with(|first: char| first.is_uppercase() || first == DOLLAR_IN_NAMES)
        })
        .map(local)
        .collect()
}

/// The variables of a `let` with a value. `locals` are those in scope before it.
pub fn initialised(source: &Source, locals: &[Local], pattern: &Pat, value: &Expr) -> Vec<Local> {
    let is_known = is_known(locals, value) && !may_change(pattern);
    let all = declared(pattern, is_open_typed(source, locals, value));
    Vec::from_iter(all.into_iter().map(|local| Local { is_known, ..local }))
}

/// A variable with no value may get its one value here.
pub fn note_assignment(locals: &mut [Local], assignment: &syn::ExprAssign) {
    let (name, is_known) = (
        pretty(&assignment.left),
        is_known(locals, &assignment.right),
    );
    if let Some(local) = locals.iter_mut().rfind(|local| local.name == name) {
        local.is_known |= is_known && local.is_set_once;
    }
}

pub fn may_change(pattern: &Pat) -> bool {
    crate::words(&pretty(pattern)).any(|word| word == "mut")
}

/// The variables of a `let` with no value.
pub fn deferred(pattern: &Pat) -> impl Iterator<Item = Local> {
    let locals = declared(pattern, true).into_iter();
    let is_set_once = !may_change(pattern);
    locals.map(move |local| Local {
        open_typed: true,
        is_set_once,
        ..local
    })
}

/// Whether the expression alone may leave its type undecided. Erring towards yes costs only build time.
pub fn is_open_typed(source: &Source, locals: &[Local], expr: &Expr) -> bool {
    let open = |expr: &Expr| is_open_typed(source, locals, expr);
    let open_block = |block: &syn::Block| match block.stmts.last() {
        Some(Stmt::Expr(tail, None)) => open(tail),
        Some(Stmt::Expr(last, Some(_))) => {
            matches!(last, Expr::Return(_) | Expr::Break(_) | Expr::Continue(_))
        }
        Some(Stmt::Macro(_)) => true,
        _ => false,
    };
    match expr {
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(number) => number.suffix().is_empty(),
            Lit::Float(number) => number.suffix().is_empty(),
            _ => false,
        },
        Expr::Path(name) => name.path.get_ident().is_some_and(|name| {
            let local = locals.iter().rfind(|local| *name == local.name);
            name == "None" || local.is_some_and(|local| local.open_typed)
        }),
        Expr::Binary(e) => {
            !is_comparison(&e.op)
                && !is_lazy(&e.op)
                && open(&e.left)
                && (matches!(e.op, syn::BinOp::Shl(_) | syn::BinOp::Shr(_)) || open(&e.right))
        }
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Repeat(syn::ExprRepeat { expr, .. })
        | Expr::Try(syn::ExprTry { expr, .. }) => open(expr),
        Expr::Array(array) => array.elems.iter().all(open),
        Expr::Tuple(tuple) => tuple.elems.iter().any(open),
        Expr::Range(range) => range
            .start
            .iter()
            .chain(&range.end)
            .all(|bound| open(bound)),
        Expr::Block(inner) => open_block(&inner.block),
        Expr::If(e) => {
            open_block(&e.then_branch)
                && e.else_branch.as_ref().is_some_and(|(_, other)| open(other))
        }
        Expr::Match(e) => e.arms.iter().all(|arm| open(&arm.body)),
        Expr::Closure(closure) => closure
            .inputs
            .iter()
            .any(|input| !matches!(input, Pat::Type(_))),
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
        Expr::Macro(call) => match crate::macros::name(&call.mac).as_str() {
            "vec" => source
                .arguments
                .get(&call.mac)
                .and_then(<[Expr]>::first)
                .is_none_or(open),
            "format" | "matches" | "write" | "writeln" => false,
            _ => true,
        },
        Expr::Call(call) => {
            let function = pretty(&call.func);
            !function.contains('<')
                && !function.starts_with("String::")
                && (call.args.is_empty()
                    || calls(expr, &["with_capacity", "Ok", "Err"])
                    || calls(expr, &["new", "Some"]) && call.args.iter().any(open))
        }
        Expr::MethodCall(call) if calls(expr, &["unwrap", "expect", "ok", "rev"]) => {
            open(&call.receiver)
        }
        Expr::MethodCall(call) => {
            call.turbofish.is_none()
                && calls(
                    expr,
                    &["collect", "parse", "into", "try_into", "sum", "product"],
                )
        }
        _ => false,
    }
}
