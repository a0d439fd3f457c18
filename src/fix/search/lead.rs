//! An edit that passed its tests, and what has been seen of it since.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::queue::Candidate;
use super::surroundings::Reading;
use crate::edits::Form;
use crate::testing::Behaviour;
use crate::weights::rank;

/// An edit that mends failing tests, and breaks none of those that it was tried on.
pub(super) struct Lead {
    pub candidate: Candidate,
    /// Indices into the diagnosis's list.
    pub mends: BTreeSet<usize>,
    pub behaviour: Behaviour,
    reading: Reading,
}

impl Lead {
    pub fn new(mends: BTreeSet<usize>, candidate: Candidate) -> Self {
        let location = &candidate.location;
        Self {
            reading: location
                .surroundings
                .read(&location.subject, &candidate.splice),
            candidate,
            mends,
            behaviour: Behaviour::default(),
        }
    }

    /// Such a lead says where the fault is, and is never offered.
    pub fn is_senseless(&self) -> bool {
        self.reading.adds_a_flaw
    }

    pub fn changes_results(&self) -> bool {
        self.behaviour.changed_results > 0.0
    }

    pub fn raises(&self) -> bool {
        self.behaviour.new_errors() > rank::TOLERATED_ERRORS
    }

    /// How many different inputs ask for it. Where calls cannot be seen, each test counts as one.
    pub fn examples(&self) -> usize {
        match self.behaviour.examples {
            0 => self.mends.len(),
            seen => seen,
        }
    }

    /// Many edits can be bent to give one wanted result, so such a lead has to stand further above the rest.
    pub fn rests_on_one_example(&self) -> bool {
        let edit = &self.candidate;
        // There is only one value on which `<` and `<=` differ, and only one way to spell a name.
        let is_told_by_one = self.changes_strictness()
            || edit.respells_a_name()
            || matches!(edit.form, Form::AddImport | Form::Revert);
        // Without replays, a test of many rows counts as one, and any other spelling as another edit.
        let is_judged = self.behaviour.is_observed() || edit.form.computes_a_value();
        self.examples() < 2 && is_judged && !is_told_by_one
    }

    fn changes_strictness(&self) -> bool {
        let edit = &self.candidate;
        self.reading.boundary.is_some()
            && edit.replaced().trim_end_matches('=') == edit.splice.text.trim_end_matches('=')
    }

    pub fn score(&self) -> f32 {
        let factors = [
            (self.changes_results(), rank::CHANGES_RESULTS),
            (self.raises(), rank::RAISES_ERRORS),
            (!self.candidate.form.is_trusted(), rank::UNTRUSTED_FORM),
        ];
        let factor: f32 = (factors.iter())
            .filter_map(|(holds, factor)| holds.then_some(factor))
            .product();
        // A right fix changes what the failing tests do, and mostly leaves the passing ones on their way.
        let detours = 1.0 + rank::DETOUR_COST * self.behaviour.changed_paths as f32;
        self.candidate.merit() * factor / detours
    }

    pub fn behaves_like(&self, other: &Self) -> bool {
        self.behaviour.is_like(&other.behaviour)
            || self.has_boundary_of(other) && !self.behaviour.differs_from(&other.behaviour)
    }

    /// Whether the two move one comparison to the same place, and only spell it differently.
    fn has_boundary_of(&self, other: &Self) -> bool {
        let place = |lead: &Self| (lead.candidate.location.file, lead.candidate.location.site);
        self.reading.boundary.is_some()
            && self.reading.boundary == other.reading.boundary
            && place(self) == place(other)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (&self.candidate, &other.candidate);
        a.location.file == b.location.file
            && a.splice.range.start <= b.splice.range.end
            && b.splice.range.start <= a.splice.range.end
    }

    pub fn to_json(&self) -> Value {
        let (edit, seen) = (&self.candidate, &self.behaviour);
        json!({
            "file": edit.location.subject.path,
            "line": edit.line(),
            "old": edit.replaced(),
            "new": edit.splice.text,
            "form": format!("{:?}", edit.form),
            "prior": edit.prior,
            "priority": edit.priority,
            "score": self.score(),
            "from_tests": edit.from_tests,
            "mends": self.mends.len(),
            "examples": self.examples(),
            "witnesses": edit.location.covering_tests,
            "changed_results": seen.changed_results,
            "changed_paths": seen.changed_paths,
            "new_errors": seen.new_errors(),
            "drift": seen.changes().count() as f64 / seen.replays.len().max(1) as f64,
        })
    }
}
