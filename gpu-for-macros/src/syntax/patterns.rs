//! What a pattern binds, and what it does to the place that it matches.

use syn::visit::{self, Visit};
use syn::{Expr, Ident, Pat, PatIdent};

use super::hygiene::same_name;

/// The strongest kind of `ref` in some patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Borrow {
    Shared,
    Mutable,
}

/// The names that a pattern binds, each once, although every case of an or-pattern repeats them.
pub fn bound_names(pattern: &Pat) -> Vec<&Ident> {
    let mut names: Vec<&Ident> = Vec::new();
    for binding in bindings(pattern) {
        if !names.iter().any(|earlier| same_name(earlier, &binding.ident)) {
            names.push(&binding.ident);
        }
    }
    names
}

/// How these patterns borrow the place that they match. `None` if they copy or move from it.
pub fn borrow<'a>(patterns: impl IntoIterator<Item = &'a Pat>) -> Option<Borrow> {
    let by_ref = patterns.into_iter().flat_map(bindings).filter(|binding| binding.by_ref.is_some());
    by_ref.map(|binding| if binding.mutability.is_some() { Borrow::Mutable } else { Borrow::Shared }).max()
}

/// Whether a pattern has a `|` anywhere.
pub fn has_alternatives(pattern: &Pat) -> bool {
    parts(pattern).iter().any(|part| matches!(part, Pat::Or(_)))
}

/// Whether a pattern is `..` or `name @ ..`.
pub fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Rest(_) => true,
        Pat::Ident(name) => name.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner)),
        _ => false,
    }
}

fn bindings(pattern: &Pat) -> impl Iterator<Item = &PatIdent> {
    parts(pattern).into_iter().filter_map(|part| if let Pat::Ident(it) = part { Some(it) } else { None })
}

/// The pattern and all of those within it.
fn parts(pattern: &Pat) -> Vec<&Pat> {
    struct Parts<'a>(Vec<&'a Pat>);
    impl<'a> Visit<'a> for Parts<'a> {
        fn visit_pat(&mut self, pattern: &'a Pat) {
            self.0.push(pattern);
            visit::visit_pat(self, pattern);
        }

        // A pattern inside an arm's `if` matches something else.
        fn visit_expr(&mut self, _: &'a Expr) {}
    }
    let mut found = Parts(Vec::new());
    found.visit_pat(pattern);
    found.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(arm: &str) -> Pat {
        syn::parse_str::<syn::Arm>(&format!("{arm} => {{}}")).unwrap().pat
    }

    #[test]
    fn the_cases_of_an_or_pattern_bind_one_variable() {
        let pattern = pattern("(A(x), y) | (B { y }, r#x)");
        assert_eq!(bound_names(&pattern), ["x", "y"]);
    }

    #[test]
    fn only_the_patterns_own_bindings_borrow() {
        assert_eq!(borrow([&pattern("(ref a, b)"), &pattern("[c @ ref mut d]")]), Some(Borrow::Mutable));
        assert_eq!(borrow([&pattern("(ref a, mut b)")]), Some(Borrow::Shared));
        assert_eq!(borrow([&pattern("a if { let ref mut b = 1; true }")]), None);
    }
}
