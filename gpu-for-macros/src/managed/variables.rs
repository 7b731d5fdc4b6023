//! Which variable a name means.

use syn::{Expr, FnArg, Ident, Pat, PatIdent, ReceiverKind, Signature};

use super::flow::NodeId;
use super::hints::{Hints, is_shared};
use crate::syntax::hygiene::certainly_same_name;
use crate::syntax::patterns::bound_names;
use crate::syntax::places::Place;
use crate::syntax::scopes::{Binding, Mark, Scopes};

/// The variables in scope at one point of a pass. Every pass over one body numbers them alike.
#[derive(Clone, Default)]
pub struct Variables {
    visible: Scopes<Variable>,
    count: usize,
    /// The current statement of each open block, outermost first.
    pub statements: Vec<NodeId>,
}

#[derive(Clone)]
struct Variable {
    number: usize,
    hints: Hints,
    /// The block that it ends with, as an index of `statements`. `None` before that block is open.
    block: Option<usize>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Root {
    Variable(usize),
    /// A constant or a static.
    Item(String),
}

/// A place whose root has been looked up.
#[derive(Clone)]
pub struct Resolved {
    pub place: Place,
    pub root: Root,
    pub hints: Hints,
    /// The variable's name where it is declared.
    pub declared: Option<Ident>,
    /// The current statement of the variable's own block, before which a lease can be declared.
    pub statement: Option<NodeId>,
}

impl Resolved {
    pub fn is(&self, other: &Self) -> bool {
        self.root == other.root && self.place.is_spelt_as(&other.place)
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.root == other.root && self.place.contains(&other.place)
    }

    /// Whether borrowing one borrows some of the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.contains(other) || other.contains(self) || (self.root == other.root && self.hints.behind_deref)
    }
}

impl Variables {
    pub fn of_function(signature: &Signature) -> Self {
        let mut variables = Self::default();
        let start = variables.mark();
        for input in &signature.inputs {
            match input {
                FnArg::Typed(typed) => variables.bind(&Pat::Type(typed.clone()), None),
                FnArg::Receiver(receiver) => {
                    let hints = match &receiver.kind {
                        ReceiverKind::Typed(_, ty) => Hints::of_type(ty),
                        _ => Hints { frozen: is_shared(receiver), ..Hints::default() },
                    };
                    variables.push(&Ident::new("self", receiver.self_token.span), hints);
                }
            }
        }
        variables.open_since(start);
        variables
    }

    /// The variables at the start of a closure or async block here.
    pub fn enclosed<'a>(&self, parameters: impl IntoIterator<Item = &'a Pat>) -> Self {
        let mut variables = Self { statements: Vec::new(), ..self.clone() };
        variables.visible.all().for_each(|variable| variable.hints.ends_here = false);
        parameters.into_iter().for_each(|pat| variables.bind(pat, None));
        variables.visible.all().for_each(|variable| variable.block = Some(0));
        variables
    }

    /// A value for [`Self::close`] and [`Self::open_since`].
    pub fn mark(&self) -> Mark {
        self.visible.mark()
    }

    pub fn close(&mut self, mark: Mark) {
        self.visible.close(mark);
    }

    /// Says that the variables bound since `mark` end with the next block to be opened.
    pub fn open_since(&mut self, mark: Mark) {
        self.visible.since(mark).for_each(|variable| variable.block = Some(self.statements.len()));
    }

    /// Says that the variables bound since `mark` end with the current block.
    /// Unless `certain`, the names may mean older variables.
    pub fn settle_since(&mut self, mark: Mark, certain: bool) {
        for variable in self.visible.since(mark) {
            variable.block = Some(self.statements.len() - 1);
            variable.hints.ends_here &= certain;
        }
    }

    pub fn bind(&mut self, pat: &Pat, value: Option<&Expr>) {
        let (inner, mut hints) = match pat {
            Pat::Type(typed) => (&*typed.pat, Hints::of_type(&typed.ty)),
            _ => (pat, value.map(Hints::of_value).unwrap_or_default()),
        };
        match inner {
            Pat::Ident(PatIdent { by_ref: None, mutability, .. }) => {
                hints.is_mutable = mutability.is_some();
                hints.frozen &= !hints.is_mutable;
            }
            _ => hints = Hints { behind_deref: hints.behind_deref, ..Hints::default() },
        }
        for name in bound_names(inner) {
            self.push(name, Hints { ends_here: true, ..hints });
        }
    }

    /// Binds a name that a macro may have bound again.
    pub fn bind_again(&mut self, name: &Ident) {
        self.push(
            name,
            Hints { ends_here: false, frozen: false, ..self.resolve(&Place::variable(name)).hints },
        );
    }

    fn push(&mut self, name: &Ident, hints: Hints) {
        self.visible.bind(name, Variable { number: self.count, hints, block: None });
        self.count += 1;
    }

    pub fn bound_since(&mut self, mark: Mark) -> Vec<Root> {
        self.visible.since(mark).map(|variable| Root::Variable(variable.number)).collect()
    }

    pub fn resolve(&self, place: &Place) -> Resolved {
        let binding = self.named(place).next();
        let variable = binding.map(|binding| &binding.meaning);
        let block = variable.map_or(Some(0), |variable| variable.block);
        Resolved {
            place: place.clone(),
            root: variable.map_or_else(|| Root::Item(place.name.clone()), |v| Root::Variable(v.number)),
            hints: variable.map_or(Hints { frozen: true, ..Hints::default() }, |variable| variable.hints),
            declared: binding.map(|binding| binding.name.clone()),
            statement: block.and_then(|block| self.statements.get(block).copied()),
        }
    }

    /// The older variables of the same spelling, if hygiene leaves it possible that the place means one of them.
    pub fn hidden_by(&self, place: &Place) -> Vec<Root> {
        let mut named = self.named(place);
        if named.next().is_none_or(|innermost| certainly_same_name(&innermost.name, &place.root)) {
            return Vec::new();
        }
        named.map(|binding| Root::Variable(binding.meaning.number)).collect()
    }

    fn named(&self, place: &Place) -> impl Iterator<Item = &Binding<Variable>> {
        place.lone_root().into_iter().flat_map(|name| self.visible.namesakes(name).rev())
    }
}
