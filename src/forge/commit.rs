//! Makes a fix into one commit, and talks to `origin`. No local branch, index or file is touched.

use super::Publisher;
use super::api::failure;
use super::site::host_and_path;
use crate::error::{Error, IoContext, Result};
use crate::git::Snapshot;
use crate::lang::{Language, Role, role_of};
use crate::report::FixReport;
use crate::secrets::MASK;
use crate::text::clip;
use crate::{patch, process};

pub(super) const TITLE: &str = "Fix failing tests and checks";
/// Marks the commits that regreen made.
pub(super) const TRAILER: &str = "Generated-by: regreen";

/// The commit that a fix is for, and its branch on `origin`.
pub(crate) struct Target {
    pub(super) commit: String,
    pub(super) branch: String,
}

fn cannot_push(cause: String, remedy: &str) -> Error {
    failure(format!("no fix can be pushed: {cause}"), remedy)
}

impl Publisher {
    /// Call it before the fix. What is pushed must be what was tested, and nothing of the user's besides.
    pub fn target(&self) -> Result<Target> {
        self.forge.as_ref().ok_or_else(|| self.no_token())?;
        let (repo, branch) = (&self.repo, self.require_branch()?);
        let commit = repo.resolve("HEAD")?;
        let uncommitted = repo.changes(Snapshot::Commit(commit.clone()), Snapshot::WorkTree)?;
        let mut files = uncommitted.files.iter();
        if let Some(file) = files.find(|it| it.old.is_some() || Language::of(&it.path).is_some()) {
            return Err(cannot_push(
                format!("{} has uncommitted changes", file.path),
                "Commit and push them first.",
            ));
        }
        let tip = match repo.find_commit(&format!("refs/remotes/origin/{branch}")) {
            Some(tip) => tip,
            None => self.remote_tip(&branch)?.unwrap_or_default(),
        };
        let is_pushed = repo
            .ask(&["merge-base", "--is-ancestor", &commit, &tip])
            .is_some();
        if !is_pushed && self.pipeline.fork.is_none() {
            return Err(cannot_push(
                format!("HEAD is not part of origin/{branch}"),
                "Push it first; in CI, check out the branch and not its trial merge.",
            ));
        }
        Ok(Target { commit, branch })
    }

    /// For a saved report: the commit that CI names, which this job need not have checked out.
    pub fn target_of_pipeline(&self) -> Result<Target> {
        match self.pipeline.head.clone() {
            Some(commit) => Ok(Target {
                commit,
                branch: self.require_branch()?,
            }),
            None => self.target(),
        }
    }

    fn require_branch(&self) -> Result<String> {
        self.branch().ok_or_else(|| {
            cannot_push(
                "HEAD is on no branch".into(),
                "Check out the branch that the fix is for.",
            )
        })
    }

    /// The target's tree with the report's patch.
    pub(super) fn fixed_tree(&self, target: &Target, report: &FixReport) -> Result<String> {
        let patch = target.patch_in(report)?;
        // The report may come from a job that ran foreign code, and this job holds the token.
        let files = patch::parse(patch.as_bytes())?;
        let mut names = files
            .iter()
            .flat_map(|it| it.old_path.iter().chain(&it.new_path));
        if let Some(name) = names.find(|it| !matches!(role_of(it), Role::Source | Role::Test)) {
            return Err(failure(
                format!("the patch changes {name}, which a repair may not"),
                "Apply it by hand if it is right.",
            ));
        }
        if patch.contains(MASK) {
            return Err(failure(
                "the patch shows a secret, so the report holds it masked".into(),
                "Apply it with `regreen apply` where the fix ran, and push that.",
            ));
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
        self.git(&["write-tree"], &staging, "")
    }

    /// Commits `tree` on top of the target, and pushes that to `branch`, never by force. Returns the commit.
    pub(super) fn push_tree(&self, tree: &str, target: &Target, branch: &str) -> Result<String> {
        let (name, address) = ("regreen", "regreen@example.invalid");
        let stand_in = [
            ("GIT_AUTHOR_NAME", name),
            ("GIT_COMMITTER_NAME", name),
            ("GIT_AUTHOR_EMAIL", address),
            ("GIT_COMMITTER_EMAIL", address),
        ];
        let knows_the_user = self.repo.ask(&["var", "GIT_COMMITTER_IDENT"]).is_some();
        let identity: &[_] = if knows_the_user { &[] } else { &stand_in };
        let words = [
            "commit-tree",
            tree,
            "-p",
            &target.commit,
            "-m",
            TITLE,
            "-m",
            TRAILER,
        ];
        let commit = self.git(&words, identity, "")?;
        self.with_remote("push", &format!("{commit}:refs/heads/{branch}"))?;
        Ok(commit)
    }

    pub(super) fn remote_tip(&self, branch: &str) -> Result<Option<String>> {
        let listed = self.with_remote("ls-remote", &format!("refs/heads/{branch}"))?;
        Ok(listed.split_once('\t').map(|(commit, _)| commit.into()))
    }

    /// On the forge's own host the token is offered, through the environment.
    fn with_remote(&self, action: &str, argument: &str) -> Result<String> {
        const HELPER: &str = "!f() { echo \"password=$REGREEN_PUSH_TOKEN\"; }; f";
        let origin = self.repo.ask(&["remote", "get-url", "--push", "origin"]);
        let Some((scheme, host, path)) = on_own_host(&origin.unwrap_or_default(), &self.site.api)
        else {
            return self.git(&[action, "origin", argument], &[], "");
        };
        // CI leaves a token that cannot push in the address, in a header, or in an `insteadOf` for
        // addresses that name no user.
        let url = format!("{scheme}://x-access-token@{host}/{path}.git");
        let settings = [
            "credential.helper=".to_owned(),
            format!("credential.{scheme}://{host}.helper={HELPER}"),
            format!("http.{scheme}://{host}/.extraheader="),
        ];
        let mut words: Vec<&str> = settings.iter().flat_map(|it| ["-c", it]).collect();
        words.extend([action, &url, argument]);
        let token = self.site.token(&self.env).unwrap_or_default();
        self.git(&words, &[("REGREEN_PUSH_TOKEN", token)], "")
    }

    fn git(&self, args: &[&str], variables: &[(&str, &str)], input: &str) -> Result<String> {
        let mut command = self.repo.command();
        command.args(args).envs(variables.iter().copied());
        let done = process::capture(&mut command, input.as_bytes()).when(|| "run git")?;
        if done.status.success() {
            return Ok(String::from_utf8_lossy(&done.stdout).trim().into());
        }
        let said = String::from_utf8_lossy(&done.stderr);
        Err(failure(
            format!(
                "git could not push the fix: {}",
                clip(self.masker.mask(&said).trim(), 1000)
            ),
            "Check that this clone has the commit that was fixed, and that you may push to `origin`.",
        ))
    }
}

impl Target {
    pub(super) fn patch_in<'r>(&self, report: &'r FixReport) -> Result<&'r str> {
        if report.head_commit.as_ref() != Some(&self.commit) {
            return Err(failure(
                format!(
                    "the fix was proven on another commit than {:.10}",
                    self.commit
                ),
                "Run `regreen fix` on that commit, and not on a trial merge of it.",
            ));
        }
        Ok(report.patch.as_deref().unwrap_or_default())
    }
}

/// The scheme, host and path of a remote that lies where the API does.
fn on_own_host(remote: &str, api: &str) -> Option<(String, String, String)> {
    let (scheme, _) = remote.split_once("://")?;
    let (host, path) = host_and_path(remote)?;
    let api = format!("{api}/");
    let is_own = [host.to_owned(), format!("api.{host}")]
        .iter()
        .any(|it| api.starts_with(&format!("{scheme}://{it}/")));
    is_own.then(|| (scheme.into(), host.into(), path.into()))
}
