//! Finds the conflicts that were made through references, from the journal of the serial run.
//!
//! Writes conflict if they leave different values in one byte. To find reads, each iteration runs again
//! as if it came after every later iteration and before every earlier one. An independent iteration then
//! has the same effects. If one has not, bisection between the two states finds a byte that it depends on.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

use super::hooks::Operation;
use super::journal::{Change, Effects, Key, Overlay, Recorder, Replay, Shadow, Value};
use super::{Conflict, Kind};

/// `journal` has each iteration's effects, and `iteration` runs one again. The captures keep their serial results.
pub(super) fn check(
    shadows: &Rc<[Shadow]>,
    journal: &[Effects],
    iteration: &dyn Fn(u64),
) -> Result<(), Conflict> {
    let mut histories: BTreeMap<Key, History<'_>> = BTreeMap::new();
    for (position, effects) in (0..).zip(journal) {
        for change in &effects.changes {
            histories.entry(change.key).or_insert_with(|| History::new(change)).add(position, change);
        }
    }
    let checker = Checker { shadows, journal, iteration, updaters: updaters(journal), histories };
    let verdict = checker.check();
    for (&key, history) in &checker.histories {
        checker.write(key, history.before(u64::MAX));
    }
    verdict
}

/// The changes of one element, in the serial order.
struct History<'a> {
    changes: Vec<(u64, &'a Change)>,
    /// For each byte, the last iteration to change it, or else zero.
    last_changers: Vec<u64>,
}

impl<'a> History<'a> {
    fn new(first: &Change) -> Self {
        Self { changes: Vec::new(), last_changers: vec![0; first.before.len()] }
    }

    fn add(&mut self, position: u64, change: &'a Change) {
        self.changes.push((position, change));
        changed_bytes(&change.before, &change.after).for_each(|byte| self.last_changers[byte] = position);
    }

    /// The value that an iteration finds in the serial run.
    fn before(&self, position: u64) -> &'a [u8] {
        match self.changes.partition_point(|&(changer, _)| changer < position) {
            0 => &self.changes[0].1.before,
            earlier => &self.changes[earlier - 1].1.after,
        }
    }

    /// The value that it finds in its replay.
    fn reversed(&self, position: u64) -> Value {
        let bytes = self.before(0).iter().zip(self.before(u64::MAX)).zip(&self.last_changers);
        bytes.map(|((&first, &last), &changer)| if changer > position { last } else { first }).collect()
    }

    /// Another iteration that changes a byte: the nearest earlier one, or else the nearest later one.
    fn other_changer(&self, position: u64, byte: usize) -> Option<u64> {
        let changers = self.changes.iter().filter(|(_, it)| it.before[byte] != it.after[byte]).map(|it| it.0);
        changers.filter(|&it| it != position).min_by_key(|&it| (it > position, it.abs_diff(position)))
    }
}

fn changed_bytes<'a>(before: &'a [u8], after: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    (0..before.len()).filter(|&byte| before[byte] != after[byte])
}

/// An iteration that updates a place and changes its element.
struct Updater {
    position: u64,
    addresses: Range<usize>,
    operation: Operation,
}

/// Two of each kind are enough to find one that is not a given iteration.
fn updaters(journal: &[Effects]) -> HashMap<Key, Vec<Updater>> {
    let mut updaters: HashMap<Key, Vec<Updater>> = HashMap::new();
    for (position, effects) in (0..).zip(journal) {
        for update in effects.updates.iter().filter(|update| effects.change(update.key).is_some()) {
            let (known, addresses) = (updaters.entry(update.key).or_default(), update.addresses.clone());
            let mut alike =
                known.iter().filter(|it| it.addresses == addresses && it.operation == update.operation);
            if alike.next().is_none_or(|first| first.position != position && alike.next().is_none()) {
                known.push(Updater { position, addresses, operation: update.operation });
            }
        }
    }
    updaters
}

/// The places of one element that an iteration updates, and another too.
struct Shared {
    other: u64,
    places: Vec<Range<usize>>,
}

/// The first iterations to change one byte.
#[derive(Clone, Copy, Default)]
struct Writers {
    /// By a plain store, and the value that it left.
    storing: Option<(u64, u8)>,
    /// By a shared update.
    updating: Option<u64>,
}

/// What a replay did.
struct Outcome {
    /// Whether it had the effects of the serial run.
    agrees: bool,
    stores: Vec<Change>,
    shared_updates: Vec<Change>,
}

struct Checker<'a> {
    shadows: &'a Rc<[Shadow]>,
    journal: &'a [Effects],
    iteration: &'a dyn Fn(u64),
    histories: BTreeMap<Key, History<'a>>,
    updaters: HashMap<Key, Vec<Updater>>,
}

impl Checker<'_> {
    fn check(&self) -> Result<(), Conflict> {
        let mut writers = HashMap::new();
        // First what the journal shows by itself, so that fewer replays meet values that make no sense.
        for (position, effects) in (0..).zip(self.journal) {
            let shared = self.shared_places(position)?;
            for change in effects.changes.iter().filter(|change| !shared.contains_key(&change.key)) {
                self.add_writer(&mut writers, position, change, false)?;
            }
        }
        for (position, effects) in (0..).zip(self.journal) {
            for change in &effects.changes {
                self.write(change.key, &self.histories[&change.key].reversed(position));
            }
            let shared = self.shared_places(position)?;
            let outcome = self.replay(position, &shared);
            if !outcome.agrees {
                return Err(self.blame(position, &shared));
            }
            for (changes, is_update) in [(&outcome.stores, false), (&outcome.shared_updates, true)] {
                changes.iter().try_for_each(|it| self.add_writer(&mut writers, position, it, is_update))?;
            }
        }
        Ok(())
    }

    fn shared_places(&self, position: u64) -> Result<BTreeMap<Key, Shared>, Conflict> {
        let mut shared: BTreeMap<Key, Shared> = BTreeMap::new();
        for update in &self.journal[position as usize].updates {
            let Range { start, end } = update.addresses;
            for other in self.updaters.get(&update.key).into_iter().flatten() {
                if other.position == position || end <= other.addresses.start || other.addresses.end <= start
                {
                    continue;
                } else if other.operation != update.operation {
                    return Err(conflict(update.key, [position, other.position].map(|it| (it, ACCUMULATES))));
                }
                let new = || Shared { other: other.position, places: Vec::new() };
                let places = &mut shared.entry(update.key).or_insert_with(new).places;
                if !places.contains(&update.addresses) {
                    places.push(start..end);
                }
            }
        }
        Ok(shared)
    }

    fn add_writer(
        &self,
        writers: &mut HashMap<Key, Vec<Writers>>,
        position: u64,
        Change { key, before, after }: &Change,
        is_update: bool,
    ) -> Result<(), Conflict> {
        if matches!(self.shadows[key.array()].subject.kind, Kind::Accumulator | Kind::Exclusive) {
            return Ok(());
        }
        let writers = writers.entry(*key).or_insert_with(|| vec![Writers::default(); before.len()]);
        for byte in changed_bytes(before, after) {
            let Writers { storing, updating } = &mut writers[byte];
            let storer = storing.filter(|&(_, value)| is_update || value != after[byte]).map(|it| it.0);
            let mut clashing = storer.into_iter().chain(updating.filter(|_| !is_update));
            if let Some(other) = clashing.find(|&other| other != position) {
                return Err(conflict(*key, [position, other].map(|it| (it, self.verb(it, *key)))));
            } else if is_update {
                updating.get_or_insert(position);
            } else {
                storing.get_or_insert((position, after[byte]));
            }
        }
        Ok(())
    }

    /// Runs an iteration on the arrays as they are, and then undoes it.
    fn replay(&self, position: u64, shared: &BTreeMap<Key, Shared>) -> Outcome {
        let serial = &self.journal[position as usize];
        // Accumulators and shared updates start from their serial values, so that only operands can differ.
        let (mut overlays, mut reset) = (BTreeMap::new(), Vec::new());
        for key in self.shadows.iter().filter_map(Shadow::accumulator).chain(shared.keys().copied()) {
            let Some(history) = self.histories.get(&key) else { continue };
            let (element, value) = (self.shadows[key.array()].subject.element, history.before(position));
            match shared.get(&key).filter(|_| element.layout.tearable) {
                Some(it) => drop(overlays.insert(key, Overlay::new(element, value, it.places.clone()))),
                None => {
                    reset.push((key, self.read(key)));
                    self.write(key, value);
                }
            }
        }

        let mut recorder = Recorder::new(self.shadows, position, true);
        recorder.replay = Some(Replay { overlays, updates_left: serial.update_count });
        let mut recorder = recorder.record(|| (self.iteration)(position));
        let (panicked, replay) = (recorder.panicked, recorder.replay.take().expect("it was set above"));
        let effects = recorder.effects();
        let overlaid = Effects {
            changes: Vec::from_iter(replay.overlays.iter().map(|(&key, overlay)| Change {
                key,
                before: self.histories[&key].before(position).into(),
                after: overlay.value(),
            })),
            ..Effects::default()
        };

        let runs = [serial, &effects, &overlaid];
        let agrees_on = |&Change { key, ref before, ref after }: &Change| {
            let mut found = self.read(key);
            if let Some(Change { before, after, .. }) = overlaid.change(key) {
                changed_bytes(before, after).for_each(|byte| found[byte] = after[byte]);
            }
            let wanted = self.histories.get(&key).map_or(&before[..], |it| it.before(position + 1));
            changed_bytes(before, after).all(|byte| found[byte] == wanted[byte])
        };
        let agrees = !panicked
            && effects.output == serial.output
            && runs.iter().flat_map(|it| &it.changes).all(agrees_on);

        effects.changes.iter().for_each(|change| self.write(change.key, &change.before));
        reset.iter().for_each(|(key, value)| self.write(*key, value));
        // Without an overlay, an update cannot be told from a store to the same element.
        let is_mixed =
            |change: &Change| shared.contains_key(&change.key) && overlaid.change(change.key).is_none();
        let (mut shared_updates, stores): (Vec<_>, _) = effects.changes.into_iter().partition(is_mixed);
        shared_updates.extend(overlaid.changes);
        Outcome { agrees, stores, shared_updates }
    }

    /// Finds what an iteration whose replay disagrees has read.
    fn blame(&self, position: u64, shared: &BTreeMap<Key, Shared>) -> Conflict {
        let histories = self
            .histories
            .iter()
            .filter(|(key, _)| self.shadows[key.array()].subject.kind != Kind::Accumulator);
        let states =
            Vec::from_iter(histories.map(|(&key, it)| (key, it.before(position), it.reversed(position))));
        let suspects = Vec::from_iter(
            (states.iter())
                .flat_map(|(key, serial, reversed)| changed_bytes(serial, reversed).map(|it| (*key, it))),
        );
        // The serial state, but for the suspects up to this one.
        let replay_through = |last: Option<(Key, usize)>| {
            for (key, serial, reversed) in &states {
                let pick = |byte| if Some((*key, byte)) <= last { reversed[byte] } else { serial[byte] };
                self.write(*key, &Value::from_iter((0..serial.len()).map(pick)));
            }
            self.replay(position, shared)
        };

        let unchanged = replay_through(None);
        if !unchanged.agrees {
            // So it needs to see one of its own shared updates.
            let is_needed = |key: &&Key| {
                let others = shared.iter().filter(|(other, _)| other > key);
                let others = others.map(|(&key, it)| (key, Shared { places: it.places.clone(), ..*it }));
                self.replay(position, &others.collect()).agrees
            };
            let key =
                *shared.keys().find(is_needed).expect("an iteration's effects follow from what it reads");
            let verb = if unchanged.stores.iter().any(|it| it.key == key) { "writes" } else { "reads" };
            return conflict(key, [(position, verb), (shared[&key].other, ACCUMULATES)]);
        }
        let (mut agreeing, mut disagreeing) = (0, suspects.len());
        while disagreeing - agreeing > 1 {
            let middle = agreeing.midpoint(disagreeing);
            *if replay_through(Some(suspects[middle - 1])).agrees {
                &mut agreeing
            } else {
                &mut disagreeing
            } = middle;
        }
        let (key, byte) = suspects[agreeing];
        let other = self.histories[&key].other_changer(position, byte).expect("the two states differ there");
        conflict(key, [(position, "reads"), (other, self.verb(other, key))])
    }

    /// What an iteration that writes to an element did to it in the serial run.
    fn verb(&self, position: u64, key: Key) -> &'static str {
        let effects = &self.journal[position as usize];
        match effects.change(key) {
            _ if effects.updates.iter().any(|update| update.key == key) => ACCUMULATES,
            Some(_) => "changes",
            None => "writes",
        }
    }

    fn read(&self, key: Key) -> Value {
        self.shadows[key.array()].read(key)
    }

    fn write(&self, key: Key, value: &[u8]) {
        self.shadows[key.array()].write(key, value);
    }
}

const ACCUMULATES: &str = "accumulates into";

fn conflict(key: Key, actions: [(u64, &'static str); 2]) -> Conflict {
    Conflict { array: key.array(), element: key.index(), actions }
}
