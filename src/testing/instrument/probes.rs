//! Puts a numbered probe before each statement, on the same line, and turns numbers back into lines.

use std::collections::{BTreeSet, HashSet};

use super::dialect::Dialect;
use super::rewritten;
use crate::git::Overlay;
use crate::lang::{Language, Node, Source, descendants, line_of};
use crate::sandbox::Workspace;
use crate::testing::{Coverage, Place, Step};

/// Larger files are generated or bundled, and nobody repairs those by hand.
const LARGEST_FILE: usize = 500_000;

/// Statements that do not run, or that must stay first or next to their neighbour.
const NOT_RUN: &str = "import_statement function_declaration generator_function_declaration function_signature \
    interface_declaration type_alias_declaration ambient_declaration empty_statement use_declaration \
    macro_definition extern_crate_declaration";

#[derive(Default)]
pub(crate) struct Probes {
    /// The files with probes in them.
    pub overlay: Overlay,
    files: Vec<String>,
    /// For each probe: an index into `files`, and the lines that it stands for.
    lines: Vec<(u32, Vec<u32>)>,
}

impl Probes {
    /// Instruments those of `files` that hold a line of `focus`, or all of them if it is empty.
    pub fn new(workspace: &Workspace, files: &[String], focus: &[Place]) -> Self {
        let (mut probes, focus) =
            (Self::default(), focus.iter().map(|place| &place.file).collect::<HashSet<_>>());
        for file in files.iter().filter(|file| focus.is_empty() || focus.contains(file)) {
            probes.add(workspace, file);
        }
        probes
    }

    fn add(&mut self, workspace: &Workspace, file: &str) -> Option<()> {
        let blob = workspace.read(file).filter(|blob| blob.bytes.len() <= LARGEST_FILE)?;
        let text = blob.text()?;
        let source = Source::parse(Language::of(file)?, &text.content);
        let (dialect, first) = (Dialect::new(file, &source), self.lines.len());
        let (sites, mut insertions) = (sites(&source, &dialect), Vec::<(usize, String)>::new());
        let probed: HashSet<usize> = sites.iter().map(|site| site.node.id()).collect();
        for site in &sites {
            let probe = dialect.probe(site.node, self.lines.len(), first);
            let (before, after) = match site.wrapping {
                Wrapping::None => (format!("{probe}; "), ""),
                Wrapping::Braces => (format!("{{ {probe}; "), " }"),
                Wrapping::Comma => (format!("({probe}, "), ")"),
            };
            insertions.extend([(site.start, before), (site.node.end_byte(), after.into())]);
            self.lines.push((self.files.len() as u32, own_lines(site.node, &probed)));
        }
        self.files.push(file.into());
        let ((top, imports), support) = dialect.support(sites.len());
        insertions.extend([(top, imports.into()), (source.text.len(), support)]);
        // Where one node ends as the next begins, the closing bracket comes first.
        insertions.sort_by_key(|(at, text)| (*at, !text.starts_with([' ', ')'])));
        let (mut content, mut copied) = (String::new(), 0);
        for (at, insertion) in insertions {
            content.extend([&source.text[copied..at], &insertion]);
            copied = at;
        }
        let blob = rewritten(&blob, &text, &content).filter(|_| !sites.is_empty())?;
        self.overlay.insert(file.into(), Some(blob));
        Some(())
    }

    /// Takes the probes out of the files that these errors name. Returns whether any had them.
    pub fn spare(&mut self, errors: impl IntoIterator<Item = Place>) -> bool {
        errors.into_iter().filter(|place| self.overlay.remove(&place.file).is_some()).count() > 0
    }

    /// No test is in it yet.
    pub fn coverage(&self) -> Coverage {
        Coverage { files: self.files.clone(), ..Coverage::default() }
    }

    pub fn steps(&self, reached: impl IntoIterator<Item = usize>) -> Vec<Step> {
        let probes = reached.into_iter().filter_map(|number| self.lines.get(number));
        let steps =
            probes.flat_map(|(file, lines)| lines.iter().map(|&to| Step { file: *file, from: 0, to }));
        let mut seen = HashSet::new();
        steps.filter(|step| seen.insert(*step)).collect()
    }
}

struct Site<'t> {
    node: Node<'t>,
    /// Before the node's attributes, if it has any.
    start: usize,
    wrapping: Wrapping,
}

enum Wrapping {
    None,
    Braces,
    Comma,
}

fn sites<'t>(source: &'t Source, dialect: &Dialect) -> Vec<Site<'t>> {
    let mut sites = Vec::new();
    for node in descendants(source.root()).filter(Node::is_named) {
        let mut attributes = None;
        for statement in dialect.statements(node) {
            if statement.kind() == "attribute_item" {
                attributes = attributes.or(Some(statement.start_byte()));
                continue;
            }
            let start = attributes.take().unwrap_or(statement.start_byte());
            sites.extend(runs(statement).then_some(Site {
                node: statement,
                start,
                wrapping: Wrapping::None,
            }));
        }
        let (bare, wrapping) = match node.kind() {
            "match_arm" => (node.child_by_field_name("value"), Wrapping::Braces),
            "arrow_function" => (node.child_by_field_name("body"), Wrapping::Comma),
            "if_statement" => (node.child_by_field_name("consequence"), Wrapping::Braces),
            "else_clause" if source.language.is_script() => (node.named_child(0), Wrapping::Braces),
            _ => continue,
        };
        let bare = bare.filter(|body| !body.kind().ends_with("block") && !body.is_extra());
        sites.extend(bare.map(|node| Site { node, start: node.start_byte(), wrapping }));
    }
    // A parser's guess at broken code is no place for a probe.
    sites.retain(|site| !site.node.has_error() && dialect.can_change(site.node));
    sites
}

fn runs(statement: Node) -> bool {
    let inner = statement.child_by_field_name("declaration").unwrap_or(statement);
    let is_directive = inner.kind() == "expression_statement"
        && inner.child(0).is_some_and(|first| first.kind() == "string");
    !is_directive && !inner.kind().ends_with("_item") && !crate::lang::listed(NOT_RUN, inner.kind())
}

/// The lines on which the node has tokens that no inner probe stands for.
fn own_lines(node: Node, probed: &HashSet<usize>) -> Vec<u32> {
    let (mut lines, mut open) = (BTreeSet::from([line_of(node) as u32]), vec![node]);
    while let Some(next) = open.pop() {
        if next.child_count() == 0 && next.is_named() && !next.is_extra() {
            lines.insert(line_of(next) as u32);
        }
        open.extend(next.children(&mut next.walk()).filter(|child| !probed.contains(&child.id())));
    }
    lines.into_iter().collect()
}
