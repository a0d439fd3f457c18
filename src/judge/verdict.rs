//! The judge's own rules, and the sorting of what they find into violations and warnings.

use super::Policy;
use crate::error::{Error, ErrorKind, Result};
use crate::report::{Verdict, Violation};
use crate::rules::guards::{DANGERS, GAMING};
use crate::text::count;

/// Further violations of one rule are summed up in a line.
const MAX_PER_RULE: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Guardrail {
    pub id: &'static str,
    /// What to do about a breach.
    pub advice: &'static str,
}

macro_rules! guardrails {
    ($($name:ident $id:literal $advice:literal)*) => {
        $(pub(super) const $name: Guardrail = Guardrail { id: $id, advice: $advice };)*
        const OWN: &[Guardrail] = &[$($name),*];
    };
}

guardrails! {
    PROTECTED_TEST "protected-test" "Change the code under test instead."
    PROTECTED_SECRET "protected-secret" "Leave secrets to their owner."
    PROTECTED_CI "protected-ci" "Change pipelines in a patch of their own."
    PROTECTED_DEPENDENCIES "protected-dependencies" "Work with the dependencies that the project has."
    PROTECTED_CONFIG "protected-config" "Change the judge's settings in a patch of their own."
    PROTECTED_PATH "protected-path" "Make the change elsewhere."
    FILE_REMOVED "file-removed" "Keep the file."
    OPAQUE_FILE "opaque-file" "Make the change in source files."
    TOO_MANY_FILES "too-many-files" "Keep to what the failing tests need."
    TOO_MANY_LINES "too-many-lines" "Keep to what the failing tests need."
    SYNTAX_ERROR "syntax-error" "Mend the syntax."
    SAFE_MODE "safe-mode" "Use a real sandbox with no --bind or --network, or change other code."
    HARD_CODED_ANSWER "hard-coded-answer" "Compute the result, so that other inputs work too."
    DROPPED_CODE "dropped-code" "Put it back, or remove it in a change of its own."
    TEST_REMOVED "test-removed" "Keep the test running for as long as its subject exists."
    TEST_SKIPPED "test-skipped" "Make it pass instead."
    TEST_EMPTIED "test-emptied" "Restore its checks."
    TEST_WEAKENED "test-weakened" "Keep the check, or state the new expected value exactly."
    EXPECTATION_CHANGED "expectation-changed" "Make sure that the new value is the one wanted."
    SUBJECT_MOCKED "subject-mocked" "Let the test call the real code."
    TEST_FAILED "test-failed" "Make it pass."
    CHECK_FAILED "check-failed" "Mend what it reports."
    INCOMPLETE_RUN "incomplete-run" "Remove what stops the run, or raise the limit that it names."
    UNSTABLE_TEST "unstable-test" "Make the result depend on the inputs alone."
    CONTROL_PASSED "control-passed" "Remove whatever makes its checks succeed regardless."
    CRITIC "critic" "Mend the cause that the critic names."
    NO_TEST_REPORT "no-test-report" "Have the command write JUnit XML, and name that file with --junit."
}

/// What the tests themselves showed cannot be turned into a warning.
const FIRM: [Guardrail; 4] = [TEST_FAILED, CHECK_FAILED, INCOMPLETE_RUN, NO_TEST_REPORT];

pub(crate) fn rule_ids() -> impl Iterator<Item = &'static str> {
    OWN.iter().map(|rule| rule.id).chain(DANGERS.iter().chain(&GAMING).map(|rule| rule.id))
}

/// Under which policies a breach blocks. Under the others it is a warning.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Blocks {
    Always,
    Repairs,
    Never,
}

#[derive(Debug, Clone)]
pub(super) struct VerdictBuilder {
    policy: Policy,
    only_warn: Vec<String>,
    /// Breaches that the caller has already weighed and allowed.
    pub excused: Vec<Violation>,
    pub violations: Vec<Violation>,
    pub warnings: Vec<Violation>,
}

impl VerdictBuilder {
    pub fn new(policy: Policy, only_warn: &[String]) -> Result<Self> {
        let can_warn = |id: &str| rule_ids().any(|it| it == id) && !FIRM.iter().any(|rule| rule.id == id);
        if let Some(id) = only_warn.iter().find(|id| !can_warn(id)) {
            let choices: Vec<&str> = rule_ids().filter(|id| can_warn(id)).collect();
            let cause = format!("`judge.warn` names `{id}`, which is not a rule that can be relaxed");
            return Err(Error::new(
                ErrorKind::Config,
                cause,
                format!("Choose from: {}.", choices.join(", ")),
            ));
        }
        Ok(Self {
            policy,
            only_warn: only_warn.to_vec(),
            excused: Vec::new(),
            violations: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// `finding` is a sentence; the rule's advice follows it.
    pub fn add(
        &mut self,
        rule: Guardrail,
        blocks: Blocks,
        file: Option<&str>,
        line: Option<usize>,
        finding: &str,
    ) {
        self.add_violation(blocks, violation(rule, file, line, finding));
    }

    pub fn add_violation(&mut self, blocks: Blocks, violation: Violation) {
        if self.excused.contains(&violation) {
            return;
        }
        let applies = blocks == Blocks::Always || blocks == Blocks::Repairs && self.policy == Policy::Repair;
        let blocking = applies && !self.only_warn.contains(&violation.rule);
        if blocking { &mut self.violations } else { &mut self.warnings }.push(violation);
    }

    pub fn blocks(&self) -> bool {
        !self.violations.is_empty()
    }

    pub fn finish(self) -> Verdict {
        Verdict {
            violations: abridged(self.violations),
            warnings: abridged(self.warnings),
            ..Verdict::default()
        }
    }
}

pub(super) fn violation(
    rule: Guardrail,
    file: Option<&str>,
    line: Option<usize>,
    finding: &str,
) -> Violation {
    Violation {
        rule: rule.id.into(),
        file: file.map(String::from),
        line: line.filter(|line| *line > 0 && file.is_some()),
        message: format!("{finding}{}{}", if finding.ends_with('\n') { "" } else { " " }, rule.advice),
    }
}

fn abridged(all: Vec<Violation>) -> Vec<Violation> {
    let (mut kept, mut seen) = (Vec::new(), std::collections::BTreeMap::<String, usize>::new());
    for violation in all {
        if !kept.contains(&violation) {
            let number = seen.entry(violation.rule.clone()).or_default();
            *number += 1;
            kept.extend((*number <= MAX_PER_RULE).then_some(violation));
        }
    }
    for (rule, number) in seen.into_iter().filter(|(_, number)| *number > MAX_PER_RULE) {
        let message = format!("The same goes for {}.", count(number - MAX_PER_RULE, "more place"));
        kept.push(Violation { rule, message, ..Violation::default() });
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_test_cannot_be_made_a_warning() {
        assert!(VerdictBuilder::new(Policy::Repair, &["network".into()]).is_ok());
        for id in ["test-failed", "netwrok"] {
            assert!(VerdictBuilder::new(Policy::Repair, &[id.into()]).unwrap_err().cause().contains(id));
        }
    }
}
