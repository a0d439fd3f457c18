//! Puts a numbered probe before each statement, on the same line, and turns numbers back into lines.

use std::collections::{BTreeSet, HashSet};

use super::{rewritten, runtime_code, runtime_name};
use crate::git::Overlay;
use crate::lang::spec::instrument::{Instrumenter, Probe, Support, Wrapping};
use crate::lang::{Language, Node, Source, line_of, matches_any};
use crate::sandbox::Workspace;
use crate::testing::{Coverage, Edge, Place};

/// Larger files are generated or bundled, and nobody repairs those by hand.
const LARGEST_FILE: usize = 500_000;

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
        let (mut probes, focus) = (
            Self::default(),
            focus
                .iter()
                .map(|place| &place.file)
                .collect::<HashSet<_>>(),
        );
        for file in files
            .iter()
            .filter(|file| focus.is_empty() || focus.contains(file))
        {
            probes.add(workspace, file);
        }
        probes
    }

    fn add(&mut self, workspace: &Workspace, file: &str) -> Option<()> {
        let blob = workspace
            .read(file)
            .filter(|blob| blob.bytes.len() <= LARGEST_FILE)?;
        let text = blob.text()?;
        let language = Language::of(file)?;
        let instrumenter = language.spec().instrumenter?;
        let (source, runtime) = (Source::parse(language, &text.content), runtime_name(file));
        let (sites, mut insertions) = (sites(&source, instrumenter), Vec::<(usize, String)>::new());
        let probed: HashSet<usize> = sites.iter().map(|site| site.node.id()).collect();
        for (index_in_file, site) in sites.iter().enumerate() {
            let probe = instrumenter.probe(
                &runtime,
                &Probe {
                    node: site.node,
                    number: self.lines.len(),
                    index_in_file,
                },
            );
            let (before, after) = match site.wrapping {
                Wrapping::None => (format!("{probe}; "), ""),
                Wrapping::Braces => (format!("{{ {probe}; "), " }"),
                Wrapping::Comma => (format!("({probe}, "), ")"),
            };
            insertions.extend([(site.start, before), (site.node.end_byte(), after.into())]);
            self.lines
                .push((self.files.len() as u32, own_lines(site.node, &probed)));
        }
        self.files.push(file.into());
        let Support {
            imports: (top, imports),
            template,
            ..
        } = instrumenter.support(&source);
        let support = runtime_code(template, &runtime, sites.len());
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
        errors
            .into_iter()
            .filter(|place| self.overlay.remove(&place.file).is_some())
            .count()
            > 0
    }

    /// No test is in it yet.
    pub fn coverage(&self) -> Coverage {
        Coverage {
            files: self.files.clone(),
            ..Coverage::default()
        }
    }

    pub fn steps(&self, reached: impl IntoIterator<Item = usize>) -> Vec<Edge> {
        let probes = reached
            .into_iter()
            .filter_map(|number| self.lines.get(number));
        let steps = probes.flat_map(|(file, lines)| {
            lines.iter().map(|&to| Edge {
                file: *file,
                from: 0,
                to,
            })
        });
        let mut seen = HashSet::new();
        steps.filter(|step| seen.insert(*step)).collect()
    }
}

struct ProbeSite<'t> {
    node: Node<'t>,
    /// Before the node's attributes, if it has any.
    start: usize,
    wrapping: Wrapping,
}

fn sites<'t>(source: &'t Source, instrumenter: &dyn Instrumenter) -> Vec<ProbeSite<'t>> {
    let mut sites = Vec::new();
    for node in source.nodes() {
        let mut attributes = None;
        for statement in instrumenter.statements(node) {
            if matches_any(instrumenter.statement_kinds().attributes, statement.kind()) {
                attributes = attributes.or(Some(statement.start_byte()));
                continue;
            }
            let start = attributes.take().unwrap_or(statement.start_byte());
            if instrumenter.can_probe(statement) {
                sites.push(ProbeSite {
                    node: statement,
                    start,
                    wrapping: Wrapping::None,
                });
            }
        }
        if let Some((body, wrapping)) = instrumenter.bare_body(node)
            && !body.kind().ends_with("block")
            && !body.is_extra()
        {
            sites.push(ProbeSite {
                node: body,
                start: body.start_byte(),
                wrapping,
            });
        }
    }
    // A parser's guess at broken code is no place for a probe.
    sites.retain(|site| !site.node.has_error() && instrumenter.can_change(source, site.node));
    sites
}

/// The lines on which the node has tokens that no inner probe stands for.
fn own_lines(node: Node, probed: &HashSet<usize>) -> Vec<u32> {
    let (mut lines, mut open) = (BTreeSet::from([line_of(node) as u32]), vec![node]);
    while let Some(next) = open.pop() {
        if next.child_count() == 0 && next.is_named() && !next.is_extra() {
            lines.insert(line_of(next) as u32);
        }
        open.extend(
            next.children(&mut next.walk())
                .filter(|child| !probed.contains(&child.id())),
        );
    }
    lines.into_iter().collect()
}
