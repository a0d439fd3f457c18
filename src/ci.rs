//! What GitHub Actions and GitLab CI say about the pull request that a job runs for.

use serde_json::Value;

use crate::environment::Env;
use crate::git::Repo;

#[derive(Debug, Default)]
pub(crate) struct Pipeline {
    pub number: Option<u64>,
    /// The request's own last commit. What is checked out may be a trial merge of it.
    pub head: Option<String>,
    /// The branch that is being built.
    pub branch: Option<String>,
    /// Where that branch lives, if not in this repository: the fork's owner, or GitLab's project id.
    pub fork: Option<String>,
    base_branch: Option<String>,
    base_commit: Option<String>,
}

impl Pipeline {
    /// All empty outside CI.
    pub fn detect(env: &Env) -> Self {
        let first = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| env.get(name))
                .map(String::from)
        };
        if env.get("CI_API_V4_URL").or(env.get("GITLAB_CI")).is_some() {
            return Self {
                number: env
                    .get("CI_MERGE_REQUEST_IID")
                    .and_then(|number| number.parse().ok()),
                head: first(&["CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", "CI_COMMIT_SHA"]),
                branch: first(&["CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH"]),
                fork: first(&["CI_MERGE_REQUEST_SOURCE_PROJECT_ID"])
                    .filter(|id| env.get("CI_MERGE_REQUEST_PROJECT_ID") != Some(id)),
                base_branch: first(&["CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_DEFAULT_BRANCH"]),
                base_commit: first(&["CI_MERGE_REQUEST_DIFF_BASE_SHA"]),
            };
        }
        let event = env
            .path("GITHUB_EVENT_PATH")
            .and_then(|path| std::fs::read(path).ok());
        let event: Value = event
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default();
        let run = &event["workflow_run"];
        // A run lists every request from its branch, those into other repositories too.
        let is_ours = |it: &&Value| it["base"]["repo"]["id"] == event["repository"]["id"];
        let mut listed = run["pull_requests"].as_array().into_iter().flatten();
        let request = listed.find(is_ours).unwrap_or(&event["pull_request"]);
        let commented_on = event["issue"]["number"]
            .as_u64()
            .filter(|_| event["issue"]["pull_request"].is_object());
        let in_ref = || {
            env.get("GITHUB_REF")?
                .strip_prefix("refs/pull/")?
                .split('/')
                .next()?
                .parse()
                .ok()
        };
        let text = |value: &Value| value.as_str().map(String::from);
        let pushed = || {
            Some(
                env.get("GITHUB_REF")?
                    .strip_prefix("refs/heads/")?
                    .to_owned(),
            )
        };
        let source = text(&run["head_repository"]["full_name"])
            .or(text(&request["head"]["repo"]["full_name"]));
        Self {
            number: request["number"].as_u64().or(commented_on).or_else(in_ref),
            head: text(&run["head_sha"]).or(text(&request["head"]["sha"])),
            fork: source
                .filter(|name| env.get("GITHUB_REPOSITORY") != Some(name))
                .and_then(|name| Some(name.split_once('/')?.0.into())),
            branch: text(&request["head"]["ref"])
                .or(text(&run["head_branch"]))
                .or(first(&["GITHUB_HEAD_REF"]))
                .or_else(pushed),
            base_branch: text(&request["base"]["ref"]).or(first(&["GITHUB_BASE_REF"])),
            base_commit: text(&request["base"]["sha"]),
        }
    }

    /// The request's base in this clone. If the clone lacks it, a name that makes the error say what to fetch.
    pub fn base(&self, repo: &Repo) -> Option<String> {
        let remote = self
            .base_branch
            .as_ref()
            .map(|branch| format!("origin/{branch}"));
        let names = || {
            [&remote, &self.base_commit, &self.base_branch]
                .into_iter()
                .flatten()
        };
        names()
            .find(|name| repo.find_commit(name).is_some())
            .or(names().next().filter(|_| repo.is_shallow()))
            .cloned()
    }
}

/// The base that the user named, else that of CI's pull request, else the repository's main branch, if it has one.
pub(crate) fn base(repo: &Repo, named: Option<&str>, env: &Env) -> Option<String> {
    named
        .map(String::from)
        .or_else(|| Pipeline::detect(env).base(repo))
        .or_else(|| repo.default_base())
}
