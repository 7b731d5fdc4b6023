//! Goes through the statements of a body in the order that they run, and inserts the code for the leases.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Block, Expr, ExprMacro, Local, Pat, Stmt};

use super::control::{Target, is_control};
use super::flow::{Event, Flow, NodeId};
use super::full_expr::FullExpr;
use super::leases::{self, Lease, Survey};
use super::macros::Kind;
use super::mentions::{Action, Use};
use super::variables::Variables;
use super::{Context, atomics, emit, tokens};
use crate::syntax::hygiene::same_spelling;
use crate::syntax::leading_attributes;
use crate::syntax::patterns::bound_names;
use crate::syntax::places::Place;
use crate::syntax::scopes::Mark;

/// A function, closure or async block. Each has leases of its own.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub context: &'a Context<'a>,
    pub is_async: bool,
    pub is_unsafe: bool,
}

impl Region<'_> {
    pub fn manage(self, body: &mut Block, variables: Variables) {
        if !tokens::may_contain_loop(body) {
            return;
        }
        let mut first = Rewriter::new(self, None, variables.clone());
        first.block(&mut body.clone());
        let leases = leases::choose(&first.survey, &first.flow, self.context);
        Rewriter::new(self, Some(&leases), variables).block(body);
    }
}

/// One pass over a region.
pub struct Rewriter<'a> {
    pub region: Region<'a>,
    /// `None` in the first pass.
    pub leases: Option<&'a [Lease]>,
    /// The leases whose variables are in scope.
    pub declared: Vec<&'a Lease>,
    pub variables: Variables,
    pub flow: Flow,
    pub survey: Survey,
    /// The innermost full expression that is being rewritten.
    pub current: FullExpr,
    /// The enclosing loops and blocks, innermost last.
    pub targets: Vec<Target>,
    /// Whether the present statement has had all atomics brought home, so that its loops must leave them there.
    pub shows_atomics: bool,
    /// How often [`Self::release_unneeded`] has given code. A host loop that has any cannot be duplicated.
    releases: usize,
}

/// Statements that ready the leases for an expression, and so run before it.
pub type Setup = Vec<TokenStream>;

impl<'a> Rewriter<'a> {
    fn new(region: Region<'a>, leases: Option<&'a [Lease]>, variables: Variables) -> Self {
        Self {
            region,
            leases,
            declared: Vec::new(),
            variables,
            flow: Flow::new(),
            survey: Survey::default(),
            current: FullExpr::default(),
            targets: Vec::new(),
            shows_atomics: false,
            releases: 0,
        }
    }

    pub fn block(&mut self, block: &mut Block) {
        let (mark, declared) = (self.variables.mark(), self.declared.len());
        // Any of a run of `#[cfg]` statements may be the block's value, so no `let` can follow one.
        let mut declare_at = 0;
        for mut statement in std::mem::take(&mut block.stmts) {
            let cfg = cfg_attributes(&statement);
            let is_let = matches!(statement, Stmt::Local(_));
            let start =
                self.flow.step(vec![if cfg.is_empty() { Event::Statement } else { Event::Unknown(None) }]);
            self.variables.statements.push(start);

            let mut setup = self.release_unneeded(start);
            let declarations = self.declare(start, matches!(block.stmts.last(), Some(Stmt::Local(_))));
            block.stmts.splice(declare_at..declare_at, declarations.into_iter().map(emit::statement));
            let was_showing = self.shows_atomics;
            if !was_showing
                && self.declared.iter().any(|it| it.has_residents)
                && atomics::may_be_seen_by(&statement, &|place| self.follows(place))
            {
                let may_be_hidden = self.declared.iter().any(|it| it.has_residents && it.facts.held[start]);
                setup.extend(may_be_hidden.then(emit::show_atomics));
                self.shows_atomics = true;
            }
            setup.extend(self.statement(&mut statement, cfg.is_empty()));
            self.shows_atomics = was_showing;
            if !cfg.is_empty() {
                let end = self.flow.step(Vec::new());
                self.flow.resume(start);
                self.flow.go_to(end);
            }

            let conditions = if is_let { &[] } else { &cfg[..] };
            block
                .stmts
                .extend(setup.into_iter().map(|code| emit::statement(quote!(#(#conditions)* { #code }))));
            block.stmts.push(statement);
            if conditions.is_empty() {
                declare_at = block.stmts.len();
            }
            self.variables.statements.pop();
        }
        self.variables.close(mark);
        self.declared.truncate(declared);
    }

    /// Whether a place is known to be a number or an array, or else has a lease that hears of its uses.
    fn follows(&self, place: &Place) -> bool {
        let place = self.variables.resolve(place);
        place.hints.scalar || place.hints.is_array || self.declared.iter().any(|it| it.array.overlaps(&place))
    }

    /// Declares the leases that this statement is the first to take.
    fn declare(&mut self, statement: NodeId, follows_let: bool) -> Setup {
        let mut declarations = Vec::new();
        for lease in self.leases.into_iter().flatten() {
            let is_declared = self.declared.iter().any(|other| other.number == lease.number);
            if !is_declared && lease.statements.contains(&statement) {
                self.declared.push(lease);
                declarations.push(lease.declare());
            } else if is_declared && follows_let && self.may_borrow_younger(lease, statement) {
                declarations.push(lease.declare_again(statement));
            }
        }
        declarations
    }

    /// Whether the array is a reference, declared in this block, that is later reassigned. It may then borrow
    /// from a variable that is younger than its lease, and is dropped first.
    fn may_borrow_younger(&self, lease: &Lease, statement: NodeId) -> bool {
        let named = self.variables.resolve(&lease.array.place);
        let in_own_block = named.is(&lease.array) && named.statement == Some(statement);
        in_own_block
            && !lease.array.hints.is_vec
            && lease.assignments.last().is_some_and(|&last| last >= statement)
    }

    /// Ends the borrows of arrays that are not mentioned again, since the code may use an alias of one.
    ///
    /// To the borrow checker even an empty lease keeps alive whatever its array was borrowed from. So
    /// a lease's variable is left uninitialised wherever its array is not observed.
    pub fn release_unneeded(&mut self, node: NodeId) -> Setup {
        let unneeded = || self.declared.iter().copied().filter(|lease| !lease.facts.needed[node]);
        let idle = || unneeded().filter(|lease| !lease.has_residents);
        let (observed, dead): (Vec<_>, Vec<_>) = idle().partition(|lease| lease.facts.observed[node]);
        let dead = dead.into_iter().filter(|lease| lease.facts.was_observed[node]);
        let mut setup: Setup = dead.map(Lease::retire).collect();
        if !observed.is_empty() && (!setup.is_empty() || idle().any(|lease| lease.facts.was_needed[node])) {
            setup.push(emit::release_together(&observed));
        }
        setup.extend(
            unneeded().filter(|it| it.has_residents && it.facts.was_needed[node]).map(Lease::release),
        );
        self.releases += setup.len();
        setup
    }

    fn statement(&mut self, statement: &mut Stmt, certain: bool) -> Setup {
        match statement {
            Stmt::Local(local) => self.local(local, certain),
            Stmt::Expr(expr, None) => self.expression(expr, Use::Value),
            Stmt::Expr(expr, Some(_)) => self.expression(expr, Use::Discard),
            Stmt::Item(_) => Vec::new(),
            Stmt::Macro(call) => {
                let mut expr = Expr::Macro(ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() });
                let setup = self.expression(&mut expr, Use::Value);
                if self.region.context.macros.kind(&call.mac) == Kind::Unknown {
                    let mark = self.variables.mark();
                    self.may_have_bound(call.mac.tokens.clone());
                    self.variables.settle_since(mark, false);
                }
                if let Expr::Macro(rewritten) = expr {
                    call.mac = rewritten.mac;
                }
                setup
            }
        }
    }

    fn local(&mut self, local: &mut Local, certain: bool) -> Setup {
        let value = local.init.as_ref().map(|init| (*init.expr).clone());
        let mut setup = Vec::new();
        if let Some(init) = &mut local.init {
            setup = self.expression(&mut init.expr, Use::matched_by([&local.pat]));
            if let Some((_, otherwise)) = &mut init.diverge {
                let matched = self.flow.current();
                self.nested(otherwise);
                self.flow.resume(matched);
            }
        }
        if !certain {
            // Under `#[cfg]` the name may go on meaning the old variable, which then has a new lease.
            let names = bound_names(&local.pat);
            let hidden = |lease: &&&Lease| names.iter().any(|it| same_spelling(it, &lease.array.place.root));
            setup.extend(self.declared.iter().filter(hidden).map(|lease| lease.release()));
        }
        let mark = self.bind(&local.pat, value.as_ref());
        self.variables.settle_since(mark, certain);
        setup
    }

    /// A macro in place of a statement or pattern may declare a variable of any name that it is given.
    fn may_have_bound(&mut self, arguments: TokenStream) {
        for (place, action) in tokens::places_in(arguments) {
            if action == Action::Change && place.is_root() && place.name != "self" {
                self.variables.bind_again(&place.root);
            }
        }
    }

    /// Declares the variables of a pattern, and returns the mark that precedes them.
    pub fn bind(&mut self, pat: &Pat, value: Option<&Expr>) -> Mark {
        let mark = self.variables.mark();
        self.variables.bind(pat, value);
        if tokens::calls_macro(pat.to_token_stream()) {
            self.flow.step(vec![Event::Unknown(None)]);
            self.may_have_bound(pat.to_token_stream());
        }
        self.flow.step(self.variables.bound_since(mark).into_iter().map(Event::Bind).collect());
        mark
    }

    /// Rewrites an expression that setup code can precede.
    fn expression(&mut self, expr: &mut Expr, usage: Use) -> Setup {
        if !is_control(expr) {
            return self.full_expr(expr, usage);
        }
        let (host_loop, releases_before) = (self.host_loop(expr), self.releases);
        let setup = self.control(expr, true);
        if let Some(host_loop) = host_loop.filter(|_| self.releases == releases_before) {
            *expr = emit::unless_empty(&host_loop.leases, expr, &host_loop.as_written);
        }
        setup
    }

    /// Rewrites an expression that only runs sometimes. It becomes a block if it needs setup code.
    pub fn nested(&mut self, expr: &mut Expr) {
        emit::as_block(expr, |block| self.block(block));
    }
}

fn cfg_attributes(statement: &Stmt) -> Vec<Attribute> {
    let mut attrs = match statement {
        // Each `else if` comes here, and would spell all of the chain that follows it.
        Stmt::Expr(Expr::If(branch), _) => branch.attrs.clone(),
        _ => leading_attributes(statement),
    };
    attrs.retain(|attr| attr.path().is_ident("cfg"));
    attrs
}
