//! The kernel language: the part of Rust that the writers understand, with every name resolved.
//!
//! The tree has no types. Where C++ needs one, a node has a [`Slot`], which the CPU copy of the
//! code ties to the type that rustc infers.

pub mod hazards;
pub mod walk;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{BinOp, Ident, Member, UnOp};

/// A type that rustc will infer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub usize);

impl Slot {
    /// How many slots are variables of their own. The rest are fields of groups.
    pub const SINGLE: usize = 64;
    /// The number of fields of the runtime's `Slots`.
    pub const GROUP: usize = 32;

    /// Its group, and its position there.
    pub fn in_group(self) -> Option<(usize, usize)> {
        self.0.checked_sub(Self::SINGLE).map(|rest| (rest / Self::GROUP, rest % Self::GROUP))
    }
}

impl ToTokens for Slot {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Some((group, field)) = self.in_group() else {
            return format_ident!("__t{}", self.0, span = Span::mixed_site()).to_tokens(tokens);
        };
        let (group, field) = (group_name(group), syn::Index::from(field));
        tokens.extend(quote!(#group.#field));
    }
}

pub fn group_name(group: usize) -> Ident {
    format_ident!("__g{}", group, span = Span::mixed_site())
}

/// A position in [`Unit::locals`].
pub type LocalId = usize;
/// A position in [`Unit::captures`].
pub type CaptureId = usize;
/// A position in [`Unit::constants`].
pub type ConstantId = usize;
/// A position in [`Unit::calls`].
pub type CallId = usize;
/// A position in [`Unit::probes`].
pub type ProbeId = usize;
/// A position in [`Unit::scopes`].
pub type ScopeId = usize;
/// Numbers a loop or labelled block.
pub type TargetId = usize;

/// What the closures of one loop, or the body of one function, refer to.
#[derive(Default)]
pub struct Unit {
    pub locals: Vec<Local>,
    pub captures: Vec<Capture>,
    pub constants: Vec<Constant>,
    pub calls: Vec<CallSite>,
    pub probes: Vec<Probe>,
    pub variants: Vec<VariantPath>,
    /// By slot: where to report a type that the device lacks.
    pub slot_spans: Vec<Span>,
    /// Outer ones come first.
    pub scopes: Vec<Scope>,
    /// Statements that compile only if identifiers from different macros were told apart rightly.
    pub hygiene_checks: Vec<TokenStream>,
    /// Whether it is the closure of a sort, whose array is its first capture.
    pub sorts: bool,
    pub prints: bool,
}

/// A block that declares or imports items.
pub struct Scope {
    pub outer: Option<ScopeId>,
    pub items: Vec<syn::Item>,
    /// Its imports from outside the body, which can be repeated elsewhere.
    pub imports: TokenStream,
    /// The variables that those imports are taken not to hide.
    pub not_hidden: Vec<Ident>,
    /// The type of the closure that describes it. The slots of its code follow this one.
    pub slot: Slot,
    pub last_slot: Slot,
    /// The ids of its reports.
    pub ids: std::ops::Range<usize>,
}

pub struct Local {
    pub name: Ident,
    pub mutable: bool,
    /// Whether the tokens show that it is a number, `bool` or `char`.
    pub primitive: bool,
    /// Whether they show that it is a float.
    pub float: bool,
    /// Whether they show that it is a `&mut`.
    pub exclusive: bool,
    /// Whether the CPU copy holds a `&mut` to it, as for the target of an accumulation.
    pub behind_reference: bool,
    /// Whether a closure assigns to it in code that has inner loops, so that their iterations may share the assignment.
    pub is_assigned_in_closure: bool,
    /// Its type, if the threads of a group share it.
    pub slot: Option<Slot>,
}

pub struct Capture {
    /// A path of fields and dereferences, such as `self.u`.
    pub place: syn::Expr,
    /// Whether the body sees a flat array of the items that a chain takes from it.
    pub flattened: bool,
    pub spelling: String,
    pub role: Role,
    pub indexed: bool,
    /// Whether it is used as no slice would be: whole, or with an index of several axes.
    pub used_whole: bool,
    /// The methods that are called on it, and that may take `&mut self`. If there are any, they decide its borrow.
    pub methods: Vec<Ident>,
    pub within: Option<Within>,
    /// Whether it is used as `f.call(x)`.
    pub called: bool,
    /// Set if the place may start with a name that this scope imports.
    pub scope: Option<ScopeId>,
    /// The type that the body indexes, once it does.
    pub slot: Option<Slot>,
}

/// The outermost capture around another, and the fields that lead from it.
pub struct Within {
    pub whole: CaptureId,
    pub fields: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Read,
    WrittenArray,
    Accumulator,
}

/// An expression that the host evaluates once, for the linker to write into the kernel.
pub struct Constant {
    pub name: String,
    pub tokens: TokenStream,
    pub slot: Slot,
    pub span: Span,
    pub in_pattern: bool,
    /// Whether a reference to it may be taken, so that it needs an address.
    pub borrowed: bool,
    /// Set if it is the path of an associated item that may be a method.
    pub associated: Option<syn::ExprPath>,
    /// The slots that its tokens name.
    pub mentions: Vec<Slot>,
}

/// The name of a struct or variant.
pub enum Variant {
    Spelt(String),
    /// A position in [`Unit::variants`].
    Linked(usize),
}

/// A path that may be an import's name for a variant.
pub struct VariantPath {
    pub name: String,
    pub path: syn::Path,
    /// Its type.
    pub slot: Slot,
}

pub struct CallSite {
    pub name: Ident,
    pub style: CallStyle,
    pub slot: Slot,
}

pub enum CallStyle {
    /// `receiver.name(..)`; the receiver is the first argument.
    Method { turbofish: Option<syn::AngleBracketedGenericArguments>, on_capture: bool },
    /// `Type::name(..)`
    Associated(syn::ExprPath),
    /// `module::name(..)`
    Free(syn::Path),
    /// `Name(..)`: a constructor, or a function with a capital. The call's slot is the type of the path.
    Item { path: syn::ExprPath, arity: usize, result: Slot },
}

/// An operator whose operands may be the user's types, and so may need its impl linked.
#[derive(Clone, Copy)]
pub struct Probe {
    pub id: ProbeId,
    /// The name of its trait.
    pub operator: &'static str,
    pub left: Slot,
    pub right: Slot,
    pub span: Span,
}

pub struct Expr {
    pub kind: Kind,
    /// Where Rust reports a panic of this expression.
    pub span: Span,
    /// Its last token, so that rustc's errors and suggestions cover all of it.
    pub end: Span,
}

impl Expr {
    pub fn new(kind: Kind, span: Span) -> Self {
        Self { kind, span, end: span }
    }
}

pub enum Kind {
    Literal(Literal),
    Local(LocalId),
    Constant(ConstantId),
    Access(Access),
    Unary {
        op: UnOp,
        operand: Box<Expr>,
        probe: Option<Probe>,
    },
    Deref(Box<Expr>),
    /// `storage` is set for a temporary that Rust keeps alive beyond the block that makes it.
    Borrow {
        mutable: bool,
        operand: Box<Expr>,
        storage: Option<Slot>,
    },
    Binary {
        op: BinOp,
        left: Box<Expr>,
        right: Box<Expr>,
        probe: Option<Probe>,
    },
    /// `=`, or a compound assignment.
    Assign {
        op: Option<BinOp>,
        place: Box<Expr>,
        value: Box<Expr>,
        probe: Option<Probe>,
        update: Option<SelfUpdate>,
    },
    Change(Box<Change>),
    /// `array.swap(a, b)` on a captured array.
    Swap {
        capture: CaptureId,
        a: Box<Expr>,
        b: Box<Expr>,
    },
    Cast {
        operand: Box<Expr>,
        ty: Box<syn::Type>,
        from: Option<Slot>,
        to: Slot,
    },
    Project {
        base: Box<Expr>,
        step: Box<Step>,
    },
    /// Has a slot if an element may be coerced.
    Tuple(Vec<Expr>, Option<Slot>),
    Array(Vec<Expr>, Slot),
    Repeat {
        value: Box<Expr>,
        len: Box<syn::Expr>,
        slot: Slot,
    },
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    Construct(Box<Construct>),
    Call(CallId, Vec<Expr>),
    CallClosure(Box<Expr>, Vec<Expr>),
    Closure(Box<Closure>),
    Block {
        block: Block,
        target: Option<Target>,
        slot: Option<Slot>,
    },
    /// An `if` with each `else if` that follows it.
    If {
        branches: Vec<Branch>,
        otherwise: Option<Box<Expr>>,
        slot: Option<Slot>,
    },
    /// `let pattern = subject`, in a condition.
    Let(Box<Pattern>, Box<Expr>),
    Match {
        subject: Box<Expr>,
        arms: Vec<Arm>,
        slot: Option<Slot>,
    },
    For {
        target: Target,
        pattern: Box<Pattern>,
        iterator: Box<Expr>,
        body: Block,
    },
    /// `loop` has no condition.
    While {
        target: Target,
        condition: Option<Box<Expr>>,
        body: Block,
        slot: Option<Slot>,
    },
    Break(Target, Option<Box<Expr>>),
    Continue(Target),
    Return(Option<Box<Expr>>),
    /// The slot is the type of the operand.
    Try(Box<Expr>, Slot),
    Report(Box<Report>),
    Nested(Box<Nested>),
}

pub struct Literal {
    pub value: LiteralValue,
    pub negative: bool,
    pub ty: LiteralType,
    pub token: syn::Lit,
}

pub enum LiteralValue {
    Integer(u128),
    Float(String),
    Bool(bool),
    Char(char),
    Text(String),
}

pub enum LiteralType {
    /// The token shows it.
    Named(String),
    Inferred(Slot),
    /// It has no suffix and is cast to this type, which rustc takes as a hint.
    Hinted(Slot),
    /// In a pattern, where it has the type of the subject.
    OfSubject,
}

/// A use of a capture: `capture`, or `capture[index]` and then any steps.
pub struct Access {
    pub capture: CaptureId,
    pub index: Option<Box<Expr>>,
    /// Finds any impl of the user's behind the index.
    pub probe: Option<Probe>,
    pub steps: Vec<Step>,
    pub effect: Effect,
}

pub enum Step {
    /// Has a probe where the summary must know whether the field is reached through a `Deref`.
    Field(Member, Option<Probe>),
    Index(Expr, Option<Probe>),
    Deref,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effect {
    Length,
    Read,
    Write,
    /// Assigns every element through `&mut`, as `fill` does.
    Overwrite,
    Update,
    Accumulate(Accumulation),
    Borrow,
    BorrowMut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Accumulation {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Min,
    Max,
    WrappingAdd,
    WrappingSub,
    WrappingMul,
    /// Any other operation that reads a place and assigns it.
    Custom,
}

/// How the value of an assignment is made from its own place, as in `x = x + a + b`.
pub struct SelfUpdate {
    pub which: Accumulation,
    /// The way from the value down to the place, as positions among [`Expr::children`].
    pub path: Vec<usize>,
}

/// What the tokens suggest and only rustc can confirm.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assumption {
    /// The callee is std's.
    Std(CallId),
    /// No impl of the user's is behind the operator.
    BuiltIn(ProbeId),
    /// The method does not take `&mut self`.
    Reads(CallId),
    /// The method gets a copy of its receiver, which is a part of this capture.
    Copies(CallId, CaptureId),
}

/// An accumulation into a captured place.
pub struct Change {
    pub target: Access,
    pub value: Expr,
    /// The user's own operation, on two locals that stand for the target and the value.
    pub apply: Expr,
    pub parameters: [LocalId; 2],
    pub target_type: Slot,
    /// Whether Rust reaches the target before it evaluates the value, as in `x = x + e`.
    pub target_first: bool,
}

/// A struct or variant with braces, or `None`.
pub struct Construct {
    pub path: TokenStream,
    pub variant: Variant,
    pub fields: Vec<(Member, Expr)>,
    pub base: Option<Expr>,
    pub slot: Slot,
}

pub struct Closure {
    pub by_move: bool,
    pub parameters: Vec<Parameter>,
    pub output: syn::ReturnType,
    /// The type of the result, where several expressions can give it.
    pub result: Option<Slot>,
    pub body: Expr,
}

pub struct Parameter {
    pub pattern: Pattern,
    pub ty: Option<syn::Type>,
    /// Set if it has a type, to which arguments are coerced.
    pub slot: Option<Slot>,
    /// Whether C++ must deduce the type all the same, as that of a closure.
    pub deduced: bool,
}

pub struct Block {
    pub statements: Vec<Statement>,
    pub tail: Option<Box<Expr>>,
    pub span: Span,
}

pub enum Statement {
    Items(ScopeId),
    Let(Box<Let>),
    Expr(Box<Expr>),
}

pub struct Let {
    pub attributes: Vec<syn::Attribute>,
    pub pattern: Pattern,
    pub ty: Option<syn::Type>,
    /// The type that the value is coerced to, if there are both.
    pub slot: Option<Slot>,
    pub value: Option<Expr>,
    pub otherwise: Option<Expr>,
    /// With no value: the type of each local that is declared.
    pub declared: Vec<(LocalId, Slot)>,
    pub span: Span,
}

pub struct Branch {
    pub condition: Expr,
    pub then: Block,
    /// Its `if`.
    pub span: Span,
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone)]
pub struct Target {
    pub id: TargetId,
    pub label: Option<syn::Lifetime>,
}

/// A `panic!`, `println!` or `assert_eq!`. The device sends the values, and the host formats them.
pub struct Report {
    pub id: usize,
    pub style: ReportStyle,
    pub path: syn::Path,
    /// The format string, if there is one.
    pub format: Option<syn::Expr>,
    pub arguments: Vec<FormatArgument>,
}

pub enum ReportStyle {
    Print,
    Panic,
    /// An `assert!` with no message of its own, which quotes this condition.
    Assertion(TokenStream),
    /// `assert_eq!` or `assert_ne!`
    Comparison {
        equal: bool,
        left: Box<Expr>,
        right: Box<Expr>,
        probe: Probe,
    },
}

pub struct FormatArgument {
    pub name: Option<Ident>,
    pub value: FormatValue,
}

pub enum FormatValue {
    /// Text that the host knows without the device.
    Text(syn::Expr),
    Sent(Expr, Slot),
}

/// A `gpu_for!`, `gpu_reduce!` or `gpu_scan!` inside GPU code.
pub struct Nested {
    pub id: usize,
    /// One iterator for each axis. The items of several come as nested pairs, `((z, y), x)`.
    pub sources: Vec<Expr>,
    /// Whether the tokens show that they are ranges.
    pub counts: bool,
    pub fold: Option<NestedFold>,
    pub body: Option<Closure>,
    /// The locals before this one are declared outside it.
    pub first_local: LocalId,
}

pub struct NestedFold {
    pub identity: Expr,
    pub value: Closure,
    pub combine: Closure,
    pub plain: Option<Accumulation>,
}

pub struct Pattern {
    pub kind: PatternKind,
    /// What the CPU copy matches with.
    pub syntax: syn::Pat,
    pub parts: Vec<TypedPart>,
}

/// A path in a pattern, whose type the linker needs.
pub struct TypedPart {
    /// A pattern for the whole subject, which binds `__part` in the path's place.
    pub way: TokenStream,
    /// A pattern for the part alone.
    pub shape: TokenStream,
    pub slot: Slot,
}

pub enum PatternKind {
    Wild,
    Bind {
        local: LocalId,
        mode: BindingMode,
        inner: Option<Box<PatternKind>>,
    },
    /// A literal or a constant.
    Equals(Expr),
    Range {
        start: Option<Expr>,
        end: Option<Expr>,
        inclusive: bool,
    },
    Reference(Box<PatternKind>),
    /// A tuple has no variant name.
    Fields {
        variant: Option<Variant>,
        fields: Vec<(Member, PatternKind)>,
    },
    Slice {
        before: Vec<PatternKind>,
        rest: Option<Box<PatternKind>>,
        after: Vec<PatternKind>,
    },
    Or(Vec<PatternKind>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BindingMode {
    /// By reference if a reference was passed on the way, and otherwise by value.
    Default,
    Value,
    Reference,
}

impl Unit {
    /// The captures that lie inside one.
    pub fn parts_of(&self, whole: CaptureId) -> impl Iterator<Item = (CaptureId, &Capture)> {
        self.captures
            .iter()
            .enumerate()
            .filter(move |(_, it)| it.within.as_ref().is_some_and(|it| it.whole == whole))
    }

    /// The capture, if it is this call's receiver and may be borrowed mutably for it.
    pub fn received(&self, site: &CallSite, receiver: &Expr) -> Option<CaptureId> {
        let Kind::Access(Access { capture, index: None, .. }) = receiver.kind else { return None };
        self.captures[capture].methods.contains(&site.name).then_some(capture)
    }

    /// Whether the body needs a capture itself, and not just the elements of whatever array it derefs to.
    pub fn is_used_whole(&self, capture: CaptureId) -> bool {
        self.captures[capture].used_whole || self.parts_of(capture).next().is_some()
    }

    /// The innermost scope around the code that has this slot.
    pub fn scope_of(&self, slot: Slot) -> Option<ScopeId> {
        self.scopes.iter().rposition(|scope| scope.slot < slot && slot <= scope.last_slot)
    }
}

impl Accumulation {
    /// Accumulations of one family commute with each other.
    pub fn family(self) -> Self {
        match self {
            Self::Sub => Self::Add,
            Self::WrappingSub => Self::WrappingAdd,
            other => other,
        }
    }
}

impl Effect {
    pub fn writes(self) -> bool {
        !matches!(self, Self::Length | Self::Read | Self::Borrow)
    }
}

impl Pattern {
    /// The local, if the pattern is a plain name.
    pub fn name(&self) -> Option<LocalId> {
        self.kind.name()
    }
}

impl PatternKind {
    pub fn name(&self) -> Option<LocalId> {
        match self {
            Self::Bind { local, mode: BindingMode::Default | BindingMode::Value, inner: None } => {
                Some(*local)
            }
            _ => None,
        }
    }
}
