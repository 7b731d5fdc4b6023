//! An opened device, its memory, and the ways between that and the host's.
//!
//! Locks are taken in this order: a device's `Session`, a mirror's state, a pool's state. No user
//! code and no compilation runs under any of them.

#![deny(unsafe_code)]

#[expect(unsafe_code)]
mod crew;
mod gpu;
#[expect(unsafe_code)]
mod host_span;
#[expect(unsafe_code)]
mod image;
mod mirror;
pub mod pool;
pub mod staging;
#[expect(unsafe_code)]
pub mod subscript;
#[expect(unsafe_code)]
pub mod transfer;

pub(crate) use gpu::{Gpu, Session};
pub use host_span::HostSpan;
pub(crate) use image::Image;
#[cfg(feature = "cudarc")]
pub(crate) use mirror::DeviceMemory;
pub(crate) use mirror::{Mirror, MirroredVec, UnwrittenVec, show_atomic, show_atomics_within};
pub use mirror::{MirrorBorrow, show_atomics};
pub(crate) use pool::Buffer;
pub(crate) use transfer::Transfer;
