//! `PhantomData`, and the types that only tag others.

use std::marker::PhantomData;
use std::ops::Add;

use gpu_for::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, GpuType)]
struct Metre;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, GpuType)]
enum Second {}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, GpuType)]
struct Quantity<U>(f32, PhantomData<U>);

#[gpu_fn]
impl<U> Quantity<U> {
    fn new(value: f32) -> Self {
        Self(value, PhantomData)
    }

    fn relabel<V>(self) -> Quantity<V> {
        Quantity(self.0, PhantomData::<V>)
    }
}

#[gpu_fn]
impl<U> Add for Quantity<U> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1)
    }
}

#[test]
fn tagged_values_are_made_changed_and_compared() {
    let mut sides = vec![Quantity::<Metre>(1.5, PhantomData); 1001];
    gpu_for!(0..sides.len(), |i| sides[i].0 *= i as f32);
    assert!(sides.iter().zip(0u16..).all(|(side, i)| side.0 == 1.5 * f32::from(i)));

    agree!(9, |i| (sides[i] + Quantity::new(2.0)).relabel::<Second>());
    agree!(9, |i| {
        let (far, soon): (Quantity<Metre>, Quantity<Second>) =
            (Quantity(4.5, PhantomData), Quantity(i as f32, std::marker::PhantomData));
        (sides[i] < far, sides[i] == far, soon > Quantity::new(3.0), sides[i] == Quantity::default())
    });
}

#[test]
fn a_tag_takes_no_room() {
    #[derive(Clone, Copy, GpuType)]
    struct Ratio<A, B> {
        above: PhantomData<A>,
        value: Quantity<A>,
        below: PhantomData<B>,
    }
    let layout = <Ratio<Metre, Second> as GpuType>::LAYOUT;
    assert_eq!((layout.size, layout.plain), (4, true));
}

#[test]
fn a_tag_need_not_live_on_the_gpu() {
    #[derive(GpuType)]
    struct Id<T: ?Sized> {
        of: PhantomData<fn() -> Box<T>>,
        small: u8,
        also: PhantomData<String>,
        number: u32,
    }
    impl<T: ?Sized> Clone for Id<T> {
        fn clone(&self) -> Self {
            *self
        }
    }
    impl<T: ?Sized> Copy for Id<T> {}

    #[derive(GpuType)]
    struct Edge<T: ?Sized>([Id<T>; 2]);
    impl<T: ?Sized> Clone for Edge<T> {
        fn clone(&self) -> Self {
            *self
        }
    }
    impl<T: ?Sized> Copy for Edge<T> {}

    fn advance<T: ?Sized + 'static>(edges: &mut [Edge<T>]) {
        gpu_for!(0..edges.len(), |i| {
            let from = edges[i].0[0];
            edges[i].0[1] = Id { number: from.number + i as u32, of: PhantomData, ..from };
        });
    }
    let id = Id::<str> { of: PhantomData, small: 7, also: PhantomData, number: 10 };
    let mut edges = [Edge([id; 2]); 3];
    advance(&mut edges);
    assert_eq!(edges.map(|edge| (edge.0[1].small, edge.0[1].number)), [(7, 10), (7, 11), (7, 12)]);
}

#[test]
fn phantom_data_is_an_ordinary_value() {
    #[derive(Clone, Copy, Debug, PartialEq, GpuType)]
    enum Reading<U> {
        Missing(PhantomData<U>),
        Taken(PhantomData<U>, u16),
    }
    const UNIT: Quantity<Second> = Quantity(1.0, PhantomData);
    agree!(4, |i| {
        let mut length = Quantity::<Metre>::new(i as f32);
        let Quantity(value, tag) = &mut length;
        *tag = PhantomData;
        *value += UNIT.0;
        let Quantity(_, PhantomData) = length;
        length.1 = *&length.1;
        let reading = if i < 2 { Reading::Missing(length.1) } else { Reading::Taken(PhantomData, i as u16) };
        (length, PhantomData::<[u8]>, reading, Some(UNIT.1), UNIT.1 == PhantomData)
    });
}
