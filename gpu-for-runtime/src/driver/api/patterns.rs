//! The sequences of kernels that a stream has seen lately, and the graphs of those that repeat.

use super::Function;
use super::launches::Graph;

/// With [`LONGEST`](super::backlog::LONGEST), this bounds the memory that graphs hold.
const MOST_PATTERNS: usize = Set::BITS as usize;
/// A graph of fewer kernels saves too little.
const SHORTEST: usize = 4;
/// Making a graph costs about as much as this many launches, so a sequence must first have had them.
const LAUNCHES_FOR_GRAPH: usize = 128;

/// A bit for each pattern.
pub type Set = u32;

#[derive(Debug, Default)]
pub struct Patterns {
    list: Vec<Pattern>,
    /// Those that have earned a graph.
    hot: Set,
    clock: u64,
}

#[derive(Debug)]
struct Pattern {
    functions: Vec<Function>,
    launches: usize,
    last_seen: u64,
    graph: Option<Graph>,
}

impl Patterns {
    pub fn hot(&self) -> Set {
        self.hot
    }

    /// Those of `set` that have this function at this position, and whether any of them goes on after it.
    #[inline]
    pub fn narrow(&self, set: Set, position: usize, function: Function) -> (Set, bool) {
        let (mut unseen, mut kept, mut goes_on) = (set, 0, false);
        while unseen != 0 {
            let number = unseen.trailing_zeros();
            unseen &= unseen - 1;
            let functions = &self.list[number as usize].functions;
            if functions.get(position) == Some(&function) {
                kept |= 1 << number;
                goes_on |= functions.len() > position + 1;
            }
        }
        (kept, goes_on)
    }

    /// Counts a whole sequence, and gives its number unless it is too short.
    pub fn record(&mut self, functions: &[Function]) -> Option<usize> {
        if functions.len() < SHORTEST {
            return None;
        }
        let known = self.list.iter().position(|pattern| pattern.functions == functions);
        let number = known.unwrap_or_else(|| self.add(functions));
        self.clock += 1;
        let pattern = &mut self.list[number];
        (pattern.launches, pattern.last_seen) =
            (pattern.launches.saturating_add(functions.len()), self.clock);
        self.hot |= Set::from(pattern.launches >= LAUNCHES_FOR_GRAPH) << number;
        Some(number)
    }

    /// The place for its graph, if it has earned one.
    pub fn graph(&mut self, number: usize) -> Option<&mut Option<Graph>> {
        (self.hot >> number & 1 == 1).then(|| &mut self.list[number].graph)
    }

    /// Makes it earn its graph again.
    pub fn demote(&mut self, number: usize) {
        (self.list[number].launches, self.list[number].graph) = (0, None);
        self.hot &= !(1 << number);
    }

    /// If there is no room, it replaces the one that was seen longest ago.
    fn add(&mut self, functions: &[Function]) -> usize {
        if self.list.len() < MOST_PATTERNS {
            self.list.push(Pattern { functions: functions.into(), launches: 0, last_seen: 0, graph: None });
            return self.list.len() - 1;
        }
        let oldest = (0..MOST_PATTERNS).min_by_key(|&number| self.list[number].last_seen).unwrap_or(0);
        self.demote(oldest);
        functions.clone_into(&mut self.list[oldest].functions);
        oldest
    }
}
