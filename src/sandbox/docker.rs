//! Docker: one container a run, from the user's image, with a copy at the repository's own path.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::backend::{Backend, Isolation, Launch, Prepared, RunFolder};
use super::policy::SandboxPolicy;
use super::view::Layout;
use super::{Limit, scratch};
use crate::config::SandboxKind;
use crate::error::{Error, ErrorKind, Result};
use crate::process;

const KILLED: i32 = 128 + 9;

pub(super) struct Docker {
    program: PathBuf,
    image: String,
    label: String,
    /// What the engine says that it can enforce.
    isolation: Isolation,
    cores: usize,
    /// Its root is then the user who runs it.
    rootless: bool,
}

/// Marks the containers of the job that owns `scratch`.
pub(super) fn label(scratch: &Path) -> String {
    format!(
        "regreen.job={}",
        scratch.file_name().unwrap_or_default().display()
    )
}

fn container_name(folder: &RunFolder) -> String {
    let parts: Vec<_> = folder
        .path()
        .iter()
        .rev()
        .take(2)
        .map(OsStr::to_string_lossy)
        .collect();
    format!("regreen-{}-{}", parts[1], parts[0])
}

impl Docker {
    pub fn probe(policy: &SandboxPolicy, image: Option<&str>, scratch: &Path) -> Result<Self> {
        let fail = |cause: String, remedy: &str| Error::new(ErrorKind::Sandbox, cause, remedy);
        let image = image
            .filter(|image| !image.is_empty() && !image.starts_with('-'))
            .ok_or_else(|| {
                fail(
                    "Docker needs an image".into(),
                    "Name one that has the project's tools, with --image.",
                )
            })?;
        let program = policy.host_env.which("docker").ok_or_else(|| {
            fail(
                "docker is not on PATH".into(),
                "Install Docker, or choose another --sandbox.",
            )
        })?;
        let ask = |args: &[&str]| match process::capture(client(&program, policy).args(args), b"") {
            Ok(output) if output.status.success() => Ok(output.stdout),
            Ok(output) => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
            Err(error) => Err(error.to_string()),
        };
        let unreachable = |said: String| {
            fail(
                format!("the Docker engine does not answer ({said})"),
                "Start it, or check DOCKER_HOST.",
            )
        };
        let engine = ask(&["info", "--format", "{{json .}}"]).map_err(unreachable)?;
        let engine: Value = serde_json::from_slice(&engine).unwrap_or_default();
        if let Some(said) = engine["ServerErrors"][0].as_str() {
            return Err(unreachable(said.into()));
        }
        ask(&["image", "inspect", "--format", "{{.Id}}", image]).map_err(|_| {
            fail(
                format!("Docker has no image `{image}`"),
                &format!("Build it, or run `docker pull {image}`."),
            )
        })?;
        let can = |feature: &str| engine[feature].as_bool().unwrap_or(true);
        Ok(Self {
            image: image.into(),
            label: label(scratch),
            isolation: Isolation {
                memory: can("MemoryLimit"),
                cpus: can("CpuCfsQuota"),
                processes: can("PidsLimit"),
                ..Isolation::FULL
            },
            cores: engine["NCPU"]
                .as_u64()
                .map_or(usize::MAX, |cores| cores as usize),
            rootless: engine["SecurityOptions"].to_string().contains("rootless"),
            program,
        })
    }

    fn limit(&self, command: &mut Command, launch: &Launch) {
        for limit in launch.policy.limits(launch.invocation, launch.interactive) {
            match limit {
                Limit::Memory(bytes) | Limit::BuildMemory(bytes) if self.isolation.memory => {
                    command.args([
                        format!("--memory={bytes}"),
                        format!("--memory-swap={bytes}"),
                    ]);
                }
                Limit::Processes(count) if self.isolation.processes => {
                    command.arg(format!("--pids-limit={count}"));
                }
                _ => {}
            }
        }
        let cores = launch
            .policy
            .cores(launch.invocation)
            .filter(|_| self.isolation.cpus);
        command.args(cores.map(|cores| format!("--cpus={}", cores.min(self.cores))));
        command.args([
            "--ulimit=core=0",
            "--shm-size=1g",
            "--cap-drop=ALL",
            "--security-opt=no-new-privileges",
        ]);
        command.args([
            "--network",
            if launch.policy.network {
                "host"
            } else {
                "none"
            },
        ]);
    }
}

fn client(program: &Path, policy: &SandboxPolicy) -> Command {
    process::command(program, &policy.host_env)
}

fn mounts(launch: &Launch) -> Result<Vec<String>> {
    let (policy, tmp, copy) = (launch.policy, launch.folder.tmp(), launch.view.files());
    let mut mounts = vec![
        (tmp.clone(), "/tmp".into(), true),
        (copy.into(), policy.repo.clone(), true),
    ];
    let history = [policy.repo.join(".git"), policy.git_dir.clone()];
    mounts.extend(
        history
            .into_iter()
            .filter(|path| path.exists())
            .map(|path| (path.clone(), path, false)),
    );
    mounts.dedup();
    mounts.extend(
        launch
            .harmless_git_configs()?
            .into_iter()
            .map(|(harmless, config)| (harmless, config, false)),
    );
    mounts.extend(
        launch
            .shared()
            .into_iter()
            .map(|path| (path.clone(), path, true)),
    );

    // The engine would make the folders that lead to a mount as root, and we could not remove them.
    for (_, place, _) in &mounts {
        if let Some(parent) = place.strip_prefix("/tmp").ok().and_then(Path::parent) {
            scratch::create_dir(&tmp.join(parent))?;
        }
    }
    // The value of `--mount` is a line of CSV.
    let field = |key: &str, path: &Path| {
        format!("\"{key}={}\"", path.to_string_lossy().replace('"', "\"\""))
    };
    let option = |(from, to, writable): &(PathBuf, PathBuf, bool)| {
        format!(
            "--mount=type=bind,{},{},readonly={}",
            field("source", from),
            field("target", to),
            !writable
        )
    };
    Ok(mounts.iter().map(option).collect())
}

impl Backend for Docker {
    fn kind(&self) -> SandboxKind {
        SandboxKind::Docker
    }

    fn describe(&self) -> String {
        format!("Docker with the image {}", self.image)
    }

    fn isolation(&self) -> Isolation {
        self.isolation
    }

    fn layout(&self) -> Layout {
        Layout::MountedCopy
    }

    fn prepare(&self, launch: &Launch) -> Result<Prepared> {
        let (policy, folder) = (launch.policy, launch.folder);
        let env = launch.variables(&policy.variables.in_image);
        let script = launch.script(&env, include_str!("docker.sh"))?;
        let mut command = client(&self.program, policy);
        command.args([
            "run",
            "--rm",
            "--pull=never",
            "--log-driver=none",
            "--no-healthcheck",
        ]);
        command.args(["--name", &container_name(folder), "--label", &self.label]);
        command.args(launch.interactive.then_some("--interactive"));
        self.limit(&mut command, launch);
        // As the user, so that what the tests write can be read and removed afterwards.
        let (user, group) = (
            rustix::process::geteuid().as_raw(),
            rustix::process::getegid().as_raw(),
        );
        command.arg(if self.rootless {
            "--user=0:0".into()
        } else {
            format!("--user={user}:{group}")
        });
        command.args(mounts(launch)?);
        command
            .arg("--workdir")
            .arg(launch.working_dir())
            .args(["--entrypoint=/bin/sh", &self.image]);
        command.arg(script).args(&launch.invocation.argv);
        Ok(Prepared {
            command,
            confinement: None,
        })
    }

    /// Killing the client leaves the container running.
    fn abort(&self, policy: &SandboxPolicy, folder: &RunFolder) {
        let mut removal = client(&self.program, policy);
        removal.args(["rm", "--force", "--volumes", &container_name(folder)]);
        // A container that never got as far as its command may be one that the engine is still creating.
        for _ in 0..if folder.started().exists() { 1 } else { 3 } {
            if process::capture(&mut removal, b"").is_ok_and(|output| !output.stdout.is_empty()) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
    }

    fn limit_hit(&self, folder: &RunFolder, exit_code: i32, limits: &[Limit]) -> Option<Limit> {
        let noted = |name: &str| folder.path().join(name).exists();
        limits.iter().copied().find(|limit| match limit {
            Limit::Processes(_) => noted("pids"),
            _ => limit.is_memory() && (noted("memory") || exit_code == KILLED && !noted("ended")),
        })
    }
}
