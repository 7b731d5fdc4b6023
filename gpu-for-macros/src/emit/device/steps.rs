//! Notes where the text takes a field, indexes or dereferences. Any of those may call a `Deref` or an
//! `Index` of the user's, and then the linker rewrites it. The text itself stays plain.

use proc_macro2::TokenStream;
use quote::quote;

use super::Writer;
use crate::ir::CallId;

/// While the text is written, these bracket each step. The last two enclose its number.
const MARKS: [char; 4] = ['\u{3}', '\u{4}', '\u{5}', '\u{6}'];

/// How a place is used, which decides between `Deref` and `DerefMut`.
#[derive(Clone, Copy, Default)]
pub enum Usage {
    #[default]
    Read,
    Write,
    Receiver(CallId),
}

/// The runtime's `Step`.
#[derive(Clone)]
pub struct Step {
    kind: TokenStream,
    usage: TokenStream,
    /// Where its base starts and ends, and where the step ends.
    offsets: [usize; 3],
}

impl Step {
    pub fn to_tokens(&self, rt: &TokenStream) -> TokenStream {
        let Self { kind, usage, offsets } = self;
        quote!((#rt::link::Through::#kind, #rt::link::Usage::#usage, [#(#offsets),*]))
    }
}

impl Writer<'_> {
    /// `base` and then `rest`, as one step of this variant of the runtime's `Through`.
    pub(super) fn step(&mut self, kind: TokenStream, usage: Usage, base: &str, rest: &str) -> String {
        let usage = match usage {
            Usage::Read => quote!(Read),
            Usage::Write => quote!(Write),
            Usage::Receiver(call) => {
                let placeholder = &self.calls[call];
                quote!(Receiver(#placeholder))
            }
        };
        self.steps.push(Step { kind, usage, offsets: [0; 3] });
        let ([start, middle, end, last], number) = (MARKS, self.steps.len() - 1);
        format!("{start}{base}{middle}{rest}{end}{number}{last}")
    }
}

/// Takes the marks out of a finished text, and gives the steps that it has.
pub fn locate(marked: &str, steps: &[Step]) -> (String, Vec<Step>) {
    let (mut text, mut open, mut found) = (String::new(), Vec::new(), Vec::new());
    for piece in marked.split_inclusive(MARKS) {
        let plain = piece.trim_end_matches(MARKS);
        if piece.ends_with(MARKS[3]) {
            let offsets = open.split_off(open.len() - 3).try_into().expect("a step has three marks");
            found.push(Step {
                offsets,
                ..steps[plain.parse::<usize>().expect("a step has a number")].clone()
            });
        } else {
            text += plain;
            open.push(text.len());
        }
    }
    (text, found)
}
