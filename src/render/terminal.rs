//! The colours and small pieces that every terminal report is made of.
//!
//! Text always carries its colours; the front strips them when the output is not a terminal.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use crate::report::{TestRun, Usage};
use crate::text::{clip, count};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default();

const MAX_FAILURES_SHOWN: usize = 5;
const MAX_MESSAGE_LINES: usize = 6;

/// Text from a repository, a test or a model, made unable to move the cursor, reorder the line or
/// pass for a CI workflow command.
pub(crate) fn inert(text: &str) -> String {
    let shown = |character: char| match character {
        '\n' | '\t' => character,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    };
    let defuse = |line: &str| {
        let line: String = line.trim_end_matches('\r').chars().map(shown).collect();
        let line = line.replace("##[", "## [");
        if line.trim_start().starts_with("::") {
            line.replacen("::", ": :", 1)
        } else {
            line
        }
    };
    text.split('\n').map(defuse).collect::<Vec<_>>().join("\n")
}

/// `text`, made inert, in a style.
pub(crate) fn paint(style: Style, text: impl AsRef<str>) -> String {
    format!("{style}{}{style:#}", inert(text.as_ref()))
}

/// A blank line and a section's title.
pub(crate) fn heading(title: &str) -> String {
    format!("\n{}\n", paint(BOLD, title))
}

/// Each line of `text`, made inert, indented and ended.
pub(crate) fn indented(text: &str, width: usize) -> String {
    inert(text)
        .lines()
        .map(|line| format!("{:width$}{line}\n", ""))
        .collect()
}

/// "file:line", or as much of it as is known.
pub(crate) fn place(file: Option<&str>, line: Option<usize>) -> String {
    match (file, line) {
        (Some(file), Some(line)) => format!("{file}:{line}"),
        _ => file.unwrap_or_default().to_owned(),
    }
}

/// A patch in colour, without git's headers.
pub(crate) fn diff(patch: &str) -> String {
    let (mut out, mut in_header) = (String::new(), false);
    let mut old_name = "";
    for line in patch.lines() {
        in_header = line.starts_with("diff --git ") || (in_header && !line.starts_with("@@"));
        let shown = match line.as_bytes().first() {
            _ if in_header => {
                old_name = line.strip_prefix("--- a/").unwrap_or(old_name);
                match line.strip_prefix("+++ ") {
                    Some("/dev/null") => paint(BOLD, format!("{old_name} (deleted)")),
                    Some(name) => paint(BOLD, name.strip_prefix("b/").unwrap_or(name)),
                    None => continue,
                }
            }
            Some(b'@') => paint(CYAN, line),
            Some(b'+') => paint(GREEN, line),
            Some(b'-') => paint(RED, line),
            _ => paint(DIM, line),
        };
        let _ = writeln!(out, "  {shown}");
    }
    out
}

/// The first few failing tests that `wanted` accepts, each with its place and the start of its message.
pub(crate) fn failures(run: &TestRun, wanted: impl Fn(&str) -> bool) -> String {
    let mut out = String::new();
    let tests: Vec<_> = run
        .failing_tests
        .iter()
        .filter(|test| wanted(&test.id))
        .collect();
    for test in tests.iter().take(MAX_FAILURES_SHOWN) {
        let at = paint(DIM, place(test.file.as_deref(), test.line));
        let _ = writeln!(out, "  {} {}  {at}", paint(RED, "✗"), inert(&test.id));
        for line in test
            .message
            .lines()
            .filter(|line| !line.trim().is_empty())
            .take(MAX_MESSAGE_LINES)
        {
            out += &indented(&clip(line, 200), 6);
        }
    }
    let more = tests.len().saturating_sub(MAX_FAILURES_SHOWN)
        + run.failures.saturating_sub(run.failing_tests.len());
    if more > 0 {
        let _ = writeln!(out, "  {}", paint(DIM, format!("and {more} more")));
    }
    out
}

/// "1200 tokens, $0.0031".
pub(crate) fn usage(usage: &Usage) -> String {
    let cost = usage
        .total_cost
        .map_or_else(|| "cost unknown".into(), |cost| format!("${cost:.4}"));
    format!("{}, {cost}", count(usage.total_tokens as usize, "token"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foreign_text_cannot_drive_the_terminal_or_a_ci_runner() {
        assert_eq!(
            inert("a\x1b[2Jb\r\n  ::error::x ##[group]"),
            "a\u{fffd}[2Jb\n  : :error::x ## [group]"
        );
    }
}
