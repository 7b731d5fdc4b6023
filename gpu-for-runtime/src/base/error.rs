//! Why a GPU cannot be used.

use std::fmt;
use std::io::Write;
use std::sync::Arc;

/// Why a GPU cannot be used. Its text is one line that gives the cause and, where there is one, the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceError {
    pub(crate) cause: Cause,
    message: Arc<String>,
}

/// What decides how an error is handled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// There is no NVIDIA driver, which is how a machine without a GPU looks.
    NoDriver,
    /// An environment variable has a bad value.
    Setting,
    /// Device or pinned memory ran out.
    OutOfMemory,
    /// NVRTC or the driver rejected a kernel, and would again.
    Rejected,
    /// The kernel is still being compiled, and the caller would not wait.
    NotReady,
    /// Values are gone, so the CPU cannot take over.
    DataLost,
    /// Anything else.
    Other,
}

pub(crate) type Result<T, E = DeviceError> = std::result::Result<T, E>;

impl DeviceError {
    #[cold]
    pub(crate) fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: Arc::new(message.into()) }
    }

    #[cold]
    pub(crate) fn other(message: impl Into<String>) -> Self {
        Self::new(Cause::Other, message)
    }

    /// Panics at the user's line.
    #[cold]
    #[track_caller]
    pub(crate) fn raise(&self) -> ! {
        panic!("gpu-for: {self}")
    }
}

impl fmt::Display for DeviceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for DeviceError {}

/// Prints one line. Unlike `eprintln!`, this does not panic when stderr is closed.
pub(crate) fn warn(text: fmt::Arguments<'_>) {
    tracing::warn!(target: "gpu_for", "{text}");
    let _ = std::io::stderr().write_all(format!("gpu-for: {text}\n").as_bytes());
}
