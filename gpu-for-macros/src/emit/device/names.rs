//! The one owner of C++ identifiers. A name stays as the user wrote it unless C++ might object.

use std::collections::HashSet;

use syn::ext::IdentExt;

/// C++'s keywords, lower-case macros of its compilers, and the prelude's names that the writer uses.
const RESERVED: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype \
    default defined delete do double dynamic_cast else enum errno explicit export extern false float for friend goto if inline \
    int linux long mutable namespace new noexcept not not_eq nullptr offsetof operator or or_eq private protected public \
    register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch \
    template this thread_local throw true try typedef typeid typename typeof union unix unsigned using va_arg va_copy va_end \
    va_start virtual void volatile wchar_t while xor xor_eq \
    accumulate anywhere as assign_updated at bind_part blank borrow cast copy_of each_item edge f32 f64 float_literal_for hooks i8 i16 i32 i64 i128 in_call inner_loop int_literal_for is \
    is_follower is_paused is_residual isize item item_from_end iter_for_each iterate len_of literal_like loop_body loop_combine loop_value \
    matches_constant middle nested_reduce peel prefix_of propagate range range_from range_full range_inclusive range_to \
    range_to_inclusive reborrow receive repeat replay_panic replay_print rs shareable shares_loop str_literal swap_elements try_output u8 u16 u32 u64 \
    u128 unpromote usize wide_literal Accumulation Array Char GPU_FN GPU_LAMBDA Hooks Never NoHooks Unit";

fn is_reserved(name: &str) -> bool {
    let is_numbered =
        |stem| name.strip_prefix(stem).is_some_and(|number: &str| number.parse::<u32>().is_ok());
    RESERVED.split_whitespace().any(|word| word == name) || is_numbered("tuple") || is_numbered("T")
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
    /// Those of variables in the open C++ scopes.
    scoped: Vec<String>,
    lasting: HashSet<String>,
}

impl Namer {
    fn unused(&self, base: &str) -> String {
        let separator = if base.ends_with('_') { "" } else { "_" };
        let mut candidates =
            [base.to_owned()].into_iter().chain((2..).map(|k| format!("{base}{separator}{k}")));
        let is_free =
            |name: &String| !self.lasting.contains(name) && !self.scoped.contains(name) && !is_reserved(name);
        candidates.find(is_free).expect("the candidates never end")
    }

    /// A variable, until its scope closes.
    pub fn variable(&mut self, wanted: &str) -> String {
        let name = self.unused(&escape(wanted));
        self.scoped.push(name.clone());
        name
    }

    /// A name that holds in the whole function.
    pub fn lasting(&mut self, wanted: &str) -> String {
        self.placeholder(&escape(wanted))
    }

    /// A name that the linker replaces, so that C++ never sees it.
    pub fn placeholder(&mut self, wanted: &str) -> String {
        let is_plain = wanted.is_ascii() && !wanted.starts_with('_');
        let name = self.unused(&if is_plain { wanted.to_owned() } else { escape(wanted) });
        self.lasting.insert(name.clone());
        name
    }

    pub fn open_scope(&self) -> usize {
        self.scoped.len()
    }

    pub fn close_scope(&mut self, scope: usize) {
        self.scoped.truncate(scope);
    }
}
