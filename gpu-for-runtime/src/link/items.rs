//! Functions and constructors that the tokens cannot tell from each other, or from other values.
//! They are found by their types.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;

use super::substitute::Replacement;
use super::{
    Call, Callee, Constant, FunctionSource, Linker, OwnSource, ReadsSelf, Registered, Slot, Source, Text,
};
use crate::cxx::writer::{Writer, quoted};
use crate::link::types::DeviceType;
use crate::model::Ty;

/// The source of the function or constructor `F`, which makes an `R` of `N` arguments.
#[derive(Debug)]
pub struct Item<F, R, const N: usize>(PhantomData<(F, R)>);

impl<F, R, const N: usize> Call<Item<F, R, N>, R> {
    /// Wraps the host's result.
    #[inline(always)]
    pub fn of_item(_item: F, result: R) -> Self {
        Self::new(result)
    }
}

impl<F, R: DeviceType, const N: usize> OwnSource for Item<F, R, N> {
    type Receives = ReadsSelf;

    fn link(linker: &mut Linker) -> Callee {
        let result = R::cuda_type(linker);
        linker.item(typeid::of::<F>(), [type_name::<F>(), type_name::<R>()], &result, N)
    }
}

impl<F, R: DeviceType, const N: usize, Named> FunctionSource<Named> for Item<F, R, N> {
    fn function() -> TypeId {
        typeid::of::<F>()
    }
}

impl<F> Slot<F> {
    /// The source of a call of `F`.
    pub fn item<R, const N: usize>(self, _result: Slot<R>) -> Slot<Item<F, R, N>> {
        Slot::NEW
    }
}

/// `a::Pair<b::T>::Left` as `a::Pair::Left`.
fn without_generics(path: &str) -> String {
    let mut depth = 0;
    let is_outside = |&c: &char| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0 && c != '>'
    };
    path.replace("->", "").chars().filter(is_outside).collect()
}

impl Linker {
    /// `names` are those of the item and of its result. Stable Rust has no other way to tell a constructor.
    fn item(&mut self, identity: TypeId, names: [&str; 2], result: &Ty, arity: usize) -> Callee {
        if let Some(link) = Registered::find_function(identity) {
            return link(self);
        }
        let [path, made] = names.map(without_generics);
        // Only some versions of rustc mark a constructor, so the result's shape decides.
        let path = path.trim_end_matches("::{{constructor}}");
        let (owner, last) = path.rsplit_once("::").unwrap_or_default();
        let is_variant =
            |variant: &super::Variant| variant.quoted_name == quoted(last) && variant.fields.len() == arity;
        let constructs = match self.shapes.get(result) {
            Some(shape) if shape.is_enum => owner == made && shape.variants.iter().any(is_variant),
            Some(shape) => path == made && shape.variants[0].fields.iter().all(|it| it.name.starts_with('_')),
            None if self.views.contains(result) => path == made,
            None => {
                path == made && path.starts_with("core::")
                    || owner == made && ["Some", "Ok", "Err"].contains(&last)
            }
        };
        if constructs {
            return self.constructor(result, last, arity);
        }
        self.refuse(match last {
            "{{closure}}" => {
                "a closure from outside the loop needs `gpu_closure!`, and is called as `f.call(x)`".into()
            }
            _ => format!(
                "`{}` needs #[gpu_fn], and no type parameters, to be used like this; \
                 give it a lower-case name and call it, as in `|x| helper(x)`",
                names[0]
            ),
        });
        Callee::default()
    }

    fn constructor(&mut self, ty: &Ty, variant: &str, arity: usize) -> Callee {
        let write = |out: &mut Writer, name: &str| {
            let variant = quoted(variant);
            out.function(
                format_args!("GPU_FN {ty} {name}"),
                (0..arity).map(|k| format!("auto a{k}")),
                |out| {
                    out.statement(format_args!("auto made = blank<{ty}, {variant}>()"));
                    (0..arity).for_each(|k| out.statement(format_args!("as<{variant}>(made)._{k} = a{k}")));
                    out.returns("made");
                },
            );
        };
        Callee::plain(self.definitions.shared(format!("{ty}::{variant}"), &format!("fn_{variant}"), write))
    }

    /// Says what a path stands for that may name a method, in which case `twin` is that method's.
    pub fn associated_value<How, V, T: TwinOf<V, How>>(
        &mut self,
        placeholder: &str,
        value: &V,
        _twin: T,
        borrowed: bool,
    ) {
        T::link(value, placeholder, borrowed, self);
    }

    /// A C++ function object for a source.
    fn function_object<S: Source>(&mut self, call: &'static str) -> String {
        let callee = S::link(self);
        let hazard = if callee.takes_line { super::Hazard::Any } else { super::Hazard::None };
        // The text gives the receiver and the line of a panic their usual treatment.
        self.open.push(super::Frame::default());
        self.frame().placeholders.insert("callee".into(), Replacement::Call(callee));
        let text = Text {
            name: "by_name",
            module: "",
            prints: false,
            hazard,
            safe_operators: &[],
            facilities: &[],
            template: call,
        };
        self.add_function(text);
        let name = self.open.pop().expect("it was pushed above").name;
        format!("[](auto... arguments) {{ return {name}(arguments...); }}")
    }
}

/// Stands for the twin of an associated item that is not a marked method.
#[derive(Debug)]
pub struct NoTwin;

/// The twin of the associated item `V`. `How` only keeps the impls apart.
pub trait TwinOf<V, How> {
    /// Says what the item's placeholder stands for.
    fn link(value: &V, placeholder: &str, borrowed: bool, linker: &mut Linker);
}

#[diagnostic::do_not_recommend]
impl<How, V: Constant<How>> TwinOf<V, How> for NoTwin {
    fn link(value: &V, placeholder: &str, borrowed: bool, linker: &mut Linker) {
        linker.named_constant(placeholder, value, borrowed);
    }
}

/// The `How` of a function with these arguments.
#[derive(Debug)]
pub struct ByName<Arguments, R>(PhantomData<(Arguments, R)>);

macro_rules! arities {
    ($($arity:literal ($($first:ident $(, $ty:ident)*)?))*) => {$(
        arities!(@impls $arity ($($first $(, $ty)*)?) concat!(
            "\nGPU_FN auto $by_name(", $("auto ", stringify!($first), $(", auto ", stringify!($ty),)*)? ") { return $callee«",
            $(stringify!($first), $("¦ ", stringify!($ty),)*)? "»; }\n"
        ));
    )*};
    (@impls $arity:literal ($($ty:ident),*) $call:expr) => {
        impl<$($ty,)* R, S: Source, V, T> TwinOf<V, ByName<($($ty,)*), Call<S, R>>> for T
        where
            V: FnOnce($($ty),*) -> R,
            T: FnOnce($($ty),*) -> Call<S, R>,
        {
            fn link(_: &V, placeholder: &str, _: bool, linker: &mut Linker) {
                let object = linker.function_object::<S>($call);
                linker.frame().placeholders.insert(placeholder.into(), Replacement::Text(object));
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($ty,)* R: DeviceType, V: Fn($($ty),*) -> R + Copy + Sync> Named<($($ty,)*), R> for V {
            fn object(linker: &mut Linker) -> String {
                linker.function_object::<Item<V, R, $arity>>($call)
            }
        }
    };
}

arities! {
    0 () 1 (A) 2 (A, B) 3 (A, B, C) 4 (A, B, C, D) 5 (A, B, C, D, E) 6 (A, B, C, D, E, F)
    7 (A, B, C, D, E, F, G) 8 (A, B, C, D, E, F, G, H)
}

/// A function or constructor, as a value.
pub trait Named<Arguments, R>: Copy + Sync {
    /// A C++ function object for it.
    fn object(linker: &mut Linker) -> String;
}

#[diagnostic::do_not_recommend]
impl<Arguments, R, V: Named<Arguments, R>> Constant<ByName<Arguments, R>> for V {
    fn spell(&self, linker: &mut Linker, _: bool) -> String {
        V::object(linker)
    }
}
