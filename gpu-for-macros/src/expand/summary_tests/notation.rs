//! Reads the summary back from a loop's expansion, which is all that the runtime gets, as short lines.
//!
//! | Notation | Meaning |
//! |---|---|
//! | `i`, `j`, `k` | the loop variables by axis, whatever the source calls them |
//! | `{0..n}` | the variable of an inner loop |
//! | `?` | an unknown term, or the variable of a loop with unknown bounds |
//! | `find(..)` | the result of a call, which the linker may know |
//! | `cast(i)'` | another term than `cast(i)`, so the two may differ |
//! | `always Write a[i].x` | an access; a final `[_]` is a part of the element that no field names |
//! | `x[t in a .. b]` | an element that is reached through a borrow of `x[a..b]` |
//! | `for ..`, `if ..` | its inner loops and its guards |
//! | `[Effect: fill]` | a claim about it, and the call or operator that must be std's |
//! | `trusts min: min(i, n)` | a term that is unknown unless that call is std's |

use std::collections::HashMap;

use quote::quote;
use syn::visit::{self, Visit};

use crate::expand::invocation::Form;
use crate::expand::loops;

/// A constant expression: its last name or its value, and its fields, arguments or items.
#[derive(Default)]
struct Node {
    name: String,
    parts: Vec<(String, Node)>,
}

impl Node {
    fn of(expr: &syn::Expr) -> Self {
        let last = |path: &syn::Path| path.segments.last().unwrap().ident.to_string();
        let unnamed = |item| (String::new(), Self::of(item));
        let (name, parts) = match expr {
            syn::Expr::Struct(it) => {
                let field =
                    |syn::FieldValue { member, expr, .. }: &_| (quote!(#member).to_string(), Self::of(expr));
                (last(&it.path), it.fields.iter().map(field).collect())
            }
            syn::Expr::Call(it) => (Self::of(&it.func).name, it.args.iter().map(unnamed).collect()),
            syn::Expr::Array(it) => (String::new(), it.elems.iter().map(unnamed).collect()),
            syn::Expr::Tuple(it) => (String::new(), it.elems.iter().map(unnamed).collect()),
            syn::Expr::Path(it) => (last(&it.path), Vec::new()),
            syn::Expr::Lit(it) => match &it.lit {
                syn::Lit::Int(number) => (number.base10_digits().to_owned(), Vec::new()),
                syn::Lit::Str(text) => (text.value(), Vec::new()),
                other => (quote!(#other).to_string(), Vec::new()),
            },
            syn::Expr::Unary(negated) => (format!("-{}", Self::of(&negated.expr).name), Vec::new()),
            syn::Expr::Reference(syn::ExprReference { expr, .. })
            | syn::Expr::Cast(syn::ExprCast { expr, .. }) => return Self::of(expr),
            other => panic!("no constant: {}", quote!(#other)),
        };
        Self { name, parts }
    }

    fn field(&self, name: &str) -> &Self {
        static OMITTED: Node = Node { name: String::new(), parts: Vec::new() };
        self.parts.iter().find(|(it, _)| it == name).map_or(&OMITTED, |(_, field)| field)
    }

    fn items(&self) -> impl Iterator<Item = &Self> {
        self.parts.iter().map(|(_, item)| item)
    }

    fn at(&self, position: usize) -> &Self {
        &self.parts[position].1
    }

    fn number(&self) -> usize {
        self.name.parse().unwrap()
    }
}

/// What an expansion tells the runtime about its summary.
#[derive(Default)]
pub struct Expansion {
    summary: Node,
    /// Each claim, with its assumption.
    claims: Vec<(Node, Node)>,
    /// The name of each term that is a constant.
    constants: HashMap<usize, String>,
    /// The trait of each probe.
    probes: Vec<String>,
}

impl Visit<'_> for Expansion {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        match expr {
            syn::Expr::Struct(it) if it.path.is_ident("Summary") => self.summary = Node::of(expr),
            syn::Expr::MethodCall(it) if it.method == "confirm" => {
                self.claims.push((Node::of(&it.args[0]), Node::of(&it.args[1])));
            }
            syn::Expr::MethodCall(it) if it.method == "constant_term" => {
                self.constants.insert(Node::of(&it.args[0]).number(), Node::of(&it.args[1]).name);
            }
            syn::Expr::Path(it) if it.path.segments.iter().any(|segment| segment.ident == "operators") => {
                self.probes.push(Node::of(expr).name);
            }
            _ => visit::visit_expr(self, expr),
        }
    }
}

impl Expansion {
    fn capture(&self, id: &Node) -> &str {
        &self.summary.field("captures").at(id.number()).name
    }

    fn term(&self, id: &Node) -> String {
        let (id, terms) = (id.number(), self.summary.field("terms"));
        let text = self.spelling(id);
        if !["Cast", "Constant", "Inner"].contains(&&*terms.at(id).name) {
            return text;
        }
        let namesakes =
            (0..id).filter(|&it| terms.at(it).name == terms.at(id).name && self.spelling(it) == text);
        let primes = "'".repeat(namesakes.count());
        text + &primes
    }

    fn spelling(&self, id: usize) -> String {
        let term = self.summary.field("terms").at(id);
        let operand = |operand: &Node| {
            assert!(operand.number() < id, "a term refers only to earlier ones");
            let (text, inner) = (self.term(operand), self.summary.field("terms").at(operand.number()));
            if inner.name == "Binary" && symbol(&inner.at(0).name).is_some() {
                format!("({text})")
            } else {
                text
            }
        };
        match term.name.as_str() {
            "Unknown" => "?".to_owned(),
            "Index" => ["i", "j", "k"][term.at(0).number()].to_owned(),
            "Literal" => term.at(0).name.clone(),
            "Constant" => without_number(&self.constants[&id]).to_owned(),
            "Capture" => self.capture(term.at(0)).to_owned(),
            "Len" => format!("len({})", self.capture(term.at(0))),
            "AxisLen" => format!("len({}, {})", self.capture(term.at(0)), term.at(1).name),
            "Inner" => {
                let dots = if term.field("inclusive").name == "true" { "..=" } else { ".." };
                format!("{{{}{dots}{}}}", self.term(term.field("start")), self.term(term.field("end")))
            }
            "Either" => format!("either({}, {})", self.term(term.at(0)), self.term(term.at(1))),
            "Negate" => format!("neg({})", self.term(term.at(0))),
            "Result" => format!("{}(..)", self.callee(self.summary.field("calls").at(term.at(0).number()))),
            "Cast" => format!("cast({})", self.term(term.at(0))),
            "Binary" => {
                let (name, left, right) = (term.at(0).name.as_str(), term.at(1), term.at(2));
                match name {
                    "Beside" => format!("{}, {}", self.term(left), self.term(right)),
                    _ if let Some(symbol) = symbol(name) => {
                        format!("{} {symbol} {}", operand(left), operand(right))
                    }
                    "LeastItem" => format!("min({}, {})", self.term(left), self.term(right)),
                    "SaturatingSub" => format!("saturating_sub({}, {})", self.term(left), self.term(right)),
                    _ => format!("{}({}, {})", name.to_lowercase(), self.term(left), self.term(right)),
                }
            }
            other => panic!("no notation for the term {other}"),
        }
    }

    fn assumption<'a>(&'a self, assumption: &'a Node) -> &'a str {
        match assumption.name.as_str() {
            "Std" => without_number(&assumption.at(0).name),
            _ => &self.probes[assumption.at(0).number()],
        }
    }

    fn callee<'a>(&self, call: &'a Node) -> &'a str {
        without_number(&call.field("callee").name)
    }

    /// The loops and guards around an access or a call.
    fn context(&self, inside: &Node) -> String {
        let variable = |id: &Node| self.term(self.summary.field("loops").at(id.number()).field("variable"));
        let loops = inside.field("loops").items().map(|id| format!(" for {}", variable(id)));
        String::from_iter(loops) + &self.guards(inside.field("guards"))
    }

    fn guards(&self, list: &Node) -> String {
        let spell = |guard: &Node| {
            let [left, right] = ["left", "right"].map(|side| self.term(guard.field(side)));
            format!(" if {left} {} {right}", symbol(&guard.field("relation").name).unwrap())
        };
        list.items().map(spell).collect()
    }

    fn access(&self, position: usize, access: &Node) -> String {
        let (elements, effect) = (access.field("elements"), access.field("effect"));
        let mut line = if access.field("always").name == "true" { "always " } else { "" }.to_owned();
        line += &match elements.name.as_str() {
            "Length" => "Length".to_owned(),
            _ => [effect].into_iter().chain(effect.items()).map(|it| &*it.name).collect::<Vec<_>>().join(":"),
        };
        line += &format!(" {}", self.capture(access.field("capture")));
        let bounds: Vec<_> = elements.items().map(|bound| self.term(bound)).collect();
        match &bounds[..] {
            [] => {}
            [start, end, index] => line += &format!("[{index} in {start} .. {end}]"),
            _ => line += &format!("[{}]", bounds.join(" .. ")),
        }
        line.extend(access.field("fields").items().map(|field| format!(".{}", field.name)));
        match (access.field("whole_element").name == "true", access.field("fields").parts.is_empty()) {
            (false, true) => line += "[_]",
            (true, false) => panic!("a field is not the whole element"),
            _ => {}
        }
        line += &self.context(access);
        for (claim, assumption) in &self.claims {
            if ["Effect", "Parts", "Elements"].contains(&&*claim.name) && claim.at(0).number() == position {
                line += &format!(" [{}: {}]", claim.name, self.assumption(assumption));
            }
        }
        line
    }

    /// The operations of the body, and then a line for each inner loop.
    pub fn loops(&self) -> Vec<String> {
        let line = |inner: &Node| {
            let mut line = format!("for {}", self.term(inner.field("variable")));
            line.extend(inner.field("step").items().map(|step| format!(" by {}", self.term(step))));
            line.extend(inner.field("parent").items().map(|parent| format!(" in loop {}", parent.name)));
            line.extend((inner.field("completes").name == "true").then_some(" to its end"));
            format!("{line}: {}", inner.field("operations").name)
        };
        let body = format!("body: {}", self.summary.field("operations").name);
        [body].into_iter().chain(self.summary.field("loops").items().map(line)).collect()
    }

    /// A line for each place where a schedule may step in, other than an access.
    pub fn hooks(&self) -> Vec<String> {
        let loops = self.summary.field("loops").items().flat_map(|inner| {
            inner.field("handover").items().map(|handover| {
                let mut line = format!("hands over {}", self.term(inner.field("variable")));
                line.extend((handover.field("reversed").name == "true").then_some(" reversed"));
                line.extend(
                    handover.field("zipped").items().map(|len| format!(" beside {}", self.term(len))),
                );
                line
            })
        });
        let calls = self.summary.field("calls").items().filter(|call| call.field("can_pause").name == "true");
        let edges = self.summary.field("edges").items().map(|edge| match edge.name.as_str() {
            "Test" => format!("edge{}", self.guards(edge.at(0))),
            _ => format!("edge {}", self.term(edge.at(0))),
        });
        let shared =
            self.summary.field("shared_loop").items().map(|id| format!("may share loop {}", id.name));
        loops
            .chain(calls.map(|call| format!("may pause in {}", self.callee(call))))
            .chain(edges)
            .chain(shared)
            .collect()
    }

    /// The accesses, and then what else the summary says.
    pub fn lines(&self) -> Vec<String> {
        let summary = &self.summary;
        // Reads of captured numbers would only hide the rest. The terms show which were followed.
        let is_scalar_read = |access: &Node| {
            access.field("elements").name == "Whole"
                && ["Read", "Borrow"].contains(&&*access.field("effect").name)
                && super::SCALARS.contains(&self.capture(access.field("capture")))
        };
        let accesses = summary.field("accesses").items().enumerate().filter(|(_, it)| !is_scalar_read(it));
        let mut lines: Vec<_> = accesses.map(|(position, access)| self.access(position, access)).collect();
        lines.extend(self.claims.iter().filter_map(|(claim, assumption)| {
            let what = match claim.name.as_str() {
                "Term" => self.term(claim.at(0)),
                "Combine" => "the combine".to_owned(),
                "Sharing" => "the sharing".to_owned(),
                _ => return None,
            };
            Some(format!("trusts {}: {what}", self.assumption(assumption)))
        }));
        lines.extend(summary.field("divisors").items().map(|it| format!("divides by {}", self.capture(it))));
        let shared = summary.field("nested_reduction").items();
        lines.extend(shared.map(|len| format!("shares a reduction of {}", self.term(len))));
        lines.extend(summary.field("dependence").items().map(|it| {
            format!("depends on {} at {}", self.capture(it.field("capture")), it.field("distance").name)
        }));
        lines
    }
}

/// A placeholder is the user's name, with a number where that is taken.
fn without_number(placeholder: &str) -> &str {
    placeholder.trim_end_matches(|it: char| it == '_' || it.is_ascii_digit())
}

fn symbol(name: &str) -> Option<&'static str> {
    Some(match name {
        "Add" => "+",
        "Sub" => "-",
        "Mul" => "*",
        "Div" => "/",
        "Rem" => "%",
        "Shl" => "<<",
        "Shr" => ">>",
        "And" => "&",
        "Xor" => "^",
        "Less" => "<",
        "LessOrEqual" => "<=",
        "Equal" => "==",
        "NotEqual" => "!=",
        _ => return None,
    })
}

/// What the expansion of a loop with these arguments says, or the error that refuses it.
pub fn expansion(form: Form, arguments: &str) -> syn::Result<Expansion> {
    let tokens = loops::expand(&quote!(rt), form, arguments.parse().unwrap())?;
    let mut expansion = Expansion::default();
    expansion.visit_expr(&syn::parse2(tokens).unwrap());
    Ok(expansion)
}
