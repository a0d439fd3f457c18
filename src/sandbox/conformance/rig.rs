//! A small repository, a home and a cache, all under `/tmp`, with one back end asked for by name.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::config::{Options, SandboxKind, Settings};
use crate::error::Result;
use crate::git::{Blob, Overlay};
use crate::job::Job;
use crate::sandbox::{Finished, Invocation, Sandbox, Trust, Workspace};

pub const PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// As old bubblewrap versions answer.
const WITHOUT_OVERLAY: &str = r#"#!/bin/sh
case "$*" in *--overlay-src*) echo 'bwrap: Unknown option --overlay-src' >&2; exit 1; esac
exec /usr/bin/bwrap "$@"
"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BackEnd {
    Overlay,
    BoundCopy,
    Docker,
    Local,
}

pub struct Rig {
    pub back_end: BackEnd,
    /// Holds `repo`, `home` and `shims`.
    pub base: PathBuf,
    pub settings: Settings,
    pub env: BTreeMap<&'static str, String>,
    _folder: TempDir,
}

impl Rig {
    pub fn new(back_end: BackEnd) -> Self {
        let folder = tempfile::Builder::new()
            .prefix("rig, \"odd\" ")
            .tempdir_in("/tmp")
            .unwrap();
        let base = folder.path().to_owned();
        let mut env = BTreeMap::from([
            ("HOME", format!("{}/home", base.display())),
            ("PATH", format!("{}/shims:{PATH}", base.display())),
            // Never the machine's own engine.
            (
                "DOCKER_HOST",
                format!("unix://{}/no-engine", base.display()),
            ),
        ]);
        let mut settings = Settings {
            sandbox: Some(SandboxKind::Bwrap),
            ..Settings::default()
        };
        if back_end == BackEnd::Docker {
            let engine = std::env::var("DOCKER_HOST")
                .ok()
                .filter(|host| host.contains("regreen-docker"));
            env.insert(
                "DOCKER_HOST",
                engine.expect("scripts/test --slow starts a private Docker engine"),
            );
            (settings.sandbox, settings.image) =
                (Some(SandboxKind::Docker), Some("regreen-test".into()));
        } else if back_end == BackEnd::Local {
            settings.sandbox = Some(SandboxKind::Local);
        }
        let rig = Self {
            back_end,
            base,
            settings,
            env,
            _folder: folder,
        };
        rig.write("home/notes", "mine")
            .write("repo/a.txt", "a")
            .write("repo/pkg/b.txt", "b");
        if back_end == BackEnd::BoundCopy {
            rig.write_script("shims/bwrap", WITHOUT_OVERLAY);
        }
        rig.outside(
            "git init -q && git add . && git -c user.name=Dev -c user.email=d@x.invalid commit -qm Start",
        );
        rig
    }

    pub fn write(&self, path: &str, content: &str) -> &Self {
        let path = self.base.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn write_script(&self, path: &str, content: &str) {
        fs::set_permissions(
            self.write(path, content).base.join(path),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.base.join(path)).unwrap()
    }

    /// What a script prints in the real repository.
    pub fn outside(&self, script: &str) -> String {
        let mut shell = std::process::Command::new("/bin/sh");
        shell
            .args(["-c", script])
            .current_dir(self.base.join("repo"))
            .env_clear()
            .envs(&self.env);
        let done = shell.output().unwrap();
        assert!(done.status.success(), "{script}: {done:?}");
        String::from_utf8(done.stdout).unwrap()
    }

    pub fn options(&self) -> Options {
        let mut options = Options::new(self.base.join("repo")).with_env(self.env.clone());
        options.settings = self.settings.clone();
        options
    }

    pub fn try_sandbox(&self, trust: Trust) -> Result<Sandbox> {
        Sandbox::choose(&Job::open(&self.options())?.sandbox_setup(), trust)
    }

    pub fn sandbox(&self) -> Sandbox {
        let sandbox = self.try_sandbox(Trust::Foreign).unwrap();
        let expected = match self.back_end {
            BackEnd::Overlay => "overlay",
            BackEnd::BoundCopy => "bound copy",
            BackEnd::Docker => "Docker",
            BackEnd::Local => "Landlock",
        };
        assert!(
            sandbox.describe().contains(expected),
            "wanted {expected}, got {}",
            sandbox.describe()
        );
        sandbox
    }

    pub fn workspace(&self) -> Workspace {
        self.sandbox().workspace().unwrap()
    }

    /// The scratch folders that exist.
    pub fn scratch(&self) -> Vec<PathBuf> {
        let all = fs::read_dir(self.base.join("home/.cache/regreen/scratch")).unwrap();
        all.map(|entry| entry.unwrap().path()).collect()
    }
}

pub fn shell(script: &str) -> Invocation {
    Invocation {
        argv: vec!["sh".into(), "-c".into(), script.into()],
        ..Invocation::default()
    }
}

pub fn run(workspace: &mut Workspace, script: &str) -> Finished {
    workspace.run(&shell(script)).unwrap()
}

/// What a script prints; it must succeed.
pub fn output(workspace: &mut Workspace, script: &str) -> String {
    let finished = run(workspace, script);
    assert_eq!(finished.exit_code, Some(0), "{script}: {finished:?}");
    finished.output
}

pub fn patch(files: &[(&str, Option<&str>)]) -> Overlay {
    files
        .iter()
        .map(|(path, text)| {
            (
                path.to_string(),
                text.map(|text| Blob::file(text.as_bytes())),
            )
        })
        .collect()
}

pub fn quoted(path: &Path) -> String {
    format!("'{}'", path.display())
}
