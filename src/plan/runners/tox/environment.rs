//! One tox environment: its settings, with conditions and substitutions applied.

use std::cell::Cell;

use super::config::Config;
use super::factors::{line_for, names_in};
use crate::plan::words::quote;

const MAX_SUBSTITUTIONS: usize = 200;

/// Stands on both sides of text that is for the shell to expand, and must not be quoted.
const FOR_SHELL: char = '\u{1}';
/// Stands for one of tox's own folders, which do not exist without it.
pub(super) const SCRATCH: &str = "\u{1}${TMPDIR:-/tmp}\u{1}";
/// Stands for the project's folder.
pub(super) const ROOT: &str = "\u{2}";
const SCRATCH_NAMES: [&str; 7] = [
    "envtmpdir",
    "envlogdir",
    "envdir",
    "toxworkdir",
    "workdir",
    "tempdir",
    "distdir",
];

pub(super) struct Environment<'a> {
    config: &'a Config,
    name: &'a str,
    /// The arguments after `--`, as shell words.
    posargs: &'a str,
    substitutions: Cell<usize>,
}

impl<'a> Environment<'a> {
    pub fn new(config: &'a Config, name: &'a str, posargs: &'a str) -> Self {
        Self {
            config,
            name,
            posargs,
            substitutions: Cell::new(0),
        }
    }

    pub fn own_section(&self) -> Option<&'a str> {
        let is_own = |section: &&str| {
            section
                .strip_prefix("testenv:")
                .is_some_and(|list| names_in(list).iter().any(|name| name == self.name))
        };
        self.config.sections.keys().map(String::as_str).find(is_own)
    }

    /// The lines of a setting. `None` if one needs something that only tox knows.
    pub fn setting(&self, key: &str) -> Option<Vec<String>> {
        // The environment's programs are on the `PATH`, and `[]` is an old spelling.
        let written = self
            .written(key)
            .replace("{envbindir}/", "")
            .replace("{env_bin_dir}/", "");
        let text = self.substitute(&written.replace(" []", " {posargs}"))?;
        Some(
            text.lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .map(String::from)
                .collect(),
        )
    }

    fn written(&self, key: &str) -> String {
        let own = self.own_section().unwrap_or_default();
        let mut sections = vec![own.to_owned()];
        for base in self.config.lines(own, "base").unwrap_or_default() {
            sections.extend([base.clone(), format!("testenv:{base}")]);
        }
        sections.push("testenv".into());
        self.applying(
            sections
                .iter()
                .find_map(|section| self.config.lines(section, key))
                .unwrap_or_default(),
        )
    }

    fn applying(&self, lines: &[String]) -> String {
        lines
            .iter()
            .filter_map(|line| line_for(self.name, line))
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn substitute(&self, mut text: &str) -> Option<String> {
        let mut result = String::new();
        while let Some((before, inside, after)) = first_braces(text) {
            self.substitutions.set(self.substitutions.get() + 1);
            if self.substitutions.get() > MAX_SUBSTITUTIONS {
                return None;
            }
            result += before;
            result += &self.value_of(inside)?;
            text = after;
        }
        Some(result + text)
    }

    fn value_of(&self, reference: &str) -> Option<String> {
        if let Some((section, key)) = reference
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
        {
            return self.substitute(&self.applying(self.config.lines(section, key)?));
        }
        let (name, rest) = reference.split_once(':').unwrap_or((reference, ""));
        let (first, second) = rest.split_once(':').unwrap_or((rest, ""));
        Some(match name.replace('_', "").as_str() {
            "posargs" if self.posargs.is_empty() => self.substitute(rest)?,
            "posargs" => self.posargs.into(),
            "env" => self.variable(first, second)?,
            "tty" => self.substitute(second)?,
            "toxinidir" | "toxroot" => ROOT.into(),
            "envname" => self.name.into(),
            "envpython" => "python".into(),
            "/" => "/".into(),
            "" if reference == ":" => ":".into(),
            name if SCRATCH_NAMES.contains(&name) => SCRATCH.into(),
            name if !name.is_empty() && name.chars().all(|it| it.is_ascii_lowercase()) => {
                return None;
            }
            _ => format!("{{{reference}}}"),
        })
    }

    fn variable(&self, name: &str, default: &str) -> Option<String> {
        if ["PATH", "HOME"].contains(&name) {
            return Some(format!("{FOR_SHELL}${name}{FOR_SHELL}"));
        }
        let settings = self.written("setenv");
        let mut assignments = settings.lines().filter_map(|line| line.split_once('='));
        let value = assignments
            .find(|(key, _)| key.trim() == name)
            .map(|(_, value)| value.trim());
        // In its own value, a variable means the one from outside.
        self.substitute(
            value
                .filter(|value| !value.contains(&format!("{{env:{name}")))
                .unwrap_or(default),
        )
    }
}

/// The text before, in and after the first outermost pair.
fn first_braces(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('{')?;
    let mut depth = 1;
    let end = rest.find(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    })?;
    Some((before, &rest[..end], &rest[end + 1..]))
}

/// A substituted value as one shell word. `way_to_root` leads from the step's folder to the project's.
pub(super) fn shell_word(value: &str, way_to_root: &str) -> String {
    let value = value.replace(ROOT, way_to_root);
    if !value.contains(FOR_SHELL) {
        return quote(&value);
    }
    let pieces = value
        .split(FOR_SHELL)
        .enumerate()
        .filter(|(_, piece)| !piece.is_empty());
    pieces
        .map(|(index, piece)| {
            if index % 2 == 0 {
                quote(piece)
            } else {
                format!("\"{piece}\"")
            }
        })
        .collect()
}

/// For a variable, which must still be right in a process that has moved elsewhere.
pub(super) fn absolute(way_to_root: &str) -> String {
    format!("{FOR_SHELL}$PWD{FOR_SHELL}/{way_to_root}")
        .trim_end_matches("/.")
        .into()
}
