//! Performs on the host what device code asked for, by running the `describe` function of the code
//! that asked. That function has a call at each of the user's lines, so a panic is reported there.

use std::collections::HashSet;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::definitions::LINES_PER_FUNCTION;
use super::shown::{Shown, Side};
use super::{Linker, Slot};
use crate::base::quiet::{expect_panics, panic_message};
use crate::link::types::Decoder;
use crate::model::{Action, Event};

/// One for each function of a program, by the number in its `#line`.
pub(crate) struct Describers(pub(super) Vec<Describer>);

pub(super) struct Describer {
    /// The loop's own is `None`.
    pub describe: Option<fn(&mut Linker)>,
    /// Whether its lines are gpu-for's, and so of no use to the user.
    pub is_binding: bool,
}

impl Describers {
    /// Prints, or panics at the user's line. `describe` is the closure that the program was linked from.
    #[track_caller]
    pub fn perform(&self, event: &Event, describe: &dyn Fn(&mut Linker)) {
        let mut linker = Linker(Box::new(event.clone()));
        match ((event.line / LINES_PER_FUNCTION) as usize)
            .checked_sub(1)
            .and_then(|function| self.0.get(function))
        {
            Some(Describer { describe: Some(callee), is_binding: true }) if expect_panics() => {
                if let Some(message) = panic_message(|| callee(&mut linker)) {
                    raise(&message);
                }
            }
            Some(Describer { describe: Some(callee), .. }) => callee(&mut linker),
            Some(Describer { describe: None, .. }) => describe(&mut linker),
            None => {}
        }
        // A failure at no line of the user's is reported at the loop.
        if let Action::Fail(message) = &event.action {
            raise(message);
        }
    }
}

impl Linker {
    /// The event to perform, if that is why a `describe` function is running.
    pub fn event(&self) -> Option<Replay<'_>> {
        self.0.downcast_ref().map(|Event { line, action }| {
            let (message, bytes) = match action {
                Action::Fail(message) => (Some(message.as_str()), &[][..]),
                Action::Replay(bytes) => (None, &bytes[..]),
            };
            Replay { line: line % LINES_PER_FUNCTION, message, values: Decoder::new(bytes) }
        })
    }
}

/// An event, as a `describe` function sees it.
#[derive(Debug)]
pub struct Replay<'a> {
    line: u32,
    message: Option<&'a str>,
    values: Decoder<'a>,
}

impl Replay<'_> {
    /// The line of the function's text, from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// Panics with the message of the check that failed.
    #[track_caller]
    pub fn raise(&self) {
        if let Some(message) = self.message {
            raise(message);
        }
    }

    /// The next value that the device sent.
    pub fn value<How, T: Shown<How> + ?Sized>(&mut self, _: Slot<T>) -> T::Value {
        T::receive(&mut self.values)
    }

    /// The same for one side of an assertion that has failed. `equal` is what the device found.
    pub fn side<How, T: Shown<How> + ?Sized>(&mut self, slot: Slot<T>, equal: bool) -> Side<T::Value> {
        Side { value: self.value(slot), equal }
    }
}

/// Panics with a `&'static str`, as a `panic!` with no arguments does.
#[cold]
#[track_caller]
pub fn panic_with(message: &'static str) -> ! {
    std::panic::panic_any(message)
}

/// Panics with the payload that Rust would give: a `&'static str` for a fixed message. Those are few, so each is leaked
/// once.
#[track_caller]
fn raise(message: &str) -> ! {
    static FIXED: LazyLock<Mutex<HashSet<&'static str>>> = LazyLock::new(Mutex::default);
    if !message.starts_with("attempt to ") && !message.starts_with("called `Option::unwrap()`") {
        panic!("{message}");
    }
    let mut fixed = FIXED.lock().unwrap_or_else(PoisonError::into_inner);
    let message = fixed.get(message).copied().unwrap_or_else(|| message.to_owned().leak());
    fixed.insert(message);
    drop(fixed);
    panic_with(message)
}
