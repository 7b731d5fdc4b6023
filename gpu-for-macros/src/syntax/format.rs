//! Format strings.

use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Ident, LitStr};

/// The variables that a format string names: `a` in `{a}` and `{a:?}`, and `w` in `{:w$}` and `{:.w$}`.
/// Each has the string's span, and so its hygiene.
pub fn captured_names(format: &LitStr) -> Vec<Ident> {
    let text = format.value();
    let (mut rest, mut words) = (text.as_str(), Vec::new());
    while let Some((_, placeholder)) = rest.split_once('{') {
        if let Some(after_escape) = placeholder.strip_prefix('{') {
            rest = after_escape;
            continue;
        }
        let Some(end) = placeholder.find([':', '}']) else { break };
        words.push(placeholder[..end].trim());
        rest = &placeholder[end + 1..];
        if placeholder[end..].starts_with(':') {
            let Some((options, after)) = without_fill(rest).split_once('}') else { break };
            words.extend(options.match_indices('$').map(|(at, _)| count_name(&options[..at])));
            rest = after;
        }
    }
    words.into_iter().filter_map(|word| variable(word, format)).collect()
}

/// Skips a fill character, which may be a brace or a `$`, and the alignment that marks it as one.
fn without_fill(options: &str) -> &str {
    let mut rest = options.chars();
    if matches!(rest.nth(1), Some('<' | '^' | '>')) { rest.as_str() } else { options }
}

/// The word at the end of the options, without the flag `0` that may run into it.
fn count_name(options: &str) -> &str {
    let word = options.rsplit(|c: char| c != '_' && !c.is_alphanumeric()).next();
    word.unwrap_or_default().trim_start_matches('0')
}

/// `None` for a position. A keyword needs no `r#` in a format string, and does outside it.
fn variable(word: &str, format: &LitStr) -> Option<Ident> {
    let mut name = Ident::parse_any.parse_str(word).ok()?;
    if word == "gen" || (word != "self" && syn::parse_str::<Ident>(word).is_err()) {
        // The keywords that have no raw form are no variables either.
        let can_be_raw = !matches!(word, "_" | "Self" | "crate" | "super");
        return can_be_raw.then(|| Ident::new_raw(word, format.span()));
    }
    name.set_span(format.span());
    Some(name)
}

#[cfg(test)]
mod tests {
    use proc_macro2::Span;

    use super::*;

    #[test]
    fn names_are_those_that_rustc_captures() {
        let cases: &[(&str, &[&str])] = &[
            ("{} {0} {:?} {:1$} {:.*} {:08.3}", &[]),
            ("{a} {b:?} {c } {self:#?} {größe}", &["a", "b", "c", "self", "größe"]),
            ("{{a}} {{{b}}} }}{c}{{", &["b", "c"]),
            ("{a:w$} {:0w2$.p$e} {:+#0_w$x}", &["a", "w", "w2", "p", "_w"]),
            ("{a:{<5} {b:}>w$} {:x^3} {c:$<3} {:<v$}", &["a", "b", "w", "c", "v"]),
            ("{type} {:in$} {gen} {_} {crate}", &["r#type", "r#in", "r#gen"]),
            ("{a b} {\"} {a:", &["a"]),
        ];
        for (format, names) in cases {
            assert_eq!(captured_names(&LitStr::new(format, Span::call_site())), *names, "{format}");
        }
    }
}
