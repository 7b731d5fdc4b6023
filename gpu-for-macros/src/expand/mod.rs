//! Each macro but `#[gpu_managed]`, from its arguments to its expansion.

pub mod chain;
pub mod derive;
pub mod function;
pub mod invocation;
pub mod loops;
#[cfg(test)]
mod snapshots;
mod sort_key;
#[cfg(test)]
mod summary_tests;
pub mod values;
pub mod view;
