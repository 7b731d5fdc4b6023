//! Every call to the CUDA driver. All of these symbols exist in the drivers of CUDA 12.0.
//!
//! Handles are never destroyed unless a type here says so: they live as long as the process. A call
//! needs the [`Context`] to be bound, and fails harmlessly if it is not.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::sync::{LazyLock, OnceLock};
use std::{fmt, ptr};

use cudarc_binding::driver::sys::{self, CUdevice_attribute as Attribute};

use super::DeviceSpan;
use crate::base::error::{Cause, DeviceError, Result};

const OUT_OF_MEMORY: u32 = 2;
const STUB_LIBRARY: u32 = 34;
const NO_DEVICE: u32 = 100;
const SYMBOL_NOT_FOUND: u32 = 500;

static LIBRARY: OnceLock<sys::Lib> = OnceLock::new();

/// `CUresult` is an enum, and a newer driver may return a code that it lacks. So nothing ever
/// matches on one: it becomes an integer at once.
macro_rules! code_of {
    ($function:ident($($argument:expr),*)) => {
        match LIBRARY.get().map(|library| &library.$function) {
            Some(Ok(function)) => function($($argument),*) as u32,
            _ => SYMBOL_NOT_FOUND,
        }
    };
}

macro_rules! call {
    ($function:ident $arguments:tt) => {
        match code_of!($function $arguments) {
            0 => Ok(()),
            code => Err(failure(stringify!($function), code)),
        }
    };
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident($raw:ident);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub(in crate::driver::api) sys::$raw);
        // SAFETY: the driver is thread-safe.
        unsafe impl Send for $name {}
        // SAFETY: as for `Send`.
        unsafe impl Sync for $name {}
    )*};
}

mod backlog;
mod launches;
mod patterns;
mod stream;

use backlog::Backlog;
pub use launches::KernelCall;
use launches::RawStream;
pub use stream::{PinnedBuffer, Stream};

#[cold]
fn failure(function: &str, code: u32) -> DeviceError {
    let (cause, meaning) = match code {
        OUT_OF_MEMORY => (Cause::OutOfMemory, " (out of memory)"),
        4 => (Cause::Other, " (the driver is shutting down)"),
        46 => (Cause::Other, " (the GPU is busy or unavailable)"),
        200 | 209 => (Cause::Rejected, " (the compiled kernel does not suit this GPU)"),
        214 => (Cause::Other, " (uncorrectable memory error)"),
        218 | 222 => (Cause::Rejected, " (the driver cannot compile this NVRTC's output)"),
        221 | 223 => (Cause::Rejected, " (the driver's compiler is missing or turned off)"),
        700 => (Cause::Other, " (illegal address)"),
        701 => (Cause::Other, " (too many resources requested)"),
        702 => (Cause::Other, " (the display's watchdog ended a kernel)"),
        719 => (Cause::Other, " (a kernel failed)"),
        803 | 804 => (Cause::Other, " (the driver's library and kernel module do not match)"),
        _ => (Cause::Other, ""),
    };
    DeviceError::new(cause, format!("{function} failed with CUDA error {code}{meaning}"))
}

/// A version of CUDA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub i32, pub i32);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// Proof that the driver is loaded and initialised.
#[derive(Debug)]
pub struct Driver {
    /// The newest CUDA that it supports.
    pub version: Version,
    /// How many devices are visible.
    pub devices: usize,
}

impl Driver {
    pub fn get() -> Result<&'static Self> {
        static DRIVER: LazyLock<Result<Driver>> = LazyLock::new(Driver::load);
        DRIVER.as_ref().map_err(Clone::clone)
    }

    fn load() -> Result<Self> {
        const INSTALL: &str = "install NVIDIA's driver, version 525 or newer";
        let names: &[&str] = if cfg!(windows) { &["nvcuda.dll"] } else { &["libcuda.so.1", "libcuda.so"] };
        // SAFETY: the driver's initialisers ask nothing of the program.
        let Some(library) = names.iter().find_map(|name| unsafe { sys::Lib::new(name) }.ok()) else {
            return Err(DeviceError::new(Cause::NoDriver, format!("{} was not found: {INSTALL}", names[0])));
        };
        if LIBRARY.get_or_init(|| library).cuDriverGetVersion.is_err() {
            return Err(DeviceError::other(format!("{} is not a CUDA driver: {INSTALL}", names[0])));
        }
        // SAFETY: the call takes no pointer.
        let problem = match unsafe { code_of!(cuInit(0)) } {
            0 => None,
            STUB_LIBRARY => Some(format!(
                "the CUDA driver is the toolkit's stub: take its `stubs` folder off the library path, and {INSTALL}"
            )),
            NO_DEVICE => Some(
                "the CUDA driver sees no GPU: check CUDA_VISIBLE_DEVICES and nvidia-smi, or set GPU_FOR_DEVICE=cpu"
                    .into(),
            ),
            code => Some(format!("{}: check nvidia-smi, and reboot or reinstall the driver", failure("cuInit", code))),
        };
        if let Some(problem) = problem {
            return Err(DeviceError::other(problem));
        }
        let (mut version, mut devices) = (0, 0);
        // SAFETY: both outputs are valid.
        unsafe {
            call!(cuDriverGetVersion(&mut version))?;
            call!(cuDeviceGetCount(&mut devices))?;
        }
        let version = Version(version / 1000, version % 1000 / 10);
        if version.0 < 12 {
            return Err(DeviceError::other(format!("the driver supports only CUDA {version}: {INSTALL}")));
        }
        Ok(Self { version, devices: devices as usize })
    }

    /// Describes a device.
    pub fn card(&self, ordinal: usize) -> Result<Card> {
        if ordinal >= self.devices {
            let last = self.devices.saturating_sub(1);
            return Err(DeviceError::other(format!(
                "there is no cuda:{ordinal}: the last visible GPU is cuda:{last}"
            )));
        }
        let (mut handle, mut name, mut memory) = (0, [0u8; 256], 0);
        // SAFETY: every output is valid, and the name's last byte stays zero.
        unsafe {
            call!(cuDeviceGet(&mut handle, ordinal as i32))?;
            call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, handle))?;
            call!(cuDeviceTotalMem_v2(&mut memory, handle))?;
        }
        let attribute = |which| {
            let mut value = 0;
            // SAFETY: the output is valid.
            unsafe { call!(cuDeviceGetAttribute(&mut value, which, handle)) }.map(|()| value)
        };
        let multiprocessors = attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        Ok(Card {
            handle,
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            architecture: attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)? * 10
                + attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            multiprocessors: multiprocessors as u32,
            resident_threads: (multiprocessors
                * attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?)
                as usize,
            memory,
            has_watchdog: attribute(Attribute::CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)? != 0,
            is_integrated: attribute(Attribute::CU_DEVICE_ATTRIBUTE_INTEGRATED)? != 0,
        })
    }
}

/// One device.
#[derive(Debug)]
pub struct Card {
    handle: sys::CUdevice,
    pub name: String,
    /// 90 for compute capability 9.0.
    pub architecture: i32,
    pub multiprocessors: u32,
    /// The threads that it can hold at once.
    pub resident_threads: usize,
    pub memory: usize,
    /// Whether the system ends a kernel that runs for seconds, as it does on a card with a display.
    pub has_watchdog: bool,
    /// Whether its memory is the host's, as on Tegra.
    pub is_integrated: bool,
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, architecture, multiprocessors, memory, .. } = self;
        write!(f, "{name}, sm_{architecture}, {multiprocessors} multiprocessors, {} MiB", memory >> 20)?;
        f.write_str(if self.is_integrated { " shared with the host" } else { "" })?;
        f.write_str(if self.has_watchdog { ", with a watchdog" } else { "" })
    }
}

handles! {
    /// A context, as the driver knows it.
    RawContext(CUcontext);
    /// A loaded kernel.
    Function(CUfunction);
}

/// A device's primary context, which the CUDA runtime and cudarc use too.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    backlog: &'static Backlog,
}

/// Puts back the context that the thread had, if that was another one.
#[derive(Debug)]
pub struct Bound(Option<RawContext>, PhantomData<*const ()>);

impl Drop for Bound {
    #[inline]
    fn drop(&mut self) {
        if let Some(RawContext(earlier)) = self.0 {
            // SAFETY: the thread was using that context a moment ago.
            let _ = unsafe { call!(cuCtxSetCurrent(earlier)) };
        }
    }
}

impl RawContext {
    #[inline]
    fn bind(self) -> Result<Bound> {
        let mut earlier = ptr::null_mut();
        // SAFETY: the output is valid, and the context is never released.
        unsafe {
            call!(cuCtxGetCurrent(&mut earlier))?;
            if earlier != self.0 {
                call!(cuCtxSetCurrent(self.0))?;
            }
        }
        Ok(Bound((earlier != self.0 && !earlier.is_null()).then_some(Self(earlier)), PhantomData))
    }
}

impl Context {
    /// Opens it, with its main stream.
    pub fn retain(card: &Card) -> Result<Self> {
        let mut context = RawContext(ptr::null_mut());
        // SAFETY: the output is valid.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut context.0, card.handle)) }?;
        let _bound = context.bind()?;
        Ok(Self { backlog: Box::leak(Box::new(Backlog::new(context, RawStream::new()?))) })
    }

    /// Makes this the thread's context. A thread that had none keeps it, as it would under cudarc.
    #[inline]
    pub fn bind(self) -> Result<Bound> {
        self.backlog.context.bind()
    }

    /// Waits for every stream.
    pub fn wait(self) -> Result<()> {
        self.backlog.flush()?;
        // SAFETY: the call has no arguments.
        unsafe { call!(cuCtxSynchronize()) }
    }

    pub fn free_memory(self) -> Result<usize> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: both outputs are valid.
        unsafe { call!(cuMemGetInfo_v2(&mut free, &mut total)) }.map(|()| free)
    }

    pub fn allocate(self, len: usize) -> Result<Allocation> {
        let mut address = 0;
        // SAFETY: the output is valid.
        unsafe { call!(cuMemAlloc_v2(&mut address, len)) }.map(|()| Allocation { address, len })
    }

    /// Waits for every stream first, since work that was queued on a span can outlast its borrow.
    pub fn free(self, allocation: Allocation) -> Result<()> {
        self.wait()?;
        // SAFETY: no span of the allocation is left, and no work.
        unsafe { call!(cuMemFree_v2(allocation.address)) }
    }

    /// # Safety
    /// `image` is a whole CUBIN, or PTX with its final zero.
    pub unsafe fn load(self, image: &[u8]) -> Result<Module> {
        let mut module = ptr::null_mut();
        // SAFETY: the caller vouches for the image.
        unsafe { call!(cuModuleLoadData(&mut module, image.as_ptr().cast())) }.map(|()| Module(module))
    }

    /// The local memory that the driver keeps for each thread. A launch raises it as far as its kernel needs.
    pub fn stack_bytes(self) -> Result<usize> {
        let mut bytes = 0;
        // SAFETY: the output is valid.
        unsafe { call!(cuCtxGetLimit(&mut bytes, sys::CUlimit::CU_LIMIT_STACK_SIZE)) }.map(|()| bytes)
    }

    /// Waits for every stream, and sets that.
    pub fn set_stack_bytes(self, bytes: usize) -> Result<()> {
        self.wait()?;
        // SAFETY: the call takes no pointer.
        unsafe { call!(cuCtxSetLimit(sys::CUlimit::CU_LIMIT_STACK_SIZE, bytes)) }
    }
}

/// Compiled code on the device, which is unloaded again unless it is kept.
pub struct Module(sys::CUmodule);

impl Module {
    /// A kernel, and the bytes that each of its threads keeps outside registers. Only a kept module's can be launched.
    pub fn function(&self, name: &CStr) -> Result<(Function, usize)> {
        let (mut function, mut bytes) = (ptr::null_mut(), 0);
        // SAFETY: the outputs are valid.
        unsafe {
            call!(cuModuleGetFunction(&mut function, self.0, name.as_ptr()))?;
            call!(cuFuncGetAttribute(
                &mut bytes,
                sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                function
            ))?;
        }
        Ok((Function(function), bytes as usize))
    }

    /// `None` if the compiler has dropped it.
    pub fn variable(&self, name: &CStr) -> Result<Option<DeviceSpan<'_>>> {
        let (mut address, mut len) = (0, 0);
        // SAFETY: the outputs are valid, and a variable lasts as long as its module.
        unsafe {
            match code_of!(cuModuleGetGlobal_v2(&mut address, &mut len, self.0, name.as_ptr())) {
                0 => Ok(Some(DeviceSpan::from_raw(address, len))),
                SYMBOL_NOT_FOUND => Ok(None),
                code => Err(failure("cuModuleGetGlobal_v2", code)),
            }
        }
    }

    pub fn keep(self) {
        std::mem::forget(self);
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: none of its kernels has been launched.
        let _ = unsafe { call!(cuModuleUnload(self.0)) };
    }
}

/// Device memory, which stays allocated until it is given to [`Context::free`].
#[derive(Debug, Default)]
pub struct Allocation {
    address: u64,
    len: usize,
}

impl Allocation {
    #[inline]
    pub fn span(&self) -> DeviceSpan<'_> {
        // SAFETY: it cannot be freed while it is borrowed.
        unsafe { DeviceSpan::from_raw(self.address, self.len) }
    }
}

impl DeviceSpan<'_> {
    /// # Safety
    /// The bytes stay allocated until all work that is queued on the span is done. Their owner must not take
    /// them for values once other bytes have been written through the span.
    #[inline]
    pub unsafe fn from_raw(address: u64, len: usize) -> Self {
        Self { address, len, memory: PhantomData }
    }
}
