//! Which back end a job gets. One that was asked for by name is never swapped for another.

use std::path::Path;
use std::sync::Arc;

use super::backend::Backend;
use super::bubblewrap::{Bubblewrap, Unavailable};
use super::docker::Docker;
use super::local::Local;
use super::policy::SandboxPolicy;
use super::{SandboxSetup, Trust};
use crate::config::SandboxKind;
use crate::environment::Env;
use crate::error::{Error, ErrorKind, Result};

pub(super) fn backend(
    setup: &SandboxSetup<'_>,
    trust: Trust,
    policy: &SandboxPolicy,
    scratch: &Path,
) -> Result<Arc<dyn Backend>> {
    let asked = setup.config.kind;
    if asked == SandboxKind::Local {
        return Ok(Arc::new(Local::probe()));
    }
    if setup.config.wants_docker() {
        match Docker::probe(policy, setup.config.image.as_deref(), scratch) {
            Ok(docker) => return Ok(Arc::new(docker)),
            Err(error) if asked == SandboxKind::Docker => return Err(error),
            Err(error) => setup.events.warn(format!("Not using Docker: {error}")),
        }
    }
    let refusal = match Bubblewrap::probe(policy, scratch)? {
        Ok(bubblewrap) => return Ok(Arc::new(bubblewrap)),
        Err(refusal) => refusal,
    };
    setup.cancel.check()?;
    let remedy = remedy_for(&refusal);
    if asked == SandboxKind::Bwrap {
        return Err(Error::new(
            ErrorKind::Sandbox,
            format!("bubblewrap does not work here ({refusal})"),
            remedy,
        ));
    }
    let local = Local::probe();
    if (trust == Trust::Foreign || is_pull_request(setup.env)) && !local.is_real_sandbox() {
        return Err(Error::new(
            ErrorKind::Sandbox,
            format!(
                "code that is not your own checkout needs a real sandbox, and none works here ({refusal})"
            ),
            format!("{remedy} If you trust the code, pass --sandbox local."),
        ));
    }
    let advice = if local.is_real_sandbox() { "" } else { remedy };
    let warning = format!(
        "Tests run in {}, in safe mode: no candidate may touch code that deletes, spawns or connects. {advice}",
        local.describe()
    );
    setup.events.warn(warning.trim_end());
    Ok(Arc::new(local))
}

fn remedy_for(refusal: &Unavailable) -> &'static str {
    if !cfg!(target_os = "linux") {
        "Bubblewrap needs Linux: use Docker with --image."
    } else if matches!(refusal, Unavailable::NotInstalled) {
        "Install bubblewrap (`apt install bubblewrap`), or use Docker with --image."
    } else {
        "Let bubblewrap create user namespaces (on Ubuntu 24.04, with an AppArmor profile), or use Docker with --image."
    }
}

/// In CI the checkout itself may be a stranger's.
fn is_pull_request(env: &Env) -> bool {
    let numbers = [
        "CI_MERGE_REQUEST_IID",
        "CI_EXTERNAL_PULL_REQUEST_IID",
        "BITBUCKET_PR_ID",
        "CIRCLE_PULL_REQUEST",
    ];
    env.get("GITHUB_EVENT_NAME")
        .is_some_and(|event| event.starts_with("pull_request"))
        || numbers.iter().any(|name| env.get(name).is_some())
}
