//! What is in scope while random code is written, and the small tools that write it.

use crate::types::Type;

/// Few, so that they shadow one another. Some mean something in CUDA or in the prelude.
const NAMES: [&str; 12] =
    ["a", "b", "c", "d", "v", "w", "int", "class", "range", "threadIdx", "array", "float"];

pub struct Writer {
    pub random: fastrand::Rng,
    pub scope: Scope,
    /// The `#[gpu_fn]`s that have been written.
    pub helpers: Vec<Function>,
    /// How many more levels expressions and statements may nest.
    depth: u32,
    unique: u32,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub closures: Vec<Function>,
    /// The labels of the loops around.
    pub loops: Vec<String>,
    pub returns: Returns,
    /// Whether the loop's arrays and accumulator can be written here.
    pub writes_outputs: bool,
    /// Whether this is the text of the loop itself, and not of a function that it calls.
    pub is_inline: bool,
}

#[derive(Clone, Default)]
pub enum Returns {
    #[default]
    Nowhere,
    FromIteration,
    Value(Type),
}

#[derive(Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub mutable: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Type>,
    /// The type behind a last `&mut` parameter.
    pub changes: Option<Type>,
    pub result: Type,
}

impl Writer {
    pub fn new(seed: u64) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            scope: Scope::default(),
            helpers: Vec::new(),
            depth: 3,
            unique: 0,
        }
    }

    pub fn one_in(&mut self, n: u32) -> bool {
        self.random.u32(0..n) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> String,
    ) -> String {
        items.into_iter().map(|item| write(self, item)).collect::<Vec<_>>().join(", ")
    }

    pub fn unique(&mut self, stem: &str) -> String {
        self.unique += 1;
        format!("{stem}{}", self.unique)
    }

    pub fn any_variable(&mut self, suits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let suitable: Vec<_> = self.scope.variables.iter().filter(|variable| suits(variable)).collect();
        self.random.choice(suitable).cloned()
    }

    pub fn declare(&mut self, name: &str, ty: &Type, mutable: bool) {
        self.scope.variables.retain(|variable| variable.name != name);
        self.scope.variables.push(Variable { name: name.into(), ty: ty.clone(), mutable });
    }

    /// Declares a variable that may shadow another.
    pub fn bind(&mut self, ty: &Type, mutable: bool) -> String {
        let name = self.pick(&NAMES);
        self.declare(name, ty, mutable);
        format!("{}{name}", if mutable { "mut " } else { "" })
    }

    /// Declares a variable with a name of its own, as one of several in a pattern needs.
    pub fn bind_unique(&mut self, ty: &Type) -> String {
        let name = self.unique("p");
        self.declare(&name, ty, false);
        name
    }

    pub fn is_deep(&self) -> bool {
        self.depth == 0
    }

    /// Writes one level further in. Whatever it declares ends with it.
    pub fn nested<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> R {
        let (scope, depth) = (self.scope.clone(), self.depth);
        self.depth = depth.saturating_sub(1);
        let text = write(self);
        (self.scope, self.depth) = (scope, depth);
        text
    }

    /// Writes code that changes no variable, so that something else may borrow them.
    pub fn frozen<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> R {
        self.nested(|w| {
            w.scope.variables.iter_mut().for_each(|variable| variable.mutable = false);
            w.scope.writes_outputs = false;
            write(w)
        })
    }

    /// Writes code that does not mention the variables that others may change.
    pub fn detached<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> R {
        let scope = self.scope.clone();
        self.scope.variables.retain(|variable| !variable.mutable);
        self.scope.writes_outputs = false;
        let text = write(self);
        self.scope = scope;
        text
    }

    /// A closure's body. No jump can leave it.
    pub fn in_closure<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> R {
        self.nested(|w| {
            w.scope.loops.clear();
            w.scope.returns = Returns::Nowhere;
            write(w)
        })
    }
}
