//! Finding the repository, running git in it, and naming its commits.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Arc, Mutex};

use super::frozen::Answers;
use super::objects::KeptObjects;
use super::path;
use super::snapshot::Listing;
use crate::environment::Env;
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::process;

const LOCATION_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

#[derive(Debug)]
pub(crate) struct Repo {
    /// The top of the working tree, with links resolved.
    pub root: PathBuf,
    /// Git's common directory, which worktrees share.
    pub common_dir: PathBuf,
    /// False for what git keeps of a removed submodule, whose `root` is then git's directory.
    pub(super) has_working_tree: bool,
    env: Env,
    /// By its full path, with which it starts without a fork of this process.
    program: PathBuf,
    /// The files of each commit that has been read.
    pub(super) listings: Mutex<HashMap<String, Arc<Listing>>>,
    pub(super) objects: Mutex<KeptObjects>,
    /// Set while the repository is frozen.
    pub(super) answers: Mutex<Option<Answers>>,
}

impl Repo {
    pub fn discover(dir: &Path, env: &Env) -> Result<Self> {
        let mut env = env.clone();
        // Hooks get these relative to where git started them, and later commands run at the root.
        for name in LOCATION_VARIABLES {
            if let Some(value) = env.path(name) {
                env.set(name, dir.join(value));
            }
        }
        // In order: never write the index, names are not patterns, `git replace` hides nothing, no prompts.
        env.set("GIT_OPTIONAL_LOCKS", "0");
        env.set("GIT_LITERAL_PATHSPECS", "1");
        env.set("GIT_NO_REPLACE_OBJECTS", "1");
        env.set("GIT_TERMINAL_PROMPT", "0");
        let mut repo = Self {
            root: dir.into(),
            common_dir: PathBuf::new(),
            has_working_tree: true,
            program: env.which("git").unwrap_or_else(|| "git".into()),
            env,
            listings: Mutex::default(),
            objects: Mutex::default(),
            answers: Mutex::default(),
        };
        let found = repo.try_git(&["rev-parse", "--show-toplevel", "--git-common-dir"], b"")?;
        let mut lines = found
            .stdout
            .split(|&byte| byte == b'\n')
            .map(|line| path::to_os(&path::from_bytes(line)));
        let (true, Some(root), Some(common_dir)) =
            (found.status.success(), lines.next(), lines.next())
        else {
            let said = String::from_utf8_lossy(&found.stderr);
            return Err(Error::new(
                ErrorKind::Repository,
                format!(
                    "{} is not a git repository's working tree ({})",
                    dir.display(),
                    said.trim()
                ),
                "Run regreen inside your project, name it with -C DIR, or run `git init` there.",
            ));
        };
        repo.common_dir = dir
            .join(common_dir)
            .canonicalize()
            .when(|| "find git's directory")?;
        repo.root = root.canonicalize().when(|| "find the repository's root")?;
        Ok(repo)
    }

    /// The commits in another git directory.
    pub(super) fn without_working_tree(&self, git_dir: PathBuf) -> Self {
        let mut env = self.env_for_another_repository();
        env.set("GIT_DIR", &git_dir);
        // Its config names a working tree, and git would stop on finding that gone.
        env.set("GIT_WORK_TREE", &git_dir);
        Self {
            root: git_dir.clone(),
            common_dir: git_dir,
            has_working_tree: false,
            program: self.program.clone(),
            env,
            listings: Mutex::default(),
            objects: Mutex::default(),
            answers: Mutex::default(),
        }
    }

    pub(super) fn env_for_another_repository(&self) -> Env {
        let mut env = self.env.clone();
        for name in LOCATION_VARIABLES
            .into_iter()
            .chain(["GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"])
        {
            env.remove(name);
        }
        env
    }

    pub fn absolute(&self, path: &str) -> PathBuf {
        if path.is_empty() {
            self.root.clone()
        } else {
            self.root.join(path::to_os(path))
        }
    }

    /// A git command at the repository's root.
    pub fn command(&self) -> Command {
        let mut command = process::command(&self.program, &self.env);
        command.current_dir(&self.root).args([
            "-c",
            "color.ui=false",
            "-c",
            "core.quotePath=false",
        ]);
        command
    }

    /// Runs git; a non-zero exit is the caller's to read.
    pub fn try_git(&self, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Output> {
        process::capture(self.command().args(args), input).map_err(|error| {
            Error::new(
                ErrorKind::Environment,
                format!("could not run git: {error}"),
                "Install git 2.34 or later.",
            )
        })
    }

    /// Runs git and returns what it printed.
    pub fn git(&self, args: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        self.git_with_input(args, b"")
    }

    pub fn git_with_input(&self, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Vec<u8>> {
        require_success(args[0].as_ref(), self.try_git(args, input)?)
    }

    /// What git printed, trimmed, if it succeeded.
    pub fn ask(&self, args: &[&str]) -> Option<String> {
        let done = self.try_git(args, b"").ok()?;
        done.status
            .success()
            .then(|| String::from_utf8_lossy(&done.stdout).trim().to_owned())
    }

    pub fn ignores(&self, path: &str) -> bool {
        // `check-ignore` refuses the literal pathspecs that every other command gets.
        let mut command = self.command();
        command
            .env_remove("GIT_LITERAL_PATHSPECS")
            .args(["check-ignore", "-q", "--"])
            .arg(format!("./{path}"));
        process::capture(&mut command, b"").is_ok_and(|done| done.status.success())
    }

    pub fn find_commit(&self, revision: &str) -> Option<String> {
        self.ask_once(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
    }

    /// The full id of the commit that `revision` names.
    pub fn resolve(&self, revision: &str) -> Result<String> {
        if revision.trim().is_empty() {
            return Err(Error::input(
                "the revision's name is empty",
                "Name a branch, a tag or a commit.",
            ));
        }
        self.find_commit(revision).ok_or_else(|| {
            let remedy = if self.find_commit(&format!("origin/{revision}")).is_some() {
                format!("It exists on the remote: use `origin/{revision}`.")
            } else if self.is_shallow() {
                SHALLOW_REMEDY.to_owned()
            } else {
                "Check its spelling with `git branch --all`, or fetch it.".to_owned()
            };
            Error::input(format!("unknown revision `{revision}`"), remedy)
        })
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Option<String> {
        self.find_commit("HEAD")
    }

    /// `None` on a detached head.
    pub fn current_branch(&self) -> Option<String> {
        self.ask_once(&["symbolic-ref", "--quiet", "--short", "HEAD"])
    }

    pub fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }

    /// Fails while a merge, rebase or cherry-pick has left conflicts in the index.
    pub fn require_no_conflicts(&self) -> Result<()> {
        let unmerged = self.git(&["ls-files", "--unmerged", "-z"])?;
        match records(&unmerged)
            .next()
            .as_deref()
            .and_then(|entry| entry.split_once('\t'))
        {
            None => Ok(()),
            Some((_, file)) => Err(Error::new(
                ErrorKind::Repository,
                format!("{file} has unresolved merge conflicts"),
                "Resolve them and `git add` the file, or abort the merge.",
            )),
        }
    }
}

pub(super) const SHALLOW_REMEDY: &str = "This is a shallow clone: run `git fetch --unshallow` and fetch the base branch \
                              (in CI, `fetch-depth: 0` or `GIT_DEPTH: 0`).";

/// What a git command printed, or its complaint as an error.
pub(super) fn require_success(subcommand: &OsStr, done: Output) -> Result<Vec<u8>> {
    if done.status.success() {
        return Ok(done.stdout);
    }
    let said = String::from_utf8_lossy(&done.stderr);
    Err(Error::new(
        ErrorKind::Repository,
        format!("`git {}` failed: {}", subcommand.display(), said.trim()),
        "Mend what git reports, then run the command again.",
    ))
}

/// The NUL-ended records of git's `-z` output.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = String> {
    output
        .split(|&byte| byte == 0)
        .filter(|record| !record.is_empty())
        .map(path::from_bytes)
}
