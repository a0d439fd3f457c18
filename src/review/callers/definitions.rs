//! What a file offers to other files, and which calls each function accepts.

use std::collections::BTreeMap;

use crate::lang::{Call, Language, Node, descendants, named_children};
use crate::rules::Document;

/// By name, or `Class.method`. A name has one signature for each overload, and none if it cannot be told.
pub(super) type Definitions = BTreeMap<String, Vec<Signature>>;

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Signature {
    /// As written, for messages.
    pub shown: String,
    parameters: Vec<Parameter>,
    more_positional: bool,
    more_keywords: bool,
}

#[derive(Debug, Clone, PartialEq)]
struct Parameter {
    name: String,
    required: bool,
    positional: bool,
}

impl Signature {
    pub fn accepts(&self, call: &Call<'_>) -> bool {
        let slots = self.parameters.iter().filter(|it| it.positional).count();
        let known =
            |name: &str| self.parameters.iter().skip(call.args.len().min(slots)).any(|it| it.name == name);
        let given = |(index, it): (usize, &Parameter)| {
            !it.required || it.positional && index < call.args.len() || call.keyword(&it.name).is_some()
        };
        (self.more_positional || call.args.len() <= slots)
            && (self.more_keywords || call.keywords.iter().all(|(name, _)| known(name)))
            && self.parameters.iter().enumerate().all(given)
    }

    pub fn same_shape(&self, other: &Self) -> bool {
        (&self.parameters, self.more_positional, self.more_keywords)
            == (&other.parameters, other.more_positional, other.more_keywords)
    }

    fn of(document: &Document, function: Node<'_>, bound: bool) -> Option<Self> {
        let list = function.child_by_field_name("parameters")?;
        let shown = document.text_of(list).split_whitespace().collect::<Vec<_>>().join(" ");
        let untyped = document.is(Language::JavaScript);
        let mut signature = Self { shown, more_positional: untyped, ..Self::default() };
        let mut positional = true;
        for node in named_children(list).into_iter().skip(usize::from(bound)) {
            let code = document.text_of(node);
            let name = code.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
            match node.kind() {
                "positional_separator" | "attribute_item" => {}
                "keyword_separator" => positional = false,
                "self_parameter" => return None,
                _ if name == "this" => {}
                _ if code.starts_with("**") => signature.more_keywords = true,
                kind if kind.starts_with("variadic")
                    || kind == "spread_parameter"
                    || code.starts_with("...")
                    || code.starts_with('*') && document.is(Language::Python) =>
                {
                    (signature.more_positional, positional) = (true, false);
                }
                kind => {
                    let defaulted = kind.contains("default")
                        || matches!(kind, "optional_parameter" | "assignment_pattern")
                        || node.child_by_field_name("value").is_some();
                    let required =
                        !(defaulted || untyped && tolerates_absence(document.text_of(function), name));
                    // Go writes `a, b int`.
                    let count = node.children_by_field_name("name", &mut node.walk()).count().max(1);
                    signature
                        .parameters
                        .extend(vec![Parameter { name: name.into(), required, positional }; count]);
                }
            }
        }
        Some(signature)
    }
}

/// Plain JavaScript marks an optional parameter only by testing for it, or by merely passing it on.
fn tolerates_absence(function: &str, name: &str) -> bool {
    let tests = [
        "!@",
        "@ ||",
        "@ ?",
        "@?.",
        "@ &&",
        "typeof @",
        "@ === undefined",
        "@ !== undefined",
        "@ == null",
        "@ != null",
        "if (@)",
        "arguments",
    ];
    let uses = crate::lang::words(function).filter(|word| *word == name).count();
    let listed: usize = ["(@,", "(@)", ", @,", ", @)"]
        .iter()
        .map(|it| function.matches(&it.replace('@', name)).count())
        .sum();
    uses > 1 && listed == uses || tests.iter().any(|test| function.contains(&test.replace('@', name)))
}

pub(super) fn of(document: &Document) -> Definitions {
    let mut found = Definitions::new();
    let Some(source) = document.source() else { return found };
    let mut pending: Vec<(Node<'_>, Option<&str>)> =
        named_children(source.root()).into_iter().map(|it| (it, None)).collect();
    while let Some((node, class)) = pending.pop() {
        let name = document.field(node, "name");
        let mut define = |name: &str, signature: Option<Signature>| {
            let key = class.map_or_else(|| name.to_owned(), |class| format!("{class}.{name}"));
            found.entry(key).or_default().extend(signature);
        };
        match (node.kind(), name) {
            ("export_statement", _) if document.is_script() => exports(document, node, &mut define),
            ("expression_statement", _) if document.is_script() => {
                common_exports(document, node, &mut define)
            }
            _ if document.is_script() => {}
            ("function_definition", Some(name)) => {
                define(name, Signature::of(document, node, class.is_some()))
            }
            ("method_declaration", _) if document.is(Language::Go) => {}
            (
                "function_declaration" | "function_item" | "method_declaration" | "constructor_declaration",
                Some(name),
            ) => {
                define(name, Signature::of(document, node, false));
            }
            ("decorated_definition", _) => {
                let inner = node.child_by_field_name("definition");
                // A decorator may give a function any signature.
                match inner.filter(|it| it.kind() == "function_definition") {
                    Some(function) => define(document.field(function, "name").unwrap_or_default(), None),
                    None => pending.extend(inner.map(|it| (it, class))),
                }
            }
            ("class_definition" | "class_declaration" | "interface_declaration", Some(name))
                if class.is_none() =>
            {
                define(name, None);
                let members = node.child_by_field_name("body").map(named_children).unwrap_or_default();
                pending.extend(members.into_iter().map(|member| (member, Some(name))));
            }
            ("impl_item", _) if node.child_by_field_name("trait").is_none() => {
                let owner = document.field(node, "type").and_then(|it| it.split('<').next());
                let members = node.child_by_field_name("body").map(named_children).unwrap_or_default();
                pending.extend(members.into_iter().map(|member| (member, owner)));
            }
            ("expression_statement" | "type_declaration" | "const_declaration" | "var_declaration", _) => {
                let names = named_children(node)
                    .into_iter()
                    .filter_map(|it| it.child_by_field_name("left").or(it.child_by_field_name("name")));
                names
                    .filter(|it| it.named_child_count() == 0)
                    .for_each(|it| define(document.text_of(it), None));
            }
            (_, Some(name)) => define(name, None),
            _ => {}
        }
    }
    found
}

fn exports(document: &Document, statement: Node<'_>, define: &mut impl FnMut(&str, Option<Signature>)) {
    if document.text_of(statement).starts_with("export default") {
        return;
    }
    let Some(declared) = statement.child_by_field_name("declaration") else {
        for item in descendants(statement).filter(|it| it.kind() == "export_specifier") {
            let name = document.field(item, "name").unwrap_or_default();
            define(document.field(item, "alias").unwrap_or(name), local_function(document, name));
        }
        return;
    };
    let items = if declared.child_by_field_name("name").is_some() {
        vec![declared]
    } else {
        named_children(declared)
    };
    for item in items {
        let function =
            item.child_by_field_name("value").filter(|_| item.child_by_field_name("type").is_none());
        if let Some(name) = document.field(item, "name") {
            define(name, Signature::of(document, function.unwrap_or(item), false));
        }
    }
}

/// `exports.a = ...` and `module.exports = { a, b: ... }`.
fn common_exports(
    document: &Document,
    statement: Node<'_>,
    define: &mut impl FnMut(&str, Option<Signature>),
) {
    let sides = statement
        .named_child(0)
        .and_then(|it| document.field(it, "left").zip(it.child_by_field_name("right")));
    let Some((left, right)) = sides else { return };
    let signature = |value: Node<'_>| {
        Signature::of(document, value, false).or_else(|| local_function(document, document.text_of(value)))
    };
    match left.trim_start_matches("module.").split_once('.') {
        Some(("exports", name)) if !name.contains('.') => define(name, signature(right)),
        None if left == "module.exports" && right.kind() == "object" => {
            for entry in named_children(right) {
                let name = document
                    .field(entry, "key")
                    .or(document.field(entry, "name"))
                    .unwrap_or(document.text_of(entry));
                define(name, signature(entry.child_by_field_name("value").unwrap_or(entry)));
            }
        }
        _ => {}
    }
}

fn local_function(document: &Document, name: &str) -> Option<Signature> {
    let named = named_children(document.source()?.root())
        .into_iter()
        .filter(|it| document.field(*it, "name") == Some(name));
    match named.collect::<Vec<_>>()[..] {
        [function] => Signature::of(document, function, false),
        _ => None,
    }
}
