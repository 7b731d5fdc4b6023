//! Plain data that describes a loop. It knows neither Rust's types nor a device.

#![forbid(unsafe_code)]

mod element;
mod event;
mod grid;
mod layout;
pub mod leaves;
mod primitive;
mod program;
mod shape;
mod space;
pub mod summary;
mod ty;

pub use element::Element;
pub use event::{Action, Event};
pub use grid::GridShape;
pub use layout::{Field, Layout};
pub use primitive::Primitive;
pub use program::{Facility, Hook, HookKind, Parameter, Program, RadixKey, Table};
pub use shape::{MOST_AXES, StrideShape};
pub use space::{Axis, Portion, Space, round_down, too_many_iterations};
pub use ty::{TemplateArgument, Ty};
