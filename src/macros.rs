//! The function-like macros. Each passes `$crate` on, so that it works under any name and inside other macros.

/// Runs a closure for each index, on the GPU if there is one and otherwise on rayon.
///
/// The first argument is `a..b` or `a..=b` over any integer type, perhaps with `.step_by(k)` and `.rev()`, or a
/// tuple of two or three of those, of which the last varies fastest. The second is a closure with a parameter
/// for each range, or a [`Kernel`](crate::Kernel). `return` ends one iteration.
///
/// The first argument can also be an iterator chain: `gpu_for!(chain, body)` is
/// [`gpu!`](crate::gpu)`(chain.for_each(body))`.
///
/// ```
/// use gpu_for::prelude::*;
///
/// let (height, width) = (2, 3);
/// let (mut grid, mut total) = (vec![0; height * width], 0);
/// gpu_for!((0..height, 0..width), |y, x| {
///     grid[y * width + x] = 10 * y + x;
///     total += x;
/// });
/// assert_eq!((grid, total), (vec![0, 1, 2, 10, 11, 12], 6));
/// ```
///
/// No iteration may change a value that another reads or writes, except by accumulating: `+=`, `-=`, `*=`,
/// `&=`, `|=`, `^=`, `x = x.min(e)`, `x = x.max(e)` and `flag = true` lose no update. A loop that breaks this
/// rule gives unspecified values, never undefined behaviour.
///
/// std's atomics may be shared too. A `gpu_for!`, `gpu_reduce!` or `gpu_scan!` inside the body has ended before the next
/// statement, and on a GPU a group of threads shares it and the locals that it uses.
///
/// `#[fast_math]` before the closure allows fused and approximate float arithmetic on the GPU.
///
/// # Panics
/// Where the serial loop would, with Rust's message and your file and line. Each element then holds its old
/// value or one that the loop wrote. It also panics if a GPU was demanded and cannot run the loop.
#[macro_export]
macro_rules! gpu_for {
    ($($argument:tt)*) => {
        $crate::__private::expand_for!($crate $($argument)*)
    };
}

/// Runs an iterator chain or a sort as loops, on the GPU if there is one and otherwise on rayon.
///
/// The chain is written as for std or for rayon, whose spellings need no import. It has the type and the value of
/// the serial form, ties and order included. Sums, products and `reduce` group their items as
/// [`gpu_reduce!`](crate::gpu_reduce) does.
///
/// ```
/// use gpu_for::prelude::*;
///
/// let (mut a, b) = (vec![1, 2, 3], vec![10, -20, 30]);
/// gpu!(a.par_iter_mut().zip(&b).for_each(|(a, b)| *a += b));
/// let positive: Vec<i32> = gpu!(a.iter().copied().filter(|&x| x > 0).collect());
/// assert_eq!(positive, [11, 33]);
/// assert_eq!(gpu!(a.iter().enumerate().min_by_key(|&(_, x)| x)), Some((1, &-18)));
/// gpu!(a.sort_by_key(|x| x.abs()));
/// assert_eq!(a, [11, -18, 33]);
/// ```
///
/// Its closures are loop bodies, with the rule of [`gpu_for!`]. The manual's `chains.md` lists the methods,
/// and its `cooperation.md` the sorts.
#[macro_export]
macro_rules! gpu {
    ($($argument:tt)*) => {
        $crate::__private::expand_chain!($crate $($argument)*)
    };
}

/// Combines one value for each index: `gpu_reduce!(ranges, identity, |i| value, |a, b| combine)`.
///
/// The ranges are those of [`gpu_for!`], and the value is any [`GpuType`](trait@crate::GpuType). The combine must
/// be associative. It need not commute, because operands stay in index order, with the identity first.
///
/// ```
/// use gpu_for::prelude::*;
///
/// let x = vec![3, -8, 5];
/// let bounds = gpu_reduce!(0..x.len(), (i32::MAX, i32::MIN), |i| (x[i], x[i]), |a, b| (a.0.min(b.0), a.1.max(b.1)));
/// assert_eq!(bounds, (-8, 5));
/// ```
///
/// Inside a [`gpu_for!`], over one range, it spreads each row over several GPU threads.
#[macro_export]
macro_rules! gpu_reduce {
    ($($argument:tt)*) => {
        $crate::__private::expand_reduce!($crate $($argument)*)
    };
}

/// Takes running totals: `gpu_scan!(range, identity, |i| value, |a, b| combine, |i, before, through| body)`.
///
/// The body gets the total of the earlier values, and that total with its own. The result is the total of
/// all. The combine must be associative, as for [`gpu_reduce!`](crate::gpu_reduce).
///
/// ```
/// use gpu_for::prelude::*;
///
/// let (lengths, mut starts) = (vec![2, 5, 1], vec![0; 3]);
/// let total = gpu_scan!(0..3, 0, |i| lengths[i], |a, b| a + b, |i, before, _| starts[i] = before);
/// assert_eq!((starts, total), (vec![0, 2, 7], 8));
/// ```
#[macro_export]
macro_rules! gpu_scan {
    ($($argument:tt)*) => {
        $crate::__private::expand_scan!($crate $($argument)*)
    };
}

/// Makes a closure into a value that GPU code can run. It borrows or `move`s its captures as a closure does.
///
/// If every parameter has a type and the closure writes to no capture, the value is a
/// [`GpuFn`](crate::GpuFn), which loops call as `f.call(x)`. Otherwise it is a [`Kernel`](crate::Kernel): the
/// body of a loop.
///
/// ```
/// use gpu_for::prelude::*;
///
/// fn apply<'a>(values: &'a mut [f32], f: impl GpuFn<fn(f32) -> f32> + 'a) -> impl Kernel + 'a {
///     gpu_closure!(move |i| values[i] = f.call(values[i]))
/// }
///
/// let (mut values, gain) = (vec![1.0, 2.0], 3.0);
/// gpu_for!(0..2, apply(&mut values, gpu_closure!(|x: f32| gain * x)));
/// assert_eq!(values, [3.0, 6.0]);
/// ```
#[macro_export]
macro_rules! gpu_closure {
    ($($argument:tt)*) => {
        $crate::__private::expand_closure!($crate $($argument)*)
    };
}

/// Makes a [`GpuFnPtr`](crate::GpuFnPtr) to a [`#[gpu_fn]`](macro@crate::gpu_fn), to choose a function at run time.
///
/// A loop that captures one pointer is compiled for that function, with the call inlined. An array of pointers
/// can give each element its own.
///
/// ```
/// use gpu_for::prelude::*;
///
/// #[gpu_fn]
/// fn square(x: i32) -> i32 {
///     x * x
/// }
///
/// #[gpu_fn]
/// fn negate(x: i32) -> i32 {
///     -x
/// }
///
/// let mut values = vec![2, 3];
/// for step in [gpu_fn_ptr!(square), gpu_fn_ptr!(negate)] {
///     gpu_for!(0..2, |i| values[i] = step.call(values[i]));
/// }
/// assert_eq!(values, [-4, -9]);
/// ```
#[macro_export]
macro_rules! gpu_fn_ptr {
    ($($argument:tt)*) => {
        $crate::__private::expand_fn_ptr!($crate $($argument)*)
    };
}
