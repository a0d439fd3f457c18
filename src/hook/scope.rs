//! Where an agent's work starts. Nothing that the agent does to a branch moves that point forward.

use super::state::{HookState, Turn};
use crate::error::Result;
use crate::git::{Repo, Snapshot};

/// `base` is the main branch, and `is_named` tells whether the user chose it.
pub(super) fn start_of_work(
    repo: &Repo,
    base: Option<&str>,
    is_named: bool,
    state: &HookState,
) -> Result<Snapshot> {
    let shared_with_head = |revision: &str| repo.fork_point(revision).ok();
    let turn = state
        .turn()
        .filter(|turn| !is_named || turn.base.as_deref() == base);
    if let Some(turn) = turn
        && let Some(start) = turn.base_tip.as_deref().and_then(shared_with_head)
    {
        // Other people's commits that were pulled during the turn are not the agent's.
        let pulled = base.and_then(|base| shared_with_head(&last_fetched(repo, base)?));
        let contains =
            |tip: &str, commit: &str| repo.merge_base(tip, commit).is_ok_and(|it| it == commit);
        // What the agent has pushed may come back with a pull.
        let own = commits_made_in(repo, turn);
        let is_only_theirs = |pulled: &String| {
            contains(pulled, &start) && !own.iter().any(|commit| contains(pulled, commit))
        };
        return Ok(Snapshot::Commit(
            pulled.filter(is_only_theirs).unwrap_or(start),
        ));
    }
    if let Some(base) =
        base.filter(|base| repo.head().is_some() && (is_named || !is_on(repo, base)))
    {
        return repo.fork_point(base).map(Snapshot::Commit);
    }
    // On the main branch itself the merge base is `HEAD`, and a commit would hide the work.
    let mut earlier = ["@{upstream}"].into_iter().chain(state.start());
    Ok(earlier
        .find_map(shared_with_head)
        .map_or_else(|| repo.head_snapshot(), Snapshot::Commit))
}

/// At the start of a turn: the last commit of the main branch that is beyond the hook's judgement.
pub(super) fn trusted_tip(repo: &Repo, base: Option<&str>, state: &HookState) -> Option<String> {
    if let Some(base) = base.filter(|base| !is_on(repo, base)) {
        return repo.find_commit(base);
    }
    let unapproved = state.start().filter(|_| !state.was_last_stop_approved());
    let mut candidates = unapproved.into_iter().chain(["@{upstream}", "HEAD"]);
    candidates.find_map(|revision| repo.find_commit(revision))
}

/// `HEAD`'s reflog, the latest first: each commit, and what led to it.
pub(super) fn head_moves(repo: &Repo) -> Vec<(String, String)> {
    let log = repo
        .ask(&["reflog", "show", "--format=%H %gs", "HEAD", "--"])
        .unwrap_or_default();
    let entries = log.lines().filter_map(|entry| entry.split_once(' '));
    entries
        .map(|(commit, cause)| (commit.into(), cause.into()))
        .collect()
}

fn commits_made_in(repo: &Repo, turn: &Turn) -> Vec<String> {
    let mut moves = head_moves(repo);
    moves.truncate(moves.len().saturating_sub(turn.head_moves));
    moves.retain(|(_, cause)| {
        let action = cause.split(':').next().unwrap_or_default();
        ["commit", "cherry-pick", "revert", "am"]
            .iter()
            .any(|it| action.starts_with(it))
            || action.ends_with("(pick)")
    });
    moves.into_iter().map(|(commit, _)| commit).collect()
}

fn is_on(repo: &Repo, branch: &str) -> bool {
    repo.current_branch().as_deref() == Some(branch)
}

/// The remote's tip of the branch as of the last fetch. A push moves that ref too, and does not count.
fn last_fetched(repo: &Repo, branch: &str) -> Option<String> {
    let upstream = repo.ask(&[
        "rev-parse",
        "--symbolic-full-name",
        &format!("{branch}@{{upstream}}"),
    ]);
    let log = repo.ask(&[
        "reflog",
        "show",
        "--format=%H %gs",
        upstream.as_deref().unwrap_or(branch),
        "--",
    ])?;
    let mut entries = log.lines().filter_map(|entry| entry.split_once(' '));
    // On a local branch, a pull that merges or rebases has the agent's own commits in it.
    let is_remote = upstream.is_some()
        || repo
            .find_commit(&format!("refs/remotes/{branch}"))
            .is_some();
    let is_only_theirs = |cause: &str| is_remote || cause.ends_with("Fast-forward");
    let (commit, _) = entries.find(|(_, cause)| {
        cause.starts_with("fetch") || cause.starts_with("pull") && is_only_theirs(cause)
    })?;
    Some(commit.into())
}
