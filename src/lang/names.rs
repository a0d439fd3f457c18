//! What a name in a file stands for, seen through imports and aliases.
//!
//! Qualified names are joined with `.` in every language: `os.system`, `child_process.exec`,
//! `std.fs.remove_file`, `os/exec.Command`, `java.sql.Statement.execute`. A call in a chain leaves `()`, as
//! in `Runtime.getRuntime().exec`. Scopes are ignored, so a name may have several meanings.

use std::collections::{HashMap, HashSet};

use super::spec::kinds::KINDS;
use super::{Node, Source, line_of, named_children, string_value};

/// Starts the name of a function or class that the file defines, so that its own `eval` is not the built-in.
const OWN: &str = "<own>";
/// Stands for a receiver that has no name, such as a literal.
const UNNAMED: &str = "<value>";
const MAX_MEANINGS: usize = 12;
const MAX_CHAIN: usize = 24;
const MAX_MEANING_BYTES: usize = 200;
/// What may be written before a built-in name.
#[rustfmt::skip]
const GLOBAL_PREFIXES: &[&str] = &[
    "builtins.", "__builtins__.", "globalThis.", "window.", "global.", "java.lang.",
];

/// One name that a file imports.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Import {
    /// What the file calls it; `*` for a wildcard.
    pub local: String,
    /// Its qualified name. Relative modules stay as written: `..pricing.shipping`, `./pricing.js.shipping`.
    pub target: String,
    /// The last part of `target`, where the statement picks a name out of a module.
    pub member: Option<String>,
    pub line: usize,
    /// `import a.b` may bind `a`, not `a.b`.
    binds_root: bool,
}

impl Import {
    fn bound_to(&self) -> String {
        if self.binds_root {
            self.local.clone()
        } else {
            self.target.clone()
        }
    }

    pub(super) fn module(local: &str, target: &str, node: Node<'_>) -> Self {
        Self {
            local: local.into(),
            target: target.into(),
            member: None,
            line: line_of(node),
            binds_root: false,
        }
    }

    /// An import of `a.b` that is used as `a.b`.
    pub(super) fn through_root(target: &str, node: Node<'_>) -> Self {
        let root = target.split('.').next().unwrap_or(target);
        Self {
            binds_root: true,
            ..Self::module(root, target, node)
        }
    }

    pub(super) fn member(local: &str, module: &str, member: &str, node: Node<'_>) -> Self {
        let joint = if module.is_empty() || module.ends_with('.') && !module.contains('/') {
            ""
        } else {
            "."
        };
        Self {
            member: Some(member.into()),
            ..Self::module(local, &format!("{module}{joint}{member}"), node)
        }
    }
}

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
        let (mut names, bindings) = (Self::default(), source.language.spec().bindings);
        for node in source.nodes() {
            for import in bindings.imports(source, node).into_iter().flatten() {
                match import.local.as_str() {
                    "*" => names.wildcards.push(import.target.clone()),
                    local => remember(
                        names.imported.entry(local.into()).or_default(),
                        import.bound_to(),
                    ),
                }
                names.imports.push(import);
            }
            if KINDS.definitions.contains(&node.kind()) && is_top_level(node) {
                names
                    .own
                    .extend(source.field(node, "name").map(String::from));
            } else if let Some((target, value)) = bindings.binding(node) {
                names.bind(source, target, value);
            }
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
                let through_wildcards = self
                    .wildcards
                    .iter()
                    .map(|module| format!("{module}.{name}"));
                std::iter::once(name.to_owned())
                    .chain(through_wildcards)
                    .collect()
            }
        };
        meanings.extend(self.assigned.get(name).into_iter().flatten().cloned());
        meanings
    }

    fn bind<'a>(&mut self, source: &'a Source, target: Node<'a>, value: Node<'a>) {
        let locals: Vec<_> = if target.kind() == "identifier" {
            vec![(source.text_of(target), None)]
        } else {
            let entries = source.language.spec().bindings.destructured(source, target);
            entries
                .into_iter()
                .map(|(local, key)| (local, Some(key)))
                .collect()
        };
        if locals.is_empty() {
            return;
        }
        let meanings = self.resolve(source, value);
        for (local, key) in locals {
            for meaning in meanings
                .iter()
                .filter(|it| !it.starts_with(UNNAMED) && it.len() < MAX_MEANING_BYTES)
            {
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

        let within = |inner| self.extend(source, inner, "", depth);
        let mut meanings = match node.kind() {
            kind if KINDS.names.contains(&kind) => self.meanings(source.text_of(node)),
            kind if let Some(member) = KINDS.members.iter().find(|it| it.kind == kind) => {
                let suffix = format!(".{}", source.field(node, member.name).unwrap_or_default());
                self.extend(source, field(member.object), &suffix, depth)
            }
            "scoped_identifier" | "scoped_type_identifier" => match named_children(node)[..] {
                [path, name] => self.extend(
                    source,
                    Some(path),
                    &format!(".{}", source.text_of(name)),
                    depth,
                ),
                _ => vec![source.text_of(node).trim_start_matches(':').into()],
            },
            "subscript_expression" => {
                match field("index").and_then(|index| string_value(source, index)) {
                    Some(key) => self.extend(source, field("object"), &format!(".{key}"), depth),
                    None => vec![UNNAMED.into()],
                }
            }
            "parenthesized_expression" | "sequence_expression" => {
                within(named_children(node).pop())
            }
            kind if KINDS.transparent.contains(&kind) => within(node.named_child(0)),
            "call" | "call_expression" => self.result_of(source, node, depth),
            "new_expression" => self.extend(source, field("constructor"), "()", depth),
            "object_creation_expression" => within(field("type")),
            "method_invocation" => {
                let name = source.field(node, "name").unwrap_or_default();
                match field("object") {
                    None => self
                        .meanings(name)
                        .into_iter()
                        .map(|meaning| meaning + "()")
                        .collect(),
                    object => self.extend(source, object, &format!(".{name}()"), depth),
                }
            }
            _ => vec![UNNAMED.into()],
        };
        for meaning in &mut meanings {
            if let Some(bare) = GLOBAL_PREFIXES
                .iter()
                .find_map(|prefix| meaning.strip_prefix(prefix))
            {
                *meaning = bare.to_owned();
            }
        }
        meanings.truncate(MAX_MEANINGS);
        meanings
    }

    fn extend(
        &self,
        source: &Source,
        node: Option<Node<'_>>,
        suffix: &str,
        depth: usize,
    ) -> Vec<String> {
        let stems = node.map_or_else(
            || vec![UNNAMED.into()],
            |node| self.follow(source, node, depth + 1),
        );
        stems.into_iter().map(|stem| stem + suffix).collect()
    }

    /// A call's result: a module for `require("x")` and its kin, an attribute for `getattr(x, "y")`.
    fn result_of(&self, source: &Source, call: Node<'_>, depth: usize) -> Vec<String> {
        let function = call.child_by_field_name("function");
        let written = function.map_or("", |function| source.text_of(function));
        let literal = |index: usize| {
            string_value(
                source,
                *named_children(call.child_by_field_name("arguments")?).get(index)?,
            )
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
            let object = call
                .child_by_field_name("arguments")
                .and_then(|list| list.named_child(0));
            return self.extend(source, object, &format!(".{attribute}"), depth);
        }
        self.extend(source, function, "()", depth)
    }
}

fn is_top_level(definition: Node<'_>) -> bool {
    let is_root = |node: Node<'_>| node.parent().is_none();
    definition.parent().is_some_and(|parent| {
        is_root(parent)
            || matches!(parent.kind(), "decorated_definition" | "export_statement")
                && parent.parent().is_some_and(is_root)
    })
}

fn remember(meanings: &mut Vec<String>, meaning: String) {
    if meanings.len() < MAX_MEANINGS && !meanings.contains(&meaning) {
        meanings.push(meaning);
    }
}
