//! Lays out the image of an array whose items hold arrays, as C++ lays out the same types.

use std::any::TypeId;
use std::collections::HashMap;

use super::Mentions;
use crate::link::types::{Anatomy, Holding, Kind};
use crate::model::leaves::{Contents, PackedField, PackedForm, Packing};
use crate::model::{Element, Layout, StrideShape};

const ADDRESS: usize = size_of::<u64>();

/// Makes the [`Packing`] of one array.
pub(in crate::link) struct Packer<'a> {
    mentions: &'a Mentions,
    is_written: bool,
    moves_references: bool,
    forms: Vec<PackedForm>,
    known: HashMap<TypeId, usize>,
    /// Whether CPU threads can reach every value without a reference, and share it.
    tearable: bool,
    obstacle: Option<String>,
}

impl<'a> Packer<'a> {
    /// The packing, and whatever keeps a GPU from using it.
    pub fn pack(
        item: Anatomy,
        mentions: &'a Mentions,
        is_written: bool,
        moves_references: bool,
    ) -> (Packing, Option<String>) {
        let (forms, known) = Default::default();
        let mut packer =
            Self { mentions, is_written, moves_references, forms, known, tearable: true, obstacle: None };
        packer.form(item);
        packer.require_crossing(item);
        let Self { forms, tearable, obstacle, .. } = packer;
        let layout = Layout { tearable, ..Layout::converted(forms[0].size, forms[0].align) };
        let has_atomics = forms.iter().any(|it| matches!(it.contents, Contents::Value(it) if it.has_atomics));
        let element = Element { has_atomics, ..Element::of_image(layout.size, layout) };
        (Packing { forms, element, returns_only_atomics: has_atomics && !is_written }, obstacle)
    }

    fn form(&mut self, anatomy: Anatomy) -> usize {
        if let Some(&known) = self.known.get(&anatomy.id) {
            return known;
        }
        let (position, (size, align)) = (self.forms.len(), self.layout(anatomy));
        self.known.insert(anatomy.id, position);
        self.forms.push(PackedForm { size, align, host_size: anatomy.host_size, contents: Contents::Absent });
        self.forms[position].contents = self.contents(anatomy);
        position
    }

    fn contents(&mut self, anatomy: Anatomy) -> Contents {
        self.tearable &=
            !matches!(anatomy.kind, Kind::Pointer { .. } | Kind::Optional { .. } | Kind::Array { .. });
        match anatomy.kind {
            Kind::Host | Kind::Own { .. } => Contents::Absent,
            Kind::Value { element, .. } => {
                self.tearable &= element.layout.tearable;
                if self.is_written && !element.comes_back {
                    self.object(format!("a `{}` can only be read", anatomy.name));
                }
                Contents::Value(element)
            }
            Kind::Elements { item, locate, holding, .. } => {
                self.check_holding(anatomy, holding);
                Contents::Elements { item: self.crossing(item()), locate, writable: holding.is_writable() }
            }
            Kind::Pointer { target, follow, holding } => {
                self.check_holding(anatomy, holding);
                let (target, inline) = (self.crossing(target()), is_slice(target()));
                Contents::Pointer { target, follow, writable: holding.is_writable(), inline }
            }
            Kind::Optional { value, open } => {
                self.check_holding(anatomy, Holding::Borrows);
                Contents::Optional { value: self.crossing(value()), open }
            }
            Kind::Array { item, len } => {
                let (form, host_size, (size, _)) =
                    (self.crossing(item()), item().host_size, self.layout(item()));
                let element =
                    |k| PackedField { form, host_offset: k * host_size, offset: k * size, is_reached: true };
                Contents::Fields((0..len).map(element).collect())
            }
            Kind::Struct(structure) => {
                let (structure, mut end, mut fields) = (structure(), 0usize, Vec::new());
                for (name, &(host_offset, field)) in structure.shape.fields.iter().zip(&structure.fields) {
                    let is_named = self.mentions.names(name.cuda_name);
                    // A field with no type may have the name of another type's. NVRTC objects if it is the one.
                    let Some(_) = field.cuda_type else { continue };
                    if is_named {
                        self.require_crossing(field);
                    }
                    let (size, align) = self.layout(field);
                    let offset = end.next_multiple_of(align);
                    // Values always cross, since a copy of the struct would take them along.
                    let is_reached = is_named || matches!(field.kind, Kind::Value { .. });
                    fields.push(PackedField { form: self.form(field), host_offset, offset, is_reached });
                    end = offset + size;
                }
                Contents::Fields(fields)
            }
        }
    }

    fn crossing(&mut self, anatomy: Anatomy) -> usize {
        self.require_crossing(anatomy);
        self.form(anatomy)
    }

    fn require_crossing(&mut self, anatomy: Anatomy) {
        if let Kind::Host | Kind::Own { .. } = anatomy.kind {
            self.object(format!(
                "a `{}` cannot cross to the device inside an array; use a `Vec` there",
                anatomy.name
            ));
        }
    }

    /// Only values come back, so the loop must have no way to change where anything points.
    fn check_holding(&mut self, anatomy: Anatomy, holding: Holding) {
        let can_change =
            holding == Holding::Borrows || holding == Holding::BorrowsMutably && self.moves_references;
        if self.is_written && can_change {
            self.object(format!(
                "the loop could replace a `{}` in it, and only values come back",
                anatomy.name
            ));
        }
    }

    fn object(&mut self, reason: String) {
        self.obstacle.get_or_insert(reason);
    }

    /// The size and the alignment.
    fn layout(&mut self, anatomy: Anatomy) -> (usize, usize) {
        match anatomy.kind {
            Kind::Value { element, .. } => (element.layout.size, element.layout.align),
            Kind::Own { axes: Some(_), .. } => (2 * ADDRESS + StrideShape::WORDS * ADDRESS, ADDRESS),
            Kind::Elements { .. } | Kind::Own { .. } => (2 * ADDRESS, ADDRESS),
            Kind::Host if anatomy.id == typeid::of::<&str>() => (2 * ADDRESS, ADDRESS),
            Kind::Host => {
                self.object(format!("a `{}` cannot lie inside an array", anatomy.name));
                (1, 1)
            }
            Kind::Pointer { target, .. } => (if is_slice(target()) { 2 * ADDRESS } else { ADDRESS }, ADDRESS),
            Kind::Optional { value, .. } => {
                let (size, align) = self.layout(value());
                (align + size, align)
            }
            Kind::Array { item, len } => {
                let (size, align) = self.layout(item());
                (size * len.max(1), align)
            }
            Kind::Struct(structure) => {
                let fields = structure().fields.into_iter().filter(|(_, field)| field.cuda_type.is_some());
                let (end, align) = fields.fold((0usize, 1), |(end, most), (_, field)| {
                    let (size, align) = self.layout(field);
                    (end.next_multiple_of(align) + size, align.max(most))
                });
                (end.max(1).next_multiple_of(align), align)
            }
        }
    }
}

/// Whether the device has the type as a `Slice`, so that a reference to it is a copy of that.
fn is_slice(anatomy: Anatomy) -> bool {
    matches!(anatomy.kind, Kind::Elements { is_pointer: false, .. } | Kind::Own { axes: None, .. })
}
