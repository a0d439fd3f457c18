//! The environment variables that tests get: those that find toolchains, and those that the user names.

use std::ffi::{OsStr, OsString};

use crate::environment::Env;
use crate::error::{Error, ErrorKind, Result};

/// True of any machine, a container included.
const PORTABLE: &str = "CI TZ";

/// Where this machine's tools are and how they are set up. A final `*` stands for any ending.
const OF_THIS_MACHINE: &str = "PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* XDG_CACHE_HOME XDG_DATA_HOME \
    LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH LIBRARY_PATH CPATH PKG_CONFIG_PATH \
    CC CXX AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS SDKROOT DEVELOPER_DIR MACOSX_DEPLOYMENT_TARGET \
    SSL_CERT_FILE SSL_CERT_DIR LOCALE_ARCHIVE NIX_CFLAGS_COMPILE NIX_LDFLAGS NIX_LD NIX_LD_LIBRARY_PATH \
    VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV PYENV_ROOT PYENV_VERSION UV_PROJECT_ENVIRONMENT \
    PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONNOUSERSITE PYTHONUTF8 PYTHONHASHSEED DJANGO_SETTINGS_MODULE \
    CARGO_HOME CARGO_TARGET_DIR CARGO_BUILD_TARGET CARGO_BUILD_JOBS CARGO_INCREMENTAL CARGO_PROFILE_* \
    RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS RUSTDOCFLAGS RUST_MIN_STACK \
    GOROOT GOPATH GOCACHE GOMODCACHE GOFLAGS GOTOOLCHAIN GOWORK GOEXPERIMENT CGO_* \
    NODE_PATH NODE_OPTIONS NODE_ENV NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME \
    JAVA_HOME MAVEN_HOME M2_HOME GRADLE_USER_HOME GEM_HOME GEM_PATH DOTNET_ROOT ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR";

pub(super) struct Variables {
    /// For a command that runs this machine's tools.
    pub on_host: Env,
    /// For a command in an image, which has its own.
    pub in_image: Env,
}

impl Variables {
    /// `named` holds `NAME` or `NAME=VALUE`. A `NAME` that is not set stays unset.
    pub fn new(env: &Env, named: &[String]) -> Result<Self> {
        let mut chosen: Vec<(OsString, OsString)> = vec![("TERM".into(), "dumb".into())];
        chosen.extend(matching(env, PORTABLE));
        for entry in named {
            let (name, value) = match entry.split_once('=') {
                Some((name, value)) => (name, Some(value.into())),
                None => (
                    &**entry,
                    env.iter()
                        .find(|(name, _)| *name == &**entry)
                        .map(|set| set.1.into()),
                ),
            };
            if name.is_empty() || name.contains(char::is_whitespace) || entry.contains('\0') {
                let cause = format!("`{}` is not a variable's name", name.escape_debug());
                return Err(Error::new(
                    ErrorKind::Config,
                    cause,
                    "Write --env NAME or --env NAME=VALUE.",
                ));
            }
            chosen.extend(value.map(|value| (name.into(), value)));
        }
        let on_host = matching(env, OF_THIS_MACHINE)
            .chain(chosen.clone())
            .collect();
        Ok(Self {
            on_host,
            in_image: chosen.into_iter().collect(),
        })
    }
}

/// Whether paths in this variable's value should be visible to tests.
pub(super) fn locates_tools(name: &OsStr) -> bool {
    name != "HOME"
        && name
            .to_str()
            .is_some_and(|name| is_listed(name, OF_THIS_MACHINE))
}

fn is_listed(name: &str, patterns: &str) -> bool {
    let matches = |pattern: &str| {
        pattern
            .strip_suffix('*')
            .map_or(name == pattern, |stem| name.starts_with(stem))
    };
    patterns.split_whitespace().any(matches)
}

fn matching(env: &Env, patterns: &str) -> impl Iterator<Item = (OsString, OsString)> {
    let listed = env
        .iter()
        .filter(|(name, _)| name.to_str().is_some_and(|name| is_listed(name, patterns)));
    listed.map(|(name, value)| (name.into(), value.into()))
}
