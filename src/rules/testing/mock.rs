//! Mocks and local definitions that take the place of the function that a test checks.

use super::{Case, assertions};
use crate::lang::{Node, ancestors, descendants, is_function, matches_any, parameter_names, words};
use crate::rules::Document;

/// Something in test code that replaces a name, or in JavaScript a whole module.
pub(super) struct Mock<'a> {
    pub document: &'a Document,
    pub node: Node<'a>,
    pub name: &'a str,
}

pub(super) fn mocks(document: &Document) -> Vec<Mock<'_>> {
    document
        .nodes()
        .filter_map(|node| {
            Some(Mock {
                document,
                node,
                name: replaced_by(document, node)?,
            })
        })
        .collect()
}

fn replaced_by<'a>(document: &'a Document, node: Node<'a>) -> Option<&'a str> {
    if matches_any(&["assignment", "assignment_expression"], node.kind()) {
        return document
            .field(node, "left")
            .filter(|left| !left.starts_with("self."))?
            .rsplit('.')
            .next();
    }
    if matches_any(
        &[
            "function_definition",
            "function_declaration",
            "variable_declarator",
        ],
        node.kind(),
    ) {
        let is_import =
            document.text_of(node).contains("require(") && node.kind() == "variable_declarator";
        let is_method = ancestors(node).any(|it| it.kind().starts_with("class"));
        return document
            .field(node, "name")
            .filter(|_| !is_import && !is_method);
    }
    document
        .spec()?
        .tests
        .mocked_by(document.source()?, &document.call(node)?)
}

impl Mock<'_> {
    /// Whether `case` now checks this in place of the product's function that its old version checked.
    pub fn displaces_subject_of(&self, case: &Case<'_>, old: &Case<'_>) -> bool {
        (self.name.contains('/') || old.document.text_of(old.node).contains(self.name))
            && self.reaches(case)
            && checked_calls(old).into_iter().any(|(root, name)| {
                let import = old
                    .document
                    .names()
                    .imports
                    .iter()
                    .find(|import| import.local == root);
                import.is_some_and(|import| {
                    !words(&import.target)
                        .any(|word| matches_any(&["test*", "conftest", "helper*"], word))
                        && (name == self.name
                            || self.name.contains('/') && import.target.starts_with(self.name))
                })
            })
    }

    fn reaches(&self, case: &Case<'_>) -> bool {
        let (Some(source), same_file) = (
            self.document.source(),
            self.document.path == case.document.path,
        ) else {
            return false;
        };
        if same_file && case.bytes().contains(&self.node.start_byte()) {
            return true;
        }
        let is_plain_name = !self
            .document
            .text_of(self.node)
            .split(['=', '('])
            .next()
            .unwrap_or_default()
            .contains('.')
            && self.document.call(self.node).is_none();
        let is_shared = crate::lang::configures_runner(&self.document.path) && !is_plain_name;
        let holder = ancestors(self.node)
            .filter(|it| is_function(*it) || it.kind() == "decorated_definition")
            .last();
        (same_file || is_shared)
            && holder.is_none_or(|holder| {
                let function = holder.child_by_field_name("definition").unwrap_or(holder);
                let name = source.field(function, "name").unwrap_or_default();
                let asked_for = case
                    .document
                    .source()
                    .is_some_and(|it| parameter_names(it, case.function).contains(&name));
                function == self.node
                    || !is_plain_name
                        && (asked_for
                            || source.text_of(holder).contains("autouse=True")
                            || name.starts_with("pytest_"))
            })
    }
}

/// The first and the last name of each call whose result a test compares with an expected value.
pub(crate) fn checked_calls<'a>(case: &Case<'a>) -> Vec<(&'a str, &'a str)> {
    let document = case.document;
    let outermost = |assertion: super::Assertion<'a>| {
        let expected = assertion.expected?;
        let is_actual = |it: &Node<'_>| {
            assertion.checked.contains(&it.start_byte()) && !expected.contains(&it.start_byte())
        };
        let call = descendants(assertion.node)
            .filter(is_actual)
            .find_map(|it| document.call(it))?;
        Some((words(document.text_of(call.node)).next()?, call.method))
    };
    assertions(case).into_iter().filter_map(outermost).collect()
}
