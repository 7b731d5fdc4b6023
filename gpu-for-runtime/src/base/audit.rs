//! A mode for this project's own tests, in which launches check what their plans claim.
//!
//! `GPU_FOR_AUDIT=1` turns it on. Each back end's checks are in its own `audit.rs`.

use std::io::Write;
use std::sync::LazyLock;
use std::{fmt, io, process};

use super::settings;

/// Fills memory that is claimed not to matter. No test is likely to compute these bytes.
pub const POISON: [u8; 8] = [0xdb, 0x6e, 0xb7, 0x5d, 0xe9, 0x93, 0xad, 0x7b];

/// Whether launches are audited.
#[inline]
pub fn is_on() -> bool {
    static ON: LazyLock<bool> =
        LazyLock::new(|| settings::variable("GPU_FOR_AUDIT").is_some_and(|value| value != "0"));
    *ON
}

/// Whether this many elements are few enough to poison, copy and mark at every launch.
pub fn can_afford(count: usize, size: usize) -> bool {
    count <= 1 << 24 && count.saturating_mul(size) <= 1 << 26
}

/// Ends the process, since a test that expects a panic could mistake one for its own.
#[cold]
pub fn refute(loop_name: &str, finding: fmt::Arguments<'_>) -> ! {
    // The test runner would capture `eprintln!`, and lose it.
    _ = writeln!(io::stderr(), "gpu-for: the plan of {loop_name} makes a false claim: {finding}");
    process::abort()
}
