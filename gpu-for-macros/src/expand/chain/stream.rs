//! An iterator as a function from a position to an item.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{ExprClosure, Ident};

use super::array::Array;
use super::closures;
use super::code::{Host, Step, block, code};
use super::item::Item;

#[derive(Clone)]
pub struct Stream {
    /// The number of positions, once it has been measured. A filter keeps them all, and leaves some without an item.
    pub len: TokenStream,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    Numbers(Numbers),
    Array(Rc<Array>),
    Stored(Box<Stored>),
    Each(Box<Stream>, Stage),
    Enumerate(Box<Stream>),
    Rev(Box<Stream>),
    Skip(Box<Stream>, TokenStream),
    Take(Box<Stream>, TokenStream),
    StepBy(Box<Stream>, TokenStream),
    /// The span is that of `zip_eq`.
    Zip(Box<Stream>, Box<Stream>, Option<Span>),
}

/// The items of a filter, which an earlier loop has packed into an array.
#[derive(Clone)]
pub struct Stored {
    pub name: Ident,
    /// An item with the same parts.
    pub like: Item,
    pub source: Stream,
    /// How many of the source's positions they come from.
    pub reached: TokenStream,
    /// Whether those may not be all.
    pub is_partial: bool,
}

/// What the spelling of a range shows of its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Bounded,
    Endless,
    Unknown,
}

/// A range.
#[derive(Clone)]
pub struct Numbers {
    /// The variables with the runtime's `Numbers`, and with the first of them.
    pub name: Ident,
    pub first: Ident,
    pub start: Option<syn::LitInt>,
    pub extent: Extent,
    pub span: Span,
}

/// What is done to each item, wherever it stands.
#[derive(Clone)]
pub enum Stage {
    Map(Box<ExprClosure>),
    Filter(Box<ExprClosure>),
    FilterMap(Box<ExprClosure>),
    Inspect(Box<ExprClosure>),
    /// Rayon's, which may start a fold at any item. Here it starts one at each.
    Fold(Box<ExprClosure>, Box<ExprClosure>, Span),
    Copy {
        clones: bool,
        span: Span,
    },
}

/// One iteration of a loop over the positions of a stream.
#[derive(Clone)]
pub struct Iteration {
    index: Ident,
    /// The range that the index takes its values from. Without one, the index is the position.
    range: Option<Ident>,
    pub position: TokenStream,
    pub steps: Vec<Step>,
    pub item: Item,
}

impl Iteration {
    /// One with no steps yet, whose index is the position.
    pub fn over_positions(host: &mut Host<'_>) -> Self {
        let index = host.name("index");
        Self {
            position: index.to_token_stream(),
            index,
            range: None,
            steps: Vec::new(),
            item: Item::Tuple(Vec::new()),
        }
    }

    pub fn with_steps(&self, steps: Vec<Step>) -> Self {
        Self { steps, ..self.clone() }
    }

    /// The loop's first argument, for these positions.
    pub fn domain(&self, positions: &TokenStream) -> TokenStream {
        self.range.as_ref().map_or(positions.clone(), |range| quote!(#range.part(#positions)))
    }

    pub fn index(&self) -> &Ident {
        &self.index
    }

    /// The loop's first closure.
    pub fn closure(&self, host: &Host<'_>, body: &TokenStream) -> TokenStream {
        let (attributes, index) = (host.attributes(), &self.index);
        quote!(#attributes |#index| #body)
    }

    /// The same, which gives `value` for an item and `absent` for none.
    pub fn giving(&self, host: &Host<'_>, value: &TokenStream, absent: &TokenStream) -> TokenStream {
        self.closure(host, &block(&self.steps, value, absent))
    }

    pub fn is_filtered(&self) -> bool {
        self.steps.iter().any(Step::filters)
    }
}

impl Stream {
    pub fn new(kind: Kind) -> Self {
        Self { len: TokenStream::new(), kind }
    }

    /// The stages that are applied to the items of the loop over it, last first.
    pub fn stages(&self) -> Vec<&Stage> {
        match &self.kind {
            Kind::Numbers(_) | Kind::Array(_) | Kind::Stored(..) => Vec::new(),
            Kind::Each(inner, stage) => [stage].into_iter().chain(inner.stages()).collect(),
            Kind::Zip(left, right, _) => [left.stages(), right.stages()].concat(),
            Kind::Enumerate(inner)
            | Kind::Rev(inner)
            | Kind::Skip(inner, _)
            | Kind::Take(inner, _)
            | Kind::StepBy(inner, _) => inner.stages(),
        }
    }

    /// The range whose values come in the order of the positions. A loop over those proves most about them.
    fn leading_range(&self) -> Option<&Numbers> {
        match &self.kind {
            Kind::Numbers(numbers) => Some(numbers),
            Kind::Each(inner, _) | Kind::Enumerate(inner) | Kind::Take(inner, _) | Kind::Zip(inner, ..) => {
                inner.leading_range()
            }
            _ => None,
        }
    }

    /// The code for any one item.
    pub fn iteration(&self, host: &mut Host<'_>) -> Iteration {
        let mut iteration = Iteration::over_positions(host);
        if let Some(range) = self.leading_range() {
            let (index, first) = (&iteration.index, range.start());
            iteration.position = match range.starts_at_zero() {
                true => quote!((#index as usize)),
                false => quote!(((#index as i128 - #first as i128) as usize)),
            };
            iteration.range = Some(range.name.clone());
        }
        iteration.item = self.item(host, &iteration.position.clone(), &mut iteration);
        iteration
    }

    fn item(&self, host: &mut Host<'_>, position: &TokenStream, iteration: &mut Iteration) -> Item {
        match &self.kind {
            Kind::Numbers(range) if iteration.range.as_ref() == Some(&range.name) => {
                Item::Value(iteration.index.to_token_stream())
            }
            Kind::Numbers(range) => {
                let (name, first, start) = (host.name("number"), &range.first, range.start());
                let value = if range.starts_at_zero() {
                    position.clone()
                } else {
                    quote!((#start as i128 + #position as i128))
                };
                // It has the type of `first`, which no tokens can name.
                iteration
                    .steps
                    .push(Step::Statement(quote!(let #name = #value as _; let _ = [#name, #first];)));
                Item::Value(name.into_token_stream())
            }
            Kind::Array(array) => Item::Part { array: array.clone(), position: position.clone() },
            Kind::Stored(stored) => {
                let (packed, Stored { name, like, .. }) = (host.name("packed"), &**stored);
                iteration.steps.push(Step::Statement(quote!(let #packed = #name[#position];)));
                like.unpacked(&quote!(#packed))
            }
            Kind::Each(inner, stage) => {
                let item = inner.item(host, position, iteration);
                stage.apply(host, item, &mut iteration.steps)
            }
            Kind::Enumerate(inner) => {
                Item::Tuple(vec![Item::Value(position.clone()), inner.item(host, position, iteration)])
            }
            Kind::Rev(inner) => {
                let len = &inner.len;
                inner.item(host, &quote!((#len - 1 - #position)), iteration)
            }
            Kind::Skip(inner, skipped) => inner.item(host, &quote!((#position + #skipped)), iteration),
            Kind::Take(inner, _) => inner.item(host, position, iteration),
            Kind::StepBy(inner, step) => inner.item(host, &quote!((#position * #step)), iteration),
            Kind::Zip(left, right, _) => {
                Item::Tuple(vec![left.item(host, position, iteration), right.item(host, position, iteration)])
            }
        }
    }
}

impl Numbers {
    fn starts_at_zero(&self) -> bool {
        self.start.as_ref().is_some_and(|start| start.base10_digits() == "0")
    }

    fn start(&self) -> TokenStream {
        self.start.as_ref().map_or(self.first.to_token_stream(), ToTokens::to_token_stream)
    }
}

impl Stage {
    pub fn filters(&self) -> bool {
        matches!(self, Self::Filter(_) | Self::FilterMap(_))
    }

    fn apply(&self, host: &mut Host<'_>, item: Item, steps: &mut Vec<Step>) -> Item {
        let value = match self {
            Self::Map(closure) => return closures::map(host, closure, item, steps),
            Self::Filter(test) => {
                steps.push(Step::Test(closures::call(host, test, [item.borrowed()])));
                return item;
            }
            Self::Inspect(action) => {
                let action = closures::call(host, action, [item.borrowed()]);
                steps.push(Step::Statement(quote!(#action;)));
                return item;
            }
            Self::FilterMap(closure) => {
                let name = host.name("item");
                steps.push(Step::Unwrap(name.clone(), closures::call(host, closure, [item])));
                return Item::Value(name.into_token_stream());
            }
            Self::Fold(start, step, _) => {
                let start = Item::Value(closures::call(host, start, []));
                closures::call(host, step, [start, item])
            }
            Self::Copy { clones: true, span } => {
                let reference = item.read_only().expr();
                code!(*span => ::core::clone::Clone::clone(#reference))
            }
            Self::Copy { span, .. } => item.target(*span),
        };
        let name = host.name("item");
        steps.push(Step::Statement(quote!(let #name = #value;)));
        Item::Value(name.into_token_stream())
    }
}
