//! Finds the device code of one use of an operator, from the types of its operands.
//!
//! An expansion calls `link_operator` on a `Probe` behind several references. Each level below is
//! implemented behind one fewer, so rustc takes the first whose bounds it can prove.

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Deref;

use super::comparison::check_derived;
use super::operators::{self, Marked, NeedsMark, OnPrimitives, Operator, Registered};
use super::{Compared, Linker, Slot, UserType};
use crate::types::{Comparison, DeviceType, Primitive};

/// The operator `Op` on operands of types `L` and `R`.
pub struct Probe<Op, L: ?Sized, R: ?Sized>(PhantomData<(Op, Slot<L>, Slot<R>)>);

impl<Op, L: ?Sized, R: ?Sized> Probe<Op, L, R> {
    /// A probe.
    pub fn new(_: Op, _: Slot<L>, _: Slot<R>) -> Self {
        Self(PhantomData)
    }
}

/// A primitive, or a reference to one.
pub trait Builtin {}

macro_rules! builtins {
    ($($primitive:ty),*) => {$(impl Builtin for $primitive {})*};
}
builtins!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, bool, char);

impl<T: Builtin> Builtin for &T {}

// rustc picks the first level while an operand is still an unknown number, so numbers must pass it.
impl<Op: OnPrimitives, L: Builtin, R: Builtin> Marked<Op, R> for L {
    const BUILT_IN: bool = true;

    fn link(_: &mut Linker) {}
    fn describe(_: &str, _: &mut Linker) {}
}

/// What no impl has, so that asking for it is an error with this message.
#[diagnostic::on_unimplemented(
    message = "this operator needs #[gpu_fn] on its impl to be used in GPU code",
    label = "the impl for `{Self}` and `{R}` is not marked",
    note = "write `#[gpu_fn]` above that `impl`"
)]
pub trait HasGpuFn<R: ?Sized> {}

/// The levels, for a glob import.
pub mod levels {
    pub use super::{
        ByTypes as _, Derived as _, IsMarked as _, IsMarkedBehind as _, LeftUnmarked as _, RightUnmarked as _,
    };
}

/// The impl has `#[gpu_fn]`.
pub trait IsMarked {
    /// Links it.
    fn link_operator(&self, linker: &mut Linker);
}

impl<Op, L: Marked<Op, R> + ?Sized, R: ?Sized> IsMarked for &&&Probe<Op, L, R> {
    fn link_operator(&self, linker: &mut Linker) {
        L::link(linker);
        linker.probed(L::BUILT_IN);
    }
}

/// Indexing follows a reference, and the impl for what is behind it has `#[gpu_fn]`.
pub trait IsMarkedBehind {
    /// Links it.
    fn link_operator(&self, linker: &mut Linker);
}

impl<L: Deref<Target: Marked<operators::Index, R>>, R> IsMarkedBehind for &&Probe<operators::Index, L, R> {
    fn link_operator(&self, linker: &mut Linker) {
        L::Target::link(linker);
        linker.probed(false);
    }
}

macro_rules! unmarked {
    ($($level:ident for $probe:ty where $operand:ident;)*) => {$(
        /// The impl is the user's, and lacks `#[gpu_fn]`.
        pub trait $level<L: ?Sized, R: ?Sized> {
            /// Does not compile.
            fn link_operator(&self, _: &mut Linker)
            where
                L: HasGpuFn<R>,
            {
            }
        }

        impl<Op: NeedsMark<L, R>, L, R> $level<L, R> for $probe where $operand: UserType {}
    )*};
}

unmarked! {
    LeftUnmarked for &&Probe<Op, L, R> where L;
    RightUnmarked for &Probe<Op, L, R> where R;
}

/// A comparison of a derived type. Only here can the host's be seen if the type is generic.
pub trait Derived {
    /// Checks and links it.
    fn link_operator(&self, linker: &mut Linker);
}

impl<T: UserType + PartialEq> Derived for &&Probe<operators::PartialEq, T, T> {
    fn link_operator(&self, linker: &mut Linker) {
        T::link_comparison(linker, Comparison::PartialEq);
        check_derived(Comparison::PartialEq, Compared::<T>::EQUAL);
        linker.probed(false);
    }
}

impl<T: UserType + PartialOrd> Derived for &&Probe<operators::PartialOrd, T, T> {
    fn link_operator(&self, linker: &mut Linker) {
        T::link_comparison(linker, Comparison::PartialOrd);
        check_derived(Comparison::PartialOrd, Compared::<T>::PARTIAL);
        linker.probed(false);
    }
}

/// The code is generic, or the operands are std's types.
pub trait ByTypes {
    /// Looks for a marked impl among those that are registered.
    fn link_operator(&self, linker: &mut Linker);
}

impl<Op: Operator, L: DeviceType + ?Sized, R: DeviceType + ?Sized> ByTypes for Probe<Op, L, R> {
    fn link_operator(&self, linker: &mut Linker) {
        let referent = if Op::NAME == "Index" { L::referent() } else { typeid::of::<L>() };
        if let Some(marked) = Registered::find(Op::NAME, referent, typeid::of::<R>()) {
            marked.link(linker);
            return linker.probed(false);
        }
        linker.probed(true);
        if let Some(how) = Op::COMPARISON {
            return L::link_comparison(linker, how);
        }
        let [left, right] = [L::cuda_type(linker), R::cuda_type(linker)];
        let [left, right] = [&left, &right].map(|name| name.trim_start_matches("Ref<").trim_end_matches('>'));
        let is_sequence = ["Slice<", "Array<", "Grid<"].iter().any(|name| left.starts_with(name));
        assert!(
            is_sequence
                || crate::ecosystem::has_operators(left, right)
                || Primitive::named(left).and(Primitive::named(right)).is_some(),
            "gpu-for: `impl {}<{}> for {}` needs #[gpu_fn] to be used in a loop; generic code can reach it only if the impl has no type parameters",
            Op::NAME,
            type_name::<R>(),
            type_name::<L>()
        );
    }
}

impl Linker {
    /// Records what the next probe of the function has found.
    fn probed(&mut self, built_in: bool) {
        self.frame().built_in.push(built_in);
    }
}
