//! Finds a marked impl with type parameters, from code that has only std's bound for it.
//!
//! Such code can do nothing with the impl but call it. So each method of the impl first checks who is
//! calling, which costs nothing once it is inlined, and answers a call from here by unwinding with its
//! device code.

#![allow(clippy::unit_arg)]

use std::cell::Cell;
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe, Location};
use std::{iter, ops};

use super::{Linker, operators};
use crate::contract::Instance;
use crate::link::types::DeviceType;

thread_local! {
    static ASKING: Cell<bool> = const { Cell::new(false) };
}

/// What a marked impl unwinds with. It has no device code unless its parameters are known to be `GpuType`s.
#[derive(Clone, Copy, Debug)]
pub(super) struct Answer(pub Option<fn(&mut Linker)>);

/// Runs a call of [`Invoke`] or [`Compares`], and gives the answer of the impl, if it is marked.
pub(super) fn ask(call: impl FnOnce()) -> Option<Answer> {
    if cfg!(panic = "abort") {
        return None;
    }
    ASKING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    ASKING.set(false);
    outcome.err()?.downcast().ok().map(|answer| *answer)
}

/// Whether a lookup called the `#[track_caller]` method that calls this.
#[inline(always)]
#[track_caller]
pub fn is_asked() -> bool {
    let caller = Location::caller();
    (caller.line(), caller.column()) == ORIGIN && is_asking()
}

#[cold]
fn is_asking() -> bool {
    ASKING.get()
}

/// Ends the call of a marked impl.
#[cold]
fn answer(link: Option<fn(&mut Linker)>) -> ! {
    panic::resume_unwind(Box::new(Answer(link)))
}

/// Ends the call of a marked impl whose type parameters match no [`Instance`], and so have no device code.
#[cold]
pub fn answer_without_code() -> ! {
    answer(None)
}

/// Runs the body of a marked impl's method. In a closure, its panics keep their own lines.
#[inline(always)]
pub fn run<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// False only if the types differ.
pub const fn may_be<A, B>() -> bool {
    size_of::<A>() == size_of::<B>()
}

/// Whether the types are the same.
pub fn is<A, B>() -> bool {
    typeid::of::<A>() == typeid::of::<B>()
}

/// Autoref specialisation: `answer` does nothing for parameters that do not meet the bounds.
#[allow(missing_docs)]
pub mod levels {
    pub use super::{Meets as _, Misses as _};
}

#[allow(missing_docs)]
pub trait Meets {
    fn answer(&self);
}

impl<I: Instance> Meets for &PhantomData<I> {
    fn answer(&self) {
        answer(Some(I::LINK))
    }
}

#[allow(missing_docs)]
pub trait Misses {
    fn answer(&self) {}
}

impl<I> Misses for PhantomData<I> {}

/// An operator that these operands have.
pub trait Invoke<L: ?Sized, R: ?Sized> {
    /// Calls it on sample values, if the types can make some.
    fn invoke() -> Option<()>;
}

/// A comparison that these operands have.
pub trait Compares<L: ?Sized, R: ?Sized> {
    /// As [`Compare`](crate::link::types::Compare). If its methods contradict each other, it gives an answer that
    /// the derived one would not.
    fn compare(left: &L, right: &R) -> Option<Ordering>;
}

macro_rules! calls {
    ($($operator:ident $method:ident $assign:ident $assigning:ident,)*) => {
        /// Where every call below is reported to come from.
        const ORIGIN: (u32, u32) = (line!(), column!());

        $(
            impl<L: ops::$operator<R> + DeviceType, R: DeviceType> Invoke<L, R> for operators::$operator {
                fn invoke() -> Option<()> {
                    Some(_ = L::$method(*L::arbitrary_value()?, *R::arbitrary_value()?))
                }
            }

            impl<L: ops::$assign<R> + DeviceType, R: DeviceType> Invoke<L, R> for operators::$assign {
                fn invoke() -> Option<()> {
                    Some(L::$assigning(&mut *L::arbitrary_value()?, *R::arbitrary_value()?))
                }
            }
        )*

        impl<T: ops::Neg + DeviceType> Invoke<T, T> for operators::Neg {
            fn invoke() -> Option<()> {
                Some(_ = T::neg(*T::arbitrary_value()?))
            }
        }

        impl<T: ops::Not + DeviceType> Invoke<T, T> for operators::Not {
            fn invoke() -> Option<()> {
                Some(_ = T::not(*T::arbitrary_value()?))
            }
        }

        impl<L: ops::Index<R> + DeviceType + ?Sized, R: DeviceType> Invoke<L, R> for operators::Index {
            fn invoke() -> Option<()> {
                Some(_ = L::index(&*L::arbitrary_value()?, *R::arbitrary_value()?))
            }
        }

        impl<L, R: Into<L> + DeviceType> Invoke<L, R> for operators::From {
            fn invoke() -> Option<()> {
                Some(_ = R::into(*R::arbitrary_value()?))
            }
        }

        impl<L: iter::Sum<R>, R> Invoke<L, R> for operators::Sum {
            fn invoke() -> Option<()> {
                Some(_ = L::sum(iter::empty()))
            }
        }

        impl<L: iter::Product<R>, R> Invoke<L, R> for operators::Product {
            fn invoke() -> Option<()> {
                Some(_ = L::product(iter::empty()))
            }
        }

        impl<L: PartialEq<R> + ?Sized, R: ?Sized> Compares<L, R> for operators::PartialEq {
            fn compare(a: &L, b: &R) -> Option<Ordering> {
                match (a.eq(b), a.ne(b)) {
                    (true, false) => Some(Ordering::Equal),
                    (false, true) => None,
                    _ => Some(Ordering::Less),
                }
            }
        }

        impl<L: PartialOrd<R> + ?Sized, R: ?Sized> Compares<L, R> for operators::PartialOrd {
            fn compare(a: &L, b: &R) -> Option<Ordering> {
                let order = a.partial_cmp(b);
                let tests = [Ordering::is_lt, Ordering::is_le, Ordering::is_gt, Ordering::is_ge];
                let agree = [a < b, a <= b, a > b, a >= b] == tests.map(|test| order.is_some_and(test));
                if agree { order } else { order.xor(Some(Ordering::Equal)) }
            }
        }

        impl<T: Ord + ?Sized> Compares<T, T> for operators::Ord {
            fn compare(a: &T, b: &T) -> Option<Ordering> {
                Some(a.cmp(b))
            }
        }
    };
}

calls! {
    Add add AddAssign add_assign,
    Sub sub SubAssign sub_assign,
    Mul mul MulAssign mul_assign,
    Div div DivAssign div_assign,
    Rem rem RemAssign rem_assign,
    BitAnd bitand BitAndAssign bitand_assign,
    BitOr bitor BitOrAssign bitor_assign,
    BitXor bitxor BitXorAssign bitxor_assign,
    Shl shl ShlAssign shl_assign,
    Shr shr ShrAssign shr_assign,
}
