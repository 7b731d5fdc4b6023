//! Comparing derived types on the device.
//!
//! A derive cannot see whether `PartialEq` and its kin were derived too. Unless their impl has
//! `#[gpu_fn]` the device compares field by field, once samples have shown that the host agrees.

use std::any::{TypeId, type_name};
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

use super::lookup::{self, Answer, Compares};
use super::operators::{self, Operator};
use super::samples::{any_pair, bits, small_values};
use super::{Linker, Registered, Shape, UserType, Variant};
use crate::base::quiet::{attempt, expect_panics};
use crate::cxx::writer::Writer;
use crate::link::types::{Comparison, DeviceType, Selection};

type Compare<T> = fn(&T, &T) -> Option<Ordering>;

/// A type's `PartialEq`, `PartialOrd` and `Ord`, where it has them.
#[derive(Debug)]
pub struct HostComparisons<T>(pub [Option<Compare<T>>; 3]);

/// Finds the [`HostComparisons`] of a type. An inherent constant hides a trait's only where its bounds hold.
#[doc(hidden)]
#[macro_export]
macro_rules! host_comparisons {
    ($ty:ty) => {{
        trait Absent<T> {
            const EQUAL: ::core::option::Option<fn(&T, &T) -> ::core::option::Option<::core::cmp::Ordering>> =
                ::core::option::Option::None;
            const PARTIAL: ::core::option::Option<
                fn(&T, &T) -> ::core::option::Option<::core::cmp::Ordering>,
            > = ::core::option::Option::None;
            const TOTAL: ::core::option::Option<fn(&T, &T) -> ::core::option::Option<::core::cmp::Ordering>> =
                ::core::option::Option::None;
        }
        impl<T> Absent<T> for $crate::exports::link::Compared<T> {}
        $crate::exports::link::HostComparisons([
            $crate::exports::link::Compared::<$ty>::EQUAL,
            $crate::exports::link::Compared::<$ty>::PARTIAL,
            $crate::exports::link::Compared::<$ty>::TOTAL,
        ])
    }};
}

/// See [`host_comparisons`].
#[derive(Debug)]
pub struct Compared<T>(PhantomData<T>);

impl<T: PartialEq> Compared<T> {
    /// `==`
    pub const EQUAL: Option<Compare<T>> = Some(operators::PartialEq::compare);
}

impl<T: PartialOrd> Compared<T> {
    /// `partial_cmp`
    pub const PARTIAL: Option<Compare<T>> = Some(operators::PartialOrd::compare);
}

impl<T: Ord> Compared<T> {
    /// `cmp`
    pub const TOTAL: Option<Compare<T>> = Some(operators::Ord::compare);
}

impl<T: Ord> Selection<T> {
    pub(crate) const HOST: Self =
        Self { total: operators::Ord::compare, less: T::lt, min: T::min, max: T::max, clamp: T::clamp };
}

/// What the host's impl of one comparison has turned out to be.
#[derive(Clone, Copy)]
enum Finding {
    Marked(Answer),
    Derived,
    Unmarked,
}

/// Sampling takes milliseconds, so it is done once for all loops.
static FINDINGS: Mutex<BTreeMap<(TypeId, usize), Finding>> = Mutex::new(BTreeMap::new());

fn finding<T: 'static>(how: Comparison) -> Option<Finding> {
    let findings = FINDINGS.lock().unwrap_or_else(PoisonError::into_inner);
    findings.get(&(TypeId::of::<T>(), how as usize)).copied()
}

fn marked<T: UserType>(how: Comparison, host: Option<crate::link::types::Compare<'_, T>>) -> Option<Answer> {
    let registered = Registered::find_impl(&format!("{how:?}"), TypeId::of::<T>(), TypeId::of::<T>());
    registered.map(|link| Answer(Some(link))).or_else(|| {
        let (host, value) = (host?, T::arbitrary_value()?);
        lookup::ask(|| _ = host(&value, &value))
    })
}

/// What the device answers when it compares two values of a derived type.
pub fn user_order<T: UserType>(a: &T, b: &T, how: Comparison) -> Option<Ordering> {
    match T::host_comparisons().0[how as usize] {
        Some(compare) if matches!(finding::<T>(how), Some(Finding::Marked(_))) => compare(a, b),
        _ => a.order_by_fields(b, how),
    }
}

fn has_nan<T: UserType>(value: &T) -> bool {
    value.order_by_fields(value, Comparison::PartialEq) != Some(Ordering::Equal)
}

fn values_without_nan<T: UserType>(count: usize) -> Vec<T> {
    let mut values = small_values(count);
    values.retain(|value| !has_nan(value));
    values
}

/// Whether `host` agrees with the derived comparison wherever it gives an answer.
fn is_derived<T: UserType>(how: Comparison, host: crate::link::types::Compare<'_, T>) -> bool {
    // An order of floats may assume that there is no NaN, and so may the equality that goes with it.
    let takes_nan =
        how == Comparison::PartialEq && T::host_comparisons().0[Comparison::Ord as usize].is_none();
    !any_pair(|a: &T, b: &T| {
        let differs = || {
            let derived = a.order_by_fields(b, how).filter(|it| how != Comparison::PartialEq || it.is_eq());
            (takes_nan || !has_nan(a) && !has_nan(b)) && host(a, b) != derived
        };
        attempt(differs) == Some(true)
    })
}

impl Linker {
    /// Readies the device for the comparison `Op` of two `T`s.
    pub(crate) fn comparison<Op: Operator + Compares<T, T>, T: DeviceType + ?Sized>(&mut self) {
        T::link_comparison_as(self, Op::COMPARISON.expect("it is a comparison"), &Op::compare);
    }

    /// Readies the device to compare values of a derived type.
    pub fn user_comparison<T: UserType>(
        &mut self,
        how: Comparison,
        host: Option<crate::link::types::Compare<'_, T>>,
    ) {
        let seen_by_derive = T::host_comparisons().0[how as usize];
        let host = host.or(seen_by_derive.as_ref().map(|it| it as _));
        let link_parts = |linker: &mut Self| {
            let parts = T::SHAPE.variants.iter().flat_map(|variant| variant.fields);
            parts.for_each(|part| (part.link_comparison)(linker, how));
        };
        let found = finding::<T>(how).or_else(|| marked(how, host).map(Finding::Marked)).or_else(|| {
            link_parts(self);
            Some(if is_derived(how, host?) { Finding::Derived } else { Finding::Unmarked })
        });
        let mut findings = FINDINGS.lock().unwrap_or_else(PoisonError::into_inner);
        findings.extend(found.map(|found| ((TypeId::of::<T>(), how as usize), found)));
        drop(findings);

        match found {
            Some(Finding::Marked(answer)) => self.link_answer::<T, T>(&format!("{how:?}"), answer),
            Some(Finding::Unmarked) => self.refuse(format!(
                "the `{how:?}` of `{}` is not the derived one, so its impl needs #[gpu_fn]",
                type_name::<T>()
            )),
            Some(Finding::Derived) | None => {
                link_parts(self);
                let (name, is_equality) = (self.user_type::<T>(), how == Comparison::PartialEq);
                let function = if is_equality { "bool equal" } else { "Order order" };
                let declaration = format!("{function}(const {name}& a, const {name}& b)");
                self.definitions.overload(declaration, |out| by_fields(out, &T::SHAPE, is_equality));
            }
        }
        if how != Comparison::PartialEq && self.orders.insert((TypeId::of::<T>(), how)) {
            self.check_one_order::<T>();
        }
    }

    /// The device has one order for each type, so a loop can use both of its traits only if they agree.
    fn check_one_order<T: UserType>(&mut self) {
        let both = [Comparison::PartialOrd, Comparison::Ord];
        let are_used = both.iter().all(|&how| self.orders.contains(&(TypeId::of::<T>(), how)));
        let is_marked = both.iter().any(|&how| matches!(finding::<T>(how), Some(Finding::Marked(_))));
        let differs =
            |a: &T, b: &T| attempt(|| user_order(a, b, both[0]) != user_order(a, b, both[1])) == Some(true);
        if are_used && is_marked && expect_panics() {
            let values = values_without_nan::<T>(32);
            if values.iter().any(|a| values.iter().any(|b| differs(a, b))) {
                let name = type_name::<T>();
                self.refuse(format!(
                    "the `PartialOrd` and the `Ord` of `{name}` disagree; return `Some(self.cmp(other))`"
                ));
            }
        }
    }

    /// Readies the device for the `min`, `max` and `clamp` of a derived type.
    pub fn user_selection<T: UserType>(&mut self, host: Selection<T>) {
        if let Some(answer) = marked(Comparison::Ord, Some(&host.total)) {
            return self.link_answer::<T, T>("Ord", answer);
        }
        let overrides = |&a: &T, &b: &T| {
            let (low, high) = if (host.less)(&b, &a) { (b, a) } else { (a, b) };
            let found = [
                (host.min)(a, b),
                (host.max)(a, b),
                (host.clamp)(low, high, high),
                (host.clamp)(high, low, low),
            ];
            let ties = !(host.less)(&low, &high);
            let expected = [low, high, if ties { low } else { high }, if ties { high } else { low }];
            found.each_ref().map(bits) != expected.each_ref().map(bits)
        };
        let values = values_without_nan::<T>(24);
        if values.iter().any(|a| values.iter().any(|b| attempt(|| overrides(a, b)) == Some(true))) {
            let name = type_name::<T>();
            self.refuse(format!(
                "the `Ord` of `{name}` overrides `min`, `max` or `clamp`, so its impl needs #[gpu_fn]"
            ));
        }
    }
}

/// The C++ statements of a derived comparison of `a` and `b`.
fn by_fields(out: &mut Writer, shape: &Shape, is_equality: bool) {
    let compare = |part: &str| match is_equality {
        true => format!("if (!equal(a.{part}, b.{part})) return false"),
        false => format!("if (Order first = order(a.{part}, b.{part})) return first"),
    };
    if shape.is_enum {
        out.statement(compare("discriminant()"));
    }
    for (k, Variant { fields, .. }) in shape.variants.iter().enumerate() {
        for field in *fields {
            match shape.is_enum {
                true => {
                    out.statement(format!("if (a.tag == {k}) {}", compare(&format!("v{k}.{}", field.name))))
                }
                false => out.statement(compare(field.name)),
            }
        }
    }
    out.returns(if is_equality { "true" } else { "same" });
}
