//! Which package manager a project uses, and how they differ.

use super::nearest_with;
use crate::git::path;
use crate::plan::tree::Tree;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::plan) enum Manager {
    Npm,
    Pnpm,
    Yarn,
}

const MARKERS: [(&str, Manager); 5] = [
    ("pnpm-lock.yaml", Manager::Pnpm),
    ("pnpm-workspace.yaml", Manager::Pnpm),
    ("yarn.lock", Manager::Yarn),
    (".yarnrc.yml", Manager::Yarn),
    ("package-lock.json", Manager::Npm),
];

impl Manager {
    pub fn named(program: &str) -> Option<Self> {
        [Self::Npm, Self::Pnpm, Self::Yarn]
            .into_iter()
            .find(|manager| manager.program() == program)
    }

    pub fn program(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Pnpm => "pnpm",
            Self::Yarn => "yarn",
        }
    }

    pub fn of(tree: &Tree, folder: &str) -> Self {
        let marked = |folder: &str| {
            MARKERS
                .iter()
                .find(|(name, _)| tree.has(folder, name))
                .map(|marker| marker.1)
        };
        let pinned = pinned(tree, folder).map(|(manager, _)| manager);
        pinned
            .or_else(|| path::ancestors(folder).find_map(marked))
            .unwrap_or(Self::Npm)
    }

    /// Whether it runs `pretest` and `posttest` around `test`.
    pub(super) fn runs_hooks(self, tree: &Tree, folder: &str) -> bool {
        match self {
            Self::Npm => true,
            Self::Yarn => !is_modern_yarn(tree, folder),
            Self::Pnpm => pnpm_hook_setting(tree, folder)
                .unwrap_or_else(|| !matches!(pinned(tree, folder), Some((Self::Pnpm, 6..=8)))),
        }
    }
}

/// With Yarn's Plug'n'Play there is no `node_modules`, and only Yarn can find a dependency.
pub(super) fn launcher(tree: &Tree, folder: &str) -> Option<String> {
    if Manager::of(tree, folder) != Manager::Yarn || !is_modern_yarn(tree, folder) {
        return None;
    }
    let settings = tree.document(
        nearest_with(tree, folder, ".yarnrc.yml").unwrap_or(folder),
        ".yarnrc.yml",
    );
    settings["nodeLinker"]
        .as_str()
        .is_none_or(|linker| linker == "pnp")
        .then(|| "yarn exec".into())
}

/// The manager and its major version, from the nearest `packageManager` field.
fn pinned(tree: &Tree, folder: &str) -> Option<(Manager, u32)> {
    path::ancestors(folder).find_map(|folder| {
        let manifest = tree.try_document(folder, "package.json").ok()?;
        let (program, version) = manifest["packageManager"].as_str()?.split_once('@')?;
        Some((
            Manager::named(program)?,
            version.split('.').next()?.parse().ok()?,
        ))
    })
}

fn is_modern_yarn(tree: &Tree, folder: &str) -> bool {
    match pinned(tree, folder) {
        Some((Manager::Yarn, major)) => major >= 2,
        _ => nearest_with(tree, folder, ".yarnrc.yml").is_some(),
    }
}

fn pnpm_hook_setting(tree: &Tree, folder: &str) -> Option<bool> {
    path::ancestors(folder).find_map(|folder| {
        let in_workspace =
            tree.document(folder, "pnpm-workspace.yaml")["enablePrePostScripts"].as_bool();
        in_workspace.or_else(|| {
            let npmrc = tree.text(folder, ".npmrc")?;
            let mut settings = npmrc.lines().filter_map(|line| line.split_once('='));
            settings
                .find(|(key, _)| key.trim() == "enable-pre-post-scripts")?
                .1
                .trim()
                .parse()
                .ok()
        })
    })
}
