//! What `cargo metadata` says of a workspace: its targets, and where it builds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use cargo_metadata::camino::Utf8Path;
use cargo_metadata::{Metadata, Package, TargetKind};
use serde_json::Value;

use crate::error::Result;
use crate::git::path;
use crate::sandbox::{Cache, Invocation, Sharing, Workspace};
use crate::testing::Suite;
use crate::testing::shell::quote;
use crate::tools::compiled::DOCTESTS;

#[derive(Default)]
pub(super) struct Layout {
    /// The repository folder that the compiler's paths start from.
    pub root: String,
    /// Set when cargo builds somewhere else than in `target`, which a workspace keeps by itself.
    pub cache: Option<Cache>,
    pub has_doctests: bool,
    /// Programs with a `main` of their own, which take no libtest arguments.
    pub without_harness: BTreeSet<String>,
    /// By the path of its main source file, which is also its program's name.
    pub targets: BTreeMap<String, Target>,
}

pub(super) struct Target {
    /// Has cargo build it.
    flag: String,
    /// nextest's name for it.
    pub binary_id: String,
}

impl Layout {
    /// `cargo_metadata` runs that command. The inner error is how it failed.
    pub fn ask(
        workspace: &mut Workspace,
        cargo_metadata: &Invocation,
    ) -> Result<Result<Self, Box<Suite>>> {
        let mut metadata: Option<Metadata> = None;
        let finished = workspace.follow(
            &Invocation {
                build: true,
                ..cargo_metadata.clone()
            },
            |line| {
                metadata = line
                    .and_then(|line| serde_json::from_str(line).ok())
                    .or(metadata.take());
                None
            },
        )?;
        if finished.exit_code != Some(0) {
            return Ok(Err(Box::new(Suite::after(finished))));
        }
        let Some(metadata) = metadata else {
            return Ok(Ok(Self {
                cache: Some(private_cache(None)),
                ..Self::default()
            }));
        };
        let root = inside(workspace, &metadata.workspace_root).unwrap_or_default();
        let cache = cache_for(workspace, &root, &metadata.target_directory);
        let mut layout = Self {
            root,
            cache,
            ..Self::default()
        };
        for package in &metadata.packages {
            layout.add_targets(workspace, package);
        }
        Ok(Ok(layout))
    }

    fn add_targets(&mut self, workspace: &Workspace, package: &Package) {
        // The metadata leaves out `harness`, so that comes from the manifest.
        let manifest = read_manifest(workspace, package).unwrap_or_default();
        for target in &package.targets {
            self.has_doctests |= target.doctest;
            let source =
                inside(workspace, &target.src_path).and_then(|file| path::normalize(&file));
            let (Some(source), Some(kind)) = (source, target.kind.first()) else {
                continue;
            };
            let (package, name) = (package.name.as_str(), target.name.as_str());
            let mut sections = manifest[kind.to_string()].as_array().into_iter().flatten();
            if sections.any(|section| section["name"] == name && section["harness"] == false) {
                self.without_harness.insert(source.clone());
            }
            let (flag, binary_id) = match kind {
                TargetKind::CustomBuild => continue,
                TargetKind::Test => (
                    format!("--test {}", quote(name)),
                    format!("{package}::{name}"),
                ),
                TargetKind::Bin | TargetKind::Example | TargetKind::Bench => (
                    format!("--{kind} {}", quote(name)),
                    format!("{package}::{kind}/{name}"),
                ),
                _ => ("--lib".into(), package.into()),
            };
            self.targets.insert(source, Target { flag, binary_id });
        }
    }

    /// Flags that build just these programs, if all of them are known and still there.
    pub fn flags_for(&self, workspace: &Workspace, programs: &[&str]) -> Option<String> {
        let flag = |program: &&str| match program.ends_with(DOCTESTS) {
            true => Some("--lib"),
            false => workspace
                .read(program)
                .and(self.targets.get(*program))
                .map(|target| target.flag.as_str()),
        };
        let flags: BTreeSet<&str> = programs.iter().map(flag).collect::<Option<_>>()?;
        (!flags.is_empty()).then(|| Vec::from_iter(flags).join(" "))
    }
}

/// The path from the repository's root, if `place` is in the repository.
fn inside(workspace: &Workspace, place: &Utf8Path) -> Option<String> {
    path::relative_to(workspace.root(), place.as_std_path())
}

fn read_manifest(workspace: &Workspace, package: &Package) -> Option<Value> {
    let file = inside(workspace, &package.manifest_path)?;
    toml::from_str(&workspace.read(&file)?.read_only_text()?).ok()
}

/// `None` when `output` is a plain `target` folder in `root`.
fn cache_for(workspace: &Workspace, root: &str, output: &Utf8Path) -> Option<Cache> {
    match inside(workspace, output) {
        Some(folder) if folder == path::join(root, "target") && !output.is_symlink() => None,
        Some(_) => Some(private_cache(None)),
        None => Some(private_cache(Some(output.into()))),
    }
}

fn private_cache(original: Option<PathBuf>) -> Cache {
    Cache {
        variable: "CARGO_TARGET_DIR",
        original,
        sharing: Sharing::Private,
    }
}
