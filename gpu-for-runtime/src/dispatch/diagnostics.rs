//! What is installed, for people.

use std::fmt::Display;
use std::path::Path;

use crate::base::error::Result;
use crate::base::settings::Settings;
use crate::dispatch::Device;
use crate::driver::{Compiler, Driver, Version};

/// Describes the driver, each GPU and its NVRTC, the settings and the device that loops get, and says
/// what to install where something is missing. The text is for people, and may change.
pub fn diagnostics() -> String {
    let mut text = String::new();
    let mut line = |topic: &str, finding: &dyn Display| text += &format!("{topic:<14}{finding}\n");
    let settings = match Settings::get() {
        Ok(settings) => settings,
        Err(error) => {
            line("settings", &error);
            return text;
        }
    };
    let nvrtc = |driver, architecture| either(Compiler::new(settings, driver, architecture));
    match Driver::get() {
        Ok(driver) => {
            line("driver", &format_args!("supports CUDA {}", driver.version));
            for ordinal in 0..driver.devices {
                let card = driver.card(ordinal);
                line(&format!("cuda:{ordinal}"), &either(card.as_ref().map_err(Clone::clone)));
                if let Ok(card) = card {
                    line("  compiler", &nvrtc(driver.version, card.architecture));
                }
            }
        }
        Err(error) => {
            line("driver", &error);
            // With no card to ask, look for what would suit a recent one.
            line("compiler", &nvrtc(Version(13, 0), 90));
        }
    }
    let folder = |path: Option<&Path>| path.map_or("off".into(), |path| path.display().to_string());
    line("cache", &folder(settings.cache.as_deref()));
    line("dump", &folder(settings.dump.as_deref()));
    line("memory limit", &settings.memory_limit.map_or("none".into(), |bytes| format!("{bytes} bytes")));
    line("loops run on", &either(Device::try_current()));
    text
}

fn either(result: Result<impl Display>) -> String {
    result.map_or_else(|error| error.to_string(), |found| found.to_string())
}
