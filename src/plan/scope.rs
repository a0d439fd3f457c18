//! A command, and all that it inherits from the lines and tasks that led to it.

use std::cell::Cell;
use std::rc::Rc;

use super::words::{Word, is_variable_name, quote, values, words_of};
use super::{FileFilter, Origin, Requirement, Step};
use crate::lang::Language;
use crate::tools::{Framework, Tool, recognise};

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
    pub origin: String,
    /// The scripts and targets that are running, outermost first.
    pub tasks: Vec<Task>,
    /// The task belongs in an environment of tox's, nox's or hatch's making, so its tools may be missing here.
    pub in_managed_environment: bool,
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
        Self { folder: folder.into(), origin: origin.into(), ..Self::default() }
    }

    pub fn for_language(self, language: Language) -> Self {
        Self { language: Some(language), ..self }
    }

    pub fn searching(&self) -> Self {
        Self { purpose: Purpose::Search, calls: Rc::default(), ..self.clone() }
    }

    pub fn is_searching(&self) -> bool {
        self.purpose == Purpose::Search
    }

    /// The scope inside a task, which `noun` describes. `None` if that task is calling itself.
    pub fn enter(&self, file: &str, noun: &str, name: &str) -> Option<Self> {
        let task = Task { file: file.into(), name: name.into() };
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

    /// Variables are evaluated in each step's own folder, so such a one cannot be carried to another.
    pub fn has_variables_tied_to_folder(&self) -> bool {
        let signs = ["$PWD", "${PWD", "$(", "`"];
        self.variables.iter().any(|variable| signs.iter().any(|sign| variable.contains(sign)))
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
        Self { text: text.trim().into(), words: words_of(text).unwrap_or_default(), scope, files: None }
    }

    /// The values of its words, for matching against slice patterns.
    pub fn arguments(&self) -> Vec<&str> {
        self.words.iter().map(|word| word.value.as_str()).collect()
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
            language: tool.map(language_of).or(self.scope.language),
            origin: Origin { description: self.scope.origin.clone(), requirement: Requirement::Required },
            files: self.files.clone(),
            ..Step::default()
        }
    }
}

fn language_of(tool: Tool) -> Language {
    use Framework::*;
    match tool {
        Tool::Checker(checker) => checker.language,
        Tool::Framework(Pytest | Unittest | Django) => Language::Python,
        Tool::Framework(Jest | Vitest | Mocha | NodeTest | Ava | Tape) => Language::JavaScript,
        Tool::Framework(CargoTest | Nextest) => Language::Rust,
        Tool::Framework(GoTest) => Language::Go,
    }
}
