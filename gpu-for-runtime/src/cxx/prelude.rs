//! The C++ prelude, cut down to what one kernel mentions so that NVRTC has little to read.
//!
//! The files keep to a plain style, which spares us a C++ parser. An item is whatever lies between
//! two lines that end with `;` or `}` outside all braces. It may use only items that come before it,
//! and its operators are friends of a struct, because nothing mentions an operator by name.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::writer::{Writer, braced, joined, template};

/// No value up to this size `is_large`, in any kernel.
pub const SMALL_VALUE_BYTES: usize = 256;

const CORE: &str = include_str!("prelude/core.cuh");

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    static TUPLES: LazyLock<String> = LazyLock::new(|| (1..=12).map(tuple).collect());
    Library::parse(&[
        include_str!("prelude/casts.cuh"),
        include_str!("prelude/enums.cuh"),
        include_str!("prelude/phantom.cuh"),
        include_str!("prelude/atomics.cuh"),
        include_str!("prelude/texts.cuh"),
        &TUPLES,
        include_str!("prelude/arrays.cuh"),
        include_str!("prelude/patterns.cuh"),
        include_str!("prelude/indirection.cuh"),
        include_str!("prelude/iteration.cuh"),
        include_str!("prelude/ranges.cuh"),
        include_str!("prelude/bits.cuh"),
        include_str!("prelude/values.cuh"),
        include_str!("prelude/overflow.cuh"),
        include_str!("prelude/integers.cuh"),
        include_str!("prelude/wrapping.cuh"),
        include_str!("prelude/floats.cuh"),
        include_str!("prelude/characters.cuh"),
        include_str!("prelude/options.cuh"),
        include_str!("prelude/slices.cuh"),
        include_str!("prelude/sources.cuh"),
        include_str!("prelude/adaptors.cuh"),
        include_str!("prelude/filters.cuh"),
        include_str!("prelude/consumers.cuh"),
        include_str!("prelude/strided.cuh"),
        include_str!("prelude/parts.cuh"),
    ])
});

/// The core of the prelude, and every other item that `text` needs, for use inside `namespace rs`.
pub fn for_source(text: &str) -> String {
    let mut wanted = vec![false; LIBRARY.items.len()];
    let mut unread = vec![text];
    while let Some(text) = unread.pop() {
        for &item in words(text).filter_map(|word| LIBRARY.by_name.get(word)).flatten() {
            if !std::mem::replace(&mut wanted[item], true) {
                unread.push(LIBRARY.items[item]);
            }
        }
    }
    let items = LIBRARY.items.iter().zip(wanted).filter(|&(_, wanted)| wanted);
    items.fold(CORE.to_owned(), |source, (item, _)| source + "\n" + item + "\n")
}

/// Whether the prelude has this name.
#[cfg(test)]
pub fn defines(name: &str) -> bool {
    LIBRARY.by_name.contains_key(name) || words(CORE).any(|word| word == name)
}

#[derive(Default)]
struct Library {
    /// In the order of the files, each with the comment directly above it.
    items: Vec<&'static str>,
    /// Overloads and specialisations share a name.
    by_name: HashMap<&'static str, Vec<usize>>,
}

impl Library {
    fn parse(files: &[&'static str]) -> Self {
        let mut library = Self::default();
        for file in files {
            let (mut start, mut end, mut depth) = (0, 0, 0);
            for line in file.split_inclusive('\n') {
                end += line.len();
                let code = without_comment(line).trim();
                depth += code.matches('{').count();
                depth -= code.matches('}').count();
                if depth == 0 && line.trim().is_empty() {
                    start = end;
                } else if depth == 0 && code.ends_with([';', '}']) {
                    library.add(file[start..end].trim_end());
                    start = end;
                }
            }
        }
        library
    }

    fn add(&mut self, item: &'static str) {
        let name = defined_name(item).unwrap_or_else(|| panic!("a prelude item without a name: {item}"));
        self.by_name.entry(name).or_default().push(self.items.len());
        self.items.push(item);
    }
}

fn defined_name(item: &str) -> Option<&str> {
    let mut words = words(item);
    let code = |word: &str| &item[word.as_ptr() as usize - item.as_ptr() as usize + word.len()..];
    match words.find(|&word| matches!(word, "struct" | "using" | "concept" | "constexpr" | "GPU_FN"))? {
        "GPU_FN" => words.find(|&word| !matches!(word, "decltype" | "sizeof") && code(word).starts_with('(')),
        "constexpr" => words.nth(1),
        _ => words.next(),
    }
}

/// The identifiers and numbers outside comments.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let separates = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    text.lines().flat_map(move |line| without_comment(line).split(separates)).filter(|word| !word.is_empty())
}

/// A line with a quote is kept whole, because its `//` may be inside a string.
fn without_comment(line: &str) -> &str {
    line.split_once("//").map(|(code, _)| code).filter(|code| !code.contains('"')).unwrap_or(line)
}

/// A tuple is a C struct of its fields in order, as `Layout::of_struct` expects.
fn tuple(len: usize) -> String {
    let each = |spell: fn(usize) -> String| (0..len).map(spell);
    let (name, generics) = (format!("Tuple{len}"), template("template ", each(|k| format!("class T{k}"))));
    let fields = each(|k| format!("T{k} _{k}"));
    let operands = [format!("const {name}& a"), format!("const {name}& b")];
    Writer::text(|out| {
        out.definition(format_args!("{generics} struct {name}"), |out| {
            let is_data = joined(each(|k| format!("is_data<T{k}>")), " && ");
            out.statement(format_args!("static constexpr bool IsData = {is_data}"));
            fields.clone().for_each(|field| out.statement(field));
            out.block(format_args!("GPU_FN {name}* operator->() const"), |out| {
                out.returns(format_args!("const_cast<{name}*>(this)"));
            });
            out.function("friend GPU_FN bool equal", &operands, |out| {
                out.returns(joined(each(|k| format!("equal(a._{k}, b._{k})")), " && "));
            });
            out.function("friend GPU_FN Order order", &operands, |out| {
                each(|k| format!("if (Order first = order(a._{k}, b._{k})) return first;"))
                    .for_each(|line| out.line(line));
                out.returns("same");
            });
        });
        let ty = template(&name, each(|k| format!("T{k}")));
        out.function(format_args!("{generics} GPU_FN {ty} tuple{len}"), fields, |out| {
            out.returns(braced("", each(|k| format!("_{k}"))));
        });
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_kernel_gets_only_the_core() {
        assert_eq!(for_source("r[i] = a[i] + b[i]; // not a range"), CORE);
    }

    #[test]
    fn an_item_brings_its_comment_and_what_it_uses_in_order() {
        let source = for_source("cast<u8>(x)");
        let position = |text| source.find(text).unwrap_or_else(|| panic!("`{text}` is missing"));
        assert!(position("// Rust saturates") < position("To saturate("));
        assert!(position("To saturate(") < position("To cast("));
        assert!(!source.contains("Tuple2"));
    }

    #[test]
    fn slashes_in_a_string_hide_nothing() {
        assert!(for_source(r#"f("a://b", tuple3(x, y, z))"#).contains("struct Tuple3"));
    }

    #[test]
    fn names_are_found_in_every_form() {
        for (item, name) in [
            ("// A struct of note.\ntemplate <class T> GPU_FN Option<T> some(T value) {}", "some"),
            ("template <class P> GPU_FN decltype(auto) item(P&& place) {}", "item"),
            ("template <class T> constexpr bool is_array<Array<T>> = true;", "is_array"),
            ("template <class T> struct Range : Base {};", "Range"),
        ] {
            assert_eq!(defined_name(item), Some(name));
        }
    }
}
