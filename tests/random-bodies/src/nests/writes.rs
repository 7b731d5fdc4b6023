//! Statements that change the elements which one iteration owns.

use super::NestWriter;
use super::arrays::Array;

/// Each uses the element `I` of the array `A`. `N` leads to a number of type `T` within it.
const ON_ELEMENT: [&str; 14] = [
    "A[I] = VALUE;",
    "A[I] = VALUE;",
    "A[I] = VALUE;",
    "A[I] = VALUE;",
    "A[I]N = v as T;",
    "A[I]N += (v & 3) as T;",
    "A[I]N = stir(v, A[I]N as u32) as T;",
    "v = stir(v, A[I]N as u32);\nA[I] = VALUE;",
    "put(&mut A[I], VALUE);",
    "put_if_odd(&mut A[I]N, v, 9 as T);",
    "put_at(LENT, I, VALUE);",
    "if let Some(item) = A.get_mut(I) { *item = VALUE; }",
    "{ let item = &mut A[I]; v = stir(v, (*item)N as u32); (*item)N = v as T; }",
    "{ let mut other = VALUE; swap(&mut other, &mut A[I]); v = stir(v, (other)N as u32); }",
];

/// Each uses some of the `B` elements from `I` on.
const ON_RUN: [&str; 10] = [
    "for t in 0..B { v = stir(v, 1); A[I + t] = VALUE; }",
    "for t in 1..B { A[I + t] = VALUE; }",
    "for t in 0..B { if (v >> t) & 3 == 0 { break; } A[I + t] = VALUE; }",
    "for t in (0..B).step_by(2) { A[I + t] = VALUE; }",
    "A[I..I + B].fill(VALUE);",
    "A[I..][..B].copy_from_slice(&SOURCE[I..I + B]);",
    "for item in A[I..I + B].iter_mut() { (*item)N = stir(v, (*item)N as u32) as T; }",
    "shift_in(&mut A[I..I + B], VALUE);",
    "A[I..I + B].reverse();",
    "if B > 1 { A.swap(I, I + 1); }",
];

impl NestWriter {
    pub(super) fn owned_writes(&mut self) -> String {
        let (array, own) = (self.new_output(), self.own_index());
        let run = self.pick(&["1", "1", "1", "1", "2", "4", "3", "r"]);
        let mut first = if run == "1" { own } else { format!("({own} * {run})") };
        let mut text = String::new();
        if self.one_in(3) {
            let name = format!("own_{}", array.element.field);
            text = format!("let {name} = {first};\n");
            first = name;
        }
        for _ in 0..self.random.u32(1..3) {
            let conditions = Vec::from_iter(self.one_in(4).then(|| self.condition()));
            let statement = match run.parse::<usize>() {
                Ok(1) => self.write_element(&array, &first),
                Ok(run) if self.one_in(2) => {
                    let written: Vec<_> = (0..run).filter(|&k| k == 0 || !self.one_in(4)).collect();
                    let each =
                        written.iter().map(|k| self.write_element(&array, &format!("({first} + {k})")));
                    each.collect::<Vec<_>>().join("\n")
                }
                _ => self.write_run(&array, &first, run),
            };
            text += &self.guarded(&conditions, &statement);
        }
        text
    }

    fn write_element(&mut self, array: &Array, index: &str) -> String {
        let form = match array.element.field {
            "quads" | "masses" if self.one_in(if self.shadows { 2 } else { 6 }) => "A[I].fill(v);",
            "pixels" if self.one_in(if self.shadows { 2 } else { 6 }) => "A[I].fill(v as u8);",
            _ => self.pick(&ON_ELEMENT),
        };
        let (number, ty) = self.pick(array.element.numbers);
        array.spell(form, &[("I", index), ("N", number), ("T", ty)])
    }

    fn write_run(&mut self, array: &Array, first: &str, run: &str) -> String {
        let (form, (number, ty)) = (self.pick(&ON_RUN), self.pick(array.element.numbers));
        let source = if form.contains("SOURCE") { self.input(array.element).name } else { String::new() };
        array.spell(form, &[("I", first), ("B", run), ("N", number), ("T", ty), ("SOURCE", &source)])
    }
}
