//! Statements that accumulate into elements which iterations may share.
//!
//! All the updates of one array commute, and add only small whole numbers, so that any order gives the
//! same bits and a sum that leaves its type never comes back.

use super::NestWriter;
use super::arrays::Array;
use super::indices::Index;

/// Each reaches the element `I` of the array `A`, as the place that comes with it, and does `UPDATE`.
const WAYS: [(&str, &str); 6] = [
    ("UPDATE", "A[I]"),
    ("UPDATE", "A[I]"),
    ("for t in 0..r { UPDATE }", "A[I + t]"),
    ("{ let item = &mut A[I]; UPDATE }", "(*item)"),
    ("if let Some(item) = A.get_mut(I) { UPDATE }", "(*item)"),
    ("for item in &mut A[I..I + 2] { UPDATE }", "(*item)"),
];

/// Each family has the ways to spell one update of the number `P`, of type `T`.
const SUM: &[&str] =
    &["P += (v & 3) as T;", "P += 1 as T;", "P = P + (v & 3) as T;", "add_to(&mut P, (v & 3) as T);"];
const SIGNED_SUM: &[&str] = &["P += (v & 3) as T;", "P -= (v & 1) as T;", "P = P - 1 as T;"];
const MOST: &[&str] = &["P = P.max((v % 120) as T);"];
const LEAST: &[&str] = &["P = P.min((v % 120) as T);"];
const SAME_VALUE: &[&str] = &["P = 7 as T;"];
const WRAPPING_SUM: &[&str] = &["P = P.wrapping_add(v as T);"];
const XOR: &[&str] = &["P ^= v as T;", "P = P ^ v as T;", "flip(&mut P, v as T);"];
const OR: &[&str] = &["P |= (1 as T) << (v % 7);", "P = P | (v & 65) as T;"];

impl NestWriter {
    pub(super) fn shared_updates(&mut self) -> String {
        let array = self.new_output();
        let all = |test: fn(&str) -> bool| array.element.numbers.iter().all(|(_, ty)| test(ty));
        let mut families = vec![SUM, SUM, SUM, SUM, SUM, MOST, LEAST, SAME_VALUE];
        if all(|ty| !ty.starts_with('f')) {
            families.extend([WRAPPING_SUM, WRAPPING_SUM, XOR, XOR, OR]);
        }
        if all(|ty| ["i64", "f32", "f64"].contains(&ty)) {
            families.extend([SIGNED_SUM; 2]);
        }
        let family = self.pick(&families);
        (0..self.random.u32(1..3)).map(|_| self.shared_update(&array, family)).collect()
    }

    fn shared_update(&mut self, array: &Array, family: &[&str]) -> String {
        let Index { mut text, conditions } = self.any_index(array);
        let mut statement = String::new();
        // An index cannot borrow the array that it changes.
        if text.contains(&array.name) || self.one_in(3) {
            (statement, text) = (format!("let at = {text};\n"), "at".into());
        }
        let (number, ty) = self.pick(array.element.numbers);
        let (way, place) = if family == SAME_VALUE { WAYS[0] } else { self.pick(&WAYS) };
        let form = match array.element.field {
            "masses" if family == SUM && !self.one_in(4) => {
                let mass = "Mass { count: v & 3, weight: 1.0 }";
                match self.random.u32(0..4) {
                    0 => format!("add_at(LENT, I, {mass});"),
                    1 => way.replace("UPDATE", &format!("(&mut {place}).absorb({mass});")),
                    _ => way.replace("UPDATE", &format!("{place} += {mass};")),
                }
            }
            _ if family == SUM && number.is_empty() && self.one_in(4) => {
                self.pick(&["add_at(LENT, I, 1 as T);", "add_at(&mut A[I..], 1, (v & 3) as T);"]).into()
            }
            _ => way.replace("UPDATE", &self.pick(family).replace('P', &format!("{place}N"))),
        };
        statement += &array.spell(&form, &[("I", &text), ("N", number), ("T", ty)]);
        self.guarded(&conditions, &statement)
    }
}
