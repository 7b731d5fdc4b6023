//! Every call to NVIDIA's libraries: the CUDA driver, and NVRTC with its disk cache.

mod api;
mod cache;
mod compiler;
mod nvrtc;
mod search;
mod span;

pub use api::{Allocation, Card, Context, Driver, Function, PinnedBuffer, Stream, Version};
pub use compiler::{Compiled, Compiler, KernelSource};
pub use span::DeviceSpan;
