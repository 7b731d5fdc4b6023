//! What the macro read from a loop's tokens. The plan evaluates it against the values of one launch.
//!
//! A summary is complete: every use of a capture is one of its accesses. It holds no types, because
//! the macro knows none; the [`Program`](crate::model::Program) supplies them.
//!
//! A `#[gpu_fn]` has a summary too, whose captures are its parameters. The linker splices those into the loop's,
//! so the summary of a `Program` has no calls.

use std::hash::{Hash, Hasher};

/// The position of a term in [`Summary::terms`]. A term refers only to earlier ones.
pub type TermId = u16;
/// The position of a capture in [`Summary::captures`], and of its argument in a launch.
pub type CaptureId = u16;
/// The position of an inner loop in [`Summary::loops`].
pub type LoopId = u16;

/// Everything that the tokens show about one loop or function.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// Which macro made the loop.
    pub form: Form,
    /// The captured places, as the user spelled them.
    pub captures: &'static [&'static str],
    /// The captures that lie inside others. In a function they are the fields of parameters.
    pub parts: &'static [Part],
    /// The integer expressions that indices and guards are made of. Equal expressions share a term.
    pub terms: &'static [Term],
    /// Every use of a captured array or accumulator, in source order and then those of callees. Reads of values may
    /// appear too.
    pub accesses: &'static [Access],
    /// Every inner loop, each after the one around it.
    pub loops: &'static [Loop],
    /// The operators, indices, calls and branches outside any inner loop.
    pub operations: u32,
    /// The calls, other than those that measure an array or make up an inner loop.
    pub calls: &'static [Call],
    /// The operations that may do the same in all iterations but those near the ends of the range.
    pub edges: &'static [Edge],
    /// Whether the text takes the hooks by which a schedule steps into it.
    pub takes_hooks: bool,
    /// What a function returns.
    pub result: TermId,
    /// The access whose reference a function returns, if that is all that it does with it.
    pub returned: Option<u16>,
    /// Captures that the body divides by, so that a launch can prove the division safe.
    pub divisors: &'static [CaptureId],
    /// The length of the first nested `gpu_reduce!`, when a group of threads may share each iteration.
    pub nested_reduction: Option<TermId>,
    /// The loops of the reductions that such a group shares, each with whether every iteration runs it just once.
    pub shared_reductions: &'static [(LoopId, bool)],
    /// The loop after those reductions that the group may stay for, if its trips are independent.
    pub shared_loop: Option<LoopId>,
    /// Set if a group of threads may share each iteration in phases instead.
    pub phases: Option<Phases>,
    /// Why threads cannot share its inner loops.
    pub unshared: Option<&'static str>,
    /// Set if the loop is dependent once it is long enough.
    pub dependence: Option<Dependence>,
    /// Positions in `edges`, and the verdicts that the CPU's body takes for granted in an interior.
    pub expected: &'static [(usize, Verdict)],
    /// Whether the CPU's body can pause in its first inner loop.
    pub pauses: bool,
    /// Whether that loop may run bounds checks that no plan can drop, as a callee's are.
    pub pauses_in_checks: bool,
    /// Whether the closure carries `#[fast_math]`.
    pub fast_math: bool,
    /// Whether the body of a scan does nothing where `through` equals `before`.
    pub filters: bool,
    /// Set if its body is those of several loops.
    pub fusion: Option<Fusion>,
}

/// A body in which a barrier follows each inner loop, and each piece of code that only the group's leader runs.
#[derive(Clone, Copy, Debug)]
pub struct Phases {
    /// The inner loops, each as its innermost axis and the number of its axes.
    pub loops: &'static [(LoopId, u16)],
    /// Whether two iterations of one may update the same place.
    pub updates_collide: bool,
}

/// Adjacent loops as one, which runs only where nothing can tell. Otherwise it *declines*, and they run in turn.
#[derive(Clone, Copy, Debug)]
pub struct Fusion {
    /// How many there are.
    pub loops: u64,
    /// What the last uses, which alone may have totals. A length is no use.
    pub last_uses: &'static [(CaptureId, LastUse)],
}

/// What the last of some fused loops does with a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastUse {
    /// It only assigns elements.
    Assigns,
    /// Anything else.
    Reads,
    /// It reads the scratch array whose element this value stands for.
    ReadsScratch,
}

impl Summary {
    /// The fields that an expansion leaves out.
    pub const EMPTY: Self = Self {
        form: Form::For,
        captures: &[],
        parts: &[],
        terms: &[Term::Unknown],
        accesses: &[],
        loops: &[],
        operations: 0,
        calls: &[],
        edges: &[],
        takes_hooks: false,
        result: 0,
        returned: None,
        divisors: &[],
        nested_reduction: None,
        shared_reductions: &[],
        shared_loop: None,
        phases: None,
        unshared: None,
        dependence: None,
        expected: &[],
        pauses: false,
        pauses_in_checks: false,
        fast_math: false,
        filters: false,
        fusion: None,
    };

    /// The accesses that answer for the elements of a capture, with their positions.
    pub(crate) fn uses(&self, capture: usize) -> impl Iterator<Item = (usize, &'static Access)> {
        let all = self.accesses.iter().enumerate();
        all.filter(move |(_, access)| {
            usize::from(access.capture) == capture
                && !matches!(access.elements, Elements::Length | Elements::Within { .. })
        })
    }
}

/// A capture that is reached from another by fields. In a function that is one field, and `whole` comes first.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Part {
    pub capture: CaptureId,
    pub whole: CaptureId,
    pub fields: &'static [&'static str],
}

/// A `for`, `while` or `loop`, an iterator chain, or one axis of a nested macro.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    /// The innermost loop around it.
    pub parent: Option<LoopId>,
    /// The [`Term::Inner`] that has its bounds, or an unknown term. Over an array it counts the elements.
    pub variable: TermId,
    /// The distance between the variable's values, unless that is 1. They may come in either order.
    pub step: Option<TermId>,
    /// Whether its body runs to its end for each of those values, unless it panics. It says nothing if the
    /// variable is unknown.
    pub completes: bool,
    /// The operations of one trip, outside any loop within it.
    pub operations: u32,
    /// Set if the text hands the loop to the schedule, which may then run its trips by their numbers.
    pub handover: Option<Handover>,
}

/// An outermost loop that every iteration runs to its end, and that keeps its state in listed variables.
#[derive(Clone, Copy, Debug)]
pub struct Handover {
    /// Whether its variable counts down.
    pub reversed: bool,
    /// At most this many values go from one trip to the next.
    pub carried: u16,
    /// The lengths of the slices that it is zipped with, any of which may end it early.
    pub zipped: &'static [TermId],
}

/// An operation that keeps an index within an array, or tests whether it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// `min`, `max`, `saturating_sub`, `%` or `rem_euclid`, or a `/` that finds the row of a flat index.
    Operation(TermId),
    /// `clamp`, whose term is the minimum of a maximum.
    Clamp(TermId),
    /// A comparison or `contains`, which is true just if all of these hold.
    Test(&'static [Guard]),
}

/// What an edge gives for its operands `a` and `b` throughout an interior. Device code has the same names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing simpler than itself.
    Open,
    /// `a`
    Left,
    /// `b`
    Right,
    /// `a - b`
    Difference,
    /// `a + b`
    Sum,
    /// Whichever of `a`, `a - b` and `a + b` is in `0..b`.
    OneTurn,
    /// Whichever of `a` and `a - b` is within [`NEAR_OFFSET`](Self::NEAR_OFFSET) of the iteration's row.
    NearRow,
    /// The same for its column.
    NearColumn,
    /// The iteration's row, in a line that is cut into rows.
    Row,
    /// Its column.
    Column,
    /// A comparison holds.
    True,
    /// A comparison fails.
    False,
}

impl Verdict {
    /// The farthest that a wrapped index may be from its iteration, and count as near.
    pub const NEAR_OFFSET: u32 = 64;
}

/// One call of a function or method. The last three fields are as in [`Access`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Call {
    /// Its placeholder in the text.
    pub callee: &'static str,
    /// A receiver comes first. Unknown ones at the end are left out.
    pub arguments: &'static [Argument],
    /// Whether the caller returns at once if a loop in the callee has been paused.
    pub can_pause: bool,
    pub guards: &'static [Guard],
    pub loops: &'static [LoopId],
    pub always: bool,
}

/// What is known of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// It has the value of this term.
    Value(TermId),
    /// It is a capture or a reference to one. The access at this position stands for whatever callees do with that.
    Lent(u16),
    /// It is a part of a capture.
    Slice(Window),
}

/// The `len` elements of a capture from `first` on, which are part of a borrow of `start..end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Window {
    pub capture: CaptureId,
    pub start: TermId,
    pub end: TermId,
    pub first: TermId,
    /// If this is unknown, the other terms say nothing.
    pub len: TermId,
    pub mutable: bool,
}

/// Each iteration of a unit-step loop reads an element that another, this far away, writes.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Dependence {
    pub capture: CaptureId,
    pub distance: u64,
}

/// The macro that made a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `gpu_for!`
    For,
    /// `gpu_reduce!`
    Reduce(Combine),
    /// `gpu_scan!`
    Scan(Combine),
    /// A sort in `gpu!`, of the first capture's elements at the loop's positions.
    Sort {
        /// Whether its closure is a comparison, and no key.
        compares: bool,
    },
}

impl Form {
    /// Whether elements move between its positions, so that it cannot be cut into parts.
    pub(crate) fn is_sort(self) -> bool {
        matches!(self, Self::Sort { .. })
    }
}

/// What the tokens show of a combine closure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    /// Exactly this operation on its two parameters. It commutes if the value is a primitive.
    Plain(Accumulation),
    /// Anything else: associative, and no more.
    Custom,
}

/// An integer expression. Its type is that of its leaves, and a leaf that turns out to be no
/// primitive integer makes it unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// Anything that the macro could not follow. Two uses of this term need not be equal.
    Unknown,
    /// The loop variable of this axis.
    Index(u8),
    /// A literal, with its type in [`Program::term_types`](crate::model::Program::term_types).
    Literal(i128),
    /// A named constant, with its value in [`Program::term_values`](crate::model::Program::term_values).
    Constant,
    /// The value of a captured scalar.
    Capture(CaptureId),
    /// `capture.len()`. Unknown unless the capture is an array.
    Len(CaptureId),
    /// The length of one axis. Unknown unless the capture is an array with axes.
    AxisLen(CaptureId, u8),
    /// The variable of an inner [`Loop`] over `start..end`, or `start..=end`.
    Inner {
        /// The first value.
        start: TermId,
        /// The bound.
        end: TermId,
        /// Whether the bound is a value too.
        inclusive: bool,
    },
    /// Rust's checked meaning of an operator or method.
    Binary(Operator, TermId, TermId),
    /// One of two terms, by a choice that is not followed, as of an `if`. No two choices share a term.
    Either(TermId, TermId),
    /// `-term`
    Negate(TermId),
    /// `term as T`, with `T` in [`Program::term_types`](crate::model::Program::term_types).
    Cast(TermId),
    /// What the call at this position returns. Linking replaces it.
    Result(u16),
}

/// The operators and methods that terms follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    RemEuclid,
    Shl,
    Shr,
    And,
    Xor,
    Min,
    /// `Min`, of items of a list. An inner loop that starts from it takes no values but those items.
    LeastItem,
    Max,
    SaturatingSub,
    /// Also `wrapping_add_signed`, so the operands may differ in type.
    WrappingAdd,
    WrappingSub,
    /// No number, but an index of several axes: `[z, y, x]` is `(z Beside y) Beside x`.
    Beside,
}

/// A comparison that is known to hold: `left` is `relation` to `right`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Guard {
    pub left: TermId,
    pub relation: Relation,
    pub right: TermId,
}

/// The macro writes `>` and `>=` the other way round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Relation {
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
}

/// One use of a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// The capture.
    pub capture: CaptureId,
    /// Which of its elements.
    pub elements: Elements,
    /// The fields followed inside the element, up to the first inner index.
    pub fields: &'static [&'static str],
    /// Whether the use covers the whole element, with no field or inner index.
    pub whole_element: bool,
    /// What is done to them.
    pub effect: Effect,
    /// Some of the comparisons that hold wherever the access runs. They hold as written only if both sides
    /// are integers: the macro negates a condition for its `else` branch and after an early exit.
    pub guards: &'static [Guard],
    /// The inner loops around it, outermost first.
    pub loops: &'static [LoopId],
    /// Whether every iteration that does not panic runs it, for every value between the bounds of `loops`.
    pub always: bool,
}

impl Hash for Access {
    /// The innermost guard tells most accesses apart, and a long body has many more.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.capture, self.elements, self.guards.last(), self.loops.last()).hash(state);
    }
}

impl Access {
    /// A use of all of a capture, of which nothing more is known.
    pub(crate) const fn whole(capture: CaptureId, effect: Effect) -> Self {
        let elements = Elements::Whole;
        Self {
            capture,
            elements,
            fields: &[],
            whole_element: true,
            effect,
            guards: &[],
            loops: &[],
            always: false,
        }
    }
}

/// The part of a capture that an access names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Elements {
    /// None: `len()`, `is_empty()`, or a reference for a callee whose own accesses are listed.
    Length,
    /// `capture[term]`. An unknown term may be a range.
    One(TermId),
    /// `capture[start..end]`, where an open end is [`Term::Len`].
    Range(TermId, TermId),
    /// The capture itself, as in `helper(&a)`, `a.iter()` or `total += x`.
    Whole,
    /// `capture[index]`, reached through a borrow of `start..end` that another access answers for. A `Write` that
    /// runs `always` does so in every trip that its loop makes.
    #[allow(missing_docs)]
    Within { start: TermId, end: TermId, index: TermId },
}

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Copies the value out.
    Read,
    /// Assigns with `=`. On a range: `fill` or `copy_from_slice`, which takes `&mut` of it as well.
    Write,
    /// Reads and then assigns, in two steps, as `swap` does.
    Update,
    /// Reads and assigns in one step, which no other iteration can come between.
    Accumulate(Accumulation),
    /// Takes `&` of it.
    Borrow,
    /// Takes `&mut` of it.
    BorrowMut,
}

/// The operations that lose no update.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Accumulation {
    Add,
    /// Mixes with `Add` on one target.
    Sub,
    Mul,
    /// Also `flag = false`.
    And,
    /// Also `flag = true`.
    Or,
    Xor,
    Min,
    Max,
    WrappingAdd,
    /// Mixes with `WrappingAdd` on one target.
    WrappingSub,
    WrappingMul,
    /// Any other operation, which can only be run as the user wrote it.
    Custom,
}

impl Accumulation {
    /// Accumulations of one family commute with each other: `Sub` counts as `Add`.
    pub const fn family(self) -> Self {
        match self {
            Self::Sub => Self::Add,
            Self::WrappingSub => Self::WrappingAdd,
            other => other,
        }
    }

    /// The operation that gives the same bits, and counts a wrap as an overflow.
    pub const fn checked(self) -> Self {
        match self {
            Self::WrappingAdd => Self::Add,
            Self::WrappingSub => Self::Sub,
            Self::WrappingMul => Self::Mul,
            other => other,
        }
    }
}

impl Effect {
    /// Whether the access may change the capture.
    pub const fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::Borrow)
    }
}
