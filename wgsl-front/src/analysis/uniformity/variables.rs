//! The value of each function variable at the current point of a walk.
//!
//! Nothing here copies or scans all variables. Leaving a branch undoes what the branch assigned,
//! and a jump records only what has changed since the last jump to the same place. So the work is
//! the number of assignments times the depth of nesting, however many variables and jumps there
//! are.

use super::graph::{Graph, Node};

/// Counts from 1. Variable 0 closes the ring of changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Variable(u32);

const RING: Variable = Variable(0);

#[derive(Clone, Copy, Default)]
struct State {
    value: Node,
    changed_at: u64,
    /// The neighbours in the ring, which is ordered by `changed_at`.
    older: Variable,
    newer: Variable,
    /// Its place in [`Variables::merged`], if it is there.
    merged: u32,
}

/// A place where several paths meet, such as the end of an `if` or the exit of a loop.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    /// When the last path arrived, or else when the paths parted.
    last_seen: u64,
    is_reached: bool,
    last_arrival: Option<u32>,
}

impl Meeting {
    pub(super) fn is_reached(&self) -> bool {
        self.is_reached
    }
}

/// The value that one path brought to a meeting.
#[derive(Clone, Copy)]
struct Arrival {
    variable: Variable,
    value: Node,
    /// If the first path brought no value, it still had the one from before the paths parted.
    on_first_path: bool,
    previous: Option<u32>,
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint(usize);

#[derive(Default)]
pub(super) struct Variables {
    states: Vec<State>,
    clock: u64,
    /// What each assignment overwrote.
    undo: Vec<(Variable, Node)>,
    arrivals: Vec<Arrival>,
    merged: Vec<Arrival>,
}

impl Variables {
    pub(super) fn reset(&mut self) {
        self.states.clear();
        self.states.push(State::default());
        self.undo.clear();
        self.arrivals.clear();
    }

    /// How many values paths have brought to meetings.
    pub(super) fn arrival_count(&self) -> usize {
        self.arrivals.len()
    }

    pub(super) fn declare(&mut self, value: Node) -> Variable {
        let variable = Variable(self.states.len() as u32);
        // As the oldest in the ring: no path outside its scope needs its value.
        let newer = self.state(RING).newer;
        self.states.push(State { value, older: RING, newer, ..State::default() });
        self.state(newer).older = variable;
        self.state(RING).newer = variable;
        variable
    }

    pub(super) fn get(&self, variable: Variable) -> Node {
        self.states[variable.0 as usize].value
    }

    pub(super) fn set(&mut self, variable: Variable, value: Node) {
        let old = self.get(variable);
        if old != value {
            self.undo.push((variable, old));
            self.change(variable, value);
        }
    }

    fn state(&mut self, variable: Variable) -> &mut State {
        &mut self.states[variable.0 as usize]
    }

    fn change(&mut self, variable: Variable, value: Node) {
        let State { older, newer, .. } = *self.state(variable);
        self.state(older).newer = newer;
        self.state(newer).older = older;
        let newest = std::mem::replace(&mut self.state(RING).older, variable);
        self.state(newest).newer = variable;
        self.clock += 1;
        *self.state(variable) =
            State { value, changed_at: self.clock, older: newest, newer: RING, merged: 0 };
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.undo.len())
    }

    pub(super) fn roll_back(&mut self, checkpoint: Checkpoint) {
        while self.undo.len() > checkpoint.0
            && let Some((variable, value)) = self.undo.pop()
        {
            self.change(variable, value);
        }
    }

    /// A meeting of paths that part here.
    pub(super) fn meeting(&self) -> Meeting {
        Meeting { last_seen: self.clock, is_reached: false, last_arrival: None }
    }

    /// Brings the current values to a meeting.
    pub(super) fn arrive(&mut self, meeting: &mut Meeting) {
        let mut variable = self.state(RING).older;
        while self.state(variable).changed_at > meeting.last_seen {
            let State { value, older, .. } = *self.state(variable);
            let previous = meeting.last_arrival.replace(self.arrivals.len() as u32);
            self.arrivals.push(Arrival {
                variable,
                value,
                on_first_path: !meeting.is_reached,
                previous,
            });
            variable = older;
        }
        meeting.last_seen = self.clock;
        meeting.is_reached = true;
    }

    /// Takes on the values at a meeting. The current ones must be those where its paths parted.
    pub(super) fn meet(&mut self, meeting: Meeting, graph: &mut Graph) {
        let mut merged = std::mem::take(&mut self.merged);
        let mut next = meeting.last_arrival;
        while let Some(arrival) = next.map(|index| self.arrivals[index as usize]) {
            let state = self.state(arrival.variable);
            match merged.get_mut(state.merged as usize).filter(|it| it.variable == arrival.variable)
            {
                Some(sum) => {
                    sum.value = graph.join(sum.value, arrival.value);
                    sum.on_first_path |= arrival.on_first_path;
                }
                None => {
                    state.merged = merged.len() as u32;
                    merged.push(arrival);
                }
            }
            next = arrival.previous;
        }
        for Arrival { variable, value, on_first_path, .. } in merged.drain(..) {
            let value = if on_first_path { value } else { graph.join(value, self.get(variable)) };
            self.set(variable, value);
        }
        self.merged = merged;
    }
}
