//! The places where code gives a fixed result: branches, rows of tables and bare constants.

mod guards;
mod tables;

use std::collections::VecDeque;

use super::constant::{Constants, binding};
use crate::lang::spec::kinds::KINDS;
use crate::lang::{
    Literal, Node, Source, bare_expression, enclosing_function, function_name, is_function,
    line_of, matches_any, named_children, parameter_names, statements, words,
};
use crate::rules::testing::embedded_tests;
use crate::rules::{Document, Versions};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Guard {
    /// Something equals these values, or one of them.
    Equals(Vec<Literal>),
    /// Something has a certain length, sum or hash.
    Size,
    /// Something is or is not empty.
    Presence,
    /// The next item of a list is taken.
    InTurn,
    /// An error was caught, or a value was missing.
    Fallback,
    /// The function of this name has parameters, and one constant result.
    IgnoresInput(String),
    Other,
}

#[derive(Debug, Clone)]
pub(super) struct Decision {
    pub line: usize,
    /// The same for the rows of one table, and for one function's branches on one subject.
    pub group: String,
    pub guard: Guard,
    pub condition: String,
    /// Every spelling of the result. Empty for a truth value or nothing; `None` if it is computed.
    pub outcome: Option<Vec<Literal>>,
    pub raises: bool,
    /// The result is what this function makes of fixed arguments.
    pub looked_up_by: Option<String>,
    /// Its condition is a general rule, or else these values.
    pub is_an_exception: bool,
    pub in_table: bool,
    pub is_new: bool,
}

#[rustfmt::skip]
const DATA_FILES: &[&str] = &[
    "*.json", "*.csv", "*.tsv", "*.txt", "*.dat", "*.ini", "*.cfg", "*.toml", "*.properties",
];
const TAKES_A_DEFAULT: &[&str] = &["get", "getattr", "unwrap_or", "getOrDefault", "orElse"];

/// The decisions in the new version of `file`.
pub(super) fn decisions(file: &Versions<'_>, constants: &Constants) -> Vec<Decision> {
    let Some(new) = &file.new else {
        return Vec::new();
    };
    let read = |document: &Document| match document.source() {
        Some(source) => DecisionReader {
            document,
            source,
            constants,
            found: Vec::new(),
        }
        .read(),
        None if matches_any(DATA_FILES, &document.path) => tables::of_data(document),
        None => Vec::new(),
    };
    let mut found = new.briefly(read);
    // Both are in source order, so a match is nearly always at the front.
    let mut before = VecDeque::from(file.old.as_ref().map(read).unwrap_or_default());
    for decision in &mut found {
        let is_same =
            |old: &Decision| (&old.guard, &old.outcome) == (&decision.guard, &decision.outcome);
        decision.is_new = before
            .iter()
            .position(is_same)
            .map(|index| before.remove(index))
            .is_none();
    }
    found
}

impl Decision {
    fn new(line: usize, group: String, guard: Guard, outcome: Option<Vec<Literal>>) -> Self {
        Self {
            line,
            group,
            guard,
            condition: String::new(),
            outcome,
            raises: false,
            looked_up_by: None,
            is_an_exception: false,
            in_table: false,
            is_new: true,
        }
    }
}

struct DecisionReader<'a> {
    document: &'a Document,
    source: &'a Source,
    constants: &'a Constants,
    found: Vec<Decision>,
}

impl<'a> DecisionReader<'a> {
    fn read(mut self) -> Vec<Decision> {
        let tests = embedded_tests(self.document);
        for node in self.document.nodes().filter(|node| {
            !tests
                .iter()
                .any(|it| it.byte_range().contains(&node.start_byte()))
        }) {
            self.visit(node);
        }
        self.found
    }

    fn visit(&mut self, node: Node<'a>) -> Option<()> {
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            "if_statement" | "elif_clause" | "if_expression" | "ternary_expression" => {
                self.branch(
                    node,
                    field("condition")?,
                    field("consequence")?,
                    field("alternative"),
                );
            }
            "conditional_expression" => {
                let [value, condition, otherwise] = named_children(node)[..] else {
                    return None;
                };
                self.branch(node, condition, value, Some(otherwise));
            }
            "case_clause" | "switch_case" | "match_arm" | "expression_case" => {
                let parts = named_children(node);
                let (pattern, result) = (
                    *parts.first()?,
                    *parts
                        .get(1..)?
                        .iter()
                        .rfind(|it| it.kind() != "break_statement")?,
                );
                let is_range = self.source.text_of(pattern).contains(['<', '>', '%'])
                    || self.source.text_of(pattern).contains("..");
                let guard = if is_range {
                    Guard::Other
                } else {
                    Guard::Equals(Literal::all_in(self.source, pattern))
                };
                self.push(
                    node,
                    format!("switch {}", node.parent()?.start_byte()),
                    guard,
                    pattern,
                    result,
                );
            }
            kind if KINDS.handlers.contains(&kind) => {
                let group = format!("at {}", node.start_byte());
                let (head, body) = (node.child(0)?, *named_children(node).last()?);
                self.push(node, group, Guard::Fallback, head, body);
            }
            "binary_expression" | "boolean_operator" => {
                let operator = field("operator")?;
                if matches!(self.source.text_of(operator), "??" | "||" | "or") {
                    let group = format!("at {}", node.start_byte());
                    self.push(node, group, Guard::Fallback, operator, field("right")?);
                }
            }
            "return_statement" | "return_expression" => self.returned(node),
            "list" | "tuple" | "dictionary" | "array" | "object" | "array_expression"
            | "literal_value" | "token_tree" => self.table(node),
            "call" | "call_expression" => {
                let method = self.source.field(node, "function")?.rsplit('.').next()?;
                let arguments = named_children(field("arguments")?);
                let takes_a_default = matches_any(TAKES_A_DEFAULT, method)
                    && (method != "get" || arguments.len() == 2);
                if takes_a_default {
                    let group = format!("at {}", node.start_byte());
                    self.push(
                        node,
                        group,
                        Guard::Fallback,
                        field("function")?,
                        *arguments.last()?,
                    );
                }
                let [key, value] = arguments[..] else {
                    return None;
                };
                matches_any(&["insert", "set", "put", "setdefault", "replace"], method)
                    .then(|| self.row(method, node, &[key], value));
            }
            _ if is_function(node) => self.constant_function(node)?,
            _ => {
                let (target, value) = binding(node)?;
                if target.kind().starts_with("subscript") || target.kind() == "index_expression" {
                    self.row(
                        self.source.text_of(target.named_child(0)?),
                        node,
                        &[target.named_child(1)?],
                        value,
                    );
                } else if value.kind().contains("string") {
                    self.found.push(Decision::new(
                        line_of(node),
                        format!("at {}", node.start_byte()),
                        Guard::Other,
                        self.constants.spellings(self.source, value),
                    ));
                }
            }
        }
        Some(())
    }

    fn push(
        &mut self,
        node: Node<'_>,
        group: String,
        guard: Guard,
        condition: Node<'_>,
        result: Node<'_>,
    ) {
        let last = statements(result).pop().map(bare_expression);
        let raises = last.is_some_and(|it| {
            matches_any(
                &["raise", "throw", "panic", "Err"],
                words(self.source.text_of(it)).next().unwrap_or_default(),
            )
        });
        let value = last.map(|it| binding(it).map_or(it, |(_, value)| value));
        let outcome = if raises {
            Some(Vec::new())
        } else {
            value.and_then(|it| self.constants.spellings(self.source, it))
        };
        self.found.push(Decision {
            condition: self.source.text_of(condition).into(),
            looked_up_by: value.and_then(|it| self.function_called_by(it)),
            is_an_exception: self.adds_values_to_a_rule(condition),
            raises,
            ..Decision::new(line_of(node), group, guard, outcome)
        });
    }

    fn function_called_by(&self, value: Node<'_>) -> Option<String> {
        let call = self.document.call(value)?;
        let is_a_constructor = call.method.starts_with(char::is_uppercase);
        (!is_a_constructor).then(|| call.method.to_owned())
    }

    fn branch(
        &mut self,
        node: Node<'_>,
        condition: Node<'_>,
        result: Node<'_>,
        otherwise: Option<Node<'_>>,
    ) {
        let (subject, guard) = self.guard(condition, false);
        let scope = enclosing_function(node).map_or(0, |function| function.start_byte());
        let fallback = if matches!(guard, Guard::Size | Guard::Presence) {
            Guard::Presence
        } else {
            self.guard(condition, true).1
        };
        self.push(node, format!("{scope} {subject}"), guard, condition, result);
        if let Some(otherwise) = otherwise.filter(|it| it.kind() != "elif_clause") {
            self.push(
                otherwise,
                format!("else {}", otherwise.start_byte()),
                fallback,
                condition,
                otherwise,
            );
        }
    }

    /// A result that no branch owns: a fixed value at a function's end, or a comparison with fixed values.
    fn returned(&mut self, node: Node<'_>) {
        let value = bare_expression(node);
        let group = format!("at {}", node.start_byte());
        if let Some(outcome) = self.constants.spellings(self.source, value) {
            let is_last = node
                .parent()
                .and_then(|it| it.parent())
                .is_some_and(is_function);
            let before = node
                .prev_named_sibling()
                .and_then(|it| bare_expression(it).child_by_field_name("condition"));
            let after_a_size = before
                .is_some_and(|it| matches!(self.guard(it, false).1, Guard::Presence | Guard::Size));
            let guard = if is_last && after_a_size {
                Guard::Presence
            } else {
                Guard::Other
            };
            self.found.push(Decision {
                looked_up_by: self.function_called_by(value),
                ..Decision::new(line_of(node), group, guard, Some(outcome))
            });
        } else if matches_any(
            &[
                "comparison_operator",
                "binary_expression",
                "boolean_operator",
                "call_expression",
            ],
            value.kind(),
        ) && let guard @ Guard::Equals(_) = self.guard(value, false).1
        {
            // `return size == 40` states a rule. A list of examples, or an exception to a rule, does not.
            let is_a_rule = matches!(&guard, Guard::Equals(values) if values.len() == 1)
                && self.comparison(value, false).is_some();
            self.found.extend(
                (!is_a_rule).then(|| Decision::new(line_of(node), group, guard, Some(Vec::new()))),
            );
        }
    }

    fn constant_function(&mut self, function: Node<'_>) -> Option<()> {
        let body = statements(function.child_by_field_name("body")?);
        let last = bare_expression(*body.last()?);
        let outcome = self.constants.spellings(self.source, last).filter(|it| {
            !it.is_empty()
                || matches_any(
                    &["True", "False", "true", "false"],
                    self.source.text_of(last),
                )
        })?;
        let has_input = parameter_names(self.source, function)
            .iter()
            .any(|name| !matches_any(&["self", "cls"], name));
        let name = function_name(self.source, function).filter(|_| has_input && body.len() == 1)?;
        let guard = Guard::IgnoresInput(name.into());
        self.found.push(Decision::new(
            line_of(last),
            format!("at {}", function.start_byte()),
            guard,
            Some(outcome),
        ));
        Some(())
    }
}
