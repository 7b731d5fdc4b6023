//! Random iterator chains. Each is written twice: as it is for std, and inside `gpu!`, perhaps in rayon's spelling.
//!
//! A chain reads `a` and `b`, may write `out`, and takes its counts from `k`. A closure works on a digest of its item.

/// The type of an item.
#[derive(Clone, PartialEq)]
enum Item {
    Number,
    Reference,
    Mutable,
    Slice,
    MutableSlice,
    Pair(Box<Item>, Box<Item>),
}

/// A chain so far, and which of std's traits it has.
struct Chain {
    text: String,
    item: Item,
    exact_size: bool,
    double_ended: bool,
}

struct Writer {
    random: fastrand::Rng,
    names: usize,
    /// Whether `out` has been borrowed.
    writes: bool,
    /// Whether closures may panic. Such a chain has nothing that leaves open which of them run.
    panics: bool,
}

impl Item {
    fn any(&self, test: fn(&Self) -> bool) -> bool {
        if let Self::Pair(a, b) = self { a.any(test) || b.any(test) } else { test(self) }
    }

    fn is_mutable(&self) -> bool {
        self.any(|it| matches!(it, Self::Mutable | Self::MutableSlice))
    }
}

pub fn module(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let panics = random.u32(0..4) == 0;
    let mut writer = Writer { random, names: 0, writes: false, panics };
    let chain = writer.chain(4);
    let serial = writer.end(chain);
    let mut device = serial.clone();
    if writer.one_in(2) {
        for name in ["iter", "chunks", "windows"] {
            device = device.replacen(&format!(".{name}"), &format!(".par_{name}"), 1);
        }
    }
    let managed = if writer.one_in(4) { "#[gpu_managed] " } else { "" };
    let [a, b] = [("a", "Vec::from(a)"), ("b", "b")].map(|(name, plain)| match writer.one_in(4) {
        true => format!("let {name} = GpuVec::from({name});"),
        false => format!("let {name} = {plain};"),
    });
    let signature = "(a: &[i32], b: &[i32], out: &mut [i32], k: [usize; 4]) -> String";
    format!(
        "mod chain_{seed} {{
use gpu_for::prelude::*;
pub const CHAIN: random_programs::chains::Chain = random_programs::chains::Chain {{ seed: {seed}, serial, device }};
fn serial{signature} {{\nlet value = {serial};\nformat!(\"{{value:?}}\")\n}}
{managed}fn device{signature} {{\n{a} {b}\nlet value = gpu!({device});\nformat!(\"{{value:?}}\")\n}}
}}
"
    )
}

impl Writer {
    fn one_in(&mut self, n: u32) -> bool {
        self.random.u32(0..n) == 0
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    /// A small count, which is `least` or more.
    fn count(&mut self, least: usize) -> String {
        match self.one_in(2) {
            true => self.random.usize(least..6).to_string(),
            false => format!("k[{}] + {least}", self.random.usize(..4)),
        }
    }

    fn source(&mut self) -> Chain {
        let writes = !self.writes && self.one_in(4);
        self.writes |= writes;
        let array = if writes { "out" } else { self.pick(&["a", "b"]) };
        let part = self.pick(&["", "", "", "[k[0]..]", "[..k[1]]", "[1..][k[2]..]"]);
        let (suffix, width) = (if writes { "_mut" } else { "" }, self.count(1));
        let (text, item) = match (self.random.u32(0..8), writes) {
            (0, false) => (
                self.pick(&["(0..k[3] as i32)", "(-3..k[3] as i32 * 40)", "(k[0] as i16..=90)"]).into(),
                Item::Number,
            ),
            (1, false) => (format!("{array}{part}.windows({width})"), Item::Slice),
            (2 | 3, _) => {
                let item = if writes { Item::MutableSlice } else { Item::Slice };
                (format!("{array}{part}.{}{suffix}({width})", self.pick(&["chunks", "chunks_exact"])), item)
            }
            (4, false) => (format!("{array}.to_vec().into_iter()"), Item::Number),
            _ => (
                format!("{array}{part}.iter{suffix}()"),
                if writes { Item::Mutable } else { Item::Reference },
            ),
        };
        Chain { text, item, exact_size: true, double_ended: true }
    }

    fn chain(&mut self, most_adaptors: u32) -> Chain {
        let mut chain = self.source();
        for _ in 0..self.random.u32(0..=most_adaptors) {
            self.adapt(&mut chain, most_adaptors > 2);
        }
        chain
    }

    fn adapt(&mut self, chain: &mut Chain, may_zip: bool) {
        let choice = self.random.u32(0..12);
        let call = match choice {
            // Which items a closure has changed would show what std leaves open.
            0 | 1 if !chain.item.is_mutable() => {
                let (pattern, digest) = self.parameter(&chain.item, false);
                chain.item = Item::Number;
                format!("map(|{pattern}| {digest})")
            }
            2 | 3 => {
                chain.exact_size = false;
                let (pattern, digest) = self.parameter(&chain.item, true);
                format!("filter(|{pattern}| {digest} % 3 != 0)")
            }
            4 if !chain.item.is_mutable() => {
                let (pattern, digest) = self.parameter(&chain.item, false);
                (chain.item, chain.exact_size) = (Item::Number, false);
                let some = self.pick(&["(d % 4 != 1).then_some(d / 2)", "Some(u8::try_from(d).ok()?)"]);
                format!("filter_map(|{pattern}| {{ let d = {digest}; {some} }})")
            }
            5 if chain.item == Item::Reference => {
                chain.item = Item::Number;
                format!("{}()", self.pick(&["copied", "cloned"]))
            }
            6 if chain.double_ended && !self.panics => "rev()".into(),
            7 if may_zip && !self.panics => {
                let other = self.chain(2);
                chain.item = Item::Pair(chain.item.clone().into(), other.item.into());
                chain.exact_size &= other.exact_size;
                chain.double_ended &= other.double_ended;
                format!("zip({})", other.text)
            }
            8 => format!("skip({})", self.count(0)),
            9 => format!("take(({}) * 20)", self.count(0)),
            10 => format!("step_by({})", self.count(1)),
            11 => {
                chain.item = Item::Pair(Item::Number.into(), chain.item.clone().into());
                "enumerate()".into()
            }
            _ => return,
        };
        if choice >= 7 {
            chain.double_ended &= chain.exact_size;
        }
        chain.text += &format!(".{call}");
    }

    /// A pattern for an item, or for a reference to one, and an `i64` that is made from its names.
    fn parameter(&mut self, item: &Item, borrowed: bool) -> (String, String) {
        let (pattern, digest) = match borrowed && !item.is_mutable() && self.one_in(2) {
            true => {
                let (pattern, digest) = self.pattern(item, false);
                (format!("&{pattern}"), digest)
            }
            false => self.pattern(item, borrowed),
        };
        let may_panic = self.panics && self.one_in(2);
        (pattern, if may_panic { format!("(9000 / ({digest} - 77))") } else { digest })
    }

    fn pattern(&mut self, item: &Item, borrowed: bool) -> (String, String) {
        self.names += 1;
        let (name, star) = (format!("x{}", self.names), if borrowed { "*" } else { "" });
        let digest = match item {
            Item::Pair(a, b) => {
                let ((a, first), (b, second)) = (self.pattern(a, borrowed), self.pattern(b, borrowed));
                return (format!("({a}, {b})"), format!("(({first} * 3 + {second}) % 1000)"));
            }
            Item::Reference if !borrowed && self.one_in(2) => {
                return (format!("&{name}"), format!("({name} as i64)"));
            }
            Item::Reference if self.one_in(3) => format!("({name}.abs() as i64)"),
            Item::Number => format!("({star}{name} as i64)"),
            Item::Reference | Item::Mutable => format!("(*{star}{name} as i64)"),
            _ if self.one_in(2) => format!("({name}[0] as i64)"),
            _ => format!("({name}.iter().sum::<i32>() as i64 + {name}.len() as i64)"),
        };
        (name, digest)
    }

    /// A pattern for an item, and statements that write `d` through each `&mut` in it.
    fn stores(&mut self, item: &Item) -> (String, String) {
        let (name, digest) =
            self.pattern(if let Item::Pair(..) = item { &Item::Number } else { item }, false);
        let statement = match item {
            Item::Pair(a, b) => {
                let ((a, first), (b, second)) = (self.stores(a), self.stores(b));
                return (
                    format!("({a}, {b})"),
                    if first.starts_with("d ") { first + &second } else { second + &first },
                );
            }
            Item::Mutable => {
                self.pick(&["*X = d;", "*X += d;", "if d % 2 == 0 { *X = d; }", "*X = X.wrapping_mul(d);"])
            }
            Item::MutableSlice => self.pick(&[
                "X.fill(d);",
                "X[0] = d;",
                "X.reverse();",
                "for x in X.iter_mut() { *x = d; }",
                "for x in X { *x += d; }",
                "for j in 0..X.len() { X[j] = d + j as i32; }",
                "for j in 0..X.len().min(2) { X[j] = d; }",
                "for (j, x) in X.iter_mut().enumerate() { if j == 2 { break; } *x = d; }",
                "X.iter_mut().zip(&b[..k[0]]).for_each(|(x, y)| *x = d + y);",
            ]),
            _ => return (name, format!("d += {digest} as i32; ")),
        };
        (name.clone(), statement.replace('X', &name))
    }

    fn end(&mut self, Chain { text, item, .. }: Chain) -> String {
        if item.is_mutable() {
            let (pattern, statements) = self.stores(&item);
            return format!("{text}.for_each(|{pattern}| {{ let mut d = 5; {statements} }})");
        }
        let ((by_value, value), (by_reference, seen)) =
            (self.parameter(&item, false), self.parameter(&item, true));
        let extreme = self.pick(&["min", "max"]);
        let call = match self.random.u32(0..14) {
            0 => "count()".into(),
            1 => format!("map(|{by_value}| {value}).sum::<i64>()"),
            2 => format!("map(|{by_value}| {value}.signum() | 1).product::<i64>()"),
            3 => format!("{extreme}()"),
            4 => format!("{extreme}_by_key(|{by_reference}| {seen} / 8)"),
            5 => {
                // Both operands need the same digest, or this is no order.
                let start = self.random.get_seed();
                let [(first, left), (second, right)] = [(); 2].map(|()| {
                    self.random.seed(start);
                    self.pattern(&item, true)
                });
                format!("{extreme}_by(|{first}, {second}| ({left} / 8).cmp(&({right} / 8)))")
            }
            6 => format!("map(|{by_value}| ({value}, 1i64)).reduce(|p, q| (q.0, p.1 + q.1))"),
            7 => format!("{}(|{by_value}| {value} > -90)", self.pick(&["any", "all"])),
            8 => format!("find(|{by_reference}| {seen} > 90)"),
            9 => format!("position(|{by_value}| {value} % 50 == 7)"),
            // std cannot infer whether a `Vec` is to hold references or copies.
            10 if matches!(&item, Item::Pair(a, b) if [a, b].iter().all(|it| !it.any(|it| *it == Item::Reference))) => {
                "unzip::<_, _, Vec<_>, Vec<_>>()".into()
            }
            11 if !item.any(|it| *it != Item::Number) => "collect::<GpuVec<_>>()".into(),
            _ => "collect::<Vec<_>>()".into(),
        };
        format!("{text}.{call}")
    }
}
