//! Finds the forge, the project and the token: from CI's environment, else from the `origin` remote.

use crate::environment::Env;
use crate::error::{Error, ErrorKind, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    GitHub,
    GitLab,
}

#[derive(Debug, PartialEq)]
pub(super) struct ForgeSite {
    pub kind: Kind,
    /// The REST API's address, without a final slash.
    pub api: String,
    /// `owner/name`, or GitLab's project id.
    pub project: String,
    pub in_ci: bool,
}

impl ForgeSite {
    /// A remote is believed only for a host that is known or that the user named, since the token goes there.
    pub fn find(env: &Env, origin: Option<&str>) -> Result<Self> {
        let site = |kind, api: &str, project: &str, in_ci| Self {
            kind,
            api: api.trim_end_matches('/').into(),
            project: project.into(),
            in_ci,
        };
        let gitlab_project = [
            "CI_MERGE_REQUEST_PROJECT_ID",
            "CI_PROJECT_ID",
            "CI_PROJECT_PATH",
        ]
        .iter()
        .find_map(|name| env.get(name));
        if let Some((api, project)) = env.get("CI_API_V4_URL").zip(gitlab_project) {
            return Ok(site(
                Kind::GitLab,
                api,
                project,
                env.get("GITLAB_CI").is_some(),
            ));
        }
        let github = |host: &str| match env.get("GITHUB_API_URL") {
            Some(api) => api.into(),
            None if host == "github.com" || host.ends_with(".ghe.com") => {
                format!("https://api.{host}")
            }
            None => format!("https://{host}/api/v3"),
        };
        let named = |variable| {
            env.get(variable)
                .map(|host| host.trim_start_matches("https://").trim_end_matches('/'))
        };
        if let Some(project) = env.get("GITHUB_REPOSITORY") {
            let host = named("GITHUB_SERVER_URL")
                .or(named("GH_HOST"))
                .unwrap_or("github.com");
            return Ok(site(
                Kind::GitHub,
                &github(host),
                project,
                env.get("GITHUB_ACTIONS").is_some(),
            ));
        }
        match origin.and_then(host_and_path) {
            Some((host, path)) if host == "github.com" || named("GH_HOST") == Some(host) => {
                Ok(site(Kind::GitHub, &github(host), path, false))
            }
            Some((host, path)) if host == "gitlab.com" || named("GITLAB_HOST") == Some(host) => Ok(
                site(Kind::GitLab, &format!("https://{host}/api/v4"), path, false),
            ),
            _ => Err(Error::new(
                ErrorKind::Forge,
                "this is not a CI job of GitHub or GitLab, and `origin` is on neither",
                "For a self-hosted server, set GH_HOST or GITLAB_HOST to the remote's host.",
            )),
        }
    }

    pub fn token<'a>(&self, env: &'a Env) -> Option<&'a str> {
        let names: &[&str] = if self.kind == Kind::GitHub {
            &["GITHUB_TOKEN", "GH_TOKEN"]
        } else {
            &["GITLAB_TOKEN"]
        };
        names.iter().find_map(|name| env.get(name)).map(str::trim)
    }

    /// What a token needs.
    pub fn token_advice(&self) -> &'static str {
        match self.kind {
            Kind::GitHub => {
                "Set GITHUB_TOKEN to a token with `pull-requests: write`, and `contents: write` for --push and --open-pr."
            }
            Kind::GitLab => {
                "Set GITLAB_TOKEN to an access token with the scope `api`; CI_JOB_TOKEN cannot post."
            }
        }
    }
}

/// Reads `https://user@host/a/b.git`, `ssh://git@host:22/a/b` and `git@host:a/b.git`.
pub(super) fn host_and_path(remote: &str) -> Option<(&str, &str)> {
    let (authority, path) = match remote.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => remote.split_once(':')?,
    };
    let host = authority.rsplit('@').next()?;
    let host = if remote.starts_with("ssh://") {
        host.split(':').next()?
    } else {
        host
    };
    Some((host, path.trim_matches('/').trim_end_matches(".git")))
}

#[test]
fn a_remote_is_believed_only_on_a_known_or_named_host() {
    let env: Env = [
        ("GITLAB_HOST", "https://code.test/"),
        ("GH_HOST", "hub.test"),
    ]
    .into_iter()
    .collect();
    let find = |remote| {
        ForgeSite::find(&env, Some(remote))
            .ok()
            .map(|site| format!("{} {}", site.api, site.project))
    };
    assert_eq!(
        find("git@github.com:a/b.git").unwrap(),
        "https://api.github.com a/b"
    );
    assert_eq!(
        find("https://me:pw@hub.test/a/b").unwrap(),
        "https://hub.test/api/v3 a/b"
    );
    assert_eq!(
        find("ssh://git@code.test:2222/a/b/c.git").unwrap(),
        "https://code.test/api/v4 a/b/c"
    );
    assert_eq!(find("https://github.com@other.test/a/b"), None);
}
