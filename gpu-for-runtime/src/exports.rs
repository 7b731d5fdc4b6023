//! All that expansions and the facade's tests can name, as `gpu_for::__private`.
//!
//! Users can name it too. So a trait whose answers are trusted is either absent here, which seals it, or
//! `unsafe`. So is whatever makes a site, a view, a lease or a function value, or gives the linker C++.

#![allow(missing_docs, reason = "each module lists part of the private one of the same name")]

// What the expansions of `#[binding]` name besides.
#[cfg(feature = "bindings")]
pub(crate) use crate::{contract::types::GpuType, ecosystem::binding};

pub mod capture {
    pub use crate::capture::Whole;
    pub use crate::capture::atomics::IsAtomic;
    pub use crate::capture::structs::{
        IsValue, Receiving, WithoutGpuFn, around, around_mut, destination_methods, receiving,
    };
}

pub mod chain {
    pub use crate::args::Numbers;
    pub use crate::capture::items::{items, items_mut};
    pub use crate::capture::source::{
        Count, Counting, Elements, Matrix, References, Source, Values, Yielding, element, element_mut, narrow,
    };
    pub use crate::cpu::units;
    pub use crate::dispatch::search::Search;
    pub use crate::gpu_vec::{Output, pieces, storage};
    pub use crate::library::chains::{empty_product, empty_sum};
}

pub mod cpu {
    pub use crate::cpu::{
        Argument, Beside, Container, Lane, NestedScan, OwnIndex, Region, StructIndex, Visit, Window, apply,
        in_pairs, length_levels, nested_for, nested_reduce,
    };

    #[cfg(feature = "race-check")]
    pub mod race {
        pub use crate::cpu::race::{
            CompoundAssignment, Operation, Reassignment, Variable, Watched, levels, nested_for, printed,
        };
    }
}

pub mod function {
    pub use crate::capture::function::{Closure, calls};
    pub use crate::cpu::Generated;
}

pub mod kernel {
    pub use crate::dispatch::kernel::{launch, new};
}

pub mod fusion {
    pub use crate::dispatch::fusion::{any_value, has_only_indices_below, is_same, unless_declined};
}

pub mod launch {
    pub use crate::capture::{Captures, accumulator, read, write};
    pub use crate::dispatch::search::search;
    pub use crate::dispatch::sort::{Stable, sort_by, sort_by_key};
    pub use crate::dispatch::{for_each, reduce, scan};
}

pub mod library {
    pub use crate::ecosystem::{ARRAY_FAMILIES, BINDINGS};
    pub use crate::library::{DeviceIterator, Entry, FAMILIES, Family, Iterable};

    pub mod traits {
        #[allow(unused_imports, reason = "it is empty with no features")]
        pub use crate::ecosystem::traits::*;
        pub use crate::library::traits::*;
    }

    pub mod twins {
        #[allow(unused_imports, reason = "it is empty with no features")]
        pub use crate::ecosystem::twins::*;
        pub use crate::library::twins::*;
    }
}

pub mod link {
    pub use linkme;

    pub use crate::contract::MarkedFunction;
    pub use crate::contract::types::Selection;
    pub use crate::link::types::Visibility;
    pub use crate::link::{
        Assumption, Call, Callee, Claim, Compared, Describe, Empty, FunctionSource, GPU_FOR_REGISTRY, Hazard,
        HostComparisons, IfSized, Linker, Marked, Method, MutableForm, Named, Never, Part, Probe, ReadsSelf,
        Registered, Shape, Slot, SlotGroup, Slots, Source, Text, UserType, Variable, Variant, WritesSelf,
        any, deref_levels, identify, mutable_levels, never, not_hidden, panic_with, probe_levels, sample,
        size_levels, unmarked, user_order,
    };
    pub use crate::model::Facility;

    pub mod hiding {
        pub use crate::link::hiding::{ByReference, ByValue, levels};
    }

    pub mod items {
        pub use crate::capture::called;
        pub use crate::link::items::{Item, NoTwin};
    }

    pub mod lookup {
        pub use crate::contract::Instance;
        pub use crate::link::lookup::{answer_without_code, is, is_asked, levels, may_be, run};
    }

    pub mod operators {
        pub use crate::link::operators::{
            Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Deref, DerefMut,
            Div, DivAssign, From, Index, IndexMut, Mul, MulAssign, Neg, Not, Ord, PartialEq, PartialOrd,
            Product, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign, Sum, TryFrom,
        };
    }

    pub mod variants {
        pub use crate::link::variants::levels;
    }
}

pub mod pointer {
    pub use crate::capture::pointer::{of_associated, of_function};
}

pub mod managed {
    pub use crate::managed::atomics::shown;
    pub use crate::managed::probes::{Indexed, resident_levels};
    pub use crate::managed::residents::{Residents, Role, Shared, Touch};
    pub use crate::managed::{Borrowed, Changed, Lease, Length, Position, Seen, is_from_mem};
    pub use crate::memory::show_atomics;

    pub mod lookup {
        pub use crate::managed::lookup::{
            AfterFill, AfterLength, Found, LastFill, LastLength, is_own, is_undisturbed,
        };
    }
}

pub mod site {
    pub use crate::dispatch::Site;
}

pub mod space {
    pub use crate::args::{Domain, LoopIndex, domain};
}

pub mod summary {
    pub use crate::model::summary::{
        Access, Accumulation, Argument, Call, Combine, Dependence, Edge, Effect, Elements, Form, Fusion,
        Guard, Handover, LastUse, Loop, Operator, Part, Phases, Relation, Summary, Term, Verdict, Window,
    };
}

pub mod types {
    pub use crate::link::types::{
        Anatomy, Compare, Comparison, Decoder, DeviceType, Encoder, Extent, FieldName, FieldOf, Member,
        SizedDeviceType, Structure, ViewShape, copy_field_relaxed, copy_scalar_relaxed, field_levels,
        in_order, no_value,
    };
    pub use crate::model::{Field, Layout, Ty};
}
