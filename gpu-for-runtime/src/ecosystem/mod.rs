//! Other crates' types: std's number wrappers, and the rest behind the feature of their crate's name.

#[cfg(feature = "num-complex")]
mod complex;
#[cfg(feature = "half")]
mod half;
#[cfg(feature = "ndarray")]
pub mod ndarray;
mod wrapping;

use crate::link::is_wrapped_integer;

/// The prelude's function for the `sum` or `product` of items of this C++ type, if their crate has that impl.
pub(crate) fn total(method: &str, of: &str) -> Option<String> {
    let family = match of {
        #[cfg(feature = "half")]
        _ if of.starts_with("Half<") => return Some(half::total(method, of)),
        "Complex<f32>" | "Complex<f64>" => "complex",
        _ if is_wrapped_integer(of.trim_end_matches('>')) => "iter",
        _ => return None,
    };
    Some(format!("{family}_{method}<{of}>"))
}

/// The prelude's function for a `From` between these C++ types, if one of these crates has that impl.
pub(crate) fn conversion(from: &str, to: &str) -> Option<String> {
    let widens = from.starts_with("Half<") && matches!(to, "f32" | "f64");
    let narrows = to.starts_with("Half<") && matches!(from, "i8" | "u8");
    let part = to.strip_prefix("Complex<").and_then(|rest| rest.strip_suffix('>'));
    if widens || narrows {
        Some(format!("half_convert<{to}>"))
    } else {
        part.filter(|&part| matches!(part, "f32" | "f64") && [part, &format!("Ref<{part}>")].contains(&from))
            .map(|_| "complex_of_real".into())
    }
}
