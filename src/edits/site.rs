//! A site is one statement, less the blocks and clauses that it holds: the unit that is suspected and edited.

use std::ops::{Range, RangeInclusive};

use super::ingredients::parameters;
use crate::lang::spec::edits::EditGrammar;
use crate::lang::{Node, Source, ancestors, descendants, is_function, line_of};

#[derive(Debug, Clone)]
pub(crate) struct Site<'a> {
    pub(super) node: Node<'a>,
    /// From its start to its first block, or to its end.
    pub head: Range<usize>,
    pub lines: RangeInclusive<usize>,
    /// The innermost function around it.
    pub(super) function: Option<Node<'a>>,
    pub is_function_header: bool,
}

impl<'a> Site<'a> {
    /// Every site of the file in source order; none for a language without a grammar table.
    pub fn all(source: &'a Source) -> Vec<Self> {
        let Some(grammar) = source.language.spec().edits else {
            return Vec::new();
        };
        let mut sites = Vec::new();
        let mut pending = vec![(source.root(), false, None)];
        while let Some((node, is_site, function)) = pending.pop() {
            let children: Vec<Node> = node
                .named_children(&mut node.walk())
                .filter(|child| !child.is_extra())
                .collect();
            if is_site && !grammar.blocks.contains(&node.kind()) && !is_documentation(grammar, node)
            {
                sites.push(Self::new(source, grammar, node, &children, function));
            }
            let function = if grammar.functions.contains(&node.kind()) {
                Some(node)
            } else {
                function
            };
            let is_block = grammar.blocks.contains(&node.kind());
            let as_site = |child: Node<'a>| {
                (
                    child,
                    is_block || grammar.clauses.contains(&child.kind()),
                    function,
                )
            };
            pending.extend(
                children
                    .into_iter()
                    .rev()
                    .filter(|child| child.child_count() > 0)
                    .map(as_site),
            );
        }
        sites
    }

    fn new(
        source: &Source,
        grammar: &EditGrammar,
        node: Node<'a>,
        children: &[Node],
        function: Option<Node<'a>>,
    ) -> Self {
        let inner = children.iter().find(|child| ends_site(grammar, **child));
        let text = source.text[node.start_byte()..inner.map_or(node.end_byte(), Node::start_byte)]
            .trim_end();
        let first = line_of(node);
        Self {
            node,
            head: node.start_byte()..node.start_byte() + text.len(),
            lines: first..=first + text.matches('\n').count(),
            function,
            is_function_header: grammar.functions.contains(&node.kind())
                || grammar.special.decorated.contains(&node.kind()),
        }
    }

    pub fn kind(&self) -> &str {
        self.node.kind()
    }

    /// The name and the lines of the function that it is in, or is the header of.
    pub fn owner(&self, source: &'a Source) -> Option<(&'a str, RangeInclusive<usize>)> {
        let defined = self
            .node
            .child_by_field_name("definition")
            .unwrap_or(self.node);
        let function = if self.is_function_header {
            defined
        } else {
            self.function?
        };
        Some((
            source.field(function, "name").unwrap_or_default(),
            line_of(function)..=function.end_position().row + 1,
        ))
    }

    /// The names of the functions and classes around it, innermost first.
    pub fn owner_names(&self, source: &'a Source) -> impl Iterator<Item = &'a str> + use<'a> {
        std::iter::once(self.node)
            .chain(ancestors(self.node))
            .filter_map(|node| source.field(node, "name"))
    }

    /// The name that a statement outside any function gives a value to.
    pub fn defined_name(&self, source: &'a Source) -> Option<&'a str> {
        if self.function.is_some() || self.is_function_header {
            return None;
        }
        let declared = self
            .node
            .child_by_field_name("declaration")
            .unwrap_or(self.node);
        let named = [Some(declared), declared.named_child(0)]
            .into_iter()
            .flatten()
            .find_map(|node| {
                let gives_value = node
                    .child_by_field_name("right")
                    .or_else(|| node.child_by_field_name("value"))
                    .is_some();
                source
                    .field(node, "left")
                    .or_else(|| source.field(node, "name"))
                    .filter(|_| gives_value)
            });
        super::words(named?).next()
    }

    /// What an assignment, a declaration or a loop gives a value to, as it is written.
    pub fn target(&self, source: &'a Source) -> Option<&'a str> {
        let parts = [Some(self.node), self.node.named_child(0)]
            .into_iter()
            .flatten();
        let sets = |node: &Node| {
            ["assignment", "declarat", "for_"]
                .iter()
                .any(|kind| node.kind().contains(kind))
        };
        parts.filter(sets).find_map(|node| {
            ["left", "pattern", "name"]
                .iter()
                .find_map(|field| source.field(node, field))
        })
    }

    /// The bytes of the outermost function that it is in, or is the header of.
    pub fn outermost_function(&self) -> Option<Range<usize>> {
        let around = std::iter::once(self.node).chain(ancestors(self.node));
        Some(around.filter(|it| is_function(*it)).last()?.byte_range())
    }

    /// The bytes of the file's own statement or definition that holds it.
    pub fn top_level_item(&self) -> Range<usize> {
        let around = ancestors(self.node).filter(|it| it.parent().is_some());
        around.last().unwrap_or(self.node).byte_range()
    }

    /// The parameters of its function that nothing there uses.
    pub fn unused_parameters(&self, source: &'a Source) -> Vec<&'a str> {
        let Some(function) = self.function else {
            return Vec::new();
        };
        let mut names = parameters(source, function);
        names.retain(|name| {
            let uses = descendants(function)
                .filter(|node| node.kind() == "identifier" && source.text_of(*node) == *name);
            uses.count() == 1
        });
        names
    }

    pub fn is_in_function(&self) -> bool {
        self.function.is_some()
    }
}

pub(super) fn ends_site(grammar: &EditGrammar, node: Node) -> bool {
    grammar.blocks.contains(&node.kind()) || grammar.clauses.contains(&node.kind())
}

pub(super) fn is_documentation(grammar: &EditGrammar, node: Node) -> bool {
    node.kind() == "expression_statement"
        && node
            .named_child(0)
            .is_some_and(|child| grammar.special.docstrings.contains(&child.kind()))
}
