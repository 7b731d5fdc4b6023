//! Every call to NVIDIA's libraries: the CUDA driver, and NVRTC with its disk cache.

#![deny(unsafe_code)]

#[expect(unsafe_code)]
mod api;
mod cache;
#[expect(unsafe_code)]
mod compiler;
#[expect(unsafe_code)]
mod nvrtc;
mod search;
mod span;

pub use api::{Allocation, Card, Context, Driver, Function, KernelCall, PinnedBuffer, Stream, Version};
pub use compiler::{Compiled, Compiler, KernelSource};
pub use span::DeviceSpan;
