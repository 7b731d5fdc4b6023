//! Indices, as stencils, gathers and permutations have them. Some go out of bounds or overflow.

use super::NestWriter;
use super::arrays::{Array, BYTES};
use super::ranges::Axis;

/// An index that can stand as an operand, and the conditions under which it is used.
pub struct Index {
    pub text: String,
    pub conditions: Vec<String>,
}

/// Other coordinates than `X`, whose extent is `W`, each with the condition that goes with it.
const NEIGHBOURS: [(&str, &str); 27] = [
    ("(X + 1)", ""),
    ("(X + r)", ""),
    ("(X + 1)", "X + 1 < W"),
    ("(X + 1)", "X != W - 1"),
    ("(X + 2)", "X + 2 <= W"),
    ("(X - 1)", "X > 0"),
    ("(X - 1)", "X != 0"),
    ("(X - r)", "X >= r"),
    ("(X - 2)", "X >= 1"),
    ("(X - start)", ""),
    ("X.wrapping_sub(1)", "X.wrapping_sub(1) < W"),
    ("X.saturating_sub(1)", ""),
    ("X.saturating_sub(r)", ""),
    ("(X + r).min(W - 1)", ""),
    ("(X + 1).min(W)", ""),
    ("(X.max(2) - 2)", ""),
    ("((X as i32 - 1).max(0) as usize)", ""),
    ("((X as isize + r as isize - 2).clamp(0, W as isize - 1) as usize)", ""),
    ("min(X + 1, W - 1)", ""),
    ("(cmp::max(X, 1) - 1)", ""),
    ("((X + 1) % W)", ""),
    ("((X + W - 1) % W)", ""),
    ("(W - 1 - X)", ""),
    ("(X / 2)", ""),
    ("(X >> 1 << 1)", ""),
    ("(X ^ 1)", ""),
    ("((X + 250) as u8 as usize)", ""),
];

/// Numbers that are the same for all iterations. The tokens do not tell whose `len` or `min` they call.
const OFFSETS: [&str; 8] = [
    "1",
    "k",
    "k",
    "table.len()",
    "table_ref.len()",
    "k_ref.saturating_sub(2)",
    "min(k, 3)",
    "cmp::max(k, 2)",
];
const LOOK_ALIKES: [&str; 8] = [
    "table.len()",
    "table_ref.len()",
    "k_ref.saturating_sub(2)",
    "margin.len()",
    "margin.min(2)",
    "margin.saturating_sub(1)",
    "margin.weights.max(3)",
    "(margin.weights.len() as usize)",
];

impl NestWriter {
    /// The position of the iteration in the whole grid.
    pub(super) fn row_major(&mut self) -> String {
        match self.position.filter(|_| self.random.bool()) {
            Some(position) => position.into(),
            _ => flatten(&self.coordinates(), "w"),
        }
    }

    /// An index that no other iteration has.
    pub(super) fn own_index(&mut self) -> String {
        if self.is_plain {
            return self.row_major();
        }
        let place = self.own_place();
        match self.random.u32(0..14) {
            0 | 1 => format!("({place} + {})", self.offset()),
            2 => format!("(2 * {place} + 1)"),
            3 => format!("({place} * step)"),
            4 => format!("({place} ^ 1)"),
            5 => format!("(n - 1 - {})", self.row_major()),
            6 => format!("(({} + k) % n)", self.row_major()),
            7 => format!("(order[{}] as usize)", self.row_major()),
            _ => place,
        }
    }

    fn own_place(&mut self) -> String {
        let mut coordinates = self.coordinates();
        match self.random.u32(0..6) {
            0 => flatten(&coordinates, "pitch"),
            1 => {
                coordinates.reverse();
                flatten(&coordinates, "w")
            }
            _ => self.row_major(),
        }
    }

    /// An index into `array` that other iterations may have too.
    pub(super) fn any_index(&mut self, array: &Array) -> Index {
        let mut conditions = Vec::new();
        if self.is_plain {
            return Index { text: self.row_major(), conditions };
        }
        let mut coordinates = self.coordinates();
        for (text, axis) in &mut coordinates {
            if self.one_in(2) {
                let spell = |form: &str| form.replace('X', axis.name).replace('W', axis.extent);
                let (neighbour, condition) = self.pick(&NEIGHBOURS);
                *text = spell(neighbour);
                conditions.extend((!condition.is_empty()).then(|| spell(condition)));
            }
        }
        let place = match self.random.u32(0..12) {
            0 => self.pick(&coordinates).0,
            1 => format!("({})", Vec::from_iter(coordinates.into_iter().map(|it| it.0)).join(" + ")),
            // Rows overlap unless `m` is at least `w`.
            2 => flatten(&coordinates, "m"),
            3 => flatten(&coordinates, "pitch"),
            4 => self.own_index(),
            _ => flatten(&coordinates, "w"),
        };
        let len = format!("{}.len()", array.name);
        let text = match self.random.u32(0..24) {
            0..=2 => format!("({place} + {})", self.offset()),
            3 => format!("({place} * {})", self.pick(&["2", "3", "r"])),
            4 => format!("({place} {})", self.pick(&["% m", "/ m", "% 4", "& 7", "/ w", "% w"])),
            5 => format!("({place} % {len})"),
            6 => format!("{place}.min({len} - 1)"),
            7 => format!("({len} - 1 - {place})"),
            8 => self.offset(),
            9 => format!("(v as usize % {})", self.pick(&["m", "3", "n"])),
            10 | 11 => format!("({}[{place}] as usize)", self.input(BYTES).name),
            12 => format!("(table[{place} % 5] as usize)"),
            13 | 14 => {
                let limit = self.pick(&[&len[..], &len, "m", "table.len()"]).to_owned();
                conditions.push(format!("{place} {} {limit}", self.pick(&["<", "<", "<="])));
                place
            }
            15 if self.shadows => {
                format!("margin{}({place})", self.pick(&[".min", ".max", ".saturating_sub", ".weights.min"]))
            }
            16 if self.shadows => format!("k_ref.saturating_sub({place})"),
            _ => place,
        };
        Index { text, conditions }
    }

    /// A condition that holds for some iterations.
    pub(super) fn condition(&mut self) -> String {
        let Axis { name, extent } = self.pick(&self.axes.clone());
        let form = self.pick(&[
            "v % 3 != 0",
            "X % 2 == 0",
            "X >= k",
            "X < m",
            "X + 1 < W",
            "X == r",
            "(X == 0 || X == W - 1)",
            "r > 1",
            "!table.is_empty()",
            "X < table.len()",
        ]);
        form.replace('X', name).replace('W', extent)
    }

    fn offset(&mut self) -> String {
        let choices = if self.shadows && !self.one_in(4) { LOOK_ALIKES } else { OFFSETS };
        self.pick(&choices).into()
    }

    fn coordinates(&self) -> Vec<(String, Axis)> {
        self.axes.iter().map(|&axis| (axis.name.into(), axis)).collect()
    }
}

/// One index for these coordinates, slowest first, in a grid whose rows are `row` long.
fn flatten(coordinates: &[(String, Axis)], row: &str) -> String {
    coordinates[1..].iter().fold(coordinates[0].0.clone(), |outer, (text, axis)| {
        format!("({outer} * {} + {text})", if axis.extent == "w" { row } else { axis.extent })
    })
}
