//! What a binding is built with. It has three kinds of table, and Rust bodies for what they list.
//!
//! | Table | What it says |
//! |---|---|
//! | `value_types!`, `local_types!` | the parts of each type, and its [`Outline`] |
//! | An outline's `answer` | the operators and conversions that the type has (see [`Request`]) |
//! | A trait with [`macro@binding`] | a *family* of methods, the types that have them, and their bodies |
//!
//! The host runs the crate's own function, and the device runs the body. So a body must round as the crate does, and
//! it may call whatever a loop can, with [`Parts`], [`Math`] and the functions here.
//!
//! | In a family | Its device code |
//! |---|---|
//! | a method with a body | that body |
//! | one with none | the method of that name of the type at hand: std's, or what its `answer` offers |
//! | `#[constant]` | the value that the host computes |
//! | `#[code(expression)]` | the `Callee` that the expression makes with `linker` |
//! | `#[host(function)]` | is as above, but the host calls this function |
//!
//! A family with no title, and a function with a bare `#[binding]`, serve only other bodies. `#[binding(module)]` binds
//! the free function of that module. Where a family has one impl, its bodies know what `Self` is. A panic in any body is
//! reported at the loop.

#![allow(unused_imports, unused_macros, dead_code, reason = "each feature uses some of it")]

#[macro_use]
mod types;
mod math;
mod parts;

use std::any::type_name;

pub use gpu_for_macros::binding;
pub use math::{Math, Real, cast, number};
pub use parts::{Parts, StandIn, StandInParts};
pub use types::{Foreign, Storage, fields, outline};

use crate::library::FAMILIES;
use crate::link::foreign::Body;
pub use crate::link::foreign::{Outline, Request};
use crate::link::types::DeviceType;
pub use crate::link::types::{GpuType, SizedDeviceType};
pub use crate::link::{Callee, Linker};
use crate::link::{Receiver, Source};
use crate::model::Primitive;

/// Lists the families of a binding, for loops and for the manual. Then may come lines for the manual alone, and
/// imports of other twins.
macro_rules! exports {
    ($($(#[$condition:meta])? $module:ident::$family:ident),* $(; listed $($listed:path),*; $($import:item)*)?) => {
        pub mod twins {
            $($(#[$condition])? pub use super::$module::$family as _;)*
            $($($import)*)?
        }

        pub const FAMILIES: &[$crate::library::Family] = &[$($(#[$condition])? $module::$family,)* $($($listed),*)?];
    };
}

/// Offers each of these functions with a bare `#[binding]` to a [`Request`] of the name before it.
macro_rules! offer {
    ($request:ident, $($name:expr => $body:ident $(<$($argument:ty),+>)?),+ $(,)?) => {
        $($request.offer($name, $body::gpu_fn $(::<$($argument),+>)?);)+
    };
}

/// Offers these methods of a family, each under its own name.
macro_rules! offer_methods {
    ($request:ident, $owner:ty: $($method:ident)+) => {
        pastey::paste! {
            $($request.offer(stringify!($method), <$owner>::[<$method __needs_gpu_fn>]);)+
        }
    };
}

/// A function with no parameters that gives this value.
pub fn constant<T: GpuType>(linker: &mut Linker, value: &T) -> Callee {
    Callee::plain(format!("from_host({})", linker.constant(value)))
}

/// The prelude's template of this name, for `T`.
pub fn prelude<T: DeviceType>(linker: &mut Linker, name: &str) -> Callee {
    Callee::plain(format!("{name}<{}>", T::cuda_type(linker)))
}

/// The function with a bare `#[binding]` whose twin this is.
pub fn body<P, B: Body<P>>(linker: &mut Linker, _twin: B) -> Callee {
    B::Source::link(linker)
}

/// The same function as a method, whose receiver it takes by value.
pub fn as_method(callee: Callee) -> Callee {
    Callee { receiver: Receiver::Value, ..callee }
}

/// The method of this name that a `T` has, or else a refusal.
pub fn method_of<T: DeviceType + ?Sized>(linker: &mut Linker, name: &str) -> Callee {
    let ty = T::cuda_type(linker);
    let found = match ty.referent().primitive() {
        Some(primitive) => std_method(primitive, name),
        None => linker.foreign_method(&ty, name),
    };
    found.unwrap_or_else(|| unsupported::<T>(linker, name))
}

/// Leaves the loop to the CPU.
pub fn unsupported<T: ?Sized>(linker: &mut Linker, method: &str) -> Callee {
    linker.refuse(format!("GPU code has no `{method}` for `{}`", type_name::<T>()));
    Callee::default()
}

fn std_method(primitive: Primitive, name: &str) -> Option<Callee> {
    let titles: &[&str] = match primitive {
        Primitive::F32 | Primitive::F64 => &["`f32` and `f64`"],
        _ if primitive.is_signed() => &["Integers", "Signed integers"],
        _ => &["Integers", "Unsigned integers"],
    };
    let families = FAMILIES.iter().filter(|family| titles.contains(&family.title));
    families.flat_map(|family| family.entries).find(|entry| entry.name == name).map(|entry| entry.callee())
}
