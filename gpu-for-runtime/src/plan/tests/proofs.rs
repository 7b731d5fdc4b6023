//! What the plan must be able to prove, because speed depends on it, and what it must not.

use super::{Expr, Loop};
use crate::model::Primitive::{I32, I64, U8, Usize};
use crate::model::summary::Relation::{Equal, NotEqual};
use crate::model::summary::{Accumulation, Effect, Elements, Operator};
use crate::plan::Partition;

#[test]
fn the_loop_variable_gives_partition() {
    let map = Loop::new(2..9usize, 20);
    let plan = map.write(map.index(0) + map.captured(3)).plan();
    assert_eq!(
        (plan.span, plan.written, plan.partition),
        (5..12, 5..12, Some(Partition { first: 5, width: 1 }))
    );
    assert!(plan.overwritten && plan.in_bounds && plan.exclusive);

    let plan = map.read(map.index(0)).plan();
    assert_eq!((plan.span, plan.written, plan.partition), (2..12, 5..12, None));
    assert!(plan.owns_writes && !plan.exclusive && !plan.overwritten);
}

#[test]
fn counting_down_proves_as_much() {
    let pairs = Loop::new((2..9usize).step_by(2).rev(), 20);
    let plan = pairs.write(pairs.index(0)).write(pairs.index(0) + 1).plan();
    assert_eq!((plan.span, plan.partition), (2..10, None));
    assert!(plan.overwritten && plan.in_bounds && plan.exclusive);
    assert!(!pairs.read(pairs.index(0) + 2).plan().exclusive);
}

#[test]
fn channels_cover_their_span_only_together() {
    let rgb = Loop::new(1..5usize, 15);
    let pixel = rgb.index(0) * 3;
    let plan = rgb.write(pixel + 1).plan();
    assert_eq!((plan.span, plan.overwritten, plan.exclusive), (4..14, false, true));
    assert!(!rgb.write(pixel + 2).plan().overwritten);
    let plan = rgb.write(pixel).plan();
    assert_eq!(
        (plan.overwritten, plan.exclusive, plan.partition),
        (true, true, Some(Partition { first: 3, width: 3 }))
    );
    assert!(!rgb.write(pixel + 3).plan().owns_writes);
}

#[test]
fn guards_keep_neighbours_in_bounds() {
    for spelling in 0..3 {
        let rod = Loop::new(0..9usize, 9);
        let (i, n) = (rod.index(0), rod.captured(9));
        let guards = [
            [i.above(0), i.below(n - 1)],
            [i.is(NotEqual, 0), i.is(NotEqual, n - 1)],
            [i.above(0), (i - 1).below(n - 2)],
        ][spelling];
        rod.access(Effect::Read, (i - 1).one(), &guards, &[]).access(
            Effect::Read,
            (i + 1).one(),
            &guards,
            &[],
        );
        rod.access(Effect::Read, (i + 3).one(), &[(i + 3).below(n)], &[]);
        assert!(rod.plan().in_bounds, "spelling {spelling}");
        assert!(!rod.access(Effect::Read, (i + 2).one(), &guards, &[]).plan().in_bounds);
    }
}

#[test]
fn guards_on_a_quotient_and_remainder_bound_the_index() {
    for spelling in 0..3 {
        let image = Loop::new(0..35usize, 35);
        let (i, h, w) = (image.index(0), image.captured(5), image.captured(7));
        let (y, x) = (i / w, i % w);
        let guards = [
            [y.above(0), y.below(h - 1), x.above(0), x.below(w - 1)],
            [x.above(0), (x + 1).below(w), y.above(0), (y + 1).below(h)],
            [y.is(NotEqual, 0), x.is(NotEqual, 0), y.is(NotEqual, h - 1), x.is(NotEqual, w - 1)],
        ][spelling];
        for at in [i - w, i + w, i - 1, i + 1, (y - 1) * w + x, y * w + x + 1] {
            image.access(Effect::Read, at.one(), &guards, &[]);
        }
        image.access(Effect::Read, (i - 1).one(), &[x.above(0)], &[]);
        image.access(Effect::Read, (i + 1).one(), &[(x + 1).below(w)], &[]);
        assert!(image.plan().in_bounds, "spelling {spelling}");
    }
}

#[test]
fn other_operators_have_bounds() {
    let ring = Loop::new(0..16usize, 16);
    let (i, n) = (ring.index(0), ring.captured(16));
    let hash = ring.unknown().cast(Usize);
    for at in [(i + 1) % n, (i + n - 1) % n, i ^ 5, hash & 15, hash % n, (i + 1).apply(Operator::Min, n - 1)]
    {
        ring.read(at);
    }
    assert!(ring.read(i.apply(Operator::SaturatingSub, 1)).plan().in_bounds);
    assert!(!ring.read(ring.unknown() & 15).plan().in_bounds, "an unknown type may define `&` as it likes");
}

#[test]
fn an_index_that_may_wrap_may_be_anywhere() {
    let wraps = Loop::new(0..4usize, 100);
    let plan = wraps.write(wraps.index(0) - 1 + 5).plan();
    assert_eq!((plan.span, plan.in_bounds, plan.owns_writes), (0..100, false, false));

    let narrowed = Loop::new(0..300usize, 300);
    let plan = narrowed.write(narrowed.index(0).cast(U8).cast(Usize)).plan();
    assert_eq!((plan.span, plan.in_bounds, plan.owns_writes), (0..256, true, false));
}

#[test]
fn mirrored_signed_and_huge_indices_are_owned() {
    let mirrored = Loop::new(2..7usize, 12);
    let signed = Loop::new(-4i32..3, 7);
    let huge = Loop::new(usize::MAX - 6..usize::MAX, 6);
    for (plan, span) in [
        (mirrored.write(mirrored.literal(11) - mirrored.index(0)).plan(), 5..10),
        (signed.write((signed.index(0) + 4).cast(Usize)).plan(), 0..7),
        (huge.write(huge.index(0) - huge.captured(usize::MAX - 6)).plan(), 0..6),
    ] {
        assert_eq!((plan.span, plan.exclusive, plan.overwritten), (span, true, true));
    }
}

#[test]
fn rows_are_owned_however_they_are_written() {
    let image = Loop::new((0..3usize, 0..5usize), 15);
    let transposed = Loop::new((0..3usize, 0..5usize), 15);
    let by_loop = Loop::new(0..3usize, 15);
    let by_bounds = Loop::new(0..3usize, 15);
    let by_slice = Loop::new((0..3usize, 0..5usize), 45);
    let by_division = Loop::new(0..15usize, 15);
    let stepped = Loop::new((0..15usize).step_by(3), 15);

    image.write(image.index(0) * image.captured(5) + image.index(1));
    transposed.write(transposed.index(1) * 3 + transposed.index(0));
    let j = by_loop.inner(by_loop.literal(0), by_loop.captured(5));
    by_loop.access(Effect::Write, (by_loop.index(0) * 5 + j).one(), &[], &[j]);
    let j = by_bounds.inner(by_bounds.index(0) * 5, (by_bounds.index(0) + 1) * 5);
    by_bounds.access(Effect::Write, j.one(), &[], &[j]);
    let pixel = (by_slice.index(0) * 5 + by_slice.index(1)) * 3;
    by_slice.access(Effect::Write, pixel.to(pixel + 3), &[], &[]);
    let i = by_division.index(0);
    by_division.write(i / 5 * 5 + i % 5);
    let i = stepped.index(0);
    stepped.write(i).write(i + 2).write(i + 1);

    for subject in [image, transposed, by_loop, by_bounds, by_slice, by_division, stepped] {
        let plan = subject.plan();
        assert!(plan.exclusive && plan.overwritten && plan.span == (0..subject.len), "{subject:?}");
    }
}

#[test]
fn a_flat_transpose_is_owned() {
    let flat = Loop::new(0..15usize, 15);
    let i = flat.index(0);
    assert!(flat.write(i % 5 * 3 + i / 5).plan().exclusive);
}

#[test]
fn rows_that_run_into_each_other_are_not_owned() {
    let image = Loop::new((0..3usize, 0..6usize), 99);
    assert!(!image.write(image.index(0) * 5 + image.index(1)).plan().owns_writes);
}

#[test]
fn elimination_reads_only_what_nobody_writes() {
    let lu = Loop::new((3..8usize, 3..8usize), 64);
    let (i, j, k, n) = (lu.index(0), lu.index(1), lu.captured(2), lu.captured(8));
    lu.read(i * n + k).read(k * n + j).access(
        Effect::Accumulate(Accumulation::Sub),
        (i * n + j).one(),
        &[],
        &[],
    );
    assert!(lu.plan().exclusive);
    let plan = lu.read(j * n + i).plan();
    assert!(plan.owns_writes && !plan.exclusive);
}

#[test]
fn different_fields_do_not_conflict_unless_borrowed() {
    let bodies = Loop::new(0..6usize, 6);
    bodies.write(bodies.index(0)).field(&["vel"]).read(bodies.unknown()).field(&["pos"]);
    assert!(bodies.plan().exclusive);
    assert!(
        !bodies.access(Effect::Borrow, bodies.unknown().one(), &[], &[]).field(&["pos"]).plan().exclusive
    );
}

#[test]
fn one_chosen_iteration_owns_what_it_writes() {
    let first = Loop::new(0..6usize, 6);
    let only_first = [first.index(0).is(Equal, 0)];
    assert!(first.access(Effect::Write, first.literal(4).one(), &only_first, &[]).plan().exclusive);
    assert!(!first.access(Effect::Read, Elements::Whole, &[], &[]).plan().exclusive);
}

#[test]
fn bins_need_one_family_of_accumulations() {
    let histogram = Loop::new(0..6usize, 4);
    let accumulate =
        |how| histogram.access(Effect::Accumulate(how), histogram.unknown().one(), &[], &[]).plan().bins;
    assert_eq!(accumulate(Accumulation::Sub), Some(Accumulation::Add));
    assert_eq!(accumulate(Accumulation::Add), Some(Accumulation::Add));
    assert_eq!(accumulate(Accumulation::Max), None);
}

#[test]
fn the_operands_of_a_matrix_product_have_strides() {
    let subject = Loop::new((1..4usize, 0..5usize), 100);
    let (i, j, n) = (subject.index(0), subject.index(1), subject.captured(7));
    let (k, below) = (subject.inner(subject.literal(0), n), subject.inner(subject.literal(1), j));
    subject.access(Effect::Read, (i * n + k).one(), &[], &[k]);
    subject.access(Effect::Read, (k * n + j + 2).one(), &[], &[k]);
    subject.access(Effect::Borrow, (below * n).to(below * n + 3), &[], &[below]);
    subject.read(i * j).plan();
    let found =
        subject.strides().into_iter().map(|it| it.map(|it| (it.offset, it.axes, it.loops.to_vec(), it.len)));
    let expected = [
        Some((7, [7, 0, 0], vec![(k.id, 1)], 1)),
        Some((2, [0, 1, 0], vec![(k.id, 7)], 1)),
        Some((7, [0, 0, 0], vec![(below.id, 7)], 3)),
        None,
    ];
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn an_index_that_wraps_around_touches_a_piece_at_each_end() {
    type Spelling = for<'a> fn(Expr<'a>, Expr<'a>) -> Expr<'a>;
    let before: [Spelling; 5] = [
        |i, n| (i + n - 1) % n,
        |i, n| (i.cast(I64) - 1).apply(Operator::RemEuclid, n.cast(I64)),
        |i, n| ((i.cast(I32) - 1) % n.cast(I32) + 64) % 64,
        |i, n| i.apply(Operator::WrappingSub, 1) & (n - 1),
        |i, n| (n - 1).or(i - 1),
    ];
    for spelling in before {
        let subject = Loop::new(0..8usize, 64);
        subject.read(spelling(subject.index(0), subject.captured(64)).cast(Usize));
        assert_eq!((subject.plan().span, subject.pieces()), (0..64, Some(vec![0..7, 63..64])));
    }
}
