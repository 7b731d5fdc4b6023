//! Every call to NVIDIA's libraries: the CUDA driver, and NVRTC with its disk cache.

mod api;
mod cache;
mod compiler;
mod nvrtc;
mod search;

pub use api::{Card, Context, Driver, Function, Pinned, Stream, Version};
pub use compiler::{Compiled, Compiler, KernelSource};
