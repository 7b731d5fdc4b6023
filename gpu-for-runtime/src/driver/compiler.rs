//! From a kernel's source to a function on the device, once for each source.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, Once, PoisonError, RwLock};
use std::time::Instant;
use std::{fmt, fs, ptr, thread};

use xxhash_rust::xxh3::xxh3_128;

use super::nvrtc::{Nvrtc, c_string};
use super::{cache, search};
use crate::base::error::{Cause, DeviceError, Result, warn};
use crate::base::settings::Settings;
use crate::base::{lock, profile};
use crate::driver::{Context, Function, Version};

/// NVRTC recurses deeply, and the caller may have little stack.
const STACK_BYTES: usize = 32 << 20;

/// A kernel that can be compiled.
pub trait KernelSource {
    /// The name of the entry function.
    fn name(&self) -> &str;
    /// The complete CUDA source.
    fn source(&self) -> String;
    /// NVRTC's options, all but the architecture.
    fn options(&self) -> &'static [&'static str];
}

/// The kernels of one device.
pub struct Compiler {
    nvrtc: Nvrtc,
    target: Target,
    settings: &'static Settings,
    /// By the kernel's address, which spares a launch from writing the source.
    by_kernel: RwLock<HashMap<usize, Result<Compiled>>>,
    /// Each entry stays locked while it compiles, so that racing threads wait for it.
    by_key: Mutex<HashMap<u128, Arc<Mutex<Option<Compiled>>>>>,
}

/// A kernel that is ready to launch.
#[derive(Clone, Copy, Debug)]
pub struct Compiled {
    pub function: Function,
    /// Whether its PTX has an `exit;`, which is how a failed check leaves.
    pub can_fail: bool,
}

/// What NVRTC makes, and for which architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Cubin(i32),
    /// For a GPU that is newer than NVRTC. The driver finishes the job.
    Ptx(i32),
}

/// What the driver loads.
pub(super) struct Image {
    pub bytes: Vec<u8>,
    pub can_fail: bool,
}

impl Compiler {
    pub fn new(settings: &'static Settings, driver: Version, architecture: i32) -> Result<Self> {
        let (nvrtc, target) = search::find(settings.nvrtc.as_deref(), driver, architecture)?;
        Ok(Self { nvrtc, target, settings, by_kernel: RwLock::default(), by_key: Mutex::default() })
    }

    #[inline]
    pub fn get(&self, context: Context, kernel: &'static impl KernelSource) -> Result<Compiled> {
        let address = ptr::from_ref(kernel).addr();
        if let Some(known) = self.by_kernel.read().unwrap_or_else(PoisonError::into_inner).get(&address) {
            return known.clone();
        }
        let result = self.load(context, kernel);
        if result.as_ref().err().is_none_or(|error| error.cause == Cause::Rejected) {
            self.by_kernel.write().unwrap_or_else(PoisonError::into_inner).insert(address, result.clone());
        }
        result
    }

    #[cold]
    fn load(&self, context: Context, kernel: &dyn KernelSource) -> Result<Compiled> {
        let _bound = context.bind()?;
        let (name, source, options) = (kernel.name(), kernel.source(), self.options(kernel));
        let key = xxh3_128(format!("{} {options:?}\n{source}", self.nvrtc.version).as_bytes());
        let entry = Arc::clone(lock(&self.by_key).entry(key).or_default());
        let mut entry = lock(&entry);
        if let Some(compiled) = *entry {
            return Ok(compiled);
        }
        if let Some(folder) = &self.settings.dump {
            dump(folder, name, &source);
        }
        let load = |image: &Image| {
            // SAFETY: the image is as NVRTC made it, for the cache checks what it returns.
            let function = unsafe { context.load(&image.bytes, &c_string(name)?) }?;
            Ok(Compiled { function, can_fail: image.can_fail })
        };
        let folder = self.settings.cache.as_deref();
        if let Some(Ok(compiled)) = folder.and_then(|folder| cache::read(folder, key)).as_ref().map(load) {
            tracing::debug!(target: "gpu_for", kernel = name, "loaded from the cache");
            return Ok(*entry.insert(compiled));
        }
        let image = self.compile(name, &source, &options)?;
        if let Some(Err(error)) = folder.map(|folder| cache::write(folder, key, &image)) {
            tracing::debug!(target: "gpu_for", kernel = name, %error, "could not write to the cache");
        }
        Ok(*entry.insert(load(&image)?))
    }

    fn compile(&self, name: &str, source: &str, options: &[String]) -> Result<Image> {
        let start = Instant::now();
        let image = thread::scope(|scope| {
            let builder = thread::Builder::new().name("gpu-for nvrtc".into()).stack_size(STACK_BYTES);
            match builder.spawn_scoped(scope, || self.nvrtc.compile(name, source, options, self.target)) {
                Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(error) => Err(DeviceError::other(format!("NVRTC's thread did not start: {error}"))),
            }
        })?;
        profile::count(|total| total.compilations += 1);
        tracing::info!(target: "gpu_for", kernel = name, time = ?start.elapsed(), "compiled");
        Ok(image)
    }

    fn options(&self, kernel: &dyn KernelSource) -> Vec<String> {
        let mut options: Vec<String> = kernel.options().iter().map(|&option| option.into()).collect();
        options.push(format!("--gpu-architecture={}", self.target));
        if self.nvrtc.version >= Version(12, 4) {
            // Leaves out the declarations of textures and the device runtime, which take a tenth of the time.
            options.push("--minimal".into());
        }
        if self.nvrtc.version >= Version(12, 9) {
            // Its own cache would store each kernel a second time, whatever GPU_FOR_CACHE says.
            options.push("--no-cache".into());
        }
        options
    }
}

fn dump(folder: &Path, name: &str, source: &str) {
    let path = folder.join(format!("{name:.100}-{:016x}.cu", xxh3_128(source.as_bytes()) as u64));
    if let Err(error) = fs::create_dir_all(folder).and_then(|()| fs::write(&path, source)) {
        static WARNED: Once = Once::new();
        WARNED
            .call_once(|| warn(format_args!("GPU_FOR_DUMP is set, but {path:?} cannot be written: {error}")));
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "NVRTC {} at {}, compiling for {}",
            self.nvrtc.version,
            self.nvrtc.path.display(),
            self.target
        )
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cubin(architecture) => write!(f, "sm_{architecture}"),
            Self::Ptx(architecture) => write!(f, "compute_{architecture}"),
        }
    }
}
