//! A `package.json`, and whether what it needs is installed.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::script::{Framework, TestScript};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Snapshot, path};
use crate::job::Job;

const LOCK_FILES: [(&str, &str); 4] = [
    ("pnpm-lock.yaml", "pnpm install"),
    ("yarn.lock", "yarn install"),
    ("bun.lock", "bun install"),
    ("package-lock.json", "npm ci"),
];

static NOT_FOUND: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?((?:@[\w.-]+/)?\w[\w.-]*)"#;
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Clone)]
pub(crate) struct Package {
    pub folder: String,
    manifest: Value,
    /// Those of it and of the folders above it, nearest first.
    pub(super) node_modules: Vec<PathBuf>,
    install: &'static str,
}

impl Package {
    /// A folder without a manifest is a package with nothing in it.
    pub fn read(job: &Job, folder: &str) -> Result<Self> {
        let file = path::join(folder, "package.json");
        let text = job.repo.read(&Snapshot::WorkTree, &file)?.and_then(|blob| blob.text());
        let manifest =
            text.map_or(Ok(Value::Null), |text| serde_json::from_str(&text.content)).map_err(|error| {
                Error::new(
                    ErrorKind::Environment,
                    format!("{file} is not valid JSON: {error}"),
                    "Correct it.",
                )
            })?;
        let above = || path::ancestors(folder).map(|folder| job.repo.absolute(folder));
        let lock = above().find_map(|folder| LOCK_FILES.iter().find(|(name, _)| folder.join(name).exists()));
        let node_modules =
            above().map(|folder| folder.join("node_modules")).filter(|path| path.exists()).collect();
        let install = lock.map_or("npm install", |lock| lock.1);
        let mut package = Self { folder: folder.into(), manifest, node_modules, install };
        let original = job.repo.read(&job.trusted, &file)?.and_then(|blob| blob.text());
        if let Some(manifest) = original.and_then(|text| serde_json::from_str(&text.content).ok()) {
            package.keep_scripts_of(Self { manifest, ..package.clone() });
        }
        Ok(package)
    }

    /// A change cannot narrow the script that judges it. Only a move to another framework needs its own.
    fn keep_scripts_of(&mut self, mut original: Self) {
        let before = original.scripts(None);
        let is_known = |script: &TestScript| before.iter().any(|it| it.framework == script.framework);
        if !before.is_empty() && self.manifest.is_object() && self.scripts(None).iter().all(is_known) {
            self.manifest["scripts"] = original.manifest["scripts"].take();
        }
    }

    /// Its test script, unless that is the one that `npm init` writes.
    pub fn test_script(&self) -> Option<&str> {
        self.manifest["scripts"]["test"].as_str().filter(|line| !line.contains("no test specified"))
    }

    /// The runs of a framework in the user's `line`, else in the test script, else by its dependencies.
    pub(super) fn scripts(&self, line: Option<&str>) -> Vec<TestScript> {
        let by_dependency = || ["vitest", "jest", "mocha"].into_iter().find(|name| self.declares(name));
        let has_members = self.manifest.get("workspaces").is_some();
        let default =
            || self.test_script().map(|_| "npm test").or_else(|| by_dependency().filter(|_| !has_members));
        line.or_else(default)
            .map(|line| TestScript::all_in(line, &self.manifest["scripts"]))
            .unwrap_or_default()
    }

    pub fn runs_a_framework(&self, line: Option<&str>) -> bool {
        !self.scripts(line).is_empty()
    }

    /// All but mocha look for tests in every folder below, other packages' included.
    pub fn covers_those_below(&self) -> bool {
        self.scripts(None)
            .iter()
            .any(|script| script.framework != Framework::Mocha && script.paths.is_empty())
    }

    fn declares(&self, name: &str) -> bool {
        ["dependencies", "devDependencies", "peerDependencies"]
            .iter()
            .any(|table| self.manifest[table].get(name).is_some())
    }

    pub(super) fn has_program(&self, name: &str) -> bool {
        self.node_modules.iter().any(|folder| folder.join(".bin").join(name).exists())
    }

    pub(super) fn not_installed(&self, name: &str) -> Error {
        let place = if self.folder.is_empty() { String::new() } else { format!(" in {}", self.folder) };
        let remedy = format!("Run `{}`{place}; regreen installs nothing.", self.install);
        Error::new(ErrorKind::Environment, format!("`{name}` is not installed"), remedy)
    }

    /// Set if a failure names a declared dependency that is not there. An undeclared one may be a typing error.
    pub(super) fn lacks(&self, message: &str) -> Option<Error> {
        let name = NOT_FOUND.captures(message)?.get(1)?.as_str();
        let installed = self.node_modules.iter().any(|folder| folder.join(name).exists());
        (self.declares(name) && !installed).then(|| self.not_installed(name))
    }
}
