//! From a kernel's source to a function on the device, once for each source.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, Once, PoisonError, RwLock};
use std::time::Instant;
use std::{fmt, fs, mem, ptr};

use xxhash_rust::xxh3::xxh3_128;

use super::nvrtc::{Nvrtc, c_string};
use super::{cache, search};
use crate::base::error::{Cause, DeviceError, Result, warn};
use crate::base::settings::Settings;
use crate::base::stack::Stack;
use crate::base::{lock, profile};
use crate::driver::{Card, Context, Function, Stream, Version};
use crate::model::Table;

/// NVRTC recurses deeply, and the caller may have little stack.
const STACK: Stack = Stack::of_bytes(32 << 20);

/// The local memory that a thread can have on any GPU: 512 KiB, less what the driver keeps of it.
const LOCAL_BYTES: usize = (512 << 10) - 1024;

/// A kernel that can be compiled.
pub trait KernelSource {
    /// The name of the entry function.
    fn name(&self) -> &str;
    /// The complete CUDA source.
    fn source(&self) -> String;
    /// NVRTC's options, all but the architecture.
    fn options(&self) -> &'static [&'static str];
    /// The variables that must be filled before it runs.
    fn tables(&self) -> &[Table];
}

/// The kernels of one device.
pub struct Compiler {
    nvrtc: Nvrtc,
    target: Target,
    settings: &'static Settings,
    /// By the kernel's address, which spares a launch from writing the source.
    by_kernel: RwLock<HashMap<usize, Result<Compiled>>>,
    /// Each entry stays locked while it compiles, so that racing threads wait for it.
    by_key: Mutex<HashMap<u128, Arc<Mutex<Progress>>>>,
}

/// How far a source has come.
#[derive(Default)]
enum Progress {
    #[default]
    New,
    /// The driver did not load it, for a reason that may pass, such as a lack of memory.
    Waiting(Image),
    Settled(Result<Compiled>),
}

/// A kernel that is ready to launch.
#[derive(Clone, Copy, Debug)]
pub struct Compiled {
    pub function: Function,
    /// Whether its PTX has the exit by which a failed check leaves.
    pub can_fail: bool,
    /// The device memory that the driver sets aside for its threads' local variables.
    pub local_reserve: usize,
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
    pub fn get(
        &self,
        card: &Card,
        context: Context,
        stream: Stream,
        kernel: &'static impl KernelSource,
    ) -> Result<Compiled> {
        let address = ptr::from_ref(kernel).addr();
        if let Some(known) = self.by_kernel.read().unwrap_or_else(PoisonError::into_inner).get(&address) {
            return known.clone();
        }
        let result = self.load(card, context, stream, kernel);
        if is_final(&result) {
            self.by_kernel.write().unwrap_or_else(PoisonError::into_inner).insert(address, result.clone());
        }
        result
    }

    /// Whether [`Self::get`] would answer at once.
    #[inline]
    pub fn has(&self, kernel: &'static impl KernelSource) -> bool {
        self.by_kernel
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .contains_key(&ptr::from_ref(kernel).addr())
    }

    #[cold]
    fn load(
        &self,
        card: &Card,
        context: Context,
        stream: Stream,
        kernel: &dyn KernelSource,
    ) -> Result<Compiled> {
        let _bound = context.bind()?;
        let (name, source, options) = (kernel.name(), kernel.source(), self.options(kernel));
        let key = xxh3_128(format!("{} {options:?}\n{source}", self.nvrtc.version).as_bytes());
        // One source serves any values of its tables, but one module does not.
        let module_key =
            kernel.tables().iter().fold(key, |key, table| key.rotate_left(1) ^ xxh3_128(&table.bytes));
        let entry = Arc::clone(lock(&self.by_key).entry(module_key).or_default());
        let mut entry = lock(&entry);
        let load = |image: &Image| {
            // SAFETY: the image is as NVRTC made it, for the cache checks what it returns.
            let module = unsafe { context.load(&image.bytes) }?;
            let (function, local_bytes) = module.function(&c_string(name)?)?;
            let local_reserve = local_reserve(card, local_bytes)?;
            for table in kernel.tables() {
                if let Some(variable) = module.variable(&c_string(&table.name)?)? {
                    stream.upload(variable, &table.bytes)?;
                }
            }
            module.keep();
            Ok(Compiled { function, can_fail: image.can_fail, local_reserve })
        };
        let loaded = |image: Image| (load(&image), Some(image));
        let (result, image) = match mem::take(&mut *entry) {
            Progress::Settled(result) => (result, None),
            Progress::Waiting(image) => loaded(image),
            Progress::New => {
                self.settings.dump.iter().for_each(|folder| dump(folder, name, &source));
                match self.cached(name, key) {
                    Some(image) => loaded(image),
                    None => {
                        self.compile(name, &source, &options, key).map_or_else(|it| (Err(it), None), loaded)
                    }
                }
            }
        };
        *entry = match is_final(&result) {
            true => Progress::Settled(result.clone()),
            false => image.map_or(Progress::New, Progress::Waiting),
        };
        result
    }

    fn cached(&self, name: &str, key: u128) -> Option<Image> {
        cache::read(self.settings.cache.as_deref()?, key)
            .inspect(|_| tracing::debug!(target: "gpu_for", kernel = name, "loaded from the cache"))
    }

    fn compile(&self, name: &str, source: &str, options: &[String], key: u128) -> Result<Image> {
        let start = Instant::now();
        let image = STACK.evaluate(|| self.nvrtc.compile(name, source, options, self.target))?;
        profile::count(|total| total.compilations += 1);
        tracing::info!(target: "gpu_for", kernel = name, time = ?start.elapsed(), "compiled");
        if let Some(Err(error)) =
            self.settings.cache.as_deref().map(|folder| cache::write(folder, key, &image))
        {
            tracing::debug!(target: "gpu_for", kernel = name, %error, "could not write to the cache");
        }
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

/// Whether another attempt would end the same way.
fn is_final(result: &Result<Compiled>) -> bool {
    result.as_ref().err().is_none_or(|error| error.cause == Cause::Rejected)
}

/// The driver loads a kernel that is past either limit, and then fails each launch with no reason.
fn local_reserve(card: &Card, bytes: usize) -> Result<usize> {
    let (memory, threads) = (card.memory, card.resident_threads);
    let limit = if bytes > LOCAL_BYTES {
        "a GPU thread has at most 512 KiB".into()
    } else if bytes > memory / threads {
        format!("this GPU's memory has {} KiB for each of its {threads} threads", (memory / threads) >> 10)
    } else {
        return Ok(bytes * threads);
    };
    let message = format!(
        "an iteration's local variables take {bytes} bytes, and {limit}: \
         keep large scratch arrays outside the loop, with a part for each iteration"
    );
    Err(DeviceError::new(Cause::Rejected, message))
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
