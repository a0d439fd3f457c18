//! The one patch that the repairers share, and what still fails with it.

use std::collections::BTreeSet;

use super::case::log_rejection;
use super::proposal::{Doubt, Proposal};
use super::{RepairCase, taking_back};
use crate::error::Result;
use crate::git::{ChangeSet, Overlay, Snapshot};
use crate::judge::needs_a_person;
use crate::report::{Engine, FixStatus, Violation};
use crate::rules::RuleId;
use crate::testing::{Baseline, Comparison, Place, Suite, TestResult};

/// A compiler reports its errors a few at a time, and one fixer's edit may displease another.
const MAX_ROUNDS: usize = 4;

/// One way to mend a red build.
pub(super) trait Repairer {
    /// Adds to the draft what it can. Returns whether another call might add more.
    fn improve(&mut self, case: &RepairCase, draft: &mut Draft<'_>) -> Result<bool>;
}

/// An edit that follows from the failures or from the change, with nothing to choose.
pub(super) struct MechanicalEdit {
    pub engine: Engine,
    /// The draft's own, with this edit made.
    pub overlay: Overlay,
    /// Whole sentences.
    pub evidence: Vec<String>,
    pub doubts: Vec<Doubt>,
}

pub(super) struct Draft<'a> {
    /// The working tree as it was found, and the judge of mechanical edits to it.
    pub origin: &'a RepairCase<'a>,
    /// The mechanical edits so far. Later repairers build on them.
    pub overlay: Overlay,
    /// The state of the tests with `overlay`.
    pub baseline: Baseline,
    evidence: Vec<String>,
    doubts: Vec<Doubt>,
    /// The best patch to the working tree that the judge has nothing against.
    pub proposal: Option<Proposal>,
    /// Why the change looks deliberate, once it is settled that the tests are behind it.
    pub outdated: Option<String>,
    /// The culprit taken back, where that is all there is to offer.
    pub reversal: Option<ChangeSet>,
    /// A sentence on why the agent stopped without a fix.
    pub shortfall: Option<String>,
}

impl<'a> Draft<'a> {
    pub fn new(origin: &'a RepairCase<'a>) -> Self {
        Self {
            origin,
            overlay: Overlay::new(),
            baseline: origin.baseline.clone(),
            evidence: Vec::new(),
            doubts: Vec::new(),
            proposal: None,
            outdated: None,
            reversal: None,
            shortfall: None,
        }
    }

    /// Has each repairer in turn do what it can, until nothing is left to do.
    pub fn pass_to(
        &mut self,
        case: &RepairCase,
        repairers: &mut [&mut dyn Repairer],
    ) -> Result<()> {
        for repairer in repairers {
            for _ in 0..MAX_ROUNDS {
                case.cancel.check()?;
                if self.is_finished() || !repairer.improve(case, self)? {
                    break;
                }
            }
        }
        Ok(())
    }

    fn is_finished(&self) -> bool {
        let is_fixed = |it: &Proposal| it.status() == FixStatus::Fixed;
        self.baseline.targets.is_empty()
            || self.outdated.is_some()
            || self.proposal.as_ref().is_some_and(is_fixed)
    }

    pub fn updates_tests(&self) -> bool {
        self.doubts.contains(&Doubt::UpdatesTests)
    }

    /// The lines that the remaining failures point at.
    pub fn failing_places(&self) -> BTreeSet<Place> {
        let targets = self.baseline.target_results();
        targets.flat_map(TestResult::places).collect()
    }

    /// Has the whole plan judge the edit, and keeps it if it gets further and breaks no test.
    pub fn extend(&mut self, edit: MechanicalEdit) -> Result<bool> {
        let origin = self.origin;
        if edit.overlay == self.overlay {
            return Ok(false);
        }
        origin.events.stage("Proving the patch in a fresh run");
        let change = origin.change_by(edit.overlay.clone())?;
        let mut judgement = origin.judge.examine(change.clone())?;
        let is_a_failure = |it: &Violation| {
            it.is_any_of(&[
                RuleId::TestFailed,
                RuleId::CheckFailed,
                RuleId::NoTestReport,
            ])
        };
        let breaks_no_rule = judgement.verdict.violations.iter().all(is_a_failure);
        let Some(after) = judgement
            .after
            .take()
            .filter(|it| breaks_no_rule && self.gets_further(it))
        else {
            let (events, masker) = (origin.events, origin.masker);
            log_rejection(events, masker, edit.engine, &change, &judgement.verdict);
            return Ok(false);
        };
        self.overlay = edit.overlay;
        self.baseline = self.baseline.after(origin.bed, after);
        add_new(&mut self.evidence, edit.evidence);
        add_new(&mut self.doubts, edit.doubts);
        if taking_back::restores_replaced_text(origin.history, &change, true) {
            add_new(&mut self.doubts, [Doubt::TakesBack]);
        }
        if judgement.verdict.warnings.iter().any(needs_a_person) {
            add_new(&mut self.doubts, [Doubt::UpdatesTests]);
        }
        if let Ok(proposal) = Proposal::new(edit.engine, change, judgement) {
            self.proposal = Some(self.with_own_remarks(proposal));
        }
        Ok(true)
    }

    /// A new problem from a check does not count against it, since a later repairer may mend that.
    fn gets_further(&self, after: &Suite) -> bool {
        let before = &self.baseline;
        let comparison = Comparison::new(&before.suite, after, &[]);
        let was_hiding = before.target_results().any(TestResult::may_hide_tests);
        let hides_more =
            !was_hiding && comparison.new_failures.iter().any(|it| it.may_hide_tests());
        let breaks_a_test = comparison
            .broken
            .iter()
            .any(|it| !before.flaky.contains(&it.id));
        let now = after.by_id();
        let has_moved_on = |target: &TestResult| {
            let result = now.get(target.id.as_str());
            result.is_none_or(|it| (it.outcome, &it.message) != (target.outcome, &target.message))
        };
        after.complete && !hides_more && !breaks_a_test && before.target_results().any(has_moved_on)
    }

    /// Takes a patch that search or the agent made on top of the mechanical edits, if it is better.
    pub fn consider(&mut self, mut proposal: Proposal) -> Result<()> {
        if !self.overlay.is_empty() {
            let Some(whole) = self.judged_whole(proposal)? else {
                return Ok(());
            };
            proposal = whole;
        }
        self.proposal = Proposal::better(self.proposal.take(), Some(proposal));
        Ok(())
    }

    fn judged_whole(&self, part: Proposal) -> Result<Option<Proposal>> {
        let origin = self.origin;
        let whole = |change: ChangeSet| origin.repo.changes(Snapshot::WorkTree, change.new);
        let change = whole(part.change)?;
        let mut judgement = origin.judge.examine(change.clone())?;
        judgement.verdict.critic = part.verdict.critic;
        let Ok(mut proposal) = Proposal::new(part.engine, change, judgement) else {
            return Ok(None);
        };
        proposal.alternatives = part
            .alternatives
            .into_iter()
            .map(whole)
            .collect::<Result<_>>()?;
        (proposal.likelihoods, proposal.evidence) = (part.likelihoods, part.evidence);
        proposal.differences = part.differences;
        add_new(&mut proposal.doubts, part.doubts);
        Ok(Some(self.with_own_remarks(proposal)))
    }

    fn with_own_remarks(&self, mut proposal: Proposal) -> Proposal {
        proposal.evidence.splice(..0, self.evidence.iter().cloned());
        add_new(&mut proposal.doubts, self.doubts.iter().cloned());
        proposal
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
