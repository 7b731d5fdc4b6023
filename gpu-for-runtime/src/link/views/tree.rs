//! The fields of the captured structs, and what the loop does with each.

use super::Mentions;
use crate::cxx::writer::{braced, call, template};
use crate::link::Linker;
use crate::link::captures::{Binding, Linked};
use crate::link::types::{Anatomy, FieldName, Holding, Kind, ViewShape};
use crate::model::Ty;
use crate::model::leaves::{Hop, Leaf, SMALL_ARRAY_BYTES, Storage};
use crate::model::summary::{Access, CaptureId, Effect, Elements, Part, Summary};

/// A position in a [`Tree`].
pub(in crate::link) type NodeId = usize;

/// The captures of a loop, with the leaves that have become arguments so far.
pub(in crate::link) struct Tree {
    /// By argument.
    pub arguments: Vec<Linked>,
    /// By argument: how a message names it.
    pub names: Vec<&'static str>,
    pub mentions: Mentions,
    /// Why only the CPU can run the loop.
    pub refusal: Option<String>,
    /// Why its threads cannot share it.
    pub serial: Option<&'static str>,
    nodes: Vec<Node>,
    /// By capture: the struct that it is.
    roots: Vec<Option<NodeId>>,
    /// Those of the arguments after the captures.
    leaves: Vec<NodeId>,
}

/// A captured struct or one of its fields, behind any pointers.
struct Node {
    anatomy: Anatomy,
    ty: Option<Ty>,
    /// The type of its values, or of its elements.
    item: Option<Linked>,
    name: Option<&'static FieldName>,
    /// The pointers between the field and this, outermost first.
    pointers: Vec<Holding>,
    /// Whether a `&mut` to the captured struct lets a loop write here.
    is_writable: bool,
    /// Whether the loop has such a `&mut`.
    is_lent_mutably: bool,
    root: usize,
    route: Vec<Hop>,
    path: Vec<&'static str>,
    /// How much of the path lies before a `Deref`, if there is one on the way.
    before_deref: Option<usize>,
    shape: Option<&'static ViewShape>,
    children: Vec<NodeId>,
    argument: Option<CaptureId>,
    /// The captures that may lie in it, and that have arguments of their own.
    aliases: Vec<CaptureId>,
    /// Whether its elements or its value are used through the struct.
    is_reached: bool,
    /// Whether code that no summary follows gets it, and so needs its own C++ type.
    has_escaped: bool,
}

impl Tree {
    /// `captures` are the loop's own, and then those of function values. The loop is in `module`.
    pub fn new(linker: &mut Linker, captures: Vec<Linked>, summary: &Summary, module: &str) -> Self {
        let mut names = summary.captures.to_vec();
        names.resize(captures.len(), "a function's capture");
        let (roots, (nodes, leaves, mentions)) = (vec![None; captures.len()], Default::default());
        let mut tree =
            Self { arguments: captures, names, mentions, refusal: None, serial: None, nodes, roots, leaves };
        let is_part = |k: usize| summary.parts.iter().any(|part| usize::from(part.capture) == k);
        (0..tree.roots.len()).filter(|&k| !is_part(k)).for_each(|k| tree.plant(linker, k));
        for part in summary.parts {
            tree.place(*part, module);
            tree.plant(linker, part.capture.into());
        }
        tree
    }

    /// Gives a captured struct its nodes, unless it has them.
    fn plant(&mut self, linker: &mut Linker, capture: usize) {
        let Linked { binding, nested, .. } = &self.arguments[capture];
        let (Binding::Struct { mutable }, Some(anatomy)) = (binding.referent(), *nested) else { return };
        if *mutable {
            self.serial = Some("it takes `&mut` of a struct, which only one thread can have");
        }
        if self.roots[capture].is_none() {
            let root = Node { is_lent_mutably: *mutable, ..Node::new(anatomy, capture) };
            self.roots[capture] = Some(self.grow(linker, root));
        }
    }

    fn grow(&mut self, linker: &mut Linker, mut node: Node) -> NodeId {
        while let Kind::Pointer { target, follow, holding } = node.anatomy.kind {
            node.pointers.push(holding);
            node.route.push(Hop::Pointer(follow));
            (node.anatomy, node.is_writable) = (target(), node.is_writable && holding.is_writable());
        }
        node.ty = node.anatomy.cuda_type.map(|cuda_type| cuda_type(linker));
        node.item = node.ty.clone().and_then(|ty| node.linked(linker, ty));
        if let Kind::Struct(structure) = node.anatomy.kind {
            let structure = structure();
            let before_deref = node.before_deref.or(structure.has_deref.then_some(node.path.len()));
            node.shape = Some(structure.shape);
            for (name, (offset, anatomy)) in structure.shape.fields.iter().zip(structure.fields) {
                let child = Node {
                    name: Some(name),
                    is_writable: node.is_writable,
                    is_lent_mutably: node.is_lent_mutably,
                    route: [&node.route[..], &[Hop::Field { offset }]].concat(),
                    path: [&node.path[..], &[name.name]].concat(),
                    before_deref,
                    ..Node::new(anatomy, node.root)
                };
                node.children.push(self.grow(linker, child));
            }
        }
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Has a capture that is a field of another share that field's node, so that both name one argument.
    fn place(&mut self, Part { capture, whole, fields }: Part, module: &str) {
        let Some(mut id) = self.root(whole) else { return };
        for field in fields {
            let Some(child) = self.field(id, field, module) else {
                return self.nodes[id].aliases.push(capture);
            };
            id = child;
        }
        let (node, Linked { cuda_type, binding, .. }) =
            (&mut self.nodes[id], &self.arguments[usize::from(capture)]);
        let is_alike = |item: &Linked| {
            let is_plain =
                matches!(binding.referent(), Binding::Argument | Binding::Array(_) | Binding::Axes(_));
            is_plain && item.binding.axes() == binding.axes() && item.cuda_type == *cuda_type
        };
        match binding.referent() {
            Binding::Struct { .. } if node.ty.as_ref() == Some(cuda_type) => {
                self.roots[usize::from(capture)] = Some(id)
            }
            _ if node.argument.is_none() && node.item.as_ref().is_some_and(is_alike) => {
                node.argument = Some(capture)
            }
            _ => node.aliases.push(capture),
        }
    }

    /// The struct that a capture is.
    pub fn root(&self, capture: CaptureId) -> Option<NodeId> {
        *self.roots.get(usize::from(capture))?
    }

    /// The type of a node that is a struct.
    pub fn struct_type(&self, id: NodeId) -> Option<&Ty> {
        self.nodes[id].shape.and(self.nodes[id].ty.as_ref())
    }

    /// A struct's own field, if code in `module` sees it. If not, Rust looks behind a `Deref`.
    pub fn field(&self, id: NodeId, field: &str, module: &str) -> Option<NodeId> {
        let shape = self.nodes[id].shape?;
        let position =
            shape.fields.iter().position(|it| it.name == field && it.visibility.admits(shape.module, module));
        Some(self.nodes[id].children[position?])
    }

    /// Whether to name the field is to lend it mutably, as for a `&mut`.
    pub fn is_reborrowed(&self, id: NodeId) -> bool {
        let node = &self.nodes[id];
        node.pointers.first().copied().or(node.holding()) == Some(Holding::BorrowsMutably)
    }

    /// The argument of a leaf. If the field cannot cross, the loop is refused.
    pub fn argument(&mut self, id: NodeId) -> Option<CaptureId> {
        let node = &self.nodes[id];
        match &node.item {
            _ if node.argument.is_some() || node.shape.is_some() => {}
            None => self.refuse(format!(
                "it uses `{}`, and a `{}` stays on the host",
                self.name(id),
                node.anatomy.name
            )),
            Some(item) => {
                self.arguments.push(item.clone());
                self.names.push(self.name(id).leak());
                self.leaves.push(id);
                self.nodes[id].argument =
                    Some(CaptureId::try_from(self.arguments.len() - 1).expect("a struct has few fields"));
            }
        }
        self.nodes[id].argument
    }

    /// Notes that a leaf is used through its struct, for more than its length.
    pub fn reach(&mut self, id: NodeId) {
        self.nodes[id].is_reached = true;
    }

    /// Notes that the loop assigns to a field that is no array.
    pub fn replace(&mut self, id: NodeId) {
        let name = self.name(id);
        self.refuse(format!(
            "it may change `{name}`, which all iterations share; a method can change only the elements of a captured struct's arrays"
        ));
        let mut open = vec![id];
        while let Some(node) = open.pop().map(|id| &self.nodes[id]) {
            let is_captured = node.argument.is_some_and(|it| usize::from(it) < self.roots.len());
            assert!(
                !is_captured && node.aliases.is_empty(),
                "gpu-for: a loop reads `{name}`, and calls a method that changes it; all iterations share that field"
            );
            open.extend(&node.children);
        }
    }

    /// Hands a struct to code that no summary follows, and gives the uses that may come of it.
    pub fn escape(&mut self, id: NodeId, mutable: bool) -> Vec<Access> {
        let mut uses = Vec::new();
        self.nodes[id].has_escaped = true;
        if mutable && !self.has_elements_to_write(id) {
            self.replace(id);
        }
        for child in self.nodes[id].children.clone() {
            let node = &self.nodes[child];
            let field = node.name.expect("a child is a field").cuda_name;
            let is_changed = mutable && (self.mentions.changes(field) || self.is_reborrowed(child));
            // A field with no type may have the name of another type's. NVRTC objects if it is the one.
            if !self.mentions.names(field) || node.ty.is_none() {
                continue;
            } else if node.shape.is_some() {
                uses.extend(self.escape(child, is_changed));
            } else if let Some(capture) = self.argument(child) {
                self.reach(child);
                // The struct that the kernel builds has a copy of what lies inline.
                if is_changed && !self.has_elements_to_write(child) {
                    self.replace(child);
                }
                if self.nodes[child].has_inline_atomics() {
                    let name = self.name(child);
                    self.refuse(format!("it passes on the struct that has `{name}` where the GPU would copy it; keep that in a `Box`"));
                }
                uses.push(Access::whole(
                    capture,
                    if is_changed { Effect::BorrowMut } else { Effect::Borrow },
                ));
            }
        }
        uses
    }

    fn has_elements_to_write(&self, id: NodeId) -> bool {
        let node = &self.nodes[id];
        let is_array = node.holding().is_some_and(Holding::is_writable)
            || matches!(node.anatomy.kind, Kind::Array { .. });
        node.is_writable && is_array || node.children.iter().any(|&child| self.has_elements_to_write(child))
    }

    /// Checks the finished accesses against what each field allows, and gives the leaves.
    pub fn finish(&mut self, accesses: &mut [Access], moves_references: bool) -> Vec<Leaf> {
        let changes = |it: &Access| it.effect.writes() && !matches!(it.elements, Elements::Within { .. });
        let is_written = |accesses: &[Access], k| accesses.iter().any(|it| it.capture == k && changes(it));
        for id in 0..self.nodes.len() {
            for alias in self.nodes[id].aliases.clone() {
                self.check_alias(id, alias, &|k| is_written(accesses, k));
            }
            let Some(argument) = self.nodes[id].argument else { continue };
            if is_written(accesses, argument) {
                let is_accumulated = |it: &Access| {
                    it.capture == argument
                        && it.elements == Elements::Whole
                        && matches!(it.effect, Effect::Accumulate(_))
                };
                self.check_write(id, argument, accesses.iter().any(is_accumulated), moves_references);
            } else {
                // A window of a field counts as mutable wherever its struct is.
                let unwritten = accesses.iter_mut().filter(|it| it.capture == argument && it.effect.writes());
                unwritten.for_each(|it| it.effect = Effect::Borrow);
            }
        }
        let leaf = |&id: &NodeId| {
            let node = &self.nodes[id];
            let written = node.argument.is_some_and(|it| is_written(accesses, it));
            let (route, path, certain) =
                (node.route.clone(), node.path.clone(), node.before_deref.unwrap_or(node.path.len()));
            Leaf { root: node.root, route, path, certain, storage: node.storage(), written }
        };
        self.leaves.iter().map(leaf).collect()
    }

    fn check_write(&mut self, id: NodeId, argument: CaptureId, is_accumulator: bool, moves_references: bool) {
        let node = &self.nodes[id];
        let is_captured = usize::from(argument) < self.roots.len();
        let is_inline = node.holding().is_none();
        if is_accumulator {
            let name = self.name(id);
            assert!(
                !node.is_reached,
                "gpu-for: `{name}` is an accumulator, so it has no value until the loop ends, but a method uses it"
            );
            return;
        }
        let is_buffer = matches!(self.arguments[usize::from(argument)].binding.referent(), Binding::Array(_));
        let is_copied =
            self.nodes.iter().any(|it| it.has_escaped && it.children.contains(&id)) && node.is_reached;
        let can_write = self.has_elements_to_write(id) || node.is_writable && is_buffer && !is_copied;
        if is_captured && (node.is_reached || is_inline) {
            self.serial = Some("a method borrows a field that the loop writes");
        }
        if is_captured && is_buffer && is_copied {
            self.refuse(format!(
                "it writes `{}` while other code borrows the struct around it",
                self.name(id)
            ));
        } else if !can_write || moves_references && self.is_reborrowed(id) {
            self.replace(id);
        }
    }

    /// A capture that has an argument apart from the node's would not see writes to that, nor the reverse.
    fn check_alias(&mut self, id: NodeId, alias: CaptureId, is_written: &dyn Fn(CaptureId) -> bool) {
        let mut open = vec![id];
        while let Some(inner) = open.pop() {
            let node = &self.nodes[inner];
            open.extend(&node.children);
            let Some(argument) = node.argument.filter(|_| node.is_reached) else { continue };
            let is_number = matches!(node.anatomy.kind, Kind::Value { fixed: None, .. }) && inner != id;
            if is_written(argument) || is_written(alias) && !is_number {
                let (first, second) = (self.names[usize::from(alias)], self.name(inner));
                assert!(
                    node.holding().is_some()
                        && (inner != id || node.item.as_ref().is_some_and(|it| it.binding.axes().is_none())),
                    "gpu-for: a loop uses `{first}`, and through a method `{second}`, and writes to what they share"
                );
                self.refuse(format!(
                    "`{first}` may be `{second}`, and one of them is written; spell both the same way"
                ));
            }
        }
    }

    fn refuse(&mut self, reason: String) {
        self.refusal.get_or_insert(reason);
    }

    fn name(&self, id: NodeId) -> String {
        let node = &self.nodes[id];
        [&[self.names[node.root].trim_start_matches('*')][..], &node.path].concat().join(".")
    }

    /// A C++ expression for a struct. `leaf` spells an argument with a binding.
    pub fn spell(&self, id: NodeId, leaf: &dyn Fn(usize, &Binding) -> String, is_plain: bool) -> String {
        let (node, is_plain) = (&self.nodes[id], is_plain || self.nodes[id].has_escaped);
        let field = |&id: &NodeId| {
            let child = &self.nodes[id];
            let spelt = match (&child.item, child.argument) {
                _ if child.shape.is_some() => self.spell(id, leaf, is_plain),
                (Some(item), Some(argument)) if child.is_reached || !is_plain => {
                    // An array that the loop writes is never a value.
                    let own = self.arguments[usize::from(argument)].binding.referent();
                    let binding = if matches!(own, Binding::Array(_)) { own } else { &item.binding };
                    let behind = |inner: Binding, _| Binding::Reference(inner.into());
                    return leaf(argument.into(), &child.pointers.iter().fold(binding.clone(), behind));
                }
                _ => return if is_plain { "{}" } else { "OnHost()" }.into(),
            };
            child.pointers.iter().fold(spelt, |inner, _| call("borrow", [inner]))
        };
        let fields = node.children.iter().filter(|&&child| self.nodes[child].ty.is_some()).map(field);
        let ty = node.ty.as_ref().expect("a struct has a type");
        if is_plain { braced(ty, fields) } else { call(template("apart", [ty]), fields) }
    }
}

impl Node {
    fn new(anatomy: Anatomy, root: usize) -> Self {
        Self {
            anatomy,
            ty: None,
            item: None,
            name: None,
            pointers: Vec::new(),
            is_writable: true,
            is_lent_mutably: false,
            root,
            route: Vec::new(),
            path: Vec::new(),
            before_deref: None,
            shape: None,
            children: Vec::new(),
            argument: None,
            aliases: Vec::new(),
            is_reached: false,
            has_escaped: false,
        }
    }

    fn has_inline_atomics(&self) -> bool {
        self.pointers.is_empty()
            && matches!(self.anatomy.kind, Kind::Value { element, .. } if element.has_atomics)
    }

    /// How it holds its elements, if they lie elsewhere.
    fn holding(&self) -> Option<Holding> {
        match self.anatomy.kind {
            Kind::Elements { holding, .. } | Kind::Own { holding, .. } => Some(holding),
            _ => None,
        }
    }

    /// Its argument, if it is a leaf of this type.
    fn linked(&self, linker: &mut Linker, ty: Ty) -> Option<Linked> {
        let (item, binding) = match (self.anatomy.kind, ty) {
            (Kind::Host | Kind::Struct(_) | Kind::Pointer { .. }, _) => return None,
            (Kind::Value { .. }, Ty::Array(item, len)) if matches!(self.storage(), Storage::Inline(..)) => {
                return Some(Linked::new(*item, Binding::Array(len)));
            }
            (Kind::Value { element, .. }, ty) if element.has_atomics => {
                return Some(Linked::new(ty, Binding::Only));
            }
            (Kind::Value { .. }, ty) => return Some(Linked::new(ty, Binding::Argument)),
            (Kind::Elements { item, is_pointer: true, .. }, _) => {
                (item(), Binding::Reference(Binding::Argument.into()))
            }
            (Kind::Elements { item, .. }, _) => (item(), Binding::Argument),
            (Kind::Own { item, axes, .. }, _) => (item(), axes.map_or(Binding::Argument, Binding::Axes)),
            (Kind::Array { item, len }, _) => (item(), Binding::Array(len)),
            (Kind::Optional { .. }, _) => (self.anatomy, Binding::Only),
        };
        Some(Linked::of_items(linker, item, binding))
    }

    fn storage(&self) -> Storage {
        match self.anatomy.kind {
            Kind::Value { element, fixed: Some((item, len)) }
                if element.layout.size > SMALL_ARRAY_BYTES
                    || element.has_atomics
                    || self.is_lent_mutably && self.is_writable =>
            {
                Storage::Inline(item, len)
            }
            Kind::Value { element, .. } if element.has_atomics => Storage::Inline(element, 1),
            Kind::Value { element, fixed } => Storage::Value(element, fixed.map(|(_, len)| len)),
            Kind::Elements { element, locate, .. } => Storage::Elements(element, locate),
            Kind::Own { push, .. } => Storage::Own(push),
            Kind::Array { len, .. } => Storage::Inline(crate::model::Element::nested::<()>(), len),
            _ => Storage::Inline(crate::model::Element::nested::<()>(), 1),
        }
    }
}
