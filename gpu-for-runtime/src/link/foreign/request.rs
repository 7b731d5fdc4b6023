//! How the linker asks a binding for device code.

use std::any::TypeId;

use crate::link::types::DeviceType;
use crate::link::{Call, Callee, Linker, Source};
use crate::model::Ty;

/// A type, with any references taken off.
#[derive(Clone, Debug)]
pub struct Operand {
    id: TypeId,
    /// Its form on the device.
    pub ty: Ty,
}

impl Operand {
    /// That of `T`.
    pub fn of<T: DeviceType + ?Sized>(linker: &mut Linker) -> Self {
        Self { id: T::referent(), ty: T::cuda_type(linker).referent().clone() }
    }
}

/// A question to a binding, which replies by offering all that it has. The first offer that fits is taken.
pub struct Request<'a> {
    /// For a binding that defines types or links code itself.
    pub linker: &'a mut Linker,
    /// A trait of std's, such as `Mul` or `From`, or a method.
    pub name: &'a str,
    /// The operands of an operator, or the source and the target of a conversion. A method has none.
    pub operands: &'a [Operand],
    answer: Option<Answer>,
}

#[derive(Debug)]
pub(super) enum Answer {
    /// It is the primitives' own operation on each lane, with a result of this type.
    Lanewise(Ty),
    Function(Callee),
}

/// The twin of a body whose parameters are `Parameters`.
pub trait Body<Parameters> {
    /// Its device code.
    type Source: Source;
    /// The types of its parameters and then of its result, behind any references.
    fn types() -> Vec<TypeId>;
}

macro_rules! arities {
    ($(($($parameter:ident),*))*) => {$(
        impl<F, S: Source, R: DeviceType, $($parameter: DeviceType),*> Body<($($parameter,)*)> for F
        where
            F: FnOnce($($parameter),*) -> Call<S, R>,
        {
            type Source = S;

            fn types() -> Vec<TypeId> {
                vec![$($parameter::referent(),)* R::referent()]
            }
        }
    )*};
}

arities!((A)(A, B)(A, B, C));

impl Request<'_> {
    /// Offers a body for the request of this name, if the types agree.
    pub fn offer<P, B: Body<P>>(&mut self, name: &str, _twin: B) {
        if self.is(name) && self.operands.iter().zip(B::types()).all(|(operand, id)| operand.id == id) {
            self.answer = Some(Answer::Function(B::Source::link(self.linker)));
        }
    }

    /// Answers with a body that is written over stand-ins, which then mean these types.
    pub fn answer_for<P, B: Body<P>>(&mut self, stand_ins: Vec<Ty>, _twin: B) {
        let outer = std::mem::replace(&mut self.linker.foreigners.stand_ins, stand_ins);
        self.answer = Some(Answer::Function(B::Source::link(self.linker)));
        self.linker.foreigners.stand_ins = outer;
    }

    /// Offers to do these operators lane by lane, where the operands have one type or one of them is a primitive.
    pub fn lanewise(&mut self, names: &[&str]) {
        let mut wholes = self.operands.iter().filter(|it| it.ty.primitive().is_none());
        let whole = wholes.next().filter(|first| wholes.all(|it| it.ty == first.ty));
        if let Some(whole) = whole.filter(|_| names.iter().any(|name| self.is(name))) {
            self.answer_by_lanes(whole.ty.clone());
        }
    }

    /// The same, only where an operand is a primitive.
    pub fn lanewise_with_scalar(&mut self, names: &[&str]) {
        if self.operands.iter().any(|it| it.ty.primitive().is_some()) {
            self.lanewise(names);
        }
    }

    /// Offers each `From` between types with equally many lanes, which are cast in order.
    pub fn converts_by_lanes(&mut self) {
        if let ([_, target], true) = (self.operands, self.is("From")) {
            self.answer_by_lanes(target.ty.clone());
        }
    }

    /// Answers that the operation goes lane by lane, and has this result.
    pub fn answer_by_lanes(&mut self, result: Ty) {
        self.answer = Some(Answer::Lanewise(result));
    }

    /// Whether it has this name, and no answer yet.
    pub fn is(&self, name: &str) -> bool {
        self.answer.is_none() && self.name == name
    }
}

impl Linker {
    /// Asks the binding of each of the `owners`.
    pub(super) fn request<'t>(
        &mut self,
        owners: impl IntoIterator<Item = &'t Ty>,
        name: &str,
        operands: &[Operand],
    ) -> Option<Answer> {
        let outlines = Vec::from_iter(owners.into_iter().filter_map(|ty| self.outline(ty)));
        let mut request = Request { linker: self, name, operands, answer: None };
        outlines.iter().for_each(|outline| (outline.answer)(&mut request));
        request.answer
    }

    /// The method of this name that the binding of a type offers.
    pub(crate) fn foreign_method(&mut self, owner: &Ty, name: &str) -> Option<Callee> {
        match self.request([owner.referent()], name, &[])? {
            Answer::Function(callee) => Some(callee),
            Answer::Lanewise(_) => None,
        }
    }
}
