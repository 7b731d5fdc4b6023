//! Constants and statics, which the host evaluates and gives to the kernel.

use std::slice;
use std::sync::LazyLock;

use super::substitute::Replacement;
use super::{Linker, Trusted};
use crate::cxx::writer::list;
use crate::link::captures::{ByBuffer, ByValue, Through};
use crate::link::types::{Comparison, DeviceType, GpuType, Lazy, device_bytes};
use crate::model::{Primitive, Table, Ty};

/// A table up to this size is written in the source, where the compiler can fold its values. Larger ones are uploaded.
const SPELLED_BYTES: usize = 16 << 10;

/// A value that can be written as C++. `How` only keeps the impls apart, and rustc infers it.
#[diagnostic::on_unimplemented(
    message = "GPU code cannot use a constant of type `{Self}`",
    note = "it must be a `GpuType`, or a reference to one or to a slice of them",
    note = "a type of glam, half, nalgebra, num-complex or rand needs gpu-for's cargo feature of that name"
)]
pub trait Constant<How> {
    /// A C++ expression for it, which is an lvalue that lives as long as the kernel if `borrowed`.
    fn spell(&self, linker: &mut Linker, borrowed: bool) -> String;

    /// Its type and value, if it is an integer.
    fn integer(&self) -> Option<(Primitive, i128)> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<T: GpuType> Constant<ByValue> for T {
    fn spell(&self, linker: &mut Linker, borrowed: bool) -> String {
        match T::LAYOUT.primitive.filter(|_| !borrowed) {
            Some(primitive) => primitive.literal(&device_bytes(slice::from_ref(self))),
            None => format!("(*{})", linker.table(slice::from_ref(self))),
        }
    }

    fn integer(&self) -> Option<(Primitive, i128)> {
        T::LAYOUT.primitive.and_then(|primitive| {
            Some((primitive, primitive.integer_value(&device_bytes(slice::from_ref(self)))?))
        })
    }
}

#[diagnostic::do_not_recommend]
impl<T: GpuType> Constant<ByBuffer> for [T] {
    fn spell(&self, linker: &mut Linker, _: bool) -> String {
        format!("{}{{{}, usize({})}}", Self::cuda_type(linker), linker.table(self), self.len())
    }
}

#[diagnostic::do_not_recommend]
impl Constant<ByBuffer> for str {
    fn spell(&self, linker: &mut Linker, _: bool) -> String {
        format!("Str{{(Utf8*){}, usize({})}}", linker.table(self.as_bytes()), self.len())
    }
}

#[diagnostic::do_not_recommend]
impl<How, C: Constant<How> + ?Sized> Constant<Through<How>> for &C {
    fn spell(&self, linker: &mut Linker, _: bool) -> String {
        format!("borrow({})", C::spell(self, linker, true))
    }
}

impl<T: GpuType> Lazy for T {
    type OnDevice = &'static T;

    fn spell_lazy(&self, linker: &mut Linker) -> String {
        format!("borrow({})", linker.constant(self))
    }
}

macro_rules! lazy_slices {
    ($($owner:ty),*) => {$(
        impl<T: GpuType> Lazy for $owner {
            type OnDevice = &'static &'static [T];

            fn spell_lazy(&self, linker: &mut Linker) -> String {
                format!("borrow(borrow({}))", self[..].spell(linker, true))
            }
        }
    )*};
}
lazy_slices!(Vec<T>, Box<[T]>);

#[diagnostic::do_not_recommend]
impl<C: Lazy, F: FnOnce() -> C> Constant<Through<ByValue>> for LazyLock<C, F> {
    fn spell(&self, linker: &mut Linker, _: bool) -> String {
        C::spell_lazy(self, linker)
    }
}

impl Linker {
    /// Says what a constant's placeholder stands for.
    pub fn named_constant<How, C: Constant<How>>(&mut self, placeholder: &str, value: &C, borrowed: bool) {
        let text = value.spell(self, borrowed);
        let replacement = match value.integer() {
            Some((primitive, value)) => Replacement::Integer { text, primitive, value },
            None => Replacement::Text(text),
        };
        self.frame().placeholders.insert(placeholder.into(), replacement);
    }

    /// Defines a constant that lives as long as the kernel, and returns a C++ lvalue for it.
    pub(crate) fn constant<T: GpuType>(&mut self, value: &T) -> String {
        value.spell(self, true)
    }

    /// Defines the values, and returns a pointer to the first.
    fn table<T: GpuType>(&mut self, values: &[T]) -> String {
        let (ty, align, bytes) = (T::cuda_type(self), T::LAYOUT.align, device_bytes(values));
        let name = match bytes.len() <= SPELLED_BYTES {
            true => self.spelled_table(&ty, align, &bytes),
            false => self.uploaded_table(&ty, align, bytes),
        };
        format!("({ty}*){name}")
    }

    fn uploaded_table(&mut self, ty: &Ty, align: usize, bytes: Vec<u8>) -> String {
        if let Some(known) = self.tables.iter().find(|known| known.align >= align && known.bytes == bytes) {
            return known.name.clone();
        }
        let name = self.definitions.unique_name("gpu_for_table");
        self.definitions.add(|out| {
            out.comment(format_args!("{ty}, which the host uploads."));
            out.line(format_args!(
                "extern \"C\" {{ alignas({align}) __device__ unsigned char {name}[{}]; }}",
                bytes.len()
            ));
        });
        self.tables.push(Table { name: name.clone(), align, bytes });
        name
    }

    /// Writes the bytes as words of their own alignment.
    fn spelled_table(&mut self, ty: &Ty, align: usize, bytes: &[u8]) -> String {
        let (word, width) = match align {
            1 => ("unsigned char", 1),
            2 => ("unsigned short", 2),
            4 => ("unsigned", 4),
            _ => ("unsigned long long", 8),
        };
        let spell = |word: &[u8]| {
            format!("{:#x}", word.iter().rev().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte)))
        };
        let mut words = Vec::from_iter(bytes.chunks(width).map(spell));
        // C++ has no empty arrays.
        words.resize(words.len().max(1), "0".into());

        self.definitions.shared(format!("{ty} {}", list(&words)), "constant", |out, name| {
            out.comment(ty);
            out.definition(
                format_args!("alignas({align}) static __device__ const {word} {name}[] ="),
                |out| {
                    words.chunks(8).for_each(|row| out.line(format_args!("{},", list(row))));
                },
            );
        })
    }
}

impl Trusted<'_> {
    /// As [`Linker::named_constant`], for one that a pattern compares with. A variant without fields needs no
    /// `PartialEq`, and is given by its name as a C++ string literal.
    pub fn pattern_constant<How, C: Constant<How> + DeviceType>(
        &mut self,
        placeholder: &str,
        value: &C,
        unit_variant: Option<&str>,
    ) {
        if let Some(name) = unit_variant {
            self.frame()
                .placeholders
                .insert(placeholder.into(), Replacement::Text(format!("UnitVariant<{name}>{{}}")));
            return;
        }
        C::link_comparison(self, Comparison::PartialEq);
        self.named_constant(placeholder, value, false);
    }
}

impl Primitive {
    /// A C++ expression for the value in these bytes.
    fn literal(self, bytes: &[u8]) -> String {
        let bits = bytes.iter().rev().fold(0u128, |bits, &byte| bits << 8 | u128::from(byte));
        let (high, low) = ((bits >> 64) as u64, bits as u64);
        // Rust prints the shortest digits that read back as the same `f64`, and every `f32` is one.
        let float = if self == Self::F32 { f32::from_bits(low as u32).into() } else { f64::from_bits(low) };
        let argument = match (self, self.integer_value(bytes).map(i32::try_from)) {
            (Self::Bool, _) => return (bits != 0).to_string(),
            (Self::Char, _) => return format!("Char{{{bits}}}"),
            (Self::F32 | Self::F64, _) if float.is_finite() => format!("{float:?}"),
            (Self::F32, _) => format!("__uint_as_float({low:#x}u)"),
            (Self::F64, _) => format!("__longlong_as_double({low:#x}ull)"),
            (_, Some(Ok(small))) => small.to_string(),
            _ if high == 0 => format!("{low:#x}ull"),
            _ => format!("wide_literal({high:#x}ull, {low:#x}ull)"),
        };
        format!("{}({argument})", self.cuda_name())
    }
}
