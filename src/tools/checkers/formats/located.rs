//! `file:line:column: message`, with or without the column.

use super::{Pattern, compile, is_path, problem};
use crate::report::Problem;

pub(crate) struct Located<'a> {
    pub file: &'a str,
    line: &'a str,
    /// All that follows the place.
    pub text: &'a str,
}

impl Located<'_> {
    pub fn problem(&self, rule: Option<&str>, message: &str) -> Problem {
        problem(self.file, self.line, rule, message)
    }

    /// The problem, if the text starts with a rule: `F401 ...`, `[F401] ...`, `invalid-syntax: ...`.
    pub fn with_leading_rule(&self) -> Option<Problem> {
        let (rule, message) = split_leading_rule(self.text)?;
        Some(self.problem(Some(rule), message))
    }
}

pub(crate) fn parse(line: &str) -> Option<Located<'_>> {
    // A notebook's cell comes before the line. tsc and Pyright put a dash in place of the last colon.
    static FORM: Pattern = Pattern::new(|| {
        compile(r"^([^:]+)(?::cell[ _]\d+)?:(\d+)(?::\d+)*(?:: | - |  +)\s*(\S.*)")
    });
    let (_, [file, line, text]) = FORM.captures(line.trim())?.extract();
    is_path(file).then_some(Located { file, line, text })
}

pub(crate) fn all(output: &str) -> impl Iterator<Item = Located<'_>> {
    output.lines().filter_map(parse)
}

pub(crate) fn split_leading_rule(text: &str) -> Option<(&str, &str)> {
    // Ruff marks what it can fix with `[*]`.
    static FORM: Pattern = Pattern::new(|| {
        compile(r"^(?:([A-Z]+\d+):?|\[([\w-]+)\]|([a-z]+(?:-[a-z\d]+)*|SyntaxError):) (?:\[\*\] )?")
    });
    let found = FORM.captures(text)?;
    let rule = found.iter().skip(1).flatten().next()?;
    Some((rule.as_str(), &text[found[0].len()..]))
}
