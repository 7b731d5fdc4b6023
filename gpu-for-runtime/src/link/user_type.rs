//! The C++ definitions of derived structs and enums.

use std::cmp::Ordering;
use std::fmt::Display;

use super::{HostComparisons, Linker};
use crate::cxx::prelude::SMALL_VALUE_BYTES;
use crate::cxx::writer::Writer;
use crate::link::types::{Comparison, GpuType, Visibility};
use crate::model::{Layout, Ty};

/// A type with `#[derive(GpuType)]`.
///
/// The linker trusts it. Only whoever implements [`GpuType`] for a type can implement it, so that promise covers it.
pub trait UserType: GpuType {
    /// Its fields.
    const SHAPE: Shape;

    /// The comparisons that it has on the host, as far as the derive can see them.
    fn host_comparisons() -> HostComparisons<Self>;

    /// Declares its `Deref`, if the derive can see one.
    fn link_deref(linker: &mut Linker);

    /// What a derived comparison answers.
    fn order_by_fields(&self, other: &Self, how: Comparison) -> Option<Ordering>;
}

/// A struct or an enum.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// As the user spelled it.
    pub name: &'static str,
    /// The path of the module that declares it.
    pub module: &'static str,
    /// If not, there is one variant.
    pub is_enum: bool,
    /// In the order of their declaration.
    pub variants: &'static [Variant],
    /// Their positions, in the order of their quoted names.
    pub by_name: &'static [usize],
}

/// One variant.
#[derive(Debug)]
pub struct Variant {
    /// Its name, as a C++ string literal.
    pub quoted_name: &'static str,
    /// What `as` gives.
    pub discriminant: i128,
    /// In the order of their declaration.
    pub fields: &'static [Part],
}

/// One field.
#[derive(Debug)]
pub struct Part {
    pub(super) name: &'static str,
    cuda_type: fn(&mut Linker) -> Ty,
    is_phantom: bool,
    visibility: Visibility,
    pub(super) link_comparison: fn(&mut Linker, Comparison),
}

impl Part {
    /// A field of type `T`, with this name in C++.
    pub const fn of<T: GpuType>(name: &'static str) -> Self {
        let (cuda_type, link_comparison) = (T::cuda_type, T::link_comparison);
        Self { name, cuda_type, is_phantom: T::IS_PHANTOM, visibility: Visibility::Public, link_comparison }
    }

    /// The same, with this visibility.
    pub const fn visible(self, visibility: Visibility) -> Self {
        Self { visibility, ..self }
    }
}

impl Linker {
    /// The form of a derived type, which is defined the first time.
    pub fn user_type<T: UserType>(&mut self) -> Ty {
        let is_new = !self.types.contains_key(&std::any::TypeId::of::<T>());
        let ty =
            self.named_type::<T>(|linker| linker.define_shape(&T::SHAPE, T::LAYOUT.size, T::LAYOUT.align));
        if is_new {
            let fields = T::SHAPE.variants.iter().flat_map(|it| it.fields).filter(|_| !T::SHAPE.is_enum);
            let fields = fields.map(|it| (it.name, it.visibility)).collect();
            self.find_deref(std::any::TypeId::of::<T>(), T::link_deref, T::SHAPE.module, fields);
            self.cloning.watch::<T>();
        }
        ty
    }

    fn define_shape(&mut self, shape: &Shape, size: usize, align: usize) -> Ty {
        let mut declare = |part: &Part| {
            let field = format!("{} {}", (part.cuda_type)(self), part.name);
            if part.is_phantom && !shape.is_enum { format!("static constexpr {field}{{}}") } else { field }
        };
        let fields: Vec<Vec<String>> =
            shape.variants.iter().map(|it| it.fields.iter().map(&mut declare).collect()).collect();
        let name = self.definitions.unique_name(shape.name);
        self.definitions.add(|out| {
            out.definition(format_args!("struct alignas({align}) {name}"), |out| {
                match shape.is_enum {
                    true => write_enum(out, shape.variants, &fields),
                    false => fields[0].iter().for_each(|field| out.statement(field)),
                }
                // A union cannot copy a large array by itself.
                if shape.is_enum && size > SMALL_VALUE_BYTES {
                    out.line(format_args!("GPU_FOR_LARGE({name})"));
                }
                out.line(format_args!("GPU_FOR_USER_TYPE({name})"));
            });
            out.statement(format_args!("static_assert(sizeof({name}) == {size})"));
        });
        let ty = Ty::Defined(name);
        self.shapes.insert(ty.clone(), *shape);
        self.sizes.insert(ty.clone(), size);
        ty
    }
}

/// The members of an enum: a tag, and a union of the variants that have fields.
fn write_enum(out: &mut Writer, variants: &[Variant], fields: &[Vec<String>]) {
    out.block("static constexpr int tag_of(Name name)", |out| {
        let tags = variants.iter().enumerate();
        write_switch(
            out,
            "name.hash",
            tags.map(|(k, it)| (format!("Name({}).hash", it.quoted_name), k)),
            "-1",
        );
    });
    out.statement(if Layout::tag_size(variants.len()) == 1 { "unsigned char tag" } else { "unsigned tag" });
    let carrying = Vec::from_iter((0..fields.len()).filter(|&k| !fields[k].is_empty()));
    for &k in &carrying {
        out.definition(format_args!("struct V{k}"), |out| fields[k].iter().for_each(|it| out.statement(it)));
    }
    if !carrying.is_empty() {
        out.definition("union", |out| carrying.iter().for_each(|k| out.statement(format_args!("V{k} v{k}"))));
    }
    out.block("template <int Tag> GPU_FN auto& fields()", |out| {
        if carrying.is_empty() {
            return out.returns("*this");
        }
        // No `else` joins these, since it would nest.
        for (k, own) in fields.iter().enumerate() {
            let place = if own.is_empty() { "*this".into() } else { format!("v{k}") };
            out.statement(format_args!("if constexpr (Tag == {k}) return {place}"));
        }
    });

    let moved = variants.iter().zip(0..).filter(|(it, position)| it.discriminant != *position);
    let spell = |value: i128| match i64::try_from(value) {
        Ok(small) if small > i64::MIN => format!("i128({small})"),
        _ => format!("i128(wide_literal({:#x}ull, {:#x}ull))", (value >> 64) as u64, value as u64),
    };
    let values = moved.map(|(it, position)| (position, spell(it.discriminant)));
    out.block("GPU_FN i128 discriminant() const", |out| write_switch(out, "tag", values, "i128(tag)"));
}

/// Returns the value of a case. A chain of conditions would nest as deeply as the enum is long.
fn write_switch(
    out: &mut Writer,
    subject: &str,
    cases: impl Iterator<Item = (impl Display, impl Display)>,
    otherwise: &str,
) {
    let mut cases = cases.peekable();
    if cases.peek().is_some() {
        out.block(format_args!("switch ({subject})"), |out| {
            cases.for_each(|(case, value)| out.statement(format_args!("case {case}: return {value}")));
        });
    }
    out.returns(otherwise);
}
