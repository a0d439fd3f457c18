//! Causes that can be named outright, each with the next step that it calls for.

mod library;
mod missing;
mod refusal;
mod spoiler;

use crate::error::Result;
use crate::fix::RepairCase;
use crate::report::Suspect;

pub(in crate::fix) struct Cause {
    /// A sentence each.
    pub finding: String,
    pub remedy: String,
    pub suspects: Vec<Suspect>,
}

pub(super) fn find(case: &RepairCase) -> Result<Vec<Cause>> {
    let causes = [
        lack(case),
        spoiler::find(case)?,
        library::find(case),
        refusal::find(case)?,
        missing::find(case)?,
    ];
    Ok(causes.into_iter().flatten().collect())
}

/// Something outside the code, which no edit can mend.
fn lack(case: &RepairCase) -> Option<Cause> {
    let mut targets = case.baseline.target_results();
    let (test, lack) = targets.find_map(|test| Some((test, test.lacks.as_ref()?)))?;
    Some(Cause {
        finding: format!("No edit can mend `{}`: {}.", test.id, lack.cause()),
        remedy: lack.remedy().into(),
        suspects: Vec::new(),
    })
}
