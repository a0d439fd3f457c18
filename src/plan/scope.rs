//! A command, and all that it inherits from the lines and tasks that led to it.

use std::cell::Cell;
use std::rc::Rc;

use super::tree::Tree;
use super::words::{Word, is_variable_name, joined, quote, values, variables_read_by, words_of};
use super::{FileFilter, Origin, Requirement, Step};
use crate::git::path::file_name;
use crate::lang::Language;
use crate::tools::{Tool, recognise};

const MAX_DEPTH: usize = 16;
const MAX_CALLS: usize = 5000;

/// Why a line is read, which decides what happens to the parts that are not understood.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Purpose {
    /// All of it will run. Its commands must fail exactly when the line does, or it stays whole.
    #[default]
    Run,
    /// Known commands will be picked out of it, so as many as possible should come to light.
    Search,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Scope {
    pub purpose: Purpose,
    pub folder: String,
    /// Shell words, `NAME=VALUE`.
    pub variables: Vec<String>,
    pub launcher: Option<String>,
    pub language: Option<Language>,
    /// Of the tool, where the place that names it pins one.
    pub version: Option<String>,
    pub origin: String,
    /// The scripts and targets that are running, outermost first.
    pub tasks: Vec<Task>,
    /// The task belongs in an environment of tox's, nox's or hatch's making, so its tools may be missing here.
    pub in_managed_environment: bool,
    /// How many lines have called one another to get here.
    pub depth: usize,
    /// How many calls have been followed. All scopes that come from one line share it.
    pub calls: Rc<Cell<usize>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Task {
    pub file: String,
    pub name: String,
}

impl Scope {
    pub fn new(folder: &str, origin: impl Into<String>) -> Self {
        Self {
            folder: folder.into(),
            origin: origin.into(),
            ..Self::default()
        }
    }

    pub fn for_language(self, language: Language) -> Self {
        Self {
            language: Some(language),
            ..self
        }
    }

    pub fn searching(&self) -> Self {
        Self {
            purpose: Purpose::Search,
            calls: Rc::default(),
            ..self.clone()
        }
    }

    pub fn is_searching(&self) -> bool {
        self.purpose == Purpose::Search
    }

    /// Counts one more call, and tells whether that is within the limits.
    pub fn may_follow_call(&self, tree: &Tree) -> bool {
        self.calls.set(self.calls.get() + 1);
        let is_within_limits =
            self.depth.max(self.tasks.len()) < MAX_DEPTH && self.calls.get() <= MAX_CALLS;
        if !is_within_limits {
            tree.note(format!(
                "Scripts are followed {MAX_DEPTH} deep and for {MAX_CALLS} commands; the rest are taken as written."
            ));
        }
        is_within_limits
    }

    /// The scope inside a task, which `noun` describes. `None` if that task is calling itself.
    pub fn enter(&self, file: &str, noun: &str, name: &str) -> Option<Self> {
        let task = Task {
            file: file.into(),
            name: name.into(),
        };
        if self.tasks.contains(&task) {
            return None;
        }
        let mut inner = self.clone();
        // A check is a step because CI calls it, so that is what its origin names.
        if !self.is_searching() {
            inner.origin = format!("{file}, {noun} `{name}`");
        }
        inner.tasks.push(task);
        Some(inner)
    }

    /// Sets a variable to a literal value. A name that a shell cannot export is left out.
    pub fn set(&mut self, name: &str, value: &str) {
        if is_variable_name(name) {
            self.variables.push(format!("{name}={}", quote(value)));
        }
    }

    /// Whether `text` reads only variables that are set here, and runs no command.
    pub fn defines_all_in(&self, text: &str) -> bool {
        let is_set = |name: &str| ["PWD", "HOME", "PATH"].contains(&name) || self.defines(name);
        !text.contains('`') && !text.contains("<(") && variables_read_by(text).all(is_set)
    }

    /// The value that a variable was last given, if no shell is needed to know it.
    pub fn literal(&self, name: &str) -> Option<String> {
        let written = self
            .variables
            .iter()
            .rev()
            .find_map(|it| it.strip_prefix(name)?.strip_prefix('='))?;
        shlex::split(written)
            .filter(|_| !written.contains(['$', '`']))?
            .pop()
    }

    pub fn defines(&self, name: &str) -> bool {
        self.variables
            .iter()
            .any(|variable| variable.split('=').next() == Some(name))
    }

    /// Variables are evaluated in each step's own folder, so such a one cannot be carried to another.
    pub fn has_variables_tied_to_folder(&self) -> bool {
        let signs = ["$PWD", "${PWD", "$(", "`"];
        self.variables
            .iter()
            .any(|variable| signs.iter().any(|sign| variable.contains(sign)))
    }
}

#[derive(Debug, Clone)]
pub(super) struct Command {
    pub text: String,
    /// Empty unless it is a simple command.
    pub words: Vec<Word>,
    pub scope: Scope,
    pub files: Option<FileFilter>,
}

impl Command {
    pub fn new(text: &str, scope: Scope) -> Self {
        Self {
            text: text.trim().into(),
            words: words_of(text).unwrap_or_default(),
            scope,
            files: None,
        }
    }

    /// A line whose exit code its runner ignores.
    pub fn tolerated(line: &str, scope: Scope) -> Self {
        let text = match words_of(line) {
            Some(words) => joined(&words),
            None => format!("sh -c {}", quote(line)),
        };
        Self::new(&format!("{text} || true"), scope)
    }

    /// The values of its words, for matching against slice patterns.
    pub fn arguments(&self) -> Vec<&str> {
        self.words.iter().map(|word| word.value.as_str()).collect()
    }

    /// The words after `program` or `python -m program`, if that is what it starts.
    pub fn after_python_program(&self, program: &str) -> Option<&[Word]> {
        let position = match self.arguments()[..] {
            [python, "-m" | "-Im", ..] if file_name(python).starts_with("python") => 2,
            _ => 0,
        };
        let (first, rest) = self.words.get(position..)?.split_first()?;
        (file_name(&first.value) == program).then_some(rest)
    }

    /// Whether it means the same without the rest of its script, and starts nothing but its own program.
    pub fn stands_alone(&self) -> bool {
        let is_known = |word: &Word| word.is_literal() || self.scope.defines_all_in(&word.written);
        !self.words.is_empty() && self.words.iter().all(is_known)
    }

    /// A required step, whose kind is `Other` unless it starts a known tool.
    pub fn to_step(&self) -> Step {
        let recognised = recognise(&values(&self.words));
        let tool = recognised.as_ref().map(|known| known.tool);
        Step {
            kind: recognised.map(|known| known.kind).unwrap_or_default(),
            command: self.text.clone(),
            folder: self.scope.folder.clone(),
            variables: self.scope.variables.clone(),
            launcher: self.scope.launcher.clone(),
            tool,
            version: self.scope.version.clone(),
            language: tool.map(Tool::language).or(self.scope.language),
            origin: Origin {
                description: self.scope.origin.clone(),
                requirement: Requirement::Required,
            },
            files: self.files.clone(),
            ..Step::default()
        }
    }
}
