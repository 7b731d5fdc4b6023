//! Shows what gpu-for traces.

use std::fmt::Debug;
use std::sync::{Mutex, Once};

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

/// Prints a line of `field=value` pairs for each event of `work` on this thread.
pub fn print_events(work: impl FnOnce()) {
    tracing::subscriber::with_default(Printer(|line| println!("{line}")), work);
}

/// Those lines as text, from every thread of the process, which must be a fresh one.
pub fn events_of(work: impl FnOnce()) -> String {
    static LINES: Mutex<String> = Mutex::new(String::new());
    static SUBSCRIBED: Once = Once::new();
    let collector = Printer(|line| *LINES.lock().unwrap() += &(line + "\n"));
    SUBSCRIBED.call_once(|| tracing::subscriber::set_global_default(collector).unwrap());
    work();
    std::mem::take(&mut LINES.lock().unwrap())
}

struct Printer(fn(String));

impl Subscriber for Printer {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "gpu_for"
    }

    fn event(&self, event: &Event<'_>) {
        let mut line = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| line += &format!("{field}={value:?} "));
        self.0(line);
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
