//! The host's own calls of an atomic's methods, between loops that keep arrays of atomics on the device.

use std::any::TypeId;
use std::ptr;
use std::sync::{Arc, atomic};

use crate::link::types::with_atomics;
use crate::memory::{show_atomic, show_atomics};

/// Passes on the receiver of a method that an atomic has, and shows whatever atomics it may lead to.
#[inline(always)]
#[track_caller]
pub fn shown<T: ?Sized>(receiver: &T) -> &T {
    macro_rules! show_one {
        ($($atomic:ident: $value:ty, $primitive:ident;)*) => {$(
            let is = |id| typeid::of::<T>() == id;
            // SAFETY: each cast is to the receiver's own type.
            let atomic: Option<&atomic::$atomic> = unsafe {
                match ptr::from_ref(receiver) {
                    it if is(TypeId::of::<atomic::$atomic>()) => Some(&*it.cast()),
                    it if is(TypeId::of::<&atomic::$atomic>()) => Some(*it.cast()),
                    it if is(TypeId::of::<Arc<atomic::$atomic>>()) => Some(&*it.cast::<Arc<atomic::$atomic>>()),
                    _ => None,
                }
            };
            if let Some(address) = atomic.map(|it| ptr::from_ref(it).addr()) {
                show_atomic(address);
                return receiver;
            }
        )*};
    }
    with_atomics!(show_one);
    show_atomics();
    receiver
}
