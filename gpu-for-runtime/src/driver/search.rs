//! Finds an NVRTC that suits the driver and the card.

use std::fs;
use std::path::{Path, PathBuf};

use super::compiler::Target;
use super::nvrtc::Nvrtc;
use crate::base::error::{DeviceError, Result};
use crate::base::settings::variable;
use crate::driver::Version;

const NAMES: &[&str] = if cfg!(windows) {
    &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]
} else {
    &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"]
};

/// Where toolkits, conda environments and wheels keep their libraries.
const SUBFOLDERS: &[&str] =
    if cfg!(windows) { &["", "bin", "bin/x64", "bin/x86_64", "Library/bin"] } else { &["", "lib64", "lib"] };

/// The architectures of Tegra. Such a chip runs only its own CUBINs, and no other runs those.
const TEGRA: &[i32] = &[53, 62, 72, 87, 88, 101, 110];

/// The first usable NVRTC. If `chosen` is given, no other place is searched.
pub fn find(chosen: Option<&Path>, driver: Version, architecture: i32) -> Result<(Nvrtc, Target)> {
    let mut first_problem = None;
    for path in candidates(chosen) {
        let problem = match Nvrtc::open(&path) {
            Some(opened) => match opened.and_then(|nvrtc| examine(nvrtc, driver, architecture)) {
                Ok(found) => return Ok(found),
                Err(problem) => problem.to_string(),
            },
            None if path.is_absolute() => "it does not load as a library".into(),
            None => continue,
        };
        first_problem.get_or_insert(format!("the NVRTC at {path:?} cannot be used, as {problem}"));
    }
    let problem = first_problem.unwrap_or_else(|| match chosen {
        Some(path) => format!("GPU_FOR_NVRTC is {path:?}, where there is no NVRTC"),
        None => "NVRTC, the CUDA compiler library, was not found".into(),
    });
    // NVRTC 13 dropped the cards before Turing.
    let (major, wheel) = if driver.0 >= 13 && architecture >= 75 {
        (13, "nvidia-cuda-nvrtc")
    } else {
        (12, "nvidia-cuda-nvrtc-cu12")
    };
    Err(DeviceError::other(format!(
        "{problem}: install NVRTC {major} (the CUDA toolkit, or `pip install {wheel}`) and point GPU_FOR_NVRTC at it"
    )))
}

fn examine(nvrtc: Nvrtc, driver: Version, architecture: i32) -> Result<(Nvrtc, Target)> {
    let target =
        target(nvrtc.version, &nvrtc.architectures, driver, architecture).map_err(DeviceError::other)?;
    nvrtc.load_builtins();
    Ok((nvrtc, target))
}

fn target(nvrtc: Version, supported: &[i32], driver: Version, architecture: i32) -> Result<Target, String> {
    if nvrtc.0 < 12 {
        return Err(format!("version {nvrtc} is too old"));
    }
    let suits = |known: i32| known == architecture || known < architecture && !TEGRA.contains(&known);
    let target = match supported.iter().filter(|&&known| suits(known)).max() {
        None => return Err(format!("version {nvrtc} cannot compile for this GPU (sm_{architecture})")),
        Some(&nearest) if nearest == architecture => Target::Cubin(nearest),
        Some(&nearest) if nearest / 10 == architecture / 10 && !TEGRA.contains(&architecture) => {
            Target::Cubin(nearest)
        }
        Some(&nearest) => Target::Ptx(nearest),
    };
    // A driver loads any CUBIN of its major version, but no PTX that is newer than itself.
    if nvrtc.0 > driver.0 || (matches!(target, Target::Ptx(_)) && nvrtc > driver) {
        return Err(format!("version {nvrtc} is newer than the driver, which supports CUDA {driver}"));
    }
    Ok(target)
}

/// Bare names for the loader to look up, and absolute paths of files that exist.
fn candidates(chosen: Option<&Path>) -> Vec<PathBuf> {
    if let Some(path) = chosen {
        return if path.is_file() {
            std::path::absolute(path).into_iter().collect()
        } else {
            libraries_under(path)
        };
    }
    let named = ["CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX", "VIRTUAL_ENV"].into_iter().filter_map(variable);
    let standard = ["/usr/local/cuda", "/opt/cuda"].into_iter().filter(|_| cfg!(unix)).map(Into::into);
    let installed = named.chain(standard).flat_map(|root| libraries_under(root.as_ref()));
    NAMES.iter().map(PathBuf::from).chain(installed).collect()
}

/// Looks in a folder of libraries, a toolkit, a Python environment or a folder of wheels.
fn libraries_under(root: &Path) -> Vec<PathBuf> {
    let pythons = fs::read_dir(root.join("lib")).into_iter().flatten().flatten();
    let pythons = pythons.filter(|entry| entry.file_name().to_string_lossy().starts_with("python"));
    let sites =
        pythons.map(|python| python.path()).chain([root.join("Lib")]).map(|lib| lib.join("site-packages"));
    let wheels = sites
        .chain([root.into()])
        .flat_map(|site| ["nvidia/cu13", "nvidia/cuda_nvrtc"].map(|w| site.join(w)));
    std::iter::once(root.into())
        .chain(wheels)
        .flat_map(|prefix: PathBuf| SUBFOLDERS.iter().map(move |folder| prefix.join(folder)))
        .flat_map(|folder| NAMES.iter().map(move |name| folder.join(name)))
        .filter(|path| path.is_file())
        .filter_map(|path| std::path::absolute(path).ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_follow_the_compatibility_rules() {
        let pick = |nvrtc, driver, architecture| target(nvrtc, &[75, 80, 86, 90], driver, architecture);
        assert_eq!(pick(Version(12, 9), Version(12, 0), 90), Ok(Target::Cubin(90)));
        assert_eq!(pick(Version(12, 0), Version(13, 0), 89), Ok(Target::Cubin(86)));
        assert_eq!(pick(Version(12, 0), Version(12, 8), 120), Ok(Target::Ptx(90)));
        assert!(pick(Version(12, 9), Version(12, 8), 120).unwrap_err().contains("newer than the driver"));
        assert!(pick(Version(13, 0), Version(12, 8), 90).unwrap_err().contains("newer than the driver"));
        assert!(pick(Version(13, 0), Version(13, 0), 70).unwrap_err().contains("sm_70"));
        assert!(pick(Version(11, 8), Version(13, 0), 90).unwrap_err().contains("too old"));
    }

    #[test]
    fn tegra_cubins_go_only_to_their_own_chip() {
        let pick =
            |architecture| target(Version(12, 8), &[80, 86, 87, 100, 101], Version(13, 0), architecture);
        assert_eq!([87, 101].map(pick), [Ok(Target::Cubin(87)), Ok(Target::Cubin(101))]);
        assert_eq!([89, 103].map(pick), [Ok(Target::Cubin(86)), Ok(Target::Cubin(100))]);
        assert_eq!([88, 110].map(pick), [Ok(Target::Ptx(86)), Ok(Target::Ptx(100))]);
    }
}
