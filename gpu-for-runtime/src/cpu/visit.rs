//! The last parameter of a `gpu_for!`'s body, whose type says how a job may call it.

use super::rows::Job;
use super::view::Views;
use crate::args::LoopIndex;

/// What a body is told about each call. Only a body that can use a faster way is compiled for it.
pub trait Visit: Sized {
    /// Runs each iteration of the job.
    fn run<I: LoopIndex, Vw: Views>(job: &Job<'_>, views: &Vw, body: &impl Fn(I, &mut Vw, &mut Self));
}

/// One call for each iteration, in order.
impl Visit for () {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<I: LoopIndex, Vw: Views>(job: &Job<'_>, views: &Vw, body: &impl Fn(I, &mut Vw, &mut Self)) {
        job.run(
            views,
            (),
            #[inline(always)]
            |index, views, visit, _| body(index, views, visit),
        );
    }
}
