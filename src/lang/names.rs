//! What a name in a file stands for, seen through imports and aliases.
//!
//! Qualified names are joined with `.` in every language: `os.system`, `child_process.exec`,
//! `std.fs.remove_file`, `os/exec.Command`, `java.sql.Statement.execute`. A call in a chain leaves `()`, as
//! in `Runtime.getRuntime().exec`. Scopes are ignored, so a name may have several meanings.

use std::collections::{HashMap, HashSet};

use super::imports::{self, Import};
use super::{Language, Node, Source, named_children, string_value};

/// Starts the name of a function or class that the file defines, so that its own `eval` is not the built-in.
const OWN: &str = "<own>";
/// Stands for a receiver that has no name, such as a literal.
const UNNAMED: &str = "<value>";
const MAX_MEANINGS: usize = 12;
const MAX_CHAIN: usize = 24;

#[derive(Debug, Default)]
pub(crate) struct Names {
    pub imports: Vec<Import>,
    imported: HashMap<String, Vec<String>>,
    assigned: HashMap<String, Vec<String>>,
    wildcards: Vec<String>,
    own: HashSet<String>,
}

impl Names {
    pub fn of(source: &Source) -> Self {
        let mut names = Self::default();
        for node in source.nodes() {
            for import in imports::at(source, node) {
                match import.local.as_str() {
                    "*" => names.wildcards.push(import.target.clone()),
                    local => remember(names.imported.entry(local.into()).or_default(), import.bound_to()),
                }
                names.imports.push(import);
            }
            names.note_binding(source, node);
        }
        names
    }

    /// Everything that an expression such as `run` or `cp.exec` may stand for; never empty.
    pub fn resolve(&self, source: &Source, node: Node<'_>) -> Vec<String> {
        self.follow(source, node, 0)
    }

    pub(super) fn member(&self, source: &Source, object: Node<'_>, member: &str) -> Vec<String> {
        self.extend(source, Some(object), &format!(".{member}"), 0)
    }

    pub(super) fn meanings(&self, name: &str) -> Vec<String> {
        let mut meanings = match self.imported.get(name) {
            Some(targets) => targets.clone(),
            None if self.own.contains(name) => vec![format!("{OWN}.{name}")],
            None => {
                let through_wildcards = self.wildcards.iter().map(|module| format!("{module}.{name}"));
                std::iter::once(name.to_owned()).chain(through_wildcards).collect()
            }
        };
        meanings.extend(self.assigned.get(name).into_iter().flatten().cloned());
        meanings
    }

    fn note_binding(&mut self, source: &Source, node: Node<'_>) {
        let field = |name| node.child_by_field_name(name);
        let (name, value) = match node.kind() {
            "function_definition"
            | "class_definition"
            | "function_declaration"
            | "class_declaration"
            | "function_item" => {
                let top_level = |parent: Node<'_>| {
                    parent.parent().is_none()
                        || matches!(parent.kind(), "decorated_definition" | "export_statement")
                            && parent.parent().is_some_and(|above| above.parent().is_none())
                };
                if node.parent().is_some_and(top_level) {
                    self.own.extend(source.field(node, "name").map(String::from));
                }
                return;
            }
            // In Java a variable stands for its declared type.
            "local_variable_declaration" | "field_declaration" if source.language == Language::Java => {
                (field("declarator").and_then(|it| it.child_by_field_name("name")), field("type"))
            }
            "formal_parameter" | "resource" => (field("name"), field("type")),
            "assignment" | "assignment_expression" => (field("left"), field("right")),
            "variable_declarator" => (field("name"), field("value")),
            "let_declaration" => (field("pattern"), field("value")),
            "short_var_declaration" => {
                let first = |side| field(side).and_then(|list: Node<'_>| list.named_child(0));
                (first("left"), first("right"))
            }
            "as_pattern" => (field("alias").and_then(|alias| alias.named_child(0)), node.named_child(0)),
            _ => return,
        };
        let (Some(name), Some(value)) = (name, value) else { return };
        let locals = match name.kind() {
            "identifier" => vec![(source.text_of(name), None)],
            "object_pattern" => imports::destructured(source, name).map(|(l, key)| (l, Some(key))).collect(),
            _ => return,
        };
        let meanings = self.resolve(source, value);
        for (local, key) in locals {
            for meaning in meanings.iter().filter(|it| !it.starts_with(UNNAMED) && it.len() < 200) {
                let meaning = key.map_or_else(|| meaning.clone(), |key| format!("{meaning}.{key}"));
                remember(self.assigned.entry(local.into()).or_default(), meaning);
            }
        }
    }

    fn follow(&self, source: &Source, node: Node<'_>, depth: usize) -> Vec<String> {
        if depth > MAX_CHAIN {
            return vec![UNNAMED.into()];
        }
        let field = |name| node.child_by_field_name(name);
        let member = |object, name| {
            let suffix = format!(".{}", source.field(node, name).unwrap_or_default());
            self.extend(source, field(object), &suffix, depth)
        };
        let within = |inner| self.extend(source, inner, "", depth);
        let mut meanings = match node.kind() {
            "identifier" | "type_identifier" | "package_identifier" | "this" | "self" | "super" | "crate" => {
                self.meanings(source.text_of(node))
            }
            "attribute" => member("object", "attribute"),
            "member_expression" => member("object", "property"),
            "field_expression" => member("value", "field"),
            "selector_expression" => member("operand", "field"),
            "qualified_type" => member("package", "name"),
            "field_access" => member("object", "field"),
            "scoped_identifier" | "scoped_type_identifier" => match named_children(node)[..] {
                [path, name] => self.extend(source, Some(path), &format!(".{}", source.text_of(name)), depth),
                _ => vec![source.text_of(node).trim_start_matches(':').into()],
            },
            "subscript_expression" => match field("index").and_then(|index| string_value(source, index)) {
                Some(key) => self.extend(source, field("object"), &format!(".{key}"), depth),
                None => vec![UNNAMED.into()],
            },
            "parenthesized_expression" | "sequence_expression" => within(named_children(node).pop()),
            "await"
            | "await_expression"
            | "try_expression"
            | "non_null_expression"
            | "as_expression"
            | "generic_function"
            | "generic_type" => within(node.named_child(0)),
            "call" | "call_expression" => self.result_of(source, node, depth),
            "new_expression" => self.extend(source, field("constructor"), "()", depth),
            "object_creation_expression" => within(field("type")),
            "method_invocation" => {
                let name = source.field(node, "name").unwrap_or_default();
                match field("object") {
                    None => self.meanings(name).into_iter().map(|meaning| meaning + "()").collect(),
                    object => self.extend(source, object, &format!(".{name}()"), depth),
                }
            }
            _ => vec![UNNAMED.into()],
        };
        for meaning in &mut meanings {
            let global = ["builtins.", "__builtins__.", "globalThis.", "window.", "global.", "java.lang."];
            if let Some(bare) = global.iter().find_map(|prefix| meaning.strip_prefix(prefix)) {
                *meaning = bare.to_owned();
            }
        }
        meanings.truncate(MAX_MEANINGS);
        meanings
    }

    fn extend(&self, source: &Source, node: Option<Node<'_>>, suffix: &str, depth: usize) -> Vec<String> {
        let stems = node.map_or_else(|| vec![UNNAMED.into()], |node| self.follow(source, node, depth + 1));
        stems.into_iter().map(|stem| stem + suffix).collect()
    }

    /// A call's result: a module for `require("x")` and its kin, an attribute for `getattr(x, "y")`.
    fn result_of(&self, source: &Source, call: Node<'_>, depth: usize) -> Vec<String> {
        let function = call.child_by_field_name("function");
        let written = function.map_or("", |function| source.text_of(function));
        let literal = |index: usize| {
            string_value(source, *named_children(call.child_by_field_name("arguments")?).get(index)?)
        };
        if matches!(
            written,
            "require" | "import" | "__import__" | "importlib.import_module" | "import_module"
        ) && let Some(module) = literal(0)
        {
            return vec![module.trim_start_matches("node:").into()];
        }
        if written == "getattr"
            && let Some(attribute) = literal(1)
        {
            let object = call.child_by_field_name("arguments").and_then(|list| list.named_child(0));
            return self.extend(source, object, &format!(".{attribute}"), depth);
        }
        self.extend(source, function, "()", depth)
    }
}

fn remember(meanings: &mut Vec<String>, meaning: String) {
    if meanings.len() < MAX_MEANINGS && !meanings.contains(&meaning) {
        meanings.push(meaning);
    }
}
