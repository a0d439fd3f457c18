//! The forms of output that several checkers share.

pub(super) mod annotations;
pub(super) mod arrows;
pub(super) mod located;
pub(super) mod unformatted;

use std::sync::LazyLock;

use regex::Regex;

use crate::report::Problem;

pub(super) type Pattern = LazyLock<Regex>;

pub(super) fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Line 0 stands for the whole file.
pub(super) fn problem(file: &str, line: &str, rule: Option<&str>, message: &str) -> Problem {
    Problem {
        file: file.to_owned(),
        line: line.parse().ok().filter(|&line| line > 0),
        rule: rule.map(str::to_owned),
        message: without_positions(message.trim()),
    }
}

/// A problem is told from a new one by its message, so "defined on line 3" must not change with line 3.
fn without_positions(message: &str) -> String {
    static IN_WORDS: Pattern =
        Pattern::new(|| compile(r"\b(lines?) \d+(?:-\d+)?|^\d+-\d+ (lines)"));
    static AFTER_FILE: Pattern =
        Pattern::new(|| compile(r"(\.[a-z]+):\d+(?:[:-]\d+)*(?:: \d+:\d+)?"));
    static AT_END: Pattern = Pattern::new(|| compile(r" \(\d+:\d+\)$"));
    let message = IN_WORDS.replace_all(message, "$1$2 N");
    let message = AFTER_FILE.replace_all(&message, "$1");
    AT_END.replace(&message, "").into_owned()
}

/// Tells a file's name from prose and from quoted source. Only a name with an extension may hold a space.
pub(super) fn is_path(text: &str) -> bool {
    let is_plain =
        text.contains(char::is_alphabetic) && !text.contains(['|', '│', '"', '`', ':', '<', '>']);
    is_plain && text == text.trim() && (has_extension(text) || !text.contains(' '))
}

pub(super) fn has_extension(path: &str) -> bool {
    let Some((_, extension)) = path.rsplit_once('.') else {
        return false;
    };
    extension.starts_with(char::is_alphabetic) && extension.chars().all(char::is_alphanumeric)
}

/// Splits off a rule's name that ends the text in brackets: `Name is not defined  [name-defined]`.
pub(super) fn split_trailing_rule(text: &str, open: char, close: char) -> (&str, Option<&str>) {
    let is_name = |rule: &str| {
        !rule.is_empty()
            && rule
                .chars()
                .all(|letter| letter.is_alphanumeric() || "-_/@".contains(letter))
    };
    match text
        .trim_end()
        .strip_suffix(close)
        .and_then(|text| text.rsplit_once(open))
    {
        Some((message, rule)) if message.ends_with(' ') && is_name(rule) => {
            (message.trim_end(), Some(rule))
        }
        _ => (text, None),
    }
}

/// Each problem as `file:line rule: message`, for tests to compare.
#[cfg(test)]
pub(super) fn shown(problems: Vec<Problem>) -> Vec<String> {
    let show = |problem: Problem| {
        let line = problem
            .line
            .map(|line| format!(":{line}"))
            .unwrap_or_default();
        let rule = problem
            .rule
            .map(|rule| format!(" {rule}"))
            .unwrap_or_default();
        format!("{}{line}{rule}: {}", problem.file, problem.message)
    };
    problems.into_iter().map(show).collect()
}
