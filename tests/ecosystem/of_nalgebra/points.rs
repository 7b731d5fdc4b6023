use std::array::from_fn;

use nalgebra::*;

use crate::compare::inputs;

#[test]
#[allow(clippy::op_ref)]
fn of_points() {
    let all = inputs(|from| {
        let [p, q] = from_fn(|_| Point3::from(from_fn::<f64, 3, _>(|_| from.number())));
        (p, q, Vector3::from_fn(|_, _| from.number()), from.number())
    });
    compare!(all, |(p, q, v, s)| [
        [
            p + v,
            &p - &v,
            -p,
            p * s,
            s * p,
            p / s,
            Point3::new(s, p.x, q[2]),
            Point3::origin(),
            v.into(),
            [s, 1.0, p.z].into()
        ],
        [p - q, &q - &p, p.coords],
        [
            p.lerp(&q, s),
            p.inf(&q),
            p.sup(&q),
            p.map(|x| x * s),
            Point3::from_slice(v.as_slice()),
            center(&p, &q)
        ],
        [distance(&p, &q), nalgebra::distance_squared(&p, &q)],
        p.to_homogeneous(),
        (Matrix3::from_columns(&[v, p.coords, q.coords]) * p, Matrix2x3::from_rows(&[v.transpose(); 2]) * q),
        {
            let mut moved = p;
            moved += v;
            moved.y -= s;
            moved.coords.z *= s;
            moved[0] = q.y;
            moved *= s;
            moved
        },
        (Point1::new(s), Point2::new(s, p.x)),
        (
            Point4::new(s, p.x, 1.0, 2.0),
            (Point5::new(s, p.x, 1.0, 2.0, 3.0).a, Point6::new(s, p.x, 1.0, 2.0, 3.0, q.y))
        ),
        p == q,
    ]);
}
