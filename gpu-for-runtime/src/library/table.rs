//! How a row of the table becomes a twin, an [`OwnSource`] and an [`Entry`].

use std::marker::PhantomData;

use super::needs::Needs;
use crate::link::{Callee, Linker, OwnSource, Receiver};

/// Declares the methods that some types share, as a module with a trait `Twins`.
///
/// A row is the signature of a method, with square brackets around its generics and its `where`
/// clause. After `=>` may come its [`Needs`] in braces, and calls of [`Entry`]'s methods.
macro_rules! family {
    (
        mod $family:ident = $title:literal, $prefix:literal;
        trait $([$($parameters:tt)*] as $twins:path)?: [$($supertraits:tt)*];
        $(impl $generics:tt for $($implementor:ty),+;)+
        $(. $flag:ident ();)?
        rows $rows:tt
    ) => {
        pub mod $family {
            #[allow(unused_imports)]
            use super::*;

            family!(@entries $title, ($crate::library::Entry::new($prefix) $(.$flag())?), $rows);

            #[doc = $title]
            #[allow(missing_docs, non_snake_case, clippy::wrong_self_convention, clippy::type_complexity)]
            pub trait Twins $(<$($parameters)*>)?: $($supertraits)* {
                family!(@methods declare $rows);
            }

            family!(@impls ($($twins,)? Twins) $rows $($($generics $implementor;)+)+);
        }
    };

    (@impls $twins:tt $rows:tt $($generics:tt $implementor:ty;)+) => {
        $(family!(@impl $generics $twins $implementor, $rows);)+
    };
    (@impl [$($generics:tt)*] ($twins:path $(, $plain:path)?) $implementor:ty, $rows:tt) => {
        #[allow(clippy::type_complexity)]
        impl<$($generics)*> $twins for $implementor {
            family!(@methods define $rows);
        }
    };

    (@entries $title:literal, $blank:tt, {$(
        fn $name:ident $([$($generics:tt)*])? ($($arguments:tt)*) -> $result:ty $(where $bounds:tt)?
        $(=> $({$needs:ty})? $($flag:ident $(($value:literal))?),*)?;
    )*}) => {
        #[allow(non_camel_case_types, missing_docs)]
        pub mod rows {
            $(pub enum $name {})*
        }
        $(impl $crate::library::table::Row for rows::$name {
            type Receives = family!(@receives $($arguments)*);
            const ENTRY: $crate::library::Entry =
                family!(@receiver $blank, $($arguments)*).named(stringify!($name)) $($(.$flag($($value)?))*)?;
        })*
        pub const FAMILY: $crate::library::Family = $crate::library::Family {
            title: $title,
            entries: &[$(<rows::$name as $crate::library::table::Row>::ENTRY),*],
        };
    };
    (@receives &mut self $($rest:tt)*) => { $crate::link::WritesSelf };
    (@receives $($rest:tt)*) => { $crate::link::ReadsSelf };
    (@receiver $blank:tt, self $($rest:tt)*) => { $blank };
    (@receiver $blank:tt, &mut $($rest:tt)*) => { $blank.by_place().mutates() };
    (@receiver $blank:tt, & $($rest:tt)*) => { $blank.by_place() };
    (@receiver $blank:tt, $($rest:tt)*) => { $blank.as_written() };

    (@methods $how:ident {$(
        fn $name:ident $([$($generics:tt)*])? ($($arguments:tt)*) -> $result:ty $(where [$($bounds:tt)*])?
        $(=> $({$needs:ty})? $($flag:ident $(($value:literal))?),*)?;
    )*}) => {
        pastey::paste! {$(
            family! {
                @method $how $name [<$name __needs_gpu_fn>] [$($($generics)*)?] ($($arguments)*)
                [$crate::link::Call<$crate::library::table::Std<rows::$name $($(, $needs)?)?>, $result> where $($($bounds)*)?]
            }
        )*}
    };
    (@method declare $name:ident $twin:ident [$($generics:tt)*] $arguments:tt [$($rest:tt)*]) => {
        fn $twin<$($generics)*> $arguments -> $($rest)*;
    };
    (@method define $name:ident $twin:ident [$($generics:tt)*] $arguments:tt [$($rest:tt)*]) => {
        #[inline(always)]
        #[track_caller]
        fn $twin<$($generics)*> $arguments -> $($rest)* {
            $crate::link::Call::new(family!(@call $name $arguments))
        }
    };
    (@call $name:ident (&mut $this:ident $(, $argument:ident: $type:ty)*)) => { Self::$name($this $(, $argument)*) };
    (@call $name:ident (& $($lifetime:lifetime)? $this:ident $(, $argument:ident: $type:ty)*)) => { Self::$name($this $(, $argument)*) };
    (@call $name:ident ($($argument:ident $(: $type:ty)?),*)) => { Self::$name($($argument),*) };
}

/// The methods that some types share.
#[derive(Clone, Copy, Debug)]
pub struct Family {
    /// Those types, as the manual names them.
    pub title: &'static str,
    /// The methods.
    pub entries: &'static [Entry],
}

/// One supported method or function.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// Its name in Rust.
    pub name: &'static str,
    /// Its name in the prelude, in two parts.
    function: (&'static str, &'static str),
    follows_references: bool,
    by_place: bool,
    /// Whether it takes `&mut self`.
    pub mutates: bool,
    /// Whether it can panic.
    pub panics: bool,
    loops: bool,
    clones: bool,
}

impl Entry {
    pub(crate) const fn new(prefix: &'static str) -> Self {
        Self {
            name: "",
            function: (prefix, ""),
            follows_references: true,
            by_place: false,
            mutates: false,
            panics: false,
            loops: false,
            clones: false,
        }
    }

    /// A row of a binding, of which only the name is listed.
    pub const fn bound(name: &'static str) -> Self {
        Self::new("").named(name)
    }

    pub(crate) const fn named(self, name: &'static str) -> Self {
        Self { name, function: (self.function.0, name), ..self }
    }

    pub(crate) const fn listed_as(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// The prelude has it under another name.
    pub(crate) const fn is(self, function: &'static str) -> Self {
        Self { function: ("", function), ..self }
    }

    /// There is no receiver, or `Self` may itself be a reference.
    pub(crate) const fn as_written(self) -> Self {
        Self { follows_references: false, by_place: false, ..self }
    }

    pub(crate) const fn by_place(self) -> Self {
        Self { by_place: true, ..self }
    }

    pub(crate) const fn mutates(self) -> Self {
        Self { mutates: true, ..self }
    }

    pub(crate) const fn panics(self) -> Self {
        Self { panics: true, ..self }
    }

    pub(crate) const fn loops(self) -> Self {
        Self { loops: true, ..self }
    }

    /// It calls `Clone::clone`, where the prelude copies.
    pub(crate) const fn clones(self) -> Self {
        Self { clones: true, ..self }
    }

    pub(crate) fn callee(self) -> Callee {
        let receiver = match self {
            Self { by_place: true, .. } => Receiver::Place,
            Self { follows_references: true, .. } => Receiver::Value,
            _ => Receiver::AsWritten,
        };
        let function = [self.function.0, self.function.1].concat();
        Callee {
            function,
            receiver,
            takes_line: self.panics,
            code: if self.loops { crate::link::Code::Loop } else { crate::link::Code::Brief },
            is_std: true,
            ..Callee::default()
        }
    }
}

/// A type that stands for one row.
pub trait Row {
    /// As [`OwnSource::Receives`].
    type Receives: crate::link::Receives;
    /// What the row says.
    const ENTRY: Entry;
}

/// The device code of the row `R`, at the types that `N` holds.
#[derive(Debug)]
pub struct Std<R, N = ()>(PhantomData<(R, N)>);

impl<R: Row, N: Needs> OwnSource for Std<R, N> {
    type Receives = R::Receives;

    fn link(linker: &mut Linker) -> Callee {
        let mut callee = R::ENTRY.callee();
        linker.cloning.is_used |= R::ENTRY.clones;
        N::link(linker, &mut callee);
        callee
    }
}

#[cfg(test)]
mod tests {
    use crate::library::FAMILIES;

    #[test]
    fn the_prelude_defines_every_entry() {
        for entry in FAMILIES.iter().flat_map(|family| family.entries) {
            let function = entry.callee().function;
            let is_atomic = crate::cxx::headers::STD_ATOMICS.text.contains(&format!(" {function}("));
            assert!(
                is_atomic || crate::cxx::prelude::defines(&function),
                "`{}` needs `{function}`",
                entry.name
            );
        }
    }
}
