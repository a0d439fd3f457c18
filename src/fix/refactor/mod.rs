//! Finishes a refactoring that the change began, in every file that still has the old form.

mod begun;
mod moved;
mod parameters;
mod renamed;
mod unused_imports;
mod uses;

use std::collections::{BTreeSet, HashSet};

pub(super) use self::begun::{Begun, Refactoring};
pub(super) use self::unused_imports::UnusedImports;
use super::RepairCase;
use super::draft::{Draft, MechanicalEdit, Repairer};
use super::files::Files;
use super::proposal::Doubt;
use crate::error::Result;
use crate::git::ChangeSet;
use crate::report::Engine;
use crate::testing::{Place, Splice};
use crate::text::count;

pub(super) struct Refactorings;

/// The edits so far, and what helps to tell a use of a name.
struct Editing<'a> {
    files: Files<'a>,
    /// All the repository's paths.
    paths: &'a HashSet<&'a str>,
    branch: &'a ChangeSet,
    failing: BTreeSet<Place>,
    /// The files that the refactoring at hand has edited.
    edited: BTreeSet<String>,
    doubts: Vec<Doubt>,
}

impl Editing<'_> {
    fn doubt(&mut self, clause: String) {
        self.doubts.push(Doubt::Other(clause));
    }

    fn splice(&mut self, path: &str, splices: &[Splice]) -> Result<()> {
        if self.files.splice(path, splices)? {
            self.edited.insert(path.into());
        }
        Ok(())
    }
}

impl Repairer for Refactorings {
    fn improve(&mut self, case: &RepairCase, draft: &mut Draft<'_>) -> Result<bool> {
        let is_about_layout = draft
            .baseline
            .target_results()
            .all(|it| it.is_about_layout());
        let branch = case.history.branch_with(case.repo, &draft.overlay)?;
        let Some(branch) = branch.filter(|_| !is_about_layout) else {
            return Ok(false);
        };
        let files = Files::new(case.repo, &draft.overlay);
        let paths = files.paths()?;
        let mut editing = Editing {
            files,
            paths: &paths.iter().map(String::as_str).collect(),
            branch: &branch,
            failing: draft.failing_places(),
            edited: BTreeSet::new(),
            doubts: Vec::new(),
        };
        let mut evidence = Vec::new();
        let begun = Begun::by(&branch);
        for refactoring in &begun.refactorings {
            match refactoring {
                Refactoring::Parameters(change) => change.finish(&mut editing)?,
                Refactoring::Rename(rename) => rename.finish(&mut editing)?,
                Refactoring::Move(moved) => moved.finish(&mut editing)?,
            }
            let edited = std::mem::take(&mut editing.edited).len();
            if edited > 0 {
                if let Some(name) = refactoring
                    .new_name()
                    .filter(|it| begun.uncertain.contains(it))
                {
                    editing.doubt(format!(
                        "`{name}` differs from the definition that it seems to replace"
                    ));
                }
                let files = count(edited, "file");
                evidence.push(format!(
                    "Your change {refactoring}; the patch follows it in {files}."
                ));
            }
        }
        let Editing {
            files, mut doubts, ..
        } = editing;
        doubts.extend(files.edits_tests.then_some(Doubt::UpdatesTests));
        draft.extend(MechanicalEdit {
            engine: Engine::Refactor,
            overlay: files.overlay,
            evidence,
            doubts,
        })
    }
}
