//! Tells the edits to prose, for which the hook runs nothing.

use crate::git::{ChangeSet, FileChange, Repo, path};
use crate::lang::{Language, Role, is_prose, role_of};

/// The change in two parts: what may matter to a test, and the prose.
pub(super) fn split(repo: &Repo, change: &ChangeSet) -> (ChangeSet, ChangeSet) {
    let is_a_page = |file: &FileChange| is_prose(&file.path) && is_prose(file.old_path());
    let pages = change.files.iter().filter(|file| is_a_page(file));
    let names = Vec::from_iter(pages.map(|file| path::file_name(file.old_path())));
    let is_inert = !names.is_empty() && !may_be_read(repo, &names);
    let all = change.files.iter().cloned();
    let (prose, rest) = all.partition(|file| is_inert && is_a_page(file));
    let part = |files| ChangeSet {
        old: change.old.clone(),
        new: change.new.clone(),
        files,
    };
    (part(rest), part(prose))
}

/// Tests may run a README's examples, and code may load a page whose name it works out.
fn may_be_read(repo: &Repo, names: &[&str]) -> bool {
    const ANY_PAGE: &str = r#"\.md["']"#;
    const COMPUTED_PAGE: &str = r#"(["'}*]|%s)\.md["'`]|go:embed .*(\.md|\*)"#;
    let is_code = |file: &str| Language::of(file).is_some() && role_of(file) != Role::Dependencies;
    let is_test_code = |file: &str| is_code(file) && role_of(file) == Role::Test;
    let quoted = Vec::from_iter(
        names
            .iter()
            .flat_map(|it| [format!("{it}\""), format!("{it}'")]),
    );
    is_written_in(repo, "--fixed-strings", &quoted, is_code)
        || is_written_in(repo, "--extended-regexp", &[COMPUTED_PAGE], is_code)
        || is_written_in(repo, "--extended-regexp", &[ANY_PAGE], is_test_code)
        || is_written_in(repo, "--fixed-strings", &["--doctest-glob"], |file| {
            !is_prose(file)
        })
}

/// True too if git cannot tell.
fn is_written_in(
    repo: &Repo,
    syntax: &str,
    patterns: &[impl AsRef<str>],
    counts: impl Fn(&str) -> bool,
) -> bool {
    let mut args = vec!["grep", "--untracked", "-I", "-l", "-z", syntax];
    args.extend(patterns.iter().flat_map(|it| ["-e", it.as_ref()]));
    let found = repo.try_git(&args, b"").ok();
    let Some(found) = found.filter(|it| matches!(it.status.code(), Some(0 | 1))) else {
        return true;
    };
    let mut files = found.stdout.split(|&byte| byte == 0).map(path::from_bytes);
    files.any(|file| !file.is_empty() && counts(&file))
}
