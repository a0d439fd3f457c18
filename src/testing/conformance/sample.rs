//! A small project for each framework, whose tests are written from one description.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::config::{Options, Settings};
use crate::error::Result;
use crate::git::{Blob, Overlay, Snapshot};
use crate::job::Job;
use crate::sandbox::Trust;
use crate::testing::TestBed;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    Jest,
    Vitest,
    Mocha,
    Node,
    Cargo,
    Nextest,
    Go,
}

#[derive(Debug, Clone, Copy)]
pub enum Body {
    /// Asserts what `fee` gives for an argument.
    Fee(i32, i32),
    Skip,
    Hang,
    /// Ends the process with exit code 0.
    Exit,
}

/// `fee(50)` should be 0. In every language the fault is on line 2, and line 3 is reached only above 50.
const SCRIPT: &str = "function fee(total) {\n  if (total > 50) {\n    return 0;\n  }\n  const flat = 5;\n  return flat;\n}\n";
const RUST: &str = "pub fn fee(total: i32) -> i32 {\n    if total > 50 {\n        return 0;\n    }\n    let flat = 5;\n    flat\n}\n";
const GO: &str = "package shop; func fee(total int) int {\n\tif total > 50 {\n\t\treturn 0\n\t}\n\tflat := 5\n\treturn flat\n}\n";

pub struct Repository {
    pub root: PathBuf,
    pub settings: Settings,
    pub path: Option<String>,
    _folder: TempDir,
}

impl Repository {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new()
            .prefix("odd (name) ")
            .tempdir()
            .unwrap();
        let root = folder.path().canonicalize().unwrap();
        let init = std::process::Command::new("git")
            .args(["init", "-q"])
            .current_dir(&root)
            .status();
        assert!(init.unwrap().success());
        let repository = Self {
            root,
            settings: Settings::default(),
            path: None,
            _folder: folder,
        };
        repository.write(".gitignore", "node_modules\ntarget\n");
        repository
    }

    pub fn write(&self, path: &str, content: &str) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn append(&self, path: &str, content: &str) {
        self.write(
            path,
            &(fs::read_to_string(self.root.join(path)).unwrap_or_default() + content),
        );
    }

    /// `variable` names the packages that `scripts/test` has installed.
    pub fn install(&self, variable: &str) {
        let packages = std::env::var(variable).expect("scripts/test installs the npm packages");
        std::os::unix::fs::symlink(packages, self.root.join("node_modules")).unwrap();
    }

    /// `variable` names a Python environment that `scripts/test` has made.
    pub fn activate(&mut self, variable: &str) {
        let venv = std::env::var(variable).expect("scripts/test makes the environment");
        assert!(Path::new(&venv).join("bin/python3").exists(), "{venv}");
        self.put_first_on_path(&format!("{venv}/bin"));
    }

    fn put_first_on_path(&mut self, folder: &str) {
        let rest = self.path.take().or_else(|| std::env::var("PATH").ok());
        self.path = Some(format!("{folder}:{}", rest.unwrap()));
    }

    /// As on systems whose bubblewrap is older than 0.11.
    pub fn use_bubblewrap_without_overlays(&mut self) {
        let refusal =
            "#!/bin/sh\ncase \"$*\" in *--overlay-src*) exit 1; esac\nexec /usr/bin/bwrap \"$@\"\n";
        self.write(".git/bin/bwrap", refusal);
        fs::set_permissions(
            self.root.join(".git/bin/bwrap"),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
        self.put_first_on_path(&format!("{}/.git/bin", self.root.display()));
    }

    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let inherited = [
            "HOME",
            "PATH",
            "CARGO_HOME",
            "RUSTUP_HOME",
            "XDG_CACHE_HOME",
            "GOCACHE",
        ];
        let mut variables: Vec<_> = inherited
            .into_iter()
            .filter_map(|name| Some((name, std::env::var(name).ok()?)))
            .collect();
        // Never the machine's own engine.
        let engine = std::env::var("DOCKER_HOST")
            .ok()
            .filter(|host| host.contains("regreen-docker"));
        variables.push((
            "DOCKER_HOST",
            engine.unwrap_or_else(|| format!("unix://{}/no-engine", self.root.display())),
        ));
        variables.push(("XDG_CONFIG_HOME", "/nonexistent".into()));
        variables.extend(self.path.clone().map(|path| ("PATH", path)));
        variables
    }

    pub fn job(&self) -> Job {
        let mut options = Options::new(&self.root).with_env(self.variables());
        options.settings = self.settings.clone();
        Job::open(&options).unwrap()
    }

    pub fn try_bed(&self) -> Result<TestBed> {
        self.job().test_bed(Trust::Foreign, &Snapshot::WorkTree)
    }

    pub fn bed(&self) -> TestBed {
        self.try_bed().unwrap()
    }
}

pub fn patch(file: &str, content: &str) -> Overlay {
    Overlay::from([(file.to_owned(), Some(Blob::file(content.as_bytes())))])
}

impl Framework {
    pub fn is_rust(self) -> bool {
        matches!(self, Self::Cargo | Self::Nextest)
    }

    /// The file under test, and its text.
    pub fn source(self) -> (&'static str, String) {
        match self {
            Self::Vitest => (
                "src/fee.ts",
                format!(
                    "export {}",
                    SCRIPT.replace("(total)", "(total: number): number")
                ),
            ),
            Self::Jest | Self::Mocha | Self::Node => (
                "src/fee.js",
                format!("{SCRIPT}module.exports = {{ fee }};\n"),
            ),
            Self::Cargo | Self::Nextest => ("src/lib.rs", RUST.into()),
            Self::Go => ("fee.go", GO.into()),
        }
    }

    pub fn test_file(self) -> &'static str {
        match self {
            Self::Cargo | Self::Nextest => "tests/fee.rs",
            Self::Go => "fee_test.go",
            _ => "test/fee.test.js",
        }
    }

    /// Each test is inside one called "group", which makes it a subtest where there are those.
    pub fn tests(self, tests: &[(&str, Body)]) -> String {
        let each = |write: &dyn Fn(&str, Body) -> String| {
            tests
                .iter()
                .map(|&(name, body)| write(name, body))
                .collect::<String>()
        };
        match self {
            Self::Cargo | Self::Nextest => format!(
                "mod group {{\n{}}}\n",
                each(&|name, body| match body {
                    Body::Fee(total, fee) => format!(
                        "#[test] fn {name}() {{ assert_eq!(shop::fee({total}), {fee}); }}\n"
                    ),
                    Body::Skip => format!("#[test] #[ignore] fn {name}() {{}}\n"),
                    Body::Hang =>
                        format!("#[test] fn {name}() {{ loop {{ std::thread::park(); }} }}\n"),
                    Body::Exit => format!("#[test] fn {name}() {{ std::process::exit(0); }}\n"),
                })
            ),
            Self::Go => {
                let subtests = each(&|name, body| {
                    let body = match body {
                        Body::Fee(total, fee) => {
                            format!("if got := fee({total}); got != {fee} {{ t.Error(got) }}")
                        }
                        Body::Skip => "t.Skip()".into(),
                        Body::Hang => "for {}".into(),
                        Body::Exit => "syscall.Exit(0)".into(),
                    };
                    format!(
                        "func Test_{name}(t *testing.T) {{ t.Run(\"group\", func(t *testing.T) {{ {body} }}) }}\n"
                    )
                });
                format!(
                    "package shop; import (\"syscall\"; \"testing\"); var _, _ = syscall.Exit, testing.Short\n{subtests}"
                )
            }
            _ => {
                let head = match self {
                    Self::Vitest => {
                        "import assert from 'node:assert'; import { describe, it, beforeEach } from 'vitest'; import { fee } from '../src/fee';"
                    }
                    Self::Node => {
                        "const { describe, it, beforeEach } = require('node:test'), assert = require('node:assert'), { fee } = require('../src/fee');"
                    }
                    _ => "const assert = require('node:assert'), { fee } = require('../src/fee');",
                };
                let body = each(&|name, body| match body {
                    Body::Fee(total, fee) => format!(
                        "it({name:?}, async () => {{ assert.strictEqual(ready(await {total}), {fee}); }});\n"
                    ),
                    Body::Skip => format!("it.skip({name:?}, () => {{}});\n"),
                    Body::Hang => format!("it({name:?}, () => {{ for (;;); }});\n"),
                    Body::Exit => format!("it({name:?}, () => {{ process.exit(0); }});\n"),
                });
                format!(
                    "{head} describe('group', () => {{ let ready; beforeEach(() => {{ ready = fee; }});\n{body}}});\n"
                )
            }
        }
    }

    pub fn id(self, name: &str) -> String {
        match self {
            Self::Cargo | Self::Nextest => format!("tests/fee.rs::group::{name}"),
            Self::Go => format!("shop::Test_{name}/group"),
            _ => format!("test/fee.test.js::group > {name}"),
        }
    }

    /// Writes a project into `folder`, which is empty or ends in a slash.
    pub fn write_project(self, repository: &Repository, folder: &str, tests: &[(&str, Body)]) {
        let package = |script: &str| {
            (
                "package.json",
                format!(r#"{{"scripts": {{"test": "{script}"}}}}"#),
            )
        };
        let crate_ = || {
            (
                "Cargo.toml",
                "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n".to_owned(),
            )
        };
        let mut files = vec![self.source(), (self.test_file(), self.tests(tests))];
        files.extend(match self {
            Self::Jest => vec![package("jest --coverage")],
            Self::Vitest => vec![package("vitest")],
            Self::Mocha => vec![package("mocha --check-leaks -R dot")],
            Self::Node => vec![package("node --test")],
            Self::Cargo => vec![crate_()],
            Self::Nextest => vec![crate_(), (".config/nextest.toml", String::new())],
            Self::Go => vec![("go.mod", "module shop\n\ngo 1.19\n".into())],
        });
        for (file, content) in files {
            repository.write(&format!("{folder}{file}"), &content);
        }
    }

    pub fn repository(self, tests: &[(&str, Body)]) -> Repository {
        let repository = Repository::new();
        self.write_project(&repository, "", tests);
        if matches!(self, Self::Jest | Self::Vitest | Self::Mocha) {
            repository.install("REGREEN_TEST_NODE_MODULES");
        }
        repository
    }
}
