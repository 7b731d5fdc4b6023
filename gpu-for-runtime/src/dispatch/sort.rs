//! The sorts of `gpu!`. The first capture is the array, and the domain is the positions to sort.

use std::cmp::Ordering;

use super::{Site, start};
use crate::args::Domain;
use crate::capture::Captures;
use crate::cpu::{self, ArrayView, Length, Views};
use crate::link::Linker;
use crate::link::types::GpuType;

/// Whether equal elements must keep their order.
#[derive(Debug)]
pub struct Stable<const IS: bool>;

/// Runs `sort_by` or one of its kin.
#[track_caller]
pub fn sort_by<'a, const STABLE: bool, T: GpuType, L: Length, R: Views, C, D: Fn(&mut Linker)>(
    site: &'static Site,
    domain: Domain<usize>,
    mut captures: C,
    compare: impl Fn(&T, &T, &mut R) -> Ordering + Sync,
    _: Stable<STABLE>,
    describe: D,
) where
    C: Captures<Views = (ArrayView<'a, T, L>, R)>,
{
    if domain.space().count() > 1
        && size_of::<T>() > 0
        && let Some(run) = start(site, &domain, &mut captures, None, None, typeid::of::<D>(), &describe)
    {
        let (mut array, views) = captures.into_views(site.bodies);
        cpu::sort::<STABLE, _, _>(&run.schedule, domain.space(), array.all_mut(), &views, compare);
    }
}

/// Runs `sort_by_key`, `sort` or one of their kin.
#[track_caller]
pub fn sort_by_key<
    'a,
    const STABLE: bool,
    T: GpuType,
    L: Length,
    R: Views + 'a,
    C,
    K: Ord,
    D: Fn(&mut Linker),
>(
    site: &'static Site,
    domain: Domain<usize>,
    captures: C,
    key: impl Fn(&T, &'a R) -> K + Sync,
    stable: Stable<STABLE>,
    describe: D,
) where
    C: Captures<Views = (ArrayView<'a, T, L>, R)>,
{
    let compare = |a: &T, b: &T, views: &mut R| {
        // SAFETY: a key may borrow from a capture, but both end here, and a site's closure has nowhere to keep one.
        let views = unsafe { &*std::ptr::from_ref(views) };
        // As in std, keys are compared by `<`.
        match (key(a, views), key(b, views)) {
            (a, b) if a < b => Ordering::Less,
            (a, b) if b < a => Ordering::Greater,
            _ => Ordering::Equal,
        }
    };
    sort_by(site, domain, captures, compare, stable, describe);
}
