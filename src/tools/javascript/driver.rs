//! Puts the adapters in `driver/` where a framework can load them, and reads what they report.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use super::script::{Framework, TestScript};
use crate::error::{IoContext, Result};
use crate::testing::shell_line::quote;
use crate::sandbox::Workspace;

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("driver/", $name)))),*] };
}

const FILES: [(&str, &str); 10] = files!(
    "regreen.cjs" "screen.cjs" "jest.cjs" "jest-reporter.cjs" "mocha.cjs" "node.cjs" "node-reporter.cjs"
    "vitest.mjs" "vitest-setup.mjs" "vitest-tasks.cjs"
);

/// One line of the report.
#[derive(Debug, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub(super) enum Event {
    Start {
        id: String,
    },
    End {
        id: String,
        outcome: String,
        message: String,
        seconds: f64,
        line: Option<usize>,
    },
    /// `id` is a file.
    Broken {
        id: Option<String>,
        message: String,
    },
    /// With no `id`, they were reached between tests.
    Probes {
        id: Option<String>,
        numbers: Vec<usize>,
    },
    Finished,
    /// Arm 0 is the original code. `limit` is in milliseconds.
    Trying {
        id: String,
        arm: usize,
        limit: f64,
    },
    Control {
        id: String,
        passed: bool,
        message: String,
    },
    /// `passed` is null if the test never reaches the arm.
    Tried {
        id: String,
        arm: usize,
        passed: Option<bool>,
    },
}

/// The adapters, the orders and the report of one run.
pub(super) struct Driver {
    folder: PathBuf,
    report: BufReader<File>,
    /// A line whose end has not been written yet.
    partial: Vec<u8>,
    _report_folder: TempDir,
}

impl Driver {
    /// `orders` is a JSON object; see `regreen.cjs`.
    pub fn install(workspace: &Workspace, mut orders: Value) -> Result<Self> {
        let mut install = || -> std::io::Result<Self> {
            // At a fixed path, as Jest's cache is keyed by it; and afresh, as tests can write here.
            let folder = workspace.exchange().join("driver");
            let _ = fs::remove_dir_all(&folder);
            fs::create_dir(&folder)?;
            FILES.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
            let report_folder = tempfile::tempdir_in(workspace.exchange())?;
            let report = report_folder.path().join("report");
            orders["root"] = workspace.root().to_string_lossy().into();
            orders["report"] = report.to_string_lossy().into();
            fs::write(folder.join("orders.json"), orders.to_string())?;
            let report = BufReader::new(File::create_new(report)?);
            Ok(Self { folder, report, partial: Vec::new(), _report_folder: report_folder })
        };
        install().when(|| "write the test adapters")
    }

    pub fn orders_file(&self) -> PathBuf {
        self.folder.join("orders.json")
    }

    /// Those written since the last call.
    pub fn news(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        while self.report.read_until(b'\n', &mut self.partial).is_ok() && self.partial.ends_with(b"\n") {
            events.extend(serde_json::from_slice(&std::mem::take(&mut self.partial)).ok());
        }
        events
    }

    /// The script's command with the adapters in it. `files` replace its own paths where that saves time.
    pub fn command(&self, script: &TestScript, files: Option<&[PathBuf]>) -> String {
        let own = |name: &str| quote(self.folder.join(name));
        let cache = quote(self.folder.with_file_name("jest-cache"));
        let (first, last) = match script.framework {
            Framework::Jest => (
                String::new(),
                format!(
                    "--testRunner={} --reporters={} --cacheDirectory={cache} --runInBand --bail=0 --coverage=false \
                     --watchman=false --watchAll=false --passWithNoTests --forceExit --ci",
                    own("jest.cjs"),
                    own("jest-reporter.cjs")
                ),
            ),
            Framework::Vitest => (
                "run".into(),
                format!(
                    "--reporter={} --no-file-parallelism --bail=0 --coverage.enabled=false --allowOnly --passWithNoTests",
                    own("vitest.mjs")
                ),
            ),
            Framework::Mocha => (
                String::new(),
                format!("--require {0} --reporter {0} --no-parallel --no-bail --exit", own("mocha.cjs")),
            ),
            Framework::Node => (
                format!("--require {} --test-reporter={}", own("node.cjs"), own("node-reporter.cjs")),
                String::new(),
            ),
        };
        let name = |file: &PathBuf| match script.framework {
            Framework::Jest => quote(regex::escape(&file.to_string_lossy()) + "$"),
            _ => quote(Path::new(file)),
        };
        // Mocha's files share hooks and state, so all of them are loaded.
        let files =
            files.filter(|files| script.framework != Framework::Mocha && (1..500).contains(&files.len()));
        let paths = files.map_or(script.paths.clone(), |files| files.iter().map(name).collect());
        [script.program.line(), first, script.options.join(" "), last, paths.join(" ")].join(" ")
    }
}
