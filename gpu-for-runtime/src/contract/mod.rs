//! What expansions and the runtime promise each other: the traits by which a type or a function gives its device
//! code, and their impls for Rust's own. Every promise that `link` takes on trust is made through this layer.

mod callee;
pub mod captures;
mod code;
mod linker;
pub mod operators;
mod slot;
pub mod types;

pub use callee::{
    Call, Callee, Code, Describe, FunctionSource, Method, ReadsSelf, Receiver, Receives, WritesSelf,
};
pub(crate) use code::conjure;
pub use code::{Instance, Marked, MarkedFunction, OwnSource, Source, Trusted};
pub use linker::Linker;
pub use slot::{Never, Slot, SlotGroup, Slots, any, identify, never};
