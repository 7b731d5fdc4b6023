//! Binary operators and assignments.

use syn::{BinOp, Expr};

/// The trait behind a binary operator. It is empty for `&&` and `||`.
pub fn operator_trait(op: &BinOp) -> &'static str {
    match op {
        BinOp::Add(_) => "Add",
        BinOp::Sub(_) => "Sub",
        BinOp::Mul(_) => "Mul",
        BinOp::Div(_) => "Div",
        BinOp::Rem(_) => "Rem",
        BinOp::BitXor(_) => "BitXor",
        BinOp::BitAnd(_) => "BitAnd",
        BinOp::BitOr(_) => "BitOr",
        BinOp::Shl(_) => "Shl",
        BinOp::Shr(_) => "Shr",
        BinOp::Eq(_) | BinOp::Ne(_) => "PartialEq",
        BinOp::Lt(_) | BinOp::Le(_) | BinOp::Ge(_) | BinOp::Gt(_) => "PartialOrd",
        BinOp::AddAssign(_) => "AddAssign",
        BinOp::SubAssign(_) => "SubAssign",
        BinOp::MulAssign(_) => "MulAssign",
        BinOp::DivAssign(_) => "DivAssign",
        BinOp::RemAssign(_) => "RemAssign",
        BinOp::BitXorAssign(_) => "BitXorAssign",
        BinOp::BitAndAssign(_) => "BitAndAssign",
        BinOp::BitOrAssign(_) => "BitOrAssign",
        BinOp::ShlAssign(_) => "ShlAssign",
        BinOp::ShrAssign(_) => "ShrAssign",
        _ => "",
    }
}

/// Whether this is `+=` or another compound assignment.
pub fn is_assigning(op: &BinOp) -> bool {
    operator_trait(op).ends_with("Assign")
}

/// Whether the operator borrows its operands, as `==` and `<` do.
pub fn is_comparison(op: &BinOp) -> bool {
    matches!(operator_trait(op), "PartialEq" | "PartialOrd")
}

/// Whether the right operand is evaluated only sometimes.
pub fn is_lazy(op: &BinOp) -> bool {
    matches!(op, BinOp::And(_) | BinOp::Or(_))
}

/// The target and the value of an assignment, simple or compound.
pub fn assignment(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match expr {
        Expr::Assign(it) => Some((&it.left, &it.right)),
        Expr::Binary(it) if is_assigning(&it.op) => Some((&it.left, &it.right)),
        _ => None,
    }
}

/// As [`assignment`], for changing them.
pub fn assignment_mut(expr: &mut Expr) -> Option<(&mut Expr, &mut Expr)> {
    match expr {
        Expr::Assign(it) => Some((&mut it.left, &mut it.right)),
        Expr::Binary(it) if is_assigning(&it.op) => Some((&mut it.left, &mut it.right)),
        _ => None,
    }
}
