//! The variables in scope at one point of a body.

use std::collections::HashMap;

use proc_macro2::Ident;

use super::hygiene;

/// A stack of bindings, each with whatever a pass knows about it.
#[derive(Clone)]
pub struct Scopes<T> {
    stack: Vec<Binding<T>>,
    /// The positions of the bindings that have each spelling.
    by_spelling: HashMap<String, Vec<usize>>,
}

#[derive(Clone)]
pub struct Binding<T> {
    /// The name where it is declared.
    pub name: Ident,
    pub meaning: T,
    /// The height of the stack below it.
    pub mark: Mark,
    spelling: String,
    /// The syntax context that it shares with all earlier namesakes, if there is one.
    shared_context: Option<u32>,
}

/// A height of the stack. Bindings that are made later have greater marks.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Mark(usize);

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Self { stack: Vec::new(), by_spelling: HashMap::new() }
    }
}

impl<T> Scopes<T> {
    pub fn bind(&mut self, name: &Ident, meaning: T) {
        let (mark, spelling) = (self.mark(), hygiene::spelling(name));
        let shared_context = hygiene::context(name).filter(|_| self.is_unambiguous(name));
        self.by_spelling.entry(spelling.clone()).or_default().push(mark.0);
        self.stack.push(Binding { name: name.clone(), meaning, mark, spelling, shared_context });
    }

    /// The start of a scope, for [`Self::close`] to go back to.
    pub fn mark(&self) -> Mark {
        Mark(self.stack.len())
    }

    /// Ends every binding that was made since the mark.
    pub fn close(&mut self, mark: Mark) {
        for binding in self.stack.drain(mark.0.min(self.stack.len())..) {
            self.by_spelling.get_mut(&binding.spelling).and_then(Vec::pop);
        }
    }

    /// What is known of each binding that was made since the mark.
    pub fn since(&mut self, mark: Mark) -> impl Iterator<Item = &mut T> {
        self.stack[mark.0..].iter_mut().map(|binding| &mut binding.meaning)
    }

    /// What is known of each binding.
    pub fn all(&mut self) -> impl Iterator<Item = &mut T> {
        self.since(Mark(0))
    }

    /// The bindings that are spelt like this name, whichever macros wrote them. The innermost is last.
    pub fn namesakes(&self, name: &Ident) -> impl DoubleEndedIterator<Item = &Binding<T>> + use<'_, T> {
        self.by_spelling.get(&hygiene::spelling(name)).into_iter().flatten().map(|&at| &self.stack[at])
    }

    /// Whether the macro that wrote this name certainly wrote all of its namesakes.
    pub fn is_unambiguous(&self, name: &Ident) -> bool {
        let last = self.namesakes(name).next_back();
        last.is_none_or(|it| it.shared_context.is_some() && it.shared_context == hygiene::context(name))
    }

    /// The binding that the name refers to, as far as [`hygiene`] can tell.
    pub fn find(&self, name: &Ident) -> Option<&Binding<T>> {
        self.namesakes(name).rfind(|binding| hygiene::same_name(&binding.name, name))
    }
}
