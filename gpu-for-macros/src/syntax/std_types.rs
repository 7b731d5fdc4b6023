//! What the macros know of std's types, by name.

use super::std_methods::{self, Fact};
use super::{foreign, std_traits};

/// Types that allocate.
pub const ALLOCATING: &[&str] = &[
    "Arc",
    "BTreeMap",
    "BTreeSet",
    "BinaryHeap",
    "Box",
    "HashMap",
    "HashSet",
    "Rc",
    "String",
    "Vec",
    "VecDeque",
];

/// Those of them that device code can borrow.
pub const OWNING_POINTERS: &[&str] = &["Arc", "Box", "Rc", "Vec"];

/// Pointers through which a borrow of one field borrows the whole target, since they need `DerefMut`.
pub const EXCLUSIVE_POINTERS: &[&str] = &["MutexGuard", "Pin", "RefMut", "RwLockWriteGuard"];

/// The primitive types, whose names are in lower case like those of modules.
pub const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64",
    "u128", "usize",
];

/// The primitive type that stands alone before a function's name. `path` is without that name.
pub fn primitive_owner(path: &syn::ExprPath) -> Option<syn::Ident> {
    let owner = match (&path.qself, path.path.segments.first()) {
        (Some(qself), None) => quote::ToTokens::to_token_stream(&qself.ty),
        (None, Some(only)) if path.path.segments.len() == 1 => quote::ToTokens::to_token_stream(only),
        _ => return None,
    };
    syn::parse2(owner).ok().filter(|name: &syn::Ident| PRIMITIVES.iter().any(|primitive| name == primitive))
}

/// Whether the path of an associated item shows that it is a function of std's.
pub fn is_std_function(path: &syn::ExprPath) -> bool {
    let owners =
        [PRIMITIVES, std_traits::WITH_TWINS, &["Option", "Ordering", "Result"], foreign::WITH_VALUE_TWINS]
            .concat();
    let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
    path.qself.is_some()
        || names.next().is_some_and(|name| std_methods::has(name, Fact::OfTraits))
        || names.next().is_some_and(|owner| owners.iter().any(|name| owner == name))
}

/// Generic types whose parameters need not live on the device, even in a field of a `GpuView`.
pub const HOST_COLLECTIONS: &[&str] = &["BTreeMap", "BTreeSet", "HashMap", "HashSet", "PhantomData"];
