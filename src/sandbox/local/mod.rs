//! The last resort: a copy at another path, confined by Landlock or Seatbelt where they exist.

#[cfg(target_os = "linux")]
mod landlock;
mod seatbelt;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use super::backend::{Backend, EXEC, Isolation, Launch, Prepared};
use super::view::{Layout, repoint};
use crate::config::SandboxKind;
use crate::environment::Env;
use crate::error::Result;
use crate::process;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Local {
    #[cfg(target_os = "linux")]
    Landlock,
    Seatbelt,
    Unconfined,
}

/// The paths that a confined command may write to, and those that it may not even read.
#[derive(Default)]
struct Access {
    writable: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
    /// The repository that was copied.
    original: Option<PathBuf>,
}

impl Local {
    pub fn probe() -> Self {
        #[cfg(target_os = "linux")]
        if landlock::works() {
            return Self::Landlock;
        }
        if seatbelt::works() {
            Self::Seatbelt
        } else {
            Self::Unconfined
        }
    }

    /// Landlock leaves the network and other programs' sockets open.
    pub fn is_real_sandbox(self) -> bool {
        self == Self::Seatbelt
    }
}

impl Backend for Local {
    fn kind(&self) -> SandboxKind {
        SandboxKind::Local
    }

    fn describe(&self) -> String {
        match self {
            Self::Unconfined => "an unconfined local copy".into(),
            confinement => format!("a local copy confined by {confinement:?}"),
        }
    }

    fn isolation(&self) -> Isolation {
        Isolation {
            files: *self != Self::Unconfined,
            network: *self == Self::Seatbelt,
            ..Isolation::FULL
        }
    }

    fn layout(&self) -> Layout {
        Layout::MovedCopy
    }

    fn prepare(&self, launch: &Launch) -> Result<Prepared> {
        let (policy, copy) = (launch.policy, launch.view.files());
        let moved =
            |text: &OsStr| OsString::from_vec(repoint(text.as_encoded_bytes(), &policy.repo, copy));
        let env = launch.variables(&policy.variables.on_host);
        let mut env: Env = env
            .iter()
            .map(|(name, value)| (name, moved(value)))
            .collect();
        env.set("TMPDIR", launch.folder.short_tmp());

        let mut hidden = policy.hidden.clone();
        hidden.retain(|path| !policy.binds.contains(path));
        let access = Access {
            writable: [launch.shared(), vec![copy.into()]].concat(),
            hidden,
            original: Some(policy.repo.clone()),
        };
        let mut argv = match self {
            Self::Seatbelt => seatbelt::prefix(&access, policy.network),
            _ => Vec::new(),
        };
        argv.extend(["/bin/sh".into(), launch.script(&env, EXEC)?.into()]);
        argv.extend(launch.invocation.argv.iter().map(|word| moved(word)));
        let mut command = process::command(&argv[0], &Env::default());
        command.args(&argv[1..]).current_dir(launch.working_dir());
        let confinement = match self {
            #[cfg(target_os = "linux")]
            Self::Landlock => Some(landlock::confinement(access)),
            _ => None,
        };
        Ok(Prepared {
            command,
            confinement,
        })
    }
}
