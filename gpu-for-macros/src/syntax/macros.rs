//! The macros that are known by name. A macro's input is not yet expanded, so the name is all there is to go by.

use syn::punctuated::Punctuated;
use syn::{Expr, Macro, Token};

use super::last_name;

/// A macro of std's, of this crate's, or of a crate that nearly every program uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    Gpu,
    GpuFor,
    GpuReduce,
    GpuScan,
    GpuClosure,
    GpuFnPtr,
    /// `panic!` and the others that format a message and never return.
    Panic,
    /// `assert!`, or `debug_assert!`.
    Assert {
        debug: bool,
    },
    /// `assert_eq!`, `assert_ne!`, or their `debug_` forms.
    AssertComparison {
        debug: bool,
        equal: bool,
    },
    /// `println!` and the others that write to a standard stream.
    Print,
    Dbg,
    Format,
    /// `write!` or `writeln!`.
    Write,
    /// `format_args!`, or a macro of the crates log and tracing.
    Log,
    /// A macro of the crate anyhow.
    Anyhow,
    Matches,
    Vec,
    /// `addr_of!` or `addr_of_mut!`.
    AddressOf,
    Cfg,
    /// Gives a constant about the source text, as `line!` and `stringify!` do.
    AboutSource,
    /// Gives a constant from the compiler's environment or from a file.
    Include,
}

impl Known {
    pub fn of(call: &Macro) -> Option<Self> {
        Self::named(&last_name(&call.path).to_string())
    }

    pub fn named(name: &str) -> Option<Self> {
        let debug = name.starts_with("debug_");
        Some(match name {
            "gpu" => Self::Gpu,
            "gpu_for" => Self::GpuFor,
            "gpu_reduce" => Self::GpuReduce,
            "gpu_scan" => Self::GpuScan,
            "gpu_closure" => Self::GpuClosure,
            "gpu_fn_ptr" => Self::GpuFnPtr,
            "panic" | "todo" | "unimplemented" | "unreachable" => Self::Panic,
            "assert" | "debug_assert" => Self::Assert { debug },
            "assert_eq" | "debug_assert_eq" => Self::AssertComparison { debug, equal: true },
            "assert_ne" | "debug_assert_ne" => Self::AssertComparison { debug, equal: false },
            "eprint" | "eprintln" | "print" | "println" => Self::Print,
            "dbg" => Self::Dbg,
            "format" => Self::Format,
            "write" | "writeln" => Self::Write,
            "debug" | "error" | "format_args" | "info" | "trace" | "warn" => Self::Log,
            "anyhow" | "bail" | "ensure" => Self::Anyhow,
            "matches" => Self::Matches,
            "vec" => Self::Vec,
            "addr_of" | "addr_of_mut" => Self::AddressOf,
            "cfg" => Self::Cfg,
            "column" | "concat" | "file" | "line" | "module_path" | "stringify" => Self::AboutSource,
            "env" | "include_bytes" | "include_str" => Self::Include,
            _ => return None,
        })
    }

    /// How to write one of the three that launch a loop.
    pub fn usage(self) -> &'static str {
        match self {
            Self::GpuReduce => "write `gpu_reduce!(range, identity, |i| value, |a, b| combine)`",
            Self::GpuScan => {
                "write `gpu_scan!(range, identity, |i| value, |a, b| combine, |i, before, through| body)`"
            }
            _ => "write `gpu_for!(range, |i| body)`",
        }
    }

    /// Whether it is one of the three that launch a loop.
    pub fn is_loop(self) -> bool {
        matches!(self, Self::GpuFor | Self::GpuReduce | Self::GpuScan)
    }
}

/// The arguments of a macro that takes expressions with commas between them.
pub fn arguments(call: &Macro) -> syn::Result<Vec<Expr>> {
    call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).map(Vec::from_iter)
}
