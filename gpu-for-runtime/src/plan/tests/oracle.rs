//! Runs a summary iteration by iteration, with arithmetic that wraps as in a release build.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::Loop;
use crate::model::Primitive;
use crate::model::summary::{Access, Effect, Elements, Operator, Relation, Term, TermId};
use crate::plan::strides::Strides;
use crate::plan::{ArrayPlan, Partition};

/// Longer inner loops are cut short, after which coverage cannot be judged.
const MOST_INNER_STEPS: i128 = 64;

/// Names the first claim of the plan that the run disproves.
pub fn check(subject: &Loop, plan: &ArrayPlan) -> Result<(), &'static str> {
    let mut run = Run::new(subject);
    let (accesses, strides) = (subject.accesses.borrow(), subject.strides());
    for iteration in 0..subject.space.count() {
        run.iteration = iteration;
        for (access, strides) in accesses.iter().zip(&strides) {
            run.strides = strides.clone();
            run.nest(access, access.loops);
        }
    }

    let touches =
        || run.touches.iter().flat_map(|(&element, all)| all.iter().map(move |touch| (element, touch)));
    let clash = |test: &dyn Fn(&Access) -> bool, with_fields: bool| {
        touches().filter(|(_, (_, write))| write.effect.writes()).any(|(element, (iteration, write))| {
            run.touches[&element].iter().any(|(other_iteration, other)| {
                let apart = with_fields
                    && (other.effect, write.effect != Effect::BorrowMut) == (Effect::Read, true)
                    && other.fields.iter().zip(write.fields).any(|(a, b)| a != b);
                iteration != other_iteration && test(other) && !apart
            })
        })
    };
    let assigned: BTreeSet<usize> = touches()
        .filter(|(_, (_, access))| access.always && access.whole_element)
        .map(|(element, _)| element)
        .collect();
    let in_partition = |Partition { first, width }| {
        plan.span == (first..first + subject.space.count() as usize * width)
            && touches().all(|(element, &(iteration, _))| (element - first) / width == iteration as usize)
    };

    let in_one_piece = |pieces: Vec<Range<usize>>| {
        pieces.windows(2).all(|pair| pair[0].end < pair[1].start)
            && pieces.iter().all(|piece| !piece.is_empty() && piece.end <= subject.len)
            && run
                .uses
                .iter()
                .all(|used| pieces.iter().any(|it| it.start <= used.start && used.end <= it.end))
    };

    let claims = [
        ("pieces", subject.pieces().is_none_or(in_one_piece)),
        ("span", plan.span.end <= subject.len && touches().all(|(element, _)| plan.span.contains(&element))),
        (
            "written",
            touches()
                .all(|(element, (_, access))| !access.effect.writes() || plan.written.contains(&element)),
        ),
        ("strides", !run.left_its_strides),
        ("in_bounds", !plan.in_bounds || !run.strayed),
        ("owns_writes", !plan.owns_writes || !clash(&|other| other.effect.writes(), false)),
        ("exclusive", !plan.exclusive || (plan.owns_writes && !clash(&|_| true, true))),
        ("partition", plan.partition.is_none_or(in_partition)),
        (
            "overwritten",
            !plan.overwritten
                || (touches().all(|(_, (_, access))| access.effect == Effect::Write)
                    && (run.incomplete || assigned.len() == plan.span.len())),
        ),
    ];
    claims.into_iter().find(|(_, holds)| !holds).map_or(Ok(()), |(claim, _)| Err(claim))
}

struct Run<'a> {
    subject: &'a Loop,
    iteration: u64,
    inner: HashMap<TermId, (i128, Primitive)>,
    /// By inner loop: how far its variable is from its start.
    advanced: HashMap<TermId, i128>,
    /// The form of the access that is running.
    strides: Option<Strides>,
    left_its_strides: bool,
    noise: fastrand::Rng,
    touches: HashMap<usize, Vec<(u64, Access)>>,
    /// Each element or sub-slice that is touched.
    uses: Vec<Range<usize>>,
    /// Whether an index was out of bounds, or divided by zero.
    strayed: bool,
    /// Whether the loop panicked or was cut short.
    incomplete: bool,
}

impl<'a> Run<'a> {
    fn new(subject: &'a Loop) -> Self {
        let (inner, advanced, touches) = Default::default();
        Self {
            subject,
            iteration: 0,
            inner,
            advanced,
            strides: None,
            left_its_strides: false,
            noise: fastrand::Rng::with_seed(1),
            touches,
            uses: Vec::new(),
            strayed: false,
            incomplete: false,
        }
    }

    fn nest(&mut self, access: &Access, loops: &[TermId]) {
        let Some((&id, rest)) = loops.split_first() else { return self.touch(access) };
        let (Term::Inner { start, end, inclusive }, _) = self.subject.terms.borrow()[usize::from(id)] else {
            panic!("not a loop")
        };
        let (mut others, mut items) = (start, Vec::new());
        while let (Term::Binary(Operator::LeastItem, earlier, item), _) =
            self.subject.terms.borrow()[usize::from(others)]
        {
            items.push(item);
            others = earlier;
        }
        let listed = (!items.is_empty()).then(|| {
            Vec::from_iter(items.into_iter().chain([others]).filter_map(|it| Some(self.value(it)?.0)))
        });
        let Some(((start, integer), (end, _))) = self.value(start).zip(self.value(end)) else {
            return self.incomplete = true;
        };
        let end = end + i128::from(inclusive);
        self.incomplete |= end - start > MOST_INNER_STEPS;
        self.incomplete |= listed.is_some();
        for value in listed.unwrap_or_else(|| (start..end.min(start + MOST_INNER_STEPS)).collect()) {
            self.inner.insert(id, (value, integer));
            self.advanced.insert(id, value - start);
            self.nest(access, rest);
        }
    }

    fn touch(&mut self, access: &Access) {
        for guard in access.guards {
            let Some(((left, _), (right, _))) = self.value(guard.left).zip(self.value(guard.right)) else {
                return;
            };
            let holds = match guard.relation {
                Relation::Less => left < right,
                Relation::LessOrEqual => left <= right,
                Relation::Equal => left == right,
                Relation::NotEqual => left != right,
            };
            if !holds {
                return;
            }
        }
        let len = self.subject.len as i128;
        let bounds = match access.elements {
            Elements::Length | Elements::Within { .. } => return,
            Elements::Whole => Some((0, len)),
            Elements::One(id) => self.value(id).map(|(index, _)| (index, index + 1)),
            Elements::Range(start, end) => {
                self.value(start).zip(self.value(end)).map(|(start, end)| (start.0, end.0))
            }
        };
        if let (Some((start, end)), Some(Strides { offset, axes, loops, len, .. })) = (bounds, &self.strides)
        {
            let along_axes =
                (0..self.subject.space.axes().len()).map(|axis| axes[axis] * i128::from(self.position(axis)));
            let first =
                offset + along_axes.chain(loops.iter().map(|(id, by)| by * self.advanced[id])).sum::<i128>();
            self.left_its_strides |= (start, end) != (first, first + len);
        }
        match bounds {
            Some((start, end)) if start <= end && end <= len => {
                let used = start as usize..end as usize;
                used.clone()
                    .for_each(|it| self.touches.entry(it).or_default().push((self.iteration, *access)));
                self.uses.extend((!used.is_empty()).then_some(used));
            }
            _ => (self.strayed, self.incomplete) = (true, true),
        }
    }

    fn position(&self, axis: usize) -> u64 {
        let axes = self.subject.space.axes();
        self.iteration / axes[axis + 1..].iter().map(|axis| axis.count).product::<u64>() % axes[axis].count
    }

    /// `None` for a panic.
    fn value(&mut self, id: TermId) -> Option<(i128, Primitive)> {
        let (term, declared) = self.subject.terms.borrow()[usize::from(id)];
        let (exact, integer) = match term {
            Term::Unknown => (self.noise.i128(0..self.subject.len as i128 + 2), Primitive::Usize),
            Term::Index(axis) => {
                let axis = usize::from(axis);
                (self.subject.space.axes()[axis].value(self.position(axis)), self.subject.index_types[axis])
            }
            Term::Literal(value) => (value, declared?),
            Term::Capture(capture) => {
                (self.subject.values.borrow()[usize::from(capture) - 1] as i128, Primitive::Usize)
            }
            Term::AxisLen(..) => unreachable!("these arrays are flat"),
            Term::Len(_) => (self.subject.len as i128, Primitive::Usize),
            Term::Inner { .. } => self.inner[&id],
            Term::Constant | Term::Result(_) => unreachable!("these loops have no constants or calls"),
            // Each choice goes its own way, and the same way throughout an iteration.
            Term::Either(a, b) => {
                let is_first = fastrand::Rng::with_seed(self.iteration << 16 | u64::from(id)).bool();
                self.value(if is_first { a } else { b })?
            }
            Term::Negate(operand) => self.value(operand).map(|(value, integer)| (-value, integer))?,
            // A cast is within its type whatever went wrong inside it.
            Term::Cast(operand) => (self.value(operand).map_or(77, |(value, _)| value), declared?),
            Term::Binary(operator, left, right) => {
                let ((a, integer), (b, _)) = (self.value(left)?, self.value(right)?);
                (operate(operator, a, b, integer)?, integer)
            }
        };
        Some((integer.integer_value(&exact.to_le_bytes())?, integer))
    }
}

fn operate(operator: Operator, a: i128, b: i128, integer: Primitive) -> Option<i128> {
    let bits = 8 * integer.size() as i128;
    let least = if integer.is_signed() { -1 << (bits - 1) } else { 0 };
    let greatest = if integer.is_signed() { !least } else { (1 << bits) - 1 };
    Some(match operator {
        Operator::Add | Operator::WrappingAdd => a + b,
        Operator::Sub | Operator::WrappingSub => a - b,
        Operator::Mul => a.wrapping_mul(b),
        Operator::Div => a.checked_div(b)?,
        Operator::Rem => a.checked_rem(b)?,
        Operator::RemEuclid => a.checked_rem_euclid(b)?,
        Operator::Shl => a << (b & (bits - 1)),
        Operator::Shr => a >> (b & (bits - 1)),
        Operator::And => a & b,
        Operator::Xor => a ^ b,
        Operator::Min | Operator::LeastItem => a.min(b),
        Operator::Max => a.max(b),
        Operator::Beside => unreachable!("these arrays are flat"),
        Operator::SaturatingSub => (a - b).clamp(least, greatest),
    })
}
