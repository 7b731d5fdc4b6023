//! What device code asks the host to do.

/// Something that device code asked the host to do at a line of the user's source.
#[derive(Clone, Debug)]
pub struct Event {
    /// The line of the CUDA text, as its `#line` directives number it.
    pub line: u32,
    /// What to do.
    pub action: Action,
}

/// What an [`Event`] asks for.
#[derive(Clone, Debug)]
pub enum Action {
    /// Panic with this message, because a check of the prelude failed.
    Fail(String),
    /// Run the user's own `panic!`, `assert!` or `println!` on that line, with these values. Each
    /// value is in the device's form, at the next offset that suits its alignment.
    Replay(Vec<u8>),
}
