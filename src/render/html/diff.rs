//! A patch with each finding under the line that it is about.

use std::collections::BTreeMap;

use super::page::{badge, code, escape, pre, prose};
use crate::git::{Row, rows};
use crate::report::Finding;

/// A longer file starts folded unless it has a finding.
const MAX_OPEN_ROWS: usize = 400;

/// A link to each finding in [`files`].
pub(super) fn index(findings: &[Finding]) -> String {
    let item = |(number, it): (usize, &Finding)| {
        let (severity, message) = (
            badge(it.severity.name(), it.severity.name()),
            prose(it.message.lines().next().unwrap_or_default()),
        );
        format!(
            "<li class=\"{}\">{severity} <a href=\"#f{number}\">{}</a> {message}</li>\n",
            classes(it),
            code(&place(it))
        )
    };
    let items: String = findings.iter().enumerate().map(item).collect();
    if items.is_empty() {
        items
    } else {
        format!("<ul class=\"list\">\n{items}</ul>\n")
    }
}

/// A finding whose line the patch does not show stands at the top of its file, with its own snippet.
pub(super) fn files(patch: &str, findings: &[Finding]) -> String {
    let mut files: BTreeMap<String, (Vec<Row<'_>>, Vec<(usize, &Finding)>)> = BTreeMap::new();
    let mut starts: Vec<usize> = patch
        .match_indices("\ndiff --git ")
        .map(|(at, _)| at + 1)
        .collect();
    starts.extend([0, patch.len()]);
    starts.sort_unstable();
    for section in starts
        .windows(2)
        .map(|span| &patch[span[0]..span[1]])
        .filter(|it| !it.is_empty())
    {
        let parsed = crate::patch::parse(section.as_bytes())
            .ok()
            .and_then(|mut files| files.pop());
        let name = parsed.and_then(|file| file.new_path.or(file.old_path));
        files
            .entry(name.unwrap_or_else(|| section.lines().next().unwrap_or_default().into()))
            .or_default()
            .0 = rows(section);
    }
    for entry in findings.iter().enumerate() {
        files.entry(entry.1.file.clone()).or_default().1.push(entry);
    }
    files
        .iter()
        .map(|(name, (rows, findings))| file(name, rows, findings))
        .collect()
}

fn file(name: &str, rows: &[Row<'_>], findings: &[(usize, &Finding)]) -> String {
    let anchor = |finding: &Finding| {
        [finding.end_line, finding.line]
            .into_iter()
            .flatten()
            .find_map(|line| rows.iter().position(|row| row.new == Some(line)))
    };
    let mut cards: BTreeMap<Option<usize>, String> = BTreeMap::new();
    for &(number, finding) in findings {
        let at = anchor(finding);
        *cards.entry(at).or_default() += &card(number, finding, at.is_none());
    }
    let mut body = cards.remove(&None).unwrap_or_default();
    for (at, row) in rows.iter().enumerate() {
        let (class, sign) = match (row.old, row.new) {
            (None, None) => ("row hunk", ""),
            (None, _) => ("row added", "+"),
            (_, None) => ("row removed", "-"),
            _ => ("row", ""),
        };
        let [old, new] =
            [row.old, row.new].map(|line| line.map(|it| it.to_string()).unwrap_or_default());
        body += &format!(
            "<div class=\"{class}\"><i>{old}</i><i>{new}</i><i>{sign}</i><span>{}</span></div>\n",
            escape(row.text)
        );
        body += &cards.remove(&Some(at)).unwrap_or_default();
    }
    let open = if rows.len() <= MAX_OPEN_ROWS || !findings.is_empty() {
        " open"
    } else {
        ""
    };
    format!(
        "<details class=\"file\"{open}><summary>{}</summary>\n{body}</details>\n",
        escape(or_whole(name))
    )
}

fn card(number: usize, finding: &Finding, with_snippet: bool) -> String {
    let about = format!(
        "{} · {} · {}",
        place(finding),
        finding.rule,
        finding.fingerprint
    );
    let mut parts = vec![
        badge(finding.severity.name(), finding.severity.name()),
        format!("<small>{}</small>", escape(&about)),
    ];
    parts.push(format!("<p>{}</p>", prose(&finding.message)));
    parts.extend(
        finding
            .snippet
            .iter()
            .filter(|_| with_snippet)
            .map(|snippet| pre(&snippet.text)),
    );
    parts.extend(
        (!finding.suggestion.is_empty())
            .then(|| format!("<p><b>Fix:</b> {}</p>", prose(&finding.suggestion))),
    );
    parts.extend(
        finding
            .replacement
            .iter()
            .map(|text| format!("<pre class=\"replacement\">{}</pre>", escape(text))),
    );
    parts.extend(
        finding
            .convention_ref
            .iter()
            .map(|heading| format!("<p><b>Convention:</b> {}</p>", escape(heading))),
    );
    if let Some(evidence) = &finding.evidence {
        let verdict = format!(
            "<b>{}:</b> {}",
            if evidence.proven {
                "Proven"
            } else {
                "Unproven"
            },
            prose(&evidence.summary)
        );
        let shown: String = evidence
            .test
            .iter()
            .chain(&evidence.output)
            .map(|text| pre(text))
            .collect();
        parts.push(if shown.is_empty() {
            format!("<p>{verdict}</p>")
        } else {
            format!("<details open><summary>{verdict}</summary>{shown}</details>")
        });
    }
    format!(
        "<article class=\"finding {}\" id=\"f{number}\">{}</article>\n",
        classes(finding),
        parts.join("\n")
    )
}

fn classes(finding: &Finding) -> String {
    let proven = finding
        .evidence
        .as_ref()
        .is_some_and(|evidence| evidence.proven);
    format!(
        "filtered {}{}",
        finding.severity,
        if proven { " proven" } else { "" }
    )
}

fn place(finding: &Finding) -> String {
    or_whole(&finding.place()).into()
}

fn or_whole(name: &str) -> &str {
    if name.is_empty() {
        "the whole patch"
    } else {
        name
    }
}
