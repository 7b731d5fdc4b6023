//! How many positions each stream has, and how many items the serial chain would ask it for.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::code::{Host, Step};
use super::stream::{Kind, Stage, Stream};
use super::{gather, search};

/// The most items that are asked of a stream. `None` stands for all that it has.
pub type Demand = Option<TokenStream>;

fn least(a: &TokenStream, b: &TokenStream) -> TokenStream {
    quote!(::core::cmp::min::<usize>(#a, #b))
}

fn at_most(demand: &Demand, limit: &TokenStream) -> Demand {
    Some(demand.as_ref().map_or(limit.clone(), |demand| least(demand, limit)))
}

fn before_skip(demand: &Demand, skipped: &TokenStream) -> Demand {
    demand
        .as_ref()
        .map(|demand| quote!((if #demand == 0 { 0 } else { usize::saturating_add(#demand, #skipped) })))
}

fn before_steps(demand: &Demand, step: &TokenStream) -> Demand {
    let last = |demand: &TokenStream| quote!(usize::saturating_mul(#demand - 1, #step));
    demand
        .as_ref()
        .map(|demand| (demand, last(demand)))
        .map(|(demand, last)| quote!((if #demand == 0 { 0 } else { usize::saturating_add(#last, 1) })))
}

impl Stream {
    pub fn is_filtered(&self) -> bool {
        self.stages().into_iter().any(Stage::filters)
    }

    /// Has the host work out [`Self::len`]. Where an adaptor counts the items of a filter, a loop stores those first.
    pub fn measure(&mut self, host: &mut Host<'_>, demand: &Demand) {
        let len = match &mut self.kind {
            Kind::Array(_) | Kind::Stored(..) => return,
            Kind::Numbers(range) => {
                let name = &range.name;
                quote!(#name.count)
            }
            Kind::Each(inner, stage) => {
                inner.measure(host, if stage.filters() { &None } else { demand });
                inner.len.clone()
            }
            Kind::Rev(inner) => {
                inner.measure(host, &None);
                inner.len.clone()
            }
            Kind::Enumerate(inner) => inner.count(host, demand),
            Kind::Take(inner, taken) => least(&inner.count(host, &at_most(demand, taken)), taken),
            Kind::Skip(inner, skipped) => {
                let len = inner.count(host, &before_skip(demand, skipped));
                quote!(usize::saturating_sub(#len, #skipped))
            }
            Kind::StepBy(inner, step) => {
                let len = inner.count(host, &before_steps(demand, step));
                quote!(usize::div_ceil(#len, #step))
            }
            Kind::Zip(left, right, Some(span)) => {
                let (rt, [left, right]) = (host.rt, [left, right].map(|side| side.count(host, &None)));
                quote_spanned!(*span=> (#rt::chain::equal_lengths)(#left, #right))
            }
            Kind::Zip(left, right, None) => {
                let [known, other] = if left.is_filtered() { [right, left] } else { [left, right] };
                let len = known.count(host, demand);
                least(&other.count(host, &at_most(demand, &len)), &len)
            }
        };
        self.len = host.number("len", &len);
    }

    /// Measures it with an item at every position, and gives their number.
    fn count(&mut self, host: &mut Host<'_>, demand: &Demand) -> TokenStream {
        let is_filtered = self.is_filtered();
        match &mut self.kind {
            Kind::Each(inner, stage) if !stage.filters() => self.len = inner.count(host, demand),
            _ if !is_filtered => self.measure(host, demand),
            _ => {
                self.measure(host, &None);
                let reached = demand.as_ref().map(|wanted| search::positions_for(host, self, wanted));
                let stored = gather::stored(host, self, reached.as_ref().unwrap_or(&self.len));
                *self = stored;
            }
        }
        self.len.clone()
    }

    /// Does what the serial chain does for the positions that give no item of the loop's: it runs the closures for
    /// those that `skip` and `step_by` pass over, and panics where `a..` overflows.
    pub fn pass_over(&self, host: &mut Host<'_>, demand: &Demand) {
        let asked = demand.clone().unwrap_or(quote!(usize::MAX));
        match &self.kind {
            Kind::Numbers(range) if range.is_open => {
                let (rt, name) = (host.rt, &range.name);
                host.statement(
                    quote_spanned!(range.span=> (#rt::chain::Numbers::were_asked_for)(#name, #asked);),
                );
            }
            // From the back, std leaves open which closures run.
            Kind::Numbers(_) | Kind::Array(_) | Kind::Stored(..) | Kind::Rev(_) => {}
            Kind::Each(inner, _) | Kind::Enumerate(inner) => inner.pass_over(host, demand),
            Kind::Take(inner, taken) => inner.pass_over(host, &at_most(demand, taken)),
            Kind::Zip(left, right, _) => {
                left.pass_over(host, &at_most(demand, &right.len));
                right.pass_over(host, &at_most(demand, &left.len));
            }
            Kind::Skip(inner, skipped) => {
                inner.run_unused(host, &quote!(if #asked == 0 { 0 } else { #skipped }), None);
                inner.pass_over(host, &before_skip(demand, skipped));
            }
            Kind::StepBy(inner, step) => {
                let demand = before_steps(demand, step);
                inner.run_unused(host, demand.as_ref().unwrap_or(&asked), Some(step));
                inner.pass_over(host, &demand);
            }
        }
    }

    /// Runs the closures for the first `count` items, but for every `step`th, and drops their values.
    fn run_unused(&self, host: &mut Host<'_>, count: &TokenStream, step: Option<&TokenStream>) {
        if self.stages().iter().all(|stage| matches!(stage, Stage::Copy { .. })) {
            return;
        }
        let (rt, mut iteration) = (host.rt, self.iteration(host));
        let position = &iteration.position;
        let is_unused = step.map(|step| Step::Test(quote!(#position % #step != 0)));
        iteration.steps.splice(..0, is_unused);
        let (count, body) = (least(count, &self.len), iteration.giving(host, &quote!(), &quote!()));
        let domain = iteration.domain(&quote!(0..#count));
        host.statement(quote!(#rt::gpu_for!(#domain, #body);));
    }
}
