//! Tells a change that was meant, and that the tests are behind, from a slip.
//!
//! The tests must have passed before, and the code must do something else now without crashing. Then it
//! takes a sign of intent, and no small edit of the logic that, taken back alone, mends a test.

mod signs;
mod slip;

use std::collections::BTreeMap;

use super::Blame;
use crate::error::Result;
use crate::fix::RepairCase;
use crate::fix::files::Files;
use crate::fix::proposal::Doubt;
use crate::fix::tokens::is_prose;
use crate::git::{ChangeSet, FileChange, Snapshot};
use crate::lang::{Node, Role, line_of, role_of};
use crate::rules::Versions;
use crate::rules::testing::{cases, embedded_tests};
use crate::testing::{Place, TestResult};

/// The reason completes "the change looks deliberate: ...".
pub(in crate::fix) enum Intent {
    Unknown,
    /// A fault may still hide in it, so search looks for one.
    Likely(String),
    /// The failures show the very thing that it set out to change.
    Certain(String),
}

impl Intent {
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Unknown => None,
            Self::Likely(reason) | Self::Certain(reason) => Some(reason),
        }
    }

    pub fn is_certain(&self) -> bool {
        matches!(self, Self::Certain(_))
    }

    fn unless_it_hides_a_slip(
        self,
        case: &RepairCase,
        edits: &signs::Edits,
        failures: &[&TestResult],
    ) -> Result<Self> {
        let has_slip = slip::is_among(case, &edits.logic, failures)?;
        Ok(if has_slip { Self::Unknown } else { self })
    }

    /// What speaks against any patch that brings the old behaviour back.
    pub fn doubt(&self) -> Option<Doubt> {
        let reason = self.reason()?;
        Some(Doubt::Other(format!(
            "your change looks deliberate: {reason}"
        )))
    }
}

pub(super) fn of_change(case: &RepairCase, blame: Option<&Blame>) -> Result<Intent> {
    let mut failures: Vec<&TestResult> = case.baseline.target_results().collect();
    let is_in_tests = |it: &&TestResult| {
        it.file
            .as_deref()
            .is_some_and(|file| role_of(file) == Role::Test)
    };
    failures.retain(|it| {
        it.is_test()
            || it.is_load_error()
            || it.is_problem() && !it.is_about_layout() && is_in_tests(it)
    });
    let Some(branch) = case
        .history
        .branch
        .as_ref()
        .filter(|it| are_old_tests(case, it, &failures))
    else {
        return Ok(Intent::Unknown);
    };
    let culprit = match blame {
        Some(blame) => case.repo.changes(
            Snapshot::Patched(case.with(blame.reversal.clone())),
            case.snapshot(),
        )?,
        None => branch.clone(),
    };
    let is_code = |it: &Versions<'_>| it.role() == Role::Source;
    let culprit: Vec<Versions<'_>> = culprit
        .files
        .iter()
        .map(Versions::of)
        .filter(is_code)
        .collect();
    if culprit.is_empty() {
        return Ok(Intent::Unknown);
    }
    // A call in the old form may well crash now.
    if let Some(reason) = signs::end_of_a_deprecation(&culprit) {
        let edits = signs::Edits::of(&culprit, branch);
        return Intent::Likely(reason).unless_it_hides_a_slip(case, &edits, &failures);
    }
    let endings = Endings::of(case, &failures)?;
    if endings.in_product.iter().any(|(_, is_raised)| !is_raised) {
        return Ok(Intent::Unknown);
    }
    if let Some(reason) = signs::new_interface(branch, &failures) {
        return Ok(Intent::Certain(reason));
    }
    let edits = signs::Edits::of(&culprit, branch);
    let rejects_more = endings.in_product.iter().find_map(|(at, _)| {
        let is_new = branch.file(&at.file)?.adds_line(at.line);
        is_new.then(|| {
            format!(
                "it adds the error at {}:{} that the tests run into",
                at.file, at.line
            )
        })
    });
    let intent = match edits.shown_by(&failures) {
        Some(reason) if edits.logic.is_empty() => return Ok(Intent::Certain(reason)),
        Some(reason) => Intent::Certain(reason),
        None if edits.is_small() && rejects_more.is_none() => return Ok(Intent::Unknown),
        None => match rejects_more.or_else(|| signs::of_new_behaviour(branch, &culprit)) {
            Some(reason) => Intent::Likely(reason),
            None => return Ok(Intent::Unknown),
        },
    };
    intent.unless_it_hides_a_slip(case, &edits, &failures)
}

/// Whether all of them pass on the base, and the author has edited none of them.
fn are_old_tests(case: &RepairCase, branch: &ChangeSet, failures: &[&TestResult]) -> bool {
    let passed = |test: &&TestResult| case.history.newly_broken.iter().any(|it| it.id == test.id);
    let is_edited = |file: &FileChange| {
        let Some(new) = Versions::of(file).new else {
            return false;
        };
        let here = failures
            .iter()
            .filter(|it| it.file.as_ref() == Some(&file.path));
        let lines: Vec<usize> = here
            .filter(|it| it.is_test() || new.role == Role::Test)
            .filter_map(|it| it.line)
            .collect();
        let mut failing = cases(&new).into_iter().map(|it| it.lines());
        lines.iter().any(|line| file.adds_line(*line))
            || failing.any(|mut span| {
                lines.iter().any(|it| span.contains(it)) && span.any(|line| file.adds_line(line))
            })
    };
    !failures.is_empty() && failures.iter().all(passed) && !branch.files.iter().any(is_edited)
}

/// Where the failures' stacks end.
struct Endings {
    /// Each place in the code under test, and whether the statement there is meant to raise an error.
    in_product: BTreeMap<Place, bool>,
}

impl Endings {
    fn of(case: &RepairCase, failures: &[&TestResult]) -> Result<Self> {
        let (files, mut in_product) = (Files::new(case.repo, case.start), BTreeMap::new());
        for at in failures.iter().filter_map(|it| it.frames.last()) {
            if in_product.contains_key(at) || role_of(&at.file) != Role::Source {
                continue;
            }
            let Some(document) = files.document(&at.file)? else {
                continue;
            };
            let spans =
                |node: &Node<'_>| (line_of(*node)..=node.end_position().row + 1).contains(&at.line);
            let is_in_a_test = document.language.is_none()
                || embedded_tests(&document).iter().any(spans)
                || document
                    .nodes()
                    .any(|it| is_prose(it) && spans(&it) && line_of(it) < at.line);
            if !is_in_a_test {
                let raises = document
                    .nodes()
                    .any(|it| spans(&it) && document.raises_at(it));
                in_product.insert(at.clone(), raises);
            }
        }
        Ok(Self { in_product })
    }
}
