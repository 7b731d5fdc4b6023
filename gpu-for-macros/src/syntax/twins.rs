//! The names of twins. Each function that a loop can call has a twin, which the expansion calls in its place:
//! rustc resolves it as it would the function, and its result's type leads the linker to the device code.

use super::std_methods::{self, Fact};

const TWIN_SUFFIX: &str = "__needs_gpu_fn";

/// The name of a function's twin.
pub fn twin(name: &syn::Ident) -> syn::Ident {
    quote::format_ident!("{}{}", name, TWIN_SUFFIX, span = name.span())
}

/// Whether only rustc can tell if a method of this name takes `&mut self`. Each marked one has a [`receiver_twin`].
pub fn may_take_any_receiver(method: &syn::Ident) -> bool {
    let is_std = std_methods::is_listed(method) && !std_methods::has(method, Fact::Locks);
    !is_std && !super::chains::is_own_method(method) && method != "call"
}

/// The name of a method that only borrows its receiver, as the marked one does. It is missing unless the receiver is a
/// `GpuType`, or a marked method of a `GpuView`, and rustc's error then shows the name.
pub fn receiver_twin(name: &syn::Ident) -> syn::Ident {
    let span = proc_macro2::Span::call_site().located_at(name.span());
    quote::format_ident!("{}{}_and_derive_GpuView", name, TWIN_SUFFIX, span = span)
}

/// The name of a method whose result says what the host's call of a marked one reads.
pub fn host_twin(name: &syn::Ident) -> syn::Ident {
    quote::format_ident!("{}__on_host", name, span = proc_macro2::Span::call_site())
}

/// The runtime's `link::name_key`, by which the twin of another crate's free function is found.
pub fn name_key(name: &syn::Ident) -> u128 {
    let name = syn::ext::IdentExt::unraw(name).to_string();
    name.bytes().fold(0, |key: u128, byte| key.wrapping_mul(131).wrapping_add(byte.into()))
}

/// The name of a function, given that or its twin's.
pub fn without_twin_suffix(name: &syn::Ident) -> String {
    name.to_string().trim_end_matches(TWIN_SUFFIX).to_owned()
}

/// The twin's name in a call. It gets the macro's span, because otherwise rustc answers a missing twin by
/// suggesting a similar one. A method that can panic keeps the user's span, so that it reports the user's line.
pub fn called_twin(name: &syn::Ident) -> syn::Ident {
    let mut twin = twin(name);
    if !std_methods::has(name, Fact::Panics) {
        twin.set_span(proc_macro2::Span::call_site().located_at(name.span()));
    }
    twin
}

/// The trait with the twin of a number's inherent method, for the names that users' numeric traits repeat.
pub fn inherent_twins(number: &syn::Ident, method: &syn::Ident) -> Option<syn::Ident> {
    let twins = match number.to_string().chars().next()? {
        'f' if std_methods::has(method, Fact::OfFloats) => "Float",
        'f' if std_methods::has(method, Fact::OfPrimitiveFloats) => "PrimitiveFloat",
        'i' | 'u' if std_methods::has(method, Fact::OfIntegers) => "Integer",
        'i' if std_methods::has(method, Fact::OfSigned) => "Signed",
        _ => return None,
    };
    Some(quote::format_ident!("{twins}"))
}
