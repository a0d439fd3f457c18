//! GitHub's workflow commands: `::error file=a.py,line=1,title=F401::message`.

use super::{located, problem};
use crate::report::Problem;

/// The annotations whose level is one of `levels`.
pub(crate) fn problems(output: &str, levels: &[&str]) -> Vec<Problem> {
    output
        .lines()
        .filter_map(|line| annotation(line, levels))
        .collect()
}

fn annotation(line: &str, levels: &[&str]) -> Option<Problem> {
    let (command, message) = line.strip_prefix("::")?.split_once("::")?;
    let (level, properties) = command.split_once(' ')?;
    if !levels.contains(&level) {
        return None;
    }
    let property = |name: &str| {
        properties
            .split(',')
            .find_map(|pair| pair.strip_prefix(name))
            .map(unescape)
    };
    let (file, line) = (property("file=")?, property("line=").unwrap_or_default());
    let message = unescape(message);
    let headline = message.lines().next()?;
    // Ruff repeats its concise form here, with the path as the project names it.
    let concise = located::parse(headline).and_then(|found| found.with_leading_rule());
    Some(concise.unwrap_or_else(|| problem(&file, &line, property("title=").as_deref(), headline)))
}

fn unescape(text: &str) -> String {
    let mut text = text.to_owned();
    for (escape, character) in [
        ("%0D", "\r"),
        ("%0A", "\n"),
        ("%3A", ":"),
        ("%2C", ","),
        ("%25", "%"),
    ] {
        text = text.replace(escape, character);
    }
    text
}
