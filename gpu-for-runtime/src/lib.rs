//! The runtime behind the `gpu-for` crate. It knows nothing of Rust syntax.
//!
//! Depend on `gpu-for`, not on this crate: everything here may change in any release.

pub mod args;
mod audit;
pub mod capture;
pub mod cpu;
pub mod cuda;
mod device;
pub mod ecosystem;
mod error;
pub mod function;
mod gpu_vec;
pub mod grid;
pub mod kernel;
pub mod launch;
pub mod library;
pub mod link;
pub mod mirror;
pub mod plan;
pub mod pointer;
pub mod prelude;
pub mod profile;
pub mod program;
mod range_capture;
pub mod resident;
mod settings;
pub mod site;
pub mod space;
pub mod summary;
mod text_capture;
pub mod types;

pub use cuda::diagnostics;
pub use device::Device;
pub use error::DeviceError;
pub use function::GpuFn;
pub use gpu_vec::GpuVec;
pub use kernel::Kernel;
pub use pointer::GpuFnPtr;
pub use profile::{Profile, profile};
pub use types::GpuType;
