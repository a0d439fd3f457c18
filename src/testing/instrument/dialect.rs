//! How each language spells a probe and a switch, and where it allows them.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{ARM_VARIABLE, COVERAGE_VARIABLE};
use crate::lang::{Language, Node, Source, ancestors, is_function, named_children};

/// Each file carries its own few lines of support, so that no module tree or manifest has to change.
const RUST_SUPPORT: &str = include_str!("support.rs.txt");
/// These come only once all else compiles, so they would cost a build of their own.
const RUST_LATE_LINTS: &str = "#[allow(unconditional_panic, arithmetic_overflow)]";
const GO_SUPPORT: &str = include_str!("support.go.txt");
const GO_IMPORTS: &str = r#"; import (regreenos "os"; regreenstrconv "strconv"; regreensync "sync")"#;

pub(crate) struct Dialect<'a> {
    source: &'a Source,
    /// Names this file's support, which must not clash with another file's.
    name: String,
}

impl<'a> Dialect<'a> {
    pub fn new(path: &str, source: &'a Source) -> Self {
        let mut hasher = DefaultHasher::new();
        path.hash(&mut hasher);
        Self { source, name: format!("regreen{:x}", hasher.finish() as u32) }
    }

    /// The statements directly in `node`, if it holds any.
    pub fn statements<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        let mut children = named_children(node);
        match node.kind() {
            "block" | "statement_block" | "statement_list" | "program" => {}
            "switch_case" => children.retain(|child| Some(*child) != node.child_by_field_name("value")),
            "switch_default" => {}
            _ => return Vec::new(),
        }
        children.retain(|child| !["label", "statement_list", "hash_bang_line"].contains(&child.kind()));
        children
    }

    /// Whether code here runs when the program does, and is no test's.
    pub fn can_change(&self, node: Node) -> bool {
        if self.source.language != Language::Rust {
            return self.source.language != Language::Go || ancestors(node).any(is_function);
        }
        let is_constant = |outer: Node| match outer.kind() {
            "const_item" | "static_item" | "const_block" | "type_arguments" | "array_type" => true,
            "function_item" => named_children(outer).iter().any(|child| {
                child.kind() == "function_modifiers" && self.source.text_of(*child).contains("const")
            }),
            _ => false,
        };
        let is_test = |outer: Node| {
            let before = std::iter::successors(outer.prev_named_sibling(), Node::prev_named_sibling);
            let mut attributes =
                before.take_while(|sibling| sibling.kind() == "attribute_item" || sibling.is_extra());
            attributes.any(|attribute| {
                ["#[test]", "::test", "cfg(test)"].iter().any(|mark| {
                    attribute.kind() == "attribute_item" && self.source.text_of(attribute).contains(mark)
                })
            })
        };
        let is_closed = |outer: Node| is_constant(outer) || outer.kind().ends_with("_item") && is_test(outer);
        ancestors(node).any(|outer| outer.kind() == "function_item") && !ancestors(node).any(is_closed)
    }

    fn rust_support(&self, node: Node) -> String {
        "super::".repeat(ancestors(node).filter(|outer| outer.kind() == "mod_item").count()) + &self.name
    }

    /// An expression that records that probe `number` was reached. It never starts with a bracket.
    pub fn probe(&self, node: Node, number: usize, first_in_file: usize) -> String {
        match self.source.language {
            Language::Rust => {
                format!("{}::hit({}, {number})", self.rust_support(node), number - first_in_file)
            }
            Language::Go => format!("{}Hit({number})", self.name),
            Language::JavaScript => format!("globalThis.__regreen?.hit({number})"),
            _ => format!("void (globalThis as any).__regreen?.hit({number})"),
        }
    }

    /// For the value of a Rust `let` that names no type, a call that holds each arm to the original's type.
    /// Without it the compiler reports one ill-typed arm a build, and nothing that uses the variable.
    fn type_pin(&self, node: Node, is_value: bool) -> Option<String> {
        let is_untyped =
            |outer: Node| outer.kind() == "let_declaration" && outer.child_by_field_name("type").is_none();
        // A borrowed temporary would not outlive a call.
        (is_value && node.parent().is_some_and(is_untyped) && node.kind() != "reference_expression")
            .then(|| format!("{}::like(regreen_type, {{", self.rust_support(node)))
    }

    /// The text before the original code, and after it. `first` and `last` are the numbers of its arms.
    pub fn around_original(&self, node: Node, is_value: bool, (first, last): (usize, usize)) -> [String; 2] {
        let name = &self.name;
        match self.source.language {
            Language::Rust => {
                let (support, others) =
                    (self.rust_support(node), format!("0..={} | {}..=4000000000", first - 1, last + 1));
                match self.type_pin(node, is_value) {
                    Some(pin) => [
                        format!(
                            "(match ({support}::any_type(), {support}::arm()) {{ (regreen_type, {others}) => {pin}"
                        ),
                        "}),".into(),
                    ],
                    None if is_value => [format!("(match {support}::arm() {{ {others} => {{"), "}".into()],
                    None => [format!("match {support}::arm() {{ {others} => {{"), "}".into()],
                }
            }
            Language::Go => [format!("if {name}Arm < {first} || {name}Arm > {last} {{"), "}".into()],
            _ if is_value => [format!("(!globalThis.__regreen?.within({first}, {last}) ? ("), ")".into()],
            _ => [format!("if (!globalThis.__regreen?.within({first}, {last})) {{"), "}".into()],
        }
    }

    pub fn around_arm(&self, node: Node, is_value: bool, number: usize) -> [String; 2] {
        match self.source.language {
            Language::Rust => match self.type_pin(node, is_value) {
                Some(pin) => [format!("{RUST_LATE_LINTS} (regreen_type, {number}) => {pin}"), "}),".into()],
                None => [format!("{RUST_LATE_LINTS} {number} => {{"), "}".into()],
            },
            Language::Go => [format!(" else if {}Arm == {number} {{", self.name), "}".into()],
            _ if is_value => [format!(": globalThis.__regreen.arm === {number} ? ("), ")".into()],
            _ => [format!("else if (globalThis.__regreen.arm === {number}) {{"), "}".into()],
        }
    }

    /// What follows the last arm.
    pub fn after_arms(&self, is_value: bool) -> &'static str {
        match (self.source.language, is_value) {
            (Language::Rust, true) => " _ => loop {} })",
            (Language::Rust, false) => " _ => loop {} }",
            (Language::Go, _) => " else { panic(0) }",
            (_, true) => ": undefined)",
            (_, false) => "",
        }
    }

    /// What goes at a byte near the top, on the line that is there, and what goes at the end.
    pub fn support(&self, probes: usize) -> ((usize, &'static str), String) {
        let fill = |template: &str| {
            let named = template.replace("NAME", &self.name).replace("PROBES", &probes.to_string());
            named.replace("ARM_VARIABLE", ARM_VARIABLE).replace("COVERAGE_VARIABLE", COVERAGE_VARIABLE)
        };
        match self.source.language {
            Language::Rust => ((0, ""), fill(RUST_SUPPORT)),
            Language::Go => {
                let clause = named_children(self.source.root())
                    .into_iter()
                    .find(|node| node.kind() == "package_clause");
                ((clause.map_or(0, |clause| clause.end_byte()), GO_IMPORTS), fill(GO_SUPPORT))
            }
            _ => ((0, ""), String::new()),
        }
    }
}
