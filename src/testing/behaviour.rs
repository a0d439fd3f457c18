//! What edited code does on the inputs that the tests give it, and on inputs near those.

use serde::Deserialize;

/// How edited code differs from the unedited code. The default is that of code which was not observed.
#[derive(Debug, Clone, Default, Deserialize)]
pub(crate) struct Behaviour {
    /// Calls that the tests make, and variations of them; those nearest to the failures first.
    pub replays: Vec<Replay>,
    /// How many different calls of the failing tests have another result with the edit.
    pub examples: usize,
    /// The share of the calls made by passing tests whose result changed.
    pub changed_results: f64,
    /// Of those calls that reach the edited function, the share that now runs other lines in it.
    pub changed_paths: f64,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Replay {
    /// As it would be written in the code's language.
    pub call: String,
    /// A test makes this very call.
    pub is_tested: bool,
    pub before: CallResult,
    pub after: CallResult,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct CallResult {
    pub text: String,
    /// It raised or hung.
    pub is_error: bool,
}

impl Replay {
    pub fn is_changed(&self) -> bool {
        self.before.text != self.after.text
    }

    /// Which error an input provokes says little; that it provokes one is behaviour.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.after.text == other.after.text || self.after.is_error && other.after.is_error
    }
}

impl Behaviour {
    pub fn is_observed(&self) -> bool {
        !self.replays.is_empty()
    }

    /// The calls whose result the edit changes.
    pub fn changes(&self) -> impl Iterator<Item = &Replay> {
        self.replays.iter().filter(|replay| replay.is_changed())
    }

    /// The share of the calls that raise or hang, where the unedited code returned.
    pub fn new_errors(&self) -> f64 {
        let is_new = |replay: &&Replay| replay.after.is_error && !replay.before.is_error;
        self.replays.iter().filter(is_new).count() as f64 / self.replays.len().max(1) as f64
    }

    /// The same call with this edit. Two inputs can look the same, and their old results then tell them apart.
    pub fn of(&self, other: &Replay) -> Option<&Replay> {
        self.replays
            .iter()
            .find(|it| it.call == other.call && it.before.text == other.before.text)
    }

    /// Calls that never reach two edits agree on them, so some call has to show them at work.
    pub fn is_like(&self, other: &Self) -> bool {
        self.changes().any(|ours| other.of(ours).is_some()) && !self.differs_from(other)
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        self.replays.iter().any(|ours| {
            other
                .of(ours)
                .is_some_and(|theirs| !theirs.agrees_with(ours))
        })
    }
}
