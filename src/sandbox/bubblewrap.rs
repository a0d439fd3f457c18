//! Bubblewrap: the machine read-only, and a private view at the repository's own path.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use super::backend::{Backend, CacheMount, EXEC, Isolation, Launch, Prepared, RunFolder};
use super::policy::SandboxPolicy;
use super::scratch::{self, Folder};
use super::view::{Layout, View};
use super::{Invocation, variables};
use crate::config::SandboxKind;
use crate::environment::Env;
use crate::error::Result;
use crate::process;

/// Replaced with empty folders: they hold other programs' sockets and temporary secrets.
const EMPTIED: [&str; 3] = ["/tmp", "/var/tmp", "/run"];

#[derive(Clone)]
pub(super) struct Bubblewrap {
    program: PathBuf,
    overlay: bool,
    home_overlay: bool,
    /// Root stays outside a user namespace, where it could not write files that belong to others.
    privileged: bool,
}

pub(super) enum Unavailable {
    NotInstalled,
    /// With what it said.
    Failed(String),
}

impl fmt::Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotInstalled => "bwrap is not on PATH",
            Self::Failed(said) => said,
        })
    }
}

impl Bubblewrap {
    /// The best set-up that really starts here, or why none does.
    pub fn probe(policy: &SandboxPolicy, scratch: &Path) -> Result<Result<Self, Unavailable>> {
        let Some(program) = policy.host_env.which("bwrap") else {
            return Ok(Err(Unavailable::NotInstalled));
        };
        let mut refusal = String::new();
        let root = rustix::process::geteuid().is_root();
        for (overlay, home_overlay) in [(true, true), (true, false), (false, false)] {
            for privileged in [true, false]
                .into_iter()
                .filter(|privileged| root || !privileged)
            {
                let candidate = Self {
                    program: program.clone(),
                    overlay,
                    home_overlay,
                    privileged,
                };
                match candidate.try_out(policy, scratch)? {
                    None => return Ok(Ok(candidate)),
                    Some(said) => refusal = said,
                }
            }
        }
        Ok(Err(Unavailable::Failed(refusal)))
    }

    /// What it said, if it failed.
    fn try_out(&self, policy: &SandboxPolicy, scratch: &Path) -> Result<Option<String>> {
        let folder = RunFolder::new(Folder::create(scratch.join("probe"))?);
        scratch::create_dir(&folder.tmp())?;
        let argv = ["/bin/sh", "-c", ":"].map(OsString::from).into();
        let launch = Launch {
            policy,
            invocation: &Invocation {
                argv,
                ..Invocation::default()
            },
            view: &View::new(self.layout(), policy, folder.path())?,
            exchange: folder.path(),
            folder: &folder,
            all_scratch: scratch.parent().unwrap_or(scratch),
            cache: None,
            interactive: false,
        };
        Ok(
            match process::capture(&mut self.prepare(&launch)?.command, b"") {
                Ok(output) if output.status.success() => None,
                Ok(output) => Some(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
                Err(error) => Some(format!("{}: {error}", self.program.display())),
            },
        )
    }

    fn mounts(&self, launch: &Launch, env: &Env) -> Result<Mounts> {
        let (policy, mut mounts) = (launch.policy, Mounts::default());
        mounts.add("--ro-bind", &["/".as_ref()], "/".as_ref());
        mounts.add("--dev", &[], "/dev".as_ref());
        mounts.add("--proc", &[], "/proc".as_ref());
        // On disk, since a tmpfs is memory that no limit counts.
        mounts.add("--bind", &[&launch.folder.tmp()], "/tmp".as_ref());
        for folder in EMPTIED[1..]
            .iter()
            .map(Path::new)
            .filter(|path| path.is_dir() && !path.is_symlink())
        {
            mounts.add("--tmpfs", &[], folder);
        }
        let home = policy
            .home
            .as_deref()
            .filter(|home| !home.starts_with(&policy.repo) && *home != "/tmp");
        for tool in emptied_tools(launch, env) {
            if !tool.starts_with(&policy.repo) && home.is_none_or(|home| !tool.starts_with(home)) {
                mounts.add("--ro-bind-try", &[&tool], &tool);
            }
        }
        match home {
            Some(home) if self.home_overlay => mounts.overlay(home, &[]),
            Some(home) => mounts.writable_shell(home, &policy.hidden),
            None => {}
        }
        if self.overlay {
            mounts.overlay(
                &policy.repo,
                &[launch.view.files(), &launch.view.overlay_work_dir()],
            );
        } else {
            mounts.add("--bind", &[launch.view.files()], &policy.repo);
            mounts.add(
                "--ro-bind-try",
                &[&policy.repo.join(".git")],
                &policy.repo.join(".git"),
            );
        }
        for (harmless, config) in launch.harmless_git_configs()? {
            mounts.add("--ro-bind", &[&harmless], &config);
        }
        mounts.add("--tmpfs", &[], launch.all_scratch);
        let bound = |path: &Path| policy.binds.iter().any(|bind| bind == path);
        for secret in policy.hidden.iter().filter(|path| !bound(path)) {
            if secret.is_dir() {
                mounts.add("--tmpfs", &[], secret);
            } else if secret.exists() {
                mounts.add("--dev-bind", &["/dev/null".as_ref()], secret);
            }
        }
        if let Some(CacheMount { place, layer }) = &launch.cache
            && let [upper, work] = &layer[..]
        {
            mounts.overlay(place, &[upper, work]);
        }
        launch
            .shared()
            .iter()
            .for_each(|shared| mounts.add("--bind", &[shared], shared));
        Ok(mounts)
    }
}

impl Backend for Bubblewrap {
    fn kind(&self) -> SandboxKind {
        SandboxKind::Bwrap
    }

    fn describe(&self) -> String {
        format!(
            "bubblewrap with {}",
            if self.overlay {
                "an overlay"
            } else {
                "a bound copy"
            }
        )
    }

    fn isolation(&self) -> Isolation {
        Isolation::FULL
    }

    fn layout(&self) -> Layout {
        if self.overlay {
            Layout::Layer
        } else {
            Layout::MountedCopy
        }
    }

    fn prepare(&self, launch: &Launch) -> Result<Prepared> {
        let env = launch.variables(&launch.policy.variables.on_host);
        let mut command = process::command(&self.program, &Env::default());
        command
            .current_dir("/")
            .args(self.mounts(launch, &env)?.into_arguments());
        command.args([
            "--unshare-pid",
            "--unshare-ipc",
            "--unshare-uts",
            "--unshare-cgroup-try",
        ]);
        command.args((!launch.policy.network).then_some("--unshare-net"));
        command.args(["--die-with-parent", "--cap-drop", "ALL"]);
        if self.privileged {
            command.args(["--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER"]);
        } else {
            command.arg("--unshare-user-try");
        }
        command.arg("--chdir").arg(launch.working_dir());
        command
            .args(["--", "/bin/sh"])
            .arg(launch.script(&env, EXEC)?)
            .args(&launch.invocation.argv);
        Ok(Prepared {
            command,
            confinement: None,
        })
    }
}

/// What a run needs from the emptied folders: toolchains, environments, git's directory, the resolver.
fn emptied_tools(launch: &Launch, env: &Env) -> Vec<PathBuf> {
    let named = env
        .iter()
        .filter(|(name, _)| variables::locates_tools(name));
    let mut paths: Vec<PathBuf> = named
        .flat_map(|(_, value)| std::env::split_paths(value))
        .collect();
    paths.extend(
        launch
            .invocation
            .needs
            .iter()
            .cloned()
            .chain([launch.policy.git_dir.clone()]),
    );
    paths.extend(launch.invocation.argv.first().map(PathBuf::from));
    paths.extend(launch.policy.network.then(|| "/etc/resolv.conf".into()));
    paths.retain(|path| path.is_absolute());
    let mut tools: Vec<PathBuf> = paths
        .iter()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    tools.extend(paths.into_iter().filter(|path| path.exists()));
    let inside = |path: &Path| {
        EMPTIED
            .iter()
            .any(|folder| path.starts_with(folder) && path != *folder)
    };
    for tool in &mut tools {
        // Programs in a `bin` folder need the libraries beside it.
        let bin = tool
            .ancestors()
            .take(2)
            .find(|path| path.ends_with("bin") || path.ends_with(".bin"));
        if let Some(prefix) = bin.and_then(Path::parent).filter(|prefix| inside(prefix)) {
            *tool = prefix.to_owned();
        }
    }
    tools.retain(|tool| inside(tool) && !tool.components().any(|part| part.as_os_str() == ".."));
    tools.sort();
    tools.dedup_by(|inner, outer| inner.starts_with(outer));
    tools
}

/// Mounts by where they go. They are made outermost first, so that none covers another.
#[derive(Default)]
struct Mounts(Vec<(PathBuf, Vec<OsString>)>);

impl Mounts {
    fn add(&mut self, option: &str, sources: &[&Path], place: &Path) {
        let words = [OsStr::new(option)]
            .into_iter()
            .chain(sources.iter().map(|path| path.as_os_str()));
        self.0.push((
            place.into(),
            words
                .chain([place.as_os_str()])
                .map(OsString::from)
                .collect(),
        ));
    }

    /// Without `layer`, an upper and a work folder, writes last for one run.
    fn overlay(&mut self, place: &Path, layer: &[&Path]) {
        self.add("--overlay-src", &[], place);
        self.add(
            if layer.is_empty() {
                "--tmp-overlay"
            } else {
                "--overlay"
            },
            layer,
            place,
        );
    }

    /// Without overlays: `folder` and its usual subfolders take new entries, and the old ones are read-only.
    fn writable_shell(&mut self, folder: &Path, hidden: &[PathBuf]) {
        self.add("--tmpfs", &[], folder);
        for place in fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
        {
            if let Ok(target) = fs::read_link(&place) {
                self.add("--symlink", &[&target], &place);
            } else if place.is_dir()
                && [".cache", ".config"]
                    .iter()
                    .any(|name| place.ends_with(name))
            {
                self.writable_shell(&place, hidden);
            } else if (place.is_dir() || place.is_file()) && !hidden.contains(&place) {
                self.add("--ro-bind-try", &[&place], &place);
            }
        }
    }

    fn into_arguments(mut self) -> impl Iterator<Item = OsString> {
        self.0.sort_by_key(|(place, _)| place.components().count());
        self.0.into_iter().flat_map(|(_, words)| words)
    }
}
