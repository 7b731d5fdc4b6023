//! The variables in scope at one point of a body.

use proc_macro2::Ident;

use super::hygiene;

/// A stack of bindings, each with whatever a pass knows about it.
#[derive(Clone)]
pub struct Scopes<T>(Vec<Binding<T>>);

#[derive(Clone)]
pub struct Binding<T> {
    /// The name where it is declared.
    pub name: Ident,
    pub meaning: T,
    /// The height of the stack below it.
    pub mark: Mark,
    spelling: String,
}

/// A height of the stack. Bindings that are made later have greater marks.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Mark(usize);

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Scopes<T> {
    pub fn bind(&mut self, name: &Ident, meaning: T) {
        let (mark, spelling) = (self.mark(), hygiene::spelling(name));
        self.0.push(Binding { name: name.clone(), meaning, mark, spelling });
    }

    /// The start of a scope, for [`Self::close`] to go back to.
    pub fn mark(&self) -> Mark {
        Mark(self.0.len())
    }

    /// Ends every binding that was made since the mark.
    pub fn close(&mut self, mark: Mark) {
        self.0.truncate(mark.0);
    }

    /// What is known of each binding that was made since the mark.
    pub fn since(&mut self, mark: Mark) -> impl Iterator<Item = &mut T> {
        self.0[mark.0..].iter_mut().map(|binding| &mut binding.meaning)
    }

    /// What is known of each binding.
    pub fn all(&mut self) -> impl Iterator<Item = &mut T> {
        self.since(Mark(0))
    }

    /// The bindings that are spelt like this name, whichever macros wrote them. The innermost is last.
    pub fn namesakes(&self, name: &Ident) -> impl DoubleEndedIterator<Item = &Binding<T>> + use<'_, T> {
        let spelling = hygiene::spelling(name);
        self.0.iter().filter(move |binding| binding.spelling == spelling)
    }

    /// The binding that the name refers to, as far as [`hygiene`] can tell.
    pub fn find(&self, name: &Ident) -> Option<&Binding<T>> {
        self.namesakes(name).rfind(|binding| hygiene::same_name(&binding.name, name))
    }
}
