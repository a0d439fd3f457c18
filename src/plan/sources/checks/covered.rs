//! Tells a check that the plan already has, however it is spelt.

use std::collections::{BTreeSet, HashSet};

use super::{as_check, gofmt};
use crate::plan::tree::{Tree, resolve};
use crate::plan::words::{values, words_of};
use crate::plan::{FileFilter, Step};
use crate::report::StepKind;
use crate::tools::{Tool, recognise};

const PACKAGE_OPTIONS: [&str; 2] = ["-p", "--package"];

/// What a step checks.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Subject {
    tool: Option<Tool>,
    kind: StepKind,
    folder: String,
    targets: BTreeSet<String>,
    files: Option<FileFilter>,
}

impl Subject {
    pub fn of(tree: &Tree, step: &Step) -> Self {
        Self {
            tool: step.tool,
            kind: as_check(step.kind),
            folder: step.folder.clone(),
            targets: targets(tree, step),
            files: step.files.clone(),
        }
    }
}

#[derive(Default)]
pub(super) struct Covered {
    all: HashSet<Subject>,
    without_file_filter: Vec<Subject>,
}

impl Covered {
    pub fn add(&mut self, subject: Subject) {
        if subject.files.is_none() {
            self.without_file_filter.push(subject.clone());
        }
        self.all.insert(subject);
    }

    pub fn contains(&self, subject: &Subject) -> bool {
        // A hook's files stand where the other has its targets.
        let includes_it = |other: &Subject| {
            (subject.tool, subject.kind, &subject.folder) == (other.tool, other.kind, &other.folder)
                && subject.targets.is_subset(&other.targets)
        };
        self.all.contains(subject)
            || subject.files.is_some() && self.without_file_filter.iter().any(includes_it)
    }
}

/// The paths, globs and packages that a check is given: what it reads, and its config.
fn targets(tree: &Tree, step: &Step) -> BTreeSet<String> {
    let words = values(&words_of(gofmt::plain(&step.command)).unwrap_or_default());
    let start = recognise(&words).map_or(words.len(), |known| known.position);
    let mut targets = BTreeSet::new();
    for pair in words[start..].windows(2) {
        let value = pair[1]
            .rsplit('=')
            .next()
            .unwrap_or_default()
            .trim_end_matches("/...");
        if value.contains('*')
            || tree.has_path(&step.folder, value)
            || PACKAGE_OPTIONS.contains(&&*pair[0])
        {
            targets.extend(resolve(&step.folder, value).filter(|target| *target != step.folder));
        }
    }
    targets
}
