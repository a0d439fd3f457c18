//! Where a value comes from, and how a string was put together, as far as one function shows.

use super::Document;
use crate::lang::spec::flow::{Assignment, FLOW};
use crate::lang::{Node, ancestors, descendants, is_function, named_children, string_value};
use crate::report::Severity;

/// How many assignments are followed back.
const MAX_STEPS: usize = 4;
/// Longer functions and expressions are not traced.
const MAX_NODES: usize = 20_000;

/// Greater is less to be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Taint {
    /// A literal, a constant, a number, or something quoted for the purpose.
    Safe,
    Unknown,
    Parameter,
    /// A web request or the page's address.
    Request,
}

impl Taint {
    /// Critical where a caller or a client is seen to control the value; `None` where nobody does.
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Safe => None,
            Self::Unknown => Some(Severity::Major),
            Self::Parameter | Self::Request => Some(Severity::Critical),
        }
    }
}

/// A string with values spliced in.
#[derive(Debug, Default)]
pub(crate) struct Composed {
    /// The literal parts, joined.
    pub text: String,
    /// Each value: where in `text` it goes, its code, and its origin.
    pub values: Vec<(usize, String, Taint)>,
}

const CLEANERS: [&str; 12] = [
    "quote",
    "escape",
    "sanitiz",
    "sanitis",
    "secure_",
    "safe_",
    "basename",
    "encodeuri",
    "parseint",
    "itoa",
    "atoi",
    "tofixed",
];

impl Document {
    pub fn origin(&self, node: Node<'_>) -> Taint {
        self.trace(node, 0)
    }

    /// `node` as literal text and values, through concatenation, formatting and local variables.
    pub fn composed(&self, node: Node<'_>) -> Composed {
        let mut composed = Composed::default();
        self.compose(node, 0, &mut composed);
        composed
    }

    fn trace(&self, node: Node<'_>, steps: usize) -> Taint {
        let (mut worst, mut pending) = (Taint::Safe, vec![node]);
        if node.descendant_count() > MAX_NODES {
            return Taint::Unknown;
        }
        while let Some(node) = pending.pop() {
            let code = self.text_of(node);
            let origin = if let Some(call) = self.call(node) {
                let name = call.method.to_lowercase();
                if ["int", "float", "len", "number", "base"].contains(&&*name)
                    || CLEANERS.iter().any(|it| name.contains(it))
                {
                    continue;
                }
                pending.extend(call.receiver.into_iter().chain(call.args.iter().copied()));
                let head = &self.text[node.start_byte()
                    ..call.args.first().map_or(node.end_byte(), Node::start_byte)];
                match name.as_str() {
                    _ if reads_request(head) => Taint::Request,
                    "input" => Taint::Parameter,
                    "format" | "join" => Taint::Safe,
                    _ => Taint::Unknown,
                }
            } else if FLOW.accesses.contains(&node.kind()) {
                match () {
                    () if reads_request(code) => Taint::Request,
                    () if is_constant(code) => Taint::Safe,
                    () => Taint::Unknown,
                }
            } else if node.kind() == "identifier" {
                self.trace_name(code, node, steps)
            } else {
                pending.extend(named_children(node));
                Taint::Safe
            };
            worst = worst.max(origin);
        }
        worst
    }

    fn trace_name(&self, name: &str, at: Node<'_>, steps: usize) -> Taint {
        let values = if steps < MAX_STEPS {
            self.values_of(name, at)
        } else {
            Vec::new()
        };
        let assigned = values
            .iter()
            .take(8)
            .map(|value| self.trace(*value, steps + 1))
            .max();
        assigned.unwrap_or_else(|| {
            let lists = ancestors(at)
                .filter(|it| is_function(*it))
                .filter_map(|function| {
                    function
                        .child_by_field_name("parameters")
                        .or_else(|| function.child_by_field_name("parameter"))
                });
            let declared = lists
                .flat_map(descendants)
                .find(|it| it.kind() == "identifier" && self.text_of(*it) == name);
            let kind = declared.and_then(|it| self.field(it.parent()?, "type"));
            match declared {
                _ if is_constant(name) || kind.is_some_and(|kind| self.is_number_type(kind)) => {
                    Taint::Safe
                }
                Some(_) if !matches!(name, "self" | "cls") => Taint::Parameter,
                _ => Taint::Unknown,
            }
        })
    }

    /// Only where a compiler enforces it.
    fn is_number_type(&self, kind: &str) -> bool {
        let bare = kind.trim_end_matches(|c: char| c.is_ascii_digit());
        self.spec().is_some_and(|it| it.enforces_types)
            && [
                "int", "uint", "long", "float", "double", "bool", "boolean", "i", "u", "f", "usize",
            ]
            .contains(&bare)
    }

    /// What `name` was last set to before `at` in its function, and what was appended to it since.
    fn values_of<'a>(&self, name: &str, at: Node<'a>) -> Vec<Node<'a>> {
        let scope = ancestors(at).find(|it| is_function(*it) || it.parent().is_none());
        let Some(scope) = scope.filter(|scope| scope.descendant_count() <= MAX_NODES) else {
            return Vec::new();
        };
        let mut values = Vec::new();
        for node in descendants(scope).take_while(|node| node.start_byte() < at.start_byte()) {
            let Some(&Assignment { target, value, .. }) =
                FLOW.assignments.iter().find(|it| it.kind == node.kind())
            else {
                continue;
            };
            let binds = |target: &str| {
                target == name
                    || target.starts_with('{')
                        && target.split(['{', '}', ',', ' ']).any(|it| it == name)
            };
            if node.end_byte() <= at.start_byte() && self.field(node, target).is_some_and(binds) {
                if self.field(node, "operator") != Some("+=") {
                    values.clear();
                }
                values.extend(node.child_by_field_name(value));
            }
        }
        values
    }

    fn compose(&self, node: Node<'_>, steps: usize, into: &mut Composed) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            let (children, operator) = (named_children(node), self.field(node, "operator"));
            let literal = |node| string_value(self.source()?, node);
            let assigned = match node.kind() {
                "identifier" if steps < MAX_STEPS => self.values_of(self.text_of(node), node),
                _ => Vec::new(),
            };
            if let Some(text) = literal(node) {
                into.text += text;
            } else if !assigned.is_empty() {
                assigned
                    .into_iter()
                    .take(8)
                    .for_each(|value| self.compose(value, steps + 1, into));
            } else if let Some((template, args)) = self.formatting(node) {
                let mut pattern = Composed::default();
                self.compose(template, steps + 1, &mut pattern);
                self.fill(&pattern.text, &args, node, into);
                into.values.extend(
                    pattern
                        .values
                        .into_iter()
                        .map(|(_, code, origin)| (into.text.len(), code, origin)),
                );
            } else {
                match node.kind() {
                    kind if FLOW.string_text.contains(&kind) => into.text += self.text_of(node),
                    kind if FLOW.quotes.contains(&kind) => {}
                    kind if FLOW.interpolations.contains(&kind) => pending.extend(children.first()),
                    kind if FLOW.sequences.contains(&kind)
                        || FLOW.concatenations.contains(&kind) && operator == Some("+") =>
                    {
                        pending.extend(children.into_iter().rev())
                    }
                    _ => into.values.push((
                        into.text.len(),
                        self.text_of(node).into(),
                        self.origin(node),
                    )),
                }
            }
        }
    }

    /// The template and the arguments of `%`, `.format()`, `Sprintf`, `String.format` or `format!`.
    fn formatting<'a>(&'a self, node: Node<'a>) -> Option<(Node<'a>, Vec<Node<'a>>)> {
        if FLOW.percent_formats.contains(&node.kind()) && self.field(node, "operator") == Some("%")
        {
            let right = node.child_by_field_name("right")?;
            let args = if FLOW.argument_tuples.contains(&right.kind()) {
                named_children(right)
            } else {
                vec![right]
            };
            return Some((node.child_by_field_name("left")?, args));
        }
        let call = self.call(node)?;
        if call.is(FLOW.format_functions) {
            return Some((*call.args.first()?, call.args[1..].to_vec()));
        }
        let args = call
            .args
            .iter()
            .copied()
            .chain(call.keywords.iter().map(|(_, value)| *value))
            .collect();
        matches!(call.method, "format" | "formatted").then_some((call.receiver?, args))
    }

    /// Copies a format string, with an argument at each `%s` or `{}`.
    fn fill(&self, mut template: &str, args: &[Node<'_>], at: Node<'_>, into: &mut Composed) {
        let (mut rest, braces) = (
            args.iter(),
            template.contains('{') && template.contains('}'),
        );
        while let Some(start) = template.find(if braces { '{' } else { '%' }) {
            into.text += &template[..start];
            let closes = |c: char| {
                if braces {
                    c == '}' || c == '{'
                } else {
                    c.is_ascii_alphabetic() || c == '%'
                }
            };
            let Some(length) = template[start + 1..].find(closes) else {
                return;
            };
            let slot = &template[start + 1..start + length + 2];
            template = &template[start + length + 2..];
            let name = slot.split(['}', ':']).next().unwrap_or_default();
            let (code, origin) = match slot {
                "%" | "{" => continue,
                _ if FLOW.capturing_calls.contains(&at.kind()) && !name.is_empty() => {
                    (name, self.trace_name(name, at, 1))
                }
                _ => match rest.next().or(args.last()) {
                    Some(_) if !braces && slot.ends_with(['d', 'f', 'q']) => continue,
                    Some(arg) => (self.text_of(*arg), self.origin(*arg)),
                    None => continue,
                },
            };
            into.values.push((into.text.len(), code.into(), origin));
        }
        into.text += template;
    }
}

fn reads_request(code: &str) -> bool {
    FLOW.request_parts.iter().any(|part| code.contains(part))
}

fn is_constant(name: &str) -> bool {
    let last = name.rsplit(['.', ':']).next().unwrap_or(name);
    last.len() > 1 && !last.contains(char::is_lowercase)
        || matches!(last, "__dirname" | "__file__" | "__name__")
}
