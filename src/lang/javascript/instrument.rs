//! Probes and switches. The driver supplies their support, as `globalThis.__regreen`.

use super::Script;
use crate::lang::spec::instrument::{
    Instrumenter, Probe, StatementKinds, Support, Switch, Wrapping, children_of,
};
use crate::lang::{Node, Source};

const BLOCKS: &[&str] = &[
    "statement_block",
    "program",
    "switch_case",
    "switch_default",
];
#[rustfmt::skip]
const NOT_RUN: &[&str] = &[
    "import_statement", "function_declaration", "generator_function_declaration",
    "function_signature", "interface_declaration", "type_alias_declaration", "ambient_declaration",
    "empty_statement",
];

impl Instrumenter for Script {
    fn statement_kinds(&self) -> &'static StatementKinds {
        &StatementKinds {
            declarations: &["lexical_declaration", "class_declaration"],
            fixed: &["*function_declaration"],
            attributes: &[],
        }
    }

    fn statements<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        let mut children = children_of(node, BLOCKS, "hash_bang_line");
        if node.kind() == "switch_case" {
            children.retain(|child| Some(*child) != node.child_by_field_name("value"));
        }
        children
    }

    fn can_change(&self, _: &Source, _: Node<'_>) -> bool {
        true
    }

    fn can_probe(&self, statement: Node<'_>) -> bool {
        let inner = statement
            .child_by_field_name("declaration")
            .unwrap_or(statement);
        let is_directive = inner.kind() == "expression_statement"
            && inner.child(0).is_some_and(|first| first.kind() == "string");
        !is_directive && !NOT_RUN.contains(&inner.kind())
    }

    fn bare_body<'t>(&self, node: Node<'t>) -> Option<(Node<'t>, Wrapping)> {
        match node.kind() {
            "arrow_function" => Some((node.child_by_field_name("body")?, Wrapping::Comma)),
            "if_statement" => Some((node.child_by_field_name("consequence")?, Wrapping::Braces)),
            "else_clause" => Some((node.named_child(0)?, Wrapping::Braces)),
            _ => None,
        }
    }

    fn probe(&self, _: &str, Probe { number, .. }: &Probe<'_>) -> String {
        match self {
            Self::Plain => format!("globalThis.__regreen?.hit({number})"),
            Self::Typed => format!("void (globalThis as any).__regreen?.hit({number})"),
        }
    }

    fn is_free_value(&self, node: Node<'_>) -> bool {
        let Some(parent) = node.parent() else {
            return false;
        };
        let field = match parent.kind() {
            "variable_declarator" => "value",
            "ternary_expression" => "condition",
            "arrow_function" => "body",
            "parenthesized_expression"
                if parent
                    .parent()
                    .is_some_and(|it| it.kind() == "if_statement") =>
            {
                return node.is_named() && !node.is_extra();
            }
            _ => return false,
        };
        parent.child_by_field_name(field) == Some(node) && node.kind() != "statement_block"
    }

    fn can_be_arm(&self, source: &Source, code: &str) -> bool {
        !Source::parse(source.language, format!("async function* f() {{{code}}}\n"))
            .root()
            .has_error()
    }

    fn around_original(&self, _: &str, switch: &Switch<'_>) -> [String; 2] {
        let is_original = format!(
            "!globalThis.__regreen?.within({}, {})",
            switch.arms.start(),
            switch.arms.end()
        );
        if switch.is_value {
            [format!("({is_original} ? ("), ")".into()]
        } else {
            [format!("if ({is_original}) {{"), "}".into()]
        }
    }

    fn around_arm(&self, _: &str, switch: &Switch<'_>, number: usize) -> [String; 2] {
        if switch.is_value {
            [
                format!("\n: globalThis.__regreen.arm === {number} ? ("),
                ")".into(),
            ]
        } else {
            [
                format!("\nelse if (globalThis.__regreen.arm === {number}) {{"),
                "}".into(),
            ]
        }
    }

    fn after_arms(&self, switch: &Switch<'_>) -> &'static str {
        if switch.is_value { ": undefined)" } else { "" }
    }

    fn support(&self, source: &Source) -> Support {
        // Arms need not type-check to run, and one that does not is caught from files.
        let switch_header = if source.text.starts_with("#!") {
            ""
        } else {
            "// @ts-nocheck\n"
        };
        Support {
            switch_header,
            ..Support::default()
        }
    }
}
