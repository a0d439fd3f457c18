//! The places where code gives a fixed result: branches, rows of tables and bare constants.

use std::collections::VecDeque;

use super::constant::{Constants, binding};
use crate::lang::spec::kinds::KINDS;
use crate::lang::{
    Literal, Node, Source, ancestors, bare_expression, canonical, descendants, enclosing_function,
    function_name, is_function, line_of, matches_any, named_children, parameter_names, statements,
    words,
};
use crate::rules::testing::{data_rows, embedded_tests, table_rows};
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
const TAKES_IN_TURN: &[&str] = &["next", "pop", "popleft", "shift", "cycle", "fetch_add"];

/// The decisions in the new version of `file`. Constants may come from any of `files`.
pub(super) fn decisions(file: &Versions<'_>, files: &[Versions<'_>]) -> Vec<Decision> {
    let Some(new) = &file.new else {
        return Vec::new();
    };
    let constants = Constants::written_by(files);
    let read = |document: &Document| match document.source() {
        Some(source) => DecisionReader {
            document,
            source,
            constants: &constants,
            found: Vec::new(),
        }
        .read(),
        None if matches_any(DATA_FILES, &document.path) => of_data(document),
        None => Vec::new(),
    };
    let mut found = read(new);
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

fn of_data(document: &Document) -> Vec<Decision> {
    let rows = data_rows(&document.text).into_iter();
    rows.map(|row| Decision {
        in_table: true,
        ..Decision::new(
            1,
            "data".into(),
            Guard::Equals(row.inputs),
            Some(row.expected),
        )
    })
    .collect()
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

    /// `len(name) < 6 or name == "Tannery"`.
    fn adds_values_to_a_rule(&self, condition: Node<'_>) -> bool {
        let either = bare_expression(condition);
        let is_for_values = |side: Node<'_>| matches!(self.guard(side, false).1, Guard::Equals(_));
        let is_a_bound = |side: Node<'_>| self.source.text_of(side).contains(['<', '>', '%']);
        matches!(self.source.field(either, "operator"), Some("or" | "||"))
            && matches!(named_children(either)[..], [a, b]
                if is_for_values(b) && is_a_bound(a) || is_for_values(a) && is_a_bound(b))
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

    /// What a condition asks, and about what. `negated` looks for what makes it false.
    fn guard(&self, condition: Node<'_>, negated: bool) -> (String, Guard) {
        let (mut subject, mut values, mut by_size) = (String::new(), Vec::new(), false);
        for node in descendants(condition).filter(Node::is_named) {
            let Some((asked, value)) = self.comparison(node, negated) else {
                continue;
            };
            let code = canonical(self.source, asked);
            if words(self.source.text_of(asked)).any(|word| {
                matches_any(
                    &[
                        "len", "length", "size", "count", "sum", "hash*", "crc32", "md5", "sha*",
                    ],
                    word,
                )
            }) {
                by_size = true;
            } else if !code.contains('%') {
                values.extend(value);
                subject = code;
            }
        }
        let code = self.source.text_of(bare_expression(condition));
        let is_bare = words(code)
            .filter(|word| !matches_any(&["not", "len", "length", "is_empty", "0"], word))
            .count()
            == 1
            && words(code).all(|word| word == "0" || !word.starts_with(char::is_numeric));
        let guard = match () {
            () if !values.is_empty() => Guard::Equals(values),
            () if is_bare => Guard::Presence,
            () if words(code).any(|word| word == "err") => Guard::Fallback,
            () if by_size => Guard::Size,
            () => Guard::Other,
        };
        (subject, guard)
    }

    /// The two sides of `x == 1`, `x in (1, 2)`, `[1, 2].includes(x)` or `x.equals(1)`.
    fn comparison<'n>(&'n self, node: Node<'n>, negated: bool) -> Option<(Node<'n>, Vec<Literal>)> {
        let (left, right, either_way) = match node.kind() {
            "comparison_operator" | "binary_expression" => {
                let operator = node.child(1)?.kind();
                let wanted = if negated {
                    ["!=", "!==", "not in"]
                } else {
                    ["==", "===", "in"]
                };
                wanted.contains(&operator).then_some(())?;
                (
                    node.named_child(0)?,
                    node.named_child(1)?,
                    !operator.ends_with("in"),
                )
            }
            "call_expression" | "call" | "method_invocation" if !negated => {
                let call = self.document.call(node)?;
                let (receiver, argument) = (call.receiver?, *call.args.last()?);
                match call.method {
                    "includes" | "contains" | "has" => (argument, receiver, false),
                    "equals" | "eq" => (receiver, argument, true),
                    "DeepEqual" | "Equal" | "EqualFold" | "isclose" => {
                        (*call.args.first()?, argument, true)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        let side = |asked: Node<'n>, value: Node<'n>| {
            Some((
                asked,
                self.constants
                    .literals(self.source, value)
                    .filter(|it| !it.is_empty())?,
            ))
        };
        side(left, right).or_else(|| side(right, left).filter(|_| either_way))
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

    fn table(&mut self, table: Node<'a>) {
        let group = format!("table {}", table.start_byte());
        let rows = table_rows(self.document, table);
        for cells in &rows {
            if let [keys @ .., value] = &cells[..] {
                self.row(&group, *value, keys, *value);
            }
        }
        let is_argument = ancestors(table)
            .take(2)
            .any(|it| it.kind() == "macro_invocation")
            && !self.source.text_of(table).starts_with('[');
        if rows.is_empty() && !is_argument {
            let guard = if self.is_taken_in_turn(table) {
                Guard::InTurn
            } else {
                Guard::Other
            };
            for item in named_children(table) {
                let decision = Decision::new(
                    line_of(item),
                    group.clone(),
                    guard.clone(),
                    self.constants.spellings(self.source, item),
                );
                self.found.push(Decision {
                    in_table: true,
                    ..decision
                });
            }
        }
    }

    fn is_taken_in_turn(&self, list: Node<'_>) -> bool {
        let Some((name, value)) = ancestors(list).take(4).find_map(binding) else {
            return false;
        };
        let name = self
            .source
            .text_of(name)
            .rsplit('.')
            .next()
            .unwrap_or_default();
        let in_turn = |line: &str| {
            words(line).any(|word| {
                matches_any(TAKES_IN_TURN, word)
                    || matches_any(&["*call*", "*count*", "*turn"], &word.to_lowercase())
                        && word != "return"
            }) || line.contains("++]")
        };
        words(self.source.text_of(value)).any(|word| matches_any(&["iter", "cycle"], word))
            || self.source.text.match_indices(name).any(|(at, _)| {
                let line = self.source.text[..at].rfind('\n').map_or(0, |it| it + 1);
                in_turn(self.source.text[line..].lines().next().unwrap_or_default())
            })
    }

    fn row(&mut self, group: &str, place: Node<'_>, keys: &[Node<'_>], value: Node<'_>) {
        let key = |node: &Node<'_>| match node.kind() {
            "property_identifier" => Some(vec![Literal::Text(self.source.text_of(*node).into())]),
            _ => self.constants.literals(self.source, *node),
        };
        let keys = keys
            .iter()
            .map(key)
            .collect::<Option<Vec<_>>>()
            .map(|keys| keys.concat());
        let guard = keys
            .filter(|keys| !keys.is_empty())
            .map_or(Guard::Other, Guard::Equals);
        self.found.push(Decision {
            in_table: true,
            ..Decision::new(
                line_of(place),
                group.into(),
                guard,
                self.constants.spellings(self.source, value),
            )
        });
    }
}
