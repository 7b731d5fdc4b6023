//! Every entry of the standard-library table, compared with the host.
// The cases call each method for its own sake, in spellings that nobody would choose.
#![allow(clippy::all, unstable_name_collisions, suspicious_double_ref_op, dropping_copy_types)]

mod digest;
#[macro_use]
mod compare;

mod accuracy;
mod casts;
mod floats;
mod generic;
mod integers;
mod iterators;
mod known_methods;
mod manual;
mod options;
mod slices;
mod values;
