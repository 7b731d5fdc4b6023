//! The leases with which `#[gpu_managed]` keeps a plain array on the device between loops.
//!
//! A lease carries a borrow of its array: an exclusive one from a loop that writes, and otherwise a
//! shared one. Only under an exclusive borrow can the host's copy be stale, so the borrow checker
//! proves that nobody sees it so, and under either nobody can change it behind the device's back.
//!
//! An expansion ends a borrow by moving the lease and assigning a new one, as in
//! `lease = lease.release()`. The variable is dead in between, and the old borrow dies with it.
//!
//! For the host to borrow a part, the lease goes *loose*: it keeps the stale array with no borrow. Until the next loop the
//! macro's list of mentions is then all that keeps the host away, as it is for [`residents`].

#![deny(unsafe_code)]

#[expect(unsafe_code)]
pub mod atomics;
mod captures;
mod container;
mod element;
#[expect(unsafe_code)]
mod held;
pub mod lookup;
pub mod probes;
#[expect(unsafe_code)]
pub mod residents;

use std::any::type_name;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

#[cfg(feature = "ndarray")]
pub use container::WithAxes;
pub use container::{Borrowed, Ownership};
pub use element::{Changed, Length, Position, Seen};
use held::{Held, Reader};

use crate::model::StrideShape;

/// Borrows one array and owns its device copy. It stays empty on rayon, and for what is no plain array.
///
/// Dropping it brings the array home, unless the array is about to be dropped too.
#[derive(Debug)]
pub struct Lease<'a> {
    held: Contents,
    borrow: PhantomData<&'a ()>,
}

/// A device copy between two borrows of its array.
#[derive(Debug)]
pub struct Detached {
    held: Contents,
    /// The array is changing places, so the next borrow may find it at another address.
    moving: bool,
}

/// A single pointer whose address never escapes. It stays in a register, so on rayon a lease costs a null test.
type Contents = ManuallyDrop<Option<Box<Held>>>;

impl Lease<'_> {
    /// Whether the lease has no device copy.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.held.is_none()
    }

    /// Whether the lease is the only way to the array.
    #[inline(always)]
    pub fn is_exclusive(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.exclusive.is_some())
    }

    /// Brings the array home and gives up the device's copy.
    #[inline(always)]
    pub fn release<'b>(self) -> Lease<'b> {
        self.detach();
        Lease::holding(None)
    }

    /// Gives up the device's copy of an array whose every element is about to be replaced.
    #[inline(always)]
    pub fn abandon<'b>(self) -> Lease<'b> {
        self.detach_for_move(true);
        Lease::holding(None)
    }

    /// Brings the array home and keeps holding it, since a suspended future may never be dropped.
    #[inline(always)]
    pub fn flush(&self) {
        if let Some(held) = self.held.as_ref().filter(|held| held.must_come_home()) {
            held.mirror.sync_host();
        }
    }

    /// Brings the array home and ends the borrow. Nothing may change the array before the next one.
    #[inline(always)]
    pub fn detach(mut self) -> Detached {
        let mut copy = Detached { held: Contents::new(self.held.take()), moving: false };
        if let Some(held) = copy.held.as_mut() {
            held.end_exclusive();
        }
        copy
    }

    /// Readies the host's copy of `array[first][second]`, and no more.
    #[inline(always)]
    #[track_caller]
    pub fn lend<I, J>(&mut self, first: &I, second: &J, changes: bool) {
        if let Some(held) = self.held.as_mut() {
            held.lend(first, second, changes);
        }
    }

    /// Ends the borrow for a statement that `only_moves` the array, in which case nothing comes home.
    #[inline(always)]
    pub fn detach_for_move(mut self, only_moves: bool) -> Detached {
        if !only_moves {
            self.detach();
            return Detached { held: Contents::new(None), moving: false };
        }
        Detached { held: Contents::new(self.held.take()), moving: true }
    }

    /// Notes the axes of the array, if it is held.
    #[inline(always)]
    pub(crate) fn with_shape(mut self, shape: Option<StrideShape>) -> Self {
        if let Some(held) = self.held.as_mut() {
            held.shape = shape;
        }
        self
    }

    /// The mirror of a held array.
    #[cfg(feature = "ndarray")]
    pub(crate) fn mirror(&self) -> Option<&crate::memory::Mirror> {
        self.held.as_ref().map(|held| &held.mirror)
    }

    /// Whether the lease is the only way to an array with axes.
    #[inline(always)]
    pub fn has_axes(&self) -> bool {
        self.is_exclusive() && self.held.as_ref().is_some_and(|held| held.shape.is_some())
    }

    #[inline(always)]
    pub(crate) fn holding(held: Option<Box<Held>>) -> Self {
        Self { held: Contents::new(held), borrow: PhantomData }
    }
}

impl Drop for Lease<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(held) = self.held.take() {
            held.leave();
        }
    }
}

impl Drop for Detached {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(held) = self.held.take() {
            held.discard();
        }
    }
}

/// Whether `function` is the function of `std::mem` that has this name. Tokens cannot tell.
#[inline]
pub fn is_from_mem<F>(_function: &F, name: &str) -> bool {
    let path = type_name::<F>().split('<').next();
    path.and_then(|path| path.strip_prefix("core::mem::")) == Some(name)
}
