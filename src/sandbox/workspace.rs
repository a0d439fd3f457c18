//! One private, writable view of the repository, and the running of commands in it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::backend::{CacheMount, Launch, RunFolder};
use super::scratch::{self, Folder};
use super::server;
use super::view::{Layout, View};
use super::{Cache, Finished, Invocation, Limit, Sandbox, Server, Sharing};
use crate::config::SandboxKind;
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::git::{Blob, Overlay, path};
use crate::process::{Supervised, Supervision};

pub(crate) struct Workspace {
    view: View,
    shown: Overlay,
    exchange: PathBuf,
    last_start: SystemTime,
    folder: Folder,
    sandbox: Sandbox,
}

impl Workspace {
    pub(super) fn new(sandbox: Sandbox) -> Result<Self> {
        let folder = sandbox.scratch.new_folder()?;
        let exchange = folder.path().join("exchange");
        scratch::create_dir(&exchange)?;
        let mut view = View::new(sandbox.backend.layout(), &sandbox.policy, folder.path())?;
        view.show(&Overlay::new())?;
        Ok(Self {
            view,
            shown: Overlay::new(),
            exchange,
            last_start: SystemTime::now(),
            folder,
            sandbox,
        })
    }

    /// Makes the view the working tree with `overlay` over it. What earlier runs wrote is gone, but for
    /// build caches, which stay warm and never go stale. No [`Server`] of this workspace may be alive.
    pub fn show(&mut self, overlay: &Overlay) -> Result<()> {
        self.shown = overlay.clone();
        self.view.show(overlay)
    }

    /// What was last passed to [`Self::show`].
    pub fn shown(&self) -> &Overlay {
        &self.shown
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    /// A file as it is shown, whatever runs have done to it since.
    pub fn read(&self, file: &str) -> Option<Blob> {
        let from_disk = || {
            Blob::from_disk(&self.sandbox.policy.repo.join(path::to_os(file)))
                .ok()
                .flatten()
        };
        self.shown.get(file).cloned().unwrap_or_else(from_disk)
    }

    /// The time limit of one run.
    pub fn timeout(&self) -> Duration {
        self.sandbox.timeout()
    }

    /// How many bytes one run may print.
    pub fn max_output(&self) -> u64 {
        self.sandbox.policy.limits.max_output
    }

    /// The repository as tests see it. It differs from the real one only in the local copy.
    pub fn root(&self) -> &Path {
        self.view.root()
    }

    /// A writable folder with the same path inside and outside. It lasts as long as the workspace.
    pub fn exchange(&self) -> &Path {
        &self.exchange
    }

    /// Writes a file in [`Self::exchange`], never through a link that a test may have left there.
    pub fn write_exchanged(&self, name: &str, content: &[u8]) -> Result<PathBuf> {
        let file = self.exchange.join(name);
        scratch::remove(&file)
            .and_then(|()| std::fs::write(&file, content))
            .when(|| format!("write {}", file.display()))?;
        Ok(file)
    }

    /// Like [`Self::write_exchanged`], for a program. Returns its folder, to be put on `PATH`.
    pub fn write_program(&self, name: &str, script: &str) -> Result<PathBuf> {
        let folder = self.exchange.join("bin");
        scratch::remove(&folder).when(|| format!("clear {}", folder.display()))?;
        scratch::create_dir(&folder)?;
        let program = self.write_exchanged(&format!("bin/{name}"), script.as_bytes())?;
        let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(&program, executable)
            .when(|| format!("write {}", program.display()))?;
        Ok(folder)
    }

    /// A missing program gives exit code 127, as in a shell. A sandbox that fails is an error.
    pub fn run(&mut self, invocation: &Invocation) -> Result<Finished> {
        self.run_as(invocation, Mode::Plain, |process| Ok(process.wait()))
    }

    /// Like [`Self::run`], but `watch` gets each line of standard output, and `None` while there is none.
    /// It ends the run by returning a limit.
    pub fn follow(
        &mut self,
        invocation: &Invocation,
        mut watch: impl FnMut(Option<&str>) -> Option<Limit>,
    ) -> Result<Finished> {
        self.run_as(invocation, Mode::Followed, |process| {
            server::follow(process, &mut watch)
        })
    }

    fn run_as(
        &mut self,
        invocation: &Invocation,
        mode: Mode,
        mut finish: impl FnMut(Supervised) -> Result<Finished>,
    ) -> Result<Finished> {
        let first_try = Instant::now();
        loop {
            let (process, mut run) = self.start(invocation, mode)?;
            let mut finished = finish(process)?;
            self.sandbox.policy.cancel.check()?;
            let Some(code) = finished.exit_code else {
                return Ok(finished);
            };
            run.ended_by_itself = code < 128;
            if code != 0 {
                scratch::require_space(run.folder.path())?;
            }
            if code == 0 || run.folder.started().exists() {
                finished.limit = self
                    .sandbox
                    .backend
                    .limit_hit(&run.folder, code, &run.limits);
                finished.exit_code = finished.exit_code.filter(|_| finished.limit.is_none());
                return Ok(finished);
            }
            // Some kernels refuse an overlay until the last run's has been taken down.
            if !finished.output.contains("resource busy")
                || first_try.elapsed() > Duration::from_secs(20)
            {
                let (name, said) = (self.sandbox.describe(), finished.output.trim());
                let cause = format!("the sandbox ({name}) did not start: {said}");
                return Err(Error::new(
                    ErrorKind::Sandbox,
                    cause,
                    "Run `regreen doctor` to see what works.",
                ));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Starts a long-lived command that talks in lines. Give it a workspace of its own.
    pub fn serve(&mut self, invocation: &Invocation) -> Result<Server> {
        let (process, run) = self.start(invocation, Mode::Server)?;
        Server::new(process, run, &self.sandbox.policy)
    }

    /// The files that the last run wrote in the repository and that match `glob`, by repository path.
    pub fn written(&self, glob: &str) -> Result<Vec<(String, Vec<u8>)>> {
        self.view.written(glob, self.last_start)
    }

    /// A file as runs have left it, if they have changed its content.
    pub fn rewritten(&self, file: &str) -> Option<Blob> {
        let shown = self.read(file).filter(Blob::is_regular)?;
        let view = self.view.files().canonicalize().ok()?;
        let place = view.join(path::to_os(file));
        // A link that a run made must not lead out of the view.
        if place.canonicalize().ok()? != place || !place.is_file() {
            return None;
        }
        let now = Blob::from_disk(&place).ok()??;
        (now.is_regular() && now.bytes != shown.bytes).then(|| Blob::new(now.bytes, shown.mode))
    }

    fn start(&mut self, invocation: &Invocation, mode: Mode) -> Result<(Supervised, Leftovers)> {
        let Sandbox {
            backend,
            policy,
            scratch,
            reaper,
        } = &self.sandbox;
        policy.cancel.check()?;
        let folder = RunFolder::new(scratch.new_folder()?);
        scratch::create_dir(&folder.tmp())?;
        // By the file system's clock, which lags the system's.
        let created = folder.tmp().metadata().and_then(|meta| meta.modified());
        self.last_start = created.when(|| "read the time of a scratch folder")?;
        let prepared = backend.prepare(&Launch {
            policy,
            invocation,
            view: &self.view,
            exchange: &self.exchange,
            folder: &folder,
            all_scratch: scratch.parent(),
            cache: invocation
                .cache
                .as_ref()
                .map(|cache| self.mount_for(cache))
                .transpose()?,
            interactive: mode == Mode::Server,
        })?;
        let limits = policy.limits(invocation, mode == Mode::Server);
        // The watchdog sees only Docker's client. The engine holds the container to the other limits.
        let remote = backend.kind() == SandboxKind::Docker;
        let watched = |limit: &Limit| !remote || matches!(limit, Limit::Time(_) | Limit::Output(_));
        let terms = Supervision {
            limits: limits.iter().copied().filter(watched).collect(),
            cores: policy.cores(invocation).filter(|_| !remote),
            interactive: mode != Mode::Plain,
            confinement: prepared.confinement,
            cancel: policy.cancel.clone(),
            reaper: reaper.clone(),
        };
        let process = Supervised::start(prepared.command, terms).when(|| "start the sandbox")?;
        Ok((
            process,
            Leftovers {
                folder,
                limits,
                ended_by_itself: false,
                sandbox: self.sandbox.clone(),
            },
        ))
    }

    fn mount_for(&self, cache: &Cache) -> Result<CacheMount> {
        let Sandbox {
            backend, policy, ..
        } = &self.sandbox;
        let own = self.folder.path().join(cache.variable);
        let original = cache
            .original
            .as_ref()
            .and_then(|folder| folder.canonicalize().ok());
        let kept = policy.build_caches.join(cache.variable);
        let mount = match (
            original.filter(|_| backend.layout() == Layout::Layer),
            cache.sharing,
        ) {
            (Some(place), _) => CacheMount {
                place,
                layer: vec![own.join("upper"), own.join("work")],
            },
            (None, Sharing::Writable) => CacheMount {
                place: kept,
                layer: Vec::new(),
            },
            (None, Sharing::Private) => CacheMount {
                place: own,
                layer: Vec::new(),
            },
            (None, Sharing::Copied) => {
                scratch::copy_missing(&kept, &own).when(|| format!("copy {}", kept.display()))?;
                CacheMount {
                    place: own,
                    layer: Vec::new(),
                }
            }
        };
        mount
            .layer
            .iter()
            .chain([&mount.place])
            .try_for_each(|folder| scratch::create_dir(folder))?;
        Ok(mount)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Plain,
    Followed,
    Server,
}

/// What one command leaves to be cleared up once its processes are dead.
pub(super) struct Leftovers {
    folder: RunFolder,
    limits: Vec<Limit>,
    ended_by_itself: bool,
    sandbox: Sandbox,
}

impl Drop for Leftovers {
    fn drop(&mut self) {
        if !self.ended_by_itself {
            self.sandbox
                .backend
                .abort(&self.sandbox.policy, &self.folder);
        }
    }
}
