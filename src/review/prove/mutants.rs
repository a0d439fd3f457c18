//! New lines that can be changed without any test noticing.

use std::sync::Arc;
use std::time::Instant;

use super::{Prover, proven};
use crate::edits::{Editor, Form, Site};
use crate::error::Result;
use crate::git::FileChange;
use crate::report::{Finding, Severity};
use crate::rules::{Check, Rule, RuleId};
use crate::testing::{DecidingTests, Group, Request, Splice, Subject, TestResult};
use crate::text::{clip, count};

const RULE: &Rule = &Rule {
    id: RuleId::UnpinnedLine,
    severity: Severity::Minor,
    summary: "A new line that can be changed without failing a test.",
    advice: "Add an assertion that tells the two apart, unless they mean the same.",
    check: Check::InStage,
};

/// Edits that nearly always change what the code does, the bluntest first.
const FORMS: [Form; 4] = [Form::Negate, Form::Constant, Form::Operator, Form::Number];
const PER_FORM: usize = 2;

/// A new statement that tests run.
pub(super) struct NewStatement {
    pub subject: Arc<Subject>,
    pub splices: Vec<Splice>,
    pub tests: Vec<Arc<TestResult>>,
}

pub(super) fn choose<'a>(
    editor: &Editor<'a>,
    site: &Site<'a>,
    file: &FileChange,
    text: &str,
) -> Vec<Splice> {
    let line_at =
        |offset: usize| site.lines.start() + text[site.head.start..offset].matches('\n').count();
    let mut edits = editor.edits(site, &|_| 1.0);
    edits.retain(|edit| {
        site.head.contains(&edit.range.start)
            && !edit.text.contains('\n')
            && file.adds_line(line_at(edit.range.start))
    });
    // A sign often changes nothing, as in a test for zero or for nothing.
    edits.retain(|edit| {
        edit.form != Form::Negate || !edit.text.trim_start_matches('(').starts_with('-')
    });
    let is_truth = |code: &str| ["true", "false"].contains(&&*code.to_lowercase());
    edits.retain(|edit| {
        edit.form != Form::Constant || is_truth(&text[edit.range.clone()]) && is_truth(&edit.text)
    });
    // `is` and `==` mostly agree, as do `==` and `===`.
    let is_equality = |code: &str| ["==", "===", "is"].contains(&code);
    let is_inequality = |code: &str| ["!=", "!==", "is not"].contains(&code);
    edits.retain(|edit| {
        let pair = [&text[edit.range.clone()], &edit.text];
        !pair.into_iter().all(is_equality) && !pair.into_iter().all(is_inequality)
    });
    let chosen = FORMS.iter().flat_map(|form| {
        let mut places = Vec::new();
        let first_there = move |edit: &&crate::edits::Edit| {
            !places.contains(&edit.range) && {
                places.push(edit.range.clone());
                true
            }
        };
        edits
            .iter()
            .filter(|edit| edit.form == *form)
            .filter(first_there)
            .take(PER_FORM)
    });
    chosen
        .map(|edit| Splice {
            range: edit.range.clone(),
            text: edit.text.clone(),
        })
        .collect()
}

impl Prover<'_> {
    /// At most one finding a statement. A worker screens the mutants, and a run from files confirms a survivor.
    pub(super) fn surviving_mutants(
        &mut self,
        mut targets: Vec<NewStatement>,
    ) -> Result<Vec<Finding>> {
        targets.retain(|target| !target.splices.is_empty() && !target.tests.is_empty());
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        self.events.stage("Mutating the new lines");
        let deadline = Instant::now() + self.mutation_budget;
        let mut worker = self.bed.worker(&self.overlay)?;
        let (mut findings, mut done) = (Vec::new(), 0);
        for (id, target) in targets.iter().enumerate() {
            self.cancel.check()?;
            self.events
                .progress(format!("{done} of {}", count(targets.len(), "statement")));
            // To a worker, a candidate survives if it makes the first test pass and breaks no other.
            let deciding = DecidingTests {
                id,
                failing: target.tests[..1].to_vec(),
                first_tried: 1,
                passing: target.tests[1..].to_vec(),
            };
            let group = Group {
                subject: Arc::clone(&target.subject),
                deciding: Arc::new(deciding),
                splices: target.splices.clone(),
            };
            let screening = worker.screen(&[group], deadline)?;
            let mut leads: Vec<usize> = screening
                .survivors
                .iter()
                .map(|it| it.splice)
                .chain(screening.declined.iter().map(|it| it.1))
                .chain(screening.unconfirmed.iter().map(|it| it.1))
                .collect();
            leads.sort_unstable();
            for splice in leads
                .into_iter()
                .map(|index| &target.splices[index])
                .take_while(|_| Instant::now() < deadline)
            {
                if self.survives(target, splice)? {
                    findings.push(finding(target, splice));
                    break;
                }
            }
            if Instant::now() >= deadline {
                break;
            }
            done += 1;
        }
        self.notes.push(match targets.len() - done {
            0 => format!("Mutated {}.", count(done, "new statement")),
            _ => format!(
                "Mutated {done} of {} before --budget ran out.",
                count(targets.len(), "new statement")
            ),
        });
        Ok(findings)
    }

    fn survives(&self, target: &NewStatement, splice: &Splice) -> Result<bool> {
        let Some(blob) = target.subject.spliced(&[splice]) else {
            return Ok(false);
        };
        let mut overlay = self.overlay.clone();
        overlay.insert(target.subject.path.clone(), Some(blob));
        let request = Request {
            patience: Some(self.baseline.patience()),
            ..Request::only(target.tests.iter().map(|test| &test.id))
        };
        let suite = self.bed.run(&overlay, &request)?;
        Ok(suite.complete
            && suite.mended(target.tests.iter().map(|test| &**test)).len() == target.tests.len())
    }
}

fn finding(target: &NewStatement, splice: &Splice) -> Finding {
    let text = &target.subject.text.content;
    let (before, after) = (&text[..splice.range.start], &text[splice.range.end..]);
    let mutated = format!(
        "{}{}{}",
        before.rsplit('\n').next().unwrap_or_default(),
        splice.text,
        after.lines().next().unwrap_or_default()
    );
    let message = format!(
        "No test notices when this line becomes `{}`.",
        clip(mutated.trim(), 200)
    );
    Finding {
        evidence: Some(proven(format!(
            "With that edit, every test that reaches the line still passes ({}).",
            count(target.tests.len(), "test")
        ))),
        ..RULE.finding(
            &target.subject.path,
            Some(before.matches('\n').count() + 1),
            message,
        )
    }
}
