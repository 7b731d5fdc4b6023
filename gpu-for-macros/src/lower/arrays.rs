//! The arrays that a chain takes its items from. Its body has names of its own for them, which no pattern of the
//! user's can hide.

use syn::Ident;

use crate::syntax::hygiene::same_spelling;
use crate::syntax::places::Place;

#[derive(Clone, Default)]
pub struct ChainArrays {
    /// Each name, and the place that it stands for.
    names: Vec<(Ident, Place)>,
    /// What the user's closures use for more than its length.
    used: Vec<Place>,
    /// What they use as an array with several axes.
    with_axes: Vec<Place>,
    /// The names that are written to. It is `None` in the first pass.
    written: Option<Vec<Place>>,
}

impl ChainArrays {
    pub fn declare(&mut self, names: &[(Ident, Place)]) {
        self.names = names.to_vec();
    }

    /// What the first pass has found, for the second.
    pub fn settled(self, written: impl Iterator<Item = Place>) -> Self {
        Self { written: Some(written.collect()), ..self }
    }

    pub fn note_use(&mut self, place: &Place) {
        self.used.extend(self.written.is_none().then(|| place.clone()));
    }

    pub fn note_axes(&mut self, place: &Place) {
        self.with_axes.extend(self.written.is_none().then(|| place.without_derefs()));
    }

    /// The capture that a name leads to. An array that is only read shares one with the user's own uses of it,
    /// so that it moves once. Any other keeps the name, and rustc checks the two borrows as it would have.
    pub fn resolve(&self, name: &Ident) -> Option<Place> {
        let (name, array) = self.names.iter().find(|(known, _)| same_spelling(known, name))?;
        let own = Place::variable(name);
        let is_read = |written: &Vec<Place>| !written.contains(&own) && !written.contains(array);
        let shares = self.written.as_ref().is_some_and(is_read) && !self.with_axes.contains(array);
        Some(if shares { array.clone() } else { own })
    }

    /// The array, if this capture is to be a flat array of its items.
    pub fn flattened(&self, capture: &Place) -> Option<&Place> {
        let is_flat = |(name, array): &&(Ident, Place)| {
            same_spelling(name, &capture.root)
                || (self.resolve(name).as_ref() == Some(capture) && !self.used.contains(array))
        };
        self.names.iter().find(is_flat).map(|(_, array)| array)
    }
}
