//! What the listeners in Python and JavaScript are told, as `orders.json`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use crate::sandbox::Workspace;
use crate::testing::{Request, Sparing, StepCommand, ids};
use crate::tools::{Framework, Tool};

#[derive(Serialize)]
pub(crate) struct Orders<'a> {
    /// The repository as tests see it, and the user's own checkouts of it.
    root: String,
    checkouts: Vec<String>,
    /// The step's folder in it.
    folder: &'a str,
    /// The folder that the ids of Python's tests start from.
    python_home: &'a str,
    expects_pytest: bool,
    volatile: &'static str,
    /// The run decides, so nothing may change but that it carries on after a failure.
    as_written: bool,
    tests: &'a Option<Vec<String>>,
    /// The absolute paths of the files that hold `tests`, if their ids tell.
    pub(super) files: Option<Vec<String>>,
    done: &'a [String],
    select: &'a [String],
    reversed: bool,
    coverage: bool,
    focus: BTreeMap<&'a str, Vec<usize>>,
    /// In seconds.
    patience: Option<f64>,
    budget: Option<f64>,
    sparing: &'a Sparing,
    /// For Python's warm worker: load the tests, and then take further orders.
    pub serve: bool,
    /// For JavaScript's: the arms to try on each test, and when to stop, in milliseconds since 1970.
    pub trials: Option<Value>,
    pub deadline: Option<u64>,
}

/// With more files than this, all are loaded.
const MAX_FILES: usize = 500;

impl<'a> Orders<'a> {
    pub fn new(command: &'a StepCommand, workspace: &Workspace, request: &'a Request) -> Self {
        let host = &command.host;
        let mut focus = BTreeMap::<&str, Vec<usize>>::new();
        for place in &request.focus {
            focus.entry(&place.file).or_default().push(place.line);
        }
        Self {
            root: workspace.root().to_string_lossy().into(),
            checkouts: host
                .checkouts
                .iter()
                .map(|it| it.to_string_lossy().into())
                .collect(),
            folder: &command.step.folder,
            python_home: &command.environment.python_home,
            expects_pytest: command.step.tool == Some(Tool::Framework(Framework::Pytest)),
            volatile: ids::VOLATILE,
            as_written: request.is_whole() && host.select.is_empty(),
            tests: &request.tests,
            files: request
                .tests
                .as_ref()
                .and_then(|tests| files_of(tests, workspace)),
            done: &request.done,
            select: &host.select,
            reversed: request.reversed,
            coverage: request.coverage,
            focus,
            patience: request.patience.map(|time| time.as_secs_f64()),
            budget: request.budget.map(|time| time.as_secs_f64()),
            sparing: &request.sparing,
            serve: false,
            trials: None,
            deadline: None,
        }
    }
}

fn files_of(tests: &[String], workspace: &Workspace) -> Option<Vec<String>> {
    let files: BTreeSet<&str> = tests
        .iter()
        .filter_map(|id| id.split("::").next())
        .collect();
    if !files
        .iter()
        .all(|file| crate::lang::Language::of(file).is_some())
    {
        return None;
    }
    // Built files are in no snapshot, but a file that a patch has deleted must not be named.
    let present = files
        .into_iter()
        .filter(|file| !matches!(workspace.shown().get(*file), Some(None)));
    let paths: Vec<String> = present
        .map(|file| workspace.root().join(file).to_string_lossy().into())
        .collect();
    (1..MAX_FILES).contains(&paths.len()).then_some(paths)
}
