//! Checks that an import in a block of a body hides no variable.

/// Stands for a variable, in a check that no import hides it.
#[derive(Debug)]
pub struct Variable;

/// Met only by [`Variable`].
#[diagnostic::on_unimplemented(
    message = "a `use` in this block hides the variable of this name, which GPU code cannot follow",
    label = "this is the imported one",
    note = "import it by its name and not with `*`, or rename the variable"
)]
pub trait NotHidden {}

#[diagnostic::do_not_recommend]
impl NotHidden for Variable {}

/// Compiles only for a [`Variable`].
pub fn not_hidden(_: &impl NotHidden) {}
