//! Where the tests are behind a deliberate change, offers their update. It is never applied unasked.

mod expected_values;
mod snapshots;

use super::RepairCase;
use super::diagnosis::{Blame, Diagnosis};
use super::draft::{Draft, MechanicalEdit, Repairer};
use super::proposal::Doubt;
use crate::error::Result;
use crate::git::Snapshot;
use crate::report::Engine;

pub(super) struct TestUpdate<'a> {
    diagnosis: &'a Diagnosis,
}

impl<'a> TestUpdate<'a> {
    pub fn new(diagnosis: &'a Diagnosis) -> Self {
        Self { diagnosis }
    }
}

impl Repairer for TestUpdate<'_> {
    fn improve(&mut self, case: &RepairCase, draft: &mut Draft<'_>) -> Result<bool> {
        // Search has found a slip after all.
        let has_a_fix = draft.proposal.as_ref().is_some_and(|it| !it.partial);
        let Some(reason) = self.diagnosis.intent.reason().filter(|_| !has_a_fix) else {
            return Ok(false);
        };
        case.events.stage("Updating the tests");
        let edit = |engine, overlay, evidence: &str| MechanicalEdit {
            engine,
            overlay,
            evidence: vec![evidence.into()],
            doubts: vec![Doubt::UpdatesTests],
        };
        let overlay = snapshots::updated(case, &draft.overlay, &draft.baseline)?;
        draft.extend(edit(
            Engine::Tool,
            overlay,
            "The test runner wrote the snapshots anew.",
        ))?;
        let overlay = expected_values::updated(case, &draft.overlay, &draft.baseline)?;
        draft.extend(edit(
            Engine::Refactor,
            overlay,
            "The new expected values are what the code now gives.",
        ))?;
        draft.outdated = Some(reason.into());
        offer_reversal(case, self.diagnosis.blame.as_ref(), draft)?;
        Ok(false)
    }
}

/// Taking the culprit back is the other way to green.
pub(super) fn offer_reversal(
    case: &RepairCase,
    blame: Option<&Blame>,
    draft: &mut Draft<'_>,
) -> Result<()> {
    let Some(blame) = blame else { return Ok(()) };
    let reversal = case.change_by(blame.reversal.clone())?;
    if case.passes_with(&reversal)? {
        draft.reversal = Some(case.repo.changes(Snapshot::WorkTree, reversal.new)?);
    }
    Ok(())
}
