//! The mirrors of atomics that loops on this thread have changed.
//!
//! Any shared reference reaches an atomic, so no borrow can show that the host is kept from a stale one. Instead, all
//! code that might hold such a reference first has them *shown*: brought home, and given up on the device.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::ptr;

use super::Mirror;
use crate::base::lock;

thread_local! {
    /// With no destructor, it also serves code that runs while its thread ends. It holds no memory while empty.
    static HIDDEN: ManuallyDrop<RefCell<Vec<*const Mirror>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

/// Shows every atomic.
#[inline]
#[track_caller]
pub fn show_atomics() {
    if HIDDEN.with(|hidden| !hidden.borrow().is_empty()) {
        show(&|_| true);
    }
}

/// Shows the arrays that have an atomic at one of these addresses, other than one that has just those.
#[inline]
#[track_caller]
pub(crate) fn show_atomics_within(addresses: &Range<usize>, spares_same: bool) {
    if HIDDEN.with(|hidden| !hidden.borrow().is_empty()) {
        show(&|it| {
            let own = it.addresses();
            own.start < addresses.end && addresses.start < own.end && !(spares_same && own == *addresses)
        });
    }
}

/// Shows only the atomic at this address.
#[inline]
#[track_caller]
pub(crate) fn show_atomic(address: usize) {
    for mirror in HIDDEN.with(|hidden| hidden.borrow().clone()) {
        // SAFETY: a mirror is listed only while it lives, as `hide_atomics` requires.
        let mirror = unsafe { &*mirror };
        if let Some(index) = mirror.position_of(address) {
            mirror.sync_part(index..index + 1);
            lock(&mirror.state)
                .replicas
                .iter_mut()
                .for_each(|replica| replica.current.remove(index..index + 1));
        }
    }
}

#[inline(never)]
#[track_caller]
fn show(chosen: &dyn Fn(&Mirror) -> bool) {
    // SAFETY: a mirror is listed only while it lives, as `hide_atomics` requires.
    for mirror in take(&|it| chosen(unsafe { &*it })).into_iter().map(|it| unsafe { &*it }) {
        mirror.sync_host();
        lock(&mirror.state).replicas.iter_mut().for_each(|replica| replica.current.clear());
    }
}

fn take(chosen: &dyn Fn(*const Mirror) -> bool) -> Vec<*const Mirror> {
    HIDDEN.with(|hidden| {
        let (taken, left) = hidden.take().into_iter().partition(|&it| chosen(it));
        hidden.replace(left);
        taken
    })
}

impl Mirror {
    /// Lets a launch leave these atomics on the device. Any other mirror of them is shown first.
    ///
    /// # Safety
    /// The mirror stays where it is until it is shown, or until [`Self::forget_atomics`] on this thread.
    pub unsafe fn hide_atomics(&self) {
        let own = self.addresses();
        show(&|it| !ptr::eq(it, self) && it.addresses() == own);
        self.forget_atomics();
        HIDDEN.with(|hidden| hidden.borrow_mut().push(self));
    }

    /// Undoes [`Self::hide_atomics`].
    pub fn forget_atomics(&self) {
        take(&|it| ptr::eq(it, self));
    }

    /// Those of the host's copy.
    pub fn addresses(&self) -> Range<usize> {
        self.host.addr()..self.host.addr() + self.len * self.element.host_size
    }
}
