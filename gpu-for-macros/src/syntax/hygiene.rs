//! Macro hygiene: two names that are spelt alike are different variables if different macros wrote them.
//!
//! Stable Rust shows a span's hygiene only in its `Debug` text, and rustc sometimes equates two contexts that
//! print differently. So an answer here is a good guess, which a caller has rustc confirm where it matters.

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;

/// The number of a name's syntax context. It is `None` where the text shows none, as in an editor.
pub fn context(name: &Ident) -> Option<u32> {
    let debug = format!("{:?}", name.span());
    debug.strip_prefix('#')?.split(' ').next()?.parse().ok()
}

/// The name without any `r#`, which is no part of it.
pub fn spelling(name: &Ident) -> String {
    name.unraw().to_string()
}

/// Whether two names are spelt alike, whichever macros wrote them.
pub fn same_spelling(a: &Ident, b: &Ident) -> bool {
    spelling(a) == spelling(b)
}

/// Whether two names are the same variable or label. Where hygiene cannot be seen, the spelling decides.
pub fn same_name(a: &Ident, b: &Ident) -> bool {
    same_spelling(a, b) && context(a) == context(b)
}

/// Like [`same_name`], but false where hygiene cannot be seen.
pub fn certainly_same_name(a: &Ident, b: &Ident) -> bool {
    same_name(a, b) && context(a).is_some()
}

/// A name that the expansion makes up, which cannot clash with any of the user's.
pub fn hidden(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// A span with the macro's hygiene, which keeps lints quiet, at a position of the user's, where errors then point.
pub fn generated(at: Span) -> Span {
    at.resolved_at(Span::mixed_site())
}
