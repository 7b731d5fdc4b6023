//! The user's `Deref` and `Index`, and their mutable forms. Rust calls them where no token shows it, so in a
//! kernel that has any, each step of a place goes through a template of `prelude/indirection.cuh`.

use std::any::TypeId;
use std::marker::PhantomData;
use std::{ops, ptr};

use super::operators::{Deref, DerefMut, Index, IndexMut, Operator, spelling};
use super::samples::{bits, small_values};
use super::{Linker, Marked, Registered, Slot};
use crate::base::quiet::{attempt, expect_panics};
use crate::cxx::writer::{Writer, call, quoted};
use crate::link::types::{DeviceType, GpuType, Visibility};
use crate::model::Ty;

/// The impls of those traits that the linker has met so far.
#[derive(Default)]
pub(super) struct Indirections {
    /// Whether there is any.
    pub found: bool,
    derefs: Vec<Pointer>,
    /// Definitions whose declarations have been added. They wait because they may call a function that is being described.
    #[allow(clippy::type_complexity)]
    pending: Vec<Box<dyn FnOnce(&mut Linker)>>,
}

/// A derived type that has a `Deref`.
struct Pointer {
    id: TypeId,
    ty: Ty,
    /// The module that declares it, and its own fields.
    module: &'static str,
    fields: Vec<(&'static str, Visibility)>,
    target: (TypeId, Ty),
}

/// The mutable form of a `Deref` or an `Index`.
#[derive(Clone, Copy, Debug)]
pub enum Mutable {
    /// With its [`Marked::link_methods`].
    Marked(fn(&mut Linker)),
    /// There is none, or it only gives the place that the shared form gives.
    Plain,
    /// It may do anything else.
    Unmarked,
}

impl Linker {
    /// Declares a marked `Deref` or `Index` whose target is `T`.
    pub fn indirection<Op: Operator, L, R, T>(&mut self, mutable: Mutable)
    where
        L: Marked<Op, R> + DeviceType + ?Sized,
        R: DeviceType + ?Sized,
        T: DeviceType + ?Sized,
    {
        self.declare::<L, R, T>(Op::NAME, Some(L::link_methods));
        let operator = format!("{}Mut", Op::NAME);
        match mutable {
            Mutable::Marked(link) => self.declare::<L, R, T>(&operator, Some(link)),
            Mutable::Unmarked => self.declare::<L, R, T>(&operator, None),
            Mutable::Plain => {}
        }
        if Op::NAME == Index::NAME {
            self.frame().marked_index = Some((L::cuda_type(self), R::cuda_type(self)));
        }
    }

    /// Without `link` the impl is unmarked, and a kernel that calls it does not compile.
    fn declare<L: DeviceType + ?Sized, R: DeviceType + ?Sized, T: DeviceType + ?Sized>(
        &mut self,
        operator: &str,
        link: Option<fn(&mut Linker)>,
    ) {
        let (left, right, target) = (L::cuda_type(self), R::cuda_type(self), T::cuda_type(self));
        let method = operator.replace("Mut", "_mut").to_lowercase();
        let (parameters, arguments) = match operator.starts_with(Index::NAME) {
            true => (format!("Exactly<{left}>, Ref<{left}> a, {right} b"), "a, b"),
            false => (format!("Exactly<{left}>, Ref<{left}> a"), "a"),
        };
        let declaration = format!("GPU_FN Ref<{target}> user_{method}({parameters})");
        if !self.definitions.is_new(&declaration) {
            return;
        }
        self.indirections.found = true;
        if operator == Deref::NAME {
            let target = (T::referent(), target.clone());
            self.indirections.derefs.push(Pointer {
                id: typeid::of::<L>(),
                ty: left.clone(),
                module: "",
                fields: Vec::new(),
                target,
            });
        }
        let Some(link) = link else {
            self.views.has_unmarked_deref |= operator == Deref::NAME && self.views.contains(&left);
            // NVRTC shows a backtick as a question mark.
            let unmarked = spelling::<L, R>(operator).replace('`', "");
            let message = quoted(&format!("gpu-for: {unmarked} needs #[gpu_fn]"));
            return self.definitions.add(|out| {
                out.block(format_args!("template <class T = void> {declaration}"), |out| {
                    out.statement(call("static_assert", ["!same_type<T, void>", &message]));
                    out.returns("{}");
                });
            });
        };
        let mut declarations = vec![declaration];
        if operator.starts_with(Index::NAME) && self.views.contains(&left) {
            let apart = format!("Apart<{left}, F...>");
            declarations.push(format!(
                "template <class... F> GPU_FN Ref<{target}> user_{method}(Exactly<{apart}>, Ref<{apart}> a, {right} b)"
            ));
        }
        self.definitions.add(|out| declarations.iter().for_each(|it| out.statement(it)));
        self.indirections.pending.push(Box::new(move |linker| {
            link(linker);
            let function =
                linker.linked_method(&left, &method, &right).expect("the trait requires the method");
            for declaration in declarations {
                linker
                    .definitions
                    .add(|out| out.block(declaration, |out| out.returns(call(&function, [arguments]))));
            }
        }));
    }

    /// Declares the `Deref` of a derived type that has just been defined, if it has one.
    pub(super) fn find_deref(
        &mut self,
        id: TypeId,
        link: fn(&mut Self),
        module: &'static str,
        fields: Vec<(&'static str, Visibility)>,
    ) {
        Registered::find_impl(Deref::NAME, id, id).unwrap_or(link)(self);
        if let Some(pointer) = self.indirections.derefs.iter_mut().find(|it| it.id == id) {
            (pointer.module, pointer.fields) = (module, fields);
        }
    }

    /// The identity and the form of a type's `Deref::Target`.
    pub(super) fn deref_target(&self, id: TypeId) -> Option<(TypeId, Ty)> {
        self.indirections.derefs.iter().find(|it| it.id == id).map(|it| it.target.clone())
    }

    pub(super) fn define_indirections(&mut self) {
        while let Some(define) = self.indirections.pending.pop() {
            define(self);
        }
    }
}

impl Indirections {
    /// What must come before any step that goes through the prelude.
    pub fn declarations(&self) -> String {
        Writer::text(|out| self.derefs.iter().for_each(|it| out.statement(format_args!("struct {}", it.ty))))
    }

    /// The types with a `Deref` in which code in `module` finds no such field, so that Rust looks behind them.
    pub fn lacking(&self, field: &str, module: &str) -> impl Iterator<Item = &Ty> {
        let lacks = move |it: &&Pointer| {
            !it.fields.iter().any(|(name, visibility)| *name == field && visibility.admits(it.module, module))
        };
        self.derefs.iter().filter(lacks).map(|it| &it.ty)
    }
}

/// The levels of a derive's search for its type's `Deref`, by autoref specialisation.
#[allow(missing_docs)]
pub mod deref_levels {
    use super::*;

    pub trait MarkedDeref {
        fn link_deref(&self, linker: &mut Linker);
    }

    impl<T: Marked<Deref, T>> MarkedDeref for &&Slot<T> {
        fn link_deref(&self, linker: &mut Linker) {
            T::link(linker);
        }
    }

    pub trait UnmarkedDeref {
        fn link_deref(&self, linker: &mut Linker);
    }

    impl<T: DeviceType + ops::Deref<Target: DeviceType>> UnmarkedDeref for &Slot<T> {
        fn link_deref(&self, linker: &mut Linker) {
            linker.declare::<T, T, T::Target>(Deref::NAME, None);
        }
    }

    pub trait NoDeref {
        fn link_deref(&self, _: &mut Linker) {}
    }

    impl<T> NoDeref for Slot<T> {}
}

/// Looks for the mutable form of the impl of `Op<R>` for `L`, by autoref specialisation.
#[derive(Debug)]
pub struct MutableForm<Op, L: ?Sized, R: ?Sized>(PhantomData<(Op, *const L, *const R)>);

impl<Op, L: ?Sized, R: ?Sized> MutableForm<Op, L, R> {
    /// The probe.
    pub const NEW: Self = Self(PhantomData);
}

macro_rules! mutable_levels {
    ($($level:ident[$($generics:tt)*] for $probe:ty => $found:expr;)*) => {
        /// The levels of a [`MutableForm`].
        #[allow(missing_docs)]
        pub mod mutable_levels {
            use super::*;
            $(
                pub trait $level {
                    fn find(&self) -> Mutable;
                }

                impl<$($generics)*> $level for $probe {
                    fn find(&self) -> Mutable {
                        $found
                    }
                }
            )*
        }
    };
}

mutable_levels! {
    MarkedDerefMut[L: Marked<DerefMut, L>] for &&&MutableForm<Deref, L, L> => Mutable::Marked(L::link_methods);
    MarkedIndexMut[L: Marked<IndexMut, R> + ?Sized, R] for &&&MutableForm<Index, L, R> => Mutable::Marked(L::link_methods);
    SampledIndexMut[L: ops::IndexMut<R> + GpuType, R: GpuType] for &&MutableForm<Index, L, R> => sample_index_mut::<L, R>();
    UnmarkedDerefMut[L: ops::DerefMut] for &MutableForm<Deref, L, L> => Mutable::Unmarked;
    UnmarkedIndexMut[L: ops::IndexMut<R> + ?Sized, R] for &MutableForm<Index, L, R> => Mutable::Unmarked;
    NoMutableForm[Op, L: ?Sized, R: ?Sized] for MutableForm<Op, L, R> => Mutable::Plain;
}

fn sample_index_mut<L: ops::IndexMut<R> + GpuType, R: GpuType>() -> Mutable {
    let does_more = |mut value: L, index: R| {
        let (before, shared) = (bits(&value), attempt(|| ptr::from_ref(&value[index])));
        let mutable = attempt(|| ptr::from_mut(&mut value[index]).cast_const());
        shared.zip(mutable).is_some_and(|(a, b)| !ptr::eq(a, b) || bits(&value) != before)
    };
    let indices = small_values::<R>(24);
    let differs = expect_panics()
        && small_values::<L>(8).iter().any(|&value| indices.iter().any(|&it| does_more(value, it)));
    if differs { Mutable::Unmarked } else { Mutable::Plain }
}
