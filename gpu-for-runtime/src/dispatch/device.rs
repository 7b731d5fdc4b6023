//! Where loops run.

use std::cell::Cell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use super::fastest::opening;
use crate::base::error::{Cause, DeviceError, Result, warn};
use crate::base::settings::{Choice, Settings};
use crate::driver::Driver;
use crate::memory::Gpu;

/// Where loops run: the CPU, one CUDA device, or whichever is faster.
///
/// Two values are equal if they name the same hardware, or are both [`Device::fastest`].
#[derive(Clone, Copy)]
pub struct Device {
    pub(crate) gpu: Option<&'static Gpu>,
    /// Whether a loop that the GPU cannot run goes to the CPU. Only `auto` and `fastest` allow that.
    pub(crate) falls_back: bool,
    /// Whether each launch picks its side.
    pub(crate) weighs: bool,
}

thread_local! {
    // With no destructor, this outlives every thread-local that has one.
    static INSTALLED: Cell<Option<Device>> = const { Cell::new(None) };
}

static DEFAULT: LazyLock<Result<Device>> = LazyLock::new(Device::from_environment);

impl Device {
    /// The device of this thread's next loop: the [installed](Self::install) one, or else the one
    /// that `GPU_FOR_DEVICE` picks.
    ///
    /// # Panics
    /// If a `GPU_FOR_*` variable has a bad value, or `GPU_FOR_DEVICE` demands a GPU that cannot be used.
    #[inline]
    #[track_caller]
    pub fn current() -> Self {
        if let Some(installed) = INSTALLED.get() {
            return installed;
        }
        match &*DEFAULT {
            Ok(device) => *device,
            Err(error) => error.raise(),
        }
    }

    /// The CPU, on which loops run on rayon's current pool.
    #[inline]
    pub const fn cpu() -> Self {
        Self { gpu: None, falls_back: false, weighs: false }
    }

    /// Runs each loop on the CPU or on the first GPU, wherever it is expected to end sooner.
    ///
    /// The choice follows from the loop, from where its data lies and from what earlier launches took. So float totals
    /// and transcendental functions, whose last bits differ between the two, may differ from run to run.
    /// The GPU is opened only once it would have saved time, and a loop that it cannot run goes to the CPU.
    #[inline]
    pub const fn fastest() -> Self {
        Self { gpu: None, falls_back: true, weighs: true }
    }

    /// The CUDA device with this number, counting from 0. Its loops never fall back to the CPU.
    ///
    /// # Errors
    /// If the driver, the device or NVRTC is missing or cannot be used. The error says what to install.
    pub fn cuda(ordinal: usize) -> Result<Self, DeviceError> {
        Ok(Self { gpu: Some(Gpu::open(ordinal)?), ..Self::cpu() })
    }

    /// How many CUDA devices this process can see, whatever `GPU_FOR_DEVICE` says. It is 0 with no working driver.
    /// None of them is opened.
    ///
    /// [`Device::cuda`] takes the numbers below this, and gives the reason if there are none.
    pub fn count() -> usize {
        Driver::get().map_or(0, |driver| driver.devices)
    }

    /// Whether this is a GPU, which [`Device::fastest`] is not.
    #[inline]
    pub const fn is_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// Whether a loop may run on a GPU, now or later.
    #[inline]
    pub(crate) fn may_use_gpu(self) -> bool {
        self.is_gpu() || self.weighs && opening::is_possible()
    }

    /// The GPU that a loop may run on now.
    #[inline]
    pub(crate) fn open_gpu(self) -> Option<&'static Gpu> {
        if self.weighs { opening::gpu() } else { self.gpu }
    }

    /// The most bytes that a GPU will hold.
    pub(crate) fn memory_limit(self) -> Option<usize> {
        self.open_gpu().map(|gpu| gpu.pool.limit)
    }

    /// Waits for every loop that is queued on this device. Only timing needs this: reading a result
    /// always waits for it.
    ///
    /// # Panics
    /// If the device fails while it has loops queued.
    #[track_caller]
    pub fn synchronize(&self) {
        if let Some(Err(error)) = self.open_gpu().map(Gpu::synchronize) {
            error.raise();
        }
    }

    /// Runs `work` on the calling thread, with its loops on this device whatever `GPU_FOR_DEVICE` says.
    /// Threads that `work` starts do not inherit the device.
    pub fn install<R>(&self, work: impl FnOnce() -> R) -> R {
        struct Restore(Option<Device>);
        impl Drop for Restore {
            fn drop(&mut self) {
                INSTALLED.set(self.0);
            }
        }
        let _restore = Restore(INSTALLED.replace(Some(*self)));
        work()
    }

    pub(crate) fn try_current() -> Result<Self> {
        INSTALLED.get().map_or_else(|| DEFAULT.clone(), Ok)
    }

    fn from_environment() -> Result<Self> {
        Settings::get()?;
        let (device, reason) = match Choice::from_environment()? {
            Choice::Cpu => (Self::cpu(), "GPU_FOR_DEVICE asks for it".into()),
            Choice::Fastest => (Self::fastest(), "GPU_FOR_DEVICE asks for it".into()),
            Choice::Cuda(ordinal) => {
                let demanded =
                    |error| DeviceError::other(format!("GPU_FOR_DEVICE asks for a GPU, but {error}"));
                (Self::cuda(ordinal).map_err(demanded)?, "GPU_FOR_DEVICE asks for it".into())
            }
            Choice::Auto => match Self::cuda(0) {
                Ok(device) => (Self { falls_back: true, ..device }, "it is the first GPU".into()),
                Err(error) => {
                    if error.cause != Cause::NoDriver {
                        warn(format_args!("running on the CPU, because {error}"));
                    }
                    (Self::cpu(), error.to_string())
                }
            },
        };
        tracing::info!(target: "gpu_for", %device, reason, "chose the device");
        Ok(device)
    }

    fn identity(&self) -> (Option<usize>, bool) {
        (self.gpu.map(Gpu::ordinal), self.weighs)
    }
}

/// `cpu`, `fastest`, or the likes of `cuda:0 (NVIDIA H100)`.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.gpu {
            Some(gpu) => f.pad(&gpu.to_string()),
            None if self.weighs => f.pad("fastest"),
            None => f.pad("cpu"),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&format_args!("{self}")).finish()
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}
