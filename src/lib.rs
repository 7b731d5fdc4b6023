//! Run a Rust loop on the GPU by changing one line.
//!
//! ```
//! use gpu_for::prelude::*;
//!
//! let (a, b) = (vec![1, 2, 3], vec![10, 20, 30]);
//! let mut r = vec![0; 3];
//! gpu_for!(0..3, |i| r[i] = a[i] + b[i]);
//! assert_eq!(r, [11, 22, 33]);
//! ```
//!
//! The closure is translated to CUDA when your crate compiles, and the arrays that it captures move by
//! themselves. With no NVIDIA GPU the same closure runs on rayon. Either way it gives what the serial
//! loop gives, and panics as that would, provided that its iterations are independent.
//!
//! | To | Use |
//! |---|---|
//! | run a loop | [`gpu_for!`] |
//! | run an iterator chain, std's or rayon's | [`gpu!`] |
//! | combine values, or take running totals | [`gpu_reduce!`], [`gpu_scan!`] |
//! | keep data on the GPU between loops | [`macro@gpu_managed`], [`GpuVec`] |
//! | call your own functions and use your own types | [`macro@gpu_fn`], [`derive@GpuType`], [`derive@GpuView`] |
//! | pass a loop body or a function around | [`gpu_closure!`], [`gpu_fn_ptr!`] |
//! | choose a device, or see what was done | [`Device`], [`profile()`], [`diagnostics`] |
//!
//! The manual is the `docs` folder of the source. Start with `guide.md`.

// The attributes name this crate by its path.
extern crate self as gpu_for;

mod chain;
mod macros;
#[cfg(doctest)]
mod manual;

/// Lets a `Copy` struct or enum of [`trait@GpuType`]s be a local, a capture or an array element.
///
/// It may have payloads, generics and any `repr`. Derived `PartialEq`, `PartialOrd` and `Ord` work in
/// loops, and so does any `Default`.
///
/// ```
/// use gpu_for::prelude::*;
///
/// #[derive(Clone, Copy, GpuType)]
/// enum Shape {
///     Square(f32),
///     Rectangle { width: f32, height: f32 },
/// }
///
/// let shapes = [Shape::Square(3.0), Shape::Rectangle { width: 2.0, height: 4.0 }];
/// let mut area = 0.0;
/// gpu_for!(0..2, |i| area += match shapes[i] {
///     Shape::Square(side) => side * side,
///     Shape::Rectangle { width, height } => width * height,
/// });
/// assert_eq!(area, 17.0);
/// ```
pub use gpu_for_macros::GpuType;
/// Lets a struct that owns or borrows arrays be captured, passed to a [`macro@gpu_fn`] and built in a loop.
///
/// Only the fields that the loop reaches move to the device. Any other, such as a `String`, may be of any type.
///
/// ```
/// use gpu_for::prelude::*;
///
/// #[derive(GpuView)]
/// struct Terrain {
///     name: String,
///     heights: Vec<f32>,
/// }
///
/// impl Terrain {
///     #[gpu_fn]
///     fn slope(&self, i: usize) -> f32 {
///         self.heights[i + 1] - self.heights[i]
///     }
/// }
///
/// let terrain = Terrain { name: "ridge".into(), heights: vec![1.0, 4.0, 2.0] };
/// let mut slopes = [0.0; 2];
/// gpu_for!(0..2, |i| slopes[i] = terrain.slope(i));
/// assert_eq!(slopes, [3.0, -2.0]);
/// ```
pub use gpu_for_macros::GpuView;
/// Makes a function, a method, an `impl` block or a trait callable in loops, from any crate.
///
/// In a marked block, `#[gpu_fn(skip)]` leaves one method to the host.
///
/// The item stays ordinary Rust on the host. Mark the impls of operators and hand-written comparisons
/// too, and mark a trait as well as each of its impls.
///
/// ```
/// use gpu_for::prelude::*;
///
/// #[gpu_fn]
/// fn smoothstep(t: f32) -> f32 {
///     t * t * (3.0 - 2.0 * t)
/// }
///
/// let mut curve = [0.0; 3];
/// gpu_for!(0..3, |i| curve[i] = smoothstep(i as f32 / 2.0));
/// assert_eq!(curve, [0.0, 0.5, 1.0]);
/// ```
///
/// A marked function also takes its name in the type namespace, so a module, type or crate of the same
/// name cannot be in the same scope.
pub use gpu_for_macros::gpu_fn;
/// Keeps a function's plain arrays on the device between its loops. On an `impl` block it covers every method.
///
/// An array crosses the bus only when the host needs it, and results never change. If the borrow checker
/// rejects a function that is valid without the attribute, leave an array out with
/// `#[gpu_managed(except(name, self.field))]`.
///
/// ```
/// use gpu_for::prelude::*;
///
/// #[gpu_managed]
/// fn double(values: &mut [u32], times: usize) {
///     for _ in 0..times {
///         gpu_for!(0..values.len(), |i| values[i] *= 2);
///     }
/// }
///
/// let mut values = vec![1; 1000];
/// let ((), used) = gpu_for::profile(|| double(&mut values, 10));
/// assert_eq!(values[0], 1024);
/// assert!(used.bytes_to_device <= 4000 && used.bytes_to_host <= 4000);
/// ```
pub use gpu_for_macros::gpu_managed;
pub use gpu_for_runtime::{
    Device, DeviceError, FloatExt, GpuFn, GpuFnPtr, GpuType, GpuVec, GpuView, Kernel, Profile, diagnostics,
    profile,
};

/// What a program that uses gpu-for usually needs.
pub mod prelude {
    #[doc(hidden)]
    pub use gpu_for_runtime::exports::function::calls::*;

    pub use crate::{Device, FloatExt, GpuFn, GpuFnPtr, GpuType, GpuVec, GpuView, Kernel};
    pub use crate::{gpu, gpu_closure, gpu_fn, gpu_fn_ptr, gpu_for, gpu_managed, gpu_reduce, gpu_scan};
}

/// What expansions use. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use gpu_for_macros::{
        expand_chain, expand_closure, expand_fn_ptr, expand_for, expand_reduce, expand_scan,
    };
    pub use gpu_for_runtime::exports::{
        capture, cpu, function, fusion, kernel, launch, library, link, managed, pointer, site, space,
        summary, types,
    };
    pub use gpu_for_runtime::{__held_by_copy, GpuType, GpuView, host_comparisons};

    pub use crate::{GpuVec, gpu_for, gpu_reduce, gpu_scan};

    #[allow(missing_docs)]
    pub mod chain {
        pub use crate::chain::*;
    }
}
