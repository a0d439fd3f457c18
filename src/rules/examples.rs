//! Runs a rule's examples, for the tests beside each rule.

use super::{Hit, Rule, Versions};
use crate::git::{Blob, FileChange};

/// The rule's hits when `path` goes from `before` to `after`. An empty side is an absent file.
pub(crate) fn hits(rule: &Rule, path: &str, before: &str, after: &str) -> Vec<Hit> {
    let blob = |text: &str| (!text.is_empty()).then(|| Blob::file(text.as_bytes()));
    let change = FileChange::new(path.into(), blob(before), blob(after));
    let versions = Versions::of(&change);
    let source = versions.new.as_ref().and_then(|new| new.source());
    // An example that does not parse would prove nothing.
    assert!(
        !source.is_some_and(|source| source.root().has_error()),
        "{path} does not parse:\n{after}"
    );
    versions
        .introduced(&[rule])
        .into_iter()
        .map(|(_, hit)| hit)
        .collect()
}

/// Each example is a file name and its code. Statements in Rust, Go and Java get a function around them.
#[track_caller]
pub(crate) fn must_match(rule: &Rule, examples: &[(&str, &str)]) {
    for (path, code) in examples {
        assert_eq!(
            hits(rule, path, "", &whole_file(path, code)).len(),
            1,
            "{} on:\n{code}",
            rule.id
        );
    }
}

#[track_caller]
pub(crate) fn must_not_match(rule: &Rule, examples: &[(&str, &str)]) {
    for (path, code) in examples {
        let found = hits(rule, path, "", &whole_file(path, code));
        assert!(found.is_empty(), "{} on:\n{code}\n{found:?}", rule.id);
    }
}

fn whole_file(path: &str, code: &str) -> String {
    let is_import = |line: &&str| line.starts_with("import ") || line.starts_with("use ");
    let (imports, body): (Vec<&str>, Vec<&str>) = code.lines().partition(is_import);
    let (imports, body) = (imports.join("\n"), body.join("\n"));
    match path.rsplit('.').next() {
        Some("rs") if !code.contains("fn ") => format!("{imports}\nfn f() {{\n{body}\n}}\n"),
        Some("go") if !code.starts_with("package ") => {
            format!("package a\n{imports}\nfunc f() {{\n{body}\n}}\n")
        }
        Some("java") if !code.contains("class ") => {
            format!("{imports}\nclass A {{ void f() {{\n{body}\n}} }}\n")
        }
        _ => format!("{code}\n"),
    }
}
