//! Which bodies are too long for the CPU's loops to inline.
//!
//! The runtime has several copies of each loop, and LLVM's time on one grows faster than the square of the checks in it.
//! So a long body is compiled once, as a function, and is not vectorised.

use std::collections::HashSet;

use crate::ir::*;

/// A body with more checked accesses and branches than this is long. An unrolled 5 x 5 x 5 stencil is not.
const MOST_CHECKS: usize = 128;

pub fn is_long(body: &Closure) -> bool {
    checks(&body.body, &mut HashSet::new()) > MOST_CHECKS
}

/// `read` has the elements that have been read at a variable, whose checks the optimiser soon merges.
fn checks(expr: &Expr, read: &mut HashSet<(CaptureId, LocalId)>) -> usize {
    let own = match &expr.kind {
        Kind::Access(Access { capture, index: Some(index), effect, .. }) => match index.kind {
            Kind::Local(local) if !effect.writes() => usize::from(read.insert((*capture, local))),
            _ => 1,
        },
        Kind::Change(_) | Kind::Swap { .. } => 2,
        Kind::If { branches, .. } => branches.len(),
        Kind::Match { arms, .. } => arms.len(),
        _ => 0,
    };
    own + expr.children().into_iter().map(|child| checks(child, read)).sum::<usize>()
}
