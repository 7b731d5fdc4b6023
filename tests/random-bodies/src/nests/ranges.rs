//! The ranges of a loop, and the `usize` coordinates that it derives from them.

use super::NestWriter;

/// A coordinate, which is always less than its extent.
#[derive(Clone, Copy)]
pub struct Axis {
    pub name: &'static str,
    pub extent: &'static str,
}

const AXES: [Axis; 3] =
    [Axis { name: "z", extent: "d" }, Axis { name: "y", extent: "h" }, Axis { name: "x", extent: "w" }];
const ALL: Axis = Axis { name: "i", extent: "n" };

#[derive(Default)]
pub struct Ranges {
    pub list: Vec<String>,
    pub variables: Vec<String>,
    /// The statements with which the body starts.
    pub coordinates: String,
}

impl NestWriter {
    pub(super) fn ranges(&mut self) -> Ranges {
        let mut ranges = Ranges::default();
        let kind = self.random.u32(0..10);
        self.axes = match kind {
            0..=3 => vec![ALL],
            4..=7 => AXES[1..].into(),
            _ => AXES.into(),
        };
        for axis in self.axes.clone() {
            self.range(axis, &mut ranges);
        }
        if kind == 0 {
            ranges.coordinates += self.pick(&[
                "let y = i / w;\nlet x = i % w;\n",
                "let (y, x) = (i / w, i % w);\n",
                "let y = i / w;\nlet x = i - y * w;\n",
            ]);
            (self.axes, self.position) = (AXES[1..].into(), Some(ALL.name));
        }
        ranges
    }

    fn range(&mut self, Axis { name, extent }: Axis, ranges: &mut Ranges) {
        let from = self.pick(&["0", "0", "0", "0", "1", "1", "start", "start"]);
        let to = if self.one_in(4) { format!("{extent} - 1") } else { extent.into() };
        let (mut range, mut variable) = (format!("{from}..{to}"), format!("{name}0"));
        match self.random.u32(0..12) {
            0 => {
                let ty = self.pick(&["u8", "u16", "u32", "u32", "u64", "i32"]);
                range = format!("{from} as {ty}..({to}) as {ty}");
                ranges.coordinates += &format!("let {name} = {variable} as usize;\n");
            }
            1 => {
                let ty = self.pick(&["i32", "i64", "isize"]);
                range = format!("{from} as {ty} - 3..({to}) as {ty} - 3");
                ranges.coordinates += &format!("let {name} = ({variable} + 3) as usize;\n");
            }
            2 => (range, variable) = (format!("{from}..={extent} - 1"), name.into()),
            _ => variable = name.into(),
        }
        if self.one_in(8) {
            range = format!("({range}).rev()");
        }
        if self.one_in(6) {
            range = format!("({range}).step_by({})", self.pick(&["2", "3", "step"]));
        }
        ranges.list.push(range);
        ranges.variables.push(variable);
    }
}
