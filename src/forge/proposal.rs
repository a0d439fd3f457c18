//! `--open-pr`: a fix as one commit on a branch of its own. No local branch, index or file is touched.

use super::api::failure;
use super::publish::MAX_BODY_BYTES;
use super::site::host_and_path;
use super::{NewRequest, Publisher, Refusal};
use crate::error::{Error, IoContext, Result};
use crate::git::Snapshot;
use crate::lang::{Language, Role, role_of};
use crate::render::fix_markdown;
use crate::render::markup::fit;
use crate::report::FixReport;
use crate::text::clip;
use crate::{patch, process};

const TITLE: &str = "Fix failing tests";

/// Where a fix will be proposed.
pub(crate) struct Target {
    commit: String,
    branch: String,
}

impl Publisher {
    /// Call it before the fix. What is pushed must be what was tested, and nothing of the user's besides.
    pub fn target(&self) -> Result<Target> {
        let repo = &self.repo;
        let refuse = |cause: String, remedy| {
            failure(format!("no pull request can be opened: {cause}"), remedy)
        };
        self.forge.as_ref().ok_or_else(|| self.no_token())?;
        let commit = repo.resolve("HEAD")?;
        let branch = self.branch().ok_or_else(|| {
            refuse(
                "HEAD is on no branch".into(),
                "Check out the branch that the fix is for.",
            )
        })?;
        if let Some(file) = repo
            .changes(Snapshot::Commit(commit.clone()), Snapshot::WorkTree)?
            .files
            .iter()
            .find(|it| it.old.is_some() || Language::of(&it.path).is_some())
        {
            return Err(refuse(
                format!("{} has uncommitted changes", file.path),
                "Commit and push them first.",
            ));
        }
        let tip = match repo.find_commit(&format!("refs/remotes/origin/{branch}")) {
            Some(tip) => tip,
            None => self
                .with_remote("ls-remote", &format!("refs/heads/{branch}"))?
                .split('\t')
                .take(1)
                .collect(),
        };
        if repo
            .ask(&["merge-base", "--is-ancestor", &commit, &tip])
            .is_none()
        {
            return Err(refuse(
                format!("HEAD is not part of origin/{branch}"),
                "Push it first; in CI, check out the branch and not its trial merge.",
            ));
        }
        Ok(Target { commit, branch })
    }

    /// Returns the request's address. The same fix for the same commit is pushed and opened only once.
    pub fn propose(&self, target: &Target, report: &FixReport) -> Result<String> {
        let forge = self.forge.as_deref().ok_or_else(|| self.no_token())?;
        if report.head_commit.as_ref() != Some(&target.commit) {
            return Err(failure(
                "the fix was proven on another commit than HEAD".into(),
                "Check out that commit.",
            ));
        }
        let patch = report.patch.as_deref().unwrap_or_default();
        // The report may come from a job that ran foreign code, and this job holds the token.
        for name in patch::parse(patch.as_bytes())?
            .iter()
            .flat_map(|file| file.old_path.iter().chain(&file.new_path))
        {
            if role_of(name) != Role::Source {
                return Err(failure(
                    format!("the patch changes {name}, which a repair may not"),
                    "Apply it by hand if it is right.",
                ));
            }
        }
        let scratch = tempfile::tempdir().when(|| "make a temporary index")?;
        let index = scratch.path().join("index").to_string_lossy().into_owned();
        let staging = [("GIT_INDEX_FILE", &*index)];
        self.git(&["read-tree", &target.commit], &staging, "")?;
        self.git(
            &["apply", "--cached", "--whitespace=nowarn", "-"],
            &staging,
            patch,
        )?;
        let tree = self.git(&["write-tree"], &staging, "")?;
        let branch = format!("regreen/fix-{}-{}", &target.commit[..7], &tree[..7]);
        let reference = format!("refs/heads/{branch}");
        if self.with_remote("ls-remote", &reference)?.is_empty() {
            let (name, address) = ("regreen", "regreen@example.invalid");
            let stand_in = [
                ("GIT_AUTHOR_NAME", name),
                ("GIT_COMMITTER_NAME", name),
                ("GIT_AUTHOR_EMAIL", address),
                ("GIT_COMMITTER_EMAIL", address),
            ];
            let identity: &[_] = if self.repo.ask(&["var", "GIT_COMMITTER_IDENT"]).is_some() {
                &[]
            } else {
                &stand_in
            };
            let commit = self.git(
                &["commit-tree", &tree, "-p", &target.commit, "-m", TITLE],
                identity,
                "",
            )?;
            self.with_remote("push", &format!("{commit}:{reference}"))?;
        }
        let body = fit(&fix_markdown::fix(report), MAX_BODY_BYTES);
        match forge.open_request(&NewRequest {
            branch: &branch,
            base: &target.branch,
            title: TITLE,
            body: &body,
        }) {
            Ok(address) => Ok(address),
            Err(Refusal::Invalid(error)) => forge
                .find_request(&branch)?
                .map(|(_, address)| address)
                .ok_or(error),
            Err(refusal) => {
                let error = Error::from(refusal);
                Err(failure(
                    format!("the fix is pushed as {branch}, but {}", error.cause()),
                    error.remedy(),
                ))
            }
        }
    }

    /// Talks to `origin`. On the forge's own host the token is offered, through the environment.
    fn with_remote(&self, action: &str, argument: &str) -> Result<String> {
        const HELPER: &str =
            "!f() { echo username=x-access-token; echo \"password=$REGREEN_PUSH_TOKEN\"; }; f";
        let origin = self
            .repo
            .ask(&["remote", "get-url", "--push", "origin"])
            .unwrap_or_default();
        let api_host = host_and_path(&format!("{}/", self.site.api))
            .map(|(host, _)| host.trim_start_matches("api.").to_owned());
        match host_and_path(&origin)
            .filter(|(host, _)| origin.starts_with("https://") && api_host.as_deref() == Some(host))
        {
            // GitLab's CI writes a token that cannot push into the remote's address, so that part is left out.
            Some((host, path)) => {
                let (helper, url) = (
                    format!("credential.https://{host}.helper={HELPER}"),
                    format!("https://{host}/{path}.git"),
                );
                let token = [(
                    "REGREEN_PUSH_TOKEN",
                    self.site.token(&self.env).unwrap_or_default(),
                )];
                self.git(
                    &[
                        "-c",
                        "credential.helper=",
                        "-c",
                        &helper,
                        action,
                        &url,
                        argument,
                    ],
                    &token,
                    "",
                )
            }
            None => self.git(&[action, "origin", argument], &[], ""),
        }
    }

    fn git(&self, args: &[&str], variables: &[(&str, &str)], input: &str) -> Result<String> {
        let mut command = self.repo.command();
        let done = process::capture(
            command.args(args).envs(variables.iter().copied()),
            input.as_bytes(),
        )
        .when(|| "run git")?;
        if done.status.success() {
            return Ok(String::from_utf8_lossy(&done.stdout).trim().into());
        }
        let said = self
            .masker
            .mask(&String::from_utf8_lossy(&done.stderr))
            .trim()
            .to_owned();
        let remedy =
            "Check that this is the commit that was fixed, and that you may push to `origin`.";
        Err(failure(
            format!("git could not propose the fix: {}", clip(&said, 1000)),
            remedy,
        ))
    }
}
