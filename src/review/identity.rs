//! Gives findings their fingerprints and snippets, and folds those that say the same thing.

use std::collections::{HashMap, HashSet};

use super::texts::{Texts, squeezed};
use crate::digest;
use crate::git::ChangeSet;
use crate::report::{Finding, Severity, Snippet};
use crate::rules::RuleId;
use crate::secrets::MASK;
use crate::text::clip;

pub(super) const FINGERPRINT_DIGITS: usize = 16;
const SNIPPET_CONTEXT: usize = 1;
const MAX_SNIPPET_LINES: usize = 12;

/// A fingerprint is made of the rule, the file's name on the base, the line's code and which of its twins it is.
/// What a finding already has as its fingerprint goes in too, to tell two on one line apart.
pub(super) fn stamp(findings: &mut [Finding], change: &ChangeSet, texts: &Texts<'_>) {
    findings.sort_by(|a, b| a.file.cmp(&b.file));
    for group in findings.chunk_by_mut(|a, b| a.file == b.file) {
        let path = group[0].file.clone();
        let text = texts.get(&path).unwrap_or_default();
        let lines: Vec<&str> = text.lines().collect();
        let mut twins = HashMap::new();
        let identify = |line: &&str| {
            let code = squeezed(line);
            format!(
                "{} {code}",
                twins
                    .entry(code.clone())
                    .and_modify(|seen| *seen += 1)
                    .or_insert(0)
            )
        };
        let identities: Vec<String> = lines.iter().map(identify).collect();
        for finding in group {
            let line = finding
                .line
                .and_then(|line| identities.get(line - 1))
                .map_or("", String::as_str);
            let name = change.file(&path).map_or(&*path, |file| file.old_path());
            finding.fingerprint = digest::whole([&*finding.rule, name, line, &finding.fingerprint])
                [..FINGERPRINT_DIGITS]
                .into();
            finding.snippet = snippet(finding, &lines).filter(|_| !texts.withholds(&path));
        }
    }
}

fn snippet(finding: &Finding, lines: &[&str]) -> Option<Snippet> {
    let start = finding.line?.saturating_sub(1 + SNIPPET_CONTEXT);
    let end = (finding.end_line? + SNIPPET_CONTEXT)
        .min(start + MAX_SNIPPET_LINES)
        .min(lines.len());
    let shown: Vec<_> = lines
        .get(start..end)
        .filter(|it| !it.is_empty())?
        .iter()
        .map(|line| clip(line, 400))
        .collect();
    Some(Snippet {
        start_line: start + 1,
        text: shown.join("\n"),
    })
}

/// Sorts findings for the report, with one for each fingerprint, and none from the model that a check also has.
pub(super) fn fold(findings: &mut Vec<Finding>) {
    let order = |it: &Finding| {
        (
            std::cmp::Reverse(it.severity),
            it.file.clone(),
            it.line,
            it.is(RuleId::Model),
            it.rule.clone(),
            it.message.clone(),
        )
    };
    findings.sort_by_cached_key(order);
    let mut files: HashMap<String, Vec<Finding>> = HashMap::new();
    let (claimed, checked): (Vec<_>, Vec<_>) =
        findings.drain(..).partition(|it| it.is(RuleId::Model));
    let mut seen = HashSet::new();
    for finding in checked
        .into_iter()
        .filter(|it| seen.insert(it.fingerprint.clone()))
    {
        files.entry(finding.file.clone()).or_default().push(finding);
    }
    for finding in claimed {
        let kept = files.entry(finding.file.clone()).or_default();
        if kept.iter().any(|other| repeats(&finding, other)) {
            continue;
        }
        // One line has one fingerprint, so a second point about it joins the first.
        match kept
            .iter_mut()
            .find(|other| other.fingerprint == finding.fingerprint)
        {
            Some(other) => other.message += &format!("\nAlso: {}", finding.message),
            None => kept.push(finding),
        }
    }
    findings.extend(files.into_values().flatten());
    findings.sort_by_cached_key(order);
}

/// Moves a claim that names a broken test into that test's finding, so that one fault is reported once.
pub(super) fn join_causes(findings: &mut Vec<Finding>) {
    let mut broken: Vec<Finding> = findings
        .extract_if(.., |it| it.is(RuleId::BrokenTest))
        .collect();
    findings.retain(|claim| {
        let named = broken
            .iter_mut()
            .filter(|test| claim.is(RuleId::Model) && names_test(&claim.message, test));
        let mut is_joined = false;
        for test in named {
            let cause = format!(
                "Likely cause, at {}: {} {}",
                claim.place(),
                claim.message,
                claim.suggestion
            );
            test.message += &format!("\n{}", cause.trim_end());
            is_joined = true;
        }
        !is_joined
    });
    findings.append(&mut broken);
}

/// By its id, or by the last part of that if it is too long to be met by chance.
fn names_test(text: &str, broken: &Finding) -> bool {
    let id = broken.message.split('`').nth(1).unwrap_or_default();
    let name = id
        .split('[')
        .next()
        .and_then(|it| it.rsplit("::").next())
        .unwrap_or(id);
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let stands_in = |name: &str| {
        let is_whole = |(at, _): (usize, &str)| {
            !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word)
        };
        name.len() >= 8 && text.match_indices(name).any(is_whole)
    };
    // A file that fails to load has its path for an id, which any claim may mention.
    broken.file != id && (stands_in(id) || stands_in(name))
}

fn repeats(claim: &Finding, other: &Finding) -> bool {
    let overlaps = claim.line <= other.end_line && other.line <= claim.end_line;
    let words = |text: &str| -> HashSet<String> {
        text.to_lowercase()
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| word.len() > 2)
            .map(String::from)
            .collect()
    };
    let alike = || {
        let (one, two) = (words(&claim.message), words(&other.message));
        one.intersection(&two).count() * 2 >= one.len().min(two.len())
    };
    let same_alarm = !other.is(RuleId::Model)
        && other.severity == Severity::Critical
        && claim.severity >= Severity::Major;
    overlaps && other.severity >= claim.severity && (same_alarm || alike())
}

/// Findings leave the review only through here.
pub(super) fn mask(finding: &mut Finding, masker: &crate::secrets::Masker) {
    let evidence = finding
        .evidence
        .iter_mut()
        .flat_map(|it| [Some(&mut it.summary), it.test.as_mut(), it.output.as_mut()]);
    for text in [
        Some(&mut finding.message),
        Some(&mut finding.suggestion),
        finding.replacement.as_mut(),
    ]
    .into_iter()
    .chain(evidence)
    .flatten()
    {
        *text = masker.mask(text).into_owned();
    }
    finding.replacement.take_if(|text| text.contains(MASK));
}
