//! Counts what each thread does.

use std::cell::Cell;

/// Runs `work`, and returns its result with what this thread did in it.
///
/// Calls nest. Loops that other threads launch are not counted, even if `work` waits for them.
pub fn profile<R>(work: impl FnOnce() -> R) -> (R, Profile) {
    let before = TOTAL.get();
    let result = work();
    let after = TOTAL.get();
    let used = Profile {
        gpu_loops: after.gpu_loops - before.gpu_loops,
        cpu_loops: after.cpu_loops - before.cpu_loops,
        bytes_to_device: after.bytes_to_device - before.bytes_to_device,
        bytes_to_host: after.bytes_to_host - before.bytes_to_host,
        kernels: after.kernels - before.kernels,
        compilations: after.compilations - before.compilations,
    };
    (result, used)
}

/// What one thread did during a call of [`profile`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Profile {
    /// Loops that ran on a GPU.
    pub gpu_loops: u64,
    /// Loops that ran on the CPU.
    pub cpu_loops: u64,
    /// Bytes of arrays that were uploaded, at the size that their elements have on the host.
    pub bytes_to_device: u64,
    /// Bytes of arrays that were downloaded, at the size that their elements have on the host.
    pub bytes_to_host: u64,
    /// Kernels that were queued on a GPU. Fused loops share one, and a loop over large host arrays has several.
    pub kernels: u64,
    /// Kernels that NVRTC compiled. One that came from the disk cache does not count.
    pub compilations: u64,
}

thread_local! {
    // With no destructor, this outlives every thread-local that has one.
    static TOTAL: Cell<Profile> = const {
        Cell::new(Profile { gpu_loops: 0, cpu_loops: 0, bytes_to_device: 0, bytes_to_host: 0, kernels: 0, compilations: 0 })
    };
}

/// Adds to this thread's totals.
#[inline]
pub fn count(add: impl FnOnce(&mut Profile)) {
    TOTAL.with(|total| {
        let mut now = total.get();
        add(&mut now);
        total.set(now);
    });
}
