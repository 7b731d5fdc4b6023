//! All device C++. `prelude/` gives Rust's types and functions their meaning, and `schedules/` runs a body
//! on a grid of threads.

pub mod headers;
pub mod prelude;
pub mod record;
pub mod writer;
