//! Whether what a package needs is installed.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::error::{Error, ErrorKind};
use crate::git::path;
use crate::testing::Host;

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

pub(in crate::tools) struct Package {
    folder: String,
    /// Its own and those of the folders above it, which a workspace's root is among.
    manifests: Vec<Value>,
    /// Nearest first. A worktree may use those of the checkout around it.
    pub node_modules: Vec<PathBuf>,
    install: &'static str,
}

impl Package {
    /// A folder without a manifest is a package with nothing in it.
    pub fn read(host: &Host, folder: &str) -> Self {
        let above = || path::ancestors(folder).map(|folder| host.absolute(folder));
        let manifest = |folder: PathBuf| {
            serde_json::from_slice(&std::fs::read(folder.join("package.json")).ok()?).ok()
        };
        let lock = above().find_map(|folder| {
            LOCK_FILES
                .iter()
                .find(|(name, _)| folder.join(name).exists())
        });
        let mut node_modules: Vec<PathBuf> = host
            .absolute(folder)
            .ancestors()
            .map(|folder| folder.join("node_modules"))
            .collect();
        node_modules.retain(|folder| folder.exists());
        Self {
            folder: folder.into(),
            manifests: above().filter_map(manifest).collect(),
            node_modules,
            install: lock.map_or("npm install", |lock| lock.1),
        }
    }

    pub fn declares(&self, name: &str) -> bool {
        let tables = ["dependencies", "devDependencies", "peerDependencies"];
        self.manifests.iter().any(|manifest| {
            tables
                .iter()
                .any(|table| manifest[table].get(name).is_some())
        })
    }

    pub fn version_of(&self, name: &str) -> Option<String> {
        let manifest = self
            .node_modules
            .iter()
            .find_map(|folder| std::fs::read(folder.join(name).join("package.json")).ok())?;
        Some(
            serde_json::from_slice::<Value>(&manifest).ok()?["version"]
                .as_str()?
                .into(),
        )
    }

    pub fn has_program(&self, name: &str) -> bool {
        self.node_modules
            .iter()
            .any(|folder| folder.join(".bin").join(name).exists())
    }

    pub fn not_installed(&self, name: &str) -> Error {
        let place = if self.folder.is_empty() {
            String::new()
        } else {
            format!(" in {}", self.folder)
        };
        let remedy = format!("Run `{}`{place}; regreen installs nothing.", self.install);
        Error::new(
            ErrorKind::Environment,
            format!("`{name}` is not installed"),
            remedy,
        )
    }

    /// Set if a failure names a declared dependency that is not there. An undeclared one may be a typing error.
    pub fn lacks(&self, message: &str) -> Option<Error> {
        let name = NOT_FOUND.captures(message)?.get(1)?.as_str();
        let installed = self
            .node_modules
            .iter()
            .any(|folder| folder.join(name).exists());
        (self.declares(name) && !installed).then(|| self.not_installed(name))
    }
}
