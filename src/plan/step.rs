//! One of the project's commands, with all that is needed to run it as the project does.

use crate::lang::Language;
use crate::report::StepKind;
use crate::tools::Tool;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Step {
    pub kind: StepKind,
    /// A line for `/bin/sh`, as the project wrote it.
    pub command: String,
    /// A repository path.
    pub folder: String,
    /// Exported in this order before the command runs, each as the shell word `NAME=VALUE`.
    pub variables: Vec<String>,
    /// Shell words that get `command` as one more argument, where `/bin/sh` cannot run it: `yarn exec`.
    pub launcher: Option<String>,
    /// What the command is known to start. A wrapper script has none, and is listened to all the same.
    pub tool: Option<Tool>,
    /// The version of `tool` that the project pins for this step, where it would be installed apart.
    pub version: Option<String>,
    /// The language of the project that it belongs to. With none, every file under `folder` is its concern.
    pub language: Option<Language>,
    pub origin: Origin,
    /// The steps of one command share this number. After a build that fails, the rest of its tests do not run.
    pub chain: usize,
    /// What runs in its place where its program is not installed.
    pub fallback: Vec<Step>,
    /// Files that are added to the command as arguments, as pre-commit does. With no such file it does not run.
    pub files: Option<FileFilter>,
    /// For a build that the test command leaves to the developer: it runs only when these are out of date.
    pub inputs: Option<BuildInputs>,
    /// A glob of the JUnit XML that it writes, from `folder`. Its tests are then read from there.
    pub report: Option<String>,
    /// Why regreen cannot run it anywhere, and what to do instead: a sentence each.
    pub unavailable: Option<(String, String)>,
}

/// Where a step was found.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// For people: "package.json, script `pretest`", "--test", ".github/workflows/ci.yml, job `lint`".
    pub description: String,
    pub requirement: Requirement,
}

/// What it means for a verdict when a step cannot run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Requirement {
    /// It is part of the test command, or the user named it. A change that it concerns gets no verdict without it.
    #[default]
    Required,
    /// A check that regreen found by itself. It is named, and blocks nothing.
    Optional,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct FileFilter {
    /// Without their dots. With none, any file will do.
    pub extensions: Vec<String>,
    /// Regular expressions, each known to compile. A path must match all of `include` and none of `exclude`.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// Name each file's top folder instead, so that the tool's own exclusions apply below it.
    pub by_top_folder: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct BuildInputs {
    /// Globs of the repository paths that the build reads.
    pub sources: Vec<String>,
    /// Globs of the ignored files that it writes. A plain path may lie inside an ignored folder.
    pub products: Vec<String>,
}

impl Step {
    /// For people, and the start of the id of each failure that is the step's own.
    pub fn name(&self) -> String {
        if self.folder.is_empty() {
            self.command.clone()
        } else {
            format!("{} (in {})", self.command, self.folder)
        }
    }
}
