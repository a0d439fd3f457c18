//! Reads one changed file, with a single parse: the checks' findings, its changed functions, what it breaks.

use std::cell::LazyCell;
use std::ops::RangeInclusive;

use super::callers::{self, Interface};
use super::scope::{Depth, Scoped};
use crate::git::FileChange;
use crate::lang::{Node, Role, function_name, is_function, is_in_test_folder, role_of};
use crate::report::{Finding, Severity};
use crate::rules::testing::{Weakening, embedded_tests, weakened};
use crate::rules::{Check, CustomRules, Document, Hit, Rule, RuleId, Versions, faults};

const WEAKENED_TEST: &Rule = &Rule {
    id: RuleId::WeakenedTest,
    severity: Severity::Major,
    summary: "A test that is removed, skipped or made to check less.",
    advice: "Keep the test as strong as it was, or say why it no longer applies.",
    check: Check::InStage,
};

#[derive(Default)]
pub(super) struct FileInspection<'a> {
    pub findings: Vec<Finding>,
    /// The named functions that the change touches, outer before inner.
    pub functions: Vec<Function>,
    pub interface: Option<Interface>,
    pub versions: Option<Versions<'a>>,
}

pub(super) struct Function {
    pub name: String,
    pub lines: RangeInclusive<usize>,
}

/// `tests_shrink` says that the change takes lines out of tests, whose subjects will then be looked for.
pub(super) fn inspect<'a>(
    scoped: &Scoped<'a>,
    custom: &CustomRules,
    for_model: bool,
    tests_shrink: bool,
) -> FileInspection<'a> {
    if scoped.depth == Depth::Nothing {
        return FileInspection::default();
    }
    let (file, mut versions) = (scoped.file, Versions::of(scoped.file));
    let is_test = role_of(&file.path) == Role::Test;
    let rules = match scoped.depth {
        Depth::Text => vec![&faults::secret::RULE, &faults::conflict_marker::RULE],
        _ if is_test => faults::EVERYWHERE.to_vec(),
        _ => [faults::EVERYWHERE, faults::OUTSIDE_TESTS].concat(),
    };
    let text = versions.new.as_ref().map_or("", |new| &new.text);
    let embedded = LazyCell::new(|| {
        versions
            .new
            .iter()
            .flat_map(embedded_tests)
            .map(lines_of)
            .collect::<Vec<_>>()
    });
    let findings = versions
        .introduced(&rules)
        .into_iter()
        .filter_map(|(rule, hit)| {
            let in_test = is_test || embedded.iter().any(|lines| lines.contains(&hit.line));
            if in_test && rule.id == RuleId::DebuggerLeftIn && hit.severity.is_some() {
                return None;
            }
            let is_test_data = in_test || is_in_test_folder(&file.path);
            let hit = if is_test_data && rule.id == RuleId::Secret {
                as_test_data(hit)?
            } else {
                hit
            };
            (!in_test || faults::EVERYWHERE.iter().any(|it| it.id == rule.id))
                .then(|| from_rule(rule, hit, &file.path, text))
        });
    let mut findings: Vec<Finding> = findings.collect();
    if scoped.depth == Depth::Text {
        return FileInspection {
            findings,
            ..FileInspection::default()
        };
    }
    findings.extend(
        custom
            .check(&versions)
            .into_iter()
            .map(|(rule, hit)| Finding {
                suggestion: rule.advice.clone(),
                ..from_hit(&rule.id, rule.severity, hit, &file.path, text)
            }),
    );
    let changed = versions
        .new
        .as_ref()
        .filter(|_| for_model && scoped.depth == Depth::Full && file.old.is_some());
    let functions = changed
        .map(|new| touched_functions(new, file))
        .unwrap_or_default();
    let interface = callers::interface_change(&versions);
    // Trees are large, so only those of tests are kept for the comparison across files.
    if !is_test && !text.contains("#[test]") {
        for document in versions.old.iter_mut().chain(&mut versions.new) {
            if tests_shrink {
                document.inventory();
            }
            document.forget_syntax();
        }
    }
    FileInspection {
        findings,
        functions,
        interface,
        versions: Some(versions),
    }
}

/// Tests that the change removes, skips or blunts. A test that moved to another file is not among them.
pub(super) fn weakened_tests(files: &[Versions<'_>]) -> Vec<Finding> {
    let findings = weakened(files, &[]).into_iter().filter_map(|test| {
        let severity = match test.kind {
            Weakening::Removed | Weakening::Skipped | Weakening::Emptied | Weakening::Mocked(_) => {
                Severity::Major
            }
            Weakening::Loosened => Severity::Minor,
            _ => return None,
        };
        let finding = WEAKENED_TEST.finding(&test.path, test.line, test.message());
        Some(Finding {
            severity,
            fingerprint: test.name,
            ..finding
        })
    });
    findings.collect()
}

fn lines_of(node: Node<'_>) -> RangeInclusive<usize> {
    node.start_position().row + 1..=node.end_position().row + 1
}

/// Tests make up passwords and carry throwaway keys, but a provider's token is a leak anywhere.
fn as_test_data(hit: Hit) -> Option<Hit> {
    hit.severity.is_none().then_some(Hit {
        severity: hit.severity_in_tests,
        ..hit
    })
}

fn from_rule(rule: &Rule, hit: Hit, path: &str, text: &str) -> Finding {
    // Another token in the same place is another finding. A guessable password must not be hashed in public.
    let salt = if rule.id == RuleId::Secret && hit.severity.is_none() {
        hit.key.clone()
    } else {
        String::new()
    };
    Finding {
        suggestion: rule.advice.into(),
        fingerprint: salt,
        ..from_hit(rule.id.name(), rule.severity, hit, path, text)
    }
}

fn from_hit(rule: &str, severity: Severity, hit: Hit, path: &str, text: &str) -> Finding {
    let line = (hit.line > 0).then_some(hit.line);
    let replacement = hit.fix.and_then(|(bytes, with)| {
        let offset = |lines: usize| {
            text.split_inclusive('\n')
                .take(lines)
                .map(str::len)
                .sum::<usize>()
        };
        let (before, after) = (
            text.get(offset(line? - 1)..bytes.start)?,
            text.get(bytes.end..offset(hit.end_line))?,
        );
        Some(
            format!("{before}{with}{}", after.trim_end_matches(['\r', '\n'])).replace("\r\n", "\n"),
        )
    });
    let message = if hit.message.chars().count() < 10 {
        format!("{rule} reports: {}", hit.message)
    } else {
        hit.message
    };
    let finding = Finding::new(rule, hit.severity.unwrap_or(severity), path, line, message);
    Finding {
        end_line: line.map(|line| hit.end_line.max(line)),
        replacement,
        ..finding
    }
}

fn touched_functions(document: &Document, file: &FileChange) -> Vec<Function> {
    let touched = |first: usize, last: usize| {
        let next = file.hunks.partition_point(|hunk| hunk.new.end < first);
        file.hunks
            .get(next)
            .is_some_and(|hunk| hunk.new.start < last)
    };
    let functions = document
        .nodes()
        .filter(|node| is_function(*node))
        .filter_map(|node| {
            let lines =
                Some(lines_of(node)).filter(|lines| touched(*lines.start(), *lines.end()))?;
            Some(Function {
                name: function_name(document.source()?, node)?.into(),
                lines,
            })
        });
    functions.collect()
}
