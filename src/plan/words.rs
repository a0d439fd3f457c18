//! The words of one simple shell command.

use std::ops::Range;

use ast_grep_core::tree_sitter::LanguageExt;
use ast_grep_language::SupportLang;
use tree_sitter::Parser;

use crate::lang::named_children;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Word {
    pub written: String,
    /// Without quotes and escapes. Variables and globs are not expanded.
    pub value: String,
}

impl Word {
    fn new(written: &str) -> Self {
        let value = match shlex::split(written).as_deref() {
            Some([value]) => value.clone(),
            _ => written.to_owned(),
        };
        Self {
            written: written.into(),
            value,
        }
    }

    /// Whether its value is known without running a shell, globs aside.
    pub(super) fn is_literal(&self) -> bool {
        let is_single_quoted = self.written == format!("'{}'", self.value);
        is_single_quoted || !(self.written.contains(['$', '`']) || self.written.contains("<("))
    }

    /// `NAME`, if it is written as `NAME=VALUE`.
    pub(super) fn assigned_name(&self) -> Option<&str> {
        self.written
            .split_once('=')
            .map(|(name, _)| name)
            .filter(|name| is_variable_name(name))
    }
}

/// `None` for anything but one simple command: a list, a pipeline, a redirection, a syntax error.
/// Leading assignments are words too.
pub(crate) fn words_of(command: &str) -> Option<Vec<Word>> {
    let syntax = parse(command)?;
    let root = syntax.root_node();
    let [statement] = named_children(root)[..] else {
        return None;
    };
    let is_in_background = statement
        .next_sibling()
        .is_some_and(|next| next.kind() == "&");
    if is_in_background || !["command", "declaration_command"].contains(&statement.kind()) {
        return None;
    }
    let mut spans: Vec<Range<usize>> = Vec::new();
    for child in statement
        .children(&mut statement.walk())
        .filter(|child| !child.is_extra())
    {
        if child.kind().ends_with("_redirect") || child.kind() == "subshell" {
            return None;
        }
        match spans.last_mut() {
            // The grammar gives some words in pieces.
            Some(last) if last.end == child.start_byte() => last.end = child.end_byte(),
            _ => spans.push(child.byte_range()),
        }
    }
    spans
        .into_iter()
        .map(|span| command.get(span).map(Word::new))
        .collect()
}

/// `None` if the line has a syntax error.
pub(super) fn parse(line: &str) -> Option<tree_sitter::Tree> {
    let mut parser = Parser::new();
    parser
        .set_language(&SupportLang::Bash.get_ts_language())
        .expect("the grammar is compiled in");
    parser
        .parse(line, None)
        .filter(|syntax| !syntax.root_node().has_error())
}

pub(super) fn values(words: &[Word]) -> Vec<String> {
    words.iter().map(|word| word.value.clone()).collect()
}

/// `line` with more words at its end.
pub(super) fn appended(line: &str, words: &[Word]) -> String {
    let written: Vec<&str> = words.iter().map(|word| word.written.as_str()).collect();
    format!("{} {}", line.trim_end(), written.join(" "))
        .trim()
        .to_owned()
}

/// The command with other arguments after the word at `position`. One that stays keeps its spelling, so
/// that a glob is still one.
pub(super) fn with_arguments(
    words: &[Word],
    position: usize,
    rewrite: fn(&[String]) -> Vec<String>,
) -> String {
    let (program, arguments) = words.split_at(position + 1);
    let spelled = |value: String| {
        let original = arguments.iter().find(|word| word.value == value).cloned();
        original.unwrap_or_else(|| Word {
            written: quote(&value),
            value,
        })
    };
    let arguments: Vec<Word> = rewrite(&values(arguments))
        .into_iter()
        .map(spelled)
        .collect();
    appended(&joined(program), &arguments)
}

pub(super) fn joined(words: &[Word]) -> String {
    appended("", words)
}

/// `value` as one shell word, in quotes only where it needs them.
pub(super) fn quote(value: &str) -> String {
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || "-_./:=,@%+".contains(character);
    if !value.is_empty() && value.chars().all(is_plain) {
        value.to_owned()
    } else {
        format!("'{}'", value.replace('\'', r"'\''"))
    }
}

/// The name after each `$`, which is empty for a command substitution.
pub(super) fn variables_read_by(text: &str) -> impl Iterator<Item = &str> {
    let ends_name = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    text.split('$')
        .skip(1)
        .filter_map(move |after| after.trim_start_matches('{').split(ends_name).next())
}

pub(super) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || character == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_keeps_its_spelling_beside_its_value() {
        let words =
            words_of("A=1 pytest -k 'not slow' \\\n  --x=\"a b\" src/**/*.{js,ts} $A$B # why")
                .unwrap();
        assert_eq!(
            values(&words),
            [
                "A=1",
                "pytest",
                "-k",
                "not slow",
                "--x=a b",
                "src/**/*.{js,ts}",
                "$A$B"
            ]
        );
        assert_eq!(words[4].written, "--x=\"a b\"");
    }

    #[test]
    fn only_a_simple_command_has_words() {
        for line in [
            "", "a && b", "a | b", "a > log", "> log a", "a; b", "a &", "! a", "(a)", "a 'b",
        ] {
            assert_eq!(words_of(line), None, "{line}");
        }
    }
}
