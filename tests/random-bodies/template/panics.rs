//! Catches panics, with their messages and lines.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

#[derive(Clone, Debug, PartialEq)]
pub struct Panic {
    pub message: String,
    /// None for a panic inside std or this library, whose line in the program serial Rust does not tell.
    line: Option<u32>,
}

impl Panic {
    /// Whether `got` is this panic, from a function or from a copy of the loop that lies further down.
    pub fn allows(&self, got: &Self, lines_apart: u32) -> bool {
        self.message == got.message && self.line.is_none_or(|line| [Some(line), Some(line + lines_apart)].contains(&got.line))
    }
}

static LAST_PANIC: Mutex<Option<Panic>> = Mutex::new(None);

pub fn record_quietly() {
    panic::set_hook(Box::new(|info| {
        let line = info.location().filter(|at| at.file().starts_with("src/bin")).map(|at| at.line());
        *LAST_PANIC.lock().unwrap() = Some(Panic { message: info.payload_as_str().unwrap_or_default().into(), line });
    }));
}

/// Runs `work`, and returns its panic.
pub fn attempt(work: &mut dyn FnMut()) -> Option<Panic> {
    let failed = panic::catch_unwind(AssertUnwindSafe(work)).is_err();
    failed.then(|| LAST_PANIC.lock().unwrap().take().expect("the hook saw the panic"))
}
