//! The generated CUDA, kept as text so that a change to it is reviewed as a diff.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use crate::expand::invocation::Form;
use crate::expand::{function, loops};

/// The source, and then every CUDA text in its expansion.
fn shown(source: &str, expand: impl Fn(TokenStream) -> syn::Result<TokenStream>) -> String {
    fn texts(tokens: TokenStream) -> String {
        let text = |token| match token {
            TokenTree::Group(group) => texts(group.stream()),
            TokenTree::Literal(literal) => {
                literal.to_string().strip_prefix("r#\"").unwrap_or_default().replace("\"#", "")
            }
            _ => String::new(),
        };
        tokens.into_iter().map(text).collect()
    }
    format!("{}\n{}", source.trim(), texts(expand(source.parse().unwrap()).unwrap()))
}

fn of_loop(form: Form, source: &str) -> String {
    shown(source, |tokens| loops::expand(&quote!(rt), form, tokens))
}

#[test]
fn elementwise() {
    insta::assert_snapshot!(of_loop(Form::For, "0..n, |i| y[i] = 1.0 / (1.0 + (-x[i]).exp())"));
}

#[test]
fn stencil() {
    let source = "
(1..h - 1, 1..w - 1), |y, x| {
    let at = y * w + x;
    if self.fixed[at] { return; }
    self.next[at] = 0.25 * (self.u[at - 1] + self.u[at + 1]);
    change += 1;
}";
    insta::assert_snapshot!(of_loop(Form::For, source));
}

#[test]
fn scan() {
    let source = "0..n, 0, |i| keep[i] as usize, |a, b| a + b, |i, before, _| if keep[i] { out[before] = i }";
    insta::assert_snapshot!(of_loop(Form::Scan, source));
}

#[test]
fn nested_reduction() {
    let source = "0..rows, |i| y[i] += gpu_reduce!(0..n, 0.0, |j| a[i * n + j], |p, q| p + q)";
    insta::assert_snapshot!(of_loop(Form::For, source));
}

#[test]
fn function_with_control_flow() {
    let source = "
fn nearest(scene: &[Sphere], int: f32) -> Option<Hit> {
    'search: for sphere in scene {
        let t = match sphere.shape {
            Shape::Ball { radius } if radius > int => radius,
            Shape::Plane(..) => break 'search,
            _ => continue,
        };
        return Some(Hit { t, id: lookup(t)? });
    }
    None
}";
    insta::assert_snapshot!(shown(source, |tokens| function::expand(&quote!(rt), quote!(), tokens)));
}

#[test]
fn any_depth_is_an_error_and_no_stack_overflow() {
    let chain = "i + ".repeat(100_000) + "i";
    let brackets = "(".repeat(1000) + "i" + &")".repeat(1000);
    for value in [chain, brackets, "-".repeat(100_000) + "i"] {
        let tokens = format!("0..n, |i| out[i] = {value}").parse().unwrap();
        let error = loops::expand(&quote!(rt), Form::For, tokens).unwrap_err();
        assert!(error.to_string().contains("at most 128 expressions deep"));
    }
}
