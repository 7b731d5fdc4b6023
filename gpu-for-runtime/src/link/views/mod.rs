//! Structs with `#[derive(GpuView)]`, and arrays that hold arrays.
//!
//! On the device such a struct is a C++ struct of values, slices and references. A captured one is never sent as it
//! is: the [`Tree`] finds the *leaves* that the loop reaches, each is an argument of its own, and the kernel puts them
//! together again.

mod mentions;
mod packing;
mod tree;

use std::any::{TypeId, type_name};
use std::collections::HashMap;
use std::mem::needs_drop;

pub(super) use self::mentions::Mentions;
pub(super) use self::packing::Packer;
pub(super) use self::tree::{NodeId, Tree};
use super::types::{Comparison, GpuView, Structure, ViewShape};
use super::{Linker, Registered};
use crate::cxx::writer::{Writer, list};
use crate::model::Ty;

/// The view structs that have been defined.
#[derive(Default)]
pub(crate) struct Views {
    shapes: HashMap<Ty, &'static ViewShape>,
    /// Those that have a destructor, which the device would not run.
    dropped: Vec<(Ty, &'static str)>,
    /// Whether a call may move a reference out of its place.
    pub moves_references: bool,
    /// Whether one has a `Deref` that is not marked, which only the CPU can call.
    pub has_unmarked_deref: bool,
}

impl Views {
    pub fn contains(&self, ty: &Ty) -> bool {
        self.shapes.contains_key(ty)
    }

    /// Whether a value of the type has one of them in itself.
    pub fn lie_in(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Tuple(parts) => parts.iter().any(|part| self.lie_in(part)),
            Ty::Array(item, _) | Ty::Option(item) => self.lie_in(item),
            _ => self.contains(ty),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    /// Why a GPU cannot run this text, if it builds a struct that has a destructor.
    pub(super) fn refusal(&self, text: &str) -> Option<String> {
        let (_, name) = self.dropped.iter().find(|(ty, _)| text.contains(&format!("blank<{ty},")))?;
        Some(format!("it builds a `{name}`, which must be dropped; build it before the loop"))
    }
}

impl Linker {
    /// The form of a view struct, which is defined the first time.
    pub fn view_type<T: GpuView>(&mut self) -> Ty {
        let id = typeid::of::<T>();
        if let Some(known) = self.types.get(&id) {
            return known.clone();
        }
        let structure = T::view_structure();
        let ty = self.define_view(id, &structure);
        self.views.dropped.extend(needs_drop::<T>().then(|| (ty.clone(), type_name::<T>())));
        let ViewShape { module, fields, .. } = structure.shape;
        self.find_deref(
            id,
            T::link_deref,
            module,
            fields.iter().map(|it| (it.cuda_name, it.visibility)).collect(),
        );
        ty
    }

    /// Readies the device to compare view structs. No sample of one can show that an impl is the derived one.
    pub fn view_comparison<T: GpuView>(&mut self, how: Comparison) {
        match Registered::find_impl(&format!("{how:?}"), typeid::of::<T>(), typeid::of::<T>()) {
            Some(link) => link(self),
            None => self.refuse(format!(
                "it compares values of `{}`; compare their fields, or write the `{how:?}` impl with #[gpu_fn]",
                type_name::<T>()
            )),
        }
    }

    fn define_view(&mut self, id: TypeId, Structure { shape, fields, .. }: &Structure) -> Ty {
        let name = self.definitions.unique_name(shape.name);
        let ty = Ty::Defined(name.clone());
        // Its own name comes first, since it may hold an array of itself.
        self.definitions.add(|out| out.statement(format_args!("struct {name}")));
        self.types.insert(id, ty.clone());
        self.views.shapes.insert(ty.clone(), shape);
        let (mut members, mut on_host) = (Vec::new(), Vec::new());
        for (field, (_, anatomy)) in shape.fields.iter().zip(fields) {
            match anatomy.cuda_type {
                Some(cuda_type) => members.push((cuda_type(self), field.cuda_name)),
                None => on_host.push(field.cuda_name),
            }
        }
        let common = |out: &mut Writer, name: &str| {
            on_host
                .iter()
                .for_each(|field| out.statement(format_args!("static constexpr OnHost {field}{{}}")));
            out.line(format_args!("GPU_FOR_VIEW_TYPE({name})"));
        };
        self.definitions.add(|out| {
            out.definition(format_args!("struct {name}"), |out| {
                members.iter().for_each(|(ty, field)| out.statement(format_args!("{ty} {field}")));
                common(out, &name);
            });
            let each = |spell: fn(usize) -> String| (0..members.len()).map(spell);
            let (parameters, arguments) =
                (list(each(|k| format!("class F{k}"))), list(each(|k| format!("F{k}"))));
            let head = match members.len() {
                0 => format!("template <> struct Apart<{name}>"),
                _ => format!("template <{parameters}> struct Apart<{name}, {arguments}>"),
            };
            out.definition(head, |out| {
                (0..).zip(&members).for_each(|(k, (_, field))| out.statement(format_args!("F{k}& {field}")));
                common(out, "Apart");
            });
        });
        ty
    }
}
