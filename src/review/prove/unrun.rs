//! Sorts a file's new statements into those that no test runs and those worth mutating.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::mutants::{self, NewStatement};
use super::{Prover, proven};
use crate::edits::{Editor, Hints, Site};
use crate::error::Result;
use crate::git::FileChange;
use crate::lang::{Language, matches_any};
use crate::report::{Evidence, Finding, Severity};
use crate::rules::testing::embedded_tests;
use crate::rules::{Check, Document, Rule, RuleId, guards};
use crate::testing::{Coverage, Subject};

const RULE: &Rule = &Rule {
    id: RuleId::UntestedLine,
    severity: Severity::Minor,
    summary: "New code that no test runs.",
    advice: "Add a test that reaches it and checks the result.",
    check: Check::InStage,
};

/// Statements that coverage may not record although they were passed through.
#[rustfmt::skip]
const LEAVES_NO_TRACE: &[&str] = &[
    "else_*", "finally_*", "try_*", "global_*", "nonlocal_*", "pass_*", "*_declaration", "*_item",
    "*_case", "switch_*", "labeled_*",
];

impl Prover<'_> {
    /// What it means that coverage lacks a line. Only Python's follows tests into other processes.
    pub(super) fn evidence_of_no_run(&self) -> Result<Evidence> {
        let tests = &self.baseline.suite.tests;
        let files: BTreeSet<&str> = tests.iter().filter_map(|it| it.file.as_deref()).collect();
        for path in files {
            if Language::of(path) == Some(Language::Python) {
                continue;
            }
            let blob = self.repo.read(&self.change.new, path)?;
            let text = blob.as_ref().and_then(|blob| blob.text());
            if text
                .is_some_and(|text| guards::starts_a_process(&Document::new(path, &*text.content)))
            {
                return Ok(Evidence {
                    summary: format!(
                        "No test ran it in its own process. {path} starts others, which were not followed."
                    ),
                    ..Evidence::default()
                });
            }
        }
        Ok(proven(format!(
            "None of the suite's {} tests ran it.",
            tests.len()
        )))
    }

    pub(super) fn sort_statements(
        &self,
        file: &FileChange,
        coverage: &Coverage,
        evidence_of_no_run: &Evidence,
    ) -> (Vec<Finding>, Vec<NewStatement>) {
        let (Some(blob), Some(text)) = (file.new.clone(), file.new_text()) else {
            return Default::default();
        };
        let document = Document::new(&file.path, &*text.content);
        let hints = Hints::default();
        let Some((source, editor)) = document
            .source()
            .and_then(|it| Some((it, Editor::new(it, &hints)?)))
        else {
            return Default::default();
        };
        let subject = Arc::new(Subject {
            path: file.path.clone(),
            blob,
            text,
        });
        let reached = reached_by(coverage, &file.path);
        let own_tests: Vec<_> = embedded_tests(&document)
            .iter()
            .map(|node| node.byte_range())
            .collect();
        let off_limits = if self.bed.sandbox.safe_mode() {
            guards::side_effects(&document)
        } else {
            Vec::new()
        };
        let (mut findings, mut targets) = (Vec::<Finding>::new(), Vec::new());
        let mut open_stretch = None;
        for site in Site::all(source) {
            let (first, last) = (*site.lines.start(), *site.lines.end());
            let code = &document.text[site.head.clone()];
            let is_new = site.lines.clone().any(|line| file.adds_line(line));
            if !is_new
                || site.is_function_header
                || own_tests.iter().any(|test| test.contains(&site.head.start))
            {
                open_stretch = None;
                continue;
            }
            let tests: BTreeSet<Option<&str>> = reached
                .range(first..=last)
                .flat_map(|(_, tests)| tests.iter().copied())
                .collect();
            if !tests.is_empty() {
                open_stretch = None;
                if !off_limits.iter().any(|lines| lines.contains(&first))
                    && (site.is_in_function() || site.defined_name(source).is_some())
                {
                    // What runs while the code loads can matter to any test.
                    let deciders = self
                        .baseline
                        .passing()
                        .filter(|test| tests.contains(&None) || tests.contains(&Some(&*test.id)));
                    let splices = mutants::choose(&editor, &site, file, &document.text);
                    targets.push(NewStatement {
                        subject: Arc::clone(&subject),
                        splices,
                        tests: deciders.cloned().map(Arc::new).collect(),
                    });
                }
            } else if site.is_in_function()
                && (!matches_any(LEAVES_NO_TRACE, site.kind()) || code.contains('='))
                && code != "..."
            {
                let owner = site.owner(source).map(|(_, lines)| lines);
                match findings.last_mut().filter(|_| open_stretch == owner) {
                    Some(finding) => finding.end_line = Some(last),
                    None => findings.push(Finding {
                        end_line: Some(last),
                        evidence: Some(evidence_of_no_run.clone()),
                        ..RULE.finding(
                            &file.path,
                            Some(first),
                            "No test runs this new code.".into(),
                        )
                    }),
                }
                open_stretch = owner;
            }
        }
        (findings, targets)
    }
}

/// For each line of the file, the tests that ran it; `None` stands for loading.
fn reached_by<'a>(coverage: &'a Coverage, path: &str) -> BTreeMap<usize, Vec<Option<&'a str>>> {
    let index = coverage.files.iter().position(|file| file == path);
    let runs = coverage
        .tests
        .iter()
        .map(|(id, steps)| (Some(id.as_str()), steps))
        .chain([(None, &coverage.loading)]);
    let mut lines: BTreeMap<usize, Vec<Option<&str>>> = BTreeMap::new();
    for (test, steps) in runs {
        for step in steps
            .iter()
            .filter(|step| Some(step.file as usize) == index)
        {
            lines.entry(step.to as usize).or_default().push(test);
        }
    }
    lines
}
