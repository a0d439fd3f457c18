//! As much of a Makefile as can be known without running anything: its variables and its explicit rules.

use std::collections::BTreeMap;

use super::variables::Variables;
use crate::plan::tree::{Tree, resolve};

const MAX_INCLUDES: usize = 32;
const CONDITIONALS: [&str; 4] = ["ifeq", "ifneq", "ifdef", "ifndef"];
/// These change how every recipe runs.
const MODES: [&str; 5] = [
    ".ONESHELL",
    ".EXPORT_ALL_VARIABLES",
    ".IGNORE",
    ".SECONDEXPANSION",
    ".RECIPEPREFIX",
];

#[derive(Default)]
pub(super) struct Makefile {
    pub variables: Variables,
    pub rules: BTreeMap<String, Rule>,
    pub default_goal: Option<String>,
    /// It has something that may change any recipe, and that only make can work out.
    pub is_obscure: bool,
    includes: usize,
}

#[derive(Default)]
pub(super) struct Rule {
    pub prerequisites: Vec<String>,
    /// Not yet expanded.
    pub recipe: Vec<String>,
    /// It depends on a conditional, on a function, or on variables of its own.
    pub is_obscure: bool,
}

/// Where the reader is in one file.
#[derive(Default)]
struct Position {
    /// Those of the rule whose recipe may follow.
    targets: Vec<String>,
    open_conditionals: usize,
    in_define: bool,
}

impl Makefile {
    pub fn read(tree: &Tree, folder: &str, file: &str, variables: Variables) -> Option<Self> {
        let mut makefile = Self {
            variables,
            ..Self::default()
        };
        makefile.read_text(tree, folder, &tree.text("", file)?);
        let has_own_shell =
            makefile.variables.expand("$(SHELL)$(.SHELLFLAGS)", "").text != "/bin/sh";
        makefile.is_obscure |=
            has_own_shell || MODES.iter().any(|mode| makefile.rules.contains_key(*mode));
        Some(makefile)
    }

    pub fn is_phony(&self, target: &str) -> bool {
        self.rules
            .get(".PHONY")
            .is_some_and(|rule| rule.prerequisites.iter().any(|name| name == target))
    }

    fn read_text(&mut self, tree: &Tree, folder: &str, text: &str) {
        let mut position = Position::default();
        for line in logical_lines(text) {
            if position.in_define {
                position.in_define = line.trim() != "endef";
            } else if let Some(command) = line
                .strip_prefix('\t')
                .filter(|_| !position.targets.is_empty())
            {
                self.add_to_recipe(command, &position);
            } else {
                let line = line.replace("\\\n", " ");
                self.read_line(tree, folder, without_comment(&line).trim(), &mut position);
            }
        }
    }

    fn read_line(&mut self, tree: &Tree, folder: &str, line: &str, position: &mut Position) {
        let (keyword, rest) = line.split_once([' ', '\t', '(']).unwrap_or((line, ""));
        let is_certain = position.open_conditionals == 0;
        match keyword {
            "" | "else" => {}
            _ if CONDITIONALS.contains(&keyword) => position.open_conditionals += 1,
            "endif" => position.open_conditionals = position.open_conditionals.saturating_sub(1),
            "define" => {
                position.in_define = true;
                self.variables
                    .forget(rest.split_whitespace().next().unwrap_or_default());
            }
            "include" | "-include" | "sinclude" => {
                self.is_obscure |= !is_certain;
                self.include(tree, folder, rest);
            }
            "export" => {
                self.is_obscure |= !is_certain || rest.is_empty();
                let assigned = self.variables.assign(rest, is_certain);
                let names = assigned.as_deref().unwrap_or(rest);
                self.variables
                    .exported
                    .extend(names.split_whitespace().map(String::from));
            }
            _ if self.variables.assign(line, is_certain).is_some() => position.targets.clear(),
            _ => self.is_obscure |= self.read_rule(line, position).is_none(),
        }
    }

    fn include(&mut self, tree: &Tree, folder: &str, names: &str) {
        for name in self.variables.expand(names, "").text.split_whitespace() {
            self.includes += 1;
            let file = resolve(folder, name).filter(|_| self.includes <= MAX_INCLUDES);
            match file.and_then(|file| tree.text("", &file)) {
                Some(text) => self.read_text(tree, folder, &text),
                None => self.is_obscure = true,
            }
        }
    }

    fn read_rule(&mut self, line: &str, position: &mut Position) -> Option<()> {
        position.targets.clear();
        let (head, command) = line
            .split_once(';')
            .map_or((line, None), |(head, rest)| (head, Some(rest)));
        let head = self.variables.expand(head, "");
        let (targets, prerequisites) = head.text.split_once(':')?;
        let has_own_variables = prerequisites.contains('=');
        let prerequisites = prerequisites
            .split([' ', '\t', '|', ':'])
            .filter(|name| !name.is_empty());
        for target in targets.split_whitespace() {
            let rule = self.rules.entry(target.into()).or_default();
            rule.is_obscure |=
                !head.is_exact || has_own_variables || position.open_conditionals > 0;
            rule.prerequisites.extend(
                prerequisites
                    .clone()
                    .filter(|_| !has_own_variables)
                    .map(String::from),
            );
            if !target.starts_with('.') && !target.contains('%') {
                self.default_goal.get_or_insert(target.into());
            }
            position.targets.push(target.into());
        }
        if let Some(command) = command {
            self.add_to_recipe(command, position);
        }
        Some(())
    }

    fn add_to_recipe(&mut self, command: &str, position: &Position) {
        for target in &position.targets {
            let rule = self.rules.entry(target.clone()).or_default();
            rule.recipe.push(command.replace("\\\n\t", "\\\n"));
            rule.is_obscure |= position.open_conditionals > 0;
        }
    }
}

/// Lines that end in a backslash are kept together with the next.
fn logical_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        match lines.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => *last += &format!("\n{line}"),
            None => lines.push(line.into()),
        }
    }
    lines
}

fn without_comment(line: &str) -> &str {
    let start = line
        .match_indices('#')
        .map(|(index, _)| index)
        .find(|index| !line[..*index].ends_with('\\'));
    &line[..start.unwrap_or(line.len())]
}
