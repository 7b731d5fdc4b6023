//! Makes one loop of several.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprClosure, ExprMethodCall, Ident, Item, Lifetime, parse_quote};

use super::loans::Locals;
use super::part::Part;
use crate::expand::invocation::{Form, Invocation, Work};
use crate::expand::loops;
use crate::ir::hazards::{Hazard, Hazards};
use crate::ir::{Role, Unit};
use crate::summary::{Summary, Teamwork};
use crate::syntax::hygiene::same_spelling;
use crate::syntax::places::{Place, same_place};
use crate::syntax::{chains, hidden};

/// The fused form of a run.
pub struct Joined {
    pub loops: usize,
    /// Statements that come first, and what must hold for the launch to be tried.
    pub setup: TokenStream,
    pub conditions: Vec<TokenStream>,
    /// The calls of `len` on written arrays. They are made early, so each must be std's.
    pub lengths: Vec<ExprMethodCall>,
    pub range: Expr,
    /// The identity and the combine, if it ends in a reduction.
    pub fold: Option<(Expr, ExprClosure)>,
    /// The name by which the bodies know each array of a chain.
    pub arrays: Vec<(Ident, Place)>,
    /// Statements that come before the bodies in each iteration.
    pub locals: TokenStream,
    /// A block for each loop.
    pub bodies: Vec<Expr>,
    /// The arrays that each iteration assigns before it reads them, at its own index.
    pub assigned_first: Vec<Place>,
    variables: Vec<Ident>,
    attributes: TokenStream,
    output: syn::ReturnType,
}

impl Joined {
    pub fn of(rt: &TokenStream, parts: &[Part], locals: &Locals) -> Option<Self> {
        let (first, last) = (&parts[0], parts.last()?);
        let is_alike = |part: &Part| {
            (part.closures.axes, part.closures.fast_math) == (first.closures.axes, first.closures.fast_math)
        };
        // A reduction has no writes that a method hides.
        let hides_write = parts.iter().flat_map(|part| &part.captures).any(|it| it.is_received)
            && last.closures.fold.is_some();
        if !parts.iter().all(is_alike) || hides_write || !locals.can_borrow_together(parts) {
            return None;
        }
        let variables = Vec::from_iter((0..first.closures.axes).map(|axis| hidden(&format!("index{axis}"))));
        let mut joined = Self {
            loops: parts.len(),
            setup: parts.iter().map(|part| part.setup.clone()).collect(),
            conditions: range_conditions(rt, parts)?,
            lengths: lengths_of_written(parts)?,
            range: first.range.clone(),
            fold: last.closures.fold.as_ref().map(|fold| (fold.identity.clone(), fold.combine.clone())),
            arrays: Vec::new(),
            locals: quote!(),
            bodies: parts.iter().map(|part| body(part, &variables)).collect(),
            assigned_first: Vec::new(),
            variables,
            attributes: if first.closures.fast_math { quote!(#[fast_math]) } else { quote!() },
            output: last.closure().output.clone(),
        };
        joined.name_arrays(parts, locals)?;
        joined.check(parts)?;
        Some(joined)
    }

    /// The macro's call.
    pub fn launch(&self, rt: &TokenStream) -> TokenStream {
        let arguments = self.arguments();
        if self.fold.is_some() {
            quote!(#rt::gpu_reduce!(#arguments))
        } else {
            quote!(#rt::gpu_for!(#arguments))
        }
    }

    fn arguments(&self) -> TokenStream {
        let Self { range, locals, bodies, variables, attributes, output, .. } = self;
        let [fused, array] = [chains::FUSED, chains::ARRAY].map(|name| format_ident!("{name}"));
        let (names, places) = (self.arrays.iter().map(|it| &it.0), self.arrays.iter().map(|it| &it.1.expr));
        let (loops, end) =
            (proc_macro2::Literal::usize_unsuffixed(self.loops), self.fold.is_none().then(|| quote!(;)));
        let closure = quote! {
            #[#fused(#loops)] #(#[#array(#names = #places)])* #attributes |#(#variables),*| #output { #locals #(#bodies);* #end }
        };
        match &self.fold {
            Some((identity, combine)) => quote!(#range, #identity, #closure, #combine),
            None => quote!(#range, #closure),
        }
    }

    /// Makes one capture of each array that is written, however many chains and loops name it.
    fn name_arrays(&mut self, parts: &[Part], locals: &Locals) -> Option<()> {
        let is_written = |place: &Place| {
            parts.iter().flat_map(|part| &part.captures).any(|it| it.place == *place && it.is_written)
        };
        for (part, body) in parts.iter().zip(&mut self.bodies) {
            for (name, place) in part.closures.chain.iter().flat_map(|chain| &chain.arrays) {
                match self.arrays.iter().find(|(_, known)| known == place && is_written(place)) {
                    Some((known, _)) => Rename { old: name, new: known }.visit_expr_mut(body),
                    None => self.arrays.push((name.clone(), place.clone())),
                }
            }
        }
        for (name, place) in self.arrays.iter().filter(|(_, place)| is_written(place)) {
            for (part, body) in parts.iter().zip(&mut self.bodies) {
                if part.captures.iter().any(|it| it.place == *place && !it.is_flattened) {
                    // Only of a slice or a vector is it certain that its items are what its indices give.
                    (place.is_root() && locals.is_array(&place.root) && !binds(body, &place.root))
                        .then_some(())?;
                    Rename { old: &place.root, new: name }.visit_expr_mut(body);
                }
            }
        }
        Some(())
    }

    /// Lowers it, to see that it compiles and has a chance to run.
    fn check(&mut self, parts: &[Part]) -> Option<()> {
        let form = if self.fold.is_some() { Form::Reduce } else { Form::For };
        let Work::Inline(closures) = Invocation::parse(form, self.arguments()).ok()?.work else {
            return None;
        };
        let (unit, lowered) = loops::lower(&closures).ok()?;
        let roots = lowered.roots(closures.axes);
        let mut summary = Summary::of_loop(&unit, &roots, &Teamwork::None);
        summary.check_independence(Some(u128::MAX)).ok()?;
        if Hazards::of(&unit, &Vec::from_iter(roots.iter().map(|root| root.0)), Some(summary.divisors()))
            .worst
            == Hazard::Any
        {
            return None;
        }
        for (id, place) in written_arrays(&unit) {
            let users = parts.iter().filter(|part| part.captures.iter().any(|it| it.place == place));
            let namesakes = unit.captures.iter().filter(|it| Place::of(&it.place).as_ref() == Some(&place));
            if namesakes.count() > 1 || users.count() > 1 && !summary.keeps_to_its_writes(id) {
                return None;
            }
            // A total is grouped as if its loop read all of the array.
            let is_like_array = |last: &Part| {
                summary.is_used_everywhere(id)
                    && !last.captures.iter().any(|it| it.place == place && it.is_written)
            };
            if closures.axes == 1
                && summary.is_assigned_first(id)
                && parts.last().filter(|last| last.has_total).is_none_or(is_like_array)
            {
                self.assigned_first.push(place);
            }
        }
        Some(())
    }
}

/// Whether the code declares a variable of this name.
fn binds(code: &Expr, name: &Ident) -> bool {
    struct Binds<'a>(&'a Ident, bool);
    impl syn::visit::Visit<'_> for Binds<'_> {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.1 |= same_spelling(&binding.ident, self.0);
            syn::visit::visit_pat_ident(self, binding);
        }
    }
    let mut binds = Binds(name, false);
    syn::visit::Visit::visit_expr(&mut binds, code);
    binds.1
}

fn written_arrays(unit: &Unit) -> impl Iterator<Item = (usize, Place)> {
    let written = unit.captures.iter().enumerate().filter(|(_, it)| it.role == Role::WrittenArray);
    written.filter_map(|(id, it)| Some((id, Place::of(&it.place)?)))
}

/// `None` if a receiver holds a written array, since its length may depend on the elements.
fn lengths_of_written(parts: &[Part]) -> Option<Vec<ExprMethodCall>> {
    let written =
        || parts.iter().flat_map(|part| &part.captures).filter(|it| it.is_written || it.is_received);
    let mut lengths = Vec::<ExprMethodCall>::new();
    for call in parts.iter().flat_map(|part| &part.lengths) {
        let receiver = Place::of(&call.receiver)?;
        if written().any(|it| it.place != receiver && it.place.lies_in(&receiver)) {
            return None;
        }
        let is_known =
            lengths.iter().any(|it| it.method == call.method && same_place(&it.receiver, &call.receiver));
        lengths.extend((!is_known && written().any(|it| it.place == receiver)).then(|| call.clone()));
    }
    Some(lengths)
}

/// What makes each range the first, if their variables are sure to have its types.
fn range_conditions(rt: &TokenStream, parts: &[Part]) -> Option<Vec<TokenStream>> {
    let (first, range) = (&parts[0], &parts[0].range);
    let mut conditions = Vec::new();
    for part in &parts[1..] {
        let (is_same, other) = (same_place(range, &part.range), &part.range);
        if !(is_same && first.is_typed() || first.counts_in_usize && part.counts_in_usize) {
            return None;
        } else if !is_same {
            part.is_range_plain.then_some(())?;
            conditions.push(quote!(#rt::fusion::is_same::<usize, usize>(&#rt::space::domain(#range), &#rt::space::domain(#other))));
        }
    }
    Some(conditions)
}

/// One loop's body as a block, after which the next goes on.
fn body(part: &Part, variables: &[Ident]) -> Expr {
    let ExprClosure { inputs, body, .. } = part.closure();
    let (inputs, mut body) = (inputs.iter(), body.clone());
    let mut returns =
        Returns { label: Lifetime::new("'body", proc_macro2::Span::mixed_site()), found: false };
    if part.closures.fold.is_some() {
        return parse_quote!({ #(let #inputs = #variables;)* #body });
    }
    returns.visit_expr_mut(&mut body);
    let label = returns.found.then_some(&returns.label).into_iter();
    parse_quote!(#(#label:)* { #(let #inputs = #variables;)* #body; })
}

/// Turns each `return` into a `break`.
struct Returns {
    label: Lifetime,
    found: bool,
}

impl VisitMut for Returns {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if !matches!(expr, Expr::Closure(_)) {
            visit_mut::visit_expr_mut(self, expr);
        }
        if let Expr::Return(syn::ExprReturn { expr: value, .. }) = expr {
            let label = &self.label;
            (*expr, self.found) = (parse_quote!(break #label #value), true);
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// Replaces a variable that nothing shadows.
struct Rename<'a> {
    old: &'a Ident,
    new: &'a Ident,
}

impl VisitMut for Rename<'_> {
    fn visit_expr_path_mut(&mut self, expr: &mut syn::ExprPath) {
        if expr.path.get_ident().is_some_and(|name| same_spelling(name, self.old)) {
            expr.path = self.new.clone().into();
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
