//! The C++ struct of a foreign type.

use std::rc::Rc;

use super::Request;
use crate::cxx::writer::{Writer, braced, quoted};
use crate::link::Linker;
use crate::model::Ty;

/// A foreign type as the device has it: a struct of *parts* that all have one type.
#[derive(Clone, Debug)]
pub struct Outline {
    /// With the next three, it tells the type from all others.
    pub name: &'static str,
    /// The type of each field.
    pub part: Ty,
    /// Their names.
    pub fields: Vec<String>,
    /// How many parts make a column, for an index that is a pair.
    pub rows: usize,
    /// The host's.
    pub align: usize,
    /// The panic of a bad index, if the type can be indexed.
    pub index_error: Option<&'static str>,
    /// Whether the fields of its first part count as its own too.
    pub derefs_to_part: bool,
    /// As [`Layout::lanes`](crate::model::Layout::lanes).
    pub sums_by_lanes: bool,
    /// What `Debug` gives, if that is always the same.
    pub debug: Option<&'static str>,
    /// The binding's table of operators, conversions and methods.
    pub answer: fn(&mut Request<'_>),
}

impl Linker {
    /// The form of a foreign type, which is defined the first time.
    pub(crate) fn foreign_type(&mut self, outline: Outline) -> Ty {
        let Outline { name, part, fields, rows, .. } = &outline;
        let inner = self.outline(part).filter(|_| outline.derefs_to_part);
        let lanes = self.lanes_of(part).filter(|_| outline.sums_by_lanes);
        let lanes =
            lanes.and_then(|of_part| Some((of_part.first()?.1.clone(), of_part.len() * fields.len())));
        let key = format!("{name} {part} {} {rows}", fields.len());
        let ty = Ty::Defined(self.definitions.shared(key, name, |out, name| {
            out.definition(format_args!("struct alignas({}) {name}", outline.align), |out| {
                outline.write_members(out, lanes);
                match inner {
                    Some(inner) => outline.write_proxy(out, name, &inner),
                    None => out.line(format_args!("GPU_FOR_USER_TYPE({name})")),
                }
            });
        }));
        self.foreigners.outlines.entry(ty.clone()).or_insert_with(|| Rc::new(outline));
        ty
    }

    /// The primitives that a value consists of, in order, each with the C++ that leads to it.
    pub(crate) fn lanes_of(&self, ty: &Ty) -> Option<Vec<(String, Ty)>> {
        let members: Vec<(String, Ty)> = match ty {
            Ty::Primitive(_) => return Some(vec![(String::new(), ty.clone())]),
            Ty::Tuple(parts) => {
                parts.iter().enumerate().map(|(k, it)| (format!("._{k}"), it.clone())).collect()
            }
            Ty::Array(item, len) => (0..*len).map(|k| (format!(".items[{k}]"), (**item).clone())).collect(),
            _ => {
                let outline = self.outline(ty).filter(|it| it.sums_by_lanes || it.index_error.is_some())?;
                outline.fields.iter().map(|field| (format!(".{field}"), outline.part.clone())).collect()
            }
        };
        let mut lanes = Vec::new();
        for (member, ty) in members {
            lanes.extend(self.lanes_of(&ty)?.into_iter().map(|(path, lane)| (member.clone() + &path, lane)));
        }
        Some(lanes)
    }
}

impl Outline {
    fn write_members(&self, out: &mut Writer, lanes: Option<(Ty, usize)>) {
        let Self { part, fields, rows, .. } = self;
        fields.iter().for_each(|field| out.statement(format_args!("{part} {field}")));
        out.statement(format_args!("using Part = {part}"));
        out.statement(format_args!("static constexpr Count Parts = {}, Rows = {rows}", fields.len()));
        if let Some((lane, count)) = lanes {
            out.statement(format_args!("using Lane = {lane}"));
            out.statement(format_args!("static constexpr Count Lanes = {count}"));
        }
        if let Some(message) = self.index_error {
            out.statement("using Index = PartIndex");
            out.block("GPU_FN auto& operator[](Index index) const", |out| {
                out.returns(format_args!("indexed_part(*this, index, {})", quoted(message)));
            });
        }
        if let Some(text) = self.debug {
            out.block("static GPU_FN const char* debug()", |out| out.returns(quoted(text)));
        }
    }

    /// `->` gives a struct of references, since two members cannot share their place.
    fn write_proxy(&self, out: &mut Writer, name: &str, inner: &Self) {
        let own = &self.fields[0];
        out.statement("static constexpr bool IsData = true");
        out.definition("struct Fields", |out| {
            out.statement(format_args!("Part& {own}"));
            inner.fields.iter().for_each(|field| out.statement(format_args!("{}& {field}", inner.part)));
            out.block("GPU_FN const Fields* operator->() const", |out| out.returns("this"));
        });
        out.block("GPU_FN Fields operator->() const", |out| {
            out.statement(format_args!("Part& part = const_cast<{name}*>(this)->{own}"));
            let fields = inner.fields.iter().map(|field| format!("part.{field}"));
            out.returns(braced("", ["part".into()].into_iter().chain(fields)));
        });
    }
}
