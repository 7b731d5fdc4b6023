//! NVIDIA's own NVRTC, which needs no GPU.

use std::path::{Path, PathBuf};
use std::{env, fs};

use libloading::Library;
use rayon::prelude::*;

use super::Nvrtc;

pub struct RealNvrtc {
    version: String,
    nvrtc: Nvrtc,
    /// NVRTC loads this by name, which works outside the loader's path only if it is already loaded.
    _builtins: Library,
}

impl RealNvrtc {
    /// Finds what `scripts/install-nvrtc` installed.
    pub fn find(version: &str) -> Option<Self> {
        if super::on_simulator() {
            super::skip("the real NVRTC crashes in a process that has the simulator on its library path");
            return None;
        }
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(".tools/nvrtc").join(version);
        if !folder.exists() {
            let why = format!("the {version} NVRTC is missing: run scripts/install-nvrtc");
            assert!(env::var_os("CI").is_none(), "{why}");
            super::skip(&why);
            return None;
        }
        let library = |prefix| files_in(&folder, |name| name.starts_with(prefix)).pop().unwrap();
        // SAFETY: this library holds only data.
        let builtins = unsafe { Library::new(library("libnvrtc-builtins.so")) }.unwrap();
        Some(Self {
            version: version.into(),
            nvrtc: Nvrtc::open(&library("libnvrtc.so")),
            _builtins: builtins,
        })
    }

    /// Panics unless every kernel compiles.
    pub fn compile_all(&self, kernels: &[PathBuf]) {
        assert!(!kernels.is_empty(), "there is no kernel");
        // A pool of its own, so that other tests' loops do not wait for it.
        let mut threads = Vec::new();
        let spawn = |thread: rayon::ThreadBuilder| {
            threads.push(std::thread::spawn(|| thread.run()));
            Ok(())
        };
        let pool = rayon::ThreadPoolBuilder::new().spawn_handler(spawn).build().unwrap();
        let errors: Vec<String> =
            pool.install(|| kernels.par_iter().filter_map(|kernel| self.ptx(kernel).err()).collect());
        // NVRTC frees a thread's state as that ends, which must not race with its own unloading.
        drop(pool);
        threads.into_iter().for_each(|thread| thread.join().unwrap());
        assert!(
            errors.is_empty(),
            "{} of {} kernels failed:\n{}",
            errors.len(),
            kernels.len(),
            errors.join("\n")
        );
        super::note(&format!("the {} NVRTC compiled {} kernels", self.version, kernels.len()));
    }

    /// Compiles a dumped kernel to machine code with the options that it names. The error is the log.
    /// The oldest NVRTC takes the oldest architecture. The newest takes Blackwell, which has a compiler of its own.
    pub fn ptx(&self, kernel: &Path) -> Result<String, String> {
        let source = fs::read_to_string(kernel).unwrap();
        let options = source.lines().next().and_then(|line| line.strip_prefix("// nvrtc options:"));
        let options = options.unwrap_or_else(|| panic!("{} names no options", kernel.display()));
        // These depend on the simulated machine.
        let portable = |option: &&str| !option.contains("-arch") && !option.contains("no-cache");
        let architecture = if self.version == "oldest" { "-arch=sm_50" } else { "-arch=sm_120" };
        let options: Vec<_> = options.split_whitespace().filter(portable).chain([architecture]).collect();
        let compiled = self.nvrtc.compile(&source, &options);
        compiled.map(|compiled| compiled.ptx).map_err(|log| format!("{}:\n{log}", kernel.display()))
    }
}

pub fn files_in(folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.filter(|entry| wanted(&entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect()
}
