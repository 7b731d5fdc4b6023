//! Whatever the summary, the plan neither panics nor claims anything false.

use fastrand::Rng;

use super::{Expr, Loop};
use crate::model::Primitive::{self, I8, I64, I128, U8, U32, U128, Usize};
use crate::model::summary::Operator;
use crate::model::summary::Operator::*;
use crate::model::summary::{Accumulation, Effect, Elements, Relation, Term};
use crate::plan::ArrayPlan;

const OPERATORS: [Operator; 15] = [
    Add,
    Sub,
    WrappingAdd,
    WrappingSub,
    Mul,
    Div,
    Rem,
    RemEuclid,
    Shl,
    Shr,
    And,
    Xor,
    Min,
    Max,
    SaturatingSub,
];
const CASES: u64 = 8_000;

#[test]
fn claims_hold_when_the_loop_runs() {
    type Claim = fn(&ArrayPlan) -> bool;
    let claims: [(&str, Claim); 5] = [
        ("in_bounds", |plan| plan.in_bounds && !plan.span.is_empty()),
        ("overwritten", |plan| plan.overwritten && plan.span.len() > 1),
        ("exclusive", |plan| plan.exclusive && plan.written.len() > 1),
        ("owned but read by others", |plan| plan.owns_writes && !plan.exclusive),
        ("partition", |plan| plan.partition.is_some()),
    ];
    let mut made = [0; 5];
    for seed in 0..CASES {
        let plan = small_loop(&mut Rng::with_seed(seed)).plan();
        made.iter_mut().zip(claims).for_each(|(count, (_, claim))| *count += u64::from(claim(&plan)));
    }
    for ((name, _), count) in claims.iter().zip(made) {
        assert!(count >= CASES / 500, "only {count} plans claimed {name}, which tests too little");
    }
}

#[test]
fn pieces_hold_when_indices_wrap_around() {
    let mut with_holes = 0;
    for seed in 0..CASES {
        let subject = periodic_loop(&mut Rng::with_seed(seed));
        subject.plan();
        with_holes += u64::from(subject.pieces().is_some_and(|pieces| pieces.len() > 1));
    }
    assert!(with_holes >= CASES / 10, "only {with_holes} arrays had holes, which tests too little");
}

#[test]
fn claims_hold_of_many_accesses() {
    let mut exclusive = 0;
    for seed in 0..CASES / 16 {
        let rng = &mut Rng::with_seed(seed);
        let subject = Loop::new(0..rng.usize(2..9), 400);
        let (i, factor, step) =
            (subject.index(0), pick(rng, &[1, 2, 5, 23, 24, 25, 48]), pick(rng, &[0, 1, 2, 7, 8]));
        for k in 0..24 {
            let at = i * factor + k * step + i128::from(rng.u8(..48) == 0);
            let guard = pick(rng, &[i, at]).is(relation(rng), rng.i128(0..9));
            let effect = pick(rng, &[Effect::Write, Effect::Write, Effect::Read]);
            subject.access(effect, at.one(), &[guard][..rng.usize(..8).min(1)], &[]);
        }
        exclusive += u64::from(subject.plan().exclusive);
    }
    assert!((CASES / 160..CASES / 17).contains(&exclusive), "{exclusive} plans were exclusive");
}

#[test]
fn extreme_values_never_panic() {
    for seed in 0..CASES {
        let rng = &mut Rng::with_seed(seed);
        let len = pick(rng, &[0, 1, 1 << 32, usize::MAX]);
        let subject = match rng.u8(..8) {
            0 => Loop::new(0..usize::MAX, len),
            1 => Loop::new(i128::MIN..i128::MIN + (1 << 63), len),
            2 => Loop::new(u128::MAX - 9..=u128::MAX, len),
            3 => Loop::new((i128::MAX - (1 << 62)..=i128::MAX).step_by(1 << 40), len),
            4 => Loop::new((0..usize::MAX).rev(), len),
            5 => Loop::new((i128::MIN..i128::MIN + (1 << 63)).rev().step_by(1 << 40), len),
            6 => Loop::new((i128::MAX as u128 - 4..i128::MAX as u128 + 4).rev(), len),
            _ => Loop::new((0..1usize << 31, (0..usize::MAX).step_by(1 << 33)), len),
        };
        let mut pool: Vec<Expr<'_>> =
            (0..subject.index_types.len()).map(|axis| subject.index(axis)).collect();
        let mut loops = Vec::new();
        for _ in 0..12 {
            let (left, right) = (pick(rng, &pool), pick(rng, &pool));
            let extreme =
                pick(rng, &[0, 1, -1, 2, 63, 127, 1 << 63, u64::MAX.into(), 1 << 126, i128::MAX, i128::MIN]);
            pool.push(match rng.u8(..8) {
                0 | 1 => left.cast(pick(rng, &[I128, U128, I64, Usize])),
                2 => subject.term(Term::Negate(left.id), left.integer),
                3 => *loops.push_mut(subject.inner(left, right.cast(left.integer))),
                4 | 5 => left.apply(pick(rng, &OPERATORS), right.cast(left.integer)),
                _ => left.apply(pick(rng, &OPERATORS), extreme),
            });
        }
        for _ in 0..3 {
            let [a, b, c, d] = [(); 4].map(|()| pick(rng, &pool));
            let elements = if rng.bool() { a.cast(Usize).one() } else { a.cast(Usize).to(b.cast(Usize)) };
            let guards = [c.is(relation(rng), d.cast(c.integer)), a.is(relation(rng), b.cast(a.integer))];
            subject.access(
                Effect::Write,
                elements,
                &guards[..rng.usize(..3)],
                &loops[..rng.usize(..=loops.len())],
            );
        }
        assert!(subject.unchecked_plan().span.end <= len);
        assert!(subject.pieces().into_iter().flatten().all(|piece| piece.end <= len));
    }
}

fn small_loop(rng: &mut Rng) -> Loop {
    let len = pick(rng, &[0, 5, 12, 30, 100, 300, 300, 300]);
    let mut axis = |most: usize| {
        let (start, step) = (pick(rng, &[0, 0, 0, 1, 3]), pick(rng, &[1, 1, 1, 2, 3]));
        (start..start + rng.usize(1..=most) * step).step_by(step)
    };
    let (long, a, b, c) = (axis(14), axis(4), axis(4), axis(3));
    let subject = match rng.u8(..12) {
        8 | 9 => Loop::new(long.rev(), len),
        10 => Loop::new((a.rev(), b, c.rev()), len),
        11 => Loop::new((a, (rng.i8(-3..0)..rng.i8(0..3)).rev()), len),
        0..4 => Loop::new(long, len),
        4 => Loop::new(rng.i8(-6..0)..rng.i8(0..6), len),
        5 | 6 => Loop::new((a, b), len),
        _ => Loop::new((a, b, c), len),
    };

    let mut variables: Vec<Expr<'_>> =
        (0..subject.index_types.len()).map(|axis| subject.index(axis)).collect();
    let mut loops = Vec::new();
    while loops.len() < 2 && rng.u8(..3) == 0 {
        let start =
            if rng.bool() { subject.literal(rng.i128(0..2)) } else { index(&subject, &variables, rng) };
        let end = if rng.u8(..4) > 0 { start + rng.i128(0..4) } else { index(&subject, &variables, rng) % 7 };
        let inner =
            subject.term(Term::Inner { start: start.id, end: end.id, inclusive: rng.u8(..4) == 0 }, Usize);
        loops.push(inner);
        variables.push(inner);
    }

    // Accesses near one index are the ones whose overlap is hard to judge.
    let mut base = index(&subject, &variables, rng);
    let only_writes = rng.bool();
    for _ in 0..rng.u8(1..4) {
        if rng.u8(..4) == 0 {
            base = index(&subject, &variables, rng);
        }
        let at = pick(rng, &[base, base, base + 1, base + 2, base - 1]);
        let elements = match rng.u8(..16) {
            0 => Elements::Whole,
            1 => at.to(index(&subject, &variables, rng)),
            2..5 => at.to(at + rng.i128(0..4)),
            _ => at.one(),
        };
        let guards: Vec<_> = (0..pick(rng, &[0, 0, 0, 1, 1, 2, 3]))
            .map(|_| {
                let terms = subject.terms.borrow().len();
                let left = if rng.bool() {
                    any(&subject, &variables, rng, 2)
                } else {
                    reused(&subject, terms, at, rng)
                };
                let right = any(&subject, &variables, rng, 0).cast(left.integer);
                if rng.bool() { left.is(relation(rng), right) } else { right.is(relation(rng), left) }
            })
            .collect();
        let effects = [
            Effect::Write,
            Effect::Read,
            Effect::Read,
            Effect::Borrow,
            Effect::Accumulate(Accumulation::Add),
        ];
        subject.access(
            if only_writes { Effect::Write } else { pick(rng, &effects) },
            elements,
            &guards,
            &loops,
        );
        if rng.u8(..8) == 0 {
            subject.field(pick(rng, &[&["x"][..], &["y"], &["x", "y"]]));
        }
    }
    subject
}

/// A few iterations of a stencil on a ring or a torus, often at one of its ends.
fn periodic_loop(rng: &mut Rng) -> Loop {
    let (n, width) = (pick(rng, &[16, 37, 64, 128, 250]), pick(rng, &[1, 1, 3, 4]));
    let start = pick(rng, &[0, 0, 1, n / 2, n - 4, n - 2]);
    let subject = Loop::new((start..start + rng.usize(1..5), 0..width), n * width);
    let (y, x, w) = (subject.index(0), subject.index(1), subject.captured(width));
    for _ in 0..rng.u8(1..4) {
        let mut loops = Vec::new();
        let offset = match rng.u8(..8) {
            0 => *loops.push_mut(subject.inner(subject.literal(0), subject.literal(rng.i128(0..5)))),
            1 => *loops.push_mut(subject.listed(&[n - 1, 0, rng.usize(..n)].map(|it| subject.captured(it)))),
            2 => subject.unknown().cast(U8).cast(Usize) % 4,
            _ => subject.captured(pick(rng, &[0, 1, 2, n / 2, n - 1])),
        };
        let row = wrapped(y, offset, n, rng);
        let elements = match rng.u8(..8) {
            0 => (row * w).to((row + rng.i128(0..3)) * w),
            1 => (row * w).to(row * w + x),
            2 => (row * w).to((wrapped(y, offset, n, rng) + 1) * w),
            _ => (row * w + wrapped(x, subject.literal(rng.i128(0..2)), width, rng)).one(),
        };
        let guard = [pick(rng, &[y, row]).is(relation(rng), pick(rng, &[0, 1, n as i128 - 1]))];
        subject.access(Effect::Read, elements, &guard[..usize::from(rng.u8(..4) == 0)], &loops);
    }
    subject
}

/// One of the ways, right or wrong, to move a place round a ring of `n`.
fn wrapped<'a>(place: Expr<'a>, offset: Expr<'a>, n: usize, rng: &mut Rng) -> Expr<'a> {
    let integer = pick(rng, &[Usize, Usize, I64, I64, U32, U8, I8, I128]);
    let n = place.of.captured(n).cast(integer);
    let moved =
        place.cast(integer).apply(pick(rng, &[Add, Sub, WrappingAdd, WrappingSub]), offset.cast(integer));
    let wrapped = match rng.u8(..9) {
        0 => moved % n,
        1 => (moved + n) % n,
        2 => (moved % n + n) % n,
        3 => moved.apply(RemEuclid, n),
        4 => moved & (n - 1),
        5 => (n - 1) & moved,
        6 => moved.or(n - 1),
        7 => (moved + n).or((moved - n).or(moved)),
        _ => moved.apply(pick(rng, &OPERATORS), n),
    };
    wrapped.cast(Usize)
}

/// The index itself or one of its operands, so that a guard says something about it.
fn reused<'a>(subject: &'a Loop, depth: usize, at: Expr<'a>, rng: &mut Rng) -> Expr<'a> {
    let term = subject.terms.borrow()[usize::from(at.id)].0;
    match term {
        Term::Binary(_, left, right) if depth > 0 && rng.u8(..3) > 0 => {
            reused(subject, depth - 1, Expr { id: pick(rng, &[left, right]), ..at }, rng)
        }
        _ => at,
    }
}

/// Mostly a sum of multiples, as real indices are.
fn index<'a>(subject: &'a Loop, variables: &[Expr<'a>], rng: &mut Rng) -> Expr<'a> {
    let mut sum = subject.literal(pick(rng, &[0, 0, 1, 2, 6, 40]));
    for &variable in variables {
        let variable =
            if variable.integer == Usize { variable } else { (variable + rng.i128(4..8)).cast(Usize) };
        let factor = pick(rng, &[1, 1, 1, 2, 3, 4, 5, 12]);
        let factor = if rng.bool() { subject.literal(factor) } else { subject.captured(factor as usize) };
        sum = match rng.u8(..12) {
            0 => sum,
            1 => sum - variable * factor,
            2 => sum + any(subject, variables, rng, 2).cast(Usize),
            3 => {
                sum + variable / factor * pick(rng, &[factor, subject.literal(1)])
                    + variable % factor * rng.i128(1..6)
            }
            _ => sum + variable * factor,
        };
    }
    sum
}

fn any<'a>(subject: &'a Loop, variables: &[Expr<'a>], rng: &mut Rng, depth: u8) -> Expr<'a> {
    let operand = |rng: &mut Rng| any(subject, variables, rng, depth - 1);
    match (rng.u8(..12), depth) {
        (0..7, 0) | (0, _) => subject.captured(rng.usize(..9)),
        (7, 0) => subject.unknown().cast(U8).cast(Usize) % 4,
        (8, 0) => subject.term(Term::Len(0), Usize),
        (_, 0) | (1..4, _) => pick(rng, variables),
        (4, _) => operand(rng).cast(pick::<Primitive>(rng, &[I8, U8, U32, I64, Usize])),
        (5, _) => subject.term(Term::Negate(operand(rng).cast(I8).id), I8),
        (6, _) => {
            let first = operand(rng);
            first.or(operand(rng).cast(first.integer))
        }
        _ => {
            let left = operand(rng);
            left.apply(pick(rng, &OPERATORS), operand(rng).cast(left.integer))
        }
    }
}

fn relation(rng: &mut Rng) -> Relation {
    pick(rng, &[Relation::Less, Relation::Less, Relation::LessOrEqual, Relation::Equal, Relation::NotEqual])
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
