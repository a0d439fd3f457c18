//! Digests of the parts of a file, which tell an edit inside functions from one that acts as the file loads.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::digest;
use crate::lang::{Language, Node, Source, descendants, named_children};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    /// All that can be observed without calling a function: signatures and docstrings too.
    frame: String,
    /// The bodies of the outermost functions and methods. Namesakes share an entry.
    bodies: BTreeMap<String, String>,
    /// What the file defines or imports, but for its tests.
    definitions: BTreeSet<String>,
    /// The statements that do more than that.
    effects: Vec<String>,
}

impl Fingerprint {
    /// `None` for another language, and for code that does not parse.
    pub fn of(path: &str, text: &str) -> Option<Self> {
        let source = path
            .ends_with(".py")
            .then(|| Source::parse(Language::Python, text))?;
        if source.root().has_error() {
            return None;
        }
        let mut fingerprint = Self::default();
        fingerprint.add_functions(&source);
        fingerprint.add_items(&source, source.root(), "");
        let imports = source.names().imports.iter();
        let imports = imports.map(|it| digest::of([&it.local, &it.target]));
        fingerprint.definitions.extend(imports);
        Some(fingerprint)
    }

    pub fn has_same_frame(&self, other: &Self) -> bool {
        self.frame == other.frame
    }

    /// The names of the functions that differ, or that only one side has.
    pub fn edited_functions<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let names = self.bodies.keys().chain(other.bodies.keys());
        names
            .filter(|name| self.bodies.get(*name) != other.bodies.get(*name))
            .map(String::as_str)
            .collect()
    }

    /// For a file of tests: whether what both sides offer to other files, and do as they load, is the same.
    pub fn differs_only_for_itself(&self, other: &Self) -> bool {
        let (these, those) = (&self.definitions, &other.definitions);
        self.effects == other.effects && (these.is_subset(those) || those.is_subset(these))
    }

    fn add_functions(&mut self, source: &Source) {
        let (mut frame, mut end) = (Vec::new(), 0);
        for function in source.nodes() {
            if function.kind() != "function_definition" || function.start_byte() < end {
                continue;
            }
            let Some(body) = function.child_by_field_name("body") else {
                continue;
            };
            let docstring = body.named_child(0).filter(|first| is_a_string(*first));
            let start = docstring.map_or(body.start_byte(), |it| it.end_byte());
            // Calling a generator runs none of its body.
            let is_generator = descendants(body).any(|it| it.kind() == "yield");
            frame.push(&source.text[end..start]);
            frame.push(if is_generator { "yield" } else { "" });
            end = body.end_byte();
            let name = source.field(function, "name").unwrap_or_default();
            let namesakes = self.bodies.entry(name.into()).or_default();
            *namesakes = digest::of([namesakes.as_str(), &source.text[start..end]]);
        }
        frame.push(&source.text[end..]);
        self.frame = digest::of(frame);
    }

    fn add_items(&mut self, source: &Source, block: Node<'_>, owner: &str) {
        for item in named_children(block) {
            let definition = item.child_by_field_name("definition").unwrap_or(item);
            let name = source.field(definition, "name").unwrap_or_default();
            let whole = || digest::of([owner, source.text_of(item)]);
            match (definition.kind(), definition.child_by_field_name("body")) {
                ("comment" | "import_statement" | "import_from_statement", _) => {}
                ("function_definition", _) if name.starts_with("test") => {}
                ("class_definition", Some(body)) => {
                    let header = source.text[item.start_byte()..body.start_byte()].trim_end();
                    self.definitions.insert(digest::of([owner, header]));
                    self.add_items(source, body, name);
                }
                (kind, _) if kind == "function_definition" || only_names_a_value(item) => {
                    self.definitions.insert(whole());
                }
                _ => self.effects.push(whole()),
            }
        }
    }
}

/// The grammar wraps an expression in a statement only in some of its versions.
fn expression_of(statement: Node<'_>) -> Node<'_> {
    match statement.kind() {
        "expression_statement" => statement.named_child(0).unwrap_or(statement),
        _ => statement,
    }
}

fn is_a_string(statement: Node<'_>) -> bool {
    let mut expression = expression_of(statement);
    if expression.kind() == "parenthesized_expression" {
        expression = expression.named_child(0).unwrap_or(expression);
    }
    matches!(expression.kind(), "string" | "concatenated_string")
}

fn only_names_a_value(statement: Node<'_>) -> bool {
    let expression = expression_of(statement);
    let target = expression.child_by_field_name("left");
    let is_plain =
        expression.kind() == "assignment" && target.is_some_and(|it| it.kind() == "identifier");
    (is_plain || is_a_string(statement) || statement.kind() == "future_import_statement")
        && !descendants(statement).any(|it| it.kind() == "call")
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "RATE = 2\n\nclass Cart:\n    def total(self, tip=0):\n        \"\"\"Adds.\"\"\"\n        return 1\n";

    fn of(code: &str) -> Fingerprint {
        Fingerprint::of("a.py", code).unwrap()
    }

    #[test]
    fn only_an_edit_that_takes_a_call_to_see_leaves_the_frame_alone() {
        let (old, new) = (
            of(CODE),
            of(&CODE.replace("return 1", "x = 3\n        return x")),
        );
        assert!(old.has_same_frame(&new));
        assert_eq!(old.edited_functions(&new), BTreeSet::from(["total"]));
        for (from, to) in [
            ("= 2", "= 3"),
            ("tip=0", "tip=1"),
            ("Adds", "Sums"),
            ("return", "yield"),
        ] {
            assert!(!old.has_same_frame(&of(&CODE.replace(from, to))), "{to}");
        }
    }

    #[test]
    fn a_file_of_tests_may_gain_tests_and_names_but_no_effects() {
        let old = of("from a import b\nROWS = [1]\ndef test_b(): b()\n");
        let is_local = |code: &str| old.differs_only_for_itself(&of(code));
        assert!(is_local(
            "from a import b, c\nROWS = [1]\nN = 2\n@mark(1)\ndef test_c(): c()\n"
        ));
        assert!(!is_local("from a import b\nROWS = [2]\n"));
        assert!(!is_local("from a import b\nROWS = [1]\nb.limit = 3\n"));
        assert!(!is_local("from a import b\nROWS = [1]\nN = b()\n"));
    }
}
