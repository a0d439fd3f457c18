//! The judge's part in the quality stage, less the changes to tests that the spec asks for.

use serde_json::json;

use super::spec::listing;
use crate::error::Result;
use crate::git::ChangeSet;
use crate::job::Job;
use crate::judge::{self, Policy};
use crate::llm::{Halt, Llm, render};
use crate::render::terminal::place;
use crate::report::{GateReview, Verdict, Violation};
use crate::rules::RuleId;
use crate::sandbox::Trust;
use crate::text::clip;

/// Only these can be asked for. A failing test and gaming never are.
const TEST_CHANGES: &[RuleId] = &[
    RuleId::TestRemoved,
    RuleId::TestSkipped,
    RuleId::TestEmptied,
    RuleId::SubjectMocked,
];
#[rustfmt::skip]
const VERBS: &[&str] = &[
    "skip", "remov", "delet", "drop", "disabl", "retir", "replac", "rewrit", "mock", "stub", "xfail",
    "ignor", "empt", "obsolet", "quarantin",
];
const MAX_QUESTIONS: usize = 25;

pub(super) fn review(
    job: &Job,
    llm: &Llm,
    change: &ChangeSet,
    spec: &str,
) -> Result<GateReview, Halt> {
    let mut review = GateReview::default();
    let mut excused: Vec<Violation> = Vec::new();
    // An objection keeps the judge from its later stages, so it is asked again without it.
    let verdict = loop {
        let (verdict, known) = (examine(job, change, &excused)?, excused.len());
        let test_changes = verdict
            .violations
            .iter()
            .filter(|it| it.is_any_of(TEST_CHANGES));
        for violation in test_changes.take(MAX_QUESTIONS) {
            if !is_asked_for(job, llm, change, spec, violation)? {
                break;
            }
            excused.push(violation.clone());
        }
        if verdict.violations.is_empty() || excused.len() - known < verdict.violations.len() {
            break verdict;
        }
    };
    review.violations = verdict
        .violations
        .into_iter()
        .filter(|it| !excused.contains(it))
        .collect();
    review.open_points = review
        .violations
        .iter()
        .map(|it| describe("important", it))
        .collect();
    review
        .remarks
        .extend(excused.iter().map(|it| describe("as the spec asks", it)));
    for warning in verdict.warnings.into_iter().filter(|it| !it.routine) {
        if !judge::needs_a_person(&warning) {
            review.remarks.push(describe("minor", &warning));
        } else if is_asked_for(job, llm, change, spec, &warning)? {
            review.remarks.push(describe("as the spec asks", &warning));
        } else {
            review.open_points.push(describe("important", &warning));
            review.violations.push(warning);
        }
    }
    Ok(review)
}

fn examine(job: &Job, change: &ChangeSet, excused: &[Violation]) -> Result<Verdict> {
    if job.planner().has_tests()? {
        let options = judge::JudgeOptions {
            excused,
            ..judge::JudgeOptions::new(Policy::Feature, Trust::OwnCheckout)
        };
        return judge::judge_change(job, change.clone(), &options);
    }
    let mut verdict = judge::examine_untested(job, change.clone())?.verdict;
    verdict.violations.retain(|it| !excused.contains(it));
    verdict.warnings.push(judge::no_tests_warning());
    Ok(verdict)
}

fn is_asked_for(
    job: &Job,
    llm: &Llm,
    change: &ChangeSet,
    spec: &str,
    violation: &Violation,
) -> Result<bool, Halt> {
    if !speaks_of_changing_tests(spec, violation) {
        return Ok(false);
    }
    let file = violation.file.as_deref().and_then(|file| change.file(file));
    let fields = json!({
        "spec": spec,
        "violation": describe("found", violation),
        "listing": clip(&file.map(|file| listing(file, &job.masker)).unwrap_or_default(), 12_000),
    });
    let task = render(include_str!("prompts/test_change_task.md"), &fields);
    Ok(llm
        .verdict(
            "test-change-checker",
            include_str!("prompts/test_change.md"),
            &task,
            &change.new,
        )?
        .approved)
}

/// A model's word alone must not excuse a test, so the spec has to mention both tests and such a change.
fn speaks_of_changing_tests(spec: &str, violation: &Violation) -> bool {
    let spec = spec.to_lowercase();
    let has_word = |start: &str| {
        spec.split(|c: char| !c.is_alphanumeric())
            .any(|word| word.starts_with(start))
    };
    // A spec can ask for another expected value in any words.
    let is_about_a_value = judge::needs_a_person(violation);
    has_word("test") && (is_about_a_value || VERBS.iter().copied().any(has_word))
}

fn describe(weight: &str, violation: &Violation) -> String {
    let at = violation
        .file
        .as_deref()
        .map(|file| format!("{}: ", place(Some(file), violation.line)))
        .unwrap_or_default();
    format!(
        "{weight}: {at}{} ({})",
        clip(&violation.message, 900),
        violation.rule
    )
}
