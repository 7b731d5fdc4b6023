//! One opened device.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use crate::base::error::{DeviceError, Result};
use crate::base::settings::Settings;
use crate::base::{background, lock};
use crate::driver::{Card, Compiled, Compiler, Context, Driver, KernelSource, Stream};
use crate::memory::pool::{Buffer, Pool};
use crate::memory::staging::Staging;

/// A device and all that is kept for it. It is never dropped, so loops work until the process ends.
pub struct Gpu {
    ordinal: usize,
    pub(crate) card: Card,
    pub(crate) context: Context,
    /// Every kernel that returns before it has finished is on this stream.
    pub(crate) main: Stream,
    pub(crate) pool: Pool,
    pub(crate) compiler: Compiler,
    staging: Mutex<Staging>,
    lost: OnceLock<DeviceError>,
    /// Whether a kernel is being compiled in the background. One at a time leaves the other cores to the program.
    is_compiling: AtomicBool,
}

/// The sole use of a device, with its context bound.
pub struct Session<'a> {
    pub gpu: &'static Gpu,
    pub(crate) staging: &'a mut Staging,
}

impl Gpu {
    pub fn open(ordinal: usize) -> Result<&'static Self> {
        static OPEN: Mutex<Vec<&'static Gpu>> = Mutex::new(Vec::new());
        let mut open = lock(&OPEN);
        if let Some(gpu) = open.iter().find(|gpu| gpu.ordinal == ordinal) {
            return Ok(gpu);
        }
        let gpu = Box::leak(Box::new(Self::new(ordinal)?));
        open.push(gpu);
        Ok(gpu)
    }

    fn new(ordinal: usize) -> Result<Self> {
        let settings = Settings::get()?;
        let driver = Driver::get()?;
        let card = driver.card(ordinal)?;
        let compiler = Compiler::new(settings, driver.version, card.architecture)?;
        let context = Context::retain(&card)?;
        let _bound = context.bind()?;
        let main = context.main_stream();
        let staging = Mutex::new(Staging::new(context, main)?);
        let pool = Pool::new(context, &card, settings.memory_limit);
        Ok(Self {
            ordinal,
            card,
            context,
            main,
            pool,
            compiler,
            staging,
            lost: OnceLock::new(),
            is_compiling: false.into(),
        })
    }

    pub fn ordinal(&self) -> usize {
        self.ordinal
    }

    pub fn allocate(&'static self, bytes: usize) -> Result<Buffer> {
        self.pool.allocate(bytes)
    }

    pub fn synchronize(&'static self) -> Result<()> {
        // Nothing is queued on a lost device, and its loss has been reported.
        if self.lost.get().is_some() { Ok(()) } else { self.session(|session| session.staging.ring.wait()) }
    }

    /// Runs `work` under the device's lock. If that fails, the device is left idle, or marked as lost.
    #[inline]
    pub fn session<T>(&'static self, work: impl FnOnce(&mut Session<'_>) -> Result<T>) -> Result<T> {
        let mut staging = lock(&self.staging);
        self.check_not_lost()?;
        let _bound =
            self.context.bind().map_err(|error| self.diagnose(error, self.context.bind().is_ok()))?;
        work(&mut Session { gpu: self, staging: &mut staging })
            .map_err(|error| self.diagnose(error, self.context.wait().is_ok()))
    }

    #[inline]
    pub(crate) fn compiled(&self, kernel: &'static impl KernelSource) -> Result<Compiled> {
        self.check_not_lost()?;
        let compiled = self.compiler.get(&self.card, self.context, self.main, kernel)?;
        self.pool.expect_local_memory(compiled.local_reserve).map(|()| compiled)
    }

    /// Starts to compile a kernel in the background, unless another is being compiled there.
    pub(crate) fn compile_meanwhile(&'static self, kernel: &'static (impl KernelSource + Sync)) {
        let compile = move || {
            // A lasting error is kept for the launch.
            let _ = self.compiled(kernel);
            self.is_compiling.store(false, Ordering::Release);
        };
        if self.lost.get().is_none()
            && !self.is_compiling.swap(true, Ordering::Acquire)
            && !background::start(compile)
        {
            self.is_compiling.store(false, Ordering::Release);
        }
    }

    #[inline]
    fn check_not_lost(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |error| Err(error.clone()))
    }

    #[cold]
    fn diagnose(&self, error: DeviceError, still_answers: bool) -> DeviceError {
        if still_answers {
            return error;
        }
        let lost = || DeviceError::other(format!("{self} is lost until the program restarts: {error}"));
        self.lost.get_or_init(lost).clone()
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cuda:{} ({})", self.ordinal, self.card.name)
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
