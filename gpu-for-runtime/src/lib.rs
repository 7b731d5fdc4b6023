//! The runtime behind the `gpu-for` crate. It knows nothing of Rust syntax.
//!
//! Depend on `gpu-for`, not on this crate: everything here may change in any release.

#![allow(
    rustdoc::private_intra_doc_links,
    reason = "these docs are for contributors, who read the private items too"
)]

mod args;
mod base;
mod capture;
mod contract;
mod cpu;
mod cxx;
mod dispatch;
mod driver;
mod execute;
pub mod exports;
mod gpu_vec;
#[macro_use]
mod library;
mod link;
mod managed;
mod memory;
mod model;
mod plan;
mod schedule;

// After the macros that it uses.
mod ecosystem;

pub use base::error::DeviceError;
pub use base::profile::{Profile, profile};
pub use capture::function::GpuFn;
pub use capture::pointer::GpuFnPtr;
pub use contract::types::{GpuType, GpuView};
pub use dispatch::kernel::Kernel;
pub use dispatch::{Device, diagnostics};
pub use gpu_vec::GpuVec;
pub use library::FloatExt;
