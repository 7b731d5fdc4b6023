//! The arrays of the template's `Arrays`, and the ways in which a loop captures them.

use super::NestWriter;

pub struct Element {
    /// The field of `Arrays` that has such elements.
    pub field: &'static str,
    /// The way to each of some numbers within an element, and their types.
    pub numbers: &'static [(&'static str, &'static str)],
    /// An element made from `v`.
    pub value: &'static str,
}

pub const BYTES: &Element = &ELEMENTS[0];
const ELEMENTS: [Element; 10] = [
    Element { field: "bytes", numbers: &[("", "u8")], value: "v as u8" },
    Element { field: "shorts", numbers: &[("", "i16")], value: "v as i16" },
    Element { field: "words", numbers: &[("", "u32")], value: "v" },
    Element { field: "longs", numbers: &[("", "i64")], value: "-i64::from(v)" },
    Element { field: "floats", numbers: &[("", "f32")], value: "v as f32 * 0.25" },
    Element { field: "doubles", numbers: &[("", "f64")], value: "f64::from(v) / 3.0" },
    Element {
        field: "pixels",
        numbers: &[("[0]", "u8"), ("[2]", "u8")],
        value: "[v as u8, 1, (v >> 8) as u8]",
    },
    Element {
        field: "quads",
        numbers: &[("[1]", "u32"), ("[v as usize % 4]", "u32")],
        value: "[v, 2, !v, 4]",
    },
    Element {
        field: "points",
        numbers: &[(".tag", "u8"), (".x", "i32"), (".y", "f32")],
        value: "Point { tag: v as u8, x: v as i32, ..ORIGIN }",
    },
    Element {
        field: "masses",
        numbers: &[(".count", "u32"), (".weight", "f32")],
        value: "Mass { count: v, weight: 0.5 }",
    },
];

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Input,
    Output,
}

#[derive(Clone)]
pub struct Array {
    pub side: Side,
    pub element: &'static Element,
    /// What the body calls it.
    pub name: String,
    /// How the body lends all of it to a function.
    pub lent: String,
    /// The statements before and after the loop.
    pub before: String,
    pub after: String,
}

impl NestWriter {
    pub(super) fn any_input(&mut self) -> Array {
        let known: Vec<_> = self.arrays.iter().filter(|array| array.side == Side::Input).cloned().collect();
        match self.random.choice(known) {
            Some(array) if self.one_in(2) => array,
            _ => {
                let element = self.any_element();
                self.input(element)
            }
        }
    }

    pub(super) fn input(&mut self, element: &'static Element) -> Array {
        self.known(Side::Input, element).unwrap_or_else(|| self.capture(Side::Input, element))
    }

    /// An array that nothing writes yet.
    pub(super) fn new_output(&mut self) -> Array {
        loop {
            let element = self.any_element();
            if self.known(Side::Output, element).is_none() {
                return self.capture(Side::Output, element);
            }
        }
    }

    fn any_element(&mut self) -> &'static Element {
        &ELEMENTS[self.random.usize(..ELEMENTS.len())]
    }

    fn known(&self, side: Side, element: &Element) -> Option<Array> {
        self.arrays.iter().find(|array| array.side == side && array.element.field == element.field).cloned()
    }

    fn capture(&mut self, side: Side, element: &'static Element) -> Array {
        let (place, borrow, stem) = match side {
            Side::Input => (format!("case.input.{}", element.field), "&", "in"),
            Side::Output => (format!("output.arrays.{}", element.field), "&mut ", "out"),
        };
        let mut name = format!("{stem}_{}", element.field);
        let (mut before, mut after, mut lent) = (String::new(), String::new(), format!("{borrow}{name}[..]"));
        match self.random.u32(0..8) {
            0 | 1 => (lent, name) = (format!("{borrow}{place}"), place),
            2 => before = format!("let {name} = {borrow}{place};\n"),
            // It starts at an address that wide loads and stores cannot use.
            3 => before = format!("let {name} = {borrow}{place}[1..];\n"),
            4 => {
                before = format!("let mut {name} = GpuVec::from({place}.clone());\n");
                if side == Side::Output {
                    after = format!("{place} = {name}.into();\n");
                }
            }
            _ => {
                (before, lent) = (format!("let {name} = {borrow}{place}[..];\n"), format!("{borrow}*{name}"))
            }
        }
        self.arrays.push(Array { side, element, name, lent, before, after });
        self.arrays[self.arrays.len() - 1].clone()
    }
}

impl Array {
    /// Fills in a form, whose words in capitals stand for this array (`A`), a loan of it (`LENT`), a new
    /// element (`VALUE`) and the other `parts`.
    pub fn spell(&self, form: &str, parts: &[(&str, &str)]) -> String {
        let own = [("A", &self.name[..]), ("LENT", &self.lent), ("VALUE", self.element.value)];
        let pieces = form.as_bytes().chunk_by(|a, b| a.is_ascii_uppercase() == b.is_ascii_uppercase());
        pieces
            .map(|piece| str::from_utf8(piece).expect("forms are ASCII"))
            .map(|piece| own.iter().chain(parts).find(|(word, _)| *word == piece).map_or(piece, |it| it.1))
            .collect()
    }
}
