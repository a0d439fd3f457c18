//! Probes and switches, with their support in a module at the end of each file.

use super::Rust;
use crate::lang::spec::instrument::{
    Instrumenter, Probe, StatementKinds, Support, Switch, Wrapping, children_of,
};
use crate::lang::{Node, Source, ancestors, matches_any, named_children};

/// These come only once all else compiles, so they would cost a build of their own.
const LATE_LINTS: &str = "#[allow(unconditional_panic, arithmetic_overflow)]";
#[rustfmt::skip]
const NOT_RUN: &[&str] = &[
    "*_item", "empty_statement", "use_declaration", "macro_definition", "extern_crate_declaration",
];

impl Instrumenter for Rust {
    fn statement_kinds(&self) -> &'static StatementKinds {
        &StatementKinds {
            declarations: &["let_declaration", "use_declaration"],
            fixed: &["*_item"],
            attributes: &["attribute_item"],
        }
    }

    fn statements<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        children_of(node, &["block"], "label")
    }

    fn can_change(&self, source: &Source, node: Node<'_>) -> bool {
        ancestors(node).any(|outer| outer.kind() == "function_item")
            && !ancestors(node).any(|outer| is_constant(source, outer) || is_test(source, outer))
    }

    fn can_probe(&self, statement: Node<'_>) -> bool {
        !matches_any(NOT_RUN, statement.kind())
    }

    fn bare_body<'t>(&self, node: Node<'t>) -> Option<(Node<'t>, Wrapping)> {
        (node.kind() == "match_arm")
            .then(|| Some((node.child_by_field_name("value")?, Wrapping::Braces)))?
    }

    fn probe(&self, runtime: &str, probe: &Probe<'_>) -> String {
        format!(
            "{}::hit({}, {})",
            path_to(runtime, probe.node),
            probe.index_in_file,
            probe.number
        )
    }

    fn is_free_value(&self, node: Node<'_>) -> bool {
        let Some(parent) = node.parent() else {
            return false;
        };
        let field = match parent.kind() {
            "let_declaration" | "match_arm" => "value",
            "if_expression" | "while_expression" => "condition",
            _ => return false,
        };
        parent.child_by_field_name(field) == Some(node)
            && !matches!(node.kind(), "let_condition" | "let_chain")
    }

    fn can_be_arm(&self, source: &Source, code: &str) -> bool {
        !Source::parse(source.language, format!("fn f() {{{code}}}\n"))
            .root()
            .has_error()
    }

    fn around_original(&self, runtime: &str, switch: &Switch<'_>) -> [String; 2] {
        let support = path_to(runtime, switch.node);
        let others = format!(
            "0..={} | {}..=4000000000",
            switch.arms.start() - 1,
            switch.arms.end() + 1
        );
        match type_pin(runtime, switch) {
            Some(pin) => [
                format!(
                    "(match ({support}::any_type(), {support}::arm()) {{ (regreen_type, {others}) => {pin}"
                ),
                "}),".into(),
            ],
            None if switch.is_value => [
                format!("(match {support}::arm() {{ {others} => {{"),
                "}".into(),
            ],
            None => [
                format!("match {support}::arm() {{ {others} => {{"),
                "}".into(),
            ],
        }
    }

    fn around_arm(&self, runtime: &str, switch: &Switch<'_>, number: usize) -> [String; 2] {
        match type_pin(runtime, switch) {
            Some(pin) => [
                format!("\n{LATE_LINTS} (regreen_type, {number}) => {pin}"),
                "}),".into(),
            ],
            None => [format!("\n{LATE_LINTS} {number} => {{"), "}".into()],
        }
    }

    fn after_arms(&self, switch: &Switch<'_>) -> &'static str {
        if switch.is_value {
            " _ => loop {} })\n"
        } else {
            " _ => loop {} }\n"
        }
    }

    fn support(&self, _: &Source) -> Support {
        Support {
            template: include_str!("support.rs.txt"),
            ..Support::default()
        }
    }
}

/// Whether the code in `node` runs at compile time.
fn is_constant(source: &Source, node: Node<'_>) -> bool {
    let says_const =
        |it: Node<'_>| it.kind() == "function_modifiers" && source.text_of(it).contains("const");
    match node.kind() {
        "const_item" | "static_item" | "const_block" | "type_arguments" | "array_type" => true,
        "function_item" => named_children(node).into_iter().any(says_const),
        _ => false,
    }
}

fn is_test(source: &Source, item: Node<'_>) -> bool {
    if !item.kind().ends_with("_item") {
        return false;
    }
    let before = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling);
    let mut attributes = before
        .filter(|it| !it.is_extra())
        .take_while(|it| it.kind() == "attribute_item");
    attributes.any(|it| {
        ["#[test]", "::test", "cfg(test)"]
            .iter()
            .any(|mark| source.text_of(it).contains(mark))
    })
}

/// The support module, as code at `node` names it.
fn path_to(runtime: &str, node: Node<'_>) -> String {
    "super::".repeat(
        ancestors(node)
            .filter(|outer| outer.kind() == "mod_item")
            .count(),
    ) + runtime
}

/// For the value of a `let` that names no type, a call that holds each arm to the original's type.
/// Without it the compiler reports one ill-typed arm a build, and nothing that uses the variable.
fn type_pin(runtime: &str, &Switch { node, is_value, .. }: &Switch<'_>) -> Option<String> {
    let is_untyped = |outer: Node| {
        outer.kind() == "let_declaration" && outer.child_by_field_name("type").is_none()
    };
    // A borrowed temporary would not outlive a call.
    (is_value && node.parent().is_some_and(is_untyped) && node.kind() != "reference_expression")
        .then(|| format!("{}::like(regreen_type, {{", path_to(runtime, node)))
}
