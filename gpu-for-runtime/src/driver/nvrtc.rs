//! NVRTC, bound at run time so that one binary works with any version of it.

use std::ffi::{CString, c_char, c_int, c_void};
use std::mem::{self, ManuallyDrop};
use std::path::{Path, PathBuf};
use std::ptr;

use libloading::Library;

use super::compiler::{Image, Target};
use crate::base::error::{Cause, DeviceError, Result};
use crate::driver::Version;

const COMPILATION_FAILED: c_int = 6;
const BUILTINS_MISSING: c_int = 7;

/// How a failed check leaves, in `report.cuh`. NVRTC copies it as it stands, and may add a bare `exit;` of its own.
const FAILING_EXIT: &str = "exit; // panic";

type Handle = *mut c_void;
type Text = *const c_char;
type GetSize = unsafe extern "C" fn(Handle, *mut usize) -> c_int;
type GetBytes = unsafe extern "C" fn(Handle, *mut u8) -> c_int;

/// One copy of the library. It is never unloaded.
#[derive(Debug)]
pub struct Nvrtc {
    pub path: PathBuf,
    pub version: Version,
    /// What it can compile for: 90 is `sm_90`.
    pub architectures: Vec<c_int>,
    create: unsafe extern "C" fn(*mut Handle, Text, Text, c_int, *const Text, *const Text) -> c_int,
    compile: unsafe extern "C" fn(Handle, c_int, *const Text) -> c_int,
    destroy: unsafe extern "C" fn(*mut Handle) -> c_int,
    log: (GetSize, GetBytes),
    ptx: (GetSize, GetBytes),
    cubin: (GetSize, GetBytes),
}

impl Nvrtc {
    /// `path` is one of NVRTC's usual places, or the user's choice. Gives `None` if no library loads from it.
    pub(super) fn open(path: &Path) -> Option<Result<Self>> {
        // SAFETY: NVRTC's initialisers ask nothing of the program, and a library at such a path that exports
        // NVRTC's names is NVRTC.
        unsafe { Some(Self::bind(Library::new(path).ok()?, path)) }
    }

    /// NVRTC opens this library by its bare name, which the loader may know only once it is loaded.
    pub(super) fn load_builtins(&self) {
        let Version(major, minor) = self.version;
        let builtins = match cfg!(windows) {
            true => format!("nvrtc-builtins64_{major}{minor}.dll"),
            false => format!("libnvrtc-builtins.so.{major}.{minor}"),
        };
        // SAFETY: the library holds only data.
        mem::forget(unsafe { Library::new(self.path.with_file_name(builtins)) });
    }

    /// # Safety
    /// The library's exports that are named like NVRTC's must be NVRTC's.
    unsafe fn bind(library: Library, path: &Path) -> Result<Self> {
        let library = ManuallyDrop::new(library);
        macro_rules! symbol {
            ($name:literal) => {
                *library
                    .get($name.as_bytes())
                    .map_err(|_| DeviceError::other(concat!("it has no ", $name)))?
            };
        }
        // SAFETY: each signature is that in nvrtc.h, and each output is valid.
        unsafe {
            let get_version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int = symbol!("nvrtcVersion");
            let mut version = Version(0, 0);
            check("nvrtcVersion", get_version(&mut version.0, &mut version.1))?;

            let get_count: unsafe extern "C" fn(*mut c_int) -> c_int = symbol!("nvrtcGetNumSupportedArchs");
            let get_list: unsafe extern "C" fn(*mut c_int) -> c_int = symbol!("nvrtcGetSupportedArchs");
            let mut count = 0;
            check("nvrtcGetNumSupportedArchs", get_count(&mut count))?;
            let mut architectures = vec![0; count as usize];
            check("nvrtcGetSupportedArchs", get_list(architectures.as_mut_ptr()))?;

            Ok(Self {
                path: path.into(),
                version,
                architectures,
                create: symbol!("nvrtcCreateProgram"),
                compile: symbol!("nvrtcCompileProgram"),
                destroy: symbol!("nvrtcDestroyProgram"),
                log: (symbol!("nvrtcGetProgramLogSize"), symbol!("nvrtcGetProgramLog")),
                ptx: (symbol!("nvrtcGetPTXSize"), symbol!("nvrtcGetPTX")),
                cubin: (symbol!("nvrtcGetCUBINSize"), symbol!("nvrtcGetCUBIN")),
            })
        }
    }

    /// Compiles a source. `options` must name the target.
    pub fn compile(&self, name: &str, source: &str, options: &[String], target: Target) -> Result<Image> {
        let (file, source) = (c_string(&format!("{name}.cu"))?, c_string(source)?);
        let options = options.iter().map(|option| c_string(option)).collect::<Result<Vec<_>>>()?;
        let options: Vec<Text> = options.iter().map(|option| option.as_ptr()).collect();
        let mut program = Program { nvrtc: self, handle: ptr::null_mut() };
        // SAFETY: every string ends in a zero and outlives the calls.
        let code = unsafe {
            let none = ptr::null();
            let created = (self.create)(&mut program.handle, source.as_ptr(), file.as_ptr(), 0, none, none);
            check("nvrtcCreateProgram", created)?;
            (self.compile)(program.handle, options.len() as c_int, options.as_ptr())
        };
        if code == COMPILATION_FAILED {
            let log = program.output("nvrtcGetProgramLog", self.log)?;
            let log = String::from_utf8_lossy(&log);
            // The prelude and the linker refuse in this way what only C++ can find.
            let assertion = log.lines().find(|line| line.contains("static assertion failed"));
            if let Some((_, cause)) = assertion.and_then(|line| line.split_once("gpu-for: ")) {
                return Err(DeviceError::new(Cause::Rejected, cause.trim_end_matches('"')));
            }
            let message = format!(
                "NVRTC {} rejected the kernel {name}, which is a bug in gpu-for: please report it with the source \
                 that GPU_FOR_DUMP saves\n{}",
                self.version,
                log.trim_end_matches(['\0', '\n'])
            );
            return Err(DeviceError::new(Cause::Rejected, message));
        }
        if code == BUILTINS_MISSING {
            let message =
                format!("{:?} cannot find its nvrtc-builtins library: install NVRTC again", self.path);
            return Err(DeviceError::new(Cause::Rejected, message));
        }
        check("nvrtcCompileProgram", code)?;
        let ptx = program.output("nvrtcGetPTX", self.ptx)?;
        let can_fail = String::from_utf8_lossy(&ptx).contains(FAILING_EXIT);
        let bytes = match target {
            Target::Cubin(_) => program.output("nvrtcGetCUBIN", self.cubin)?,
            Target::Ptx(_) => ptx,
        };
        Ok(Image { bytes, can_fail })
    }
}

struct Program<'a> {
    nvrtc: &'a Nvrtc,
    handle: Handle,
}

impl Program<'_> {
    fn output(&self, function: &str, (get_size, get_bytes): (GetSize, GetBytes)) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the program is alive, and the buffer has the size that NVRTC asks for.
        unsafe {
            check(function, get_size(self.handle, &mut size))?;
            let mut bytes = vec![0; size];
            check(function, get_bytes(self.handle, bytes.as_mut_ptr()))?;
            Ok(bytes)
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        if !self.handle.is_null() {
            // SAFETY: the program is alive, and is not used again.
            unsafe { (self.nvrtc.destroy)(&mut self.handle) };
        }
    }
}

fn check(function: &str, code: c_int) -> Result<()> {
    if code == 0 {
        Ok(())
    } else {
        Err(DeviceError::other(format!("{function} failed with NVRTC error {code}")))
    }
}

pub fn c_string(text: &str) -> Result<CString> {
    CString::new(text)
        .map_err(|_| DeviceError::other("a kernel's text has a zero byte, which is a bug in gpu-for"))
}
