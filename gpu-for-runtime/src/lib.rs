//! The runtime behind the `gpu-for` crate. It knows nothing of Rust syntax.
//!
//! Depend on `gpu-for`, not on this crate: everything here may change in any release.

#![allow(
    rustdoc::private_intra_doc_links,
    reason = "these docs are for contributors, who read the private items too"
)]

mod args;
mod audit;
mod capture;
mod cpu;
mod cuda;
mod device;
mod ecosystem;
mod error;
pub mod exports;
mod function;
mod gpu_vec;
mod grid;
mod kernel;
mod launch;
mod library;
mod link;
mod mirror;
mod plan;
mod pointer;
mod prelude;
mod profile;
mod program;
mod range_capture;
mod resident;
mod settings;
mod site;
mod space;
mod summary;
mod text_capture;
mod types;

pub use cuda::diagnostics;
pub use device::Device;
pub use error::DeviceError;
pub use function::GpuFn;
pub use gpu_vec::GpuVec;
pub use kernel::Kernel;
pub use library::FloatExt;
pub use pointer::GpuFnPtr;
pub use profile::{Profile, profile};
pub use types::GpuType;
