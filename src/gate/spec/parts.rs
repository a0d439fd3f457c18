//! Shows a change to the spec reviewer, whole, in parts that each fit a request.

use std::fmt::Write;

use crate::git::{ChangeSet, FileChange};
use crate::lang::matches_any;
use crate::secrets::Masker;
use crate::text::clip;

const CONTEXT: usize = 4;
const MAX_LINE_BYTES: usize = 2_000;
const LOCK_FILES: &[&str] = &[
    "*.lock",
    "*.lockb",
    "package-lock.json",
    "pnpm-lock.yaml",
    "go.sum",
];

/// "path (added, +12 -0)".
pub(in crate::gate) fn headline(file: &FileChange) -> String {
    let kind = match (&file.old, &file.new, &file.renamed_from) {
        (None, ..) => "added".into(),
        (_, None, _) => "deleted".into(),
        (.., Some(old)) => format!("renamed from {old}"),
        _ => "changed".to_owned(),
    };
    format!(
        "{} ({kind}, +{} -{})",
        file.path,
        file.added(),
        file.removed()
    )
}

/// Every changed line is in exactly one part, under its file's name.
pub(in crate::gate) fn split(change: &ChangeSet, masker: &Masker, limit: usize) -> Vec<String> {
    let mut parts = vec![String::new()];
    for file in &change.files {
        let (header, body) = (format!("=== {}\n", headline(file)), listing(file, masker));
        let mut part = parts.pop().unwrap_or_default();
        if !part.is_empty() && part.len() + header.len() + body.len() > limit {
            parts.push(std::mem::take(&mut part));
        }
        part += &header;
        for line in body.split_inclusive('\n') {
            if part.len() + line.len() > limit && part != header {
                parts.push(std::mem::replace(&mut part, header.clone()));
            }
            part += line;
        }
        parts.push(part);
    }
    parts
}

/// The changed lines with some around them. All but removed lines carry their number in the new file.
pub(in crate::gate) fn listing(file: &FileChange, masker: &Masker) -> String {
    if masker.withholds_change(file) {
        return "(may hold secrets; not shown)\n".into();
    }
    if matches_any(LOCK_FILES, crate::git::path::file_name(&file.path)) {
        return "(a generated lock file; not shown)\n".into();
    }
    let [old, new] = [file.old_text(), file.new_text()].map(|text| {
        masker
            .mask(&text.map(|text| text.content).unwrap_or_default())
            .into_owned()
    });
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let mut out = String::new();
    let mut write = |sign: char, lines: &[&str], range: std::ops::Range<usize>| {
        for (index, line) in lines.iter().enumerate().take(range.end).skip(range.start) {
            let number = if sign == '-' {
                String::new()
            } else {
                (index + 1).to_string()
            };
            let _ = writeln!(out, "{sign}{number}|{}", clip(line, MAX_LINE_BYTES));
        }
    };
    for group in file
        .hunks
        .chunk_by(|a, b| b.new.start - a.new.end <= 2 * CONTEXT)
    {
        let mut at = group[0].new.start.saturating_sub(CONTEXT);
        for hunk in group {
            write(' ', &new, at..hunk.new.start);
            write('-', &old, hunk.old.clone());
            write('+', &new, hunk.new.clone());
            at = hunk.new.end;
        }
        write(' ', &new, at..at + CONTEXT);
    }
    out
}
