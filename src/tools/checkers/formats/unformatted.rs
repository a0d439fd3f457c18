//! What formatters print: the names of files, alone, in a sentence or at the head of a diff.

use std::collections::HashSet;

use super::{has_extension, is_path};
use crate::report::Problem;

/// One problem for each file, however often it is named.
pub(crate) fn problems<'a>(
    formatter: &str,
    files: impl IntoIterator<Item = &'a str>,
) -> Vec<Problem> {
    let mut seen = HashSet::new();
    let distinct = files.into_iter().filter(|file| seen.insert(*file));
    distinct.map(|file| problem(formatter, file)).collect()
}

pub(crate) fn problem(formatter: &str, file: &str) -> Problem {
    super::problem(
        file,
        "",
        None,
        &format!("{formatter} would reformat this file"),
    )
}

/// The lines that are only a file's name.
pub(crate) fn listed(output: &str) -> impl Iterator<Item = &str> {
    let is_part_of_diff = |line: &str| line.starts_with(['+', '-']) || line.starts_with("diff ");
    output
        .lines()
        .filter(move |line| is_path(line) && has_extension(line) && !is_part_of_diff(line))
}

/// The files of a unified diff.
pub(crate) fn in_diff(output: &str) -> Vec<&str> {
    let lines: Vec<&str> = output.lines().collect();
    let mut files = Vec::new();
    for head in lines.windows(3) {
        if let Some(name) = head[1].strip_prefix("+++ ")
            && head[0].starts_with("--- ")
            && head[2].starts_with("@@ ")
        {
            // A time may follow a tab, and a notebook's cell or isort's "after" a colon.
            files.extend(name.split(['\t', ':']).next());
        }
    }
    files
}
