//! Place expressions, as the Rust reference calls those that name memory: `a`, `*total`, `self.cells[k].pos[0]`.

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, ExprIndex, ExprUnary, Ident, Member, UnOp};

use super::hygiene::{self, same_name};
use super::{bare, bare_mut, is_capitalised, last_name};

/// What a closure can capture: a variable, constant or static, followed by fields and `*`s but by no index.
///
/// Two are equal if they differ at most in a `*` before a field, as `(*s).u` and `s.u` do. Unless a type
/// with `Deref` repeats a field of its target, those are the same memory.
#[derive(Clone)]
pub struct Place {
    pub expr: Expr,
    /// The variable, or the last segment of an item's path.
    pub root: Ident,
    /// The root's whole path.
    pub name: String,
    is_lone_name: bool,
    projections: Vec<Projection>,
}

#[derive(Clone, PartialEq)]
enum Projection {
    Field(String),
    Deref,
}

impl Place {
    pub fn of(expr: &Expr) -> Option<Self> {
        PlaceExpr::of(expr).filter(|whole| whole.steps.is_empty()).map(|whole| whole.place)
    }

    pub fn variable(name: &Ident) -> Self {
        let path = syn::ExprPath { attrs: Vec::new(), qself: None, path: name.clone().into() };
        Self::of(&Expr::Path(path)).expect("a name is a place")
    }

    /// The root, if it is a plain name and so may be a variable.
    pub fn lone_root(&self) -> Option<&Ident> {
        self.is_lone_name.then_some(&self.root)
    }

    /// The variable that the place lies in.
    pub fn whole(&self) -> Self {
        self.lone_root().map_or_else(|| self.clone(), Self::variable)
    }

    /// `s.a` for `**s.a`. An index or a method follows references by itself, so to those the two are alike.
    pub fn without_derefs(&self) -> Self {
        match base(&self.expr).and_then(Self::of) {
            Some(pointer) if is_deref(&self.expr) => pointer.without_derefs(),
            _ => self.clone(),
        }
    }

    /// Whether the place is its root and no more.
    pub fn is_root(&self) -> bool {
        self.projections.is_empty()
    }

    pub fn has_deref(&self) -> bool {
        self.projections.contains(&Projection::Deref)
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.projections.iter().filter_map(|projection| match projection {
            Projection::Field(name) => Some(name.as_str()),
            Projection::Deref => None,
        })
    }

    /// Whether the two have the same tokens, apart from brackets and hygiene.
    pub fn is_spelt_as(&self, other: &Self) -> bool {
        self.name == other.name && self.projections == other.projections
    }

    /// Whether the two are certainly the same memory: equal, and with the same `*`s.
    pub fn is_exactly(&self, other: &Self) -> bool {
        self.projections == other.projections && self.has_root_of(other)
    }

    /// Whether `other`, which must have the same root, is this place or a part of it.
    pub fn contains(&self, other: &Self) -> bool {
        let mut others = other.fields();
        self.fields().all(|field| others.next() == Some(field))
    }

    /// Whether this is `other` or a part of it.
    pub fn lies_in(&self, other: &Self) -> bool {
        self.has_root_of(other) && other.contains(self)
    }

    /// The place that has this one so many fields inside it.
    pub fn ancestor(&self, mut fields: usize) -> &Expr {
        let mut expr = &self.expr;
        while fields > 0 {
            fields -= usize::from(!is_deref(expr));
            expr = base(expr).expect("the place has that many fields");
        }
        expr
    }

    /// How a message names the place. It leaves out the `*`s that a field implies.
    pub fn spelling(&self) -> String {
        let path = Vec::from_iter([self.name.as_str()].into_iter().chain(self.fields()));
        "*".repeat(self.final_derefs()) + &path.join(".")
    }

    fn final_derefs(&self) -> usize {
        self.projections.iter().rev().take_while(|it| **it == Projection::Deref).count()
    }

    fn has_root_of(&self, other: &Self) -> bool {
        self.name == other.name && same_name(&self.root, &other.root)
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.fields().eq(other.fields())
            && self.final_derefs() == other.final_derefs()
            && self.has_root_of(other)
    }
}

/// Any place expression that starts with a name, cut before its first index.
pub struct PlaceExpr<'a> {
    /// The `self.cells` of `self.cells[k].pos`.
    pub place: Place,
    /// The first index and all that follows, each as the expression that it ends: `self.cells[k]`, and the whole.
    pub steps: Vec<&'a Expr>,
}

impl<'a> PlaceExpr<'a> {
    pub fn of(expr: &'a Expr) -> Option<Self> {
        let mut chain = Vec::from_iter(std::iter::successors(Some(bare(expr)), |it| base(it).map(bare)));
        chain.reverse();
        let Expr::Path(syn::ExprPath { qself: None, path, .. }) = chain[0] else { return None };
        let first_index = chain.iter().position(|it| matches!(it, Expr::Index(_)));
        let steps = chain.split_off(first_index.unwrap_or(chain.len()));
        let projection = |step: &&Expr| field_name(step).map_or(Projection::Deref, Projection::Field);
        let segments = Vec::from_iter(path.segments.iter().map(|segment| hygiene::spelling(&segment.ident)));
        let place = Place {
            expr: chain[chain.len() - 1].clone(),
            root: last_name(path).clone(),
            name: segments.join("::"),
            is_lone_name: path.get_ident().is_some(),
            projections: chain[1..].iter().map(projection).collect(),
        };
        Some(Self { place, steps })
    }

    /// `None` unless the expression has an index, and after that only fields and more indices.
    pub fn indexed(expr: &'a Expr) -> Option<Self> {
        Self::of(expr).filter(|it| !it.steps.is_empty() && !it.steps.iter().any(|step| is_deref(step)))
    }

    /// The `k` and `0` of `a[k].pos[0]`.
    pub fn subscripts(&self) -> impl Iterator<Item = &'a Expr> {
        self.steps.iter().filter_map(|step| if let Expr::Index(it) = step { Some(&*it.index) } else { None })
    }

    /// Whether the first index is `[y, x]` or `(y, x)`, which only an array with several axes takes.
    pub fn has_axes(&self) -> bool {
        matches!(self.subscripts().next().map(bare), Some(Expr::Array(_) | Expr::Tuple(_)))
    }

    /// Whether the first index may choose one element.
    pub fn may_be_element(&self) -> bool {
        self.steps.first().is_some_and(|step| !is_subslice(step))
    }

    /// The number of fields, indices and `*`s.
    pub fn depth(&self) -> usize {
        self.place.projections.len() + self.steps.len()
    }

    /// Whether one may be a part of the other, for some values of their indices.
    pub fn overlaps(&self, other: &Self) -> bool {
        let fields = |it: &Self| {
            let later = it.steps.iter().filter_map(|step| field_name(step));
            Vec::from_iter(it.place.fields().map(String::from).chain(later))
        };
        self.place.has_root_of(&other.place) && fields(self).iter().zip(&fields(other)).all(|(a, b)| a == b)
    }
}

/// What a field, an index or a `*` is applied to.
pub fn base(expr: &Expr) -> Option<&Expr> {
    match bare(expr) {
        Expr::Field(syn::ExprField { base, .. })
        | Expr::Index(ExprIndex { expr: base, .. })
        | Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr: base, .. }) => Some(base),
        _ => None,
    }
}

pub fn is_deref(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Unary(ExprUnary { op: UnOp::Deref(_), .. }))
}

/// Whether the last step is an index that is written as a range.
pub fn is_subslice(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Index(it) if matches!(bare(&it.index), Expr::Range(_)))
}

/// Whether two expressions have the same tokens and name the same variables, in their indices too.
pub fn same_place(a: &Expr, b: &Expr) -> bool {
    let text = |expr| bare(expr).to_token_stream().to_string();
    text(a) == text(b) && variables(a).into_iter().zip(variables(b)).all(|(a, b)| same_name(a, b))
}

/// The `a[k]` of `a[k].pos[0]`, which must be [`PlaceExpr::indexed`].
pub fn first_index_mut(target: &mut Expr) -> &mut ExprIndex {
    match bare_mut(target) {
        Expr::Field(field) => first_index_mut(&mut field.base),
        Expr::Index(index) => match Place::of(&index.expr) {
            Some(_) => index,
            None => first_index_mut(&mut index.expr),
        },
        _ => unreachable!("the place has an index"),
    }
}

/// As [`PlaceExpr::subscripts`], for changing them.
pub fn subscripts_mut(target: &mut Expr) -> Vec<&mut Expr> {
    match bare_mut(target) {
        Expr::Field(field) => subscripts_mut(&mut field.base),
        Expr::Index(it) => subscripts_mut(&mut it.expr).into_iter().chain([&mut *it.index]).collect(),
        _ => Vec::new(),
    }
}

fn field_name(step: &Expr) -> Option<String> {
    let Expr::Field(field) = step else { return None };
    Some(match &field.member {
        Member::Named(name) => hygiene::spelling(name),
        Member::Unnamed(position) => position.index.to_string(),
    })
}

/// The names to which hygiene applies. It does not to items, so this leaves out callees, and capitalised
/// names other than the root.
fn variables(place: &Expr) -> Vec<&Ident> {
    struct Variables<'a>(Vec<&'a Ident>);
    impl<'a> Visit<'a> for Variables<'a> {
        fn visit_expr(&mut self, expr: &'a Expr) {
            match expr {
                Expr::Path(it) => {
                    let is_root = self.0.is_empty();
                    self.0.extend(it.path.get_ident().filter(|name| is_root || !is_capitalised(name)));
                }
                Expr::Call(call) => call.args.iter().for_each(|argument| self.visit_expr(argument)),
                _ => visit::visit_expr(self, expr),
            }
        }
    }
    let mut found = Variables(Vec::new());
    found.visit_expr(place);
    found.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expr(source: &str) -> Expr {
        syn::parse_str(source).unwrap()
    }

    fn place(source: &str) -> Place {
        Place::of(&expr(source)).unwrap()
    }

    #[test]
    fn a_star_before_a_field_changes_only_the_spelling() {
        assert!(place("(*s).r#u") == place("s.u") && !place("(*s).u").is_spelt_as(&place("s.u")));
        assert!(place("*s.u") != place("s.u") && place("**(s.u)").without_derefs() == place("s.u"));
        assert_eq!(place("*(*s).u.0").spelling(), "*s.u.0");
    }

    #[test]
    fn an_expression_is_cut_before_its_first_index() {
        let whole = expr("(*s).cells[k].pos[0]");
        let cut = PlaceExpr::indexed(&whole).unwrap();
        assert!(cut.place.is_spelt_as(&place("(*s).cells")));
        assert_eq!((cut.steps.len(), cut.subscripts().count(), cut.depth()), (3, 2, 5));
        assert!(Place::of(&whole).is_none() && PlaceExpr::of(&expr("f().x")).is_none());
        assert!(PlaceExpr::indexed(&expr("*a[k]")).is_none());
    }

    #[test]
    fn places_overlap_unless_a_field_differs() {
        let overlap = |a, b| {
            let (a, b) = (expr(a), expr(b));
            PlaceExpr::of(&a).unwrap().overlaps(&PlaceExpr::of(&b).unwrap())
        };
        assert!(overlap("a[0].x", "a[1]") && overlap("*a", "a.x.y"));
        assert!(!overlap("a[k].x", "a[k].y") && !overlap("a", "b"));
    }
}
