//! An array at the start of a chain, and the element or sub-slice that each position stands for.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Ident};

use super::code::{Host, Step, code, literal};
use super::stream::{Kind, Stream};
use crate::syntax::places::{Place, PlaceExpr, is_subslice};
use crate::syntax::{bare, chains, first_span};

/// What one item is of its array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Elements,
    /// The last may be short.
    Chunks,
    ExactChunks,
    Windows,
    /// Those of a matrix of ndarray's. A closure sees each as a slice.
    Rows,
}

/// How the items borrow the array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Shared,
    Mutable,
    /// As its `into_iter` does, which only its type can tell.
    ByType,
}

pub struct Array {
    /// What a loop's body calls it.
    pub name: Ident,
    pub place: Place,
    pub shape: Shape,
    pub access: Access,
    /// The part of it that the chain has. It starts at 0 if there is no `start`.
    start: Option<TokenStream>,
    end: TokenStream,
    /// The length of a sub-slice.
    width: TokenStream,
    /// For [`Access::ByType`]: the variables with the runtime's `Yields`, and with a range's first value.
    pub yields: Option<(Ident, Ident)>,
    /// For [`Shape::Rows`]: the variable with the distance between a row's elements in the user's array.
    pub row_stride: Option<Ident>,
}

/// The items that `method` takes from an array. Without one they are its elements.
pub fn stream(
    host: &mut Host<'_>,
    array: &Expr,
    access: Access,
    method: Option<(Shape, &ExprMethodCall)>,
) -> syn::Result<Stream> {
    let (rt, span) = (host.rt, first_span(array));
    let (place, ranges) = locate(host, array, access)?;
    let (whole, count) = (&place.expr, format_ident!("{}", chains::COUNT, span = span));
    let (mut start, mut end) = (None, host.number("len", &quote_spanned!(span=> #whole.#count())));
    for range in ranges {
        let (from, [new_start, new_end]) =
            (start.unwrap_or(quote!(0)), ["start", "end"].map(|it| host.name(it)));
        let narrowed = quote_spanned!(first_span(range)=> (#rt::chain::narrow)((#from, #end), #range));
        host.statement(quote!(let (#new_start, #new_end) = #narrowed;));
        (start, end) = (Some(new_start.into_token_stream()), new_end.into_token_stream());
    }

    let (mut width, mut row_stride) = (quote!(1), None);
    let elements = start.as_ref().map_or(end.clone(), |start| quote!(#end - #start));
    let len = match method {
        None | Some((Shape::Elements, _)) => elements,
        Some((Shape::Rows, call)) => {
            check_first_axis(call)?;
            let ([rows, columns, stride], at) =
                (["rows", "columns", "stride"].map(|it| host.name(it)), call.method.span());
            let measure = Ident::new(chains::ROWS, at);
            let shape = quote_spanned!(at=> #whole.#measure());
            host.statement(quote!(let (#rows, #columns, #stride) = #shape;));
            (width, row_stride) = (columns.into_token_stream(), Some(stride));
            rows.into_token_stream()
        }
        Some((shape, call)) => {
            width = host.argument("width", &call.args[0]);
            let method = match shape {
                Shape::Chunks => "chunks",
                Shape::ExactChunks => "chunks_exact",
                _ => "windows",
            };
            let method = Ident::new(method, call.method.span());
            let pieces =
                quote_spanned!(method.span()=> (<[()]>::#method)(#rt::chain::units(#elements), #width));
            let len = host.number("len", &quote!(::core::iter::ExactSizeIterator::len(&#pieces)));
            // The end of a chunk must not overflow before it is cut.
            if shape == Shape::Chunks && literal(&call.args[0]).is_none() {
                width = host.number("width", &quote!(::core::cmp::min(#width, #end)));
            }
            len
        }
    };
    let len = host.number("len", &len);

    let yields = (access == Access::ByType).then(|| {
        let yields = host.variable("yields", &quote!(#rt::chain::Yields::NEW));
        // An array is not borrowed here at run time, so `#[gpu_managed]` leaves it on the device.
        let first = code!(span => if #yields.counts() { #yields.first(&#whole) } else { ::core::default::Default::default() });
        (yields, host.variable("first", &first))
    });
    let known = host
        .arrays
        .iter()
        .find(|it| it.place == place && it.access != Access::Mutable && access != Access::Mutable);
    let name = known.map(|it| it.name.clone()).unwrap_or_else(|| host.name("array"));
    let shape = method.map_or(Shape::Elements, |(shape, _)| shape);
    let array = Rc::new(Array { name, place, shape, access, start, end, width, yields, row_stride });
    host.arrays.push(array.clone());
    Ok(Stream { len, kind: Kind::Array(array) })
}

/// A place that a loop can capture, and the ranges that lead from it to the array. Any other expression gets a
/// variable.
fn locate<'e>(host: &mut Host<'_>, array: &'e Expr, access: Access) -> syn::Result<(Place, Vec<&'e Expr>)> {
    let mut array = bare(array);
    while let (Expr::Reference(borrow), false) = (array, access == Access::ByType) {
        array = bare(&borrow.expr);
    }
    if let Some(parts) = PlaceExpr::of(array).filter(|it| it.steps.iter().all(|step| is_subslice(step)))
        && (access != Access::ByType || parts.steps.is_empty())
    {
        // What `*a` gives for `into_iter` is not what `a` does.
        let place = if access == Access::ByType { parts.place.clone() } else { parts.place.without_derefs() };
        if place == place.without_derefs() {
            return Ok((place, parts.subscripts().collect()));
        }
    }
    let (mut name, mut array) = (host.name("source"), array.clone());
    name.set_span(name.span().located_at(first_span(&array)));
    if super::parse::has_ended(&array) {
        super::rewrite(host.rt, &mut array)?;
    }
    let is_place = PlaceExpr::of(&array).is_some();
    host.steps.push(match access {
        Access::ByType if !is_place || !is_subslice(&array) => {
            Step::Hold(quote!(mut #name), quote!((#array)))
        }
        Access::Shared | Access::ByType => Step::Hold(quote!(#name), quote!(&(#array))),
        Access::Mutable => Step::Hold(quote!(#name), quote!(&mut (#array))),
    });
    Ok((Place::variable(&name), Vec::new()))
}

fn check_first_axis(call: &ExprMethodCall) -> syn::Result<()> {
    let is_first = |axis: &Expr| matches!(bare(axis), Expr::Call(it) if it.args.first().and_then(literal).is_some_and(|it| it.base10_digits() == "0"));
    match call.args.iter().find(|axis| !is_first(axis)) {
        Some(axis) => Err(syn::Error::new_spanned(
            axis,
            "a chain goes along `Axis(0)`; for the columns, write `a.t().rows()` or `a.view_mut().reversed_axes().rows_mut()`",
        )),
        None => Ok(()),
    }
}

impl Array {
    /// The length of every item, if each is a sub-slice whose length is a literal.
    pub fn literal_width(&self) -> Option<usize> {
        let width = syn::parse2::<syn::LitInt>(self.width.clone()).ok()?;
        matches!(self.shape, Shape::ExactChunks | Shape::Windows).then(|| width.base10_parse().ok())?
    }

    /// The index of the first element of the item at a position.
    pub fn first_index(&self, position: &TokenStream) -> TokenStream {
        let width = &self.width;
        let along = match self.shape {
            Shape::Elements | Shape::Windows => position.clone(),
            Shape::Chunks | Shape::ExactChunks | Shape::Rows => quote!((#position * #width)),
        };
        self.start.as_ref().map_or(along.clone(), |start| quote!((#start + #along)))
    }

    /// The index or range of the item at a position.
    fn subscript(&self, position: &TokenStream) -> TokenStream {
        let (first, Self { width, end, .. }) = (self.first_index(position), self);
        match self.shape {
            Shape::Elements => first,
            Shape::Chunks => quote!(#first..(#first + #width).min(#end)),
            Shape::ExactChunks | Shape::Windows | Shape::Rows => quote!(#first..#first + #width),
        }
    }

    /// That item as a place in a loop's body. A panic that starts with it names the line of `span`.
    pub fn item(&self, position: &TokenStream, span: Span) -> TokenStream {
        self.indexed(&self.subscript(position), span)
    }

    pub fn indexed(&self, subscript: &TokenStream, span: Span) -> TokenStream {
        let name = Ident::new(&self.name.to_string(), span);
        quote_spanned!(span=> #name[#subscript])
    }

    /// If only the type tells what that item is: the runtime's `Yields`, and an element and a number to choose from.
    pub fn by_type(&self, position: &TokenStream) -> Option<(&Ident, TokenStream)> {
        let (yields, first) = self.yields.as_ref()?;
        let element = self.item(position, first_span(&self.place.expr));
        Some((yields, quote!(&#element, (#first as i128 + #position as i128) as _)))
    }

    /// The host's reference to that item.
    pub fn on_host(&self, rt: &TokenStream, position: &TokenStream) -> TokenStream {
        let (array, span, subscript) =
            (&self.place.expr, first_span(&self.place.expr), self.subscript(position));
        let (borrow, suffix) =
            if self.access == Access::Mutable { (quote!(&mut), "_mut") } else { (quote!(&), "") };
        let whole = code!(span => #borrow #array[#rt::capture::Whole]);
        let [element, row] = ["element", "row"].map(|name| format_ident!("{name}{suffix}"));
        match self.shape {
            Shape::Elements => code!(span => #rt::chain::#element(#whole, #subscript)),
            Shape::Rows => code!(span => #array.#row(#position)),
            _ => code!(span => #borrow #array[#subscript]),
        }
    }
}
