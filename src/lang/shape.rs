//! Functions, branches and bindings, told apart in the same way in every language.

use std::ops::Range;

use super::spec::kinds::KINDS;
use super::{Node, Source, ancestors, descendants, is_docstring, named_children};

/// Named functions, methods and closures.
pub(crate) fn is_function(node: Node<'_>) -> bool {
    node.is_named() && KINDS.functions.contains(&node.kind())
}

pub(crate) fn enclosing_function(node: Node<'_>) -> Option<Node<'_>> {
    ancestors(node).find(|above| is_function(*above))
}

/// A function's own name, or that of what it is assigned to.
pub(crate) fn function_name<'a>(source: &'a Source, function: Node<'_>) -> Option<&'a str> {
    let name = source.field(function, "name").or_else(|| {
        let parent = function.parent()?;
        ["name", "left", "key", "pattern"]
            .iter()
            .find_map(|field| source.field(parent, field))
    })?;
    name.trim_matches(['"', '\'']).rsplit('.').next()
}

/// The names in a function's parameter list, types left out where the grammar marks them.
pub(crate) fn parameter_names<'a>(source: &'a Source, function: Node<'_>) -> Vec<&'a str> {
    let list = ["parameters", "parameter"]
        .iter()
        .find_map(|field| function.child_by_field_name(field));
    let is_name = |node: &Node<'_>| {
        let in_field = |above: Node<'_>, field| {
            above
                .child_by_field_name(field)
                .is_some_and(|it| it.byte_range().contains(&node.start_byte()))
        };
        matches!(
            node.kind(),
            "identifier" | "shorthand_property_identifier_pattern"
        ) && !ancestors(*node)
            .take_while(|above| *above != function)
            .any(|above| {
                ["type", "value", "right"]
                    .iter()
                    .any(|field| in_field(above, field))
            })
    };
    list.into_iter()
        .flat_map(descendants)
        .filter(is_name)
        .map(|node| source.text_of(node))
        .collect()
}

/// A block's statements, less comments and docstrings. Anything else stands for itself.
pub(crate) fn statements(body: Node<'_>) -> Vec<Node<'_>> {
    if !KINDS.blocks.contains(&body.kind()) && body.kind() != "else_clause" {
        return vec![body];
    }
    match named_children(body)[..] {
        [only] if only.kind() == "statement_list" || body.kind() == "else_clause" => {
            statements(only)
        }
        ref all => all
            .iter()
            .copied()
            .filter(|it| !is_docstring(bare_expression(*it)))
            .collect(),
    }
}

pub(crate) fn next_statement(node: Node<'_>) -> Option<Node<'_>> {
    std::iter::successors(node.next_named_sibling(), Node::next_named_sibling)
        .find(|it| !it.is_extra())
}

pub(crate) fn previous_statement(node: Node<'_>) -> Option<Node<'_>> {
    std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling)
        .find(|it| !it.is_extra())
}

/// `None` if other code stands before the node on its line.
pub(crate) fn indentation<'t>(text: &'t str, node: Node) -> Option<&'t str> {
    Some(&text[whole_lines(text, node).start..node.start_byte()])
        .filter(|before| before.trim().is_empty())
}

pub(crate) fn whole_lines(text: &str, node: Node) -> Range<usize> {
    let start = text[..node.start_byte()].rfind('\n').map_or(0, |at| at + 1);
    start
        ..text[node.end_byte()..]
            .find('\n')
            .map_or(text.len(), |at| node.end_byte() + at + 1)
}

/// An expression without the statement, `return`, parentheses or one-item list around it.
pub(crate) fn bare_expression(mut node: Node<'_>) -> Node<'_> {
    while KINDS.wrappers.contains(&node.kind())
        && let [inner] = named_children(node)[..]
    {
        node = inner;
    }
    node
}

/// The identifiers, keywords and numbers in a piece of code or prose.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_of_a_word(c))
        .filter(|word| !word.is_empty())
}

/// Where `word` stands whole in `text`. Far quicker than looking through [`words`].
pub(crate) fn uses_of(word: &str, text: &str) -> impl Iterator<Item = usize> {
    let starts = text.match_indices(word).map(|(at, _)| at);
    starts.filter(|&at| {
        !text[..at].ends_with(is_of_a_word) && !text[at + word.len()..].starts_with(is_of_a_word)
    })
}

fn is_of_a_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// A node's code without comments, docstrings or whatever else a formatter may change.
pub(crate) fn canonical(source: &Source, node: Node<'_>) -> String {
    let (mut code, mut at) = (String::new(), node.start_byte());
    for prose in descendants(node).filter(|it| it.is_extra() && !it.is_error() || is_docstring(*it))
    {
        if prose.start_byte() >= at {
            code.push_str(&source.text[at..prose.start_byte()]);
            at = prose.end_byte();
        }
    }
    code.push_str(&source.text[at..node.end_byte()]);
    let kept = code
        .chars()
        .filter(|c| !c.is_whitespace() && !",;()".contains(*c));
    kept.map(|c| if c == '\'' { '"' } else { c }).collect()
}
