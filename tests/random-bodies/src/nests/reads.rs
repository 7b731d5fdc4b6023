//! Statements that mix elements of the inputs into `v`.

use super::NestWriter;
use super::indices::Index;

/// Each reads from the array `A`, around the index `I`. `N` leads to a number within an element.
const WINDOWS: [&str; 13] = [
    "for t in 0..r { v = stir(v, A[I + t]N as u32); }",
    "for t in 0..=2 { v = stir(v, A[I * 3 + t]N as u32); }",
    "for t in (0..r + 2).rev().step_by(2) { v = stir(v, A[I + t]N as u32); }",
    "for t in I.saturating_sub(r)..(I + r + 1).min(A.len()) { v = stir(v, A[t]N as u32); }",
    "for t in 0..4 { if t == r { break; } v = stir(v, A[I + t]N as u32); }",
    "v = (0..r).fold(v, |all, t| stir(all, A[I + t]N as u32));",
    "for item in &A[I..I + r] { v = stir(v, (*item)N as u32); }",
    "for item in A[I..][..2].iter() { v = stir(v, (*item)N as u32); }",
    "v = stir(v, A[I..=I + 1].iter().map(|item| (*item)N as u32 & 255).sum());",
    "if let Some(item) = A.get(I) { v = stir(v, (*item)N as u32); }",
    "v = stir(v, element_at(LENT, I)N as u32);",
    "v = stir(v, element_at(&A[I..], r)N as u32);",
    // Every item panics alike or not at all, because any one of them may be reported.
    "let at = I;\nv ^= gpu_reduce!(0..m.min(40), 0, |t| A[(at % 999 + t) % A.len()]N as u32, |p, q| p ^ q);",
];

impl NestWriter {
    pub(super) fn read(&mut self) -> String {
        let array = self.any_input();
        let Index { text, conditions } = self.any_index(&array);
        let form =
            if !self.is_plain && self.one_in(3) { self.pick(&WINDOWS) } else { "v = stir(v, A[I]N as u32);" };
        let (number, _) = self.pick(array.element.numbers);
        let statement = array.spell(form, &[("I", &text), ("N", number)]);
        self.guarded(&conditions, &statement)
    }
}
