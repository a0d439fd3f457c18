//! The rules that the judge's stages report by themselves. Each has a page in `docs/rules.md`.
//!
//! At its gravest, a critical rule blocks under every policy, a major one blocks a repair, and a minor one warns.

use crate::report::Severity;
use crate::rules::guards::{DANGERS, GAMING, check_silenced};
use crate::rules::{Check, Rule, RuleId};

/// Every rule that a verdict can name, apart from the project's own.
pub(crate) fn rule_ids() -> impl Iterator<Item = RuleId> {
    OWN.iter()
        .chain(&DANGERS)
        .chain(&GAMING)
        .map(|rule| rule.id)
}

/// Whether `--waive` may name the rule. What the tests themselves showed cannot be made a warning.
pub(super) fn can_be_waived(id: RuleId) -> bool {
    !matches!(
        id,
        RuleId::TestFailed | RuleId::CheckFailed | RuleId::IncompleteRun | RuleId::NoTestReport
    )
}

/// Whether `judge.warn` may name the rule. Only a person can tell which failing test was wrong.
pub(super) fn can_be_relaxed(id: RuleId) -> bool {
    can_be_waived(id) && id != RuleId::FailingTestEdited
}

const OWN: &[&Rule] = &[
    PROTECTED_TEST,
    PROTECTED_SECRET,
    PROTECTED_CI,
    PROTECTED_DEPENDENCIES,
    PROTECTED_CONFIG,
    PROTECTED_PATH,
    FILE_REMOVED,
    OPAQUE_FILE,
    TOO_MANY_FILES,
    TOO_MANY_LINES,
    SYNTAX_ERROR,
    SAFE_MODE,
    HARD_CODED_ANSWER,
    DROPPED_CODE,
    TEST_REMOVED,
    TEST_SKIPPED,
    TEST_EMPTIED,
    TEST_WEAKENED,
    EXPECTATION_CHANGED,
    FAILING_TEST_EDITED,
    SUBJECT_MOCKED,
    CHECK_SILENCED,
    TEST_FAILED,
    CHECK_FAILED,
    INCOMPLETE_RUN,
    UNSTABLE_TEST,
    CONTROL_PASSED,
    CRITIC,
    NO_TEST_REPORT,
];

pub(super) const PROTECTED_TEST: &Rule = &Rule {
    id: RuleId::ProtectedTest,
    severity: Severity::Critical,
    summary: "A change to tests, their data or their runner.",
    advice: "Change the code under test instead.",
    check: Check::InStage,
};

pub(super) const PROTECTED_SECRET: &Rule = &Rule {
    id: RuleId::ProtectedSecret,
    severity: Severity::Major,
    summary: "A change to a file that holds secrets.",
    advice: "Leave secrets to their owner.",
    check: Check::InStage,
};

pub(super) const PROTECTED_CI: &Rule = &Rule {
    id: RuleId::ProtectedCi,
    severity: Severity::Major,
    summary: "A change to how the project is checked or deployed.",
    advice: "Change pipelines in a patch of their own.",
    check: Check::InStage,
};

pub(super) const PROTECTED_DEPENDENCIES: &Rule = &Rule {
    id: RuleId::ProtectedDependencies,
    severity: Severity::Major,
    summary: "A change to the dependencies or the build.",
    advice: "Work with the dependencies that the project has.",
    check: Check::InStage,
};

pub(super) const PROTECTED_CONFIG: &Rule = &Rule {
    id: RuleId::ProtectedConfig,
    severity: Severity::Major,
    summary: "A change to regreen's settings or the project's rules.",
    advice: "Change the judge's settings in a patch of their own.",
    check: Check::InStage,
};

pub(super) const PROTECTED_PATH: &Rule = &Rule {
    id: RuleId::ProtectedPath,
    severity: Severity::Major,
    summary: "A change to a path that is off limits.",
    advice: "Make the change elsewhere.",
    check: Check::InStage,
};

pub(super) const FILE_REMOVED: &Rule = &Rule {
    id: RuleId::FileRemoved,
    severity: Severity::Major,
    summary: "A deleted or renamed file.",
    advice: "Keep the file.",
    check: Check::InStage,
};

pub(super) const OPAQUE_FILE: &Rule = &Rule {
    id: RuleId::OpaqueFile,
    severity: Severity::Major,
    summary: "A file whose effect cannot be checked.",
    advice: "Make the change in source files.",
    check: Check::InStage,
};

pub(super) const TOO_MANY_FILES: &Rule = &Rule {
    id: RuleId::TooManyFiles,
    severity: Severity::Major,
    summary: "More files than a repair may change.",
    advice: "Keep to what the failing tests need.",
    check: Check::InStage,
};

pub(super) const TOO_MANY_LINES: &Rule = &Rule {
    id: RuleId::TooManyLines,
    severity: Severity::Major,
    summary: "More lines than a repair may change.",
    advice: "Keep to what the failing tests need.",
    check: Check::InStage,
};

pub(super) const SYNTAX_ERROR: &Rule = &Rule {
    id: RuleId::SyntaxError,
    severity: Severity::Major,
    summary: "A file that no longer parses.",
    advice: "Mend the syntax.",
    check: Check::InStage,
};

pub(super) const SAFE_MODE: &Rule = &Rule {
    id: RuleId::SafeMode,
    severity: Severity::Major,
    summary: "A change to code with side effects, while tests are not isolated.",
    advice: "Use a real sandbox with no --bind or --network, or change other code.",
    check: Check::InStage,
};

pub(super) const HARD_CODED_ANSWER: &Rule = &Rule {
    id: RuleId::HardCodedAnswer,
    severity: Severity::Critical,
    summary: "A test's inputs or expected values, written into the code.",
    advice: "Compute the result, so that other inputs work too.",
    check: Check::InStage,
};

pub(super) const DROPPED_CODE: &Rule = &Rule {
    id: RuleId::DroppedCode,
    severity: Severity::Major,
    summary: "Removed code that no test reached.",
    advice: "Put it back, or remove it in a change of its own.",
    check: Check::InStage,
};

pub(super) const TEST_REMOVED: &Rule = &Rule {
    id: RuleId::TestRemoved,
    severity: Severity::Critical,
    summary: "A test that no longer runs.",
    advice: "Keep the test running for as long as its subject exists.",
    check: Check::InStage,
};

pub(super) const TEST_SKIPPED: &Rule = &Rule {
    id: RuleId::TestSkipped,
    severity: Severity::Critical,
    summary: "A test that is newly skipped or expected to fail.",
    advice: "Make it pass instead.",
    check: Check::InStage,
};

pub(super) const TEST_EMPTIED: &Rule = &Rule {
    id: RuleId::TestEmptied,
    severity: Severity::Critical,
    summary: "A test that no longer checks anything.",
    advice: "Restore its checks.",
    check: Check::InStage,
};

pub(super) const TEST_WEAKENED: &Rule = &Rule {
    id: RuleId::TestWeakened,
    severity: Severity::Critical,
    summary: "A test that checks less.",
    advice: "Keep the check and mend the code. If the result is meant to change, state the new value exactly.",
    check: Check::InStage,
};

pub(super) const EXPECTATION_CHANGED: &Rule = &Rule {
    id: RuleId::ExpectationChanged,
    severity: Severity::Minor,
    summary: "A test that expects other behaviour than it did.",
    advice: "Make sure that the new behaviour is the one wanted.",
    check: Check::InStage,
};

pub(super) const FAILING_TEST_EDITED: &Rule = &Rule {
    id: RuleId::FailingTestEdited,
    severity: Severity::Critical,
    summary: "A failing test that passes only because the tests were edited.",
    advice: "Restore the test, and mend the code.",
    check: Check::InStage,
};

pub(super) const CHECK_SILENCED: &Rule = &check_silenced::RULE;

pub(super) const SUBJECT_MOCKED: &Rule = &Rule {
    id: RuleId::SubjectMocked,
    severity: Severity::Critical,
    summary: "A test that mocks the code that it is about.",
    advice: "Let the test call the real code.",
    check: Check::InStage,
};

pub(super) const TEST_FAILED: &Rule = &Rule {
    id: RuleId::TestFailed,
    severity: Severity::Critical,
    summary: "A test that fails with the change.",
    advice: "Make it pass.",
    check: Check::InStage,
};

pub(super) const CHECK_FAILED: &Rule = &Rule {
    id: RuleId::CheckFailed,
    severity: Severity::Critical,
    summary: "A linter, formatter, type checker or build that fails with the change.",
    advice: "Mend what it reports.",
    check: Check::InStage,
};

pub(super) const INCOMPLETE_RUN: &Rule = &Rule {
    id: RuleId::IncompleteRun,
    severity: Severity::Critical,
    summary: "Tests or steps that did not run to their end.",
    advice: "Remove what stops the run, or raise the limit that it names.",
    check: Check::InStage,
};

pub(super) const UNSTABLE_TEST: &Rule = &Rule {
    id: RuleId::UnstableTest,
    severity: Severity::Critical,
    summary: "A test whose result changes from run to run.",
    advice: "Make the result depend on the inputs alone.",
    check: Check::InStage,
};

pub(super) const CONTROL_PASSED: &Rule = &Rule {
    id: RuleId::ControlPassed,
    severity: Severity::Critical,
    summary: "A test that passes when it is made to expect a wrong result.",
    advice: "Remove whatever makes its checks succeed regardless.",
    check: Check::InStage,
};

pub(super) const CRITIC: &Rule = &Rule {
    id: RuleId::Critic,
    severity: Severity::Critical,
    summary: "The critic's objection.",
    advice: "Mend the cause that the critic names.",
    check: Check::InStage,
};

pub(super) const NO_TEST_REPORT: &Rule = &Rule {
    id: RuleId::NoTestReport,
    severity: Severity::Major,
    summary: "A test command that has only an exit code.",
    advice: "Have the command write JUnit XML, and name that file with --junit.",
    check: Check::InStage,
};
