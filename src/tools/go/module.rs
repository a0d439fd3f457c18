//! A Go module: the import paths of its packages, and which of them did not build.

use crate::git::path;
use crate::sandbox::Workspace;
use crate::testing::tally::{MAX_MESSAGE_BYTES, load_error};
use crate::testing::{Host, stack};
use crate::text;
use crate::tools::compiled::Build;

pub(super) struct Module {
    /// The folder of `go.mod`.
    pub root: String,
    pub name: String,
}

impl Module {
    /// As the working tree names it, so that its tests have the same ids on both sides of a change.
    pub fn around(host: &Host, folder: &str) -> Option<Self> {
        let root = host.nearest(folder, "go.mod")?;
        let manifest =
            text::decode(&std::fs::read(host.absolute(&path::join(root, "go.mod"))).ok()?)?;
        Self::named_in(root, &manifest)
    }

    pub fn named_in(root: &str, manifest: &str) -> Option<Self> {
        let line = manifest
            .lines()
            .find_map(|line| line.strip_prefix("module"))?;
        Some(Self {
            root: root.into(),
            name: line.split_whitespace().next()?.trim_matches('"').into(),
        })
    }

    pub fn import_path(&self, folder: &str) -> String {
        let below = folder
            .strip_prefix(&self.root)
            .unwrap_or(folder)
            .trim_start_matches('/');
        if below.is_empty() {
            self.name.clone()
        } else {
            format!("{}/{below}", self.name)
        }
    }

    /// One load error for each package that the compiler or vet complained of. `go` ran in `folder`.
    pub fn read_errors(
        &self,
        workspace: &Workspace,
        folder: &str,
        lines: &[String],
        build: &mut Build,
    ) {
        let mut package = self.name.clone();
        for line in lines {
            if let Some(header) = line.strip_prefix("# ") {
                package = header
                    .split(' ')
                    .next()
                    .unwrap_or(header)
                    .trim_matches(['[', ']'])
                    .trim_end_matches("_test")
                    .into();
                continue;
            }
            let places = stack::places(workspace, &[folder], line);
            let tests = &mut build.suite.tests;
            if !places.is_empty() && !tests.iter().any(|test| test.id == package) {
                tests.push(load_error(&package, ""));
                stack::locate(tests.last_mut().expect("it was just added"), places.clone());
            }
            let belongs = !places.is_empty() || line.starts_with('\t');
            if let Some(test) = tests.iter_mut().find(|test| {
                belongs && test.id == package && test.message.len() < MAX_MESSAGE_BYTES
            }) {
                test.message += &format!("{line}\n");
                test.frames.splice(
                    0..0,
                    places
                        .iter()
                        .filter(|place| !test.frames.contains(place))
                        .cloned()
                        .collect::<Vec<_>>(),
                );
            }
            build
                .errors
                .extend(Some(places).filter(|places| !places.is_empty()));
        }
    }
}
