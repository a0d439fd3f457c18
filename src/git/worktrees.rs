//! The checkouts that share one repository.

use std::path::PathBuf;

use super::Repo;

impl Repo {
    /// The root of each, this one's too.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let has_others = self.common_dir.join("worktrees").exists();
        let listing = has_others.then(|| self.ask(&["worktree", "list", "--porcelain"]));
        let listing = listing.flatten().unwrap_or_default();
        let entries = listing.split("\n\n").filter(|it| !it.ends_with("\nbare"));
        let roots = entries.filter_map(|it| it.lines().next()?.strip_prefix("worktree "));
        roots
            .map(PathBuf::from)
            .chain([self.root.clone()])
            .collect()
    }
}
