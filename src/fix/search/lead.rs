//! An edit that passed its tests, and what has been seen of it since.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::queue::Candidate;
use crate::testing::Behaviour;
use crate::weights::rank;

/// An edit that mends failing tests, and breaks none of those that it was tried on.
pub(super) struct Lead {
    pub candidate: Candidate,
    /// Indices into the diagnosis's list.
    pub mends: BTreeSet<usize>,
    pub behaviour: Behaviour,
    /// Less than 0 if it takes flaws away.
    added_flaws: isize,
}

impl Lead {
    pub fn new(mends: BTreeSet<usize>, candidate: Candidate) -> Self {
        let location = &candidate.location;
        Self {
            added_flaws: (location.surroundings).added_flaws(&location.subject, &candidate.splice),
            candidate,
            mends,
            behaviour: Behaviour::default(),
        }
    }

    /// Such a lead says where the fault is, and is never offered.
    pub fn is_senseless(&self) -> bool {
        self.added_flaws > 0
    }

    /// It puts an unused value to use, say, or makes a dead branch reachable.
    pub fn removes_a_flaw(&self) -> bool {
        self.added_flaws < 0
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
            "added_flaws": self.added_flaws,
            "changed_results": seen.changed_results,
            "changed_paths": seen.changed_paths,
            "new_errors": seen.new_errors(),
            "drift": seen.changes().count() as f64 / seen.replays.len().max(1) as f64,
        })
    }
}
