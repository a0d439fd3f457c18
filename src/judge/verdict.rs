//! Sorts what the stages find into violations and warnings.

use std::collections::BTreeMap;

use super::rules::{can_be_relaxed, rule_ids};
use super::waiver::Waiver;
use super::{Policy, advice};
use crate::error::{Error, ErrorKind, Result};
use crate::report::{Verdict, Violation};
use crate::rules::{Rule, RuleId};
use crate::text::count;

/// Further violations of one rule are summed up in a line.
const MAX_PER_RULE: usize = 50;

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
    only_warn: Vec<RuleId>,
    /// If set, a breach of any other rule is not reported.
    heeded: Option<&'static [RuleId]>,
    /// Breaches that the caller has already weighed and allowed.
    pub excused: Vec<Violation>,
    pub waivers: Vec<Waiver>,
    pub violations: Vec<Violation>,
    pub warnings: Vec<Violation>,
}

impl VerdictBuilder {
    pub fn new(policy: Policy, only_warn: &[String]) -> Result<Self> {
        Ok(Self {
            policy,
            only_warn: only_warn
                .iter()
                .map(|name| relaxed_rule(name))
                .collect::<Result<_>>()?,
            heeded: None,
            excused: Vec::new(),
            waivers: Vec::new(),
            violations: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// An edit that mends a failing test then only warns. The caller must not apply such a patch unasked.
    pub fn heed_only(&mut self, rules: &'static [RuleId]) {
        self.heeded = Some(rules);
        self.only_warn.push(RuleId::FailingTestEdited);
    }

    /// `finding` is a sentence; the rule's advice follows it.
    pub fn add(
        &mut self,
        rule: &Rule,
        blocks: Blocks,
        file: Option<&str>,
        line: Option<usize>,
        finding: &str,
    ) {
        let mut violation = rule.violation(file, line, finding);
        let is_for_repairs = blocks == Blocks::Repairs || rule.id == RuleId::FileRemoved;
        if is_for_repairs && self.policy == Policy::Feature {
            let advice = advice::on_ordinary_work(rule.id, file);
            violation.routine = advice.is_none();
            violation.message = [finding]
                .into_iter()
                .chain(advice)
                .collect::<Vec<_>>()
                .join(" ");
        }
        self.add_violation(blocks, violation);
    }

    /// For a warning that the rule's advice does not fit. `message` has its own.
    pub fn warn(&mut self, rule: &Rule, file: Option<&str>, line: Option<usize>, message: String) {
        let place = rule.violation(file, line, "");
        self.add_violation(Blocks::Never, Violation { message, ..place });
    }

    pub fn add_violation(&mut self, blocks: Blocks, mut violation: Violation) {
        let is_heeded = self.heeded.is_none_or(|rules| violation.is_any_of(rules));
        if !is_heeded || self.excused.contains(&violation) {
            return;
        }
        let applies =
            blocks == Blocks::Always || blocks == Blocks::Repairs && self.policy == Policy::Repair;
        if !applies || violation.is_any_of(&self.only_warn) {
            self.warnings.push(violation);
        } else if let Some(waiver) = self.waivers.iter().find(|it| it.covers(&violation)) {
            violation.message = format!("Waived with `--waive {waiver}`. {}", violation.message);
            self.warnings.push(violation);
        } else {
            self.violations.push(violation);
        }
    }

    pub fn blocks(&self) -> bool {
        !self.violations.is_empty()
    }

    pub fn is_blocked_only_by_failures(&self) -> bool {
        self.blocks()
            && self
                .violations
                .iter()
                .all(|it| it.is_any_of(&[RuleId::TestFailed, RuleId::CheckFailed]))
    }

    pub fn finish(self) -> Verdict {
        Verdict {
            violations: abridged(self.violations),
            warnings: abridged(self.warnings),
            ..Verdict::default()
        }
    }
}

fn relaxed_rule(name: &str) -> Result<RuleId> {
    let choices = || rule_ids().filter(|id| can_be_relaxed(*id));
    choices().find(|id| id.name() == name).ok_or_else(|| {
        let names: Vec<&str> = choices().map(RuleId::name).collect();
        let cause = format!("`judge.warn` names `{name}`, which is not a rule that can be relaxed");
        Error::new(
            ErrorKind::Config,
            cause,
            format!("Choose from: {}.", names.join(", ")),
        )
    })
}

fn abridged(all: Vec<Violation>) -> Vec<Violation> {
    let (mut kept, mut seen) = (Vec::new(), BTreeMap::<_, usize>::new());
    for violation in all {
        if !kept.contains(&violation) {
            let number = seen
                .entry((violation.rule.clone(), violation.routine))
                .or_default();
            *number += 1;
            kept.extend((*number <= MAX_PER_RULE).then_some(violation));
        }
    }
    for ((rule, routine), number) in seen
        .into_iter()
        .filter(|(_, number)| *number > MAX_PER_RULE)
    {
        let message = format!(
            "The same goes for {}.",
            count(number - MAX_PER_RULE, "more place")
        );
        kept.push(Violation {
            rule,
            message,
            routine,
            ..Violation::default()
        });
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
            assert!(
                VerdictBuilder::new(Policy::Repair, &[id.into()])
                    .unwrap_err()
                    .cause()
                    .contains(id)
            );
        }
    }
}
