//! The values that each term of a summary can take in one launch.

use smallvec::SmallVec;

use super::affine::Affine;
use super::guards::Focus;
use super::interval::{Interval, divide_down, multiply};
use crate::args::{Arg, Args};
use crate::model::summary::{Guard, Operator, Term, TermId};
use crate::model::{Primitive, Program, Space, StrideShape};

/// What a plan is made from.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Inputs<'a> {
    pub program: &'a Program,
    pub space: &'a Space,
    pub args: &'a Args<'a>,
}

/// What is known of a term. There is no fact about one that may overflow, divide by zero, or be no
/// primitive integer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fact {
    /// Empty if the term is never evaluated.
    pub range: Interval,
    pub integer: Primitive,
    pub sources: Sources,
}

/// What a term is made of besides the text's own constants.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sources {
    /// A captured value or a length.
    pub launch: bool,
    /// A loop variable, or `data`.
    pub varies: bool,
    /// Something unknown, so that two uses of the term may differ.
    pub data: bool,
}

impl Sources {
    const LAUNCH: Self = Self { launch: true, varies: false, data: false };
    const VARIABLE: Self = Self { launch: false, varies: true, data: false };
    const DATA: Self = Self { launch: false, varies: true, data: true };

    fn and(self, other: Self) -> Self {
        Self {
            launch: self.launch | other.launch,
            varies: self.varies | other.varies,
            data: self.data | other.data,
        }
    }
}

/// The facts about every term, wherever some guards hold.
pub(super) struct Facts<'a> {
    pub inputs: Inputs<'a>,
    pub(super) by_term: SmallVec<[Option<Fact>; 64]>,
    pub(super) guards: &'static [Guard],
    pub(super) focus: Focus,
    /// Whether the guards never hold together.
    pub contradicted: bool,
    /// Set if the facts are only of those iterations whose index leaves one of these remainders by this divisor.
    pub columns: Option<(i128, Interval)>,
}

impl<'a> Facts<'a> {
    #[inline]
    pub fn new(inputs: Inputs<'a>) -> Self {
        Self {
            inputs,
            by_term: SmallVec::new(),
            guards: &[],
            focus: Focus::default(),
            contradicted: false,
            columns: None,
        }
    }

    /// Finds the facts that hold everywhere.
    pub fn evaluate(&mut self) {
        self.by_term.clear();
        (self.guards, self.contradicted) = (&[], false);
        for id in 0..self.inputs.program.summary.terms.len() {
            let fact = self.derive(id);
            self.by_term.push(fact);
        }
    }

    pub fn of(&self, id: TermId) -> Option<Fact> {
        *self.by_term.get(usize::from(id))?
    }

    pub fn term(&self, id: TermId) -> Term {
        self.inputs.program.summary.terms.get(usize::from(id)).copied().unwrap_or(Term::Unknown)
    }

    /// The value of a term that is the same throughout the launch.
    pub fn constant(&self, id: TermId) -> Option<i128> {
        self.of(id).filter(|fact| !fact.sources.varies)?.range.as_point()
    }

    /// The items that an inner loop takes, if it starts from the least of a list.
    pub fn listed(&self, mut start: TermId) -> Option<Vec<TermId>> {
        let mut items = Vec::new();
        while let Term::Binary(Operator::LeastItem, earlier, item) = self.term(start) {
            items.push(item);
            start = earlier;
        }
        (!items.is_empty()).then(|| [&items[..], &[start]].concat())
    }

    /// Whether a cast of the term to this type keeps its value.
    pub fn fits(&self, id: TermId, integer: Primitive) -> bool {
        self.of(id).is_some_and(|fact| fact.range.is_within(Interval::of_type(integer)))
    }

    /// The fact about a term that follows from those about its operands.
    pub(super) fn derive(&self, id: usize) -> Option<Fact> {
        let Inputs { program, space, args } = self.inputs;
        let declared = || *program.term_types.get(id)?;
        let (range, integer, sources) = match program.summary.terms[id] {
            Term::Unknown | Term::Result(_) => return anything(declared()?, Sources::DATA),
            // The choice may be what keeps an operand from overflowing. Only `unions.rs` can do without it.
            Term::Either(..) => return None,
            Term::Literal(value) => (Interval::point(value), declared()?, Sources::default()),
            Term::Constant => {
                (Interval::point((*program.term_values.get(id)?)?), declared()?, Sources::default())
            }
            Term::Index(axis) => {
                let (integer, axis) =
                    (program.index_types.get(axis as usize)?, space.axes().get(axis as usize)?);
                let last = axis.start.checked_add(multiply(i128::from(axis.count) - 1, axis.step)?)?;
                let (lo, hi) = if axis.step > 0 { (axis.start, last) } else { (last, axis.start) };
                (Interval::new(lo, hi), *integer, Sources::VARIABLE)
            }
            Term::Capture(capture) => {
                let Arg::Value(value) = args.list().get(usize::from(capture))? else { return None };
                let integer = value.element.layout.primitive?;
                (Interval::point(integer.integer_value(args.bytes(value))?), integer, Sources::LAUNCH)
            }
            Term::Len(capture) => {
                let flat = len_of(args.list().get(usize::from(capture))?)?;
                let len = args.shape(capture.into()).map_or(flat, StrideShape::count);
                (Interval::point(len as i128), Primitive::Usize, Sources::LAUNCH)
            }
            Term::AxisLen(capture, axis) => {
                let len = *args.shape(capture.into())?.lens.get(usize::from(axis))?;
                (Interval::point(len as i128), Primitive::Usize, Sources::LAUNCH)
            }
            Term::Inner { start, end, inclusive } => {
                // The two bounds of a range have one type.
                let (start, end) = (self.of(start), self.of(end));
                let unknown = || anything(start.or(end)?.integer, Sources::DATA);
                let (start, end) = (start.or_else(unknown)?, end.or_else(unknown)?);
                let range = if start.range.is_empty() || end.range.is_empty() {
                    Interval::EMPTY
                } else {
                    Interval::new(start.range.lo, end.range.hi.checked_sub((!inclusive).into())?)
                };
                (range, start.integer, Sources::VARIABLE)
            }
            Term::Binary(operator, left_id, right_id) => {
                let (left, right) = (self.of(left_id)?, self.of(right_id)?);
                let (range, sources) = (binary(operator, left, right)?, left.sources.and(right.sources));
                match (operator, self.columns) {
                    // The length of a slice such as `i * w..(i + 1) * w`.
                    (Operator::SaturatingSub, _)
                        if right.sources.varies
                            && let Some(lens @ Interval { lo: 0.., .. }) =
                                Affine::distance(self, right_id, left_id) =>
                    {
                        match lens.as_point() {
                            Some(_) => (lens, left.integer, Sources::LAUNCH),
                            None => (range.intersect(lens), left.integer, sources),
                        }
                    }
                    (Operator::Rem, Some((pitch, columns)))
                        if self.term(left_id) == Term::Index(0) && self.constant(right_id) == Some(pitch) =>
                    {
                        (range.intersect(columns), left.integer, sources)
                    }
                    _ => (range, left.integer, sources),
                }
            }
            Term::Negate(operand) => {
                let operand = self.of(operand)?;
                (operand.range.negate()?, operand.integer, operand.sources)
            }
            Term::Cast(operand) => {
                let integer = declared()?;
                match self.of(operand) {
                    Some(from) if self.fits(operand, integer) => (from.range, integer, from.sources),
                    from => return anything(integer, from.map_or(Sources::DATA, |from| from.sources)),
                }
            }
        };
        (integer.is_integer() && range.is_within(Interval::of_type(integer))).then_some(Fact {
            range,
            integer,
            sources,
        })
    }
}

/// The length of a capture that can be indexed.
pub(super) fn len_of(arg: &Arg<'_>) -> Option<usize> {
    match arg {
        Arg::Array(array) => Some(array.len),
        Arg::Value(value) => value.len,
        Arg::Accumulator(..) | Arg::Function | Arg::Struct(_) => None,
    }
}

/// Any value of a type, if an interval can hold them all.
fn anything(integer: Primitive, sources: Sources) -> Option<Fact> {
    (integer.is_integer() && integer != Primitive::U128).then(|| Fact {
        range: Interval::of_type(integer),
        integer,
        sources,
    })
}

/// The exact results of an operator, which the caller checks against the type.
pub(super) fn binary(operator: Operator, left: Fact, right: Fact) -> Option<Interval> {
    let (a, b) = (left.range, right.range);
    let operands_suit = match operator {
        Operator::Shl | Operator::Shr => b.is_within(Interval::new(0, 8 * left.integer.size() as i128 - 1)),
        Operator::Div | Operator::Rem | Operator::RemEuclid => {
            left.integer == right.integer && b.is_within(Interval::at_least(1))
        }
        Operator::WrappingAdd => true,
        _ => left.integer == right.integer,
    };
    if a.is_empty() || b.is_empty() {
        return Some(Interval::EMPTY);
    } else if !operands_suit {
        return None;
    }
    let exact =
        |function: fn(i128, i128) -> i128| Some(Interval::point(function(a.as_point()?, b.as_point()?)));
    match operator {
        Operator::Add => a.add(b),
        Operator::Sub => a.sub(b),
        Operator::Mul => a.corners(b, multiply),
        Operator::Div => a.corners(b, |a, b| Some(if a >= 0 { divide_down(a, b).0 } else { a / b })),
        Operator::RemEuclid if a.lo < 0 => Some(Interval::new(0, b.hi - 1)),
        Operator::Rem | Operator::RemEuclid => Some(remainder(a, b)),
        Operator::Shl => a.corners(b, |a, b| Some(a << b).filter(|shifted| shifted >> b == a)),
        Operator::Shr => a.corners(b, |a, b| Some(a >> b)),
        Operator::And => exact(|a, b| a & b).or_else(|| {
            let most = [a, b].into_iter().filter(|side| side.lo >= 0).map(|side| side.hi).min()?;
            Some(Interval::new(0, most))
        }),
        Operator::Xor => exact(|a, b| a ^ b).or_else(|| {
            (a.lo >= 0 && b.lo >= 0)
                .then(|| Interval::new(0, i128::MAX >> ((a.hi | b.hi).leading_zeros() - 1)))
        }),
        Operator::Min | Operator::LeastItem => Some(Interval::new(a.lo.min(b.lo), a.hi.min(b.hi))),
        Operator::Max => Some(Interval::new(a.lo.max(b.lo), a.hi.max(b.hi))),
        Operator::WrappingAdd | Operator::WrappingSub => {
            let exact = if operator == Operator::WrappingAdd { a.add(b) } else { a.sub(b) }?;
            let all = anything(left.integer, left.sources)?.range;
            Some(if exact.is_within(all) { exact } else { all })
        }
        Operator::Beside => None,
        Operator::SaturatingSub => {
            let (difference, limits) = (a.sub(b)?, Interval::of_type(left.integer));
            let clamp = |value: i128| value.clamp(limits.lo, limits.hi);
            Some(Interval::new(clamp(difference.lo), clamp(difference.hi)))
        }
    }
}

/// `a % b` for a positive `b`.
fn remainder(a: Interval, b: Interval) -> Interval {
    if let (Some(divisor), true) = (b.as_point(), a.lo >= 0) {
        let ((first, lo), (last, hi)) = (divide_down(a.lo, divisor), divide_down(a.hi, divisor));
        if first == last {
            return Interval::new(lo, hi);
        }
    }
    Interval::new(a.lo.clamp(1 - b.hi, 0), a.hi.clamp(0, b.hi - 1))
}
