//! Tells the product's code from the tests' by its use, so that no folder's name exempts it from judgement.

use std::collections::HashSet;

use crate::error::Result;
use crate::git::{ChangeSet, Repo, path};
use crate::lang::{Language, Role, configures_runner, line_of, role_of};
use crate::rules::modules::{handle, within};
use crate::rules::testing::{cases, checked_calls, embedded_tests};
use crate::rules::{Document, Versions};

/// Files that are read to see how one module is used.
const MAX_USERS: usize = 100;
/// With more files in doubt than this, as in an update of a vendored package, paths decide.
const MAX_DOUBTFUL: usize = 50;

/// Both versions of each changed file.
pub(super) fn versions<'a>(repo: &Repo, change: &'a ChangeSet) -> Result<Vec<Versions<'a>>> {
    let mut files: Vec<_> = change.files.iter().map(Versions::of).collect();
    files.iter_mut().for_each(super::large_files::abridge);
    super::large_files::limit_kept_trees(&mut files);
    let doubtful: Vec<_> = files.iter_mut().filter(|file| is_in_doubt(file)).collect();
    if doubtful.is_empty() || doubtful.len() > MAX_DOUBTFUL {
        return Ok(files);
    }
    let listing = repo.files(&change.new)?;
    let all: HashSet<&str> = listing.iter().map(String::as_str).collect();
    for file in doubtful {
        if is_product(repo, change, &file.change.path, &all)? {
            let sides = file.old.iter_mut().chain(&mut file.new);
            sides.for_each(|document| document.role = Role::Source);
        }
    }
    Ok(files)
}

/// Code with no tests in it, which only its folder's name sets apart from the product.
fn is_in_doubt(file: &Versions<'_>) -> bool {
    let path = &file.change.path;
    Language::of(path).is_some()
        && !matches!(role_of(path), Role::Source | Role::OwnConfig)
        && role_of(path::file_name(path)) == Role::Source
        && !configures_runner(path)
        && file.new.as_ref().is_some_and(|new| cases(new).is_empty())
}

/// The product imports it; or tests check what it returns, and no test lies beside it.
fn is_product(repo: &Repo, change: &ChangeSet, module: &str, all: &HashSet<&str>) -> Result<bool> {
    let is_named_folder = |folder: &&str| role_of(&path::join(folder, "module.py")) != Role::Source;
    let folders = path::ancestors(path::parent(module));
    let folder = folders.filter(is_named_folder).last().unwrap_or_default();
    let is_beside_tests = all
        .iter()
        .any(|it| path::is_under(it, folder) && role_of(path::file_name(it)) == Role::Test);
    let (name, folder_name) = (handle(module), path::file_name(folder));
    let mut users = mentioning(repo, change, &[name, folder_name])?;
    users.retain(|user| {
        let is_kin =
            Language::of(user).map(Language::family) == Language::of(module).map(Language::family);
        is_kin
            && (role_of(user) == Role::Source || !is_beside_tests && !path::is_under(user, folder))
    });
    users.sort_by_key(|user| !path::is_under(user, path::parent(folder)));
    users.truncate(MAX_USERS);
    for (user, blob) in users.iter().zip(repo.read_all(&change.new, &users)?) {
        let Some(text) = blob.and_then(|it| it.text()) else {
            continue;
        };
        let user = Document::new(user, text.content);
        let is_used = match user.role {
            Role::Source => imports(&user, module, all) || declares(&user, folder),
            _ => checks(&user, module, all),
        };
        if is_used {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The files on disk that hold one of these words, and the changed ones, which a patch has only in memory.
fn mentioning(repo: &Repo, change: &ChangeSet, words: &[&str]) -> Result<Vec<String>> {
    let mut arguments = vec!["grep", "-lzIwF", "--untracked"];
    arguments.extend(
        words
            .iter()
            .filter(|it| !it.is_empty())
            .flat_map(|word| ["-e", word]),
    );
    let listed = repo.try_git(&arguments, &[])?.stdout;
    let on_disk = listed.split(|&byte| byte == 0).map(path::from_bytes);
    let changed = change.files.iter().map(|file| file.path.clone());
    let mut files: Vec<String> = on_disk.chain(changed).collect();
    files.sort();
    files.dedup();
    Ok(files)
}

fn is_outside_tests(user: &Document, line: usize) -> bool {
    let mut tests = embedded_tests(user).into_iter();
    !tests.any(|test| (line_of(test)..=test.end_position().row + 1).contains(&line))
}

fn imports(user: &Document, module: &str, all: &HashSet<&str>) -> bool {
    user.names().imports.iter().any(|import| {
        within(user, &import.target, module, all).is_some() && is_outside_tests(user, import.line)
    })
}

fn declares(user: &Document, folder: &str) -> bool {
    let (Some(source), Some(spec)) = (user.source(), user.spec()) else {
        return false;
    };
    path::parent(&user.path) == path::parent(folder)
        && source.nodes().any(|item| {
            spec.modules.declared_module(source, item) == Some(path::file_name(folder))
                && is_outside_tests(user, line_of(item))
        })
}

fn checks(user: &Document, module: &str, all: &HashSet<&str>) -> bool {
    let is_from_there = |name: &str| {
        let mut imports = user.names().imports.iter();
        imports.any(|it| it.local == name && within(user, &it.target, module, all).is_some())
    };
    let cases = cases(user);
    cases
        .iter()
        .flat_map(checked_calls)
        .any(|(root, _)| is_from_there(root))
}
