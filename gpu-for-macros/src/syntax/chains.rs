//! The names by which a chain's expansion speaks to the loop macros and to `#[gpu_managed]`.

use syn::Ident;

/// Starts the name of each variable that the expansion of a chain declares.
pub const VARIABLE_PREFIX: &str = "__chain_";

/// `#[gpu_for_array(name = place)]` on a loop's closure. In the body, `name[k]` is item `k` of that array.
pub const ARRAY: &str = "gpu_for_array";

/// `#[gpu_for_search(&mut search)]` on the value of a reduction, which is then a piece of that search.
pub const SEARCH: &str = "gpu_for_search";

/// `#[gpu_for_sort(name, Stable::<true>)]` on a loop's closure, which is then the key or the comparison by which the loop's
/// range of that array is sorted.
pub const SORT: &str = "gpu_for_sort";

/// `#[gpu_for_chain]` on a loop's closure. Its range has step 1.
pub const MARK: &str = "gpu_for_chain";

/// `#[gpu_for_fused(n)]` on a loop's closure, whose block has the bodies of `n` loops as its last statements.
pub const FUSED: &str = "gpu_for_fused";

/// Starts the name of a capture that stands for a scratch array. The last of fused loops mentions it, if it uses that.
pub const SCRATCH_PREFIX: &str = "__scratch_";

/// The runtime's method for the length of an array. Unlike `len`, it is never the user's.
pub const COUNT: &str = "gpu_for_count";

/// The same for the shape of a matrix.
pub const ROWS: &str = "gpu_for_rows";

/// Whether this is a variable of a chain's own.
pub fn is_own_variable(name: &Ident) -> bool {
    name.to_string().starts_with(VARIABLE_PREFIX)
}

/// Whether this is a method that only chains call.
pub fn is_own_method(name: &Ident) -> bool {
    name.to_string().starts_with("gpu_for_")
}
