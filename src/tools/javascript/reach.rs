//! An edit reaches the files that name its file, and those that name them.
//!
//! Names are matched as text, so that no alias and no way of resolving them can hide an import.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::git::path;
use crate::lang::{Language, Role, configures_runner, role_of};
use crate::testing::TestResult;
use crate::tools::reach::{Texts, with_users};

/// Code that may load, start or read a file without naming it.
static OPEN_ENDED: LazyLock<Regex> = LazyLock::new(|| {
    let ways = [
        r#"\b(?:require|import)\s*\(\s*(?:[^'"\s]|(?:'[^']*'|"[^"]*")\s*\+)"#,
        r#"['"](?:node:)?(?:fs|fs/promises|fs-extra|child_process|worker_threads|execa|\w*-?glob\w*)['"]"#,
        r"import\.meta\.glob|require\.context|createRequire|importActual|requireActual",
    ];
    Regex::new(&ways.join("|")).expect("the pattern is valid")
});

/// `'.'`, `'../..'` and the like, each of which means some folder's index.
static FOLDER_ABOVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"['"`]\.[./]*['"`]"#).expect("the pattern is valid"));

pub(in crate::tools) fn unreached(
    texts: &Texts,
    edited: &[&str],
    tests: &[TestResult],
) -> Option<HashSet<String>> {
    let with_tests: HashSet<&str> = tests.iter().filter_map(|test| file_of(test)).collect();
    let users_of = |file: &str| {
        let users = texts
            .iter()
            .filter(|(other, text)| *other != file && names(text, file));
        Vec::from_iter(users.map(|(user, _)| user.as_str()))
    };
    // A file that no other names, or that config does, may be loaded for every test.
    let is_only_imported = |file: &&str| {
        let is_plain_code =
            is_script(file) && !configures_runner(file) && role_of(file) != Role::Dependencies;
        let is_a_test = with_tests.contains(file) || role_of(path::file_name(file)) == Role::Test;
        let is_an_entry =
            is_index(file) && texts.contains_key(&path::join(path::parent(file), "package.json"));
        is_plain_code
            && !is_an_entry
            && !file.contains("__mocks__")
            && (is_a_test || !users_of(file).is_empty())
    };
    let open_ended = texts
        .iter()
        .filter(|(file, text)| is_script(file) && OPEN_ENDED.is_match(text));
    let in_doubt = with_users(open_ended.map(|(file, _)| file.as_str()), users_of);
    let reached = with_users(edited.iter().copied(), users_of);
    if !reached.iter().all(is_only_imported) {
        return None;
    }
    let is_unreached = |test: &&TestResult| {
        file_of(test).is_some_and(|it| !reached.contains(it) && !in_doubt.contains(it))
    };
    Some(
        tests
            .iter()
            .filter(is_unreached)
            .map(|test| test.id.clone())
            .collect(),
    )
}

fn file_of(test: &TestResult) -> Option<&str> {
    Some(test.id.split_once("::")?.0)
}

fn is_script(file: &str) -> bool {
    Language::of(file).is_some_and(Language::is_script)
}

fn stem(file: &str) -> &str {
    path::file_name(file).split('.').next().unwrap_or_default()
}

fn is_index(file: &str) -> bool {
    stem(file) == "index"
}

fn names(text: &str, file: &str) -> bool {
    let has_part = |part: &str| {
        text.match_indices(part).any(|(at, _)| {
            text[..at].ends_with(['/', '\'', '"', '`', '@', '#', '~'])
                && text[at + part.len()..].starts_with(['.', '/', '\'', '"', '`', '?'])
        })
    };
    // `cart.test.js` is not what `./cart` means.
    let name = path::file_name(file);
    let without_extension = name.rsplit_once('.').map_or(name, |(it, _)| it);
    has_part(without_extension)
        || is_index(file)
            && (has_part(path::file_name(path::parent(file))) || FOLDER_ABOVE.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reaches_its_importers_and_whatever_loads_by_a_computed_name() {
        let texts = [
            ("package.json", r#"{"jest": {"setupFiles": ["./boot.js"]}}"#),
            ("boot.js", "require('./src/clock')"),
            ("src/clock.js", ""),
            ("src/tax.js", ""),
            ("src/cart/index.js", "import { rate } from '@/tax'"),
            ("src/mail.js", ""),
            ("test/cart.test.js", "require('../src/cart')"),
            ("test/mail.test.js", "require('../src/mail.js')"),
            ("test/all.test.js", "require(`../src/${name}`)"),
        ];
        let texts = texts.map(|(file, text)| (file.into(), text.into())).into();
        let tests = ["cart", "mail", "all"]
            .map(|it| TestResult::listed(format!("test/{it}.test.js::a"), None));
        let found = unreached(&texts, &["src/tax.js"], &tests);
        assert_eq!(found, Some(["test/mail.test.js::a".into()].into()));
        for file in ["src/clock.js", "src/rates.json"] {
            assert_eq!(unreached(&texts, &[file], &tests), None, "{file}");
        }
    }
}
