//! The packages that a root package names as its members.

use std::collections::{BTreeMap, BTreeSet};

use globset::{GlobBuilder, GlobMatcher};

use super::Package;
use super::call::MemberChoice;
use crate::git::path;
use crate::plan::projects::glob_in;
use crate::plan::tree::{Tree, resolve, strings};

pub(in crate::plan) struct Workspace {
    pub root: Package,
    /// In the order of the patterns that name them.
    pub members: Vec<Package>,
}

impl Workspace {
    /// The nearest at or above `folder`.
    pub fn around(tree: &Tree, folder: &str) -> Option<Self> {
        Self::at(tree, Self::root_around(tree, folder)?)
    }

    pub fn root_around<'a>(tree: &Tree, folder: &'a str) -> Option<&'a str> {
        path::ancestors(folder).find(|folder| !member_patterns(tree, folder).is_empty())
    }

    fn at(tree: &Tree, root: &str) -> Option<Self> {
        let (excluded, included): (Vec<String>, Vec<String>) = member_patterns(tree, root)
            .into_iter()
            .partition(|pattern| pattern.starts_with('!'));
        let excluded: Vec<GlobMatcher> = excluded
            .iter()
            .filter_map(|it| folder_glob(root, &it[1..]))
            .collect();
        let manifests = tree
            .files_under(root)
            .filter(|file| path::file_name(file) == "package.json");
        let mut folders: Vec<&str> = manifests.map(path::parent).collect();
        folders.retain(|folder| {
            *folder != root
                && !folder.contains("node_modules")
                && !excluded.iter().any(|it| it.is_match(folder))
        });
        let mut members = Vec::new();
        for pattern in included
            .iter()
            .filter_map(|pattern| folder_glob(root, pattern))
        {
            for folder in folders.extract_if(.., |folder| pattern.is_match(folder)) {
                members.push(Package::read(tree, folder).ok()?);
            }
        }
        Some(Self {
            root: Package::read(tree, root).ok()?,
            members,
        })
    }

    /// `None` if a selector matches nothing, as do those that are not understood: `web...`, `[main]`.
    pub(super) fn select(&self, choice: &MemberChoice, folder: &str) -> Option<Vec<Package>> {
        let root = choice.with_root.then_some(&self.root);
        let all: Vec<&Package> = root.into_iter().chain(&self.members).collect();
        let matching = |selectors: &[String]| {
            let mut found: Vec<&Package> = Vec::new();
            for selector in selectors {
                let matches = packages_matching(&all, selector, folder);
                if matches.is_empty() {
                    return None;
                }
                found.extend(matches);
            }
            Some(found)
        };
        let mut chosen = if choice.include.is_empty() {
            all.clone()
        } else {
            matching(&choice.include)?
        };
        let mut passed: BTreeSet<&str> = matching(&choice.exclude)?
            .iter()
            .map(|it| &*it.folder)
            .collect();
        chosen.retain(|package| passed.insert(&package.folder));
        if choice.dependencies_first {
            let is_chosen =
                |package: &&Package| chosen.iter().any(|other| other.folder == package.folder);
            chosen = self
                .with_dependencies(&chosen)
                .into_iter()
                .filter(is_chosen)
                .collect();
        }
        Some(chosen.into_iter().cloned().collect())
    }

    /// The packages and all the members that they need, each after its own dependencies.
    pub fn with_dependencies<'a>(&'a self, packages: &[&'a Package]) -> Vec<&'a Package> {
        let by_name: BTreeMap<&str, &Package> = self
            .members
            .iter()
            .filter_map(|member| Some((member.name()?, member)))
            .collect();
        let (mut ordered, mut seen) = (Vec::new(), BTreeSet::new());
        let mut pending: Vec<(&Package, bool)> = packages
            .iter()
            .rev()
            .map(|package| (*package, false))
            .collect();
        while let Some((package, has_dependencies_placed)) = pending.pop() {
            if has_dependencies_placed {
                ordered.push(package);
            } else if seen.insert(&package.folder) {
                pending.push((package, true));
                pending.extend(
                    package
                        .dependencies()
                        .filter_map(|name| Some((*by_name.get(name)?, false))),
                );
            }
        }
        ordered
    }
}

fn member_patterns(tree: &Tree, folder: &str) -> Vec<String> {
    let pnpm = tree.document(folder, "pnpm-workspace.yaml");
    let manifest = tree
        .try_document(folder, "package.json")
        .unwrap_or_default();
    let lists = [
        &pnpm["packages"],
        &manifest["workspaces"]["packages"],
        &manifest["workspaces"],
    ];
    let patterns = lists
        .into_iter()
        .map(strings)
        .find(|patterns| !patterns.is_empty());
    patterns
        .unwrap_or_default()
        .into_iter()
        .map(String::from)
        .collect()
}

fn packages_matching<'a>(all: &[&'a Package], selector: &str, folder: &str) -> Vec<&'a Package> {
    let by_name = GlobBuilder::new(selector)
        .build()
        .ok()
        .map(|glob| glob.compile_matcher());
    let relative = selector
        .strip_prefix('{')
        .and_then(|it| it.strip_suffix('}'))
        .unwrap_or(selector);
    let by_folder = folder_glob(folder, relative);
    let is_match = |package: &&Package| {
        let is_named = by_name
            .as_ref()
            .zip(package.name())
            .is_some_and(|(glob, name)| glob.is_match(name));
        // npm takes a folder for the members in it.
        let is_inside = |glob: &GlobMatcher| {
            path::ancestors(&package.folder)
                .take(2)
                .any(|it| glob.is_match(it))
        };
        is_named || by_folder.as_ref().is_some_and(is_inside)
    };
    all.iter().copied().filter(is_match).collect()
}

fn folder_glob(folder: &str, pattern: &str) -> Option<GlobMatcher> {
    let pattern = resolve(&glob_in(folder, ""), pattern)?;
    Some(
        GlobBuilder::new(&pattern)
            .literal_separator(true)
            .build()
            .ok()?
            .compile_matcher(),
    )
}
