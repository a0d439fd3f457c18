//! Probes and switches, with their support at the end of each file.

use super::Go;
use crate::lang::spec::instrument::{
    Instrumenter, Probe, StatementKinds, Support, Switch, Wrapping, children_of,
};
use crate::lang::{Node, Source, ancestors, descendants, is_function, named_children};

const IMPORTS: &str = r#"; import (regreenos "os"; regreenstrconv "strconv"; regreensync "sync")"#;

impl Instrumenter for Go {
    fn statement_kinds(&self) -> &'static StatementKinds {
        &StatementKinds {
            declarations: &[
                "short_var_declaration",
                "var_declaration",
                "const_declaration",
                "type_declaration",
            ],
            fixed: &["fallthrough_statement"],
            attributes: &[],
        }
    }

    fn statements<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        children_of(node, &["block", "statement_list"], "statement_list")
    }

    fn can_change(&self, _: &Source, node: Node<'_>) -> bool {
        ancestors(node).any(is_function)
    }

    fn can_probe(&self, statement: Node<'_>) -> bool {
        statement.kind() != "empty_statement"
    }

    fn bare_body<'t>(&self, _: Node<'t>) -> Option<(Node<'t>, Wrapping)> {
        None
    }

    fn probe(&self, runtime: &str, probe: &Probe<'_>) -> String {
        format!("{runtime}Hit({})", probe.number)
    }

    /// Go has no conditional expression.
    fn is_free_value(&self, _: Node<'_>) -> bool {
        false
    }

    fn can_be_arm(&self, source: &Source, code: &str) -> bool {
        let sample = Source::parse(source.language, format!("package p\nfunc f() {{{code}}}\n"));
        // A label may stand only once in a function.
        !sample.root().has_error()
            && !descendants(sample.root()).any(|it| it.kind() == "labeled_statement")
    }

    fn around_original(&self, runtime: &str, switch: &Switch<'_>) -> [String; 2] {
        let (first, last) = (switch.arms.start(), switch.arms.end());
        [
            format!("if {runtime}Arm < {first} || {runtime}Arm > {last} {{"),
            "}".into(),
        ]
    }

    /// `else` must stay on the line of the brace before it.
    fn around_arm(&self, runtime: &str, _: &Switch<'_>, number: usize) -> [String; 2] {
        [format!(" else if {runtime}Arm == {number} {{"), "}".into()]
    }

    fn after_arms(&self, _: &Switch<'_>) -> &'static str {
        " else { panic(0) }"
    }

    fn support(&self, source: &Source) -> Support {
        let clause = named_children(source.root())
            .into_iter()
            .find(|node| node.kind() == "package_clause");
        Support {
            imports: (clause.map_or(0, |clause| clause.end_byte()), IMPORTS),
            template: include_str!("support.go.txt"),
            ..Support::default()
        }
    }
}
