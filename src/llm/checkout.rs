//! A throwaway copy of a snapshot for a coding agent: no secrets, no links, and none of the repository's hooks.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::MaskedRepo;
use crate::cancel::Cancel;
use crate::environment::Env;
use crate::error::{IoContext, Result};
use crate::git::{Blob, Repo, Snapshot, path};
use crate::lang::matches_any;

/// Agents run the hooks and servers that these name, without asking when they have no terminal.
#[rustfmt::skip]
const AGENT_SETTINGS: &[&str] = &[
    ".claude", ".codex", ".gemini", ".cursor", ".agents", ".mcp.json", ".aider*", "opencode.json*",
];
/// A change under review could tell its own reviewer what to say in these.
#[rustfmt::skip]
const INSTRUCTIONS: &[&str] = &[
    "claude.md", "claude.local.md", "agents.md", "agents.override.md", "gemini.md", ".cursorrules",
];

/// A git hook's variables would point the agent's git at the user's own repository.
const GIT_VARIABLES: &[&str] = &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];
/// The agent has a shell, and reads a change that may ask it to use these.
#[rustfmt::skip]
const FORGE_CREDENTIALS: &[&str] = &[
    "GITHUB_TOKEN", "GH_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_ENTERPRISE_TOKEN", "ACTIONS_RUNTIME_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "GITLAB_TOKEN", "CI_JOB_TOKEN", "CI_REPOSITORY_URL", "CI_REGISTRY_PASSWORD",
    "CI_DEPENDENCY_PROXY_PASSWORD", "CI_DEPLOY_PASSWORD",
];

/// The variables of a program that works in the copy at `root`.
pub(super) fn environment(own: &Env, root: &Path) -> Env {
    let mut env = own.clone();
    for name in GIT_VARIABLES.iter().chain(FORGE_CREDENTIALS) {
        env.remove(name);
    }
    env.set("PWD", root);
    env
}

pub(super) struct AgentCheckout {
    folder: TempDir,
    repo: Repo,
    /// The digest of each file as it was written.
    written: HashMap<String, Vec<u8>>,
}

impl AgentCheckout {
    pub fn of(
        source: &MaskedRepo,
        env: &Env,
        cache_dir: &Path,
        snapshot: &Snapshot,
        keep_instructions: bool,
    ) -> Result<Self> {
        let making = || format!("copy the repository into {}", cache_dir.display());
        fs::create_dir_all(cache_dir).when(making)?;
        let folder = tempfile::Builder::new()
            .prefix("agent-")
            .tempdir_in(cache_dir)
            .when(making)?;
        let mut files = source.repo.files(snapshot)?;
        files.retain(|file| {
            let is_withheld = |part| {
                matches_any(AGENT_SETTINGS, part)
                    || (!keep_instructions && matches_any(INSTRUCTIONS, part))
            };
            !source.masker.withholds(file)
                && path::normalize(file).as_ref() == Some(file)
                && !file.to_lowercase().split('/').any(is_withheld)
        });
        let mut written = HashMap::new();
        for batch in files.chunks(500) {
            source.cancel.check()?;
            for (file, blob) in batch.iter().zip(source.repo.read_all(snapshot, batch)?) {
                let Some(text) = blob.as_ref().and_then(Blob::text) else {
                    continue;
                };
                let (target, masked) = (
                    folder.path().join(path::to_os(file)),
                    source.masker.mask(&text.content),
                );
                target
                    .parent()
                    .map_or(Ok(()), fs::create_dir_all)
                    .and_then(|()| fs::write(&target, &*masked))
                    .when(making)?;
                written.insert(file.clone(), Sha256::digest(masked.as_bytes()).to_vec());
            }
        }
        // A repository of its own gives agents their root, and tells which new files are to be ignored.
        let env = environment(env, folder.path());
        let mut init = crate::process::command("git", &env);
        crate::process::capture(
            init.args(["init", "-q", "--template="]).arg(folder.path()),
            b"",
        )
        .when(making)?;
        Ok(Self {
            repo: Repo::discover(folder.path(), &env)?,
            folder,
            written,
        })
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// The text files that differ from what was written; `None` for one that is gone.
    pub fn changes(&self, cancel: &Cancel) -> Result<Vec<(String, Option<String>)>> {
        let listed_now = self.repo.files(&Snapshot::WorkTree)?;
        let own = listed_now.iter().filter(|file| {
            !file
                .split('/')
                .any(|part| matches_any(AGENT_SETTINGS, part))
        });
        let mut changes = Vec::new();
        for file in own.chain(self.written.keys()).collect::<BTreeSet<_>>() {
            cancel.check()?;
            match self.repo.read(&Snapshot::WorkTree, file)? {
                None if self.written.contains_key(file) => changes.push((file.clone(), None)),
                Some(blob)
                    if self.written.get(file) != Some(&Sha256::digest(&blob.bytes).to_vec()) =>
                {
                    changes.extend(blob.text().map(|text| (file.clone(), Some(text.content))));
                }
                _ => {}
            }
        }
        Ok(changes)
    }
}

#[test]
fn an_agent_keeps_its_own_key_and_gets_no_token_of_a_forge() {
    let mut own = Env::default();
    own.set("ANTHROPIC_API_KEY", "its own");
    own.set("GITHUB_TOKEN", "the job's");
    let env = environment(&own, Path::new("/copy"));
    let values = ["ANTHROPIC_API_KEY", "GITHUB_TOKEN"].map(|name| env.get(name));
    assert_eq!(values, [Some("its own"), None]);
}
