use std::array::from_fn;

use nalgebra::*;

use crate::compare::{Source, inputs, ordinary_inputs};
use crate::harness::assert_refused;

fn matrices<T: RealField + Copy, const R: usize, const C: usize>(
    from: &mut Source,
) -> (SMatrix<T, R, C>, SMatrix<T, R, C>, T) {
    let [a, b] = from_fn(|_| SMatrix::from_fn(|_, _| convert(from.number())));
    (a, b, convert(from.number()))
}

macro_rules! any_shape {
    ($($test:ident: $lane:ident, $rows:literal x $columns:literal, |$a:ident, $b:ident, $s:ident| [$($case:expr),* $(,)?];)*) => {$(
        #[test]
        #[allow(clippy::op_ref)]
        fn $test() {
            compare!(inputs(matrices::<$lane, $rows, $columns>), |($a, $b, $s)| [
                [$a + $b, &$a - &$b, -&$a, &$a * $s, $s * $a, $a / $s],
                [$a.dot(&$b), $a.norm_squared(), $a.norm(), $a.metric_distance(&$b), $a.sum(), $a.product()],
                ($a.normalize(), $a.transpose() * $b),
                $($case),*
            ]);
        }
    )*};
}

any_shape! {
    of_one: f32, 1 x 1, |a, b, s| [Vector1::new(s), Vector1::<f32>::x(), a.x, a.determinant(), a.try_inverse()];
    of_vector2: f64, 2 x 1, |a, b, s| [Vector2::new(s, a.x), Vector2::<f64>::y(), a.perp(&b), a.lerp(&b, s)];
    of_vector3: f32, 3 x 1, |a, b, s| [
        [Vector3::new(s, a.x, b.z), Vector3::z(), Vector3::zeros(), Vector3::repeat(s), Vector3::from_element(s), a.cross(&b)],
        [a.lerp(&b, s), a.scale(s), a.unscale(s), a.cap_magnitude(s), a.add_scalar(s), a.component_mul(&b), a.component_div(&b)],
        [a.inf(&b), a.sup(&b), a.abs(), a.map(|x| x + s), a.zip_map(&b, |x, y| x - y), a.clone_owned(), [s, a.y, b[2]].into()],
        [a.magnitude(), a.magnitude_squared(), a.min(), a.max(), a.amin(), a.amax(), a.mean(), a[(1, 0)]],
        (a.try_normalize(s), { let mut c = a; (c.normalize_mut(), c) }),
        ([a, b].iter().sum::<Vector3<f32>>(), (a.xy(), <[f32; 3]>::from(a))),
        ([a.len(), a.nrows(), a.ncols()], [a == b, a != a]),
        a * b.transpose(),
    ];
    of_row_vector3: f64, 1 x 3, |a, b, s| [RowVector3::new(s, a.z, 1.0), a.cross(&b)];
    of_vector4: f32, 4 x 1, |a, b, s| [Vector4::new(s, a.w, b.x, 1.0), Vector4::<f32>::w(), a.xyz(), a.xy()];
    of_vector6: f64, 6 x 1, |a, b, s| [Vector6::new(s, a.a, b.b, 1.0, 2.0, a.w), Vector5::new(s, 1.0, a.x, 2.0, 3.0)];
    of_matrix2: f32, 2 x 2, |a, b, s| [Matrix2::new(s, a.m12, b.m21, 1.0), a.determinant(), a.try_inverse(), a.trace()];
    of_matrix3: f64, 3 x 3, |a, b, s| [
        a.determinant(), a.try_inverse(), a.trace(), a.diagonal(), a * b.column(1), a.row(2).into_owned(),
        [Matrix3::identity(), Matrix3::from_diagonal(&a.diagonal()), Matrix3::from_diagonal_element(s), [a, b].iter().product()],
        Matrix3::new(a.m11, a.m23, s, 1.0, 2.0, 3.0, b.m32, b[5], b[(0, 2)]),
        { let mut c = a; c *= b; c[(1, 2)] += s; c.m31 = s; c -= &a; c /= s; c },
    ];
    of_matrix4: f32, 4 x 4, |a, b, s| [a.determinant(), a.try_inverse()];
    of_matrix5: f64, 5 x 5, |a, b, s| [a.determinant(), a.try_inverse()];
    of_matrix6: f32, 6 x 6, |a, b, s| [a.determinant(), a.try_inverse(), a.m64];
    of_matrix2x3: f32, 2 x 3, |a, b, s| [
        Matrix2x3::new(s, 1.0, 2.0, a.m13, 4.0, b.m22),
        [Matrix2x3::from_row_slice(a.as_slice()), Matrix2x3::from_column_slice(b.as_slice()), Matrix2x3::from_fn(|i, j| a[(1 - i, 2 - j)])],
        Matrix2x3::from_columns(&[a.column(2).into_owned(), b.column(0).into_owned(), Vector2::x()]),
        Matrix2x3::from_rows(&[a.row(1).into_owned(), b.row(0).into_owned()]),
        { let mut c = a; c.set_column(1, &Vector2::new(s, 2.0)); c.set_row(0, &b.row(1).into_owned()); c },
        <[[f32; 2]; 3]>::from(a),
    ];
}

#[test]
fn angles_are_close() {
    compare!(ordinary_inputs(matrices::<f64, 3, 1>), |(a, b, s)| [a.angle(&b), a.angle(&(a * s)) * 1e-7, a.angle(&Vector3::zeros())] within 1e-14);
}

#[test]
fn of_integers() {
    let all = inputs(|from| from_fn::<_, 2, _>(|_| Matrix3::from_fn(|_, _| from.integer(-90))));
    compare!(all, |[a, b]| [
        [a * b, a - b, -a, 3 * a, a / 7, a.abs(), a.inf(&b)],
        [a.dot(&b), a.trace(), a.sum(), a.max()],
        a.diagonal().cross(&b.diagonal()),
        a.map(|x| x as f32),
    ]);
}

#[test]
fn panics_have_the_hosts_messages() {
    let a = Matrix2x3::new(1, 2, 3, 4, 5, i32::MAX);
    agree!(vec![(a, 1usize), (a, 2), (a, 3), (a, 6)], |(a, k)| [
        a[k],
        a[(k, 0)],
        a[(0, k)],
        a.column(k).sum(),
        a.row(k)[0],
        (a + a)[0],
        Point2::new(1, 2)[k],
        Vector3::from_row_slice(&[1; 6][..k]).x,
        Vector3::from_column_slice(&[1; 6][..k]).x,
        Matrix2::from_columns(&[Vector2::new(1, 2); 6][..k]).m11,
        Matrix2::from_rows(&[RowVector2::new(1, 2); 6][..k]).m11,
    ]);
}

#[test]
fn what_the_device_lacks_is_named() {
    let (long, mut sums) = (vec![SVector::<f32, 9>::repeat(1.0); 2], vec![0.0; 2]);
    assert_refused("a 9 x 1 matrix", || gpu_for::gpu_for!(0..2, |i| sums[i] = long[i].sum()));
    let (short, mut less) = (vec![Vector2::new(1.0, 2.0); 2], vec![false; 2]);
    assert_refused("`PartialOrd`", || gpu_for::gpu_for!(0..2, |i| less[i] = short[i] < short[0]));
}
