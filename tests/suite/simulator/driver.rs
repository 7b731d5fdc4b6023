//! The least that it takes to run `kernels.cu` through the driver API, with no product code.

use std::ffi::{CString, c_void};
use std::path::Path;
use std::ptr::null_mut;

use libloading::Library;

use crate::harness::{Compiled, Nvrtc};

pub fn compile(source: &str, architecture: &str) -> Result<Compiled, String> {
    let nvrtc = Nvrtc::open(Path::new(&std::env::var_os("GPU_FOR_NVRTC").unwrap()));
    nvrtc.compile(source, &[&format!("-arch={architecture}"), "-std=c++20", "-default-device"])
}

/// Calls the simulated driver, and gives its status code.
macro_rules! cu {
    ($driver:expr, $($call:tt)*) => {
        // SAFETY: callers follow cuda.h, and the simulator checks device addresses and handles.
        unsafe { $crate::harness::call_c!($driver.library, $($call)*) }
    };
}
pub(crate) use cu;

pub struct Driver {
    pub library: Library,
    pub stream: usize,
    module: usize,
}

impl Driver {
    pub fn start() -> Self {
        Self::load(include_str!("kernels.cu"))
    }

    /// Each kernel of the source takes a buffer and a number.
    pub fn load(source: &str) -> Self {
        // SAFETY: the simulated driver's initialisers only allocate.
        let library = unsafe { Library::new("libcuda.so.1") }.unwrap();
        let mut driver = Self { library, stream: 0, module: 0 };
        let cubin = compile(source, "sm_90").unwrap_or_else(|log| panic!("{log}")).cubin;
        let mut context = 0usize;
        assert_eq!(cu!(driver, "cuInit", 0), 0);
        assert_eq!(cu!(driver, "cuDevicePrimaryCtxRetain", &raw mut context, 0), 0);
        assert_eq!(cu!(driver, "cuCtxSetCurrent", context), 0);
        assert_eq!(cu!(driver, "cuStreamCreate", &raw mut driver.stream, 1), 0);
        assert_eq!(cu!(driver, "cuModuleLoadData", &raw mut driver.module, cubin.as_ptr()), 0);
        driver
    }

    pub fn allocate(&self, words: usize) -> usize {
        let mut address = 0usize;
        assert_eq!(cu!(self, "cuMemAlloc_v2", &raw mut address, words * 4), 0);
        address
    }

    pub fn launch(
        &self,
        kernel: &str,
        (blocks, threads): (u32, u32),
        mut buffer: usize,
        mut number: i32,
    ) -> i32 {
        let (name, mut function) = (CString::new(kernel).unwrap(), 0usize);
        assert_eq!(cu!(self, "cuModuleGetFunction", &raw mut function, self.module, name.as_ptr()), 0);
        let values: [*mut c_void; 2] = [(&raw mut buffer).cast(), (&raw mut number).cast()];
        let (values, extra) = (values.as_ptr(), null_mut::<c_void>());
        cu!(
            self,
            "cuLaunchKernel",
            function,
            blocks,
            1,
            1,
            threads,
            1,
            1,
            threads * 4,
            self.stream,
            values,
            extra
        )
    }

    pub fn read(&self, buffer: usize, words: usize) -> Vec<u32> {
        let mut values = vec![0; words];
        assert_eq!(cu!(self, "cuMemcpyDtoHAsync_v2", values.as_mut_ptr(), buffer, words * 4, self.stream), 0);
        values
    }

    /// Runs a kernel over a new zeroed buffer, and returns the buffer.
    pub fn run(&self, kernel: &str, shape: (u32, u32), words: usize, number: i32) -> Vec<u32> {
        let buffer = self.allocate(words);
        assert_eq!(cu!(self, "cuMemsetD32Async", buffer, 0, words, self.stream), 0);
        assert_eq!(self.launch(kernel, shape, buffer, number), 0);
        self.read(buffer, words)
    }
}
