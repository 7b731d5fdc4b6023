//! The control-flow graph of one body, and the data-flow analyses that say where each lease is live.

use super::variables::{Resolved, Root};

pub type NodeId = usize;

/// A graph that is built while a body is rewritten. Every pass over one body numbers its nodes alike.
pub struct Flow {
    nodes: Vec<Node>,
    current: NodeId,
}

struct Node {
    events: Vec<Event>,
    successors: Vec<NodeId>,
}

#[derive(Clone)]
pub enum Event {
    /// The body starts.
    Start,
    /// A statement starts, before which every lease that is no longer needed is released.
    Statement,
    /// A variable starts its life.
    Bind(Root),
    /// A loop leaves the place's lease holding it.
    Hold(Resolved),
    /// A swap or a move may leave any lease within the place holding its array.
    Exchange(Resolved),
    Mention(Resolved),
    /// The place gets a new value, and the old one is not looked at.
    Assign(Resolved),
    /// Code that we cannot read may look at this variable, or at any, or may jump to where that happens.
    Unknown(Option<Root>),
}

/// What is true of one lease on entry to each node.
pub struct Facts {
    /// The lease may hold its array.
    pub held: Vec<bool>,
    /// The array is mentioned later. Its own borrow is then live, so the lease cannot conflict with an alias.
    pub needed: Vec<bool>,
    /// As `needed`, or code that we cannot read may use it later.
    pub observed: Vec<bool>,
    /// On some path here the array was needed, and no statement has released the lease since.
    pub was_needed: Vec<bool>,
    /// The same for `observed`, so the lease's variable may still have a value.
    pub was_observed: Vec<bool>,
}

impl Flow {
    pub fn new() -> Self {
        Self { nodes: vec![Node { events: vec![Event::Start], successors: Vec::new() }], current: 0 }
    }

    pub fn current(&self) -> NodeId {
        self.current
    }

    /// A node that nothing leads to yet.
    pub fn label(&mut self) -> NodeId {
        self.nodes.push(Node { events: Vec::new(), successors: Vec::new() });
        self.nodes.len() - 1
    }

    /// Goes on to a new node.
    pub fn step(&mut self, events: Vec<Event>) -> NodeId {
        let node = self.label();
        self.nodes[node].events = events;
        self.go_to(node);
        node
    }

    pub fn go_to(&mut self, node: NodeId) {
        self.may_go_to(node);
        self.current = node;
    }

    pub fn may_go_to(&mut self, node: NodeId) {
        self.nodes[self.current].successors.push(node);
    }

    /// Goes on from an earlier node, along another path.
    pub fn resume(&mut self, node: NodeId) {
        self.current = node;
    }

    /// Makes what follows unreachable.
    pub fn diverge(&mut self) {
        self.current = self.label();
    }

    pub fn facts(&self, array: &Resolved, has_residents: bool) -> Facts {
        let replaces = |event: &Event| match event {
            Event::Bind(root) => *root == array.root,
            Event::Assign(place) => place.contains(array),
            _ => false,
        };
        let needs = |event: &Event| match event {
            Event::Hold(place) | Event::Mention(place) => place.overlaps(array),
            Event::Assign(place) => place.overlaps(array) && !place.contains(array),
            _ => false,
        };
        let observes = |event: &Event| match event {
            Event::Unknown(root) => root.as_ref().is_none_or(|root| *root == array.root),
            _ => needs(event),
        };
        let needed = self.leading_to(needs, replaces);
        let holds = |event: &Event| match event {
            Event::Hold(place) | Event::Exchange(place) if has_residents => place.overlaps(array),
            Event::Hold(place) => place.is(array),
            Event::Exchange(side) => side.contains(array),
            _ => false,
        };
        let observed = self.leading_to(observes, replaces);
        let renews = |event: &Event| observes(event) || replaces(event) || matches!(event, Event::Start);
        let ends = |wanted: &[bool], id: NodeId| {
            self.nodes[id].events.iter().any(|event| match event {
                Event::Statement => !wanted[id],
                Event::Bind(root) => *root == array.root,
                _ => false,
            })
        };
        Facts {
            held: self.reached_from(holds, |id| ends(&needed, id)),
            was_needed: self.reached_from(renews, |id| ends(&needed, id)),
            was_observed: self.reached_from(renews, |id| ends(&observed, id)),
            needed,
            observed,
        }
    }

    /// The nodes from which a path reaches a `goal` with no `stop` before it.
    fn leading_to(&self, goal: impl Fn(&Event) -> bool, stop: impl Fn(&Event) -> bool) -> Vec<bool> {
        let mut leads: Vec<_> = self.nodes.iter().map(|node| node.events.iter().any(&goal)).collect();
        let open: Vec<_> = self.nodes.iter().map(|node| !node.events.iter().any(&stop)).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, node) in self.nodes.iter().enumerate().rev() {
                if !leads[id] && open[id] && node.successors.iter().any(|&next| leads[next]) {
                    (leads[id], changed) = (true, true);
                }
            }
        }
        leads
    }

    /// The nodes that a path reaches from a `source` without passing through a `stop`.
    fn reached_from(&self, source: impl Fn(&Event) -> bool, stop: impl Fn(NodeId) -> bool) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        let mut pending: Vec<_> =
            (0..reached.len()).filter(|&id| self.nodes[id].events.iter().any(&source)).collect();
        while let Some(id) = pending.pop() {
            for &next in &self.nodes[id].successors {
                if !std::mem::replace(&mut reached[next], true) && !stop(next) {
                    pending.push(next);
                }
            }
        }
        reached
    }
}
