//! nalgebra's matrices, vectors and points whose size is part of their type.

mod algebra;
mod constructors;
mod inverses;
mod matrices;
mod points;

use nalgebra::{ArrayStorage, Point, SMatrix, SVector, Scalar};

use super::binding::*;
use crate::model::{Primitive, Ty};

exports! {
    matrices::Matrices,
    matrices::Zeros,
    matrices::Ordered,
    algebra::Rings,
    algebra::Reals,
    algebra::Vectors,
    algebra::Planar,
    algebra::Spatial,
    matrices::Squares,
    inverses::Inverses,
    points::Points,
    points::RealPoints,
    constructors::Shortened2,
    constructors::Shortened3,
    constructors::Homogeneous;
    listed constructors::NEW, constructors::AXES, points::FUNCTIONS;
    pub use super::constructors::twins::*;
}

/// Past this many rows, nalgebra has no names for elements, and adds in other orders.
const MOST_ROWS: usize = 6;

value_types! {
    [T: GpuType + Scalar, const R: usize, const C: usize] SMatrix<T, R, C>: [T; R * C] = |linker| {
        let lane = T::cuda_type(linker);
        matrix_outline(linker, lane, [R, C], align_of::<Self>())
    },
    Lanes as [[T; R]; C]: |it: Self| it.data.0, |columns| Self::from_data(ArrayStorage(columns));

    [T: GpuType + Scalar, const D: usize] Point<T, D>: [SVector<T, D>; 1] = |linker| Outline {
        index_error: Some(BAD_INDEX),
        derefs_to_part: true,
        ..outline::<Self>(linker, "Point", fields(&["coords"], 1), of_point)
    },
    Lanes as [SVector<T, D>; 1]: |it: Self| [it.coords], |[coords]: [SVector<T, D>; 1]| Self::from(coords);
}

const BAD_INDEX: &str = "Matrix index out of bounds.";

fn matrix_outline(linker: &mut Linker, lane: Ty, [rows, columns]: [usize; 2], align: usize) -> Outline {
    if [rows, columns].iter().any(|size| !(1..=MOST_ROWS).contains(size)) {
        linker.refuse(format!(
            "it has a {rows} x {columns} matrix, and GPU code takes nalgebra's from 1 x 1 to 6 x 6"
        ));
    }
    let names = match rows.min(columns) {
        1 => fields(&["x", "y", "z", "w", "a", "b"], rows * columns),
        _ => (0..rows * columns).map(|k| format!("m{}{}", k % rows + 1, k / rows + 1)).collect(),
    };
    Outline {
        name: "Matrix",
        sums_by_lanes: lane.primitive().is_some_and(|it| !matches!(it, Primitive::Bool | Primitive::Char)),
        part: lane,
        fields: names,
        rows,
        align,
        index_error: Some(BAD_INDEX),
        derefs_to_part: false,
        debug: None,
        answer: of_matrix,
    }
}

fn of_matrix(request: &mut Request<'_>) {
    let outlines = Vec::from_iter(request.operands.iter().filter_map(|it| request.linker.outline(&it.ty)));
    // Only the arithmetic of primitives goes lane by lane.
    if outlines.iter().any(|it| it.name == "Matrix" && it.part.primitive().is_none()) {
        return;
    }
    if let [left, right] = &outlines[..]
        && request.is("Mul")
        && left.name == "Matrix"
        && right.rows > 0
    {
        let is_point = right.derefs_to_part;
        let (columns, [a, b]) = (
            if is_point { 1 } else { right.fields.len() / right.rows },
            [0, 1].map(|k| request.operands[k].ty.clone()),
        );
        let outline = matrix_outline(request.linker, left.part.clone(), [left.rows, columns], left.align);
        let result = request.linker.foreign_type(outline);
        if is_point {
            let point = request.linker.foreign_type(Outline { part: result.clone(), ..(**right).clone() });
            request.answer_for(
                vec![left.part.clone(), a, right.part.clone(), result, b, point],
                times_point::gpu_fn,
            );
        } else {
            request.answer_for(vec![left.part.clone(), a, b, result], product::gpu_fn);
        }
    }
    request.lanewise(&["Add", "Sub", "Neg"]);
    request.lanewise_with_scalar(&["Mul", "Div"]);
    request.converts_by_lanes();
}

fn of_point(request: &mut Request<'_>) {
    let point = request.operands.first().and_then(|it| request.linker.outline(&it.ty));
    let vector = point.filter(|it| it.derefs_to_part).map(|it| it.part.clone());
    if let ([left, right], Some(vector)) = (request.operands, vector)
        && request.linker.outline(&vector).is_some_and(|it| it.part.primitive().is_some())
    {
        if request.is("Sub") && left.ty == right.ty {
            request.answer_by_lanes(vector);
        } else if (request.is("Add") || request.is("Sub")) && right.ty == vector {
            request.answer_by_lanes(left.ty.clone());
        }
    }
    request.lanewise(&["Neg"]);
    request.lanewise_with_scalar(&["Mul", "Div"]);
    request.converts_by_lanes();
}

/// Each element adds its terms in order. The stand-ins are the element, the operands and the result.
#[binding]
fn product(left: StandIn<1>, right: StandIn<2>) -> StandIn<3> {
    let (rows, inner) = (StandIn::<1>::rows(), StandIn::<2>::rows());
    StandIn::<3>::from_parts(|position| {
        let (i, j) = (position % rows, position / rows);
        let mut sum = left.part(i) * right.part(j * inner);
        for k in 1..inner {
            sum = left.part(i + k * rows) * right.part(k + j * inner) + sum;
        }
        sum
    })
}

/// The further stand-ins are the point and its image.
#[binding]
fn times_point(matrix: StandIn<1>, point: StandIn<4>) -> StandIn<5> {
    StandIn::<5>::around(product(matrix, point.only_part()))
}
