//! What a body sees of its captures.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::{hint, ptr, slice};

use super::ledger::Ledger;
use super::scalar::overflowing;
use super::{Extent, Scalar, arithmetic, audit};
use crate::link::types::GpuType;
use crate::link::{ReadsSelf, Slot};
use crate::model::summary::Accumulation;

/// One view, or a list of them as nested pairs. Each job works on a copy of its own, on its stack,
/// which the optimiser can keep in registers.
pub trait Views: Targets + Sync {
    /// Makes a job's copy, with one of `targets` for each view that writes, or with its own if there
    /// are none. `LEAN` turns "not contended and no ledger" into constants.
    ///
    /// # Safety
    /// The targets are valid while the copy lives, and say truly who else can reach them meanwhile.
    unsafe fn enter<const LEAN: bool>(&self, targets: &mut slice::Iter<'_, Target>) -> Self;

    /// Lets the optimiser drop the bounds checks of single indices, which would keep a guarded access
    /// from being vectorised.
    ///
    /// # Safety
    /// Every such index that the body gives to these views is a `usize`, and in bounds.
    #[inline(always)]
    unsafe fn trust_indices(&mut self) {}

    /// Has the views of structs read copies of them in `room`. The optimiser can then keep their fields in registers,
    /// where it would otherwise load them again after each store.
    ///
    /// # Safety
    /// The room outlives the views, and nothing changes the structs meanwhile.
    #[inline(always)]
    unsafe fn localise(&mut self, _room: &mut &mut [MaybeUninit<u128>]) {}

    /// Stores what a copy has accumulated.
    #[inline(always)]
    fn leave(&self) {}
}

/// The part of [`Views`] that shared code reaches through `dyn`.
pub trait Targets {
    /// Adds the target of each view that writes.
    fn list(&self, _targets: &mut Vec<Target>) {}
}

/// Where a view's writes go.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub(super) base: *mut u8,
    pub(super) sharing: Sharing,
}

// SAFETY: the pointers lead to `GpuType`s and to a `Ledger`, all `Sync`. A shadow stays on one thread.
unsafe impl Send for Target {}
// SAFETY: as above.
unsafe impl Sync for Target {}

/// How a target must be accessed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sharing {
    /// Whether another thread may touch the same scalars, so that every access must be atomic.
    pub contended: bool,
    /// Whether accumulations are out of the serial order, so that integers must wrap and not panic.
    pub reordered: bool,
    /// Whether an [audit](super::audit) follows the job.
    pub audited: bool,
    /// Where wraps are recorded, or null if overflow is not checked.
    pub ledger: *const Ledger,
    /// Added to the address of a private copy, it gives that of the user's value.
    pub to_home: usize,
    /// Where accesses are recorded, or null.
    #[cfg(feature = "race-check")]
    pub shadow: *const super::race::Shadow,
}

impl Target {
    /// A target that nothing else can reach.
    #[inline]
    pub(super) fn exclusive(base: *mut u8) -> Self {
        let sharing = Sharing {
            contended: false,
            reordered: false,
            audited: false,
            ledger: ptr::null(),
            to_home: 0,
            #[cfg(feature = "race-check")]
            shadow: ptr::null(),
        };
        Self { base, sharing }
    }

    /// The same target, with a private copy in place of the user's memory.
    pub(super) fn redirected(self, base: *mut u8) -> Self {
        let to_home = self.base.addr().wrapping_sub(base.addr());
        Self { base, sharing: Sharing { to_home, ..self.sharing } }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn enter<const LEAN: bool>(&self, targets: &mut slice::Iter<'_, Self>) -> Self {
        let mut target = *targets.next().unwrap_or(self);
        if LEAN {
            target.sharing.contended = false;
            target.sharing.ledger = ptr::null();
        }
        target
    }
}

impl Sharing {
    /// Makes one reordered accumulation into the primitive at `address`. `apply` gets the operand,
    /// and returns the direction in which the sum wrapped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn accumulate<T: GpuType, V, F: FnOnce(&mut T, V) + Copy>(
        &self,
        address: usize,
        (how, value, operation): (Accumulation, V, F),
        apply: impl FnOnce(T) -> i8,
    ) {
        let wrap = apply(arithmetic::operand(how, value, operation));
        // SAFETY: a ledger outlives the jobs of its loop.
        if let Some((ledger, overflow)) = unsafe { self.ledger.as_ref() }.zip(overflowing(operation)) {
            ledger.remember(how, overflow);
        }
        self.record(address, wrap);
    }

    /// Records that a sum into the primitive at `address` has wrapped in this direction, if that is not zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn record(&self, address: usize, wrap: i8) {
        // SAFETY: a ledger outlives the jobs of its loop.
        if let Some(ledger) = unsafe { self.ledger.as_ref() } {
            ledger.record(address.wrapping_add(self.to_home), wrap);
        }
    }
}

/// Says whether a view is just a pointer to a struct, of which a job may make a copy.
pub trait Copied {
    /// The size of that struct, or else 0.
    const BYTES: usize = 0;
}

impl Copied for () {}

/// The view of a capture that is only read.
pub struct ReadView<V, K = ()> {
    view: V,
    copied: PhantomData<fn() -> K>,
    trusting: bool,
    /// Whether an audit may be following. It never follows a lean job, so that pays nothing.
    auditable: bool,
}

// SAFETY: threads share a loop only if all its code is marked, and so touches only values and arrays of them. Any other
// field of a struct, such as a `Cell` or the count of an `Rc`, is left alone.
unsafe impl<V, K> Sync for ReadView<V, K> {}

impl<V: Deref, K> ReadView<V, K> {
    #[inline(always)]
    pub(crate) fn new(view: V) -> Self {
        Self { view, copied: PhantomData, trusting: false, auditable: false }
    }

    /// For a capture that methods may take mutably: the place, how it is borrowed, and what has the other methods.
    #[inline(always)]
    pub fn split(&self) -> (&V::Target, Slot<ReadsSelf>, &Self) {
        (&self.view, Slot::NEW, self)
    }

    /// The captured place.
    #[inline(always)]
    pub fn get(&self) -> &V::Target {
        &self.view
    }

    /// Passes on an index that the summary lists as a single one, on its way into the captured place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn vouch<I>(&self, index: I) -> I
    where
        V: Extent,
    {
        if (self.trusting || self.auditable)
            && let Some(index) = usize::from_any(&index)
        {
            let len = self.view.checked_length();
            if self.trusting {
                // SAFETY: the promise of `trust_indices`.
                unsafe { hint::assert_unchecked(index < len) }
            } else if index >= len && len != usize::MAX {
                audit::out_of_bounds(index, len);
            }
        }
        index
    }
}

impl<V, K> Targets for ReadView<V, K> {}

impl<V: Copy, K: Copied> Views for ReadView<V, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn enter<const LEAN: bool>(&self, _: &mut slice::Iter<'_, Target>) -> Self {
        Self { view: self.view, copied: PhantomData, trusting: false, auditable: !LEAN }
    }

    #[inline(always)]
    unsafe fn localise(&mut self, room: &mut &mut [MaybeUninit<u128>]) {
        if K::BYTES > 0
            && let Some(copy) = room.split_off_mut(..K::BYTES.div_ceil(size_of::<u128>()))
        {
            // SAFETY: the view is a pointer to that many bytes. The copy is only read, and is never dropped.
            unsafe {
                let (pointer, copy) =
                    (ptr::from_mut(&mut self.view).cast::<*const u8>(), copy.as_mut_ptr().cast());
                ptr::copy_nonoverlapping(*pointer, copy, K::BYTES);
                *pointer = copy;
            }
        }
    }

    #[inline(always)]
    unsafe fn trust_indices(&mut self) {
        self.trusting = true;
    }
}

/// The view of a scalar accumulator.
pub struct AccumulatorView<'a, T> {
    value: T,
    target: Target,
    borrow: PhantomData<&'a mut T>,
}

impl<'a, T: GpuType> AccumulatorView<'a, T> {
    #[inline]
    pub(crate) fn new(scalar: &'a mut T) -> Self {
        Self { value: *scalar, target: Target::exclusive(ptr::from_mut(scalar).cast()), borrow: PhantomData }
    }

    /// What the race checker must know of it, in an inner loop.
    #[cfg(feature = "race-check")]
    pub fn watched(&mut self, name: &'static str) -> super::race::Watched {
        super::race::Watched::accumulator(name, &raw mut self.value)
    }

    /// Accumulates `value`. `operation` is the user's own spelling of `how`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn accumulate<V>(&mut self, how: Accumulation, value: V, operation: impl FnOnce(&mut T, V) + Copy) {
        let Target { base, sharing } = self.target;
        if !sharing.reordered {
            return operation(&mut self.value, value);
        } else if const { T::LAYOUT.lanes.is_some() } {
            let own = (&raw mut self.value, base.addr(), Sharing { contended: false, ..sharing });
            // SAFETY: the value is this view's own.
            return unsafe { super::lanes::accumulate(own, how, value, operation) };
        }
        sharing.accumulate(
            base.addr(),
            (how, value, operation),
            #[inline(always)]
            |operand| arithmetic::apply(how, &mut self.value, operand),
        );
    }
}

impl<T> Targets for AccumulatorView<'_, T> {
    fn list(&self, targets: &mut Vec<Target>) {
        targets.push(self.target);
    }
}

impl<T: GpuType> Views for AccumulatorView<'_, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn enter<const LEAN: bool>(&self, targets: &mut slice::Iter<'_, Target>) -> Self {
        let target = self.target.enter::<LEAN>(targets);
        // SAFETY: an accumulator's target is a `T` that only this job can reach.
        Self { value: unsafe { *target.base.cast() }, target, borrow: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leave(&self) {
        // SAFETY: as in `enter`.
        unsafe { *self.target.base.cast() = self.value }
    }
}

impl Targets for () {}

impl Views for () {
    #[inline(always)]
    unsafe fn enter<const LEAN: bool>(&self, _: &mut slice::Iter<'_, Target>) {}
}

impl<First: Targets, Rest: Targets> Targets for (First, Rest) {
    fn list(&self, targets: &mut Vec<Target>) {
        self.0.list(targets);
        self.1.list(targets);
    }
}

impl<First: Views, Rest: Views> Views for (First, Rest) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn enter<const LEAN: bool>(&self, targets: &mut slice::Iter<'_, Target>) -> Self {
        // SAFETY: the caller's promise covers both.
        unsafe { (self.0.enter::<LEAN>(targets), self.1.enter::<LEAN>(targets)) }
    }

    #[inline(always)]
    unsafe fn trust_indices(&mut self) {
        // SAFETY: the caller's promise covers both.
        unsafe {
            self.0.trust_indices();
            self.1.trust_indices();
        }
    }

    #[inline(always)]
    unsafe fn localise(&mut self, room: &mut &mut [MaybeUninit<u128>]) {
        // SAFETY: the caller's promise covers both.
        unsafe {
            self.0.localise(room);
            self.1.localise(room);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leave(&self) {
        self.0.leave();
        self.1.leave();
    }
}
