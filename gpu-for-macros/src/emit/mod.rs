//! Writes the tree: as CUDA for a device, as Rust for the CPU, and as the code that describes it to the linker.

pub mod cpu;
pub mod device;
pub mod race;
