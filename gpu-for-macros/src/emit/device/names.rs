//! The one owner of C++ identifiers. A name stays as the user wrote it unless C++ might object.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use syn::ext::IdentExt;

/// C++'s keywords, lower-case macros of its compilers, and the prelude's names that the writer uses.
const RESERVED: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype \
    default defined delete do double dynamic_cast else enum errno explicit export extern false float for friend goto if inline \
    int linux long mutable namespace new noexcept not not_eq nullptr offsetof operator or or_eq private protected public \
    register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch \
    template this thread_local throw true try typedef typeid typename typeof union unix unsigned using va_arg va_copy va_end \
    va_start virtual void volatile wchar_t while xor xor_eq \
    accumulate agreed anywhere as assign_updated at bind_part blank borrow cast copy_of each_item edge f32 f64 float_literal_for hooks i8 i16 i32 i64 i128 in_call inner_loop int_literal_for is \
    is_follower is_paused is_residual isize item item_from_end iter_for_each iterate len_of literal_like loop_body loop_combine loop_value \
    matches_constant middle nested_for nested_reduce nested_scan peel prefix_of propagate range range_from range_full range_inclusive range_to \
    range_to_inclusive reborrow receive repeat replay_panic replay_print rs shareable shares_loop str_literal swap_elements try_output u8 u16 u32 u64 \
    end_phase gather_partial in_pairs is_leader led_items partial_total shared_array shared_local \
    u128 unpromote usize wide_literal Accumulation Array Char GPU_FN GPU_LAMBDA Hooks Never NoHooks Unit";

fn is_reserved(name: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| RESERVED.split_whitespace().collect());
    let is_numbered =
        |stem| name.strip_prefix(stem).is_some_and(|number: &str| number.parse::<u32>().is_ok());
    WORDS.contains(name) || is_numbered("tuple") || is_numbered("T")
}

/// A C++ identifier for a Rust one. Different names never give the same result.
fn escape(name: &str) -> String {
    if name.starts_with('_') || !name.is_ascii() {
        let spell =
            |c: char| if c.is_ascii() && c != 'U' { c.to_string() } else { format!("U{:x}U", u32::from(c)) };
        format!("U{}0", name.chars().map(spell).collect::<String>())
    } else if is_reserved(name) || name.ends_with('_') || name.contains(char::is_uppercase) {
        // CUDA's built-ins, and nearly all macros, have a capital letter.
        format!("{name}_")
    } else {
        name.to_owned()
    }
}

/// The C++ name of a field.
pub fn field(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => escape(&name.unraw().to_string()),
        syn::Member::Unnamed(position) => format!("_{}", position.index),
    }
}

/// The names of one function.
#[derive(Default)]
pub struct Namer {
    taken: HashSet<String>,
    /// The variables of the open C++ scopes, each as a base and a number.
    scoped: Vec<(String, usize)>,
    /// By base: a number below which all names are taken.
    next: HashMap<String, usize>,
}

/// `x`, `x_2`, `x_3` and so on.
fn numbered(base: &str, number: usize) -> String {
    let separator = if base.ends_with('_') { "" } else { "_" };
    if number == 1 { base.to_owned() } else { format!("{base}{separator}{number}") }
}

impl Namer {
    /// Takes the first free name with this base, and gives its number.
    fn take(&mut self, base: &str) -> usize {
        let next = self.next.entry(base.to_owned()).or_insert(1);
        loop {
            let name = numbered(base, *next);
            if !is_reserved(&name) && self.taken.insert(name) {
                return *next;
            }
            *next += 1;
        }
    }

    /// A variable, until its scope closes.
    pub fn variable(&mut self, wanted: &str) -> String {
        let base = escape(wanted);
        let number = self.take(&base);
        let name = numbered(&base, number);
        self.scoped.push((base, number));
        name
    }

    /// A name that holds in the whole function.
    pub fn lasting(&mut self, wanted: &str) -> String {
        self.placeholder(&escape(wanted))
    }

    /// A name that the linker replaces, so that C++ never sees it.
    pub fn placeholder(&mut self, wanted: &str) -> String {
        let is_plain = wanted.is_ascii() && !wanted.starts_with('_');
        let base = if is_plain { wanted.to_owned() } else { escape(wanted) };
        numbered(&base, self.take(&base))
    }

    pub fn open_scope(&self) -> usize {
        self.scoped.len()
    }

    pub fn close_scope(&mut self, scope: usize) {
        for (base, number) in self.scoped.drain(scope..) {
            self.taken.remove(&numbered(&base, number));
            self.next.entry(base).and_modify(|next| *next = number.min(*next));
        }
    }
}
