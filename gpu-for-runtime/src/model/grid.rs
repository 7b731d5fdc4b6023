//! The threads that run a kernel.

/// The size of a CUDA grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridShape {
    /// Blocks in the grid.
    pub grid: [u32; 3],
    /// Threads in a block.
    pub block: [u32; 3],
    /// Dynamic shared memory, which never needs the limit raised.
    pub shared_bytes: u32,
}
