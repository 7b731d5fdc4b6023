//! Finds the device code of one use of an operator, from the types of its operands.
//!
//! This is autoref specialisation. An expansion calls `link_operator` on a `Probe` behind several references.
//! Each level below is implemented behind one fewer, so rustc takes the first whose bounds it can prove.

use std::marker::PhantomData;
use std::ops::Deref;

use super::Hazard;
use super::foreign::Operand;
use super::hiding::HasOwnMethods;
use super::lookup::{Compares, Invoke};
use super::operators::{self, Index, NeedsMark, OnPrimitives, Operator};
use super::{Linker, Marked, Registered, Slot, UserType};
use crate::link::types::DeviceType;
use crate::model::{Primitive, Ty};

/// The operator `Op` on operands of types `L` and `R`. For a field of an `L`, the operator is `Deref`.
pub struct Probe<Op, L: ?Sized, R: ?Sized>(PhantomData<(Op, Slot<L>, Slot<R>)>);

impl<Op, L: ?Sized, R: ?Sized> Probe<Op, L, R> {
    /// A probe.
    pub fn new(_: Op, _: Slot<L>, _: Slot<R>) -> Self {
        Self(PhantomData)
    }
}

/// What a probe has found.
pub(super) struct Finding {
    /// Whether it is no impl of the user's.
    pub is_built_in: bool,
    /// The operands, if it is a marked `Index`.
    pub index: Option<(Ty, Ty)>,
}

/// Nothing implements this, so a bound on it is an error with this message.
#[diagnostic::on_unimplemented(
    message = "this operator needs #[gpu_fn] on its impl to be used in GPU code",
    label = "the impl for `{Self}` and `{R}` is not marked",
    note = "write `#[gpu_fn]` above that `impl`"
)]
pub trait HasGpuFn<R: ?Sized> {}

macro_rules! levels {
    ($(
        $(#[$doc:meta])*
        $level:ident[$($generics:tt)*] for $probe:ty $(where [$($bounds:tt)*])? { |$linker:pat_param| $is_built_in:expr }
    )*) => {
        /// The levels, for a glob import.
        pub mod levels {
            pub use super::{LeftUnmarked as _, RightUnmarked as _, $($level as _),*};
        }
        $(
            $(#[$doc])*
            pub trait $level {
                /// Links any impl of the user's, and records whether there is one.
                fn link_operator(&self, linker: &mut Linker);
            }

            impl<$($generics)*> $level for $probe $(where $($bounds)*)? {
                #[inline(never)]
                fn link_operator(&self, linker: &mut Linker) {
                    let link: fn(&mut Linker) -> bool = |$linker| $is_built_in;
                    let is_built_in = link(linker);
                    let index = linker.frame().marked_index.take();
                    linker.frame().probes.push(Finding { is_built_in, index });
                }
            }
        )*
    };
}

levels! {
    /// The impl has `#[gpu_fn]`.
    IsMarked[Op: Operator, L: Marked<Op, R> + ?Sized, R: ?Sized] for &&&&&Probe<Op, L, R> {
        |linker| marked::<Op, L, R>(linker)
    }
    /// Indexing follows a reference, and the impl for what is behind it has `#[gpu_fn]`.
    IsMarkedBehind[L: Deref<Target: Marked<Index, R>>, R] for &&&Probe<Index, L, R> {
        |linker| marked::<Index, L::Target, R>(linker)
    }
    /// An array is indexed by the marked impl for its slice.
    IsMarkedAsSlice[T, const N: usize, R] for &&&Probe<Index, [T; N], R> where [[T]: Marked<Index, R>] {
        |linker| marked::<Index, [T], R>(linker)
    }
    /// A field may belong to the target.
    Dereferences[L: Deref + ?Sized] for &&&Probe<operators::Deref, L, L> { |_| false }
    /// A field is the type's own.
    HasField[L: ?Sized] for &&Probe<operators::Deref, L, L> { |_| true }
    /// A comparison of one type, whose impl the linker can sample.
    Compared[Op: Operator + Compares<T, T>, T: DeviceType + ?Sized] for &&&Probe<Op, T, T> {
        |linker| { linker.comparison::<Op, T>(); false }
    }
    /// A literal that may be any integer, as in `vector >> 16`, is an `i32`. rustc would settle that too late for the
    /// operators that take the result.
    TakesLiteral[Op: Operator + OnPrimitives + Invoke<L, i32>, L: HasOwnMethods] for &&&Probe<Op, L, i32> {
        |linker| by_types::<Op, L, i32>(linker, Op::invoke)
    }
    /// The code is generic, or the operands are std's types.
    Invocable[Op: Operator + Invoke<L, R>, L: DeviceType + ?Sized, R: DeviceType + ?Sized] for &Probe<Op, L, R> {
        |linker| by_types::<Op, L, R>(linker, Op::invoke)
    }
    /// The same, where the operands lack the trait themselves, as when indexing follows a `Deref`.
    ByTypes[Op: Operator, L: DeviceType + ?Sized, R: DeviceType + ?Sized] for Probe<Op, L, R> {
        |linker| by_types::<Op, L, R>(linker, || None)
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
    LeftUnmarked for &&&&Probe<Op, L, R> where L;
    RightUnmarked for &&Probe<Op, L, R> where R;
}

fn marked<Op: Operator, L: Marked<Op, R> + ?Sized, R: ?Sized>(linker: &mut Linker) -> bool {
    if L::BUILT_IN {
        linker.note_operator(Op::NAME, typeid::of::<L>());
    }
    L::link(linker);
    L::BUILT_IN
}

fn by_types<Op: Operator, L: DeviceType + ?Sized, R: DeviceType + ?Sized>(
    linker: &mut Linker,
    invoke: fn() -> Option<()>,
) -> bool {
    let [left, right] = [L::cuda_type(linker), R::cuda_type(linker)];
    let (mut left, right) = (left.referent().clone(), right.referent());
    if let Some(how) = Op::COMPARISON {
        if !linker.link_marked::<Op, L, R>(invoke) {
            L::link_comparison(linker, how);
        }
        return false;
    }
    linker.note_operator(Op::NAME, L::referent());
    if has_operators(&left, right) {
        return true;
    }
    if Op::NAME == Index::NAME && !has_index(&left, right) {
        linker.note_hazard(Hazard::Any);
    }
    if foreign_operator::<Op, L, R>(linker) {
        // What the summary says of an index holds only for an array.
        return Op::NAME != Index::NAME;
    }
    let mut indexed = (Op::NAME == Index::NAME).then(L::referent);
    while let Some(id) = indexed {
        if let Some(link) = Registered::find_impl(Index::NAME, id, typeid::of::<R>()) {
            link(linker);
            return false;
        }
        if id != L::referent() && linker.has_foreign_index(&left, right) {
            return false;
        }
        if has_index(&left, right) {
            return id == L::referent();
        }
        if id == typeid::of::<L>() && linker.link_marked::<Op, L, R>(invoke) {
            return false;
        }
        let Some((target, ty)) = linker.deref_target(id) else { break };
        (indexed, left) = (Some(target), ty);
    }
    if !linker.link_marked::<Op, L, R>(invoke) {
        linker.refuse_unmarked::<Op, L, R>();
    }
    false
}

fn foreign_operator<Op: Operator, L: DeviceType + ?Sized, R: DeviceType + ?Sized>(
    linker: &mut Linker,
) -> bool {
    let operands = [Operand::of::<L>(linker), Operand::of::<R>(linker)];
    linker.foreign_operator(Op::NAME, operands)
}

/// Whether the prelude has the operators between these types.
fn has_operators(left: &Ty, right: &Ty) -> bool {
    let is_number = left.primitive().is_some() || left.wraps_primitive();
    is_number && (left == right || right.primitive().is_some())
}

/// Whether the prelude takes this index into this type.
fn has_index(array: &Ty, index: &Ty) -> bool {
    matches!(
        (array, index),
        (Ty::Strided(..), _)
            | (Ty::Str | Ty::Slice(_) | Ty::Array(..), Ty::Primitive(Primitive::Usize) | Ty::Range(..))
    )
}
