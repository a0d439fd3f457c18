//! Hands out candidates, the likeliest first, and knows when no further one could matter.

use std::cmp::Ordering;
use std::collections::{BTreeSet, BinaryHeap};
use std::sync::Arc;
use std::time::Instant;

use super::generator::{Generator, Location};
use super::lead::Lead;
use crate::edits::{Form, MAX_PRIOR};
use crate::fix::diagnosis::Suspicion;
use crate::testing::Splice;
use crate::weights::rank;

/// Bounds memory. The less likely half is dropped, being far beyond any budget.
const MAX_WAITING: usize = 100_000;

#[derive(Clone)]
pub(super) struct Candidate {
    pub location: Arc<Location>,
    pub splice: Splice,
    pub form: Form,
    /// The chance of this edit, given that the fault is in this statement.
    pub prior: f32,
    /// The prior, times the chance that it is.
    pub priority: f32,
    pub from_tests: bool,
}

impl Candidate {
    pub fn is(&self, other: &Self) -> bool {
        self.location.file == other.location.file && self.splice == other.splice
    }

    /// Its priority as a fix. Another default changes a function for callers that no test shows.
    pub fn merit(&self) -> f32 {
        self.priority
            * if self.location.is_function_header {
                rank::FUNCTION_HEADER
            } else {
                1.0
            }
    }

    pub fn replaced(&self) -> &str {
        &self.location.subject.text.content[self.splice.range.clone()]
    }

    /// Whether it mends what looks like a typing error.
    pub fn respells_a_name(&self) -> bool {
        let old = self.replaced();
        matches!(self.form, Form::Name | Form::Attribute | Form::Function)
            && old.len() > 3
            && strsim::damerau_levenshtein(old, &self.splice.text) == 1
    }

    pub fn line(&self) -> usize {
        1 + self.location.subject.text.content[..self.splice.range.start]
            .matches('\n')
            .count()
    }
}

struct ByPriority(Candidate);

impl Ord for ByPriority {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.priority.total_cmp(&other.0.priority)
    }
}

impl PartialOrd for ByPriority {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ByPriority {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ByPriority {}

pub(super) enum SearchTask {
    Warm(Vec<Candidate>),
    /// A candidate that the warm worker declined.
    Cold(Candidate),
}

/// Which leads may end a search.
#[derive(Clone, Copy)]
pub(super) struct StopRule {
    /// One that mends only some of the tests.
    pub settles_for_part: bool,
    /// A trusted one that mends this many, as soon as nothing is left that could be its rival.
    pub is_content_with: Option<usize>,
}

pub(super) struct Queue<'q, 'a> {
    generator: &'q Generator<'a>,
    goal: &'q BTreeSet<usize>,
    /// Statements whose edits have not been drawn yet, each with its chance; the likeliest last.
    unopened: Vec<(Suspicion, f32)>,
    waiting: BinaryHeap<ByPriority>,
    declined: BinaryHeap<ByPriority>,
    /// Known to mend a test, and so worth a trial from files at once.
    unconfirmed: BinaryHeap<ByPriority>,
    /// Nothing less likely than this is worth trying.
    threshold: f32,
    /// The same for trials from files, where only a real rival of the lead is worth its time.
    cold_threshold: f32,
    stop_rule: StopRule,
}

impl<'q, 'a> Queue<'q, 'a> {
    /// `goal` is the failing tests to mend.
    pub fn new(
        generator: &'q Generator<'a>,
        suspicions: Vec<Suspicion>,
        goal: &'q BTreeSet<usize>,
        stop_rule: StopRule,
        leads: &[Lead],
    ) -> Self {
        let total: f32 = suspicions
            .iter()
            .map(|suspicion| suspicion.score.powf(rank::SHARPNESS))
            .sum();
        let chance = |suspicion: Suspicion| {
            let chance = suspicion.score.powf(rank::SHARPNESS) / total;
            (suspicion, chance)
        };
        let unopened = suspicions.into_iter().rev().map(chance).collect();
        let (waiting, declined, unconfirmed) = Default::default();
        let mut queue = Self {
            generator,
            goal,
            unopened,
            waiting,
            declined,
            unconfirmed,
            threshold: 0.0,
            cold_threshold: 0.0,
            stop_rule,
        };
        leads.iter().for_each(|lead| queue.notice(lead));
        queue
    }

    pub fn notice(&mut self, lead: &Lead) {
        let is_trusted = lead.candidate.form.is_trusted() && !lead.candidate.from_tests;
        let is_enough = self.goal.is_subset(&lead.mends)
            || (self.stop_rule.settles_for_part
                && is_trusted
                && !self.goal.is_disjoint(&lead.mends));
        if is_enough && !lead.is_senseless() {
            let margin = if is_trusted {
                rank::TRUSTED_MARGIN
            } else {
                rank::UNTRUSTED_MARGIN
            };
            let is_content = is_trusted && self.stop_rule.is_content_with == Some(lead.mends.len());
            self.threshold = self.threshold.max(
                lead.candidate.merit()
                    / if is_content {
                        rank::CLEAR_MARGIN
                    } else {
                        margin
                    },
            );
            self.cold_threshold = self
                .cold_threshold
                .max(rank::COLD_STRICTNESS * lead.candidate.merit() / margin);
        }
    }

    pub fn has_lead(&self) -> bool {
        self.threshold > 0.0
    }

    pub fn decline(&mut self, candidate: Candidate) {
        if self.declined.len() < MAX_WAITING / 10 {
            self.declined.push(ByPriority(candidate));
        }
    }

    pub fn confirm(&mut self, candidate: Candidate) {
        self.unconfirmed.push(ByPriority(candidate));
    }

    /// Whether every candidate has been handed out.
    pub fn is_spent(&self) -> bool {
        let heaps = [&self.waiting, &self.declined, &self.unconfirmed];
        self.unopened.is_empty() && heaps.iter().all(|heap| heap.is_empty())
    }

    /// At most `size` candidates; `None` when nothing that is left is worth trying.
    pub fn next(&mut self, size: usize, deadline: Instant) -> Option<SearchTask> {
        let top = |heap: &BinaryHeap<ByPriority>| heap.peek().map_or(0.0, |first| first.0.priority);
        if top(&self.unconfirmed) > self.cold_threshold {
            return self
                .unconfirmed
                .pop()
                .map(|first| SearchTask::Cold(first.0));
        }
        let mut batch = Vec::new();
        while batch.len() < size {
            self.open_sites(deadline);
            let cold = Some(top(&self.declined))
                .filter(|cold| *cold > self.cold_threshold)
                .unwrap_or(0.0);
            let warm = Some(top(&self.waiting))
                .filter(|warm| *warm > self.threshold)
                .unwrap_or(0.0);
            if cold / rank::COLD_COST > warm && batch.is_empty() {
                return self.declined.pop().map(|first| SearchTask::Cold(first.0));
            }
            let Some(ByPriority(candidate)) = (warm > 0.0).then(|| self.waiting.pop()).flatten()
            else {
                break;
            };
            if self.generator.hand_out(&candidate) {
                batch.push(candidate);
            }
        }
        (!batch.is_empty()).then_some(SearchTask::Warm(batch))
    }

    /// Draws the edits of each statement that could have one likelier than all that are waiting.
    fn open_sites(&mut self, deadline: Instant) {
        while Instant::now() < deadline {
            let best = self
                .waiting
                .peek()
                .map_or(0.0, |first| first.0.priority)
                .max(self.threshold);
            let Some((suspicion, chance)) = self
                .unopened
                .pop_if(|(_, chance)| *chance * MAX_PRIOR > best)
            else {
                return;
            };
            self.waiting.extend(
                self.generator
                    .candidates(&suspicion, chance, self.goal)
                    .into_iter()
                    .map(ByPriority),
            );
            if self.waiting.len() > MAX_WAITING {
                let mut all = std::mem::take(&mut self.waiting).into_vec();
                all.select_nth_unstable_by(MAX_WAITING / 2, |a, b| b.cmp(a));
                all.truncate(MAX_WAITING / 2);
                self.waiting = all.into();
            }
        }
    }
}
