//! Removes an import that nothing uses, where a check or the compiler objects to it.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::fix::RepairCase;
use crate::fix::draft::{Draft, MechanicalEdit, Repairer};
use crate::fix::files::Files;
use crate::git::path;
use crate::lang::import_edits::ImportStatement;
use crate::lang::{Import, Source, line_of, string_value, uses_of};
use crate::report::Engine;
use crate::testing::{Splice, TestResult};

/// How linters and compilers say it.
const UNUSED: &[&str] = &["unused", "Unused", "not used", "never used", "never read"];

pub(in crate::fix) struct UnusedImports;

impl Repairer for UnusedImports {
    fn improve(&mut self, case: &RepairCase, draft: &mut Draft<'_>) -> Result<bool> {
        let objections: Vec<&TestResult> = draft
            .baseline
            .target_results()
            .filter(|it| !it.is_test() && UNUSED.iter().any(|sign| it.message.contains(sign)))
            .collect();
        let places = objections.iter().flat_map(|it| it.places());
        let mut paths: BTreeSet<String> = places.map(|it| it.file).collect();
        // The root of a package imports names in order to offer them.
        paths.retain(|file| path::file_name(file) != "__init__.py");
        let (mut files, mut evidence) = (Files::new(case.repo, &draft.overlay), Vec::new());
        for file in paths {
            let document = files.document(&file)?;
            let Some(source) = document.as_ref().and_then(|it| it.source()) else {
                continue;
            };
            let mut splices = Vec::new();
            for statement in ImportStatement::all(source) {
                let lines = line_of(statement.node)..=statement.node.end_position().row + 1;
                let is_objected_to = |import: &Import| {
                    objections.iter().any(|it| {
                        it.places()
                            .any(|at| at.file == file && lines.contains(&at.line))
                            && uses_of(&import.local, &it.message).next().is_some()
                    })
                };
                let mut unused: Vec<&Import> = statement.imports.iter().collect();
                unused.retain(|it| is_objected_to(it) && !is_used(source, &statement, it));
                if unused.is_empty() {
                    continue;
                }
                evidence.extend(
                    unused
                        .iter()
                        .map(|it| format!("Nothing in {file} uses `{}`.", it.local)),
                );
                splices.extend(statement.removal(source, &unused).into_iter().map(|range| {
                    Splice {
                        range,
                        text: String::new(),
                    }
                }));
            }
            files.splice(&file, &splices)?;
        }
        draft.extend(MechanicalEdit {
            engine: Engine::Refactor,
            overlay: files.overlay,
            evidence,
            doubts: Vec::new(),
        })
    }
}

/// A string that is just the name may be an export, or a type in quotes.
fn is_used(source: &Source, statement: &ImportStatement<'_>, import: &Import) -> bool {
    let own = statement.node.byte_range();
    let passes_it_on = source.text_of(statement.node).starts_with("export")
        || source.text_of(statement.node).starts_with("pub");
    passes_it_on
        || import.local == "*"
        || source
            .nodes()
            .filter(|it| !own.contains(&it.start_byte()))
            .any(|node| {
                let is_a_name =
                    node.kind().contains("identifier") && source.text_of(node) == import.local;
                is_a_name || string_value(source, node) == Some(&import.local)
            })
}
