//! What `cargo metadata` says of a workspace: its targets, and where it builds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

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
    pub fn ask(workspace: &mut Workspace, cargo_metadata: &Invocation) -> Result<Result<Self, Box<Suite>>> {
        let mut metadata = Value::Null;
        let finished = workspace.follow(&Invocation { build: true, ..cargo_metadata.clone() }, |line| {
            metadata = line.and_then(|line| serde_json::from_str(line).ok()).unwrap_or(metadata.take());
            None
        })?;
        if finished.exit_code != Some(0) {
            return Ok(Err(Box::new(Suite::after(finished))));
        }
        let inside = |place: &Value| path::relative_to(workspace.root(), Path::new(place.as_str()?));
        let mut layout =
            Self { root: inside(&metadata["workspace_root"]).unwrap_or_default(), ..Self::default() };
        let output = Path::new(metadata["target_directory"].as_str().unwrap_or_default());
        if inside(&metadata["target_directory"]) != Some(path::join(&layout.root, "target"))
            || output.is_symlink()
        {
            let original =
                Some(output.to_owned()).filter(|_| inside(&metadata["target_directory"]).is_none());
            layout.cache = Some(Cache { variable: "CARGO_TARGET_DIR", original, sharing: Sharing::Private });
        }
        for package in metadata["packages"].as_array().into_iter().flatten() {
            let manifest = inside(&package["manifest_path"]).and_then(|file| workspace.read(&file)?.text());
            let manifest: Value =
                manifest.and_then(|text| toml::from_str(&text.content).ok()).unwrap_or_default();
            for target in package["targets"].as_array().into_iter().flatten() {
                layout.has_doctests |= target["doctest"] == true;
                let Some(source) = inside(&target["src_path"]).and_then(|file| path::normalize(&file)) else {
                    continue;
                };
                let [package, name, kind] = [&package["name"], &target["name"], &target["kind"][0]]
                    .map(|text| text.as_str().unwrap_or_default());
                let mut sections = manifest[kind].as_array().into_iter().flatten();
                if sections.any(|section| section["name"] == name && section["harness"] == false) {
                    layout.without_harness.insert(source.clone());
                }
                let (flag, binary_id) = match kind {
                    "custom-build" => continue,
                    "test" => (format!("--test {}", quote(name)), format!("{package}::{name}")),
                    "bin" | "example" | "bench" => {
                        (format!("--{kind} {}", quote(name)), format!("{package}::{kind}/{name}"))
                    }
                    _ => ("--lib".into(), package.into()),
                };
                layout.targets.insert(source, Target { flag, binary_id });
            }
        }
        Ok(Ok(layout))
    }

    /// Flags that build just these programs, if all of them are known and still there.
    pub fn flags_for(&self, workspace: &Workspace, programs: &[&str]) -> Option<String> {
        let flag = |program: &&str| match program.ends_with(DOCTESTS) {
            true => Some("--lib"),
            false => {
                workspace.read(program).and(self.targets.get(*program)).map(|target| target.flag.as_str())
            }
        };
        let flags: BTreeSet<&str> = programs.iter().map(flag).collect::<Option<_>>()?;
        (!flags.is_empty()).then(|| Vec::from_iter(flags).join(" "))
    }
}
