//! How many positions each stream has, and how many items the serial chain would ask it for.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::code::{Host, Step};
use super::gather;
use super::search;
use super::stream::{Extent, Kind, Numbers, Stage, Stored, Stream};

/// How many items are asked of a stream.
#[derive(Clone)]
pub enum Demand {
    All,
    /// The chain may stop at any of them.
    Unknown,
    AtMost(TokenStream),
}

fn least(a: &TokenStream, b: &TokenStream) -> TokenStream {
    quote!(::core::cmp::min::<usize>(#a, #b))
}

impl Demand {
    fn limit(&self) -> TokenStream {
        if let Self::AtMost(limit) = self { limit.clone() } else { quote!(usize::MAX) }
    }

    fn at_most(&self, limit: &TokenStream) -> Self {
        Self::AtMost(if let Self::AtMost(own) = self { least(own, limit) } else { limit.clone() })
    }

    /// What is asked of the stream before an adaptor. `needed` gives that for a number above zero.
    fn before(&self, needed: impl Fn(&TokenStream) -> TokenStream) -> Self {
        let Self::AtMost(limit) = self else { return self.clone() };
        let needed = needed(limit);
        Self::AtMost(quote!((if #limit == 0 { 0 } else { #needed })))
    }

    fn before_skip(&self, skipped: &TokenStream) -> Self {
        self.before(|limit| quote!(usize::saturating_add(#limit, #skipped)))
    }

    fn before_steps(&self, step: &TokenStream) -> Self {
        self.before(|limit| quote!(usize::saturating_add(usize::saturating_mul(#limit - 1, #step), 1)))
    }

    fn before_filter(&self) -> Self {
        if matches!(self, Self::All) { Self::All } else { Self::Unknown }
    }
}

impl Stream {
    /// Whether some of its positions may have no item.
    fn is_sparse(&self) -> bool {
        match &self.kind {
            Kind::Each(inner, stage) => stage.filters() || inner.is_sparse(),
            Kind::Rev(inner) => inner.is_sparse(),
            _ => false,
        }
    }

    fn has_filter(&self) -> bool {
        self.stages().into_iter().any(Stage::filters)
    }

    /// Has the host work out [`Self::len`]. Where an adaptor counts the items of a filter, a loop stores those first.
    pub fn measure(&mut self, host: &mut Host<'_>, demand: &Demand) -> syn::Result<()> {
        let len = match &mut self.kind {
            Kind::Array(_) | Kind::Stored(_) => return Ok(()),
            Kind::Numbers(range) => {
                let name = &range.name;
                quote!(#name.count)
            }
            Kind::Each(inner, stage) => {
                inner
                    .measure(host, &if stage.filters() { demand.before_filter() } else { demand.clone() })?;
                inner.len.clone()
            }
            Kind::Rev(inner) => {
                inner.measure(host, &Demand::All)?;
                inner.len.clone()
            }
            Kind::Enumerate(inner) => inner.count(host, demand)?,
            Kind::Take(inner, taken) => least(&inner.count(host, &demand.at_most(taken))?, taken),
            Kind::Skip(inner, skipped) => {
                let len = inner.count(host, &demand.before_skip(skipped))?;
                quote!(usize::saturating_sub(#len, #skipped))
            }
            Kind::StepBy(inner, step) => {
                let len = inner.count(host, &demand.before_steps(step))?;
                quote!(usize::div_ceil(#len, #step))
            }
            Kind::Zip(left, right, Some(span)) => {
                let (rt, left, right) =
                    (host.rt, left.count(host, &Demand::All)?, right.count(host, &Demand::All)?);
                quote_spanned!(*span=> (#rt::chain::equal_lengths)(#left, #right))
            }
            Kind::Zip(left, right, None) => {
                let [known, other] = if left.has_filter() && (!right.has_filter() || left.endless().is_some())
                {
                    [right, left]
                } else {
                    [left, right]
                };
                // A filter on each side may be cut short by the other.
                let len = known
                    .count(host, if matches!(demand, Demand::All) { &Demand::Unknown } else { demand })?;
                least(&other.count(host, &demand.at_most(&len))?, &len)
            }
        };
        self.len = host.number("len", &len);
        Ok(())
    }

    /// Measures it with an item at every position, and gives their number.
    fn count(&mut self, host: &mut Host<'_>, demand: &Demand) -> syn::Result<TokenStream> {
        let is_sparse = self.is_sparse();
        match &mut self.kind {
            Kind::Each(inner, stage) if !stage.filters() => self.len = inner.count(host, demand)?,
            _ if !is_sparse => self.measure(host, demand)?,
            _ => self.store(host, demand)?,
        }
        Ok(self.len.clone())
    }

    /// The range, if it is `a..` and nothing cuts it short.
    fn endless(&self) -> Option<&Numbers> {
        match &self.kind {
            Kind::Numbers(range) => Some(range).filter(|it| it.extent == Extent::Endless),
            Kind::Each(inner, _) | Kind::Enumerate(inner) | Kind::Skip(inner, _) | Kind::StepBy(inner, _) => {
                inner.endless()
            }
            _ => None,
        }
    }

    /// Becomes an array of its items. If the chain may stop early, a search first finds how many positions are needed
    /// and do not panic.
    fn store(&mut self, host: &mut Host<'_>, demand: &Demand) -> syn::Result<()> {
        if let (Some(range), Demand::All | Demand::Unknown) = (self.endless(), demand) {
            let message = "the items that a filter keeps are stored before they are counted, so this range needs an end, or the chain a `take` after the filter";
            return Err(syn::Error::new(range.span, message));
        }
        self.measure(host, &demand.before_filter())?;
        let search = (!matches!(demand, Demand::All)).then(|| search::reach(host, self, &demand.limit()));
        let reached = search
            .as_ref()
            .map_or(self.len.clone(), |search| host.number("reached", &quote!(#search.covered)));
        let (like, name) = gather::store(host, self, &reached);
        let len = host.number("len", &quote!(#name.len()));
        let stored = Stored { name, like, source: self.clone(), reached, is_partial: search.is_some() };
        *self = Self { len, kind: Kind::Stored(Box::new(stored)) };
        Ok(())
    }

    /// Does what the serial chain does for the positions that give no item of the loop's. It runs the closures for
    /// those that `skip` and `step_by` pass over, and panics where `a..` overflows or a stored filter was held back.
    pub fn pass_over(&self, host: &mut Host<'_>, demand: &Demand) {
        let asked = demand.limit();
        match &self.kind {
            Kind::Numbers(range) if range.extent != Extent::Bounded => {
                let (rt, name) = (host.rt, &range.name);
                host.statement(
                    quote_spanned!(range.span=> (#rt::chain::Numbers::were_asked_for)(#name, #asked);),
                );
            }
            // From the back, std leaves open which closures run.
            Kind::Numbers(_) | Kind::Array(_) | Kind::Rev(_) => {}
            Kind::Stored(stored) if stored.is_partial => {
                let (len, Stored { source, reached, .. }) = (&self.len, &**stored);
                // The search stopped short of what was asked only if there is no next position, or that panics.
                let needed = host
                    .number("needed", &quote!(usize::saturating_add(#reached, usize::from(#asked > #len))));
                source.run_unused(host, reached, &needed, None);
                source.pass_over(host, &Demand::AtMost(needed));
            }
            Kind::Stored(stored) => stored.source.pass_over(host, &Demand::All),
            Kind::Each(inner, _) | Kind::Enumerate(inner) => inner.pass_over(host, demand),
            Kind::Take(inner, taken) => inner.pass_over(host, &demand.at_most(taken)),
            Kind::Zip(left, right, _) => {
                left.pass_over(host, &demand.at_most(&right.len));
                right.pass_over(host, &demand.at_most(&left.len));
            }
            Kind::Skip(inner, skipped) => {
                inner.run_unused(host, &quote!(0), &quote!(if #asked == 0 { 0 } else { #skipped }), None);
                inner.pass_over(host, &demand.before_skip(skipped));
            }
            Kind::StepBy(inner, step) => {
                let demand = demand.before_steps(step);
                inner.run_unused(host, &quote!(0), &demand.limit(), Some(step));
                inner.pass_over(host, &demand);
            }
        }
    }

    /// Runs the closures at the positions `start..end`, but for every `step`th, and drops their values.
    fn run_unused(
        &self,
        host: &mut Host<'_>,
        start: &TokenStream,
        end: &TokenStream,
        step: Option<&TokenStream>,
    ) {
        if self.stages().iter().all(|stage| matches!(stage, Stage::Copy { .. })) {
            return;
        }
        let (rt, mut iteration) = (host.rt, self.iteration(host));
        let position = &iteration.position;
        let is_unused = step.map(|step| Step::Test(quote!(#position % #step != 0)));
        iteration.steps.splice(..0, is_unused);
        let (end, body) = (least(end, &self.len), iteration.giving(host, &quote!(), &quote!()));
        let domain = iteration.domain(&quote!(#start..#end));
        host.statement(quote!(#rt::gpu_for!(#domain, #body);));
    }
}
