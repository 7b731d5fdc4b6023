//! The `GPU_FOR_*` environment variables. Outer spaces and the case of keywords are ignored, and
//! empty means unset.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;

use etcetera::BaseStrategy;

use crate::base::error::{Cause, DeviceError, Result};

/// Every setting but the choice of device, which [`Device::install`](crate::dispatch::Device::install) overrides.
#[derive(Debug)]
pub(crate) struct Settings {
    /// NVRTC's library, or a folder that has it.
    pub nvrtc: Option<PathBuf>,
    /// The folder that receives each CUDA source.
    pub dump: Option<PathBuf>,
    /// The folder of compiled kernels.
    pub cache: Option<PathBuf>,
    /// The most memory to hold on one device.
    pub memory_limit: Option<usize>,
}

/// The value of `GPU_FOR_DEVICE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Auto,
    Fastest,
    Cpu,
    Cuda(usize),
}

impl Settings {
    /// Reads the environment, the first time only.
    pub fn get() -> Result<&'static Self> {
        static SETTINGS: LazyLock<Result<Settings>> = LazyLock::new(|| {
            Ok(Settings {
                nvrtc: variable("GPU_FOR_NVRTC").map(PathBuf::from),
                dump: variable("GPU_FOR_DUMP").map(PathBuf::from),
                cache: match variable("GPU_FOR_CACHE") {
                    Some(value) => (!value.eq_ignore_ascii_case("off")).then(|| value.into()),
                    None => {
                        etcetera::choose_base_strategy().ok().map(|home| home.cache_dir().join("gpu-for"))
                    }
                },
                memory_limit: parsed(
                    "GPU_FOR_MEMORY_LIMIT",
                    "a size such as 2GiB, 500MB or 1048576",
                    parse_size,
                )?,
            })
        });
        SETTINGS.as_ref().map_err(Clone::clone)
    }
}

impl Choice {
    pub fn from_environment() -> Result<Self> {
        Ok(parsed("GPU_FOR_DEVICE", "auto, fastest, cpu, cuda or cuda:N", Self::parse)?.unwrap_or(Self::Auto))
    }

    fn parse(text: &str) -> Option<Self> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Some(Self::Auto),
            "fastest" => Some(Self::Fastest),
            "cpu" => Some(Self::Cpu),
            "cuda" => Some(Self::Cuda(0)),
            other => {
                let (_, ordinal) = other.split_once(':').filter(|(kind, _)| kind.trim() == "cuda")?;
                ordinal.trim().parse().ok().map(Self::Cuda)
            }
        }
    }
}

fn parse_size(text: &str) -> Option<usize> {
    parse_size::parse_size(text).ok().filter(|&bytes| bytes > 0)?.try_into().ok()
}

fn parsed<T>(name: &str, accepted: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>> {
    let Some(value) = variable(name) else { return Ok(None) };
    let bad = || DeviceError::new(Cause::Setting, format!("{name} is {value:?}, but must be {accepted}"));
    value.to_str().and_then(parse).ok_or_else(bad).map(Some)
}

/// The value of a variable without its outer spaces, unless that leaves nothing.
pub(crate) fn variable(name: &str) -> Option<OsString> {
    let value = env::var_os(name)?;
    let value = value.to_str().map(|text| text.trim().into()).unwrap_or(value);
    (!value.is_empty()).then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices() {
        assert_eq!(Choice::parse("AuTo"), Some(Choice::Auto));
        assert_eq!(Choice::parse("CUDA"), Some(Choice::Cuda(0)));
        assert_eq!(Choice::parse("Cuda: 3"), Some(Choice::Cuda(3)));
        for bad in ["gpu", "cuda:", "cuda:-1", "cuda:1:2", "cpu:0", "cuda0"] {
            assert_eq!(Choice::parse(bad), None, "{bad}");
        }
    }

    #[test]
    fn sizes() {
        assert_eq!(parse_size("2GiB"), Some(2 << 30));
        assert_eq!(parse_size("1.5 gib"), Some(3 << 29));
        assert_eq!(parse_size("500mb"), Some(500_000_000));
        assert_eq!(parse_size("4096"), Some(4096));
        for bad in ["0", "-1", "lots", "GiB", "2 apples", "99999999999999999999999"] {
            assert_eq!(parse_size(bad), None, "{bad}");
        }
    }
}
